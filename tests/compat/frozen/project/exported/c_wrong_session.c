/* wrong-session: serving session A, "alias" was told that it served session B
 *
 * Written by `grantfence export`. Build it with the flags of
 * `pkg-config --cflags --libs grantfence-stage cmocka`. Its argument, if it has one, is the target. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <grantfence_stage.h>

static const char *target = "c/adapter.gf";

static void test_c_wrong_session(void **state)
{
    gf_stage *stage = *state;
    gf_stage_allow(stage, "env", "FAULTS");
    gf_stage_step(stage, GF_JSON({"session": "A", "thread": 1, "do": "resolve",
                                  "grant": ["alias"]}));
    gf_stage_step(stage, GF_JSON({"session": "B", "thread": 2, "do": "resolve", "grant": []}));
    gf_stage_step(stage, GF_JSON({"session": "A", "thread": 1, "do": "execute",
                                  "grant": ["alias"], "transport": "socket",
                                  "requests": ["alias"]}));

    assert_string_equal(gf_stage_play(stage, target, "fuzz"), "");
    assert_string_equal(gf_stage_ran(stage, 3), "alias");
    assert_string_equal(gf_stage_misnamed(stage, 3), "");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_c_wrong_session, gf_stage_set_up,
                                        gf_stage_tear_down),
    };
    target = count > 1 ? words[1] : target;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
