/* Runs under ThreadSanitizer. */
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "fixture.h"

enum { THREADS = 3, ROUNDS = 20 };

typedef struct worker {
    fixture *fixture;
    const gw_grant *grant; /* NULL: it never resolves */
    pthread_barrier_t *barrier;
    gw_toolset reached[ROUNDS];
} worker;

/* All have resolved before any executes, so one shared variable would be wrong for two of them. */
static void *work(void *context)
{
    worker *self = context;
    for (int round = 0; round < ROUNDS; round++) {
        if (self->grant != NULL)
            gw_access_resolve(self->fixture->session, self->grant);
        pthread_barrier_wait(self->barrier);
        self->reached[round] = reachable(self->fixture, NULL);
        pthread_barrier_wait(self->barrier);
    }
    return NULL;
}

TEST(live_threads_keep_disjoint_grants_and_a_third_has_none)
{
    gw_transport transport = ((fixture *)*state)->kernel->gate.transport;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    worker workers[THREADS] = {
        {fixture_new("reader", transport), LIST("read_file web_search"), &barrier, {0}},
        {fixture_new("shell", transport), LIST("terminal"), &barrier, {0}},
        {fixture_new("idle", transport), NULL, &barrier, {0}},
    };
    const gw_toolset expected[THREADS] = {GW_READ_FILE | GW_WEB_SEARCH, GW_TERMINAL, 0};
    const char *told[THREADS] = {"reader", "shell", ""};

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);

    for (int i = 0; i < THREADS; i++) {
        for (int round = 0; round < ROUNDS; round++)
            assert_int_equal(workers[i].reached[round], expected[i]);
        assert_string_equal(workers[i].fixture->told_session, told[i]);
        fixture_free(workers[i].fixture);
    }
}

typedef struct server {
    gw_kernel *kernel;
    int stop[2];
} server;

static void *serve(void *context)
{
    server *self = context;
    gw_kernel_serve(self->kernel, self->stop[0]);
    return NULL;
}

static void await_reply(fixture *f)
{
    struct pollfd script = {f->kernel->script_fd, POLLIN, 0};
    while (poll(&script, 1, 1) <= 0 && access(PATH(f, "res_000001"), F_OK) != 0)
        continue;
}

TEST(blocking_loop_serves_until_it_is_stopped)
{
    fixture *f = *state;
    server loop = {.kernel = f->kernel};
    pthread_t thread;
    assert_int_equal(pipe(loop.stop), 0);
    assert_true(gw_kernel_begin(f->kernel, LIST("terminal"), TOKEN));
    assert_int_equal(pthread_create(&thread, NULL, serve, &loop), 0);

    post(f, gw_text_of(REQUEST("\"tool\":\"terminal\"")));
    await_reply(f);
    close(loop.stop[1]);
    pthread_join(thread, NULL);
    close(loop.stop[0]);
    assert_int_equal(f->runs, 1);
    assert_string_equal(collect(f), "{\"ok\":true}\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(live_threads_keep_disjoint_grants_and_a_third_has_none),
        ON_BOTH(blocking_loop_serves_until_it_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
