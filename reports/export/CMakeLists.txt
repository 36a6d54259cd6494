gf_library(gf_export gf_judge gf_handle)
gf_stage(python grantfence_stage.py grantfence_turns.py)

add_library(grantfence-stage SHARED stage/stage.c)
target_link_libraries(grantfence-stage PRIVATE gf_judge gf_handle)
target_link_options(grantfence-stage PRIVATE -Wl,--exclude-libs,ALL -Wl,-z,defs)
set_target_properties(grantfence-stage PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GF_HOME})
gf_stage(include stage/grantfence_stage.h)
