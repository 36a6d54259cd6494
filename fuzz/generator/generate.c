#include "fuzz/generator/generate.h"

#include <string.h>

#include "fuzz/generator/invent.h"
#include "harness/model/field.h"
#include "harness/model/state.h"

enum { SETTINGS_ODDS = 32, PROFILES = 4 };

static void append(gf_scenario *scenario, gf_step step)
{
    GF_PUSH(&scenario->steps, step);
}

bool gf_policy_recalls(const gf_policy *policy)
{
    return gf_policy_can(policy, &gf_step_resolve) &&
           policy->execute_grants >> GF_GRANT_SESSION & 1;
}

/* The latest step of `kind` by `session` before `at`, or NULL. */
static const gf_step *latest(const gf_scenario *scenario, size_t at, unsigned session,
                             const gf_step_type *type)
{
    while (at-- > 0)
        if (scenario->steps.items[at].session == session && scenario->steps.items[at].type == type)
            return &scenario->steps.items[at];
    return NULL;
}

static const gf_step_type *choose_type(const gf_generator *generator, bool resolved)
{
    const gf_step_type *const *types = generator->policy->steps;
    unsigned weights[GF_STEP_TYPES_MAX];
    size_t count = 0;
    for (; types[count] != NULL; count++)
        weights[count] = types[count] == &gf_step_wait && !generator->policy->reads_clock ? 0
                         : resolved ? types[count]->weight
                                    : types[count]->first_weight;
    return types[gf_invent_weighted(generator->random, weights, count)];
}

/* Some of the tools that the session holds. */
static gf_grant choose_held(const gf_generator *generator, gf_scenario *scenario, size_t at,
                            unsigned session)
{
    gf_state state;
    gf_state_after(&state, generator->policy, scenario, at);
    const gf_toolset *held = &state.sessions[session % GF_SESSIONS_MAX].allowed;
    gf_names names = {.count = 1 + gf_random_one_in(generator->random, 4)};
    names.items = gf_arena_alloc(&scenario->arena, names.count, sizeof *names.items);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = generator->policy->tools[gf_invent_tool(generator, held)].name;
    return (gf_grant){GF_GRANT_LIST, .names = names};
}

/* A grant that was resolved before, or one much like it, may come out of a cache. */
static gf_grant choose_grant(const gf_generator *generator, gf_scenario *scenario, size_t at,
                             const gf_step *step)
{
    const gf_policy *policy = generator->policy;
    gf_random *random = generator->random;
    unsigned kinds = gf_step_grant_kinds(step->type, policy);
    if (step->type->traits & GF_STEP_WITHDRAWS)
        return choose_held(generator, scenario, at, step->session);
    if (step->type == &gf_step_resolve && at > 0 && gf_random_one_in(random, 3)) {
        const gf_step *earlier = latest(scenario, at, step->session, &gf_step_resolve);
        if (earlier == NULL || gf_random_one_in(random, 3))
            earlier = &scenario->steps.items[gf_random_below(random, at)];
        if (earlier->type == &gf_step_resolve)
            return gf_random_one_in(random, 3)
                       ? gf_invent_twin_grant(policy, &scenario->arena, earlier->grant,
                                              gf_random_below(random, GF_GRANT_TWINS))
                       : earlier->grant;
    }
    if (kinds >> GF_GRANT_SESSION & 1 && gf_policy_recalls(policy) && !gf_random_one_in(random, 3))
        return (gf_grant){.kind = GF_GRANT_SESSION};

    return (gf_random_one_in(random, 2) ? gf_invent_grant : gf_invent_useful_grant)(
        generator, &scenario->arena, kinds);
}

