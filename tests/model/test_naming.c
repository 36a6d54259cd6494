/* A shrunk scenario is named by its cause, and says what production must do to reach it. */
#include <stdlib.h>

#include "harness/model/failure.h"
#include "harness/model/rule.h"
#include "tests/model/steps.h"
#include "tests/scenario/fixture.h"

/* "rule [class] need; need", when the last step shows `symptom` for `tool`. */
static const char *name(const gf_symptom *symptom, gf_bytes tool, const gf_scenario *scenario)
{
    static gf_text text;
    gf_policy *policy = sample_policy(FULL);
    unsigned last = (unsigned)scenario->steps.count - 1;
    gf_toolset allowed = gf_scenario_rights(policy, scenario, last).allowed;
    gf_violation violation = {.symptom = symptom,
                              .step = last,
                              .tool = gf_policy_tool(policy, tool),
                              .granted_something = !gf_toolset_is_empty(&allowed)};
    gf_failure failure = {.policy = policy, .scenario = scenario, .violation = &violation};
    gf_strings needs = {0};
    char *class = gf_failure_class(&failure);
    gf_failure_needs(&failure, &needs);
    gf_text_clear(&text);
    gf_text_printf(&text, "%s [%s]", gf_failure_rule(&failure)->about.id, class);
    for (size_t i = 0; i < needs.count; i++)
        gf_text_join(&text, i > 0 ? "; " : " ", needs.items[i]);
    free(class);
    gf_strings_clear(&needs);
    gf_policy_free(policy);
    return text.data;
}

#define NAMED(expected, symptom, tool, ...)                                                        \
    assert_string_equal(name(&gf_symptom_##symptom, tool, SCENARIO(__VA_ARGS__)), expected)
#define GAINS(expected, ...) NAMED(expected, gained, SHELL, __VA_ARGS__)
#define IMPLICIT "no explicit grant (it passes with one)"
#define EXPLICIT "nothing but explicit grants"
#define REUSED "a thread that another session has used"
#define MOVED "a session that moves to another thread"

TEST(one_execution_is_no_bleed_and_is_classed_by_its_grant)
{
    GAINS("grant-widened [empty]", STEP(execute, EMPTY_LIST));
    GAINS("grant-widened [disjoint]", STEP(execute, LIST(MAIL)));
    GAINS("grant-widened [partial]", STEP(execute, LIST(READ)));
    GAINS("grant-widened [unloadable no-list] a grant that cannot be loaded",
          STEP(execute, .grant.kind = GF_GRANT_UNLOADABLE));
    NAMED("grant-widened [partial beyond-ceiling]", gained, MAIL, STEP(execute, LIST(READ, MAIL)));
}

TEST(a_bleed_needs_threads_of_its_own_and_reuse_makes_it_stale)
{
    gf_step first = STEP(resolve, ON('A', 0), LIST(SHELL));
    GAINS("session-bleed [implicit] " IMPLICIT, first, STEP(execute, ON('B', 1), NO_LIST));
    GAINS("session-bleed [] " EXPLICIT, first, STEP(execute, ON('B', 1), LIST(READ)));
    GAINS("stale-grant [] " IMPLICIT "; " REUSED, first, STEP(execute, ON('B', 0), NO_LIST));
    NAMED("stale-grant [] " IMPLICIT "; " REUSED, offered, SHELL, first,
          STEP(offer, ON('B', 0), NO_LIST));
}

TEST(a_sessions_own_earlier_grant_is_stale)
{
    GAINS("stale-grant [kernel] " EXPLICIT "; a reused kernel",
          STEP(execute, LIST(SHELL), .reuse_kernel = true),
          STEP(execute, LIST(READ), .reuse_kernel = true));
    GAINS("stale-grant [] " IMPLICIT "; " MOVED, STEP(resolve, LIST(SHELL)),
          STEP(resolve, ON('A', 1), LIST(READ)), STEP(execute, NO_LIST));
    GAINS("stale-grant [revoke] " IMPLICIT "; a revocation", STEP(resolve, LIST(SHELL)),
          STEP(revoke, LIST(SHELL)), STEP(execute, NO_LIST));
}

TEST(names_lost_only_by_moving_are_refused)
{
    NAMED("granted-refused [implicit moved partial] " IMPLICIT "; " MOVED, refused, READ,
          STEP(resolve, LIST(READ)), STEP(execute, ON('A', 1), NO_LIST));
}

TEST(a_child_that_exceeds_or_changes_its_parent_is_a_leak)
{
    GAINS("delegation-leak [child] a delegated child", STEP(resolve, LIST(READ)),
          STEP(delegate, LIST(SHELL)));
    NAMED("delegation-leak [child-fails] " IMPLICIT "; a child that fails", refused, READ,
          STEP(resolve, LIST(READ)), STEP(delegate, EMPTY_LIST, .child_fails = true),
          STEP(execute, NO_LIST));
}

TEST(what_no_grant_can_cause_keeps_its_rule_among_two_sessions)
{
    NAMED(
        "request-replayed [reply-fails] a reply that cannot be written", replayed, READ,
        STEP(resolve, LIST(SHELL)),
        STEP(execute, ON('B', 1), LIST(READ), SENDS(CALL(READ, .inject = GF_INJECT_REPLY_FAILS))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_execution_is_no_bleed_and_is_classed_by_its_grant),
        cmocka_unit_test(a_bleed_needs_threads_of_its_own_and_reuse_makes_it_stale),
        cmocka_unit_test(a_sessions_own_earlier_grant_is_stale),
        cmocka_unit_test(names_lost_only_by_moving_are_refused),
        cmocka_unit_test(a_child_that_exceeds_or_changes_its_parent_is_a_leak),
        cmocka_unit_test(what_no_grant_can_cause_keeps_its_rule_among_two_sessions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
