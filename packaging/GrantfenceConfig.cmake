# find_package(Grantfence) gives the functions of GrantfenceTarget.cmake, and these targets:
#
#   grantfence::grantfence   the command, for add_test()
#   grantfence::header       grantfence.h, for editors and other builds of an adapter

if(NOT TARGET grantfence::cc)
  get_filename_component(_grantfence "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_grantfence "${_grantfence}/../../.." ABSOLUTE)
  add_executable(grantfence::cc IMPORTED)
  add_executable(grantfence::grantfence IMPORTED)
  add_library(grantfence::header INTERFACE IMPORTED)
  set_property(TARGET grantfence::cc
               PROPERTY IMPORTED_LOCATION "${_grantfence}/lib/grantfence/grantfence-cc")
  set_property(TARGET grantfence::grantfence
               PROPERTY IMPORTED_LOCATION "${_grantfence}/bin/grantfence")
  target_include_directories(grantfence::header INTERFACE "${_grantfence}/include")
  unset(_grantfence)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/GrantfenceTarget.cmake")
