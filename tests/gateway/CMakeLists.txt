# The gateway is driven directly, without the harness, so these build it a second time.
file(GLOB gateway_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/targets/gateway/src/*.c)

function(gateway_tests name sanitizers)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${gateway_sources} fixture.c)
  target_compile_options(${name} PUBLIC -O0 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${name} PUBLIC -fsanitize=${sanitizers})
  target_link_libraries(${name} PUBLIC PkgConfig::jansson PkgConfig::cmocka Threads::Threads)
  foreach(source ${ARGN})
    gf_unit_test(${source} ${name})
  endforeach()
endfunction()

if(cmocka_FOUND)
  gateway_tests(gateway_asan address,undefined test_gateway_grants.c test_gateway_requests.c
                test_gateway_settings.c)
  gateway_tests(gateway_tsan thread test_gateway_threads.c)
endif()
