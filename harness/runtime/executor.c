#include "harness/runtime/executor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/runtime/annotations.h"
#include "harness/runtime/comparisons.h"
#include "harness/runtime/context.h"
#include "harness/runtime/late_handlers.h"
#include "harness/runtime/preempt.h"
#include "harness/runtime/profiles.h"
#include "harness/runtime/repetitions.h"

typedef struct adapter_session {
    char id[GF_CALLER_SIZE];
    void *handle;
    gf_crowd crowd;
} adapter_session;

struct gf_executor {
    const gf_binding *binding;
    char *folder;
    pid_t thread_id;          /* of the caller of gf_executor_run() */
    char prepared, completed; /* keys for gf_order_publish() */
    gf_profiles profiles;
    adapter_session sessions[GF_SESSIONS_MAX];
    gf_context context;
};

static void perform_guarded(gf_context *context, const gf_thread *thread, const gf_step_call *call)
{
    gf_environment_guard guard = {context->buffer, thread->step,
                                  .scope = gf_context_scope(context, thread->step)};
    context->guards[thread->index] = &guard;
    if (gf_context_guard(context) != NULL)
        gf_environment_note(&guard);
    GF_CALL_TARGET(call->step->type->call(call));
    if (gf_context_guard(context) != NULL)
        gf_environment_compare(&guard);
    context->guards[thread->index] = NULL;
    gf_environment_guard_clear(&guard);
}

static void perform_step(gf_executor *executor, const gf_thread *thread, void *session)
{
    gf_context *context = &executor->context;
    const gf_step *step = &context->scenario->steps.items[thread->step];
    gf_step_call call = {executor->binding->target,
                         session,
                         step,
                         gf_requests_execution(context->requests, thread->step),
                         &executor->profiles.items[step->profile],
                         context->policy};
    gf_repetitions_take(context, thread->step, &call, &executor->sessions[thread->session].crowd);
    if (step->type == &gf_step_wait)
        GF_CALL_TARGET(executor->binding->wait(step->seconds));
    else if (gf_step_reads_settings(step) && step->route == GF_ROUTE_SCOPE &&
             !context->policy->writes_environment)
        perform_guarded(context, thread, &call);
    else
        GF_CALL_TARGET(step->type->call(&call));
    gf_late_handlers_await(context, thread->step);
    gf_requests_end_step(context->requests, thread->step);
}

static void open_session(gf_executor *executor, unsigned index)
{
    const gf_target *adapter = executor->binding->target;
    adapter_session *session = &executor->sessions[index];
    memcpy(session->id, gf_requests_callers(executor->context.requests)->names[index],
           sizeof session->id);
    session->handle = session->id;
    if (adapter->open_session != NULL)
        GF_CALL_TARGET(session->handle = adapter->open_session(session->id));
}

static void perform_action(void *argument, const gf_thread *thread)
{
    gf_executor *executor = argument;
    const gf_target *adapter = executor->binding->target;
    adapter_session *session = &executor->sessions[thread->session];
    /* A gateway's pool orders a task after the gateway's start and after the same session's last
     * task, and promises nothing about other sessions. */
    gf_order_observe(&executor->prepared);
    gf_order_observe(session);
    if (thread->action == GF_ACTION_OPEN)
        open_session(executor, thread->session);
    else if (thread->action == GF_ACTION_BEGIN_TURN)
        GF_CALL_TARGET(adapter->begin_turn(session->handle));
    else if (thread->action == GF_ACTION_STEP)
        perform_step(executor, thread, session->handle);
    else if (thread->action == GF_ACTION_END_TURN)
        GF_CALL_TARGET(adapter->end_turn(session->handle));
    else
        GF_CALL_TARGET(adapter->close_session(session->handle));
    if (thread->action == GF_ACTION_CLOSE)
        gf_crowd_end(&session->crowd, adapter, executor->context.buffer);
    gf_order_publish(session);
    gf_order_publish(&executor->completed);
}

static void export_variable(const gf_binding *binding, const char *name, const char *value)
{
    if (binding->set_variable != NULL)
        binding->set_variable(name, value);
    else
        setenv(name, value, 1);
}

