/* grantfence export: a scenario as a regression test, with the files that it needs. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/phase.h"
#include "cli/target.h"
#include "export/script.h"
#include "harness/triage/reproducer.h"
#include "harness/triage/solo.h"

#define HELPERS "grantfence_helpers"

enum { MOST_BYTES = 16 * 1024 * 1024 };

typedef struct export
{
    const gf_options *options;
    const char *output;
    char *folder; /* the output's */
    gf_worker_plan plan;
    gf_checker checker;
    gf_scenario scenario;
    json_t *about;
    gf_script script;
    bool fails; /* on the target as it is */
}
export;

static bool copy_file(const char *from, const char *folder, const char *name, gf_error *error)
{
    gf_text text = {0};
    char *to = gf_format("%s/" HELPERS "/%s", folder, name);
    bool ok = gf_file_read(from, MOST_BYTES, &text, error) &&
              gf_file_write(to, gf_text_bytes(&text), error);
    free(to);
    gf_text_clear(&text);
    return ok;
}

/* The public modules, and the folder of `bundled` unless that is NULL. */
static bool copy_helpers(const export *job, const char *bundled, gf_error *error)
{
    char *modules = gf_format("%s/python", job->options->home);
    char *targets = gf_format("%s/targets", job->options->home);
    char *own = bundled ? gf_path_join(targets, bundled) : NULL;
    gf_strings files = {0};
    bool ok =
        gf_folder_list(modules, &files, error) && (!own || gf_folder_list(own, &files, error));
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *path = files.items[i], *name = gf_path_below(path, modules);
        bool wanted = name == path || strncmp(name, "grantfence", strlen("grantfence")) == 0;
        if (wanted && strcmp(path + strlen(path) - strlen(".py"), ".py") == 0)
            ok = copy_file(path, job->folder, gf_path_below(name, targets), error);
    }
    gf_strings_clear(&files);
    free(own);
    free(targets);
    free(modules);
    return ok;
}

