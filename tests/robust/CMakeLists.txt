# libFuzzer targets for our own readers, which scripts/fuzz-readers builds and runs.
if(NOT TARGET gf_tree_sitter)
  return()
endif()
set(sanitizers address,undefined)
set(patterns base/*.c harness/model/*.c harness/model/*/*.c harness/wire/*.c
             harness/driver/target.c harness/triage/reproducer.c tsan/alarms/*.c campaign/baseline*.c
             campaign/checked.c campaign/passed.c reports/*.c scan/*.c scan/*/*.c cli/catalog.c cli/config.c
             cli/options.c cli/target.c base/yaml/*.c harness/driver/mcp/config.c
             harness/driver/mcp/credentials.c
             tests/robust/input.c)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/scan/absent\\.c$")

add_library(gf_readers STATIC EXCLUDE_FROM_ALL ${sources})
target_compile_options(gf_readers PUBLIC -O1 -UNDEBUG -fsanitize=fuzzer-no-link,${sanitizers}
                                         -fno-sanitize-recover=all)
target_include_directories(gf_readers PRIVATE $<TARGET_PROPERTY:gf_reports,INCLUDE_DIRECTORIES>)
target_link_libraries(gf_readers PUBLIC PkgConfig::jansson PkgConfig::yaml PkgConfig::yajl gf_tree_sitter m)
set_target_properties(gf_readers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Tracing the comparisons of the scanner's tables would take most of each run.
list(FILTER sources INCLUDE REGEX "/scan/syntax/[a-z]+\\.c$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)

add_custom_target(readers)
file(GLOB readers CONFIGURE_DEPENDS readers/*.c)
foreach(reader ${readers})
  cmake_path(GET reader STEM name)
  add_executable(read-${name} EXCLUDE_FROM_ALL ${reader})
  target_link_libraries(read-${name} PRIVATE gf_readers)
  target_link_options(read-${name} PRIVATE -fsanitize=fuzzer,${sanitizers})
  add_dependencies(readers read-${name})
endforeach()
