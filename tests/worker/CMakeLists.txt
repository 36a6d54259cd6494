gf_unit_test(test_worker.c gf_driver)
gf_unit_test(test_client.c gf_runtime)
gf_unit_test(test_event_buffer.c gf_protocol)
if(TARGET test_worker)
  target_compile_definitions(test_client PRIVATE VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/requests.txt")
  grantfence_add_target(worker-probe SOURCES programs/probe.c)
  target_compile_definitions(test_worker PRIVATE HOME="${GF_HOME}"
                             C_PROBE="${CMAKE_CURRENT_BINARY_DIR}/worker-probe.gf"
                             PYTHON_PROBE="${CMAKE_CURRENT_SOURCE_DIR}/programs/probe.py")
  add_dependencies(test_worker host-fuzz host-race gateway-correct worker-probe)
endif()
