/* diff.h: the rows that differ between two snapshots, which may be of different branches. */
#ifndef CN_TABLE_CHANGES_DIFF_H
#define CN_TABLE_CHANGES_DIFF_H

#include "column/stream.h"
#include "table/inventory.h"

typedef struct {
    /* Its scan gives the table, the partitions and the levels, and must outlive the stream. */
    cn_inventory inventory;
    const cn_snapshot *before, *after; /* NULL is an empty table */
    /* A key whose row has changed is a removal of the old row too. In an append table that is so anyway. */
    bool whole_rows;
    enum { CN_DIFF_BOTH, CN_DIFF_REMOVED, CN_DIFF_ADDED } side;
} cn_diff_spec;

/* Yields all the table's columns and a TINYINT kind: -D with the old values, or else the kind that is stored. A batch
 * is of one partition. Memory follows the old rows of one bucket's changed files, at about 64 bytes each. */
CN_CHECKED cenote_status cn_diff_open(const cn_diff_spec *spec, cn_stream **out, cenote_error *err);

#endif
