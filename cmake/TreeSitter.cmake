# Builds gf_tree_sitter from its makers' npm tarballs, each pinned by hash. If one cannot be had,
# the target is left out and the rest of the project builds without the scanner.
set(GF_TARBALLS ${PROJECT_BINARY_DIR}/tarballs CACHE PATH
    "Where the tree-sitter tarballs are kept; fill it beforehand to build offline")
find_program(GF_NPM npm)

# gf_unpack(PACKAGE VERSION SHA256): sets PACKAGE to its unpacked folder, or adds to gf_missing.
function(gf_unpack package version sha256)
  set(tarball ${GF_TARBALLS}/${package}-${version}.tgz)
  set(folder ${PROJECT_BINARY_DIR}/third-party/${package}-${version})
  if(NOT EXISTS ${folder}/unpacked)
    if(NOT EXISTS ${tarball} AND GF_NPM AND NOT gf_missing)
      file(MAKE_DIRECTORY ${GF_TARBALLS})
      execute_process(COMMAND ${GF_NPM} pack --ignore-scripts --fetch-retries 1 ${package}@${version}
                      WORKING_DIRECTORY ${GF_TARBALLS} TIMEOUT 120 OUTPUT_QUIET ERROR_QUIET)
    endif()
    if(NOT EXISTS ${tarball})
      set(gf_missing ${gf_missing} ${package}@${version} PARENT_SCOPE)
      return()
    endif()
    file(SHA256 ${tarball} actual)
    if(NOT actual STREQUAL sha256)
      message(FATAL_ERROR "${tarball} has the SHA-256 ${actual}, not ${sha256}: "
                          "delete it and configure again")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${folder})
    file(TOUCH ${folder}/unpacked)
  endif()
  set(${package} ${folder}/package PARENT_SCOPE)
endfunction()

set(gf_missing)
gf_unpack(tree-sitter 0.25.1 07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
gf_unpack(tree-sitter-python 0.25.0 63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096)
gf_unpack(tree-sitter-c 0.24.1 8e9ecd7687665d2fa1b3c07fbd1f4380b7d285850d6954629e2156e1b757451e)
gf_unpack(tree-sitter-typescript 0.23.2
          0fdf63c35930a75885145d75ee63cb879da2d49db9bfe454bd8e60b08ba778a1)

file(REMOVE ${PROJECT_BINARY_DIR}/.incomplete)
if(gf_missing)
  file(TOUCH ${PROJECT_BINARY_DIR}/.incomplete) # so that the scripts configure again
  list(JOIN gf_missing " " gf_missing)
  message(WARNING "Building without `grantfence scan`, which needs tree-sitter. Install npm, or put "
                  "the tarballs of `npm pack ${gf_missing}` in ${GF_TARBALLS}; then configure again.")
  return()
endif()

set(runtime ${tree-sitter}/vendor/tree-sitter/lib)
add_library(gf_tree_sitter STATIC ${runtime}/src/lib.c ${tree-sitter-python}/src/parser.c
            ${tree-sitter-python}/src/scanner.c ${tree-sitter-c}/src/parser.c)
foreach(dialect typescript tsx)
  set(folder ${tree-sitter-typescript}/${dialect}/src)
  target_sources(gf_tree_sitter PRIVATE ${folder}/parser.c ${folder}/scanner.c)
  set_source_files_properties(${folder}/scanner.c PROPERTIES INCLUDE_DIRECTORIES ${folder})
endforeach()
target_include_directories(gf_tree_sitter SYSTEM PUBLIC ${runtime}/include PRIVATE ${runtime}/src)
# Parsing is most of a scan's time, so it is optimised in every kind of build.
target_compile_options(gf_tree_sitter PRIVATE -w -O3 -g0 -fvisibility=hidden)
