/* lookup.c: an index has to be read whole, so a partition's are used only while that costs less than its files would.
 * I1. Buckets go only once every key has been found in some index, so one that a writer left stale hides nothing. */
#include "table/lookup.h"

#include "meta/hash_index.h"

/* Reading this much of an index takes about as long as opening a data file and decoding one row's pages. */
#define INDEX_BYTES_PER_FILE ((int64_t)1 << 20)

typedef struct {
    const cn_pruner *pruner;
    cn_index_entries indexes;
    int32_t *hashes; /* sorted and distinct */
    size_t hash_count;
    cn_arena arena;
} finder;

static void finder_clear(finder *self) { cn_arena_clear(&self->arena); }

static int compare_hashes(const void *left, const void *right) {
    return CN_COMPARE(*(const int32_t *)left, *(const int32_t *)right);
}

static cenote_status hash_keys(finder *self, cenote_error *err) {
    const cn_column_set *key = &self->pruner->scan->config->bucket_key;
    size_t count = self->pruner->bucket_key_count;
    CN_AUTO(cn_buffer) row = {0};
    CN_NEW(self->hashes, &self->arena, count, err);
    for (size_t i = 0; i < count; i++) {
        row.size = 0;
        cn_row_encode(key->type, &self->pruner->bucket_keys[i * key->count], &row);
        CN_TRY(cn_buffer_check(&row, err));
        self->hashes[i] = cn_row_hash(cn_buffer_bytes(&row));
    }
    qsort(self->hashes, count, sizeof *self->hashes, compare_hashes);
    for (size_t i = 0; i < count; i++)
        if (!i || self->hashes[i] != self->hashes[i - 1]) self->hashes[self->hash_count++] = self->hashes[i];
    return CENOTE_OK;
}

static const cn_index_entry *index_of(const finder *self, const cn_split *bucket) {
    for (const cn_index_entry *index = self->indexes.items; index < self->indexes.items + self->indexes.count; index++)
        if (index->bucket == bucket->bucket && cn_bytes_equal(index->partition, bucket->partition) &&
            strcmp(index->type, CN_INDEX_HASH) == 0)
            return index;
    return NULL;
}

static bool is_worth_it(const finder *self, cn_splits partition) {
    int64_t saved_bytes = 0;
    for (size_t i = 0; partition.count > 1 && i < partition.count; i++) {
        const cn_index_entry *index = index_of(self, &partition.items[i]);
        if (!index) return false;
        saved_bytes += (int64_t)partition.items[i].files.count * INDEX_BYTES_PER_FILE -
                       CN_MIN(CN_MAX(index->size_bytes, 0), INT32_MAX);
    }
    return saved_bytes > 0;
}

/* Empties the buckets that are not needed. */
static cenote_status narrow_partition(finder *self, cn_splits partition, cenote_error *err) {
    const cn_scan *scan = self->pruner->scan;
    CN_AUTO(cn_hashes) stored = {0};
    bool *found, *needed;
    CN_NEW(found, &self->arena, self->hash_count, err);
    CN_NEW(needed, &self->arena, partition.count, err);
    for (size_t b = 0; b < partition.count; b++) {
        stored.count = 0;
        cenote_status status =
            cn_hash_index_read(&scan->table->site, scan->config, index_of(self, &partition.items[b]), &stored, err);
        /* The rows do not depend on an index, so they can be read without it. */
        if (status == CENOTE_NOT_FOUND || status == CENOTE_CORRUPT) return CENOTE_OK;
        CN_TRY(status);
        for (size_t i = 0; i < stored.count; i++) {
            const int32_t *hit = bsearch(&stored.items[i], self->hashes, self->hash_count, sizeof *hit, compare_hashes);
            if (hit) found[hit - self->hashes] = needed[b] = true;
        }
    }
    for (size_t i = 0; i < self->hash_count; i++)
        if (!found[i]) return CENOTE_OK;
    for (size_t b = 0; b < partition.count; b++)
        if (!needed[b]) partition.items[b].files.count = 0;
    return CENOTE_OK;
}

cenote_status cn_lookup_narrow(const cn_pruner *pruner, cn_index_entries indexes, cn_splits *buckets,
                               cenote_error *err) {
    if (pruner->scan->config->bucket_mode != CN_BUCKETS_DYNAMIC || !pruner->bucket_key_count) return CENOTE_OK;
    CN_AUTO(finder) self = {.pruner = pruner, .indexes = indexes};
    CN_TRY(hash_keys(&self, err));
    for (size_t first = 0, end = 0; first < buckets->count; first = end) {
        while (end < buckets->count && cn_bytes_equal(buckets->items[end].partition, buckets->items[first].partition))
            end++;
        cn_splits partition = {buckets->items + first, end - first};
        if (is_worth_it(&self, partition)) CN_TRY(narrow_partition(&self, partition, err));
    }
    size_t kept = 0;
    for (size_t i = 0; i < buckets->count; i++)
        if (buckets->items[i].files.count) buckets->items[kept++] = buckets->items[i];
    buckets->count = kept;
    return CENOTE_OK;
}
