#include "harness/runtime/repetitions.h"

#include <stdlib.h>
#include <string.h>

#include "harness/model/repeat.h"
#include "harness/runtime/annotations.h"

static void call_if_present(void (*function)(void *), void *session)
{
    if (function != NULL)
        GF_CALL_TARGET(function(session));
}

/* Its id and its credential are marked as if they were an earlier scenario's. */
static void take_as_newcomer(gf_context *context, gf_step_call call, gf_crowd *crowd)
{
    enum { FAR_AWAY = 1 << 23 };
    const gf_target *adapter = call.target;
    char *id = gf_arena_alloc(&crowd->ids, 2, GF_MARK_SIZE), *credential = id + GF_MARK_SIZE;
    unsigned number = context->newcomers++;
    gf_mark_session(id, FAR_AWAY + number / GF_SESSIONS_MAX, number % GF_SESSIONS_MAX);
    gf_mark_credential(credential, FAR_AWAY + number / GF_SESSIONS_MAX, number % GF_SESSIONS_MAX);
    call.execution->credential = credential;
    call.session = id;
    if (adapter->open_session != NULL)
        GF_CALL_TARGET(call.session = adapter->open_session(id));
    call_if_present(adapter->begin_turn, call.session);
    GF_CALL_TARGET(call.step->type->call(&call));
    call_if_present(adapter->end_turn, call.session);
    if (call.step->repeat.fresh == GF_FRESH_OPEN_SESSIONS)
        GF_PUSH(&crowd->sessions, call.session);
    else
        call_if_present(adapter->close_session, call.session);
}

static void take_each(gf_context *context, gf_step_call call, gf_crowd *crowd)
{
    const gf_execution execution = *call.execution;
    const gf_names own = call.step->grant.names;
    gf_step step = *call.step;
    gf_fresh_pool pool = gf_repeat_pool(&step, context->policy);
    char spare[GF_FRESH_NAME_SIZE];
    gf_bytes *names = step.grant.names.items = gf_alloc(own.count + GF_POOL_MAX + 1, sizeof *names);
    for (size_t i = 0; i < own.count; i++)
        names[i] = own.items[i];
    call.step = &step;
    for (unsigned n = 1; n <= step.repeat.times && context->buffer->ending == GF_ENDED_WELL; n++) {
        step.grant.names.count = own.count + gf_repeat_names(&pool, n, names + own.count, spare);
        call.execution->grant = step.grant;
        if (step.repeat.fresh >= GF_FRESH_SESSIONS)
            take_as_newcomer(context, call, crowd);
        else
            GF_CALL_TARGET(step.type->call(&call));
        *call.execution = execution;
        context->buffer->progress++;
    }
    free(names);
}

void gf_repetitions_take(gf_context *context, unsigned step, const gf_step_call *call,
                         gf_crowd *crowd)
{
    if (call->step->repeat.times == 0)
        return;
    bool others = call->step->repeat.fresh >= GF_FRESH_SESSIONS;
    context->buffer->muted[step] = true;
    gf_requests_end_step(context->requests, step);
    call_if_present(others ? call->target->end_turn : NULL, call->session);
    take_each(context, *call, crowd);
    call_if_present(others ? call->target->begin_turn : NULL, call->session);
    gf_requests_reopen_step(context->requests, step);
    context->buffer->muted[step] = false;
}

void gf_crowd_end(gf_crowd *crowd, const gf_target *adapter, gf_event_buffer *buffer)
{
    for (size_t i = 0; i < crowd->sessions.count; i++, buffer->progress++)
        call_if_present(adapter->close_session, crowd->sessions.items[i]);
    free(crowd->sessions.items);
    gf_arena_clear(&crowd->ids);
    *crowd = (gf_crowd){0};
}
