file(GLOB base CONFIGURE_DEPENDS support/*.c finding/*.c)
add_library(gf_base STATIC ${base})
target_link_libraries(gf_base PUBLIC PkgConfig::jansson Threads::Threads)

file(GLOB scenario CONFIGURE_DEPENDS policy/*.c scenario/*.c)
add_library(gf_scenario STATIC ${scenario})
target_link_libraries(gf_scenario PUBLIC gf_base)

add_subdirectory(contain)
add_subdirectory(sanitizer)

file(GLOB judge CONFIGURE_DEPENDS judge/*.c)
add_library(gf_judge STATIC ${judge})
target_link_libraries(gf_judge PUBLIC gf_scenario gf_sanitizer gf_contain)

file(GLOB triage CONFIGURE_DEPENDS triage/*.c)
add_library(gf_triage STATIC ${triage})
target_link_libraries(gf_triage PUBLIC gf_judge gf_handle)

gf_stage(include include/grantfence.h)
