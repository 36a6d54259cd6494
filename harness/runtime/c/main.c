/* The worker for C targets: `host-VARIANT my.gf/VARIANT.so`. A sanitizer's runtime must be in the
 * program from its start, so this is linked once for each. None of it is instrumented. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "harness/runtime/c/adapter.h"
#include "harness/runtime/c/constants.h"
#include "harness/runtime/c/coverage.h"
#include "harness/runtime/c/hook_clock.h"
#include "harness/runtime/c/hooks.h"
#include "harness/runtime/c/record.h"

enum { RECORD_MAX = 1 << 16, MODULE_MAX = 1 << 30 };

static const gf_target *load_target(const char *module, gf_error *error)
{
    /* Global, as a program's symbols are: a library that the target loads may need them. */
    void *library = dlopen(module, RTLD_NOW | RTLD_GLOBAL);
    const char *cause = library ? NULL : dlerror();
    const gf_target *target = library ? dlsym(library, "gf_adapter") : NULL;
    if (cause != NULL && strstr(cause, "undefined symbol") != NULL)
        gf_fail(error, "%s: give grantfence cc the source or the library that defines it", cause);
    else if (cause != NULL && strstr(cause, "cannot open shared object") != NULL)
        gf_fail(error, "%s: link with -Wl,-rpath,FOLDER, or use --allow-env LD_LIBRARY_PATH",
                cause);
    else if (cause != NULL)
        gf_fail(error, "%s", cause);
    else if (target == NULL)
        gf_fail(error, "%s has no adapter: define `const gf_target gf_adapter`", module);
    else if (target->version != GF_ABI_VERSION)
        gf_fail(error,
                "%s: gf_adapter has version %u, and this grantfence takes %d: set .version = "
                "GF_ABI_VERSION, and build it again",
                module, target->version, GF_ABI_VERSION);
    else
        return target;
    return NULL;
}

static json_t *constants_of(gf_bytes image)
{
    gf_strings constants = {0};
    gf_constants_collect(image, &constants);
    json_t *array = gf_json_from_strings(&constants);
    gf_strings_clear(&constants);
    return array;
}

static json_t *load_facts(const char *module, gf_error *error)
{
    char *path = gf_format("%.*s" GF_BUILT_FILE, (int)(basename(module) - module), module);
    json_t *record = gf_json_load(path, RECORD_MAX, error);
    free(path);
    if (record == NULL) {
        gf_fail_within(error, "this target was not built to the end; run grantfence cc again");
        return NULL;
    }
    json_t *facts = json_object();
    gf_json_set(facts, "root", gf_json_get(record, "root"));
    gf_json_set(facts, "module", module);
    json_decref(record);
    return facts;
}

static int serve(const void *symbol, const char *module, json_t *facts)
{
    gf_text image = {0};
    gf_error ignored;
    if (!gf_file_read(module, MODULE_MAX, &image, &ignored))
        gf_text_clear(&image);
    json_object_set_new(facts, "constants", constants_of(gf_text_bytes(&image)));
    char *text = json_dumps(facts, JSON_COMPACT);
    const gf_target target = gf_adapter_copy(symbol);
    gf_binding binding = {.target = &target, .facts = text, .wait = gf_hook_advance_clocks};
    gf_hooks_bind(symbol);
    gf_counters_bind(&binding, gf_text_bytes(&image), gf_json_get(facts, "root"));
    gf_text_clear(&image);
    int status = gf_worker_serve(&binding);
    free(text);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("grantfence starts this program; it is not for running by hand\n", stderr);
        return 2;
    }
    gf_error error;
    char *module = realpath(argv[1], NULL); /* as the sanitizers will print it */
    if (module == NULL)
        gf_fail(&error, "%s: %s: build the target with grantfence cc", argv[1], strerror(errno));
    json_t *facts = module ? load_facts(module, &error) : NULL;
    const gf_target *target = facts ? load_target(module, &error) : NULL;
    if (target == NULL)
        gf_worker_refuse(error.message);
    int status = target ? serve(target, module, facts) : 2;
    json_decref(facts);
    free(module);
    return status;
}
