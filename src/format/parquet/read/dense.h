/* dense.h: the non-null values of one leaf as they are decoded, side by side in the blocks that a column then takes. */
#ifndef CN_FORMAT_PARQUET_READ_DENSE_H
#define CN_FORMAT_PARQUET_READ_DENSE_H

#include "column/column.h"
#include "format/parquet/read/leaf.h"

/* Lets a batch end early: a read that would pass the limit fails with `exceeded` set, and is tried with fewer rows. */
typedef struct {
    size_t limit_bytes;   /* for each buffer */
    size_t largest_bytes; /* that a buffer was asked to hold */
    bool exceeded;
} cn_pq_budget;

CN_CHECKED cenote_status cn_pq_budget_check(cn_pq_budget *budget, uint64_t size_bytes, cenote_error *err);

typedef struct {
    cenote_context *context;
    const cn_pq_leaf *leaf;
    cn_pq_budget *budget;
    bool holds_codes; /* dictionary codes of four bytes stand for the values */
    size_t count;
    size_t expected_count; /* in the end, if that is known; only a hint */
    size_t size_bytes;     /* of byte strings */
    cn_block *values, *offsets;
} cn_pq_dense;

void cn_pq_dense_clear(cn_pq_dense *dense);
/* Of what is held for each value; 0 for byte strings. */
static inline size_t cn_pq_dense_width(const cn_pq_dense *dense) {
    return dense->holds_codes ? sizeof(uint32_t) : dense->leaf->width;
}
/* Makes room for `count` more fixed values or offsets. */
CN_CHECKED cenote_status cn_pq_dense_reserve(cn_pq_dense *dense, size_t count, cenote_error *err);
/* Makes room for `needed` more bytes of strings, and if the budget allows, for the `expected` more. */
CN_CHECKED cenote_status cn_pq_dense_reserve_bytes(cn_pq_dense *dense, uint64_t needed, uint64_t expected,
                                                   cenote_error *err);
/* The bytes that the values still to come will take, if they are like a sample of `count` in `size_bytes`.
 * Values that seem to have one length get no margin, which would often cost a larger size of block. */
static inline uint64_t cn_pq_dense_expect(const cn_pq_dense *dense, uint64_t size_bytes, size_t count) {
    size_t to_come = dense->expected_count - CN_MIN(dense->count, dense->expected_count);
    uint64_t likely = size_bytes * to_come / CN_MAX(count, 1);
    return count > 1 && size_bytes % count == 0 ? likely : likely + likely / 16;
}
/* The bytes of strings that can be added without another reservation. */
static inline size_t cn_pq_dense_room(const cn_pq_dense *dense) {
    return CN_MIN(dense->values->capacity, dense->budget->limit_bytes) - dense->size_bytes;
}
/* Where the next fixed value goes. */
static inline uint8_t *cn_pq_dense_end(const cn_pq_dense *dense) {
    return dense->values->data + dense->count * cn_pq_dense_width(dense);
}
/* Where the next byte string's end goes. */
static inline int32_t *cn_pq_dense_ends(const cn_pq_dense *dense) {
    return (int32_t *)dense->offsets->data + dense->count + 1;
}
/* Ends `count` byte strings of one size that were just copied in. The caller then adds to `count`. */
static inline void cn_pq_dense_end_equal(cn_pq_dense *dense, size_t size, size_t count) {
    int32_t *ends = cn_pq_dense_ends(dense), end = (int32_t)dense->size_bytes;
    for (size_t i = 0; i < count; i++) ends[i] = end += (int32_t)size;
    dense->size_bytes += count * size;
}
/* If the leaf is a STRING, checks that each value from `first` on is valid UTF-8. */
CN_CHECKED cenote_status cn_pq_dense_check_text(const cn_pq_dense *dense, size_t first, cenote_error *err);

/* Moves the values to a column of `length` rows, as they are held. `validity` has a set bit for each of them, and may
 * be NULL if no row is null. */
CN_CHECKED cenote_status cn_pq_dense_move(cn_pq_dense *dense, size_t length, cn_block *validity, cn_column *out,
                                          cenote_error *err);
/* The same, for a column of the leaf's type, or of codes. */
CN_CHECKED cenote_status cn_pq_dense_finish(cn_pq_dense *dense, size_t length, cn_block *validity, cn_column *out,
                                            cenote_error *err);

/* Copies a byte string by fixed moves where it is short. Both sides have CN_PADDING spare bytes. */
static inline void cn_pq_copy_string(uint8_t *to, const uint8_t *from, size_t size) {
    if (CN_LIKELY(size <= CN_PADDING))
        memcpy(to, from, CN_PADDING);
    else
        memcpy(to, from, size);
}

#endif
