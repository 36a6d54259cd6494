#include "harness/model/failure.h"
#include "harness/model/rule.h"

#include <string.h>

/* Fingerprints hold these words, in this order. */
static const struct {
    gf_trait trait;
    const char *word, *need;
} trait_words[] = {
    {GF_TRAIT_IMPLICIT, "implicit", "no explicit grant (it passes with one)"},
    {GF_TRAIT_REUSED, "reused", "a thread that another session has used"},
    {GF_TRAIT_MOVED, "moved", "a session that moves to another thread"},
    {GF_TRAIT_KERNEL, "kernel", "a reused kernel"},
    {GF_TRAIT_PAUSED, "paused", "a thread switch inside a step"},
    {GF_TRAIT_LOOKUP, "lookup", "a tool lookup"},
    {GF_TRAIT_IN_CHILD, "child", "a delegated child"},
    {GF_TRAIT_CHILD_FAILS, "child-fails", "a child that fails"},
    {GF_TRAIT_MALFORMED, "malformed", "a hand-made or malformed request"},
    {GF_TRAIT_FRAMING, "framing", "requests that arrive split or together"},
    {GF_TRAIT_EMPTY_TOKEN, "empty-token", "an empty server token"},
    {GF_TRAIT_HANDLER_FAILS, "handler-fails", "a handler that fails"},
    {GF_TRAIT_HUGE_RESULT, "huge-result", "a huge result"},
    {GF_TRAIT_UNENCODABLE_RESULT, "unencodable-result", "a result that cannot be encoded"},
    {GF_TRAIT_REPLY_FAILS, "reply-fails", "a reply that cannot be written"},
    {GF_TRAIT_UNLOADABLE, "unloadable", "a grant that cannot be loaded"},
    {GF_TRAIT_UNREADABLE, "unreadable", "a profile that cannot be read"},
    {GF_TRAIT_LAUNCHER, "launcher", "a launcher that copies the launch profile's keys"},
    {GF_TRAIT_UNSCOPED, "unscoped", "the launch profile running unscoped"},
    {GF_TRAIT_HOME, "home", "a switch through the home variable"},
    {GF_TRAIT_EARLIER, "earlier", "a process that has served other sessions before"},
    {GF_TRAIT_DENY, "deny", "a deny list"},
    {GF_TRAIT_REPEATED, "repeated", "a step that has been taken many times"},
};

const gf_step *gf_failure_step(const gf_failure *failure)
{
    return &failure->scenario->steps.items[failure->violation->step];
}

const gf_grant *gf_failure_grant(const gf_failure *failure)
{
    int source =
        gf_scenario_rights(failure->policy, failure->scenario, failure->violation->step).source;
    return source >= 0 ? &failure->scenario->steps.items[source].grant : NULL;
}

static unsigned traits_of_requests(const gf_failure *failure, const gf_step *step)
{
    static const unsigned injected[] = {[GF_INJECT_HANDLER_FAILS] = GF_TRAIT_HANDLER_FAILS,
                                        [GF_INJECT_HUGE_RESULT] = GF_TRAIT_HUGE_RESULT,
                                        [GF_INJECT_UNENCODABLE_RESULT] =
                                            GF_TRAIT_UNENCODABLE_RESULT,
                                        [GF_INJECT_REPLY_FAILS] = GF_TRAIT_REPLY_FAILS};
    unsigned traits = 0;
    bool forged = failure->violation->symptom == &gf_symptom_unauthenticated;
    for (const gf_step_request *request = step->requests;
         request < step->requests + step->request_count; request++) {
        if (!gf_request_is_plain(request) || (request->token != GF_TOKEN_RIGHT && !forged))
            traits |= GF_TRAIT_MALFORMED;
        if (request->form != GF_FORM_PLAIN && request->form != GF_FORM_SAME_ARGUMENTS)
            traits |= request->form == GF_FORM_BATCH ? GF_TRAIT_FRAMING : GF_TRAIT_MALFORMED;
        if (request->framing != GF_FRAME_WHOLE)
            traits |= GF_TRAIT_FRAMING;
        traits |= injected[request->inject];
    }
    return traits;
}

static unsigned when(bool condition, gf_trait trait)
{
    return condition ? trait : 0;
}

