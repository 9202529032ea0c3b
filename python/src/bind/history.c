/* history.c: binds cenote/history.h. */
#include "functions.h"

typedef unsigned long long count;

/* From (action, name, value). */
static void read_change(cn_py_call *call, const char *name, PyObject *item, void *out) {
    cenote_schema_change change = CENOTE_SCHEMA_CHANGE_INIT;
    PyObject *subject, *value;
    count action;
    if (!PyArg_Parse(item, "(KOO)", &action, &subject, &value)) return;
    change.action = action;
    change.name = cn_py_option_text(call, name, subject);
    if (!PyErr_Occurred()) change.value = cn_py_option_text(call, name, value);
    *(cenote_schema_change *)out = change;
}

static PyObject *table_alter(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    size_t size;
    const cenote_schema_change *changes = cn_py_list(call, "changes", sizeof *changes, read_change, &size);
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_table_alter(table, changes, size, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *drop_named(cn_py_call *call,
                            cenote_status (*drop)(cenote_table *, const char *, uint64_t, cenote_error *)) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const char *name = cn_py_text(call, "name");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, drop(table, name, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *table_drop_tag(cn_py_call *call) { return drop_named(call, cenote_table_drop_tag); }
static PyObject *table_drop_branch(cn_py_call *call) { return drop_named(call, cenote_table_drop_branch); }
static PyObject *table_drop_consumer(cn_py_call *call) { return drop_named(call, cenote_table_drop_consumer); }

static PyObject *table_list_tags(cn_py_call *call) { return cn_py_list_of_table(call, cenote_table_list_tags); }
static PyObject *table_list_branches(cn_py_call *call) { return cn_py_list_of_table(call, cenote_table_list_branches); }
static PyObject *table_list_consumers(cn_py_call *call) {
    return cn_py_list_of_table(call, cenote_table_list_consumers);
}
static PyObject *table_log(cn_py_call *call) { return cn_py_list_of_table(call, cenote_table_log); }

static PyObject *table_create_tag(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const char *name = cn_py_text(call, "name");
    cenote_tag_options options = CENOTE_TAG_OPTIONS_INIT;
    options.snapshot_id = cn_py_snapshot(call, "snapshot");
    options.retained_ms = cn_py_number(call, "retained_ms");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_table_create_tag(table, name, &options, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *table_create_branch(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const char *name = cn_py_text(call, "name");
    cenote_branch_options options = CENOTE_BRANCH_OPTIONS_INIT;
    options.tag = cn_py_text(call, "tag");
    options.at_latest = cn_py_switch(call, "at_latest");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_table_create_branch(table, name, &options, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *table_rename_branch(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const char *name = cn_py_text(call, "name"), *new_name = cn_py_text(call, "new_name");
    uint64_t flags = cn_py_flags(call);
    CN_PY_RUN(call, cenote_table_rename_branch(table, name, new_name, flags, &call->error));
    Py_RETURN_NONE;
}

static PyObject *table_fast_forward(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const char *branch = cn_py_text(call, "branch");
    cenote_fast_forward_options options = CENOTE_FAST_FORWARD_OPTIONS_INIT;
    options.keep_commits = cn_py_switch(call, "keep_commits");
    options.dry_run = cn_py_switch(call, "dry_run");
    cenote_fast_forward_result result = CENOTE_FAST_FORWARD_RESULT_INIT;
    struct ArrowArrayStream discarded;
    CN_PY_RUN(call, cenote_table_fast_forward(table, branch, &options, &result, &discarded, &call->error));
    return Py_BuildValue("NLK", cn_py_from_stream(call, &discarded), (long long)result.snapshot_id,
                         (count)result.copied_snapshots);
}

static PyObject *table_rollback(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    cenote_rollback_options options = CENOTE_ROLLBACK_OPTIONS_INIT;
    options.snapshot_id = cn_py_snapshot(call, "snapshot");
    options.tag = cn_py_text(call, "tag");
    options.if_snapshot = cn_py_if_snapshot(call);
    options.dry_run = cn_py_switch(call, "dry_run");
    cenote_rollback_result result = CENOTE_ROLLBACK_RESULT_INIT;
    struct ArrowArrayStream discarded;
    CN_PY_RUN(call, cenote_table_rollback(table, &options, &result, &discarded, &call->error));
    return Py_BuildValue("NLK", cn_py_from_stream(call, &discarded), (long long)result.snapshot_id,
                         (count)result.dropped_tags);
}

static PyObject *table_restore(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    int64_t snapshot_id = cn_py_snapshot(call, "snapshot");
    const char *tag = cn_py_text(call, "tag");
    cenote_write_options options = cn_py_commit_options(call);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_table_restore(table, snapshot_id, tag, &options, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *table_set_consumer(cn_py_call *call) {
    cenote_table *table = cn_py_table_in_catalog(call);
    const char *name = cn_py_text(call, "name");
    int64_t next_snapshot_id = cn_py_snapshot(call, "next_snapshot");
    CN_PY_RUN(call, cenote_table_set_consumer(table, name, next_snapshot_id, &call->error));
    Py_RETURN_NONE;
}

const cn_py_function cn_py_history_functions[] = {
    CN_PY_FUNCTION(table_alter),         CN_PY_FUNCTION(table_create_tag),
    CN_PY_FUNCTION(table_drop_tag),      CN_PY_FUNCTION(table_list_tags),
    CN_PY_FUNCTION(table_create_branch), CN_PY_FUNCTION(table_rename_branch),
    CN_PY_FUNCTION(table_drop_branch),   CN_PY_FUNCTION(table_list_branches),
    CN_PY_FUNCTION(table_fast_forward),  CN_PY_FUNCTION(table_rollback),
    CN_PY_FUNCTION(table_restore),       CN_PY_FUNCTION(table_set_consumer),
    CN_PY_FUNCTION(table_drop_consumer), CN_PY_FUNCTION(table_list_consumers),
    CN_PY_FUNCTION(table_log),           {0},
};
