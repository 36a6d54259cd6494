#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/runtime/state.h"

/* Global, because what the target calls takes no context. */
static gf_executor *current_executor;

gf_executor *gf_executor_current(void)
{
    return current_executor;
}

unsigned gf_executor_step(const gf_executor *executor)
{
    const gf_thread *lane = gf_lane_current();
    if (lane != NULL)
        return lane->step;
    unsigned served = executor->served;
    return (served > 0 ? served - 1 : executor->buffer->step) % GF_STEPS_MAX;
}

unsigned gf_step_identify(void)
{
    const gf_thread *lane = gf_lane_current();
    return lane ? lane->step + 1 : 0;
}

void gf_step_serve(unsigned step)
{
    if (gf_executor_current() != NULL)
        gf_executor_current()->served = step;
}

void gf_executor_fail(gf_executor *executor, const char *format, ...)
{
    gf_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    gf_buffer_end(executor->buffer, GF_ENDED_ERROR, gf_executor_step(executor), error.message, NULL,
                  NULL, 0);
}

gf_executor *gf_executor_new(const gf_binding *binding, const gf_policy *policy,
                             const char *scratch, gf_event_buffer *buffer)
{
    gf_executor *executor = gf_alloc(1, sizeof *executor);
    executor->binding = binding;
    executor->target = binding->target;
    executor->policy = policy;
    executor->scratch = scratch;
    executor->folder = gf_format("%s/run", scratch);
    executor->buffer = buffer;
    for (size_t i = 0; i < policy->key_count; i++) {
        const gf_key *key = &policy->keys[i];
        if (key->variable == NULL || key->exported == NULL)
            continue;
        if (binding->set_variable != NULL)
            binding->set_variable(key->variable, key->exported);
        else
            setenv(key->variable, key->exported, 1);
    }
    return current_executor = executor;
}

void gf_executor_tidy(const gf_executor *executor)
{
    gf_folder_remove(executor->folder);
}

void gf_executor_free(gf_executor *executor)
{
    if (executor == NULL)
        return;
    for (gf_thread *lane = executor->lanes; lane < executor->lanes + GF_THREADS_MAX; lane++) {
        gf_lane_end(lane);
        gf_strings_clear(&lane->environment);
    }
    current_executor = NULL;
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++)
        free(executor->sessions[i].directory);
    for (size_t i = 0; i < GF_STEPS_MAX; i++)
        gf_text_clear(&executor->flights[i].text);
    gf_executor_tidy(executor);
    gf_arena_clear(&executor->profile_arena);
    free(executor->folder);
    free(executor);
}

static void reset(gf_executor *executor)
{
    const gf_scenario *scenario = executor->scenario;
    executor->serial++;
    executor->next = 0;
    executor->served = 0;
    executor->posting_count = 0;
    executor->hold_count = 0;
    for (size_t i = 0; i < GF_THREADS_MAX; i++) {
        if (!executor->policy->threads_reused)
            gf_lane_end(&executor->lanes[i]);
        executor->lanes[i].turn = -1;
    }
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++)
        executor->sessions[i].open = false;
    for (unsigned i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        gf_flight *flight = &executor->flights[i];
        *flight = (gf_flight){.step = i,
                              .session = step->session,
                              .profile = step->kind == GF_STEP_SETTINGS ? (int)step->profile : -1,
                              .last_unmarked = -1,
                              .text = flight->text};
        /* Here and not when first needed: a thread is ordered after the one that made it. */
        if (!executor->lanes[step->thread].started)
            gf_lane_start(executor, &executor->lanes[step->thread]);
    }
}

void gf_executor_run(gf_executor *executor, const gf_scenario *scenario, gf_run_options options)
{
    gf_hide_accesses();
    gf_buffer_rewind(executor->buffer);
    executor->scenario = scenario;
    bool traced = executor->options.tracing != GF_TRACE_NOTHING;
    executor->options = options;
    if (!executor->started) {
        executor->id = gettid();
        executor->own_threads = gf_threads_count();
    }
    executor->buffer->thread = executor->id;
    if (!executor->started && executor->target->start != NULL)
        GF_CALL_TARGET(executor->target->start());
    executor->started = true;
    gf_profiles_launch(executor);
    reset(executor);
    if (executor->binding->set_tracing != NULL && (options.tracing != GF_TRACE_NOTHING || traced))
        executor->binding->set_tracing(options.tracing);

    gf_order_publish(&executor->set_up);
    gf_preempt_active = options.tracing != GF_TRACE_NOTHING || options.places != NULL;
    gf_lanes_run(executor);
    gf_preempt_active = false;
    gf_order_observe(&executor->wound_up);
    gf_show_accesses();
}
