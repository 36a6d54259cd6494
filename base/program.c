#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static bool spawn_and_wait(char *const *argv, int input, int output, gf_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output >= 0) {
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    pid_t pid = 0;
    int cause = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause != 0)
        return gf_fail(error, "cannot run %s: %s", argv[0], strerror(cause));

    int status = 0;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return gf_fail(error, "cannot wait for %s: %s", argv[0], strerror(errno));
    if (WIFSIGNALED(status))
        return gf_fail(error, "%s ended on signal %d", argv[0], WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ||
           gf_fail(error, "%s ended with status %d", argv[0], WEXITSTATUS(status));
}

static void read_back(int fd, gf_text *output)
{
    char block[16384];
    gf_text_append(output, "", 0);
    lseek(fd, 0, SEEK_SET);
    for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
        gf_text_append(output, block, (size_t)got);
}

bool gf_program_run(char *const *argv, gf_bytes input, gf_text *output, gf_error *error)
{
    /* Files in memory, where pipes could fill and leave each side waiting for the other. */
    int in = memfd_create("input", MFD_CLOEXEC);
    int out = memfd_create("output", MFD_CLOEXEC);
    bool ready = in >= 0 && out >= 0 && gf_file_send(in, input) && lseek(in, 0, SEEK_SET) == 0;
    bool ok = ready ? spawn_and_wait(argv, in, output ? out : -1, error)
                    : gf_fail(error, "cannot run %s: %s", argv[0], strerror(errno));
    if (ready && output != NULL)
        read_back(out, output);
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return ok;
}

bool gf_program_exists(const char *program)
{
    bool found = false;
    for (const char *at = getenv("PATH"); at != NULL && *at != '\0' && !found;) {
        size_t size = strcspn(at, ":");
        char *path = gf_format("%.*s/%s", (int)size, at, program);
        found = access(path, X_OK) == 0;
        free(path);
        at += size + (at[size] == ':');
    }
    return found;
}
