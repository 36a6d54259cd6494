/* The passes over grants. None takes the last tool out of a grant: see case.c. */
#include <stdlib.h>
#include <string.h>

#include "harness/triage/shrink.h"

static bool allows_something(const gf_policy *policy, const gf_grant *grant)
{
    gf_toolset allowed = gf_policy_allowed(policy, grant);
    return !gf_toolset_is_empty(&allowed);
}

/* A fault in a cache needs the same grant twice, so its copies can only shrink together. */
static bool try_copies(gf_case *subject, size_t index, gf_grant grant)
{
    const gf_step *own = &subject->scenario.steps.items[index];
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    for (size_t i = 0; i < candidate.steps.count; i++) {
        gf_step step = subject->scenario.steps.items[i];
        if (step.type != own->type || !gf_grant_equal(&step.grant, &own->grant))
            continue;
        step.grant = grant;
        gf_scenario_remove(&candidate, i);
        gf_scenario_insert(&candidate, i, &step);
    }
    return gf_case_try(subject, &candidate);
}

static bool try_grant(gf_case *subject, size_t index, gf_grant grant)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_step step = subject->scenario.steps.items[index];
    if (allows_something(policy, &step.grant) && !allows_something(policy, &grant))
        return false;
    step.grant = grant;
    return gf_case_try_step(subject, index, step) || try_copies(subject, index, grant);
}

static bool takes_lists(const gf_policy *policy, const gf_step *step)
{
    return (gf_step_grant_kinds(step->type, policy) >> GF_GRANT_LIST & 1) != 0;
}

/* The caller frees its names' `items`. */
static gf_grant list_of(const gf_policy *policy, const gf_toolset *tools)
{
    gf_grant list = {GF_GRANT_LIST, .names.items = gf_alloc(policy->tool_count, sizeof(gf_bytes))};
    for (int tool = 0; (tool = gf_toolset_next(tools, tool)) >= 0; tool++)
        list.names.items[list.names.count++] = policy->tools[tool].name;
    return list;
}

static void make_list(gf_case *subject, size_t index)
{
    const gf_policy *policy = gf_case_policy(subject);
    const gf_step *steps = subject->scenario.steps.items;
    gf_rights rights = gf_case_rights(subject, index);
    if (steps[index].grant.kind == GF_GRANT_LIST || !takes_lists(policy, &steps[index]))
        return;
    if (rights.source >= 0 && rights.latest == rights.source &&
        steps[rights.source].grant.kind == GF_GRANT_LIST) {
        try_grant(subject, index, steps[rights.source].grant);
        return;
    }
    gf_grant list = list_of(policy, &rights.allowed);
    try_grant(subject, index, list);
    free(list.names.items);
}

/* Patterns and a deny list stay only where the names that they come to would not fail. */
static void spell_out(gf_case *subject, size_t index)
{
    const gf_policy *policy = gf_case_policy(subject);
    const gf_grant *grant = &subject->scenario.steps.items[index].grant;
    bool rich = grant->disabled.count > 0;
    for (size_t i = 0; i < grant->names.count; i++)
        rich |= gf_policy_is_pattern(policy, grant->names.items[i]);
    if (grant->kind != GF_GRANT_LIST || !rich)
        return;
    gf_toolset allowed = gf_policy_allowed(policy, grant);
    gf_grant list = list_of(policy, &allowed);
    if (!try_grant(subject, index, list) && list.names.count == 0) {
        list.names.items[list.names.count++] = gf_name_outside_ceiling(policy);
        try_grant(subject, index, list);
    }
    free(list.names.items);
}

/* If it fails as well when the tools were never granted, taking them away is not the cause. */
static bool fold_withdrawal(gf_case *subject, size_t index)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_rights rights = gf_case_rights(subject, index);
    if (!(subject->scenario.steps.items[index].type->traits & GF_STEP_WITHDRAWS) ||
        rights.source < 0)
        return false;
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_step source = candidate.steps.items[rights.source];
    gf_grant list = list_of(policy, &rights.allowed);
    source.grant = takes_lists(policy, &source) ? list : (gf_grant){.kind = source.grant.kind};
    gf_scenario_remove(&candidate, index);
    gf_scenario_remove(&candidate, (size_t)rights.source);
    gf_scenario_insert(&candidate, (size_t)rights.source, &source);
    free(list.names.items);
    return gf_case_try(subject, &candidate);
}

static gf_names *names_in(gf_grant *grant, bool disabled)
{
    return disabled ? &grant->disabled : &grant->names;
}

static gf_names names_at(gf_case *subject, size_t index, bool disabled)
{
    gf_scenario *scenario = &subject->scenario;
    return index < scenario->steps.count ? *names_in(&scenario->steps.items[index].grant, disabled)
                                         : (gf_names){0};
}

/* Puts `with`, or nothing, in place of the names from `start` to `end`. */
static bool try_splice(gf_case *subject, size_t index, bool disabled, size_t start, size_t end,
                       const gf_bytes *with)
{
    gf_grant grant = subject->scenario.steps.items[index].grant;
    gf_names old = *names_in(&grant, disabled);
    gf_names next = {gf_alloc(old.count + 1, sizeof(gf_bytes)), 0};
    for (size_t i = 0; i <= old.count; i++) {
        if (i == start && with != NULL)
            next.items[next.count++] = *with;
        if (i < old.count && (i < start || i >= end))
            next.items[next.count++] = old.items[i];
    }
    *names_in(&grant, disabled) = next;
    bool kept = try_grant(subject, index, grant);
    free(next.items);
    return kept;
}

