# The Python package: a stable-ABI extension with the static library inside it.
# In the build folder, python/cenote holds the extension and links to the sources, ready for PYTHONPATH.
cenote_sources(extension_sources python/src)

set(package_folder ${PROJECT_BINARY_DIR}/python/cenote)
add_library(cenote_python MODULE ${extension_sources})
target_include_directories(cenote_python BEFORE PRIVATE python/src)
target_include_directories(cenote_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_link_libraries(cenote_python PRIVATE cenote_static)
target_link_options(cenote_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(cenote_python PROPERTIES
    OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package_folder})

if(SKBUILD)
    install(TARGETS cenote_python LIBRARY DESTINATION cenote)
    install(TARGETS cenote RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
    if(CENOTE_BUNDLE)
        include(cmake/bundle.cmake)
    endif()
    return()
endif()

file(GLOB stale_links ${package_folder}/*.py ${package_folder}/*.pyi)
file(GLOB package_files CONFIGURE_DEPENDS python/cenote/*.py python/cenote/*.pyi python/cenote/py.typed)
file(REMOVE ${stale_links} ${package_folder}/py.typed)
file(MAKE_DIRECTORY ${package_folder})
foreach(source IN LISTS package_files)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package_folder}/${name} SYMBOLIC)
endforeach()
