# gf_library(NAME [LIBRARY...]): a static library of every C file in the current folder.
function(gf_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# gf_part(NAME FOLDERS folder... USES library...): the same for the C files in some folders below.
function(gf_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  list(TRANSFORM arg_FOLDERS APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# gf_unit_test(FILE [LIBRARY...]): a cmocka program, named after its file and run by ctest.
function(gf_unit_test source)
  if(GF_TESTS AND cmocka_FOUND)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN} PkgConfig::cmocka)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
  endif()
endfunction()

# gf_stage(FOLDER FILE...): copies files to FOLDER under lib/grantfence whenever they change.
function(gf_stage folder)
  foreach(source ${ARGN})
    get_filename_component(name ${source} NAME)
    configure_file(${source} ${GF_HOME}/${folder}/${name} COPYONLY)
  endforeach()
endfunction()
