/* partitions.c: the public functions of rest.h about a table's partitions. */
#include "api/history.h"
#include "api/remote.h"
#include "column/lookup.h"
#include "column/value_text.h"
#include "meta/manifest.h"
#include "meta/refusals.h"
#include "table/plain/layout.h"

static cenote_status count_from_files(const cn_table *table, cn_arena *arena, cn_partitions *out, cenote_error *err) {
    if (cn_schema_is_plain(&table->schema)) return cn_plain_count_partitions(table, arena, out, err);
    const cn_snapshot *latest;
    cn_manifests manifests;
    cn_manifest_entries entries;
    CN_TRY(table->ledger->latest(table->ledger, NULL, arena, &latest, err));
    CN_TRY(cn_snapshot_manifests(&table->site, latest, arena, &manifests, err));
    CN_TRY(cn_live_entries(&table->site, manifests, &(cn_entry_filter){.drop_stats = true}, arena, &entries, err));
    return cn_partition_totals(&table->config, entries, arena, out, err);
}

/* A server that keeps no list answers 501. Only a catalog-managed format table has nothing to fall back on. */
static cenote_status find_partitions(const cn_subject *subject, cn_arena *arena, cn_partitions *out,
                                     cenote_error *err) {
    const cn_table *table = subject->table;
    const cn_history_ops *history = subject->catalog->ops->history;
    if (table->ledger->list_partitions) return table->ledger->list_partitions(table->ledger, arena, out, err);
    bool asks = history->list_partitions && table->ledger->on_server && !cn_schema_is_plain(&table->schema);
    cenote_status status = asks ? history->list_partitions(subject, arena, out, err) : CENOTE_UNSUPPORTED;
    return status == CENOTE_UNSUPPORTED ? count_from_files(table, arena, out, err) : status;
}

typedef struct {
    const char *name;
    const cn_partition *partition;
} named_partition;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const named_partition *)a)->name, ((const named_partition *)b)->name);
}

static cenote_status add_rows(const cn_table_config *config, cn_partitions partitions, cn_rows *rows,
                              cenote_error *err) {
    named_partition *sorted;
    CN_NEW(sorted, &rows->arena, partitions.count, err);
    for (size_t i = 0; i < partitions.count; i++) {
        CN_AUTO(cn_buffer) name = {0};
        sorted[i].partition = &partitions.items[i];
        CN_TRY(cn_partition_name(config, &partitions.items[i].spec, false, &name, err));
        CN_SET(sorted[i].name, cn_arena_text(&rows->arena, cn_buffer_text(&name)), err);
    }
    qsort(sorted, partitions.count, sizeof *sorted, compare_names);
    for (size_t i = 0; i < partitions.count; i++) {
        const cn_partition *partition = sorted[i].partition;
        CN_TRY(CN_ROWS_ADD(rows, err, cn_value_text(sorted[i].name), cn_value_optional(partition->record_count),
                           cn_value_optional(partition->size_bytes), cn_value_optional(partition->file_count),
                           cn_value_optional(partition->last_creation_ms), cn_value_int(partition->done)));
    }
    return CENOTE_OK;
}

cenote_status cenote_table_list_partitions(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, table, out);
    CN_AUTO(cn_rows) rows = {0};
    cn_subject subject;
    cn_partitions partitions = {0};
    CN_TRY(cn_api_subject(table, &subject, err));
    CN_TRY(
        cn_rows_init(table->catalog->context,
                     "`partition` STRING NOT NULL, record_count BIGINT, file_size_in_bytes BIGINT, file_count BIGINT, "
                     "last_update_time TIMESTAMP(3) WITH LOCAL TIME ZONE, done BOOLEAN NOT NULL",
                     &rows, err));
    if (table->table->config.partition.count) CN_TRY(find_partitions(&subject, &rows.arena, &partitions, err));
    CN_TRY(add_rows(&table->table->config, partitions, &rows, err));
    return cn_api_export_rows(&rows, out, err);
}

/* One partition as a caller names it, and the catalog that it is for. */
typedef struct {
    cn_subject subject;
    cn_partition partition;
    cn_arena arena;
} partition_change;

static void partition_change_clear(partition_change *self) { cn_arena_clear(&self->arena); }

/* Values are sent as they are given, since they name a directory that some other writer may have spelled. */
static cenote_status begin_change(cenote_table *table, const cenote_option *values, partition_change *out,
                                  cenote_error *err) {
    const cn_table_config *config = &table->table->config;
    CN_TRY(cn_api_check_remote(table->catalog, "registered partitions", err));
    CN_TRY(cn_api_subject(table, &out->subject, err));
    if (!config->partition.count) return cn_fail(err, CENOTE_INVALID, "the table has no partitions");
    for (; values->key; values++) {
        size_t column;
        cn_value unused;
        const char *text = values->value ? values->value : config->default_partition_name;
        CN_TRY(cn_column_lookup(config->partition.type, values->key, &column, err));
        CN_TRY(cn_plain_partition_value(config, column, text, &unused, err));
        CN_TRY(cn_options_set(&out->partition.spec, &out->arena, values->key, text, err));
    }
    if (out->partition.spec.count == config->partition.count) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "give a value for each of the %zu partition columns", config->partition.count);
}

cenote_status cenote_table_register_partition(cenote_table *table, const cenote_option *partition, uint64_t flags,
                                              cenote_error *err) {
    CN_REQUIRE(err, table, partition);
    CN_AUTO(partition_change) change = {0};
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING, err));
    CN_TRY(begin_change(table, partition, &change, err));
    return cn_api_history(table)->create_partitions(&change.subject, (cn_partitions){&change.partition, 1}, flags, err);
}

cenote_status cenote_table_unregister_partition(cenote_table *table, const cenote_option *partition, uint64_t flags,
                                                cenote_error *err) {
    CN_REQUIRE(err, table, partition);
    CN_AUTO(partition_change) change = {0};
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS, err));
    CN_TRY(begin_change(table, partition, &change, err));
    return cn_api_history(table)->drop_partitions(&change.subject, (cn_partitions){&change.partition, 1}, flags, err);
}

cenote_status cenote_table_mark_partition_done(cenote_table *table, const cenote_option *partition, cenote_error *err) {
    CN_REQUIRE(err, table, partition);
    CN_AUTO(partition_change) change = {0};
    CN_TRY(begin_change(table, partition, &change, err));
    return cn_api_history(table)->mark_partitions_done(&change.subject, (cn_partitions){&change.partition, 1}, err);
}
