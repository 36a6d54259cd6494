/* Which static findings a run bears out. */
#include <string.h>

#include "cli/catalog.h"
#include "scan/scan.h"
#include "tests/unit/unit.h"

static gf_finding *add(gf_report *report, const char *rule, const char *path, unsigned line)
{
    gf_finding *finding = gf_finding_new(rule, GF_LEVEL_WARNING);
    finding->message = gf_strdup("it leaks");
    finding->place = gf_place_make(path, line, NULL, NULL);
    gf_finding_identify(finding, path ? path : "");
    GF_PUSH(&report->findings, finding);
    return finding;
}

static void a_run_through_the_same_place_confirms(void **state)
{
    (void)state;
    gf_report report = {.rules = gf_rule_at};
    gf_finding *suspect = add(&report, "shared-session-state", "app/state.py", 10);
    GF_PUSH(&suspect->related, gf_place_make("app/state.py", 80, "read here", NULL));
    const gf_finding *run = add(&report, "session-bleed", "src/app/state.py", 81);
    gf_scan_confirm(&report);
    assert_string_equal(suspect->confirmed_by, run->fingerprint);
    assert_int_equal(suspect->level, GF_LEVEL_ERROR);
    assert_non_null(strstr(suspect->message, "session-bleed"));
    gf_report_clear(&report);
}

static void another_place_or_another_kind_of_fault_does_not(void **state)
{
    (void)state;
    gf_report report = {.rules = gf_rule_at};
    const gf_finding *suspect = add(&report, "shared-session-state", "state.py", 10);
    add(&report, "session-bleed", "state.py", 40);
    add(&report, "session-bleed", "estate.py", 10);
    add(&report, "session-bleed", NULL, 0);
    add(&report, "budget-exceeded", "state.py", 10);
    gf_scan_confirm(&report);
    assert_null(suspect->confirmed_by);
    gf_report_clear(&report);
}

static void a_run_does_not_confirm_itself(void **state)
{
    (void)state;
    gf_report report = {.rules = gf_rule_at};
    const gf_finding *run = add(&report, "grant-widened", "state.py", 10);
    gf_scan_confirm(&report);
    assert_null(run->confirmed_by);
    gf_report_clear(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_through_the_same_place_confirms),
        cmocka_unit_test(another_place_or_another_kind_of_fault_does_not),
        cmocka_unit_test(a_run_does_not_confirm_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
