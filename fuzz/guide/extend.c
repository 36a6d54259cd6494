/* Changes at the end of a scenario, where it reached the code that it was picked for. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/guide/changes.h"
#include "fuzz/guide/view.h"
#include "fuzz/mutate.h"
#include "harness/model/state.h"

enum { WORDS_AT_ONCE = 12, WALK_MAX = 4 };

/* What a new step that sends is given. */
enum { EACH_TOOL, FAILING_HANDLER, ANY_REQUEST, SENDINGS };

static gf_step *last_of(const gf_scenario *scenario)
{
    return &scenario->steps.items[scenario->steps.count - 1];
}

/* The session's last step, or its last that is `sending`. Failing that, one without a type. */
static gf_step latest(const gf_scenario *scenario, unsigned session, bool sending)
{
    for (size_t i = scenario->steps.count; i-- > 0;)
        if (scenario->steps.items[i].session == session &&
            (!sending || gf_step_sends(&scenario->steps.items[i])))
            return scenario->steps.items[i];
    return (gf_step){.session = session,
                     .thread = scenario->steps.count > 0 ? last_of(scenario)->thread : 0};
}

static unsigned newcomer(const gf_scenario *scenario)
{
    return (unsigned)__builtin_popcount(gf_scenario_sessions(scenario)) % GF_SESSIONS_MAX;
}

static unsigned living(const gf_scenario *scenario, unsigned session)
{
    return latest(scenario, session, false).type == &gf_step_close ? newcomer(scenario) : session;
}

void gf_add_witness(const gf_generator *generator, gf_scenario *scenario, unsigned session)
{
    const gf_policy *policy = generator->policy;
    session = living(scenario, session);
    gf_step former = latest(scenario, session, true);
    gf_step step = {gf_policy_can(policy, &gf_step_execute) ? &gf_step_execute : &gf_step_offer,
                    session,
                    latest(scenario, session, false).thread,
                    .grant.kind = GF_GRANT_SESSION,
                    .transport = former.transport,
                    .reuse_kernel = former.reuse_kernel};
    if (!gf_policy_recalls(policy) ||
        (policy->execute_grants >> GF_GRANT_LIST & 1 && gf_random_one_in(generator->random, 6)))
        step.grant =
            former.type != NULL && gf_random_one_in(generator->random, 2)
                ? former.grant
                : gf_invent_useful_grant(generator, &scenario->arena, policy->execute_grants);
    gf_step_context context = gf_invent_context(generator, scenario, scenario->steps.count, &step);
    gf_invent_each_tool(&context, &step);
    GF_PUSH(&scenario->steps, step);
}

static void add_step(const gf_generator *generator, gf_scenario *scenario, unsigned session,
                     const gf_step_type *type, size_t sending)
{
    session = living(scenario, session);
    gf_step step = gf_invent_step_of(generator, scenario, scenario->steps.count, session, type);
    step.thread = latest(scenario, session, false).thread;
    gf_step_context context = gf_invent_context(generator, scenario, scenario->steps.count, &step);
    if (gf_step_sends(&step) && sending == EACH_TOOL) {
        gf_invent_each_tool(&context, &step);
    } else if (gf_step_sends(&step)) {
        step.requests =
            gf_arena_alloc(&scenario->arena, step.request_count = 1, sizeof *step.requests);
        *step.requests =
            sending == ANY_REQUEST ? gf_invent_request(&context) : gf_invent_granted(&context);
        step.requests->inject =
            sending == FAILING_HANDLER ? GF_INJECT_HANDLER_FAILS : step.requests->inject;
    }
    GF_PUSH(&scenario->steps, step);
}

/* Settings need a process of their own, and the generator has a ration for them. */
static bool is_ordinary(const gf_step_type *type, const gf_policy *policy)
{
    return type->weight > 0 && (type != &gf_step_wait || policy->reads_clock) &&
           !gf_step_reads_settings(&(gf_step){.type = type});
}

bool gf_extend_by(const gf_generator *generator, gf_scenario *scenario, size_t n)
{
    unsigned session = last_of(scenario)->session;
    for (const gf_step_type *const *type = generator->policy->steps; *type != NULL; type++) {
        size_t ways = !is_ordinary(*type, generator->policy)     ? 0
                      : gf_step_sends(&(gf_step){.type = *type}) ? SENDINGS
                                                                 : 1;
        if (n < ways) {
            add_step(generator, scenario, session, *type, n);
            gf_add_witness(generator, scenario, session);
            return true;
        }
        n -= ways;
    }
    return false;
}

