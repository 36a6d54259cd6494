gf_unit_test(unit/test_support.c gf_base)
add_subdirectory(gateway)
add_subdirectory(platform)
add_subdirectory(reports)
