#include "scan/scan.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "scan/analysis/summary.h"
#include "scan/boundary.h"
#include "scan/link/library.h"
#include "scan/parallel.h"
#include "scan/rules/rules.h"
#include "scan/silence.h"
#include "scan/source/read.h"
#include "scan/time_limit.h"

static const struct {
    const char *id;
    gf_rule_check *check;
} rules[] = {
    {"empty-grant-widened", gf_check_empty_grant},
    {"shared-session-state", gf_check_shared_state},
    {"session-env-write", gf_check_env_write},
    {"unscoped-latch", gf_check_latch},
    {"unscoped-cache", gf_check_cache},
    {"unchecked-dispatch", gf_check_dispatch},
    {"fail-open", gf_check_fail_open},
    {"loose-name-match", gf_check_loose_match},
    {"missing-restore", gf_check_restore},
    {"inherited-secrets", gf_check_inherited_secrets},
    {"context-lost", gf_check_context_lost},
    {"scope-frozen-at-import", gf_check_frozen_scope},
};

/* One file, and what became of it in the present phase. */
typedef struct task {
    gf_module *module;
    bool is_done, is_cut_short;
    gf_source_status status;
    char *failure; /* why it was left out */
    gf_candidates found;
} task;

typedef struct phase {
    gf_project *project;
    task *tasks;
    double deadline;
    gf_parser *parsers[GF_MAX_THREADS];
} phase;

bool gf_scan_available(void)
{
    return true;
}

static bool is_past(double deadline)
{
    return deadline > 0 && gf_clock_now() > deadline;
}

/* Takes `message`. */
static void note(gf_strings *list, char *message)
{
    GF_PUSH(list, message);
}

/* Of the folders' names and the file's, below what was scanned. */
static gf_labels path_labels(gf_lexicon *names, const char *path)
{
    gf_labels labels = 0;
    for (size_t size = 0; *path != '\0'; path += size + (path[size] == '/')) {
        size = strcspn(path, "/");
        gf_labels own = gf_lexicon_intern(names, (gf_bytes){path, size})->labels;
        labels |= (path[size] == '/' ? own : own & ~GF_ASIDE) | (own & GF_TESTING ? GF_ASIDE : 0);
    }
    return labels;
}

static void load_file(void *context, size_t index, size_t thread)
{
    phase *work = context;
    task *each = &work->tasks[index];
    gf_module *module = each->module;
    gf_lexicon *names = work->project->names;
    gf_error error;
    if (is_past(work->deadline))
        return;
    if (work->parsers[thread] == NULL)
        work->parsers[thread] = gf_parser_new(names);
    module->semantics = gf_language_semantics(module->file.language);
    module->labels = path_labels(names, module->file.path + module->file.named);
    if (module->file.language >= GF_SOURCE_TYPESCRIPT && (module->labels & GF_SCREEN))
        module->labels |= GF_ASIDE;
    module->labels |= module->file.is_personal ? GF_TERMINAL : 0;
    each->status = gf_source_read(module->file.path, module->file.language, &module->text, &error);
    each->is_done = each->status == GF_SOURCE_READ &&
                    gf_parser_parse(work->parsers[thread], module->file.language,
                                    gf_text_bytes(&module->text), &module->syntax, &error);
    if (each->is_done)
        gf_module_build(module, names);
    else
        each->failure = gf_strdup(error.message);
}

static json_t *place_to_json(const char *path, unsigned line)
{
    json_t *place = json_object();
    gf_json_set(place, "path", path);
    json_object_set_new(place, "line", json_integer(line));
    return place;
}

static void note_partly_parsed(const gf_project *project, gf_report *report)
{
    const gf_module *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < project->modules.count; i++) {
        const gf_module *module = project->modules.items[i];
        if (module->syntax.error_line == 0)
            continue;
        json_array_append_new(gf_report_list(report, "partly_parsed"),
                              place_to_json(module->file.shown, module->syntax.error_line));
        first = count++ ? first : module;
    }
    if (count == 1)
        note(&report->warnings,
             gf_format("%s:%u: parsed only in part; the code around it was scanned",
                       first->file.shown, first->syntax.error_line));
    else if (count > 1)
        note(&report->warnings, gf_format("%s:%u and %zu more: parsed only in part; the code "
                                          "around was scanned (the JSON report lists them)",
                                          first->file.shown, first->syntax.error_line, count - 1));
}

