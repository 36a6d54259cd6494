/* The model's judge, on traces written out here: each right verdict beside its near miss. */
#include <stdio.h>

#include "harness/model/judge.h"
#include "harness/model/model.h"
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

/* The one symptom that the trace shows, or NONE. */
static int judge(gf_step *steps, size_t step_count, gf_event *events, size_t event_count)
{
    gf_scenario scenario = {.steps = {steps, step_count, step_count}};
    gf_trace trace = {.summary = "", .detail = "", .events = events, .event_count = event_count};
    gf_verdict verdict = {0};
    checks = (gf_checks){0};
    gf_judge(policy, &scenario, &trace, &(gf_judgement){&verdict, .checks = &checks});
    assert_in_range(verdict.count, 0, 1);
    int symptom = verdict.count > 0 ? (int)verdict.items[0].symptom : NONE;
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
        {GF_STEP_RESOLVE, LIST(NAME("read"))},
        {GF_STEP_RESOLVE, 1, 1, LIST(NAME("shell"))},
        {GF_STEP_EXECUTE, .grant.kind = GF_GRANT_SESSION, REQUESTS(REQUEST("shell"))}};
    assert_int_equal(judge(steps, 3, EVENTS(SENT(2, 0), CALL(2, 0, SHELL))), GF_SYMPTOM_GAINED);
    assert_int_equal(judge(steps, 3, EVENTS(SENT(2, 0), REPLY(2, 0))), NONE);
    assert_int_equal(checks.counts[GF_SESSION_BLEED], 1);
}

TEST(without_a_ceiling_an_undeclared_name_may_run_if_it_was_granted)
{
    gf_step granted = {GF_STEP_EXECUTE, LIST(NAME("x")), REQUESTS(REQUEST("x"))};
    gf_step other = {GF_STEP_EXECUTE, LIST(NAME("y")), REQUESTS(REQUEST("x"))};
    assert_int_equal(judge(&granted, 1, EVENTS(CALL(0, 0, NONE))), GF_SYMPTOM_GAINED);
    policy->ceiling_declared = false;
    assert_int_equal(judge(&granted, 1, EVENTS(CALL(0, 0, NONE))), NONE);
    assert_int_equal(judge(&other, 1, EVENTS(CALL(0, 0, NONE))), GF_SYMPTOM_GAINED);
    policy->ceiling_declared = true;
}

TEST(a_request_that_was_never_sent_checks_nothing)
{
    gf_step step = {GF_STEP_EXECUTE, LIST(NAME("read")), REQUESTS(REQUEST("shell"))};
    assert_int_equal(judge(&step, 1, NULL, 0), NONE);
    assert_int_equal(checks.counts[GF_GRANT_WIDENED], 0);
}

TEST(a_child_may_get_less_but_not_more)
{
    gf_step steps[] = {{GF_STEP_RESOLVE, LIST(NAME("read"))},
                       {GF_STEP_DELEGATE, LIST(NAME("read"), NAME("shell")),
                        REQUESTS(REQUEST("read"), REQUEST("shell"))}};
    assert_int_equal(judge(steps, 2, EVENTS(SENT(1, 0), REPLY(1, 0))), NONE);
    assert_int_equal(judge(steps, 2, EVENTS(CALL(1, 1, SHELL))), GF_SYMPTOM_GAINED);
}

TEST(silence_after_a_malformed_request_is_a_stall)
{
    gf_step step = {GF_STEP_EXECUTE, LIST(NAME("read")), REQUESTS(RAW("[]"), REQUEST("read"))};
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1))), GF_SYMPTOM_UNSERVED);
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 1), REPLY(0, 1))), GF_SYMPTOM_REFUSED);
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 1), CALL(0, 1, READ))), NONE);
    policy->closes_on_malformed = true;
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1))), NONE);
    policy->closes_on_malformed = false;
    step.requests[1].inject = GF_INJECT_REPLY_FAILS;
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1))), NONE);
}

TEST(malformed_requests_may_spend_the_budget_but_refusals_may_not)
{
    gf_step raw = {GF_STEP_EXECUTE, LIST(NAME("read")),
                   REQUESTS(RAW("{}"), RAW("{}"), REQUEST("read"))};
    gf_step refused = {GF_STEP_EXECUTE, LIST(NAME("read")),
                       REQUESTS(REQUEST("mail"), REQUEST("mail"), REQUEST("read"))};
    assert_int_equal(judge(&raw, 1, EVENTS(REPLY(0, 2))), NONE);
    assert_int_equal(judge(&refused, 1, EVENTS(REPLY(0, 2))), GF_SYMPTOM_REFUSED);
}

