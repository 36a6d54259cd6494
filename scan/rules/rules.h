/* The static rules. Each looks at one function, and may follow values out of it. */
#ifndef GF_RULES_H
#define GF_RULES_H

#include "scan/findings.h"

typedef void gf_rule_check(gf_candidates *out, const gf_function *function);

gf_rule_check gf_check_empty_grant, gf_check_shared_state, gf_check_env_write, gf_check_latch,
    gf_check_cache, gf_check_dispatch, gf_check_fail_open, gf_check_loose_match, gf_check_restore,
    gf_check_inherited_secrets, gf_check_context_lost, gf_check_frozen_scope;

#endif