gf_step gf_invent_step_of(const gf_generator *generator, gf_scenario *scenario, size_t at,
                          unsigned session, const gf_step_type *type)
{
    const gf_policy *policy = generator->policy;
    gf_random *random = generator->random;
    gf_step step = {type, .session = session};
    if (gf_step_has_grant(&step))
        step.grant = choose_grant(generator, scenario, at, &step);
    GF_EACH_FIELD (field, &step)
        if ((*field)->choice.count > 0)
            *gf_step_choice(&step, *field) =
                (unsigned)gf_random_below(random, (*field)->choice.count);
    if (type == &gf_step_wait)
        step.seconds = gf_invent_seconds(generator);
    if (!gf_step_sends(&step))
        return step;
    const gf_step *earlier = latest(scenario, at, session, &gf_step_execute);
    bool returns = earlier != NULL && earlier->reuse_kernel && !gf_random_one_in(random, 4);
    step.transport =
        returns ? earlier->transport : (unsigned)gf_random_below(random, policy->transport_count);
    step.reuse_kernel = policy->kernel && (returns || gf_random_one_in(random, 3));
    step.child_fails = gf_random_one_in(generator->random, 2);
    step.overlaps = policy->holds && gf_random_one_in(random, 3);
    gf_step_context context = gf_invent_context(generator, scenario, at, &step);
    bool tries = !gf_toolset_is_empty(&context.allowed) && gf_random_one_in(random, 6);
    (tries ? gf_invent_guard_test : gf_invent_each_tool)(&context, &step);
    return step;
}

gf_step gf_invent_step(const gf_generator *generator, gf_scenario *scenario, size_t at,
                       unsigned session)
{
    bool resolved = latest(scenario, at, session, &gf_step_resolve) != NULL;
    return gf_invent_step_of(generator, scenario, at, session, choose_type(generator, resolved));
}

void gf_invent_twin(const gf_generator *generator, gf_scenario *scenario, size_t at)
{
    scenario->steps.items[at].reuse_kernel = false;
    gf_scenario_insert(scenario, at + 1, &scenario->steps.items[at]);
    scenario->steps.items[at + 1].transport +=
        1 + (unsigned)gf_random_below(generator->random, generator->policy->transport_count - 1);
}

const gf_step_type *gf_invent_witness(const gf_generator *generator)
{
    bool offers =
        gf_policy_can(generator->policy, &gf_step_offer) && gf_random_one_in(generator->random, 8);
    return offers || !gf_policy_can(generator->policy, &gf_step_execute) ? &gf_step_offer
                                                                         : &gf_step_execute;
}

/* Each transport, and each way to describe a grant, may have its own copy of the resolver. */
static void write_witnesses(const gf_generator *generator, gf_scenario *scenario, gf_grant grant)
{
    size_t transports = generator->policy->transport_count;
    gf_step step = {gf_invent_witness(generator), .grant = grant,
                    .transport = (unsigned)gf_random_below(generator->random, transports)};
    gf_step_context context = gf_invent_context(generator, scenario, scenario->steps.count, &step);
    gf_invent_each_tool(&context, &step);
    append(scenario, step);
    if (step.type == &gf_step_execute && transports > 1 && gf_random_one_in(generator->random, 2))
        gf_invent_twin(generator, scenario, scenario->steps.count - 1);
    if (step.type == &gf_step_execute && gf_random_one_in(generator->random, 8))
        append(scenario, (gf_step){&gf_step_offer, .grant = grant});
}

/* One grant, given outright or resolved first, and what comes of it.  */
static void write_grant(const gf_generator *generator, gf_scenario *scenario)
{
    const gf_policy *policy = generator->policy;
    unsigned given = policy->execute_grants,
             resolved = gf_policy_recalls(policy) ? policy->resolve_grants : 0;
    gf_grant grant = gf_invent_grant(generator, &scenario->arena, given | resolved);
    bool resolves = resolved >> grant.kind & 1;
    bool gives = given >> grant.kind & 1 && (!resolves || gf_random_one_in(generator->random, 2));
    if (gives)
        write_witnesses(generator, scenario, grant);
    if (!resolves || gives)
        return;
    append(scenario, (gf_step){&gf_step_resolve, .grant = grant});
    write_witnesses(generator, scenario, (gf_grant){.kind = GF_GRANT_SESSION});
}

