# auditwheel copies into a wheel only the libraries that something links, and some are loaded on first use instead.
# So each of those gets an empty library that links it, in the folder where auditwheel puts its copies. That one has
# the name without a version, which is the last that Cenote tries: the system's library wins where there is one.
file(CONFIGURE OUTPUT stand_in.c CONTENT "typedef int not_empty;\n")
foreach(name IN ITEMS curl crypto sqlite3 pq)
    add_library(stand_in_${name} MODULE ${PROJECT_BINARY_DIR}/stand_in.c)
    target_link_libraries(stand_in_${name} PRIVATE -Wl,--no-as-needed ${name})
    set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY stand_ins)
    add_dependencies(cenote_python stand_in_${name})
    install(TARGETS stand_in_${name} LIBRARY DESTINATION cenote.libs)
endforeach()
