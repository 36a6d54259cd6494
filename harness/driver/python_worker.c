/* The driver of Python adapters: an interpreter runs worker.py, which loads one. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/forked/forked.h"
#include "harness/driver/forked/output.h"

#define BUNDLED_ADAPTER "adapter.py"

/* Python's faulthandler prints `  File "PATH", line N in NAME`, innermost first. */
static void read_traceback(const gf_facts *facts, gf_bytes output, gf_stack_report *report)
{
    static const char start[] = "File \"", middle[] = "\", line ";
    const char *at = strstr(output.data, "Current thread");
    while (report->path.size == 0 && at != NULL && (at = strstr(at, start)) != NULL) {
        at += strlen(start);
        const char *end = strstr(at, middle);
        char *path = gf_format("%.*s", end ? (int)(end - at) : 0, at);
        const char *below = gf_path_below(path, facts->root);
        if (end != NULL && below != path && strstr(below, "site-packages") == NULL) {
            gf_text_add(&report->path, below);
            report->line = (unsigned)strtoul(end + strlen(middle), NULL, 10);
        }
        free(path);
    }
}

static void read_hang(const gf_facts *facts, gf_bytes output, gf_stack_report *report)
{
    const char *threads = strstr(output.data, "\n\n"); /* after "Fatal Python error" */
    gf_output_tail(threads ? gf_bytes_of(threads + 2) : output, &report->detail);
    read_traceback(facts, output, report);
}

static bool exists(const char *folder, const char *name)
{
    char *path = gf_format("%s/%s", folder, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static bool accepts(const gf_target_name *target)
{
    return target->bundled ? exists(target->bundled, BUNDLED_ADAPTER)
                           : gf_target_is_python_file(target);
}

static bool can_run(const char *home, const char *adapter, gf_error *error)
{
    if (access(adapter, R_OK) != 0)
        return gf_fail(error, "%s: %s", adapter, strerror(errno));
    if (!exists(home, "python/_grantfence.abi3.so"))
        return gf_fail(error,
                       "this grantfence was built without Python's headers, so it cannot run "
                       "Python targets: install python3-dev, and build it again");
    return true;
}

/* A shim of pyenv, asdf or mise chooses the interpreter by the working folder, and a worker has
 * another. The caller frees the result. */
static char *find_interpreter(const char *name)
{
    gf_text command = {0};
    gf_text_add(&command, "found=$(command -v -- ");
    gf_text_shell_word(&command, name);
    gf_text_add(&command, ") && case $found in */shims/*) \"$found\" -I -S -c 'import sys; "
                          "print(sys.executable)';; esac </dev/null 2>/dev/null");
    FILE *shell = popen(command.data, "re"); /* NOLINT(cert-env33-c): the one word is quoted */
    char path[PATH_MAX] = "";
    bool told = shell != NULL && fgets(path, sizeof path, shell) != NULL && *path == '/';
    if (shell != NULL)
        pclose(shell);
    gf_text_clear(&command);
    return told ? gf_format("%.*s", (int)strcspn(path, "\n"), path) : gf_strdup(name);
}

static gf_worker *open_target(const gf_worker_plan *plan, const gf_target_name *target,
                              gf_error *error)
{
    static const gf_forked_language language = {read_traceback, read_hang};
    char *home = gf_forked_path(plan->home);
    char *adapter = target->bundled ? gf_format("%s/" BUNDLED_ADAPTER, target->bundled)
                                    : gf_strdup(target->program);
    const char *word = target->word;
    gf_worker *worker = NULL;
    if (can_run(home, adapter, error)) {
        gf_strings argv = {0};
        GF_PUSH(&argv, find_interpreter(plan->python ? plan->python : "python3"));
        GF_PUSH(&argv, gf_format("%s/python/worker.py", home));
        GF_PUSH(&argv, gf_forked_path(adapter));
        if (word != NULL && word[0] != '\0')
            GF_PUSH(&argv, target->word_is_path ? gf_forked_path(word) : gf_strdup(word));
        worker = gf_forked_open(plan, argv, &language, error);
    }
    free(adapter);
    free(home);
    return worker;
}

const gf_driver_type gf_python_driver = {
    .name = "python",
    .abilities = GF_DRIVER_COVERAGE | GF_DRIVER_PREEMPTION,
    .accepts = accepts,
    .open = open_target,
    .run = gf_forked_run,
    .close = gf_forked_close,
    .places = gf_forked_places,
    .site = gf_forked_site,
    .global = gf_forked_global,
};
