#include "harness/driver/mcp/credentials.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_PRIVATE = 4, SHORTEST_FOUND = 8 };

void gf_mcp_redact(const gf_strings *private, const char *unsafe, gf_text *safe)
{
    char *so_far = gf_strdup(unsafe);
    for (size_t i = 0; i < private->count; i++) {
        gf_text next = {0};
        gf_text_replace(&next, gf_bytes_of(so_far), private->items[i], "(a credential)");
        gf_string_replace(&so_far, gf_text_take(&next));
    }
    gf_text_add(safe, so_far);
    free(so_far);
}

static void add_longest_first(gf_strings *all, const char *one)
{
    gf_strings_add(all, one);
    for (size_t i = all->count - 1; i > 0 && strlen(all->items[i]) > strlen(all->items[i - 1]);
         i--) {
        char *longer = all->items[i];
        all->items[i] = all->items[i - 1];
        all->items[i - 1] = longer;
    }
}

void gf_mcp_keep_private(gf_strings *private, const char *secret)
{
    json_t *string = json_string(secret);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY),
         *escaped = quoted ? gf_format("%.*s", (int)strlen(quoted) - 2, quoted + 1) : NULL;
    if (strlen(secret) >= SHORTEST_PRIVATE) {
        add_longest_first(private, secret);
        add_longest_first(private, escaped ? escaped : secret);
    }
    free(escaped);
    free(quoted);
    json_decref(string);
}

gf_strings gf_mcp_credentials(const char *value)
{
    gf_strings found = {0};
    char *parts = gf_strdup(value), *rest = parts;
    for (const char *part; (part = strsep(&rest, ";,")) != NULL;) {
        const char *word = strrchr(part, ' ') ? strrchr(part, ' ') + 1 : part,
                   *sign = strchr(word, '=');
        word = sign != NULL && sign[strspn(sign, "=")] != '\0' ? sign + 1
                                                               : word; /* base64 may end in them */
        if (*word != '\0')
            add_longest_first(&found, word);
    }
    free(parts);
    return found;
}

/* The change is in the middle, where no lenient decoder overlooks it. */
static char *spoil(const char *credential, gf_token_kind token)
{
    int size = (int)strlen(credential), middle = size > 8 ? size - 6 : size / 2;
    if (token == GF_TOKEN_WRONG)
        return gf_format("%.*s%c%s", middle, credential, credential[middle] == '7' ? '3' : '7',
                         credential + middle + 1);
    return gf_format("%.*s%s%s", token == GF_TOKEN_EMPTY ? 0 : size / 2, credential,
                     token == GF_TOKEN_EXTENDED ? "x" : "",
                     token == GF_TOKEN_EXTENDED ? credential + size / 2 : "");
}

json_t *gf_mcp_forge(gf_strings *private, const json_t *headers, gf_token_kind token)
{
    json_t *forged = json_object(), *value = NULL;
    const char *key = NULL;
    json_object_foreach (token == GF_TOKEN_MISSING ? NULL : (json_t *)headers, key, value) {
        gf_strings parts = gf_mcp_credentials(json_string_value(value));
        char *whole = gf_strdup(json_string_value(value));
        for (size_t i = 0; i < parts.count; i++) {
            char *wrong = spoil(parts.items[i], token);
            gf_text next = {0};
            gf_text_replace(&next, gf_bytes_of(whole), parts.items[i], wrong);
            gf_string_replace(&whole, gf_text_take(&next));
            gf_mcp_keep_private(private, wrong);
            free(wrong);
        }
        json_object_set_new(forged, key, json_string_nocheck(whole));
        free(whole);
        gf_strings_clear(&parts);
    }
    return forged;
}

bool gf_mcp_holds_credential(const char *text, const char *header, const char *value)
{
    static const char *const words[] = {"auth", "key", "token", "cookie", "secret"};
    gf_strings parts = gf_mcp_credentials(value);
    bool named = false;
    for (size_t i = 0; i < GF_COUNT(words); i++)
        named |= strcasestr(header, words[i]) != NULL;
    bool found = named && parts.count > 0 && strlen(parts.items[0]) >= SHORTEST_FOUND &&
                 strstr(text, parts.items[0]) != NULL;
    gf_strings_clear(&parts);
    return found;
}
