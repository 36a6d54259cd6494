#include "harness/model/rule.h"

/* granted_refused.c sees it, since the two differ only in whether an answer came. */
const gf_symptom gf_symptom_unserved = {
    .rule = &gf_rule_loop_stalled,
    .promise = "no request stalls the loop",
    .message = "after one request, the {transport} loop no longer served \"{name}\"",
    .outcome = "expected the handler to run, but no answer came",
    .traits = GF_MANY_REQUESTS | GF_BY_LOAD,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    (void)verdict;
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->decision.duty == GF_MUST_RUN && at->decision.after_trouble;
    return chances;
}

static bool claims(const gf_failure *failure)
{
    return failure->violation->symptom == &gf_symptom_refused &&
           !gf_symptom_refused.follows_grant(failure);
}

const gf_dynamic_rule gf_rule_loop_stalled = {
    .about = {.id = "loop-stalled",
              .summary = "after some request, a well-formed one is no longer served",
              .description =
                  "One request ended or blocked the dispatch loop, so that later, valid requests "
                  "got no reply.",
              .fix = "check each request's shape, and handle its errors inside the loop",
              .example = "for line in connection:\n"
                         "-    reply(dispatch(json.loads(line)[\"tool\"]))\n"
                         "+    try:\n"
                         "+        reply(dispatch(json.loads(line)[\"tool\"]))\n"
                         "+    except Exception:\n"
                         "+        reply({\"error\": \"bad request\"})\n"},
    .check = check,
    .claims = claims,
    .classify = gf_class_add_trouble,
};
