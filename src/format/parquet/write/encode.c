/* encode.c: bit packing, and the encodings built on it. */
#include "format/parquet/write/encode.h"

#include "base/cursor.h"
#include "column/column.h"
#include "column/value_text.h"

enum {
    GROUP = 8, /* values are packed eight at a time, which fill whole bytes */
    /* A shorter run saves little and breaks up the packed stretches that readers unpack fastest. */
    MIN_RUN = 16,
    MIN_RUN_BITS = 64,
    DELTA_BLOCK = 256,
    DELTA_PARTS = 4,
    DELTA_PART = DELTA_BLOCK / DELTA_PARTS,
    SHORT_COPY_BYTES = 32,
};

static uint8_t *put_varint(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static uint8_t *put_zigzag(uint8_t *out, int64_t value) {
    return put_varint(out, ((uint64_t)value << 1) ^ (uint64_t)(value >> 63));
}

/* With a constant width, every shift is a constant and no branch is left. */
static CN_ALWAYS_INLINE void pack_width(const uint32_t *restrict values, size_t groups, unsigned width,
                                        uint8_t *restrict out) {
    for (; groups; groups--, values += GROUP, out += width) {
        uint8_t *next = out;
        uint64_t word = 0;
        unsigned filled = 0;
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP; i++) {
            word |= (uint64_t)values[i] << filled;
            filled += width;
            if (filled < 64) continue;
            cn_store_le64(next, word);
            next += sizeof word;
            filled -= 64;
            word = (uint64_t)values[i] >> (width - filled);
        }
        if (filled) cn_store_le64(next, word);
    }
}

#define PACK_CASE(width) \
    case (width): \
        pack_width(values, groups, (width), out); \
        break
#define PACK_CASES(base) \
    PACK_CASE((base) + 1); \
    PACK_CASE((base) + 2); \
    PACK_CASE((base) + 3); \
    PACK_CASE((base) + 4)

static uint8_t *pack(const uint32_t *values, size_t groups, unsigned width, uint8_t *out) {
    switch (width) {
        PACK_CASES(0);
        PACK_CASES(4);
        PACK_CASES(8);
        PACK_CASES(12);
        PACK_CASES(16);
        PACK_CASES(20);
        PACK_CASES(24);
        PACK_CASES(28);
    default: break;
    }
    return out + groups * width;
}

/* `count` is a multiple of 64, so the last word is full. */
static uint8_t *pack_wide(const uint64_t *values, size_t count, unsigned width, uint8_t *out) {
    cn_uint128 pending = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        pending |= (cn_uint128)values[i] << filled;
        filled += width;
        if (filled < 64) continue;
        cn_store_le64(out, (uint64_t)pending);
        out += sizeof(uint64_t);
        pending >>= 64;
        filled -= 64;
    }
    return out;
}

uint8_t *cn_encode_run(uint32_t value, size_t count, unsigned width, uint8_t *out) {
    out = put_varint(out, (uint64_t)count << 1);
    cn_store_le32(out, value);
    return out + cn_bits_size(width);
}

/* Only the last stretch of a page may end within a group. */
static uint8_t *put_packed(const uint32_t *values, size_t count, unsigned width, uint8_t *out) {
    if (count == 0) return out;
    out = put_varint(out, (uint64_t)cn_bits_size(count) << 1 | 1);
    out = pack(values, count / GROUP, width, out);
    if (count % GROUP == 0) return out;
    uint32_t last[GROUP] = {0};
    memcpy(last, values + count - count % GROUP, count % GROUP * sizeof *values);
    return pack(last, 1, width, out);
}

/* Whether MIN_RUN values all equal `value`. */
static inline bool all_equal(const uint32_t *values, uint32_t value) {
    uint64_t pair = value * UINT64_C(0x100000001), difference = 0;
    for (size_t i = 0; i < MIN_RUN; i += 2) difference |= cn_load_le64(values + i) ^ pair;
    return difference == 0;
}

