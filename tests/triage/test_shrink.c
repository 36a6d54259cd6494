/* From a large failing scenario to one name for its fault. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/generator/generate.h"
#include "harness/model/failure.h"
#include "harness/triage/shrink.h"
#include "tests/triage/fake.h"

enum { LARGE = 10, CASES = 12, TRIES = 20000, CLEAN_RUNS = 500 };

static gf_scenario large_scenario(const gf_checker *checker, gf_random *random)
{
    gf_generator generator = {.policy = checker->facts->policy, .random = random};
    gf_scenario scenario = {0};
    while (scenario.steps.count < LARGE) {
        gf_scenario part = {0};
        gf_generate(&generator, &part);
        for (size_t i = 0; i < part.steps.count; i++)
            gf_scenario_insert(&scenario, scenario.steps.count, &part.steps.items[i]);
        if (gf_scenario_reads_settings(&part))
            memcpy(scenario.profiles, part.profiles, sizeof part.profiles);
        gf_scenario_clear(&part);
        gf_scenario_fit(&scenario, generator.policy);
    }
    return scenario;
}

/* Each of CASES random scenarios that fail must shrink to `expected`, in `most_steps`. */
static void assert_converges(fake_fault fault, const char *expected, size_t most_steps)
{
    gf_checker *checker = fake_open(fault);
    gf_random random = {.state = 1};
    unsigned found = 0;
    for (int i = 0; i < TRIES && found < CASES; i++) {
        gf_scenario scenario = large_scenario(checker, &random);
        if (count_violations(checker, &scenario) > 0) {
            gf_case subject = fake_case(checker, &scenario);
            gf_shrink_guess(&subject);
            gf_shrink(&subject);
            char *class = gf_failure_class(GF_FAILURE(&subject));
            char *name =
                gf_format("%s [%s]", gf_failure_rule(GF_FAILURE(&subject))->about.id, class);
            assert_string_equal(name, expected);
            assert_in_range(subject.scenario.steps.count, 1, most_steps);
            assert_true(gf_case_holds(&subject));
            found++;
            free(name);
            free(class);
            gf_case_clear(&subject);
        }
        gf_scenario_clear(&scenario);
    }
    assert_int_equal(found, CASES);
}

TEST(a_correct_gateway_gives_nothing)
{
    gf_checker *checker = fake_open(CORRECT);
    gf_random random = {.state = 1};
    for (int i = 0; i < CLEAN_RUNS; i++) {
        gf_scenario scenario = large_scenario(checker, &random);
        assert_int_equal(count_violations(checker, &scenario), 0);
        gf_scenario_clear(&scenario);
    }
}

TEST(a_fault_of_one_execution_shrinks_to_one_name)
{
    assert_converges(EMPTY_GRANT, "grant-widened [empty]", 1);
    assert_converges(EMPTY_RESULT, "grant-widened [disjoint]", 1); /* the more general */
    assert_converges(STUB_ONLY, "grant-widened [partial]", 1);
    assert_converges(WIDE_HINT, "advertised-ungranted [disjoint hint]", 1);
    assert_converges(BUDGET_OFF_BY_ONE, "budget-exceeded []", 1);
    assert_converges(REPLY_FAILURE_REPLAY, "request-replayed [reply-fails]", 1);
}

TEST(shared_names_shrink_to_a_bleed)
{
    assert_converges(GLOBAL_NAMES, "session-bleed [implicit]", 3);
}

TEST(a_kept_kernel_shrinks_to_a_stale_grant)
{
    assert_converges(KERNEL_REUSE, "stale-grant [kernel]", 2);
}

TEST(an_ignored_revocation_shrinks_to_a_stale_grant)
{
    assert_converges(REVOKE_IGNORED, "stale-grant [revoke]", 3);
}

TEST(a_parent_that_is_not_restored_shrinks_to_a_leak)
{
    assert_converges(NO_RESTORE, "delegation-leak [child-fails]", 3);
}

TEST(settings_that_stick_shrink_to_a_profile_bleed)
{
    assert_converges(ONE_SHOT_BRIDGE, "profile-bleed [overridden]", 2);
}

TEST(a_shared_thread_is_kept_only_if_the_fault_needs_it)
{
    const gf_scenario *scenario = SCENARIO(STEP(resolve, ON('A', 0), LIST(SHELL)),
                                           STEP(execute, ON('B', 0), NO_LIST, SENDS(CALL(SHELL))));
    for (int pooled = 0; pooled < 2; pooled++) {
        gf_case subject = fake_case(fake_open(pooled ? POOLED_THREAD : GLOBAL_NAMES), scenario);
        gf_shrink(&subject);
        assert_string_equal(gf_failure_rule(GF_FAILURE(&subject))->about.id,
                            pooled ? "stale-grant" : "session-bleed");
        gf_case_clear(&subject);
    }
}

TEST(a_grant_that_allows_something_is_never_emptied)
{
    gf_case subject =
        fake_case(fake_open(STUB_ONLY), SCENARIO(STEP(execute, LIST(READ), SENDS(CALL(SHELL)))));
    gf_step emptied = STEP(execute, EMPTY_LIST, SENDS(CALL(SHELL)));
    assert_int_equal(count_violations(subject.checker, SCENARIO(emptied)), 1);
    assert_false(gf_case_try_step(&subject, 0, emptied));
    gf_case_clear(&subject);
}

TEST(a_guess_finds_the_one_request_in_one_run)
{
    gf_checker *checker = fake_open(EMPTY_GRANT);
    gf_case subject =
        fake_case(checker, SCENARIO(STEP(resolve, LIST(READ)),
                                    STEP(execute, EMPTY_LIST, SENDS(CALL(MAIL), CALL(SHELL))),
                                    STEP(offer, NO_LIST)));
    uint64_t before = checker->fresh_runs;
    assert_true(gf_shrink_guess(&subject));
    assert_int_equal(checker->fresh_runs - before, 1);
    assert_true(gf_scenario_equal(&subject.scenario,
                                  SCENARIO(STEP(execute, EMPTY_LIST, SENDS(CALL(SHELL))))));
    gf_case_clear(&subject);
}

TEST(polishing_shortens_a_name_while_it_still_crashes)
{
    char name[4000] = {0};
    gf_bytes tool = {.data = memset(name, 'x', sizeof name - 1), .size = sizeof name - 1};
    gf_case subject =
        fake_case(fake_open(LONG_NAME_OVERFLOW), SCENARIO(STEP(execute, SENDS(CALL(tool)))));
    gf_shrink_polish(&subject);
    assert_in_range(gf_case_step(&subject)->requests[0].tool.size, FAKE_NAME_MAX + 1,
                    2 * FAKE_NAME_MAX);
    gf_case_clear(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_correct_gateway_gives_nothing),
        cmocka_unit_test(a_fault_of_one_execution_shrinks_to_one_name),
        cmocka_unit_test(shared_names_shrink_to_a_bleed),
        cmocka_unit_test(a_kept_kernel_shrinks_to_a_stale_grant),
        cmocka_unit_test(an_ignored_revocation_shrinks_to_a_stale_grant),
        cmocka_unit_test(a_parent_that_is_not_restored_shrinks_to_a_leak),
        cmocka_unit_test(settings_that_stick_shrink_to_a_profile_bleed),
        cmocka_unit_test(a_shared_thread_is_kept_only_if_the_fault_needs_it),
        cmocka_unit_test(a_grant_that_allows_something_is_never_emptied),
        cmocka_unit_test(a_guess_finds_the_one_request_in_one_run),
        cmocka_unit_test(polishing_shortens_a_name_while_it_still_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
