# The command itself with another main, so that it reads the same tables.
add_executable(write-pages main.c manual.c completion.c
               "$<FILTER:$<TARGET_OBJECTS:grantfence>,EXCLUDE,/main\\.c\\.o$>")
get_target_property(libraries grantfence LINK_LIBRARIES)
target_link_libraries(write-pages PRIVATE ${libraries})

set(pages ${PROJECT_BINARY_DIR}/share/man/man1/grantfence.1
          ${PROJECT_BINARY_DIR}/share/bash-completion/completions/grantfence)
add_custom_command(OUTPUT ${pages} COMMAND write-pages ${pages} DEPENDS write-pages
                   COMMENT "Writing the manual page and the completion" VERBATIM)
add_custom_target(pages ALL DEPENDS ${pages})
