/* For each way in which fit.c changes a scenario's meaning, the reason in words. */
#include "harness/model/document.h"
#include "harness/model/words.h"

/* What no target could run. `earlier` is the session's previous step, or NULL. */
static const char *find_nonsense(const gf_step *step, const gf_step *earlier)
{
    bool paused = earlier != NULL && earlier->pause.hit > 0;
    if (earlier != NULL && earlier->kind == GF_STEP_CLOSE)
        return "comes after its session was closed";
    if (paused != (step->kind == GF_STEP_RESUME))
        return paused ? "is by a session that is paused: resume it first"
                      : "resumes a session that is not paused";
    if (paused && step->thread != earlier->thread)
        return "resumes a step on another thread than its own";
    if (step->kind == GF_STEP_DELEGATE && step->grant.kind != GF_GRANT_LIST)
        return "delegates, so its grant must be a list";
    if (step->route == GF_ROUTE_UNSCOPED && step->profile != 0)
        return "is unscoped, so its profile must be \"" GF_LAUNCH_PROFILE "\"";
    for (size_t i = 0, raws = 0; i < step->request_count; i++) {
        bool merged = step->requests[i].framing == GF_FRAME_MERGED;
        raws += step->requests[i].raw.data != NULL;
        if (raws > 1)
            return "merges two raw requests, whose handler runs could not be told apart";
        if (merged && i + 1 == step->request_count)
            return "merges its last request with a next one";
        raws = merged ? raws : 0;
    }
    return NULL;
}

static const char *find_request_need(const gf_step *step, size_t index, const gf_policy *policy)
{
    const gf_step_request *request = &step->requests[index];
    gf_wire wire = policy->transports[step->transport].wire;
    int tool = request->raw.data ? -1 : gf_policy_tool(policy, request->tool);
    bool merged =
        request->framing == GF_FRAME_MERGED || (index && request[-1].framing == GF_FRAME_MERGED);
    if (wire == GF_WIRE_VALUES && (request->raw.data != NULL || request->framing != GF_FRAME_WHOLE))
        return "the transport \"socket\" or \"file\", for a raw, split or merged request";
    if (wire != GF_WIRE_FILE && request->inject == GF_INJECT_REPLY_FAILS)
        return "the transport \"file\", for a reply that fails";
    if (request->token != GF_TOKEN_RIGHT && policy->token == GF_TOKEN_UNUSED)
        return "a policy with a \"token\"";
    if (merged && tool >= 0 && !policy->tools[tool].marked)
        return "{id} in the arguments of each tool whose requests it merges";
    return NULL;
}

static const char *find_need(const gf_step *step, const gf_policy *policy)
{
    if (step->empty_token && policy->token != GF_TOKEN_SETTABLE)
        return "a policy whose \"token\" is \"settable\"";
    if (step->reuse_kernel && !policy->kernel)
        return "a policy with a \"kernel\"";
    if (step->pause.hit > 0 && !policy->concurrent)
        return "a policy whose threads are \"concurrent\"";
    const gf_names *names = &step->grant.names;
    for (size_t i = 0; step->grant.kind == GF_GRANT_LIST && i < names->count; i++)
        if (i == policy->most_names ||
            (!policy->odd_names && gf_policy_tool(policy, names->items[i]) < 0))
            return "a grant that the policy's \"limits\" rule out";
    const char *need = NULL;
    for (size_t i = 0; need == NULL && i < step->request_count; i++)
        need = find_request_need(step, i, policy);
    return need;
}

static bool check_kinds(const gf_step *step, size_t number, const gf_policy *policy,
                        gf_error *error)
{
    unsigned kinds =
        step->kind == GF_STEP_RESOLVE ? policy->resolve_grants : policy->execute_grants;
    if (gf_step_has_grant(step) && step->kind != GF_STEP_DELEGATE &&
        (kinds >> step->grant.kind & 1) == 0)
        return gf_fail(error,
                       "step %zu has a grant of the kind \"%s\", which this target's `%s` does "
                       "not take",
                       number, gf_grant_words[step->grant.kind], gf_step_words[step->kind]);
    if (step->kind == GF_STEP_SETTINGS && (policy->routes >> step->route & 1) == 0)
        return gf_fail(error, "step %zu takes the route \"%s\", which this target does not declare",
                       number, gf_route_words[step->route]);
    const char *need = find_need(step, policy);
    return need == NULL || gf_fail(error, "step %zu needs %s", number, need);
}

static gf_loading check_steps(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    const gf_step *by_session[GF_SESSIONS_MAX] = {0}, *by_thread[GF_THREADS_MAX] = {0};
    for (size_t i = 0, open = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        const gf_step *earlier = by_session[step->session], *tenant = by_thread[step->thread];
        bool shares = tenant != NULL && tenant->session != step->session;
        const char *nonsense = shares && tenant->pause.hit > 0
                                   ? "is on a thread that a paused step holds"
                                   : find_nonsense(step, earlier);
        if (nonsense != NULL) {
            gf_fail(error, "step %zu %s", i + 1, nonsense);
            return GF_UNREADABLE;
        }
        bool moves = earlier != NULL && earlier->thread != step->thread;
        if ((shares && !policy->threads_reused) || (moves && !policy->sessions_move)) {
            gf_fail(error, "step %zu %s, which this target's policy rules out", i + 1,
                    moves && !policy->sessions_move ? "moves its session to another thread"
                                                    : "reuses another session's thread");
            return GF_INAPPLICABLE;
        }
        if (earlier == NULL && ++open > policy->most_sessions) {
            gf_fail(error, "step %zu opens more sessions than the policy's \"limits\" allow",
                    i + 1);
            return GF_INAPPLICABLE;
        }
        open -= step->kind == GF_STEP_CLOSE;
        if (!check_kinds(step, i + 1, policy, error))
            return GF_INAPPLICABLE;
        by_session[step->session] = by_thread[step->thread] = step;
    }
    return GF_LOADED;
}

static bool check_launch(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    bool read = false, configured = scenario->profiles[0].unreadable;
    for (size_t i = 0; i < scenario->steps.count; i++)
        read |= scenario->steps.items[i].kind == GF_STEP_SETTINGS &&
                scenario->steps.items[i].profile == 0;
    for (size_t i = 0; i < policy->key_count; i++)
        configured |= scenario->profiles[0].values[i] != 0;
    if (((configured && !read) || scenario->copy_launch_keys) &&
        !(policy->abilities & GF_CAN_LAUNCH))
        return gf_fail(error, "it needs the step `launch`, which this target's adapter lacks");
    return !scenario->copy_launch_keys || policy->abilities & GF_CAN_COPY_LAUNCH_KEYS ||
           gf_fail(error,
                   "it needs the step `copy_launch_keys`, which this target's adapter lacks");
}

gf_loading gf_document_check(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    gf_loading loading = check_steps(scenario, policy, error);
    if (loading == GF_LOADED && gf_scenario_count(scenario, GF_STEP_SETTINGS) > 0 &&
        !check_launch(scenario, policy, error))
        return GF_INAPPLICABLE;
    return loading;
}
