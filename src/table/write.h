/* write.h: from rows to staged data files, and from those to a commit. One thread at a time for a writer.
 * The options are the public ones, as cn_sized_struct_read leaves them. */
#ifndef CN_TABLE_WRITE_H
#define CN_TABLE_WRITE_H

#include "cenote/write.h"
#include "column/stream.h"
#include "table/commit.h"
#include "table/table.h"

typedef struct cn_table_writer cn_table_writer;

/* Refuses a table that cannot be written. Retains the table and copies the options. */
CN_CHECKED cenote_status cn_table_writer_open(cn_table *table, const cenote_write_options *options,
                                              cn_table_writer **out, cenote_error *err);
/* Takes `rows`, a stream of the ROW `type`, also on failure. After a failure here or below, only close. */
CN_CHECKED cenote_status cn_table_writer_write(cn_table_writer *writer, const cn_type *type, cn_stream *rows,
                                               cenote_error *err);
/* The same for the table's own records, as records.h yields them. They are neither checked nor changed. */
CN_CHECKED cenote_status cn_table_writer_copy(cn_table_writer *writer, cn_stream *stored, cenote_error *err);
/* Takes a batch that needs no conversion and no check: the table's columns, and in a primary-key table the kinds. */
CN_CHECKED cenote_status cn_table_writer_add(cn_table_writer *self, cn_batch *records, cenote_error *err);
/* Finishes every file, once however often it is called. The messages live as long as the writer. */
CN_CHECKED cenote_status cn_table_writer_finish(cn_table_writer *writer, cn_messages *out, cenote_error *err);
/* The finished files are now the caller's to commit or delete. */
void cn_table_writer_hand_over(cn_table_writer *self);
/* Finishes and hands over to another process: appends the messages, as cn_messages_serialize does. */
CN_CHECKED cenote_status cn_table_writer_prepare(cn_table_writer *writer, cn_buffer *out, cenote_error *err);
/* Finishes and hands over, with a copy of the messages. */
CN_CHECKED cenote_status cn_table_writer_export(cn_table_writer *writer, cn_arena *arena, cn_messages *out,
                                                cenote_error *err);
/* Makes the commit one of a stream, with this id in the place of the options'. */
void cn_table_writer_number(cn_table_writer *self, int64_t identifier);
/* Finishes and commits, with the outcomes of cn_commit. */
CN_CHECKED cenote_status cn_table_writer_commit(cn_table_writer *writer, cn_commit_result *result, cenote_error *err);
/* Deletes the files that no snapshot may name and that were not handed over, and the directories left empty. */
void cn_table_writer_close(cn_table_writer *self);

/* Commits messages that writers with these options handed over. It deletes none of their files. */
CN_CHECKED cenote_status cn_table_commit(const cn_table *table, cn_messages messages,
                                         const cenote_write_options *options, cn_commit_result *result,
                                         cenote_error *err);

typedef cn_table_writer *cn_table_writer_ref;
static inline void cn_table_writer_ref_clear(cn_table_writer_ref *writer) { cn_table_writer_close(CN_MOVE(*writer)); }

#endif
