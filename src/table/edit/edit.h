/* edit.h: a commit whose content depends on the rows that the table has. It is staged from one snapshot, and staged
 * again whenever a later commit bears on what it read, so the result is as if it had run alone. */
#ifndef CN_TABLE_EDIT_EDIT_H
#define CN_TABLE_EDIT_EDIT_H

#include "table/inventory.h"
#include "table/write.h"

/* One staging. All that it has staged is deleted with it, unless a snapshot may name that. */
typedef struct {
    cn_table *table;
    const cenote_write_options *options;
    const cn_snapshot *snapshot; /* the latest, or NULL */
    cn_commit_spec commit;       /* from the options; a step may change all but its messages and if-snapshot */
    CN_VEC(cn_message) messages; /* for files that do not come from cn_edit_write */
    uint64_t row_count;          /* if it is not 0, it is reported in place of the rows added */
    cn_arena arena;
    /* The rest is edit.c's. */
    cn_table_writer *writer;
    bool files_in_use;
} cn_edit;

typedef struct {
    cenote_status (*stage)(void *state, cn_edit *edit, cenote_error *err);
    /* Whether what was staged is still right, given that it was at `since`. */
    cenote_status (*holds)(void *state, const cn_snapshot *since, const cn_snapshot *latest, bool *out,
                           cenote_error *err);
    void *state;
} cn_edit_steps;

/* Refuses a table that cannot be written. The outcomes are cn_commit's. */
CN_CHECKED cenote_status cn_edit_run(cn_table *table, const cenote_write_options *options, cn_edit_steps steps,
                                     cn_commit_result *result, cenote_error *err);

/* CENOTE_CONFLICT if the snapshot may have columns that the table's schema lacks, which copying rows would lose. */
CN_CHECKED cenote_status cn_edit_check_schema(const cn_table *table, const cn_snapshot *snapshot, cenote_error *err);
/* Stages a batch as cn_table_writer_add does. */
CN_CHECKED cenote_status cn_edit_write(cn_edit *edit, cn_batch *records, cenote_error *err);
static inline bool cn_edit_is_empty(const cn_edit *edit) { return !edit->writer && !edit->messages.count; }
/* Whether the commits after `since` and up to `latest` are all compactions, or add no file that the inventory lists. */
CN_CHECKED cenote_status cn_edit_untouched(cn_inventory inventory, const cn_snapshot *since, const cn_snapshot *latest,
                                           bool *out, cenote_error *err);

#endif
