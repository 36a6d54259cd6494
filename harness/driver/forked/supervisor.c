#include "harness/driver/forked/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/family.h"
#include "base/file.h"
#include "base/processes.h"
#include "base/scratch.h"
#include "harness/driver/contain/contain.h"

enum { PROCESSES_MAX = 64, GIGABYTES_MAX = 2, SAMPLE_MS = 100, KEPT = 3 };

/* Held open here, the command's pipes and its other workers' sockets would never read as closed.
 * The worker's three end up as descriptors 3 to 5. */
static void drop_descriptors(gf_launch *launch, int *fds)
{
    int kept[KEPT] = {launch->fds[0], launch->fds[1], launch->output};
    for (int i = 0; i < KEPT; i++)
        kept[i] = fcntl(kept[i], F_DUPFD, GF_MEMORY_FD + KEPT);
    int null = open("/dev/null", O_RDWR);
    for (int i = 0; i < GF_MEMORY_FD; i++)
        dup2(null, i);
    for (int i = 0; i < KEPT; i++)
        fds[i] = dup2(kept[i], GF_MEMORY_FD + i);
    closefrom(GF_MEMORY_FD + KEPT);
    launch->fds = fds;
    launch->output = fds[2];
}

static void enforce_caps(pid_t worker, gf_channel *channel)
{
    gf_usage usage = gf_family_usage(getpid());
    if (usage.processes > PROCESSES_MAX)
        snprintf(channel->excess, sizeof channel->excess, "started more than %d processes",
                 PROCESSES_MAX);
    else if (usage.bytes > (size_t)GIGABYTES_MAX << 30)
        snprintf(channel->excess, sizeof channel->excess, "used more than %d GB of memory",
                 GIGABYTES_MAX);
    else
        return;
    /* The target can write the channel, so its word for the runner is checked. */
    gf_pids family = {0};
    gf_processes_below("/proc", worker, &family);
    pid_t runner = channel->pid;
    gf_family_end(gf_pids_contain(family.items, family.count, runner) ? runner : worker);
    free(family.items);
}

static void guard(pid_t worker, pid_t command, gf_channel *channel)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGCHLD);
    struct timespec interval = {0, SAMPLE_MS * 1000000L};
    while (getppid() == command && waitpid(worker, &channel->worker_status, WNOHANG) == 0 &&
           sigtimedwait(&awaited, NULL, &interval) != SIGTERM)
        enforce_caps(worker, channel);
}

static _Noreturn void be_supervisor(gf_launch launch, gf_channel *channel, pid_t command)
{
    int fds[KEPT];
    setsid(); /* out of reach of what is sent to the command's group */
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_NAME, "gf-supervisor");
    gf_family_adopt();
    drop_descriptors(&launch, fds);

    gf_error error;
    char *scratch = gf_scratch_make(&error);
    launch.scratch = scratch;
    snprintf(channel->scratch, sizeof channel->scratch, "%s", scratch ? scratch : "");
    pid_t worker = scratch ? gf_contain_spawn(&launch, &error) : -1;
    if (worker < 0)
        gf_message_refuse(GF_SOCKET_FD, error.message);
    else
        guard(worker, command, channel);
    gf_family_sweep(NULL, 0);
    if (scratch != NULL)
        gf_folder_remove(scratch);
    _exit(0);
}

pid_t gf_supervisor_start(gf_launch launch, gf_channel *channel)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t command = getpid(), pid = fork();
    if (pid == 0)
        be_supervisor(launch, channel, command);
    int cause = errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return pid;
}

void gf_supervisor_dismiss(pid_t supervisor)
{
    /* Only while it is still our child is the number sure to be its own. */
    if (supervisor > 0 && waitpid(supervisor, NULL, WNOHANG) == 0 && kill(supervisor, SIGTERM) == 0)
        TEMP_FAILURE_RETRY(waitpid(supervisor, NULL, 0));
}
