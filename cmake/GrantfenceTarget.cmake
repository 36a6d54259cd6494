# Building C targets with `grantfence cc`. find_package(Grantfence) includes this file.
#
#   grantfence_add_objects(NAME SOURCES file... [INCLUDES folder...] [FLAGS flag...])
#
# compiles sources once, for any number of targets.
#
#   grantfence_add_target(NAME [SOURCES file...] [OBJECTS name...] [INCLUDES folder...]
#                         [FLAGS flag...] [LIBRARIES library...] [OUTPUT folder] [ROOT folder])
#
# builds OUTPUT (default: NAME.gf in the current build folder) as part of `all`. FLAGS go to the
# compiler and the linker. A library is a CMake target's own file, a path, a flag or a name for -l.
# Paths in findings are relative to ROOT (default: the project's source folder).

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# What stands for the tool among a command's dependencies. In grantfence's own tree that is its
# sources: the program is linked again whenever the support code changes, and every target with it.
function(_grantfence_tool result)
  get_target_property(files grantfence::cc GRANTFENCE_SOURCES)
  if(NOT files)
    set(files grantfence::cc)
  endif()
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

# One command for each source, so that they run in parallel and again only when needed.
function(_grantfence_compile name result)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;INCLUDES;FLAGS")
  set(flags ${arg_FLAGS})
  foreach(folder IN LISTS arg_INCLUDES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags "-I${folder}")
  endforeach()
  list(FILTER arg_SOURCES EXCLUDE REGEX "\\.h$")

  _grantfence_tool(tool)
  set(folders "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM stem)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.objects/${stem}-${hash}.gfo")
    add_custom_command(
      OUTPUT "${folder}/built.json"
      COMMAND grantfence::cc -c -o "${folder}" "${source}" ${flags}
              -MD -MF "${folder}.d" -MQ "${folder}/built.json"
      DEPENDS "${source}" ${tool}
      DEPFILE "${folder}.d"
      COMMENT "Compiling ${stem} for ${name}"
      VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND folders "${folder}")
  endforeach()
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()

function(grantfence_add_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;INCLUDES;FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "grantfence_add_objects(${name}) takes SOURCES, then INCLUDES and FLAGS")
  endif()
  _grantfence_compile(${name} folders SOURCES ${arg_SOURCES} INCLUDES ${arg_INCLUDES}
                      FLAGS ${arg_FLAGS})
  list(TRANSFORM folders APPEND /built.json OUTPUT_VARIABLE records)
  add_custom_target(${name} DEPENDS ${records})
  set_target_properties(${name} PROPERTIES GRANTFENCE_OBJECTS "${folders}")
endfunction()

function(grantfence_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT;ROOT" "SOURCES;OBJECTS;INCLUDES;FLAGS;LIBRARIES")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT (arg_SOURCES OR arg_OBJECTS))
    message(FATAL_ERROR "grantfence_add_target(${name}) takes SOURCES or OBJECTS, then INCLUDES, "
                        "FLAGS, LIBRARIES, OUTPUT and ROOT")
  endif()
  if(NOT DEFINED arg_OUTPUT)
    set(arg_OUTPUT ${name}.gf)
  endif()
  if(NOT DEFINED arg_ROOT)
    set(arg_ROOT "${PROJECT_SOURCE_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(ABSOLUTE_PATH arg_ROOT NORMALIZE)

  _grantfence_compile(${name} folders SOURCES ${arg_SOURCES} INCLUDES ${arg_INCLUDES}
                      FLAGS ${arg_FLAGS})
  foreach(objects IN LISTS arg_OBJECTS)
    get_target_property(more ${objects} GRANTFENCE_OBJECTS)
    if(NOT more)
      message(FATAL_ERROR "${name}: ${objects} was not made by grantfence_add_objects()")
    endif()
    list(APPEND folders ${more})
  endforeach()
  list(TRANSFORM folders APPEND /built.json OUTPUT_VARIABLE inputs)

  set(libraries "")
  foreach(library IN LISTS arg_LIBRARIES)
    if(TARGET ${library})
      list(APPEND libraries "$<TARGET_LINKER_FILE:${library}>"
           "-Wl,-rpath,$<TARGET_FILE_DIR:${library}>")
      list(APPEND inputs ${library})
    elseif(library MATCHES "^-|/")
      list(APPEND libraries "${library}")
    else()
      list(APPEND libraries -l${library})
    endif()
  endforeach()

  add_custom_command(
    OUTPUT "${arg_OUTPUT}/built.json" "${arg_OUTPUT}/fuzz.so" "${arg_OUTPUT}/race.so"
    COMMAND grantfence::cc -o "${arg_OUTPUT}" --root "${arg_ROOT}" ${folders} ${arg_FLAGS}
            ${libraries}
    DEPENDS ${inputs}
    COMMENT "Linking the grantfence target ${name}"
    VERBATIM COMMAND_EXPAND_LISTS)
  add_custom_target(${name} ALL DEPENDS "${arg_OUTPUT}/built.json")
  if(arg_OBJECTS)
    add_dependencies(${name} ${arg_OBJECTS})
  endif()
endfunction()

cmake_policy(POP)
