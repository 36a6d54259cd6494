/* profile-bleed: profile 2 read backend=docker, where alone it reads ssh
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

static void test_c_profile_bleed(void **state)
{
    gf_stage *stage = *state;
    gf_stage_allow(stage, "env", "FAULTS");
    gf_stage_launch(stage, GF_JSON({"profiles": {"launch": {}, "p1": {"backend": "docker"}, "p2": {"backend": "ssh"}}}));
    gf_stage_step(stage, GF_JSON({"session": "A", "thread": 1, "do": "settings", "profile": "p1"}));
    gf_stage_step(stage, GF_JSON({"session": "B", "thread": 2, "do": "settings", "profile": "p2",
                                  "route": "home"}));

    assert_string_equal(gf_stage_play(stage, target, "fuzz"), "");
    assert_string_equal(gf_stage_exported(stage, 1), "");
    assert_string_equal(gf_stage_value(stage, 1, "backend"), "docker");
    assert_string_equal(gf_stage_value(stage, 1, "image"), "c");
    assert_string_equal(gf_stage_value(stage, 2, "backend"), "ssh");
    assert_string_equal(gf_stage_value(stage, 2, "image"), "c");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_c_profile_bleed, gf_stage_set_up,
                                        gf_stage_tear_down),
    };
    target = count > 1 ? words[1] : target;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
