/* upkeep.c: binds cenote/upkeep.h. Each result is in the order of its class in cenote._upkeep, the listing first. */
#include "functions.h"

typedef unsigned long long count;

static int64_t age_ms(cn_py_call *call) {
    uint64_t is_given, age = cn_py_count(call, "older_than_ms", &is_given);
    return is_given && age == 0 ? CENOTE_ANY_AGE : (int64_t)age;
}

static PyObject *from_result(cn_py_call *call, const cenote_upkeep_result *result, struct ArrowArrayStream *removed) {
    return Py_BuildValue("N(KKKKKKK)", cn_py_from_stream(call, removed), (count)result->tags, (count)result->partitions,
                         (count)result->consumers, (count)result->snapshots, (count)result->changelogs,
                         (count)result->files, (count)result->size_bytes);
}

static PyObject *table_expire(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_expire_options options = CENOTE_EXPIRE_OPTIONS_INIT;
    options.keep = cn_py_count(call, "keep", NULL);
    options.older_than_ms = age_ms(call);
    options.only = cn_py_count(call, "only", NULL);
    options.dry_run = cn_py_switch(call, "dry_run");
    options.monitor = cn_py_monitor(call);
    cenote_upkeep_result result = CENOTE_UPKEEP_RESULT_INIT;
    struct ArrowArrayStream removed;
    CN_PY_RUN(call, cenote_table_expire(table, &options, &result, &removed, &call->error));
    return from_result(call, &result, &removed);
}

static PyObject *table_vacuum(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_vacuum_options options = CENOTE_VACUUM_OPTIONS_INIT;
    options.older_than_ms = age_ms(call);
    options.allow_recent = cn_py_switch(call, "allow_recent");
    options.dry_run = cn_py_switch(call, "dry_run");
    options.monitor = cn_py_monitor(call);
    cenote_upkeep_result result = CENOTE_UPKEEP_RESULT_INIT;
    struct ArrowArrayStream removed;
    CN_PY_RUN(call, cenote_table_vacuum(table, &options, &result, &removed, &call->error));
    return from_result(call, &result, &removed);
}

static PyObject *table_verify(cn_py_call *call) {
    cenote_table *table = cn_py_handle(call, "table", &cn_py_table);
    cenote_verify_options options = CENOTE_VERIFY_OPTIONS_INIT;
    options.deep = cn_py_switch(call, "deep");
    options.repair = cn_py_switch(call, "repair");
    options.monitor = cn_py_monitor(call);
    cenote_verify_result result = CENOTE_VERIFY_RESULT_INIT;
    struct ArrowArrayStream findings;
    CN_PY_RUN(call, cenote_table_verify(table, &options, &result, &findings, &call->error));
    return Py_BuildValue("N(KKKKKKK)", cn_py_from_stream(call, &findings), (count)result.errors, (count)result.warnings,
                         (count)result.repaired, (count)result.snapshots, (count)result.tags, (count)result.files,
                         (count)result.rows);
}

const cn_py_function cn_py_upkeep_functions[] = {
    CN_PY_FUNCTION(table_expire), CN_PY_FUNCTION(table_vacuum), CN_PY_FUNCTION(table_verify), {0}};
