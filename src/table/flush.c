/* flush.c: sorts, merges and gathers one bucket's rows into its files.
 * I1. In a primary-key table a flush makes one sorted run, with each key once.
 * I2. A flush uses up a sequence number for each row, as Java does, but stamps all its records with the last of them.
 *     Numbers only order versions of one key, and a constant column costs nothing to write, store or read. */
#include "table/flush.h"

#include "base/monitor.h"
#include "base/pool.h"
#include "column/value.h"
#include "merge/versions.h"

/* An append table's files stay open from one flush to the next, so that they reach their target size; but each holds
 * a descriptor or an upload, so only this many do. */
#define MAX_OPEN_FILES 128

typedef struct {
    const cn_table_config *config;
    cenote_context *context;
    cenote_monitor *monitor;
    const cn_batch *batches;
    size_t batch_count, gather_rows;
    cn_merge_spec merge;
    CN_VEC(cn_bucket_route *) buckets; /* the largest first */
    size_t open_limit;
    cn_arena arena;
} flusher;

static void flusher_clear(flusher *self) {
    free(self->buckets.items);
    cn_arena_clear(&self->arena);
}

/* Puts the sequence number between a merged batch's table columns and its kinds. */
static cenote_status stamp(const flusher *self, cn_batch *merged, int64_t sequence, cn_batch *out, cenote_error *err) {
    size_t last = merged->child_count;
    CN_TRY(cn_column_new_struct(merged->length, last + 1, out, err));
    for (size_t i = 0; i < last; i++) out->children[i + 1 < last ? i : last] = CN_MOVE(merged->children[i]);
    return cn_value_repeat(self->context, cn_type_simple(CN_TYPE_BIGINT, false), &(cn_value){.integer = sequence},
                           out->length, &out->children[last - 1], err);
}

/* The `input` producer: the sorted rows, each key's in the order that they are merged in. */
static cenote_status write_changelog(const flusher *self, cn_bucket_route *bucket, const cn_grouped_rows *rows,
                                     cenote_error *err) {
    CN_AUTO(cn_versions) versions = {0};
    CN_TRY(cn_versions_init(&self->merge, rows, &versions, err));
    cn_versions_sort(&versions, rows->refs, rows->ends, rows->count);
    for (size_t done = 0; done < rows->count; done += self->gather_rows) {
        CN_AUTO(cn_batch) gathered = {0};
        CN_AUTO(cn_batch) records = {0};
        CN_TRY(cn_monitor_check(self->monitor, err));
        CN_TRY(cn_batch_gather(self->context, self->batches, self->batch_count, NULL, self->merge.type->field_count,
                               rows->refs + done, CN_MIN(self->gather_rows, rows->count - done), &gathered, err));
        CN_TRY(stamp(self, &gathered, 0, &records, err));
        int64_t *numbers = records.children[records.child_count - 2].values;
        for (size_t i = 0; i < records.length; i++) numbers[i] = bucket->files.next_sequence + (int64_t)(done + i);
        CN_TRY(cn_rolling_writer_write(&bucket->changelog, &records, err));
    }
    return cn_rolling_writer_roll(&bucket->changelog, err);
}

static cenote_status flush_keyed(const flusher *self, cn_bucket_route *bucket, cenote_error *err) {
    CN_AUTO(cn_block_ref) ends = NULL;
    CN_TRY(cn_block_new(self->context, bucket->rows.count, &ends, err));
    cn_merge_cursor cursor = {
        .rows = {self->batches, self->batch_count, bucket->rows.items, ends->data, bucket->rows.count}};
    CN_TRY(cn_sort_rows(self->context, &self->merge.key, &cursor.rows, err));
    if (bucket->files.target->keeps_input) CN_TRY(write_changelog(self, bucket, &cursor.rows, err));
    bucket->files.next_sequence += (int64_t)bucket->rows.count;
    cn_merge_output output = {NULL, self->merge.type->field_count, .batch_rows = self->gather_rows};
    while (cursor.done < cursor.rows.count) {
        CN_AUTO(cn_batch) merged = {0};
        CN_AUTO(cn_batch) records = {0};
        CN_TRY(cn_monitor_check(self->monitor, err));
        CN_TRY(cn_merge_next(self->context, &self->merge, &output, &cursor, &merged, err));
        if (!merged.length) continue;
        CN_TRY(stamp(self, &merged, bucket->files.next_sequence - 1, &records, err));
        CN_TRY(cn_rolling_writer_write(&bucket->files, &records, err));
    }
    return CENOTE_OK;
}

