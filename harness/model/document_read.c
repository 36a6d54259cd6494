#include "harness/model/document.h"

#include <limits.h>
#include <string.h>

#include "harness/model/words.h"

enum { NAMES_SHOWN = 20 };

typedef struct reader {
    const gf_policy *policy;
    gf_scenario *scenario;
    gf_error *error;
    /* The first name that the policy lacks. Reading goes on, since damage is the worse news. */
    gf_error lack;
    size_t step, requests; /* the one being read, from 1; those so far */
    const char *profiles[GF_PROFILES_MAX];
    size_t profile_count;
    unsigned threads[GF_SESSIONS_MAX]; /* each session's latest, from 1 */
} reader;

/* The index of `name` among `count` names that lie `stride` bytes apart. Without it, 0. */
static unsigned find(reader *in, const char *what, gf_bytes name, const void *first, size_t count,
                     size_t stride)
{
    gf_text declared = {0}, shown = {0};
    for (size_t i = 0; i < count; i++) {
        const char *candidate = *(const char *const *)((const char *)first + i * stride);
        if (gf_bytes_equal(name, gf_bytes_of(candidate))) {
            gf_text_clear(&declared);
            return (unsigned)i;
        }
        if (i <= NAMES_SHOWN)
            gf_text_join(&declared, ", ", i < NAMES_SHOWN ? candidate : "...");
    }
    if (in->step > 0)
        gf_text_printf(&shown, "step %zu names the %s \"", in->step, what);
    else
        gf_text_printf(&shown, "a profile names the %s \"", what);
    gf_text_escape(&shown, (gf_bytes){name.data, name.size < 80 ? name.size : 80});
    if (in->lack.message[0] == '\0')
        gf_fail(&in->lack, "%s\", which this target does not declare\n  (it declares: %s)",
                shown.data, count > 0 ? declared.data : "none");
    gf_text_clear(&declared);
    gf_text_clear(&shown);
    return 0;
}

/* Each of these arrays' items starts with its name. */
#define FIND(in, what, name, items, count) find(in, what, name, items, count, sizeof *(items))

static gf_bytes bytes_of(const json_t *string)
{
    return (gf_bytes){json_string_value(string), json_string_length(string)};
}

static bool read_bytes(reader *in, const json_t *value, gf_bytes *bytes)
{
    if (!json_is_string(value))
        return gf_fail(in->error, "expected a string");
    gf_text text = {0};
    bool ok = gf_text_unescape(&text, bytes_of(value)) ||
              gf_fail(in->error, "in \"%.80s\", a backslash starts neither \\\\ nor \\xNN",
                      json_string_value(value));
    *bytes = gf_bytes_copy(&in->scenario->arena, gf_text_bytes(&text));
    gf_text_clear(&text);
    return ok;
}

static bool read_number(reader *in, const json_t *object, const char *key, unsigned most,
                        unsigned *number)
{
    const json_t *value = json_object_get(object, key);
    if (value != NULL && (json_integer_value(value) < 1 || json_integer_value(value) > most))
        return gf_fail(in->error, "\"%s\" must be from 1 to %u", key, most);
    *number = value ? (unsigned)json_integer_value(value) : *number;
    return true;
}

static bool read_word(reader *in, const json_t *object, const char *key, const char *const *words,
                      unsigned *index)
{
    return gf_json_choose(json_object_get(object, key), words, index, in->error) ||
           gf_fail_within(in->error, "\"%s\"", key);
}

static bool read_declared(reader *in, const json_t *value, gf_bytes *name)
{
    if (!read_bytes(in, value, name))
        return false;
    FIND(in, "tool", *name, in->policy->tools, in->policy->tool_count);
    return true;
}

static bool read_undeclared(reader *in, const json_t *object, gf_bytes *name)
{
    if (!read_bytes(in, json_object_get(object, "undeclared"), name))
        return false;
    if (gf_policy_tool(in->policy, *name) >= 0 && in->lack.message[0] == '\0')
        gf_fail(&in->lack,
                "step %zu needs \"%s\" to be no tool's name, and this target declares it", in->step,
                name->data);
    return true;
}

