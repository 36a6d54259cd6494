#include "harness/runtime/planner.h"

#include "harness/model/access.h"

static gf_thread *assign(gf_planner *planner, gf_thread_action action, unsigned index)
{
    const gf_placed_session *session = &planner->placement->sessions[index];
    gf_thread *thread = &planner->placement->threads[session->thread];
    thread->action = action;
    thread->session = index;
    thread->step = session->step;
    thread->part = GF_NO_PART;
    thread->hits_left = 0;
    return thread;
}

/* This and the next two return NULL if there is no function of the target to call for it. */
static gf_thread *begin_turn(gf_planner *planner, gf_thread *thread, unsigned session)
{
    bool begins = thread->turn < 0 && planner->adapter->begin_turn != NULL;
    thread->turn = (int)session;
    return begins ? assign(planner, GF_ACTION_BEGIN_TURN, session) : NULL;
}

static gf_thread *end_turn(gf_planner *planner, gf_thread *thread)
{
    int session = thread->turn;
    thread->turn = -1;
    if (session < 0 || planner->adapter->end_turn == NULL)
        return NULL;
    return assign(planner, GF_ACTION_END_TURN, (unsigned)session);
}

static gf_thread *close_session(gf_planner *planner, unsigned index)
{
    planner->placement->sessions[index].open = false;
    return planner->adapter->close_session ? assign(planner, GF_ACTION_CLOSE, index) : NULL;
}

/* Lets the thread run under the scenario's next step, up to that one's pause. */
static gf_thread *take_part(gf_planner *planner, gf_thread *thread)
{
    size_t part = planner->next++;
    const uint32_t *places = planner->places;
    thread->part = (unsigned)part;
    thread->hits_left = places ? planner->scenario->steps.items[part].pause.hit : 0;
    thread->place = places ? places[part] : 0;
    return thread;
}

/* Lets a paused thread finish its step, though no step of the scenario resumes it. */
static gf_thread *finish_paused(gf_thread *thread)
{
    if (thread != NULL)
        thread->part = GF_NO_PART;
    return thread;
}

/* For a step that is one call of the life cycle. `thread` is NULL if there is no call to make. */
static gf_thread *take_call(gf_planner *planner, gf_thread *thread)
{
    if (thread != NULL)
        return take_part(planner, thread);
    planner->next++;
    return NULL;
}

/* The step's thread is free, and no other session's turn is open on it. */
static gf_thread *enter(gf_planner *planner, const gf_step *step)
{
    gf_placed_session *session = &planner->placement->sessions[step->session];
    gf_thread *thread = &planner->placement->threads[step->thread];
    session->thread = step->thread;
    session->step = (unsigned)planner->next;
    if (!session->open) {
        session->open = true;
        assign(planner, GF_ACTION_OPEN, step->session);
        return step->type == &gf_step_open_session ? take_part(planner, thread) : thread;
    }
    if (step->type == &gf_step_open_session)
        return take_call(planner, NULL);
    if (step->type == &gf_step_end_turn)
        return take_call(planner, end_turn(planner, thread));
    if (step->type == &gf_step_close)
        return thread->turn >= 0 ? end_turn(planner, thread)
                                 : take_call(planner, close_session(planner, step->session));
    if (step->type == &gf_step_begin_turn)
        return take_call(planner, begin_turn(planner, thread, step->session));
    return thread->turn >= 0 ? take_part(planner, assign(planner, GF_ACTION_STEP, step->session))
                             : begin_turn(planner, thread, step->session);
}

/* The next thing that the next step needs, or that step. NULL: call it again. */
static gf_thread *approach(gf_planner *planner, const gf_step *step)
{
    gf_thread *thread = &planner->placement->threads[step->thread];
    gf_thread *former =
        &planner->placement->threads[planner->placement->sessions[step->session].thread];
    int own = (int)step->session;
    if (former->state == GF_THREAD_PAUSED && former->session == step->session)
        return step->type == &gf_step_resume ? take_part(planner, former) : finish_paused(former);
    if (step->type == &gf_step_resume) {
        planner->next++;
        return NULL;
    }
    if (thread->state == GF_THREAD_PAUSED)
        return finish_paused(thread);
    if (former != thread && former->turn == own)
        return end_turn(planner, former);
    if (thread->turn >= 0 && thread->turn != own)
        return end_turn(planner, thread);
    return enter(planner, step);
}

static gf_thread *finish_scenario(gf_planner *planner)
{
    gf_placement *placement = planner->placement;
    gf_thread *thread = finish_paused(gf_placement_oldest_paused(placement));
    for (unsigned i = 0; thread == NULL && i < GF_THREADS_MAX; i++)
        thread = end_turn(planner, &placement->threads[i]);
    for (unsigned i = 0; thread == NULL && i < GF_SESSIONS_MAX; i++)
        if (placement->sessions[i].open)
            thread = close_session(planner, i);
    return thread;
}

gf_thread *gf_planner_next(gf_planner *planner)
{
    const gf_scenario *scenario = planner->scenario;
    gf_thread *thread = NULL;
    while (thread == NULL && planner->next < scenario->steps.count)
        thread = approach(planner, &scenario->steps.items[planner->next]);
    return thread ? thread : finish_scenario(planner);
}

gf_thread *gf_planner_advance(gf_planner *planner, gf_thread *thread)
{
    if (thread->state == GF_THREAD_IDLE)
        return end_turn(planner, thread);
    return thread->state == GF_THREAD_PAUSED ? finish_paused(thread) : thread;
}

bool gf_planner_next_unscheduled(gf_planner *planner, gf_thread *thread, unsigned *from)
{
    const gf_scenario *scenario = planner->scenario;
    while (*from < scenario->steps.count && scenario->steps.items[*from].thread != thread->index)
        ++*from;
    if (*from == scenario->steps.count)
        return false;
    unsigned index = scenario->steps.items[*from].session;
    gf_placed_session *session = &planner->placement->sessions[index];
    gf_thread_action action = GF_ACTION_OPEN;
    if (session->open) {
        bool begins = thread->turn != (int)index && planner->adapter->begin_turn != NULL;
        action = begins ? GF_ACTION_BEGIN_TURN : GF_ACTION_STEP;
        thread->turn = (int)index;
    }
    *session = (gf_placed_session){true, thread->index, *from};
    *from += action == GF_ACTION_STEP;
    assign(planner, action, index);
    return true;
}
