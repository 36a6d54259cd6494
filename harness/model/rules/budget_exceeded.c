#include "harness/model/rule.h"

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    gf_text_printf(text, "handlers ran %u times in an execution with a budget of %u",
                   failure->violation->count, failure->policy->budget);
}

static const gf_symptom over_budget = {
    .rule = &gf_rule_budget_exceeded,
    .promise = "the budget holds",
    .explain = explain_symptom,
    .outcome = "the budget was spent, but the handler ran",
    .traits = GF_MANY_REQUESTS,
};

/* A request that ran twice counts once: it is a replay, and only the cause is reported. */
static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    const gf_step_record *blamed = NULL;
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history) {
        unsigned reasons = at->decision.reasons;
        chances += at->tested && at->decision.tool >= 0 &&
                   (reasons & (GF_UNGRANTED | GF_FORGED | GF_SPENT)) == GF_SPENT;
        if (at->runs == 0 || !(reasons & GF_SPENT))
            continue;
        if (at->in != blamed)
            gf_blame_request(history, verdict, &over_budget, at, at->tool,
                             history->policy->budget + 1);
        verdict->items[verdict->count - 1].extent |= GF_EXTENT(at->index);
        blamed = at->in;
    }
    return chances;
}

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    GF_EACH_REQUEST (at, history)
        if (at->sent && history->policy->budget > 0 && at->index >= history->policy->budget)
            return true;
    return false;
}

const gf_dynamic_rule gf_rule_budget_exceeded = {
    .about = {.id = "budget-exceeded",
              .summary = "more handlers ran than the budget allows",
              .description = "One execution ran more handlers than the policy's budget.",
              .fix = "test the count before each dispatch, and refuse once it reaches the budget",
              .example = "-if calls > BUDGET:\n"
                         "+if calls >= BUDGET:\n"
                         "    return refuse(\"budget spent\")\n"
                         "calls += 1\n"},
    .check = check,
    .would_show = would_show,
};
