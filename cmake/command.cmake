# The command. Everything but its main() is an archive, so that unit tests can link the same code.
cenote_sources(command_sources src/server src/cli)
list(REMOVE_ITEM command_sources src/cli/main.c)
if(NOT command_sources)
    file(CONFIGURE OUTPUT empty.c CONTENT "")
    set(command_sources ${PROJECT_BINARY_DIR}/empty.c)
endif()

add_library(cenote_command STATIC ${command_sources})
target_link_libraries(cenote_command PUBLIC cenote_static cenote_command_dependencies)

file(GLOB command_main CONFIGURE_DEPENDS src/cli/main.c)
if(command_main)
    add_executable(cenote ${command_main})
    target_link_libraries(cenote PRIVATE cenote_command)
endif()
