/* routes.c: a batch is grouped by partition with one stable sort, so a partition is looked up once a batch. */
#include "table/routes.h"

#include "column/sort.h"
#include "meta/manifest.h"

void cn_routes_clear(cn_routes *self) {
    for (size_t p = 0; p < self->partitions.count; p++) {
        cn_partition_route *partition = self->partitions.items[p];
        for (size_t b = 0; b < partition->buckets.count; b++) {
            cn_bucket_route *bucket = partition->buckets.items[b];
            if (!bucket) continue;
            free(bucket->rows.items);
            cn_rolling_writer_clear(&bucket->files);
            cn_rolling_writer_clear(&bucket->changelog);
        }
        free(partition->buckets.items);
        cn_assigner_clear(&partition->assigner);
    }
    free(self->partitions.items);
    cn_key_index_close(self->keys);
    cn_map_clear(&self->partition_rows);
    cn_arena_clear(&self->arena);
    *self = (cn_routes){0};
}

static cenote_status partition_error(const cn_routes *self, cn_bytes row, cenote_status status, cenote_error *err) {
    CN_AUTO(cn_buffer) name = {0};
    if (cn_partition_path(self->target->config, row, CN_SPELLING_PYTHON, &name, NULL) != CENOTE_OK || !name.size)
        return status;
    return cn_context(status, err, "partition %.*s", (int)name.size - 1, cn_buffer_text(&name));
}

static cenote_status check_allowed(const cn_routes *self, cn_bytes row, cenote_error *err) {
    const cn_type *type = self->target->config->partition.type;
    CN_AUTO_FREE cn_value *values = NULL;
    CN_SET(values, calloc(type->field_count + 1, sizeof *values), err);
    CN_TRY(cn_row_decode(type, row, values, err));
    if (cn_predicate_test(self->allowed, values)) return CENOTE_OK;
    return partition_error(self, row, cn_fail(err, CENOTE_INVALID, "the input has rows outside the named partition"),
                           err);
}

static bool is_hash_index_of(const cn_index_entry *entry, cn_bytes partition) {
    return cn_bytes_equal(entry->partition, partition) && strcmp(entry->type, CN_INDEX_HASH) == 0;
}

static bool loses_base(cn_routes *self, cenote_status status) {
    bool is_lost = status == CENOTE_NOT_FOUND && self->may_lose_base;
    self->lost_base |= is_lost;
    return is_lost;
}

static cenote_status load_assigner(cn_routes *self, cn_partition_route *partition, cenote_error *err) {
    cn_index_entries all = self->base_indexes, *own = &partition->base_indexes;
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) count += is_hash_index_of(&all.items[i], partition->row);
    CN_NEW(own->items, &self->arena, count, err);
    for (size_t i = 0; own->count < count; i++) {
        if (!is_hash_index_of(&all.items[i], partition->row)) continue;
        own->items[own->count++] = all.items[i];
        cenote_status status =
            cn_assigner_load(&partition->assigner, self->target->site, self->target->config, &all.items[i], err);
        if (status == CENOTE_OK) continue;
        cn_assigner_clear(&partition->assigner);
        own->count = 0;
        return loses_base(self, status) ? CENOTE_OK : status;
    }
    return CENOTE_OK;
}

static cenote_status find_partition(cn_routes *self, cn_bytes row, cn_partition_route **out, cenote_error *err) {
    size_t number;
    bool added;
    CN_TRY(cn_map_add(&self->partition_rows, row, &number, &added, err));
    if (added) {
        cn_partition_route *partition;
        CN_NEW(partition, &self->arena, 1, err);
        partition->row = self->partition_rows.keys.items[number];
        CN_TRY(CN_VEC_PUSH(&self->partitions, partition, err));
        if (self->allowed) CN_TRY(check_allowed(self, row, err));
        if (self->shard_count) partition->assigner.share = cn_share_of(row, self->shard, self->shard_count);
        CN_TRY(load_assigner(self, partition, err));
    }
    *out = self->partitions.items[number];
    return CENOTE_OK;
}

