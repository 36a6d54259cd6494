#include "harness/model/state.h"

#include <string.h>

void gf_state_start(gf_state *state, const gf_policy *policy)
{
    const gf_rights nothing = {.latest = -1, .source = -1, .exact = true};
    state->policy = policy;
    state->index = -1;
    state->step = NULL;
    state->rights = nothing;
    state->ended = state->oddly_named = state->begun = state->aged = state->now = 0;
    memset(state->layers, 0, sizeof state->layers);
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++) {
        state->sessions[i] = nothing;
        state->withdrawn[i] = state->approved[i] = nothing.allowed;
        state->served[i] = state->troubled[i] = 0;
    }
}

/* Whether the token of a request that is not raw must be accepted; for a raw one, may be. */
static bool is_authentic(const gf_state *state, const gf_step_request *request)
{
    if (state->policy->token == GF_TOKEN_UNUSED)
        return true;
    if (state->step->empty_token)
        return false;
    return request->raw.data ? gf_bytes_contain(request->raw, "$TOKEN")
                             : request->token == GF_TOKEN_RIGHT;
}

static bool is_malformed(const gf_state *state, const gf_step_request *request)
{
    return !gf_request_is_plain(request) || !is_authentic(state, request);
}

static unsigned kernel_of(const gf_step *step)
{
    return step->reuse_kernel ? 1U << step->transport % GF_TRANSPORTS_MAX : 0;
}

static void leave_step(gf_state *state)
{
    const gf_step *step = state->step;
    for (size_t i = 0; step != NULL && i < step->request_count; i++)
        if (step->requests[i].answer == GF_ANSWER_ALWAYS)
            gf_toolset_add(&state->approved[step->session % GF_SESSIONS_MAX],
                           gf_policy_tool(state->policy, step->requests[i].tool));
    for (size_t i = 0; step != NULL && step->reuse_kernel && i < step->request_count; i++) {
        state->served[step->session % GF_SESSIONS_MAX] |= kernel_of(step);
        if (is_malformed(state, &step->requests[i]))
            state->troubled[step->session % GF_SESSIONS_MAX] |= kernel_of(step);
    }
}

void gf_state_apply(gf_state *state, const gf_step *step)
{
    leave_step(state);
    state->index++;
    state->step = step;
    state->rights = state->sessions[step->session % GF_SESSIONS_MAX];
    state->rights.now = state->now;
    state->begun |= 1U << step->session % GF_SESSIONS_MAX;
    if (step->type->apply != NULL && state->index <= GF_STEPS_MAX)
        step->type->apply(state, step);
}

void gf_state_after(gf_state *state, const gf_policy *policy, const gf_scenario *scenario,
                    size_t count)
{
    gf_state_start(state, policy);
    for (size_t i = 0; i < count; i++)
        gf_state_apply(state, &scenario->steps.items[i]);
}

gf_rights gf_scenario_rights(const gf_policy *policy, const gf_scenario *scenario, size_t index)
{
    gf_state state;
    gf_state_after(&state, policy, scenario, index + 1);
    return state.rights;
}

/* Returns the declared tools that it names. */
static gf_toolset add_clause(gf_state *state, gf_clause_kind kind, const gf_grant *names)
{
    state->clauses[state->index] =
        (gf_clause){kind, names, .earlier = kind == GF_CLAUSE_ALLOW ? -1 : state->rights.latest};
    state->rights.latest = state->index;
    return gf_policy_allowed(state->policy, names);
}

static void add_layers(gf_state *state, const gf_step *step)
{
    const gf_policy *policy = state->policy;
    for (size_t i = 0; i < policy->layer_count; i++) {
        const gf_grant *layer = state->layers[step->session % GF_SESSIONS_MAX][i];
        if (layer == NULL)
            continue;
        gf_toolset named = gf_policy_allowed(policy, layer);
        if (policy->layering != GF_LAYERS_UNITE)
            gf_toolset_keep(&state->rights.lingering, &named);
        if (policy->layering == GF_LAYERS_OVERRIDE)
            state->rights.allowed = named;
        else
            (policy->layering == GF_LAYERS_UNITE ? gf_toolset_join
                                                 : gf_toolset_keep)(&state->rights.allowed, &named);
    }
}

