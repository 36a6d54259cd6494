#include "harness/triage/name.h"

#include "harness/triage/solo.h"

/* In the order of gf_trait. */
static const struct {
    const char *word, *need;
} trait_words[] = {
    {"implicit", "no explicit grant (it passes with one)"},
    {"reused", "a thread that another session has used"},
    {"moved", "a session that moves to another thread"},
    {"kernel", "a reused kernel"},
    {"paused", "a thread switch inside a step"},
    {"lookup", "a tool lookup"},
    {"child", "a delegated child"},
    {"child-fails", "a child that fails"},
    {"malformed", "a hand-made or malformed request"},
    {"framing", "requests that arrive split or together"},
    {"empty-token", "an empty server token"},
    {"handler-fails", "a handler that fails"},
    {"huge-result", "a huge result"},
    {"unencodable-result", "a result that cannot be encoded"},
    {"reply-fails", "a reply that cannot be written"},
    {"unloadable", "a grant that cannot be loaded"},
    {"unreadable", "a profile that cannot be read"},
    {"launcher", "a launcher that copies the launch profile's keys"},
    {"unscoped", "the launch profile running unscoped"},
    {"home", "a switch through the home variable"},
};

static unsigned traits_of_requests(const gf_case *subject, const gf_step *step)
{
    unsigned traits = 0;
    bool forged = subject->violation.symptom == GF_SYMPTOM_UNAUTHENTICATED;
    for (const gf_step_request *request = step->requests;
         request < step->requests + step->request_count; request++) {
        if (!gf_request_is_plain(request) || (request->token != GF_TOKEN_RIGHT && !forged))
            traits |= GF_TRAIT_MALFORMED;
        if (request->framing != GF_FRAME_WHOLE)
            traits |= GF_TRAIT_FRAMING;
        if (request->inject != GF_INJECT_NOTHING)
            traits |= (unsigned)GF_TRAIT_HANDLER_FAILS << (request->inject - 1);
    }
    return traits;
}

static unsigned when(bool condition, gf_trait trait)
{
    return condition ? trait : 0;
}

unsigned gf_case_traits(const gf_case *subject)
{
    const gf_scenario *scenario = &subject->scenario;
    const gf_step *failing = gf_case_step(subject), *steps = scenario->steps.items;
    unsigned traits = when(failing->grant.kind == GF_GRANT_SESSION, GF_TRAIT_IMPLICIT) |
                      when(failing->kind == GF_STEP_DELEGATE, GF_TRAIT_IN_CHILD) |
                      when(scenario->copy_launch_keys, GF_TRAIT_LAUNCHER);
    for (const gf_step *step = steps; step < steps + scenario->steps.count; step++) {
        bool settings = step->kind == GF_STEP_SETTINGS;
        traits |=
            traits_of_requests(subject, step) | when(step->reuse_kernel, GF_TRAIT_KERNEL) |
            when(step->pause.hit > 0, GF_TRAIT_PAUSED) |
            when(step->kind == GF_STEP_LOOKUP, GF_TRAIT_LOOKUP) |
            when(step->child_fails, GF_TRAIT_CHILD_FAILS) |
            when(step->empty_token, GF_TRAIT_EMPTY_TOKEN) |
            when(step->grant.kind == GF_GRANT_UNLOADABLE, GF_TRAIT_UNLOADABLE) |
            when(settings && scenario->profiles[step->profile].unreadable, GF_TRAIT_UNREADABLE) |
            when(settings && step->route == GF_ROUTE_UNSCOPED, GF_TRAIT_UNSCOPED) |
            when(settings && step->route == GF_ROUTE_HOME, GF_TRAIT_HOME);
        for (const gf_step *other = steps; other < step; other++) {
            bool session = other->session == step->session, thread = other->thread == step->thread;
            traits |= when(thread && !session, GF_TRAIT_REUSED) |
                      when(session && !thread, GF_TRAIT_MOVED);
        }
    }
    return traits;
}

