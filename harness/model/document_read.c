#include "harness/model/document.h"

#include <limits.h>
#include <string.h>

#include "harness/model/field.h"
#include "harness/model/repeat.h"

static bool read_place(gf_document_reader *in, const json_t *object, const char *key,
                       const char **string)
{
    gf_bytes bytes = {0};
    if (!gf_read_bytes(in, json_object_get(object, key), &bytes))
        return gf_fail_within(in->error, "\"%s\"", key);
    *string = bytes.data;
    return strlen(bytes.data) == bytes.size || gf_fail(in->error, "\"%s\" holds a NUL", key);
}

static bool read_pause(gf_document_reader *in, const json_t *object, gf_pause *pause)
{
    static const gf_json_field fields[] = {{"file", JSON_STRING},
                                           {"function", JSON_STRING},
                                           {"text", JSON_STRING},
                                           {"hit", JSON_INTEGER},
                                           {0}};
    pause->hit = 1;
    return (gf_json_check(object, fields, in->error) &&
            read_place(in, object, "file", &pause->file) &&
            read_place(in, object, "function", &pause->function) &&
            read_place(in, object, "text", &pause->text) &&
            gf_read_number(in, object, "hit", UINT_MAX, &pause->hit)) ||
           gf_fail_within(in->error, "\"pause\"");
}

static bool check_step_keys(gf_document_reader *in, const json_t *object, const gf_step *step)
{
    enum { KEYS_MAX = 32 };
    gf_json_field keys[KEYS_MAX] = {
        {"session", JSON_STRING}, {"thread", JSON_INTEGER}, {"do", JSON_STRING}};
    size_t count = 3;
    GF_EACH_FIELD (field, step)
        for (const gf_json_field *key = (*field)->keys; key->key != NULL; key++)
            keys[count++] = *key;
    if (step->type->traits & GF_STEP_REPEATS)
        keys[count++] = (gf_json_field){"repeat", JSON_OBJECT};
    if (step->type != &gf_step_wait)
        keys[count] = (gf_json_field){"pause", JSON_OBJECT};
    return gf_json_check(object, keys, in->error);
}

static bool read_type(gf_document_reader *in, const json_t *object, gf_step *step)
{
    const char *names[GF_STEP_TYPES_MAX + 1] = {0};
    unsigned row = 0;
    for (size_t i = 0; gf_step_type_at(i) != NULL; i++)
        names[i] = gf_step_type_at(i)->name;
    bool known = gf_read_word(in, object, "do", names, &row);
    step->type = gf_step_type_at(row);
    return known;
}

static bool read_seat(gf_document_reader *in, const json_t *object, gf_step *step)
{
    gf_bytes letter = gf_json_bytes(json_object_get(object, "session"));
    if (letter.size != 1 || letter.data[0] < 'A' || letter.data[0] > 'Z')
        return gf_fail(in->error, "\"session\" must be a letter from \"A\" to \"Z\"");
    step->session = (unsigned)(letter.data[0] - 'A');
    unsigned *thread = &in->threads[step->session];
    *thread = *thread ? *thread : step->session + 1;
    bool ok = gf_read_number(in, object, "thread", GF_THREADS_MAX, thread);
    step->thread = *thread - 1;
    return ok;
}

static bool read_step(gf_document_reader *in, const json_t *object, gf_step *step)
{
    if (json_object_get(object, "do") == NULL)
        return gf_fail(in->error, "expected an object, like {\"session\": \"A\", \"do\": ...}");
    if (!read_type(in, object, step) || !check_step_keys(in, object, step) ||
        !read_seat(in, object, step))
        return false;
    if (!gf_policy_can(in->policy, step->type) && in->lack.message[0] == '\0')
        gf_fail(&in->lack, "step %zu needs the step `%s`, which %s", in->step, step->type->name,
                step->type == &gf_step_wait
                    ? "an MCP server, or a policy with \"waits\": false, does not take"
                    : "this target's adapter lacks");
    GF_EACH_FIELD (field, step) {
        gf_step_set_flag(step, *field,
                         json_is_true(json_object_get(object, (*field)->keys[0].key)));
        if ((*field)->read != NULL && !(*field)->read(in, object, step))
            return false;
    }
    const json_t *pause = json_object_get(object, "pause");
    return gf_repeat_read(in, object, step) &&
           (pause == NULL || read_pause(in, pause, &step->pause));
}

static bool read_section(gf_document_reader *in, json_t *object, gf_section *section)
{
    section->unreadable = gf_bytes_equal(gf_json_bytes(object), gf_bytes_of("unreadable"));
    if (!section->unreadable && !json_is_object(object))
        return gf_fail(in->error, "expected an object of settings, or \"unreadable\"");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!json_is_string(value))
            return gf_fail(in->error, "\"%.80s\" must be a string", name);
        unsigned index =
            GF_READ_FIND(in, "key", gf_bytes_of(name), in->policy->keys, in->policy->key_count);
        const gf_key *key = &in->policy->keys[index];
        section->values[index] = (uint8_t)(1 + GF_READ_FIND(in, "value", gf_json_bytes(value),
                                                            key->values, key->value_count));
    }
    return true;
}