/* Every kind of step is as likely as any other, since the target's state may wait for a rare one.
 */
static const gf_step_type *any_type(const gf_generator *generator)
{
    const gf_step_type *const *types = generator->policy->steps;
    unsigned weights[GF_STEP_TYPES_MAX];
    size_t count = 0;
    for (; types[count] != NULL; count++)
        weights[count] = !is_ordinary(types[count], generator->policy) ? 0
                         : types[count] == &gf_step_close              ? 1
                                                                       : 3;
    return types[gf_invent_weighted(generator->random, weights, count)];
}

/* Trimming drops a grant that the code does not need, but there is then nothing to change. Returns
 * the number of steps that it added. */
static size_t give_something(const gf_generator *generator, gf_scenario *scenario, size_t at)
{
    const gf_policy *policy = generator->policy;
    gf_step step = {&gf_step_resolve, last_of(scenario)->session,
                    .thread = last_of(scenario)->thread};
    gf_state state;
    gf_state_after(&state, policy, scenario, at);
    if (!gf_policy_recalls(policy) || !gf_toolset_is_empty(&state.sessions[step.session].allowed))
        return 0;
    step.grant = gf_invent_useful_grant(generator, &scenario->arena, policy->resolve_grants);
    for (gf_step *own = scenario->steps.items; own < scenario->steps.items + at; own++)
        if (own->type == &gf_step_resolve && own->session == step.session)
            own->grant = step.grant;
    gf_scenario_insert(scenario, 0, &step);
    return 1;
}

void gf_change_within(const gf_generator *generator, gf_scenario *scenario, size_t at)
{
    gf_random *random = generator->random;
    at += give_something(generator, scenario, at);
    const gf_step *last = last_of(scenario);
    unsigned session = last->session, thread = last->thread;
    const gf_step_type *type = gf_random_one_in(random, 3) ? &gf_step_resolve : &gf_step_revoke;
    type = gf_policy_can(generator->policy, type) ? type : &gf_step_resolve;
    if (!gf_policy_can(generator->policy, type) || gf_random_one_in(random, 4))
        type = any_type(generator);
    gf_step step = gf_invent_step_of(generator, scenario, at, session, type);
    step.thread = thread;
    gf_scenario_insert(scenario, at, &step);
    /* The code may have been reached only as the turn ended, with the scenario. */
    if (gf_random_one_in(random, 2))
        GF_PUSH(&scenario->steps, (gf_step){&gf_step_end_turn, session, .thread = thread});
    gf_add_witness(generator, scenario, session);
}

static void walk_on(const gf_generator *generator, gf_scenario *scenario)
{
    gf_random *random = generator->random;
    unsigned own = last_of(scenario)->session;
    for (size_t left = 1 + gf_random_below(random, WALK_MAX); left > 0; left--)
        add_step(generator, scenario,
                 gf_random_one_in(random, 4)
                     ? (unsigned)gf_random_below(random, newcomer(scenario) + 1)
                     : own,
                 any_type(generator), gf_random_below(random, SENDINGS));
    gf_add_witness(generator, scenario,
                   gf_random_one_in(random, 4)
                       ? (unsigned)gf_random_below(random, newcomer(scenario) + 1)
                       : own);
}

static void add_requests(gf_scenario *scenario, const gf_step_request *requests, size_t count)
{
    gf_step *step = last_of(scenario);
    gf_step_request *all =
        gf_arena_alloc(&scenario->arena, step->request_count + count, sizeof *all);
    for (size_t i = 0; i < step->request_count + count; i++)
        all[i] = i < step->request_count ? step->requests[i] : requests[i - step->request_count];
    step->requests = all;
    step->request_count += count;
}

static gf_step_context context_of(const gf_generator *generator, gf_scenario *scenario)
{
    return gf_invent_context(generator, scenario, scenario->steps.count - 1, last_of(scenario));
}

/* The state may lie in the server, and end with the step. */
static void ask_on(const gf_generator *generator, gf_scenario *scenario)
{
    gf_step_context context = context_of(generator, scenario);
    for (size_t left = gf_random_below(generator->random, WALK_MAX); left > 0; left--)
        add_requests(scenario, (gf_step_request[]){gf_invent_request(&context)}, 1);
    gf_step survey = *last_of(scenario);
    (gf_random_one_in(generator->random, 4) ? gf_invent_guard_test : gf_invent_each_tool)(&context,
                                                                                          &survey);
    add_requests(scenario, survey.requests, survey.request_count);
}

