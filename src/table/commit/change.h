/* change.h: what one snapshot is to change, worked out from commit messages before any snapshot is read. */
#ifndef CN_TABLE_COMMIT_CHANGE_H
#define CN_TABLE_COMMIT_CHANGE_H

#include "base/map.h"
#include "table/commit.h"

typedef struct {
    int32_t total_buckets; /* 0 if files are only removed */
    bool assigns_keys;     /* it gets a new hash index file */
} cn_changed_partition;

typedef struct {
    const cn_table_config *config;
    cn_commit_kind kind;
    bool replaces;               /* it deletes whatever is live in its scope; other OVERWRITEs name their files */
    bool must_outrank;           /* its records must be merged after the live ones */
    cn_manifest_entries entries; /* in each bucket, DELETEs come first */
    cn_manifest_entries changelog;
    cn_index_entries new_indexes, base_indexes;
    cn_vector_change vectors;

    cn_map partition_numbers; /* of the partitions that have entries or new indexes */
    cn_changed_partition *partitions;
    const cn_stats *partition_stats; /* of those partitions */
    /* The scope is those partitions; or, if this is set, all that `predicate` matches. */
    bool by_predicate;
    const cn_predicate *predicate;
} cn_change;
void cn_change_clear(cn_change *change);

/* The compaction in the messages, or all the rest. Messages that cannot be right are CENOTE_INVALID. */
CN_CHECKED cenote_status cn_change_build(const cn_table_config *config, const cn_commit_spec *spec, bool compaction,
                                         cn_arena *arena, cn_change *out, cenote_error *err);
static inline bool cn_change_is_empty(const cn_change *change) {
    return change->partition_numbers.keys.count == 0 && change->changelog.count == 0 && !change->by_predicate;
}

/* These three are safe on several threads at once. The number is an index into `partitions`, or -1. */
CN_CHECKED cenote_status cn_change_find_partition(const cn_change *change, cn_bytes partition, ptrdiff_t *number,
                                                  cenote_error *err);
CN_CHECKED cenote_status cn_change_covers(const cn_change *change, cn_bytes partition, bool *out, cenote_error *err);
/* False only if no entry of the manifest is in scope. */
CN_CHECKED cenote_status cn_change_may_cover(const cn_change *change, const cn_manifest *manifest, bool *out,
                                             cenote_error *err);

/* For messages: "bucket 1 of partition p=a". */
typedef struct {
    char text[200];
} cn_place_label;
cn_place_label cn_change_place(const cn_change *change, cn_bytes partition, int32_t bucket);

#endif