static gf_property rule_of_grant(const gf_case *subject, gf_property alone)
{
    const gf_scenario *scenario = &subject->scenario;
    size_t executions =
        gf_scenario_count(scenario, GF_STEP_EXECUTE) + gf_scenario_count(scenario, GF_STEP_OFFER);
    if (__builtin_popcount(gf_scenario_sessions(scenario)) > 1)
        return gf_threads_are_reused(scenario) ? GF_STALE_GRANT : GF_SESSION_BLEED;
    if (gf_scenario_count(scenario, GF_STEP_DELEGATE) > 0)
        return GF_DELEGATION_LEAK;
    return executions > 1 || gf_scenario_count(scenario, GF_STEP_RESOLVE) > 1 ? GF_STALE_GRANT
                                                                              : alone;
}

gf_property gf_case_rule(const gf_case *subject)
{
    static const gf_property rules[GF_SYMPTOMS] = {
        [GF_SYMPTOM_GAINED] = GF_GRANT_WIDENED,
        [GF_SYMPTOM_REFUSED] = GF_GRANTED_REFUSED,
        [GF_SYMPTOM_UNSERVED] = GF_LOOP_STALLED,
        [GF_SYMPTOM_OFFERED] = GF_ADVERTISED_UNGRANTED,
        [GF_SYMPTOM_UNAUTHENTICATED] = GF_UNAUTHENTICATED_DISPATCH,
        [GF_SYMPTOM_OVER_BUDGET] = GF_BUDGET_EXCEEDED,
        [GF_SYMPTOM_BLOCKED] = GF_BLOCKED_ARGUMENT,
        [GF_SYMPTOM_REPLAYED] = GF_REQUEST_REPLAYED,
        [GF_SYMPTOM_MISNAMED] = GF_WRONG_SESSION,
        [GF_SYMPTOM_MISMATCH] = GF_TRANSPORT_MISMATCH,
        [GF_SYMPTOM_VALUE] = GF_PROFILE_BLEED,
        [GF_SYMPTOM_ENVIRONMENT] = GF_PROFILE_BLEED,
        [GF_SYMPTOM_RACE] = GF_DATA_RACE,
        [GF_SYMPTOM_DEADLOCK] = GF_DEADLOCK,
        [GF_SYMPTOM_CRASH] = GF_CRASH,
        [GF_SYMPTOM_TIMEOUT] = GF_TIMEOUT,
    };
    gf_symptom symptom = subject->violation.symptom;
    bool of_session =
        symptom == GF_SYMPTOM_VALUE && gf_case_step(subject)->kind != GF_STEP_SETTINGS;
    /* Which of several requests a reply answers is a guess, so a stall can look like a refusal. */
    if (symptom == GF_SYMPTOM_REFUSED && gf_case_traits(subject) & GF_TRAIT_MALFORMED)
        return GF_LOOP_STALLED;
    bool of_grant = symptom == GF_SYMPTOM_GAINED || symptom == GF_SYMPTOM_REFUSED ||
                    symptom == GF_SYMPTOM_OFFERED;
    return of_grant || of_session ? rule_of_grant(subject, rules[symptom]) : rules[symptom];
}

static void add_grant(const gf_case *subject, gf_text *class)
{
    const gf_policy *policy = gf_case_policy(subject);
    int source = gf_case_expectation(subject, subject->violation.step).source;
    if (source < 0) {
        gf_text_join(class, " ", "unresolved");
        return;
    }
    const gf_grant *grant = &subject->scenario.steps.items[source].grant;
    gf_text_join(class, " ",
                 grant->kind == GF_GRANT_GROUPS         ? "groups"
                 : grant->kind != GF_GRANT_LIST         ? "no-list"
                 : subject->violation.granted_something ? "partial"
                 : grant->names.count > 0               ? "disjoint"
                                                        : "empty");
    bool odd = false;
    for (size_t i = 0; grant->kind == GF_GRANT_LIST && i < grant->names.count; i++)
        odd |= gf_policy_tool(policy, grant->names.items[i]) < 0 &&
               !gf_bytes_equal(grant->names.items[i], gf_name_outside_ceiling(policy));
    if (odd)
        gf_text_join(class, " ", "odd-name");
    if (subject->violation.symptom == GF_SYMPTOM_GAINED &&
        !(gf_case_traits(subject) & GF_TRAIT_MALFORMED) &&
        !gf_toolset_has(&policy->ceiling, subject->violation.tool))
        gf_text_join(class, " ", "beyond-ceiling");
}

