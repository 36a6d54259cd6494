#include "fuzz/mutate.h"

#include <string.h>

#include "fuzz/generator/invent.h"
#include "harness/model/field.h"

/* The step that a mutation works on. */
typedef struct site {
    const gf_generator *generator;
    gf_random *random;
    gf_scenario *scenario;
    size_t at;
    gf_step *step;
} site;

static unsigned below(const site *here, size_t limit)
{
    return (unsigned)gf_random_below(here->random, limit);
}

/* One of those in use, which are numbered from 0, or a new one. */
static unsigned old_or_new(const site *here, uint32_t used)
{
    return below(here, (size_t)__builtin_popcount(used) + 1);
}

static gf_step_context context_of(const site *here)
{
    return gf_invent_context(here->generator, here->scenario, here->at, here->step);
}

static void add_step(const site *here)
{
    const gf_policy *policy = here->generator->policy;
    if (!gf_policy_can(policy, &gf_step_execute) && !gf_policy_can(policy, &gf_step_offer))
        return;
    bool own = gf_random_one_in(here->random, 2);
    unsigned session =
        own ? here->step->session : old_or_new(here, gf_scenario_sessions(here->scenario));
    size_t at = here->at + below(here, 2);
    gf_step step = gf_invent_step(here->generator, here->scenario, at, session);
    step.thread = own || gf_random_one_in(here->random, 2) ? here->step->thread : session;
    gf_scenario_insert(here->scenario, at, &step);
}

static void remove_step(const site *here)
{
    if (here->scenario->steps.count > 1)
        gf_scenario_remove(here->scenario, here->at);
}

static void repeat_step(const site *here)
{
    gf_scenario_insert(here->scenario, below(here, here->scenario->steps.count + 1), here->step);
}

static void swap_steps(const site *here)
{
    gf_step *other = &here->scenario->steps.items[below(here, here->scenario->steps.count)];
    gf_step held = *other;
    *other = *here->step;
    *here->step = held;
}

static void change_seat(const site *here)
{
    size_t which = below(here, 3);
    if (which != 0)
        here->step->session = old_or_new(here, gf_scenario_sessions(here->scenario));
    if (which != 1)
        here->step->thread = old_or_new(here, gf_scenario_threads(here->scenario));
}

static void replace_grant(const site *here)
{
    here->step->grant =
        gf_invent_grant(here->generator, &here->scenario->arena,
                        gf_step_grant_kinds(here->step->type, here->generator->policy));
}

/* A copy of `count` items with a gap at `at`. */
static void *widened(gf_arena *arena, const void *items, size_t count, size_t size, size_t at)
{
    char *copy = gf_arena_alloc(arena, count + 1, size);
    if (count > 0) {
        memcpy(copy, items, at * size);
        memcpy(copy + (at + 1) * size, (const char *)items + at * size, (count - at) * size);
    }
    return copy;
}

static gf_bytes some_name(const site *here)
{
    const gf_policy *policy = here->generator->policy;
    if (here->step->grant.kind == GF_GRANT_GROUPS)
        return policy->groups[below(here, policy->group_count)].name;
    int tool = (int)below(here, policy->tool_count);
    if (policy->patterns.rest != 0 && gf_random_one_in(here->random, 4))
        return gf_invent_pattern(here->generator, &here->scenario->arena, tool);
    return gf_random_one_in(here->random, 3)
               ? gf_invent_odd_name(here->generator, &here->scenario->arena, tool)
               : policy->tools[tool].name;
}

static void change_names(const site *here)
{
    gf_grant *grant = &here->step->grant;
    bool disabled = (grant->kind == GF_GRANT_GROUPS || here->generator->policy->denies) &&
                    gf_random_one_in(here->random, 2);
    gf_names *names = disabled ? &grant->disabled : &grant->names;
    size_t way = names->count > 0 ? below(here, 3) : 0, at = below(here, names->count + (way == 0));
    /* Always a copy: the names may be the policy's own. */
    names->items = widened(&here->scenario->arena, names->items, names->count, sizeof *names->items,
                           way == 0 ? at : names->count);
    names->count += way == 0;
    names->items[at] = way == 1 ? names->items[--names->count] : some_name(here);
}

