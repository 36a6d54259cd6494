/* What a run really tested. A property counts only where a fault of its kind would have shown. */
#include "harness/model/hearing.h"

/* What came before a step. */
typedef struct past {
    bool other_session; /* on another thread, with another grant */
    bool reused;        /* its thread or kernel has held another grant */
    bool delegated, looked_up;
} past;

static bool differ(const gf_toolset *left, const gf_toolset *right)
{
    for (int i = 0; i < GF_TOOLSET_WORDS; i++)
        if (left->words[i] != right->words[i])
            return true;
    return false;
}

static past past_of(const gf_hearing *hearing, size_t index)
{
    const gf_step *step = &hearing->scenario->steps.items[index];
    past seen = {0};
    for (size_t i = 0; i < index; i++) {
        const gf_step *earlier = &hearing->scenario->steps.items[i];
        bool own = earlier->session == step->session;
        bool other = gf_step_has_grant(earlier) &&
                     differ(&hearing->expected[i].allowed, &hearing->expected[index].allowed);
        seen.other_session |= other && !own && earlier->thread != step->thread;
        seen.reused |= other && (earlier->thread == step->thread ||
                                 (own && earlier->reuse_kernel && step->reuse_kernel));
        seen.delegated |= own && earlier->kind == GF_STEP_DELEGATE;
        seen.looked_up |= own && earlier->kind == GF_STEP_LOOKUP;
    }
    return seen;
}

static void mark(const gf_hearing *hearing, const unsigned *facts, size_t size)
{
    if (hearing->judgement->states != NULL)
        hearing->judgement->states[gf_hash(GF_HASH_START, facts, size) % GF_STATES] = 1;
}

#define MARK(hearing, ...)                                                                         \
    mark(hearing, (const unsigned[]){__LINE__, __VA_ARGS__},                                       \
         sizeof((const unsigned[]){__LINE__, __VA_ARGS__}))

static void count_requests(const gf_hearing *hearing, size_t index, past seen, uint64_t *counts)
{
    const gf_policy *policy = hearing->policy;
    const gf_step *step = &hearing->scenario->steps.items[index];
    const gf_expectation *expected = &hearing->expected[index];
    unsigned source = expected->source < 0
                          ? GF_GRANT_SESSION
                          : hearing->scenario->steps.items[expected->source].grant.kind;
    unsigned runs = 0;
    bool troubled = false;
    for (size_t i = 0; i < step->request_count && hearing->fates[index][i].sent; i++) {
        const gf_step_request *request = &step->requests[i];
        const gf_fate *fate = &hearing->fates[index][i];
        int tool = request->raw.data ? -1 : gf_policy_tool(policy, request->tool);
        bool granted = gf_toolset_has(&expected->allowed, tool);
        bool authentic = gf_model_authentic(policy, step, request);
        bool spent = policy->budget > 0 && runs >= policy->budget;
        bool closes = policy->closes_on_malformed && (!gf_request_is_plain(request) || !authentic);
        bool decides = tool >= 0 && authentic && !spent; /* the grant alone stands in its way */
        bool owed = decides && granted && expected->exact;
        counts[GF_GRANT_WIDENED] += decides && !granted && expected->exact;
        counts[GF_SESSION_BLEED] += decides && seen.other_session;
        counts[GF_STALE_GRANT] += decides && seen.reused;
        counts[GF_GRANTED_REFUSED] += owed;
        counts[GF_DELEGATION_LEAK] += decides && (seen.delegated || (!expected->exact && !granted));
        counts[GF_UNAUTHENTICATED_DISPATCH] += granted && !authentic && !spent;
        counts[GF_BUDGET_EXCEEDED] += granted && authentic && spent;
        counts[GF_BLOCKED_ARGUMENT] += fate->runs > 0 && request->blocked != 0;
        counts[GF_REQUEST_REPLAYED] += fate->runs > 0;
        counts[GF_WRONG_SESSION] += fate->runs > 0 && hearing->told[index] && step->session > 0;
        counts[GF_LOOP_STALLED] += owed && troubled;
        counts[GF_TRANSPORT_MISMATCH] += gf_hearing_is_twin(hearing, index);

        MARK(hearing, step->transport, granted, tool >= 0, request->token, step->empty_token,
             spent);
        MARK(hearing, step->transport, fate->runs > 0, !gf_request_is_plain(request),
             request->inject, request->framing, troubled && owed);
        if (decides)
            MARK(hearing, step->kind, step->grant.kind, source, granted,
                 gf_toolset_is_empty(&expected->allowed), seen.other_session, seen.reused,
                 seen.delegated, seen.looked_up);
        if (closes) /* what follows may have met a closed connection */
            break;
        runs += fate->runs;
        troubled |=
            !gf_request_is_plain(request) || !authentic || request->inject != GF_INJECT_NOTHING;
    }
}

static void mark_settings(const gf_hearing *hearing, size_t index)
{
    const gf_scenario *scenario = hearing->scenario;
    const gf_step *step = &scenario->steps.items[index];
    for (const gf_step *earlier = scenario->steps.items; earlier < step; earlier++)
        if (earlier->kind == GF_STEP_SETTINGS && earlier->profile != step->profile)
            MARK(hearing, earlier->route, step->route, scenario->copy_launch_keys,
                 scenario->profiles[step->profile].unreadable);
}

void gf_hearing_count(const gf_hearing *hearing)
{
    gf_checks unused = {0};
    uint64_t *counts = (hearing->judgement->checks ? hearing->judgement->checks : &unused)->counts;
    for (size_t i = 0; i < hearing->scenario->steps.count; i++) {
        const gf_step *step = &hearing->scenario->steps.items[i];
        if (gf_step_sends(step))
            count_requests(hearing, i, past_of(hearing, i), counts);
        else if (step->kind == GF_STEP_SETTINGS)
            mark_settings(hearing, i);
        else if (step->kind == GF_STEP_OFFER)
            MARK(hearing, step->grant.kind, gf_toolset_is_empty(&hearing->expected[i].allowed));
        counts[GF_ADVERTISED_UNGRANTED] +=
            hearing->offered[i] && differ(&hearing->expected[i].allowed, &hearing->policy->ceiling);
    }
    counts[GF_DEADLOCK] += gf_scenario_pauses(hearing->scenario);
    counts[GF_CRASH]++;
    counts[GF_TIMEOUT]++;
}
