#include <string.h>

#include "harness/model/policy_parts.h"
#include "harness/model/words.h"

static bool read_values(gf_policy *policy, gf_key *key, const json_t *values, gf_error *error)
{
    if (json_array_size(values) < 2 || json_array_size(values) > GF_VALUES_MAX)
        return gf_fail(error, "\"values\" must list from 2 to %d strings", GF_VALUES_MAX);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *value = json_string_value(json_array_get(values, i));
        if (value == NULL)
            return gf_fail(error, "value %zu must be a string", i + 1);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(key->values[earlier], value) == 0)
                return gf_fail(error, "the value \"%s\" is listed twice", value);
        key->values[key->value_count++] = gf_policy_keep(policy, value);
    }
    return true;
}

static bool check_variable(const gf_policy *policy, const gf_key *key, gf_error *error)
{
    if (key->variable == NULL)
        return key->exported == NULL ||
               gf_fail(error, "it is \"exported\", so it needs a \"variable\"");
    if (key->variable[0] == '\0' || strchr(key->variable, '=') != NULL)
        return gf_fail(error, "\"%s\" cannot be the name of a variable", key->variable);
    for (const gf_key *other = policy->keys; other < key; other++)
        if (other->variable != NULL && strcmp(other->variable, key->variable) == 0)
            return gf_fail(error, "the key \"%s\" has the variable %s too", other->name,
                           key->variable);
    return true;
}

static bool add_key(gf_policy *policy, const char *name, const json_t *details, gf_error *error)
{
    static const gf_json_field fields[] = {
        {"values", JSON_ARRAY}, {"variable", JSON_STRING}, {"exported", JSON_STRING}, {0}};
    gf_key *key = &policy->keys[policy->key_count++];
    key->name = gf_policy_keep(policy, name);
    key->variable = gf_policy_keep(policy, gf_json_get(details, "variable"));
    key->exported = gf_policy_keep(policy, gf_json_get(details, "exported"));
    return gf_json_check(details, fields, error) && check_variable(policy, key, error) &&
           read_values(policy, key, json_object_get(details, "values"), error);
}

static bool read_section(gf_policy *policy, const json_t *settings, gf_error *error)
{
    static const gf_json_field fields[] = {
        {"keys", JSON_OBJECT}, {"routes", JSON_ARRAY}, {"writes_environment", JSON_TRUE}, {0}};
    if (!gf_json_check(settings, fields, error))
        return false;
    json_t *keys = json_object_get(settings, "keys"), *details = NULL;
    if (json_object_size(keys) == 0 || json_object_size(keys) > GF_KEYS_MAX)
        return gf_fail(error, "\"keys\" must hold from 1 to %d keys", GF_KEYS_MAX);
    const char *name = NULL;
    json_object_foreach (keys, name, details)
        if (!add_key(policy, name, details, error))
            return gf_fail_within(error, "the key \"%s\"", name);

    policy->writes_environment = !json_is_false(json_object_get(settings, "writes_environment"));
    return gf_policy_read_choices(json_object_get(settings, "routes"), gf_route_words,
                                  &policy->routes, error) ||
           gf_fail_within(error, "\"routes\"");
}

bool gf_policy_read_settings(gf_policy *policy, json_t *document, gf_error *error)
{
    const json_t *settings = json_object_get(document, "settings");
    policy->routes = 1U << GF_ROUTE_SCOPE;
    policy->writes_environment = true;
    if (settings != NULL && !read_section(policy, settings, error))
        return gf_fail_within(error, "\"settings\"");
    if (!gf_policy_can(policy, &gf_step_settings)) {
        policy->key_count = 0;
        return true;
    }
    if (settings == NULL)
        return gf_fail(error, "the adapter has a `settings` step, so \"settings\" must declare "
                              "the keys that it reads");
    if (policy->routes & 1U << GF_ROUTE_UNSCOPED && !policy->launches)
        return gf_fail(error, "the route \"unscoped\" reads the launch profile, so the adapter "
                              "needs a `launch` step");
    if (policy->routes == 1U << GF_ROUTE_UNSCOPED)
        return gf_fail(error, "the route \"unscoped\" reaches only the launch profile: add "
                              "\"scope\" or \"home\" to \"routes\"");
    return true;
}
