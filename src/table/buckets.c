/* buckets.c: entries of one bucket mostly lie together, so a look-up is made only where the bucket changes. */
#include "table/buckets.h"

#include "base/map.h"

static int compare_buckets(const void *left, const void *right, void *partition_type) {
    const cn_split *a = left, *b = right;
    int order = 0;
    if (!cn_bytes_equal(a->partition, b->partition) &&
        (cn_row_compare(partition_type, a->partition, b->partition, &order, NULL) != CENOTE_OK || order == 0))
        order = cn_bytes_compare(a->partition, b->partition);
    return order ? order : CN_COMPARE(a->bucket, b->bucket);
}

/* Numbers each entry's bucket, in the order that buckets first appear. */
static cenote_status number_buckets(cn_manifest_entries entries, size_t *numbers, size_t *count, cenote_error *err) {
    CN_AUTO(cn_map) buckets = {0};
    CN_AUTO(cn_buffer) key = {0};
    for (size_t i = 0; i < entries.count; i++) {
        const cn_manifest_entry *entry = &entries.items[i];
        if (i && entry->bucket == entry[-1].bucket && cn_bytes_equal(entry->partition, entry[-1].partition)) {
            numbers[i] = numbers[i - 1];
            continue;
        }
        key.size = 0;
        cn_buffer_append(&key, &entry->bucket, sizeof entry->bucket);
        cn_buffer_append(&key, entry->partition.data, entry->partition.size);
        CN_TRY(cn_buffer_check(&key, err));
        CN_TRY(cn_map_add(&buckets, cn_buffer_bytes(&key), &numbers[i], NULL, err));
    }
    *count = buckets.keys.count;
    return CENOTE_OK;
}

cenote_status cn_buckets_of(const cn_table_config *config, cn_manifest_entries entries, cn_arena *arena, cn_splits *out,
                            cenote_error *err) {
    CN_AUTO_FREE size_t *numbers = NULL;
    CN_SET(numbers, calloc(entries.count + 1, sizeof *numbers), err);
    cn_splits buckets = {0};
    CN_TRY(number_buckets(entries, numbers, &buckets.count, err));
    CN_NEW(buckets.items, arena, buckets.count, err);
    cn_data_file *unclaimed;
    CN_NEW(unclaimed, arena, entries.count, err);
    for (size_t i = 0; i < entries.count; i++) buckets.items[numbers[i]].files.count++;
    for (size_t i = 0; i < entries.count; i++) {
        const cn_manifest_entry *entry = &entries.items[i];
        cn_split *bucket = &buckets.items[numbers[i]];
        if (!bucket->files.items) {
            cn_data_files files = {unclaimed, 0};
            unclaimed += bucket->files.count;
            *bucket = (cn_split){entry->partition, entry->bucket, entry->total_buckets, .files = files};
        }
        bucket->files.items[bucket->files.count++] = entry->file;
    }
    qsort_r(buckets.items, buckets.count, sizeof *buckets.items, compare_buckets, (void *)config->partition.type);
    *out = buckets;
    return CENOTE_OK;
}
