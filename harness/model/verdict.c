#include "harness/model/verdict.h"
#include "base/text.h"
#include "harness/model/rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gf_verdict_add(gf_verdict *verdict, gf_violation violation, const char *name,
                    const char *found, const char *expected)
{
    snprintf(violation.name, sizeof violation.name, "%s", name ? name : "");
    snprintf(violation.found, sizeof violation.found, "%s", found ? found : "");
    snprintf(violation.expected, sizeof violation.expected, "%s", expected ? expected : "");
    bool of_tool = violation.request < 0 && violation.tool >= 0;
    violation.extent =
        GF_EXTENT(of_tool ? gf_hash(GF_HASH_START, violation.found, strlen(violation.found))
                  : violation.request < 0 ? 0U
                                          : (unsigned)violation.request);
    for (size_t i = verdict->count; i-- > 0;) {
        gf_violation *known = &verdict->items[i];
        if (known->symptom == violation.symptom && known->step == violation.step &&
            known->site == violation.site && strcmp(known->name, violation.name) == 0) {
            known->extent |= violation.extent;
            return;
        }
    }
    GF_PUSH(verdict, violation);
}

void gf_verdict_clear(gf_verdict *verdict)
{
    free(verdict->items);
    *verdict = (gf_verdict){0};
}

bool gf_violation_may_be_load(const gf_violation *violation)
{
    return violation->symptom->traits & GF_BY_LOAD || violation->unanswered;
}

static char *spell(const gf_violation *at, unsigned bit)
{
    if (at->symptom->traits & GF_OF_PROCESS)
        return gf_strdup("*");
    if (at->request >= 0)
        return gf_format("%u.%u", at->step + 1, bit + 1);
    return gf_format("%u.%u %s", at->step + 1, bit + 1, at->name);
}

/* The sanitizer's view of a race depends on the build and on timing, so it is left out. */
static bool has_bit(const gf_violation *at, unsigned bit)
{
    return at->symptom != &gf_symptom_race && (at->extent >> bit & 1) != 0;
}

void gf_verdict_spell(const gf_verdict *verdict, gf_strings *words)
{
    for (const gf_violation *at = verdict->items; at < GF_END(verdict); at++) {
        for (unsigned bit = 0; bit < 64; bit++) {
            char *word = has_bit(at, bit) ? spell(at, bit) : NULL;
            if (word != NULL)
                gf_strings_add(words, word);
            free(word);
        }
    }
}

bool gf_violation_is_beyond(const gf_violation *violation, const gf_strings *words)
{
    bool beyond = false;
    for (unsigned bit = 0; !beyond && bit < 64; bit++) {
        char *word = has_bit(violation, bit) ? spell(violation, bit) : NULL;
        beyond = word != NULL && gf_strings_find(words, word) < 0;
        free(word);
    }
    return beyond && gf_strings_find(words, "*") < 0;
}
