/* sort.h: ordering rows of several batches by some of their scalar columns, in Paimon's key order. */
#ifndef CN_COLUMN_SORT_H
#define CN_COLUMN_SORT_H

#include "column/gather.h"

/* The columns to compare, most significant first. */
typedef struct {
    const size_t *indexes;
    size_t count;
    const cn_type *row; /* the ROW of the batches */
} cn_ordering;

int cn_ordering_compare(const cn_ordering *ordering, const cn_batch *a, size_t a_row, const cn_batch *b, size_t b_row);

/* Rows of an array of batches, and which of them have equal keys. */
typedef struct {
    const cn_batch *batches;
    size_t batch_count;
    cn_ref *refs;
    uint8_t *ends; /* ends[i] is 1 if refs[i] is the last with its key, else 0 */
    size_t count;
} cn_grouped_rows;

/* Sorts `rows->refs`, keeping the order of equal rows, and fills `rows->ends`. */
CN_CHECKED cenote_status cn_sort_rows(cenote_context *context, const cn_ordering *ordering, const cn_grouped_rows *rows,
                                      cenote_error *err);
/* Fills `refs` and `ends` with every row of the batches, each of which is sorted already; `count` is their total.
 * Equal rows come in the order of their batches. CENOTE_CORRUPT if a batch turns out not to be sorted. */
CN_CHECKED cenote_status cn_merge_rows(cenote_context *context, const cn_ordering *ordering,
                                       const cn_grouped_rows *rows, cenote_error *err);

#endif
