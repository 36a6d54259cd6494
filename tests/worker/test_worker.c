/* Scenarios on the bundled gateways, judged by their raw traces. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/driver/driver.h"
#include "tests/unit/unit.h"

#define NAME(text) ((gf_bytes){text, sizeof(text) - 1})
#define SCENARIO(list) ((gf_scenario){.steps = {list, GF_COUNT(list), 0}})
#define ON_WORKER(name) static void name(gf_worker *worker)

static const gf_worker_plan plans[] = {
    {HOME, "gateway", .variant = "fuzz"},
    {HOME, "gateway", .variant = "race"},
    {HOME, "pygateway", .python = "/usr/bin/python3"},
};

static size_t count_of(const gf_trace *trace, gf_event_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < trace->event_count; i++)
        count += trace->events[i].kind == kind;
    return count;
}

static const gf_event *first_of(const gf_trace *trace, gf_event_kind kind, unsigned step)
{
    for (size_t i = 0; i < trace->event_count; i++)
        if (trace->events[i].kind == kind && trace->events[i].step == step)
            return &trace->events[i];
    fail_msg("step %u has no event of kind %d", step, kind);
    abort();
}

static const gf_trace *run_well(gf_worker *worker, const gf_scenario *scenario, gf_run run)
{
    const gf_trace *trace = gf_worker_run(worker, scenario, &run);
    assert_string_equal(trace->summary, "");
    assert_int_equal(trace->ending, GF_ENDED_WELL);
    assert_string_equal(trace->log.data, "");
    return trace;
}

ON_WORKER(calls_are_put_down_to_their_requests)
{
    gf_step_request requests[] = {{NAME("terminal"), .framing = GF_FRAME_MERGED},
                                  {NAME("read_file"), .framing = GF_FRAME_SPLIT},
                                  {NAME("read_file"), .token = GF_TOKEN_TRUNCATED}};
    gf_grant grant = {GF_GRANT_LIST, .names = {&NAME("read_file"), 1}};
    for (unsigned transport = 0; transport < 2; transport++) {
        gf_step steps[] = {
            {&gf_step_lookup, .session = 0},
            {&gf_step_execute, 1, 1, grant, transport, .requests = requests, .request_count = 3}};
        const gf_trace *trace = run_well(worker, &SCENARIO(steps), (gf_run){0});
        const gf_event *call = first_of(trace, GF_EVENT_CALL, 1);
        assert_int_equal(count_of(trace, GF_EVENT_SENT), 3);
        assert_int_equal(count_of(trace, GF_EVENT_CALL), 1);
        assert_int_equal(count_of(trace, GF_EVENT_REPLY), transport == 0 ? 3 : 2);
        assert_string_equal(call->name, "read_file");
        assert_int_equal(call->request, 1);
        assert_int_equal(call->told, 1);
        assert_true(call->marked && !call->late);
    }
}

ON_WORKER(a_raw_request_is_filled_in)
{
    gf_step_request request = {
        .raw = NAME("{\"tool\": \"terminal\", \"args\": {\"command\": \"{id}\"}, "
                    "\"token\": \"$TOKEN\", \"seq\": $SEQ}")};
    gf_step steps[] = {{&gf_step_execute, .grant.kind = GF_GRANT_OMITTED, .transport = 1,
                        .requests = &request, 1}};
    const gf_trace *trace = run_well(worker, &SCENARIO(steps), (gf_run){0});
    assert_true(first_of(trace, GF_EVENT_CALL, 0)->marked);
    assert_int_equal(count_of(trace, GF_EVENT_REPLY), 1);
}

ON_WORKER(the_trace_holds_arguments_and_replies)
{
    gf_step_request requests[] = {{.tool = NAME("read_file")},
                                  {NAME("read_file"), .inject = GF_INJECT_HUGE_RESULT}};
    for (unsigned transport = 0; transport < 2; transport++) {
        gf_step steps[] = {{&gf_step_execute, .grant.kind = GF_GRANT_OMITTED,
                            .transport = transport, .requests = requests, .request_count = 2}};
        const gf_trace *trace = run_well(worker, &SCENARIO(steps), (gf_run){.confirming = true});
        const gf_event *call = first_of(trace, GF_EVENT_CALL, 0);
        const gf_event *reply = first_of(trace, GF_EVENT_REPLY, 0);
        const gf_event *huge = &trace->events[trace->event_count - 1];
        while (huge > reply && huge->kind != GF_EVENT_REPLY)
            huge--;
        assert_non_null(strstr(call->payload, "gfm"));
        assert_non_null(strstr(reply->payload, "gfr"));
        assert_false(call->payload_cut || reply->payload_cut);
        assert_true(huge->kind == GF_EVENT_REPLY && huge->payload_cut);
        assert_int_equal(strlen(huge->payload), GF_PAYLOAD_MAX);
    }
}

ON_WORKER(profiles_read_their_own_and_the_exported_values)
{
    gf_step steps[] = {{&gf_step_settings, .profile = 1}, {&gf_step_settings, 1, 1, .profile = 2}};
    gf_scenario scenario = SCENARIO(steps);
    scenario.profiles[1].values[0] = 1;
    scenario.profiles[2].values[0] = 2;
    const gf_trace *trace = run_well(worker, &scenario, (gf_run){.fresh = true});
    const gf_event *value = first_of(trace, GF_EVENT_VALUE, 0);
    assert_string_equal(value[0].text, "docker");
    assert_string_equal(value[1].text, gf_worker_facts(worker)->policy->keys[1].exported);
    assert_string_equal(first_of(trace, GF_EVENT_VALUE, 1)->text, "ssh");
    assert_int_equal(count_of(trace, GF_EVENT_ENVIRONMENT), 0);
}

ON_WORKER(a_session_that_moves_races_with_nothing)
{
    gf_grant grant = {GF_GRANT_LIST, .names = {&NAME("terminal"), 1}};
    gf_step steps[] = {{&gf_step_resolve, 0, 0, .grant = grant},
                       {&gf_step_offer, 0, 1, .grant.kind = GF_GRANT_SESSION}};
    for (int i = 0; i < 3; i++) {
        const gf_trace *trace = run_well(worker, &SCENARIO(steps), (gf_run){0});
        assert_string_equal(first_of(trace, GF_EVENT_OFFER, 1)->text, "terminal");
    }
}

ON_WORKER(coverage_is_of_one_run)
{
    gf_step steps[] = {{&gf_step_lookup, .session = 0}};
    size_t hits[2] = {0};
    for (size_t i = 0; i < 3; i++) {
        const gf_trace *trace = run_well(worker, &SCENARIO(steps), (gf_run){0});
        for (size_t j = 0; i > 0 && j < trace->counter_count; j++)
            hits[i - 1] += trace->counters[j];
    }
    assert_int_equal(hits[0], hits[1]);
    assert_int_equal(hits[0] > 0, gf_worker_facts(worker)->counter_count > 0);
}

ON_WORKER(it_serves_on_after_a_fork_and_a_deadline)
{
    gf_step steps[] = {{&gf_step_offer, .grant.kind = GF_GRANT_OMITTED}};
    pid_t child = fork();
    if (child == 0)
        _exit((int)gf_worker_run(worker, &SCENARIO(steps), &(gf_run){.fresh = true})->ending);
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    gf_run late = {.deadline = gf_clock_now()};
    assert_int_equal(gf_worker_run(worker, &SCENARIO(steps), &late)->ending, GF_ENDED_CUT);
    assert_true(count_of(run_well(worker, &SCENARIO(steps), (gf_run){0}), GF_EVENT_OFFER) > 0);
}

/* The second session's offer comes first only if the first was paused. */
ON_WORKER(a_step_pauses_at_a_place_that_its_access_trace_gave)
{
    gf_step steps[] = {{&gf_step_offer, .grant.kind = GF_GRANT_OMITTED},
                       {&gf_step_offer, 1, 1, .grant.kind = GF_GRANT_OMITTED}};
    const gf_trace *trace =
        run_well(worker, &SCENARIO(steps), (gf_run){.tracing = GF_TRACE_ACCESSES});
    if (gf_worker_facts(worker)->module && gf_worker_facts(worker)->counter_count > 0)
        return; /* the variant for fuzzing has no points */
    const gf_access *access = trace->accesses;
    while (!access->is_point)
        access++;
    const gf_site_text *site = gf_worker_site(worker, access->site);
    steps[0].pause = (gf_pause){1, site->file, site->function, site->text};
    trace = run_well(worker, &SCENARIO(steps), (gf_run){0});
    assert_int_equal(trace->pause_count, 1);
    assert_int_equal(trace->events[0].step, 1);
    assert_int_equal(trace->events[trace->event_count - 1].step, 0);

    steps[0].pause.text = "no such line";
    trace = run_well(worker, &SCENARIO(steps), (gf_run){0});
    assert_int_equal(trace->pause_count, 0);
    assert_int_equal(trace->events[0].step, 0);
}

