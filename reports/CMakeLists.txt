gf_library(gf_reports gf_base m)

# The page carries its own styles, so they are compiled in as a list of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)
file(READ page.css styles HEX)
string(REGEX REPLACE "(..)" "0x\\1," styles "${styles}")
file(CONFIGURE OUTPUT page.css.inc CONTENT "${styles}\n")
target_include_directories(gf_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
