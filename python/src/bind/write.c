/* write.c: binds cenote/write.h. */
#include "functions.h"

cenote_write_options cn_py_commit_options(cn_py_call *call) {
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    options.commit_user = cn_py_text(call, "commit_user");
    options.commit_id = cn_py_number(call, "commit_id");
    options.if_snapshot = cn_py_if_snapshot(call);
    options.dry_run = cn_py_switch(call, "dry_run");
    options.monitor = cn_py_monitor(call);
    return options;
}

cenote_write_options cn_py_write_options(cn_py_call *call) {
    cenote_write_options options = cn_py_commit_options(call);
    options.mode = cn_py_count(call, "mode", NULL);
    options.partition = cn_py_options(call, "partition");
    options.fill_missing = cn_py_switch(call, "fill_missing");
    options.ignore_extra = cn_py_switch(call, "ignore_extra");
    options.row_kind_column = cn_py_text(call, "row_kind_column");
    options.shard = cn_py_count(call, "shard", NULL);
    options.shard_count = cn_py_count(call, "shard_count", NULL);
    return options;
}

static PyObject *writer_open(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_write_options options = cn_py_write_options(call);
    cenote_writer *writer;
    CN_PY_RUN(call, cenote_writer_open(table, &options, &writer, &call->error));
    return cn_py_from_handle(call, &cn_py_writer, writer);
}

static PyObject *writer_write(cn_py_call *call) {
    cenote_writer *writer = cn_py_handle(call, "writer", &cn_py_writer);
    struct ArrowArrayStream *rows = cn_py_rows(call, "rows");
    CN_PY_RUN(call, cenote_writer_write(writer, rows, &call->error));
    Py_RETURN_NONE;
}

static PyObject *writer_commit(cn_py_call *call) {
    cenote_writer *writer = cn_py_handle(call, "writer", &cn_py_writer);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_writer_commit(writer, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *writer_checkpoint(cn_py_call *call) {
    cenote_writer *writer = cn_py_handle(call, "writer", &cn_py_writer);
    int64_t commit_id = cn_py_number(call, "commit_id");
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_writer_checkpoint(writer, commit_id, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *table_last_commit_id(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    const char *user = cn_py_text(call, "commit_user");
    int64_t commit_id;
    CN_PY_RUN(call, cenote_table_last_commit_id(table, user, &commit_id, &call->error));
    return PyLong_FromLongLong(commit_id);
}

static PyObject *writer_prepare(cn_py_call *call) {
    cenote_writer *writer = cn_py_handle(call, "writer", &cn_py_writer);
    cenote_bytes message;
    CN_PY_RUN(call, cenote_writer_prepare(writer, &message, &call->error));
    return cn_py_from_message(message);
}

static PyObject *table_shard(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    struct ArrowArrayStream *rows = cn_py_rows(call, "rows"), shards;
    int64_t snapshot_id = cn_py_number(call, "snapshot");
    cenote_write_options options = cn_py_write_options(call);
    CN_PY_RUN(call, cenote_table_shard(table, rows, snapshot_id, &options, &shards, &call->error));
    return cn_py_from_stream(call, &shards);
}

static PyObject *table_commit(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    size_t count;
    const cenote_bytes *messages = cn_py_list(call, "messages", sizeof *messages, cn_py_read_bytes, &count);
    cenote_write_options options = cn_py_write_options(call);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_table_commit(table, messages, count, &options, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *table_abort(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    size_t count;
    const cenote_bytes *messages = cn_py_list(call, "messages", sizeof *messages, cn_py_read_bytes, &count);
    CN_PY_RUN(call, cenote_table_abort(table, messages, count, &call->error));
    Py_RETURN_NONE;
}

const cn_py_function cn_py_write_functions[] = {
    CN_PY_FUNCTION(writer_open),          CN_PY_FUNCTION(writer_write),
    CN_PY_FUNCTION(writer_commit),        CN_PY_FUNCTION(writer_checkpoint),
    CN_PY_FUNCTION(table_last_commit_id), CN_PY_FUNCTION(writer_prepare),
    CN_PY_FUNCTION(table_shard),          CN_PY_FUNCTION(table_commit),
    CN_PY_FUNCTION(table_abort),          {0},
};
