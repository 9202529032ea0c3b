/* buckets.h: groups manifest entries by partition and bucket. */
#ifndef CN_TABLE_BUCKETS_H
#define CN_TABLE_BUCKETS_H

#include "meta/config.h"
#include "meta/manifest.h"
#include "table/split.h"

/* One item for each bucket, with all its files in the entries' order. Items are sorted by partition values and then
 * by bucket. They borrow what the entries point to. */
CN_CHECKED cenote_status cn_buckets_of(const cn_table_config *config, cn_manifest_entries entries, cn_arena *arena,
                                       cn_splits *out, cenote_error *err);
/* The same for the live files of some manifests, each with its deletion vector if `indexes` has one. */
CN_CHECKED cenote_status cn_live_buckets(const cn_site *site, const cn_table_config *config, cn_manifests manifests,
                                         const cn_entry_filter *filter, cn_index_entries indexes, cn_arena *arena,
                                         cn_splits *out, cenote_error *err);

#endif
