/* key_index.h: where each key of a cross-partition table is. Nothing of it is stored, so a writer builds it from the
 * table's keys, at about 100 bytes of memory each. One thread at a time. */
#ifndef CN_TABLE_KEY_INDEX_H
#define CN_TABLE_KEY_INDEX_H

#include "table/commit.h"

typedef struct cn_key_index cn_key_index;

/* Refuses the writes to a cross-partition table that could leave a key in two places. */
CN_CHECKED cenote_status cn_key_index_check_write(const cn_table_config *config, cn_overwrite overwrite,
                                                  cenote_error *err);
/* Reads the keys of the snapshot that has these manifests and indexes. Borrows the site and the config. */
CN_CHECKED cenote_status cn_key_index_open(const cn_site *site, const cn_table_config *config, cn_manifests manifests,
                                           cn_index_entries indexes, cn_key_index **out, cenote_error *err);
void cn_key_index_close(cn_key_index *self);

/* Settles each record whose key is in another partition, as the merge engine has it: deduplicate puts a -D for the old
 * partition before it, first-row drops it, and the others give it the old partition's values. */
CN_CHECKED cenote_status cn_key_index_place(cn_key_index *self, cn_batch *records, cenote_error *err);
/* The bucket of each record that the last call left. */
const int32_t *cn_key_index_buckets(const cn_key_index *self);

#endif
