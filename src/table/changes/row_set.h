/* row_set.h: a multiset of rows, each known by a 128-bit hash of some of its columns. All-zero is empty. */
#ifndef CN_TABLE_CHANGES_ROW_SET_H
#define CN_TABLE_CHANGES_ROW_SET_H

#include "column/column.h"
#include "meta/row.h"

typedef struct {
    uint64_t low, high;
} cn_row_id;

typedef struct {
    cn_row_id id;
    uint64_t note;    /* the caller's */
    uint64_t count_1; /* one more than the count; 0 in a free slot */
} cn_row_slot;

typedef struct {
    cn_row_slot *slots;
    size_t slot_count, used_slots;
    uint64_t row_count;
} cn_row_set;

static inline void cn_row_set_clear(cn_row_set *set) { free(CN_MOVE(*set).slots); }

/* Gives a block of a cn_row_id for each row of the batch. */
CN_CHECKED cenote_status cn_row_ids(cenote_context *context, const cn_batch *batch, cn_column_set columns,
                                    cn_block **out, cenote_error *err);
/* `notes` may be NULL; otherwise each slot keeps the low half of its row's. */
CN_CHECKED cenote_status cn_row_set_add(cn_row_set *set, const cn_row_id *ids, const cn_row_id *notes, size_t count,
                                        cenote_error *err);
/* NULL unless the set still has such a row. */
cn_row_slot *cn_row_set_find(const cn_row_set *set, cn_row_id id);
/* Takes one such row out, and gives its slot as cn_row_set_find does. */
const cn_row_slot *cn_row_set_take(cn_row_set *set, cn_row_id id);

#endif
