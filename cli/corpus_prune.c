/* grantfence corpus prune: removes the inputs that reach nothing that a smaller one does not. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/phase.h"
#include "harness/triage/control.h"
#include "harness/triage/reproducer.h"

typedef struct input {
    const char *path;
    off_t size;
} input;

typedef struct pruning {
    gf_checker checker;
    /* For each of the target's counters, then of the model's states: the classes of count seen. */
    uint8_t *seen;
    size_t removed, tried;
} pruning;

/* Two runs at once take the same order, so neither removes what the other relies on. */
static int compare_inputs(const void *left, const void *right)
{
    const input *a = left, *b = right;
    return a->size != b->size ? (a->size > b->size) - (a->size < b->size)
                              : strcmp(a->path, b->path);
}

static input *smallest_first(const gf_strings *files)
{
    input *inputs = gf_alloc(files->count, sizeof *inputs);
    for (size_t i = 0; i < files->count; i++) {
        struct stat status;
        inputs[i] = (input){files->items[i], stat(files->items[i], &status) ? 0 : status.st_size};
    }
    qsort(inputs, files->count, sizeof *inputs, compare_inputs);
    return inputs;
}

/* The classes are those by which the fuzzer keeps an input: once, a few times, and often. */
static bool add_counts(uint8_t *seen, const uint8_t *counts, size_t count)
{
    static const uint8_t least[] = {1, 2, 8};
    bool anything_new = false;
    for (size_t i = 0; i < count; i++) {
        uint8_t class = 0;
        for (size_t j = 0; j < GF_COUNT(least) && counts[i] >= least[j]; j++)
            class = (uint8_t)(1U << j);
        anything_new |= (class & ~seen[i]) != 0;
        seen[i] |= class;
    }
    return anything_new;
}

/* What cannot be run here, ends badly or breaks a rule is never spare. */
static bool is_spare(pruning *work, const char *path)
{
    const gf_facts *facts = work->checker.facts;
    gf_scenario scenario = {0};
    gf_error ignored;
    if (gf_reproducer_load(path, facts->policy, &scenario, NULL, &ignored) != GF_LOADED)
        return false;
    const gf_trace *trace = gf_checker_run(&work->checker, &scenario, (gf_run){.fresh = true});
    bool spare = trace->ending == GF_ENDED_WELL && !trace->overflowed;
    if (spare) {
        uint8_t states[GF_STATES] = {0};
        gf_verdict verdict = {0};
        spare = !add_counts(work->seen + GF_STATES, trace->counters, trace->counter_count);
        gf_checker_judge(&work->checker, &scenario, trace,
                         &(gf_judgement){&verdict, .states = states});
        spare = !add_counts(work->seen, states, GF_STATES) && spare && verdict.count == 0;
        gf_verdict_clear(&verdict);
    }
    gf_scenario_clear(&scenario);
    return spare && gf_checker_is_open(&work->checker);
}

static bool remove_spare(pruning *work, const gf_strings *files, gf_error *error)
{
    input *inputs = smallest_first(files);
    bool ok = true;
    for (size_t i = 0; ok && i < files->count && gf_checker_is_open(&work->checker);
         i++, work->tried++) {
        if (!is_spare(work, inputs[i].path))
            continue;
        ok = unlink(inputs[i].path) == 0 || errno == ENOENT ||
             gf_fail(error, "cannot remove %s: %s", inputs[i].path, strerror(errno));
        work->removed += ok;
    }
    free(inputs);
    return ok && (work->checker.failure == NULL || gf_fail(error, "%s", work->checker.failure));
}

static bool prune_files(const gf_options *target, const gf_strings *files, pruning *work,
                        gf_error *error)
{
    gf_worker_plan plan = gf_phase_worker(target, "fuzz");
    gf_worker *worker = gf_worker_open(&plan, error);
    if (worker == NULL)
        return false;
    gf_strings warnings = {0};
    work->checker = (gf_checker){worker, gf_worker_facts(worker), .deadline = plan.deadline};
    work->seen = gf_alloc(GF_STATES + work->checker.facts->counter_count, 1);
    /* To a broken adapter all inputs look alike. */
    bool ok =
        gf_controls_pass(&work->checker, &warnings, error) && remove_spare(work, files, error);
    gf_strings_clear(&warnings);
    free(work->seen);
    gf_checker_clear(&work->checker);
    gf_worker_close(worker);
    return ok;
}

static bool prune_target(const gf_options *target, gf_error *error)
{
    char *queue = gf_path_join(target->corpus, "queue");
    gf_strings files = {0};
    pruning work = {0};
    bool ok = (!gf_path_is_folder(queue) || gf_folder_list(queue, &files, error)) &&
              (files.count == 0 || prune_files(target, &files, &work, error));
    if (ok) {
        gf_text shown = {0};
        gf_text_sanitize(&shown, queue);
        printf("%s: kept %zu of %zu inputs%s\n", shown.data, files.count - work.removed,
               files.count,
               work.tried < files.count ? ", having stopped before it tried them all" : "");
        gf_text_clear(&shown);
    }
    gf_strings_clear(&files);
    free(queue);
    return ok;
}

static bool prune(const gf_options *options, gf_error *error)
{
    const gf_options *target = NULL;
    if (gf_options_target(options, 0) == NULL)
        return gf_fail(error,
                       "name the target whose coverage to keep, or list it in grantfence.yml");
    for (size_t i = 0; (target = gf_options_target(options, i)) != NULL; i++)
        if (!prune_target(target, error))
            return false;
    return !*options->interrupted || gf_fail(error, "interrupted");
}

const gf_command gf_command_corpus_prune = {
    .name = "corpus prune",
    .operands = "[TARGET]",
    .most = 1,
    .summary = "remove the corpus's inputs that add no coverage",
    .details = "It removes only files in queue/, and none that breaks a rule.\n",
    .options = "time" GF_TARGET_OPTIONS,
    .act = prune,
};
