#include "harness/model/rule.h"

static uint64_t check(const gf_history *history, gf_verdict *verdict)
{
    (void)verdict;
    uint64_t chances = 0;
    GF_EACH_REQUEST (at, history)
        chances += at->decisive &&
                   (at->in->reused || at->in->asides & 1U << gf_step_type_row(&gf_step_revoke));
    return chances;
}

static bool claims(const gf_failure *failure)
{
    return gf_failure_origin(failure) == GF_FROM_EARLIER;
}

static void explain(const gf_failure *failure, gf_text *text)
{
    unsigned traits = gf_failure_traits(failure);
    if (gf_failure_uses_withdrawn(failure))
        gf_text_add(text, " after it had been taken away");
    else
        gf_text_printf(text, " because of an earlier grant left on its %s",
                       failure->policy->has_callers                  ? "connection or session"
                       : traits & GF_TRAIT_KERNEL                    ? "kernel"
                       : traits & (GF_TRAIT_REUSED | GF_TRAIT_MOVED) ? "thread"
                       : failure->policy->tasks                      ? "task or session"
                                                                     : "thread or session");
}

static const char *advise(const gf_failure *failure)
{
    if (failure->violation->symptom == &gf_symptom_value)
        return "bind that value at the start of each turn, and clear it at the end";
    if (gf_failure_uses_withdrawn(failure))
        return "when tools are taken away, drop every cached copy and decision that holds them";
    return gf_failure_traits(failure) & GF_TRAIT_KERNEL
               ? "give a reused kernel each new execution's grant"
               : NULL;
}

static void classify(const gf_failure *failure, gf_text *class)
{
    gf_class_add_traits(failure, GF_TRAIT_KERNEL | GF_TRAIT_PAUSED | GF_TRAIT_STEPS, class);
}

const gf_dynamic_rule gf_rule_stale_grant = {
    .about = {.id = "stale-grant",
              .summary = "an earlier turn left its grant on a reused thread, kernel or connection",
              .description =
                  "Something that outlives a turn still held that turn's grant when the next one "
                  "came. Pools reuse threads, so thread-local state is not session state.",
              .fix = "bind the grant at the start of each turn and clear it at the end",
              .confirms = "shared-session-state missing-restore unscoped-cache",
              .example = "def run_turn(session):\n"
                         "-    if session.grant is not None:\n"
                         "-        local.names = session.grant\n"
                         "-    session.work()\n"
                         "+    local.names = session.grant or frozenset()\n"
                         "+    try:\n"
                         "+        session.work()\n"
                         "+    finally:\n"
                         "+        del local.names\n"},
    .check = check,
    .claims = claims,
    .explain = explain,
    .advise = advise,
    .classify = classify,
    .shared_state = true,
};
