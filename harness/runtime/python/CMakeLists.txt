gf_stage(python grantfence.py grantfence_async.py grantfence_stage.py grantfence_turns.py
         grantfence_clock.py grantfence_guards.py grantfence_recorder.py grantfence_shell.py
         worker.py _check_python.py _grantfence_access.py _grantfence_moved.py _grantfence_path.py
         _grantfence_compare.py _grantfence_operands.py
         _grantfence_locks.py _grantfence_points.py _grantfence_watch.py)

# Only the headers are needed: the interpreter that loads the extension supplies the symbols.
pkg_check_modules(python QUIET python3>=3.10)
if(NOT python_FOUND)
  message(STATUS "No headers of Python 3.10 or later (python3-dev): Python targets will not run")
else()
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(gf_python MODULE ${sources})
  target_include_directories(gf_python SYSTEM PRIVATE ${python_INCLUDE_DIRS})
  target_compile_definitions(gf_python PRIVATE Py_LIMITED_API=0x030A0000)
  target_link_libraries(gf_python PRIVATE gf_runtime)
  target_link_options(gf_python PRIVATE -Wl,--exclude-libs,ALL)
  set_target_properties(gf_python PROPERTIES
    PREFIX "" OUTPUT_NAME _grantfence SUFFIX .abi3.so C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${GF_HOME}/python)
endif()

# A worker may write nothing here, and would compile these again at each start. The hashes keep the
# files valid wherever the tree is copied to.
find_program(GF_PYTHON python3 HINTS ${python_PREFIX}/bin NO_DEFAULT_PATH)
if(GF_PYTHON)
  file(GLOB_RECURSE staged ${GF_HOME}/python/*.py ${GF_HOME}/targets/*.py)
  add_custom_command(OUTPUT compiled DEPENDS ${staged} COMMENT "Compiling the Python modules"
    COMMAND ${GF_PYTHON} -m compileall -q -f --invalidation-mode checked-hash -s ${GF_HOME} ${staged}
    COMMAND ${CMAKE_COMMAND} -E touch compiled)
  add_custom_target(gf_bytecode ALL DEPENDS compiled)
endif()
