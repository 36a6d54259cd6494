/* The reports are real ones, from programs/faults.c run as a worker is. */
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#include "tests/platform/launcher.h"
#include "tsan/alarms/alarms.h"

static const char asan[] = PROGRAMS "/faults-asan", tsan[] = PROGRAMS "/faults-tsan";

static outcome commit(char *const *argv)
{
    return run_contained((gf_launch){.argv = argv,
                                     .variables = (char *const *)gf_sanitizer_variables(),
                                     .fixed_addresses = true});
}

static gf_alarms alarms_of(char *const *argv)
{
    outcome result = commit(argv);
    gf_alarms alarms = {0};
    gf_alarms_parse(gf_bytes_of(result.text), &alarms);
    return alarms;
}

static gf_finding *describe(gf_alarm *alarm, const char *module)
{
    char *root = realpath(SOURCES, NULL);
    gf_finding *finding = gf_finding_new("crash", GF_LEVEL_ERROR);
    gf_alarm_describe(alarm, module, root, finding);
    free(root);
    return finding;
}

TEST(each_fault_gives_its_kind_and_its_line)
{
    static const struct {
        const char *program, *fault, *kind, *source, *variable;
    } cases[] = {
        {asan, "heap", "heap-buffer-overflow", "the heap overflow", NULL},
        {asan, "global", "global-buffer-overflow", "the global overflow", "table"},
        {asan, "freed-twice", "double-free", "the second free", NULL},
        {asan, "overflow", "signed-integer-overflow", "the signed overflow", NULL},
        {asan, "wild", "SEGV", "the wild write", NULL},
        {asan, "aborts", "ABRT", "the abort", NULL},
        {asan, "traps", NULL, "the trap", NULL}, /* ILL or TRAP, by processor */
        {tsan, "wild", "SEGV", "the wild write", NULL},
        {tsan, "aborts", "ABRT", "the abort", NULL},
        {tsan, "lock-order", "lock-order-inversion", "the inner lock", NULL},
        {tsan, "race", "data race", "the racing", "shared_names"},
    };
    for (size_t i = 0; i < GF_COUNT(cases); i++) {
        gf_alarms alarms = alarms_of(WORDS(cases[i].program, cases[i].fault));
        assert_int_equal(alarms.count, 1);
        gf_finding *finding = describe(&alarms.items[0], cases[i].program);
        if (cases[i].kind != NULL)
            assert_string_equal(alarms.items[0].kind, cases[i].kind);
        assert_string_equal(finding->place.path, "programs/faults.c");
        if (strstr(finding->place.source, cases[i].source) == NULL)
            fail_msg("%s is placed at: %s", cases[i].fault, finding->place.source);
        if (cases[i].variable != NULL)
            assert_string_equal(alarms.items[0].variable, cases[i].variable);
        gf_finding_free(finding);
        gf_alarms_clear(&alarms);
    }
}

TEST(a_race_has_both_accesses_and_no_address)
{
    gf_alarms alarms = alarms_of(WORDS(tsan, "race", "lock-order"));
    assert_int_equal(alarms.count, 2);
    gf_finding *finding = describe(&alarms.items[0], tsan);
    assert_non_null(strstr(finding->related.items[0].source, "the racing"));
    assert_int_not_equal(finding->related.items[0].line, finding->place.line);
    assert_non_null(strstr(finding->detail, "of size 4 by thread T1:\n  write_names  programs/"));
    assert_non_null(strstr(finding->detail, "of size 4 by main thread:\n  race  programs/"));
    gf_finding_free(finding);
    gf_alarms_clear(&alarms);
}

TEST(an_inlined_call_gets_a_frame_once)
{
    gf_alarms alarms = alarms_of(WORDS(asan, "heap"));
    const gf_stack *stack = &alarms.items[0].stacks.items[0];
    assert_string_equal(stack->title, "WRITE of size 8 thread T0");
    size_t bare = stack->frames.count;
    gf_alarm_symbolize(&alarms.items[0]);
    gf_alarm_symbolize(&alarms.items[0]);
    assert_int_equal(stack->frames.count, bare + 1);
    assert_string_equal(stack->frames.items[1].function, "fill");
    assert_string_equal(stack->frames.items[2].function, "heap");
    assert_null(gf_stack_within(stack, "/another/module.so"));
    gf_alarms_clear(&alarms);
}

TEST(leaks_are_not_reported)
{
    assert_string_equal(commit(WORDS(asan, "leaks")).text, "");
    assert_string_equal(commit(WORDS(tsan, "leaks")).text, "");
}

TEST(without_a_symbolizer_the_stacks_keep_their_offsets)
{
    gf_alarms alarms = alarms_of(WORDS(asan, "wild"));
    char *path = gf_strdup(getenv("PATH"));
    setenv("PATH", "/absent", 1);
    gf_finding *finding = describe(&alarms.items[0], asan);
    setenv("PATH", path, 1);
    assert_null(finding->place.path);
    assert_non_null(strstr(finding->detail, "  (faults-asan+0x"));
    free(path);
    gf_finding_free(finding);
    gf_alarms_clear(&alarms);
}

TEST(a_report_cut_anywhere_is_still_one_report)
{
    outcome result = commit(WORDS(tsan, "race"));
    size_t heading = (size_t)(strstr(result.text, "(pid=") - result.text);
    for (size_t size = 0, whole = strlen(result.text); size <= whole; size++) {
        gf_alarms alarms = {0};
        gf_alarms_parse((gf_bytes){result.text, size}, &alarms);
        assert_in_range(alarms.count, size >= heading, 1);
        gf_alarms_clear(&alarms);
    }
}

TEST(a_targets_own_output_is_no_report)
{
    static const char log[] = "app: runtime error: no such tool\n\0\xff\n"
                              "x\0==1==ERROR: AddressSanitizer: SEGV on unknown address\n"
                              "    #0 (/a (copy)/c++/fuzz.so+0x1f)\n";
    gf_alarms alarms = {0};
    gf_alarms_parse((gf_bytes){log, sizeof log - 1}, &alarms);
    assert_int_equal(alarms.count, 1);
    const gf_frame *frame = alarms.items[0].stacks.items[0].frames.items;
    assert_string_equal(frame->module, "/a (copy)/c++/fuzz.so");
    assert_int_equal(frame->offset, 0x1f);
    gf_alarms_clear(&alarms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_gives_its_kind_and_its_line),
        cmocka_unit_test(a_race_has_both_accesses_and_no_address),
        cmocka_unit_test(an_inlined_call_gets_a_frame_once),
        cmocka_unit_test(leaks_are_not_reported),
        cmocka_unit_test(without_a_symbolizer_the_stacks_keep_their_offsets),
        cmocka_unit_test(a_report_cut_anywhere_is_still_one_report),
        cmocka_unit_test(a_targets_own_output_is_no_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
