/* `race-strategies TARGET grant|settings|deadlock SEEDS SECONDS STRATEGY...`: how many schedules
 * and processor seconds each strategy takes to the first failure of that kind, a JSON object a
 * line. On one seed all get the same scenarios. With `settings` they get only those that read some.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/processes.h"
#include "fuzz/generator/generate.h"
#include "harness/triage/checker.h"
#include "tsan/alarms/alarms.h"
#include "tsan/explorer.h"

enum { SAMPLES = 16, PCT_DEPTH = 3, SWITCHES_MAX = 64, STRESS_RUNS = 4 };

typedef struct trial {
    gf_checker checker;
    gf_random random;
    gf_explorer explorer;
    const char *kind;
    double limit; /* of the processor clock */
    uint64_t schedules, every;
    bool found, over, disturbed;
} trial;

static double seconds_of(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    gf_text text = {0};
    gf_error ignored;
    char *rest = gf_file_read(path, 4096, &text, &ignored) ? strrchr(text.data, ')') : NULL;
    double ticks = 0;
    for (int field = 2; rest != NULL && field <= 17; field++) {
        const char *word = strsep(&rest, " ");
        ticks += field >= 14 ? strtod(word, NULL) : 0; /* its own, and its reaped children's */
    }
    gf_text_clear(&text);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

/* Of this process and all below it. */
static double processor_clock(void)
{
    gf_pids family = {0};
    GF_PUSH(&family, getpid());
    gf_processes_below("/proc", getpid(), &family);
    double seconds = 0;
    for (size_t i = 0; i < family.count; i++)
        seconds += seconds_of(family.items[i]);
    free(family.items);
    return seconds;
}

static bool is_wanted(const char *kind, const gf_symptom *symptom)
{
    if (strcmp(kind, "deadlock") == 0)
        return symptom == &gf_symptom_deadlock || symptom == &gf_symptom_timeout;
    if (strcmp(kind, "settings") == 0)
        return symptom == &gf_symptom_value;
    return symptom == &gf_symptom_gained || symptom == &gf_symptom_refused ||
           symptom == &gf_symptom_offered;
}

/* In batches, as in a campaign. */
static const gf_trace *run(trial *self, const gf_scenario *scenario, gf_run how)
{
    bool alone = gf_scenario_reads_settings(scenario);
    how.fresh = alone || self->disturbed;
    self->disturbed = alone;
    self->schedules++;
    return gf_checker_run(&self->checker, scenario, how);
}

static void judge(trial *self, const gf_scenario *scenario, const gf_trace *trace)
{
    gf_verdict verdict = {0};
    gf_checker_judge(&self->checker, scenario, trace, &(gf_judgement){.verdict = &verdict});
    for (size_t i = 0; i < verdict.count; i++)
        self->found |= is_wanted(self->kind, verdict.items[i].symptom);
    gf_verdict_clear(&verdict);
}

static bool is_over(trial *self)
{
    self->over |=
        self->found || !gf_checker_is_open(&self->checker) ||
        (gf_random_one_in(&(gf_random){self->schedules}, 8) && processor_clock() > self->limit);
    return self->over;
}

static gf_probed probe(void *context, const gf_scenario *schedule, gf_conflicts *conflicts)
{
    trial *self = context;
    if (is_over(self))
        return GF_PROBED_OVER;
    const gf_trace *trace =
        run(self, schedule, (gf_run){.tracing = conflicts ? GF_TRACE_ACCESSES : GF_TRACE_NOTHING});
    if (conflicts != NULL)
        gf_conflicts_find(conflicts, schedule, trace);
    judge(self, schedule, trace);
    return GF_PROBED_CLEAN;
}

static void ours(trial *self, const gf_scenario *scenario)
{
    gf_explorer_visit(&self->explorer, scenario);
}

/* The first run only counts the points. */
static void sample(trial *self, const gf_scenario *scenario, gf_choice choice, size_t most)
{
    gf_conflicts conflicts = {0};
    probe(self, scenario, &conflicts);
    for (int i = 0; i < SAMPLES && !self->over; i++) {
        int cuts[SWITCHES_MAX];
        size_t wanted = 1 + gf_random_below(&self->random, most);
        size_t count = gf_schedule_pick(&conflicts, false, &self->random, cuts, wanted);
        gf_scenario schedule = {0};
        gf_schedule_sample(&(gf_traced_schedule){self->checker.worker, scenario, &conflicts}, cuts,
                           count, choice, &self->random, &schedule);
        probe(self, &schedule, NULL);
        gf_scenario_clear(&schedule);
    }
    gf_conflicts_clear(&conflicts);
}

static void plain_pct(trial *self, const gf_scenario *scenario)
{
    sample(self, scenario, GF_BY_PRIORITY, PCT_DEPTH);
}

static void random_switching(trial *self, const gf_scenario *scenario)
{
    sample(self, scenario, GF_AT_RANDOM, SWITCHES_MAX);
}

/* One preemption at each point in turn, in which the next session takes all its steps. */
static void every_line(trial *self, const gf_scenario *scenario)
{
    const gf_step *steps = scenario->steps.items;
    gf_conflicts conflicts = {0};
    probe(self, scenario, &conflicts);
    self->every++;
    for (size_t i = 0; i < conflicts.points.count; i++) {
        gf_move move = {conflicts.points.items[i].part, .point = (int)i};
        for (unsigned j = move.part; j < scenario->steps.count; j++)
            move.other = steps[j].session == steps[move.part].session + 1 ? j : move.other;
        gf_scenario schedule = {0};
        if (move.other > 0 &&
            gf_schedule_move(&(gf_traced_schedule){self->checker.worker, scenario, &conflicts},
                             &move, &schedule)) {
            self->every++;
            probe(self, &schedule, NULL);
        }
        gf_scenario_clear(&schedule);
    }
    gf_conflicts_clear(&conflicts);
}

static bool has_alarm(gf_bytes log)
{
    gf_alarms alarms = {0};
    gf_alarms_parse(log, &alarms);
    bool any = alarms.count > 0;
    gf_alarms_clear(&alarms);
    return any;
}

/* Each thread goes round its steps as fast as it can. One round counts as a schedule. */
static void loop(trial *self, const gf_scenario *scenario, bool judged)
{
    size_t requests = 1, count = scenario->steps.count;
    for (size_t i = 0; i < count; i++)
        requests += scenario->steps.items[i].request_count;
    gf_scenario repeated = gf_scenario_copy(scenario);
    size_t rounds = 1;
    for (; (rounds + 1) * count <= GF_STEPS_MAX && (rounds + 1) * requests <= GF_REQUESTS_MAX;
         rounds++)
        for (size_t i = 0; i < count; i++)
            gf_scenario_insert(&repeated, repeated.steps.count, &scenario->steps.items[i]);
    for (int i = 0; i < STRESS_RUNS && !is_over(self); i++) {
        const gf_trace *trace = run(self, &repeated, (gf_run){.unscheduled = true});
        self->schedules += rounds - 1;
        if (judged)
            judge(self, &repeated, trace);
        else
            self->found = has_alarm(trace->log);
    }
    gf_scenario_clear(&repeated);
}

static void stress(trial *self, const gf_scenario *scenario)
{
    loop(self, scenario, true);
}

static void sanitizer_alone(trial *self, const gf_scenario *scenario)
{
    loop(self, scenario, false);
}

typedef struct strategy {
    const char *name, *variant;
    void (*take)(trial *self, const gf_scenario *scenario);
} strategy;

static const strategy strategies[] = {
    {"ours", "race", ours},
    {"pct", "race", plain_pct},
    {"random", "race", random_switching},
    {"every-line", "race", every_line},
    {"stress", "fuzz", stress},
    {"tsan", "race", sanitizer_alone},
};

static bool compete(gf_worker *worker, const strategy *how, char **argv, uint64_t seed)
{
    double started = processor_clock();
    trial *self = gf_alloc(1, sizeof *self);
    *self = (trial){{worker, .facts = gf_worker_facts(worker)},
                    {~seed},
                    {worker, &self->random, probe, .context = self},
                    argv[2],
                    started + strtod(argv[4], NULL),
                    .disturbed = true};
    gf_generator generator = {self->checker.facts->policy, .random = &(gf_random){seed}};
    while (!is_over(self)) {
        gf_scenario scenario = {0};
        gf_generate_concurrent(&generator, &scenario);
        if (strcmp(self->kind, "settings") != 0 || gf_scenario_reads_settings(&scenario))
            how->take(self, &scenario);
        gf_scenario_clear(&scenario);
    }
    bool ok = self->checker.failure == NULL;
    if (ok)
        printf("{\"strategy\": \"%s\", \"found\": %s, \"schedules\": %" PRIu64
               ", \"every\": %" PRIu64 ", \"seconds\": %.2f}\n",
               how->name, self->found ? "true" : "false", self->schedules, self->every,
               processor_clock() - started);
    else
        fprintf(stderr, "%s\n", self->checker.failure);
    fflush(stdout);
    gf_checker_clear(&self->checker);
    free(self);
    return ok;
}

static const strategy *find_strategy(const char *name)
{
    for (size_t i = 0; i < GF_COUNT(strategies); i++)
        if (strcmp(strategies[i].name, name) == 0)
            return &strategies[i];
    return NULL;
}

int main(int argc, char **argv)
{
    gf_worker_plan plan = {HOME, .target = argv[argc > 1]};
    gf_worker *worker = NULL;
    gf_error error = {"usage: race-strategies TARGET KIND SEEDS SECONDS STRATEGY..."};
    bool ok = argc > 5;
    for (int i = 5; ok && i < argc; i++) {
        const strategy *how = find_strategy(argv[i]);
        ok = how != NULL;
        for (uint64_t seed = 1; ok && seed <= strtoull(argv[3], NULL, 10); seed++) {
            plan.variant = how->variant;
            plan.guesses_deadlocks = how->take == sanitizer_alone;
            worker = worker ? worker : gf_worker_open(&plan, &error);
            ok = worker != NULL && compete(worker, how, argv, seed);
            /* A C target's sites cost time to look up, so no trial inherits them. */
            if (ok && gf_worker_facts(worker)->module != NULL) {
                gf_worker_close(worker);
                worker = NULL;
            }
        }
    }
    if (!ok && worker == NULL)
        fprintf(stderr, "%s\n", error.message);
    gf_worker_close(worker);
    return ok ? 0 : 2;
}
