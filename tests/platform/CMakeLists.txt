add_executable(probe programs/probe.c)

function(faults_program name)
  add_executable(${name} programs/faults.c)
  target_compile_options(${name} PRIVATE -g -O0 ${ARGN})
  target_link_options(${name} PRIVATE ${ARGN})
endfunction()
faults_program(faults-asan -fsanitize=address,undefined -fno-sanitize-recover=all)
faults_program(faults-tsan -fsanitize=thread)

add_library(launcher STATIC launcher.c)
target_link_libraries(launcher PUBLIC gf_contain)
target_compile_definitions(launcher PUBLIC PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}"
                                           SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(launcher probe faults-asan faults-tsan)

gf_unit_test(test_contain.c launcher)
gf_unit_test(test_family.c launcher)
gf_unit_test(test_sanitizer.c launcher gf_alarms)
