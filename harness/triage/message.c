/* A finding's first line. */
#include <string.h>

#include "harness/triage/name.h"
#include "harness/triage/solo.h"
#include "harness/triage/story.h"

/* The last other session that was granted the tool, or else the last that took a step. */
static char other_session(const gf_case *subject, bool *granted)
{
    char other = '?';
    *granted = false;
    for (size_t i = 0; i < subject->scenario.steps.count; i++) {
        const gf_step *step = &subject->scenario.steps.items[i];
        gf_toolset allowed = gf_case_expectation(subject, i).allowed;
        bool has = gf_toolset_has(&allowed, subject->violation.tool);
        if (step->session != gf_case_step(subject)->session && (has || !*granted)) {
            other = (char)('A' + step->session);
            *granted = has;
        }
    }
    return other;
}

static void add_own_grant(gf_text *text, const gf_case *subject)
{
    int source = gf_case_expectation(subject, subject->violation.step).source;
    if (source < 0) {
        gf_text_add(text, "though it had resolved no tools");
        return;
    }
    const gf_grant *grant = &subject->scenario.steps.items[source].grant;
    gf_text_add(text, grant->kind == GF_GRANT_LIST ? "under the grant " : "under ");
    gf_words_grant(text, grant);
    if (grant->kind == GF_GRANT_LIST && grant->names.count > 0 &&
        !subject->violation.granted_something)
        gf_text_add(text, ", which lies outside the ceiling");
}

static void add_why(gf_text *text, const gf_case *subject)
{
    bool granted = false, lost = subject->violation.symptom == GF_SYMPTOM_REFUSED;
    char other = other_session(subject, &granted);
    unsigned traits = gf_case_traits(subject);
    switch (gf_case_rule(subject)) {
    case GF_SESSION_BLEED:
        gf_text_printf(text,
                       granted && !lost ? ", which only session %c was granted"
                                        : " because of session %c",
                       other);
        break;
    case GF_STALE_GRANT:
        gf_text_printf(text, " because of an earlier grant left on its %s",
                       traits & GF_TRAIT_KERNEL                      ? "kernel"
                       : traits & (GF_TRAIT_REUSED | GF_TRAIT_MOVED) ? "thread"
                                                                     : "thread or session");
        break;
    case GF_DELEGATION_LEAK:
        gf_text_add(text, traits & GF_TRAIT_IN_CHILD ? ", which its parent could not give it"
                                                     : " once its child had ended");
        break;
    default:
        gf_text_add(text, " ");
        add_own_grant(text, subject);
        gf_text_add(text, traits & GF_TRAIT_MOVED ? ", after it moved to another thread" : "");
    }
}

static void add_grant_message(gf_text *text, const gf_case *subject)
{
    const gf_violation *at = &subject->violation;
    const gf_step *step = gf_case_step(subject);
    if (at->symptom == GF_SYMPTOM_OFFERED)
        gf_text_printf(text, "the %s offered \"%s\" to session %c", at->name, at->found,
                       'A' + step->session);
    else
        gf_text_printf(text, "%ssession %c %s \"%s\"",
                       step->kind == GF_STEP_DELEGATE ? "a child of " : "", 'A' + step->session,
                       at->symptom == GF_SYMPTOM_GAINED ? "ran" : "was refused", at->name);
    add_why(text, subject);
}

static void add_value_message(gf_text *text, const gf_case *subject)
{
    const gf_violation *at = &subject->violation;
    const gf_step *step = gf_case_step(subject);
    if (step->kind != GF_STEP_SETTINGS)
        gf_text_printf(text, "session %c", 'A' + step->session);
    else if (step->profile == 0)
        gf_text_add(text, "the launch profile");
    else
        gf_text_printf(text, "profile %u", step->profile);
    if (at->symptom == GF_SYMPTOM_VALUE)
        gf_text_printf(text, " read %s=%s, where alone it reads %s", at->name, at->found,
                       at->expected);
    else
        gf_text_printf(text, " wrote %s into the process's environment", at->name);
}

char *gf_case_message(const gf_case *subject)
{
    const gf_policy *policy = gf_case_policy(subject);
    const gf_violation *at = &subject->violation;
    const gf_step *step = gf_case_step(subject);
    const char *transport = at->transport >= 0 ? policy->transports[at->transport].name : "";
    gf_text text = {0};
    switch (gf_case_rule(subject) == GF_LOOP_STALLED ? GF_SYMPTOM_UNSERVED : at->symptom) {
    case GF_SYMPTOM_GAINED:
    case GF_SYMPTOM_REFUSED:
    case GF_SYMPTOM_OFFERED:
        add_grant_message(&text, subject);
        break;
    case GF_SYMPTOM_VALUE:
    case GF_SYMPTOM_ENVIRONMENT:
        add_value_message(&text, subject);
        break;
    case GF_SYMPTOM_UNSERVED:
        return gf_format("after one request, the %s loop no longer served \"%s\"", transport,
                         at->name);
    case GF_SYMPTOM_UNAUTHENTICATED:
        return gf_format("\"%s\" ran %s", at->name,
                         step->empty_token ? "though the server's token is empty"
                                           : "without the right token");
    case GF_SYMPTOM_OVER_BUDGET:
        return gf_format("handlers ran %u times in an execution with a budget of %u", at->count,
                         policy->budget);
    case GF_SYMPTOM_BLOCKED:
        return gf_format("the blocked argument \"%s\" reached \"%s\"", at->name, at->found);
    case GF_SYMPTOM_REPLAYED:
        return gf_format("one %s request ran \"%s\" more than once", transport, at->name);
    case GF_SYMPTOM_MISNAMED:
        gf_text_printf(&text, "serving session %c, \"%s\" was told ", 'A' + step->session,
                       at->name);
        if (at->count > 0)
            gf_text_printf(&text, "that it served session %c", 'A' + at->count - 1);
        else
            gf_text_add(&text, "of a session that had ended");
        break;
    case GF_SYMPTOM_MISMATCH:
        return gf_format("the %s and %s transports decided one request differently",
                         policy->transports[step[-1].transport].name, transport);
    case GF_SYMPTOM_RACE:
        return gf_strdup("two threads touched the same memory with nothing to order them");
    default:
        return gf_strdup(*at->found ? at->found : "the target ended without a word");
    }
    return gf_text_take(&text);
}