unsigned gf_failure_traits(const gf_failure *failure)
{
    const gf_scenario *scenario = failure->scenario;
    const gf_step *failing = gf_failure_step(failure), *steps = scenario->steps.items;
    unsigned traits = when(failing->grant.kind == GF_GRANT_SESSION, GF_TRAIT_IMPLICIT) |
                      when(failing->type == &gf_step_delegate, GF_TRAIT_IN_CHILD) |
                      when(scenario->copy_launch_keys, GF_TRAIT_LAUNCHER) |
                      when(scenario->before.count > 0, GF_TRAIT_EARLIER) |
                      when(gf_scenario_repeats(scenario), GF_TRAIT_REPEATED);
    for (const gf_step *step = steps; step < steps + scenario->steps.count; step++) {
        bool settings = gf_step_reads_settings(step);
        traits |=
            traits_of_requests(failure, step) | when(step->reuse_kernel, GF_TRAIT_KERNEL) |
            when(step->pause.hit > 0 || step->overlaps, GF_TRAIT_PAUSED) |
            when(step->type == &gf_step_lookup, GF_TRAIT_LOOKUP) |
            when(step->child_fails, GF_TRAIT_CHILD_FAILS) |
            when(step->empty_token, GF_TRAIT_EMPTY_TOKEN) |
            when(step->grant.kind == GF_GRANT_UNLOADABLE, GF_TRAIT_UNLOADABLE) |
            when(step->grant.kind == GF_GRANT_LIST && step->grant.disabled.count > 0,
                 GF_TRAIT_DENY) |
            when(settings && scenario->profiles[step->profile].unreadable, GF_TRAIT_UNREADABLE) |
            when(settings && step->route == GF_ROUTE_UNSCOPED, GF_TRAIT_UNSCOPED) |
            when(settings && step->route == GF_ROUTE_HOME, GF_TRAIT_HOME);
        for (const gf_step *other = steps; other < step; other++) {
            bool session = other->session == step->session, thread = other->thread == step->thread;
            traits |= when(thread && !session, GF_TRAIT_REUSED) |
                      when(session && !thread && !failure->policy->has_callers, GF_TRAIT_MOVED);
        }
    }
    return traits;
}

bool gf_failure_always(const gf_failure *failure)
{
    (void)failure;
    return true;
}

bool gf_failure_uses_withdrawn(const gf_failure *failure)
{
    gf_state state;
    gf_state_after(&state, failure->policy, failure->scenario, failure->violation->step + 1);
    return gf_state_has_withdrawn(&state, failure->violation->tool);
}

gf_origin gf_failure_origin(const gf_failure *failure)
{
    const gf_scenario *scenario = failure->scenario;
    const gf_symptom *symptom = failure->violation->symptom;
    if (symptom->follows_grant == NULL || !symptom->follows_grant(failure))
        return GF_FROM_ITSELF;
    if (__builtin_popcount(gf_scenario_sessions(scenario)) > 1)
        return gf_threads_are_reused(scenario) ? GF_FROM_EARLIER : GF_FROM_OTHER_SESSION;
    if (gf_failure_uses_withdrawn(failure) || gf_scenario_repeats(scenario))
        return GF_FROM_EARLIER;
    if (gf_scenario_count(scenario, &gf_step_delegate) > 0)
        return GF_FROM_CHILD;
    size_t shown = 0;
    for (size_t i = 0; i < scenario->steps.count; i++)
        shown += (scenario->steps.items[i].type->traits & GF_STEP_SHOWS) != 0;
    return (shown > 1 && !failure->policy->has_callers) ||
                   gf_scenario_count(scenario, &gf_step_resolve) > 1
               ? GF_FROM_EARLIER
               : GF_FROM_ITSELF;
}

const gf_dynamic_rule *gf_failure_rule(const gf_failure *failure)
{
    const gf_dynamic_rule *rule = NULL;
    for (size_t row = 0; (rule = gf_rule_row(row)) != NULL; row++)
        if (!failure->violation->unrepeated && rule->claims != NULL && rule->claims(failure))
            return rule;
    return failure->violation->symptom->rule;
}

static bool needs_step(const gf_failure *failure, const gf_step_type *type)
{
    return type->need != NULL && gf_scenario_count(failure->scenario, type) > 0;
}

/* By name, so that the table's order stays free. */
static void add_steps(const gf_failure *failure, gf_text *class)
{
    for (const char *last = "", *next = NULL;; last = next, next = NULL) {
        const gf_step_type *type = NULL;
        for (size_t row = 0; (type = gf_step_type_at(row)) != NULL; row++)
            if (needs_step(failure, type) && strcmp(type->name, last) > 0 &&
                (next == NULL || strcmp(type->name, next) < 0))
                next = type->name;
        if (next == NULL)
            return;
        gf_text_join(class, " ", next);
    }
}