static void change_server(const site *here)
{
    here->step->transport += gf_random_one_in(here->random, 2);
    GF_EACH_FIELD (field, here->step)
        if (gf_random_one_in(here->random, *field == &gf_field_empty_token ? 8 : 2))
            gf_step_set_flag(here->step, *field, !gf_step_flag(here->step, *field));
}

static void replace_requests(const site *here)
{
    gf_step_context context = context_of(here);
    (gf_random_one_in(here->random, 3) ? gf_invent_each_tool : gf_invent_guard_test)(&context,
                                                                                     here->step);
}

static void insert_request(gf_arena *arena, gf_step *step, size_t at, gf_step_request request)
{
    step->requests =
        widened(arena, step->requests, step->request_count++, sizeof *step->requests, at);
    step->requests[at] = request;
}

static void add_request(const site *here)
{
    gf_step_context context = context_of(here);
    size_t at = below(here, here->step->request_count + 1);
    if (at == here->step->request_count)
        insert_request(context.arena, here->step, at, gf_invent_granted(&context));
    insert_request(context.arena, here->step, at, gf_invent_request(&context));
}

static void remove_requests(const site *here)
{
    gf_step *step = here->step;
    size_t at = below(here, step->request_count), count = 1 + below(here, step->request_count - at);
    if (count == step->request_count)
        return;
    step->request_count -= count;
    memmove(step->requests + at, step->requests + at + count,
            (step->request_count - at) * sizeof *step->requests);
}

static void shuffle_requests(const site *here)
{
    gf_step_request *requests = here->step->requests;
    for (size_t i = here->step->request_count; i > 1; i--) {
        gf_step_request *other = &requests[below(here, i)], held = *other;
        *other = requests[i - 1];
        requests[i - 1] = held;
    }
}

static void change_request(const site *here)
{
    gf_step_request *request = &here->step->requests[below(here, here->step->request_count)];
    gf_bytes *bytes = request->raw.data ? &request->raw : &request->tool;
    gf_step_context context = context_of(here);
    switch (below(here, request->raw.data ? 5 : 7)) {
    case 0:
        request->framing = below(here, GF_FRAME_MERGED + 1);
        break;
    case 1:
        request->inject = gf_invent_injection(&context);
        break;
    case 2:
        *request = gf_invent_request(&context);
        break;
    case 3:
    case 4:
        *bytes = gf_invent_damage(here->generator, context.arena, *bytes);
        break;
    case 5:
        request->token = below(here, GF_TOKEN_EXTENDED + 1);
        break;
    default:
        request->blocked = (unsigned)gf_random_next(here->random);
    }
}

static void add_twin(const site *here)
{
    if (here->step->type == &gf_step_execute && here->generator->policy->transport_count > 1)
        gf_invent_twin(here->generator, here->scenario, here->at);
}

static void change_visit(const site *here)
{
    here->step->route = gf_invent_bit(here->random, here->generator->policy->routes);
    here->step->profile = below(here, GF_PROFILES_MAX / 2 + 1);
}

static void change_profile(const site *here)
{
    unsigned profile = gf_random_one_in(here->random, 4) ? 0 : here->step->profile;
    here->scenario->profiles[profile] = gf_invent_section(here->generator);
    here->scenario->copy_launch_keys ^= gf_random_one_in(here->random, 4);
}

static void change_choice(const site *here)
{
    GF_EACH_FIELD (field, here->step)
        if ((*field)->choice.count > 0)
            *gf_step_choice(here->step, *field) = below(here, (*field)->choice.count);
}

static void change_seconds(const site *here)
{
    here->step->seconds = gf_invent_seconds(here->generator);
}

static bool is_wait(const gf_step *step)
{
    return step->type == &gf_step_wait;
}

static bool has_choice(const gf_step *step)
{
    GF_EACH_FIELD (field, step)
        if ((*field)->choice.count > 0)
            return true;
    return false;
}

