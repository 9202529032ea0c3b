/* spill.h: bounds the runs that one merge has open, by first merging stretches of level 0 into temporary files. */
#ifndef CN_TABLE_COMPACT_SPILL_H
#define CN_TABLE_COMPACT_SPILL_H

#include "table/file_write.h"
#include "table/records.h"

/* About how much memory it takes to merge or concatenate these files and write the result. */
double cn_rewrite_memory_bytes(const cn_table_config *config, cn_data_files files);

/* Set the first fields and zero the rest. */
typedef struct {
    const cn_bucket_view *view;
    const cn_record_reader *reader;
    const cn_split *bucket;
    const cn_predicate *range; /* as in cn_sources */
    cn_rolling_writer files;   /* on level 0 */
    cn_arena arena;
} cn_spill;

/* Replaces `files` by others with the same records, but in few enough runs. They last until the spill is cleared. */
CN_CHECKED cenote_status cn_spill_reduce(cn_spill *spill, cn_data_files *files, cenote_error *err);
/* Deletes the temporary files. */
void cn_spill_clear(cn_spill *self);

#endif
