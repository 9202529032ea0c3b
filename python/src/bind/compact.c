/* compact.c: binds cenote/compact.h. */
#include "functions.h"

static cenote_compact_options compact_options(cn_py_call *call) {
    cenote_compact_options options = CENOTE_COMPACT_OPTIONS_INIT;
    options.full = cn_py_switch(call, "full");
    options.partition = cn_py_options(call, "partition");
    options.dry_run = cn_py_switch(call, "dry_run");
    options.shard = cn_py_count(call, "shard", NULL);
    options.shard_count = cn_py_count(call, "shard_count", NULL);
    options.monitor = cn_py_monitor(call);
    return options;
}

static PyObject *table_compact(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_compact_options options = compact_options(call);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_table_compact(table, &options, &result, &call->error));
    return cn_py_from_commit(&result);
}

static PyObject *table_prepare_compaction(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_compact_options options = compact_options(call);
    cenote_bytes message;
    CN_PY_RUN(call, cenote_table_prepare_compaction(table, &options, &message, &call->error));
    return cn_py_from_message(message);
}

static PyObject *table_rescale(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    uint64_t given = cn_py_count(call, "buckets", NULL);
    int32_t buckets = given > INT32_MAX ? INT32_MAX : (int32_t)given; /* which the library refuses too */
    cenote_compact_options options = compact_options(call);
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    CN_PY_RUN(call, cenote_table_rescale(table, buckets, &options, &result, &call->error));
    return cn_py_from_commit(&result);
}

const cn_py_function cn_py_compact_functions[] = {
    CN_PY_FUNCTION(table_compact), CN_PY_FUNCTION(table_prepare_compaction), CN_PY_FUNCTION(table_rescale), {0}};
