# The command again, with bytes.c in place of our engines. From bench/ it finds ../lib/grantfence.
get_target_property(libraries grantfence LINK_LIBRARIES)
add_executable(bytes-peer bytes.c decode.c $<TARGET_OBJECTS:grantfence>)
target_link_libraries(bytes-peer PRIVATE ${libraries} -Wl,--wrap=gf_search_run)

# And with our engines, which are told nothing of what the target did.
add_executable(blind-peer blind.c $<TARGET_OBJECTS:grantfence>)
target_link_libraries(blind-peer PRIVATE ${libraries} -Wl,--wrap=gf_search_run)

# The gateway is built as `grantfence cc` builds it for fuzzing, but with no comparison tracing.
file(GLOB gateway_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/targets/gateway/src/*.c)
add_executable(bare-peer bare.c ${gateway_sources})
target_compile_options(bare-peer PRIVATE -O1 -fno-omit-frame-pointer -fsanitize=address,undefined
                                         -fsanitize-coverage=inline-8bit-counters,pc-table)
target_link_options(bare-peer PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(bare-peer PRIVATE PkgConfig::jansson)

set_target_properties(bytes-peer blind-peer bare-peer PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_custom_target(bench-peers DEPENDS bytes-peer blind-peer bare-peer)
