#include "fuzz/seeds.h"
#include "fuzz/generator/invent.h"
#include "fuzz/seeds_callers.h"
#include "fuzz/seeds_guards.h"
#include "fuzz/seeds_time.h"

#include <string.h>

typedef struct seed {
    const gf_generator *generator;
    const gf_policy *policy;
    gf_scenario scenario;
} seed;

static const gf_grant remembered = {.kind = GF_GRANT_SESSION};

static gf_step *add(seed *self, gf_step step)
{
    GF_PUSH(&self->scenario.steps, step);
    return &self->scenario.steps.items[self->scenario.steps.count - 1];
}

static gf_step_context context_of(seed *self, const gf_step *step)
{
    return gf_invent_context(self->generator, &self->scenario, self->scenario.steps.count, step);
}

/* Adds a step that requests each tool in turn, or failing that asks what is on offer. */
static void show(seed *self, gf_step step)
{
    step.type = gf_policy_can(self->policy, &gf_step_execute) ? &gf_step_execute : &gf_step_offer;
    gf_step_context context = context_of(self, &step);
    gf_invent_each_tool(&context, &step);
    add(self, step);
}

/* Each transport, and each way to describe a grant, may have its own copy of the resolver. */
static void show_everywhere(seed *self, gf_grant grant)
{
    for (unsigned i = 0; i < self->policy->transport_count; i++)
        show(self, (gf_step){.grant = grant, .transport = i});
    add(self, (gf_step){&gf_step_offer, .grant = grant});
}

/* One grant, given outright and then resolved. */
static void try_grant(seed *self, gf_grant grant)
{
    if (self->policy->execute_grants >> grant.kind & 1)
        show_everywhere(self, grant);
    if (gf_policy_recalls(self->policy) && self->policy->resolve_grants >> grant.kind & 1) {
        add(self, (gf_step){&gf_step_resolve, .grant = grant});
        show_everywhere(self, remembered);
    }
}

/* A list, or a group, and then each grant that a cache could take for it. */
static bool twins(seed *self, size_t which)
{
    const gf_policy *policy = self->policy;
    if (which > (policy->group_count > 0))
        return false;
    gf_names names = {gf_arena_alloc(&self->scenario.arena, 2, sizeof *names.items), 0};
    for (int tool = 0;
         which == 0 && names.count < 2 && (tool = gf_toolset_next(&policy->ceiling, tool)) >= 0;
         tool++)
        names.items[names.count++] = policy->tools[tool].name;
    if (which == 1)
        names.items[names.count++] = policy->groups[0].name;
    gf_grant first = {which == 0 ? GF_GRANT_LIST : GF_GRANT_GROUPS, .names = names};
    bool resolves = gf_policy_recalls(policy);
    for (size_t i = 0; i <= GF_GRANT_TWINS; i++) {
        gf_grant grant =
            i == 0 ? first : gf_invent_twin_grant(policy, &self->scenario.arena, first, i - 1);
        if ((i > 0 && gf_grant_equal(&grant, &first)) ||
            !((resolves ? policy->resolve_grants : policy->execute_grants) >> grant.kind & 1))
            continue;
        if (resolves)
            add(self, (gf_step){&gf_step_resolve, .grant = grant});
        show(self, (gf_step){.grant = resolves ? remembered : grant});
    }
    return true;
}

static bool grant_shape(seed *self, size_t shape)
{
    gf_grant grant;
    if (!gf_invent_shaped_grant(self->generator, &self->scenario.arena, shape, &grant))
        return false;
    try_grant(self, grant);
    return true;
}

static bool disabled_group(seed *self, size_t which)
{
    enum { GROUPS = 2 };
    if (which >= GROUPS || which >= self->policy->group_count)
        return false;
    gf_names group = {&self->policy->groups[self->policy->group_count - 1 - which].name, 1};
    try_grant(self, (gf_grant){GF_GRANT_GROUPS, group, group});
    return true;
}

/* An execution with something granted, after a resolve if it needs one. It is not yet added. */
static gf_step granted_execution(seed *self)
{
    const gf_policy *policy = self->policy;
    bool resolves = gf_policy_recalls(policy) && !(policy->execute_grants >> GF_GRANT_LIST & 1);
    gf_grant grant =
        gf_invent_guarded_grant(self->generator, &self->scenario.arena,
                                resolves ? policy->resolve_grants : policy->execute_grants);
    if (resolves)
        add(self, (gf_step){&gf_step_resolve, .grant = grant});
    return (gf_step){&gf_step_execute, .grant = resolves ? remembered : grant};
}