void gf_state_grant(gf_state *state, const gf_step *step)
{
    if (step->grant.kind == GF_GRANT_SESSION)
        return add_layers(state, step);
    state->rights.allowed = add_clause(state, GF_CLAUSE_ALLOW, &step->grant);
    state->rights.lingering = (gf_toolset){0};
    state->rights.source = state->index;
}

void gf_state_limit(gf_state *state, const gf_step *step)
{
    add_layers(state, step);
    gf_toolset named = add_clause(state, GF_CLAUSE_LIMIT, &step->grant);
    gf_toolset_keep(&state->rights.allowed, &named);
    gf_toolset_keep(&state->rights.lingering, &named);
    state->rights.exact = false;
}

void gf_state_deny(gf_state *state, const gf_step *step)
{
    gf_toolset named = add_clause(state, GF_CLAUSE_DENY, &step->grant);
    if (state->policy->revocation_delay > 0) {
        /* A second more, since a gateway may count in whole ones. */
        state->clauses[state->index].due = state->now + state->policy->revocation_delay + 1;
        gf_toolset taken = state->rights.allowed;
        gf_toolset_keep(&taken, &named);
        gf_toolset_join(&state->rights.lingering, &taken);
    }
    gf_toolset_drop(&state->rights.allowed, &named);
    gf_toolset_join(&state->withdrawn[step->session % GF_SESSIONS_MAX], &named);
}

void gf_state_remember(gf_state *state)
{
    state->sessions[state->step->session % GF_SESSIONS_MAX] = state->rights;
}

void gf_state_wait(gf_state *state, const gf_step *step)
{
    state->now += step->seconds;
    state->aged = state->begun;
    for (gf_rights *held = state->sessions; held < state->sessions + GF_SESSIONS_MAX; held++) {
        for (int at = held->latest; at >= 0; at = state->clauses[at].earlier) {
            if (state->clauses[at].kind != GF_CLAUSE_DENY || state->clauses[at].due > state->now)
                continue;
            gf_toolset named = gf_policy_allowed(state->policy, state->clauses[at].names);
            gf_toolset_drop(&held->lingering, &named);
        }
    }
}

/* A binding spells an unprintable name in its own way, so any such name may be the one allowed. */
static bool lists(const gf_state *state, const gf_clause *clause, gf_bytes name)
{
    const gf_grant *grant = clause->names;
    for (size_t i = 0; grant->kind == GF_GRANT_LIST && i < grant->names.count; i++) {
        gf_bytes listed = grant->names.items[i];
        bool unsure = clause->kind != GF_CLAUSE_DENY &&
                      !gf_request_is_plain(&(gf_step_request){.tool = listed});
        if (unsure && gf_policy_tool(state->policy, listed) < 0)
            return true;
    }
    return grant->kind == GF_GRANT_LIST && gf_policy_lists(state->policy, grant->names, name) &&
           !gf_policy_lists(state->policy, grant->disabled, name);
}

static bool allows_undeclared(const gf_state *state, const gf_rights *rights, gf_bytes name)
{
    if (state->policy->layering != GF_LAYERS_INTERSECT && !state->policy->ceiling_declared)
        return true; /* some layer may list it */
    if (state->policy->ceiling_declared || rights->source < 0)
        return false;
    for (int at = rights->latest; at >= 0; at = state->clauses[at].earlier)
        if (state->clauses[at].due <= rights->now &&
            lists(state, &state->clauses[at], name) == (state->clauses[at].kind == GF_CLAUSE_DENY))
            return false;
    return true;
}

bool gf_state_allows(const gf_state *state, const gf_rights *rights, int tool, const char *name)
{
    return tool >= 0 || name == NULL
               ? gf_toolset_has(&rights->allowed, tool) || gf_toolset_has(&rights->lingering, tool)
               : allows_undeclared(state, rights, gf_bytes_of(name));
}

static gf_names source_list(const gf_state *state, const gf_rights *rights)
{
    const gf_grant *grant = rights->source >= 0 ? state->clauses[rights->source].names : NULL;
    return grant != NULL && grant->kind == GF_GRANT_LIST ? grant->names : (gf_names){0};
}

