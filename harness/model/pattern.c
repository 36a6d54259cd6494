#include "harness/model/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { REST = -1, ONE = -2 };
typedef GF_ARRAY(int) tokens;

static bool read_sign(const json_t *object, const char *key, char *sign, gf_error *error)
{
    const char *text = gf_json_get(object, key);
    if (text == NULL || strlen(text) != 1)
        return gf_fail(error, "\"%s\" must be one character", key);
    *sign = *text;
    return true;
}

bool gf_syntax_read(const json_t *value, gf_syntax *syntax, gf_error *error)
{
    static const gf_json_field fields[] = {
        {"separator", JSON_STRING}, {"one", JSON_STRING}, {"rest", JSON_STRING}, {0}};
    if (value == NULL)
        return true;
    *syntax = (gf_syntax){.rest = '*'};
    if (!json_is_object(value))
        return gf_json_choose(value, (const char *[]){"glob", NULL}, &(unsigned){0}, error) ||
               gf_fail_within(error, "\"patterns\"");
    return (gf_json_check(value, fields, error) &&
            read_sign(value, "separator", &syntax->separator, error) &&
            read_sign(value, "one", &syntax->one, error) &&
            read_sign(value, "rest", &syntax->rest, error) &&
            ((syntax->one != syntax->rest && syntax->one != syntax->separator &&
              syntax->rest != syntax->separator) ||
             gf_fail(error, "its three characters must differ"))) ||
           gf_fail_within(error, "\"patterns\"");
}

bool gf_pattern_is_clear(gf_syntax syntax, gf_bytes pattern)
{
    for (size_t i = 0; syntax.rest != 0 && i < pattern.size; i++) {
        char byte = pattern.data[i];
        bool last = i + 1 == pattern.size,
             starts = i == 0 || pattern.data[i - 1] == syntax.separator;
        if (syntax.separator == 0
                ? strchr("?[]\\", byte) != NULL
                : (byte == syntax.rest && !(starts && last)) ||
                      (byte == syntax.one &&
                       !(starts && (last || pattern.data[i + 1] == syntax.separator))))
            return false;
    }
    return true;
}

static tokens tokens_of(gf_syntax syntax, gf_bytes pattern, const char *caller)
{
    tokens all = {0};
    for (size_t i = 0; i < pattern.size; i++) {
        char byte = pattern.data[i];
        if (caller != NULL && strncmp(pattern.data + i, "{caller}", strlen("{caller}")) == 0) {
            for (const char *at = caller; *at != '\0'; at++)
                GF_PUSH(&all, (unsigned char)*at);
            i += strlen("{caller}") - 1;
        } else {
            GF_PUSH(&all, byte == 0             ? 0
                          : byte == syntax.rest ? REST
                          : byte == syntax.one  ? ONE
                                                : (unsigned char)byte);
        }
    }
    return all;
}

static bool matches_glob(tokens pattern, gf_bytes text)
{
    size_t at = 0, star = SIZE_MAX, resumed = 0;
    for (size_t i = 0; i < text.size;) {
        if (at < pattern.count && pattern.items[at] == REST) {
            star = ++at;
            resumed = i;
        } else if (at < pattern.count && pattern.items[at] == (unsigned char)text.data[i]) {
            at++, i++;
        } else if (star != SIZE_MAX) {
            at = star;
            i = ++resumed;
        } else {
            return false;
        }
    }
    while (at < pattern.count && pattern.items[at] == REST)
        at++;
    return at == pattern.count;
}

/* The wildcard for the rest takes in its parent too: "a/#" matches "a". */
static bool matches_levels(tokens pattern, char separator, gf_bytes text)
{
    size_t i = 0;
    for (size_t at = 0; at < pattern.count; at++) {
        int token = pattern.items[at];
        if (token == REST || (i == text.size && token == separator && at + 1 < pattern.count &&
                              pattern.items[at + 1] == REST))
            return true;
        while (token == ONE && i < text.size && text.data[i] != separator)
            i++;
        if (token != ONE && (i == text.size || token != (unsigned char)text.data[i++]))
            return false;
    }
    return i == text.size;
}

bool gf_pattern_matches(gf_syntax syntax, gf_bytes pattern, const char *caller, gf_bytes text)
{
    tokens all = tokens_of(syntax, pattern, caller);
    bool matches =
        syntax.separator ? matches_levels(all, syntax.separator, text) : matches_glob(all, text);
    free(all.items);
    return matches;
}
