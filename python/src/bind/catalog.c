/* catalog.c: binds cenote/catalog.h. */
#include "functions.h"

cenote_catalog *cn_py_catalog_of(cn_py_call *call) {
    call->is_about_catalog = true;
    return cn_py_handle(call, "catalog", &cn_py_catalog);
}

static PyObject *catalog_open(cn_py_call *call) {
    call->is_about_catalog = true;
    cenote_context *context = cn_py_handle(call, "context", &cn_py_context);
    const char *warehouse = cn_py_text(call, "warehouse");
    cenote_open_options options = cn_py_open_options(call);
    cenote_catalog *catalog;
    CN_PY_RUN(call, cenote_catalog_open(context, warehouse, &options, &catalog, &call->error));
    return cn_py_from_handle(call, &cn_py_catalog, catalog);
}

static PyObject *catalog_list_databases(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_catalog_list_databases(catalog, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

static PyObject *catalog_create_database(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database");
    const cenote_option *properties = cn_py_options(call, "properties");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_catalog_create_database(catalog, database, properties, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *catalog_drop_database(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_catalog_drop_database(catalog, database, flags, &call->error));
    Py_RETURN_NONE;
}

PyObject *cn_py_list_of_database(cn_py_call *call, cenote_status (*list)(cenote_catalog *, const char *,
                                                                         struct ArrowArrayStream *, cenote_error *)) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database");
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, list(catalog, database, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

static PyObject *catalog_list_tables(cn_py_call *call) {
    return cn_py_list_of_database(call, cenote_catalog_list_tables);
}

static PyObject *catalog_open_table(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database"), *name = cn_py_text(call, "name");
    cenote_table *table;
    CN_PY_RUN(call, cenote_catalog_open_table(catalog, database, name, &table, &call->error));
    return cn_py_from_handle(call, &cn_py_table, table);
}

static PyObject *catalog_find_table(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database"), *name = cn_py_text(call, "name");
    CN_PY_RUN(call, cenote_catalog_open_table(catalog, database, name, NULL, &call->error));
    Py_RETURN_NONE;
}

static PyObject *catalog_create_table(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database"), *name = cn_py_text(call, "name");
    cenote_table_definition definition = cn_py_definition(call);
    uint64_t flags = cn_py_flags(call);
    cenote_table *table;
    CN_PY_RUN(call, cenote_catalog_create_table(catalog, database, name, &definition, flags, &table, &call->error));
    return cn_py_from_handle(call, &cn_py_table, table);
}

static PyObject *catalog_rename_table(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database"), *name = cn_py_text(call, "name");
    const char *new_database = cn_py_text(call, "new_database"), *new_name = cn_py_text(call, "new_name");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_catalog_rename_table(catalog, database, name, new_database, new_name, flags, &call->error));
    Py_RETURN_NONE;
}

PyObject *cn_py_drop_named(cn_py_call *call, cenote_status (*drop)(cenote_catalog *, const char *, const char *,
                                                                   uint64_t, cenote_error *)) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database"), *name = cn_py_text(call, "name");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, drop(catalog, database, name, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *catalog_drop_table(cn_py_call *call) { return cn_py_drop_named(call, cenote_catalog_drop_table); }

static PyObject *catalog_doctor(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_catalog_doctor(catalog, &rows, NULL, &call->error));
    return cn_py_from_stream(call, &rows);
}

const cn_py_function cn_py_catalog_functions[] = {
    CN_PY_FUNCTION(catalog_open),
    CN_PY_FUNCTION(catalog_list_databases),
    CN_PY_FUNCTION(catalog_create_database),
    CN_PY_FUNCTION(catalog_drop_database),
    CN_PY_FUNCTION(catalog_list_tables),
    CN_PY_FUNCTION(catalog_open_table),
    CN_PY_FUNCTION(catalog_find_table),
    CN_PY_FUNCTION(catalog_create_table),
    CN_PY_FUNCTION(catalog_rename_table),
    CN_PY_FUNCTION(catalog_drop_table),
    CN_PY_FUNCTION(catalog_doctor),
    {0},
};
