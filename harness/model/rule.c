#include "harness/model/rule.h"

static const gf_dynamic_rule *const rules[] = {
#define GF_ROW(name) &gf_rule_##name,
#include "harness/model/rules/table.h"
#undef GF_ROW
};
_Static_assert(GF_COUNT(rules) <= GF_RULES_MAX, "raise GF_RULES_MAX");

const gf_dynamic_rule *gf_rule_row(size_t row)
{
    return row < GF_COUNT(rules) ? rules[row] : NULL;
}

const gf_rule *gf_dynamic_rule_at(size_t index)
{
    return index < GF_COUNT(rules) ? &rules[index]->about : NULL;
}

static size_t row_of(const gf_dynamic_rule *rule)
{
    size_t row = 0;
    while (row + 1 < GF_COUNT(rules) && rules[row] != rule)
        row++;
    return row;
}

void gf_checks_add(gf_checks *checks, const gf_dynamic_rule *rule, uint64_t chances)
{
    if (checks != NULL && chances > 0)
        checks->counts[row_of(rule)] += chances;
}

uint64_t gf_checks_of(const gf_checks *checks, const gf_dynamic_rule *rule)
{
    return checks->counts[row_of(rule)];
}
