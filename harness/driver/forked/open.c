/* Starting a worker, learning what it serves, and ending it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/driver/contain/contain.h"
#include "harness/driver/forked/handle.h"
#include "harness/driver/forked/output.h"
#include "harness/driver/forked/processor.h"
#include "harness/driver/forked/supervisor.h"
#include "harness/wire/wires.h"
#include "tsan/alarms/alarms.h"

enum { TICK_MS = 20, ANSWER_SECONDS = 300 };

bool gf_forked_request(const gf_forked *worker, char request)
{
    return TEMP_FAILURE_RETRY(send(worker->socket, &request, 1, MSG_NOSIGNAL)) == 1;
}

bool gf_forked_is_cut(const gf_forked *worker, double deadline)
{
    const volatile sig_atomic_t *interrupted = worker->plan->interrupted;
    return (interrupted != NULL && *interrupted) || (deadline > 0 && gf_clock_now() >= deadline);
}

void gf_forked_take_log(gf_forked *worker)
{
    gf_log_take(worker->log, &worker->output);
    if (!worker->plan->verbose || worker->output.size == 0)
        return;
    gf_text safe = {0};
    gf_text_sanitize(&safe, worker->output.data);
    fputs(gf_text_bytes(&safe).data, stderr);
    gf_text_clear(&safe);
}

/* NULL if the worker went away, which sets `hung_up`, or if `give_up` said so first. */
static json_t *receive(gf_forked *worker, bool (*give_up)(const gf_forked *), bool *hung_up)
{
    gf_text line = {0};
    double limit = gf_clock_now() + ANSWER_SECONDS;
    *hung_up = false;
    while (!*hung_up && (line.size == 0 || line.data[line.size - 1] != '\n') &&
           gf_clock_now() < limit && (give_up == NULL || !give_up(worker))) {
        struct pollfd watched = {worker->socket, POLLIN, 0};
        char chunk[1 << 14];
        if (poll(&watched, 1, TICK_MS) <= 0)
            continue;
        ssize_t size = recv(worker->socket, chunk, sizeof chunk, 0);
        if (size > 0)
            gf_text_append(&line, chunk, (size_t)size);
        *hung_up = size <= 0;
    }
    json_t *message = line.size > 0 ? json_loads(line.data, 0, NULL) : NULL;
    gf_text_clear(&line);
    return message;
}

static bool loading_is_cut(const gf_forked *worker)
{
    return gf_forked_is_cut(worker, worker->plan->deadline);
}

static void make_variables(const gf_worker_plan *plan, gf_strings *variables)
{
    for (const char *const *setting = gf_sanitizer_variables(); *setting != NULL; setting++)
        /* Its guesses are not reported, and its tables double the cost of a new runner. */
        GF_PUSH(variables,
                gf_format("%s%s", *setting, plan->guesses_deadlocks ? "" : ":detect_deadlocks=0"));
    gf_strings_add(variables, "PYTHONHASHSEED=0");
    gf_strings_add(variables, "PYTHONDONTWRITEBYTECODE=1");
    if (plan->copy != NULL) {
        GF_PUSH(variables, gf_format("GRANTFENCE_COPY=%s", plan->copy));
        GF_PUSH(variables, gf_format("GRANTFENCE_REPOSITORY=%s", plan->repository));
    }
    gf_text watch = {0};
    gf_text_add(&watch, "GRANTFENCE_WATCH=");
    for (size_t i = 0; i < plan->watch.count; i++)
        gf_text_printf(&watch, "%s:", plan->watch.items[i]);
    GF_PUSH(variables, gf_text_take(&watch));
    GF_PUSH(variables, NULL);
}

