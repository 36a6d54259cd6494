/* The worker's side. Its parent has loaded the target and runs no step: it forks a runner whenever
 * the command wants one, and says how the last one ended. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/family.h"
#include "base/processes.h"
#include "harness/runtime/annotations.h"
#include "harness/runtime/executor.h"
#include "harness/runtime/protocol/channel.h"
#include "harness/wire/wires.h"

enum { POLL_MS = 2 }; /* on a kernel without pidfd_open */

typedef struct server {
    const gf_binding *binding;
    gf_channel *channel;
    gf_executor *executor;
    gf_pids own; /* children that loading the target started */
    pid_t pid;   /* the runner's, or 0 */
    int pidfd;
    uint32_t runner;
    int processor;
    cpu_set_t allowed;
    bool prepared;
} server;

static void run_order(const server *self, gf_scenario *scenario)
{
    gf_channel *channel = self->channel;
    const gf_binding *binding = self->binding;
    static gf_error error;
    gf_scenario_clear(scenario);
    if (gf_scenario_decode((gf_bytes){channel->scenario, channel->scenario_size}, scenario,
                           &error)) {
        gf_run_options options = channel->options;
        options.places = channel->pauses ? channel->places : NULL;
        gf_show_accesses();
        gf_executor_run(self->executor, scenario, options);
        gf_hide_accesses();
    } else {
        gf_adapter_fail("%s", error.message);
    }
    if (binding->take_counters != NULL) {
        binding->take_counters(channel->counters);
    } else if (binding->counter_count > 0) {
        memcpy(channel->counters, binding->counters, binding->counter_count);
        memset(binding->counters, 0, binding->counter_count);
    }
}

static _Noreturn void be_runner(const server *self)
{
    gf_channel *channel = self->channel;
    setpgid(0, 0);
    close(GF_SOCKET_FD);
    channel->pid = getpid();
    gf_hide_accesses();
    for (gf_scenario scenario = {0};; gf_semaphore_wait(&channel->ordered)) {
        uint32_t order = channel->order;
        run_order(self, &scenario);
        channel->finished = order;
        gf_semaphore_post(&channel->answered);
    }
}

/* Ends the runner, if it has not ended, and all that it started. */
static void end_runner(server *self)
{
    if (self->pid == 0)
        return;
    kill(self->pid, SIGKILL);
    kill(-self->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(self->pid, &self->channel->status, 0));
    gf_family_sweep(self->own.items, self->own.count);
    if (self->pidfd >= 0)
        close(self->pidfd);
    self->channel->pid = self->pid = 0;
    self->pidfd = -1;
}

static void announce_end(server *self)
{
    end_runner(self);
    self->channel->gone = self->runner;
    gf_semaphore_post(&self->channel->answered);
}

static void keep_to_processor(server *self)
{
    int wanted = self->channel->processor;
    if (wanted == self->processor || wanted >= CPU_SETSIZE)
        return;
    cpu_set_t set = self->allowed;
    if (wanted >= 0) {
        CPU_ZERO(&set);
        CPU_SET(wanted, &set);
    }
    sched_setaffinity(0, sizeof set, &set);
    self->processor = wanted;
}

static void replace_runner(server *self)
{
    gf_channel *channel = self->channel;
    end_runner(self);
    gf_executor_tidy(self->executor);
    gf_buffer_rewind(&channel->buffer);
    if (ftruncate(STDERR_FILENO, 0) != 0)
        errno = 0; /* the target has put something else there, so the log is empty anyway */
    channel->excess[0] = '\0';
    channel->ordered = (gf_semaphore){0};
    self->runner = channel->runner;
    keep_to_processor(self);
    if (!self->prepared && (channel->pauses || channel->options.tracing != GF_TRACE_NOTHING ||
                            channel->options.compares)) {
        self->prepared = true;
        if (self->binding->prepare_points != NULL)
            self->binding->prepare_points();
    }

    pid_t pid = self->binding->fork ? self->binding->fork() : fork();
    if (pid == 0)
        be_runner(self);
    if (pid < 0) {
        gf_adapter_fail("cannot fork a runner: %s", strerror(errno));
        announce_end(self);
        return;
    }
    self->pid = pid;
    self->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
}

