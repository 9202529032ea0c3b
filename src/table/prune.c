/* prune.c: statistics are read through the schema that a file was written with, and matched by field id. */
#include "table/prune.h"

#include "column/coerce.h"
#include "meta/file_index/file_index.h"
#include "meta/stats.h"

#include <math.h>

#define MAX_BUCKET_KEYS 1000

cenote_status cn_filter_split_by_key(const cn_table_config *config, const cn_predicate *filter, cn_arena *arena,
                                     const cn_predicate **on_keys, const cn_predicate **on_values, cenote_error *err) {
    ptrdiff_t *mapping;
    CN_SET(mapping, cn_column_positions(config->key, config->schema->type, arena), err);
    for (size_t i = 0; i < config->key.count; i++) mapping[config->key.indexes[i]] = (ptrdiff_t)config->key.indexes[i];
    for (size_t i = 0; i < config->partition.count; i++)
        mapping[config->partition.indexes[i]] = (ptrdiff_t)config->partition.indexes[i];
    return cn_predicate_split(filter, mapping, arena, on_keys, on_values, err);
}

static cenote_status test_of(const cn_predicate *predicate, const cn_type *row, cn_arena *arena, cn_file_test *out,
                             cenote_error *err) {
    bool *used;
    CN_NEW(used, arena, row->field_count, err);
    if (predicate) cn_predicate_columns(predicate, used);
    *out = (cn_file_test){predicate, used};
    return CENOTE_OK;
}

typedef struct {
    cn_value *items; /* holds MAX_BUCKET_KEYS */
    size_t count;
} choices;

/* Adds every value that `column` can have in a matching row; false if they cannot be listed. */
static bool list_choices(const cn_predicate *predicate, size_t column, choices *out) {
    size_t before = out->count;
    if (predicate->op == CN_PREDICATE_AND) {
        for (size_t i = 0; i < predicate->child_count; i++, out->count = before)
            if (list_choices(predicate->children[i], column, out)) return true;
        return false;
    }
    if (predicate->op == CN_PREDICATE_OR) {
        for (size_t i = 0; i < predicate->child_count; i++)
            if (!list_choices(predicate->children[i], column, out)) return false;
        return true;
    }
    if (predicate->column != column || (predicate->op != CN_PREDICATE_EQUAL && predicate->op != CN_PREDICATE_IN) ||
        predicate->value_count > MAX_BUCKET_KEYS - before)
        return false;
    for (size_t i = 0; i < predicate->value_count; i++) {
        /* NaNs are equal, but their bits, and so their hashes, are not. */
        if (cn_type_is_float(predicate->type) && isnan(predicate->values[i].real)) return false;
        out->items[out->count++] = predicate->values[i];
    }
    return true;
}

static cenote_status list_bucket_keys(cn_pruner *pruner, cn_arena *arena, cenote_error *err) {
    const cn_table_config *config = pruner->scan->config;
    size_t width = config->bucket_key.count, total = 1;
    choices *columns;
    CN_NEW(columns, arena, width, err);
    for (size_t c = 0; c < width; c++) {
        CN_NEW(columns[c].items, arena, MAX_BUCKET_KEYS, err);
        if (!list_choices(pruner->scan->row_filter, config->bucket_key.indexes[c], &columns[c])) return CENOTE_OK;
        total *= columns[c].count;
        if (total == 0 || total > MAX_BUCKET_KEYS) return CENOTE_OK;
    }
    cn_value *keys;
    int32_t *buckets;
    CN_NEW(keys, arena, total * width, err);
    CN_NEW(buckets, arena, total, err);
    for (size_t i = 0; i < total; i++) {
        for (size_t c = 0, rest = i; c < width; rest /= columns[c++].count)
            keys[i * width + c] = columns[c].items[rest % columns[c].count];
        if (config->bucket_count > 0)
            CN_TRY(cn_bucket_of(config->bucket_function, config->bucket_key.type, &keys[i * width],
                                config->bucket_count, &buckets[i], err));
    }
    pruner->bucket_keys = keys;
    pruner->buckets = buckets;
    pruner->bucket_key_count = total;
    return CENOTE_OK;
}

