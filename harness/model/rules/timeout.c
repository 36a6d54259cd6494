#include "harness/model/rule.h"

const gf_symptom gf_symptom_timeout = {
    .rule = &gf_rule_timeout,
    .promise = "every step returns",
    .message = "{found}",
    .outcome = "the step did not return",
    .traits = GF_OF_PROCESS | GF_BY_LOAD,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    if (history->trace->ending == GF_ENDED_TIMEOUT)
        gf_blame_ending(history, verdict, &gf_symptom_timeout);
    return 1;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    const gf_step_type *type = gf_failure_step(failure)->type;
    gf_class_add_traits(failure, ~0U, class);
    if (gf_step_type_number(type) < GF_FROZEN_STEPS)
        gf_text_printf(class, " step-%u", gf_step_type_number(type));
    else
        gf_text_printf(class, " step-%s", type->name);
}

const gf_dynamic_rule gf_rule_timeout = {
    .about = {.id = "timeout",
              .summary = "a scenario did not finish",
              .description =
                  "A scenario ran past its time limit, and did so again in a fresh process with "
                  "a longer one.",
              .fix = "put a bound on every wait and loop that a request can steer",
              .example = "def wait_for(reply):\n"
                         "-    reply.ready.wait()\n"
                         "+    if not reply.ready.wait(timeout=30):\n"
                         "+        raise TimeoutError\n"},
    .check = check,
    .classify = classify,
    .general = true,
};
