gf_library(gf_cc gf_base)
target_compile_definitions(gf_cc PRIVATE GF_CLANG="${CMAKE_C_COMPILER}")

add_executable(grantfence-cc standalone/main.c)
target_link_libraries(grantfence-cc PRIVATE gf_cc)
set_target_properties(grantfence-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GF_HOME})
add_executable(grantfence::cc ALIAS grantfence-cc)
get_target_property(sources gf_cc SOURCES)
set_target_properties(grantfence-cc PROPERTIES GRANTFENCE_SOURCES
                      "${sources};${PROJECT_SOURCE_DIR}/harness/runtime/c/hooked.h")
