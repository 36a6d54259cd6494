#include "harness/model/policy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/model/policy_parts.h"
#include "harness/model/words.h"

enum { RETRIES_MAX = 100 };

bool gf_policy_can(const gf_policy *policy, const gf_step_type *type)
{
    for (const gf_step_type *const *at = policy->steps; *at != NULL; at++)
        if (*at == type)
            return true;
    return false;
}

int gf_policy_key(const gf_policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->key_count; i++)
        if (strcmp(policy->keys[i].name, name) == 0)
            return (int)i;
    return -1;
}

gf_bytes gf_name_outside_ceiling(const gf_policy *policy)
{
    for (size_t i = 0; i < policy->tool_count; i++)
        if (!gf_toolset_has(&policy->ceiling, (int)i))
            return policy->tools[i].name;
    return gf_bytes_of("no_such_tool");
}

int gf_policy_tool(const gf_policy *policy, gf_bytes name)
{
    for (size_t i = 0; i < policy->tool_count; i++)
        if (policy->tools[i].name.size == name.size && gf_bytes_equal(policy->tools[i].name, name))
            return (int)i;
    return -1;
}

int gf_policy_group(const gf_policy *policy, gf_bytes name)
{
    for (size_t i = 0; i < policy->group_count; i++)
        if (gf_bytes_equal(policy->groups[i].name, name))
            return (int)i;
    return -1;
}

static gf_toolset tools_of_groups(const gf_policy *policy, gf_names names)
{
    gf_toolset tools = {0};
    for (size_t i = 0; i < names.count; i++) {
        int group = gf_policy_group(policy, names.items[i]);
        if (group >= 0)
            gf_toolset_join(&tools, &policy->groups[group].tools);
    }
    return tools;
}

bool gf_policy_is_pattern(const gf_policy *policy, gf_bytes name)
{
    gf_syntax syntax = policy->patterns;
    return syntax.rest != 0 &&
           (memchr(name.data, syntax.rest, name.size) != NULL ||
            (syntax.one != 0 && memchr(name.data, syntax.one, name.size) != NULL));
}

bool gf_policy_lists(const gf_policy *policy, gf_names list, gf_bytes name)
{
    for (size_t i = 0; i < list.count; i++)
        if (gf_policy_is_pattern(policy, list.items[i])
                ? gf_pattern_matches(policy->patterns, list.items[i], NULL, name)
                : gf_bytes_equal(list.items[i], name))
            return true;
    return false;
}

static gf_toolset tools_listed(const gf_policy *policy, gf_names list)
{
    gf_toolset tools = {0};
    for (size_t i = 0; i < list.count; i++) {
        gf_toolset_add(&tools, gf_policy_tool(policy, list.items[i]));
        for (size_t tool = 0;
             tool < policy->tool_count && gf_policy_is_pattern(policy, list.items[i]); tool++)
            if (gf_pattern_matches(policy->patterns, list.items[i], NULL, policy->tools[tool].name))
                gf_toolset_add(&tools, (int)tool);
    }
    return tools;
}

gf_toolset gf_policy_allowed(const gf_policy *policy, const gf_grant *grant)
{
    gf_toolset tools = {0};
    if (grant->kind == GF_GRANT_LIST) {
        gf_toolset denied = tools_listed(policy, grant->disabled);
        tools = tools_listed(policy, grant->names);
        gf_toolset_drop(&tools, &denied);
    } else if (grant->kind == GF_GRANT_GROUPS) {
        gf_toolset disabled = tools_of_groups(policy, grant->disabled);
        tools = tools_of_groups(policy, grant->names);
        gf_toolset_drop(&tools, &disabled);
    } else if (grant->kind == GF_GRANT_OMITTED && policy->omitted_gives_ceiling) {
        tools = policy->ceiling;
    }
    gf_toolset_keep(&tools, &policy->ceiling);
    return tools;
}

const char *gf_policy_keep(gf_policy *policy, const char *string)
{
    return string ? gf_arena_copy(&policy->arena, string, strlen(string)) : NULL;
}

bool gf_policy_read_choices(const json_t *list, const char *const *words, unsigned *bits,
                            gf_error *error)
{
    if (list == NULL)
        return true;
    *bits = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        unsigned index = 0;
        if (!gf_json_choose(json_array_get(list, i), words, &index, error))
            return false;
        *bits |= 1U << index;
    }
    return *bits != 0 || gf_fail(error, "the list must not be empty");
}

