grantfence_add_target(slots SOURCES programs/slots.c FLAGS -D_GNU_SOURCE ${GF_WARNINGS})
