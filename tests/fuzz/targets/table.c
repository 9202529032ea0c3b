/* table.c: a whole table through the public API, for files that parse but contradict each other. The input is its
 * files, each as "\n==> ", its path, a line end and its content. */
#include "api/table.h"
#include "cenote/cenote.h"
#include "fuzz.h"

#define FILE_MARK "\n==> "
enum { MAX_BATCHES = 8 };

static cenote_status drain(struct ArrowArrayStream *stream, cenote_error *err) {
    cenote_status status = CENOTE_OK;
    for (int count = 0; count < MAX_BATCHES; count++) {
        struct ArrowArray batch = {0};
        int code = stream->get_next(stream, &batch);
        if (code) status = cenote_stream_error(stream, code, err);
        if (code || !batch.release) break;
        batch.release(&batch);
    }
    stream->release(stream);
    return status;
}

static cenote_status read_table(cenote_table *table, const char *where, cenote_error *err) {
    struct ArrowArrayStream rows;
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.where = where;
    CN_TRY(cenote_table_read(table, &options, &rows, err));
    return drain(&rows, err);
}

static cenote_status read_system_table(cenote_table *table, const char *name, cenote_error *err) {
    CN_AUTO(cn_api_table_ref) system = NULL;
    CN_TRY(cenote_table_open_system(table, name, &system, err));
    return read_table(system, NULL, err);
}

static cenote_status use(cenote_table *table, size_t choice, cenote_error *err) {
    struct ArrowArrayStream rows;
    cenote_compact_options compaction = CENOTE_COMPACT_OPTIONS_INIT;
    compaction.full = 1;
    switch (choice) {
    case 0: return read_table(table, NULL, err);
    case 1: return read_table(table, "i = 3 OR s > 'word 1'", err);
    case 2: return read_system_table(table, "files", err);
    case 3: return read_system_table(table, "partitions", err);
    case 4: CN_TRY(cenote_table_describe(table, &rows, err)); return drain(&rows, err);
    case 5: return cenote_table_update(table, "l = 1", "i < 3", NULL, NULL, err);
    case 6: return cenote_table_compact(table, &compaction, NULL, err);
    default: return cenote_table_verify(table, NULL, NULL, NULL, err);
    }
}

/* The first byte chooses what is done with the table. */
cenote_status fuzz_table(fuzz_trial *trial) {
    size_t choice = fuzz_choose(trial, 8);
    fuzz_take_until(trial, FILE_MARK);
    while (trial->input.size) {
        const char *path = cn_arena_printf(&trial->arena, "/t/%s", fuzz_copy(trial, fuzz_take_until(trial, "\n")));
        CN_TRY(cn_store_put(trial->store, path, fuzz_take_until(trial, FILE_MARK), CN_PUT_FRESH, trial->err));
    }
    CN_AUTO(cn_api_table_ref) table = NULL;
    cenote_open_options options = CENOTE_OPEN_OPTIONS_INIT;
    options.store = trial->store;
    CN_TRY(cenote_table_open(trial->context, "/t", &options, &table, trial->err));
    return use(table, choice, trial->err);
}