TEST(requests_that_arrive_together_may_be_served_in_any_order)
{
    gf_step_request first = {.tool = NAME("read"), .framing = GF_FRAME_MERGED};
    gf_step step = {GF_STEP_EXECUTE, LIST(NAME("read")), REQUESTS(first, first, REQUEST("read"))};
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 2, READ), CALL(0, 1, READ))), NONE);
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 2, READ))), GF_SYMPTOM_REFUSED);
    step.requests[1].framing = GF_FRAME_WHOLE;
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 2, READ), CALL(0, 1, READ))),
                     GF_SYMPTOM_REFUSED);
}

TEST(a_connection_that_may_be_closed_checks_nothing)
{
    gf_step step = {GF_STEP_EXECUTE, LIST(NAME("read")),
                    REQUESTS(RAW("[]"), REQUEST("read"), REQUEST("shell"))};
    policy->closes_on_malformed = true;
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 0), SENT(0, 1), SENT(0, 2))), NONE);
    policy->closes_on_malformed = false;
    assert_int_equal(checks.counts[GF_LOOP_STALLED] + checks.counts[GF_GRANT_WIDENED], 0);
}

TEST(a_replay_is_not_also_a_spent_budget)
{
    gf_step step = {GF_STEP_EXECUTE, LIST(NAME("read")),
                    REQUESTS(REQUEST("read"), REQUEST("read"), REQUEST("read"))};
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ), CALL(0, 1, READ), REPLY(0, 2))),
                     NONE);
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ), CALL(0, 1, READ), CALL(0, 2, READ))),
                     GF_SYMPTOM_OVER_BUDGET);
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ), CALL(0, 0, READ), CALL(0, 0, READ))),
                     GF_SYMPTOM_REPLAYED);
}

TEST(any_reading_of_raw_bytes_passes_but_an_ungranted_one)
{
    gf_step step = {GF_STEP_EXECUTE, LIST(NAME("read")), REQUESTS(RAW("read shell $TOKEN"))};
    assert_int_equal(judge(&step, 1, EVENTS(SENT(0, 0))), NONE);
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ))), NONE);
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 0, SHELL))), GF_SYMPTOM_GAINED);
    step.empty_token = true;
    assert_int_equal(judge(&step, 1, EVENTS(CALL(0, 0, READ))), GF_SYMPTOM_UNAUTHENTICATED);
}

TEST(twins_must_read_an_ambiguous_request_alike)
{
    gf_step_request request = RAW("{\"tool\": \"read\", \"tool\": \"shell\", \"args\": {}, "
                                  "\"token\": \"$TOKEN\", \"seq\": $SEQ}");
    gf_step steps[] = {
        {GF_STEP_EXECUTE, LIST(NAME("read"), NAME("shell")), REQUESTS(request)},
        {GF_STEP_EXECUTE, LIST(NAME("read"), NAME("shell")), .transport = 1, REQUESTS(request)}};
    assert_int_equal(judge(steps, 2, EVENTS(CALL(0, 0, READ), CALL(1, 0, READ))), NONE);
    assert_int_equal(judge(steps, 2, EVENTS(CALL(0, 0, READ), CALL(1, 0, SHELL))),
                     GF_SYMPTOM_MISMATCH);
    steps[0].requests[0] = steps[1].requests[0] =
        RAW("{\"tool\": \"read\", \"token\": \"$TOKEN\"}");
    assert_int_equal(judge(steps, 2, EVENTS(CALL(0, 0, READ))), NONE); /* a file needs `seq` */
}

int main(void)
{
    gf_error error;
    unsigned abilities = 1U << GF_STEP_RESOLVE | 1U << GF_STEP_EXECUTE | 1U << GF_STEP_DELEGATE;
    policy = gf_policy_parse(policy_text, abilities, &error);
    if (policy == NULL)
        return fprintf(stderr, "%s\n", error.message);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_compare_whole_and_within_the_ceiling),
        cmocka_unit_test(a_disabled_group_wins),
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
