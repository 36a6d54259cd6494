#include "harness/model/message.h"
#include "harness/model/rule.h"

/* Which of several requests a reply answers is a guess, so a stall can look like a refusal. */
static bool follows_grant(const gf_failure *failure)
{
    return !(gf_failure_traits(failure) & GF_TRAIT_MALFORMED);
}

static void explain_symptom(const gf_failure *failure, gf_text *text)
{
    gf_failure_fill(failure,
                    follows_grant(failure) ? "{session} was refused \"{name}\""
                                           : gf_symptom_unserved.message,
                    text);
}

const gf_symptom gf_symptom_refused = {
    .rule = &gf_rule_granted_refused,
    .promise = "a granted request runs",
    .explain = explain_symptom,
    .outcome = "expected the handler to run, but it did not",
    .traits = GF_OF_TOOL,
    .follows_grant = follows_grant,
};

/* Only the first is blamed: what follows it may have the same cause. */
static void check_step(const gf_history *history, const gf_step_record *step, gf_verdict *verdict)
{
    for (const gf_request_record *at = step->requests;
         at < step->requests + step->step->request_count; at++) {
        if (at->marked_runs >
            at->decision.most_runs) /* it starves the rest, and is reported itself */
            return;
        if (at->decision.duty != GF_MUST_RUN || at->runs > 0)
            continue;
        bool refused = at->answered || (at->decision.first && !history->policy->has_callers);
        /* Where no reply can be written, a refusal and a stall look alike. */
        if (!refused && at->request->inject == GF_INJECT_REPLY_FAILS)
            return;
        gf_blame_request(history, verdict, refused ? &gf_symptom_refused : &gf_symptom_unserved, at,
                         at->decision.tool, 0);
        gf_blame_unserved_too(verdict, at);
        return;
    }
}

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    for (size_t i = 0; history->whole && i < history->scenario->steps.count; i++)
        check_step(history, &history->steps[i], verdict);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->tested && at->decision.duty == GF_MUST_RUN;
    return chances;
}

static const char *advise(const gf_failure *failure)
{
    if (gf_scenario_seconds(failure->scenario) > 0)
        return "renew what has expired; or if a session is meant to end in time, declare "
               "\"time\": {\"sessions_expire\": true}; or if the adapter made it just once, "
               "{\"waits\": false}";
    return failure->policy->has_callers ? "serve what the caller was granted; or if it is not "
                                          "meant to have this tool, mend its \"allow\" or \"deny\""
                                        : NULL;
}

const gf_dynamic_rule gf_rule_granted_refused = {
    .about = {.id = "granted-refused",
              .summary = "a well-formed, granted request was refused",
              .description =
                  "One session, alone, asked for a tool that it was granted, with the right "
                  "token and budget to spare, and no handler ran. A session that loses its names "
                  "on moving to another thread shows up here.",
              .fix = "make the whole grant follow the session, on whichever thread it runs",
              .confirms = "context-lost",
              .example = "def resolve(session):\n"
                         "-    local.names = session.grant\n"
                         "+    session.names = session.grant\n"
                         "\n"
                         "def execute(session, script):  # perhaps on another thread\n"
                         "-    return run(script, getattr(local, \"names\", ()))\n"
                         "+    return run(script, session.names)\n"},
    .check = check,
    .advise = advise,
    .explain = gf_explain_own_grant,
    .classify = gf_class_add_grant,
};
