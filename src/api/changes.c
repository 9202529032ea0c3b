/* changes.c: the public functions that delete and update rows, and that read changes. */
#include "api/commit.h"
#include "api/history.h"
#include "column/arrow.h"
#include "history/upkeep/upkeep.h"
#include "table/changes/feed.h"
#include "table/edit/rows.h"
#include "table/read.h"

static cenote_status change_rows(cenote_table *table, const char *assignments, const char *where,
                                 const cenote_write_options *options, cenote_commit_result *result, cenote_error *err) {
    cenote_write_options given;
    cn_commit_result done;
    CN_TRY(cn_api_check_commit_result(result, err));
    CN_TRY(cn_api_read_write_options(table, options, &given, err));
    if (cn_schema_is_plain(&table->table->schema))
        return cn_fail(err, CENOTE_UNSUPPORTED, "the rows of a format table cannot be %s; overwrite it or a partition",
                       assignments ? "updated" : "deleted");
    cenote_error failure = {0};
    /* Rows are copied, so this takes the latest schema, and starts again if a conflict comes with a newer one. */
    for (int64_t tried_schema_id = -1;;) {
        CN_AUTO(cn_api_table_ref) latest = NULL;
        CN_TRY(cn_api_reopen_same(table, &latest, err));
        if (latest->table->schema.id == tried_schema_id) return cn_error_forward(&failure, err);
        tried_schema_id = latest->table->schema.id;
        cenote_status status = cn_table_change_rows(latest->table, assignments, where, &given, &done, &failure);
        if (status == CENOTE_CONFLICT) continue;
        if (status != CENOTE_OK) return cn_error_forward(&failure, err);
        cn_upkeep_after_commit(latest->table, &done);
        return cn_api_report_commit(&done, result, err);
    }
}

cenote_status cenote_table_delete(cenote_table *table, const char *where, const cenote_write_options *options,
                                  cenote_commit_result *result, cenote_error *err) {
    CN_REQUIRE(err, table, where);
    return change_rows(table, NULL, where, options, result, err);
}

cenote_status cenote_table_update(cenote_table *table, const char *assignments, const char *where,
                                  const cenote_write_options *options, cenote_commit_result *result,
                                  cenote_error *err) {
    CN_REQUIRE(err, table, assignments, where);
    return change_rows(table, assignments, where, options, result, err);
}

typedef struct {
    cenote_table *table;
    char name[];
} consumer;

static cenote_status consumer_advance(void *state, int64_t next_id, cenote_error *err) {
    const consumer *self = state;
    return cenote_table_set_consumer(self->table, self->name, next_id, err);
}

static void consumer_release(void *state) {
    cenote_table_close(((consumer *)state)->table);
    free(state);
}

static cenote_status listen_as(cenote_table *table, const char *name, cn_feed_listener *out, cenote_error *err) {
    consumer *self;
    CN_SET(self, malloc(sizeof *self + strlen(name) + 1), err);
    self->table = cn_api_retain_table(table);
    memcpy(self->name, name, strlen(name) + 1);
    *out = (cn_feed_listener){consumer_advance, consumer_release, self};
    return CENOTE_OK;
}

/* 0 if there is no such consumer. */
static cenote_status find_position(const cenote_table *table, const cn_subject *subject, const char *name,
                                   cn_arena *arena, int64_t *out, cenote_error *err) {
    cn_consumers consumers;
    CN_TRY(cn_site_check_name("consumer", name, err));
    CN_TRY(cn_api_history(table)->list_consumers(subject, arena, &consumers, err));
    for (size_t i = 0; i < consumers.count; i++)
        if (strcmp(consumers.items[i].name, name) == 0) *out = CN_MAX(consumers.items[i].next_snapshot_id, 1);
    return CENOTE_OK;
}

cenote_status cenote_table_changes(cenote_table *table, const cenote_changes_options *options,
                                   struct ArrowArrayStream *out, int64_t *last_snapshot_id, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_arena) arena = {0};
    cenote_changes_options given;
    cn_subject subject;
    cn_change_range range;
    int64_t position = 0;
    CN_TRY(cn_sized_struct_read(options, "cenote_changes_options", &given, sizeof given, err));
    CN_TRY(cn_api_subject(table, &subject, err));
    if (given.advance_consumer && !given.consumer)
        return cn_fail(err, CENOTE_INVALID, "`advance_consumer` needs a consumer");
    if (given.consumer) CN_TRY(find_position(table, &subject, given.consumer, &arena, &position, err));
    CN_TRY(cn_api_suggest(cn_change_range_resolve(table->table, &given, position, &arena, &range, err), table, err));

    cn_scan_spec spec = {.columns = given.columns,
                         .pinned = true,
                         .levels = cn_feed_levels(&table->table->config, &range),
                         .kinds = CN_KINDS_AUDIT_LOG,
                         .batch_rows = given.batch_rows,
                         .monitor = given.monitor};
    CN_AUTO(cn_scan_ref) scan = NULL;
    if (given.where) CN_TRY(cn_expression_parse(given.where, &arena, &spec.filter, err));
    CN_TRY(cn_scan_open(table->table, &spec, &scan, err));
    /* No position stands for "the rows of a snapshot", so a reader that starts with those is saved after them. */
    if (given.consumer && !position && !range.before)
        CN_TRY(cenote_table_set_consumer(table, given.consumer, range.first_id, err));

    cn_feed_listener listener = {0};
    cn_stream *rows;
    if (given.advance_consumer) CN_TRY(listen_as(table, given.consumer, &listener, err));
    CN_TRY(cn_feed_open(scan, &range, listener, &rows, err));
    CN_TRY(cn_scan_present(scan, rows, &rows, err));
    if (last_snapshot_id) *last_snapshot_id = range.last_id == INT64_MAX ? 0 : range.last_id;
    return cn_arrow_export_stream(table->catalog->context, scan->type, rows, out, err);
}
