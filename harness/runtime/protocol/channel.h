/* How the command and a worker talk: through shared memory for each run, and over a socket for what
 * the worker's parent does. */
#ifndef GF_RUNTIME_PROTOCOL_CHANNEL_H
#define GF_RUNTIME_PROTOCOL_CHANNEL_H

#include <sys/types.h>

#include "base/json.h"
#include "harness/model/scenario.h"
#include "harness/runtime/protocol/event_buffer.h"
#include "harness/runtime/protocol/options.h"
#include "harness/runtime/protocol/sync.h"

enum { GF_MEMORY_FD = 3, GF_SOCKET_FD = 4 };

/* The command's requests, a byte each. */
enum {
    GF_REPLACE = 'r', /* end the runner, and fork one that takes the order at once */
    GF_ABORT = 'a',   /* make the runner print its stack and end */
    GF_KILL = 'k',
    GF_PLACES = 'p', /* answered with [[path, line] or null, ...] */
};

typedef struct gf_channel {
    char scratch[64];

    /* The command's order. Runners are numbered from 1. */
    uint32_t order, runner;
    gf_run_options options;
    bool pauses; /* then the runner points `options` at `places` */
    uint32_t places[GF_STEPS_MAX];
    int processor;
    uint32_t scenario_size;
    gf_semaphore ordered, answered;

    _Atomic uint32_t finished; /* the last order that was */
    _Atomic uint32_t gone;     /* the last runner that ended, and how */
    int status, worker_status;
    _Atomic pid_t pid;
    char excess[128]; /* the cap for which the supervisor ended it, if it did */

    char scenario[GF_SCENARIO_MAX_BYTES];
    uint8_t counters[GF_COVERAGE_MAX];
    gf_event_buffer buffer;
} gf_channel;

/* NULL on failure, with errno set. */
gf_channel *gf_channel_map(int fd);
void gf_channel_unmap(gf_channel *channel);

/* A message is JSON on one line. The worker's first is {"error"}, or {"policy", "abilities",
 * "counters", "facts"}. Sending takes the message. */
void gf_message_send(int fd, json_t *message);
void gf_message_refuse(int fd, const char *why);

#endif
