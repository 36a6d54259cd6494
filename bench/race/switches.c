/* `race-switches TRIVIAL.gf`: schedules a second within a batch, beside a bare futex baton that
 * makes as many switches on the same processor. It prints a JSON object for each round. */
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/triage/checker.h"

enum { ROUNDS = 15, SCHEDULES = 2000, PLAYERS = 4 };

/* The job, the runner's first thread, session A until its pause, B, A again, and back. */
static const int route[] = {0, 1, 2, 3, 2, 1};

typedef struct ring {
    _Atomic uint32_t words[PLAYERS];
    size_t at;
} ring;

typedef struct player {
    ring *ring;
    int index;
} player;

static void pass(ring *self)
{
    self->at = (self->at + 1) % GF_COUNT(route);
    _Atomic uint32_t *word = &self->words[route[self->at]];
    *word = 1;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void await(ring *self, int index)
{
    while (atomic_exchange(&self->words[index], 0) == 0)
        syscall(SYS_futex, &self->words[index], FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
}

static void *play(void *context)
{
    for (const player *self = context;; pass(self->ring))
        await(self->ring, self->index);
    return NULL;
}

static double bare_rate(ring *baton)
{
    double started = gf_clock_now();
    for (int i = 0; i < SCHEDULES; i++) {
        pass(baton);
        await(baton, 0);
    }
    return SCHEDULES / (gf_clock_now() - started);
}

/* 0 if a run did not pause, or broke something. */
static double our_rate(gf_checker *checker, const gf_scenario *scenario)
{
    double started = gf_clock_now();
    gf_verdict verdict = {0};
    for (int i = 0; i < SCHEDULES; i++) {
        const gf_trace *trace = gf_checker_run(checker, scenario, (gf_run){0});
        if (trace->pause_count != 1)
            return 0;
        gf_checker_judge(checker, scenario, trace, &(gf_judgement){.verdict = &verdict});
    }
    return verdict.count > 0 ? 0 : SCHEDULES / (gf_clock_now() - started);
}

int main(int argc, char **argv)
{
    gf_error error;
    gf_worker_plan plan = {HOME, argv[argc - 1], .variant = "race"};
    gf_worker *worker = gf_worker_open(&plan, &error);
    if (worker == NULL) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    gf_checker checker = {worker, .facts = gf_worker_facts(worker)};
    gf_step steps[] = {
        {&gf_step_offer, .pause = {1, "bench/race/trivial.c", "offer", "calls += 1;"}},
        {&gf_step_offer, 1, .thread = 1}};
    gf_scenario scenario = {.steps = {steps, GF_COUNT(steps), 0}};
    our_rate(&checker,
             &scenario); /* also keeps this thread, and so the players, to one processor */

    static ring baton;
    static player players[PLAYERS];
    for (int i = 1; i < PLAYERS; i++) {
        players[i] = (player){&baton, i};
        pthread_create(&(pthread_t){0}, NULL, play, &players[i]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        double ours = our_rate(&checker, &scenario);
        printf("{\"ours\": %.0f, \"bare\": %.0f}\n", ours, bare_rate(&baton));
    }
    gf_checker_clear(&checker);
    gf_worker_close(worker);
    return 0;
}