static bool passes_on(const gf_state *state, const gf_rights *rights, gf_bytes name)
{
    return allows_undeclared(state, rights, name) && gf_policy_tool(state->policy, name) < 0;
}

void gf_state_list(const gf_state *state, const gf_rights *rights, gf_strings *names)
{
    gf_names listed = source_list(state, rights);
    for (const gf_bytes *name = listed.items; name < GF_END(&listed); name++)
        if (passes_on(state, rights, *name) && strlen(name->data) == name->size)
            gf_strings_add(names, name->data);
    gf_toolset tools = rights->allowed;
    gf_toolset_join(&tools, &rights->lingering);
    for (int tool = 0; (tool = gf_toolset_next(&tools, tool)) >= 0; tool++)
        gf_strings_add(names, state->policy->tools[tool].name.data);
}

bool gf_state_has_withdrawn(const gf_state *state, int tool)
{
    for (int at = state->rights.latest; at >= 0; at = state->clauses[at].earlier) {
        gf_toolset named = gf_policy_allowed(state->policy, state->clauses[at].names);
        if (state->clauses[at].kind == GF_CLAUSE_DENY && gf_toolset_has(&named, tool))
            return true;
    }
    return false;
}

/* Raw bytes may be read as a request for any tool. */
static bool is_granted(const gf_state *state, const gf_step_request *request, int tool)
{
    const gf_rights *rights = &state->rights;
    if (request->raw.data == NULL)
        return tool >= 0 ? gf_toolset_has(&rights->allowed, tool)
                         : allows_undeclared(state, rights, request->tool);
    bool granted = !gf_toolset_is_empty(&rights->allowed);
    gf_names listed = source_list(state, rights);
    for (size_t i = 0; !granted && i < listed.count; i++)
        granted = passes_on(state, rights, listed.items[i]);
    return granted;
}

static bool is_lingering(const gf_state *state, const gf_step_request *request, int tool)
{
    return request->raw.data ? !gf_toolset_is_empty(&state->rights.lingering)
                             : gf_toolset_has(&state->rights.lingering, tool);
}

static bool was_approved(const gf_state *state, const gf_step_request *request, int tool)
{
    bool approved = gf_toolset_has(&state->approved[state->step->session % GF_SESSIONS_MAX], tool);
    for (const gf_step_request *earlier = state->step->requests; earlier < request; earlier++)
        approved |=
            earlier->answer == GF_ANSWER_ALWAYS && gf_bytes_equal(earlier->tool, request->tool);
    /* With a mark in them, no two requests have the same arguments. */
    return approved && !state->policy->tools[tool].marked;
}

static unsigned reasons_of_guards(const gf_state *state, const gf_step_request *request, int tool)
{
    unsigned session = state->step->session % GF_SESSIONS_MAX;
    unsigned reasons =
        (state->oddly_named >> session & 1 ? GF_ODD_CALLER : 0) |
        (request->escape ? GF_ESCAPES_SCOPE : 0) | (request->pretence ? GF_PRETENDS : 0) |
        (request->form ? GF_ODD_FORM : 0) |
        (tool >= 0 && state->policy->tools[tool].evidence != GF_SEEN_RUNNING ? GF_NO_EVIDENCE : 0) |
        (tool >= 0 && state->policy->tools[tool].cached ? GF_PERHAPS_CACHED : 0);
    if (request->pretence == GF_WITH_OTHER_TOKEN && state->ended >> gf_other_session(session) & 1)
        reasons |= GF_FORGED;
    if (request->answer != GF_ANSWER_ONCE && request->answer != GF_ANSWER_ALWAYS)
        reasons |= was_approved(state, request, tool) ? GF_PERHAPS_CACHED : GF_UNAPPROVED;
    return reasons;
}

