file(GLOB base CONFIGURE_DEPENDS support/*.c finding/*.c)
add_library(gf_base STATIC ${base})
target_link_libraries(gf_base PUBLIC PkgConfig::jansson Threads::Threads)

add_subdirectory(contain)
add_subdirectory(sanitizer)

gf_stage(include include/grantfence.h)
