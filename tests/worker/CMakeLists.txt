gf_unit_test(test_worker.c gf_driver)
if(TARGET test_worker)
  grantfence_add_target(worker-probe SOURCES programs/probe.c)
  target_compile_definitions(test_worker PRIVATE HOME="${GF_HOME}"
                             C_PROBE="${CMAKE_CURRENT_BINARY_DIR}/worker-probe.gf"
                             PYTHON_PROBE="${CMAKE_CURRENT_SOURCE_DIR}/programs/probe.py")
  add_dependencies(test_worker host-fuzz host-race gateway-correct worker-probe)
endif()
