/* hybrid.h: Parquet's hybrid of repeated runs and bit-packed runs, which holds levels, dictionary codes and booleans.
 * The input and every output have CN_PADDING spare bytes after them. Asking for more values than there are fails. */
#ifndef CN_FORMAT_PARQUET_READ_HYBRID_H
#define CN_FORMAT_PARQUET_READ_HYBRID_H

#include "format/kernels.h"

typedef struct {
    const cn_decode_kernels *kernels;
    cn_cursor runs; /* after the current run */
    unsigned width;
    size_t left;           /* values in the current run */
    const uint8_t *packed; /* the current run's bits, or NULL if it repeats `value` */
    size_t taken;          /* from `packed` */
    uint32_t value;
} cn_pq_hybrid;

/* `width` is at most 32 bits. */
static inline cn_pq_hybrid cn_pq_hybrid_over(const cn_decode_kernels *kernels, cn_bytes bytes, unsigned width) {
    return (cn_pq_hybrid){.kernels = kernels, .runs = cn_cursor_over(bytes), .width = width};
}

CN_CHECKED cenote_status cn_pq_hybrid_read(cn_pq_hybrid *in, size_t count, uint32_t *out, cenote_error *err);
/* For at most CN_PQ_STEP values, which must not exceed `most`. */
CN_CHECKED cenote_status cn_pq_hybrid_read_bytes(cn_pq_hybrid *in, size_t count, uint8_t most, uint8_t *out,
                                                 cenote_error *err);
CN_CHECKED cenote_status cn_pq_hybrid_skip(cn_pq_hybrid *in, size_t count, cenote_error *err);
/* Reads only the values at the rising positions picks[i] - base, and stops after the last of them. */
CN_CHECKED cenote_status cn_pq_hybrid_pick(cn_pq_hybrid *in, const uint32_t *picks, size_t count, uint32_t base,
                                           uint32_t *out, cenote_error *err);

/* The rest is for a width of one bit. If one run holds `count` more ones, this skips them and sets `skipped`. */
CN_CHECKED cenote_status cn_pq_hybrid_skip_ones(cn_pq_hybrid *in, size_t count, bool *skipped, cenote_error *err);
/* Writes values to `bits` (NULL: nowhere) from bit `start` on, spoiling later bits, and counts the ones. */
CN_CHECKED cenote_status cn_pq_hybrid_read_bits(cn_pq_hybrid *in, size_t count, uint8_t *bits, size_t start,
                                                size_t *ones, cenote_error *err);
/* Sets `count` bits from `start` on to `value`, spoiling later bits. */
void cn_pq_bits_fill(uint8_t *bits, size_t start, size_t count, bool value);

#endif