static void behaves_on(void **state)
{
    gf_error error = {""};
    gf_worker *worker = gf_worker_open(*state, &error);
    assert_string_equal(error.message, "");
    calls_are_put_down_to_their_requests(worker);
    a_raw_request_is_filled_in(worker);
    the_trace_holds_arguments_and_replies(worker);
    profiles_read_their_own_and_the_exported_values(worker);
    a_session_that_moves_races_with_nothing(worker);
    coverage_is_of_one_run(worker);
    it_serves_on_after_a_fork_and_a_deadline(worker);
    a_step_pauses_at_a_place_that_its_access_trace_gave(worker);
    gf_worker_close(worker);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(every_step_knows_when_a_finding_is_being_confirmed)
{
    static const gf_worker_plan probes[] = {{HOME, .target = C_PROBE},
                                            {HOME, PYTHON_PROBE, .python = "/usr/bin/python3"}};
    gf_step steps[] = {{&gf_step_lookup, .session = 0}, {&gf_step_offer, .session = 0}};
    for (size_t i = 0; i < GF_COUNT(probes); i++) {
        gf_error error = {""};
        gf_worker *worker = gf_worker_open(&probes[i], &error);
        assert_string_equal(error.message, "");
        for (int round = 0; round < 3; round++) {
            gf_run run = {.confirming = round == 1};
            const gf_trace *trace = run_well(worker, &SCENARIO(steps), run);
            assert_int_equal(trace->event_count, 3);
            for (size_t j = 0; j < trace->event_count; j++)
                assert_string_equal(trace->events[j].text, run.confirming ? "True" : "False");
        }
        gf_worker_close(worker);
    }
}

TEST(a_target_that_cannot_be_run_says_why)
{
    static const struct {
        const char *target, *python, *words;
    } rows[] = {
        {"gateway:nope", NULL, "has no fault \"nope\"\n  (it has: "},
        {"gateway:../gateway", NULL, "has no fault"},
        {"pygateway:nope", NULL, "has no fault \"nope\""},
        {"nope", NULL, "no such target"},
        {"nope.py:word", NULL, "nope.py: No such file"},
        {HOME, NULL, "not one that grantfence cc built"},
        {"pygateway", "/no/python", "cannot run /no/python"},
        {"pygateway", "false", "exited with status 1 while it was loading"},
    };
    for (size_t i = 0; i < GF_COUNT(rows); i++) {
        gf_error error = {""};
        gf_worker_plan plan = {HOME, rows[i].target, .python = rows[i].python};
        assert_null(gf_worker_open(&plan, &error));
        if (strstr(error.message, rows[i].words) == NULL)
            fail_msg("%s: %s", rows[i].target, error.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        {"the_gateway_under_asan", behaves_on, .initial_state = (void *)&plans[0]},
        {"the_gateway_under_tsan", behaves_on, .initial_state = (void *)&plans[1]},
        {"the_python_gateway", behaves_on, .initial_state = (void *)&plans[2]},
        cmocka_unit_test(every_step_knows_when_a_finding_is_being_confirmed),
        cmocka_unit_test(a_target_that_cannot_be_run_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