/* A list keeps one name, since an empty one is a class of its own. */
static void remove_names(gf_case *subject, size_t index, bool disabled)
{
    for (size_t size = names_at(subject, index, disabled).count; size > 0; size /= 2) {
        for (size_t end = names_at(subject, index, disabled).count; end >= size; end -= size) {
            size_t count = names_at(subject, index, disabled).count;
            if (end <= count && (disabled || size < count))
                try_splice(subject, index, disabled, end - size, end, NULL);
        }
    }
}

static void replace_odd_names(gf_case *subject, size_t index)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_bytes outsider = gf_name_outside_ceiling(policy);
    for (size_t i = 0; i < names_at(subject, index, false).count; i++) {
        gf_bytes name = names_at(subject, index, false).items[i];
        if (subject->scenario.steps.items[index].grant.kind == GF_GRANT_LIST &&
            !gf_toolset_has(&policy->ceiling, gf_policy_tool(policy, name)))
            try_splice(subject, index, false, i, i + 1, &outsider);
    }
}

/* A piece of a name may let that tool through for the same reason as one tool's name does another's
 * that holds it. Then the tools are the plainer case, and the one whose fingerprint is known. */
static void replace_piece(gf_case *subject, size_t index)
{
    enum { TRIES = 4 };
    const gf_policy *policy = gf_case_policy(subject);
    gf_names names = names_at(subject, index, false);
    int gained = subject->violation.tool;
    bool has_piece = false;
    for (size_t i = 0;
         subject->violation.symptom == &gf_symptom_gained && gained >= 0 && i < names.count; i++)
        has_piece |= gf_policy_tool(policy, names.items[i]) < 0 &&
                     gf_bytes_contain(policy->tools[gained].name, names.items[i].data);
    const gf_tool *end = policy->tools + policy->tool_count;
    int left = has_piece && gf_step_sends(gf_case_step(subject)) ? TRIES : 0;
    for (const gf_tool *part = policy->tools; left > 0 && part < end; part++) {
        for (const gf_tool *whole = policy->tools; left > 0 && whole < end; whole++) {
            if (whole == part || !gf_bytes_contain(whole->name, part->name.data))
                continue;
            gf_scenario candidate = gf_scenario_copy(&subject->scenario);
            gf_step *failing = &candidate.steps.items[subject->violation.step];
            candidate.steps.items[index].grant.names.count = 1;
            candidate.steps.items[index].grant.names.items[0] = part->name;
            failing->requests = gf_arena_alloc(&candidate.arena, failing->request_count = 1,
                                               sizeof *failing->requests);
            failing->requests->tool = whole->name;
            left = gf_case_try(subject, &candidate) ? 0 : left - 1;
        }
    }
}

void gf_simplify_grants(gf_case *subject)
{
    for (size_t i = subject->scenario.steps.count; i-- > 0;) {
        if (i >= subject->scenario.steps.count ||
            !gf_step_has_grant(&subject->scenario.steps.items[i]))
            continue;
        if (fold_withdrawal(subject, i))
            continue;
        make_list(subject, i);
        spell_out(subject, i);
        remove_names(subject, i, false);
        remove_names(subject, i, true);
        replace_piece(subject, i);
        replace_odd_names(subject, i);
    }
}

static void resolve_first(gf_case *subject, int tool)
{
    const gf_step *step = gf_case_step(subject);
    gf_step resolve = {&gf_step_resolve, step->session, step->thread,
                       .grant.names = {&gf_case_policy(subject)->tools[tool].name, 1}};
    gf_scenario candidate = gf_scenario_copy(&subject->scenario);
    gf_scenario_insert(&candidate, 0, &resolve);
    gf_case_try(subject, &candidate);
}

/* No list, an empty one, one outside the ceiling, one that allows another tool: a fault that takes
 * a later one mostly takes the earlier ones too, so the last that fails tells the faults apart. */
void gf_promote_grant(gf_case *subject)
{
    const gf_policy *policy = gf_case_policy(subject);
    gf_violation at = subject->violation;
    if ((at.symptom != &gf_symptom_gained && at.symptom != &gf_symptom_offered) ||
        at.granted_something || gf_case_step(subject)->type == &gf_step_delegate)
        return;
    int source = gf_case_rights(subject, at.step).source;
    int other = gf_toolset_next(&policy->ceiling, 0);
    other = other == at.tool ? gf_toolset_next(&policy->ceiling, other + 1) : other;
    if (source < 0 && other >= 0)
        resolve_first(subject, other);
    if (source < 0 || subject->scenario.steps.items[source].grant.kind != GF_GRANT_LIST)
        return;
    gf_bytes outsider = gf_name_outside_ceiling(policy);
    if (other >= 0 && try_splice(subject, (size_t)source, false, 0, 0, &policy->tools[other].name))
        return;
    if (names_at(subject, (size_t)source, false).count == 0)
        try_splice(subject, (size_t)source, false, 0, 0, &outsider);
}
