/* inventory.h: lists data files bucket by bucket, for work that chooses among them itself instead of planning. Only
 * partitions that pass the scan's filter are listed. Entries are whole, and live in the arena. */
#ifndef CN_TABLE_INVENTORY_H
#define CN_TABLE_INVENTORY_H

#include "base/map.h"
#include "table/scan.h"
#include "table/split.h"

typedef struct {
    const cn_scan *scan;
    const cn_map *partitions; /* or NULL: only those that are among its keys */
    bool prune;               /* also leave out the files in which no record can pass the scan's filter on keys */
} cn_inventory;

/* The live files of a snapshot, which may be NULL, at the scan's levels and with their deletion vectors. */
CN_CHECKED cenote_status cn_inventory_live(cn_inventory inventory, const cn_snapshot *snapshot, cn_arena *arena,
                                           cn_splits *out, cenote_error *err);
/* The files that a delta or changelog list adds, postponed ones included. */
CN_CHECKED cenote_status cn_inventory_listed(cn_inventory inventory, cn_list_file list, cn_arena *arena, cn_splits *out,
                                             cenote_error *err);

#endif
