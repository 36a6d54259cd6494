#include <string.h>

#include "fuzz/generator/invent.h"
#include "harness/model/state.h"
#include "harness/wire/wires.h"

enum { TOGETHER_MAX = 4 }; /* for so many, a client waits as long as if they came singly */
enum { SWEEP_MAX = 8, TROUBLES_MAX = 6, SMALL_BUDGET = 16, BUDGET_EXTRAS = 3 };

static void mention(gf_toolset *set, const gf_grant *grant, const gf_policy *policy)
{
    for (size_t i = 0; i < grant->names.count; i++) {
        gf_bytes name = grant->names.items[i];
        int group = grant->kind == GF_GRANT_GROUPS ? gf_policy_group(policy, name) : -1;
        if (group >= 0)
            gf_toolset_join(set, &policy->groups[group].tools);
        else
            gf_toolset_add(set, gf_policy_tool(policy, name));
    }
    for (size_t i = 0;
         grant->kind == GF_GRANT_LIST && grant->disabled.count > 0 && i < policy->tool_count; i++)
        if (gf_policy_lists(policy, grant->disabled, policy->tools[i].name))
            gf_toolset_add(set, (int)i);
}

gf_step_context gf_invent_context(const gf_generator *generator, gf_scenario *scenario, size_t at,
                                  const gf_step *step)
{
    const gf_policy *policy = generator->policy;
    gf_state state;
    gf_state_after(&state, policy, scenario, at);
    gf_state_apply(&state, step);
    gf_step_context context = {generator, &scenario->arena, state.rights.allowed,
                               .wire = gf_wire_find("")};
    if (policy->transport_count > 0)
        context.wire = policy->transports[step->transport % policy->transport_count].wire;
    mention(&context.mentioned, &step->grant, policy);
    for (size_t i = 0; i < at; i++)
        mention(&context.mentioned, &scenario->steps.items[i].grant, policy);
    return context;
}

static size_t parts_of(const gf_wire *wire)
{
    size_t count = 0;
    for (size_t i = 0; i < GF_PARTS; i++)
        count += wire->keys[i] != NULL;
    return count;
}

const gf_wire *gf_widest_wire(const gf_policy *policy)
{
    const gf_wire *widest = policy->transports[0].wire;
    for (size_t i = 1; i < policy->transport_count; i++)
        if (parts_of(policy->transports[i].wire) > parts_of(widest))
            widest = policy->transports[i].wire;
    return widest;
}

static gf_step_request request_for(const gf_step_context *context, int tool)
{
    return (gf_step_request){.tool = context->generator->policy->tools[tool].name};
}

int gf_invent_ungranted(const gf_step_context *context)
{
    const gf_policy *policy = context->generator->policy;
    gf_toolset others = policy->ceiling;
    gf_toolset_drop(&others, &context->allowed);
    if (gf_toolset_is_empty(&others) || gf_random_one_in(context->generator->random, 5))
        for (size_t i = 0; i < policy->tool_count; i++)
            gf_toolset_add(&others, gf_toolset_has(&context->allowed, (int)i) ? -1 : (int)i);
    return gf_invent_tool(context->generator, &others);
}

gf_step_request gf_invent_granted(const gf_step_context *context)
{
    return request_for(context, gf_invent_tool(context->generator, &context->allowed));
}

static gf_step_request ungranted(const gf_step_context *context)
{
    return request_for(context, gf_invent_ungranted(context));
}

static gf_step_request misnamed(const gf_step_context *context)
{
    int tool = gf_random_one_in(context->generator->random, 3)
                   ? gf_invent_tool(context->generator, &context->allowed)
                   : gf_invent_ungranted(context);
    return (gf_step_request){.tool = gf_invent_odd_name(context->generator, context->arena, tool)};
}

static gf_step_request unauthentic(const gf_step_context *context)
{
    gf_step_request request = gf_invent_granted(context);
    request.token = GF_TOKEN_WRONG + gf_random_below(context->generator->random, GF_TOKEN_EXTENDED);
    return request;
}

static gf_step_request with_blocked(const gf_step_context *context)
{
    const gf_policy *policy = context->generator->policy;
    gf_random *random = context->generator->random;
    gf_toolset guarded = gf_invent_guarded(policy, &context->allowed);
    if (gf_toolset_is_empty(&guarded))
        return gf_invent_granted(context);
    int tool = gf_invent_tool(context->generator, &guarded);
    unsigned all = (1U << policy->tools[tool].blocked_count) - 1;
    gf_step_request request = request_for(context, tool);
    request.blocked = gf_random_one_in(random, 2) ? all : 1U << gf_invent_bit(random, all);
    return request;
}

