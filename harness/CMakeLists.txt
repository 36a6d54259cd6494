file(GLOB base CONFIGURE_DEPENDS support/*.c finding/*.c)
add_library(gf_base STATIC ${base})
target_link_libraries(gf_base PUBLIC PkgConfig::jansson Threads::Threads)

file(GLOB scenario CONFIGURE_DEPENDS policy/*.c scenario/*.c)
add_library(gf_scenario STATIC ${scenario})
target_link_libraries(gf_scenario PUBLIC gf_base)

add_subdirectory(contain)
add_subdirectory(sanitizer)

gf_stage(include include/grantfence.h)
