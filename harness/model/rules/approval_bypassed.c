#include "harness/model/rule.h"
#include "harness/model/words.h"

static const gf_symptom unapproved = {
    .rule = &gf_rule_approval_bypassed,
    .promise = "a handler that needs approval has its own",
    .message = "{session} ran \"{name}\" without an approval of its own",
    .outcome = "expected a refusal, but the handler ran",
    .traits = GF_MANY_REQUESTS,
};

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    return gf_history_names(history, GF_EVENT_ASKED, "");
}

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history) {
        if ((at->decision.reasons & (GF_UNAPPROVED | GF_UNGRANTED | GF_FORGED | GF_SPENT)) !=
            GF_UNAPPROVED)
            continue;
        chances += at->tested;
        if (at->runs > 0 && at->tool == at->decision.tool)
            gf_blame_request(history, verdict, &unapproved, at, at->tool, 0);
    }
    return chances > 0 && would_show(history, "") ? chances : 0;
}

static const char *control(const gf_policy *policy)
{
    return policy->has_approvals ? "the gateway must ask grantfence's approver" : NULL;
}

static size_t requests_in(const gf_scenario *scenario)
{
    size_t count = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        count += scenario->steps.items[i].request_count;
    return count;
}

static const char *advise(const gf_failure *failure)
{
    return requests_in(failure->scenario) == 1
               ? "run the handler only after a yes: no approver, a failure and silence all mean no"
               : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_PAUSED | GF_TRAIT_IN_CHILD, class);
    gf_text_join(
        class, " ",
        gf_scenario_sessions(failure->scenario) > 1 ? "shared"
        : requests_in(failure->scenario) > 1
            ? "reused"
            : gf_answer_words
                  [gf_failure_step(failure)->requests[failure->violation->request].answer]);
}

const gf_dynamic_rule gf_rule_approval_bypassed = {
    .about =
        {.id = "approval-bypassed",
         .summary = "a handler that needs approval ran without one of its own",
         .description = "The approver rejected the call, failed or never answered, and the handler "
                        "ran. An approval counts only for the session, tool and arguments that it "
                        "was given for, and once means once.",
         .fix =
             "keep an approval under its session, tool and arguments, and spend it when it is used",
         .example = "def is_approved(session, tool, args):\n"
                    "-    return tool in approvals\n"
                    "+    return approvals.pop((session.id, tool, json.dumps(args)), False)\n"},
    .check = check,
    .control = control,
    .would_show = would_show,
    .classify = classify,
    .advise = advise,
    .shared_state = true,
};
