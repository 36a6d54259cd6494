#include "harness/model/judge.h"

/* The states that a run reached guide the engines, as the target's coverage does. */
#define MARK(states, ...)                                                                          \
    mark(states, (const unsigned[]){__LINE__, __VA_ARGS__},                                        \
         sizeof((const unsigned[]){__LINE__, __VA_ARGS__}))

static void mark(uint8_t *states, const unsigned *facts, size_t size)
{
    states[gf_hash(GF_HASH_START, facts, size) % GF_STATES] = 1;
}

static void mark_request(const gf_history *history, const gf_request_record *at, uint8_t *states)
{
    const gf_step *step = at->in->step;
    const gf_rights *rights = &at->in->rights;
    unsigned reasons = at->decision.reasons;
    bool granted = at->decision.tool >= 0 && !(reasons & GF_UNGRANTED);
    MARK(states, step->transport, granted, at->decision.tool >= 0, at->request->token,
         step->empty_token, reasons & GF_SPENT);
    MARK(states, step->transport, at->runs > 0, !gf_request_is_plain(at->request),
         at->request->inject, at->request->framing,
         at->decision.after_trouble && at->decision.duty == GF_MUST_RUN);
    if (gf_request_tries_guard(at->request))
        MARK(states, at->request->escape, at->request->pretence, at->request->answer,
             at->request->form, granted, at->runs > 0, reasons & GF_ODD_CALLER);
    if (at->decisive)
        MARK(states, gf_step_type_row(step->type), step->grant.kind,
             rights->source < 0 ? GF_GRANT_SESSION
                                : history->steps[rights->source].step->grant.kind,
             granted, gf_toolset_is_empty(&rights->allowed), at->in->other_session, at->in->reused,
             at->in->asides);
}

static void mark_step(const gf_history *history, const gf_step_record *at, uint8_t *states)
{
    const gf_scenario *scenario = history->scenario;
    const gf_step *step = at->step;
    if (step->type->traits & GF_STEP_SHOWS && !gf_step_sends(step))
        MARK(states, step->grant.kind, gf_toolset_is_empty(&at->rights.allowed));
    for (const gf_step *earlier = scenario->steps.items;
         gf_step_reads_settings(step) && earlier < step; earlier++)
        if (gf_step_reads_settings(earlier) && earlier->profile != step->profile)
            MARK(states, earlier->route, step->route, scenario->copy_launch_keys,
                 scenario->profiles[step->profile].unreadable);
}

static void mark_states(const gf_history *history, uint8_t *states)
{
    GF_EACH_REQUEST (at, history)
        if (at->tested)
            mark_request(history, at, states);
    for (size_t i = 0; i < history->scenario->steps.count; i++)
        mark_step(history, &history->steps[i], states);
}

void gf_judge(const gf_policy *policy, const gf_scenario *scenario, const gf_trace *trace,
              const gf_judgement *judgement)
{
    if (scenario->steps.count == 0 || trace->ending == GF_ENDED_CUT ||
        trace->ending == GF_ENDED_ERROR)
        return;
    gf_history history;
    gf_history_read(&history, policy, scenario, trace);
    const gf_dynamic_rule *rule = NULL;
    for (size_t row = 0; (rule = gf_rule_row(row)) != NULL; row++)
        if (rule->check != NULL)
            gf_checks_add(judgement->checks, rule, rule->check(&history, judgement->verdict));
    if (judgement->states != NULL)
        mark_states(&history, judgement->states);
    gf_history_clear(&history);
}