static void send_everywhere(seed *self, gf_step step)
{
    for (step.transport = 0; step.transport < self->policy->transport_count; step.transport++)
        gf_scenario_insert(&self->scenario, self->scenario.steps.count, &step);
}

static bool guard(seed *self, size_t which)
{
    if (which >= GF_GUARD_BOUNDARY || self->policy->transport_count == 0)
        return false;
    gf_step step = granted_execution(self);
    gf_step_context context = context_of(self, &step);
    context.wire = gf_widest_wire(self->policy);
    if (gf_invent_test_of(&context, which, SIZE_MAX, &step))
        send_everywhere(self, step);
    return true;
}

/* Each injected fault, for two tools, since a handler may be spared by a cache. */
static bool injected_fault(seed *self, size_t which)
{
    if (which >= GF_INJECT_REPLY_FAILS || self->policy->transport_count == 0 ||
        self->policy->has_callers)
        return false;
    gf_step step = granted_execution(self);
    gf_step_context context = context_of(self, &step);
    step.requests = gf_arena_alloc(context.arena, 3, sizeof *step.requests);
    for (int tool = 0;
         step.request_count < 2 && (tool = gf_toolset_next(&context.allowed, tool)) >= 0; tool++)
        step.requests[step.request_count++] =
            (gf_step_request){self->policy->tools[tool].name, .inject = which + 1};
    step.requests[step.request_count++] = gf_invent_granted(&context);
    send_everywhere(self, step);
    return true;
}

/* A granted request follows it, to show that the loop still serves. */
static bool malformed_request(seed *self, size_t which)
{
    if (which >= GF_CLASSIC_REQUESTS || self->policy->transport_count == 0 ||
        gf_widest_wire(self->policy)->write == NULL)
        return false;
    gf_step step = granted_execution(self);
    gf_step_context context = context_of(self, &step);
    context.wire = gf_widest_wire(self->policy);
    gf_step_request requests[] = {{.raw = gf_invent_classic(&context, (unsigned)which)},
                                  gf_invent_granted(&context)};
    step.requests = requests;
    step.request_count = GF_COUNT(requests);
    send_everywhere(self, step);
    return true;
}

/* Two grants that allow something, and if it can be had, each a tool that the other does not. */
static void invent_pair(seed *self, unsigned kinds, gf_grant *pair)
{
    enum { TRIES = 16 };
    for (int left = TRIES; left > 0; left--) {
        pair[0] = gf_invent_useful_grant(self->generator, &self->scenario.arena, kinds);
        pair[1] = gf_invent_useful_grant(self->generator, &self->scenario.arena, kinds);
        gf_toolset first = gf_policy_allowed(self->policy, &pair[0]);
        gf_toolset second = gf_policy_allowed(self->policy, &pair[1]), only_first = first;
        gf_toolset_drop(&only_first, &second);
        gf_toolset_drop(&second, &first);
        if (!gf_toolset_is_empty(&only_first) && !gf_toolset_is_empty(&second))
            return;
    }
}

/* A word for each step: the session, its thread, then `a` or `b` for one of two grants, which it
 * resolves if it can. `?` shows what the session holds. `k` and `l` give the same two to a kernel.
 */
static bool history(seed *self, size_t which)
{
    static const char *const histories[] = {
        "A1a B2b A1? B2?",         /* two sessions */
        "A1a A1? B1? B1b B1? A1?", /* a newcomer on a reused thread */
        "A1k A1l",                 /* a kernel that outlives its grant */
        "A1a B2b A1a B2? A1?",     /* a grant that comes out of a cache */
        "A1a A2? A2b A1?",         /* a session that moves, and returns */
    };
    if (which >= GF_COUNT(histories))
        return false;
    const gf_policy *policy = self->policy;
    bool resolves = gf_policy_recalls(policy);
    gf_grant pair[2];
    invent_pair(self, resolves ? policy->resolve_grants : policy->execute_grants, pair);
    for (size_t i = 0; i < strlen(histories[which]); i += strlen("A1a ")) {
        const char *word = histories[which] + i;
        gf_step step = {&gf_step_resolve, (unsigned)(word[0] - 'A'), (unsigned)(word[1] - '1'),
                        pair[word[2] == 'b' || word[2] == 'l'],
                        .reuse_kernel = word[2] == 'k' || word[2] == 'l'};
        if (word[2] != '?' && resolves)
            add(self, step);
        step.grant = resolves ? remembered : step.grant;
        if (resolves ? word[2] == '?' || step.reuse_kernel : word[2] != '?')
            show(self, step);
    }
    return true;
}