uint8_t *cn_encode_hybrid(const uint32_t *values, size_t count, unsigned width, uint8_t *out) {
    size_t done = 0, at = 0;
    while (at + MIN_RUN <= count) {
        uint32_t value = values[at];
        if (CN_LIKELY(!all_equal(values + at, value))) {
            at += MIN_RUN;
            continue;
        }
        size_t end = at + MIN_RUN;
        while (end + MIN_RUN <= count && all_equal(values + end, value)) end += MIN_RUN;
        while (end < count && values[end] == value) end++;
        if ((end - at) * width < MIN_RUN_BITS) {
            at += (end - at) / GROUP * GROUP;
            continue;
        }
        out = put_packed(values + done, at - done, width, out);
        out = cn_encode_run(value, end - at, width, out);
        done = at = end;
    }
    return put_packed(values + done, count - done, width, out);
}

static uint8_t *put_packed_bytes(const uint8_t *bits, size_t size, uint8_t *out) {
    if (size == 0) return out;
    out = put_varint(out, (uint64_t)size << 1 | 1);
    memcpy(out, bits, size);
    return out + size;
}

uint8_t *cn_encode_bitmap(const uint8_t *bits, size_t count, uint8_t *out) {
    size_t whole = count / 8, done = 0, at = 0;
    while (at + sizeof(uint64_t) <= whole) {
        uint64_t word = cn_load_le64(bits + at);
        size_t end = at + sizeof word;
        if (word == 0 || word == UINT64_MAX) {
            while (end < whole && bits[end] == bits[at]) end++;
            out = put_packed_bytes(bits + done, at - done, out);
            out = cn_encode_run(word & 1, 8 * (end - at), 1, out);
            done = end;
        }
        at = end;
    }
    return put_packed_bytes(bits + done, cn_bits_size(count) - done, out);
}

/* Each packs the steps from values[0] to values[count]. Steps wrap around in the values' own width, as readers' sums
 * do. A part that is not full is filled with zeros, and a part with no steps has only its width. */
static CN_ALWAYS_INLINE uint8_t *put_delta_block32(const uint32_t *values, size_t count, uint8_t *out) {
    uint32_t steps[DELTA_BLOCK];
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        steps[i] = values[i + 1] - values[i];
        least = CN_MIN(least, (int32_t)steps[i]);
    }
    for (size_t i = count; i < DELTA_BLOCK; i++) steps[i] = (uint32_t)least;
    uint8_t *widths = put_zigzag(out, least);
    out = widths + DELTA_PARTS;
    for (size_t part = 0; part < DELTA_PARTS; part++) {
        uint32_t *excess = steps + part * DELTA_PART, used = 0;
        for (size_t i = 0; i < DELTA_PART; i++) used |= excess[i] -= (uint32_t)least;
        widths[part] = (uint8_t)cn_bits_needed(used);
        out = pack(excess, DELTA_PART / GROUP, widths[part], out);
    }
    return out;
}

static CN_ALWAYS_INLINE uint8_t *put_delta_block64(const uint64_t *values, size_t count, uint8_t *out) {
    uint64_t steps[DELTA_BLOCK];
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        steps[i] = values[i + 1] - values[i];
        least = CN_MIN(least, (int64_t)steps[i]);
    }
    for (size_t i = count; i < DELTA_BLOCK; i++) steps[i] = (uint64_t)least;
    uint8_t *widths = put_zigzag(out, least);
    out = widths + DELTA_PARTS;
    for (size_t part = 0; part < DELTA_PARTS; part++) {
        uint64_t *excess = steps + part * DELTA_PART, used = 0;
        uint32_t narrow[DELTA_PART];
        for (size_t i = 0; i < DELTA_PART; i++) {
            used |= excess[i] -= (uint64_t)least;
            narrow[i] = (uint32_t)excess[i];
        }
        unsigned width = widths[part] = (uint8_t)cn_bits_needed(used);
        out = width <= 32 ? pack(narrow, DELTA_PART / GROUP, width, out) : pack_wide(excess, DELTA_PART, width, out);
    }
    return out;
}

static CN_ALWAYS_INLINE uint8_t *put_delta_blocks(const void *values, size_t width, size_t count, uint8_t *out) {
    for (size_t at = 0; at + 1 < count; at += DELTA_BLOCK) {
        size_t steps = CN_MIN(count - 1 - at, (size_t)DELTA_BLOCK);
        out = width == 4 ? put_delta_block32((const uint32_t *)values + at, steps, out)
                         : put_delta_block64((const uint64_t *)values + at, steps, out);
    }
    return out;
}

