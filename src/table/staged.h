/* staged.h: what becomes of the files that writers have staged: a commit by a caller's options, or deletion. */
#ifndef CN_TABLE_STAGED_H
#define CN_TABLE_STAGED_H

#include "cenote/write.h"
#include "table/commit.h"
#include "table/table.h"

/* The partitions that have these values, given as text, as a filter on config->partition.type; NULL for no values. */
CN_CHECKED cenote_status cn_partition_filter(const cn_table_config *config, const cenote_option *values,
                                             cn_arena *arena, const cn_predicate **out, cenote_error *err);
/* Checks the options and turns them into a commit without messages. What it points to is in the arena, except for
 * the monitor. */
CN_CHECKED cenote_status cn_commit_spec_of(const cn_table_config *config, const cenote_write_options *options,
                                           cn_arena *arena, cn_commit_spec *out, cenote_error *err);
/* cn_commit, with a warning in the log for each risk that the result shows. */
CN_CHECKED cenote_status cn_staged_commit(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result,
                                          cenote_error *err);
/* Deletes the files that the messages' writers made, and the directories that this leaves empty. */
CN_CHECKED cenote_status cn_staged_delete(const cn_table *table, cn_messages messages, cenote_error *err);

#endif
