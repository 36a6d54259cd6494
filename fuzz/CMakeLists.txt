# What proposes inputs. afl-fuzz loads it too, so it stands apart from what runs them.
gf_part(gf_generator FOLDERS generator USES gf_wire)
add_library(gf_proposer STATIC concurrent.c edges.c mutate.c proposer.c queue.c seeds.c
                               seeds_callers.c seeds_guards.c seeds_time.c)
target_link_libraries(gf_proposer PUBLIC gf_generator)

# clang keeps its runtimes under one of two names.
foreach(name libclang_rt.fuzzer_no_main.a libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${name} OUTPUT_VARIABLE path
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(IS_ABSOLUTE "${path}")
    set(GF_LIBFUZZER ${path} CACHE INTERNAL "libFuzzer without its main")
  endif()
endforeach()
if(NOT GF_LIBFUZZER)
  message(FATAL_ERROR "${CMAKE_C_COMPILER} has no libFuzzer: install libclang-rt-dev")
endif()

file(GLOB guide CONFIGURE_DEPENDS guide/*.c)
add_library(gf_fuzz STATIC afl.c afl_start.c engine.c feedback.c libfuzzer.c ${guide})
target_link_libraries(gf_fuzz PUBLIC gf_proposer gf_search ${GF_LIBFUZZER} stdc++ m)

add_executable(afl-relay afl/relay.c)
add_library(afl-mutator MODULE afl/mutator.c)
target_link_libraries(afl-mutator PRIVATE gf_proposer)
target_link_options(afl-mutator PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(afl-relay afl-mutator PROPERTIES
  PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${GF_HOME} LIBRARY_OUTPUT_DIRECTORY ${GF_HOME})
add_dependencies(gf_fuzz afl-relay afl-mutator)

# scripts/ci/build-fuzzer links these with a target. Here they are only held to our warnings.
add_library(gf_standalone OBJECT standalone/entry.c standalone/fresh.c)
target_link_libraries(gf_standalone PRIVATE gf_base)
