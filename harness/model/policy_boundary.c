/* What a policy says of grants, callers and data beyond tools' names. */
#include <string.h>

#include "harness/model/policy_parts.h"
#include "harness/model/scenario.h"

bool gf_spelling_allows(const gf_spelling *spelling, gf_bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        if (spelling->forbidden[(unsigned char)name.data[i]])
            return false;
    return spelling->longest == 0 || (name.size > 0 && name.size <= spelling->longest);
}

/* `bytes` is written as between the brackets of a regular expression: "a-z0-9_". */
static bool read_spelling(const char *bytes, gf_spelling *spelling, gf_error *error)
{
    memset(spelling->forbidden, bytes != NULL, sizeof spelling->forbidden);
    for (const unsigned char *at = (const unsigned char *)bytes; at != NULL && *at != '\0'; at++) {
        unsigned first = *at;
        at += at[1] == '-' && at[2] != '\0' ? 2 : 0;
        if (*at < first)
            return gf_fail(error, "the range %c-%c runs backwards", first, *at);
        for (unsigned byte = first; byte <= *at; byte++)
            spelling->forbidden[byte] = false;
    }
    return true;
}

static bool read_names(gf_policy *policy, const json_t *limits, gf_error *error)
{
    const json_t *length = json_object_get(limits, "name_length");
    if (length != NULL && json_integer_value(length) < 1)
        return gf_fail(error, "\"name_length\" must be 1 or more");
    policy->names.longest = (size_t)json_integer_value(length);
    if (!read_spelling(gf_json_get(limits, "name_bytes"), &policy->names, error))
        return gf_fail_within(error, "\"name_bytes\"");
    for (size_t i = 0; i < policy->tool_count; i++)
        if (!gf_spelling_allows(&policy->names, policy->tools[i].name))
            return gf_fail(error, "\"name_bytes\" and \"name_length\" rule out the tool \"%s\"",
                           policy->tools[i].name.data);
    const char signs[] = {policy->patterns.rest, policy->patterns.one};
    for (size_t i = 0; i < GF_COUNT(signs); i++)
        policy->names.forbidden[(unsigned char)signs[i]] &= signs[i] == 0;
    return true;
}

static bool read_layers(gf_policy *policy, const json_t *layers, gf_error *error)
{
    static const gf_json_field fields[] = {{"names", JSON_ARRAY}, {"combine", JSON_STRING}, {0}};
    static const char *const ways[] = {"intersection", "union", "override", NULL};
    const json_t *names = json_object_get(layers, "names");
    bool has_step = gf_policy_can(policy, &gf_step_layer);
    if (layers == NULL || !has_step)
        return layers == NULL || gf_fail(error, "the adapter has no `layer` step");
    if (!gf_policy_can(policy, &gf_step_resolve) ||
        !(policy->execute_grants >> GF_GRANT_SESSION & 1))
        return gf_fail(error, "they bear on what a session has resolved, so it takes a `resolve` "
                              "step, and an `execute` that takes \"session\"");
    if (!gf_json_check(layers, fields, error) ||
        !gf_json_choose(json_object_get(layers, "combine"), ways, &policy->layering, error))
        return false;
    for (size_t i = 0; i < json_array_size(names) && i < GF_LAYERS_MAX &&
                       json_is_string(json_array_get(names, i));
         i++)
        policy->layers[policy->layer_count++] =
            gf_policy_keep(policy, json_string_value(json_array_get(names, i)));
    return (policy->layer_count > 0 && policy->layer_count == json_array_size(names)) ||
           gf_fail(error, "\"names\" must list from 1 to %d strings", GF_LAYERS_MAX);
}

static bool read_identity(gf_policy *policy, const json_t *identity, gf_error *error)
{
    static const gf_json_field fields[] = {{"names", JSON_TRUE},
                                           {"name_bytes", JSON_STRING},
                                           {"session_ids", JSON_TRUE},
                                           {"tokens", JSON_TRUE},
                                           {0}};
    policy->has_identity = identity != NULL;
    policy->names_callers = json_is_true(json_object_get(identity, "names"));
    policy->takes_session_ids = json_is_true(json_object_get(identity, "session_ids"));
    policy->takes_tokens = json_is_true(json_object_get(identity, "tokens"));
    if (identity == NULL)
        return true;
    if (policy->takes_tokens && policy->token == GF_TOKEN_UNUSED)
        return gf_fail(error, "\"tokens\" needs a policy with a \"token\"");
    for (size_t i = 0; policy->takes_tokens && i < policy->transport_count; i++)
        if (policy->transports[i].wire->write != NULL)
            return gf_fail(error,
                           "\"tokens\" needs a protocol of the adapter's own: the client of \"%s\" "
                           "knows only one token",
                           policy->transports[i].name);
    return gf_json_check(identity, fields, error) &&
           read_spelling(gf_json_get(identity, "name_bytes"), &policy->callers, error);
}

