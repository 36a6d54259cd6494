#include "cli/catalog.h"

#include "harness/model/rule.h"
#include "scan/scan.h"

const gf_rule *gf_rule_at(size_t index)
{
    size_t dynamic = 0;
    while (gf_dynamic_rule_at(dynamic) != NULL)
        dynamic++;
    return index < dynamic ? gf_dynamic_rule_at(index) : gf_scan_rule_at(index - dynamic);
}
