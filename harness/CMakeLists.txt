gf_part(gf_model FOLDERS model model/fields model/steps model/rules USES gf_base)
gf_part(gf_wire FOLDERS wire USES gf_model)
gf_part(gf_protocol FOLDERS runtime/protocol USES gf_wire)
gf_part(gf_runtime FOLDERS runtime USES gf_protocol)
gf_part(gf_contain FOLDERS driver/contain USES gf_base PkgConfig::seccomp)
gf_part(gf_driver FOLDERS driver driver/forked driver/mcp
        USES gf_protocol gf_contain gf_alarms gf_yaml PkgConfig::http)
gf_part(gf_triage FOLDERS triage USES gf_driver)
gf_part(gf_search FOLDERS search USES gf_triage)
add_subdirectory(runtime/c)

# What stands in for the programs that an MCP server starts.
add_executable(mcp-stub driver/mcp/stub/main.c)
target_link_libraries(mcp-stub PRIVATE gf_base)
set_target_properties(mcp-stub PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GF_HOME})

# What an exported cmocka test links.
add_library(grantfence-stage SHARED driver/stage/stage.c)
target_link_libraries(grantfence-stage PRIVATE gf_triage)
target_link_options(grantfence-stage PRIVATE -Wl,--exclude-libs,ALL -Wl,-z,defs)
set_target_properties(grantfence-stage PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GF_HOME})

gf_stage(include include/grantfence.h driver/stage/grantfence_stage.h)
