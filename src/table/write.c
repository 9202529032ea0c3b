/* write.c: buffers records up to `write-buffer-size`, flushes them, and describes the files for a commit.
 * I1. Until the files are handed over or a snapshot may name them, closing the writer deletes them all.
 * I2. A table with neither partitions, buckets nor keys needs no buffer: its batches go straight to the file. */
#include "table/write.h"

#include "base/monitor.h"
#include "meta/manifest.h"
#include "meta/refusals.h"
#include "table/flush.h"
#include "table/input.h"
#include "table/staged.h"
#include "table/staged_files.h"

/* What a buffered row costs beyond its values: its route, and its share of a flush's sort. */
#define ROW_OVERHEAD_BYTES 16
#define KEYED_ROW_OVERHEAD_BYTES 48
#define COLUMN_OVERHEAD_BYTES 512
/* The latest snapshot may expire while it is being read. */
#define BASE_ATTEMPTS 8

struct cn_table_writer {
    cn_table *table;
    cenote_write_options options;
    cn_commit_spec commit;
    cn_file_target target;
    cn_routes routes;
    CN_VEC(cn_batch) buffer;
    uint64_t buffer_bytes, row_count;
    CN_VEC(cn_message) messages; /* one for each bucket met, once the writer has finished */
    bool finished, keep_files;
    cn_arena arena;
};

/* An unaware append table has no sequence numbers or bucket counts to continue, and an overwrite starts afresh. */
static bool needs_base(const cn_table_writer *self) {
    return self->commit.overwrite == CN_OVERWRITE_NONE && self->table->config.bucket_mode != CN_BUCKETS_UNAWARE;
}

static cenote_status load_base(cn_table_writer *self, cenote_error *err) {
    const cn_table *table = self->table;
    if (!needs_base(self)) return CENOTE_OK;
    const cn_snapshot *base;
    CN_TRY(table->ledger->latest(table->ledger, NULL, &self->arena, &base, err));
    if (!base) return CENOTE_OK;
    CN_TRY(cn_snapshot_manifests(&table->site, base, &self->arena, &self->routes.base_manifests, err));
    self->commit.base = base;
    self->commit.base_manifests = &self->routes.base_manifests;
    if (table->config.bucket_mode == CN_BUCKETS_FIXED) return CENOTE_OK;
    return cn_index_manifest_read(&table->site, base->index_manifest, &self->arena, &self->routes.base_indexes, err);
}

