/* A driver that simulates a gateway with one fault, in process. It does not ask the oracle. */
#ifndef TRIAGE_FAKE_H
#define TRIAGE_FAKE_H

#include "harness/triage/case.h"
#include "tests/model/steps.h"
#include "tests/unit/unit.h"

typedef enum fake_fault {
    CORRECT,
    EMPTY_GRANT,  /* an empty list gives the ceiling */
    EMPTY_RESULT, /* so does any grant that allows nothing */
    STUB_ONLY,
    WIDE_HINT,
    GLOBAL_NAMES,
    POOLED_THREAD,
    KERNEL_REUSE,
    NO_RESTORE,
    REVOKE_IGNORED,
    BUDGET_OFF_BY_ONE,
    REPLY_FAILURE_REPLAY,
    ONE_SHOT_BRIDGE,
    LONG_NAME_OVERFLOW,
    SHORT_CUT_WIDENS, /* as EMPTY_GRANT, but not in a confirming run */
    SHORT_CUT_NEEDED, /* a confirming run refuses everything */
    FILE_REFUSES,     /* the file transport refuses everything */
    PROFILES_IGNORED, /* every profile reads the defaults */
    UNSTEADY_SETTING, /* "image" differs in every run */
} fake_fault;

enum { FAKE_NAME_MAX = 40 }; /* a longer name overflows */

/* Replaces the checker that it gave before. */
gf_checker *fake_open(fake_fault fault);
/* The case of the scenario's first violation, of which there must be one. The caller clears it. */
gf_case fake_case(gf_checker *checker, const gf_scenario *scenario);
size_t count_violations(gf_checker *checker, const gf_scenario *scenario);

#endif
