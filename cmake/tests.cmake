# One cmocka program for each tests/unit/**/test_*.c, and one plain program for each tests/tools/*.c and one example.
# Each target is named after its file. `unit_tests`, `thread_tests` and `test_tools` build them in groups.
enable_testing()
add_custom_target(unit_tests)
add_custom_target(thread_tests)
add_custom_target(test_tools)

add_library(cenote_test_base INTERFACE)
target_include_directories(cenote_test_base INTERFACE tests/unit)
target_compile_definitions(cenote_test_base INTERFACE CENOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(cenote_test_base INTERFACE cenote_command cenote_test_dependencies)

cenote_sources(support_sources tests/unit/support)
if(NOT support_sources)
    file(CONFIGURE OUTPUT empty.c CONTENT "")
    set(support_sources ${PROJECT_BINARY_DIR}/empty.c)
endif()
add_library(cenote_test_support STATIC ${support_sources})
target_link_libraries(cenote_test_support PUBLIC cenote_test_base)

function(cenote_test_program name source folder group)
    if(TARGET ${name})
        message(FATAL_ERROR "${source}: another test program is already named ${name}")
    endif()
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE cenote_test_support)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_dependencies(${group} ${name})
endfunction()

cenote_sources(unit_sources tests/unit)
list(FILTER unit_sources INCLUDE REGEX "/test_[^/]*\\.c$")
list(FILTER unit_sources EXCLUDE REGEX "^tests/unit/support/")
foreach(source IN LISTS unit_sources)
    cmake_path(GET source STEM name)
    cenote_test_program(${name} ${source} tests unit_tests)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
    if(name MATCHES "_threads$")
        add_dependencies(thread_tests ${name})
        set_tests_properties(${name} PROPERTIES LABELS threads)
    endif()
endforeach()

cenote_sources(tool_sources tests/tools)
foreach(source IN LISTS tool_sources ITEMS examples/own_store.c)
    cmake_path(GET source STEM name)
    cenote_test_program(${name} ${source} tools test_tools)
endforeach()

# The simulator stands in for these functions, to plant bugs and to remember results.
cenote_sources(simulator_sources tests/simulator)
cenote_test_program(simulate "${simulator_sources}" tools test_tools)
foreach(function cn_sites_list cn_reach_conclude cn_store_create cn_hold_take cn_avro_schema_parse cn_snapshot_parse
                 cn_meta_json_parse)
    target_link_options(simulate PRIVATE LINKER:--wrap=${function})
endforeach()

# The fuzz targets. A unit test replays their cases in every build, and the preset `fuzz` links them to libFuzzer.
cenote_sources(fuzz_sources tests/fuzz)
list(REMOVE_ITEM fuzz_sources tests/fuzz/main.c)
add_library(cenote_fuzz_targets STATIC EXCLUDE_FROM_ALL ${fuzz_sources})
target_include_directories(cenote_fuzz_targets PUBLIC tests/fuzz)
target_link_libraries(cenote_fuzz_targets PUBLIC cenote_test_support)
target_link_libraries(test_fuzz_cases PRIVATE cenote_fuzz_targets)
add_executable(fuzz EXCLUDE_FROM_ALL tests/fuzz/main.c)
target_link_libraries(fuzz PRIVATE cenote_fuzz_targets)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

# This test stands in for the allocator, to fail its calls in turn.
foreach(function malloc calloc realloc strdup strndup posix_memalign)
    target_link_options(test_api_allocations PRIVATE LINKER:--wrap=${function})
endforeach()