static bool read_kinds(const json_t *grants, const char *step, gf_grant_kind foreign,
                       unsigned *bits, gf_error *error)
{
    if (!gf_policy_read_choices(json_object_get(grants, step), gf_grant_words, bits, error))
        return gf_fail_within(error, "\"grants\": \"%s\"", step);
    return (*bits >> foreign & 1) == 0 ||
           gf_fail(error, "\"grants\": `%s` cannot take \"%s\"", step, gf_grant_words[foreign]);
}

/* Whether a step that takes these kinds of grant can be allowed any tool. */
static bool can_grant(const gf_policy *policy, unsigned kinds)
{
    gf_toolset grouped = {0};
    for (size_t i = 0; i < policy->group_count; i++)
        gf_toolset_join(&grouped, &policy->groups[i].tools);
    gf_toolset_keep(&grouped, &policy->ceiling);
    return kinds & 1U << GF_GRANT_LIST ||
           (kinds & 1U << GF_GRANT_GROUPS && !gf_toolset_is_empty(&grouped)) ||
           (kinds & 1U << GF_GRANT_OMITTED && policy->omitted_gives_ceiling);
}

static bool read_grants(gf_policy *policy, json_t *document, gf_error *error)
{
    static const gf_json_field fields[] = {{"resolve", JSON_ARRAY}, {"execute", JSON_ARRAY}, {0}};
    static const char *const omitted_words[] = {"nothing", "ceiling", NULL};
    unsigned omitted = 0;
    if (!gf_json_choose(json_object_get(document, "omitted_grant"), omitted_words, &omitted, error))
        return gf_fail_within(error, "\"omitted_grant\"");
    policy->omitted_gives_ceiling = omitted == 1;

    const json_t *grants = json_object_get(document, "grants");
    bool resolves = gf_policy_can(policy, &gf_step_resolve);
    policy->resolve_grants = 1U << GF_GRANT_LIST;
    policy->execute_grants = 1U << GF_GRANT_LIST | (resolves ? 1U << GF_GRANT_SESSION : 0);
    if (grants != NULL && !gf_json_check(grants, fields, error))
        return gf_fail_within(error, "\"grants\"");
    if (!read_kinds(grants, "resolve", GF_GRANT_SESSION, &policy->resolve_grants, error) ||
        !read_kinds(grants, "execute", GF_GRANT_GROUPS, &policy->execute_grants, error))
        return false;
    if (policy->resolve_grants & 1U << GF_GRANT_GROUPS && policy->group_count == 0)
        return gf_fail(error, "\"grants\": `resolve` takes \"groups\", but none is declared");

    bool recalls = resolves && policy->execute_grants & 1U << GF_GRANT_SESSION;
    return can_grant(policy, policy->execute_grants | (recalls ? policy->resolve_grants : 0)) ||
           gf_fail(error, "\"grants\": none of the kinds that `execute` takes can allow a tool");
}

static bool add_transport(gf_policy *policy, const char *name, gf_error *error)
{
    if (name == NULL || name[0] == '\0')
        return gf_fail(error, "each of \"transports\" must be a name");
    for (size_t i = 0; i < policy->transport_count; i++)
        if (strcmp(policy->transports[i].name, name) == 0)
            return gf_fail(error, "the transport \"%s\" is listed twice", name);
    policy->transports[policy->transport_count++] =
        (gf_transport){.name = gf_policy_keep(policy, name)};
    return true;
}

static bool read_transports(gf_policy *policy, json_t *document, gf_error *error)
{
    const json_t *list = json_object_get(document, "transports");
    if (list != NULL && (json_array_size(list) == 0 || json_array_size(list) > GF_TRANSPORTS_MAX))
        return gf_fail(error, "\"transports\" must list from 1 to %d names", GF_TRANSPORTS_MAX);
    bool ok = list != NULL || add_transport(policy, "direct", error);
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = add_transport(policy, json_string_value(json_array_get(list, i)), error);
    if (!gf_policy_can(policy, &gf_step_execute))
        policy->transport_count = 0;
    if (policy->transport_count == 0 && gf_policy_can(policy, &gf_step_offer))
        gf_strings_add(&policy->warnings, "the adapter has no `execute` step, so no request was "
                                          "sent: only what is offered was checked");
    return ok;
}