static bool spawn(gf_forked *worker, gf_error *error)
{
    int memory = memfd_create("grantfence", MFD_CLOEXEC), ends[2] = {-1, -1};
    worker->log = memfd_create("grantfence-log", MFD_CLOEXEC);
    if (memory >= 0 && worker->log >= 0 && fcntl(worker->log, F_SETFL, O_APPEND) == 0 &&
        ftruncate(memory, sizeof(gf_channel)) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        worker->channel = gf_channel_map(memory);
    worker->socket = ends[0];

    gf_strings variables = {0};
    make_variables(worker->plan, &variables);
    gf_launch launch = {worker->argv.items, variables.items,         (int[]){memory, ends[1]}, 2,
                        worker->log,        .allow = &worker->allow, .fixed_addresses = true};
    worker->supervisor = worker->channel ? gf_supervisor_start(launch, worker->channel) : -1;
    if (worker->supervisor < 0)
        gf_fail(error, "cannot start a worker: %s", strerror(errno));
    gf_strings_clear(&variables);
    if (memory >= 0)
        close(memory);
    if (ends[1] >= 0)
        close(ends[1]);
    return worker->supervisor > 0;
}

static void stop(gf_forked *worker)
{
    gf_supervisor_dismiss(worker->supervisor);
    if (worker->socket >= 0)
        close(worker->socket);
    if (worker->log >= 0)
        close(worker->log);
    gf_channel_unmap(worker->channel);
    json_decref(worker->handshake);
    gf_policy_free(worker->policy);
    worker->supervisor = worker->socket = worker->log = -1;
    worker->channel = NULL;
    worker->handshake = NULL;
    worker->policy = NULL;
}

static bool explain_silence(gf_forked *worker, bool hung_up, gf_error *error)
{
    const gf_channel *channel = worker->channel;
    const volatile sig_atomic_t *interrupted = worker->plan->interrupted;
    gf_text text = {0};
    gf_text_printf(&text, "%s ", worker->plan->target);
    if (channel->excess[0] != '\0') {
        gf_text_printf(&text, "%.*s while it was loading", (int)sizeof channel->excess,
                       channel->excess);
    } else if (hung_up) {
        gf_status_describe(channel->worker_status, &text);
        gf_text_add(&text, " while it was loading");
    } else {
        gf_text_add(&text, interrupted && *interrupted
                               ? "was still loading when the run was interrupted"
                               : "was still loading when the time ran out");
    }
    gf_log_take(worker->log, &worker->output);
    gf_output_quote(gf_text_bytes(&worker->output), &text);
    gf_fail(error, "%s", text.data);
    gf_text_clear(&text);
    return false;
}

static bool load(gf_forked *worker, gf_error *error)
{
    if (!spawn(worker, error))
        return false;
    bool hung_up = false;
    worker->handshake = receive(worker, loading_is_cut, &hung_up);
    if (worker->handshake != NULL)
        gf_forked_take_log(worker);
    const char *refusal = gf_json_get(worker->handshake, "error");
    const char *policy = gf_json_get(worker->handshake, "policy");
    if (refusal != NULL) {
        const char *hint = strncmp(refusal, "cannot run ", 11) ? gf_contain_hint(refusal) : NULL;
        return hint ? gf_fail(error, "%s\n  (%s)", refusal, hint) : gf_fail(error, "%s", refusal);
    }
    if (policy == NULL)
        return explain_silence(worker, hung_up, error);
    const char *abilities = gf_json_get(worker->handshake, "abilities");
    worker->policy = gf_policy_parse(policy, abilities, gf_wire_find, error);
    return worker->policy != NULL;
}

/* A path that is not absolute lies below `root`, if there is one. */
static void add_all(gf_strings *strings, const gf_strings *more, const char *root)
{
    for (size_t i = 0; i < more->count; i++) {
        const char *item = more->items[i];
        char *whole = root && item[0] != '/' ? gf_format("%s/%s", root, item) : gf_strdup(item);
        gf_strings_add(strings, whole);
        free(whole);
    }
}

/* Returns whether that lets anything more in. */
static bool widen(gf_allowance *allow, const gf_allowance *more, const char *root)
{
    size_t before = allow->env.count + allow->write.count + allow->ports.count;
    add_all(&allow->env, &more->env, NULL);
    add_all(&allow->write, &more->write, root);
    add_all(&allow->ports, &more->ports, NULL);
    return allow->env.count + allow->write.count + allow->ports.count > before;
}

static const char *fact(const gf_forked *worker, const char *name)
{
    return gf_json_get(json_object_get(worker->handshake, "facts"), name);
}

static void learn_facts(gf_forked *worker)
{
    const json_t *facts = json_object_get(worker->handshake, "facts");
    size_t counters = (size_t)json_integer_value(json_object_get(worker->handshake, "counters"));
    worker->base.facts = (gf_facts){worker->policy, fact(worker, "root"),
                                    fact(worker, "interpreter"), fact(worker, "module"),
                                    .counter_count = counters <= GF_COVERAGE_MAX ? counters : 0};
    /* They are distinct already, and there may be too many to compare each with all. */
    const json_t *constants = json_object_get(facts, "constants");
    for (size_t i = 0; i < json_array_size(constants); i++)
        if (json_is_string(json_array_get(constants, i)))
            GF_PUSH(&worker->base.facts.constants,
                    gf_strdup(json_string_value(json_array_get(constants, i))));
    gf_json_to_strings(json_object_get(facts, "warnings"), &worker->base.facts.warnings);
    gf_json_to_strings(json_object_get(facts, "unwatched"), &worker->base.facts.unwatched);
    add_all(&worker->base.facts.warnings, &worker->policy->warnings, NULL);
    gf_contain_gaps(&worker->base.facts.warnings);
}

static bool start(gf_forked *worker, gf_error *error)
{
    void *shared = mmap(NULL, sizeof(gf_forked_shared), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return gf_fail(error, "cannot start a worker: %s", strerror(errno));
    worker->shared = shared;
    widen(&worker->allow, &worker->plan->allow, NULL);
    if (!load(worker, error))
        return false;
    /* Only a loaded target can say what it needs, and a guard cannot be loosened. */
    if (!widen(&worker->allow, &worker->policy->allow, fact(worker, "root")))
        return true;
    stop(worker);
    return load(worker, error);
}

gf_worker *gf_forked_open(const gf_worker_plan *plan, gf_strings argv,
                          const gf_forked_language *language, gf_error *error)
{
    gf_forked *worker = gf_alloc(1, sizeof *worker);
    worker->plan = plan;
    worker->language = language;
    worker->argv = argv;
    GF_PUSH(&worker->argv, NULL);
    worker->supervisor = worker->socket = worker->log = -1;
    gf_processor_release();
    if (!start(worker, error)) {
        gf_forked_close(&worker->base);
        return NULL;
    }
    learn_facts(worker);
    return &worker->base;
}

/* Links stay as they are. */
char *gf_forked_path(const char *path)
{
    char *folder = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *whole = folder ? gf_format("%s/%s", folder, path) : gf_strdup(path);
    free(folder);
    return whole;
}

void gf_forked_close(gf_worker *base)
{
    gf_forked *worker = gf_forked_of(base);
    stop(worker);
    gf_processor_release();
    if (worker->shared != NULL)
        munmap(worker->shared, sizeof *worker->shared);
    for (size_t i = 0; worker->places != NULL && i < worker->base.facts.counter_count; i++)
        gf_place_clear(&worker->places[i]);
    free(worker->places);
    gf_sites_clear(worker);
    gf_deadlock_clear(worker);
    gf_strings *lists[] = {&worker->argv,
                           &worker->allow.env,
                           &worker->allow.write,
                           &worker->allow.ports,
                           &worker->base.facts.constants,
                           &worker->base.facts.warnings,
                           &worker->base.facts.unwatched};
    for (size_t i = 0; i < GF_COUNT(lists); i++)
        gf_strings_clear(lists[i]);
    gf_text *texts[] = {&worker->encoded, &worker->output, &worker->summary, &worker->stack.detail,
                        &worker->stack.path};
    for (size_t i = 0; i < GF_COUNT(texts); i++)
        gf_text_clear(texts[i]);
    free(worker->events.items);
    free(worker);
}

const gf_place *gf_forked_places(gf_worker *base)
{
    gf_forked *worker = gf_forked_of(base);
    if (worker->places != NULL)
        return worker->places;
    bool hung_up = false;
    json_t *places = gf_forked_request(worker, GF_PLACES) ? receive(worker, NULL, &hung_up) : NULL;
    worker->places = gf_alloc(worker->base.facts.counter_count, sizeof *worker->places);
    for (size_t i = 0; i < worker->base.facts.counter_count; i++) {
        const char *path = NULL;
        int line = 0;
        if (json_unpack(json_array_get(places, i), "[si]", &path, &line) == 0)
            worker->places[i] = gf_place_make(path, (unsigned)line, NULL, NULL);
    }
    json_decref(places);
    return worker->places;
}
