/* key_index.c: a map from the primary key, as a binary row, to its partition and bucket.
 * I1. A key has one home. A new key's is the lowest bucket of its partition that has room. */
#include "table/key_index.h"

#include "base/map.h"
#include "column/builder.h"
#include "meta/manifest.h"
#include "meta/vectors.h"
#include "table/buckets.h"
#include "table/section_read.h"

#define MAX_BUCKETS 32768

typedef struct {
    uint32_t partition;
    int32_t bucket;
} home;

typedef struct {
    CN_VEC(int64_t) key_counts; /* by bucket */
    size_t full_count;          /* of the buckets, from the first on */
} partition_load;

struct cn_key_index {
    const cn_site *site;
    const cn_table_config *config;
    cn_map keys, partitions;
    CN_VEC(home) homes;           /* numbered as the keys are */
    CN_VEC(partition_load) loads; /* numbered as the partitions are */
    cn_buffer encoded;
    /* For each record that the batch at hand becomes. */
    CN_VEC(uint32_t) rows, row_partitions;
    CN_VEC(int32_t) buckets;
    CN_VEC(int8_t) kinds;
};

void cn_key_index_close(cn_key_index *self) {
    if (!self) return;
    for (size_t i = 0; i < self->loads.count; i++) free(self->loads.items[i].key_counts.items);
    void *const arrays[] = {self->homes.items,          self->loads.items,   self->rows.items,
                            self->row_partitions.items, self->buckets.items, self->kinds.items};
    for (size_t i = 0; i < CN_COUNT(arrays); i++) free(arrays[i]);
    cn_map_clear(&self->keys);
    cn_map_clear(&self->partitions);
    cn_buffer_clear(&self->encoded);
    free(self);
}

typedef cn_key_index *index_ref;
static void index_ref_clear(index_ref *index) { cn_key_index_close(*index); }

cenote_status cn_key_index_check_write(const cn_table_config *config, cn_overwrite overwrite, cenote_error *err) {
    if (config->bucket_mode != CN_BUCKETS_CROSS_PARTITION) return CENOTE_OK;
    if (overwrite == CN_OVERWRITE_NONE || overwrite == CN_OVERWRITE_ALL) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED,
                   "the primary key lacks a partition column, so overwriting some partitions could repeat a key of the "
                   "others; delete their rows and then write");
}

static cenote_status number_partition(cn_key_index *self, cn_bytes row, uint32_t *out, cenote_error *err) {
    size_t number;
    CN_TRY(cn_map_add(&self->partitions, row, &number, NULL, err));
    *out = (uint32_t)number;
    return number < self->loads.count ? CENOTE_OK : CN_VEC_PUSH(&self->loads, (partition_load){0}, err);
}

static cenote_status encode(cn_key_index *self, const cn_column_set *columns, const cn_batch *batch, size_t row,
                            cenote_error *err) {
    self->encoded.size = 0;
    cn_row_encode_at(columns, batch, row, &self->encoded);
    return cn_buffer_check(&self->encoded, err);
}

/* A new key's home has a bucket of -1. */
static cenote_status find_home(cn_key_index *self, const cn_column_set *key, const cn_batch *batch, size_t row,
                               home **out, cenote_error *err) {
    size_t number;
    CN_TRY(encode(self, key, batch, row, err));
    CN_TRY(cn_map_add(&self->keys, cn_buffer_bytes(&self->encoded), &number, NULL, err));
    if (number == self->homes.count) CN_TRY(CN_VEC_PUSH(&self->homes, ((home){0, -1}), err));
    *out = &self->homes.items[number];
    return CENOTE_OK;
}

static cenote_status move_in(cn_key_index *self, home *key, home to, cenote_error *err) {
    partition_load *load = &self->loads.items[to.partition];
    if (to.bucket >= MAX_BUCKETS)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a partition has over %d buckets", MAX_BUCKETS);
    while (load->key_counts.count <= (size_t)to.bucket) CN_TRY(CN_VEC_PUSH(&load->key_counts, 0, err));
    load->key_counts.items[to.bucket]++;
    *key = to;
    return CENOTE_OK;
}

