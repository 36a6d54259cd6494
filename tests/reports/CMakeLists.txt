add_executable(render render.c)
target_link_libraries(render PRIVATE gf_reports catalog)
gf_unit_test(test_path.c gf_base)
