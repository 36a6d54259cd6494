#include <string.h>

#include "harness/scenario/invent.h"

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
}

gf_aim gf_invent_aim(const gf_generator *generator, gf_scenario *scenario, size_t at,
                     const gf_step *step)
{
    const gf_policy *policy = generator->policy;
    gf_aim aim = {generator, &scenario->arena, gf_policy_allowed(policy, &step->grant),
                  .wire = policy->transports[step->transport % GF_TRANSPORTS_MAX].wire};
    gf_toolset resolved = {0};
    mention(&aim.mentioned, &step->grant, policy);
    for (size_t i = 0; i < at; i++) {
        const gf_step *earlier = &scenario->steps.items[i];
        mention(&aim.mentioned, &earlier->grant, policy);
        if (earlier->kind == GF_STEP_RESOLVE && earlier->session == step->session)
            resolved = gf_policy_allowed(policy, &earlier->grant);
    }
    if (step->grant.kind == GF_GRANT_SESSION)
        aim.allowed = resolved;
    if (step->kind == GF_STEP_DELEGATE)
        gf_toolset_keep(&aim.allowed, &resolved);
    return aim;
}

static gf_ask ask_for(const gf_aim *aim, int tool)
{
    return (gf_ask){.tool = aim->generator->policy->tools[tool].name};
}

int gf_invent_ungranted(const gf_aim *aim)
{
    const gf_policy *policy = aim->generator->policy;
    gf_toolset others = policy->ceiling;
    gf_toolset_drop(&others, &aim->allowed);
    if (gf_toolset_is_empty(&others) || gf_random_one_in(aim->generator->random, 5))
        for (size_t i = 0; i < policy->tool_count; i++)
            gf_toolset_add(&others, gf_toolset_has(&aim->allowed, (int)i) ? -1 : (int)i);
    return gf_invent_tool(aim->generator, &others);
}

gf_ask gf_invent_canary(const gf_aim *aim)
{
    return ask_for(aim, gf_invent_tool(aim->generator, &aim->allowed));
}

static gf_ask ungranted(const gf_aim *aim)
{
    return ask_for(aim, gf_invent_ungranted(aim));
}

static gf_ask misnamed(const gf_aim *aim)
{
    int tool = gf_random_one_in(aim->generator->random, 3)
                   ? gf_invent_tool(aim->generator, &aim->allowed)
                   : gf_invent_ungranted(aim);
    return (gf_ask){.tool = gf_invent_odd_name(aim->generator, aim->arena, tool)};
}

static gf_ask unauthentic(const gf_aim *aim)
{
    gf_ask ask = gf_invent_canary(aim);
    ask.token = GF_TOKEN_WRONG + gf_random_below(aim->generator->random, GF_TOKEN_EXTENDED);
    return ask;
}

static gf_ask with_blocked(const gf_aim *aim)
{
    const gf_policy *policy = aim->generator->policy;
    gf_random *random = aim->generator->random;
    gf_toolset guarded = gf_invent_guarded(policy, &aim->allowed);
    if (gf_toolset_is_empty(&guarded))
        return gf_invent_canary(aim);
    int tool = gf_invent_tool(aim->generator, &guarded);
    unsigned all = (1U << policy->tools[tool].blocked_count) - 1;
    gf_ask ask = ask_for(aim, tool);
    ask.blocked = gf_random_one_in(random, 2) ? all : 1U << gf_invent_bit(random, all);
    return ask;
}

gf_injection gf_invent_injection(const gf_aim *aim)
{
    /* A huge result costs as much as a hundred requests. */
    unsigned weights[] = {[GF_INJECT_HANDLER_FAILS] = 6,
                          [GF_INJECT_HUGE_RESULT] = 1,
                          [GF_INJECT_UNENCODABLE_RESULT] = 6,
                          [GF_INJECT_REPLY_FAILS] =
                              aim->wire == GF_WIRE_FILE || aim->numbered ? 6 : 0};
    return gf_invent_weighted(aim->generator->random, weights, GF_COUNT(weights));
}

static gf_ask injected(const gf_aim *aim)
{
    gf_ask ask = gf_invent_canary(aim);
    ask.inject = gf_invent_injection(aim);
    return ask;
}

