/* round.h: compacts buckets of one view, all side by side, into commit messages. */
#ifndef CN_TABLE_COMPACT_ROUND_H
#define CN_TABLE_COMPACT_ROUND_H

#include "merge/picks.h"
#include "table/bucket_view.h"

typedef struct {
    const cn_bucket_view *view;
    const bool *skipped; /* NULL, or for each of the view's buckets whether to leave it */
    cn_effort effort;
    bool no_changelog;
    bool dry_run; /* the messages name only the files that would be replaced */
    cenote_monitor *monitor;
} cn_round_spec;

/* One message for each bucket that changes. They point into the view and the arena. A failure leaves no file. */
CN_CHECKED cenote_status cn_compaction_round(const cn_round_spec *spec, cn_arena *arena, cn_messages *out,
                                             cenote_error *err);

#endif
