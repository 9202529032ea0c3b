# Installs the command, both libraries, the headers, a pkg-config file and a CMake package.
include(CMakePackageConfigHelpers)
set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/cenote)

if(TARGET cenote)
    install(TARGETS cenote)
endif()
install(TARGETS cenote_shared cenote_static EXPORT cenote)
install(DIRECTORY include/cenote TYPE INCLUDE)

install(EXPORT cenote NAMESPACE cenote:: FILE cenoteConfig.cmake DESTINATION ${package_destination})
write_basic_package_version_file(cenoteConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cenoteConfigVersion.cmake DESTINATION ${package_destination})

# The pkg-config file finds the rest from its own place, so the prefix can be chosen at install time.
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN CENOTE_PRIVATE_LIBRARIES " -l" private_libraries)
configure_file(cmake/cenote.pc.in cenote.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cenote.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
