/* The scenarios whose schedules are searched. */
#include <string.h>

#include "fuzz/generator/invent.h"
#include "harness/model/state.h"

enum { CONCURRENT_MAX = 10 };

gf_grant gf_invent_distinct_grant(const gf_generator *generator, gf_arena *arena, unsigned kinds,
                                  gf_toolset *other)
{
    enum { TRIES = 8 };
    for (int tries = 1;; tries++) {
        gf_grant grant = gf_invent_useful_grant(generator, arena, kinds);
        gf_toolset allowed = gf_policy_allowed(generator->policy, &grant);
        if (tries == TRIES || memcmp(&allowed, other, sizeof allowed) != 0) {
            *other = allowed;
            return grant;
        }
    }
}

static void write_turn(const gf_generator *generator, gf_scenario *scenario, unsigned session,
                       gf_toolset *previous)
{
    const gf_policy *policy = generator->policy;
    gf_random *random = generator->random;
    bool resolves = gf_policy_recalls(policy) && (!(policy->execute_grants >> GF_GRANT_LIST & 1) ||
                                                  !gf_random_one_in(random, 4));
    gf_step step = {gf_invent_witness(generator), session, session, .grant.kind = GF_GRANT_SESSION};
    gf_grant grant = gf_invent_distinct_grant(
        generator, &scenario->arena, resolves ? policy->resolve_grants : policy->execute_grants,
        previous);
    for (int times = resolves ? 1 + gf_random_one_in(random, 4) : 0; times > 0; times--)
        GF_PUSH(&scenario->steps, (gf_step){&gf_step_resolve, session, session, .grant = grant});
    if (!resolves)
        step.grant = grant;
    if (resolves && gf_random_one_in(random, 3)) {
        gf_step between = {gf_random_one_in(random, 3) ? &gf_step_lookup : &gf_step_delegate,
                           session, session, .child_fails = gf_random_one_in(random, 2)};
        between.grant = gf_invent_useful_grant(generator, &scenario->arena, 1U << GF_GRANT_LIST);
        gf_step_context context =
            gf_invent_context(generator, scenario, scenario->steps.count, &between);
        gf_invent_each_tool(&context, &between);
        GF_PUSH(&scenario->steps, between);
    }
    step.transport = (unsigned)gf_random_below(random, policy->transport_count);
    step.reuse_kernel = gf_random_one_in(random, 4);
    gf_step_context context = gf_invent_context(generator, scenario, scenario->steps.count, &step);
    gf_invent_each_tool(&context, &step);
    GF_PUSH(&scenario->steps, step);
}

/* Neighbours differ in every key. */
static void write_visits(const gf_generator *generator, gf_scenario *scenario, unsigned sessions)
{
    const gf_policy *policy = generator->policy;
    unsigned first = (unsigned)gf_random_below(generator->random, 2);
    for (unsigned profile = 0; profile < GF_PROFILES_MAX; profile++)
        for (size_t i = 0; i < policy->key_count; i++)
            scenario->profiles[profile].values[i] =
                (uint8_t)(1 + profile % policy->keys[i].value_count);
    if (gf_random_one_in(generator->random, 4))
        scenario->profiles[first + 1] = gf_invent_section(generator);
    for (unsigned session = 0; session < sessions; session++) {
        gf_step step =
            policy->key_count > 0
                ? gf_invent_visit(generator, session, (first + session) % GF_PROFILES_MAX)
                : (gf_step){&gf_step_spawn, session, .thread = session};
        GF_PUSH(&scenario->steps, step);
    }
}

static bool requests_tool(const gf_step *step, gf_bytes name)
{
    for (size_t i = 0; i < step->request_count; i++)
        if (gf_bytes_equal(step->requests[i].tool, name))
            return true;
    return false;
}

/* Another schedule puts later grants first. So each execution also asks for a tool of each of the
 * next few, which its own grant lacks. */
static void request_later_grants(const gf_policy *policy, gf_scenario *scenario)
{
    enum { GRANTS = 3 };
    gf_state state;
    gf_state_start(&state, policy);
    for (gf_step *step = scenario->steps.items; step < GF_END(&scenario->steps); step++) {
        gf_state_apply(&state, step);
        if (!gf_step_sends(step))
            continue;
        gf_step_request *requests =
            gf_arena_alloc(&scenario->arena, step->request_count + GRANTS, sizeof *requests);
        for (size_t i = 0; i < step->request_count; i++)
            requests[GRANTS + i] = step->requests[i];
        step->requests = requests + GRANTS;
        for (const gf_step *later = step + 1;
             later < GF_END(&scenario->steps) && step->requests > requests; later++) {
            gf_toolset tools = gf_policy_allowed(policy, &later->grant);
            gf_toolset_drop(&tools, &state.rights.allowed);
            int tool = gf_toolset_next(&tools, 0);
            if (tool < 0 || requests_tool(step, policy->tools[tool].name))
                continue;
            *--step->requests = (gf_step_request){.tool = policy->tools[tool].name};
            step->request_count++;
        }
    }
}

