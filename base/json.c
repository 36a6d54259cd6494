#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

bool gf_json_skip_mark(gf_bytes *text, gf_error *error)
{
    if (text->size >= 2 &&
        (!memcmp(text->data, "\xff\xfe", 2) || !memcmp(text->data, "\xfe\xff", 2)))
        return gf_fail(error, "it is UTF-16; save it as UTF-8");
    if (text->size >= 3 && memcmp(text->data, "\xef\xbb\xbf", 3) == 0)
        *text = (gf_bytes){text->data + 3, text->size - 3};
    return true;
}

json_t *gf_json_parse(gf_bytes text, gf_error *error)
{
    if (!gf_json_skip_mark(&text, error))
        return NULL;
    json_error_t cause;
    json_t *document =
        json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &cause);
    if (document == NULL)
        gf_fail(error, "line %d: not valid JSON: %s", cause.line, cause.text);
    return document;
}

json_t *gf_json_load(const char *path, size_t limit, gf_error *error)
{
    gf_text text = {0};
    json_t *document = NULL;
    if (gf_file_read(path, limit, &text, error)) {
        document = gf_json_parse(gf_text_bytes(&text), error);
        if (document == NULL)
            gf_fail_within(error, "%s", path);
    }
    gf_text_clear(&text);
    return document;
}

bool gf_json_save(const char *path, const json_t *document, gf_error *error)
{
    char *dumped = json_dumps(document, JSON_INDENT(2));
    char *text = gf_format("%s\n", dumped);
    bool ok = gf_file_write(path, gf_bytes_of(text), error);
    free(text);
    free(dumped);
    return ok;
}

static bool check_field(const char *key, const json_t *value, const gf_json_field *fields,
                        gf_error *error)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object",       [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a whole number", [JSON_REAL] = "a number", [JSON_TRUE] = "true or false",
    };
    json_type type = json_is_boolean(value) ? JSON_TRUE : json_typeof(value);
    for (const gf_json_field *field = fields; field->key != NULL; field++)
        if (strcmp(field->key, key) == 0)
            return type == field->type || field->type == JSON_NULL ||
                   gf_fail(error, "\"%s\" must be %s", key, kinds[field->type]);

    gf_text known = {0};
    for (; fields->key != NULL; fields++)
        gf_text_join(&known, ", ", fields->key);
    gf_fail(error, "unknown key \"%.80s\" (the keys are: %s)", key, known.data);
    gf_text_clear(&known);
    return false;
}

bool gf_json_check(const json_t *object, const gf_json_field *fields, gf_error *error)
{
    if (!json_is_object(object))
        return gf_fail(error, "expected an object, like {\"%s\": ...}", fields->key);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, key, value)
        if (!check_field(key, value, fields, error))
            return false;
    return true;
}

bool gf_json_choose(const json_t *value, const char *const *words, unsigned *index, gf_error *error)
{
    if (value == NULL)
        return true;
    const char *word = json_is_string(value) ? json_string_value(value) : "";
    for (unsigned i = 0; words[i] != NULL; i++) {
        if (strcmp(words[i], word) == 0) {
            *index = i;
            return true;
        }
    }
    gf_text known = {0};
    for (; *words != NULL; words++)
        gf_text_join(&known, ", ", *words);
    gf_fail(error, "\"%.80s\" is not one of: %s", word, known.data);
    gf_text_clear(&known);
    return false;
}

const char *gf_json_get(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static json_t *valid_string(const char *string)
{
    gf_text text = {0};
    gf_text_sanitize(&text, string);
    json_t *value = json_stringn(text.data, text.size);
    gf_text_clear(&text);
    return value;
}

void gf_json_set(json_t *object, const char *key, const char *string)
{
    if (string != NULL)
        json_object_set_new(object, key, valid_string(string));
}

json_t *gf_json_from_strings(const gf_strings *strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(array, valid_string(strings->items[i]));
    return array;
}

bool gf_json_to_strings(const json_t *array, gf_strings *strings)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *string = json_string_value(json_array_get(array, i));
        if (string == NULL)
            return false;
        gf_strings_add(strings, string);
    }
    return true;
}