static bool read_server(gf_policy *policy, json_t *document, gf_error *error)
{
    static const char *const uses[] = {"none", "checked", "settable", NULL};
    unsigned use = GF_TOKEN_UNUSED;
    if (!gf_json_choose(json_object_get(document, "token"), uses, &use, error))
        return gf_fail_within(error, "\"token\"");
    const json_t *budget = json_object_get(document, "budget");
    json_int_t runs = json_integer_value(budget);
    if (budget != NULL && (runs < 1 || runs > INT32_MAX))
        return gf_fail(error, "\"budget\" must be from 1 to %d; leave it out for no limit",
                       INT32_MAX);
    json_int_t retries = json_integer_value(json_object_get(document, "retries"));
    if (retries < 0 || retries > RETRIES_MAX)
        return gf_fail(error, "\"retries\" must be from 0 to %d", RETRIES_MAX);
    policy->retries = (unsigned)retries;
    policy->token = use;
    policy->budget = (unsigned)runs;
    policy->kernel = json_is_true(json_object_get(document, "kernel"));
    policy->closes_on_malformed = json_is_true(json_object_get(document, "closes_on_malformed"));
    return true;
}

static bool read_threads(gf_policy *policy, json_t *document, gf_error *error)
{
    static const gf_json_field fields[] = {{"reused", JSON_TRUE},
                                           {"sessions_move", JSON_TRUE},
                                           {"concurrent", JSON_TRUE},
                                           {"tasks", JSON_TRUE},
                                           {0}};
    const json_t *threads = json_object_get(document, "threads");
    policy->threads_reused = !json_is_false(json_object_get(threads, "reused"));
    policy->sessions_move = !json_is_false(json_object_get(threads, "sessions_move"));
    policy->concurrent = !json_is_false(json_object_get(threads, "concurrent"));
    policy->tasks = json_is_true(json_object_get(threads, "tasks"));
    return threads == NULL || gf_json_check(threads, fields, error) ||
           gf_fail_within(error, "\"threads\"");
}

static bool read_limit(const json_t *limits, const char *key, size_t *limit, gf_error *error)
{
    const json_t *value = json_object_get(limits, key);
    *limit = value != NULL ? (size_t)json_integer_value(value) : SIZE_MAX;
    return value == NULL || json_integer_value(value) > 0 ||
           gf_fail(error, "\"%s\" must be 1 or more", key);
}

static bool read_limits(gf_policy *policy, json_t *document, gf_error *error)
{
    static const gf_json_field fields[] = {{"sessions", JSON_INTEGER},
                                           {"names", JSON_INTEGER},
                                           {"odd_names", JSON_TRUE},
                                           {"name_bytes", JSON_STRING},
                                           {"name_length", JSON_INTEGER},
                                           {"repeats", JSON_INTEGER},
                                           {0}};
    const json_t *limits = json_object_get(document, "limits");
    policy->odd_names = !json_is_false(json_object_get(limits, "odd_names"));
    return ((limits == NULL || gf_json_check(limits, fields, error)) &&
            read_limit(limits, "sessions", &policy->most_sessions, error) &&
            read_limit(limits, "repeats", &policy->most_repeats, error) &&
            read_limit(limits, "names", &policy->most_names, error)) ||
           gf_fail_within(error, "\"limits\"");
}

static bool read_strings(const json_t *object, const char *key, gf_strings *strings,
                         gf_error *error)
{
    return gf_json_to_strings(json_object_get(object, key), strings) ||
           gf_fail(error, "\"%s\" must be a list of strings", key);
}

static bool read_ports(const json_t *ports, gf_strings *strings, gf_error *error)
{
    for (size_t i = 0; i < json_array_size(ports); i++) {
        const json_t *item = json_array_get(ports, i);
        char *rest = NULL, text[8];
        long long port = json_is_string(item) ? strtoll(json_string_value(item), &rest, 10)
                                              : json_integer_value(item);
        if (port < 1 || port > UINT16_MAX || (rest != NULL && *rest != '\0'))
            return gf_fail(error, "\"ports\" must be a list of numbers from 1 to %d", UINT16_MAX);
        snprintf(text, sizeof text, "%lld", port);
        gf_strings_add(strings, text);
    }
    return true;
}

static bool read_allowance(gf_policy *policy, json_t *document, gf_error *error)
{
    static const gf_json_field fields[] = {
        {"env", JSON_ARRAY}, {"write", JSON_ARRAY}, {"ports", JSON_ARRAY}, {0}};
    const json_t *allow = json_object_get(document, "allow");
    return allow == NULL ||
           (gf_json_check(allow, fields, error) &&
            read_strings(allow, "env", &policy->allow.env, error) &&
            read_strings(allow, "write", &policy->allow.write, error) &&
            read_ports(json_object_get(allow, "ports"), &policy->allow.ports, error)) ||
           gf_fail_within(error, "\"allow\"");
}

