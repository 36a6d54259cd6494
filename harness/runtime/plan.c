/* Which thread does what next. Sessions are opened, and turns begun and ended, as the steps need.
 * All of it runs under the executor's latch. */
#include "harness/runtime/state.h"

static gf_thread *assign(gf_executor *executor, gf_action action, unsigned index)
{
    const gf_session *session = &executor->sessions[index];
    gf_thread *lane = &executor->lanes[session->thread];
    lane->action = action;
    lane->session = index;
    lane->step = session->step;
    lane->part = GF_NO_PART;
    lane->hits_left = 0;
    return lane;
}

/* This and the next return NULL if the target has no function to call for it. */
static gf_thread *end_turn(gf_executor *executor, gf_thread *lane)
{
    int session = lane->turn;
    lane->turn = -1;
    if (session < 0 || executor->target->end_turn == NULL)
        return NULL;
    return assign(executor, GF_ACTION_END_TURN, (unsigned)session);
}

static gf_thread *close_session(gf_executor *executor, unsigned index)
{
    executor->sessions[index].open = false;
    return executor->target->close_session ? assign(executor, GF_ACTION_CLOSE, index) : NULL;
}

/* Lets the lane run under the scenario's next step, up to that one's pause. */
static gf_thread *take_part(gf_executor *executor, gf_thread *lane)
{
    size_t part = executor->next++;
    const uint32_t *places = executor->options.places;
    lane->part = (unsigned)part;
    lane->hits_left = places ? executor->scenario->steps.items[part].pause.hit : 0;
    lane->place = places ? places[part] : 0;
    return lane;
}

static gf_thread *resume_unasked(gf_thread *lane)
{
    if (lane != NULL)
        lane->part = GF_NO_PART;
    return lane;
}

static gf_thread *begin_step(gf_executor *executor, const gf_step *step)
{
    if (gf_step_sends(step))
        gf_requests_prepare(executor, step, &executor->flights[executor->next]);
    return take_part(executor, assign(executor, GF_ACTION_STEP, step->session));
}

/* The step's thread is free, and no other session's turn is open on it. */
static gf_thread *enter(gf_executor *executor, const gf_step *step)
{
    gf_session *session = &executor->sessions[step->session];
    gf_thread *lane = &executor->lanes[step->thread];
    session->thread = step->thread;
    session->step = (unsigned)executor->next;
    if (!session->open) {
        session->open = true;
        return assign(executor, GF_ACTION_OPEN, step->session);
    }
    if (step->kind == GF_STEP_END_TURN || step->kind == GF_STEP_CLOSE) {
        if (lane->turn >= 0)
            return end_turn(executor, lane);
        executor->next++;
        return step->kind == GF_STEP_CLOSE ? close_session(executor, step->session) : NULL;
    }
    if (lane->turn >= 0)
        return begin_step(executor, step);
    lane->turn = (int)step->session;
    return executor->target->begin_turn ? assign(executor, GF_ACTION_BEGIN_TURN, step->session)
                                        : NULL;
}

/* The next thing that the next step needs, or that step. NULL: ask again. */
static gf_thread *approach(gf_executor *executor, const gf_step *step)
{
    gf_thread *lane = &executor->lanes[step->thread];
    gf_thread *former = &executor->lanes[executor->sessions[step->session].thread];
    int own = (int)step->session;
    if (former->state == GF_LANE_PAUSED && former->session == step->session)
        return step->kind == GF_STEP_RESUME ? take_part(executor, former) : resume_unasked(former);
    if (step->kind == GF_STEP_RESUME) {
        executor->next++;
        return NULL;
    }
    if (lane->state == GF_LANE_PAUSED)
        return resume_unasked(lane);
    if (former != lane && former->turn == own)
        return end_turn(executor, former);
    if (lane->turn >= 0 && lane->turn != own)
        return end_turn(executor, lane);
    return enter(executor, step);
}

gf_thread *gf_plan_oldest_paused(gf_executor *executor)
{
    gf_thread *oldest = NULL;
    for (gf_thread *lane = executor->lanes; lane < executor->lanes + GF_THREADS_MAX; lane++)
        if (lane->state == GF_LANE_PAUSED && (oldest == NULL || lane->step < oldest->step))
            oldest = lane;
    return oldest;
}

static gf_thread *wind_up(gf_executor *executor)
{
    gf_thread *lane = executor->suspended ? resume_unasked(gf_plan_oldest_paused(executor)) : NULL;
    for (unsigned i = 0; lane == NULL && i < GF_THREADS_MAX; i++)
        lane = end_turn(executor, &executor->lanes[i]);
    for (unsigned i = 0; lane == NULL && i < GF_SESSIONS_MAX; i++)
        if (executor->sessions[i].open)
            lane = close_session(executor, i);
    return lane;
}

static bool any_is_blocked(const gf_executor *executor)
{
    for (size_t i = 0; executor->suspended > 0 && i < GF_THREADS_MAX; i++)
        if (executor->lanes[i].state == GF_LANE_BLOCKED)
            return true;
    return false;
}

gf_thread *gf_plan_next(gf_executor *executor)
{
    const gf_scenario *scenario = executor->scenario;
    gf_thread *lane = NULL;
    if (executor->buffer->ending != GF_ENDED_WELL)
        return NULL;
    if (any_is_blocked(executor)) {
        lane = gf_locks_next(executor);
        if (lane != NULL && lane->state == GF_LANE_IDLE)
            return end_turn(executor, lane);
        return lane != NULL && lane->state == GF_LANE_PAUSED ? resume_unasked(lane) : lane;
    }
    while (lane == NULL && executor->next < scenario->steps.count)
        lane = approach(executor, &scenario->steps.items[executor->next]);
    return lane ? lane : wind_up(executor);
}
