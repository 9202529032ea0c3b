/* buckets.c: entries of one bucket mostly lie together, so a look-up is made only where the bucket changes. */
#include "table/buckets.h"

#include "base/map.h"
#include "base/pool.h"
#include "meta/vectors.h"

#define LOOK_AHEAD ((size_t)8)

static int compare_buckets(const void *left, const void *right, void *partition_type) {
    const cn_split *a = left, *b = right;
    int order = 0;
    if (!cn_bytes_equal(a->partition, b->partition) &&
        (cn_row_compare(partition_type, a->partition, b->partition, &order, NULL) != CENOTE_OK || order == 0))
        order = cn_bytes_compare(a->partition, b->partition);
    return order ? order : CN_COMPARE(a->bucket, b->bucket);
}

/* Where an entry's file goes. */
typedef struct {
    size_t bucket, index;
} place;

typedef struct {
    cenote_context *context; /* or NULL, for one list */
    const cn_table_config *config;
    cn_index_entries indexes;
    cn_arena *arena;
    cn_splits *out;
    const cn_manifest_entries *lists;
    place **places;           /* for each list */
    CN_VEC(cn_split) buckets; /* in the order that they first appear */
    cn_map numbers;           /* of `buckets` */
    cn_buffer key;
    cn_arena scratch;
} grouping;

static void grouping_clear(grouping *self) {
    free(self->buckets.items);
    cn_map_clear(&self->numbers);
    cn_buffer_clear(&self->key);
    cn_arena_clear(&self->scratch);
}

static cenote_status find_bucket(grouping *self, const cn_manifest_entry *entry, size_t *number, cenote_error *err) {
    bool is_new;
    self->key.size = 0;
    cn_buffer_append(&self->key, &entry->bucket, sizeof entry->bucket);
    cn_buffer_append(&self->key, entry->partition.data, entry->partition.size);
    CN_TRY(cn_buffer_check(&self->key, err));
    CN_TRY(cn_map_add(&self->numbers, cn_buffer_bytes(&self->key), number, &is_new, err));
    cn_split bucket = {entry->partition, entry->bucket, .total_buckets = entry->total_buckets};
    return is_new ? CN_VEC_PUSH(&self->buckets, bucket, err) : CENOTE_OK;
}

static cenote_status find_places(grouping *self, cn_manifest_entries list, place *out, cenote_error *err) {
    size_t number = 0;
    for (size_t i = 0; i < list.count; i++) {
        const cn_manifest_entry *entry = &list.items[i];
        if (i + 2 * LOOK_AHEAD < list.count) __builtin_prefetch(&entry[2 * LOOK_AHEAD]);
        if (i + LOOK_AHEAD < list.count) __builtin_prefetch(entry[LOOK_AHEAD].partition.data);
        if (!i || entry->bucket != entry[-1].bucket || !cn_bytes_equal(entry->partition, entry[-1].partition))
            CN_TRY(find_bucket(self, entry, &number, err));
        out[i] = (place){number, self->buckets.items[number].files.count++};
    }
    return CENOTE_OK;
}

static cenote_status copy_files(void *argument, size_t list, cenote_error *err) {
    (void)err;
    const grouping *self = argument;
    for (size_t i = 0; i < self->lists[list].count; i++) {
        place at = self->places[list][i];
        self->buckets.items[at.bucket].files.items[at.index] = self->lists[list].items[i].file;
    }
    return CENOTE_OK;
}

static cenote_status group(grouping *self, const cn_manifest_entries *lists, size_t count, cenote_error *err) {
    size_t total = 0;
    self->lists = lists;
    CN_NEW(self->places, &self->scratch, count, err);
    for (size_t l = 0; l < count; l++) {
        CN_SET(self->places[l], cn_arena_reserve(&self->scratch, lists[l].count, sizeof(place)), err);
        CN_TRY(find_places(self, lists[l], self->places[l], err));
        total += lists[l].count;
    }
    cn_data_file *unclaimed;
    CN_SET(unclaimed, cn_arena_reserve(self->arena, total, sizeof *unclaimed), err);
    for (size_t i = 0; i < self->buckets.count; i++) {
        self->buckets.items[i].files.items = unclaimed;
        unclaimed += self->buckets.items[i].files.count;
    }
    CN_TRY(cn_parallel_for(self->context, count, copy_files, self, err));
    cn_splits buckets = {NULL, self->buckets.count};
    CN_SET(buckets.items, cn_arena_copy(self->arena, self->buckets.items, buckets.count * sizeof(cn_split)), err);
    qsort_r(buckets.items, buckets.count, sizeof(cn_split), compare_buckets, (void *)self->config->partition.type);
    *self->out = buckets;
    return CENOTE_OK;
}

cenote_status cn_buckets_of(const cn_table_config *config, cn_manifest_entries entries, cn_arena *arena, cn_splits *out,
                            cenote_error *err) {
    CN_AUTO(grouping) self = {.config = config, .arena = arena, .out = out};
    return group(&self, &entries, 1, err);
}

static cenote_status group_with_vectors(void *state, cn_manifest_entries *lists, size_t count, cenote_error *err) {
    grouping *self = state;
    CN_TRY(cn_vectors_attach(self->indexes, lists, count, err));
    return group(self, lists, count, err);
}

cenote_status cn_live_buckets(const cn_site *site, const cn_table_config *config, cn_manifests manifests,
                              const cn_entry_filter *filter, cn_index_entries indexes, cn_arena *arena, cn_splits *out,
                              cenote_error *err) {
    CN_AUTO(grouping) self = {site->context, config, indexes, arena, .out = out};
    return cn_live_entries_lend(site, manifests, filter, arena, group_with_vectors, &self, err);
}