static bool check_keys(const json_t *document, gf_error *error)
{
    const gf_json_field fields[] = {
        {"tools", json_is_array(json_object_get(document, "tools")) ? JSON_ARRAY : JSON_OBJECT},
        {"groups", JSON_OBJECT},
        {"ceiling", JSON_ARRAY},
        {"omitted_grant", JSON_STRING},
        {"grants", JSON_OBJECT},
        {"transports", JSON_ARRAY},
        {"token", JSON_STRING},
        {"budget", JSON_INTEGER},
        {"retries", JSON_INTEGER},
        {"kernel", JSON_TRUE},
        {"closes_on_malformed", JSON_TRUE},
        {"threads", JSON_OBJECT},
        {"limits", JSON_OBJECT},
        {"settings", JSON_OBJECT},
        {"watch", JSON_ARRAY},
        {"allow", JSON_OBJECT},
        {"warnings", JSON_ARRAY},
        {"patterns", JSON_NULL},
        {"deny", JSON_TRUE},
        {"layers", JSON_OBJECT},
        {"identity", JSON_OBJECT},
        {"ownership", JSON_TRUE},
        {"secrets", JSON_OBJECT},
        {"reconnects", JSON_TRUE},
        {"words", JSON_ARRAY},
        {"time", JSON_OBJECT},
        {0}};
    return gf_json_check(document, fields, error);
}

static bool has_ability(const gf_policy *policy, const char *name)
{
    char *all = gf_format(" %s ", policy->abilities), *word = gf_format(" %s ", name);
    bool found = gf_bytes_contain(gf_bytes_of(all), word);
    free(word);
    free(all);
    return found;
}

static bool read_abilities(gf_policy *policy, gf_error *error)
{
    const gf_step_type *type = NULL;
    for (size_t row = 0, count = 0; (type = gf_step_type_at(row)) != NULL; row++)
        if (type->is_implemented == NULL || has_ability(policy, type->name))
            policy->steps[count++] = type;
    policy->launches = has_ability(policy, "launch");
    policy->copies_launch_keys = has_ability(policy, "copy_launch_keys");

    bool executes = gf_policy_can(policy, &gf_step_execute);
    if (!executes && gf_policy_can(policy, &gf_step_delegate))
        return gf_fail(error, "an adapter with a `delegate` step needs an `execute` step too");
    return executes || gf_policy_can(policy, &gf_step_offer) ||
           gf_policy_can(policy, &gf_step_settings) ||
           (gf_policy_can(policy, &gf_step_spawn) && strstr(policy->text, "\"secrets\"") != NULL) ||
           gf_fail(error, "the adapter has no `execute`, `offer` or `settings` step, nor `spawn` "
                          "and \"secrets\", so there is nothing to check");
}

static bool read_policy(gf_policy *policy, const char *text, gf_wire_finder *find_wire,
                        gf_error *error)
{
    json_t *document = gf_json_parse(gf_bytes_of(text), error);
    bool ok = document != NULL && check_keys(document, error) &&
              gf_policy_read_tools(policy, document, error) &&
              read_grants(policy, document, error) && read_transports(policy, document, error) &&
              read_server(policy, document, error) && read_threads(policy, document, error) &&
              read_limits(policy, document, error) &&
              gf_policy_read_settings(policy, document, error) &&
              read_allowance(policy, document, error) &&
              read_strings(document, "warnings", &policy->warnings, error);
    for (size_t i = 0; i < policy->transport_count; i++)
        policy->transports[i].wire = find_wire(policy->transports[i].name);
    ok = ok && gf_policy_read_boundary(policy, document, error);
    json_decref(document);
    return ok || gf_fail_within(error, "the policy");
}

gf_policy *gf_policy_parse(const char *text, const char *abilities, gf_wire_finder *find_wire,
                           gf_error *error)
{
    if (text == NULL) {
        gf_fail(error, "the adapter declares no policy (docs/policy.md)");
        return NULL;
    }
    gf_policy *policy = gf_alloc(1, sizeof *policy);
    policy->abilities = gf_policy_keep(policy, abilities);
    policy->text = gf_policy_keep(policy, text);
    if (!read_abilities(policy, error) || !read_policy(policy, text, find_wire, error)) {
        gf_policy_free(policy);
        return NULL;
    }
    return policy;
}

void gf_policy_free(gf_policy *policy)
{
    if (policy == NULL)
        return;
    gf_strings_clear(&policy->allow.env);
    gf_strings_clear(&policy->allow.write);
    gf_strings_clear(&policy->allow.ports);
    gf_strings_clear(&policy->warnings);
    gf_strings_clear(&policy->words);
    gf_strings_clear(&policy->secrets);
    gf_strings_clear(&policy->trusted_children);
    gf_arena_clear(&policy->arena);
    free(policy);
}
