/* vector_edit.h: changes to the deletion vectors of one bucket, which end as new index files for a commit message. */
#ifndef CN_TABLE_VECTOR_EDIT_H
#define CN_TABLE_VECTOR_EDIT_H

#include "meta/paths.h"
#include "table/message.h"

typedef struct cn_vector_edit cn_vector_edit;

/* `indexes` are all those of the snapshot that the files are from. Everything is borrowed. */
CN_CHECKED cenote_status cn_vector_edit_open(const cn_site *site, const cn_table_config *config,
                                             cn_index_entries indexes, cn_bytes partition, int32_t bucket,
                                             cn_vector_edit **out, cenote_error *err);
void cn_vector_edit_close(cn_vector_edit *self);

/* Deletes more rows of a file, by their CN_POSITION_ID. Several threads may call this and the next at once. */
CN_CHECKED cenote_status cn_vector_edit_mark(cn_vector_edit *edit, const cn_data_file *file, const int64_t *positions,
                                             size_t count, cenote_error *err);
/* For every file that the commit takes out of the table: its vector goes with it. */
CN_CHECKED cenote_status cn_vector_edit_drop(cn_vector_edit *edit, const cn_data_file *file, cenote_error *err);
/* Stores the new index files, durably. The change is empty if no vector differs. After a failure it names the files
 * that may exist. */
CN_CHECKED cenote_status cn_vector_edit_finish(cn_vector_edit *edit, cn_namer *namer, cn_arena *arena,
                                               cn_vector_change *out, cenote_error *err);

typedef cn_vector_edit *cn_vector_edit_ref;
static inline void cn_vector_edit_ref_clear(cn_vector_edit_ref *edit) { cn_vector_edit_close(CN_MOVE(*edit)); }

#endif
