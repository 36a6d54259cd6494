#include "scan/scan.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "scan/allowance.h"
#include "scan/boundary.h"
#include "scan/facts/gate.h"
#include "scan/facts/state.h"
#include "scan/rules/rules.h"
#include "scan/silence.h"
#include "scan/source/read.h"

/* Past this, more threads cost memory and wait for each other's locks. */
enum { MAX_DEFAULT_JOBS = 8, MAX_JOBS = 64 };

static const gf_static_rule *const rules[] = {
    &gf_rule_empty_grant, &gf_rule_shared_state, &gf_rule_env_write,    &gf_rule_latch,
    &gf_rule_cache,       &gf_rule_dispatch,     &gf_rule_fail_open,    &gf_rule_loose_match,
    &gf_rule_restore,     &gf_rule_context_lost, &gf_rule_frozen_scope,
};

typedef struct task {
    gf_module *module;
    char *failure; /* why it was skipped */
} task;

typedef struct parsing {
    task *tasks;
    size_t count;
    atomic_size_t next;
    gf_lexicon *names;
    double deadline;
} parsing;

bool gf_scan_available(void)
{
    return true;
}

static bool is_past(double deadline)
{
    return deadline > 0 && gf_clock_now() > deadline;
}

static void *parse_some(void *argument)
{
    parsing *work = argument;
    gf_parser *parser = gf_parser_new(work->names);
    gf_error error;
    for (size_t i = 0; (i = work->next++) < work->count && !is_past(work->deadline);) {
        gf_module *module = work->tasks[i].module;
        if (gf_source_read(module->file.path, &module->text, &error) &&
            gf_parser_parse(parser, module->file.language, gf_text_bytes(&module->text),
                            &module->syntax, &error))
            gf_module_bind(module);
        else
            work->tasks[i].failure = gf_strdup(error.message);
    }
    gf_parser_free(parser);
    return NULL;
}

static size_t job_count(const gf_scan_options *options)
{
    cpu_set_t cores;
    if (options->jobs > 0)
        return options->jobs < MAX_JOBS ? options->jobs : MAX_JOBS;
    size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MAX_DEFAULT_JOBS ? count : MAX_DEFAULT_JOBS;
}

static void parse_all(parsing *work, size_t jobs)
{
    pthread_t threads[MAX_JOBS];
    size_t started = 0;
    while (started + 1 < jobs && started + 1 < work->count &&
           pthread_create(&threads[started], NULL, parse_some, work) == 0)
        started++;
    parse_some(work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

/* Takes `message`. */
static void note(gf_strings *list, char *message)
{
    GF_PUSH(list, message);
}

static void collect(parsing *work, gf_project *project, gf_report *report)
{
    size_t unreached = 0;
    for (size_t i = 0; i < work->count; i++) {
        gf_module *module = work->tasks[i].module;
        char *failure = work->tasks[i].failure;
        if (failure != NULL)
            note(&report->warnings, gf_format("%s: skipped: %s", module->file.shown, failure));
        else if (module->syntax.error_line > 0)
            note(&report->warnings,
                 gf_format("%s:%u: parsed only in part; the code around it was scanned",
                           module->file.shown, module->syntax.error_line));
        unreached += failure == NULL && module->syntax.nodes == NULL;
        if (module->syntax.nodes != NULL)
            GF_PUSH(&project->modules, module);
        else
            gf_module_free(module);
        free(failure);
    }
    if (unreached > 0)
        note(&report->unchecked,
             gf_format("%zu of %zu source files (out of time)", unreached, work->count));
    else if (project->modules.count == 0)
        note(&report->errors, gf_strdup("every source file was skipped, so nothing was scanned"));
}

/* A quarter of the time is kept for the rules. */
static double parsing_deadline(double deadline)
{
    double now = gf_clock_now();
    return deadline > now ? deadline - (deadline - now) / 4 : deadline;
}

/* Takes the strings of `files`. */
static void load(gf_project *project, const gf_source_files *files, const gf_scan_options *options,
                 gf_report *report)
{
    parsing work = {.tasks = gf_alloc(files->count, sizeof(task)),
                    .count = files->count,
                    .names = project->names,
                    .deadline = parsing_deadline(options->deadline)};
    for (size_t i = 0; i < files->count; i++) {
        work.tasks[i].module = gf_alloc(1, sizeof(gf_module));
        work.tasks[i].module->file = files->items[i];
    }
    parse_all(&work, job_count(options));
    collect(&work, project, report);
    free(work.tasks);
}

/* False if the file took too long to finish. */
static bool apply_rules(gf_suspects *suspects, const gf_module *module)
{
    gf_allowance allowance = gf_allowance_for(module->text.size);
    GF_EACH_NODE (node, module->syntax.nodes) {
        for (size_t i = 0; i < GF_COUNT(rules); i++) {
            if (rules[i]->kinds & GF_KIND(node->kind)) {
                suspects->rule = rules[i]->id;
                rules[i]->check(suspects, node);
            }
        }
        if (gf_allowance_is_spent(&allowance))
            return false;
    }
    return true;
}

static void judge(gf_project *project, const gf_scan_options *options, gf_report *report)
{
    gf_suspects suspects = {0};
    gf_project_link(project);
    gf_project_find_gates(project);
    gf_project_trace_scope(project);
    size_t done = 0;
    for (; done < project->modules.count && !is_past(options->deadline); done++) {
        const gf_module *module = project->modules.items[done];
        if (!apply_rules(&suspects, module))
            note(&report->warnings,
                 gf_format(
                     "%s: skipped in part: its functions are too large to analyse in good time",
                     module->file.shown));
    }
    if (done < project->modules.count)
        note(&report->unchecked, gf_format("the rules in %zu of %zu parsed files (out of time)",
                                           project->modules.count - done, project->modules.count));
    for (size_t i = 0; i < done; i++)
        gf_silence(project->modules.items[i], &suspects, report);
    gf_suspects_report(&suspects, options->all ? GF_POSSIBLE : GF_LIKELY, report);
}

static void scan_files(const gf_source_files *files, const gf_scan_options *options,
                       gf_report *report)
{
    gf_project project = {.names = gf_lexicon_new(options)};
    load(&project, files, options, report);
    judge(&project, options, report);
    if (options->boundary != NULL)
        gf_project_boundary(&project, options->boundary);
    report->stats.files += project.modules.count;
    for (size_t i = 0; i < project.modules.count; i++)
        gf_module_free(project.modules.items[i]);
    free(project.modules.items);
    gf_arena_clear(&project.arena);
    gf_lexicon_free(project.names);
}

void gf_scan(const gf_strings *paths, const gf_scan_options *options, gf_report *report)
{
    gf_source_files files = {0};
    size_t errors = report->errors.count;
    gf_source_walk(paths, options, &files, report);
    if (files.count > 0)
        scan_files(&files, options, report);
    else if (report->errors.count == errors)
        note(&report->errors,
             gf_format("%s: no Python or C source found (tests, vendored code and what git ignores "
                       "are scanned only when named)",
                       paths->count == 1 ? paths->items[0] : "the paths given"));
    free(files.items);
}
