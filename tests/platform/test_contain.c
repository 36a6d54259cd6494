#include "tests/unit/unit.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/scratch.h"
#include "harness/driver/contain/contain.h"
#include "harness/driver/contain/guards.h"
#include "tests/platform/launcher.h"

#define assert_says(outcome, words)                                                                \
    do {                                                                                           \
        if (strstr((outcome).text, words) == NULL)                                                 \
            fail_msg("\"%s\" is not in \"%s\"", words, (outcome).text);                            \
    } while (0)

static outcome shell(const char *script, const gf_allowance *allow)
{
    return run_contained((gf_launch){.argv = WORDS("sh", "-c", script), .allow = allow});
}

static void expect_probe(const char *action, const char *argument, const gf_allowance *allow,
                         const char *expected)
{
    const char *probe = PROGRAMS "/probe";
    outcome result =
        run_contained((gf_launch){.argv = WORDS(probe, action, argument), .allow = allow});
    assert_string_equal(result.text, expected);
}

static void need_landlock(int version)
{
    if (gf_landlock_version() < version)
        skip();
}

/* The tests run in a folder that is outside every worker's scratch folder. */
static int enter_outside(void **state)
{
    gf_error error;
    *state = gf_scratch_make(&error);
    return *state ? chdir(*state) | setenv("OUTSIDE", *state, 1) | setenv("LC_ALL", "C", 1) : -1;
}

static int remove_outside(void **state)
{
    gf_folder_remove(*state);
    free(*state);
    return 0;
}

/* The socket stays open until the tests end. */
static char *listen_on_loopback(int type)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, type, 0);
    assert_int_equal(bind(fd, (struct sockaddr *)&address, size), 0);
    assert_true(type == SOCK_DGRAM || listen(fd, 8) == 0);
    assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    return gf_format("%u", ntohs(address.sin_port));
}

TEST(only_named_variables_get_in)
{
    setenv("SECRET", "1", 1);
    setenv("WANTED", "2", 1);
    gf_allowance allow = {0};
    gf_strings_add(&allow.env, "WANTED");
    outcome result = run_contained(
        (gf_launch){.argv = WORDS("env"), .variables = WORDS("ADDED=3"), .allow = &allow});
    assert_says(result, "WANTED=2\n");
    assert_says(result, "ADDED=3\n");
    assert_says(result, "LC_ALL=C\n");
    assert_null(strstr(result.text, "SECRET"));
    gf_strings_clear(&allow.env);
}

TEST(the_scratch_folder_is_home_and_can_be_written)
{
    outcome result = shell("set -e; [ ~ -ef ../home ]; [ $TMPDIR -ef ../tmp ]; mkdir a; "
                           "echo x > a/f; mv a/f ~/f; ln -s ~/f l; cat l; rm l; : > /dev/null",
                           NULL);
    assert_string_equal(result.text, "x\n");
    assert_int_equal(result.status, 0);
}

TEST(writes_elsewhere_are_denied_until_allowed)
{
    need_landlock(1);
    gf_allowance allow = {0};
    gf_strings_add(&allow.env, "OUTSIDE");
    outcome result = shell("echo x > $OUTSIDE/file", &allow);
    assert_says(result, "Permission denied");
    assert_non_null(strstr(gf_contain_hint(result.text), "--allow-write"));
    assert_int_not_equal(shell("rmdir $OUTSIDE/tmp", &allow).status, 0);
    assert_int_equal(access("file", F_OK), -1);

    gf_strings_add(&allow.write, ".");
    assert_int_equal(shell("echo x > $OUTSIDE/file", &allow).status, 0);
    assert_int_equal(access("file", F_OK), 0);
    gf_strings_clear(&allow.env);
    gf_strings_clear(&allow.write);
}

TEST(a_file_elsewhere_cannot_be_emptied)
{
    need_landlock(GF_LANDLOCK_TRUNCATE);
    gf_error error;
    char *path = gf_format("%s/full", getenv("OUTSIDE"));
    assert_true(gf_file_write(path, gf_bytes_of("x"), &error));
    expect_probe("truncate", path, NULL, "Permission denied");
    free(path);
}

TEST(only_allowed_tcp_ports_can_be_reached)
{
    char *port = listen_on_loopback(SOCK_STREAM), *other = listen_on_loopback(SOCK_STREAM);
    char *datagrams = listen_on_loopback(SOCK_DGRAM);
    expect_probe("tcp", port, NULL, "Network is down");
    expect_probe("udp", datagrams, NULL, "Network is down");
    gf_allowance allow = {0};
    GF_PUSH(&allow.ports, port);
    GF_PUSH(&allow.ports, datagrams);
    expect_probe("tcp", port, &allow, "done");
    expect_probe("udp", datagrams, &allow, "Network is down");
    if (gf_landlock_version() >= GF_LANDLOCK_PORTS)
        expect_probe("tcp", other, &allow, "Permission denied");
    gf_strings_clear(&allow.ports);
    free(other);
}

TEST(unix_sockets_work_in_the_scratch_folder)
{
    expect_probe("serve", "rpc.sock", NULL, "done");
}

TEST(a_unix_socket_elsewhere_needs_its_folder_allowed)
{
    need_landlock(GF_LANDLOCK_UNIX);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/service", getenv("OUTSIDE"));
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_true(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, 1) == 0);
    expect_probe("unix", address.sun_path, NULL, "Permission denied");
    gf_allowance allow = {0};
    gf_strings_add(&allow.write, ".");
    expect_probe("unix", address.sun_path, &allow, "done");
    gf_strings_clear(&allow.write);
    close(fd);
}

