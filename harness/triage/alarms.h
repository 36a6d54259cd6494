/* The sanitizers as a judge. */
#ifndef GF_TRIAGE_ALARMS_H
#define GF_TRIAGE_ALARMS_H

#include "harness/model/judge.h"
#include "tsan/alarms/alarms.h"

/* Adds the races in `module`, and tells which crash the verdict's one is. */
void gf_judge_alarms(const char *module, const gf_scenario *scenario, const gf_trace *trace,
                     gf_verdict *verdict);

/* The report behind a race or a crash, or NULL. */
gf_alarm *gf_alarm_behind(const gf_alarms *alarms, const char *module,
                          const gf_violation *violation);

#endif
