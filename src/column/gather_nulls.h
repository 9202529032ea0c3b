/* gather_nulls.h: the validity bitmaps of gathered rows. */
#ifndef CN_COLUMN_GATHER_NULLS_H
#define CN_COLUMN_GATHER_NULLS_H

#include "column/gather.h"

/* Tells whether a row of a column is valid without a branch: one without nulls reads the same set bit for every row. */
typedef struct {
    const uint8_t *bits;
    size_t row_mask;
} cn_validity_probe;

static inline bool cn_probe_is_valid(cn_validity_probe probe, size_t row) {
    return cn_bit_get(probe.bits, row & probe.row_mask);
}
/* One for each column, from malloc. */
cn_validity_probe *cn_validity_probes(const cn_column *const *columns, size_t count);

/* Gives `out` the nulls of the rows that it was gathered from: `refs`, or without them `rows` of the first source. */
CN_CHECKED cenote_status cn_gather_nulls(cenote_context *context, const cn_column *const *sources, size_t source_count,
                                         const cn_ref *refs, const uint32_t *rows, cn_column *out, cenote_error *err);

/* The columns at `indexes` (NULL: the first ones) of some batches, and `count` of their rows. */
typedef struct {
    const cn_batch *sources;
    size_t source_count;
    const size_t *indexes;
    size_t column_count;
    const cn_ref *refs;
    size_t count;
} cn_batch_picks;

/* Whether the next function is quicker than cn_gather_nulls on each column. It reads all rows of the sources. */
bool cn_nulls_gather_together(const cn_batch_picks *picks);
CN_CHECKED cenote_status cn_gather_batch_nulls(cenote_context *context, const cn_batch_picks *picks, cn_batch *out,
                                               cenote_error *err);

#endif