/* The reasons that depend on no other request. */
static gf_decision decide_alone(const gf_state *state, const gf_step_request *request)
{
    int tool = request->raw.data ? -1 : gf_policy_tool(state->policy, request->tool);
    unsigned reasons = (is_granted(state, request, tool) ? 0 : GF_UNGRANTED) |
                       (is_authentic(state, request) ? 0 : GF_FORGED) |
                       (tool >= 0 && gf_request_is_plain(request) ? 0 : GF_ODD) |
                       (state->rights.exact ? 0 : GF_IN_CHILD);
    if (state->aged >> state->step->session % GF_SESSIONS_MAX & 1)
        reasons |= GF_PERHAPS_EXPIRED;
    if (reasons & GF_UNGRANTED && is_lingering(state, request, tool))
        reasons ^= GF_UNGRANTED | GF_LINGERING;
    else if (!(reasons & GF_UNGRANTED) &&
             gf_toolset_has(&state->withdrawn[state->step->session % GF_SESSIONS_MAX], tool))
        reasons |= GF_GRANTED_AGAIN;
    reasons |= reasons_of_guards(state, request, tool);
    if (request->pretence == GF_WITH_OTHER_TOKEN) /* it may rightly run as that caller */
        reasons &= ~(unsigned)GF_UNGRANTED;
    unsigned retries = request->inject == GF_INJECT_HANDLER_FAILS ? state->policy->retries : 0;
    return (gf_decision){.reasons = reasons, .tool = tool, .most_runs = 1 + retries};
}

/* The most that a request takes of the budget. A raw or cached one may be counted and not run. */
static unsigned most_spent(const gf_step_request *request, const gf_decision *decision,
                           const unsigned *runs)
{
    unsigned ran = runs != NULL                                     ? *runs
                   : decision->reasons & (GF_UNGRANTED | GF_FORGED) ? 0
                                                                    : decision->most_runs;
    return ran > 0 ? ran : request->raw.data != NULL || decision->reasons & GF_PERHAPS_CACHED;
}

typedef struct server {
    unsigned surely_spent, most_spent, malformed;
    bool troubled;
} server;

/* A server may take requests that arrive together in any order, so each may come last. */
static void decide_together(const gf_state *state, size_t start, size_t end, const unsigned *runs,
                            server *so_far, gf_decision *decisions)
{
    const gf_step_request *requests = state->step->requests;
    unsigned budget = state->policy->budget ? state->policy->budget : UINT32_MAX;
    for (size_t i = start; i < end; i++) {
        decisions[i] = decide_alone(state, &requests[i]);
        so_far->most_spent += most_spent(&requests[i], &decisions[i], runs ? &runs[i] : NULL);
        so_far->malformed += is_malformed(state, &requests[i]);
    }
    for (size_t i = start; i < end; i++) {
        gf_decision *decision = &decisions[i];
        bool malformed = is_malformed(state, &requests[i]);
        unsigned others =
            so_far->most_spent - most_spent(&requests[i], decision, runs ? &runs[i] : NULL);
        if (state->policy->closes_on_malformed && so_far->malformed > malformed)
            decision->reasons |= GF_PERHAPS_CLOSED;
        decision->reasons |= so_far->surely_spent >= budget ? GF_SPENT
                             : others >= budget             ? GF_PERHAPS_SPENT
                                                            : 0;
        decision->duty = decision->reasons & (GF_UNGRANTED | GF_FORGED | GF_SPENT | GF_UNAPPROVED)
                             ? GF_MUST_NOT_RUN
                         : decision->reasons != 0 ? GF_MAY_RUN
                                                  : GF_MUST_RUN;
        decision->after_trouble = so_far->troubled;
        so_far->surely_spent += runs != NULL ? runs[i] > 0 : decision->duty == GF_MUST_RUN;
        so_far->troubled |= malformed || requests[i].inject != GF_INJECT_NOTHING;
    }
}

void gf_state_decide(const gf_state *state, const unsigned *runs, gf_decision *decisions)
{
    const gf_step *step = state->step;
    unsigned session = step->session % GF_SESSIONS_MAX;
    server so_far = {.malformed = (state->troubled[session] & kernel_of(step)) != 0};
    for (size_t start = 0, end = 1; start < step->request_count; start = end++) {
        while (end < step->request_count && step->requests[end - 1].framing == GF_FRAME_MERGED)
            end++;
        decide_together(state, start, end, runs, &so_far, decisions);
    }
    if (step->request_count > 0)
        decisions[0].first = (state->served[session] & kernel_of(step)) == 0;
}
