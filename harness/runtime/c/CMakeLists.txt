add_library(gf_host OBJECT main.c adapter.c constants.c coverage.c hooks.c hook_locks.c
                           hook_clock.c hook_plugins.c image.c)
target_link_libraries(gf_host PUBLIC gf_base)

# One for each variant in cc/variant.c. Only targets call much of the worker, so it is linked whole
# and exported.
function(gf_host variant sanitizers)
  add_executable(host-${variant})
  target_link_libraries(host-${variant} PRIVATE gf_host ${ARGN})
  target_link_options(host-${variant} PRIVATE -fsanitize=${sanitizers})
  set_target_properties(host-${variant} PROPERTIES ENABLE_EXPORTS ON
                                                   RUNTIME_OUTPUT_DIRECTORY ${GF_HOME})
endfunction()

set(worker -Wl,--whole-archive $<TARGET_FILE:gf_runtime> -Wl,--no-whole-archive gf_runtime)
gf_host(fuzz address,undefined ${worker})
target_sources(host-fuzz PRIVATE hook_comparisons.c)
target_compile_options(host-fuzz PRIVATE -O2 -fno-builtin)
gf_host(race thread ${worker})
target_sources(host-race PRIVATE hook_memory.c hook_libc.c hook_statics.c)
target_compile_options(host-race PRIVATE -fno-builtin -U_FORTIFY_SOURCE)