CN_TUNED static uint8_t *put_delta_blocks_tuned(const void *values, size_t width, size_t count, uint8_t *out) {
    return put_delta_blocks(values, width, count, out);
}

uint8_t *cn_encode_delta(bool simd, const void *values, size_t width, size_t count, uint8_t *out) {
    out = put_varint(put_varint(put_varint(out, DELTA_BLOCK), DELTA_PARTS), count);
    out = put_zigzag(out, cn_dense_int_at(values, width, 0));
    return simd ? put_delta_blocks_tuned(values, width, count, out) : put_delta_blocks(values, width, count, out);
}

uint8_t *cn_encode_delta_lengths(bool simd, const cn_dense *dense, int32_t *lengths, uint8_t *out) {
    const int32_t *offsets = dense->offsets;
    size_t count = dense->count, size = cn_dense_data_size(dense);
    for (size_t i = 0; i < count; i++) lengths[i] = offsets[i + 1] - offsets[i];
    out = cn_encode_delta(simd, lengths, sizeof *lengths, count, out);
    memcpy(out, (const uint8_t *)dense->values + offsets[0], size);
    return out + size;
}

size_t cn_encode_values_bound(const cn_leaf *leaf, const cn_dense *dense) {
    return (dense->count + 2 * (size_t)DELTA_PART) * (CN_MAX(leaf->plain_width, 4) + 1) + cn_dense_data_size(dense);
}

static uint8_t *put_booleans(const uint8_t *values, size_t count, uint8_t *out) {
    /* The product moves the low bit of each byte into the top byte. */
    for (size_t i = 0; i < count; i += GROUP) {
        uint64_t low_bits = cn_load_le64(values + i) & UINT64_C(0x0101010101010101);
        *out++ = (uint8_t)(low_bits * UINT64_C(0x0102040810204080) >> 56);
    }
    if (count % GROUP) out[-1] &= (uint8_t)((1u << count % GROUP) - 1);
    return out;
}

static uint8_t *put_int96(const int64_t *nanos, size_t count, uint8_t *out) {
    for (size_t i = 0; i < count; i++, out += 12) {
        cn_store_le64(out, (uint64_t)cn_floor_mod(nanos[i], CN_PARQUET_NANOS_PER_DAY));
        cn_store_le32(out + 8,
                      (uint32_t)(cn_floor_div(nanos[i], CN_PARQUET_NANOS_PER_DAY) + CN_PARQUET_JULIAN_EPOCH_DAY));
    }
    return out;
}

static uint8_t *put_wide_decimals(const cn_int128 *values, size_t count, size_t size, uint8_t *out) {
    for (size_t i = 0; i < count; i++, out += size) {
        cn_uint128 leading = (cn_uint128)values[i] << 8 * (sizeof leading - size);
        cn_store_be64(out, (uint64_t)(leading >> 64));
        cn_store_be64(out + 8, (uint64_t)leading);
    }
    return out;
}

static uint8_t *put_byte_arrays(cn_dense dense, uint8_t *out) {
    for (size_t i = 0; i < dense.count; i++) {
        cn_bytes value = cn_dense_bytes_at(&dense, i);
        cn_store_le32(out, (uint32_t)value.size);
        out += sizeof(uint32_t);
        memcpy(out, value.data, SHORT_COPY_BYTES);
        if (value.size > SHORT_COPY_BYTES) memcpy(out, value.data, value.size);
        out += value.size;
    }
    return out;
}

uint8_t *cn_encode_plain(const cn_leaf *leaf, const cn_dense *dense, uint8_t *out) {
    if (dense->count == 0) return out;
    switch (leaf->physical) {
    case CN_PARQUET_BOOLEAN: return put_booleans(dense->values, dense->count, out);
    case CN_PARQUET_INT96: return put_int96(dense->values, dense->count, out);
    case CN_PARQUET_FIXED_LEN_BYTE_ARRAY: return put_wide_decimals(dense->values, dense->count, leaf->plain_width, out);
    case CN_PARQUET_BYTE_ARRAY: return put_byte_arrays(*dense, out);
    default: memcpy(out, dense->values, dense->count * leaf->width); return out + dense->count * leaf->width;
    }
}
