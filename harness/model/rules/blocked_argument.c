#include "harness/model/rule.h"

const gf_symptom gf_symptom_blocked = {
    .rule = &gf_rule_blocked_argument,
    .promise = "blocked arguments are removed",
    .message = "the blocked argument \"{name}\" reached \"{found}\"",
    .outcome = "the argument reached the handler",
    .traits = GF_BY_NAME,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (call, history, GF_EVENT_CALL)
        for (unsigned i = 0; !gf_call_is_stray(call) && call->tool >= 0 && call->blocked >> i != 0;
             i++)
            if (call->blocked >> i & 1)
                gf_blame_event(history, verdict, &gf_symptom_blocked, call,
                               history->policy->tools[call->tool].blocked[i].name, call->name);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->runs > 0 && at->request->blocked != 0;
    return chances;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, ~0U, class);
    gf_text_join(class, " ", failure->violation->name);
}

const gf_dynamic_rule gf_rule_blocked_argument = {
    .about = {.id = "blocked-argument",
              .summary = "a blocked argument reached a handler",
              .description =
                  "The policy names arguments that a sandbox may never pass to a tool, and a "
                  "handler received one.",
              .fix = "remove blocked arguments in one place that every transport passes through",
              .example =
                  "def dispatch(tool, args):\n"
                  "+    args = {k: v for k, v in args.items() if k not in BLOCKED.get(tool, ())}\n"
                  "    return HANDLERS[tool](args)\n"},
    .check = check,
    .classify = classify,
};
