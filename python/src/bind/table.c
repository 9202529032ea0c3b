/* table.c: binds cenote/table.h. */
#include "functions.h"

cenote_open_options cn_py_open_options(cn_py_call *call) {
    cenote_open_options options = CENOTE_OPEN_OPTIONS_INIT;
    options.options = cn_py_options(call, "storage_options");
    return options;
}

cenote_table *cn_py_table_in_catalog(cn_py_call *call) {
    call->is_about_catalog = true;
    return cn_py_handle(call, "table", &cn_py_table);
}

/* A view of `schema` that lives as long as the call. */
static const struct ArrowSchema *without_column(cn_py_call *call, const struct ArrowSchema *schema, const char *name) {
    struct ArrowSchema *view = cn_py_allocate(call, 1, sizeof *view);
    struct ArrowSchema **kept = (struct ArrowSchema **)cn_py_allocate(call, (size_t)schema->n_children, sizeof *kept);
    if (!view || !kept) return NULL;
    *view = *schema;
    view->children = kept;
    view->n_children = 0;
    for (int64_t i = 0; i < schema->n_children; i++)
        if (!schema->children[i]->name || strcmp(schema->children[i]->name, name) != 0)
            kept[view->n_children++] = schema->children[i];
    return view;
}

cenote_table_definition cn_py_definition(cn_py_call *call) {
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = cn_py_text(call, "columns");
    definition.schema = cn_py_schema(call, "schema");
    const char *row_kinds = cn_py_text(call, "row_kind_column");
    if (definition.schema && row_kinds) definition.schema = without_column(call, definition.schema, row_kinds);
    definition.primary_key = cn_py_names(call, "primary_key");
    definition.partition_by = cn_py_names(call, "partition_by");
    definition.options = cn_py_options(call, "options");
    definition.comment = cn_py_text(call, "comment");
    return definition;
}

static PyObject *table_open(cn_py_call *call) {
    cenote_context *context = cn_py_handle(call, "context", &cn_py_context);
    const char *location = cn_py_text(call, "location");
    cenote_open_options options = cn_py_open_options(call);
    cenote_table *table;
    CN_PY_RUN(call, cenote_table_open(context, location, &options, &table, &call->error));
    return cn_py_from_handle(call, &cn_py_table, table);
}

static PyObject *table_create(cn_py_call *call) {
    cenote_context *context = cn_py_handle(call, "context", &cn_py_context);
    const char *location = cn_py_text(call, "location");
    cenote_open_options options = cn_py_open_options(call);
    cenote_table_definition definition = cn_py_definition(call);
    uint64_t flags = cn_py_flags(call);
    cenote_table *table;
    CN_PY_RUN(call, cenote_table_create(context, location, &options, &definition, flags, &table, &call->error));
    return cn_py_from_handle(call, &cn_py_table, table);
}

static PyObject *table_drop(cn_py_call *call) {
    cenote_context *context = cn_py_handle(call, "context", &cn_py_context);
    const char *location = cn_py_text(call, "location");
    cenote_open_options options = cn_py_open_options(call);
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_table_drop(context, location, &options, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *table_reopen(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table), *reopened;
    const char *branch = cn_py_text(call, "branch");
    const cenote_option *options = cn_py_options(call, "options");
    CN_PY_RUN(call, cenote_table_reopen(table, branch, options, &reopened, &call->error));
    return cn_py_from_handle(call, &cn_py_table, reopened);
}

static PyObject *table_open_system(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table), *opened;
    const char *name = cn_py_text(call, "name");
    CN_PY_RUN(call, cenote_table_open_system(table, name, &opened, &call->error));
    return cn_py_from_handle(call, &cn_py_table, opened);
}

/* In the order of cenote._handle.TableInfo. */
static PyObject *table_info(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_table_info info = CENOTE_TABLE_INFO_INIT;
    CN_PY_RUN(call, cenote_table_get_info(table, &info, &call->error));
    return Py_BuildValue("zzzzzLzNNNz", info.location, info.database, info.name, info.branch, info.system_table,
                         (long long)info.schema_id, info.columns, cn_py_from_names(info.primary_key),
                         cn_py_from_names(info.partition_by), cn_py_from_options(info.options), info.comment);
}

static PyObject *table_schema(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    struct ArrowSchema schema;
    CN_PY_RUN(call, cenote_table_schema(table, &schema, &call->error));
    return cn_py_from_schema(&schema);
}

PyObject *cn_py_list_of_table(cn_py_call *call,
                              cenote_status (*list)(cenote_table *, struct ArrowArrayStream *, cenote_error *)) {
    cenote_table *table = cn_py_table_in_catalog(call);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, list(table, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

static PyObject *table_describe(cn_py_call *call) { return cn_py_list_of_table(call, cenote_table_describe); }

static PyObject *table_doctor(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_table_doctor(table, &rows, NULL, &call->error));
    return cn_py_from_stream(call, &rows);
}

const cn_py_function cn_py_table_functions[] = {
    CN_PY_FUNCTION(table_open),        CN_PY_FUNCTION(table_create),
    CN_PY_FUNCTION(table_drop),        CN_PY_FUNCTION(table_reopen),
    CN_PY_FUNCTION(table_open_system), CN_PY_FUNCTION(table_info),
    CN_PY_FUNCTION(table_schema),      CN_PY_FUNCTION(table_describe),
    CN_PY_FUNCTION(table_doctor),      {0},
};
