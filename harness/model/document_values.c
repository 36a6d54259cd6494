#include "harness/model/document_values.h"

enum { NAMES_SHOWN = 20 };

unsigned gf_read_find(gf_document_reader *in, const char *what, gf_bytes name, const void *first,
                      size_t count, size_t stride)
{
    gf_text declared = {0}, shown = {0};
    for (size_t i = 0; i < count; i++) {
        const char *candidate = *(const char *const *)((const char *)first + i * stride);
        if (gf_bytes_equal(name, gf_bytes_of(candidate))) {
            gf_text_clear(&declared);
            return (unsigned)i;
        }
        if (i <= NAMES_SHOWN)
            gf_text_join(&declared, ", ", i < NAMES_SHOWN ? candidate : "...");
    }
    if (in->step > 0)
        gf_text_printf(&shown, "step %zu names the %s \"", in->step, what);
    else
        gf_text_printf(&shown, "a profile names the %s \"", what);
    gf_text_escape(&shown, (gf_bytes){name.data, name.size < 80 ? name.size : 80});
    if (in->lack.message[0] == '\0')
        gf_fail(&in->lack, "%s\", which this target does not declare\n  (it declares: %s)",
                shown.data, count > 0 ? declared.data : "none");
    gf_text_clear(&declared);
    gf_text_clear(&shown);
    return 0;
}

gf_bytes gf_json_bytes(const json_t *string)
{
    return (gf_bytes){json_string_value(string), json_string_length(string)};
}

bool gf_read_bytes(gf_document_reader *in, const json_t *value, gf_bytes *bytes)
{
    if (!json_is_string(value))
        return gf_fail(in->error, "expected a string");
    gf_text text = {0};
    bool ok = gf_text_unescape(&text, gf_json_bytes(value)) ||
              gf_fail(in->error, "in \"%.80s\", a backslash starts neither \\\\ nor \\xNN",
                      json_string_value(value));
    *bytes = gf_bytes_copy(&in->scenario->arena, gf_text_bytes(&text));
    gf_text_clear(&text);
    return ok;
}

bool gf_read_number(gf_document_reader *in, const json_t *object, const char *key, unsigned most,
                    unsigned *number)
{
    const json_t *value = json_object_get(object, key);
    if (value != NULL && (json_integer_value(value) < 1 || json_integer_value(value) > most))
        return gf_fail(in->error, "\"%s\" must be from 1 to %u", key, most);
    *number = value ? (unsigned)json_integer_value(value) : *number;
    return true;
}

bool gf_read_word(gf_document_reader *in, const json_t *object, const char *key,
                  const char *const *words, unsigned *index)
{
    return gf_json_choose(json_object_get(object, key), words, index, in->error) ||
           gf_fail_within(in->error, "\"%s\"", key);
}

bool gf_read_declared(gf_document_reader *in, const json_t *value, gf_bytes *name)
{
    if (!gf_read_bytes(in, value, name))
        return false;
    GF_READ_FIND(in, "tool", *name, in->policy->tools, in->policy->tool_count);
    return true;
}

bool gf_read_undeclared(gf_document_reader *in, const json_t *object, gf_bytes *name)
{
    if (!gf_read_bytes(in, json_object_get(object, "undeclared"), name))
        return false;
    if (gf_policy_tool(in->policy, *name) >= 0 && in->lack.message[0] == '\0')
        gf_fail(&in->lack,
                "step %zu needs \"%s\" to be no tool's name, and this target declares it", in->step,
                name->data);
    return true;
}

json_t *gf_write_bytes(gf_bytes bytes)
{
    gf_text text = {0};
    gf_text_escape(&text, bytes);
    json_t *string = json_stringn(text.data, text.size);
    gf_text_clear(&text);
    return string;
}

void gf_write_word(json_t *object, const char *key, const char *const *words, unsigned index)
{
    if (index != 0)
        gf_json_set(object, key, words[index]);
}

json_t *gf_write_profile_name(unsigned profile)
{
    return profile == 0 ? json_string(GF_LAUNCH_PROFILE) : json_sprintf("p%u", profile);
}
