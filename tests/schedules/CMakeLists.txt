gf_unit_test(test_schedules.c gf_tsan)
