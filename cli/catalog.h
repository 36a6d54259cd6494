/* Every rule that this program has. */
#ifndef GF_CATALOG_H
#define GF_CATALOG_H

#include "base/rule.h"

/* The dynamic rules, then the static ones. */
gf_rule_list gf_rule_at;

#endif
