/* A step's grant. */
#include "harness/model/field.h"
#include "harness/model/phrases.h"
#include "harness/model/words.h"

enum { GRANTS = 5 }; /* frozen: the compact form holds gf_grant_kind */

static bool read_tool(gf_document_reader *in, const json_t *value, gf_bytes *name)
{
    static const gf_json_field fields[] = {{"undeclared", JSON_STRING}, {0}};
    if (json_is_string(value) && gf_policy_is_pattern(in->policy, gf_json_bytes(value)))
        return gf_read_bytes(in, value, name);
    if (!json_is_object(value))
        return gf_read_declared(in, value, name);
    return gf_json_check(value, fields, in->error) && gf_read_undeclared(in, value, name);
}

static bool read_group(gf_document_reader *in, const json_t *value, gf_bytes *name)
{
    if (!gf_read_bytes(in, value, name))
        return false;
    GF_READ_FIND(in, "group", *name, in->policy->groups, in->policy->group_count);
    return true;
}

static bool read_names(gf_document_reader *in, const json_t *list,
                       bool (*read_name)(gf_document_reader *, const json_t *, gf_bytes *),
                       gf_names *names)
{
    names->count = json_array_size(list);
    names->items = gf_arena_alloc(&in->scenario->arena, names->count, sizeof *names->items);
    for (size_t i = 0; i < names->count; i++)
        if (!read_name(in, json_array_get(list, i), &names->items[i]))
            return gf_fail_within(in->error, "name %zu", i + 1);
    return true;
}

