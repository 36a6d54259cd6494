#include "fuzz/guide/clues.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "harness/runtime/protocol/marks.h"

enum { STATES = 16, LEAST_COUNT = 5, STATE_NAME_MAX = 24 };

bool gf_is_count(uint64_t number)
{
    return number >= LEAST_COUNT && number < GF_REPEATS_MAX;
}

static bool holds(gf_bytes whole, gf_bytes part)
{
    return memmem(whole.data, whole.size, part.data, part.size) != NULL;
}

uint64_t gf_comparison_state(const gf_compared *seen, const gf_facts *facts)
{
    uint64_t place = gf_hash(GF_HASH_START, &seen->site, sizeof seen->site);
    if (seen->kind == GF_COMPARED_NUMBER)
        return seen->fixed && seen->numbers[0] < STATES && seen->numbers[1] < STATES
                   ? gf_hash(place, &seen->numbers[0], sizeof seen->numbers[0])
                   : 0;
    gf_bytes found = gf_operand(seen, false);
    char name[STATE_NAME_MAX + 1] = "";
    if (seen->kind != GF_COMPARED_WHOLE || !seen->fixed || found.size > STATE_NAME_MAX ||
        gf_policy_tool(facts->policy, found) >= 0)
        return 0;
    memcpy(name, found.data, found.size);
    return gf_strings_find(&facts->constants, name) >= 0 ? gf_hash(place, found.data, found.size)
                                                         : 0;
}

/* The bytes of a number, from the lowest to the first zero. False unless all are printable. */
static bool spell(uint64_t number, gf_compared *clue, bool wanted)
{
    clue->sizes[wanted] = 0;
    for (; number != 0 && number % 256 < 128 && isprint((int)(number % 256)); number /= 256)
        clue->texts[wanted][clue->sizes[wanted]++] = (char)(number % 256);
    return number == 0;
}

static bool numbers_to_texts(uint64_t found, uint64_t wanted, gf_compared *clue)
{
    clue->numbers[1] = wanted;
    if (found == GF_TELLING_NUMBER) {
        clue->sizes[0] = (uint8_t)snprintf(clue->texts[0], GF_OPERAND_MAX, "%d", GF_TELLING_NUMBER);
        clue->sizes[1] =
            (uint8_t)snprintf(clue->texts[1], GF_OPERAND_MAX, "%lld", (long long)wanted);
        return true;
    }
    clue->kind = GF_COMPARED_WHOLE;
    return spell(found, clue, false) && spell(wanted, clue, true);
}

uint64_t gf_comparison_clue(const gf_compared *seen, bool swapped, const gf_policy *policy,
                            gf_bytes input, gf_compared *clue)
{
    *clue = *seen;
    for (int side = 0; swapped && side < 2; side++)
        memcpy(clue->texts[side], seen->texts[!side], clue->sizes[side] = seen->sizes[!side]);
    if (seen->kind == GF_COMPARED_NUMBER &&
        !numbers_to_texts(seen->numbers[swapped], seen->numbers[!swapped], clue))
        return 0;
    clue->sizes[0] = (uint8_t)gf_marks_restore(clue->texts[0], clue->sizes[0]);
    gf_bytes found = gf_operand(clue, false), wanted = gf_operand(clue, true);
    bool wants_tool = gf_policy_tool(policy, wanted) >= 0;
    /* A session that is told another's mark, a secret or the token would rightly show it. */
    if (wanted.size == 0 || gf_bytes_equal(found, wanted) || gf_marks_are_in(wanted) ||
        (wants_tool && gf_policy_tool(policy, found) >= 0))
        return 0;
    bool related = clue->kind == GF_COMPARED_KEY || holds(input, found) ||
                   gf_bytes_contain(found, "{id}") || gf_bytes_contain(found, GF_CALLER_WORD) ||
                   holds(gf_bytes_of(policy->text), found);
    if (!seen->fixed && (!related || (wanted.size > 1 && holds(input, wanted))))
        return 0;
    clue->sizes[0] = related ? clue->sizes[0] : 0;
    const uint64_t facts[] = {seen->site, clue->kind, related,
                              clue->kind == GF_COMPARED_KEY ? gf_hash(0, found.data, found.size) % 4
                                                            : 0};
    return gf_hash(gf_hash(GF_HASH_START, facts, sizeof facts), wanted.data,
                   wants_tool ? 0 : wanted.size) |
           UINT64_C(1) << 63;
}