cenote_status cn_table_writer_open(cn_table *table, const cenote_write_options *options, cn_table_writer **out,
                                   cenote_error *err) {
    CN_TRY(cn_features_check(&table->config, CN_ACCESS_WRITE, err));
    CN_AUTO(cn_table_writer_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->table = cn_table_retain(table);
    self->options = (cenote_write_options){.fill_missing = options->fill_missing,
                                           .ignore_extra = options->ignore_extra,
                                           .dry_run = options->dry_run,
                                           .monitor = cn_monitor_retain(options->monitor)};
    if (options->row_kind_column)
        CN_SET(self->options.row_kind_column, cn_arena_text(&self->arena, options->row_kind_column), err);
    CN_TRY(cn_commit_spec_of(&table->config, options, &self->arena, &self->commit, err));
    CN_TRY(cn_key_index_check_write(&table->config, self->commit.overwrite, err));
    CN_TRY(cn_file_target_init(&table->site, &table->config, options->dry_run != 0, &self->target, err));
    self->target.keeps_input = table->config.changelog_producer == CN_PRODUCER_INPUT && options->mode == CENOTE_APPEND;
    self->routes.target = &self->target;
    self->routes.shard = options->shard;
    self->routes.shard_count = options->shard_count;
    self->routes.allowed = self->commit.partitions;
    if (!options->dry_run) cn_store_prepare_create(table->site.store, table->site.root);
    cenote_status status = CENOTE_NOT_FOUND;
    for (int attempt = 0; attempt < BASE_ATTEMPTS && status == CENOTE_NOT_FOUND; attempt++)
        status = load_base(self, err);
    CN_TRY(status);
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

static void empty_buffer(cn_table_writer *self) {
    while (self->buffer.count) cn_batch_clear(&self->buffer.items[--self->buffer.count]);
    self->buffer_bytes = 0;
}

static cenote_status flush(cn_table_writer *self, bool last, cenote_error *err) {
    CN_TRY(cn_flush(&self->routes, self->buffer.items, self->buffer.count, last, self->options.monitor, err));
    empty_buffer(self);
    return CENOTE_OK;
}

/* Takes the batch. */
static cenote_status accept(cn_table_writer *self, cn_batch *records, cenote_error *err) {
    const cn_table_config *config = &self->table->config;
    if (config->bucket_mode == CN_BUCKETS_UNAWARE && !config->partition.count) {
        cn_bucket_route *bucket;
        CN_TRY(cn_routes_only_bucket(&self->routes, &bucket, err));
        return cn_rolling_writer_write(&bucket->files, records, err);
    }
    CN_TRY(cn_routes_add(&self->routes, records, (uint32_t)self->buffer.count, err));
    self->buffer_bytes += cn_column_size_bytes(records) + records->child_count * COLUMN_OVERHEAD_BYTES +
                          records->length * (cn_table_has_key(config) ? KEYED_ROW_OVERHEAD_BYTES : ROW_OVERHEAD_BYTES);
    CN_TRY(CN_VEC_PUSH(&self->buffer, CN_MOVE(*records), err));
    return self->buffer_bytes >= (uint64_t)config->write_buffer_size_bytes ? flush(self, false, err) : CENOTE_OK;
}

cenote_status cn_table_writer_write(cn_table_writer *self, const cn_type *type, cn_stream *rows, cenote_error *err) {
    CN_ASSERT(!self->finished);
    const cn_table_config *config = &self->table->config;
    self->routes.may_lose_base =
        cn_table_has_key(config) && config->bucket_mode != CN_BUCKETS_CROSS_PARTITION && !self->routes.shard_count;
    CN_AUTO(cn_stream_ref) input = NULL;
    CN_TRY(
        cn_table_input_open(self->table->site.context, &self->table->config, &self->options, type, rows, &input, err));
    for (;;) {
        CN_AUTO(cn_batch) records = {0};
        CN_TRY(cn_stream_next(input, &records, err));
        if (!records.length) return CENOTE_OK;
        self->row_count += records.length;
        CN_TRY(accept(self, &records, err));
        CN_TRY(cn_monitor_report(self->options.monitor, (cenote_progress){"writing", self->row_count, 0, 0}, err));
    }
}

cenote_status cn_table_writer_add(cn_table_writer *self, cn_batch *records, cenote_error *err) {
    CN_AUTO(cn_batch) taken = CN_MOVE(*records);
    self->row_count += taken.length;
    return taken.length ? accept(self, &taken, err) : CENOTE_OK;
}

cenote_status cn_table_writer_copy(cn_table_writer *self, cn_stream *stored, cenote_error *err) {
    CN_AUTO(cn_stream_ref) taken = stored;
    for (;;) {
        CN_AUTO(cn_batch) records = {0};
        CN_TRY(cn_stream_next(taken, &records, err));
        if (!records.length) return CENOTE_OK;
        if (cn_table_has_key(&self->table->config)) {
            cn_column *sequence_numbers = &records.children[--records.child_count - 1];
            cn_column_clear(sequence_numbers);
            *sequence_numbers = CN_MOVE(sequence_numbers[1]);
        }
        CN_TRY(accept(self, &records, err));
    }
}

static cn_message message_of(const cn_table_writer *self, const cn_bucket_route *bucket) {
    return (cn_message){.partition = bucket->partition,
                        .bucket = bucket->number,
                        .total_buckets = self->table->config.bucket_count,
                        .new_files = cn_rolling_writer_files(&bucket->files),
                        .changelog_files = cn_rolling_writer_files(&bucket->changelog),
                        .base_snapshot_id = self->commit.base ? self->commit.base->id : 0,
                        .base_list_name = self->commit.base ? self->commit.base->base_list.name : NULL,
                        .base_run_count = bucket->level_zero_count + __builtin_popcountll(bucket->higher_levels)};
}

static cenote_status add_hash_index(cn_table_writer *self, const cn_assigner *assigner, cn_message *message,
                                    cenote_error *err) {
    if (self->options.dry_run || (size_t)message->bucket >= assigner->buckets.count) return CENOTE_OK;
    const cn_bucket_hashes *bucket = &assigner->buckets.items[message->bucket];
    if (!bucket->changed) return CENOTE_OK;
    CN_NEW(message->new_indexes.items, &self->arena, 1, err);
    CN_TRY(cn_hash_index_write(&self->table->site, &self->table->config, &self->target.namer, message->partition,
                               message->bucket, bucket->hashes.items, bucket->hashes.count, &self->arena,
                               message->new_indexes.items, err));
    message->new_indexes.count = 1;
    return CENOTE_OK;
}

static cenote_status describe_partition(cn_table_writer *self, const cn_partition_route *partition, cenote_error *err) {
    cn_index_entries base_indexes = partition->base_indexes;
    for (size_t b = 0; b < partition->buckets.count; b++) {
        const cn_bucket_route *bucket = partition->buckets.items[b];
        if (!bucket || !bucket->files.files.count) continue;
        CN_TRY(CN_VEC_PUSH(&self->messages, message_of(self, bucket), err));
        cn_message *message = &self->messages.items[self->messages.count - 1];
        message->base_indexes = CN_MOVE(base_indexes);
        CN_TRY(add_hash_index(self, &partition->assigner, message, err));
    }
    return CENOTE_OK;
}

cenote_status cn_table_writer_finish(cn_table_writer *self, cn_messages *out, cenote_error *err) {
    if (!self->finished) {
        CN_TRY(flush(self, true, err));
        for (size_t p = 0; p < self->routes.partitions.count; p++)
            CN_TRY(describe_partition(self, self->routes.partitions.items[p], err));
        self->finished = true;
    }
    *out = (cn_messages){self->messages.items, self->messages.count};
    return CENOTE_OK;
}

cenote_status cn_table_writer_prepare(cn_table_writer *self, cn_buffer *out, cenote_error *err) {
    cn_ledger *ledger = self->table->ledger;
    cn_messages messages;
    const cn_snapshot *latest = NULL;
    CN_TRY(cn_table_writer_finish(self, &messages, err));
    if (!needs_base(self)) CN_TRY(ledger->latest(ledger, NULL, &self->arena, &latest, err));
    for (size_t i = 0; latest && i < messages.count; i++) messages.items[i].base_snapshot_id = latest->id;
    CN_TRY(cn_messages_serialize(messages, out, err));
    cn_table_writer_hand_over(self);
    return CENOTE_OK;
}

cenote_status cn_table_writer_export(cn_table_writer *self, cn_arena *arena, cn_messages *out, cenote_error *err) {
    CN_AUTO(cn_buffer) bytes = {0};
    cn_messages messages;
    CN_TRY(cn_table_writer_finish(self, &messages, err));
    CN_TRY(cn_messages_serialize(messages, &bytes, err));
    CN_TRY(cn_messages_parse(cn_buffer_bytes(&bytes), arena, out, err));
    cn_table_writer_hand_over(self);
    return CENOTE_OK;
}

void cn_table_writer_number(cn_table_writer *self, int64_t identifier) {
    self->commit.identifier = identifier;
    self->commit.is_streamed = true;
}

void cn_table_writer_hand_over(cn_table_writer *self) { self->keep_files = self->finished; }

cenote_status cn_table_writer_commit(cn_table_writer *self, cn_commit_result *result, cenote_error *err) {
    *result = (cn_commit_result){0};
    CN_TRY(cn_table_writer_finish(self, &self->commit.messages, err));
    CN_TRY(cn_monitor_report(self->options.monitor, (cenote_progress){"committing", self->row_count, 0, 0}, err));
    if (self->routes.lost_base) self->commit.base = NULL;
    self->commit.fresh_files = self->commit.is_staged = true;
    cenote_status status = cn_staged_commit(self->table, &self->commit, result, err);
    self->keep_files |= result->files_in_use;
    return status;
}

static void abort_files(cn_table_writer *self) {
    cn_staged_discard(self->table, (cn_messages){self->messages.items, self->messages.count}, NULL, 0);
    for (size_t p = 0; !self->finished && p < self->routes.partitions.count; p++) {
        const cn_partition_route *partition = self->routes.partitions.items[p];
        for (size_t b = 0; b < partition->buckets.count; b++) {
            cn_bucket_route *bucket = partition->buckets.items[b];
            if (!bucket || !(bucket->files.current.name || bucket->changelog.current.name)) continue;
            cn_rolling_writer_drop_current(&bucket->changelog);
            cn_rolling_writer_drop_current(&bucket->files);
            cn_message message = message_of(self, bucket);
            cn_staged_discard(self->table, (cn_messages){&message, 1}, NULL, 0);
        }
    }
}

void cn_table_writer_close(cn_table_writer *self) {
    if (!self) return;
    if (!self->keep_files && !self->options.dry_run) abort_files(self);
    empty_buffer(self);
    free(self->buffer.items);
    free(self->messages.items);
    cn_routes_clear(&self->routes);
    cn_arena_clear(&self->arena);
    cn_monitor_release(self->options.monitor);
    cn_table_release(self->table);
    free(self);
}
