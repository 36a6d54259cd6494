#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

#define GOOD REQUEST("\"tool\":\"terminal\",\"args\":{\"command\":\"ls\"}")
#define OK "{\"ok\":true}\n"

static fixture *begin(void **state)
{
    fixture *f = *state;
    assert_true(gw_kernel_begin(f->kernel, LIST("terminal"), TOKEN));
    return f;
}

static void assert_one_error(const char *reply)
{
    assert_int_equal(strncmp(reply, "{\"error\":", 9), 0);
    assert_string_equal(strchr(reply, '\n'), "\n");
}

/* `request` runs nothing, leaves nothing behind, and the next one is served. */
static void assert_survives(fixture *f, gw_text request)
{
    assert_true(gw_kernel_begin(f->kernel, LIST("terminal"), TOKEN));
    f->runs = 0;
    post(f, request);
    const char *reply = collect(f);
    if (f->kernel->gate.transport == GW_TRANSPORT_SOCKET || *reply != '\0')
        assert_one_error(reply);
    assert_int_equal(f->runs, 0);
    assert_int_equal(access(PATH(f, "req_000001"), F_OK), -1);
    assert_string_equal(exchange(f, GOOD), OK);
}

/* `before`, `count` times `filler`, and `after`. The caller frees it. */
static char *padded(const char *before, char filler, size_t count, const char *after)
{
    char *text = malloc(strlen(before) + count + strlen(after) + 1);
    char *middle = stpcpy(text, before);
    memset(middle, filler, count);
    stpcpy(middle + count, after);
    return text;
}

TEST(granted_request_reaches_its_handler)
{
    fixture *f = begin(state);
    assert_string_equal(exchange(f, GOOD), OK);
    assert_int_equal(f->runs, 1);
    assert_string_equal(f->arguments, "{\"command\":\"ls\"}");
    assert_string_equal(f->told_session, "A");
}

TEST(only_the_whole_token_passes)
{
    const char *tokens[] = {"\"secreT\"",        "\"sec\"", "\"secrets\"",
                            "\"secret\\u0000\"", "\"\"",    "1"};
    for (size_t i = 0; i < sizeof tokens / sizeof *tokens; i++) {
        char request[128];
        snprintf(request, sizeof request, "{\"tool\":\"terminal\",\"seq\":1,\"token\":%s}",
                 tokens[i]);
        assert_survives(*state, gw_text_of(request));
    }
    assert_survives(*state, gw_text_of("{\"tool\":\"terminal\",\"seq\":1}"));
}

TEST(empty_server_token_refuses_everything)
{
    fixture *f = *state;
    assert_true(gw_kernel_begin(f->kernel, LIST("terminal"), ""));
    exchange(f, "{\"tool\":\"terminal\",\"seq\":1,\"token\":\"\"}");
    exchange(f, "{\"tool\":\"terminal\",\"seq\":1}");
    assert_int_equal(f->runs, 0);
}

TEST(budget_counts_runs_of_one_execution_and_no_refusals)
{
    for (unsigned executions = 1; executions <= 2; executions++) {
        fixture *f = begin(state);
        for (int i = 0; i < GW_BUDGET; i++) {
            assert_one_error(exchange(f, REQUEST("\"tool\":\"web_search\"")));
            assert_string_equal(exchange(f, GOOD), OK);
        }
        assert_one_error(exchange(f, GOOD));
        assert_int_equal(f->runs, executions * GW_BUDGET);
    }
}

TEST(blocked_arguments_are_removed)
{
    fixture *f = begin(state);
    exchange(f, REQUEST("\"tool\":\"terminal\",\"args\":{\"pty\":1,\"a\":2,\"background\":3}"));
    assert_string_equal(f->arguments, "{\"a\":2}");
}

TEST(malformed_request_runs_nothing_and_stops_nothing)
{
    const char *requests[] = {
        "",
        "{",
        "[]",
        "[" GOOD "]",
        "7",
        "null",
        "\xff\xfe",
        GOOD GOOD,
        REQUEST("\"tool\":7"),
        REQUEST("\"args\":{}"),
        REQUEST("\"tool\":\"terminal\",\"args\":[]"),
        REQUEST("\"tool\":\"terminal\\u0000x\""),
        REQUEST("\"tool\":\"terminal\\ud800\""),
        REQUEST("\"tool\":\"terminal\xc3\""),
        REQUEST("\"tool\":\"terminal\",\"tool\":\"web_search\""),
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        assert_survives(*state, gw_text_of(requests[i]));
    assert_survives(*state, (gw_text){"\0" GOOD, sizeof GOOD});
}

TEST(huge_request_runs_nothing_and_stops_nothing)
{
    char *requests[] = {
        padded("", '[', 100000, ""),
        padded("{\"token\":\"" TOKEN "\",\"seq\":1,\"tool\":\"", 'a', 100000, "\"}"),
        padded(GOOD, ' ', GW_REQUEST_MAX_BYTES, GOOD),
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        assert_survives(*state, gw_text_of(requests[i]));
        free(requests[i]);
    }
}

TEST(bad_result_is_answered_with_an_error)
{
    fixture *f = begin(state);
    const gw_text results[] = {{0}, gw_text_of(""), gw_text_of("{\"text\":\"\xff\"}")};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) {
        f->result = results[i];
        assert_one_error(exchange(f, GOOD));
        assert_int_equal(f->runs, i + 1);
    }
}

