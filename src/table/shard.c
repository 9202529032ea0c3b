/* shard.c: rows are converted as a writer would convert them, since a hash depends on the column's type.
 * I1. The shard of a row depends only on its partition, its key and the snapshot, so every machine agrees on it. */
#include "table/shard.h"

#include "base/map.h"
#include "base/monitor.h"
#include "meta/manifest.h"
#include "meta/refusals.h"
#include "table/assigner.h"
#include "table/input.h"

typedef struct {
    size_t first_shard; /* that of bucket 0 */
    cn_assigner assigner;
} partition;

typedef struct {
    cn_table *table;
    cn_table_config config; /* the table's, except that it reads no row kinds, which could drop rows */
    cenote_monitor *monitor;
    size_t shard_count;
    cn_index_entries indexes;
    cn_map partition_rows;
    CN_VEC(partition) partitions; /* numbered as in `partition_rows` */
    cn_arena arena;
} sharder;

static void sharder_release(void *state) {
    sharder *self = state;
    if (!self) return;
    for (size_t i = 0; i < self->partitions.count; i++) cn_assigner_clear(&self->partitions.items[i].assigner);
    free(self->partitions.items);
    cn_map_clear(&self->partition_rows);
    cn_arena_clear(&self->arena);
    cn_monitor_release(self->monitor);
    cn_table_release(self->table);
    free(self);
}

typedef sharder *sharder_ref;
static void sharder_ref_clear(sharder_ref *self) { sharder_release(*self); }

static cenote_status find_partition(sharder *self, cn_bytes row, partition **out, cenote_error *err) {
    size_t number;
    bool added;
    CN_TRY(cn_map_add(&self->partition_rows, row, &number, &added, err));
    if (added) CN_TRY(CN_VEC_PUSH(&self->partitions, (partition){0}, err));
    *out = &self->partitions.items[number];
    if (!added) return CENOTE_OK;
    (*out)->first_shard = cn_shard_of(row, 0, self->shard_count);
    for (size_t i = 0; i < self->indexes.count; i++) {
        const cn_index_entry *entry = &self->indexes.items[i];
        if (cn_bytes_equal(entry->partition, row) && strcmp(entry->type, CN_INDEX_HASH) == 0)
            CN_TRY(cn_assigner_load(&(*out)->assigner, &self->table->site, &self->config, entry, err));
    }
    return CENOTE_OK;
}

/* `place` is a fixed bucket, or a key's hash. */
static size_t bucket_of(const sharder *self, const partition *in, int32_t place) {
    if (self->config.bucket_mode == CN_BUCKETS_FIXED) return (size_t)place;
    int32_t known = cn_assigner_find(&in->assigner, place);
    return known >= 0 ? (size_t)known
                      : cn_share_of_new_key(place, self->shard_count, (size_t)self->config.dynamic_max_buckets);
}

static cenote_status fill_shards(sharder *self, const cn_batch *records, int32_t *out, cenote_error *err) {
    const cn_table_config *config = &self->config;
    const cenote_context *context = self->table->site.context;
    if (config->bucket_mode == CN_BUCKETS_FIXED)
        CN_TRY(cn_bucket_of_batch(context, config->bucket_function, &config->bucket_key, records, config->bucket_count,
                                  out, err));
    else
        CN_TRY(cn_row_hash_batch(context, &config->key, records, out, err));
    CN_AUTO(cn_buffer) row = {0};
    partition *in = NULL;
    for (size_t i = 0; i < records->length; i++) {
        if (!in || config->partition.count) {
            row.size = 0;
            cn_row_encode_at(&config->partition, records, i, &row);
            CN_TRY(cn_buffer_check(&row, err));
            CN_TRY(find_partition(self, cn_buffer_bytes(&row), &in, err));
        }
        out[i] = (int32_t)((in->first_shard + bucket_of(self, in, out[i])) % self->shard_count);
    }
    return CENOTE_OK;
}

static cenote_status replace_by_shards(void *state, cn_batch *batch, cenote_error *err) {
    sharder *self = state;
    CN_TRY(cn_monitor_check(self->monitor, err));
    CN_AUTO(cn_batch) records = CN_MOVE(*batch);
    CN_TRY(cn_column_new_struct(records.length, 1, batch, err));
    cn_column *shards = &batch->children[0];
    CN_TRY(cn_column_new_fixed(self->table->site.context, sizeof(int32_t), records.length, shards, err));
    if (self->config.bucket_mode == CN_BUCKETS_FIXED || self->config.bucket_mode == CN_BUCKETS_DYNAMIC)
        return fill_shards(self, &records, shards->values, err);
    memset(shards->values, 0, records.length * sizeof(int32_t));
    return CENOTE_OK;
}

static cenote_status load_indexes(sharder *self, int64_t snapshot_id, cenote_error *err) {
    cn_version version;
    CN_TRY(cn_table_version(self->table, (cn_selector){.snapshot_id = snapshot_id}, &self->arena, &version, err));
    return cn_index_manifest_read(&self->table->site, version.snapshot->index_manifest, &self->arena, &self->indexes,
                                  err);
}

cenote_status cn_shard_rows(cn_table *table, const cenote_write_options *options, int64_t snapshot_id, cn_arena *arena,
                            const cn_type *type, cn_stream *rows, cn_stream **out, cenote_error *err) {
    CN_AUTO(sharder_ref) self = calloc(1, sizeof *self);
    CN_AUTO(cn_stream_ref) input = rows; /* closed first, since it borrows from `self` */
    if (!self) return cn_fail(err, CENOTE_NO_MEMORY, "out of memory");
    *self = (sharder){.table = cn_table_retain(table),
                      .config = table->config,
                      .monitor = cn_monitor_retain(options->monitor),
                      .shard_count = CN_MAX(options->shard_count, 1),
                      .arena = CN_MOVE(*arena)};
    self->config.row_kind_column = -1;
    CN_TRY(cn_features_check(&table->config, CN_ACCESS_WRITE, err));
    if (snapshot_id && options->mode == CENOTE_APPEND && table->config.bucket_mode == CN_BUCKETS_DYNAMIC)
        CN_TRY(load_indexes(self, snapshot_id, err));
    cenote_write_options matching = {.fill_missing = options->fill_missing,
                                     .ignore_extra = options->ignore_extra || options->row_kind_column};
    CN_TRY(cn_table_input_open(table->site.context, &self->config, &matching, type, CN_MOVE(input), &input, err));
    return cn_stream_transform(CN_MOVE(input), (cn_transform){replace_by_shards, sharder_release, CN_MOVE(self)}, out,
                               err);
}