static bool read_tool(reader *in, const json_t *value, gf_bytes *name)
{
    static const gf_json_field fields[] = {{"undeclared", JSON_STRING}, {0}};
    if (!json_is_object(value))
        return read_declared(in, value, name);
    return gf_json_check(value, fields, in->error) && read_undeclared(in, value, name);
}

static bool read_group(reader *in, const json_t *value, gf_bytes *name)
{
    if (!read_bytes(in, value, name))
        return false;
    FIND(in, "group", *name, in->policy->groups, in->policy->group_count);
    return true;
}

static bool read_names(reader *in, const json_t *list,
                       bool (*read_name)(reader *, const json_t *, gf_bytes *), gf_names *names)
{
    names->count = json_array_size(list);
    names->items = gf_arena_alloc(&in->scenario->arena, names->count, sizeof *names->items);
    for (size_t i = 0; i < names->count; i++)
        if (!read_name(in, json_array_get(list, i), &names->items[i]))
            return gf_fail_within(in->error, "name %zu", i + 1);
    return true;
}

static bool read_grant(reader *in, const json_t *value, gf_grant *grant)
{
    static const gf_json_field fields[] = {{"groups", JSON_ARRAY}, {"disabled", JSON_ARRAY}, {0}};
    if (json_is_array(value))
        return read_names(in, value, read_tool, &grant->names);
    if (json_is_object(value)) {
        grant->kind = GF_GRANT_GROUPS;
        return gf_json_check(value, fields, in->error) &&
               read_names(in, json_object_get(value, "groups"), read_group, &grant->names) &&
               read_names(in, json_object_get(value, "disabled"), read_group, &grant->disabled);
    }
    unsigned kind = 0;
    if (!json_is_string(value) ||
        !gf_json_choose(value, gf_grant_words + GF_GRANT_SESSION, &kind, in->error))
        return gf_fail(in->error, "expected a list of tools, {\"groups\": [...]}, \"session\", "
                                  "\"omitted\" or \"unloadable\"");
    grant->kind = GF_GRANT_SESSION + kind;
    return true;
}

static bool read_blocked(reader *in, const json_t *list, gf_step_request *request)
{
    int index = gf_policy_tool(in->policy, request->tool);
    const gf_tool *tool = index < 0 ? &(gf_tool){0} : &in->policy->tools[index];
    for (size_t i = 0; i < json_array_size(list); i++) {
        gf_bytes name = bytes_of(json_array_get(list, i));
        if (name.data == NULL)
            return gf_fail(in->error, "\"blocked\" must be a list of strings");
        request->blocked |=
            1U << FIND(in, "blocked argument", name, tool->blocked, tool->blocked_count);
    }
    return true;
}

static bool read_request(reader *in, const json_t *value, gf_step_request *request, unsigned *times)
{
    static const gf_json_field fields[] = {
        {"tool", JSON_STRING},   {"undeclared", JSON_STRING}, {"raw", JSON_STRING},
        {"blocked", JSON_ARRAY}, {"token", JSON_STRING},      {"framing", JSON_STRING},
        {"inject", JSON_STRING}, {"times", JSON_INTEGER},     {0}};
    if (json_is_string(value))
        return read_declared(in, value, &request->tool);
    if (!gf_json_check(value, fields, in->error))
        return false;
    const json_t *tool = json_object_get(value, "tool"), *raw = json_object_get(value, "raw");
    const json_t *blocked = json_object_get(value, "blocked");
    if ((tool != NULL) + (raw != NULL) + (json_object_get(value, "undeclared") != NULL) != 1)
        return gf_fail(in->error, "give just one of \"tool\", \"undeclared\" and \"raw\"");
    if (tool == NULL && blocked != NULL)
        return gf_fail(in->error, "\"blocked\" goes only with \"tool\"");
    if (raw != NULL && json_object_get(value, "token") != NULL)
        return gf_fail(in->error, "a raw request holds its own token: write $TOKEN in it");
    bool named = raw    ? read_bytes(in, raw, &request->raw)
                 : tool ? read_declared(in, tool, &request->tool)
                        : read_undeclared(in, value, &request->tool);
    return named && read_blocked(in, blocked, request) &&
           read_word(in, value, "token", gf_token_words, &request->token) &&
           read_word(in, value, "framing", gf_framing_words, &request->framing) &&
           read_word(in, value, "inject", gf_injection_words, &request->inject) &&
           read_number(in, value, "times", GF_REQUESTS_MAX, times);
}

