/* hybrid.c: decodes the hybrid encoding. Every run consumes input, and is checked against it once, when it starts. */
#include "format/parquet/read/hybrid.h"

#include "column/column.h"

static CN_ALWAYS_INLINE cenote_status start_run(cn_pq_hybrid *in, cenote_error *err) {
    uint64_t header;
    if (cn_cursor_varint(&in->runs, &header, NULL) != CENOTE_OK || header > UINT32_MAX)
        return cn_fail(err, CENOTE_CORRUPT, "a page has fewer levels or values than it claims");
    size_t length = (size_t)(header >> 1);
    if (header & 1) {
        size_t size = length * in->width;
        in->left = length * 8;
        if (CN_UNLIKELY(size > cn_cursor_left(&in->runs))) { /* some writers leave out the last run's padding */
            size = cn_cursor_left(&in->runs);
            in->left = size * 8 / in->width;
        }
        in->taken = 0;
        return cn_cursor_take(&in->runs, size, &in->packed, err);
    }
    const uint8_t *value;
    CN_TRY(cn_cursor_take(&in->runs, (in->width + 7) / 8, &value, err));
    in->value = cn_unpack_one(value, (in->width + 7) & ~7u, 0);
    if ((uint64_t)in->value >> in->width)
        return cn_fail(err, CENOTE_CORRUPT, "a run repeats %" PRIu32 ", which exceeds %u bits", in->value, in->width);
    in->packed = NULL;
    in->left = length;
    return CENOTE_OK;
}

/* Makes sure that the current run has a value. */
static CN_ALWAYS_INLINE cenote_status need_run(cn_pq_hybrid *in, cenote_error *err) {
    while (in->left == 0) CN_TRY(start_run(in, err));
    return CENOTE_OK;
}

static inline void consume(cn_pq_hybrid *in, size_t count) {
    in->left -= count;
    in->taken += count;
}

static inline void unpack(const cn_pq_hybrid *in, size_t count, uint32_t *out) {
    size_t index = in->taken;
    for (; index % 8 && count; index++, count--) *out++ = cn_unpack_one(in->packed, in->width, index);
    in->kernels->unpack(in->packed + index / 8 * in->width, in->width, count, out);
}

static inline void repeat(uint32_t value, size_t count, uint32_t *out) {
    typedef uint32_t four_values __attribute__((vector_size(16)));
    four_values lanes = {value, value, value, value};
    for (size_t i = 0; i < count; i += 16)
        for (size_t part = 0; part < 16; part += 4) memcpy(out + i + part, &lanes, sizeof lanes);
}

cenote_status cn_pq_hybrid_read(cn_pq_hybrid *in, size_t count, uint32_t *out, cenote_error *err) {
    while (count) {
        CN_TRY(need_run(in, err));
        size_t part = CN_MIN(count, in->left);
        if (in->packed)
            unpack(in, part, out);
        else
            repeat(in->value, part, out);
        consume(in, part);
        out += part;
        count -= part;
    }
    return CENOTE_OK;
}

cenote_status cn_pq_hybrid_read_bytes(cn_pq_hybrid *in, size_t count, uint8_t most, uint8_t *out, cenote_error *err) {
    uint32_t values[CN_PQ_STEP_PADDED];
    CN_ASSERT(count <= CN_PQ_STEP);
    CN_TRY(cn_pq_hybrid_read(in, count, values, err));
    if (in->kernels->largest(values, count) > most)
        return cn_fail(err, CENOTE_CORRUPT, "a level is above the column's highest, %u", most);
    for (size_t i = 0; i < count; i++) out[i] = (uint8_t)values[i];
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE cenote_status skip(cn_pq_hybrid *in, size_t count, cenote_error *err) {
    while (count > in->left) {
        count -= in->left;
        CN_TRY(start_run(in, err));
    }
    consume(in, count);
    return CENOTE_OK;
}

cenote_status cn_pq_hybrid_skip(cn_pq_hybrid *in, size_t count, cenote_error *err) { return skip(in, count, err); }

cenote_status cn_pq_hybrid_pick(cn_pq_hybrid *in, const uint32_t *picks, size_t count, uint32_t base, uint32_t *out,
                                cenote_error *err) {
    for (size_t i = 0; i < count;) {
        CN_TRY(skip(in, picks[i] - base, err));
        CN_TRY(need_run(in, err));
        base = picks[i];
        const cn_pq_hybrid run = *in;
        if (run.packed)
            for (; i < count && picks[i] - base < run.left; i++)
                out[i] = cn_unpack_one(run.packed, run.width, run.taken + (picks[i] - base));
        else
            for (; i < count && picks[i] - base < run.left; i++) out[i] = run.value;
        consume(in, picks[i - 1] + 1 - base);
        base = picks[i - 1] + 1;
    }
    return CENOTE_OK;
}

cenote_status cn_pq_hybrid_skip_ones(cn_pq_hybrid *in, size_t count, bool *skipped, cenote_error *err) {
    CN_TRY(need_run(in, err));
    *skipped = !in->packed && in->value == 1 && in->left >= count;
    if (*skipped) consume(in, count);
    return CENOTE_OK;
}

/* Writes the low 56 bits of `word`, or more, from bit `start` on. */
static inline void put_bits(uint8_t *bits, size_t start, uint64_t word) {
    unsigned shift = start % 8;
    cn_store_le64(bits + start / 8, (bits[start / 8] & ((1u << shift) - 1)) | word << shift);
}

void cn_pq_bits_fill(uint8_t *bits, size_t start, size_t count, bool value) {
    put_bits(bits, start, value ? UINT64_MAX : 0);
    if (count > 56) memset(bits + start / 8 + 8, value ? 0xff : 0, count / 8 - 6);
}

static void copy_bits(const uint8_t *from, size_t from_start, uint8_t *bits, size_t start, size_t count) {
    for (size_t done = 0; done < count; done += 56)
        put_bits(bits, start + done, cn_load_le64(from + (from_start + done) / 8) >> (from_start % 8));
}

cenote_status cn_pq_hybrid_read_bits(cn_pq_hybrid *in, size_t count, uint8_t *bits, size_t start, size_t *ones,
                                     cenote_error *err) {
    size_t found = 0;
    for (size_t done = 0, part; done < count; done += part) {
        CN_TRY(need_run(in, err));
        part = CN_MIN(count - done, in->left);
        if (!bits)
            found += in->packed ? cn_bits_count(in->packed, in->taken, part) : in->value * part;
        else if (in->packed)
            copy_bits(in->packed, in->taken, bits, start + done, part);
        else
            cn_pq_bits_fill(bits, start + done, part, in->value);
        consume(in, part);
    }
    *ones = bits ? cn_bits_count(bits, start, count) : found;
    return CENOTE_OK;
}
