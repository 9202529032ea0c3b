/* merge_packed.h: the quick way to merge rows whose keys are integers that lie close together. */
#ifndef CN_COLUMN_MERGE_PACKED_H
#define CN_COLUMN_MERGE_PACKED_H

#include "column/sort.h"

/* As cn_merge_rows, if the keys suit it. Otherwise it does nothing, and `merged` is false. */
CN_CHECKED cenote_status cn_merge_packed(cenote_context *context, const cn_ordering *ordering,
                                         const cn_grouped_rows *rows, bool *merged, cenote_error *err);

/* Where to halve the runs between `starts[0]` and `starts[run_count]`. Halving by rows, not by runs, moves a large run
 * only once. */
static inline size_t cn_merge_half(const size_t *starts, size_t run_count) {
    size_t half = 1;
    while (half + 1 < run_count && starts[half] + starts[half + 1] < starts[0] + starts[run_count]) half++;
    return half;
}

#endif
