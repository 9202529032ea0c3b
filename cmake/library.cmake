# The library. Each source is compiled once, for both the shared and the static form.

# Sets `out` to the C files under the folders given, less those of parts that the options leave out.
function(cenote_sources out)
    list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
    if(NOT CENOTE_NETWORK)
        list(FILTER files EXCLUDE REGEX "^(src|tests/unit)/(net|store/(s3|oss|object)|catalog/rest)/")
    endif()
    if(NOT CENOTE_SQL)
        list(FILTER files EXCLUDE REGEX "^(src|tests/unit)/(sql|catalog/jdbc)/")
    endif()
    if(NOT CENOTE_SERVER)
        list(FILTER files EXCLUDE REGEX "^(src|tests/unit|tests/fuzz)/server/")
    endif()
    set(${out} ${files} PARENT_SCOPE)
endfunction()

cenote_sources(library_sources src)
list(FILTER library_sources EXCLUDE REGEX "^src/(server|cli)/")
if(NOT library_sources)
    file(CONFIGURE OUTPUT empty.c CONTENT "")
    set(library_sources ${PROJECT_BINARY_DIR}/empty.c)
endif()

add_library(cenote_objects OBJECT ${library_sources})
target_link_libraries(cenote_objects PRIVATE cenote_library_dependencies)
set_property(SOURCE src/catalog/catalog.c PROPERTY COMPILE_DEFINITIONS CENOTE_WITH_SQL=$<BOOL:${CENOTE_SQL}>)

add_library(cenote_static STATIC $<TARGET_OBJECTS:cenote_objects>)
target_link_libraries(cenote_static INTERFACE
    $<BUILD_INTERFACE:cenote_library_dependencies>
    "$<INSTALL_INTERFACE:${CENOTE_PRIVATE_LIBRARIES}>")
set_target_properties(cenote_static PROPERTIES OUTPUT_NAME cenote EXPORT_NAME static)

add_library(cenote_shared SHARED $<TARGET_OBJECTS:cenote_objects>)
target_link_libraries(cenote_shared PRIVATE $<BUILD_INTERFACE:cenote_library_dependencies>)
target_link_options(cenote_shared PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(cenote_shared PROPERTIES
    OUTPUT_NAME cenote
    EXPORT_NAME cenote
    VERSION ${PROJECT_VERSION}
    SOVERSION 0 # whatever the version: a program that was linked against any release runs on every later one
    LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)

foreach(target cenote_static cenote_shared)
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(cenote::cenote ALIAS cenote_shared)
add_library(cenote::static ALIAS cenote_static)
