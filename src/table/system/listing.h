/* listing.h: a read of a system table, with the columns, filter, limit and snapshot that any scan can have. */
#ifndef CN_TABLE_SYSTEM_LISTING_H
#define CN_TABLE_SYSTEM_LISTING_H

#include "table/scan.h"
#include "table/system/system.h"

/* Immutable and counted, so any thread may use it. */
typedef struct {
    cn_table *table;
    const cn_system_table *definition;
    cn_system_source source;
    cn_column_set columns; /* `columns.type` is the ROW that a read yields */
    const cn_predicate *filter;
    uint64_t limit;
    size_t batch_rows;
    cn_arena arena;
    atomic_size_t references;
} cn_system_scan;

/* It keeps nothing of `spec`. */
CN_CHECKED cenote_status cn_system_scan_open(cn_table *table, const cn_system_table *definition,
                                             const cn_scan_spec *spec, cn_system_scan **out, cenote_error *err);
void cn_system_scan_release(cn_system_scan *scan);
/* The stream retains the scan. */
CN_CHECKED cenote_status cn_system_scan_read(cn_system_scan *scan, cn_stream **out, cenote_error *err);
CN_CHECKED cenote_status cn_system_scan_count(cn_system_scan *scan, uint64_t *out, cenote_error *err);

typedef cn_system_scan *cn_system_scan_ref;
static inline void cn_system_scan_ref_clear(cn_system_scan_ref *scan) { cn_system_scan_release(CN_MOVE(*scan)); }

#endif