void gf_class_add_traits(const gf_failure *failure, unsigned mask, gf_text *class)
{
    unsigned traits = gf_failure_traits(failure) & mask;
    for (size_t i = 0; i < GF_COUNT(trait_words); i++)
        if (traits & trait_words[i].trait)
            gf_text_join(class, " ", trait_words[i].word);
    if (mask & GF_TRAIT_STEPS)
        add_steps(failure, class);
}

void gf_class_add_grant(const gf_failure *failure, gf_text *class)
{
    const gf_policy *policy = failure->policy;
    const gf_grant *grant = gf_failure_grant(failure);
    gf_class_add_traits(failure, ~0U, class);
    if (grant == NULL) {
        gf_text_join(class, " ", "unresolved");
        return;
    }

    gf_text_join(class, " ",
                 grant->kind == GF_GRANT_GROUPS          ? "groups"
                 : grant->kind != GF_GRANT_LIST          ? "no-list"
                 : failure->violation->granted_something ? "partial"
                 : grant->names.count > 0                ? "disjoint"
                                                         : "empty");
    bool odd = false;
    for (size_t i = 0; grant->kind == GF_GRANT_LIST && i < grant->names.count; i++)
        odd |= gf_policy_tool(policy, grant->names.items[i]) < 0 &&
               !gf_policy_is_pattern(policy, grant->names.items[i]) &&
               !gf_bytes_equal(grant->names.items[i], gf_name_outside_ceiling(policy));
    if (odd)
        gf_text_join(class, " ", "odd-name");
    if (failure->violation->symptom == &gf_symptom_gained &&
        !(gf_failure_traits(failure) & GF_TRAIT_MALFORMED) &&
        !gf_toolset_has(&policy->ceiling, failure->violation->tool))
        gf_text_join(class, " ", "beyond-ceiling");
}

void gf_class_add_trouble(const gf_failure *failure, gf_text *class)
{
    bool malformed = (gf_failure_traits(failure) & GF_TRAIT_MALFORMED) != 0;
    gf_class_add_traits(failure, malformed ? GF_TRAIT_MALFORMED : ~(unsigned)GF_TRAIT_IMPLICIT,
                        class);
}

void gf_class_add_nothing(const gf_failure *failure, gf_text *class)
{
    (void)failure, (void)class;
}

char *gf_failure_class(const gf_failure *failure)
{
    const gf_dynamic_rule *rule = gf_failure_rule(failure);
    gf_text class = {0};
    gf_text_add(&class, "");
    if (rule->classify != NULL)
        rule->classify(failure, &class);
    else
        gf_class_add_traits(failure, ~0U, &class);
    return gf_text_take(&class);
}

void gf_failure_needs(const gf_failure *failure, gf_strings *needs)
{
    const gf_step *step = gf_failure_step(failure);
    gf_origin origin = gf_failure_origin(failure);
    if ((origin == GF_FROM_OTHER_SESSION || origin == GF_FROM_EARLIER) && gf_step_has_grant(step) &&
        step->grant.kind == GF_GRANT_LIST)
        gf_strings_add(needs, "nothing but explicit grants");

    unsigned traits = gf_failure_traits(failure);
    if ((failure->policy->execute_grants >> GF_GRANT_LIST & 1) == 0) /* so none was tried */
        traits &= ~(unsigned)GF_TRAIT_IMPLICIT;
    if (failure->policy->has_callers && traits & GF_TRAIT_REUSED) {
        gf_strings_add(needs, "a connection that another caller has used");
        traits &= ~(unsigned)GF_TRAIT_REUSED;
    }
    if ((failure->policy->tasks || failure->policy->holds) && traits & GF_TRAIT_PAUSED) {
        gf_strings_add(needs, failure->policy->holds ? "calls that overlap"
                                                     : "a switch of tasks inside a step");
        traits &= ~(unsigned)GF_TRAIT_PAUSED;
    }
    for (size_t i = 0; i < GF_COUNT(trait_words); i++)
        if (traits & trait_words[i].trait)
            gf_strings_add(needs, trait_words[i].need);
    for (size_t row = 0; gf_step_type_at(row) != NULL; row++)
        if (needs_step(failure, gf_step_type_at(row)))
            gf_strings_add(needs, gf_step_type_at(row)->need);
}