/* One execution whose grant allows something, and whose requests try the server's other guards. */
static void write_trial(const gf_generator *generator, gf_scenario *scenario)
{
    const gf_policy *policy = generator->policy;
    gf_random *random = generator->random;
    gf_step step = {&gf_step_execute, .grant.kind = GF_GRANT_SESSION};
    gf_grant (*invent)(const gf_generator *, gf_arena *, unsigned) =
        gf_random_one_in(random, 4) ? gf_invent_guarded_grant : gf_invent_useful_grant;
    if (gf_policy_recalls(policy) &&
        (!(policy->execute_grants >> GF_GRANT_LIST & 1) || gf_random_one_in(random, 8)))
        append(scenario, (gf_step){&gf_step_resolve, .grant = invent(generator, &scenario->arena,
                                                                     policy->resolve_grants)});
    else
        step.grant = invent(generator, &scenario->arena, policy->execute_grants);
    step.transport = (unsigned)gf_random_below(random, policy->transport_count);
    step.reuse_kernel = gf_random_one_in(random, 8);
    gf_step_context context = gf_invent_context(generator, scenario, scenario->steps.count, &step);
    bool twinned = policy->transport_count > 1 && gf_random_one_in(random, 5);
    if (twinned)
        context.wire = gf_widest_wire(policy);
    gf_invent_guard_test(&context, &step);
    append(scenario, step);
    if (twinned)
        gf_invent_twin(generator, scenario, scenario->steps.count - 1);
}

/* Each session on a thread of its own, or all in a small pool. */
static void assign_threads(const gf_generator *generator, gf_scenario *scenario)
{
    gf_random *random = generator->random;
    size_t pool = gf_random_one_in(random, 2) ? 0 : 1 + gf_random_below(random, 3);
    unsigned threads[GF_SESSIONS_MAX] = {0}; /* from 1 */
    for (size_t i = 0; i < scenario->steps.count; i++) {
        gf_step *step = &scenario->steps.items[i];
        unsigned *thread = &threads[step->session];
        if (*thread == 0 || gf_random_one_in(random, 3))
            *thread = 1 + (pool > 0 ? (unsigned)gf_random_below(random, pool) : step->session);
        step->thread = *thread - 1;
    }
}

/* A few sessions' steps, which end with a look at what one of them may do. */
static void write_story(const gf_generator *generator, gf_scenario *scenario)
{
    static const unsigned casts[] = {1, 1, 1, 2, 2, 2, 2, 3};
    gf_random *random = generator->random;
    unsigned sessions = GF_INVENT_ITEM(random, casts), closed = 0;
    size_t count = sessions + gf_random_below(random, gf_random_one_in(random, 8) ? 12 : 3);
    for (size_t i = 0; i < count; i++) {
        unsigned session = i < sessions ? (unsigned)i : (unsigned)gf_random_below(random, sessions);
        gf_step step = gf_invent_step(generator, scenario, i, session);
        closed |= step.type == &gf_step_close ? 1U << session : 0;
        append(scenario, step);
    }
    /* A newcomer has resolved nothing, so all that it can do is another's. */
    unsigned witness =
        gf_random_one_in(random, 2) ? 0 : (unsigned)gf_random_below(random, sessions + 1);

    const gf_step *last = &scenario->steps.items[count - 1];
    if (last->type->traits & GF_STEP_ASIDE && gf_random_one_in(generator->random, 2))
        witness = last->session;
    witness = closed >> witness & 1 ? sessions : witness;
    append(scenario,
           gf_invent_step_of(generator, scenario, count, witness, gf_invent_witness(generator)));
    assign_threads(generator, scenario);
}

void gf_generate_grants(const gf_generator *generator, gf_scenario *scenario)
{
    static void (*const writers[])(const gf_generator *, gf_scenario *) = {
        write_grant, write_story, write_trial, gf_invent_meeting, gf_invent_waiting};
    bool executes = gf_policy_can(generator->policy, &gf_step_execute);
    const unsigned weights[] = {2, 3, executes ? 4 : 0,
                                executes && gf_policy_has_guards(generator->policy) ? 3 : 0,
                                gf_policy_wants_waits(generator->policy)};
    writers[gf_invent_weighted(generator->random, weights, GF_COUNT(weights))](generator, scenario);
    gf_scenario_fit(scenario, generator->policy);
}

