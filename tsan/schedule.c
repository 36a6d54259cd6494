#include "tsan/schedule.h"

#include <string.h>

/* Hits count from where the part began, or from the point `after` if it was paused there. */
static gf_pause pause_at(const gf_traced_schedule *from, int point, int after)
{
    const gf_point *points = from->conflicts->points.items;
    const gf_site_text *spot = gf_worker_site(from->worker, points[point].site);
    unsigned hit = 0;
    for (int i = point; i > after && points[i].part == points[point].part; i--)
        hit += gf_worker_site(from->worker, points[i].site)->place == spot->place;
    return (gf_pause){hit, spot->file, spot->function, spot->text};
}

static void begin(const gf_traced_schedule *from, gf_scenario *result)
{
    memcpy(result->profiles, from->scenario->profiles, sizeof result->profiles);
    result->copy_launch_keys = from->scenario->copy_launch_keys;
}

static gf_step resume_of(const gf_step *step)
{
    return (gf_step){&gf_step_resume, step->session, .thread = step->thread};
}

/* Marks the other part, and those before it that it cannot run without. */
static bool mark_needed(const gf_step *steps, const gf_move *move, bool *needed)
{
    uint32_t sessions = 0, threads = 0;
    for (unsigned i = move->other + 1; i-- > move->part;) {
        if (steps[i].type == &gf_step_wait) /* nothing crosses one */
            return false;
        needed[i] = i == move->other || (sessions >> steps[i].session & 1) != 0 ||
                    (threads >> steps[i].thread & 1) != 0;
        sessions |= (uint32_t)needed[i] << steps[i].session;
        threads |= (uint32_t)needed[i] << steps[i].thread;
    }
    return !needed[move->part];
}

bool gf_schedule_move(const gf_traced_schedule *from, const gf_move *move, gf_scenario *result)
{
    const gf_step *steps = from->scenario->steps.items;
    size_t count = from->scenario->steps.count;
    bool needed[GF_STEPS_MAX] = {0};
    if (count == GF_STEPS_MAX || !mark_needed(steps, move, needed))
        return false;
    begin(from, result);
    for (unsigned i = 0; i < move->part; i++)
        GF_PUSH(&result->steps, steps[i]);
    gf_step rest = steps[move->part];
    if (move->point != GF_BEFORE_PART) {
        rest.pause = pause_at(from, move->point, -1);
        GF_PUSH(&result->steps, rest);
        rest = resume_of(&rest);
    }
    for (unsigned i = move->part + 1; i <= move->other; i++)
        if (needed[i])
            GF_PUSH(&result->steps, steps[i]);
    GF_PUSH(&result->steps, rest);
    for (unsigned i = move->part + 1; i < count; i++)
        if (!needed[i])
            GF_PUSH(&result->steps, steps[i]);
    return true;
}

typedef struct runner {
    size_t step; /* its next, or the one that it is paused in */
    int paused_at;
    int64_t priority;
} runner;

typedef struct race {
    const gf_scenario *scenario;
    runner runners[GF_SESSIONS_MAX];
} race;

static size_t next_step(const gf_scenario *scenario, unsigned session, size_t start)
{
    while (start < scenario->steps.count && scenario->steps.items[start].session != session)
        start++;
    return start;
}

/* A thread takes its steps in the order of the original, and no step crosses a wait. */
static bool can_run(const race *self, unsigned session)
{
    const gf_step *steps = self->scenario->steps.items;
    size_t step = self->runners[session].step;
    for (size_t i = 0; step < self->scenario->steps.count && i < step; i++)
        if ((steps[i].thread == steps[step].thread || steps[i].seconds || steps[step].seconds) &&
            self->runners[steps[i].session].step <= i)
            return false;
    return step < self->scenario->steps.count;
}

static runner *choose(race *self)
{
    runner *best = NULL;
    for (unsigned i = 0; i < GF_SESSIONS_MAX; i++)
        if (can_run(self, i) && (best == NULL || self->runners[i].priority > best->priority))
            best = &self->runners[i];
    return best;
}

static void draw_priorities(race *self, gf_random *random)
{
    for (unsigned i = 0; i < GF_SESSIONS_MAX; i++)
        self->runners[i].priority = (int64_t)(gf_random_next(random) >> 1);
}

static int next_cut(const gf_conflicts *conflicts, const int *cuts, size_t count, const runner *who)
{
    for (size_t i = 0; i < count; i++)
        if (cuts[i] > who->paused_at && conflicts->points.items[cuts[i]].part == who->step)
            return cuts[i];
    return -1;
}

void gf_schedule_sample(const gf_traced_schedule *from, const int *cuts, size_t cut_count,
                        gf_choice choice, gf_random *random, gf_scenario *result)
{
    const gf_scenario *scenario = from->scenario;
    race self = {.scenario = scenario};
    for (unsigned i = 0; i < GF_SESSIONS_MAX; i++)
        self.runners[i] = (runner){next_step(scenario, i, 0), .paused_at = -1};
    draw_priorities(&self, random);
    if (cut_count > GF_STEPS_MAX - scenario->steps.count)
        cut_count = GF_STEPS_MAX - scenario->steps.count;
    begin(from, result);
    for (runner *who; (who = choose(&self)) != NULL;) {
        const gf_step *own = &scenario->steps.items[who->step];
        gf_step step = who->paused_at >= 0 ? resume_of(own) : *own;
        int cut = next_cut(from->conflicts, cuts, cut_count, who);
        if (cut >= 0)
            step.pause = pause_at(from, cut, who->paused_at);
        else
            who->step = next_step(scenario, own->session, who->step + 1);
        GF_PUSH(&result->steps, step);
        who->paused_at = cut;
        if (choice == GF_AT_RANDOM)
            draw_priorities(&self, random);
        if (cut >= 0)
            who->priority = -(int64_t)result->steps.count;
    }
}

size_t gf_schedule_pick(const gf_conflicts *conflicts, bool contested, gf_random *random, int *cuts,
                        size_t count)
{
    size_t left = 0, picked = 0;
    for (size_t i = 0; i < conflicts->points.count; i++)
        left += !contested || conflicts->points.items[i].contested;
    for (size_t i = 0; picked < count && left > 0; i++) {
        if (contested && !conflicts->points.items[i].contested)
            continue;
        if (gf_random_below(random, left--) < count - picked)
            cuts[picked++] = (int)i;
    }
    return picked;
}
