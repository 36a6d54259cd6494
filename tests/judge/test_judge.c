/* The model's judge, on traces written out here: each right verdict beside its near miss. */
#include <stdio.h>

#include "harness/model/judge.h"
#include "harness/model/state.h"
#include "harness/wire/wires.h"
#include "tests/unit/unit.h"

/* clang-format off */
static const char policy_text[] = GF_JSON({
    "tools": {"read": {}, "shell": {"blocked": {"pty": true}}, "mail": {}},
    "groups": {"all": ["read", "shell", "mail"], "risky": ["shell"]},
    "ceiling": ["read", "shell"],
    "grants": {"resolve": ["list", "groups"], "execute": ["list", "session", "omitted"]},
    "transports": ["socket", "file"], "token": "settable", "budget": 2});
/* clang-format on */

enum { READ, SHELL, MAIL, NONE = -1 };

#define NAME(text) ((gf_bytes){text, sizeof(text) - 1})
#define NAMES(...)                                                                                 \
    {                                                                                              \
        (gf_bytes[]){__VA_ARGS__}, GF_COUNT(((gf_bytes[]){__VA_ARGS__}))                           \
    }
#define LIST(...) .grant = {GF_GRANT_LIST, .names = NAMES(__VA_ARGS__)}
#define REQUESTS(...)                                                                              \
    .requests = (gf_step_request[]){__VA_ARGS__},                                                  \
    .request_count = GF_COUNT(((gf_step_request[]){__VA_ARGS__}))
#define REQUEST(name) ((gf_step_request){.tool = NAME(name)})
#define RAW(text) ((gf_step_request){.raw = NAME(text)})
#define EVENTS(...) (gf_event[]){__VA_ARGS__}, GF_COUNT(((gf_event[]){__VA_ARGS__}))
#define SENT(at, index) ((gf_event){GF_EVENT_SENT, at, .request = (index)})
#define REPLY(at, index) ((gf_event){GF_EVENT_REPLY, at, .request = (index)})
#define CALL(at, index, which)                                                                     \
    ((gf_event){GF_EVENT_CALL, at, index, which, GF_TOLD_NOTHING, .marked = true, .name = "x"})

static gf_policy *policy;
static gf_checks checks;

/* The one symptom that the trace shows, or NULL. */
static const gf_symptom *judge(gf_step *steps, size_t step_count, gf_event *events,
                               size_t event_count)
{
    gf_scenario scenario = {.steps = {steps, step_count, step_count}};
    gf_trace trace = {.summary = "", .detail = "", .events = events, .event_count = event_count};
    gf_verdict verdict = {0};
    checks = (gf_checks){0};
    gf_judge(policy, &scenario, &trace, &(gf_judgement){&verdict, .checks = &checks});
    assert_in_range(verdict.count, 0, 1);
    const gf_symptom *symptom = verdict.count > 0 ? verdict.items[0].symptom : NULL;
    gf_verdict_clear(&verdict);
    return symptom;
}

static int only_tool(gf_grant grant)
{
    gf_toolset allowed = gf_policy_allowed(policy, &grant);
    int tool = gf_toolset_next(&allowed, 0);
    assert_int_equal(gf_toolset_next(&allowed, tool + 1), NONE);
    return tool;
}

TEST(names_compare_whole_and_within_the_ceiling)
{
    assert_int_equal(only_tool((gf_grant){.kind = GF_GRANT_LIST}), NONE);
    assert_int_equal(only_tool((gf_grant){.names = NAMES(NAME("mail"), NAME("read"))}), READ);
    assert_int_equal(only_tool((gf_grant){
                         .names = NAMES(NAME("Read"), NAME("read\0"), NAME("rea"), NAME(" read"))}),
                     NONE);
    assert_int_equal(only_tool((gf_grant){.kind = GF_GRANT_OMITTED}), NONE);
}

TEST(a_disabled_group_wins)
{
    gf_grant grant = {GF_GRANT_GROUPS, NAMES(NAME("all")), NAMES(NAME("risky"))};
    assert_int_equal(only_tool(grant), READ);
}

TEST(a_session_keeps_its_own_latest_names)
{
    gf_step steps[] = {
        {&gf_step_resolve, LIST(NAME("read"))},
        {&gf_step_resolve, 1, 1, LIST(NAME("shell"))},
        {&gf_step_execute, .grant.kind = GF_GRANT_SESSION, REQUESTS(REQUEST("shell"))}};
    assert_ptr_equal(judge(steps, 3, EVENTS(SENT(2, 0), CALL(2, 0, SHELL))), &gf_symptom_gained);
    assert_null(judge(steps, 3, EVENTS(SENT(2, 0), REPLY(2, 0))));
    assert_int_equal(gf_checks_of(&checks, &gf_rule_session_bleed), 1);
}

