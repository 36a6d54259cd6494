/* One run: the order, the wait, and the trace. */
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/processes.h"
#include "harness/driver/forked/handle.h"
#include "harness/driver/forked/output.h"
#include "harness/driver/forked/processor.h"
#include "harness/driver/forked/watchdog.h"

enum { TICK_MS = 10, STACKS_TICKS = 300, SWELLING_MS = 100, SWELLING_BYTES = 1 << 20 };
#define SPIN_SECONDS 0.5
#define HANG_SECONDS 1.5
#define CONFIRMING_HANG_SECONDS 5.0

typedef enum outcome { FINISHED, DIED, HUNG, CUT, LOST } outcome;

static bool is_lost(const gf_forked *worker)
{
    struct pollfd watched = {worker->socket, POLLRDHUP, 0};
    return poll(&watched, 1, 0) > 0;
}

static bool is_gone(const gf_forked *worker)
{
    return worker->channel->gone == worker->shared->runner;
}

/* The user's limit on a step stretches all the others with it. */
static double stretch(const gf_forked *worker)
{
    return worker->plan->step_seconds > 0 ? worker->plan->step_seconds / HANG_SECONDS : 1;
}

static double hang_limit(const gf_forked *worker, const gf_run *run)
{
    double usual = run->confirming || run->patient ? CONFIRMING_HANG_SECONDS : HANG_SECONDS;
    return usual * stretch(worker) + worker->plan->warm_up_seconds;
}

static unsigned patience_ms(const gf_forked *worker, const gf_run *run, bool fresh)
{
    double usual = run->confirming ? GF_CONFIRMING_PATIENCE_MS : GF_PATIENCE_MS;
    return (unsigned)(usual * stretch(worker) + (fresh ? worker->plan->warm_up_seconds * 1000 : 0));
}

static void place_order(gf_forked *worker, const gf_run *run)
{
    gf_channel *channel = worker->channel;
    gf_forked_shared *shared = worker->shared;
    bool points = channel->pauses || run->tracing != GF_TRACE_NOTHING || run->compares;
    bool fresh = run->fresh || !shared->reusable || is_gone(worker) || points > shared->prepared;
    shared->prepared |= points;
    shared->reusable = false;
    memcpy(channel->scenario, worker->encoded.data, worker->encoded.size);
    channel->scenario_size = (uint32_t)worker->encoded.size;
    channel->options =
        (gf_run_options){run->confirming, run->unscheduled, .tracing = run->tracing,
                         .compares = run->compares, .patience_ms = patience_ms(worker, run, fresh)};
    channel->processor = run->unscheduled ? -1 : gf_processor_keep(worker->plan->slot);
    channel->order = ++shared->order;
    channel->runner = shared->runner += fresh;
    gf_buffer_rewind(&channel->buffer);
    if (fresh)
        gf_forked_request(worker, GF_REPLACE);
    else
        gf_semaphore_post(&channel->ordered);
}

static outcome await(gf_forked *worker, const gf_run *run)
{
    gf_channel *channel = worker->channel;
    for (gf_watchdog watchdog = {0};;) {
        bool woken = gf_semaphore_wait_for(&channel->answered, TICK_MS);
        if (channel->finished == worker->shared->order)
            return FINISHED;
        if (is_gone(worker))
            return DIED;
        if (woken)
            continue;
        if (gf_forked_is_cut(worker, run->deadline))
            return CUT;
        if (is_lost(worker))
            return LOST;
        double spent =
            gf_watchdog_sample(&watchdog, channel->pid, channel->buffer.progress, TICK_MS / 1e3);
        if (spent >= hang_limit(worker, run))
            return HUNG;
        /* In good time, or a client would blame the server for what a pause did. */
        double patience = patience_ms(worker, run, false) / 1e3;
        if (watchdog.asleep >= patience / 2 || spent >= SPIN_SECONDS)
            channel->buffer.stalled_at = watchdog.progress;
    }
}

static void end_runner(gf_forked *worker, char request, double deadline)
{
    gf_forked_request(worker, request);
    for (int tick = 0; tick < STACKS_TICKS && !is_gone(worker) && !is_lost(worker) &&
                       !gf_forked_is_cut(worker, deadline);
         tick++)
        gf_semaphore_wait_for(&worker->channel->answered, TICK_MS);
}