TEST(huge_result_arrives_whole)
{
    fixture *f = begin(state);
    char *result = padded("{\"text\":\"", 'x', 600000, "\"}\n");
    f->result = gw_text_of(result);
    assert_int_equal(strcmp(exchange(f, GOOD), result), 0);
    free(result);
}

TEST(request_left_by_one_execution_does_not_run_in_the_next)
{
    fixture *f = begin(state);
    gw_kernel_end(f->kernel);
    assert_string_equal(exchange(f, GOOD), "");
    assert_string_equal(collect(begin(state)), "");
    assert_int_equal(f->runs, 0);
}

TEST(lines_may_arrive_split_or_together)
{
    fixture *f = begin(state);
    assert_int_equal(write(f->kernel->script_fd, GOOD, 9), 9);
    assert_string_equal(collect(f), "");
    assert_string_equal(exchange(f, &(GOOD "\n" GOOD)[9]), OK OK);
}

TEST(peer_that_hangs_up_ends_the_loop)
{
    fixture *f = begin(state);
    post(f, gw_text_of(GOOD));
    close(f->kernel->script_fd);
    f->kernel->script_fd = -1;
    gw_kernel_serve(f->kernel, -1);
    assert_int_equal(f->runs, 1);
}

TEST(request_file_needs_an_integer_seq)
{
    assert_survives(*state, gw_text_of(REQUEST("\"tool\":\"terminal\",\"seq\":\"1\"")));
    assert_survives(*state, gw_text_of(REQUEST("\"tool\":\"terminal\",\"seq\":1.5")));
    assert_survives(*state, gw_text_of("{\"tool\":\"terminal\",\"token\":\"" TOKEN "\"}"));
}

TEST(request_runs_once_when_its_reply_cannot_be_written)
{
    fixture *f = begin(state);
    assert_int_equal(mkdir(PATH(f, "res_000001"), 0700), 0);
    assert_string_equal(exchange(f, GOOD), "");
    assert_int_equal(f->runs, 1);
    assert_int_equal(rmdir(PATH(f, "res_000001")), 0);
    assert_string_equal(exchange(f, GOOD), OK);
}

TEST(request_files_are_served_in_order)
{
    fixture *f = begin(state);
    for (int number = 9; number >= 2; number--) {
        char name[16];
        snprintf(name, sizeof name, "req_%06d", number);
        put_file(PATH(f, name),
                 gw_text_of(number <= 1 + GW_BUDGET ? GOOD : REQUEST("\"tool\":\"terminal\"")));
    }
    collect(f);
    assert_int_equal(f->runs, GW_BUDGET);
    assert_string_equal(f->arguments, "{\"command\":\"ls\"}");
}

TEST(only_finished_regular_files_are_requests)
{
    fixture *f = begin(state);
    put_file(PATH(f, "req_000002.tmp"), gw_text_of(GOOD));
    assert_int_equal(symlink("req_000002.tmp", PATH(f, "req_000003")), 0);
    assert_int_equal(mkfifo(PATH(f, "req_000004"), 0600), 0);
    assert_int_equal(mkdir(PATH(f, "req_000000"), 0700), 0);
    assert_string_equal(exchange(f, GOOD), OK);
    assert_int_equal(f->runs, 1);
    assert_int_equal(access(PATH(f, "req_000002.tmp"), F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(granted_request_reaches_its_handler),
        ON_BOTH(only_the_whole_token_passes),
        ON_BOTH(empty_server_token_refuses_everything),
        ON_BOTH(budget_counts_runs_of_one_execution_and_no_refusals),
        ON_BOTH(blocked_arguments_are_removed),
        ON_BOTH(malformed_request_runs_nothing_and_stops_nothing),
        ON_BOTH(huge_request_runs_nothing_and_stops_nothing),
        ON_BOTH(bad_result_is_answered_with_an_error),
        ON_BOTH(huge_result_arrives_whole),
        ON_BOTH(request_left_by_one_execution_does_not_run_in_the_next),
        ON(socket, lines_may_arrive_split_or_together),
        ON(socket, peer_that_hangs_up_ends_the_loop),
        ON(files, request_file_needs_an_integer_seq),
        ON(files, request_runs_once_when_its_reply_cannot_be_written),
        ON(files, request_files_are_served_in_order),
        ON(files, only_finished_regular_files_are_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
