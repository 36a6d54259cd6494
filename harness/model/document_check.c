/* For each way in which fit.c changes a scenario's meaning, the reason in words. */
#include "harness/model/document.h"
#include "harness/model/field.h"
#include "harness/model/repeat.h"

/* What no target could run. `earlier` is the session's previous step, or NULL. */
static const char *find_nonsense(const gf_step *step, const gf_step *earlier, bool closed)
{
    bool paused = earlier != NULL && earlier->pause.hit > 0;
    if (closed && !paused)
        return "comes after its session was closed";
    if (earlier != NULL && step->type == &gf_step_open_session)
        return "must be its session's first";
    if (paused != (step->type == &gf_step_resume))
        return paused ? "is by a session that is paused: resume it first"
                      : "resumes a session that is not paused";
    if (paused && step->thread != earlier->thread)
        return "resumes a step on another thread than its own";
    const char *nonsense = NULL;
    GF_EACH_FIELD (field, step)
        if (nonsense == NULL && (*field)->find_nonsense != NULL)
            nonsense = (*field)->find_nonsense(step);
    return nonsense;
}

/* The error is to follow "step 3 ". */
static bool check_fields(const gf_step *step, const gf_policy *policy, gf_error *error)
{
    GF_EACH_FIELD (field, step) {
        if (gf_step_flag(step, *field) && !gf_flag_is_allowed(*field, policy))
            return gf_fail(error, "needs %s", (*field)->flag.need);
        if ((*field)->check != NULL && !(*field)->check(step, policy, error))
            return false;
    }
    return step->pause.hit == 0 || policy->concurrent ||
           gf_fail(error, "needs a policy whose threads are \"concurrent\"");
}

static gf_loading check_steps(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    const gf_step *by_session[GF_SESSIONS_MAX] = {0}, *by_thread[GF_THREADS_MAX] = {0};
    uint32_t closed = 0, paused = 0;
    for (size_t i = 0, open = 0, seconds = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        const gf_step *earlier = by_session[step->session], *tenant = by_thread[step->thread];
        bool shares = tenant != NULL && tenant->session != step->session;
        const char *nonsense = shares && tenant->pause.hit > 0
                                   ? "is on a thread that a paused step holds"
                                   : find_nonsense(step, earlier, closed >> step->session & 1);
        if (step->seconds > 0 && paused != 0)
            nonsense = "waits while a step is paused: resume that first";
        if ((seconds += step->seconds) > GF_WAITED_MAX)
            nonsense = "takes the scenario's waits past their limit of 1,464 days";
        if (step->type == &gf_step_open &&
            (earlier != NULL || gf_scenario_count(scenario, step->type) > 1))
            nonsense = "must be its session's first, and the only `open`";
        for (size_t j = 0; j < step->request_count; j++)
            if (step->requests[j].pretence != GF_AS_ITSELF &&
                by_session[gf_other_session(step->session)] == NULL)
                nonsense = "uses the id or the token of a session that has not begun";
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
        closed |= (uint32_t)(step->type == &gf_step_close) << step->session;
        paused = (paused & ~(1U << step->session)) | (uint32_t)(step->pause.hit > 0)
                                                         << step->session;
        open -= (closed & ~paused) >> step->session & 1;
        gf_error lack;
        if (!check_fields(step, policy, &lack)) {
            gf_fail(error, "step %zu %s", i + 1, lack.message);
            return GF_INAPPLICABLE;
        }
        by_session[step->session] = by_thread[step->thread] = step;
    }
    return GF_LOADED;
}

static bool check_repeats(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    size_t open = (size_t)__builtin_popcount(gf_scenario_sessions(scenario));
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        gf_repeat fitted = gf_repeat_fit(step, policy, open);
        if (fitted.times != step->repeat.times || fitted.fresh != step->repeat.fresh)
            return gf_fail(error,
                           "step %zu has a \"repeat\" that the target cannot take: see the "
                           "policy's \"limits\" and "
                           "\"threads\", and give fresh names only to a list that grants",
                           i + 1);
        open += fitted.fresh == GF_FRESH_OPEN_SESSIONS ? fitted.times : 0;
    }
    return true;
}

static bool check_launch(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    bool read = false, configured = scenario->profiles[0].unreadable;
    for (size_t i = 0; i < scenario->steps.count; i++)
        read |= gf_step_reads_settings(&scenario->steps.items[i]) &&
                scenario->steps.items[i].profile == 0;
    for (size_t i = 0; i < policy->key_count; i++)
        configured |= scenario->profiles[0].values[i] != 0;
    if (((configured && !read) || scenario->copy_launch_keys) && !policy->launches)
        return gf_fail(error, "it needs the step `launch`, which this target's adapter lacks");
    return !scenario->copy_launch_keys || policy->copies_launch_keys ||
           gf_fail(error,
                   "it needs the step `copy_launch_keys`, which this target's adapter lacks");
}

gf_loading gf_document_check(const gf_scenario *scenario, const gf_policy *policy, gf_error *error)
{
    gf_loading loading = check_steps(scenario, policy, error);
    if (loading == GF_LOADED && !check_repeats(scenario, policy, error))
        return GF_INAPPLICABLE;
    if (loading == GF_LOADED && gf_scenario_reads_settings(scenario) &&
        !check_launch(scenario, policy, error))
        return GF_INAPPLICABLE;
    return loading;
}