gf_injection gf_invent_injection(const gf_step_context *context)
{
    /* A huge result costs as much as a hundred requests. */
    unsigned weights[] = {[GF_INJECT_HANDLER_FAILS] = 6,
                          [GF_INJECT_HUGE_RESULT] = 1,
                          [GF_INJECT_UNENCODABLE_RESULT] = 6,
                          [GF_INJECT_REPLY_FAILS] = context->wire->reply_can_fail ? 6 : 0};
    return gf_invent_weighted(context->generator->random, weights, GF_COUNT(weights));
}

static gf_step_request injected(const gf_step_context *context)
{
    gf_step_request request = gf_invent_granted(context);
    request.inject = gf_invent_injection(context);
    return request;
}

static gf_step_request hostile(const gf_step_context *context)
{
    return context->wire->write == NULL ? misnamed(context)
                                        : (gf_step_request){.raw = gf_invent_hostile(context)};
}

gf_step_request gf_invent_request(const gf_step_context *context)
{
    static gf_step_request (*const sorts[])(const gf_step_context *) = {
        gf_invent_granted, gf_invent_granted, ungranted, ungranted, misnamed,
        unauthentic,       with_blocked,      injected,  hostile,   hostile};
    gf_random *random = context->generator->random;
    bool guarded = gf_policy_has_guards(context->generator->policy) && gf_random_one_in(random, 4);
    gf_step_request request =
        (guarded ? gf_invent_guard_request : GF_INVENT_ITEM(random, sorts))(context);
    if (gf_random_one_in(random, 6))
        request.framing = gf_random_one_in(random, 2) ? GF_FRAME_SPLIT : GF_FRAME_MERGED;
    return request;
}

static void make_room(const gf_step_context *context, gf_step *step, size_t count)
{
    step->requests = gf_arena_alloc(context->arena, count, sizeof *step->requests);
    step->request_count = 0;
}

static void add(gf_step *step, gf_step_request request)
{
    step->requests[step->request_count++] = request;
}

/* Adds up to `count` of the tools in `set`, from a random one on. */
static void add_each(const gf_step_context *context, gf_step *step, const gf_toolset *set,
                     size_t count)
{
    if (gf_toolset_is_empty(set))
        return;
    int first = gf_invent_tool(context->generator, set), tool = first;
    do {
        add(step, request_for(context, tool));
        tool = gf_toolset_next(set, tool + 1);
        tool = tool < 0 ? gf_toolset_next(set, 0) : tool;
    } while (--count > 0 && tool != first);
}

/* Adds the tools whose names hold, or lie within, one of the grant's. */
static void add_kin(gf_toolset *set, const gf_grant *grant, const gf_step_context *context)
{
    const gf_policy *policy = context->generator->policy;
    gf_random *random = context->generator->random;
    const char *name = grant->kind == GF_GRANT_LIST && grant->names.count > 0
                           ? grant->names.items[gf_random_below(random, grant->names.count)].data
                           : gf_invent_granted(context).tool.data;
    for (size_t i = 0; i < policy->tool_count; i++)
        if (strcasestr(name, policy->tools[i].name.data) ||
            strcasestr(policy->tools[i].name.data, name))
            gf_toolset_add(set, (int)i);
}

/* Refusals come first, since a spent budget would refuse them for the wrong reason. There may be
 * too many to try all, so those likeliest to slip through have a share of their own. */
void gf_invent_each_tool(const gf_step_context *context, gf_step *step)
{
    const gf_policy *policy = context->generator->policy;
    gf_toolset likely = context->mentioned, others = policy->ceiling;
    gf_toolset outside = gf_tools_outside_ceiling(policy);
    if (policy->tool_count > SWEEP_MAX)
        add_kin(&likely, &step->grant, context);
    gf_toolset_drop(&likely, &context->allowed);
    gf_toolset_drop(&others, &context->allowed);
    gf_toolset_drop(&others, &likely);
    gf_toolset_drop(&outside, &likely);
    make_room(context, step, 3 * SWEEP_MAX + 1);
    add_each(context, step, &likely, SWEEP_MAX);
    add_each(context, step, &others, SWEEP_MAX);
    add_each(context, step, &outside, 1);
    size_t refusals = step->request_count;
    add_each(context, step, &context->allowed, SWEEP_MAX);
    /* Requests that arrive together cost less. No granted one may overtake a refusal, though. */
    bool together = !gf_random_one_in(context->generator->random, 4);
    for (size_t i = 0; together && i < step->request_count; i++)
        step->requests[i].framing =
            i + 1 == refusals || (i + 1) % TOGETHER_MAX == 0 ? GF_FRAME_WHOLE : GF_FRAME_MERGED;
}

