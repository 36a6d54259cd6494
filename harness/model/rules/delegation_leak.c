#include "harness/model/rule.h"

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    (void)verdict;
    uint32_t delegated = 1U << gf_step_type_row(&gf_step_delegate);
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->decisive && (at->in->asides & delegated ||
                                    (!at->in->rights.exact && at->decision.reasons & GF_UNGRANTED));
    return chances;
}

static bool claims(const gf_failure *failure)
{
    return gf_failure_origin(failure) == GF_FROM_CHILD;
}

static void explain(const gf_failure *failure, gf_text *text)
{
    gf_text_add(text, gf_failure_traits(failure) & GF_TRAIT_IN_CHILD
                          ? ", which its parent could not give it"
                          : " once its child had ended");
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_IN_CHILD | GF_TRAIT_CHILD_FAILS | GF_TRAIT_PAUSED, class);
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
    .claims = claims,
    .explain = explain,
    .classify = classify,
};
