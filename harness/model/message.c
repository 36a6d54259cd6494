#include "harness/model/message.h"
#include "harness/model/phrases.h"
#include "harness/model/rule.h"

#include <stdio.h>
#include <string.h>

void gf_failure_fill(const gf_failure *failure, const char *pattern, gf_text *text)
{
    const gf_violation *at = failure->violation;
    const gf_step *step = gf_failure_step(failure);
    char session[32], count[16];
    snprintf(session, sizeof session, "%ssession %c",
             step->type == &gf_step_delegate ? "a child of " : "", 'A' + step->session);
    snprintf(count, sizeof count, "%u", at->count);
    const char *const blanks[][2] = {
        {"{session}", session},
        {"{transport}", at->transport >= 0 ? failure->policy->transports[at->transport].name : ""},
        {"{name}", at->name},
        {"{found}", at->found},
        {"{expected}", at->expected},
        {"{count}", count},
    };
    while (*pattern != '\0') {
        size_t i = 0;
        while (i < GF_COUNT(blanks) && strncmp(pattern, blanks[i][0], strlen(blanks[i][0])) != 0)
            i++;
        if (i < GF_COUNT(blanks))
            gf_text_add(text, blanks[i][1]);
        else
            gf_text_append(text, pattern, 1);
        pattern += i < GF_COUNT(blanks) ? strlen(blanks[i][0]) : 1;
    }
}

void gf_explain_own_grant(const gf_failure *failure, gf_text *text)
{
    const gf_grant *grant = gf_failure_grant(failure);
    if (grant == NULL) {
        gf_text_add(text, " though it had resolved no tools");
    } else if (failure->policy->has_callers && grant->kind == GF_GRANT_GROUPS) {
        gf_text_printf(text, " as %s", grant->names.items[0].data);
    } else {
        gf_text_add(text, grant->kind == GF_GRANT_LIST ? " under the grant " : " under ");
        gf_words_grant(text, grant);
        gf_toolset own = gf_policy_allowed(failure->policy, grant);
        if (gf_toolset_has(&own, failure->violation->tool) &&
            gf_scenario_count(failure->scenario, &gf_step_layer) > 0)
            gf_text_add(text, ", though a layer did not allow it");
        else if (grant->kind == GF_GRANT_LIST && grant->names.count > 0 &&
                 grant->disabled.count == 0 && gf_toolset_is_empty(&own))
            gf_text_add(text, ", which lies outside the ceiling");
    }
    if (gf_failure_traits(failure) & GF_TRAIT_MOVED)
        gf_text_add(text, ", after it moved to another thread");
}

char *gf_failure_message(const gf_failure *failure)
{
    const gf_symptom *symptom = failure->violation->symptom;
    const gf_dynamic_rule *rule = gf_failure_rule(failure);
    gf_text text = {0};
    if (symptom->explain != NULL)
        symptom->explain(failure, &text);
    else
        gf_failure_fill(failure, symptom->message, &text);
    if (symptom->traits & GF_OF_TOOL && rule->explain != NULL)
        rule->explain(failure, &text);
    if (text.size == 0)
        gf_text_add(&text, "the target ended without a word");
    return gf_text_take(&text);
}
