#include "harness/wire/object.h"
#include "base/json.h"

void gf_object_write(const gf_wire_field *fields, size_t count, gf_text *text)
{
    const char *separator = "";
    gf_text_add(text, "{");
    for (const gf_wire_field *at = fields; at < fields + count; at++) {
        if (at->key == NULL)
            continue;
        gf_text_add(text, separator);
        gf_text_add(text, at->key);
        gf_text_add(text, ": ");
        gf_text_add(text, at->value);
        separator = ", ";
    }
    gf_text_add(text, "}");
}

bool gf_object_is_request(gf_bytes raw, const char *number_key)
{
    enum { SEQ = 987654321, DEEPEST = 32, LONGEST = 4096 };
    size_t brackets = 0;
    for (size_t i = 0; i < raw.size; i++)
        brackets += raw.data[i] == '[' || raw.data[i] == '{';
    gf_text text = {0};
    gf_text_replace(&text, raw, "$SEQ", "987654321");
    json_t *value = json_loadb(text.data, text.size, 0, NULL); /* repeated keys pass */
    bool is_request =
        json_is_string(json_object_get(value, "tool")) &&
        json_is_object(json_object_get(value, "args")) &&
        (number_key == NULL || json_integer_value(json_object_get(value, number_key)) == SEQ) &&
        brackets < DEEPEST && raw.size < LONGEST;
    json_decref(value);
    gf_text_clear(&text);
    return is_request;
}
