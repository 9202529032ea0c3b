/* sort_code.h: packs the start of each row's key into 64 bits that order as the keys do.
 * A key is a sequence of 64-bit digits: for each column its null flag, then its value in one or more parts. Only the
 * bits of a digit that differ among the rows at hand are packed, so most keys fit whole. */
#ifndef CN_COLUMN_SORT_CODE_H
#define CN_COLUMN_SORT_CODE_H

#include "column/sort.h"

typedef struct {
    uint64_t code;
    cn_ref ref;
} cn_coded_row;

/* The first digit that codes have not yet told apart. All-zero is the start of the key. */
typedef struct {
    size_t column, digit;
} cn_key_position;

/* Sets the codes of rows whose keys are equal before `position`, and moves that on; to the ordering's count if equal
 * codes now mean equal keys. `digits` is scratch space for `count` values. Returns how many low bits the codes use. */
unsigned cn_code_rows(const cenote_context *context, const cn_ordering *ordering, const cn_batch *batches,
                      size_t batch_count, cn_coded_row *rows, size_t count, uint64_t *digits,
                      cn_key_position *position);

#endif
