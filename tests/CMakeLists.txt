# The table of all rules, which the command has compiled in.
add_library(catalog STATIC ${PROJECT_SOURCE_DIR}/cli/catalog.c)
target_link_libraries(catalog PUBLIC gf_model gf_scan)

gf_unit_test(unit/test_support.c gf_base)
gf_unit_test(judge/test_judge.c gf_wire)
gf_unit_test(scan/test_confirm.c catalog)
add_subdirectory(gateway)
add_subdirectory(platform)
add_subdirectory(race)
add_subdirectory(reports)
add_subdirectory(robust)
add_subdirectory(scenario)
add_subdirectory(worker)
