#include "tsan/explorer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/triage/checker.h"

enum {
    QUICK_TRIES = 4,   /* of a move, in all, before it is no longer news */
    QUICK_MAX = 12,    /* in one scenario */
    WARM_UP = 24,      /* scenarios before any is searched thoroughly */
    PAIRS_WARM_UP = 6, /* and before any has a second preemption added */
    PAIRS_MAX = 4,     /* first preemptions in one scenario that get a second */
    THOROUGH_MAX = 150,
    SAMPLES = 16,
    DEPTH = 3, /* PCT's preemptions, at most */
};

static gf_probed probe(gf_explorer *explorer, const gf_scenario *schedule, gf_conflicts *conflicts)
{
    gf_probed outcome =
        explorer->over ? GF_PROBED_OVER : explorer->probe(explorer->context, schedule, conflicts);
    explorer->over = outcome == GF_PROBED_OVER;
    explorer->schedules += !explorer->over;
    return outcome;
}

/* The move that has been tried least, and among those the most promising; NULL if none is news. */
static const gf_move *freshest(const gf_explorer *explorer, const gf_conflicts *conflicts,
                               const gf_move **taken, size_t taken_count)
{
    const gf_move *best = NULL;
    unsigned best_cost = QUICK_TRIES * (GF_PROMISE_ANY + 1);
    for (const gf_move *move = conflicts->moves.items; move < GF_END(&conflicts->moves); move++) {
        unsigned cost =
            explorer->tries[move->signature % GF_SIGNATURES] * (GF_PROMISE_ANY + 1) + move->promise;
        for (size_t i = 0; cost < best_cost && i < taken_count; i++)
            cost = taken[i]->signature == move->signature ? best_cost : cost;
        if (cost < best_cost) {
            best = move;
            best_cost = cost;
        }
    }
    return best;
}

static void try_news(gf_explorer *explorer, const gf_traced_schedule *base)
{
    const gf_move *taken[QUICK_MAX];
    for (size_t count = 0; count < QUICK_MAX && !explorer->over; count++) {
        const gf_move *move = taken[count] = freshest(explorer, base->conflicts, taken, count);
        gf_scenario schedule = {0};
        if (move == NULL)
            return;
        if (gf_schedule_move(base, move, &schedule)) {
            explorer->tries[move->signature % GF_SIGNATURES]++;
            probe(explorer, &schedule, NULL);
        }
        gf_scenario_clear(&schedule);
    }
}

/* A first preemption alone has a `second` of 0. */
static uint8_t *pair_tries(gf_explorer *explorer, const gf_move *first, uint64_t second)
{
    return &explorer->pair_tries[gf_hash(first->signature, &second, sizeof second) %
                                 GF_PAIR_SIGNATURES];
}

/* Traces the schedule that `first` gives. Then the step that ran in its pause is preempted in turn,
 * wherever it conflicts with the rest of the paused one. */
static void try_seconds(gf_explorer *explorer, const gf_traced_schedule *base, const gf_move *first)
{
    gf_scenario paused = {0};
    gf_conflicts conflicts = {0};
    bool clean = gf_schedule_move(base, first, &paused) &&
                 probe(explorer, &paused, &conflicts) == GF_PROBED_CLEAN;
    const gf_move *moves = conflicts.moves.items;
    for (size_t i = 0, count = 0; clean && i < conflicts.moves.count && count < QUICK_MAX; i++) {
        uint8_t *tries = pair_tries(explorer, first, moves[i].signature);
        gf_scenario schedule = {0};
        if (moves[i].point == GF_BEFORE_PART || *tries >= *pair_tries(explorer, first, 0) ||
            paused.steps.items[moves[i].other].type != &gf_step_resume ||
            !gf_schedule_move(&(gf_traced_schedule){base->worker, &paused, &conflicts}, &moves[i],
                              &schedule))
            continue;
        *tries = *pair_tries(explorer, first, 0);
        probe(explorer, &schedule, NULL);
        gf_scenario_clear(&schedule);
        count++;
    }
    gf_conflicts_clear(&conflicts);
    gf_scenario_clear(&paused);
}

/* The preemption that has had a second added least often; NULL if none is news. */
static const gf_move *least_paired(gf_explorer *explorer, const gf_conflicts *conflicts)
{
    const gf_move *best = NULL;
    unsigned least = QUICK_TRIES;
    for (const gf_move *move = conflicts->moves.items; move < GF_END(&conflicts->moves); move++) {
        if (move->point != GF_BEFORE_PART && *pair_tries(explorer, move, 0) < least) {
            best = move;
            least = *pair_tries(explorer, move, 0);
        }
    }
    return best;
}

static void try_pairs(gf_explorer *explorer, const gf_traced_schedule *base, size_t most)
{
    const gf_move *first = NULL;
    for (; most > 0 && (first = least_paired(explorer, base->conflicts)) != NULL; most--) {
        ++*pair_tries(explorer, first, 0);
        try_seconds(explorer, base, first);
    }
}

