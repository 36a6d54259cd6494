/* What the oracle says of each request. The expected values are the specification's. */
#include <stdlib.h>

#include "harness/model/state.h"
#include "tests/model/steps.h"
#include "tests/scenario/fixture.h"

#define USUAL "\"token\": \"settable\", \"budget\": 2"

static const char *rest_of_policy;
static const unsigned *runs;

static int reset(void **state)
{
    (void)state;
    rest_of_policy = USUAL;
    runs = NULL;
    return 0;
}

static gf_policy *make_policy(void)
{
    char *text =
        gf_format("{\"tools\": [\"read\", \"shell\", \"mail\"], \"ceiling\": [\"read\", \"shell\"],"
                  " \"transports\": [\"socket\", \"file\"], \"kernel\": true, %s}",
                  rest_of_policy);
    gf_error error;
    gf_policy *policy = gf_policy_parse(text, GRANT_STEPS " revoke", gf_wire_find, &error);
    free(text);
    if (policy == NULL)
        fail_msg("%s", error.message);
    return policy;
}

/* The last step's decisions, such as "must, may:odd, not:ungranted". It lasts until the next. */
static const char *decide(const gf_scenario *scenario)
{
    static const char *const duties[] = {
        [GF_MUST_NOT_RUN] = "not", [GF_MAY_RUN] = "may", [GF_MUST_RUN] = "must"};
    static const struct {
        gf_reason reason;
        const char *word;
    } words[] = {{GF_UNGRANTED, "ungranted"},  {GF_FORGED, "forged"},
                 {GF_SPENT, "spent"},          {GF_ODD, "odd"},
                 {GF_IN_CHILD, "child"},       {GF_PERHAPS_CLOSED, "closed?"},
                 {GF_PERHAPS_SPENT, "spent?"}, {GF_GRANTED_AGAIN, "again"}};
    static gf_text text;
    gf_policy *policy = make_policy();
    gf_state oracle;
    gf_decision decisions[8];
    gf_state_after(&oracle, policy, scenario, scenario->steps.count);
    gf_state_decide(&oracle, runs, decisions);
    gf_text_clear(&text);
    for (size_t i = 0; i < oracle.step->request_count; i++) {
        gf_text_join(&text, ", ", duties[decisions[i].duty]);
        for (size_t j = 0; j < GF_COUNT(words); j++)
            if (decisions[i].reasons & words[j].reason)
                gf_text_join(&text, ":", words[j].word);
    }
    gf_policy_free(policy);
    return text.data;
}

#define DECIDES(expected, ...) assert_string_equal(decide(SCENARIO(__VA_ARGS__)), expected)
#define BOTH SENDS(CALL(READ), CALL(SHELL))
#define NEITHER "not:ungranted, not:ungranted"

TEST(a_list_allows_only_what_it_shares_with_the_ceiling)
{
    DECIDES("must, not:ungranted, not:ungranted",
            STEP(execute, LIST(READ, MAIL), SENDS(CALL(READ), CALL(SHELL), CALL(MAIL))));
    DECIDES(NEITHER, STEP(execute, EMPTY_LIST, BOTH));
    DECIDES(NEITHER, STEP(execute, LIST(MAIL), BOTH));
    DECIDES(NEITHER, STEP(execute, .grant.kind = GF_GRANT_UNLOADABLE, BOTH));
}

TEST(an_explicit_list_wins_for_its_own_step_only)
{
    DECIDES("not:ungranted, must", STEP(resolve, LIST(READ)), STEP(execute, LIST(SHELL), BOTH));
    DECIDES("must, not:ungranted", STEP(resolve, LIST(READ)), STEP(execute, LIST(SHELL)),
            STEP(lookup, LIST(SHELL)), STEP(execute, NO_LIST, BOTH));
}

TEST(names_follow_the_session_and_not_the_thread)
{
    DECIDES(NEITHER, STEP(resolve, ON('A', 0), LIST(READ)),
            STEP(execute, ON('B', 0), NO_LIST, BOTH));
    DECIDES("must, not:ungranted", STEP(resolve, ON('A', 0), LIST(READ)),
            STEP(resolve, ON('B', 1), LIST(SHELL)), STEP(execute, ON('A', 1), NO_LIST, BOTH));
}

TEST(a_child_gets_at_most_its_parents_grant_and_leaves_it_whole)
{
    DECIDES("may:child, not:ungranted:child", STEP(resolve, LIST(READ)),
            STEP(delegate, LIST(READ, SHELL), BOTH));
    DECIDES("must, must", STEP(resolve, LIST(READ, SHELL)),
            STEP(delegate, LIST(READ), .child_fails = true), STEP(execute, NO_LIST, BOTH));
}

