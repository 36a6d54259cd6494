#include "harness/model/rule.h"

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    (void)verdict;
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->decisive && at->in->other_session;
    return chances;
}

static bool claims(const gf_failure *failure)
{
    return gf_failure_origin(failure) == GF_FROM_OTHER_SESSION;
}

/* Names the last other session that was granted the tool, or else the last that took a step. */
static void explain(const gf_failure *failure, gf_text *text)
{
    char other = '?';
    bool granted = false;
    gf_state state;
    gf_state_start(&state, failure->policy);
    for (size_t i = 0; i < failure->scenario->steps.count; i++) {
        gf_state_apply(&state, &failure->scenario->steps.items[i]);
        bool has = gf_toolset_has(&state.rights.allowed, failure->violation->tool);
        if (state.step->session != gf_failure_step(failure)->session && (has || !granted)) {
            other = (char)('A' + state.step->session);
            granted = has;
        }
    }
    bool lost = failure->violation->symptom == &gf_symptom_refused;
    gf_text_printf(
        text, granted && !lost ? ", which only session %c was granted" : " because of session %c",
        other);
}

static const char *advise(const gf_failure *failure)
{
    return failure->violation->symptom == &gf_symptom_value
               ? "keep that value with its session, or look it up by the session's identity"
               : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_IMPLICIT | GF_TRAIT_PAUSED, class);
}

const gf_dynamic_rule gf_rule_session_bleed = {
    .about =
        {.id = "session-bleed",
         .summary = "a session gained or lost a tool through another session's grant",
         .description =
             "What a session may call changed because another session resolved its tools, although "
             "each had a thread of its own. A lock does not help: the state is in the wrong place.",
         .fix = "keep resolved names with the session, not the process",
         .confirms = "shared-session-state session-env-write unscoped-cache",
         .example = "def resolve(session):\n"
                    "-    global names\n"
                    "-    names = session.grant & CEILING\n"
                    "+    session.names = session.grant & CEILING\n"
                    "\n"
                    "def execute(session, script):\n"
                    "-    return run(script, names)\n"
                    "+    return run(script, session.names)\n"},
    .check = check,
    .claims = claims,
    .explain = explain,
    .advise = advise,
    .classify = classify,
    .shared_state = true,
    .named_by_variable = true,
};
