#include "harness/model/rule.h"

const gf_symptom gf_symptom_deadlock = {
    .rule = &gf_rule_deadlock,
    .promise = "no deadlock",
    .message = "{found}",
    .outcome = "no session can go on",
    .traits = GF_OF_PROCESS,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    if (history->trace->ending == GF_ENDED_DEADLOCK)
        gf_blame_ending(history, verdict, &gf_symptom_deadlock);
    return gf_scenario_pauses(history->scenario);
}

const gf_dynamic_rule gf_rule_deadlock = {
    .about = {.id = "deadlock",
              .summary = "every thread is waiting for another",
              .description = "Under some schedule no thread can go on, as when two locks are taken "
                             "in opposite orders.",
              .fix = "take locks in one order everywhere",
              .example = "def resolve():\n"
                         "    with sessions_lock, cache_lock:\n"
                         "        ...\n"
                         "\n"
                         "def evict():\n"
                         "-    with cache_lock, sessions_lock:\n"
                         "+    with sessions_lock, cache_lock:\n"
                         "        ...\n"},
    .check = check,
    .classify = gf_class_add_nothing,
    .general = true,
};
