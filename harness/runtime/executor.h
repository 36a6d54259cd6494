/* Runs scenarios on a target in this process, a step at a time, on a pool of real threads.
 * A process has at most one executor, since the gf_record functions must find it.
 *
 * Without a worker:
 *
 *     gf_event_buffer *buffer = gf_alloc(1, sizeof *buffer);
 *     gf_executor *executor = gf_executor_new(&(gf_binding){.target = &gf_adapter}, policy, ...);
 *     gf_executor_run(executor, scenario, (gf_run_options){0});
 *     gf_trace trace = gf_buffer_read(buffer, scenario->steps.count, &events);
 */
#ifndef GF_RUNTIME_EXECUTOR_H
#define GF_RUNTIME_EXECUTOR_H

#include "harness/model/scenario.h"
#include "harness/runtime/binding.h"
#include "harness/runtime/protocol/event_buffer.h"

typedef struct gf_executor gf_executor;

/* Sets the variables that the policy exports, but starts no thread and runs nothing of the target,
 * so the process may still fork. The executor makes the folder `scratch`/run for sessions and
 * profiles. All four must last as long as it does. */
gf_executor *gf_executor_new(const gf_binding *binding, const gf_policy *policy,
                             const char *scratch, gf_event_buffer *buffer);
/* Ends its threads. Takes NULL. */
void gf_executor_free(gf_executor *executor);
/* Removes what runs have left in its folder. For the parent of forks that did the running. */
void gf_executor_tidy(const gf_executor *executor);

/* Rewinds the event buffer, and runs a scenario that fits the policy, always from the same thread.
 * The first run calls the target's `start`. A run that ends badly leaves its sessions open, and if
 * it had a pause, the executor is of no more use. */
void gf_executor_run(gf_executor *executor, const gf_scenario *scenario, gf_run_options options);

#endif
