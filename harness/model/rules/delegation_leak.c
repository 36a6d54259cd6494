#include "harness/model/rule.h"

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    (void)verdict;
    uint32_t delegated = 1U << gf_step_type_row(&gf_step_delegate);
    uint64_t chances = 0;
    GF_EACH_REQUEST (
        at, history) /* An adapter that takes none of a child's requests starts no child. */
        if (!at->in->rights.exact && !at->sent && at->index == 0)
            return 0;
    GF_EACH_REQUEST (at, history)
        chances += at->decisive && (at->in->asides & delegated ||
                                    (!at->in->rights.exact && at->decision.reasons & GF_UNGRANTED));
    return chances;
}

static bool claims(const gf_failure *failure)
{
    return gf_failure_origin(failure) == GF_FROM_CHILD;
}

static bool parent_has_tool(const gf_failure *failure)
{
    gf_state state;
    gf_state_after(&state, failure->policy, failure->scenario, failure->violation->step);
    return gf_toolset_has(&state.sessions[gf_failure_step(failure)->session].allowed,
                          failure->violation->tool);
}

static void explain(const gf_failure *failure, gf_text *text)
{
    if (!(gf_failure_traits(failure) & GF_TRAIT_IN_CHILD))
        gf_text_add(text, " once its child had ended");
    else
        gf_text_add(text, parent_has_tool(failure) ? ", which it had not asked for"
                                                   : ", which its parent could not give it");
}

static const char *advise(const gf_failure *failure)
{
    if (!(gf_failure_traits(failure) & GF_TRAIT_IN_CHILD))
        return "give the child a grant of its own, or restore the parent's on every path";
    return "give a child only the tools that it asked for and its parent holds, even if that is "
           "none";
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_IN_CHILD | GF_TRAIT_CHILD_FAILS | GF_TRAIT_PAUSED, class);
}

static bool would_show(const gf_history *history, const char *message)
{
    (void)message;
    GF_EACH_REQUEST (at, history)
        if (!at->in->rights.exact && !at->sent && at->decision.tool >= 0 &&
            !(at->decision.reasons & GF_UNGRANTED))
            return false;
    return true;
}

const gf_dynamic_rule gf_rule_delegation_leak = {
    .about =
        {.id = "delegation-leak",
         .summary = "a child exceeded its parent, or changed the parent's grant",
         .description =
             "A child may hold at most its parent's grant. When it ends, well or badly, the "
             "parent must hold exactly what it held before.",
         .fix =
             "intersect the child's grant with the parent's, and restore the parent on every path",
         .confirms = "missing-restore shared-session-state",
         .example = "def delegate(parent, wanted):\n"
                    "-    return Session(grant=wanted)\n"
                    "+    return Session(grant=wanted & parent.grant)\n"},
    .check = check,
    .would_show = would_show,
    .claims = claims,
    .explain = explain,
    .advise = advise,
    .classify = classify,
};