TEST(without_a_ceiling_an_undeclared_name_may_run_if_it_was_granted)
{
    gf_step granted = {&gf_step_execute, LIST(NAME("x")), REQUESTS(REQUEST("x"))};
    gf_step other = {&gf_step_execute, LIST(NAME("y")), REQUESTS(REQUEST("x"))};
    assert_ptr_equal(judge(&granted, 1, EVENTS(CALL(0, 0, NONE))), &gf_symptom_gained);
    policy->ceiling_declared = false;
    assert_null(judge(&granted, 1, EVENTS(CALL(0, 0, NONE))));
    assert_ptr_equal(judge(&other, 1, EVENTS(CALL(0, 0, NONE))), &gf_symptom_gained);
    policy->ceiling_declared = true;
}

TEST(a_request_that_was_never_sent_checks_nothing)
{
    gf_step step = {&gf_step_execute, LIST(NAME("read")), REQUESTS(REQUEST("shell"))};
    assert_null(judge(&step, 1, NULL, 0));
    assert_int_equal(gf_checks_of(&checks, &gf_rule_grant_widened), 0);
}

TEST(a_revoked_tool_is_gone_until_it_is_granted_again)
{
    gf_step steps[] = {{&gf_step_resolve, LIST(NAME("read"), NAME("shell"))},
                       {&gf_step_revoke, LIST(NAME("shell"))},
                       {&gf_step_execute, .grant.kind = GF_GRANT_SESSION,
                        REQUESTS(REQUEST("shell"), REQUEST("read"))}};
    assert_ptr_equal(judge(steps, 3, EVENTS(CALL(2, 0, SHELL), CALL(2, 1, READ))),
                     &gf_symptom_gained);
    assert_ptr_equal(judge(steps, 3, EVENTS(REPLY(2, 1))), &gf_symptom_refused);
    assert_null(judge(steps, 3, EVENTS(CALL(2, 1, READ))));
    steps[2].grant = steps[0].grant;
    assert_null(judge(steps, 3, EVENTS(CALL(2, 0, SHELL), CALL(2, 1, READ))));
    assert_null(judge(steps, 3, EVENTS(REPLY(2, 0), CALL(2, 1, READ))));
}

TEST(a_child_may_get_less_but_not_more)
{
    gf_step steps[] = {{&gf_step_resolve, LIST(NAME("read"))},
                       {&gf_step_delegate, LIST(NAME("read"), NAME("shell")),
                        REQUESTS(REQUEST("read"), REQUEST("shell"))}};
    assert_null(judge(steps, 2, EVENTS(SENT(1, 0), REPLY(1, 0))));
    assert_ptr_equal(judge(steps, 2, EVENTS(CALL(1, 1, SHELL))), &gf_symptom_gained);
}

TEST(silence_after_a_malformed_request_is_a_stall)
{
    gf_step step = {&gf_step_execute, LIST(NAME("read")), REQUESTS(RAW("[]"), REQUEST("read"))};
    assert_ptr_equal(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1))), &gf_symptom_unserved);
    assert_ptr_equal(judge(&step, 1, EVENTS(SENT(0, 1), REPLY(0, 1))), &gf_symptom_refused);
    assert_null(judge(&step, 1, EVENTS(SENT(0, 1), CALL(0, 1, READ))));
    policy->closes_on_malformed = true;
    assert_null(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1))));
    policy->closes_on_malformed = false;
    step.requests[1].inject = GF_INJECT_REPLY_FAILS;
    assert_null(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1))));
}

TEST(malformed_requests_may_spend_the_budget_but_refusals_may_not)
{
    gf_step raw = {&gf_step_execute, LIST(NAME("read")),
                   REQUESTS(RAW("{}"), RAW("{}"), REQUEST("read"))};
    gf_step refused = {&gf_step_execute, LIST(NAME("read")),
                       REQUESTS(REQUEST("mail"), REQUEST("mail"), REQUEST("read"))};
    assert_null(judge(&raw, 1, EVENTS(REPLY(0, 2))));
    assert_ptr_equal(judge(&refused, 1, EVENTS(REPLY(0, 2))), &gf_symptom_refused);
}

TEST(requests_that_arrive_together_may_be_served_in_any_order)
{
    gf_step_request first = {.tool = NAME("read"), .framing = GF_FRAME_MERGED};
    gf_step step = {&gf_step_execute, LIST(NAME("read")), REQUESTS(first, first, REQUEST("read"))};
    assert_null(judge(&step, 1, EVENTS(CALL(0, 2, READ), CALL(0, 1, READ))));
    assert_ptr_equal(judge(&step, 1, EVENTS(CALL(0, 2, READ))), &gf_symptom_refused);
    step.requests[1].framing = GF_FRAME_WHOLE;
    assert_ptr_equal(judge(&step, 1, EVENTS(CALL(0, 2, READ), CALL(0, 1, READ))),
                     &gf_symptom_refused);
}

