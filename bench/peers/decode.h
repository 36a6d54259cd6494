/* Reads a scenario from any bytes, as a harness written with FuzzedDataProvider would. */
#ifndef BENCH_DECODE_H
#define BENCH_DECODE_H

#include "harness/driver/driver.h"

/* Adds steps to `scenario`, which is then to be fitted to the policy. */
void bench_decode(gf_bytes input, const gf_facts *facts, gf_scenario *scenario);

#endif
