/* plain.h: format tables (layout.h), in the steps that table/ takes for any table. Each function stands in for the one
 * that it is named after. */
#ifndef CN_TABLE_PLAIN_PLAIN_H
#define CN_TABLE_PLAIN_PLAIN_H

#include "cenote/write.h"
#include "meta/refusals.h"
#include "table/commit.h"
#include "table/file_read.h"
#include "table/plan.h"

/* Whether the definition asks for a format table. */
bool cn_definition_is_plain(const cn_table_definition *definition);
CN_CHECKED cenote_status cn_plain_schema_define(const cn_table_definition *definition, int64_t now_ms, cn_arena *arena,
                                                cn_schema *out, cenote_error *err);

/* A file's `external_path` is its path, and its row count, which is not known, is 0. */
CN_CHECKED cenote_status cn_plain_plan_build(const cn_table *table, const cn_predicate *partition_filter, cn_plan *out,
                                             cenote_error *err);
CN_CHECKED cenote_status cn_plain_plan_totals(const cn_table *table, cn_plan_counts *out, cenote_error *err);
CN_CHECKED cenote_status cn_plain_file_stream_open(const cn_file_scan *scan, cn_file_choice choice, cn_stream **out,
                                                   cenote_error *err);

/* Files are staged under this directory of the table, which readers pass over. */
#define CN_PLAIN_STAGING "_temporary"

typedef struct cn_plain_writer cn_plain_writer;
CN_CHECKED cenote_status cn_plain_writer_open(cn_table *table, const cenote_write_options *options,
                                              cn_plain_writer **out, cenote_error *err);
CN_CHECKED cenote_status cn_plain_writer_write(cn_plain_writer *self, const cn_type *type, cn_stream *rows,
                                               cenote_error *err);
CN_CHECKED cenote_status cn_plain_writer_prepare(cn_plain_writer *self, cn_buffer *out, cenote_error *err);
CN_CHECKED cenote_status cn_plain_writer_commit(cn_plain_writer *self, cn_commit_result *result, cenote_error *err);
void cn_plain_writer_close(cn_plain_writer *self);

/* As cn_commit_spec_of, but refuses what needs snapshots. */
CN_CHECKED cenote_status cn_plain_commit_spec_of(const cn_table *table, const cenote_write_options *options,
                                                 cn_arena *arena, cn_commit_spec *out, cenote_error *err);
/* Not atomic: files appear one at a time. The files that an overwrite replaces go only once all the new ones are in
 * place, so a crash can leave both but never neither. CENOTE_OUTCOME_UNKNOWN: some of the change is visible. */
CN_CHECKED cenote_status cn_plain_commit(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result,
                                         cenote_error *err);
CN_CHECKED cenote_status cn_plain_table_commit(const cn_table *table, cn_messages messages,
                                               const cenote_write_options *options, cn_commit_result *result,
                                               cenote_error *err);
/* Deletes what is still staged. */
CN_CHECKED cenote_status cn_plain_abort(const cn_table *table, cn_messages messages, cenote_error *err);

#endif
