/* Triage around the shrinker: batches, siblings, confirming, solo runs and positive controls. */
#include <stdlib.h>
#include <string.h>

#include "harness/triage/batch.h"
#include "harness/triage/control.h"
#include "harness/triage/finding.h"
#include "harness/triage/siblings.h"
#include "tests/triage/fake.h"

#define SHELL_WITH(...) STEP(execute, __VA_ARGS__, SENDS(CALL(SHELL)))

TEST(a_batch_gives_up_the_one_scenario_that_left_its_names_behind)
{
    enum { BATCH = 100 };
    const gf_scenario *culprit = SCENARIO(STEP(resolve, LIST(SHELL))),
                      *harmless = SCENARIO(STEP(offer, LIST(READ))),
                      *last = SCENARIO(SHELL_WITH(NO_LIST));
    gf_violation gain = {.symptom = &gf_symptom_gained};
    for (int at = 0; at <= BATCH; at++) { /* at BATCH, there is no culprit */
        gf_batch batch = {0};
        for (int i = 0; i < BATCH; i++)
            gf_batch_add(&batch, i == at ? culprit : harmless);
        gf_batch_add(&batch, last);
        gf_case subject = gf_case_make(fake_open(POOLED_THREAD), last, &gain);
        assert_false(gf_case_holds(&subject));
        assert_int_equal(gf_batch_absorb(&batch, &subject), at < BATCH);
        assert_int_equal(gf_case_holds(&subject), at < BATCH);
        assert_in_range(subject.scenario.steps.count, 1, 9);
        assert_in_range(subject.checker->fresh_runs, 1, 16); /* by bisection */
        gf_case_clear(&subject);
        gf_batch_clear(&batch);
    }
}

static bool has_sibling(fake_fault fault, const gf_scenario *scenario, const gf_scenario *wanted)
{
    gf_case subject = fake_case(fake_open(fault), scenario);
    gf_scenarios siblings = gf_case_siblings(&subject);
    bool found = false;
    for (size_t i = 0; i < siblings.count; i++) {
        found |= gf_scenario_equal(&siblings.items[i], wanted);
        gf_scenario_clear(&siblings.items[i]);
    }
    free(siblings.items);
    gf_case_clear(&subject);
    return found;
}

TEST(siblings_try_the_other_transport_the_offer_and_the_empty_grant)
{
    const gf_scenario *gain = SCENARIO(SHELL_WITH(LIST(READ)));
    assert_true(has_sibling(STUB_ONLY, gain, SCENARIO(SHELL_WITH(LIST(READ), .transport = 1))));
    assert_true(has_sibling(STUB_ONLY, gain, SCENARIO(STEP(offer, LIST(READ)))));
    assert_true(has_sibling(STUB_ONLY, gain, SCENARIO(SHELL_WITH(EMPTY_LIST))));
}

#define INJECTED(what)                                                                             \
    SCENARIO(STEP(execute, LIST(READ), .transport = 1, SENDS(CALL(READ, .inject = (what)))))

#define FOLLOWED(what)                                                                             \
    SCENARIO(STEP(execute, LIST(READ), .transport = 1,                                             \
                  SENDS(CALL(READ, .inject = (what)), CALL(READ))))

TEST(siblings_try_the_other_injected_faults)
{
    for (gf_injection other = GF_INJECT_HANDLER_FAILS; other < GF_INJECT_REPLY_FAILS; other++)
        assert_true(
            has_sibling(REPLY_FAILURE_REPLAY, INJECTED(GF_INJECT_REPLY_FAILS), FOLLOWED(other)));
}

TEST(what_fails_only_with_short_cuts_is_not_confirmed)
{
    for (int real = 0; real < 2; real++) {
        gf_case subject = fake_case(fake_open(real ? EMPTY_GRANT : SHORT_CUT_WIDENS),
                                    SCENARIO(SHELL_WITH(EMPTY_LIST)));
        assert_int_equal(gf_case_confirm(&subject), real);
        gf_case_clear(&subject);
    }
}

/* The first profile asks for docker, and the second for ssh. */
static gf_scenario two_profiles(void)
{
    gf_scenario scenario = gf_scenario_copy(
        SCENARIO(STEP(settings, .profile = 1), STEP(settings, ON('B', 1), .profile = 2)));
    scenario.profiles[1].values[0] = 1;
    scenario.profiles[2].values[0] = 2;
    return scenario;
}

TEST(a_profile_must_read_what_it_reads_alone)
{
    gf_scenario scenario = two_profiles();
    assert_int_equal(count_violations(fake_open(CORRECT), &scenario), 0);
    gf_case subject = fake_case(fake_open(ONE_SHOT_BRIDGE), &scenario);
    assert_int_equal(subject.violation.step, 1);
    assert_string_equal(subject.violation.name, "backend");
    assert_string_equal(subject.violation.found, "docker");
    assert_string_equal(subject.violation.expected, "ssh");
    gf_case_clear(&subject);
    gf_scenario_clear(&scenario);
}

TEST(a_value_that_differs_between_solo_runs_is_unchecked)
{
    gf_scenario scenario = two_profiles();
    gf_checker *checker = fake_open(UNSTEADY_SETTING);
    assert_int_equal(count_violations(checker, &scenario), 0);
    assert_int_equal(checker->unsteady.count, 1);
    assert_string_equal(checker->unsteady.items[0], "image");
    gf_scenario_clear(&scenario);
}

/* `complaint` is part of the error, or if they pass of the one warning; NULL for no warning. */
static void assert_controls(fake_fault fault, bool pass, const char *complaint)
{
    gf_strings warnings = {0};
    gf_error error;
    assert_int_equal(gf_controls_pass(fake_open(fault), &warnings, &error), pass);
    assert_int_equal(warnings.count, pass && complaint != NULL);
    const char *said = pass ? warnings.count > 0 ? warnings.items[0] : "" : error.message;
    if (complaint != NULL && strstr(said, complaint) == NULL)
        fail_msg("\"%s\" is not in: %s", complaint, said);
    gf_strings_clear(&warnings);
}

TEST(controls_pass_a_gateway_that_serves_even_if_it_has_a_fault)
{
    assert_controls(CORRECT, true, NULL);
    assert_controls(ONE_SHOT_BRIDGE, true, NULL);
    assert_controls(UNSTEADY_SETTING, true, "image");
}

TEST(controls_fail_a_gateway_that_would_pass_by_doing_nothing)
{
    assert_controls(FILE_REFUSES, false, "the transport \"file\"");
    assert_controls(SHORT_CUT_NEEDED, false, "`confirming`");
    assert_controls(PROFILES_IGNORED, false, "must read different values");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_gives_up_the_one_scenario_that_left_its_names_behind),
        cmocka_unit_test(siblings_try_the_other_transport_the_offer_and_the_empty_grant),
        cmocka_unit_test(siblings_try_the_other_injected_faults),
        cmocka_unit_test(what_fails_only_with_short_cuts_is_not_confirmed),
        cmocka_unit_test(a_profile_must_read_what_it_reads_alone),
        cmocka_unit_test(a_value_that_differs_between_solo_runs_is_unchecked),
        cmocka_unit_test(controls_pass_a_gateway_that_serves_even_if_it_has_a_fault),
        cmocka_unit_test(controls_fail_a_gateway_that_would_pass_by_doing_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