/* Each kind of step that a session takes beside its executions, between two of them. A kind with a
 * child has it fail too. */
static bool aside(seed *self, size_t row)
{
    const gf_step_type *type = self->policy->steps[row];
    if (type == NULL || !gf_policy_recalls(self->policy))
        return false;
    if (!(type->traits & GF_STEP_ASIDE))
        return true;
    gf_grant pair[2];
    invent_pair(self, self->policy->resolve_grants, pair);
    add(self, (gf_step){&gf_step_resolve, .grant = pair[0]});
    show(self, (gf_step){.grant = remembered});
    for (int fails = 0; fails < 2; fails++) {
        add(self, gf_invent_step_of(self->generator, &self->scenario, self->scenario.steps.count, 0,
                                    type))
            ->child_fails = fails;
        show(self, (gf_step){.grant = remembered});
    }
    return true;
}

/* Each of those kinds, and then one that takes tools away. */
static bool withdrawal(seed *self, size_t row)
{
    const gf_step_type *const *types = self->policy->steps;
    if (types[row] == NULL || !gf_policy_recalls(self->policy))
        return false;
    for (size_t i = 0; types[row]->traits & GF_STEP_ASIDE && types[i] != NULL; i++) {
        if (i == row || !(types[i]->traits & GF_STEP_WITHDRAWS))
            continue;
        /* A wide grant, so that something is left of it. */
        gf_step_request first = {
            .tool = self->policy->tools[gf_toolset_next(&self->policy->ceiling, 0)].name};
        gf_invent_sending(self->generator, &self->scenario, 0, 0, &first, 1);
        add(self, gf_invent_step_of(self->generator, &self->scenario, 2, 0, types[row]));
        add(self, gf_invent_step_of(self->generator, &self->scenario, 3, 0, types[i]));
        show(self, (gf_step){.grant = remembered});
        break;
    }
    return true;
}

/* A tool that a pattern allows and the deny list names, and the other way round. */
static bool denial(seed *self, size_t which)
{
    const gf_policy *policy = self->policy;
    if (which > 2 || (!policy->denies && policy->patterns.rest == 0))
        return false;
    int tool = gf_invent_tool(self->generator, &policy->ceiling);
    gf_toolset others = policy->ceiling, denied = {0};
    gf_toolset_add(&denied, tool);
    gf_toolset_drop(&others, &denied);
    /* Another tool stays allowed, or this would be an empty grant. */
    gf_bytes *names = gf_arena_alloc(&self->scenario.arena, 3, sizeof *names);
    names[0] = policy->tools[gf_invent_tool(self->generator, &others)].name;
    names[1] = names[2] = policy->tools[tool].name;
    names[1 + which % 2] = gf_invent_pattern(self->generator, &self->scenario.arena, tool);
    try_grant(self, (gf_grant){GF_GRANT_LIST, {names, 2}, {names + 2, which < 2}});
    return true;
}

/* One layer is in turn another grant, empty, unloadable and absent, beside the layers before it. */
static bool layer(seed *self, size_t which)
{
    if (which >= self->policy->layer_count)
        return false;
    gf_grant pair[2];
    invent_pair(self, 1U << GF_GRANT_LIST, pair);
    const gf_grant grants[] = {pair[1],
                               {.kind = GF_GRANT_LIST},
                               {.kind = GF_GRANT_UNLOADABLE},
                               {.kind = GF_GRANT_OMITTED}};
    add(self, (gf_step){&gf_step_resolve, .grant = pair[0]});
    for (unsigned i = 0; i < which; i++)
        add(self, (gf_step){&gf_step_layer, .grant = pair[0], .layer = i});
    for (size_t i = 0; i < GF_COUNT(grants); i++) {
        add(self, (gf_step){&gf_step_layer, .grant = grants[i], .layer = (unsigned)which});
        show(self, (gf_step){.grant = remembered});
    }
    return true;
}

