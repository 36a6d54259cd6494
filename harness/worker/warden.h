/* The process between the command and a worker. It runs nothing of the target, keeps the worker to
 * its caps, and clears up after it however the command ends. */
#ifndef GF_WARDEN_H
#define GF_WARDEN_H

#include "harness/contain/contain.h"
#include "harness/worker/channel.h"

/* Starts `launch`, in a scratch folder of the warden's making. If that fails, the warden says why
 * on the worker's socket. Returns -1 if it cannot fork. */
pid_t gf_warden_start(gf_launch launch, gf_channel *channel);
/* Returns once the worker's processes and its folder are gone. */
void gf_warden_dismiss(pid_t warden);

#endif