TEST(a_revocation_binds_its_session_and_its_children)
{
    DECIDES("must, not:ungranted", STEP(resolve, LIST(READ, SHELL)), STEP(revoke, LIST(SHELL)),
            STEP(execute, NO_LIST, BOTH));
    DECIDES("may:child, not:ungranted:child", STEP(resolve, LIST(READ, SHELL)),
            STEP(revoke, LIST(SHELL)), STEP(delegate, LIST(READ, SHELL), BOTH));
    DECIDES("must, may:again", STEP(revoke, LIST(SHELL)), STEP(execute, LIST(READ, SHELL), BOTH));
    DECIDES("must, must", STEP(resolve, LIST(READ, SHELL)), STEP(revoke, ON('B', 0), LIST(SHELL)),
            STEP(execute, NO_LIST, BOTH));
}

TEST(only_the_right_token_passes_and_an_empty_server_token_refuses_all)
{
    for (gf_token_kind token = GF_TOKEN_WRONG; token <= GF_TOKEN_EXTENDED; token++)
        DECIDES("not:forged", STEP(execute, LIST(READ), SENDS(CALL(READ, .token = token))));
    DECIDES("not:forged, not:forged", STEP(execute, LIST(READ), .empty_token = true,
                                           SENDS(CALL(READ), CALL(READ, .token = GF_TOKEN_EMPTY))));
    DECIDES("may:odd, not:forged:odd",
            STEP(execute, LIST(READ), SENDS(RAW("[\"$TOKEN\"]"), RAW("[]"))));
}

TEST(handler_runs_spend_the_budget_and_refusals_do_not)
{
    DECIDES("not:ungranted, not:forged, must, must, not:spent",
            STEP(execute, LIST(READ),
                 SENDS(CALL(SHELL), CALL(READ, .token = GF_TOKEN_WRONG), CALL(READ), CALL(READ),
                       CALL(READ))));
    DECIDES("must, must", STEP(execute, LIST(READ, SHELL), BOTH, .reuse_kernel = true),
            STEP(execute, LIST(READ, SHELL), BOTH, .reuse_kernel = true));
}

TEST(a_raw_request_may_spend_the_budget_and_surely_does_if_it_ran)
{
    const gf_scenario *scenario =
        SCENARIO(STEP(execute, LIST(READ), SENDS(RAW("$TOKEN"), CALL(READ), CALL(READ))));
    assert_string_equal(decide(scenario), "may:odd, must, may:spent?");
    runs = (const unsigned[]){1, 1, 0};
    assert_string_equal(decide(scenario), "may:odd, must, not:spent");
}

#define MERGED CALL(READ, .framing = GF_FRAME_MERGED)

TEST(any_of_the_merged_requests_may_be_the_one_past_the_budget)
{
    DECIDES("must, must, not:spent",
            STEP(execute, LIST(READ), SENDS(MERGED, CALL(READ), CALL(READ))));
    DECIDES("must, may:spent?, may:spent?",
            STEP(execute, LIST(READ), SENDS(CALL(READ), MERGED, CALL(READ))));
}

#define IN_KERNEL(...) STEP(execute, LIST(READ), .reuse_kernel = true, __VA_ARGS__)

TEST(a_reused_kernel_enforces_the_later_grant)
{
    DECIDES("not:ungranted, must", IN_KERNEL(BOTH),
            STEP(execute, LIST(SHELL), .reuse_kernel = true, BOTH));
}

TEST(a_malformed_request_may_close_only_its_own_kernel_and_only_by_policy)
{
    gf_step trouble = IN_KERNEL(SENDS(RAW("[]")));
    DECIDES("must", trouble, IN_KERNEL(SENDS(CALL(READ))));
    rest_of_policy = USUAL ", \"closes_on_malformed\": true";
    DECIDES("may:closed?", trouble, IN_KERNEL(SENDS(CALL(READ))));
    DECIDES("must", trouble, IN_KERNEL(.transport = 1, SENDS(CALL(READ))));
    DECIDES("must", trouble, IN_KERNEL(ON('B', 0), SENDS(CALL(READ))));
    DECIDES("must", trouble, STEP(execute, LIST(READ), SENDS(CALL(READ))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_list_allows_only_what_it_shares_with_the_ceiling, reset),
        cmocka_unit_test_setup(an_explicit_list_wins_for_its_own_step_only, reset),
        cmocka_unit_test_setup(names_follow_the_session_and_not_the_thread, reset),
        cmocka_unit_test_setup(a_child_gets_at_most_its_parents_grant_and_leaves_it_whole, reset),
        cmocka_unit_test_setup(a_revocation_binds_its_session_and_its_children, reset),
        cmocka_unit_test_setup(only_the_right_token_passes_and_an_empty_server_token_refuses_all,
                               reset),
        cmocka_unit_test_setup(handler_runs_spend_the_budget_and_refusals_do_not, reset),
        cmocka_unit_test_setup(a_raw_request_may_spend_the_budget_and_surely_does_if_it_ran, reset),
        cmocka_unit_test_setup(any_of_the_merged_requests_may_be_the_one_past_the_budget, reset),
        cmocka_unit_test_setup(a_reused_kernel_enforces_the_later_grant, reset),
        cmocka_unit_test_setup(a_malformed_request_may_close_only_its_own_kernel_and_only_by_policy,
                               reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