static bool read_execution(reader *in, const json_t *object, gf_step *step)
{
    gf_bytes transport = bytes_of(json_object_get(object, "transport"));
    if (transport.data != NULL)
        step->transport =
            FIND(in, "transport", transport, in->policy->transports, in->policy->transport_count);
    step->empty_token = json_is_true(json_object_get(object, "empty_token"));
    step->reuse_kernel = json_is_true(json_object_get(object, "reuse_kernel"));
    step->child_fails = json_is_true(json_object_get(object, "child_fails"));

    const json_t *list = json_object_get(object, "requests");
    for (size_t i = 0, room = 0; i < json_array_size(list); i++) {
        gf_step_request request = {0};
        unsigned times = 1;
        if (!read_request(in, json_array_get(list, i), &request, &times))
            return gf_fail_within(in->error, "request %zu", i + 1);
        if ((in->requests += times) > GF_REQUESTS_MAX)
            return gf_fail(in->error, "a scenario holds at most %d requests", GF_REQUESTS_MAX);
        if (step->request_count + times > room) {
            room = 2 * (step->request_count + times);
            gf_step_request *requests =
                gf_arena_alloc(&in->scenario->arena, room, sizeof *requests);
            step->requests =
                i ? memcpy(requests, step->requests, step->request_count * sizeof *requests)
                  : requests;
        }
        while (times-- > 0)
            step->requests[step->request_count++] = request;
    }
    return true;
}

static bool read_place(reader *in, const json_t *object, const char *key, const char **string)
{
    gf_bytes bytes = {0};
    if (!read_bytes(in, json_object_get(object, key), &bytes))
        return gf_fail_within(in->error, "\"%s\"", key);
    *string = bytes.data;
    return strlen(bytes.data) == bytes.size || gf_fail(in->error, "\"%s\" holds a NUL", key);
}

static bool read_pause(reader *in, const json_t *object, gf_pause *pause)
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
            read_number(in, object, "hit", UINT_MAX, &pause->hit)) ||
           gf_fail_within(in->error, "\"pause\"");
}

static bool read_visit(reader *in, const json_t *object, gf_step *step)
{
    const char *name = gf_json_get(object, "profile");
    while (name != NULL && strcmp(name, in->profiles[step->profile]) != 0)
        if (++step->profile == in->profile_count)
            return gf_fail(in->error, "the profile \"%.80s\" is not among \"profiles\"", name);
    return read_word(in, object, "route", gf_route_words, &step->route);
}

/* Each key, and the kinds of step that take it. */
static bool check_step_keys(reader *in, const json_t *object, const gf_step *step)
{
    const json_t *grant = json_object_get(object, "grant");
    const struct {
        gf_json_field field;
        bool taken;
    } keys[] = {
        {{"session", JSON_STRING}, true},
        {{"thread", JSON_INTEGER}, true},
        {{"do", JSON_STRING}, true},
        {{"grant", json_is_boolean(grant) || !grant ? JSON_TRUE : json_typeof(grant)},
         gf_step_has_grant(step)},
        {{"transport", JSON_STRING}, gf_step_sends(step)},
        {{"requests", JSON_ARRAY}, gf_step_sends(step)},
        {{"empty_token", JSON_TRUE}, gf_step_sends(step)},
        {{"reuse_kernel", JSON_TRUE}, step->kind == GF_STEP_EXECUTE},
        {{"child_fails", JSON_TRUE}, step->kind == GF_STEP_DELEGATE},
        {{"profile", JSON_STRING}, step->kind == GF_STEP_SETTINGS},
        {{"route", JSON_STRING}, step->kind == GF_STEP_SETTINGS},
        {{"pause", JSON_OBJECT}, step->kind != GF_STEP_CLOSE},
    };
    gf_json_field fields[GF_COUNT(keys) + 1] = {0};
    for (size_t i = 0, count = 0; i < GF_COUNT(keys); i++)
        if (keys[i].taken)
            fields[count++] = keys[i].field;
    return gf_json_check(object, fields, in->error);
}

