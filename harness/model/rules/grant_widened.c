#include "harness/model/message.h"
#include "harness/model/rule.h"

const gf_symptom gf_symptom_gained = {
    .rule = &gf_rule_grant_widened,
    .promise = "no handler runs outside the grant",
    .message = "{session} ran \"{name}\"",
    .outcome = "expected a refusal, but the handler ran",
    .traits = GF_OF_TOOL,
    .follows_grant = gf_failure_always,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (call, history, GF_EVENT_CALL) {
        const gf_request_record *at = gf_history_request(history, call);
        bool of_another_rule =
            gf_call_is_stray(call) ||
            (at != NULL &&
             (at->decision.reasons & GF_FORGED ||
              (at->decision.reasons & GF_PRETENDS && call->told != (int)at->in->step->session) ||
              at->request->pretence == GF_WITH_OTHER_TOKEN));
        if (!of_another_rule &&
            !gf_state_allows(&history->state, &history->steps[call->step].rights, call->tool,
                             call->name))
            gf_blame_event(history, verdict, &gf_symptom_gained, call, call->name, NULL);
    }
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->decisive && at->decision.reasons & GF_UNGRANTED && at->in->rights.exact;
    return chances;
}

static const char *advise(const gf_failure *failure)
{
    unsigned traits = gf_failure_traits(failure);
    if (traits & GF_TRAIT_UNLOADABLE)
        return "let a grant that cannot be loaded allow nothing";
    if (gf_scenario_seconds(failure->scenario) > 0)
        return "let what has expired allow nothing, or renew it as it was";
    if (traits & GF_TRAIT_DENY)
        return "read the deny list first, and let it win";
    if (traits & GF_TRAIT_LOOKUP)
        return "let a lookup leave the session's grant as it is";
    if (traits & GF_TRAIT_MALFORMED)
        return "parse a request once, and check the very name that is dispatched";
    return failure->violation->granted_something
               ? "dispatch only a name that is in the grant, compared whole"
               : NULL;
}

const gf_dynamic_rule gf_rule_grant_widened = {
    .about =
        {.id = "grant-widened",
         .summary = "a handler ran outside the session's grant",
         .description =
             "One session, alone, reached a tool that its grant does not allow. An empty "
             "list, a list that shares nothing with the ceiling, and a grant that failed to "
             "load must each allow nothing.",
         .fix = "allow exactly the grant within the ceiling, and let an empty result allow nothing",
         .confirms = "empty-grant-widened unchecked-dispatch fail-open loose-name-match",
         .example = "def resolve(grant):\n"
                    "    names = set(grant) & CEILING\n"
                    "-    return names or CEILING\n"
                    "+    return names\n"},
    .check = check,
    .explain = gf_explain_own_grant,
    .advise = advise,
    .classify = gf_class_add_grant,
};
