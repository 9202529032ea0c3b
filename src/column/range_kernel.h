/* range_kernel.h: tests a fixed-width column against a range, 64 rows at a time. Every comparison is such a test. */
#ifndef CN_COLUMN_RANGE_KERNEL_H
#define CN_COLUMN_RANGE_KERNEL_H

#include "column/value.h"

/* The lane of a value is an integer of its own width with the same order: itself, unless it is a float. */
typedef struct {
    cn_int128 low, high; /* lanes, both included; low <= high */
    bool outside;        /* keep the rows that are not in the range */
} cn_lane_range;

cn_int128 cn_lane_of(const cn_type *type, const cn_value *value);
/* The smallest lane is one below the negative of this. */
cn_int128 cn_lane_max(const cn_type *type);
/* Clears the bits of `mask` whose rows fail the test. Nulls are not looked at. `mask` is read in whole words. */
void cn_range_narrow(const cn_type *type, const cn_column *column, size_t length, cn_lane_range range, bool simd,
                     uint8_t *mask);

#endif
