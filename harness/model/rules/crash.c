#include "harness/model/rule.h"

const gf_symptom gf_symptom_crash = {
    .rule = &gf_rule_crash,
    .promise = "a fresh process survives",
    .message = "{found}",
    .outcome = "the target crashed",
    .traits = GF_OF_PROCESS,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    if (history->trace->ending == GF_ENDED_CRASH)
        gf_blame_ending(history, verdict, &gf_symptom_crash);
    return 1;
}

const gf_dynamic_rule gf_rule_crash = {
    .about = {.id = "crash",
              .summary = "the target crashed",
              .description =
                  "A scenario ended the target's process with a signal, a sanitizer's report or "
                  "an error that nothing handled.",
              .fix = "check the size and type of whatever a request supplies",
              .example = "def dispatch(request):\n"
                         "+    if request[\"tool\"] not in HANDLERS:\n"
                         "+        return refuse(\"unknown tool\")\n"
                         "    return HANDLERS[request[\"tool\"]](request[\"args\"])\n"},
    .check = check,
    .classify = gf_class_add_nothing,
    .general = true,
};
