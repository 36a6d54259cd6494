#include "tests/unit/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/family.h"
#include "base/file.h"
#include "base/processes.h"
#include "base/scratch.h"

enum { MEBIBYTE = 1 << 20, LIFE_SECONDS = 60 };

/* Starts a line of `generations` processes, each in a session of its own and deaf to SIGTERM, which
 * share `bytes` of memory. Returns the first, once all are there. */
static pid_t start_line(int generations, size_t bytes)
{
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    pid_t first = fork();
    if (first == 0) {
        char *volatile block = memset(gf_alloc(bytes + 1, 1), 1, bytes);
        (void)block;
        signal(SIGTERM, SIG_IGN);
        prctl(PR_SET_NAME, "a) S 1 (b");
        while (setsid() > 0 && --generations > 0 && fork() == 0)
            continue;
        close(ready[1]);
        sleep(LIFE_SECONDS);
        _exit(0);
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &(char){0}, 1), 0);
    close(ready[0]);
    return first;
}

static void assert_childless(void)
{
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

TEST(ending_a_process_ends_descendants_in_other_sessions)
{
    gf_family_end(start_line(5, 0));
    assert_childless();
}

TEST(a_sweep_takes_orphans_and_spares_those_kept)
{
    pid_t kept = start_line(2, 0), parent = start_line(4, 0);
    kill(parent, SIGKILL);
    waitpid(parent, NULL, 0);
    assert_int_equal(gf_family_usage(getpid()).processes, 5);
    gf_family_sweep(&kept, 1);
    assert_int_equal(gf_family_usage(getpid()).processes, 2);
    gf_family_sweep(NULL, 0);
    assert_childless();
}

TEST(usage_counts_descendants_and_not_the_process_itself)
{
    pid_t first = start_line(3, 16 * MEBIBYTE);
    gf_usage usage = gf_family_usage(first);
    gf_family_end(first);
    assert_int_equal(usage.processes, 2);
    assert_in_range(usage.bytes, 32 * MEBIBYTE, 64 * MEBIBYTE);
}

TEST(memory_that_many_forks_share_counts_once)
{
    pid_t first = start_line(20, 32 * MEBIBYTE);
    gf_usage usage = gf_family_usage(getpid());
    gf_family_end(first);
    assert_int_equal(usage.processes, 20);
    assert_in_range(usage.bytes, 32 * MEBIBYTE, 128 * MEBIBYTE);
}

/* Not every kernel has these lists, so here they are made by hand. */
TEST(the_kernels_lists_of_children_are_followed_through_every_thread)
{
    static const char *const files[][2] = {{"thread-self/children", ""},
                                           {"10/task/10/children", "11 12 "},
                                           {"10/task/15/children", "13 "},
                                           {"12/task/12/children", "14 "},
                                           {"20/task/20/children", "21 "}};
    gf_error error;
    char *proc = gf_scratch_make(&error);
    for (size_t i = 0; i < GF_COUNT(files); i++) {
        char *path = gf_format("%s/%s", proc, files[i][0]);
        assert_true(gf_file_write(path, gf_bytes_of(files[i][1]), &error));
        free(path);
    }
    gf_pids found = {0};
    gf_processes_below(proc, 10, &found);
    gf_folder_remove(proc);
    assert_int_equal(found.count, 4);
    for (pid_t pid = 11; pid <= 14; pid++)
        assert_true(gf_pids_contain(found.items, found.count, pid));
    free(found.items);
    free(proc);
}

int main(void)
{
    gf_family_adopt();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ending_a_process_ends_descendants_in_other_sessions),
        cmocka_unit_test(a_sweep_takes_orphans_and_spares_those_kept),
        cmocka_unit_test(usage_counts_descendants_and_not_the_process_itself),
        cmocka_unit_test(memory_that_many_forks_share_counts_once),
        cmocka_unit_test(the_kernels_lists_of_children_are_followed_through_every_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
