/* changes.c: binds cenote/changes.h. */
#include "functions.h"

static PyObject *commit_by_text(cn_py_call *call, const char *name,
                                cenote_status (*commit)(cenote_table *, const char *, const cenote_write_options *,
                                                        cenote_commit_result *, cenote_error *)) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    const char *text = cn_py_text(call, name);
    cenote_write_options options = cn_py_commit_options(call);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, commit(table, text, &options, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *table_delete(cn_py_call *call) { return commit_by_text(call, "where", cenote_table_delete); }

static PyObject *table_merge_branch(cn_py_call *call) {
    return commit_by_text(call, "branch", cenote_table_merge_branch);
}

static PyObject *table_update(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    const char *assignments = cn_py_text(call, "assignments"), *where = cn_py_text(call, "where");
    cenote_write_options options = cn_py_commit_options(call);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_table_update(table, assignments, where, &options, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *table_changes(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_changes_options options = CENOTE_CHANGES_OPTIONS_INIT;
    options.columns = cn_py_names(call, "columns");
    options.where = cn_py_text(call, "where");
    options.after_snapshot = (int64_t)cn_py_count(call, "after", NULL);
    options.after_tag = cn_py_text(call, "after_tag");
    options.to_snapshot = cn_py_snapshot(call, "to");
    options.to_tag = cn_py_text(call, "to_tag");
    options.mode = cn_py_count(call, "mode", NULL);
    options.follow = cn_py_switch(call, "follow");
    options.consumer = cn_py_text(call, "consumer");
    options.advance_consumer = options.follow && options.consumer;
    options.batch_rows = cn_py_count(call, "batch_rows", NULL);
    options.monitor = cn_py_monitor(call);
    struct ArrowArrayStream rows;
    int64_t last_snapshot_id;
    CN_PY_RUN(call, cenote_table_changes(table, &options, &rows, &last_snapshot_id, &call->error));
    return Py_BuildValue("NL", cn_py_from_stream(call, &rows), (long long)last_snapshot_id);
}

const cn_py_function cn_py_changes_functions[] = {
    CN_PY_FUNCTION(table_delete),
    CN_PY_FUNCTION(table_update),
    CN_PY_FUNCTION(table_merge_branch),
    CN_PY_FUNCTION(table_changes),
    {0},
};
