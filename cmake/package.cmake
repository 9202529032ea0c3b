# The Debian package of everything that install.cmake installs: `cpack` in the build folder.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Cenote project")
set(CPACK_PACKAGE_DESCRIPTION "A command and a C library that read, write and look after Paimon tables
on disk and in object stores, and a catalog server for other Paimon clients.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# These are loaded on first use, so the search for shared libraries does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, libssl3, libsqlite3-0")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, libpq5, tzdata")
include(CPack)
