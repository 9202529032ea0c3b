/* hash_index.h: the file that lists the key hashes of one dynamic bucket. */
#ifndef CN_META_HASH_INDEX_H
#define CN_META_HASH_INDEX_H

#include "meta/paths.h"

typedef CN_VEC(int32_t) cn_hashes;
static inline void cn_hashes_clear(cn_hashes *hashes) { free(CN_MOVE(*hashes).items); }

/* Appends the file's hashes, which are in no order. */
CN_CHECKED cenote_status cn_hash_index_read(const cn_site *site, const cn_table_config *config,
                                            const cn_index_entry *entry, cn_hashes *out, cenote_error *err);
/* Stores all the hashes of a bucket, durably. The entry borrows `partition`. A failure leaves no file. */
CN_CHECKED cenote_status cn_hash_index_write(const cn_site *site, const cn_table_config *config, cn_namer *namer,
                                             cn_bytes partition, int32_t bucket, const int32_t *hashes, size_t count,
                                             cn_arena *arena, cn_index_entry *out, cenote_error *err);

#endif
