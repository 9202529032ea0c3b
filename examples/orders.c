/* orders.c: creates a table with a primary key, upserts CSV files into it, and adds up a column.
 *
 *     cc orders.c $(pkg-config --cflags --libs cenote) -o orders
 *     ./orders lake/orders monday.csv tuesday.csv      (with the columns id, customer, cents) */
#include <cenote/cenote.h>

#include <inttypes.h>
#include <stdio.h>

static cenote_status create(cenote_context *context, const char *location, cenote_table **table, cenote_error *err) {
    cenote_table_definition definition = CENOTE_TABLE_DEFINITION_INIT;
    definition.columns = "id BIGINT, customer STRING, cents BIGINT";
    definition.primary_key = (const char *const[]){"id", NULL};
    return cenote_table_create(context, location, NULL, &definition, CENOTE_IF_MISSING, table, err);
}

/* Any ArrowArrayStream can be written; this one comes from a file. */
static cenote_status upsert(cenote_context *context, cenote_table *table, const char *file, cenote_error *err) {
    struct ArrowArrayStream rows;
    cenote_commit_result result = CENOTE_COMMIT_RESULT_INIT;
    cenote_status status = cenote_file_read(context, file, NULL, &rows, err);
    if (status == CENOTE_OK) status = cenote_table_write(table, &rows, NULL, &result, err);
    if (status == CENOTE_OK) printf("snapshot %" PRId64 ": %" PRIu64 " rows\n", result.snapshot_id, result.rows);
    return status;
}

static cenote_status print_total(cenote_table *table, cenote_error *err) {
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = (const char *const[]){"cents", NULL};
    options.where = "cents > 0"; /* so no value is null */
    struct ArrowArrayStream rows;
    cenote_status status = cenote_table_read(table, &options, &rows, err);
    if (status != CENOTE_OK) return status;

    int64_t total = 0;
    struct ArrowArray batch;
    int code;
    while ((code = rows.get_next(&rows, &batch)) == 0 && batch.release) {
        const struct ArrowArray *column = batch.children[0];
        const int64_t *cents = (const int64_t *)column->buffers[1] + column->offset + batch.offset;
        for (int64_t i = 0; i < batch.length; i++) total += cents[i];
        batch.release(&batch);
    }
    status = cenote_stream_error(&rows, code, err);
    rows.release(&rows);
    if (status == CENOTE_OK) printf("total: %" PRId64 " cents\n", total);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: orders TABLE_DIRECTORY FILE...\n", stderr);
        return 2;
    }
    cenote_context *context = NULL;
    cenote_table *table = NULL;
    cenote_error err;
    cenote_status status = cenote_context_open(NULL, &context, &err);
    if (status == CENOTE_OK) status = create(context, argv[1], &table, &err);
    for (int i = 2; status == CENOTE_OK && i < argc; i++) status = upsert(context, table, argv[i], &err);
    if (status == CENOTE_OK) status = print_total(table, &err);
    if (status != CENOTE_OK) fprintf(stderr, "orders: %s%s%s\n", err.context, *err.context ? ": " : "", err.message);
    cenote_table_close(table);
    cenote_context_close(context);
    return status == CENOTE_OK ? 0 : 1;
}
