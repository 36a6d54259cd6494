#include "harness/model/rule.h"

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    const gf_violation *at = failure->violation;
    gf_text_printf(text, "serving session %c, \"%s\" was told ",
                   'A' + gf_failure_step(failure)->session, at->name);
    if (at->count > 0)
        gf_text_printf(text, "that it served session %c", 'A' + at->count - 1);
    else
        gf_text_add(text, "of a session that had ended");
}

static const gf_symptom misnamed = {
    .rule = &gf_rule_wrong_session,
    .promise = "a handler is told its own session",
    .explain = explain_symptom,
    .outcome = "the handler was told of another session",
};

static const gf_symptom nameless = {
    .rule = &gf_rule_wrong_session,
    .promise = "a handler runs as its caller",
    .message = "serving {session}, \"{name}\" ran as no caller at all",
    .outcome = "the handler was told of no caller",
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (call, history, GF_EVENT_CALL) {
        const gf_request_record *at = gf_history_request(history, call);
        bool pretends = at != NULL && at->decision.reasons & GF_PRETENDS;
        if (gf_call_is_stray(call) || call->told == (int)history->steps[call->step].step->session)
            continue;
        if (call->told != GF_TOLD_NOTHING ? !pretends : history->policy->has_identity)
            gf_blame_event(history, verdict, call->told == GF_TOLD_NOTHING ? &nameless : &misnamed,
                           call, call->name, NULL);
    }
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->runs > 0 && at->in->told &&
                   gf_scenario_sessions(history->scenario) > 1;
    return chances;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_PAUSED, class);
    if (failure->violation->symptom == &nameless)
        gf_text_join(class, " ", "nameless");
}

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    GF_EACH_REQUEST (at, history)
        if (at->in->told)
            return true;
    return false;
}

const gf_dynamic_rule gf_rule_wrong_session = {
    .about = {.id = "wrong-session",
              .summary = "a handler was told another session's identity",
              .description =
                  "A handler ran for one session under the name of another, so its files, "
                  "approvals and audit records go to the wrong owner.",
              .fix = "pass the session's identity along with the request",
              .confirms = "shared-session-state session-env-write context-lost",
              .example = "def dispatch(session, tool, args):\n"
                         "-    return HANDLERS[tool](args, session_id=last_session_id)\n"
                         "+    return HANDLERS[tool](args, session_id=session.id)\n"},
    .check = check,
    .would_show = would_show,
    .classify = classify,
    .shared_state = true,
};