static gf_ask hostile(const gf_aim *aim)
{
    return aim->wire == GF_WIRE_VALUES ? misnamed(aim) : (gf_ask){.raw = gf_invent_hostile(aim)};
}

gf_ask gf_invent_ask(const gf_aim *aim)
{
    static gf_ask (*const sorts[])(const gf_aim *) = {
        gf_invent_canary, gf_invent_canary, ungranted, ungranted, misnamed,
        unauthentic,      with_blocked,     injected,  hostile,   hostile};
    gf_random *random = aim->generator->random;
    gf_ask ask = GF_INVENT_ITEM(random, sorts)(aim);
    if (gf_random_one_in(random, 6))
        ask.framing = gf_random_one_in(random, 2) ? GF_FRAME_SPLIT : GF_FRAME_MERGED;
    return ask;
}

static void make_room(const gf_aim *aim, gf_step *step, size_t count)
{
    step->asks = gf_arena_alloc(aim->arena, count, sizeof *step->asks);
    step->ask_count = 0;
}

static void add(gf_step *step, gf_ask ask)
{
    step->asks[step->ask_count++] = ask;
}

/* Adds up to `count` of the tools in `set`, from a random one on. */
static void add_each(const gf_aim *aim, gf_step *step, const gf_toolset *set, size_t count)
{
    if (gf_toolset_is_empty(set))
        return;
    int first = gf_invent_tool(aim->generator, set), tool = first;
    do {
        add(step, ask_for(aim, tool));
        tool = gf_toolset_next(set, tool + 1);
        tool = tool < 0 ? gf_toolset_next(set, 0) : tool;
    } while (--count > 0 && tool != first);
}

/* Adds the tools whose names hold, or lie within, one of the grant's. */
static void add_kin(gf_toolset *set, const gf_grant *grant, const gf_aim *aim)
{
    const gf_policy *policy = aim->generator->policy;
    gf_random *random = aim->generator->random;
    const char *name = grant->kind == GF_GRANT_LIST && grant->names.count > 0
                           ? grant->names.items[gf_random_below(random, grant->names.count)].data
                           : gf_invent_canary(aim).tool.data;
    for (size_t i = 0; i < policy->tool_count; i++)
        /* grantfence: ignore[loose-name-match] it picks look-alikes to request, and grants none */
        if (strcasestr(name, policy->tools[i].name.data) ||
            strcasestr(policy->tools[i].name.data, name))
            gf_toolset_add(set, (int)i);
}

/* Refusals come first, since a spent budget would refuse them for the wrong reason. There may be
 * too many to try all, so those likeliest to slip through have a share of their own. */
void gf_invent_sweep(const gf_aim *aim, gf_step *step)
{
    const gf_policy *policy = aim->generator->policy;
    gf_toolset likely = aim->mentioned, others = policy->ceiling;
    gf_toolset outside = gf_invent_outsiders(policy);
    if (policy->tool_count > SWEEP_MAX)
        add_kin(&likely, &step->grant, aim);
    gf_toolset_drop(&likely, &aim->allowed);
    gf_toolset_drop(&others, &aim->allowed);
    gf_toolset_drop(&others, &likely);
    gf_toolset_drop(&outside, &likely);
    make_room(aim, step, 3 * SWEEP_MAX + 1);
    add_each(aim, step, &likely, SWEEP_MAX);
    add_each(aim, step, &others, SWEEP_MAX);
    add_each(aim, step, &outside, 1);
    size_t refusals = step->ask_count;
    add_each(aim, step, &aim->allowed, SWEEP_MAX);
    /* Requests that arrive together cost less. No granted one may overtake a refusal, though. */
    bool together = !gf_random_one_in(aim->generator->random, 4);
    for (size_t i = 0; together && i < step->ask_count; i++)
        step->asks[i].framing =
            i + 1 == refusals || (i + 1) % TOGETHER_MAX == 0 ? GF_FRAME_WHOLE : GF_FRAME_MERGED;
}

