#include "harness/model/verdict.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gf_verdict_add(gf_verdict *verdict, gf_violation violation, const char *name,
                    const char *found, const char *expected)
{
    snprintf(violation.name, sizeof violation.name, "%s", name ? name : "");
    snprintf(violation.found, sizeof violation.found, "%s", found ? found : "");
    snprintf(violation.expected, sizeof violation.expected, "%s", expected ? expected : "");
    for (size_t i = verdict->count; i-- > 0;) {
        const gf_violation *known = &verdict->items[i];
        if (known->symptom == violation.symptom && known->step == violation.step &&
            known->site == violation.site && strcmp(known->name, violation.name) == 0)
            return;
    }
    GF_PUSH(verdict, violation);
}

void gf_verdict_clear(gf_verdict *verdict)
{
    free(verdict->items);
    *verdict = (gf_verdict){0};
}
