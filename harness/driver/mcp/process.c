#include "harness/driver/mcp/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/family.h"

enum { PROCESSES_MAX = 256, GIGABYTES_MAX = 4, SAMPLE_MS = 500, PRINTED_KEPT = 4096 };
/* Each is a pair: our end, and the keeper's. */
enum { LIFELINE, OUTPUT, INPUT, REPLIES, PAIRS, FIRST_FD = 3 };

/* Returns the server's status, or 0 if the owner went away first. */
static int guard(pid_t server, const int *fds)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    struct pollfd waits[] = {{fds[LIFELINE], POLLIN, 0},
                             {signalfd(-1, &child, SFD_NONBLOCK), POLLIN, 0}};
    int status = 0;
    for (pid_t ended = 0; ended != server && waits[0].revents == 0;) {
        struct signalfd_siginfo ignored;
        if ((ended = waitpid(-1, &status, WNOHANG)) > 0 ||
            (poll(waits, GF_COUNT(waits), SAMPLE_MS) > 0 &&
             read(waits[1].fd, &ignored, sizeof ignored) > 0))
            continue;
        gf_usage usage = gf_family_usage(getpid());
        if (usage.processes > PROCESSES_MAX || usage.bytes > (size_t)GIGABYTES_MAX << 30) {
            dprintf(fds[OUTPUT],
                    "\ngrantfence: it had more than %d processes, or %d GB of memory\n",
                    PROCESSES_MAX, GIGABYTES_MAX);
            return SIGKILL;
        }
    }
    return status;
}

static _Noreturn void be_keeper(gf_launch launch, int (*pairs)[2], bool stdio)
{
    int fds[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        fds[i] = fcntl(pairs[i][1], F_DUPFD, FIRST_FD + PAIRS);
    int null = open("/dev/null", O_RDWR);
    for (int i = 0; i < FIRST_FD; i++)
        dup2(null, i);
    for (int i = 0; i < PAIRS; i++)
        fds[i] = dup2(fds[i], FIRST_FD + i);
    closefrom(FIRST_FD + PAIRS);
    setsid();
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_NAME, "gf-keeper");
    gf_family_adopt();

    gf_error error;
    launch.output = fds[OUTPUT];
    launch.talk = stdio ? &fds[INPUT] : NULL;
    pid_t server = gf_contain_spawn(&launch, &error);
    if (server < 0)
        dprintf(fds[OUTPUT], "%s\n", error.message);
    int status = server < 0 ? W_EXITCODE(127, 0) : guard(server, fds);
    gf_family_sweep(NULL, 0);
    send(fds[LIFELINE], &status, sizeof status, MSG_NOSIGNAL);
    _exit(0);
}

gf_mcp_process *gf_mcp_process_start(gf_launch launch, bool stdio, gf_error *error)
{
    int pairs[PAIRS][2], made = 0;
    /* A pipe for the output, since a server may open /dev/stderr. */
    while (made < PAIRS &&
           (made == OUTPUT ? pipe2(pairs[made], O_CLOEXEC)
                           : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pairs[made])) == 0)
        made++;
    struct stat input = {0};
    if (made == PAIRS)
        fstat(pairs[INPUT][1], &input);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t keeper = made == PAIRS ? fork() : -1;
    if (keeper == 0)
        be_keeper(launch, pairs, stdio);
    if (keeper < 0)
        gf_fail(error, "cannot start the server: %s", strerror(errno));
    sigprocmask(SIG_SETMASK, &before, NULL);
    for (int i = 0; i < made; i++) {
        close(pairs[i][1]);
        fcntl(pairs[i][0], F_SETFL, O_NONBLOCK);
        if (keeper < 0 || (i >= INPUT && !stdio)) {
            close(pairs[i][0]);
            pairs[i][0] = -1;
        }
    }
    if (keeper < 0)
        return NULL;
    gf_mcp_process *process = gf_alloc(1, sizeof *process);
    *process = (gf_mcp_process){keeper,           pairs[LIFELINE][0],
                                pairs[INPUT][0],  pairs[REPLIES][0],
                                pairs[OUTPUT][0], .input_inode = input.st_ino};
    return process;
}

void gf_mcp_process_note(gf_mcp_process *process, const char *bytes, size_t size)
{
    gf_text *printed = &process->printed;
    gf_text_append(printed, bytes, size);
    if (printed->size <= 2 * (size_t)PRINTED_KEPT)
        return;
    memmove(printed->data, printed->data + printed->size - PRINTED_KEPT, PRINTED_KEPT + 1);
    printed->size = PRINTED_KEPT;
}

void gf_mcp_process_attend(gf_mcp_process *process, bool verbose)
{
    char chunk[1 << 16];
    process->ended |= recv(process->lifeline, &process->status, sizeof process->status, 0) >= 0;
    ssize_t size = read(process->output, chunk, sizeof chunk - 1);
    if (size <= 0)
        return;
    gf_mcp_process_note(process, chunk, (size_t)size);
    gf_text safe = {0};
    chunk[size] = '\0';
    gf_text_sanitize(&safe, verbose ? chunk : "");
    fputs(gf_text_bytes(&safe).data, stderr);
    gf_text_clear(&safe);
}

void gf_mcp_process_stop(gf_mcp_process *process)
{
    if (process == NULL)
        return;
    const int fds[] = {process->lifeline, process->output, process->input, process->replies};
    shutdown(process->lifeline, SHUT_WR);
    TEMP_FAILURE_RETRY(waitpid(process->keeper, NULL, 0));
    for (size_t i = 0; i < GF_COUNT(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    gf_text_clear(&process->printed);
    free(process);
}
