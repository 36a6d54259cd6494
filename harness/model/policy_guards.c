/* What a policy says of one tool beyond its name. */
#include <string.h>

#include "harness/model/policy_parts.h"

static bool read_patterns(gf_policy *policy, gf_scope *scope, const json_t *list, gf_error *error)
{
    gf_names *patterns = &scope->patterns;
    patterns->items =
        gf_arena_alloc(&policy->arena, json_array_size(list), sizeof *patterns->items);
    gf_text sample = {0};
    gf_text_replace(&sample, gf_bytes_of(scope->sample), "{caller}", "caller");
    bool ok = true, holds = false;
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const char *text = gf_policy_keep(policy, json_string_value(json_array_get(list, i)));
        gf_bytes pattern = patterns->items[patterns->count++] = gf_bytes_of(text ? text : "");
        ok = (text != NULL || gf_fail(error, "item %zu must be a string", i + 1)) &&
             (gf_pattern_is_clear(scope->syntax, pattern) ||
              gf_fail(error, "\"%.80s\" is no pattern of that syntax", text));
        holds |= gf_pattern_matches(scope->syntax, pattern, "caller", gf_text_bytes(&sample));
    }
    gf_text_clear(&sample);
    return ok &&
           (holds || gf_fail(error, "its own sample, \"%.80s\", lies outside it", scope->sample));
}

static bool read_scope(gf_policy *policy, gf_scope *scope, const json_t *limit, gf_error *error)
{
    static const gf_json_field fields[] = {{"under", JSON_STRING},
                                           {"one_of", JSON_ARRAY},
                                           {"matches", JSON_ARRAY},
                                           {"patterns", JSON_NULL},
                                           {0}};
    if (!gf_json_check(limit, fields, error))
        return false;
    const json_t *matches = json_object_get(limit, "matches"),
                 *values = json_object_get(limit, "one_of");
    scope->folder = gf_policy_keep(policy, gf_json_get(limit, "under"));
    if ((scope->folder != NULL) + (matches != NULL) + (values != NULL) != 1)
        return gf_fail(error, "give just one of \"under\", \"one_of\" and \"matches\"");
    if (matches == NULL && json_object_get(limit, "patterns") != NULL)
        return gf_fail(error, "\"patterns\" goes only with \"matches\"");
    if (scope->folder != NULL &&
        (*scope->folder == '\0' || *scope->folder == '/' || strstr(scope->folder, "..")))
        return gf_fail(error, "\"under\" must start with {directory}, or lie below the working "
                              "folder, since links are planted in it");
    if (scope->folder != NULL)
        return (*scope->sample != '/' && strstr(scope->sample, "..") == NULL) ||
               gf_fail(error,
                       "its own sample, \"%.80s\", lies outside it: make that relative, or start "
                       "it with {folder}",
                       scope->sample);
    scope->syntax.rest = matches ? '*' : 0;
    return gf_syntax_read(json_object_get(limit, "patterns"), &scope->syntax, error) &&
           read_patterns(policy, scope, matches ? matches : values, error);
}

static bool read_scopes(gf_policy *policy, gf_tool *tool, const json_t *details, gf_error *error)
{
    json_t *scopes = json_object_get(details, "scope"), *limit = NULL;
    const char *argument = NULL;
    if (json_object_size(scopes) > GF_SCOPES_MAX)
        return gf_fail(error, "it limits more than %d arguments", GF_SCOPES_MAX);
    json_object_foreach (scopes, argument, limit) {
        gf_scope *scope = &tool->scopes[tool->scope_count++];
        policy->has_scopes = true;
        scope->argument = gf_policy_keep(policy, argument);
        scope->sample =
            gf_policy_keep(policy, gf_json_get(json_object_get(details, "arguments"), argument));
        if (scope->sample == NULL)
            return gf_fail(error, "\"%.80s\" is not a string among the tool's \"arguments\"",
                           argument);
        if (!read_scope(policy, scope, limit, error))
            return gf_fail_within(error, "\"%.80s\"", argument);
    }
    return true;
}

bool gf_policy_read_guards(gf_policy *policy, gf_tool *tool, const json_t *details, gf_error *error)
{
    static const char *const lives[] = {"none", "once", "always", NULL};
    tool->shared = json_is_true(json_object_get(details, "shared"));
    tool->cached = json_is_true(json_object_get(details, "cached"));
    policy->shares |= tool->shared;
    bool ok =
        (read_scopes(policy, tool, details, error) || gf_fail_within(error, "\"scope\"")) &&
        (gf_json_choose(json_object_get(details, "approval"), lives, &tool->approval, error) ||
         gf_fail_within(error, "\"approval\""));
    policy->has_approvals |= tool->approval != GF_APPROVAL_NONE;
    return ok;
}
