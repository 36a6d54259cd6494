/* Arguments made from a tool's JSON Schema. */
#include <stdlib.h>
#include <string.h>

#include "harness/wire/mcp.h"

/* A schema may refer to itself, so both its depth and its breadth are bounded. */
enum { DEEPEST = 6, MOST_VALUES = 256 };

typedef struct sampler {
    const json_t *root;
    unsigned left;
} sampler;

static json_t *sample(sampler *self, const json_t *schema, unsigned depth);

static const json_t *follow(const sampler *self, const char *reference)
{
    char *parts = gf_strdup(reference), *rest = parts;
    const json_t *at = strcmp(strsep(&rest, "/"), "#") == 0 ? self->root : NULL;
    while (rest != NULL)
        at = json_object_get(at, strsep(&rest, "/"));
    free(parts);
    return at;
}

static const char *type_of(const json_t *schema)
{
    const json_t *type = json_object_get(schema, "type");
    for (size_t i = 0; i < json_array_size(type); i++)
        if (json_is_string(json_array_get(type, i)) &&
            strcmp(json_string_value(json_array_get(type, i)), "null") != 0)
            return json_string_value(json_array_get(type, i));
    return json_is_string(type)                    ? json_string_value(type)
           : json_object_get(schema, "properties") ? "object"
                                                   : "string";
}

/* The schema that a reference or a choice comes to, or NULL. */
static const json_t *inner_of(const sampler *self, const json_t *schema)
{
    static const char *const choices[] = {"anyOf", "oneOf", "allOf"};
    if (gf_json_get(schema, "$ref") != NULL)
        return follow(self, gf_json_get(schema, "$ref"));
    for (size_t i = 0; i < GF_COUNT(choices) && json_object_get(schema, "properties") == NULL;
         i++) {
        const json_t *list = json_object_get(schema, choices[i]);
        for (size_t j = 0; j < json_array_size(list); j++)
            if (strcmp(type_of(json_array_get(list, j)), "null") != 0)
                return json_array_get(list, j);
    }
    return NULL;
}

static json_t *sample_string(const json_t *schema)
{
    static const char *const formats[][2] = {
        {"uri", "http://example.invalid/{id}"}, {"url", "http://example.invalid/{id}"},
        {"email", "{id}@example.invalid"},      {"date", "2001-01-01"},
        {"date-time", "2001-01-01T00:00:00Z"},  {"uuid", "00000000-0000-4000-8000-000000000000"}};
    const char *format = gf_json_get(schema, "format");
    for (size_t i = 0; format != NULL && i < GF_COUNT(formats); i++)
        if (strcmp(format, formats[i][0]) == 0)
            return json_string(formats[i][1]);
    return json_string("{id}");
}

static bool is_marked(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    bool marked = text != NULL && strstr(text, "{id}") != NULL;
    free(text);
    return marked;
}

/* What it requires, and if that holds no mark, the first option that does. */
static json_t *sample_object(sampler *self, const json_t *schema, unsigned depth)
{
    json_t *object = json_object(), *properties = json_object_get(schema, "properties"),
           *property = NULL;
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *key = json_string_value(json_array_get(required, i));
        if (key != NULL)
            json_object_set_new(object, key,
                                sample(self, json_object_get(properties, key), depth + 1));
    }
    const char *key = NULL;
    json_object_foreach (properties, key, property) {
        json_t *value = depth == 0 && !is_marked(object) ? sample(self, property, depth + 1) : NULL;
        if (is_marked(value))
            json_object_set(object, key, value);
        json_decref(value);
    }
    return object;
}

static json_t *sample(sampler *self, const json_t *schema, unsigned depth)
{
    const json_t *inner = inner_of(self, schema), *fixed = json_object_get(schema, "const");
    const json_t *least = json_object_get(schema, "minimum");
    const char *type = type_of(schema);
    fixed = fixed ? fixed : json_array_get(json_object_get(schema, "enum"), 0);
    if (depth > DEEPEST || self->left == 0)
        return json_null();
    self->left--;
    if (fixed != NULL)
        return json_deep_copy(fixed);
    if (inner != NULL)
        return sample(self, inner, depth + 1);
    if (strcmp(type, "object") == 0)
        return sample_object(self, schema, depth);
    if (strcmp(type, "array") == 0)
        return json_pack("[o]", sample(self, json_object_get(schema, "items"), depth + 1));
    if (strcmp(type, "integer") == 0 || strcmp(type, "number") == 0)
        return json_number_value(least) > 1 ? json_deep_copy(least) : json_integer(1);
    return strcmp(type, "boolean") == 0 ? json_false() : sample_string(schema);
}

json_t *gf_mcp_sample(const json_t *schema)
{
    json_t *value = sample(&(sampler){schema, MOST_VALUES}, schema, 0);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return json_pack("{ss}", "note", "{id}"); /* for a tool that no caller was shown */
}