static bool read_profiles(gf_document_reader *in, json_t *profiles)
{
    const char *name = NULL;
    json_t *section = NULL;
    json_object_foreach (profiles, name, section) {
        size_t index = strcmp(name, GF_LAUNCH_PROFILE) == 0 ? 0 : in->profile_count++;
        if (index == GF_PROFILES_MAX)
            return gf_fail(in->error, "there can be %d profiles beside \"" GF_LAUNCH_PROFILE "\"",
                           GF_PROFILES_MAX - 1);
        in->profiles[index] = name;
        if (!read_section(in, section, &in->scenario->profiles[index]))
            return gf_fail_within(in->error, "the profile \"%.80s\"", name);
    }
    return true;
}

static bool check_format(const json_t *document, gf_error *error)
{
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format > GF_REPRODUCER_FORMAT)
        return gf_fail(error, "it is of format %lld, and grantfence %s reads format %d: upgrade it",
                       (long long)format, GF_VERSION, GF_REPRODUCER_FORMAT);
    if (json_object_get(document, "steps") == NULL)
        return gf_fail(error, "it has no \"steps\", so it is no reproducer");
    return format >= 1 ||
           gf_fail(error, "\"format\" must be the whole number 1 or %d", GF_REPRODUCER_FORMAT);
}

static bool read_steps(gf_document_reader *in, const json_t *steps)
{
    if (json_array_size(steps) == 0 || json_array_size(steps) > GF_STEPS_MAX)
        return gf_fail(in->error, "\"steps\" must list from 1 to %d steps", GF_STEPS_MAX);
    for (in->step = 1; in->step <= json_array_size(steps); in->step++) {
        gf_step step = {0};
        if (!read_step(in, json_array_get(steps, in->step - 1), &step))
            return gf_fail_within(in->error, "step %zu", in->step);
        GF_PUSH(&in->scenario->steps, step);
    }
    return true;
}

static bool read_earlier(gf_document_reader *outer, const json_t *object)
{
    static const gf_json_field fields[] = {{"times", JSON_INTEGER}, {"steps", JSON_ARRAY}, {0}};
    gf_scenario earlier = {0};
    gf_document_reader in = {
        outer->policy,     &earlier, outer->error, outer->lack, .profiles = {GF_LAUNCH_PROFILE},
        .profile_count = 1};
    unsigned times = 1;
    bool ok = gf_json_check(object, fields, in.error) &&
              gf_read_number(&in, object, "times", GF_EARLIER_MAX, &times) &&
              read_steps(&in, json_object_get(object, "steps"));
    outer->lack = in.lack;
    if (ok) {
        gf_text compact = {0};
        gf_scenario_fit(&earlier, in.policy);
        gf_scenario_encode(&earlier, &compact);
        gf_scenario_add_earlier(outer->scenario, gf_text_bytes(&compact), times);
        gf_text_clear(&compact);
    }
    gf_scenario_clear(&earlier);
    return ok && (gf_scenario_earlier_runs(outer->scenario) <= GF_EARLIER_MAX ||
                  gf_fail(in.error, "at most %d scenarios can run before one", GF_EARLIER_MAX));
}

static bool read_scenario(gf_document_reader *in, json_t *document)
{
    static const gf_json_field fields[] = {
        {"format", JSON_INTEGER},        {"grantfence", JSON_STRING},
        {"about", JSON_OBJECT},          {"profiles", JSON_OBJECT},
        {"copy_launch_keys", JSON_TRUE}, {"before", JSON_ARRAY},
        {"steps", JSON_ARRAY},           {0}};
    if (!check_format(document, in->error) || !gf_json_check(document, fields, in->error) ||
        !read_profiles(in, json_object_get(document, "profiles")))
        return false;
    in->scenario->copy_launch_keys = json_is_true(json_object_get(document, "copy_launch_keys"));
    const json_t *before = json_object_get(document, "before");
    for (size_t i = 0; i < json_array_size(before); i++)
        if (!read_earlier(in, json_array_get(before, i)))
            return gf_fail_within(in->error, "\"before\", item %zu", i + 1);
    return read_steps(in, json_object_get(document, "steps"));
}

gf_loading gf_document_read(json_t *document, const gf_policy *policy, gf_scenario *scenario,
                            gf_error *error)
{
    gf_document_reader in = {policy, scenario, error, .profiles = {GF_LAUNCH_PROFILE},
                             .profile_count = 1};
    if (!read_scenario(&in, document))
        return GF_UNREADABLE;
    if (in.lack.message[0] == '\0')
        return GF_LOADED;
    *error = in.lack;
    return GF_INAPPLICABLE;
}
