/* The driver of targets that `grantfence cc` built: a host with a sanitizer loads one variant. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/forked/forked.h"
#include "tsan/alarms/alarms.h"

/* A sanitizer has reported our SIGABRT, with bare addresses. */
static void read_hang(const gf_facts *facts, gf_bytes output, gf_stack_report *report)
{
    gf_alarms alarms = {0};
    gf_alarms_parse(output, &alarms);
    gf_finding *finding = gf_finding_new("timeout", GF_LEVEL_ERROR);
    gf_alarm *alarm = alarms.count > 0 ? &alarms.items[alarms.count - 1] : NULL;
    if (alarm != NULL && alarm->stacks.count > 0) {
        free(alarm->stacks.items[0].title);
        alarm->stacks.items[0].title = gf_strdup("The step was at");
        gf_alarm_describe(alarm, facts->module, facts->root, finding);
    }
    gf_text_add(&report->detail, finding->detail ? finding->detail : "");
    if (finding->place.path != NULL)
        gf_text_add(&report->path, finding->place.path);
    report->line = finding->place.line;
    gf_finding_free(finding);
    gf_alarms_clear(&alarms);
}

static bool accepts(const gf_target_name *target)
{
    return target->bundled != NULL || gf_path_is_folder(target->program);
}

/* The folder of the fault that a bundled target is named with. The caller frees it. */
static char *find_fault(const gf_target_name *target, gf_error *error)
{
    const char *word = target->word ? target->word : "";
    char *folder = gf_format("%s/%s", target->bundled, *word ? word : GF_TARGET_CORRECT);
    if (strpbrk(word, "/.") == NULL && gf_path_is_folder(folder))
        return folder;
    char *faults = gf_target_faults(target);
    gf_fail(error, "%s has no fault \"%s\"\n  (it has: %s)", target->program, word, faults);
    free(faults);
    free(folder);
    return NULL;
}

static gf_worker *open_folder(const gf_worker_plan *plan, const char *folder, gf_error *error)
{
    static const gf_forked_language language = {.read_hang = read_hang};
    const char *variant = plan->variant ? plan->variant : "fuzz";
    char *host = gf_format("%s/host-%s", plan->home, variant);
    char *library = gf_format("%s/%s.so", folder, variant);
    gf_worker *worker = NULL;
    if (access(library, R_OK) == 0) {
        gf_strings argv = {0};
        GF_PUSH(&argv, gf_forked_path(host));
        GF_PUSH(&argv, gf_forked_path(library));
        worker = gf_forked_open(plan, argv, &language, error);
    } else {
        gf_fail(error,
                "%s is a folder, but not one that grantfence cc built: it has no %s.so "
                "(a Python target is named by its adapter's .py file)",
                folder, variant);
    }
    free(library);
    free(host);
    return worker;
}

static gf_worker *open_target(const gf_worker_plan *plan, const gf_target_name *target,
                              gf_error *error)
{
    char *folder = target->bundled ? find_fault(target, error) : gf_strdup(target->program);
    gf_worker *worker = folder ? open_folder(plan, folder, error) : NULL;
    free(folder);
    return worker;
}

const gf_driver_type gf_c_driver = {
    .name = "c",
    .abilities = GF_DRIVER_COVERAGE | GF_DRIVER_PREEMPTION | GF_DRIVER_VARIANTS,
    .accepts = accepts,
    .open = open_target,
    .run = gf_forked_run,
    .close = gf_forked_close,
    .places = gf_forked_places,
    .site = gf_forked_site,
    .global = gf_forked_global,
};