static bool read_seat(reader *in, const json_t *object, gf_step *step)
{
    gf_bytes letter = bytes_of(json_object_get(object, "session"));
    if (letter.size != 1 || letter.data[0] < 'A' || letter.data[0] > 'Z')
        return gf_fail(in->error, "\"session\" must be a letter from \"A\" to \"Z\"");
    step->session = (unsigned)(letter.data[0] - 'A');
    unsigned *thread = &in->threads[step->session];
    *thread = *thread ? *thread : step->session + 1;
    bool ok = read_number(in, object, "thread", GF_THREADS_MAX, thread);
    step->thread = *thread - 1;
    return ok;
}

static bool read_step(reader *in, const json_t *object, gf_step *step)
{
    if (json_object_get(object, "do") == NULL)
        return gf_fail(in->error, "expected an object, like {\"session\": \"A\", \"do\": ...}");
    if (!read_word(in, object, "do", gf_step_words, &step->kind) ||
        !check_step_keys(in, object, step) || !read_seat(in, object, step))
        return false;
    if (!gf_policy_can(in->policy, step->kind) && in->lack.message[0] == '\0')
        gf_fail(&in->lack, "step %zu needs the step `%s`, which this target's adapter lacks",
                in->step, gf_step_words[step->kind]);
    if (gf_step_has_grant(step) && !read_grant(in, json_object_get(object, "grant"), &step->grant))
        return gf_fail_within(in->error, "\"grant\"");
    const json_t *pause = json_object_get(object, "pause");
    return (!gf_step_sends(step) || read_execution(in, object, step)) &&
           (step->kind != GF_STEP_SETTINGS || read_visit(in, object, step)) &&
           (pause == NULL || read_pause(in, pause, &step->pause));
}

static bool read_section(reader *in, json_t *object, gf_section *section)
{
    section->unreadable = gf_bytes_equal(bytes_of(object), gf_bytes_of("unreadable"));
    if (!section->unreadable && !json_is_object(object))
        return gf_fail(in->error, "expected an object of settings, or \"unreadable\"");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        if (!json_is_string(value))
            return gf_fail(in->error, "\"%.80s\" must be a string", name);
        unsigned index =
            FIND(in, "key", gf_bytes_of(name), in->policy->keys, in->policy->key_count);
        const gf_key *key = &in->policy->keys[index];
        section->values[index] =
            (uint8_t)(1 + FIND(in, "value", bytes_of(value), key->values, key->value_count));
    }
    return true;
}

static bool read_profiles(reader *in, json_t *profiles)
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
           gf_fail(error, "\"format\" must be the whole number %d", GF_REPRODUCER_FORMAT);
}

static bool read_scenario(reader *in, json_t *document)
{
    static const gf_json_field fields[] = {{"format", JSON_INTEGER},
                                           {"grantfence", JSON_STRING},
                                           {"about", JSON_OBJECT},
                                           {"profiles", JSON_OBJECT},
                                           {"copy_launch_keys", JSON_TRUE},
                                           {"steps", JSON_ARRAY},
                                           {0}};
    if (!check_format(document, in->error) || !gf_json_check(document, fields, in->error) ||
        !read_profiles(in, json_object_get(document, "profiles")))
        return false;
    in->scenario->copy_launch_keys = json_is_true(json_object_get(document, "copy_launch_keys"));
    const json_t *steps = json_object_get(document, "steps");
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

gf_loading gf_document_read(json_t *document, const gf_policy *policy, gf_scenario *scenario,
                            gf_error *error)
{
    reader in = {policy, scenario, error, .profiles = {GF_LAUNCH_PROFILE}, .profile_count = 1};
    if (!read_scenario(&in, document))
        return GF_UNREADABLE;
    if (in.lack.message[0] == '\0')
        return GF_LOADED;
    *error = in.lack;
    return GF_INAPPLICABLE;
}
