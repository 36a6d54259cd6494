#include <string.h>

#include "harness/model/scenario.h"

/* Upper bounds on what the compact form spends beside the bytes of names and requests. */
enum { SCENARIO_COST = 128, STEP_COST = 48, ITEM_COST = 8 };

static unsigned allowed_or_first(unsigned value, unsigned allowed)
{
    return value < 32 && (allowed >> value & 1) != 0 ? value : (unsigned)__builtin_ctz(allowed);
}

static void keep_declared(gf_names *names, const gf_policy *policy,
                          int (*find)(const gf_policy *, gf_bytes))
{
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (find(policy, names->items[i]) >= 0)
            names->items[kept++] = names->items[i];
    names->count = kept;
}

static gf_grant fit_grant(const gf_step *step, const gf_policy *policy)
{
    unsigned kinds = step->kind == GF_STEP_RESOLVE    ? policy->resolve_grants
                     : step->kind == GF_STEP_DELEGATE ? 1U << GF_GRANT_LIST
                                                      : policy->execute_grants;
    gf_grant grant = {.kind = allowed_or_first(step->grant.kind, kinds)};
    if (grant.kind == GF_GRANT_LIST && step->grant.kind == GF_GRANT_LIST)
        grant.names = step->grant.names;
    if (!policy->odd_names)
        keep_declared(&grant.names, policy, gf_policy_tool);
    if (grant.names.count > policy->most_names)
        grant.names.count = policy->most_names;
    /* A group that the policy does not declare might mean something to the target. */
    if (grant.kind == GF_GRANT_GROUPS && step->grant.kind == GF_GRANT_GROUPS) {
        grant = step->grant;
        keep_declared(&grant.names, policy, gf_policy_group);
        keep_declared(&grant.disabled, policy, gf_policy_group);
    }
    return grant;
}

/* Returns whether a handler run for it could be told from its neighbours'. */
static bool fit_request(gf_step_request *request, gf_wire wire, const gf_policy *policy)
{
    if (wire == GF_WIRE_VALUES || request->framing > GF_FRAME_MERGED)
        request->framing = GF_FRAME_WHOLE;
    if (request->inject >
        (wire == GF_WIRE_FILE ? GF_INJECT_REPLY_FAILS : GF_INJECT_UNENCODABLE_RESULT))
        request->inject = GF_INJECT_NOTHING;
    if (request->raw.data != NULL) {
        *request = (gf_step_request){
            .raw = request->raw, .framing = request->framing, .inject = request->inject};
        return true;
    }
    if (policy->token == GF_TOKEN_UNUSED || request->token > GF_TOKEN_EXTENDED)
        request->token = GF_TOKEN_RIGHT;
    if (request->tool.data == NULL)
        request->tool = gf_bytes_of("");
    int tool = gf_policy_tool(policy, request->tool);
    request->blocked &= tool < 0 ? 0 : (1U << policy->tools[tool].blocked_count) - 1;
    return tool < 0 || policy->tools[tool].marked;
}

static void unmerge(gf_step_request *request)
{
    if (request->framing == GF_FRAME_MERGED)
        request->framing = GF_FRAME_WHOLE;
}

static void fit_requests(gf_step *step, const gf_policy *policy, size_t room)
{
    gf_wire wire = policy->transports[step->transport].wire;
    size_t kept = 0;
    bool raw_in_batch = false;
    for (size_t i = 0; i < step->request_count && kept < room; i++) {
        gf_step_request request = step->requests[i];
        bool raw = request.raw.data != NULL;
        if (raw && wire == GF_WIRE_VALUES)
            continue;
        bool marked = fit_request(&request, wire, policy);
        if (!marked)
            unmerge(&request);
        if (kept > 0 && (!marked || (raw && raw_in_batch)))
            unmerge(&step->requests[kept - 1]);
        raw_in_batch = raw || (raw_in_batch && step->requests[kept - 1].framing == GF_FRAME_MERGED);
        step->requests[kept++] = request;
    }
    step->request_count = kept;
    if (kept > 0)
        unmerge(&step->requests[kept - 1]);
}

static gf_pause fit_pause(gf_pause pause)
{
    if (pause.hit == 0)
        return (gf_pause){0};
    return (gf_pause){pause.hit, pause.file ? pause.file : "", pause.function ? pause.function : "",
                      pause.text ? pause.text : ""};
}

/* `room` is the number of requests that the scenario may still hold. */
static gf_step fit_step(const gf_step *given, const gf_policy *policy, size_t room)
{
    gf_step step = {.kind = given->kind,
                    .session = given->session % GF_SESSIONS_MAX,
                    .thread = given->thread % GF_THREADS_MAX,
                    .pause = fit_pause(given->pause)};
    if (gf_step_has_grant(given))
        step.grant = fit_grant(given, policy);
    if (gf_step_sends(given)) {
        step.transport = given->transport % (unsigned)policy->transport_count;
        step.empty_token = given->empty_token && policy->token == GF_TOKEN_SETTABLE;
        step.reuse_kernel = given->reuse_kernel && policy->kernel && step.kind == GF_STEP_EXECUTE;
        step.child_fails = given->child_fails && step.kind == GF_STEP_DELEGATE;
        step.requests = given->requests;
        step.request_count = given->request_count;
        fit_requests(&step, policy, room);
    }
    if (step.kind == GF_STEP_SETTINGS) {
        step.route = allowed_or_first(given->route, policy->routes);
        step.profile = step.route == GF_ROUTE_UNSCOPED ? 0 : given->profile % GF_PROFILES_MAX;
    }
    return step;
}

