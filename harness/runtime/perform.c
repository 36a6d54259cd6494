/* One action of one session, on its thread. */
#include "harness/runtime/state.h"

static void read_settings(gf_thread *lane, const gf_step *step, void *session)
{
    gf_executor *executor = lane->executor;
    lane->guards_environment =
        step->route == GF_ROUTE_SCOPE && !executor->policy->writes_environment;
    gf_environment_note(lane);
    GF_CALL_TARGET(
        executor->target->settings(session, &executor->profiles[step->profile], step->route));
    gf_environment_compare(lane);
    lane->guards_environment = false;
}

static void run_step(gf_thread *lane, void *session)
{
    gf_executor *executor = lane->executor;
    const gf_target *target = executor->target;
    const gf_step *step = &executor->scenario->steps.items[lane->step];
    gf_flight *flight = &executor->flights[lane->step];
    switch (step->kind) {
    case GF_STEP_RESOLVE:
        GF_CALL_TARGET(target->resolve(session, &step->grant));
        break;
    case GF_STEP_LOOKUP:
        GF_CALL_TARGET(target->lookup(session));
        break;
    case GF_STEP_OFFER:
        GF_CALL_TARGET(target->offer(session, &step->grant));
        break;
    case GF_STEP_EXECUTE:
        GF_CALL_TARGET(target->execute(session, &flight->execution));
        break;
    case GF_STEP_DELEGATE:
        GF_CALL_TARGET(target->delegate(session, &flight->execution));
        break;
    case GF_STEP_SETTINGS:
        read_settings(lane, step, session);
        break;
    default: /* the plan deals with the others */
        break;
    }
    flight->ended = true;
}

static void open_session(gf_executor *executor, unsigned index)
{
    gf_session *session = &executor->sessions[index];
    gf_word_for_session(session->id, executor->serial, index);
    session->handle = session->id;
    if (executor->target->open_session != NULL)
        GF_CALL_TARGET(session->handle = executor->target->open_session(session->id));
}

void gf_lane_perform(gf_thread *lane)
{
    gf_executor *executor = lane->executor;
    const gf_target *target = executor->target;
    gf_session *session = &executor->sessions[lane->session];
    /* A pool orders a task after the gateway's start and after the same session's last task, and
     * promises nothing about other sessions. */
    gf_order_observe(&executor->set_up);
    gf_order_observe(session);
    if (lane->action == GF_ACTION_OPEN)
        open_session(executor, lane->session);
    else if (lane->action == GF_ACTION_BEGIN_TURN)
        GF_CALL_TARGET(target->begin_turn(session->handle));
    else if (lane->action == GF_ACTION_STEP)
        run_step(lane, session->handle);
    else if (lane->action == GF_ACTION_END_TURN)
        GF_CALL_TARGET(target->end_turn(session->handle));
    else
        GF_CALL_TARGET(target->close_session(session->handle));
    gf_order_publish(session);
    gf_order_publish(&executor->wound_up);
}

static void perform_as(gf_thread *lane, gf_action action)
{
    lane->action = action;
    gf_lane_perform(lane);
}

void gf_lane_run_freely(gf_thread *lane)
{
    gf_executor *executor = lane->executor;
    const gf_scenario *scenario = executor->scenario;
    for (unsigned i = 0; i < scenario->steps.count && executor->buffer->ending == GF_ENDED_WELL;
         i++) {
        const gf_step *step = &scenario->steps.items[i];
        gf_session *session = &executor->sessions[step->session];
        if (lane != &executor->lanes[step->thread])
            continue;
        lane->session = step->session;
        lane->step = session->step = i;
        session->thread = step->thread;
        executor->buffer->beat++;
        perform_as(lane, session->open ? GF_ACTION_STEP : GF_ACTION_OPEN);
        if (session->open)
            continue;
        session->open = true;
        lane->turn = (int)step->session;
        if (executor->target->begin_turn != NULL)
            perform_as(lane, GF_ACTION_BEGIN_TURN);
        perform_as(lane, GF_ACTION_STEP);
    }
}
