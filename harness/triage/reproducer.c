#include <string.h>

#include "base/file.h"
#include "harness/triage/reproducer.h"

/* A byte of a scenario takes up to five in a reproducer. */
enum { FILE_MAX_BYTES = 8 * GF_SCENARIO_MAX_BYTES };

/* As libFuzzer and AFL++ name what they save. Our own `crash` and `timeout` files end in .json. */
static bool named_by_an_engine(const char *path)
{
    static const char *const starts[] = {"crash-", "timeout-",        "oom-", "leak-",
                                         "id:",    "minimized-from-", "id_",  "slow-unit-"};
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    if (dot != NULL && strcmp(dot, ".json") == 0)
        return false;
    for (size_t i = 0; i < GF_COUNT(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static gf_loading load_input(gf_bytes bytes, const gf_policy *policy, gf_scenario *scenario,
                             gf_error *error)
{
    if (!gf_scenario_decode(bytes, scenario, error))
        return GF_UNREADABLE;
    gf_scenario_fit(scenario, policy);
    if (scenario->steps.count > 0)
        return GF_LOADED;
    gf_fail(error, "it holds no step that this target can take");
    return GF_INAPPLICABLE;
}

gf_loading gf_reproducer_read(json_t *document, const gf_policy *policy, gf_scenario *scenario,
                              gf_error *error)
{
    gf_loading loading = gf_document_read(document, policy, scenario, error);
    if (loading == GF_LOADED)
        loading = gf_document_check(scenario, policy, error);
    if (loading != GF_LOADED)
        return loading;
    size_t count = scenario->steps.count;
    gf_scenario_fit(scenario, policy);
    if (scenario->steps.count == count)
        return GF_LOADED;
    gf_fail(error, "its names and requests come to more than %d bytes", GF_SCENARIO_MAX_BYTES);
    return GF_UNREADABLE;
}

static gf_loading load_bytes(const char *path, gf_bytes bytes, const gf_policy *policy,
                             gf_scenario *scenario, json_t **about, gf_error *error)
{
    if (gf_scenario_is_compact(bytes))
        return load_input(bytes, policy, scenario, error);
    json_t *document = gf_json_parse(bytes, error);
    gf_loading loading = GF_UNREADABLE;
    if (json_object_get(document, "steps") == NULL && named_by_an_engine(path))
        loading = load_input(bytes, policy, scenario, error);
    else if (document != NULL)
        loading = gf_reproducer_read(document, policy, scenario, error);
    else if (bytes.size == 0)
        gf_fail(error, "it is empty");
    if (about != NULL && json_is_object(json_object_get(document, "about")))
        *about = json_incref(json_object_get(document, "about"));
    json_decref(document);
    return loading;
}

gf_loading gf_reproducer_load(const char *path, const gf_policy *policy, gf_scenario *scenario,
                              json_t **about, gf_error *error)
{
    gf_text text = {0};
    gf_loading loading = GF_UNREADABLE;
    if (about != NULL)
        *about = NULL;
    if (gf_file_read(path, FILE_MAX_BYTES, &text, error)) {
        loading = load_bytes(path, gf_text_bytes(&text), policy, scenario, about, error);
        if (loading != GF_LOADED)
            gf_fail_within(error, "%s", path);
    }
    if (loading != GF_LOADED)
        gf_scenario_clear(scenario);
    gf_text_clear(&text);
    return loading;
}

bool gf_reproducer_save(const char *path, const gf_scenario *scenario, const gf_policy *policy,
                        const json_t *about, gf_error *error)
{
    gf_text text = {0};
    gf_document_write(&text, scenario, policy, about);
    bool ok = gf_file_write(path, gf_text_bytes(&text), error);
    gf_text_clear(&text);
    return ok;
}