static bool read_secrets(gf_policy *policy, const json_t *secrets, gf_error *error)
{
    static const gf_json_field fields[] = {
        {"variables", JSON_ARRAY}, {"children", JSON_ARRAY}, {0}};
    if (secrets == NULL)
        return true;
    if (!gf_json_check(secrets, fields, error))
        return false;
    if (!gf_json_to_strings(json_object_get(secrets, "children"), &policy->trusted_children))
        return gf_fail(error, "\"children\" must be a list of strings");
    if (!gf_json_to_strings(json_object_get(secrets, "variables"), &policy->secrets) ||
        policy->secrets.count == 0 || policy->secrets.count > GF_SECRETS_MAX)
        return gf_fail(error, "\"variables\" must list from 1 to %d strings", GF_SECRETS_MAX);
    for (size_t i = 0; i < policy->secrets.count; i++) {
        const char *name = policy->secrets.items[i];
        if (*name == '\0' || strchr(name, '=') != NULL)
            return gf_fail(error, "\"%.80s\" cannot be the name of a variable", name);
        for (size_t key = 0; key < policy->key_count; key++)
            if (policy->keys[key].variable != NULL && strcmp(policy->keys[key].variable, name) == 0)
                return gf_fail(error, "%s is the variable of a setting too", name);
    }
    return true;
}

/* A step that no declared property needs is never taken, and changes no search. */
static void drop_step(gf_policy *policy, const gf_step_type *type)
{
    const gf_step_type **kept = policy->steps;
    for (const gf_step_type **at = policy->steps; *at != NULL; at++)
        if (*at != type)
            *kept++ = *at;
    *kept = NULL;
}

static bool read_time(gf_policy *policy, const json_t *time, gf_error *error)
{
    static const gf_json_field fields[] = {{"waits", JSON_TRUE},
                                           {"revocation_delay", JSON_INTEGER},
                                           {"sessions_expire", JSON_TRUE},
                                           {0}};
    if (time != NULL && !gf_json_check(time, fields, error))
        return false;
    json_int_t delay = json_integer_value(json_object_get(time, "revocation_delay"));
    bool waits = !json_is_false(json_object_get(time, "waits"));
    if (delay < 0 || delay > GF_YEAR)
        return gf_fail(error, "\"revocation_delay\" must be from 0 to %d seconds", GF_YEAR);
    if (delay > 0 && !gf_policy_can(policy, &gf_step_revoke))
        return gf_fail(error, "\"revocation_delay\" needs the adapter's `revoke` step");
    if (delay > 0 && !waits)
        return gf_fail(error, "without \"waits\", a \"revocation_delay\" would never end, and no "
                              "revocation would be checked");
    if (delay > 0 && !gf_policy_can(policy, &gf_step_wait))
        gf_strings_add(
            &policy->warnings,
            "this build cannot wait, so with a \"revocation_delay\" no revocation is checked");
    if (!waits)
        drop_step(policy, &gf_step_wait);
    policy->revocation_delay = (unsigned)delay;
    policy->sessions_expire = json_is_true(json_object_get(time, "sessions_expire"));
    policy->reads_clock = delay > 0 || json_is_true(json_object_get(time, "waits"));
    return true;
}

bool gf_policy_read_boundary(gf_policy *policy, json_t *document, gf_error *error)
{
    policy->denies = json_is_true(json_object_get(document, "deny"));
    policy->ownership = json_is_true(json_object_get(document, "ownership"));
    /* An adapter of an earlier release may have a method of such a name for its own use. */
    if (json_object_get(document, "layers") == NULL)
        drop_step(policy, &gf_step_layer);
    if (json_object_get(document, "secrets") == NULL)
        drop_step(policy, &gf_step_spawn);
    bool ok = gf_syntax_read(json_object_get(document, "patterns"), &policy->patterns, error) &&
              (read_names(policy, json_object_get(document, "limits"), error) ||
               gf_fail_within(error, "\"limits\"")) &&
              (read_layers(policy, json_object_get(document, "layers"), error) ||
               gf_fail_within(error, "\"layers\"")) &&
              (read_identity(policy, json_object_get(document, "identity"), error) ||
               gf_fail_within(error, "\"identity\"")) &&
              (read_secrets(policy, json_object_get(document, "secrets"), error) ||
               gf_fail_within(error, "\"secrets\"")) &&
              (read_time(policy, json_object_get(document, "time"), error) ||
               gf_fail_within(error, "\"time\"")) &&
              (gf_json_to_strings(json_object_get(document, "words"), &policy->words) ||
               gf_fail(error, "\"words\" must be a list of strings")) &&
              (policy->ownership || !policy->shares ||
               gf_fail(error, "a tool is \"shared\", which means nothing without \"ownership\""));
    if (!policy->names_callers)
        drop_step(policy, &gf_step_open);
    if (!json_is_true(json_object_get(document, "reconnects")))
        drop_step(policy, &gf_step_disconnect);
    else if (ok && !gf_policy_can(policy, &gf_step_disconnect))
        return gf_fail(error, "\"reconnects\" needs the adapter's `disconnect` step");
    return ok;
}
