include(${PROJECT_SOURCE_DIR}/cmake/TreeSitter.cmake)

if(TARGET gf_tree_sitter)
  file(GLOB parts CONFIGURE_DEPENDS source/*.c syntax/*.c ir/*.c link/*.c analysis/*.c rules/*.c)
  add_library(gf_scan STATIC scan.c boundary.c catalog.c confirm.c findings.c parallel.c silence.c
              time_limit.c ${parts})
  target_link_libraries(gf_scan PUBLIC gf_base PRIVATE gf_tree_sitter)
else()
  add_library(gf_scan STATIC absent.c catalog.c confirm.c)
  target_link_libraries(gf_scan PUBLIC gf_base)
endif()
