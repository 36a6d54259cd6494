#include "harness/driver/worker/locate.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define CORRECT "correct"

/* The worker has another working folder. Links stay as they are. */
static char *absolute(const char *path)
{
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *whole = folder ? gf_format("%s/%s", folder, path) : gf_strdup(path);
    free(folder);
    return whole;
}

static bool exists(const char *folder, const char *name)
{
    char *path = gf_format("%s/%s", folder, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

/* The caller frees it. */
static char *list_folder(const char *folder)
{
    struct dirent **entries = NULL;
    gf_text names = {0};
    gf_text_add(&names, "");
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; i++) {
        if (entries[i]->d_name[0] != '.' && strcmp(entries[i]->d_name, CORRECT) != 0)
            gf_text_join(&names, ", ", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return gf_text_take(&names);
}

static bool python_target(const gf_worker_plan *plan, const char *home, const char *adapter,
                          const char *word, gf_strings *argv, gf_error *error)
{
    if (access(adapter, R_OK) != 0)
        return gf_fail(error, "%s: %s", adapter, strerror(errno));
    if (!exists(home, "python/_grantfence.abi3.so"))
        return gf_fail(error,
                       "this grantfence was built without Python's headers, so it cannot run "
                       "Python targets: install python3-dev, and build it again");
    GF_PUSH(argv, gf_strdup(plan->python ? plan->python : "python3"));
    GF_PUSH(argv, gf_format("%s/python/worker.py", home));
    GF_PUSH(argv, absolute(adapter));
    if (word != NULL && word[0] != '\0')
        GF_PUSH(argv, access(word, F_OK) == 0 ? absolute(word) : gf_strdup(word));
    return true;
}

static bool built_target(const gf_worker_plan *plan, const char *home, const char *folder,
                         gf_strings *argv, gf_error *error)
{
    const char *variant = plan->variant ? plan->variant : "fuzz";
    char *library = gf_format("%s/%s.so", folder, variant);
    GF_PUSH(argv, gf_format("%s/host-%s", home, variant));
    GF_PUSH(argv, absolute(library));
    bool built = access(library, R_OK) == 0;
    free(library);
    return built || gf_fail(error,
                            "%s is a folder, but not one that grantfence cc built: it has no %s.so "
                            "(a Python target is named by its adapter's .py file)",
                            folder, variant);
}

static bool bundled_target(const gf_worker_plan *plan, const char *home, const char *folder,
                           const char *word, gf_strings *argv, gf_error *error)
{
    bool python = exists(folder, "adapter.py"), ok = false;
    char *path = gf_format("%s/%s", folder, python ? "adapter.py" : word && *word ? word : CORRECT);
    if (python) {
        ok = python_target(plan, home, path, word, argv, error);
    } else if ((word == NULL || strpbrk(word, "/.") == NULL) && gf_path_is_folder(path)) {
        ok = built_target(plan, home, path, argv, error);
    } else {
        char *faults = list_folder(folder);
        gf_fail(error, "%s has no fault \"%s\"\n  (it has: %s)", basename(folder), word ? word : "",
                faults);
        free(faults);
    }
    free(path);
    return ok;
}

static bool refuse(const char *target, const char *home, gf_error *error)
{
    char *folder = gf_format("%s/targets", home), *bundled = list_folder(folder);
    gf_fail(error,
            "%s: %s\n  (a target is an adapter's .py file, a folder that grantfence cc built, or "
            "one of: %s)",
            target, access(target, F_OK) == 0 ? "not a target" : "no such target", bundled);
    free(bundled);
    free(folder);
    return false;
}

bool gf_target_locate(const gf_worker_plan *plan, gf_strings *argv, gf_error *error)
{
    const char *target = plan->target, *suffix = strstr(target, ".py:");
    size_t length = strlen(target);
    if (suffix == NULL && length > 3 && strcmp(target + length - 3, ".py") == 0)
        suffix = target + length - 3;
    size_t size = strcspn(target, ":");
    char *home = absolute(plan->home), *name = gf_format("%.*s", (int)size, target);
    char *bundled = gf_format("%s/targets/%s", home, name), *adapter = NULL;
    bool ok = false;
    if (size > 0 && strpbrk(name, "/.") == NULL && gf_path_is_folder(bundled)) {
        ok = bundled_target(plan, home, bundled, target[size] ? target + size + 1 : NULL, argv,
                            error);
    } else if (suffix != NULL) {
        adapter = gf_format("%.*s.py", (int)(suffix - target), target);
        ok = python_target(plan, home, adapter, suffix[3] ? suffix + 4 : NULL, argv, error);
    } else {
        ok = gf_path_is_folder(target) ? built_target(plan, home, target, argv, error)
                                       : refuse(target, home, error);
    }
    GF_PUSH(argv, NULL);
    free(adapter);
    free(bundled);
    free(name);
    free(home);
    return ok;
}
