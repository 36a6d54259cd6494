/* A reproducer is laid out by hand, a step to a line, since jansson indents everything or nothing.
 */
#include <stdlib.h>

#include "harness/model/document.h"
#include "harness/model/field.h"
#include "harness/model/repeat.h"

enum { LINE_WIDTH = 140 };

static json_t *step_to_json(const gf_step *step, const gf_policy *policy)
{
    json_t *object = json_pack("{so si ss}", "session", json_sprintf("%c", 'A' + step->session),
                               "thread", (int)step->thread + 1, "do", step->type->name);
    GF_EACH_FIELD (field, step) {
        if (gf_step_flag(step, *field))
            json_object_set_new(object, (*field)->keys[0].key, json_true());
        if ((*field)->write != NULL)
            (*field)->write(object, step, policy);
    }
    gf_repeat_write(object, step);
    const gf_pause *pause = &step->pause;
    if (pause->hit > 0)
        json_object_set_new(
            object, "pause",
            json_pack("{so so so sI}", "file", gf_write_bytes(gf_bytes_of(pause->file)), "function",
                      gf_write_bytes(gf_bytes_of(pause->function)), "text",
                      gf_write_bytes(gf_bytes_of(pause->text)), "hit", (json_int_t)pause->hit));
    return object;
}

static json_t *section_to_json(const gf_section *section, const gf_policy *policy)
{
    if (section->unreadable)
        return json_string("unreadable");
    json_t *object = json_object();
    for (size_t i = 0; i < policy->key_count; i++)
        if (section->values[i] > 0)
            json_object_set_new(object, policy->keys[i].name,
                                json_string(policy->keys[i].values[section->values[i] - 1]));
    return object;
}

/* Adds `value` on one line, and releases it. */
static void add_json(gf_text *text, const char *before, json_t *value)
{
    char *line = json_dumps(value, JSON_ENCODE_ANY);
    gf_text_printf(text, "%s%s", before, line);
    free(line);
    json_decref(value);
}

static void add_step(gf_text *text, json_t *step)
{
    if (json_dumpb(step, NULL, 0, 0) <= LINE_WIDTH) {
        add_json(text, "", step);
        return;
    }
    const char *key = NULL, *separator = "{";
    json_t *value = NULL;
    json_object_foreach (step, key, value) {
        bool requests = gf_bytes_equal(gf_bytes_of(key), gf_bytes_of("requests"));
        bool apart = requests || gf_bytes_equal(gf_bytes_of(key), gf_bytes_of("pause"));
        gf_text_printf(text, "%s\"%s\": ", apart ? ",\n     " : separator, key);
        separator = ", ";
        if (!requests) {
            add_json(text, "", json_incref(value));
            continue;
        }
        for (size_t i = 0; i < json_array_size(value); i++)
            add_json(text, i ? ",\n                  " : "[",
                     json_incref(json_array_get(value, i)));
        gf_text_add(text, "]");
    }
    gf_text_add(text, "}");
    json_decref(step);
}

static void add_profiles(gf_text *text, const gf_scenario *scenario, const gf_policy *policy)
{
    unsigned last = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        if (scenario->steps.items[i].profile > last)
            last = scenario->steps.items[i].profile;
    gf_text_add(text, ",\n  \"profiles\": {");
    for (unsigned i = 0; i <= last; i++) {
        add_json(text, i ? ",\n    " : "\n    ", gf_write_profile_name(i));
        add_json(text, ": ", section_to_json(&scenario->profiles[i], policy));
    }
    gf_text_add(text, "\n  }");
    if (scenario->copy_launch_keys)
        gf_text_add(text, ",\n  \"copy_launch_keys\": true");
}

static void add_notes(gf_text *text, const json_t *about)
{
    const char *key = NULL, *separator = ",\n  \"about\": {\n    ";
    json_t *value = NULL;
    json_object_foreach ((json_t *)about, key, value) {
        add_json(text, separator, json_string(key));
        add_json(text, ": ", json_incref(value));
        separator = ",\n    ";
    }
    if (json_object_size(about) > 0)
        gf_text_add(text, "\n  }");
}

static void add_steps(gf_text *text, const gf_scenario *scenario, const gf_policy *policy)
{
    gf_text_add(text, "\"steps\": [");
    for (size_t i = 0; i < scenario->steps.count; i++) {
        gf_text_add(text, i ? ",\n    " : "\n    ");
        add_step(text, step_to_json(&scenario->steps.items[i], policy));
    }
    gf_text_add(text, "\n  ]");
}

static void add_earlier(gf_text *text, const gf_scenario *scenario, const gf_policy *policy)
{
    for (size_t i = 0; i < scenario->before.count; i++) {
        gf_scenario earlier = {0};
        gf_error ours; /* the bytes are of this version's making */
        gf_text_printf(text, "%s{\"times\": %u, ", i ? ", " : ",\n  \"before\": [",
                       scenario->before.items[i].times);
        if (gf_scenario_decode(scenario->before.items[i].compact, &earlier, &ours))
            add_steps(text, &earlier, policy);
        gf_text_add(text, i + 1 < scenario->before.count ? "}" : "}]");
        gf_scenario_clear(&earlier);
    }
}

void gf_document_write(gf_text *text, const gf_scenario *scenario, const gf_policy *policy,
                       const json_t *about)
{
    gf_text_printf(text, "{\n  \"format\": %d,\n  \"grantfence\": \"%s\"",
                   scenario->before.count > 0 ? GF_REPRODUCER_FORMAT : 1, GF_VERSION);
    add_notes(text, about);
    if (gf_scenario_reads_settings(scenario))
        add_profiles(text, scenario, policy);
    add_earlier(text, scenario, policy);
    gf_text_add(text, ",\n  ");
    add_steps(text, scenario, policy);
    gf_text_add(text, "\n}\n");
}