static cenote_status add_bucket(cn_routes *self, cn_partition_route *partition, int32_t number, cenote_error *err) {
    if (number < 0 || number >= CN_MAX_BUCKETS)
        return cn_fail(err, CENOTE_UNSUPPORTED, "cannot write bucket %d: the limit is %d buckets", number,
                       CN_MAX_BUCKETS);
    while (partition->buckets.count <= (size_t)number) CN_TRY(CN_VEC_PUSH(&partition->buckets, NULL, err));
    cn_bucket_route *bucket;
    CN_NEW(bucket, &self->arena, 1, err);
    bucket->number = number;
    bucket->partition = partition->row;
    bucket->files.target = self->target;
    CN_TRY(cn_bucket_path(self->target->site, self->target->config, partition->row, number, CN_SPELLING_JAVA,
                          &self->arena, &bucket->files.directory, err));
    bucket->changelog = (cn_rolling_writer){self->target, bucket->files.directory, .is_changelog = true};
    partition->buckets.items[number] = bucket;
    return CENOTE_OK;
}

static inline cenote_status find_bucket(cn_routes *self, cn_partition_route *partition, int32_t number,
                                        cn_bucket_route **out, cenote_error *err) {
    if (CN_UNLIKELY((size_t)number >= partition->buckets.count || !partition->buckets.items[number]))
        CN_TRY(add_bucket(self, partition, number, err));
    *out = partition->buckets.items[number];
    return CENOTE_OK;
}

cenote_status cn_routes_only_bucket(cn_routes *self, cn_bucket_route **out, cenote_error *err) {
    cn_partition_route *partition;
    CN_TRY(find_partition(self, cn_row_empty(), &partition, err));
    return find_bucket(self, partition, 0, out, err);
}

/* For each row: its bucket, or with dynamic buckets its key's hash. */
static cenote_status place_rows(const cn_routes *self, const cn_batch *records, int32_t *out, cenote_error *err) {
    const cn_table_config *config = self->target->config;
    const cenote_context *context = self->target->site->context;
    if (config->bucket_mode == CN_BUCKETS_DYNAMIC) return cn_row_hash_batch(context, &config->key, records, out, err);
    if (self->keys) {
        memcpy(out, cn_key_index_buckets(self->keys), records->length * sizeof *out);
        return CENOTE_OK;
    }
    if (config->bucket_count > 1)
        return cn_bucket_of_batch(context, config->bucket_function, &config->bucket_key, records, config->bucket_count,
                                  out, err);
    memset(out, 0, records->length * sizeof *out);
    return CENOTE_OK;
}

static cenote_status add_to_partition(cn_routes *self, const cn_batch *records, uint32_t source, const cn_ref *refs,
                                      int32_t *places, size_t count, cenote_error *err) {
    const cn_table_config *config = self->target->config;
    CN_AUTO(cn_buffer) row = {0};
    cn_row_encode_at(&config->partition, records, refs[0].row, &row);
    CN_TRY(cn_buffer_check(&row, err));
    cn_partition_route *partition;
    CN_TRY(find_partition(self, cn_buffer_bytes(&row), &partition, err));
    if (config->bucket_mode == CN_BUCKETS_DYNAMIC)
        CN_TRY(cn_assigner_assign(&partition->assigner, config, places, count, err));
    for (size_t i = 0; i < count; i++) {
        cn_bucket_route *bucket;
        CN_TRY(find_bucket(self, partition, places[i], &bucket, err));
        CN_TRY(CN_VEC_PUSH(&bucket->rows, ((cn_ref){refs[i].row, source}), err));
    }
    return CENOTE_OK;
}

