# A project of someone else's, for test_compile_commands.py: two programs and two plugins.
cmake_minimum_required(VERSION 3.20)
set(CMAKE_C_COMPILER_WORKS ON)
set(CMAKE_CXX_COMPILER_WORKS ON)
project(server C CXX)

file(WRITE ${PROJECT_BINARY_DIR}/made/config.h "#define PLUGIN_FOLDER \"/nowhere/\"\n")
include_directories(${PROJECT_BINARY_DIR}/made)
add_compile_options(-Wall -Werror -fvisibility=hidden)

add_executable(client client.c tally.c)
add_executable(server server.c tally.c)
target_compile_definitions(server PRIVATE IN_SERVER)
add_library(gate MODULE gate.cpp)
add_library(audit MODULE audit.c)
