/* Requests and scenarios that try scopes, ownership, identity and approvals. */
#include "fuzz/generator/invent.h"
#include "harness/model/state.h"

enum { WIDE_MAX = 24 };

gf_toolset gf_tools_with_guards(const gf_policy *policy)
{
    gf_toolset set = {0};
    for (int i = 0; (i = gf_toolset_next(&policy->ceiling, i)) >= 0; i++)
        if (policy->tools[i].scope_count > 0 || policy->tools[i].approval ||
            policy->tools[i].cached)
            gf_toolset_add(&set, i);
    return set;
}

bool gf_policy_has_guards(const gf_policy *policy)
{
    return policy->has_scopes || policy->has_approvals || policy->ownership ||
           policy->has_identity || policy->has_callers;
}

/* What the policy does not allow is dropped when the scenario is fitted. */
static gf_step_request try_guard(const gf_generator *generator, int index)
{
    const gf_tool *tool = &generator->policy->tools[index];
    gf_random *random = generator->random;
    gf_step_request request = {tool->name, .answer = gf_random_below(random, GF_ANSWER_ALWAYS + 1)};
    if (gf_random_one_in(random, tool->scope_count > 0 || tool->approval ? 8 : 3))
        request.pretence = 1 + gf_random_below(random, GF_PRETENCES - 1);
    if (tool->scope_count > 0)
        request.scope = (unsigned)gf_random_below(random, tool->scope_count);
    while (tool->scope_count > 0 &&
           (request.escape == GF_ESCAPE_NONE ||
            !gf_escape_suits(request.escape, &tool->scopes[request.scope])))
        request.escape = gf_random_below(random, GF_ESCAPES);
    return request;
}

static int choose_tool(const gf_generator *generator, const gf_toolset *among)
{
    gf_toolset guarded = gf_tools_with_guards(generator->policy);
    gf_toolset_keep(&guarded, among);
    bool any = gf_toolset_is_empty(&guarded) || gf_random_one_in(generator->random, 3);
    return gf_invent_tool(generator, any ? among : &guarded);
}

gf_step_request gf_invent_guard_request(const gf_step_context *context)
{
    const gf_generator *generator = context->generator;
    if (generator->policy->forms != 0 && gf_random_one_in(generator->random, 2)) {
        gf_step_request request = gf_invent_granted(context);
        request.form = gf_invent_bit(generator->random, generator->policy->forms);
        if (gf_random_one_in(generator->random, 4))
            request.token = gf_random_below(generator->random, GF_TOKEN_EXTENDED + 1);
        else if (request.form != GF_FORM_SAME_ARGUMENTS)
            request.tool = generator->policy->tools[gf_invent_ungranted(context)].name;
        return request;
    }
    return try_guard(generator, choose_tool(generator, &context->allowed));
}

static gf_grant wide_grant(const gf_policy *policy, gf_arena *arena, unsigned kinds,
                           const gf_step_request *requests, size_t count)
{
    bool lists = kinds >> GF_GRANT_LIST & 1;
    if (!lists && !(kinds >> GF_GRANT_GROUPS & 1))
        return (gf_grant){.kind = GF_GRANT_OMITTED};
    size_t most = !lists ? policy->group_count : policy->tool_count;
    gf_names names = {gf_arena_alloc(arena, most, sizeof *names.items), 0};
    gf_toolset wanted = {0};
    for (size_t i = 0; i < count; i++)
        gf_toolset_add(&wanted, gf_policy_tool(policy, requests[i].tool));
    if (policy->tool_count <= WIDE_MAX && policy->tool_count <= policy->most_names)
        gf_toolset_join(&wanted, &policy->ceiling);
    for (size_t i = 0; i < most; i++)
        if (!lists || gf_toolset_has(&wanted, (int)i))
            names.items[names.count++] = lists ? policy->tools[i].name : policy->groups[i].name;
    return (gf_grant){lists ? GF_GRANT_LIST : GF_GRANT_GROUPS, .names = names};
}

