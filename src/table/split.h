/* split.h: files of one bucket that can be read without any other. Splits live in an arena. */
#ifndef CN_TABLE_SPLIT_H
#define CN_TABLE_SPLIT_H

#include "meta/config.h"
#include "meta/entry.h"

typedef struct {
    cn_bytes partition;
    int32_t bucket, total_buckets;
    cn_data_files files;  /* in a primary-key table, with every live file that shares a wanted key with one of them */
    bool of_other_branch; /* see fallback.h */
} cn_split;
typedef struct {
    cn_split *items;
    size_t count;
} cn_splits;

/* False if each file can be read by itself, through its deletion vector, even where key ranges overlap. */
bool cn_split_is_merged(const cn_table_config *config, const cn_split *split);

/* Appends versioned, checksummed bytes that name the snapshot which the split was planned from. */
CN_CHECKED cenote_status cn_split_serialize(const cn_split *split, int64_t snapshot_id, cn_buffer *out,
                                            cenote_error *err);
/* The same for several, in parallel. It fills the items of `out` that are still all-zero. */
CN_CHECKED cenote_status cn_splits_serialize(cenote_context *context, cn_splits splits, int64_t snapshot_id,
                                             cn_arena *arena, cn_bytes *out, cenote_error *err);
/* The result borrows nothing from `bytes`. A split of another snapshot is CENOTE_INVALID. */
CN_CHECKED cenote_status cn_split_parse(cn_bytes bytes, int64_t snapshot_id, cn_arena *arena, cn_split *out,
                                        cenote_error *err);

#endif