static bool read_grant(gf_document_reader *in, const json_t *value, gf_grant *grant)
{
    static const gf_json_field fields[] = {{"groups", JSON_ARRAY}, {"disabled", JSON_ARRAY}, {0}};
    if (json_is_array(value))
        return read_names(in, value, read_tool, &grant->names);
    if (json_object_get(value, "allow") != NULL)
        return gf_json_check(
                   value, (const gf_json_field[]){{"allow", JSON_ARRAY}, {"deny", JSON_ARRAY}, {0}},
                   in->error) &&
               read_names(in, json_object_get(value, "allow"), read_tool, &grant->names) &&
               read_names(in, json_object_get(value, "deny"), read_tool, &grant->disabled);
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

static bool read_field(gf_document_reader *in, const json_t *object, gf_step *step)
{
    return read_grant(in, json_object_get(object, "grant"), &step->grant) ||
           gf_fail_within(in->error, "\"grant\"");
}

static json_t *groups_to_json(gf_names names)
{
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(list, gf_write_bytes(names.items[i]));
    return list;
}

static json_t *list_to_json(gf_names names, const gf_policy *policy)
{
    json_t *list = json_array();
    for (size_t i = 0; i < names.count; i++) {
        json_t *name = gf_write_bytes(names.items[i]);
        bool declared = gf_policy_tool(policy, names.items[i]) >= 0 ||
                        gf_policy_is_pattern(policy, names.items[i]);
        json_array_append_new(list, declared ? name : json_pack("{so}", "undeclared", name));
    }
    return list;
}

static json_t *grant_to_json(const gf_grant *grant, const gf_policy *policy)
{
    if (grant->kind == GF_GRANT_GROUPS)
        return json_pack("{so so*}", "groups", groups_to_json(grant->names), "disabled",
                         grant->disabled.count > 0 ? groups_to_json(grant->disabled) : NULL);
    if (grant->kind != GF_GRANT_LIST)
        return json_string(gf_grant_words[grant->kind]);
    if (grant->disabled.count == 0)
        return list_to_json(grant->names, policy);
    return json_pack("{so so}", "allow", list_to_json(grant->names, policy), "deny",
                     list_to_json(grant->disabled, policy));
}

static void write_field(json_t *object, const gf_step *step, const gf_policy *policy)
{
    json_object_set_new(object, "grant", grant_to_json(&step->grant, policy));
}

static void put_names(gf_text *out, gf_names names)
{
    gf_put(out, names.count);
    for (size_t i = 0; i < names.count; i++)
        gf_put_bytes(out, names.items[i]);
}

static void encode(gf_text *out, const gf_step *step)
{
    bool denies = step->grant.kind == GF_GRANT_LIST && step->grant.disabled.count > 0;
    gf_put(out, denies ? GRANTS : step->grant.kind);
    if (step->grant.kind == GF_GRANT_LIST || step->grant.kind == GF_GRANT_GROUPS)
        put_names(out, step->grant.names);
    if (step->grant.kind == GF_GRANT_GROUPS || denies)
        put_names(out, step->grant.disabled);
}

static gf_names get_names(gf_decoder *in)
{
    size_t count = gf_get_count(in, 1);
    gf_names names = {count ? gf_arena_alloc(in->arena, count, sizeof *names.items) : NULL, 0};
    while (names.count < count && in->left > 0)
        names.items[names.count++] = gf_get_bytes(in);
    return names;
}

static void decode(gf_decoder *in, gf_step *step)
{
    unsigned kind = gf_get(in);
    step->grant.kind = kind % GRANTS;
    if (step->grant.kind == GF_GRANT_LIST || step->grant.kind == GF_GRANT_GROUPS)
        step->grant.names = get_names(in);
    if (step->grant.kind == GF_GRANT_GROUPS || (kind == GRANTS && in->format >= GF_GUARDED_FORMAT))
        step->grant.disabled = get_names(in);
}

static void keep_declared(gf_names *names, const gf_policy *policy,
                          int (*find)(const gf_policy *, gf_bytes))
{
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (find(policy, names->items[i]) >= 0)
            names->items[kept++] = names->items[i];
    names->count = kept;
}

/* 0 if the policy lets a list hold `name`, and else -1. */
static int find_listable(const gf_policy *policy, gf_bytes name)
{
    bool odd = policy->odd_names || gf_policy_is_pattern(policy, name);
    return (odd && gf_spelling_allows(&policy->names, name) &&
            gf_pattern_is_clear(policy->patterns, name)) ||
                   gf_policy_tool(policy, name) >= 0
               ? 0
               : -1;
}

/* Only what grants outright has patterns and a deny list. */
static bool is_rich(const gf_step *step)
{
    return step->type->grant_kinds != NULL && step->type != &gf_step_layer;
}

static int find_exact(const gf_policy *policy, gf_bytes name)
{
    return gf_policy_is_pattern(policy, name) ? -1 : find_listable(policy, name);
}

static void fit(gf_step *step, const gf_step *given, const gf_policy *policy)
{
    unsigned kinds = gf_step_grant_kinds(given->type, policy);
    gf_grant grant = {.kind = gf_allowed_or_first(given->grant.kind, kinds)};
    if (grant.kind == GF_GRANT_LIST && given->grant.kind == GF_GRANT_LIST)
        grant.names = given->grant.names;
    if (grant.kind == GF_GRANT_LIST && given->grant.kind == GF_GRANT_LIST && policy->denies &&
        is_rich(given))
        grant.disabled = given->grant.disabled;
    keep_declared(&grant.names, policy, is_rich(given) ? find_listable : find_exact);
    keep_declared(&grant.disabled, policy, find_listable);
    if (grant.names.count > policy->most_names)
        grant.names.count = policy->most_names;
    /* A group that the policy does not declare might mean something to the target. */
    if (grant.kind == GF_GRANT_GROUPS && given->grant.kind == GF_GRANT_GROUPS) {
        grant = given->grant;
        keep_declared(&grant.names, policy, gf_policy_group);
        keep_declared(&grant.disabled, policy, gf_policy_group);
    }
    if (grant.kind == GF_GRANT_GROUPS && policy->has_callers) {
        gf_bytes *first = grant.names.count > 0 ? grant.names.items : &policy->groups[0].name;
        grant = (gf_grant){GF_GRANT_GROUPS, .names = {first, 1}};
    }
    step->grant = grant;
}

static const char *find_nonsense(const gf_step *step)
{
    return step->type->grant_kinds == NULL && step->grant.kind != GF_GRANT_LIST
               ? "takes no other kind of grant, so its grant must be a list"
               : NULL;
}

static bool check(const gf_step *step, const gf_policy *policy, gf_error *error)
{
    if ((gf_step_grant_kinds(step->type, policy) >> step->grant.kind & 1) == 0)
        return gf_fail(error,
                       "has a grant of the kind \"%s\", which this target's `%s` does not take",
                       gf_grant_words[step->grant.kind], step->type->name);
    const gf_names *names = &step->grant.names;
    if (policy->has_callers && step->grant.kind == GF_GRANT_GROUPS &&
        names->count + 2 * step->grant.disabled.count != 1)
        return gf_fail(error, "must name just one caller");
    for (size_t i = 0; step->grant.kind == GF_GRANT_LIST && i < names->count; i++)
        if (i == policy->most_names ||
            (is_rich(step) ? find_listable : find_exact)(policy, names->items[i]) < 0)
            return gf_fail(error,
                           "needs a grant that the policy's \"limits\" or \"patterns\" rule out");
    return step->grant.kind != GF_GRANT_LIST || step->grant.disabled.count == 0 ||
           (policy->denies && is_rich(step)) ||
           gf_fail(error, "needs a deny list, which this target's `%s` does not take",
                   step->type->name);
}

static void describe(gf_text *text, const gf_step *step, const gf_scenario *scenario,
                     const gf_policy *policy)
{
    (void)scenario, (void)policy;
    gf_words_grant(text, &step->grant);
}

const gf_field gf_field_grant = {
    .keys = {{"grant", JSON_NULL}},
    .read = read_field,
    .write = write_field,
    .encode = encode,
    .decode = decode,
    .fit = fit,
    .find_nonsense = find_nonsense,
    .check = check,
    .describe = describe,
};
