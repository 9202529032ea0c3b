/* rest.c: binds cenote/rest.h, and the data tokens of cenote/credentials.h. */
#include "functions.h"

typedef struct {
    cenote_catalog *catalog;
    const char *database, *name;
} named;

static named named_of(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *database = cn_py_text(call, "database");
    return (named){catalog, database, cn_py_text(call, "name")};
}

static PyObject *take_text(char *text) {
    PyObject *result = cn_py_from_text(text);
    cenote_free(text);
    return result;
}

static PyObject *catalog_request(cn_py_call *call) {
    cenote_catalog *catalog = cn_py_catalog_of(call);
    const char *method = cn_py_text(call, "method"), *path = cn_py_text(call, "path"), *body = cn_py_text(call, "body");
    char *reply;
    CN_PY_RUN(call, cenote_catalog_request(catalog, method, path, body, &reply, &call->error));
    return take_text(reply);
}

static cenote_status fetch_credentials(named table, cenote_option **out, int64_t *expires_ms, cenote_error *err) {
    cenote_credential_source *source;
    cenote_status status = cenote_catalog_open_credentials(table.catalog, table.database, table.name, &source, err);
    if (status != CENOTE_OK) return status;
    status = cenote_credential_source_get(source, out, expires_ms, err);
    cenote_credential_source_close(source);
    return status;
}

static PyObject *catalog_credentials(cn_py_call *call) {
    named table = named_of(call);
    cenote_option *options = NULL;
    int64_t expires_ms = 0;
    CN_PY_RUN(call, fetch_credentials(table, &options, &expires_ms, &call->error));
    PyObject *result = Py_BuildValue("NL", cn_py_from_options(options), (long long)expires_ms);
    cenote_free(options);
    return result;
}

static PyObject *catalog_describe_database(cn_py_call *call) {
    return cn_py_list_of_database(call, cenote_catalog_describe_database);
}

static PyObject *catalog_alter_database(cn_py_call *call) {
    named of = named_of(call);
    const cenote_option *properties = cn_py_options(call, "properties");
    CN_PY_RUN(call, cenote_catalog_alter_database(of.catalog, of.database, properties, &call->error));
    Py_RETURN_NONE;
}

static PyObject *get_named(cn_py_call *call, cenote_status (*get)(cenote_catalog *, const char *, const char *, char **,
                                                                  cenote_error *)) {
    named of = named_of(call);
    char *json;
    CN_PY_RUN(call, get(of.catalog, of.database, of.name, &json, &call->error));
    return take_text(json);
}

static PyObject *alter_named(cn_py_call *call, cenote_status (*alter)(cenote_catalog *, const char *, const char *,
                                                                      const char *, cenote_error *)) {
    named of = named_of(call);
    const char *changes = cn_py_text(call, "changes");
    CN_PY_RUN(call, alter(of.catalog, of.database, of.name, changes, &call->error));
    Py_RETURN_NONE;
}

static PyObject *catalog_list_views(cn_py_call *call) {
    return cn_py_list_of_database(call, cenote_catalog_list_views);
}
static PyObject *catalog_describe_view(cn_py_call *call) { return get_named(call, cenote_catalog_describe_view); }
static PyObject *catalog_alter_view(cn_py_call *call) { return alter_named(call, cenote_catalog_alter_view); }
static PyObject *catalog_drop_view(cn_py_call *call) { return cn_py_drop_named(call, cenote_catalog_drop_view); }

static PyObject *catalog_rename_view(cn_py_call *call) {
    named of = named_of(call);
    const char *database = cn_py_text(call, "new_database"), *name = cn_py_text(call, "new_name");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_catalog_rename_view(of.catalog, of.database, of.name, database, name, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *catalog_create_view(cn_py_call *call) {
    named of = named_of(call);
    cenote_view_definition view = CENOTE_VIEW_DEFINITION_INIT;
    view.columns = cn_py_text(call, "columns");
    view.query = cn_py_text(call, "query");
    view.dialects = cn_py_options(call, "dialects");
    view.options = cn_py_options(call, "options");
    view.comment = cn_py_text(call, "comment");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_catalog_create_view(of.catalog, of.database, of.name, &view, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *catalog_list_functions(cn_py_call *call) {
    return cn_py_list_of_database(call, cenote_catalog_list_functions);
}
static PyObject *catalog_describe_function(cn_py_call *call) {
    return get_named(call, cenote_catalog_describe_function);
}
static PyObject *catalog_alter_function(cn_py_call *call) { return alter_named(call, cenote_catalog_alter_function); }
static PyObject *catalog_drop_function(cn_py_call *call) {
    return cn_py_drop_named(call, cenote_catalog_drop_function);
}

static PyObject *catalog_create_function(cn_py_call *call) {
    named of = named_of(call);
    const char *definition = cn_py_text(call, "definition");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_catalog_create_function(of.catalog, of.database, of.name, definition, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *change_partition(cn_py_call *call, cenote_status (*change)(cenote_table *, const cenote_option *,
                                                                            uint64_t, cenote_error *)) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const cenote_option *partition = cn_py_options(call, "partition");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, change(table, partition, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *table_list_partitions(cn_py_call *call) {
    return cn_py_list_of_table(call, cenote_table_list_partitions);
}
static PyObject *table_register_partition(cn_py_call *call) {
    return change_partition(call, cenote_table_register_partition);
}
static PyObject *table_unregister_partition(cn_py_call *call) {
    return change_partition(call, cenote_table_unregister_partition);
}

static PyObject *table_mark_partition_done(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const cenote_option *partition = cn_py_options(call, "partition");
    CN_PY_RUN(call, cenote_table_mark_partition_done(table, partition, &call->error));
    Py_RETURN_NONE;
}

const cn_py_function cn_py_rest_functions[] = {
    CN_PY_FUNCTION(catalog_request),           CN_PY_FUNCTION(catalog_credentials),
    CN_PY_FUNCTION(catalog_describe_database), CN_PY_FUNCTION(catalog_alter_database),
    CN_PY_FUNCTION(catalog_list_views),        CN_PY_FUNCTION(catalog_create_view),
    CN_PY_FUNCTION(catalog_describe_view),     CN_PY_FUNCTION(catalog_alter_view),
    CN_PY_FUNCTION(catalog_rename_view),       CN_PY_FUNCTION(catalog_drop_view),
    CN_PY_FUNCTION(catalog_list_functions),    CN_PY_FUNCTION(catalog_create_function),
    CN_PY_FUNCTION(catalog_describe_function), CN_PY_FUNCTION(catalog_alter_function),
    CN_PY_FUNCTION(catalog_drop_function),     CN_PY_FUNCTION(table_list_partitions),
    CN_PY_FUNCTION(table_register_partition),  CN_PY_FUNCTION(table_unregister_partition),
    CN_PY_FUNCTION(table_mark_partition_done), {0},
};