static cenote_status load_section(cn_key_index *self, const cn_section_scan *scan, const cn_split *bucket,
                                  const cn_section *section, cenote_error *err) {
    const cn_column_set key = {scan->files.columns, self->config->primary_key.count, self->config->primary_key.type};
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    home here = {.bucket = bucket->bucket}, *found;
    CN_TRY(number_partition(self, bucket->partition, &here.partition, err));
    CN_TRY(cn_section_stream_open(scan, bucket, section, &rows, err));
    do {
        CN_TRY(cn_stream_next(rows, &batch, err));
        for (size_t row = 0; row < batch.length; row++) {
            CN_TRY(find_home(self, &key, &batch, row, &found, err));
            if (found->bucket >= 0)
                return cn_fail(err, CENOTE_CORRUPT,
                               "the table has one primary key in two buckets, as racing writers of another "
                               "implementation can leave it; overwrite the table to mend it");
            CN_TRY(move_in(self, found, here, err));
        }
    } while (batch.length);
    return CENOTE_OK;
}

/* Batches start with the primary key. */
static cenote_status prepare_scan(const cn_key_index *self, cn_arena *arena, cn_section_scan *scan, cenote_error *err) {
    const cn_table_config *config = self->config;
    size_t field_count = config->schema->type->field_count, count = 0, *columns, *counting;
    bool *needed;
    CN_NEW(needed, arena, field_count, err);
    CN_NEW(columns, arena, field_count, err);
    CN_NEW(counting, arena, field_count + 2, err);
    CN_TRY(cn_merge_mark_needed(config, needed, err));
    for (; count < config->primary_key.count; count++)
        needed[columns[count] = config->primary_key.indexes[count]] = false;
    for (size_t i = 0; i < field_count; i++)
        if (needed[i]) columns[count++] = i;
    for (size_t i = 0; i < field_count + 2; i++) counting[i] = i;
    CN_TRY(cn_merge_spec_init(config, columns, count, true, arena, &scan->merge, err));
    scan->files.type = scan->merge.type;
    scan->files.columns = counting;
    scan->files.column_count = scan->merge.type->field_count;
    scan->output =
        (cn_merge_output){NULL, config->primary_key.count, .drop_retracts = true, .batch_rows = CN_BATCH_ROWS};
    return CENOTE_OK;
}

static cenote_status load_keys(cn_key_index *self, cn_schemas *schemas, cn_manifests manifests,
                               cn_index_entries indexes, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_section_scan scan = {.files = {self->site, self->config, schemas, .batch_rows = CN_BATCH_ROWS}};
    cn_splits buckets;
    CN_TRY(prepare_scan(self, &arena, &scan, err));
    CN_TRY(cn_live_buckets(self->site, self->config, manifests, &(cn_entry_filter){.drop_stats = true}, indexes, &arena,
                           &buckets, err));
    for (const cn_split *bucket = buckets.items; bucket < buckets.items + buckets.count; bucket++) {
        cn_sections sections = {0};
        if (bucket->bucket >= 0) CN_TRY(cn_sections_of(self->config->key.type, bucket->files, &arena, &sections, err));
        for (size_t i = 0; i < sections.count; i++) CN_TRY(load_section(self, &scan, bucket, &sections.items[i], err));
    }
    return CENOTE_OK;
}

