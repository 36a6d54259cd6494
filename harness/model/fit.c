#include <string.h>

#include "harness/model/field.h"
#include "harness/model/repeat.h"
#include "harness/model/scenario.h"

/* Upper bounds on what the compact form spends beside the bytes of names and requests. */
enum { SCENARIO_COST = 128, STEP_COST = 56, ITEM_COST = 8 };

static gf_pause fit_pause(gf_pause pause)
{
    if (pause.hit == 0)
        return (gf_pause){0};
    return (gf_pause){pause.hit, pause.file ? pause.file : "", pause.function ? pause.function : "",
                      pause.text ? pause.text : ""};
}

/* `room` is the number of requests that the scenario may still hold. */
static gf_step fit_step(gf_step given, const gf_policy *policy, size_t room)
{
    gf_step step = {given.type, given.session % GF_SESSIONS_MAX, given.thread % GF_THREADS_MAX,
                    .pause = fit_pause(given.pause), .repeat = given.repeat};
    given.request_count = given.request_count < room ? given.request_count : room;
    GF_EACH_FIELD (field, &step) {
        gf_step_set_flag(&step, *field,
                         gf_step_flag(&given, *field) && gf_flag_is_allowed(*field, policy));
        if ((*field)->fit != NULL)
            (*field)->fit(&step, &given, policy);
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
        cost += ITEM_COST * (1U + gf_request_tries_guard(&step->requests[i])) +
                step->requests[i].tool.size + step->requests[i].raw.size +
                step->requests[i].arguments.size;
    if (step->pause.hit > 0)
        cost += strlen(step->pause.file) + strlen(step->pause.function) + strlen(step->pause.text);
    return cost;
}

/* Who is where, by the numbers that the scenario came with. */
typedef struct seating {
    uint32_t seated, closing, closed, paused; /* sessions */
    uint32_t used, held;                      /* threads: ever, and by a paused step */
    uint8_t latest[GF_SESSIONS_MAX];          /* each seated session's thread */
    uint8_t owner[GF_THREADS_MAX];            /* each used thread's last session */
} seating;

/* The thread for a step, or -1 if it cannot run here. */
static int choose_thread(const seating *seats, const gf_step *step, const gf_policy *policy)
{
    uint32_t self = 1U << step->session;
    bool seated = (seats->seated & self) != 0, paused = (seats->paused & self) != 0;
    if (seats->closed & self || paused != (step->type == &gf_step_resume))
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
    if (step->type == &gf_step_close)
        seats->closing |= self;
    seats->closed = seats->closing & ~seats->paused;
}

static void fit_steps(gf_scenario *scenario, const gf_policy *policy)
{
    seating seats = {0};
    bool named = false;
    uint32_t connected = 0;
    size_t kept = 0, requests = 0, bytes = SCENARIO_COST, seconds = 0;
    size_t open = (size_t)__builtin_popcount(gf_scenario_sessions(scenario)); /* at most */
    for (size_t i = 0; i < scenario->steps.count && kept < GF_STEPS_MAX; i++) {
        if (!gf_policy_can(policy, scenario->steps.items[i].type))
            continue;
        gf_step step = fit_step(scenario->steps.items[i], policy, GF_REQUESTS_MAX - requests);
        if (!policy->concurrent)
            step.pause = (gf_pause){0};
        int thread = choose_thread(&seats, &step, policy);
        size_t cost = cost_of(&step);
        bool misplaced = step.type == &gf_step_open && (named || seats.seated >> step.session & 1);
        misplaced |= step.type == &gf_step_open_session && seats.seated >> step.session & 1;
        misplaced |= step.seconds > 0 && (seats.paused || seconds + step.seconds > GF_WAITED_MAX);
        misplaced |= policy->has_callers && step.type != &gf_step_resolve &&
                     !(connected >> step.session & 1);
        if (thread < 0 || misplaced || bytes + cost > GF_SCENARIO_MAX_BYTES)
            continue;
        step.thread = (unsigned)thread;
        step.repeat = gf_repeat_fit(&step, policy, open);
        open += step.repeat.fresh == GF_FRESH_OPEN_SESSIONS ? step.repeat.times : 0;
        seat(&seats, &step);
        named |= step.type == &gf_step_open;
        connected |= 1U << step.session;
        requests += step.request_count;
        seconds += step.seconds;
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
        for (size_t j = 0; sessions.count < 2 && j < step->request_count; j++)
            step->requests[j].pretence = GF_AS_ITSELF;
        if (!gf_step_reads_settings(step))
            continue;
        const gf_section *section = &scenario->profiles[step->profile];
        step->profile = renumber(&profiles, step->profile);
        sections[step->profile] = fit_section(section, policy);
        launches = policy->launches;
    }
    if (launches)
        sections[0] = fit_section(&scenario->profiles[0], policy);
    memcpy(scenario->profiles, sections, sizeof sections);
    scenario->copy_launch_keys &= launches && policy->copies_launch_keys;
}
