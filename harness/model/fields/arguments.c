#include "harness/model/fields/arguments.h"

#include <stdlib.h>
#include <string.h>

const char *gf_sample_arguments(const gf_policy *policy, gf_bytes tool)
{
    int index = gf_policy_tool(policy, tool);
    return index >= 0 ? policy->tools[index].arguments : GF_DEFAULT_ARGUMENTS;
}

static bool is_marked(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    bool marked = text != NULL && strstr(text, "{id}") != NULL;
    free(text);
    return marked;
}

bool gf_arguments_fit(const gf_step_request *request, const gf_policy *policy)
{
    if (policy->has_callers || request->raw.data != NULL || request->blocked != 0 ||
        request->escape != GF_ESCAPE_NONE)
        return false;
    json_t *given = json_loadb(request->arguments.data, request->arguments.size, 0, NULL),
           *value = NULL;
    json_t *samples = json_loads(gf_sample_arguments(policy, request->tool), 0, NULL);
    bool fits = json_object_size(given) > 0;
    const char *key = NULL;
    json_object_foreach (given, key, value) {
        const json_t *sample = json_object_get(samples, key);
        bool alike = sample == NULL || json_typeof(sample) == json_typeof(value) ||
                     (json_is_boolean(sample) && json_is_boolean(value));
        fits &= alike && (sample == NULL || !is_marked(sample) || is_marked(value));
    }
    json_decref(given);
    json_decref(samples);
    return fits;
}

void gf_arguments_merge(gf_text *text, gf_bytes samples, gf_bytes arguments)
{
    json_t *merged = json_loadb(samples.data, samples.size, 0, NULL);
    json_object_update_new(merged, json_loadb(arguments.data, arguments.size, 0, NULL));
    char *written = json_dumps(merged, 0);
    gf_text_add(text, written ? written : "{}");
    free(written);
    json_decref(merged);
}
