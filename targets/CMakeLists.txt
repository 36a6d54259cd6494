# The bundled gateway: correct, and once with each fault. Its sources are compiled only once.
file(GLOB gateway_sources CONFIGURE_DEPENDS gateway/src/*.c)
file(GLOB gateway_faults CONFIGURE_DEPENDS gateway/faults/*.c)
set(gateway_flags -D_GNU_SOURCE ${GF_WARNINGS} ${jansson_CFLAGS})

grantfence_add_objects(gateway_objects SOURCES gateway/adapter.c ${gateway_sources}
                       FLAGS ${gateway_flags})

function(add_gateway name)
  grantfence_add_target(gateway-${name} SOURCES ${ARGN} OBJECTS gateway_objects
                        FLAGS ${gateway_flags} LIBRARIES ${jansson_LINK_LIBRARIES}
                        OUTPUT ${GF_HOME}/targets/gateway/${name})
endfunction()

add_gateway(correct)
foreach(fault ${gateway_faults})
  cmake_path(GET fault STEM name)
  add_gateway(${name} ${fault})
endforeach()

add_subdirectory(pygateway)
add_subdirectory(hermes)