static json_t *places_of(const gf_binding *binding)
{
    json_t *places = json_array();
    for (size_t i = 0; i < binding->counter_count; i++) {
        char path[PATH_MAX];
        unsigned line = 0;
        bool known = binding->locate && binding->locate(i, path, sizeof path, &line);
        json_t *place = known ? json_pack("[si]", path, (int)line) : NULL;
        json_array_append_new(places, place ? place : json_null());
    }
    return places;
}

static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* False once the command has gone. */
static bool attend(server *self)
{
    struct pollfd watched[] = {{GF_SOCKET_FD, POLLIN, 0}, {self->pidfd, POLLIN, 0}};
    poll(watched, GF_COUNT(watched), self->pid != 0 && self->pidfd < 0 ? POLL_MS : -1);
    if (watched[0].revents == 0) {
        if (self->pid != 0 && has_ended(self->pid))
            announce_end(self);
        return true;
    }
    char request = 0;
    if (TEMP_FAILURE_RETRY(read(GF_SOCKET_FD, &request, 1)) != 1)
        return false;
    if (request == GF_REPLACE)
        replace_runner(self);
    else if (request == GF_PLACES)
        gf_message_send(GF_SOCKET_FD, places_of(self->binding));
    else if (request == GF_KILL)
        announce_end(self);
    else if (request == GF_ABORT && self->pid != 0)
        syscall(SYS_tgkill, self->pid, (pid_t)self->channel->buffer.thread, SIGABRT);
    return true;
}

static void send_handshake(const gf_binding *binding, const char *abilities)
{
    json_t *facts = binding->facts ? json_loads(binding->facts, 0, NULL) : NULL;
    gf_message_send(GF_SOCKET_FD,
                    json_pack("{sssssIso}", "policy", binding->target->policy, "abilities",
                              abilities, "counters", (json_int_t)binding->counter_count, "facts",
                              facts ? facts : json_object()));
}

int gf_worker_serve(const gf_binding *binding)
{
    server self = {binding, gf_channel_map(GF_MEMORY_FD), .pidfd = -1, .processor = -1};
    if (self.channel == NULL) {
        fputs("grantfence starts this program; it is not for running by hand\n", stderr);
        return 2;
    }
    close(GF_MEMORY_FD);
    fcntl(GF_SOCKET_FD, F_SETFD, FD_CLOEXEC);
    gf_error error;
    char *abilities = gf_target_abilities(binding->target);
    if (binding->wait != NULL)
        gf_string_replace(&abilities, gf_format("%s %s", abilities, gf_step_wait.name));
    gf_policy *policy = gf_policy_parse(binding->target->policy, abilities, gf_wire_find, &error);
    free(abilities);
    if (policy == NULL) {
        gf_worker_refuse(error.message);
        return 2;
    }
    self.executor = gf_executor_new(binding, policy, self.channel->scratch, &self.channel->buffer);
    if (binding->take_counters != NULL)
        binding->take_counters(NULL);
    else if (binding->counter_count > 0)
        memset(binding->counters, 0, binding->counter_count);
    fflush(stdout); /* or every fork would print it again */
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGPIPE, SIG_IGN); /* as in any server: a client may hang up at any time */
    signal(SIGCHLD, SIG_DFL);
    sched_getaffinity(0, sizeof self.allowed, &self.allowed);
    gf_family_adopt();
    gf_processes_children("/proc", &self.own);

    send_handshake(binding, policy->abilities);
    while (attend(&self))
        continue;
    end_runner(&self);
    free(self.own.items);
    gf_executor_free(self.executor);
    gf_policy_free(policy);
    return 0;
}

void gf_worker_refuse(const char *message)
{
    gf_message_refuse(GF_SOCKET_FD, message);
}
