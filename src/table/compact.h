/* compact.h: compaction of a table's buckets, on demand and after a write. */
#ifndef CN_TABLE_COMPACT_H
#define CN_TABLE_COMPACT_H

#include "merge/picks.h"
#include "table/bucket_view.h"

typedef struct {
    cn_bucket_choice buckets;
    cn_effort effort;
    bool gives_way;        /* a lost race ends it, with nothing committed; otherwise it is redone */
    cn_commit_spec commit; /* its user, identifier, properties, dry run and monitor */
} cn_compact_spec;

/* Makes one COMPACT snapshot, or none. The outcomes are those of cn_commit. */
CN_CHECKED cenote_status cn_compact(const cn_table *table, const cn_compact_spec *spec, cn_commit_result *result,
                                    cenote_error *err);
/* Writes the files, and appends the messages that would commit them, as cn_messages_serialize does. */
CN_CHECKED cenote_status cn_compact_prepare(const cn_table *table, const cn_compact_spec *spec, cn_buffer *out,
                                            cenote_error *err);

/* What is due after `spec` was committed as `result` says. Nothing is if the table is `write-only`. It sets
 * result->compaction_snapshot_id. A failure cannot undo the write, so it is only logged. */
void cn_compact_after_write(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result);

/* For the new files of a primary-key table that will be alone in their buckets: gives messages in which each bucket is
 * one run on the top level, where that takes no merging. It merges too if `always`, or if reads would skip level 0.
 * Files that it has merged stay on the store. A failure leaves no new file. */
CN_CHECKED cenote_status cn_compact_staged(const cn_table *table, cn_messages messages, bool always,
                                           cenote_monitor *monitor, cn_arena *arena, cn_messages *out,
                                           cenote_error *err);

#endif
