/* prune.h: decides from metadata alone which manifests, buckets and files cannot hold a scan's rows.
 * Immutable, so any thread may use it. Whatever is unknown keeps the file. */
#ifndef CN_TABLE_PRUNE_H
#define CN_TABLE_PRUNE_H

#include "meta/entry.h"
#include "table/scan.h"

/* A filter on the table's columns, with the columns that it reads. A NULL predicate keeps every file. */
typedef struct {
    const cn_predicate *predicate;
    const bool *used;
} cn_file_test;

typedef struct {
    const cn_scan *scan;
    cn_file_test any_file;  /* holds for a file whatever others overlap it */
    cn_file_test lone_file; /* holds only for a file that has the sole version of its keys, or of its rows */
    /* Every bucket key that the filter allows, as rows of values; none if it allows too many to list. */
    const cn_value *bucket_keys;
    size_t bucket_key_count;
    const int32_t *buckets; /* theirs, under the table's bucket count if that is fixed */
} cn_pruner;

CN_CHECKED cenote_status cn_pruner_init(const cn_scan *scan, cn_arena *arena, cn_pruner *out, cenote_error *err);
CN_CHECKED cenote_status cn_pruner_keep_manifest(const cn_pruner *pruner, const cn_manifest *manifest, bool *keep,
                                                 cenote_error *err);
/* By partition, bucket and `any_file`. The partition filter is applied exactly, even with pruning off. */
CN_CHECKED cenote_status cn_pruner_keep_entry(const cn_pruner *pruner, const cn_manifest_entry *entry, bool *keep,
                                              cenote_error *err);
CN_CHECKED cenote_status cn_pruner_keep_file(const cn_pruner *pruner, const cn_file_test *test, cn_bytes partition,
                                             const cn_data_file *file, bool *keep, cenote_error *err);

/* Divides a filter on the table's columns: `on_keys` gets the conjuncts that hold for all versions of a key or for
 * none, and `on_values` the others. */
CN_CHECKED cenote_status cn_filter_split_by_key(const cn_table_config *config, const cn_predicate *filter,
                                                cn_arena *arena, const cn_predicate **on_keys,
                                                const cn_predicate **on_values, cenote_error *err);

#endif
