/* Every kind of step, and every seed scenario, survives both formats. */
#include <stdlib.h>

#include "fuzz/seeds.h"
#include "harness/model/document.h"
#include "tests/model/steps.h"
#include "tests/scenario/fixture.h"

/* Field by field, since a field that the compact form dropped would leave the bytes equal. */
static void assert_same_step(const gf_step *left, const gf_step *right)
{
#define SAME(field) assert_int_equal(left->field, right->field)
    assert_ptr_equal(left->type, right->type);
    assert_true(gf_grant_equal(&left->grant, &right->grant));
    SAME(session);
    SAME(thread);
    SAME(transport);
    SAME(empty_token);
    SAME(reuse_kernel);
    SAME(child_fails);
    SAME(profile);
    SAME(route);
    SAME(layer);
    SAME(likeness);
    SAME(pause.hit);
    SAME(request_count);
    for (size_t i = 0; i < left->request_count; i++)
        assert_true(gf_request_equal(&left->requests[i], &right->requests[i]));
    if (left->pause.hit > 0)
        assert_string_equal(left->pause.text, right->pause.text);
}

static void assert_round_trips(const gf_scenario *scenario, const gf_policy *policy)
{
    gf_error error;
    gf_scenario copies[2] = {0};
    gf_text compact = encoded(scenario), json = {0};
    gf_document_write(&json, scenario, policy, NULL);
    json_t *document = gf_json_parse(gf_text_bytes(&json), &error);
    if (document == NULL || gf_document_read(document, policy, &copies[0], &error) != GF_LOADED ||
        gf_document_check(&copies[0], policy, &error) != GF_LOADED ||
        !gf_scenario_decode(gf_text_bytes(&compact), &copies[1], &error))
        fail_msg("%s\n%s", error.message, json.data);
    for (gf_scenario *copy = copies; copy < copies + GF_COUNT(copies); copy++) {
        assert_same_scenario(scenario, copy);
        for (size_t i = 0; i < copy->steps.count; i++)
            assert_same_step(&scenario->steps.items[i], &copy->steps.items[i]);
        gf_scenario_clear(copy);
    }
    json_decref(document);
    gf_text_clear(&compact);
    gf_text_clear(&json);
}

TEST(every_kind_of_step_survives_both_formats)
{
    gf_policy *policies[] = {sample_policy(FULL), sample_policy(GUARDED)};
    gf_step full = {ON('B', 1),
                    LIST(READ, NAME("odd\0\xff")),
                    .transport = 1,
                    .empty_token = true,
                    .reuse_kernel = true,
                    .child_fails = true,
                    .profile = 1,
                    .route = GF_ROUTE_HOME,
                    .layer = 1,
                    .seconds = 301,
                    .likeness = GF_NAME_STAR,
                    SENDS(CALL(SHELL, .blocked = 2, .token = GF_TOKEN_TRUNCATED),
                          CALL(READ, .inject = GF_INJECT_HUGE_RESULT), RAW("[\"\xff\"]"))};
    gf_step paused = STEP(resolve, ON('B', 1),
                          .pause = {.hit = 2, .file = "a.c", .function = "f", .text = "x = 1;"});
    for (size_t row = 0; (full.type = gf_step_type_at(row)) != NULL; row++) {
        const gf_policy *policy = policies[!gf_policy_can(policies[0], full.type)];
        if (!gf_policy_can(policy, full.type))
            fail_msg("the fixture's FULL or GUARDED policy must take the step \"%s\"",
                     full.type->name);
        bool first = full.type == &gf_step_open || full.type == &gf_step_open_session;
        full.session = full.thread = first ? 2 : 1;
        paused.pause.hit = full.type == &gf_step_resume ? 2 : 0;
        gf_scenario scenario = gf_scenario_copy(SCENARIO(STEP(resolve, LIST(READ)), paused, full));
        gf_scenario_fit(&scenario, policy);
        assert_int_equal(scenario.steps.count, 3);
        assert_round_trips(&scenario, policy);
        gf_scenario_clear(&scenario);
    }
    gf_policy_free(policies[0]);
    gf_policy_free(policies[1]);
}

TEST(seed_scenarios_fit_every_policy_and_can_be_saved)
{
    gf_random random = {.state = 1};
    for (unsigned which = 0; which < POLICIES; which++) {
        gf_policy *policy = sample_policy(which);
        gf_scenarios seeds = gf_seeds(&(gf_generator){.policy = policy, .random = &random});
        assert_true(seeds.count > 0);
        for (size_t i = 0; i < seeds.count; i++) {
            gf_scenario fitted = gf_scenario_copy(&seeds.items[i]);
            gf_scenario_fit(&fitted, policy);
            assert_same_scenario(&seeds.items[i], &fitted);
            assert_round_trips(&fitted, policy);
            gf_scenario_clear(&fitted);
            gf_scenario_clear(&seeds.items[i]);
        }
        free(seeds.items);
        gf_policy_free(policy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_step_survives_both_formats),
        cmocka_unit_test(seed_scenarios_fit_every_policy_and_can_be_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
