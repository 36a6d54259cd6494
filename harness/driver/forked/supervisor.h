/* The process between the command and a worker. It runs nothing of the target, keeps the worker to
 * its caps, and clears up after it however the command ends. */
#ifndef GF_DRIVER_FORKED_SUPERVISOR_H
#define GF_DRIVER_FORKED_SUPERVISOR_H

#include "harness/driver/contain/contain.h"
#include "harness/runtime/protocol/channel.h"

/* Starts `launch`, in a scratch folder of the supervisor's making. If that fails, the supervisor
 * says why on the worker's socket. Returns -1 if it cannot fork. */
pid_t gf_supervisor_start(gf_launch launch, gf_channel *channel);
/* Returns once the worker's processes and its folder are gone. */
void gf_supervisor_dismiss(pid_t supervisor);

#endif