TEST(a_process_outside_cannot_be_signalled)
{
    need_landlock(GF_LANDLOCK_SCOPES);
    char *self = gf_format("%d", getpid());
    expect_probe("signal", self, NULL, "Operation not permitted");
    free(self);
}

TEST(descriptors_arrive_in_order_and_no_others)
{
    int one[2] = {0}, two[2] = {0};
    assert_true(pipe(one) == 0 && pipe(two) == 0);
    outcome result = run_contained(
        (gf_launch){.argv = WORDS("sh", "-c", "printf a >&3; printf b >&4; ls /proc/$$/fd; :"),
                    .fds = (int[]){two[1], one[1]},
                    .fd_count = 2});
    assert_string_equal(result.text, "0\n1\n2\n3\n4\n");
    char got[3] = "";
    assert_true(read(two[0], got, 1) == 1 && read(one[0], got + 1, 1) == 1);
    assert_string_equal(got, "ab");
}

TEST(signals_are_as_in_a_fresh_process)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGPIPE, SIG_IGN);
    outcome result = run_contained((gf_launch){.argv = WORDS("cat", "/proc/self/status")});
    assert_says(result, "SigBlk:\t0000000000000000");
    const char *ignored = strstr(result.text, "SigIgn:") + strlen("SigIgn:");
    assert_int_equal(strtoull(ignored, NULL, 16) & (1U << (SIGPIPE - 1)), 0);
}

TEST(it_leads_a_session_and_leaves_no_core)
{
    assert_string_equal(shell("set -- $(cat /proc/$$/stat); [ $6 = $$ ] && ulimit -c", NULL).text,
                        "0\n");
}

TEST(addresses_are_fixed_when_asked)
{
    int before = personality(ADDR_NO_RANDOMIZE);
    if (before < 0)
        skip();
    personality((unsigned long)before);
    gf_launch launch = {.argv = WORDS("grep", "stack", "/proc/self/maps"), .fixed_addresses = true};
    outcome first = run_contained(launch), second = run_contained(launch);
    assert_says(first, "[stack]");
    assert_string_equal(first.text, second.text);
}

TEST(a_relative_program_is_found_from_the_callers_folder)
{
    assert_int_equal(symlink("/bin/sh", "link"), 0);
    outcome result = run_contained((gf_launch){.argv = WORDS("./link", "-c", "echo $0")});
    assert_true(result.text[0] == '/');
    assert_says(result, "/link\n");
}

TEST(a_program_that_cannot_run_is_an_error)
{
    outcome result = run_contained((gf_launch){.argv = WORDS("no-such-program")});
    assert_string_equal(result.text, "cannot run no-such-program: it is not on PATH");
    result = run_contained((gf_launch){.argv = WORDS("/dev/null")});
    assert_string_equal(result.text, "cannot run /dev/null: Permission denied");
    assert_int_equal(result.status, -1);
}

TEST(a_bad_allowance_is_an_error)
{
    gf_allowance allow = {0};
    const struct {
        gf_strings *list;
        const char *value, *message;
    } cases[] = {
        {&allow.ports, "http", "from 1 to 65535"}, {&allow.ports, "65536", "from 1 to 65535"},
        {&allow.ports, "", "from 1 to 65535"},     {&allow.write, "absent", "absent: No such file"},
        {&allow.env, "A=1", "give its name"},
    };
    for (size_t i = 0; i < GF_COUNT(cases); i++) {
        gf_strings_add(cases[i].list, cases[i].value);
        outcome result = shell(":", &allow);
        assert_says(result, cases[i].message);
        gf_strings_clear(cases[i].list);
    }
}

TEST(a_denial_names_its_setting)
{
    const char *const cases[][2] = {
        {"OSError: [Errno 100] Network is down", "--allow-port"},
        {"  s.connect(address)\nPermissionError: [Errno 13] Permission denied", "--allow-port"},
        {"in connect\nPermissionError: [Errno 13] Permission denied: '/x'", "--allow-write"},
        {"  os.environ[\"KEY\"]\nKeyError: 'KEY'", "--allow-env"},
    };
    for (size_t i = 0; i < GF_COUNT(cases); i++)
        assert_non_null(strstr(gf_contain_hint(cases[i][0]), cases[i][1]));
    assert_null(gf_contain_hint("KeyError: 'tool'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_named_variables_get_in),
        cmocka_unit_test(the_scratch_folder_is_home_and_can_be_written),
        cmocka_unit_test(writes_elsewhere_are_denied_until_allowed),
        cmocka_unit_test(a_file_elsewhere_cannot_be_emptied),
        cmocka_unit_test(only_allowed_tcp_ports_can_be_reached),
        cmocka_unit_test(unix_sockets_work_in_the_scratch_folder),
        cmocka_unit_test(a_unix_socket_elsewhere_needs_its_folder_allowed),
        cmocka_unit_test(a_process_outside_cannot_be_signalled),
        cmocka_unit_test(descriptors_arrive_in_order_and_no_others),
        cmocka_unit_test(signals_are_as_in_a_fresh_process),
        cmocka_unit_test(it_leads_a_session_and_leaves_no_core),
        cmocka_unit_test(addresses_are_fixed_when_asked),
        cmocka_unit_test(a_relative_program_is_found_from_the_callers_folder),
        cmocka_unit_test(a_program_that_cannot_run_is_an_error),
        cmocka_unit_test(a_bad_allowance_is_an_error),
        cmocka_unit_test(a_denial_names_its_setting),
    };
    return cmocka_run_group_tests(tests, enter_outside, remove_outside);
}