cenote_status cn_pruner_init(const cn_scan *scan, cn_arena *arena, cn_pruner *out, cenote_error *err) {
    const cn_table_config *config = scan->config;
    cn_pruner pruner = {.scan = scan};
    if (scan->row_filter && !scan->no_pruning) {
        const cn_predicate *on_keys = scan->row_filter, *on_values = NULL;
        if (config->data_evolution) on_values = CN_MOVE(on_keys);
        if (cn_table_has_key(config))
            CN_TRY(cn_filter_split_by_key(config, scan->row_filter, arena, &on_keys, &on_values, err));
        CN_TRY(test_of(on_keys, config->schema->type, arena, &pruner.any_file, err));
        CN_TRY(test_of(on_values, config->schema->type, arena, &pruner.lone_file, err));
        if (config->bucket_mode != CN_BUCKETS_CROSS_PARTITION && config->bucket_key.count &&
            cn_bucket_function_check(config->bucket_function, config->bucket_key.type, NULL) == CENOTE_OK)
            CN_TRY(list_bucket_keys(&pruner, arena, err));
    }
    *out = pruner;
    return CENOTE_OK;
}

cenote_status cn_pruner_keep_manifest(const cn_pruner *pruner, const cn_manifest *manifest, bool *keep,
                                      cenote_error *err) {
    const cn_scan *scan = pruner->scan;
    *keep = true;
    if (!scan->partition_filter || scan->no_pruning) return CENOTE_OK;
    CN_AUTO_FREE cn_stats *stats = NULL;
    CN_SET(stats, malloc((scan->config->partition.count + 1) * sizeof *stats), err);
    cn_stats_decode(scan->config->partition.type, &manifest->partition_stats, NULL, stats);
    int64_t entry_count = (int64_t)((uint64_t)manifest->added_count + (uint64_t)manifest->deleted_count);
    *keep = cn_predicate_may_match(scan->partition_filter, stats, entry_count);
    return CENOTE_OK;
}

static cenote_status keep_partition(const cn_scan *scan, cn_bytes partition, bool *keep, cenote_error *err) {
    CN_AUTO_FREE cn_value *values = NULL;
    CN_SET(values, malloc((scan->config->partition.count + 1) * sizeof *values), err);
    CN_TRY(cn_row_decode(scan->config->partition.type, partition, values, err));
    *keep = cn_predicate_test(scan->partition_filter, values);
    return CENOTE_OK;
}

/* Rows were hashed as their file's schema typed them. */
static bool hashed_alike(const cn_type *key, const cn_type *file_row) {
    for (size_t i = 0; i < key->field_count; i++) {
        ptrdiff_t at = cn_type_find_id(file_row, key->fields[i].id);
        if (at < 0 || !cn_type_equal(file_row->fields[at].type, key->fields[i].type)) return false;
    }
    return true;
}

static cenote_status keep_bucket(const cn_pruner *pruner, const cn_manifest_entry *entry, bool *keep,
                                 cenote_error *err) {
    const cn_table_config *config = pruner->scan->config;
    for (size_t i = 0; i < pruner->bucket_key_count; i++) {
        int32_t bucket = pruner->buckets[i];
        if (entry->total_buckets != config->bucket_count)
            CN_TRY(cn_bucket_of(config->bucket_function, config->bucket_key.type,
                                &pruner->bucket_keys[i * config->bucket_key.count], entry->total_buckets, &bucket,
                                err));
        if (bucket == entry->bucket) return CENOTE_OK;
    }
    const cn_schema *written;
    CN_TRY(cn_schemas_get(pruner->scan->schemas, entry->file.schema_id, &written, err));
    *keep = !hashed_alike(config->bucket_key.type, written->type);
    return CENOTE_OK;
}

