/* range.h: which changes of a table a reader wants, settled against the snapshots that the table has. */
#ifndef CN_TABLE_CHANGES_RANGE_H
#define CN_TABLE_CHANGES_RANGE_H

#include "cenote/changes.h"
#include "table/table.h"

/* What it points to lives in an arena. */
typedef struct {
    cenote_changes_mode mode; /* never CENOTE_CHANGES_AUTO */
    /* A difference is between these two, of which NULL is an empty table. In the other modes `before` is NULL or a
     * snapshot whose rows come first, as inserts. */
    const cn_snapshot *before, *after;
    int64_t first_id, last_id; /* `last_id` is INT64_MAX for a stream with no end */
    bool follow;
    bool is_stream; /* the options on reading overwrites apply */
} cn_change_range;

/* Looks only at the options that choose snapshots and the mode. `resume_id` is 0, or the first snapshot to read. */
CN_CHECKED cenote_status cn_change_range_resolve(const cn_table *table, const cenote_changes_options *options,
                                                 int64_t resume_id, cn_arena *arena, cn_change_range *out,
                                                 cenote_error *err);
/* From the table options `incremental-between` and its like. NULL if they are not set. */
CN_CHECKED cenote_status cn_change_range_of_options(const cn_table *table, cn_arena *arena, const cn_change_range **out,
                                                    cenote_error *err);

#endif
