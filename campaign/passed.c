#include "campaign/passed.h"

#include <string.h>

#include "harness/triage/reproducer.h"

static const gf_json_field record_fields[] = {
    {"target", JSON_STRING},         {"except", JSON_ARRAY}, {"profiles", JSON_OBJECT},
    {"copy_launch_keys", JSON_TRUE}, {"steps", JSON_ARRAY},  {0}};

json_t *gf_passed_write(const gf_scenario *scenario, const gf_policy *policy,
                        const gf_verdict *verdict)
{
    gf_text text = {0};
    gf_strings words = {0};
    gf_error ours;
    gf_document_write(&text, scenario, policy, NULL);
    json_t *record = gf_json_parse(gf_text_bytes(&text), &ours);
    json_object_del(record, "format");
    json_object_del(record, "grantfence");
    gf_verdict_spell(verdict, &words);
    if (words.count > 0)
        json_object_set_new(record, "except", gf_json_from_strings(&words));
    gf_strings_clear(&words);
    gf_text_clear(&text);
    return record;
}

json_t *gf_passed_read(const json_t *record, const gf_policy *policy, gf_scenario *scenario)
{
    json_t *document = json_deep_copy(record), *words = json_array();
    gf_error ignored;
    json_array_extend(words, json_object_get(record, "except"));
    json_object_del(document, "except");
    json_object_del(document, "target");
    json_object_set_new(document, "format", json_integer(1));
    bool loaded = gf_reproducer_read(document, policy, scenario, &ignored) == GF_LOADED;
    json_decref(document);
    if (loaded)
        return words;
    json_decref(words);
    gf_scenario_clear(scenario);
    return NULL;
}

json_t *gf_passed_of(const json_t *records, const char *label, bool own)
{
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(records); i++) {
        const char *target = gf_json_get(json_array_get(records, i), "target");
        if ((strcmp(target ? target : "", label ? label : "") == 0) == own)
            json_array_append(chosen, json_array_get(records, i));
    }
    return chosen;
}

bool gf_passed_validate(const json_t *records, gf_error *error)
{
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        gf_strings words = {0};
        bool ok =
            gf_json_check(record, record_fields, error) &&
            (json_object_get(record, "steps") != NULL || gf_fail(error, "it has no \"steps\"")) &&
            (gf_json_to_strings(json_object_get(record, "except"), &words) ||
             gf_fail(error, "\"except\" must be a list of strings"));
        gf_strings_clear(&words);
        if (!ok)
            return gf_fail_within(error, "\"passed\", item %zu", i + 1);
    }
    return true;
}