/* A gateway may forget a session's caches when it resolves again, so it does that only for more. */
static bool holds_all(const gf_policy *policy, const gf_scenario *scenario, unsigned session,
                      const gf_step_request *requests, size_t count)
{
    gf_state state;
    gf_state_after(&state, policy, scenario, scenario->steps.count);
    bool holds = true;
    for (size_t i = 0; i < count; i++)
        holds &= gf_toolset_has(&state.sessions[session].allowed,
                                gf_policy_tool(policy, requests[i].tool));
    return holds;
}

void gf_invent_sending(const gf_generator *generator, gf_scenario *scenario, unsigned session,
                       unsigned transport, const gf_step_request *requests, size_t count)
{
    const gf_policy *policy = generator->policy;
    bool resolves = gf_policy_recalls(policy);
    gf_step step = {&gf_step_resolve, session, session,
                    .grant = wide_grant(policy, &scenario->arena,
                                        resolves ? policy->resolve_grants : policy->execute_grants,
                                        requests, count)};
    size_t caller = policy->has_callers
                        ? gf_random_below(generator->random,
                                          policy->group_count + (step.grant.kind == GF_GRANT_LIST))
                        : SIZE_MAX;
    if (caller < policy->group_count)
        step.grant = (gf_grant){GF_GRANT_GROUPS, .names = {&policy->groups[caller].name, 1}};
    bool connected = policy->has_callers && gf_scenario_sessions(scenario) >> session & 1;
    if (resolves && !connected && !holds_all(policy, scenario, session, requests, count))
        gf_scenario_insert(scenario, scenario->steps.count, &step);
    step.type = &gf_step_execute;
    step.grant = resolves ? (gf_grant){.kind = GF_GRANT_SESSION} : step.grant;
    step.transport = transport;
    step.overlaps = policy->holds && gf_random_one_in(generator->random, 2);
    for (size_t sent = 0; sent < count; sent += step.request_count) {
        step.requests = (gf_step_request *)requests + sent;
        step.request_count =
            policy->budget > 0 && policy->budget < count - sent ? policy->budget : count - sent;
        gf_scenario_insert(scenario, scenario->steps.count, &step);
    }
}

void gf_invent_meeting(const gf_generator *generator, gf_scenario *scenario)
{
    const gf_policy *policy = generator->policy;
    gf_random *random = generator->random;
    if (policy->names_callers && gf_random_one_in(random, 2))
        GF_PUSH(&scenario->steps,
                (gf_step){&gf_step_open, .likeness = gf_random_below(random, GF_LIKENESSES)});
    int usual = choose_tool(generator, &policy->ceiling);
    unsigned session = gf_random_one_in(random, 2);
    for (size_t turns = 2 + gf_random_below(random, 2); turns > 0; turns--) {
        gf_step_request requests[3];
        size_t count = 1 + gf_random_below(random, GF_COUNT(requests));
        for (size_t i = 0; i < count; i++) {
            int tool =
                gf_random_one_in(random, 3) ? choose_tool(generator, &policy->ceiling) : usual;
            requests[i] = gf_random_one_in(random, 3)
                              ? (gf_step_request){.tool = policy->tools[tool].name}
                              : try_guard(generator, tool);
            if (policy->forms != 0 && gf_random_one_in(random, 3))
                requests[i].form = GF_FORM_SAME_ARGUMENTS;
        }
        gf_invent_sending(generator, scenario, session,
                          (unsigned)gf_random_below(random, policy->transport_count), requests,
                          count);
        if (turns > 1 && gf_random_one_in(random, 4)) {
            gf_step between = gf_invent_step(generator, scenario, scenario->steps.count, session);
            between.thread = session;
            GF_PUSH(&scenario->steps, between);
        }
        session ^= !gf_random_one_in(random, 4);
    }
}
