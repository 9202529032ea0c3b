/* share.h: which of several writers a bucket belongs to. The buckets of a partition go round the shards in turn, and
 * each partition starts at a shard of its own, so that tables with few buckets spread too. */
#ifndef CN_TABLE_SHARE_H
#define CN_TABLE_SHARE_H

#include "meta/row.h"

/* The buckets `first`, `first + step`, ... of one partition. All-zero is every bucket. */
typedef struct {
    size_t first, step;
} cn_share;

/* `count` is at least 1, here and below. */
static inline size_t cn_shard_of(cn_bytes partition, size_t bucket, size_t count) {
    return ((uint32_t)cn_row_hash(partition) % count + bucket) % count;
}

static inline cn_share cn_share_of(cn_bytes partition, size_t shard, size_t count) {
    return (cn_share){(shard + count - cn_shard_of(partition, 0, count)) % count, count};
}

/* A key that no dynamic bucket has yet belongs to the shard of this bucket. */
static inline size_t cn_share_of_new_key(int32_t hash, size_t shard_count, size_t bucket_limit) {
    return (uint32_t)hash % CN_MIN(shard_count, bucket_limit);
}

#endif