static void collect(phase *work, size_t count, gf_report *report)
{
    size_t unreached = 0;
    for (task *each = work->tasks; each < work->tasks + count; each++) {
        const char *path = each->module->file.shown;
        if (each->status == GF_SOURCE_UNREADABLE)
            note(&report->errors, gf_strdup(each->failure));
        else if (each->status == GF_SOURCE_GENERATED)
            json_array_append_new(gf_report_list(report, "generated"), place_to_json(path, 1));
        else if (each->failure != NULL)
            note(&report->warnings, gf_format("%s: skipped: %s", path, each->failure));
        unreached += each->failure == NULL && !each->is_done;
        if (each->is_done)
            GF_PUSH(&work->project->modules, each->module);
        else
            gf_module_free(each->module);
        free(each->failure);
    }
    note_partly_parsed(work->project, report);
    if (unreached > 0)
        note(&report->unchecked,
             gf_format("%zu of %zu source files " GF_SCAN_OUT_OF_TIME, unreached, count));
    else if (work->project->modules.count == 0)
        note(&report->errors, gf_strdup("every source file was skipped, so nothing was scanned"));
}

/* Takes the strings of `files`. A quarter of the time is kept for the rules. */
static void load(gf_project *project, const gf_source_files *files, double deadline,
                 gf_report *report)
{
    double now = gf_clock_now();
    phase work = {project, gf_alloc(files->count, sizeof(task)),
                  .deadline = deadline > now ? deadline - (deadline - now) / 4 : deadline};
    for (size_t i = 0; i < files->count; i++) {
        work.tasks[i].module = gf_alloc(1, sizeof(gf_module));
        work.tasks[i].module->file = files->items[i];
    }
    gf_parallel_for(files->count, project->jobs, load_file, &work);
    for (size_t i = 0; i < GF_COUNT(work.parsers); i++)
        gf_parser_free(work.parsers[i]);
    collect(&work, files->count, report);
    free(work.tasks);
}

static void check_file(void *context, size_t index, size_t thread)
{
    (void)thread;
    const phase *work = context;
    const gf_module *module = work->project->modules.items[index];
    task *each = &work->tasks[index];
    if (is_past(work->deadline))
        return;
    each->found.limit = gf_time_limit_for(module->text.size);
    GF_EACH_FUNCTION (function, module) {
        for (size_t i = 0; i < GF_COUNT(rules) && !gf_candidates_are_late(&each->found); i++) {
            each->found.rule = rules[i].id;
            rules[i].check(&each->found, function);
        }
    }
    each->is_cut_short = gf_candidates_are_late(&each->found);
    each->is_done = true;
}

static void check(gf_project *project, const gf_scan_options *options, gf_report *report)
{
    size_t count = project->modules.count, unreached = 0;
    phase work = {project, gf_alloc(count, sizeof(task)), .deadline = options->deadline};
    gf_candidates all = {0};
    gf_parallel_for(count, project->jobs, check_file, &work);
    for (size_t i = 0; i < count; i++) {
        const gf_module *module = project->modules.items[i];
        if (work.tasks[i].is_cut_short)
            note(&report->warnings,
                 gf_format(
                     "%s: skipped in part: its functions are too large to analyse in good time",
                     module->file.shown));
        if (work.tasks[i].is_done)
            gf_silence(module, &work.tasks[i].found, report);
        unreached += !work.tasks[i].is_done;
        gf_candidates_move(&all, &work.tasks[i].found);
    }
    if (unreached > 0)
        note(&report->unchecked,
             gf_format("the rules in %zu of %zu parsed files " GF_SCAN_OUT_OF_TIME, unreached,
                       count));
    gf_candidates_report(&all, options->all ? GF_LEVEL_NOTE : GF_LEVEL_WARNING, report);
    free(work.tasks);
}

static void scan_files(const gf_source_files *files, const gf_scan_options *options,
                       gf_report *report)
{
    gf_project project = {.names = gf_lexicon_new(options), .jobs = options->jobs};
    gf_library_index(project.names, &project.arena);
    load(&project, files, options->deadline, report);
    gf_project_link(&project);
    gf_project_summarise(&project);
    check(&project, options, report);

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
             gf_format("%s: no Python, TypeScript, JavaScript or C source found (tests, vendored "
                       "code and what git ignores are scanned only when named)",
                       paths->count == 1 ? paths->items[0] : "the paths given"));
    free(files.items);
}
