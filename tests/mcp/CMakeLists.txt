# For the official conformance suite, which tests clients.
add_executable(conformance-client conformance_client.c)
target_link_libraries(conformance-client PRIVATE gf_driver)
