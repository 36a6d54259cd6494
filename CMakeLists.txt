cmake_minimum_required(VERSION 3.20)

# libFuzzer and the coverage hooks are clang's.
if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  find_program(CMAKE_C_COMPILER clang REQUIRED)
endif()
project(grantfence VERSION 0.1.0 LANGUAGES C)
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "grantfence needs clang, not ${CMAKE_C_COMPILER}: set CC=clang")
endif()

option(GF_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(GF_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
                -Wwrite-strings -Wimplicit-fallthrough)
if(GF_WERROR)
  list(APPEND GF_WARNINGS -Werror)
endif()
add_compile_options(${GF_WARNINGS})
add_compile_definitions(_GNU_SOURCE GF_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/harness/include)

# The build tree has the shape of an installed one: the command finds its parts in
# ../lib/grantfence, wherever the two are moved.
set(GF_BIN ${PROJECT_BINARY_DIR}/bin)
set(GF_HOME ${PROJECT_BINARY_DIR}/lib/grantfence)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(cmocka IMPORTED_TARGET cmocka)

enable_testing()
include(cmake/Helpers.cmake)
include(cmake/GrantfenceTarget.cmake)
add_subdirectory(harness)
add_subdirectory(harness/host)
add_subdirectory(reports)
add_subdirectory(cli)
add_subdirectory(cc)
add_subdirectory(targets)
add_subdirectory(tests)