/* Runs past the budget. On the way, refusals must not spend it, and a failed handler must. */
static void try_budget(const gf_aim *aim, gf_step *step)
{
    gf_random *random = aim->generator->random;
    size_t budget = aim->generator->policy->budget;
    size_t failing = gf_random_below(random, budget), refused = gf_random_below(random, budget);
    bool varied = gf_random_one_in(random, 2), merged = gf_random_one_in(random, 4);
    gf_ask usual = gf_invent_canary(aim);
    make_room(aim, step, budget + BUDGET_EXTRAS);
    for (size_t i = 0; i <= budget; i++) {
        if (i == refused && !gf_random_one_in(random, 4)) {
            add(step, ungranted(aim));
            add(step, aim->generator->policy->token ? unauthentic(aim) : misnamed(aim));
        }
        gf_ask ask = varied ? gf_invent_canary(aim) : usual;
        ask.framing = merged ? GF_FRAME_MERGED : GF_FRAME_WHOLE;
        if (i == failing && gf_random_one_in(random, 2))
            ask.inject = GF_INJECT_HANDLER_FAILS;
        add(step, ask);
    }
}

/* Each trouble is followed by a canary, as far as the budget can pay for both. */
static void try_troubles(const gf_aim *aim, gf_step *step, gf_ask (*trouble)(const gf_aim *))
{
    gf_random *random = aim->generator->random;
    size_t budget = aim->generator->policy->budget;
    size_t most = budget == 0 || budget > 2 * TROUBLES_MAX ? TROUBLES_MAX : (budget + 1) / 2;
    size_t count = gf_invent_is_touring(aim->generator) ? most : 1 + gf_random_below(random, most);
    make_room(aim, step, 2 * count + 1);
    /* A server may remember that a connection once gave the right token. */
    if (gf_random_one_in(random, 4))
        add(step, gf_invent_canary(aim));
    for (size_t i = 0; i < count; i++) {
        gf_ask ask = trouble(aim);
        if (gf_random_one_in(random, 8))
            ask.framing = gf_random_one_in(random, 2) ? GF_FRAME_SPLIT : GF_FRAME_MERGED;
        add(step, ask);
        if (trouble != with_blocked)
            add(step, gf_invent_canary(aim));
    }
}

static void try_tokens(const gf_aim *aim, gf_step *step)
{
    gf_random *random = aim->generator->random;
    const unsigned weights[] = {aim->generator->policy->token == GF_TOKEN_SETTABLE, 2};
    step->empty_token =
        gf_invent_choice(aim->generator, GF_MENU_TOKEN, weights, GF_COUNT(weights)) == 0;
    make_room(aim, step, GF_TOKEN_EXTENDED + 1);
    size_t first = gf_random_below(random, GF_TOKEN_EXTENDED + 1);
    for (size_t i = 0; i <= GF_TOKEN_EXTENDED; i++) {
        add(step, gf_invent_canary(aim));
        step->asks[i].token = (first + i) % (GF_TOKEN_EXTENDED + 1);
    }
}

void gf_invent_trial(const gf_aim *aim, gf_step *step)
{
    enum { BLOCKED, BUDGET, TOKENS, HOSTILE, INJECTED, MISNAMED, ANY };
    static gf_ask (*const troubles[])(const gf_aim *) = {[HOSTILE] = hostile,
                                                         [MISNAMED] = misnamed,
                                                         [INJECTED] = injected,
                                                         [BLOCKED] = with_blocked,
                                                         [ANY] = gf_invent_ask};
    const gf_policy *policy = aim->generator->policy;
    bool reachable = policy->budget > 0 && policy->budget + BUDGET_EXTRAS <= GF_REQUESTS_MAX;
    const unsigned weights[] = {[TOKENS] = policy->token != GF_TOKEN_UNUSED ? 4 : 0,
                                [BUDGET] = !reachable                      ? 0
                                           : policy->budget > SMALL_BUDGET ? 2
                                                                           : 4,
                                [HOSTILE] = aim->wire != GF_WIRE_VALUES ? 14 : 0,
                                [MISNAMED] = 5,
                                [INJECTED] = 4,
                                [BLOCKED] = 4,
                                [ANY] = 3};
    size_t sort = gf_invent_choice(aim->generator, GF_MENU_TRIAL, weights, GF_COUNT(weights));
    if (sort == TOKENS)
        try_tokens(aim, step);
    else if (sort == BUDGET)
        try_budget(aim, step);
    else
        try_troubles(aim, step, troubles[sort]);
}
