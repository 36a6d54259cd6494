#include "harness/runtime/callers.h"

#include <string.h>

void gf_callers_name(gf_callers *callers, const gf_policy *policy, const gf_scenario *scenario,
                     unsigned serial)
{
    callers->serial = serial;
    callers->odd = -1;
    for (uint32_t left = gf_scenario_sessions(scenario) | 3; left != 0; left &= left - 1) {
        unsigned session = (unsigned)__builtin_ctz(left);
        gf_mark_session(callers->names[session], serial, session);
        gf_mark_credential(callers->credentials[session], serial, session);
    }
    for (const gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++) {
        if (step->type != &gf_step_open)
            continue;
        callers->odd = (int)step->session;
        callers->spelt_out = step->called.data != NULL;
        gf_name_choose(policy, step, callers->names[gf_other_session(step->session)],
                       callers->names[step->session]);
    }
}

/* One name may hold the other, and then the longer is meant. */
int gf_callers_find(const gf_callers *callers, const char *text)
{
    int found = gf_mark_find_session(text, callers->serial);
    if (callers->odd < 0 || text == NULL || strstr(text, callers->names[callers->odd]) == NULL)
        return found;
    return found >= 0 && (callers->spelt_out ||
                          strlen(callers->names[found]) > strlen(callers->names[callers->odd]))
               ? found
               : callers->odd;
}
