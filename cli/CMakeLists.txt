pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(grantfence ${sources})
set_target_properties(grantfence PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GF_BIN})
target_link_libraries(grantfence PRIVATE gf_campaign gf_scan gf_cc gf_contain gf_export gf_reports PkgConfig::yaml)
gf_stage(templates templates/grantfence_adapter.c templates/grantfence_adapter.py)