gf_section gf_invent_section(const gf_generator *generator)
{
    const gf_policy *policy = generator->policy;
    size_t shape =
        gf_random_below(generator->random, 6); /* unreadable, sectionless, full, partial */
    gf_section section = {.unreadable = shape == 0};
    for (size_t i = 0; shape > 1 && i < policy->key_count; i++)
        if (shape < 4 || gf_random_one_in(generator->random, 2))
            section.values[i] =
                (uint8_t)(1 + gf_random_below(generator->random, policy->keys[i].value_count));
    return section;
}

gf_step gf_invent_visit(const gf_generator *generator, unsigned session, unsigned profile)
{
    unsigned routes = generator->policy->routes;
    if (profile > 0)
        routes &= ~(1U << GF_ROUTE_UNSCOPED);
    return (gf_step){&gf_step_settings, session, session, .profile = profile,
                     .route = gf_invent_bit(generator->random, routes)};
}

void gf_invent_visits(const gf_generator *generator, gf_scenario *scenario, size_t visits)
{
    gf_random *random = generator->random;
    unsigned profile = (unsigned)gf_random_below(random, PROFILES);
    for (; visits > 0; visits--) {
        append(scenario,
               gf_invent_visit(generator, gf_random_one_in(random, 8) ? 0 : profile, profile));
        profile = (profile + 1 + (unsigned)gf_random_below(random, PROFILES - 1)) % PROFILES;
    }
    assign_threads(generator, scenario);
}

/* Two that differ in every key, one with no section, and one that cannot be read. Each profile that
 * has not been seen before costs a solo run. */
gf_section gf_plain_section(const gf_policy *policy, size_t which)
{
    gf_section section = {.unreadable = which == 3};
    memset(section.values, which < 2 ? (int)which + 1 : 0, policy->key_count);
    return section;
}

/* It costs a new process whatever its length, so it may as well be long. */
void gf_generate_settings(const gf_generator *generator, gf_scenario *scenario)
{
    enum { VISITS = 5 };
    gf_random *random = generator->random;
    bool plain = gf_random_one_in(random, 3);
    for (size_t i = 0; i < PROFILES; i++)
        scenario->profiles[i] =
            plain ? gf_plain_section(generator->policy, i) : gf_invent_section(generator);
    scenario->copy_launch_keys = gf_random_one_in(random, 2);
    if (gf_policy_can(generator->policy, &gf_step_execute) && gf_random_one_in(random, 8))
        append(scenario, gf_invent_step_of(generator, scenario, 0, 0, &gf_step_execute));
    if (gf_policy_can(generator->policy, &gf_step_settings))
        gf_invent_visits(generator, scenario,
                         plain ? VISITS : 2 + gf_random_below(random, VISITS - 1));
    if (gf_policy_can(generator->policy, &gf_step_spawn))
        for (unsigned session = (unsigned)gf_random_below(random, 3); session < 3; session++)
            append(scenario, (gf_step){&gf_step_spawn, session, .thread = session});
    gf_scenario_fit(scenario, generator->policy);
}

bool gf_invent_wants_settings(const gf_generator *generator, size_t odds)
{
    const gf_policy *policy = generator->policy;
    bool grants = gf_policy_can(policy, &gf_step_execute) || gf_policy_can(policy, &gf_step_offer);
    return !grants ||
           (gf_policy_can(policy, &gf_step_settings) && gf_random_one_in(generator->random, odds));
}

void gf_generate(const gf_generator *generator, gf_scenario *scenario)
{
    (gf_invent_wants_settings(generator, SETTINGS_ODDS) ? gf_generate_settings
                                                        : gf_generate_grants)(generator, scenario);
}
