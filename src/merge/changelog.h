/* changelog.h: what merging does to each key, as the records that the `lookup` and `full-compaction` producers store.
 */
#ifndef CN_MERGE_CHANGELOG_H
#define CN_MERGE_CHANGELOG_H

#include "merge/windows.h"

/* It and all that it points to must outlive the stream. */
typedef struct {
    cenote_context *context;
    const cn_merge_spec *merge;   /* of all the table's columns, with sequence numbers */
    int32_t settled_level;        /* a key's row before the merge is its record at the lowest level from this one */
    const bool *compared_columns; /* as in cn_compaction_rules */
} cn_changelog_spec;

/* Yields batches of merge->type. Every key in the runs must have a record below the settled level. */
CN_CHECKED cenote_status cn_changelog_of_runs(const cn_changelog_spec *spec, cn_runs runs, cn_stream **out,
                                              cenote_error *err);

#endif