cenote_status cn_routes_add(cn_routes *self, cn_batch *records, uint32_t source, cenote_error *err) {
    const cn_table_config *config = self->target->config;
    cenote_context *context = self->target->site->context;
    if (config->bucket_mode == CN_BUCKETS_CROSS_PARTITION && !self->keys)
        CN_TRY(
            cn_key_index_open(self->target->site, config, self->base_manifests, self->base_indexes, &self->keys, err));
    if (self->keys) CN_TRY(cn_key_index_place(self->keys, records, err));
    size_t count = records->length;
    if (!count) return CENOTE_OK;
    CN_AUTO(cn_block_ref) scratch = NULL;
    CN_TRY(cn_block_new(context, count * (sizeof(cn_ref) + 2 * sizeof(int32_t) + 1), &scratch, err));
    cn_ref *refs = (cn_ref *)scratch->data;
    int32_t *places = (int32_t *)(refs + count), *grouped_places = places + count;
    uint8_t *ends = (uint8_t *)(grouped_places + count);
    CN_TRY(place_rows(self, records, places, err));
    for (uint32_t row = 0; row < count; row++) refs[row] = (cn_ref){row, 0};
    if (!config->partition.count) return add_to_partition(self, records, source, refs, places, count, err);

    cn_ordering by_partition = {config->partition.indexes, config->partition.count, config->schema->type};
    CN_TRY(cn_sort_rows(context, &by_partition, &(cn_grouped_rows){records, 1, refs, ends, count}, err));
    for (size_t i = 0, first = 0; i < count; i++) {
        grouped_places[i] = places[refs[i].row];
        if (!ends[i]) continue;
        CN_TRY(add_to_partition(self, records, source, refs + first, grouped_places + first, i + 1 - first, err));
        first = i + 1;
    }
    return CENOTE_OK;
}

static cenote_status keep_unrestored(void *state, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    (void)err;
    const cn_routes *self = state;
    *keep =
        entry->bucket >= 0 && cn_map_find(&self->partition_rows, entry->partition) >= (ptrdiff_t)self->restored_count;
    return CENOTE_OK;
}

cenote_status cn_routes_restore(cn_routes *self, cenote_error *err) {
    const cn_table_config *config = self->target->config;
    if (self->restored_count == self->partitions.count) return CENOTE_OK;
    CN_AUTO(cn_arena) scratch = {0};
    cn_manifest_entries live = {0};
    cn_entry_filter filter = {NULL, keep_unrestored, self, .drop_stats = true};
    cenote_status status = cn_live_entries(self->target->site, self->base_manifests, &filter, &scratch, &live, err);
    if (!loses_base(self, status)) CN_TRY(status);
    for (const cn_manifest_entry *entry = live.items; entry < live.items + live.count; entry++) {
        if (entry->total_buckets > 0 && config->bucket_count > 0 && entry->total_buckets != config->bucket_count)
            return partition_error(self, entry->partition,
                                   cn_fail(err, CENOTE_INVALID,
                                           "the rows there are in %d buckets, but the table now has bucket=%d; "
                                           "rescale or overwrite them first",
                                           entry->total_buckets, config->bucket_count),
                                   err);
        if (entry->file.max_sequence > INT64_MAX / 2)
            return cn_fail(err, CENOTE_CORRUPT, "the sequence numbers of %s leave no room for more", entry->file.name);
        cn_partition_route *partition = self->partitions.items[cn_map_find(&self->partition_rows, entry->partition)];
        cn_bucket_route *bucket;
        CN_TRY(find_bucket(self, partition, entry->bucket, &bucket, err));
        bucket->files.next_sequence = CN_MAX(bucket->files.next_sequence, entry->file.max_sequence + 1);
        bucket->level_zero_count += entry->file.level == 0;
        bucket->higher_levels |= (uint64_t)(entry->file.level > 0) << (entry->file.level & 63);
    }
    self->restored_count = self->partitions.count;
    return CENOTE_OK;
}