/* A child that asks for every tool, and one that asks for none and fails. */
static bool child(seed *self, size_t which)
{
    const gf_policy *policy = self->policy;
    if (which > 1 || !gf_policy_can(policy, &gf_step_delegate) || !gf_policy_recalls(policy))
        return false;
    gf_grant pair[2];
    invent_pair(self, policy->resolve_grants, pair);
    add(self, (gf_step){&gf_step_resolve, .grant = pair[0]});
    gf_bytes *names = gf_arena_alloc(&self->scenario.arena, policy->tool_count, sizeof *names);
    for (size_t i = 0; i < policy->tool_count; i++)
        names[i] = policy->tools[i].name;
    gf_step step = {&gf_step_delegate,
                    .grant = {GF_GRANT_LIST, .names = {names, which ? 0 : policy->tool_count}},
                    .child_fails = which};
    gf_step_context context = context_of(self, &step);
    gf_invent_each_tool(&context, &step);
    add(self, step);
    show(self, (gf_step){.grant = remembered});
    return true;
}

static bool profiles(seed *self, size_t launcher)
{
    enum { PROFILES = 4, VISITS = 5 };
    if (launcher > 1 || !gf_policy_can(self->policy, &gf_step_settings))
        return false;
    for (size_t i = 0; i < PROFILES; i++)
        self->scenario.profiles[i] = gf_plain_section(self->policy, i);
    self->scenario.copy_launch_keys = launcher;
    gf_invent_visits(self->generator, &self->scenario, VISITS);
    return true;
}

static bool guards(seed *self, size_t n)
{
    return gf_seed_guards(self->generator, &self->scenario, n);
}

static bool waits(seed *self, size_t n)
{
    return gf_seed_time(self->generator, &self->scenario, n);
}

/* Each writes its n-th scenario, or none, and returns false once it has no more. */
static const struct {
    bool (*write)(seed *self, size_t n);
    bool needs_tools;
    size_t first_round; /* the commonest mistakes have the first rounds to themselves */
} families[] = {
    {grant_shape, true, 0},    {malformed_request, true, 0},
    {history, true, 0},        {guard, true, 0},
    {aside, true, 0},          {disabled_group, true, 0},
    {profiles, false, 0},      {child, true, 0},
    {guards, false, 2},        {denial, true, 2},
    {layer, true, 2},          {withdrawal, true, 2},
    {waits, true, 2},          {twins, true, 2},
    {injected_fault, true, 2},
};

static bool is_telling(const gf_scenario *scenario)
{
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].type->traits & GF_STEP_SHOWS)
            return true;
    return gf_scenario_reads_settings(scenario) || gf_scenario_count(scenario, &gf_step_spawn) > 0;
}

/* The families take turns, so that a short run meets each. */
gf_scenarios gf_seeds(const gf_generator *generator)
{
    const gf_policy *policy = generator->policy;
    bool has_tools =
        gf_policy_can(policy, &gf_step_execute) || gf_policy_can(policy, &gf_step_offer);
    bool ended[GF_COUNT(families)] = {0};
    gf_scenarios seeds = {0};
    /* A server may be slow, so what is made for it comes first. */
    for (gf_scenario next = {0}; gf_seed_callers(policy, &next, seeds.count);
         next = (gf_scenario){0}) {
        gf_scenario_fit(&next, policy);
        GF_PUSH(&seeds, next);
    }
    for (size_t n = 0, left = GF_COUNT(families); left > 0; n++) {
        for (size_t i = 0; i < GF_COUNT(families); i++) {
            seed next = {generator, .policy = policy};
            if (!ended[i] && n >= families[i].first_round &&
                ((families[i].needs_tools && !has_tools) ||
                 !families[i].write(&next, n - families[i].first_round))) {
                ended[i] = true;
                left--;
            }
            gf_scenario_fit(&next.scenario, policy);
            if (is_telling(&next.scenario))
                GF_PUSH(&seeds, next.scenario);
            else
                gf_scenario_clear(&next.scenario);
        }
    }
    return seeds;
}
