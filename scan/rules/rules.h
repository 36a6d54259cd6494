/* The static rules. To add one, define it in a file of its own, declare it here, and give it a row
 * in scan.c and in harness/finding/rule.c. */
#ifndef GF_RULES_H
#define GF_RULES_H

#include "scan/findings.h"

#define GF_KIND(kind) (UINT64_C(1) << (kind))

typedef struct gf_static_rule {
    const char *id;
    uint64_t kinds; /* of the nodes that `check` is shown */
    void (*check)(gf_suspects *suspects, const gf_node *node);
} gf_static_rule;

extern const gf_static_rule gf_rule_empty_grant, gf_rule_shared_state, gf_rule_env_write,
    gf_rule_latch, gf_rule_cache, gf_rule_dispatch, gf_rule_fail_open, gf_rule_loose_match,
    gf_rule_restore, gf_rule_context_lost, gf_rule_frozen_scope;

#endif
