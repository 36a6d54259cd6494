/* deadlock: session A waits for second, which B holds; session B waits for first, which A holds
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

static void test_c_deadlock(void **state)
{
    gf_stage *stage = *state;
    gf_stage_allow(stage, "env", "FAULTS");
    gf_stage_step(stage, GF_JSON({"session": "A", "thread": 1, "do": "execute", "grant": ["ab"],
                                  "transport": "socket", "requests": ["ab"],
                                  "pause": {"file": "c/adapter.c", "function": "take_both", "text": "pthread_mutex_lock(inner);", "hit": 1}}));
    gf_stage_step(stage, GF_JSON({"session": "B", "thread": 2, "do": "execute", "grant": ["ba"],
                                  "transport": "socket", "requests": ["ba"]}));
    gf_stage_step(stage, GF_JSON({"session": "A", "thread": 1, "do": "resume"}));

    assert_string_equal(gf_stage_play(stage, target, "race"), "");
    assert_string_equal(gf_stage_ran(stage, 1), "ab");
    assert_string_equal(gf_stage_ran(stage, 2), "ba");
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_c_deadlock, gf_stage_set_up,
                                        gf_stage_tear_down),
    };
    target = count > 1 ? words[1] : target;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