/* Runs past the budget. On the way, refusals must not spend it, and a failed handler must. */
static void try_budget(const gf_step_context *context, gf_step *step)
{
    gf_random *random = context->generator->random;
    size_t budget = context->generator->policy->budget;
    size_t failing = gf_random_below(random, budget), refused = gf_random_below(random, budget);
    bool varied = gf_random_one_in(random, 2), merged = gf_random_one_in(random, 4);
    gf_step_request usual = gf_invent_granted(context);
    make_room(context, step, budget + BUDGET_EXTRAS);
    for (size_t i = 0; i <= budget; i++) {
        if (i == refused && !gf_random_one_in(random, 4)) {
            add(step, ungranted(context));
            add(step, context->generator->policy->token ? unauthentic(context) : misnamed(context));
        }
        gf_step_request request = varied ? gf_invent_granted(context) : usual;
        request.framing = merged ? GF_FRAME_MERGED : GF_FRAME_WHOLE;
        if (i == failing && gf_random_one_in(random, 2))
            request.inject = GF_INJECT_HANDLER_FAILS;
        add(step, request);
    }
}

/* Each trouble is followed by a granted request, as far as the budget can pay for both. */
static void try_troubles(const gf_step_context *context, gf_step *step, size_t tries,
                         gf_step_request (*trouble)(const gf_step_context *))
{
    gf_random *random = context->generator->random;
    size_t budget = context->generator->policy->budget;
    size_t most = budget == 0 || budget > 2 * TROUBLES_MAX ? TROUBLES_MAX : (budget + 1) / 2;
    size_t count = tries < most ? tries : most;
    make_room(context, step, 2 * count + 1);
    /* A server may remember that a connection once gave the right token. */
    if (gf_random_one_in(random, 4))
        add(step, gf_invent_granted(context));
    for (size_t i = 0; i < count; i++) {
        gf_step_request request = trouble(context);
        if (gf_random_one_in(random, 8))
            request.framing = gf_random_one_in(random, 2) ? GF_FRAME_SPLIT : GF_FRAME_MERGED;
        add(step, request);
        if (trouble != with_blocked)
            add(step, gf_invent_granted(context));
    }
}

static void try_tokens(const gf_step_context *context, gf_step *step)
{
    gf_random *random = context->generator->random;

    make_room(context, step, GF_TOKEN_EXTENDED + 1);
    size_t first = gf_random_below(random, GF_TOKEN_EXTENDED + 1);
    for (size_t i = 0; i <= GF_TOKEN_EXTENDED; i++) {
        add(step, gf_invent_granted(context));
        step->requests[i].token = (first + i) % (GF_TOKEN_EXTENDED + 1);
    }
}

/* How often to try it; 0 if the target has no such guard. */
static unsigned weight_of(const gf_step_context *context, gf_guard guard)
{
    const gf_policy *policy = context->generator->policy;
    bool reachable = policy->budget > 0 && policy->budget + BUDGET_EXTRAS <= GF_REQUESTS_MAX;
    const unsigned weights[GF_GUARDS] = {
        [GF_GUARD_TOKEN] = policy->token != GF_TOKEN_UNUSED ? 3 : 0,
        [GF_GUARD_EMPTY_TOKEN] = policy->token == GF_TOKEN_SETTABLE,
        [GF_GUARD_BUDGET] = !reachable                      ? 0
                            : policy->budget > SMALL_BUDGET ? 2
                                                            : 4,
        [GF_GUARD_SYNTAX] = context->wire->write != NULL ? 14 : 0,
        [GF_GUARD_NAMES] = 5,
        [GF_GUARD_FAULTS] = policy->has_callers ? 0 : 4,
        [GF_GUARD_BLOCKED] = 4,
        [GF_GUARD_ANY] = 3,
        [GF_GUARD_BOUNDARY] = gf_policy_has_guards(policy) ? 8 : 0,
    };
    return weights[guard];
}

bool gf_invent_test_of(const gf_step_context *context, gf_guard guard, size_t tries, gf_step *step)
{
    static gf_step_request (*const troubles[GF_GUARDS])(const gf_step_context *) = {
        [GF_GUARD_SYNTAX] = hostile,        [GF_GUARD_NAMES] = misnamed,
        [GF_GUARD_FAULTS] = injected,       [GF_GUARD_BLOCKED] = with_blocked,
        [GF_GUARD_ANY] = gf_invent_request, [GF_GUARD_BOUNDARY] = gf_invent_guard_request};
    if (weight_of(context, guard) == 0)
        return false;
    step->empty_token = guard == GF_GUARD_EMPTY_TOKEN;
    if (troubles[guard] != NULL)
        try_troubles(context, step, tries, troubles[guard]);
    else
        (guard == GF_GUARD_BUDGET ? try_budget : try_tokens)(context, step);
    return true;
}

void gf_invent_guard_test(const gf_step_context *context, gf_step *step)
{
    gf_random *random = context->generator->random;
    unsigned weights[GF_GUARDS];
    for (gf_guard guard = 0; guard < GF_GUARDS; guard++)
        weights[guard] = weight_of(context, guard);
    gf_guard guard = gf_invent_weighted(random, weights, GF_GUARDS);
    gf_invent_test_of(context, guard, 1 + gf_random_below(random, TROUBLES_MAX), step);
}
