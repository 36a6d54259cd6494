#include "harness/model/message.h"
#include "harness/model/rule.h"

const gf_symptom gf_symptom_offered = {
    .rule = &gf_rule_advertised_ungranted,
    .promise = "only granted tools are offered",
    .message = "the {name} offered \"{found}\" to {session}",
    .outcome = "the {name} offers \"{found}\"",
    .traits = GF_OF_TOOL | GF_BY_NAME,
    .follows_grant = gf_failure_always,
};

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    GF_EACH_EVENT (offer, history, GF_EVENT_OFFER)
        if (!gf_state_allows(&history->state, &history->steps[offer->step].rights, offer->tool,
                             offer->text))
            gf_blame_event(history, verdict, &gf_symptom_offered, offer, offer->name, offer->text);
    uint64_t chances = 0;
    for (size_t i = 0; i < history->scenario->steps.count; i++) {
        gf_toolset withheld = history->policy->ceiling;
        gf_toolset_drop(&withheld, &history->steps[i].rights.allowed);
        chances += history->steps[i].offered && !gf_toolset_is_empty(&withheld);
    }
    return chances;
}

static bool would_show(const gf_history *history, const char *message)
{
    return gf_history_names(history, GF_EVENT_OFFER, message) ||
           gf_history_names(history, GF_EVENT_SOURCE, message);
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_grant(failure, class);
    gf_text_join(class, " ", failure->violation->name);
}

const gf_dynamic_rule gf_rule_advertised_ungranted = {
    .about =
        {.id = "advertised-ungranted",
         .summary = "a stub, listing or hint offers a tool outside the grant",
         .description =
             "Text that describes the grant names a tool that the session may not call. The model "
             "behind the session will try it, and the text reveals what else the host has.",
         .fix = "build stubs, listings and hints from the allow-list that dispatch enforces",
         .confirms = "empty-grant-widened",
         .example = "def hint(allowed):\n"
                    "-    return \"Available: \" + \", \".join(CEILING)\n"
                    "+    return \"Available: \" + (\", \".join(allowed) or \"none\")\n"},
    .check = check,
    .classify = classify,
    .would_show = would_show,
    .explain = gf_explain_own_grant,
};
