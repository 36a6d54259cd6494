/* Which thread does what next. Sessions are opened, and turns begun and ended, as the steps need.
 */
#include "harness/execute/state.h"

static gf_lane *assign(gf_executor *executor, gf_action action, unsigned index)
{
    const gf_session *session = &executor->sessions[index];
    gf_lane *lane = &executor->lanes[session->thread];
    lane->action = action;
    lane->session = index;
    lane->step = session->step;
    return lane;
}

/* This and the next return NULL if the target has no function to call for it. */
static gf_lane *end_turn(gf_executor *executor, gf_lane *lane)
{
    int session = lane->turn;
    lane->turn = -1;
    if (session < 0 || executor->target->end_turn == NULL)
        return NULL;
    return assign(executor, GF_ACTION_END_TURN, (unsigned)session);
}

static gf_lane *close_session(gf_executor *executor, unsigned index)
{
    executor->sessions[index].open = false;
    return executor->target->close_session ? assign(executor, GF_ACTION_CLOSE, index) : NULL;
}

static gf_lane *begin_step(gf_executor *executor, const gf_step *step)
{
    gf_flight *flight = &executor->flights[executor->next++];
    if (gf_step_sends(step))
        gf_requests_prepare(executor, step, flight);
    return assign(executor, GF_ACTION_STEP, step->session);
}

/* The next thing that the next step needs, or that step. NULL: ask again. */
static gf_lane *approach(gf_executor *executor, const gf_step *step)
{
    gf_session *session = &executor->sessions[step->session];
    gf_lane *lane = &executor->lanes[step->thread], *former = &executor->lanes[session->thread];
    int own = (int)step->session;
    if (step->kind == GF_STEP_RESUME) {
        executor->next++;
        return NULL;
    }
    if (former != lane && former->turn == own)
        return end_turn(executor, former);
    if (lane->turn >= 0 && lane->turn != own)
        return end_turn(executor, lane);

    session->thread = step->thread;
    session->step = (unsigned)executor->next;
    if (!session->open) {
        session->open = true;
        return assign(executor, GF_ACTION_OPEN, step->session);
    }
    if (step->kind == GF_STEP_END_TURN || step->kind == GF_STEP_CLOSE) {
        if (lane->turn == own)
            return end_turn(executor, lane);
        executor->next++;
        return step->kind == GF_STEP_CLOSE ? close_session(executor, step->session) : NULL;
    }
    if (lane->turn != own) {
        lane->turn = own;
        return executor->target->begin_turn ? assign(executor, GF_ACTION_BEGIN_TURN, step->session)
                                            : NULL;
    }
    return begin_step(executor, step);
}

static gf_lane *wind_up(gf_executor *executor)
{
    gf_lane *lane = NULL;
    for (unsigned i = 0; lane == NULL && i < GF_THREADS_MAX; i++)
        lane = end_turn(executor, &executor->lanes[i]);
    for (unsigned i = 0; lane == NULL && i < GF_SESSIONS_MAX; i++)
        if (executor->sessions[i].open)
            lane = close_session(executor, i);
    return lane;
}

gf_lane *gf_plan_next(gf_executor *executor)
{
    const gf_scenario *scenario = executor->scenario;
    gf_lane *lane = NULL;
    if (executor->tape->ending != GF_ENDED_WELL)
        return NULL;
    while (lane == NULL && executor->next < scenario->steps.count)
        lane = approach(executor, &scenario->steps.items[executor->next]);
    return lane ? lane : wind_up(executor);
}
