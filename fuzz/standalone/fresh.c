#include "fuzz/standalone/fresh.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/driver_type.h"
#include "harness/runtime/executor.h"

enum { LIMIT_SECONDS = 10 }; /* below the 25 s after which the services call an input a timeout */

typedef struct shared_run {
    bool confirming;
    size_t size;
    char scenario[GF_SCENARIO_MAX_BYTES];
    gf_event_buffer buffer;
} shared_run;

typedef struct fresh_worker {
    gf_worker base;
    shared_run *shared;
    int link;
    gf_events events;
    gf_trace trace;
} fresh_worker;

static bool await(int link)
{
    char byte = 0;
    ssize_t got = 0;
    while ((got = read(link, &byte, 1)) < 0 && errno == EINTR)
        continue;
    return got == 1;
}

static bool notify(int link)
{
    return send(link, "", 1, MSG_NOSIGNAL) == 1;
}

static _Noreturn void be_runner(gf_executor *executor, const shared_run *shared)
{
    gf_scenario scenario = {0};
    gf_error error;
    alarm(LIMIT_SECONDS);
    if (!gf_scenario_decode((gf_bytes){shared->scenario, shared->size}, &scenario, &error))
        _exit(2);
    gf_executor_run(executor, &scenario, (gf_run_options){.confirming = shared->confirming});
    _exit(0);
}

static void run_in_fork(gf_executor *executor, shared_run *shared)
{
    int status = 0;
    gf_event_buffer *buffer = &shared->buffer;
    gf_buffer_rewind(buffer);
    pid_t runner = fork();
    if (runner == 0)
        be_runner(executor, shared);
    if (runner < 0 || waitpid(runner, &status, 0) != runner)
        gf_buffer_end(buffer, GF_ENDED_ERROR, 0, "cannot fork a fresh process", NULL, NULL, 0);
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        gf_buffer_end(buffer, GF_ENDED_TIMEOUT, buffer->step, "a step did not return", NULL, NULL,
                      0);
    else if (status != 0)
        gf_buffer_end(buffer, GF_ENDED_CRASH, buffer->step, "the process died", NULL, NULL, 0);
    gf_executor_tidy(executor);
}

static _Noreturn void serve(const gf_policy *policy, const char *scratch, shared_run *shared,
                            int link)
{
    const gf_binding binding = {.target = &gf_adapter};
    char *own = gf_format("%s/f", scratch);
    gf_error error;
    signal(SIGINT, SIG_IGN); /* so that it is left to tidy up */
    if (gf_folder_make(own, &error)) {
        gf_executor *executor = gf_executor_new(&binding, policy, own, &shared->buffer);
        for (bool wanted = await(link); wanted; wanted = notify(link) && await(link))
            run_in_fork(executor, shared);
    }
    gf_folder_remove(scratch);
    _exit(0);
}

static const gf_trace *run_fresh(gf_worker *base, const gf_scenario *scenario, const gf_run *run)
{
    fresh_worker *worker = (fresh_worker *)base;
    shared_run *shared = worker->shared;
    gf_text bytes = {0};
    gf_scenario_encode(scenario, &bytes);
    shared->confirming = run->confirming;
    shared->size = bytes.size < sizeof shared->scenario ? bytes.size : sizeof shared->scenario;
    memcpy(shared->scenario, bytes.data, shared->size);
    gf_text_clear(&bytes);
    if (!notify(worker->link) || !await(worker->link))
        gf_buffer_end(&shared->buffer, GF_ENDED_ERROR, 0, "the process for fresh runs is gone",
                      NULL, NULL, 0);
    worker->trace = gf_buffer_read(&shared->buffer, scenario->steps.count, &worker->events);
    return &worker->trace;
}

static void close_fresh(gf_worker *base)
{
    fresh_worker *worker = (fresh_worker *)base;
    close(worker->link);
    munmap(worker->shared, sizeof *worker->shared);
    free(worker->events.items);
    free(worker);
}

/* No TARGET names it, so it is not in the table. */
static const gf_driver_type fresh_driver = {
    .name = "fresh", .run = run_fresh, .close = close_fresh};

gf_worker *gf_fresh_open(const gf_policy *policy, const char *scratch, gf_error *error)
{
    int links[2];
    pid_t server = -1;
    shared_run *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, links) != 0 ||
        (server = fork()) < 0) {
        gf_fail(error, "cannot start the process for fresh runs: %s", strerror(errno));
        return NULL;
    }
    close(links[server == 0 ? 0 : 1]);
    if (server == 0)
        serve(policy, scratch, shared, links[1]);
    fresh_worker *worker = gf_alloc(1, sizeof *worker);
    *worker = (fresh_worker){{&fresh_driver, {.policy = policy}}, shared, .link = links[0]};
    return &worker->base;
}
