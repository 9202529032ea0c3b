/* bitmap.h: sets of 32-bit numbers, and their portable Roaring form. One thread at a time. All-zero is empty. */
#ifndef CN_BASE_BITMAP_H
#define CN_BASE_BITMAP_H

#include "base/cursor.h"

typedef struct {
    struct roaring_bitmap_s *set;
} cn_bitmap;

void cn_bitmap_clear(cn_bitmap *bitmap);
uint64_t cn_bitmap_count(const cn_bitmap *bitmap);
CN_CHECKED cenote_status cn_bitmap_add(cn_bitmap *bitmap, const uint32_t *numbers, size_t count, cenote_error *err);
/* Adds the numbers of `other`. */
CN_CHECKED cenote_status cn_bitmap_union(cn_bitmap *bitmap, const cn_bitmap *other, cenote_error *err);
/* Gives bit n of `bits` the value, for each number n. CENOTE_CORRUPT if one is not below `bit_count`. */
CN_CHECKED cenote_status cn_bitmap_paint(const cn_bitmap *bitmap, bool value, uint8_t *bits, uint64_t bit_count,
                                         cenote_error *err);

/* Adds the numbers of the bitmap at the cursor, and moves past it. Damage is CENOTE_CORRUPT. */
CN_CHECKED cenote_status cn_bitmap_read(cn_bitmap *bitmap, cn_cursor *input, cenote_error *err);
/* Appends the smallest form, as Java writes it after runOptimize. */
void cn_bitmap_write(cn_bitmap *bitmap, cn_buffer *out);

#endif