void gf_generate_concurrent(const gf_generator *generator, gf_scenario *scenario)
{
    gf_random *random = generator->random;
    size_t more =
        gf_random_one_in(random, 8) ? CONCURRENT_MAX - 1 : 1 + gf_random_one_in(random, 4);
    unsigned sessions = 2 + (unsigned)gf_random_below(random, more);
    gf_toolset previous = {0};
    if (gf_invent_wants_settings(generator, 6))
        write_visits(generator, scenario, sessions);
    else
        for (unsigned session = 0; session < sessions; session++)
            write_turn(generator, scenario, session, &previous);
    request_later_grants(generator->policy, scenario);
    gf_scenario_fit(scenario, generator->policy);
}

/* All open before any ends, so that a pool runs dry on the way. Then one makes room for another. */
static void write_crowd(gf_plot *plot, unsigned sessions)
{
    for (const char *act = "obg?"; *act != '\0'; act++)
        for (unsigned session = 0; session < sessions; session++)
            gf_plot_act(plot, session, *act);
    gf_plot_act(plot, 0, 'c');
    for (const char *act = "o?g?"; *act != '\0'; act++)
        gf_plot_act(plot, sessions, *act);
}

/* Two that open together once many have ended, and so take what those gave back. */
static void write_successors(gf_plot *plot, unsigned sessions)
{
    for (const char *act = "oc"; *act != '\0'; act++)
        for (unsigned session = 2; session < sessions + 2; session++)
            gf_plot_act(plot, session, *act);
    gf_plot_write(plot, "Ao Bo Ag Bg A? B?");
}

/* Whole lives, one after another or mingled. A look before the grant shows what was inherited. */
static void write_lives(gf_plot *plot, unsigned sessions)
{
    gf_random *random = plot->generator->random;
    const char *lives[GF_SESSIONS_MAX];
    bool mingled = gf_random_one_in(random, 2);
    size_t left = 0;
    for (unsigned i = 0; i < sessions; i++) {
        lives[i] = i == 0 || gf_random_one_in(random, 3) ? "obg?ec" : "ob?g?ec";
        left += strlen(lives[i]);
    }
    for (unsigned session = 0; left > 0; left--) {
        if (mingled && gf_random_one_in(random, 2))
            session = (unsigned)gf_random_below(random, sessions);
        while (*lives[session] == '\0')
            session = (session + 1) % sessions;
        gf_plot_act(plot, session, *lives[session]++);
    }
}

void gf_generate_lives(const gf_generator *generator, gf_scenario *scenario, unsigned turn)
{
    static const unsigned crowds[] = {5, 9, 5, 17, 9, GF_SESSIONS_MAX - 1};
    gf_plot plot = {generator, .scenario = scenario};
    size_t most = generator->policy->most_sessions;
    unsigned sessions = turn % 2 ? crowds[turn / 2 % GF_COUNT(crowds)] + 1
                                 : 2 + gf_random_one_in(generator->random, 3);
    unsigned ended = turn % 8 == 2 ? 9 : 17;
    /* Another schedule may have them all open at once. */
    sessions = sessions < most ? sessions : (unsigned)most;
    if (turn % 4 == 2 && most > 3)
        write_successors(&plot, (ended + 2 < most ? ended : (unsigned)most - 2));
    else if (turn % 2 && sessions > 1)
        write_crowd(&plot, sessions - 1);
    else
        write_lives(&plot, sessions);
    request_later_grants(generator->policy, scenario);
    gf_scenario_fit(scenario, generator->policy);
}

void gf_generate_expiry(const gf_generator *generator, gf_scenario *scenario)
{
    gf_plot plot = {generator, .scenario = scenario};
    gf_plot_write(&plot, "Ag? Bg?");
    gf_plot_wait(&plot, GF_DAY + gf_invent_seconds(generator));
    gf_plot_write(&plot, gf_random_one_in(generator->random, 2) ? "A? B? A?" : "A? Bg? A?");
    gf_scenario_fit(scenario, generator->policy);
}
