/* staged.h: commits the files that writers have staged, by a caller's options. */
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
/* cn_commit, and then the compaction that is due. If the files are staged ones, it first settles an overwrite's, and
 * rebases an upsert's as often as it must. Those that it replaces it deletes, once their successors are committed. */
CN_CHECKED cenote_status cn_staged_commit(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result,
                                          cenote_error *err);

#endif