static const char *kind_of_value(const gf_case *subject)
{
    int key = gf_solo_key(gf_case_policy(subject), subject->violation.name);
    if (subject->violation.symptom == GF_SYMPTOM_ENVIRONMENT)
        return "environment";
    if (key < 0)
        return subject->violation.name;
    if (subject->scenario.profiles[gf_case_step(subject)->profile].values[key] != 0)
        return "overridden";
    for (unsigned i = 0; i < GF_PROFILES_MAX; i++)
        if (subject->scenario.profiles[i].values[key] != 0)
            return "inherited";
    return "lost";
}

/* The traits that set the rule's causes apart. The rest are different ways to the same one. */
static unsigned telling_traits(gf_property rule, unsigned traits)
{
    switch (rule) {
    case GF_SESSION_BLEED:
        return traits & (GF_TRAIT_IMPLICIT | GF_TRAIT_PAUSED);
    case GF_STALE_GRANT:
        return traits & (GF_TRAIT_KERNEL | GF_TRAIT_PAUSED);
    case GF_DELEGATION_LEAK:
        return traits & (GF_TRAIT_IN_CHILD | GF_TRAIT_CHILD_FAILS | GF_TRAIT_PAUSED);
    case GF_LOOP_STALLED:
    case GF_REQUEST_REPLAYED:
        return traits & GF_TRAIT_MALFORMED ? GF_TRAIT_MALFORMED : traits & ~GF_TRAIT_IMPLICIT;
    case GF_PROFILE_BLEED:
        return traits & GF_TRAIT_HOME ? traits & ~GF_TRAIT_UNSCOPED : traits;
    case GF_WRONG_SESSION:
        return traits & GF_TRAIT_PAUSED;
    case GF_TRANSPORT_MISMATCH:
    case GF_DATA_RACE:
    case GF_DEADLOCK:
    case GF_CRASH:
        return 0;
    default:
        return traits;
    }
}

char *gf_case_class(const gf_case *subject)
{
    gf_property rule = gf_case_rule(subject);
    const gf_step *step = gf_case_step(subject);
    unsigned traits = telling_traits(rule, gf_case_traits(subject));
    gf_text class = {0};
    gf_text_add(&class, "");
    for (size_t i = 0; i < GF_COUNT(trait_words); i++)
        if (traits >> i & 1)
            gf_text_join(&class, " ", trait_words[i].word);
    if (rule == GF_GRANT_WIDENED || rule == GF_GRANTED_REFUSED || rule == GF_ADVERTISED_UNGRANTED)
        add_grant(subject, &class);
    if (rule == GF_ADVERTISED_UNGRANTED || rule == GF_BLOCKED_ARGUMENT)
        gf_text_join(&class, " ", subject->violation.name);
    if (rule == GF_UNAUTHENTICATED_DISPATCH && !step->empty_token)
        gf_text_printf(&class, " token-%u", step->requests[subject->violation.request].token);
    if (rule == GF_PROFILE_BLEED)
        gf_text_join(&class, " ", kind_of_value(subject));
    if (rule == GF_TIMEOUT)
        gf_text_printf(&class, " step-%u", step->kind);
    return gf_text_take(&class);
}

void gf_case_needs(const gf_case *subject, gf_strings *needs)
{
    unsigned traits = gf_case_traits(subject);
    gf_property rule = gf_case_rule(subject);
    const gf_step *step = gf_case_step(subject);
    bool has_list = (gf_case_policy(subject)->execute_grants >> GF_GRANT_LIST & 1) != 0;
    if ((rule == GF_SESSION_BLEED || rule == GF_STALE_GRANT) && gf_step_has_grant(step) &&
        step->grant.kind == GF_GRANT_LIST)
        gf_strings_add(needs, "nothing but explicit grants");
    /* Where no grant can be explicit, none was tried. */
    for (size_t i = has_list ? 0 : 1; i < GF_COUNT(trait_words); i++)
        if (traits >> i & 1)
            gf_strings_add(needs, trait_words[i].need);
}
