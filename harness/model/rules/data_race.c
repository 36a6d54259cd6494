#include "harness/model/rule.h"

/* ThreadSanitizer sees it, and whoever runs that build counts its chances. */
const gf_symptom gf_symptom_race = {
    .rule = &gf_rule_data_race,
    .promise = "no data race",
    .message = "two threads touched the same memory with nothing to order them",
    .outcome = "the accesses race",
    .traits = GF_OF_PROCESS,
};

const gf_dynamic_rule gf_rule_data_race = {
    .about = {.id = "data-race",
              .summary = "two threads touched the same memory with nothing to order them",
              .description =
                  "ThreadSanitizer saw two unordered accesses, at least one a write. If the "
                  "memory holds a grant, a lock hides the race and leaves the bleed.",
              .fix = "give each session its own copy, or guard truly shared state with a lock",
              .confirms = "shared-session-state",
              .example = "def record(call):\n"
                         "-    totals[call.tool] += 1\n"
                         "+    with totals_lock:\n"
                         "+        totals[call.tool] += 1\n"},
    .classify = gf_class_add_nothing,
    .general = true,
};