static bool any_step(const gf_step *step)
{
    (void)step;
    return true;
}

static bool has_names(const gf_step *step)
{
    return gf_step_has_grant(step) && step->grant.kind <= GF_GRANT_GROUPS;
}

static bool has_requests(const gf_step *step)
{
    return step->request_count > 0;
}

static const struct {
    void (*apply)(const site *here);
    bool (*suits)(const gf_step *step);
    unsigned weight;
} mutations[] = {
    {add_step, any_step, 4},
    {remove_step, any_step, 4},
    {repeat_step, any_step, 1},
    {swap_steps, any_step, 1},
    {change_seat, any_step, 2},
    {replace_grant, gf_step_has_grant, 3},
    {change_names, has_names, 4},
    {change_server, gf_step_sends, 3},
    {add_request, gf_step_sends, 5},
    {replace_requests, gf_step_sends, 6},
    {change_request, has_requests, 8},
    {remove_requests, has_requests, 3},
    {shuffle_requests, has_requests, 2},
    {change_seconds, is_wait, 8},
    {add_twin, has_requests, 1},
    {change_visit, gf_step_reads_settings, 10},
    {change_profile, gf_step_reads_settings, 10},
    {change_choice, has_choice, 6},
};

static site site_at(const gf_generator *generator, gf_scenario *scenario, size_t at)
{
    return (site){generator, generator->random, scenario, at, &scenario->steps.items[at]};
}

void gf_mutate_at(const gf_generator *generator, gf_scenario *scenario, size_t at)
{
    site here = site_at(generator, scenario, at);
    unsigned weights[GF_COUNT(mutations)];
    for (size_t i = 0; i < GF_COUNT(mutations); i++)
        weights[i] = mutations[i].suits(here.step) ? mutations[i].weight : 0;
    mutations[gf_invent_weighted(here.random, weights, GF_COUNT(weights))].apply(&here);
}

void gf_mutate(const gf_generator *generator, gf_scenario *scenario)
{
    gf_mutate_at(generator, scenario, gf_random_below(generator->random, scenario->steps.count));
}

/* Weaves a run of `other`'s steps in, in their order, as the same sessions' or as new ones'. */
static void weave(const site *here, const gf_scenario *other, size_t first)
{
    gf_scenario *scenario = here->scenario;
    bool apart = gf_random_one_in(here->random, 2);
    unsigned sessions = apart ? (unsigned)__builtin_popcount(gf_scenario_sessions(scenario)) : 0;
    unsigned threads = apart && gf_random_one_in(here->random, 2)
                           ? (unsigned)__builtin_popcount(gf_scenario_threads(scenario))
                           : 0;
    size_t end = first + 1 + below(here, other->steps.count - first), at = 0;
    for (size_t i = first; i < end; i++) {
        gf_step step = other->steps.items[i];
        step.session += sessions;
        step.thread += threads;
        if (gf_step_reads_settings(&step) && step.profile > 0)
            scenario->profiles[step.profile] = other->profiles[step.profile];
        at += below(here, scenario->steps.count - at + 1);
        gf_scenario_insert(scenario, at++, &step);
    }
}

void gf_cross(const gf_generator *generator, gf_scenario *scenario, const gf_scenario *other)
{
    site here =
        site_at(generator, scenario, gf_random_below(generator->random, scenario->steps.count));
    size_t first = below(&here, other->steps.count);
    gf_step hybrid = *here.step;
    const gf_step *donor = &other->steps.items[first];
    if (gf_random_one_in(here.random, 2) || !gf_step_has_grant(&hybrid) ||
        !gf_step_has_grant(donor)) {
        weave(&here, other, first);
        return;
    }
    if (gf_step_sends(&hybrid) && has_requests(donor)) {
        hybrid.requests = donor->requests;
        hybrid.request_count = donor->request_count;
    } else {
        hybrid.grant = donor->grant;
    }
    gf_scenario_remove(scenario, here.at);
    gf_scenario_insert(scenario, here.at, &hybrid);
}
