#include "harness/model/rule.h"

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    const gf_step *step = gf_failure_step(failure);
    char own = (char)('A' + step->session), other = (char)('A' + gf_other_session(step->session));
    bool by_id = step->requests[failure->violation->request].pretence == GF_WITH_OTHER_ID;
    gf_text_printf(text, "with its own token and the id of session %c, session %c ",
                   by_id ? other : own, by_id ? own : other);
    gf_text_printf(text,
                   *failure->violation->found ? "read that one's %s" : "ran \"%s\" in that session",
                   failure->violation->name);
}

static const gf_symptom hijacked = {
    .rule = &gf_rule_session_hijack,
    .promise = "a session's id works only for its owner",
    .explain = explain_symptom,
    .outcome = "expected a refusal, but it was served in the other's session",
};

static gf_pretence pretence_of(const gf_history *history, const gf_event *event)
{
    const gf_request_record *at = gf_history_request(history, event);
    return at != NULL && !(at->decision.reasons & GF_FORGED) ? at->request->pretence : GF_AS_ITSELF;
}

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    GF_EACH_REQUEST (at, history)
        if (at->in->told)
            return true;
    return false;
}

/* A gateway may ignore the id, and serve whoever the token names. */
static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (call, history, GF_EVENT_CALL) {
        unsigned own = history->steps[call->step].step->session;
        gf_pretence pretence = pretence_of(history, call);
        if (pretence != GF_AS_ITSELF && call->told >= 0 &&
            call->told != (int)(pretence == GF_WITH_OTHER_ID ? own : gf_other_session(own)))
            gf_blame_event(history, verdict, &hijacked, call, call->name, NULL);
    }
    GF_EACH_EVENT (mark, history, GF_EVENT_MARK)
        if (pretence_of(history, mark) == GF_WITH_OTHER_ID &&
            mark->told != (int)history->steps[mark->step].step->session &&
            gf_history_request(history, mark)->runs == 0)
            gf_blame_event(history, verdict, &hijacked, mark, mark->name, mark->text);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->decision.reasons & GF_PRETENDS;
    return chances > 0 && would_show(history, "") ? chances : 0;
}

static const char *control(const gf_policy *policy)
{
    return policy->takes_session_ids || policy->takes_tokens
               ? "a handler must record the session that the gateway runs it as"
               : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_PAUSED | GF_TRAIT_STEPS, class);
}

const gf_dynamic_rule gf_rule_session_hijack = {
    .about = {.id = "session-hijack",
              .summary = "a caller acted in, or read, a session that is another's",
              .description = "A request carried one caller's valid token and another caller's "
                             "session id, and was served in that other session.",
              .fix = "check that the session belongs to the caller whom the token names",
              .example = "def call(token, session_id, tool, args):\n"
                         "    user, session = authenticate(token), sessions.get(session_id)\n"
                         "-    if session is None:\n"
                         "+    if session is None or session.owner != user:\n"
                         "        raise PermissionError(session_id)\n"},
    .check = check,
    .control = control,
    .would_show = would_show,
    .classify = classify,
};