static size_t cost_of(const gf_step *step)
{
    size_t cost = STEP_COST;
    for (size_t i = 0; i < step->grant.names.count; i++)
        cost += ITEM_COST + step->grant.names.items[i].size;
    for (size_t i = 0; i < step->grant.disabled.count; i++)
        cost += ITEM_COST + step->grant.disabled.items[i].size;
    for (size_t i = 0; i < step->request_count; i++)
        cost += ITEM_COST + step->requests[i].tool.size + step->requests[i].raw.size;
    if (step->pause.hit > 0)
        cost += strlen(step->pause.file) + strlen(step->pause.function) + strlen(step->pause.text);
    return cost;
}

/* Who is where, by the numbers that the scenario came with. */
typedef struct seating {
    uint32_t seated, closed, paused; /* sessions */
    uint32_t used, held;             /* threads: ever, and by a paused step */
    uint8_t latest[GF_SESSIONS_MAX]; /* each seated session's thread */
    uint8_t owner[GF_THREADS_MAX];   /* each used thread's last session */
} seating;

/* The thread for a step, or -1 if it cannot run here. */
static int choose_thread(const seating *seats, const gf_step *step, const gf_policy *policy)
{
    uint32_t self = 1U << step->session;
    bool seated = (seats->seated & self) != 0, paused = (seats->paused & self) != 0;
    if (seats->closed & self || paused != (step->kind == GF_STEP_RESUME))
        return -1;
    if (!seated &&
        (size_t)__builtin_popcount(seats->seated & ~seats->closed) >= policy->most_sessions)
        return -1;
    if (paused)
        return seats->latest[step->session];

    unsigned thread = step->thread;
    bool taken = !policy->threads_reused && (seats->used >> thread & 1) != 0 &&
                 seats->owner[thread] != step->session;
    if (seated && (taken || !policy->sessions_move))
        thread = seats->latest[step->session];
    else if (taken)
        thread = (unsigned)__builtin_ctz(~seats->used);
    return thread >= GF_THREADS_MAX || (seats->held >> thread & 1) != 0 ? -1 : (int)thread;
}

static void seat(seating *seats, const gf_step *step)
{
    uint32_t self = 1U << step->session, thread = 1U << step->thread;
    seats->seated |= self;
    seats->used |= thread;
    seats->latest[step->session] = (uint8_t)step->thread;
    seats->owner[step->thread] = (uint8_t)step->session;
    seats->paused = step->pause.hit > 0 ? seats->paused | self : seats->paused & ~self;
    seats->held = step->pause.hit > 0 ? seats->held | thread : seats->held & ~thread;
    if (step->kind == GF_STEP_CLOSE)
        seats->closed |= self;
}

static void fit_steps(gf_scenario *scenario, const gf_policy *policy)
{
    seating seats = {0};
    size_t kept = 0, requests = 0, bytes = SCENARIO_COST;
    for (size_t i = 0; i < scenario->steps.count && kept < GF_STEPS_MAX; i++) {
        if (!gf_policy_can(policy, scenario->steps.items[i].kind))
            continue;
        gf_step step = fit_step(&scenario->steps.items[i], policy, GF_REQUESTS_MAX - requests);
        if (step.kind == GF_STEP_CLOSE || !policy->concurrent)
            step.pause = (gf_pause){0};
        int thread = choose_thread(&seats, &step, policy);
        size_t cost = cost_of(&step);
        if (thread < 0 || bytes + cost > GF_SCENARIO_MAX_BYTES)
            continue;
        step.thread = (unsigned)thread;
        seat(&seats, &step);
        requests += step.request_count;
        bytes += cost;
        scenario->steps.items[kept++] = step;
    }
    scenario->steps.count = kept;
}

/* Gives numbers out in order of appearance. */
typedef struct numbering {
    uint8_t given[32]; /* plus 1 */
    uint8_t count;
} numbering;

static unsigned renumber(numbering *numbers, unsigned old)
{
    if (numbers->given[old] == 0)
        numbers->given[old] = ++numbers->count;
    return numbers->given[old] - 1U;
}

static gf_section fit_section(const gf_section *given, const gf_policy *policy)
{
    gf_section section = {.unreadable = given->unreadable};
    for (size_t i = 0; !section.unreadable && i < policy->key_count; i++)
        section.values[i] = (uint8_t)(given->values[i] % (policy->keys[i].value_count + 1));
    return section;
}

void gf_scenario_fit(gf_scenario *scenario, const gf_policy *policy)
{
    fit_steps(scenario, policy);

    numbering sessions = {0}, threads = {0}, profiles = {.given = {1}, .count = 1};
    gf_section sections[GF_PROFILES_MAX] = {0};
    bool launches = false;
    for (size_t i = 0; i < scenario->steps.count; i++) {
        gf_step *step = &scenario->steps.items[i];
        step->session = renumber(&sessions, step->session);
        step->thread = renumber(&threads, step->thread);
        if (step->kind != GF_STEP_SETTINGS)
            continue;
        const gf_section *section = &scenario->profiles[step->profile];
        step->profile = renumber(&profiles, step->profile);
        sections[step->profile] = fit_section(section, policy);
        launches = (policy->abilities & GF_CAN_LAUNCH) != 0;
    }
    if (launches)
        sections[0] = fit_section(&scenario->profiles[0], policy);
    memcpy(scenario->profiles, sections, sizeof sections);
    scenario->copy_launch_keys &= launches && (policy->abilities & GF_CAN_COPY_LAUNCH_KEYS) != 0;
}