static void read_trace(gf_forked *worker, const gf_scenario *scenario, outcome result)
{
    gf_channel *channel = worker->channel;
    if (result != FINISHED)
        memset(channel->counters, 0, worker->base.facts.counter_count);
    gf_forked_take_log(worker);
    worker->trace = gf_buffer_read(&channel->buffer, scenario->steps.count, &worker->events);
    worker->trace.log = gf_text_bytes(&worker->output);
    worker->trace.counters = channel->counters;
    worker->trace.counter_count = worker->base.facts.counter_count;
    worker->policy->reads_clock |= channel->buffer.clock_read;
}

/* Where memory comes slowly, a step that allocates without end meets the time limit first. */
static bool is_swelling(const gf_forked *worker)
{
    size_t before = gf_process_resident("/proc", worker->channel->pid);
    poll(NULL, 0, SWELLING_MS);
    return gf_process_resident("/proc", worker->channel->pid) > before + SWELLING_BYTES;
}

static void end_hang(gf_forked *worker, const gf_run *run)
{
    gf_text stacks = {0};
    bool swelling = is_swelling(worker);
    if (run->confirming || run->fresh) {
        end_runner(worker, GF_ABORT, run->deadline);
        gf_log_take(worker->log, &stacks);
    }
    gf_ending_timeout(worker, hang_limit(worker, run), gf_text_bytes(&stacks));
    if (swelling)
        gf_text_add(&worker->summary, ", and its memory kept growing");
    worker->trace.summary = worker->summary.data;
    gf_text_clear(&stacks);
}

static void run_once(gf_forked *worker, const gf_scenario *scenario, const gf_run *run)
{
    gf_trace *trace = &worker->trace;
    place_order(worker, run);
    outcome result = await(worker, run);
    read_trace(worker, scenario, result);
    bool explained = trace->ending != GF_ENDED_WELL;
    if (result == LOST)
        gf_ending_lost(worker);
    else if (result == CUT)
        trace->ending = GF_ENDED_CUT;
    else if (result == DIED && !explained)
        gf_ending_crash(worker);
    else if (result == HUNG && !explained)
        end_hang(worker, run);
    else if (trace->ending == GF_ENDED_DEADLOCK)
        gf_deadlock_describe(worker);
    if (result == HUNG || result == CUT)
        end_runner(worker, GF_KILL, run->deadline);
    if (result != LOST && trace->ending != GF_ENDED_WELL)
        gf_ending_advise(worker);
    worker->shared->reusable = trace->ending == GF_ENDED_WELL;
}

static const gf_trace *unrun(gf_forked *worker, gf_ending ending, const char *summary)
{
    memset(worker->channel->counters, 0, worker->base.facts.counter_count);
    worker->trace = (gf_trace){ending,
                               .summary = summary,
                               .detail = "",
                               .log = gf_bytes_of(""),
                               .counters = worker->channel->counters,
                               .counter_count = worker->base.facts.counter_count};
    return &worker->trace;
}

const gf_trace *gf_forked_run(gf_worker *base, const gf_scenario *scenario, const gf_run *run)
{
    gf_forked *worker = gf_forked_of(base);
    if (gf_forked_is_cut(worker, run->deadline))
        return unrun(worker, GF_ENDED_CUT, "");
    worker->encoded.size = 0;
    gf_scenario_encode(scenario, &worker->encoded);
    if (worker->encoded.size > GF_SCENARIO_MAX_BYTES)
        return unrun(worker, GF_ENDED_ERROR, "the scenario is too large to run");
    gf_channel *channel = worker->channel;
    channel->pauses = gf_scenario_pauses(scenario);
    for (size_t i = 0; channel->pauses && i < scenario->steps.count; i++)
        channel->places[i] = gf_pause_place(&scenario->steps.items[i].pause);
    if (channel->pauses)
        gf_sites_update(worker, NULL, 0);
    /* A runner knows a pause's place only by the sites that were given it. One that meets another
     * of them has miscounted, so it runs again. */
    do
        run_once(worker, scenario, run);
    while (channel->pauses && worker->trace.ending != GF_ENDED_CUT &&
           gf_sites_update(worker, channel->places, scenario->steps.count));
    return &worker->trace;
}
