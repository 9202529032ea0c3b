/* totals.h: what a snapshot's files add up to. The sums come from manifests, never from what a client reported, and a
 * bounded cache carries them from one snapshot to the next. Thread-safe. */
#ifndef CN_SERVER_CATALOG_TOTALS_H
#define CN_SERVER_CATALOG_TOTALS_H

#include "meta/snapshot.h"

typedef struct {
    int64_t rows, size_bytes, files, last_creation_ms;
} cn_file_totals;

/* From calloc; release it with free(). */
typedef struct cn_totals_cache cn_totals_cache;
cn_totals_cache *cn_totals_cache_new(void);

/* All are -1 if a manifest cannot be read. */
cn_file_totals cn_totals_of(cn_totals_cache *cache, const cn_site *site, const cn_snapshot *snapshot);

#endif
