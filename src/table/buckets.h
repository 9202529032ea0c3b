/* buckets.h: groups manifest entries by partition and bucket. */
#ifndef CN_TABLE_BUCKETS_H
#define CN_TABLE_BUCKETS_H

#include "meta/config.h"
#include "table/split.h"

/* One item for each bucket, with all its files in the entries' order. Items are sorted by partition values and then
 * by bucket. They borrow what the entries point to. */
CN_CHECKED cenote_status cn_buckets_of(const cn_table_config *config, cn_manifest_entries entries, cn_arena *arena,
                                       cn_splits *out, cenote_error *err);

#endif