cenote_status cn_pruner_keep_entry(const cn_pruner *pruner, const cn_manifest_entry *entry, bool *keep,
                                   cenote_error *err) {
    *keep = entry->bucket != CN_POSTPONE_BUCKET;
    if (*keep && pruner->scan->partition_filter) CN_TRY(keep_partition(pruner->scan, entry->partition, keep, err));
    if (*keep && pruner->bucket_key_count && entry->total_buckets > 0 &&
        pruner->scan->config->bucket_mode != CN_BUCKETS_DYNAMIC)
        CN_TRY(keep_bucket(pruner, entry, keep, err));
    return *keep ? cn_pruner_keep_file(pruner, &pruner->any_file, entry->partition, &entry->file, keep, err)
                 : CENOTE_OK;
}

static cenote_status evolved_stats(const cn_type *written, const cn_type *wanted, const cn_data_file *file,
                                   const bool *used, cn_stats *out, cenote_error *err) {
    CN_AUTO_FREE cn_stats *stored = NULL;
    CN_SET(stored, malloc((written->field_count + 1) * sizeof *stored), err);
    cn_stats_decode_values(written, file, NULL, stored);
    for (size_t i = 0; i < wanted->field_count; i++) {
        if (!used[i]) continue;
        ptrdiff_t at = cn_type_find_id(written, wanted->fields[i].id);
        out[i] = CN_UNKNOWN_STATS;
        if (at < 0)
            out[i].null_count = file->row_count;
        else if (cn_coercion_keeps_values(written->fields[at].type, wanted->fields[i].type))
            out[i] = stored[at];
    }
    return CENOTE_OK;
}

/* Key statistics are kept whatever the statistics mode, and the key range bounds the first key column exactly. */
static void add_key_stats(const cn_table_config *config, const cn_data_file *file, const bool *used, cn_stats *scratch,
                          cn_stats *out) {
    cn_stats_decode(config->key.type, &file->key_stats, NULL, scratch);
    const cn_type *first = config->key.type->fields[0].type;
    cn_value min, max;
    if (cn_row_field(file->min_key, 0, first, &min, NULL) == CENOTE_OK && !min.is_null &&
        cn_row_field(file->max_key, 0, first, &max, NULL) == CENOTE_OK && !cn_type_is_float(first))
        scratch[0] = (cn_stats){min, max, 0};
    for (size_t i = 0; i < config->key.count; i++)
        if (used[config->key.indexes[i]] && !scratch[i].max.is_null) out[config->key.indexes[i]] = scratch[i];
}

cenote_status cn_pruner_keep_file(const cn_pruner *pruner, const cn_file_test *test, cn_bytes partition,
                                  const cn_data_file *file, bool *keep, cenote_error *err) {
    *keep = true;
    if (!test->predicate) return CENOTE_OK;
    const cn_table_config *config = pruner->scan->config;
    const cn_type *row = config->schema->type;
    const cn_schema *written;
    CN_TRY(cn_schemas_get(pruner->scan->schemas, file->schema_id, &written, err));
    CN_AUTO_FREE cn_stats *stats = NULL;
    CN_SET(stats, malloc((row->field_count + config->key.count) * sizeof *stats), err);
    if (written == config->schema)
        cn_stats_decode_values(row, file, test->used, stats);
    else
        CN_TRY(evolved_stats(written->type, row, file, test->used, stats, err));
    if (config->key.count && !config->is_clustered)
        add_key_stats(config, file, test->used, stats + row->field_count, stats);
    for (size_t i = 0; i < row->field_count; i++)
        if (test->used[i]) cn_stats_as_read(file, row->fields[i].type, &stats[i]);
    for (size_t i = 0; i < config->partition.count; i++) {
        if (!test->used[config->partition.indexes[i]]) continue;
        cn_value value;
        CN_TRY(cn_row_field(partition, i, config->partition.type->fields[i].type, &value, err));
        stats[config->partition.indexes[i]] = (cn_stats){value, value, value.is_null ? file->row_count : 0};
    }
    *keep = cn_predicate_may_match(test->predicate, stats, file->row_count);
    if (!*keep || !config->reads_file_indexes) return CENOTE_OK;
    CN_AUTO(cn_arena) arena = {0};
    cn_index_query query = {&pruner->scan->table->site, file, NULL, written->type, row, test->predicate};
    cn_candidates candidates;
    CN_TRY(cn_file_index_search(&query, &arena, &candidates, err));
    *keep = !candidates.none;
    return CENOTE_OK;
}
