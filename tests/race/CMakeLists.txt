grantfence_add_target(guarded SOURCES programs/guarded.c FLAGS -D_GNU_SOURCE ${GF_WARNINGS})
