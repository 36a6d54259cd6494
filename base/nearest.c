#include "base/nearest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

enum { LONGEST = 63 };

bool gf_words_have(const char *words, const char *word)
{
    for (const char *at = words; at != NULL && *at != '\0'; at += strspn(at, " ")) {
        gf_bytes next = {at, strcspn(at, " ")};
        if (next.size > 0 && gf_bytes_equal(next, gf_bytes_of(word)))
            return true;
        at += next.size;
    }
    return false;
}

/* Edits from one word to the other, where swapping two neighbours is one edit and case is none. */
static size_t distance(gf_bytes left, gf_bytes right)
{
    size_t rows = MIN(left.size, LONGEST), columns = MIN(right.size, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const unsigned char *a = (const unsigned char *)left.data + i - 1;
            const unsigned char *b = (const unsigned char *)right.data + j - 1;
            size_t changed = cost[i - 1][j - 1] + (tolower(*a) != tolower(*b));
            cost[i][j] = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[0] == b[-1] && a[-1] == b[0])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static gf_bytes nearest(gf_bytes word, const char *names)
{
    gf_bytes best = {0};
    size_t least = MAX(2, word.size / 3) + 1;
    for (const char *at = names; *at != '\0'; at += strspn(at, " ")) {
        gf_bytes name = {at, strcspn(at, " ")};
        size_t shared = MIN(word.size, name.size), edits = distance(word, name);
        if (shared >= 4 && strncmp(word.data, name.data, shared) == 0)
            edits = MIN(edits, 2);
        if (edits < least && edits < name.size) {
            least = edits;
            best = name;
        }
        at += name.size;
    }
    return best;
}

bool gf_fail_unknown(gf_error *error, const char *kind, const char *word, const char *names)
{
    gf_bytes best = nearest(gf_bytes_of(word), names);
    if (best.data != NULL)
        return gf_fail(error, "unknown %s \"%.80s\"; did you mean \"%.*s\"?", kind, word,
                       (int)best.size, best.data);
    gf_text all = {0};
    gf_text_replace(&all, gf_bytes_of(names), " ", ", ");
    gf_fail(error, "unknown %s \"%.80s\" (choose from: %s)", kind, word, all.data);
    gf_text_clear(&all);
    return false;
}