static void sample(gf_explorer *explorer, const gf_traced_schedule *base, unsigned count)
{
    for (unsigned i = 0; i < count && !explorer->over; i++) {
        int cuts[DEPTH];
        /* Now and then anywhere: an access trace misses what libraries and unwatched files share.
         */
        bool contested = !gf_random_one_in(explorer->random, 4);
        size_t wanted = 1 + gf_random_below(explorer->random, DEPTH);
        size_t picked =
            gf_schedule_pick(base->conflicts, contested, explorer->random, cuts, wanted);
        gf_scenario schedule = {0};
        gf_schedule_sample(base, cuts, picked, GF_BY_PRIORITY, explorer->random, &schedule);
        probe(explorer, &schedule, NULL);
        gf_scenario_clear(&schedule);
    }
}

/* Schedules that have yet to run, by their number of preemptions. */
typedef struct frontier {
    GF_ARRAY(gf_scenario) levels[GF_PREEMPTIONS_MAX + 1];
    json_t *seen;
    size_t limit;
    bool whole;
} frontier;

/* Takes `schedule`. */
static void enqueue(frontier *self, unsigned level, gf_scenario *schedule)
{
    gf_digest digest = gf_scenario_digest(schedule);
    if (json_object_get(self->seen, digest.text) != NULL) {
        gf_scenario_clear(schedule);
        return;
    }
    json_object_set_new_nocheck(self->seen, digest.text, json_null());
    GF_PUSH(&self->levels[level], *schedule);
}

static void expand(frontier *self, const gf_traced_schedule *from, unsigned level)
{
    self->whole &= from->conflicts->whole;
    for (size_t i = 0; i < from->conflicts->moves.count; i++) {
        const gf_move *move = &from->conflicts->moves.items[i];
        unsigned next = level + (move->point != GF_BEFORE_PART);
        gf_scenario schedule = {0};
        if (next > GF_PREEMPTIONS_MAX)
            continue;
        if (self->levels[next].count > self->limit)
            self->whole = false;
        else if (gf_schedule_move(from, move, &schedule))
            enqueue(self, next, &schedule);
    }
}

bool gf_explorer_exhaust(gf_explorer *explorer, const gf_scenario *scenario, size_t limit)
{
    frontier self = {.seen = json_object(), .limit = limit, .whole = true};
    gf_scenario first = gf_scenario_copy(scenario);
    gf_conflicts conflicts = {0};
    size_t done = 0;
    enqueue(&self, 0, &first);
    for (unsigned level = 0; level <= GF_PREEMPTIONS_MAX; level++) {
        for (size_t i = 0; i < self.levels[level].count && done < limit && !explorer->over; i++) {
            gf_scenario schedule = self.levels[level].items[i];
            if (probe(explorer, &schedule, &conflicts) == GF_PROBED_OVER)
                break;
            done++;
            expand(&self, &(gf_traced_schedule){explorer->worker, &schedule, &conflicts}, level);
        }
    }
    bool all = self.whole && done == json_object_size(self.seen);
    explorer->exhausted += all;
    explorer->exhausted_schedules += all ? done : 0;
    for (unsigned level = 0; level <= GF_PREEMPTIONS_MAX; level++) {
        for (size_t i = 0; i < self.levels[level].count; i++)
            gf_scenario_clear(&self.levels[level].items[i]);
        free(self.levels[level].items);
    }
    json_decref(self.seen);
    gf_conflicts_clear(&conflicts);
    return all;
}

void gf_explorer_visit(gf_explorer *explorer, const gf_scenario *scenario)
{
    gf_conflicts conflicts = {0};
    gf_traced_schedule base = {explorer->worker, scenario, &conflicts};
    /* The schedules of one that fails as it is mostly fail for the same cause. */
    bool deserves = probe(explorer, scenario, &conflicts) == GF_PROBED_CLEAN ||
                    gf_random_one_in(explorer->random, 4);
    if (deserves)
        try_news(explorer, &base);
    /* These need a new process for each schedule. */
    bool lives = gf_schedule_is_about_lives(scenario);
    bool costly = lives || gf_scenario_reads_settings(scenario);
    if (deserves && explorer->scenarios >= PAIRS_WARM_UP)
        try_pairs(explorer, &base, costly ? 1 : PAIRS_MAX);
    uint64_t before = explorer->schedules;
    if (deserves && ++explorer->scenarios > WARM_UP) {
        if (lives || explorer->thorough_schedules * 2 >= explorer->schedules) {
            sample(explorer, &base, costly ? 1 : SAMPLES / 2);
        } else {
            sample(explorer, &base,
                   gf_explorer_exhaust(explorer, scenario, THOROUGH_MAX) ? 2 : SAMPLES);
            explorer->thorough_schedules += explorer->schedules - before;
        }
    }
    gf_conflicts_clear(&conflicts);
}

void gf_explorer_describe(const gf_explorer *explorer, char *text, size_t size)
{
    uint64_t sampled = explorer->schedules - explorer->exhausted_schedules;
    int length = 0;
    if (explorer->exhausted > 0)
        length = snprintf(text, size,
                          "all %" PRIu64 " schedules with up to %d preemptions of %" PRIu64
                          " scenario%s%s",
                          explorer->exhausted_schedules, GF_PREEMPTIONS_MAX, explorer->exhausted,
                          explorer->exhausted == 1 ? "" : "s", sampled > 0 ? ", and " : "");
    if ((sampled > 0 || length == 0) && (size_t)length < size)
        snprintf(text + length, size - (size_t)length, "%" PRIu64 " sampled", sampled);
}
