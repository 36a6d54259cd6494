# cmake --install and the .deb. No installed file holds the prefix, so the tree can be moved; that
# is also why the folders are fixed, and not those of GNUInstallDirs.
include(CMakePackageConfigHelpers)

add_subdirectory(packaging)
set(made ${PROJECT_BINARY_DIR}/packaging)
configure_file(packaging/grantfence.pc.in ${made}/grantfence.pc @ONLY)
configure_file(packaging/grantfence-stage.pc.in ${made}/grantfence-stage.pc @ONLY)
write_basic_package_version_file(${made}/GrantfenceConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)

install(TARGETS grantfence DESTINATION bin)
# The programs are the files with no dot in their names. Their modes in the build tree would carry
# the builder's umask.
install(DIRECTORY ${GF_HOME}/ DESTINATION lib/grantfence
        REGEX "/[^./]+$" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                     WORLD_READ WORLD_EXECUTE)
install(FILES harness/include/grantfence.h DESTINATION include)
install(FILES ${made}/grantfence.pc ${made}/grantfence-stage.pc DESTINATION lib/pkgconfig)
install(FILES packaging/GrantfenceConfig.cmake ${made}/GrantfenceConfigVersion.cmake
              cmake/GrantfenceTarget.cmake DESTINATION lib/cmake/Grantfence)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
# The sources are not installed, so a link into them becomes its text and the path.
file(GLOB pages CONFIGURE_DEPENDS docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page ${pages})
  file(READ ${page} text)
  string(REGEX REPLACE "\\[([^][]*)\\]\\(\\.\\./([^)]*)\\)" "\\1 (`\\2` in the sources)" text "${text}")
  get_filename_component(name ${page} NAME)
  file(WRITE ${made}/docs/${name} "${text}")
  install(FILES ${made}/docs/${name} DESTINATION share/doc/grantfence)
endforeach()
install(DIRECTORY docs/ DESTINATION share/doc/grantfence PATTERN *.md EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/grantfence RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The grantfence project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Finds faults in the capability boundary of an agent gateway")
set(CPACK_PACKAGE_DESCRIPTION
    "Static analysis, fuzzing and schedule exploration for the code between
a session's grant and its tools' handlers, in C or Python.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang, llvm, binutils")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "afl++, git, python3 (>= 3.10)")
include(CPack)
