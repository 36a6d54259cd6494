/* A reproducer is laid out by hand, a step to a line, since jansson indents everything or nothing.
 */
#include <stdlib.h>

#include "harness/model/document.h"
#include "harness/model/words.h"

enum { LINE_WIDTH = 140 };

static json_t *escaped(gf_bytes bytes)
{
    gf_text text = {0};
    gf_text_escape(&text, bytes);
    json_t *string = json_stringn(text.data, text.size);
    gf_text_clear(&text);
    return string;
}

static void set_word(json_t *object, const char *key, const char *const *words, unsigned index)
{
    if (index != 0)
        gf_json_set(object, key, words[index]);
}

static void set_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

static json_t *groups_to_json(gf_names names)
{
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(list, escaped(names.items[i]));
    return list;
}

static json_t *grant_to_json(const gf_grant *grant, const gf_policy *policy)
{
    if (grant->kind == GF_GRANT_GROUPS)
        return json_pack("{so so*}", "groups", groups_to_json(grant->names), "disabled",
                         grant->disabled.count > 0 ? groups_to_json(grant->disabled) : NULL);
    if (grant->kind != GF_GRANT_LIST)
        return json_string(gf_grant_words[grant->kind]);
    json_t *list = json_array();
    for (size_t i = 0; i < grant->names.count; i++) {
        json_t *name = escaped(grant->names.items[i]);
        bool declared = gf_policy_tool(policy, grant->names.items[i]) >= 0;
        json_array_append_new(list, declared ? name : json_pack("{so}", "undeclared", name));
    }
    return list;
}

static json_t *request_to_json(const gf_step_request *request, size_t times,
                               const gf_policy *policy)
{
    bool raw = request->raw.data != NULL;
    int tool = raw ? -1 : gf_policy_tool(policy, request->tool);
    const char *key = raw ? "raw" : tool >= 0 ? "tool" : "undeclared";
    json_t *object = json_pack("{so}", key, escaped(raw ? request->raw : request->tool));
    if (tool >= 0 && request->blocked != 0) {
        json_t *blocked = json_array();
        for (size_t i = 0; i < policy->tools[tool].blocked_count; i++)
            if (request->blocked >> i & 1)
                json_array_append_new(blocked, json_string(policy->tools[tool].blocked[i].name));
        json_object_set_new(object, "blocked", blocked);
    }
    set_word(object, "token", gf_token_words, request->token);
    set_word(object, "framing", gf_framing_words, request->framing);
    set_word(object, "inject", gf_injection_words, request->inject);
    if (times > 1)
        json_object_set_new(object, "times", json_integer((json_int_t)times));
    if (tool < 0 || json_object_size(object) > 1)
        return object;
    json_decref(object);
    return escaped(request->tool);
}

static json_t *requests_to_json(const gf_step *step, const gf_policy *policy)
{
    json_t *list = json_array();
    for (size_t i = 0, times = 0; i < step->request_count; i += times) {
        const gf_step_request *request = &step->requests[i];
        for (times = 1;
             i + times < step->request_count && gf_request_equal(request, request + times);)
            times++;
        json_array_append_new(list, request_to_json(request, times, policy));
    }
    return list;
}

static json_t *profile_name(unsigned profile)
{
    return profile == 0 ? json_string(GF_LAUNCH_PROFILE) : json_sprintf("p%u", profile);
}

static json_t *step_to_json(const gf_step *step, const gf_policy *policy)
{
    json_t *object = json_pack("{so si ss}", "session", json_sprintf("%c", 'A' + step->session),
                               "thread", (int)step->thread + 1, "do", gf_step_words[step->kind]);
    if (gf_step_has_grant(step))
        json_object_set_new(object, "grant", grant_to_json(&step->grant, policy));
    if (gf_step_sends(step))
        json_object_set_new(object, "transport",
                            json_string(policy->transports[step->transport].name));
    set_flag(object, "empty_token", step->empty_token);
    set_flag(object, "reuse_kernel", step->reuse_kernel);
    set_flag(object, "child_fails", step->child_fails);
    if (step->request_count > 0)
        json_object_set_new(object, "requests", requests_to_json(step, policy));
    if (step->kind == GF_STEP_SETTINGS)
        json_object_set_new(object, "profile", profile_name(step->profile));
    set_word(object, "route", gf_route_words, step->route);
    const gf_pause *pause = &step->pause;
    if (pause->hit > 0)
        json_object_set_new(object, "pause",
                            json_pack("{so so so sI}", "file", escaped(gf_bytes_of(pause->file)),
                                      "function", escaped(gf_bytes_of(pause->function)), "text",
                                      escaped(gf_bytes_of(pause->text)), "hit",
                                      (json_int_t)pause->hit));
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
        add_json(text, i ? ",\n    " : "\n    ", profile_name(i));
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

void gf_document_write(gf_text *text, const gf_scenario *scenario, const gf_policy *policy,
                       const json_t *about)
{
    gf_text_printf(text, "{\n  \"format\": %d,\n  \"grantfence\": \"%s\"", GF_REPRODUCER_FORMAT,
                   GF_VERSION);
    add_notes(text, about);
    if (gf_scenario_count(scenario, GF_STEP_SETTINGS) > 0)
        add_profiles(text, scenario, policy);
    gf_text_add(text, ",\n  \"steps\": [");
    for (size_t i = 0; i < scenario->steps.count; i++) {
        gf_text_add(text, i ? ",\n    " : "\n    ");
        add_step(text, step_to_json(&scenario->steps.items[i], policy));
    }
    gf_text_add(text, "\n  ]\n}\n");
}
