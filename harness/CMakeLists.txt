file(GLOB scenario CONFIGURE_DEPENDS policy/*.c scenario/*.c)
add_library(gf_scenario STATIC ${scenario})
target_link_libraries(gf_scenario PUBLIC gf_base)

add_subdirectory(contain)
add_subdirectory(sanitizer)

# Both sides of a worker use the channel; the rest of worker/ is the command's.
set(channel execute/baton.c execute/tape.c worker/channel.c)
file(GLOB worker CONFIGURE_DEPENDS execute/*.c worker/serve.c worker/channel.c)
add_library(gf_worker STATIC ${worker})
target_link_libraries(gf_worker PUBLIC gf_scenario gf_contain)

file(GLOB handle CONFIGURE_DEPENDS worker/*.c)
list(REMOVE_ITEM handle ${worker})
add_library(gf_handle STATIC ${handle} ${channel})
target_link_libraries(gf_handle PUBLIC gf_scenario gf_contain gf_sanitizer)

file(GLOB judge CONFIGURE_DEPENDS judge/*.c)
add_library(gf_judge STATIC ${judge})
target_link_libraries(gf_judge PUBLIC gf_scenario gf_sanitizer gf_contain)

file(GLOB triage CONFIGURE_DEPENDS triage/*.c)
add_library(gf_triage STATIC ${triage})
target_link_libraries(gf_triage PUBLIC gf_judge gf_handle)

gf_stage(include include/grantfence.h)
