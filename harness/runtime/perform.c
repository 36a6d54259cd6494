#include "harness/runtime/perform.h"

static void resolve(const gf_step_call *call)
{
    call->adapter->resolve(call->session, &call->step->grant);
}

static void lookup(const gf_step_call *call)
{
    call->adapter->lookup(call->session);
}

static void offer(const gf_step_call *call)
{
    call->adapter->offer(call->session, &call->step->grant);
}

static void execute(const gf_step_call *call)
{
    call->adapter->execute(call->session, call->execution);
}

static void delegate(const gf_step_call *call)
{
    call->adapter->delegate(call->session, call->execution);
}

static void settings(const gf_step_call *call)
{
    call->adapter->settings(call->session, call->profile, call->step->route);
}

void gf_step_perform(const gf_step_call *call)
{
    static void (*const functions[])(const gf_step_call *) = {
        [GF_STEP_RESOLVE] = resolve, [GF_STEP_LOOKUP] = lookup,     [GF_STEP_OFFER] = offer,
        [GF_STEP_EXECUTE] = execute, [GF_STEP_DELEGATE] = delegate, [GF_STEP_SETTINGS] = settings,
    };
    gf_step_kind kind = call->step->kind;
    if (kind < GF_COUNT(functions) && functions[kind] != NULL)
        functions[kind](call);
}

bool gf_step_reads_settings(const gf_step *step)
{
    return step->kind == GF_STEP_SETTINGS;
}

bool gf_step_ends_turn(const gf_step *step)
{
    return step->kind == GF_STEP_END_TURN || gf_step_closes_session(step);
}

bool gf_step_closes_session(const gf_step *step)
{
    return step->kind == GF_STEP_CLOSE;
}

bool gf_step_resumes(const gf_step *step)
{
    return step->kind == GF_STEP_RESUME;
}
