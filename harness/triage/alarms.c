#include "harness/triage/alarms.h"
#include "harness/model/rule.h"

#include <string.h>

static bool is_race(const gf_alarm *alarm)
{
    return strncmp(alarm->kind, "data race", strlen("data race")) == 0;
}

/* Opposite orders may be harmless under a third lock. A real deadlock is found by reaching it. */
static bool is_advice(const gf_alarm *alarm)
{
    return strcmp(alarm->kind, "lock-order-inversion") == 0;
}

/* The same whichever access came first; 0 if either access is not the target's. */
static uint64_t site_of(const gf_alarm *alarm, const char *module)
{
    uint64_t site = 0;
    for (size_t i = 0; i < alarm->stacks.count && i < 1U + is_race(alarm); i++) {
        const gf_stack *stack = &alarm->stacks.items[i];
        const gf_frame *frame = gf_stack_within(stack, module);
        if (frame == NULL && stack->frames.count > 0)
            return 0;
        site += frame ? gf_hash(GF_HASH_START, &frame->offset, sizeof frame->offset) : 0;
    }
    return site;
}

void gf_judge_alarms(const char *module, const gf_scenario *scenario, const gf_trace *trace,
                     gf_verdict *verdict)
{
    if (module == NULL || trace->log.size == 0)
        return;
    gf_alarms alarms = {0};
    gf_alarms_parse(trace->log, &alarms);
    size_t crash = verdict->count; /* its index plus 1 */
    while (crash > 0 && verdict->items[crash - 1].symptom != &gf_symptom_crash)
        crash--;
    for (size_t i = 0; i < alarms.count; i++) {
        const gf_alarm *alarm = &alarms.items[i];
        uint64_t site = site_of(alarm, module);
        if (crash > 0 && !is_race(alarm) && !is_advice(alarm)) {
            verdict->items[crash - 1].site = site;
        } else if (site != 0 && !is_advice(alarm)) {
            /* ThreadSanitizer goes on after a use of freed memory or a misused lock, too. */
            gf_violation violation = {is_race(alarm) ? &gf_symptom_race : &gf_symptom_crash,
                                      (unsigned)scenario->steps.count - 1,
                                      .request = -1,
                                      .tool = -1,
                                      .transport = -1,
                                      .site = site};
            gf_verdict_add(verdict, violation, NULL, alarm->kind, NULL);
        }
    }
    gf_alarms_clear(&alarms);
}

gf_alarm *gf_alarm_behind(const gf_alarms *alarms, const char *module,
                          const gf_violation *violation)
{
    for (size_t i = alarms->count; i-- > 0;) {
        gf_alarm *alarm = &alarms->items[i];
        if (is_race(alarm) == (violation->symptom == &gf_symptom_race) && !is_advice(alarm) &&
            site_of(alarm, module) == violation->site)
            return alarm;
    }
    return NULL;
}
