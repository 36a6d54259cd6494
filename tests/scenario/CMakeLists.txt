# Built a second time, since a stray read of an arena shows only under the sanitizers.
if(cmocka_FOUND)
  set(root ${PROJECT_SOURCE_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/harness/model/*.c ${root}/harness/wire/*.c
       ${root}/fuzz/generator/*.c)
  add_library(scenario_asan STATIC EXCLUDE_FROM_ALL fixture.c ${sources} ${root}/fuzz/mutate.c
              ${root}/fuzz/proposer.c ${root}/fuzz/queue.c ${root}/harness/triage/reproducer.c)
  target_compile_options(scenario_asan PUBLIC -O0 -fsanitize=address,undefined
                                              -fno-sanitize-recover=all)
  target_link_options(scenario_asan PUBLIC -fsanitize=address,undefined)
  target_link_libraries(scenario_asan PUBLIC gf_base PkgConfig::cmocka)
  foreach(source test_policy.c test_scenario.c test_reproducer.c test_proposer.c)
    gf_unit_test(${source} scenario_asan)
  endforeach()
endif()