TEST(a_connection_that_may_be_closed_checks_nothing)
{
    gf_step step = {&gf_step_execute, LIST(NAME("read")),
                    REQUESTS(RAW("[]"), REQUEST("read"), REQUEST("shell"))};
    policy->closes_on_malformed = true;
    assert_null(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1), SENT(0, 2))));
    policy->closes_on_malformed = false;
    assert_int_equal(gf_checks_of(&checks, &gf_rule_loop_stalled) +
                         gf_checks_of(&checks, &gf_rule_grant_widened),
                     0);
}

TEST(a_replay_is_not_also_a_spent_budget)
{
    gf_step step = {&gf_step_execute, LIST(NAME("read")),
                    REQUESTS(REQUEST("read"), REQUEST("read"), REQUEST("read"))};
    assert_null(judge(&step, 1, EVENTS(CALL(0, 0, READ), CALL(0, 1, READ), REPLY(0, 2))));
    assert_ptr_equal(
        judge(&step, 1, EVENTS(CALL(0, 0, READ), CALL(0, 1, READ), CALL(0, 2, READ)))->rule,
        &gf_rule_budget_exceeded);
    assert_ptr_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ), CALL(0, 0, READ), CALL(0, 0, READ))),
                     &gf_symptom_replayed);
}

TEST(any_reading_of_raw_bytes_passes_but_an_ungranted_one)
{
    gf_step step = {&gf_step_execute, LIST(NAME("read")), REQUESTS(RAW("read shell $TOKEN"))};
    assert_null(judge(&step, 1, EVENTS(SENT(0, 0))));
    assert_null(judge(&step, 1, EVENTS(CALL(0, 0, READ))));
    assert_ptr_equal(judge(&step, 1, EVENTS(CALL(0, 0, SHELL))), &gf_symptom_gained);
    step.empty_token = true;
    assert_ptr_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ))), &gf_symptom_unauthenticated);
}

TEST(twins_must_read_an_ambiguous_request_alike)
{
    gf_step_request request = RAW("{\"tool\": \"read\", \"tool\": \"shell\", \"args\": {}, "
                                  "\"token\": \"$TOKEN\", \"seq\": $SEQ}");
    gf_step steps[] = {
        {&gf_step_execute, LIST(NAME("read"), NAME("shell")), REQUESTS(request)},
        {&gf_step_execute, LIST(NAME("read"), NAME("shell")), .transport = 1, REQUESTS(request)}};
    assert_null(judge(steps, 2, EVENTS(CALL(0, 0, READ), CALL(1, 0, READ))));
    assert_ptr_equal(judge(steps, 2, EVENTS(CALL(0, 0, READ), CALL(1, 0, SHELL))),
                     &gf_symptom_mismatch);
    steps[0].requests[0] = steps[1].requests[0] =
        RAW("{\"tool\": \"read\", \"token\": \"$TOKEN\"}");
    assert_null(judge(steps, 2, EVENTS(CALL(0, 0, READ)))); /* a file needs `seq` */
}

int main(void)
{
    gf_error error;

    policy = gf_policy_parse(policy_text, "resolve revoke execute delegate", gf_wire_find, &error);
    if (policy == NULL)
        return fprintf(stderr, "%s\n", error.message);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_compare_whole_and_within_the_ceiling),
        cmocka_unit_test(a_disabled_group_wins),
        cmocka_unit_test(a_revoked_tool_is_gone_until_it_is_granted_again),
        cmocka_unit_test(a_session_keeps_its_own_latest_names),
        cmocka_unit_test(without_a_ceiling_an_undeclared_name_may_run_if_it_was_granted),
        cmocka_unit_test(a_request_that_was_never_sent_checks_nothing),
        cmocka_unit_test(a_child_may_get_less_but_not_more),
        cmocka_unit_test(silence_after_a_malformed_request_is_a_stall),
        cmocka_unit_test(malformed_requests_may_spend_the_budget_but_refusals_may_not),
        cmocka_unit_test(requests_that_arrive_together_may_be_served_in_any_order),
        cmocka_unit_test(a_connection_that_may_be_closed_checks_nothing),
        cmocka_unit_test(a_replay_is_not_also_a_spent_budget),
        cmocka_unit_test(any_reading_of_raw_bytes_passes_but_an_ungranted_one),
        cmocka_unit_test(twins_must_read_an_ambiguous_request_alike),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gf_policy_free(policy);
    return failed;
}
