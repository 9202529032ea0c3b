/* feed.h: a range of a table's changes as one stream. */
#ifndef CN_TABLE_CHANGES_FEED_H
#define CN_TABLE_CHANGES_FEED_H

#include "column/stream.h"
#include "table/changes/range.h"
#include "table/scan.h"

/* All-zero does nothing. */
typedef struct {
    /* Called from a pull, once every row of the snapshots before `next_id` has been handed over. */
    cenote_status (*advance)(void *state, int64_t next_id, cenote_error *err);
    void (*release)(void *state); /* called when the stream closes, or on failure */
    void *state;
} cn_feed_listener;

/* The levels whose rows a range can start with: the others have yet to come as changelog. */
cn_levels cn_feed_levels(const cn_table_config *config, const cn_change_range *range);
/* The scan is pinned, has those levels and keeps retracts. It is retained, and the range is copied. The result is as
 * of cn_scan_read_files. */
CN_CHECKED cenote_status cn_feed_open(cn_scan *scan, const cn_change_range *range, cn_feed_listener listener,
                                      cn_stream **out, cenote_error *err);

#endif