static void export_variables(const gf_binding *binding, const gf_policy *policy)
{
    for (const gf_key *key = policy->keys; key < policy->keys + policy->key_count; key++)
        if (key->variable != NULL && key->exported != NULL)
            export_variable(binding, key->variable, key->exported);
    for (unsigned i = 0; i < policy->secrets.count; i++) {
        char mark[GF_MARK_SIZE];
        gf_mark_secret(mark, i);
        export_variable(binding, policy->secrets.items[i], mark);
    }
}

gf_executor *gf_executor_new(const gf_binding *binding, const gf_policy *policy,
                             const char *scratch, gf_event_buffer *buffer)
{
    gf_executor *executor = gf_alloc(1, sizeof *executor);
    executor->binding = binding;
    executor->folder = gf_format("%s/run", scratch);
    executor->profiles = (gf_profiles){binding->target, policy, executor->folder, .buffer = buffer};
    executor->context = (gf_context){
        .policy = policy,
        .scratch = scratch,
        .buffer = buffer,
        .requests = gf_requests_new(policy, executor->folder, buffer),
        .scheduler = gf_scheduler_new(binding->target, buffer, perform_action, executor),
    };
    export_variables(binding, policy);
    gf_context_set_current(&executor->context);
    return executor;
}

void gf_executor_tidy(const gf_executor *executor)
{
    gf_folder_remove(executor->folder);
}

void gf_executor_free(gf_executor *executor)
{
    if (executor == NULL)
        return;
    /* First, since a thread's destructors may still record something. */
    gf_scheduler_end_threads(executor->context.scheduler);
    gf_context_set_current(NULL);
    gf_scheduler_free(executor->context.scheduler);
    gf_requests_free(executor->context.requests);
    gf_profiles_clear(&executor->profiles);
    gf_executor_tidy(executor);
    free(executor->folder);
    free(executor);
}

static void start(gf_executor *executor)
{
    const gf_target *adapter = executor->binding->target;
    executor->context.buffer->thread = executor->thread_id = gettid();
    gf_scheduler_start(executor->context.scheduler);
    if (adapter->start != NULL)
        GF_CALL_TARGET(adapter->start());
    executor->context.started = true;
}

static void prepare(gf_context *context, const gf_scenario *scenario)
{
    context->serial++;
    context->served = 0;
    if (!context->policy->threads_reused)
        gf_scheduler_end_threads(context->scheduler);
    for (size_t i = 0; i < scenario->steps.count; i++) {
        const gf_step *step = &scenario->steps.items[i];
        context->steps[i].session = step->session;
        context->steps[i].profile = gf_step_reads_settings(step) ? (int)step->profile : -1;
    }
    gf_requests_prepare(context->requests, scenario, context->serial, &context->options);
    gf_scheduler_prepare(context->scheduler, scenario, context->options);
}

void gf_executor_run(gf_executor *executor, const gf_scenario *scenario, gf_run_options options)
{
    gf_context *context = &executor->context;
    bool traces = options.tracing != GF_TRACE_NOTHING;
    bool traced = context->options.tracing != GF_TRACE_NOTHING;
    gf_hide_accesses();
    gf_buffer_rewind(context->buffer);

    if (options.patience_ms == 0)
        options.patience_ms = options.confirming ? GF_CONFIRMING_PATIENCE_MS : GF_PATIENCE_MS;
    context->options = options;
    context->scenario = scenario;
    if (!context->started)
        start(executor);
    context->buffer->thread = executor->thread_id;
    gf_profiles_launch(&executor->profiles, scenario);
    prepare(context, scenario);
    if (executor->binding->set_tracing != NULL && (traces || traced))
        executor->binding->set_tracing(options.tracing);

    gf_order_publish(&executor->prepared);
    gf_preempt_active = traces || options.places != NULL;
    gf_comparisons_trace(options.compares ? context->buffer : NULL);
    gf_scheduler_run(context->scheduler);
    gf_comparisons_trace(NULL);
    gf_preempt_active = false;
    gf_order_observe(&executor->completed);
    /* Without `close_session` no session is ever closed, and its crowd has only its memory to give
     * back. */
    for (size_t i = 0; executor->binding->target->close_session == NULL && i < GF_SESSIONS_MAX; i++)
        gf_crowd_end(&executor->sessions[i].crowd, executor->binding->target, context->buffer);
    gf_show_accesses();
}
