/* file.c: binds cenote/file.h. */
#include "functions.h"

static PyObject *file_read(cn_py_call *call) {
    cenote_context *context = cn_py_handle(call, "context", &cn_py_context);
    const char *const *locations = cn_py_names(call, "locations");
    cenote_file_read_options options = CENOTE_FILE_READ_OPTIONS_INIT;
    options.format = cn_py_text(call, "format");
    options.format_options = cn_py_options(call, "format_options");
    options.store_options = cn_py_options(call, "storage_options");
    options.schema = cn_py_schema(call, "schema");
    options.columns = cn_py_names(call, "columns");
    options.where = cn_py_text(call, "where");
    options.limit = cn_py_count(call, "limit", &options.has_limit);
    options.fill_missing = cn_py_switch(call, "fill_missing");
    options.monitor = cn_py_monitor(call);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_file_read_many(context, locations, &options, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

static PyObject *file_write(cn_py_call *call) {
    cenote_context *context = cn_py_handle(call, "context", &cn_py_context);
    const char *location = cn_py_text(call, "location");
    struct ArrowArrayStream *rows = cn_py_rows(call, "rows");
    cenote_file_write_options options = CENOTE_FILE_WRITE_OPTIONS_INIT;
    options.format = cn_py_text(call, "format");
    options.format_options = cn_py_options(call, "format_options");
    options.store_options = cn_py_options(call, "storage_options");
    options.monitor = cn_py_monitor(call);
    uint64_t count;
    CN_PY_RUN(call, cenote_file_write(context, location, rows, &options, &count, &call->error));
    return PyLong_FromUnsignedLongLong(count);
}

const cn_py_function cn_py_file_functions[] = {CN_PY_FUNCTION(file_read), CN_PY_FUNCTION(file_write), {0}};
