/* Reading JSON that people write: strict, with errors that name the key and what it may be. */
#ifndef GF_JSON_H
#define GF_JSON_H

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* Moves `text` past UTF-8's byte-order mark, and refuses UTF-16's. */
GF_MUST_USE bool gf_json_skip_mark(gf_bytes *text, gf_error *error);
/* Takes a byte-order mark and refuses a repeated key. The caller releases the result. */
json_t *gf_json_parse(gf_bytes text, gf_error *error);
json_t *gf_json_load(const char *path, size_t limit, gf_error *error);
/* Writes `document` indented, by gf_file_write(). */
GF_MUST_USE bool gf_json_save(const char *path, const json_t *document, gf_error *error);

typedef struct gf_json_field {
    const char *key; /* NULL ends a table */
    json_type type;  /* JSON_TRUE stands for both booleans, and JSON_NULL for any type */
} gf_json_field;

/* Checks that `object` is one, with no key but those of `fields`, each of its type. */
GF_MUST_USE bool gf_json_check(const json_t *object, const gf_json_field *fields, gf_error *error);
/* Finds the string `value` in `words`, which a NULL ends. No value leaves `index` alone. */
GF_MUST_USE bool gf_json_choose(const json_t *value, const char *const *words, unsigned *index,
                                gf_error *error);

/* The string under `key`, or NULL. */
const char *gf_json_get(const json_t *object, const char *key);
/* Sets `key` to `string`, made valid by gf_text_sanitize(). Leaves the key out for NULL. */
void gf_json_set(json_t *object, const char *key, const char *string);
json_t *gf_json_from_strings(const gf_strings *strings);
/* Adds the strings of `array`, which may be NULL. False if anything else is in it. */
bool gf_json_to_strings(const json_t *array, gf_strings *strings);

#endif
