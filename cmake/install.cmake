# Installs the command with its man page and completion, both libraries, the headers, a pkg-config file and a CMake package.
include(CMakePackageConfigHelpers)
set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/cenote)

install(TARGETS cenote)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

function(cenote_install_generated kind folder name)
    set(file ${PROJECT_BINARY_DIR}/generated/${name})
    add_custom_command(OUTPUT ${file} DEPENDS cenote VERBATIM
        COMMAND ${CMAKE_COMMAND} -E make_directory generated
        COMMAND ${CMAKE_COMMAND} -E env CENOTE_CONFIG=/dev/null $<TARGET_FILE:cenote> generate ${kind} > ${file})
    add_custom_target(generate_${kind} ALL DEPENDS ${file})
    install(FILES ${file} DESTINATION ${folder})
endfunction()

# The command writes these itself, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING AND NOT CENOTE_SANITIZE)
    cenote_install_generated(man ${CMAKE_INSTALL_MANDIR}/man1 cenote.1)
    cenote_install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions cenote)
    cenote_install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _cenote)
endif()

install(TARGETS cenote_shared cenote_static EXPORT cenote)
install(DIRECTORY include/cenote TYPE INCLUDE)

install(EXPORT cenote NAMESPACE cenote:: FILE cenoteConfig.cmake DESTINATION ${package_destination})
write_basic_package_version_file(cenoteConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/cenoteConfigVersion.cmake DESTINATION ${package_destination})

# The pkg-config file finds the rest from its own place, so the prefix can be chosen at install time.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN CENOTE_PRIVATE_LIBRARIES " -l" private_libraries)
configure_file(cmake/cenote.pc.in cenote.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cenote.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
