#include <string.h>

#include "harness/model/document.h"
#include "tests/scenario/fixture.h"

enum { ROUNDS = 1500 };

/* Fits it, and checks that the result is allowed, final, and survives the compact form. */
static void assert_fits(gf_scenario *scenario, const gf_policy *policy)
{
    gf_error error;
    gf_scenario_fit(scenario, policy);
    if (gf_document_check(scenario, policy, &error) != GF_LOADED)
        fail_msg("%s", error.message);
    gf_text bytes = encoded(scenario);
    gf_scenario again = {0};
    assert_true(gf_scenario_decode(gf_text_bytes(&bytes), &again, &error));
    assert_same_scenario(scenario, &again);
    gf_scenario_fit(&again, policy);
    assert_same_scenario(scenario, &again);
    gf_scenario_clear(&again);
    gf_text_clear(&bytes);
}

TEST(fit_makes_any_scenario_one_that_the_policy_allows)
{
    gf_random random = {1};
    for (unsigned which = 0; which < POLICIES; which++) {
        gf_policy *policy = sample_policy(which);
        for (int i = 0; i < ROUNDS; i++) {
            gf_scenario scenario = wild_scenario(&random);
            assert_fits(&scenario, policy);
            gf_scenario_clear(&scenario);
        }
        gf_policy_free(policy);
    }
}

TEST(any_bytes_decode)
{
    gf_random random = {2};
    for (unsigned which = 0; which < POLICIES; which++) {
        gf_policy *policy = sample_policy(which);
        for (int i = 0; i < ROUNDS; i++) {
            char bytes[400];
            size_t size = gf_random_below(&random, sizeof bytes), most = i % 2 ? 256 : 9;
            for (size_t at = 0; at < size; at++)
                bytes[at] = (char)gf_random_below(&random, most);
            gf_scenario scenario = {0};
            gf_error error;
            assert_true(gf_scenario_decode((gf_bytes){bytes, size}, &scenario, &error));
            assert_fits(&scenario, policy);
            gf_scenario_clear(&scenario);
        }
        gf_policy_free(policy);
    }
}

/* Queues outlive versions, so these bytes must never change their meaning. */
TEST(format_1_keeps_its_bytes)
{
    static const char bytes[] = "\x89GFS\1\2\4\2\1"
                                "\3\0\0\0\1\4read\1\2\2\0\6\5shell\x19\2[]"
                                "\x85\1\1\2\3\3a.c\1f\1x";
    gf_scenario scenario = {0};
    gf_error error;
    assert_true(gf_scenario_decode((gf_bytes){bytes, sizeof bytes - 1}, &scenario, &error));
    const gf_step *steps = scenario.steps.items;
    assert_int_equal(scenario.steps.count, 2);
    assert_int_equal(scenario.profiles[0].values[0], 2);
    assert_string_equal(steps[0].grant.names.items[0].data, "read");
    assert_true(steps[0].type == &gf_step_execute && steps[0].transport == 1 &&
                steps[0].reuse_kernel);
    assert_int_equal(steps[0].requests[0].blocked, 1);
    assert_string_equal(steps[0].requests[1].raw.data, "[]");
    assert_int_equal(steps[0].requests[1].inject, GF_INJECT_REPLY_FAILS);
    assert_true(steps[1].route == GF_ROUTE_HOME && steps[1].pause.hit == 3);
    gf_text again = encoded(&scenario);
    assert_true(gf_bytes_equal(gf_text_bytes(&again), (gf_bytes){bytes, sizeof bytes - 1}));
    gf_text_clear(&again);
    gf_scenario_clear(&scenario);
}

TEST(a_newer_format_is_named)
{
    gf_scenario scenario = {0};
    gf_error error;
    assert_false(gf_scenario_decode(gf_bytes_of("\x89GFS\5"), &scenario, &error));
    assert_says(&error, "format 5");
}

TEST(fit_keeps_a_scenario_within_its_limits)
{
    static char long_name[20000];
    gf_step_request requests[40] = {{.tool = {long_name, sizeof long_name - 1}}};
    gf_policy *policy = sample_policy(FULL);
    gf_scenario scenario = {0};
    for (size_t i = 0; i < 2 * (size_t)GF_STEPS_MAX; i++)
        gf_scenario_insert(&scenario, i,
                           &(gf_step){&gf_step_execute, .requests = requests,
                                      .request_count = GF_COUNT(requests)});
    assert_fits(&scenario, policy);
    gf_text bytes = encoded(&scenario);
    size_t total = 0;
    for (size_t i = 0; i < scenario.steps.count; i++)
        total += scenario.steps.items[i].request_count;
    assert_in_range(bytes.size, GF_SCENARIO_MAX_BYTES / 2, GF_SCENARIO_MAX_BYTES);
    assert_in_range(total, 1, GF_REQUESTS_MAX);
    assert_in_range(scenario.steps.count, 1, GF_STEPS_MAX);
    gf_text_clear(&bytes);
    gf_scenario_clear(&scenario);
    gf_policy_free(policy);
}

TEST(generated_scenarios_fit_and_have_steps)
{
    gf_random random = {3};
    for (unsigned which = 0; which < POLICIES; which++) {
        gf_policy *policy = sample_policy(which);
        for (int i = 0; i < ROUNDS; i++) {
            gf_scenario scenario = {0};
            (i % 4 ? gf_generate
                   : gf_generate_concurrent)(&(gf_generator){policy, .random = &random}, &scenario);
            assert_in_range(__builtin_popcount(gf_scenario_sessions(&scenario)), i % 4 ? 1 : 2, 10);
            gf_scenario copy = gf_scenario_copy(&scenario);
            assert_fits(&copy, policy);
            assert_same_scenario(&scenario, &copy);
            gf_scenario_clear(&copy);
            gf_scenario_clear(&scenario);
        }
        gf_policy_free(policy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fit_makes_any_scenario_one_that_the_policy_allows),
        cmocka_unit_test(any_bytes_decode),
        cmocka_unit_test(format_1_keeps_its_bytes),
        cmocka_unit_test(a_newer_format_is_named),
        cmocka_unit_test(fit_keeps_a_scenario_within_its_limits),
        cmocka_unit_test(generated_scenarios_fit_and_have_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