cenote_status cn_key_index_open(const cn_site *site, const cn_table_config *config, cn_manifests manifests,
                                cn_index_entries indexes, cn_key_index **out, cenote_error *err) {
    CN_AUTO(index_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->site = site;
    self->config = config;
    cn_schemas *schemas;
    CN_TRY(cn_schemas_open(site, config->schema, &schemas, err));
    cenote_status status = load_keys(self, schemas, manifests, indexes, err);
    cn_schemas_close(schemas);
    if (status == CENOTE_OK) *out = CN_MOVE(self);
    return status;
}

static cenote_status emit(cn_key_index *self, size_t row, home at, int8_t kind, cenote_error *err) {
    CN_TRY(CN_VEC_PUSH(&self->rows, (uint32_t)row, err));
    CN_TRY(CN_VEC_PUSH(&self->row_partitions, at.partition, err));
    CN_TRY(CN_VEC_PUSH(&self->buckets, at.bucket, err));
    return CN_VEC_PUSH(&self->kinds, kind, err);
}

static cenote_status move_out(cn_key_index *self, size_t row, home *key, cenote_error *err) {
    if (self->config->ignore_delete)
        return cn_fail(err, CENOTE_INVALID, "a key cannot move to another partition of a table with 'ignore-delete'");
    partition_load *load = &self->loads.items[key->partition];
    load->key_counts.items[key->bucket]--;
    load->full_count = CN_MIN(load->full_count, (size_t)key->bucket);
    CN_TRY(emit(self, row, *key, CN_DELETE, err));
    key->bucket = -1;
    return CENOTE_OK;
}

static int32_t bucket_with_room(const cn_key_index *self, uint32_t partition) {
    partition_load *load = &self->loads.items[partition];
    while (load->full_count < load->key_counts.count &&
           load->key_counts.items[load->full_count] >= self->config->dynamic_target_rows)
        load->full_count++;
    return (int32_t)load->full_count;
}

static cenote_status place_record(cn_key_index *self, const cn_batch *records, size_t row, bool *any_moved,
                                  cenote_error *err) {
    const cn_table_config *config = self->config;
    uint32_t partition;
    home *key;
    CN_TRY(encode(self, &config->partition, records, row, err));
    CN_TRY(number_partition(self, cn_buffer_bytes(&self->encoded), &partition, err));
    CN_TRY(find_home(self, &config->primary_key, records, row, &key, err));
    if (key->bucket >= 0 && key->partition != partition) {
        *any_moved = true;
        if (config->merge_engine == CN_ENGINE_FIRST_ROW) return CENOTE_OK;
        if (config->merge_engine == CN_ENGINE_DEDUPLICATE) CN_TRY(move_out(self, row, key, err));
    }
    if (key->bucket < 0) CN_TRY(move_in(self, key, (home){partition, bucket_with_room(self, partition)}, err));
    return emit(self, row, *key, ((const int8_t *)records->children[records->child_count - 1].values)[row], err);
}

static cenote_status partition_column(const cn_key_index *self, size_t field, cn_column *out, cenote_error *err) {
    const cn_type *type = self->config->partition.type->fields[field].type;
    CN_AUTO(cn_builder) builder = {0};
    CN_TRY(cn_builder_init(self->site->context, type, &builder, err));
    for (size_t i = 0; i < self->row_partitions.count; i++) {
        cn_value value;
        CN_TRY(cn_row_field(self->partitions.keys.items[self->row_partitions.items[i]], field, type, &value, err));
        CN_TRY(cn_builder_append(&builder, value, err));
    }
    cn_column_clear(out);
    return cn_builder_finish(&builder, out, err);
}

cenote_status cn_key_index_place(cn_key_index *self, cn_batch *records, cenote_error *err) {
    bool any_moved = false;
    self->rows.count = self->row_partitions.count = self->buckets.count = self->kinds.count = 0;
    for (size_t row = 0; row < records->length; row++) CN_TRY(place_record(self, records, row, &any_moved, err));
    if (!any_moved) return CENOTE_OK;
    CN_AUTO(cn_batch) given = CN_MOVE(*records);
    if (!self->rows.count) return CENOTE_OK;
    CN_TRY(cn_column_take(self->site->context, &given, self->rows.items, self->rows.count, records, err));
    for (size_t i = 0; i < self->config->partition.count; i++)
        CN_TRY(partition_column(self, i, &records->children[self->config->partition.indexes[i]], err));
    CN_TRY(cn_records_set_kind(self->site->context, records, CN_INSERT, err));
    memcpy(records->children[records->child_count - 1].values, self->kinds.items, self->kinds.count);
    return CENOTE_OK;
}

const int32_t *cn_key_index_buckets(const cn_key_index *self) { return self->buckets.items; }