static cenote_status flush_unkeyed(const flusher *self, cn_bucket_route *bucket, cenote_error *err) {
    for (size_t done = 0; done < bucket->rows.count; done += self->gather_rows) {
        CN_AUTO(cn_batch) records = {0};
        CN_TRY(cn_monitor_check(self->monitor, err));
        CN_TRY(cn_batch_gather(self->context, self->batches, self->batch_count, NULL, self->batches->child_count,
                               bucket->rows.items + done, CN_MIN(self->gather_rows, bucket->rows.count - done),
                               &records, err));
        CN_TRY(cn_rolling_writer_write(&bucket->files, &records, err));
    }
    return CENOTE_OK;
}

static cenote_status flush_bucket(void *argument, size_t index, cenote_error *err) {
    const flusher *self = argument;
    cn_bucket_route *bucket = self->buckets.items[index];
    CN_TRY(cn_table_has_key(self->config) ? flush_keyed(self, bucket, err) : flush_unkeyed(self, bucket, err));
    free(CN_MOVE(bucket->rows).items);
    return index < self->open_limit ? cn_rolling_writer_pause(&bucket->files, err)
                                    : cn_rolling_writer_roll(&bucket->files, err);
}

static int compare_sizes(const void *left, const void *right) {
    const cn_bucket_route *a = *(cn_bucket_route *const *)left, *b = *(cn_bucket_route *const *)right;
    int order = CN_COMPARE(b->rows.count, a->rows.count);
    return order ? order : strcmp(a->files.directory, b->files.directory);
}

static cenote_status list_buckets(flusher *self, const cn_routes *routes, cenote_error *err) {
    for (size_t p = 0; p < routes->partitions.count; p++) {
        const cn_partition_route *partition = routes->partitions.items[p];
        for (size_t b = 0; b < partition->buckets.count; b++) {
            cn_bucket_route *bucket = partition->buckets.items[b];
            if (bucket && (bucket->rows.count || bucket->files.writer))
                CN_TRY(CN_VEC_PUSH(&self->buckets, bucket, err));
        }
    }
    if (self->buckets.count) qsort(self->buckets.items, self->buckets.count, sizeof(cn_bucket_route *), compare_sizes);
    return CENOTE_OK;
}

static cenote_status prepare_merging(flusher *self, cenote_error *err) {
    size_t count = self->config->schema->type->field_count, *columns;
    CN_NEW(columns, &self->arena, count, err);
    for (size_t i = 0; i < count; i++) columns[i] = i;
    return cn_merge_spec_init(self->config, columns, count, false, &self->arena, &self->merge, err);
}

cenote_status cn_flush(cn_routes *routes, const cn_batch *batches, size_t batch_count, bool last,
                       cenote_monitor *monitor, cenote_error *err) {
    const cn_table_config *config = routes->target->config;
    CN_AUTO(flusher) self = {.config = config,
                             .context = routes->target->site->context,
                             .monitor = monitor,
                             .batches = batches,
                             .batch_count = batch_count,
                             .gather_rows = cn_gather_step(batches, batch_count, CN_BATCH_ROWS),
                             .open_limit = last || cn_table_has_key(config) ? 0 : MAX_OPEN_FILES};
    CN_TRY(cn_routes_restore(routes, err));
    CN_TRY(list_buckets(&self, routes, err));
    if (cn_table_has_key(config)) CN_TRY(prepare_merging(&self, err));
    return cn_parallel_for(self.context, self.buckets.count, flush_bucket, &self, err);
}
