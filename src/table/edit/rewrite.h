/* rewrite.h: removes or changes chosen rows by replacing the files that hold them, or in an append table with deletion
 * vectors by masking them. This is exact under every merge engine, and makes the commit an OVERWRITE. */
#ifndef CN_TABLE_EDIT_REWRITE_H
#define CN_TABLE_EDIT_REWRITE_H

#include "table/changes/row_set.h"
#include "table/edit/assign.h"
#include "table/edit/edit.h"

typedef struct {
    cn_edit *edit;
    cn_scan *scan;              /* of all columns and levels; the rows that pass its filter are chosen */
    const cn_map *partitions;   /* as in cn_inventory */
    cn_row_set *rows;           /* or NULL: only the rows that can be taken out of it, by all their columns */
    cn_assignments assignments; /* none: the rows are removed */
    uint64_t chosen_count;      /* the result */
} cn_rewrite;

CN_CHECKED cenote_status cn_rewrite_run(cn_rewrite *self, cenote_error *err);

/* The rest is shared by the two kinds of table. */

CN_CHECKED cenote_status cn_rewrite_append_table(cn_rewrite *rewrite, cenote_error *err);
CN_CHECKED cenote_status cn_rewrite_key_table(cn_rewrite *rewrite, cenote_error *err);
/* Gives a block with a bit for each row, set if `filter` (NULL: all) and the rewrite's set choose it. With `take`, the
 * rows leave the set. */
CN_CHECKED cenote_status cn_rewrite_choose(const cn_rewrite *self, const cn_predicate *filter, bool take,
                                           const cn_batch *batch, cn_block **out, cenote_error *err);
/* Removes or changes the rows whose bit is set. It may change the bits. */
CN_CHECKED cenote_status cn_rewrite_apply(const cn_rewrite *self, uint8_t *chosen, cn_batch *batch, cenote_error *err);

/* What happens to the files of one bucket. Set the first fields and zero the rest. */
typedef struct {
    cn_edit *edit;
    const cn_split *bucket;
    cn_index_entries indexes; /* the snapshot's */
    cn_data_files removed;
    struct cn_vector_edit *vectors;
} cn_bucket_rewrite;

void cn_bucket_rewrite_clear(cn_bucket_rewrite *self);
CN_CHECKED cenote_status cn_bucket_rewrite_remove(cn_bucket_rewrite *self, const cn_data_file *file, cenote_error *err);
/* Masks the rows whose bit is set. */
CN_CHECKED cenote_status cn_bucket_rewrite_mask(cn_bucket_rewrite *self, const cn_data_file *file, const uint8_t *rows,
                                                cenote_error *err);
/* Adds a message to the edit, if anything has changed. */
CN_CHECKED cenote_status cn_bucket_rewrite_finish(cn_bucket_rewrite *self, cenote_error *err);

#endif