/* Words that stand together in the target's constants mostly come from one function. */
static json_t *some_words(const gf_generator *generator, json_t *value)
{
    const gf_strings *constants = generator->constants;
    json_t *object = json_object();
    size_t first = gf_random_below(generator->random, constants->count);
    for (size_t i = 0; i < WORDS_AT_ONCE && i < constants->count; i++)
        json_object_set(object, constants->items[(first + i) % constants->count], value);
    json_decref(value);
    return object;
}

static json_t *some_value(const gf_generator *generator, const json_t *view)
{
    json_t *value = gf_view_value(view, gf_random_below(generator->random, 16));
    return value != NULL ? value : json_string_nocheck(gf_invent_word(generator));
}

/* For a target that looks fields up in a library, whose comparisons are out of sight. */
static void twist_view(const gf_generator *generator, json_t *view)
{
    gf_random *random = generator->random;
    gf_view_places places = {0};
    gf_view_list(view, &places);
    gf_view_place place =
        places.items[gf_random_one_in(random, 2) ? places.count - 1
                                                 : gf_random_below(random, places.count)];
    json_t *value = some_value(generator, view);
    bool usual =
        place.key != NULL && place.object == view &&
        (strcmp(place.key, GF_VIEW_TOOL) == 0 || strcmp(place.key, GF_VIEW_ARGUMENTS) == 0);
    if (place.key == NULL || usual)
        json_object_update_missing_new(place.object, some_words(generator, value));
    else
        json_object_set_new_nocheck(place.object, place.key,
                                    gf_random_one_in(random, 3) ? some_words(generator, value)
                                                                : value);
    free(places.items);
}

/* The last request again: for other tools, with other fields, and without the right token. */
static void vary_request(const gf_generator *generator, gf_scenario *scenario)
{
    enum { VARIANTS = 8 };
    gf_random *random = generator->random;
    gf_step *step = last_of(scenario);
    gf_step_request model = step->requests[step->request_count - 1];
    gf_step_context context = context_of(generator, scenario);
    step->request_count -= gf_random_one_in(random, 2);
    for (int i = 0; i < VARIANTS; i++) {
        json_t *view = gf_view_of(generator->policy, &model);
        if (view == NULL)
            break;
        if (i < VARIANTS - 2)
            gf_view_aim(&context, view, gf_invent_ungranted(&context));
        if (i >= 2)
            twist_view(generator, view);
        gf_step_request request = gf_view_request(&context, view);
        request.token = gf_random_one_in(random, 8) ? gf_random_below(random, GF_TOKEN_EXTENDED + 1)
                                                    : GF_TOKEN_RIGHT;
        add_requests(scenario, &request, 1);
        json_decref(view);
    }
    /* A field may be trusted in place of the token. Only our own token is sure not to be in one. */
    if (model.raw.data != NULL && generator->policy->token == GF_TOKEN_SETTABLE) {
        gf_text text = {0};
        gf_text_replace(&text, model.raw, "$TOKEN", "x");
        add_requests(scenario,
                     &(gf_step_request){.raw = gf_bytes_copy(context.arena, gf_text_bytes(&text))},
                     1);
        gf_text_clear(&text);
    }
    add_requests(scenario, (gf_step_request[]){gf_invent_granted(&context)}, 1);
}

static void mutate_somewhere(const gf_generator *generator, gf_scenario *scenario)
{
    size_t count = scenario->steps.count;
    unsigned session = last_of(scenario)->session;
    gf_mutate_at(generator, scenario,
                 gf_random_one_in(generator->random, 2)
                     ? count - 1
                     : gf_random_below(generator->random, count));
    gf_scenario_fit(scenario, generator->policy);
    if (scenario->steps.count > 0 && gf_step_sends(last_of(scenario)) &&
        gf_random_one_in(generator->random, 2))
        ask_on(generator, scenario);
    else
        gf_add_witness(generator, scenario, session);
}

void gf_change_end(const gf_generator *generator, gf_scenario *scenario)
{
    static void (*const changes[])(const gf_generator *, gf_scenario *) = {
        walk_on, mutate_somewhere, ask_on, vary_request};
    const gf_step *last = last_of(scenario);
    const gf_step_request *request =
        last->request_count > 0 ? &last->requests[last->request_count - 1] : NULL;
    bool odd = request != NULL && (!gf_request_is_plain(request) ||
                                   gf_policy_tool(generator->policy, request->tool) < 0);
    const unsigned weights[] = {odd ? 1 : 4, 3, gf_step_sends(last) ? 2 : 0,
                                odd ? 6 : request != NULL};
    changes[gf_invent_weighted(generator->random, weights, GF_COUNT(weights))](generator, scenario);
}
