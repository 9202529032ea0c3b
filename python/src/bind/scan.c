/* scan.c: binds cenote/scan.h. */
#include "functions.h"

static cenote_scan_options scan_options(cn_py_call *call) {
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = cn_py_names(call, "columns");
    options.where = cn_py_text(call, "where");
    options.limit = cn_py_count(call, "limit", &options.has_limit);
    options.snapshot_id = cn_py_snapshot(call, "snapshot");
    options.tag = cn_py_text(call, "tag");
    options.as_of = cn_py_text(call, "as_of");
    options.batch_rows = cn_py_count(call, "batch_rows", NULL);
    options.use_table_schema = cn_py_switch(call, "use_table_schema");
    options.monitor = cn_py_monitor(call);
    return options;
}

static PyObject *scan_open(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_scan_options options = scan_options(call);
    cenote_scan *scan;
    CN_PY_RUN(call, cenote_scan_open(table, &options, &scan, &call->error));
    return cn_py_from_handle(call, &cn_py_scan, scan);
}

static PyObject *scan_reopen(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan), *reopened;
    cenote_scan_options options = scan_options(call);
    CN_PY_RUN(call, cenote_scan_reopen(scan, &options, &reopened, &call->error));
    return cn_py_from_handle(call, &cn_py_scan, reopened);
}

static PyObject *scan_snapshot_id(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    return scan ? PyLong_FromLongLong(cenote_scan_snapshot_id(scan)) : NULL;
}

static PyObject *scan_schema(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    struct ArrowSchema schema;
    CN_PY_RUN(call, cenote_scan_schema(scan, &schema, &call->error));
    return cn_py_from_schema(&schema);
}

static PyObject *scan_read(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_scan_read(scan, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

static PyObject *scan_count(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    uint64_t count;
    CN_PY_RUN(call, cenote_scan_count(scan, &count, &call->error));
    return PyLong_FromUnsignedLongLong(count);
}

static PyObject *scan_explain(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_scan_explain(scan, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

static cenote_status get_splits(cenote_scan *scan, size_t count, cenote_split *out, cenote_error *err) {
    cenote_status status = CENOTE_OK;
    for (size_t i = 0; i < count && status == CENOTE_OK; i++) {
        out[i] = (cenote_split)CENOTE_SPLIT_INIT;
        status = cenote_scan_get_split(scan, i, &out[i], err);
    }
    return status;
}

static PyObject *scan_splits(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    size_t count;
    CN_PY_RUN(call, cenote_scan_plan(scan, &count, &call->error));
    cenote_split *splits = cn_py_allocate(call, count, sizeof *splits);
    CN_PY_RUN(call, get_splits(scan, count, splits, &call->error));
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = Py_BuildValue("y#KK", splits[i].bytes.data, (Py_ssize_t)splits[i].bytes.size,
                                       (unsigned long long)splits[i].rows, (unsigned long long)splits[i].size_bytes);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *scan_read_split(cn_py_call *call) {
    cenote_scan *scan = cn_py_handle(call, "scan", &cn_py_scan);
    cenote_bytes split = cn_py_bytes(call, "split");
    struct ArrowArrayStream rows;
    CN_PY_RUN(call, cenote_scan_read_split(scan, split, &rows, &call->error));
    return cn_py_from_stream(call, &rows);
}

const cn_py_function cn_py_scan_functions[] = {
    CN_PY_FUNCTION(scan_open),        CN_PY_FUNCTION(scan_reopen),
    CN_PY_FUNCTION(scan_snapshot_id), CN_PY_FUNCTION(scan_schema),
    CN_PY_FUNCTION(scan_read),        CN_PY_FUNCTION(scan_count),
    CN_PY_FUNCTION(scan_explain),     CN_PY_FUNCTION(scan_splits),
    CN_PY_FUNCTION(scan_read_split),  {0},
};
