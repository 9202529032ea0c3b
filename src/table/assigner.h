/* assigner.h: the dynamic buckets of one partition: which bucket each key hash belongs to. All-zero is empty. */
#ifndef CN_TABLE_ASSIGNER_H
#define CN_TABLE_ASSIGNER_H

#include "meta/hash_index.h"
#include "table/share.h"

typedef struct {
    cn_hashes hashes;
    bool changed; /* since it was loaded */
} cn_bucket_hashes;

typedef struct {
    CN_VEC(cn_bucket_hashes) buckets; /* by bucket number */
    uint64_t *slots;
    size_t slot_count, hash_count;
    cn_share share;    /* the buckets that new keys may go to */
    size_t full_count; /* of those, from the first on */
} cn_assigner;

void cn_assigner_clear(cn_assigner *self);
/* Adds the hashes of one stored bucket. */
CN_CHECKED cenote_status cn_assigner_load(cn_assigner *assigner, const cn_site *site, const cn_table_config *config,
                                          const cn_index_entry *entry, cenote_error *err);
/* Adds the hashes of another writer's index of the bucket. Clears `agrees` at one that belongs to another bucket. */
CN_CHECKED cenote_status cn_assigner_adopt(cn_assigner *assigner, int32_t bucket, const cn_hashes *hashes, bool *agrees,
                                           cenote_error *err);
/* The hash's bucket, or -1. */
int32_t cn_assigner_find(const cn_assigner *self, int32_t hash);
/* Replaces each hash by its bucket. A new hash goes to the lowest bucket with room, and stays there for good. */
CN_CHECKED cenote_status cn_assigner_assign(cn_assigner *assigner, const cn_table_config *config, int32_t *hashes,
                                            size_t count, cenote_error *err);

#endif
