/* routes.h: the partitions and buckets that a write has met, and which buffered rows go to each. */
#ifndef CN_TABLE_ROUTES_H
#define CN_TABLE_ROUTES_H

#include "base/map.h"
#include "column/gather.h"
#include "table/assigner.h"
#include "table/file_write.h"
#include "table/key_index.h"

typedef struct {
    int32_t number;
    cn_bytes partition;
    CN_VEC(cn_ref) rows;     /* among the buffered batches, in the order that they came */
    cn_rolling_writer files; /* its `next_sequence` is the bucket's */
    cn_rolling_writer changelog;
    /* Of its live files: how many are on level 0, and a bit for each other level. */
    int64_t level_zero_count;
    uint64_t higher_levels;
} cn_bucket_route;

typedef struct {
    cn_bytes row;
    CN_VEC(cn_bucket_route *) buckets; /* by number; NULL for those not met */
    cn_assigner assigner;
    cn_index_entries base_indexes; /* the hash indexes that the assigner was loaded from */
} cn_partition_route;

/* One thread at a time. Set the first fields and zero the rest. */
typedef struct {
    cn_file_target *target;
    const cn_predicate *allowed; /* on the partition's ROW; rows outside it are refused */
    size_t shard, shard_count;   /* as in cenote_write_options */
    /* What the write builds on. All are empty for an overwrite, which starts from nothing. */
    cn_manifests base_manifests;
    cn_index_entries base_indexes;
    /* If its files expire meanwhile, rows are routed and numbered as in an empty table, for the commit to rebase. */
    bool may_lose_base, lost_base;

    CN_VEC(cn_partition_route *) partitions; /* numbered as in `partition_rows` */
    cn_map partition_rows;
    cn_key_index *keys;    /* of a cross-partition table, from its first rows on */
    size_t restored_count; /* of the partitions */
    cn_arena arena;
} cn_routes;

void cn_routes_clear(cn_routes *self);
/* Adds each row of `records`, the buffered batch number `source`, to its bucket. In a cross-partition table it
 * first changes the batch as cn_key_index_place does. */
CN_CHECKED cenote_status cn_routes_add(cn_routes *routes, cn_batch *records, uint32_t source, cenote_error *err);
/* The one bucket of a table that has neither partitions nor buckets. */
CN_CHECKED cenote_status cn_routes_only_bucket(cn_routes *routes, cn_bucket_route **out, cenote_error *err);
/* For the partitions met since the last call, continues each bucket's sequence numbers from its live files, and
 * refuses a partition that was written with another bucket count. */
CN_CHECKED cenote_status cn_routes_restore(cn_routes *routes, cenote_error *err);

#endif