static char *name_of(const char *output)
{
    const char *stem = basename(output);
    stem += strncmp(stem, "test_", strlen("test_")) == 0 ? strlen("test_") : 0;
    char *name = gf_format("%.*s", (int)strcspn(stem, "."), stem);
    for (char *at = name; *at != '\0'; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    return name;
}

static char *title_of(const export *job)
{
    const char *rule = gf_json_get(job->about, "rule"),
               *message = gf_json_get(job->about, "message");
    if (message == NULL)
        return gf_format("The scenario %s", basename(job->options->operands.items[1]));
    return gf_format("%s%s%s", rule ? rule : "", rule ? ": " : "", message);
}

static bool write_python(const export *job, gf_test_header header, gf_text *text, gf_error *error)
{
    gf_target_name name = gf_target_split(job->plan.target, job->plan.home, NULL);
    char *program = name.bundled ? gf_format(HELPERS "/%s/adapter.py", name.program)
                                 : gf_path_from(job->folder, name.program);
    char *word = name.word_is_path ? gf_path_from(job->folder, name.word) : gf_strdup(name.word);
    gf_allowance allow = {0};
    const gf_strings *lists[] = {&header.allow->env, &job->script.policy->allow.env};
    for (size_t i = 0; i < GF_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            gf_strings_add(&allow.env, lists[i]->items[j]);
    header.program = program;
    header.word = word;
    header.word_is_path = name.word_is_path;
    header.allow = &allow;
    gf_write_pytest(text, &job->script, &header);
    bool ok = copy_helpers(job, name.bundled ? name.program : NULL, error);
    gf_strings_clear(&allow.env);
    free(word);
    free(program);
    free(gf_target_join(name));
    return ok;
}

static bool write_test(const export *job, gf_error *error)
{
    char *name = name_of(job->output), *title = title_of(job);
    gf_test_header header = {name, title, job->plan.target, .variant = job->plan.variant,
                             .allow = &job->options->allow};
    gf_text text = {0};
    bool ok = true;
    if (job->checker.facts->interpreter != NULL)
        ok = write_python(job, header, &text, error);
    else
        gf_write_cmocka(&text, &job->script, &header);
    ok = ok && gf_file_write(job->output, gf_text_bytes(&text), error);
    gf_text_clear(&text);
    free(title);
    free(name);
    return ok;
}

static void tell(const export *job)
{
    gf_text text = {0};
    const char *home = job->options->home;
    gf_text_add(&text, "wrote ");
    gf_text_sanitize(&text, job->output);
    printf("%s: the scenario %s on this target now\n", text.data, job->fails ? "fails" : "passes");
    const char *shown = text.data + strlen("wrote ");
    if (job->checker.facts->interpreter != NULL)
        printf("commit it with the folder " HELPERS " beside it, and run: pytest %s\n", shown);
    else
        printf("build it with: cc %s -I%s/include -L%s -Wl,-rpath,%s -lgrantfence-stage -lcmocka\n",
               shown, home, home, home);
    gf_text_clear(&text);
}

static bool open_target(export *job, const char *variant, gf_error *error)
{
    gf_worker_close(job->checker.worker);
    gf_scenario_clear(&job->scenario);
    json_decref(job->about);
    job->about = NULL;
    job->plan = gf_phase_worker(job->options, variant);
    if ((job->checker.worker = gf_worker_open(&job->plan, error)) == NULL)
        return false;
    job->checker.facts = gf_worker_facts(job->checker.worker);
    return gf_reproducer_load(job->options->operands.items[1], job->checker.facts->policy,
                              &job->scenario, &job->about, error) == GF_LOADED;
}

static json_t *read_alone(void *checker, const gf_scenario *scenario, size_t index)
{
    return gf_solo_expected(checker, scenario, index);
}

static bool make_script(export *job, gf_error *error)
{
    gf_checker *checker = &job->checker;
    const gf_scenario *scenario = &job->script.scenario;
    if (!gf_script_plan(checker->facts->policy, &job->scenario, &job->script, error))
        return false;
    const gf_trace *trace =
        gf_checker_run(checker, scenario, (gf_run){.fresh = true, .confirming = true});
    gf_verdict verdict = {0};
    gf_script_observe(&job->script, trace);
    gf_checker_judge(checker, scenario, trace, &(gf_judgement){.verdict = &verdict});
    job->fails = verdict.count > 0;
    const char *gap = job->fails ? NULL : checker->gap;
    bool ok =
        gf_script_assert(&job->script, &verdict, &(gf_solo_source){read_alone, checker}, error);
    gf_verdict_clear(&verdict);
    if (checker->failure != NULL || checker->cut)
        return gf_fail(error, "%s", checker->failure ? checker->failure : "interrupted");
    return ok && (gap == NULL || gf_fail(error, "%s", gap));
}

static bool needs_race_build(const export *job)
{
    const char *rule = gf_json_get(job->about, "rule");
    return job->checker.facts->interpreter == NULL &&
           (gf_scenario_pauses(&job->scenario) || (rule && strcmp(rule, "data-race") == 0));
}

static bool check_extension(const export *job, gf_error *error)
{
    bool python = job->checker.facts->interpreter != NULL;
    const char *dot = strrchr(job->output, '.'), *wanted = python ? ".py" : ".c";
    return (dot != NULL && strcmp(dot, wanted) == 0) ||
           gf_fail(error, "--output: this target's test is for %s, so its name must end in %s",
                   python ? "pytest" : "cmocka", wanted);
}

/* A slip of the hand must not cost the adapter, or a test that someone wrote. */
static bool check_replaceable(const char *path, gf_error *error)
{
    gf_text text = {0};
    gf_error ignored;
    bool ok = !gf_file_read(path, MOST_BYTES, &text, &ignored) || text.size == 0 ||
              gf_bytes_contain(gf_text_bytes(&text), GF_EXPORT_SIGNATURE) ||
              gf_fail(error, "--output: %s is there, and export did not write it", path);
    gf_text_clear(&text);
    return ok;
}

static bool export_test(const gf_options *options, gf_error *error)
{
    if (options->outputs.count != 1)
        return gf_fail(error, "name the test's file, once: --output test_NAME.py, or test_NAME.c");
    export job = {options, options->outputs.items[0],
                  .folder = gf_path_folder(options->outputs.items[0])};
    bool ok =
        check_replaceable(job.output, error) && open_target(&job, "fuzz", error) &&
        (!job.checker.facts->policy->has_callers ||
         gf_fail(error, "a server's scenario needs grantfence to play it: commit the file, and run "
                        "grantfence replay in your tests")) &&
        check_extension(&job, error) &&
        (!needs_race_build(&job) || open_target(&job, "race", error)) &&
        (make_script(&job, error) || gf_fail_within(error, "%s", options->operands.items[1])) &&
        write_test(&job, error);
    if (ok)
        tell(&job);
    gf_script_clear(&job.script);
    gf_scenario_clear(&job.scenario);
    json_decref(job.about);
    gf_worker_close(job.checker.worker);
    gf_checker_clear(&job.checker);
    free(job.folder);
    return ok;
}

const gf_command gf_command_export = {
    .name = "export",
    .operands = "TARGET FILE",
    .least = 2,
    .most = 2,
    .summary = "write a scenario as a regression test: pytest or cmocka",
    .details = "--output names the test. The scenario may fail on the target, or pass.\n",
    .options = "output python watch allow-env allow-write allow-port config",
    .act = export_test,
};
