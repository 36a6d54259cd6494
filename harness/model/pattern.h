/* Patterns, in grants and in scopes. */
#ifndef GF_MODEL_PATTERN_H
#define GF_MODEL_PATTERN_H

#include "base/json.h"

/* With no separator, `rest` stands for any run of characters. With one, the two wildcards stand for
 * whole levels, as in MQTT. All zero: there are no patterns.
 */
typedef struct gf_syntax {
    char rest, one, separator;
} gf_syntax;

/* "glob", or {"separator", "one", "rest"}. No value leaves `syntax` alone. */
GF_MUST_USE bool gf_syntax_read(const json_t *value, gf_syntax *syntax, gf_error *error);
/* False for one on which matchers rightly differ, such as "a?" or a wildcard within a level. */
bool gf_pattern_is_clear(gf_syntax syntax, gf_bytes pattern);
/* {caller} in `pattern` stands for the very bytes of `caller`, unless that is NULL. */
bool gf_pattern_matches(gf_syntax syntax, gf_bytes pattern, const char *caller, gf_bytes text);

#endif
