#include <stdlib.h>
#include <string.h>

#include "harness/model/policy_parts.h"

static const char *keep_json(gf_policy *policy, const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    const char *kept = gf_policy_keep(policy, text);
    free(text);
    return kept;
}

static bool read_blocked(gf_policy *policy, gf_tool *tool, const json_t *details, gf_error *error)
{
    json_t *blocked = json_object_get(details, "blocked"), *value = NULL;
    if (json_object_size(blocked) > GF_BLOCKED_MAX)
        return gf_fail(error, "more than %d blocked arguments", GF_BLOCKED_MAX);
    tool->blocked =
        gf_arena_alloc(&policy->arena, json_object_size(blocked), sizeof *tool->blocked);
    const char *name = NULL;
    json_object_foreach (blocked, name, value) {
        if (json_object_get(json_object_get(details, "arguments"), name) != NULL)
            return gf_fail(error, "\"%s\" is both among its arguments and blocked", name);
        tool->blocked[tool->blocked_count++] =
            (gf_blocked){gf_policy_keep(policy, name), keep_json(policy, value)};
    }
    return true;
}

/* `details` may be NULL. */
static bool add_tool(gf_policy *policy, gf_bytes name, const json_t *details, gf_error *error)
{
    static const gf_json_field fields[] = {{"arguments", JSON_OBJECT},
                                           {"blocked", JSON_OBJECT},
                                           {"scope", JSON_OBJECT},
                                           {"approval", JSON_STRING},
                                           {"shared", JSON_TRUE},
                                           {"cached", JSON_TRUE},
                                           {0}};
    if (name.size == 0 || !gf_bytes_are_text(name))
        return gf_fail(error, "each of \"tools\" must be a name that is not empty and has no NUL");
    if (gf_policy_tool(policy, name) >= 0)
        return gf_fail(error, "the tool \"%s\" is declared twice", name.data);

    gf_tool *tool = &policy->tools[policy->tool_count++];
    const json_t *arguments = json_object_get(details, "arguments");
    tool->name = gf_bytes_copy(&policy->arena, name);
    tool->arguments = arguments ? keep_json(policy, arguments) : GF_DEFAULT_ARGUMENTS;
    tool->marked = strstr(tool->arguments, "{id}") != NULL;
    return details == NULL ||
           (gf_json_check(details, fields, error) && read_blocked(policy, tool, details, error) &&
            gf_policy_read_guards(policy, tool, details, error)) ||
           gf_fail_within(error, "the tool \"%s\"", name.data);
}

static gf_bytes bytes_of(const json_t *string)
{
    return (gf_bytes){json_string_value(string), json_string_length(string)};
}

static bool read_tools(gf_policy *policy, json_t *tools, gf_error *error)
{
    size_t count = json_array_size(tools) + json_object_size(tools);
    if (count > GF_TOOLS_MAX)
        return gf_fail(error,
                       "%zu tools are more than the limit of %d: declare those in the ceiling "
                       "and a few outside it",
                       count, GF_TOOLS_MAX);
    policy->tools = gf_arena_alloc(&policy->arena, count, sizeof *policy->tools);
    for (size_t i = 0; i < json_array_size(tools); i++)
        if (!add_tool(policy, bytes_of(json_array_get(tools, i)), NULL, error))
            return false;
    const char *name = NULL;
    json_t *details = NULL;
    json_object_foreach (tools, name, details)
        if (!add_tool(policy, gf_bytes_of(name), details, error))
            return false;
    return true;
}

static bool read_set(const gf_policy *policy, const json_t *list, gf_toolset *set, gf_error *error)
{
    if (!json_is_array(list))
        return gf_fail(error, "expected a list of tools");
    for (size_t i = 0; i < json_array_size(list); i++) {
        gf_bytes name = bytes_of(json_array_get(list, i));
        if (name.data == NULL)
            return gf_fail(error, "item %zu must be a tool's name", i + 1);
        int tool = gf_policy_tool(policy, name);
        if (tool < 0)
            return gf_fail(error, "\"%.80s\" is not among \"tools\"", name.data);
        gf_toolset_add(set, tool);
    }
    return true;
}

static bool read_groups(gf_policy *policy, json_t *groups, gf_error *error)
{
    policy->groups =
        gf_arena_alloc(&policy->arena, json_object_size(groups), sizeof *policy->groups);
    const char *name = NULL;
    json_t *members = NULL;
    json_object_foreach (groups, name, members) {
        gf_group *group = &policy->groups[policy->group_count++];
        group->name = gf_bytes_copy(&policy->arena, gf_bytes_of(name));
        if (!read_set(policy, members, &group->tools, error))
            return gf_fail_within(error, "the group \"%s\"", name);
    }
    return true;
}

bool gf_policy_read_tools(gf_policy *policy, json_t *document, gf_error *error)
{
    if (!read_tools(policy, json_object_get(document, "tools"), error) ||
        !read_groups(policy, json_object_get(document, "groups"), error))
        return false;
    const json_t *ceiling = json_object_get(document, "ceiling");
    policy->ceiling_declared = ceiling != NULL;
    for (size_t i = 0; ceiling == NULL && i < policy->tool_count; i++)
        gf_toolset_add(&policy->ceiling, (int)i);
    if (ceiling != NULL && !read_set(policy, ceiling, &policy->ceiling, error))
        return gf_fail_within(error, "\"ceiling\"");

    bool needed = gf_policy_can(policy, &gf_step_execute) || gf_policy_can(policy, &gf_step_offer);
    if (needed && gf_toolset_is_empty(&policy->ceiling))
        return gf_fail(error, "\"%s\" must name a tool, or no request could ever be granted",
                       policy->tool_count > 0 ? "ceiling" : "tools");
    return true;
}
