/* runs.c: each decoder peeks at as many bytes as its longest run can take, checks the run against them once, and then
 * loops unchecked. Arithmetic is unsigned, so it wraps as Java's does. */
#include "format/orc/runs.h"

#include "format/orc/protobuf.h"

enum {
    MIN_REPEAT = 3,
    MAX_BYTE_RUN_BYTES = 129,
    MAX_PATCHES = 31,
    MAX_INTEGER_RUN_BYTES = 32 + (CN_ORC_MAX_RUN + MAX_PATCHES) * 8,
};
enum { SHORT_REPEAT, DIRECT, PATCHED_BASE, DELTA };

static cenote_status next_byte_run(cn_orc_runs *runs, cenote_error *err) {
    cn_bytes held;
    const uint8_t *data;
    CN_TRY(cn_orc_input_peek(&runs->input, MAX_BYTE_RUN_BYTES, &held, err));
    cn_cursor cursor = {held.data, held.size, 1};
    bool repeats = held.data[0] < 0x80;
    size_t count = repeats ? held.data[0] + (size_t)MIN_REPEAT : (size_t)0x100 - held.data[0];
    CN_TRY(cn_cursor_take(&cursor, repeats ? 1 : count, &data, err));
    if (repeats)
        memset(runs->run.bytes, *data, count);
    else
        memcpy(runs->run.bytes, data, count);
    runs->input.position += cursor.pos;
    runs->count = count;
    runs->taken = 0;
    return CENOTE_OK;
}

cenote_status cn_orc_read_bytes(cn_orc_runs *runs, size_t count, uint8_t *out, cenote_error *err) {
    for (size_t done = 0, step; done < count; done += step) {
        if (runs->taken == runs->count) CN_TRY(next_byte_run(runs, err));
        step = CN_MIN(count - done, runs->count - runs->taken);
        memcpy(out + done, runs->run.bytes + runs->taken, step);
        runs->taken += step;
    }
    return CENOTE_OK;
}

static inline uint64_t reverse_each_byte(uint64_t word) {
    word = (word & UINT64_C(0x5555555555555555)) << 1 | (word >> 1 & UINT64_C(0x5555555555555555));
    word = (word & UINT64_C(0x3333333333333333)) << 2 | (word >> 2 & UINT64_C(0x3333333333333333));
    return (word & UINT64_C(0x0f0f0f0f0f0f0f0f)) << 4 | (word >> 4 & UINT64_C(0x0f0f0f0f0f0f0f0f));
}

cenote_status cn_orc_read_bits(cn_orc_runs *runs, size_t count, uint8_t *out, cenote_error *err) {
    unsigned shift = runs->bit_count;
    size_t size = count > shift ? (count - shift + 7) / 8 : 0;
    CN_TRY(cn_orc_read_bytes(runs, size, out, err));
    memset(out + size, 0, 2 * sizeof(uint64_t));
    uint64_t carry = runs->bits;
    for (size_t at = 0; at <= size; at += 8) {
        uint64_t word = reverse_each_byte(cn_load_le64(out + at));
        cn_store_le64(out + at, word << shift | carry);
        carry = word >> 1 >> (63 - shift);
    }
    runs->bit_count = (unsigned)(size * 8 + shift - count);
    runs->bits = (uint8_t)(cn_load_le16(out + count / 8) >> (count % 8) & ((1u << runs->bit_count) - 1));
    return CENOTE_OK;
}

static cenote_status read_varint(cn_cursor *cursor, bool is_signed, uint64_t *out, cenote_error *err) {
    CN_TRY(cn_cursor_varint(cursor, out, err));
    if (is_signed) *out = (uint64_t)cn_unzigzag(*out);
    return CENOTE_OK;
}

static void fill_steps(uint64_t first, uint64_t step, size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i++, first += step) out[i] = first;
}

static cenote_status decode_v1(cn_cursor *cursor, bool is_signed, uint64_t *out, size_t *count, cenote_error *err) {
    uint8_t header = cursor->data[cursor->pos++];
    if (header >= 0x80) {
        *count = (size_t)0x100 - header;
        for (size_t i = 0; i < *count; i++) CN_TRY(read_varint(cursor, is_signed, &out[i], err));
        return CENOTE_OK;
    }
    const uint8_t *step;
    uint64_t first;
    CN_TRY(cn_cursor_take(cursor, 1, &step, err));
    CN_TRY(read_varint(cursor, is_signed, &first, err));
    *count = header + (size_t)MIN_REPEAT;
    fill_steps(first, (uint64_t)(int8_t)*step, *count, out);
    return CENOTE_OK;
}

static unsigned width_of_code(unsigned code) {
    static const uint8_t wide[] = {26, 28, 30, 32, 40, 48, 56, 64};
    return code < 24 ? code + 1 : wide[code - 24];
}

/* Eight values take `width` bytes, so with a constant width every load and shift is a constant too. */
static CN_ALWAYS_INLINE void unpack_width(unsigned width, const uint8_t *packed, size_t count, uint64_t *out) {
    for (size_t done = 0; done < count; done += 8, packed += width) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++)
            out[done + i] = cn_load_be64(packed + i * width / 8) << (i * width % 8) >> (64 - width);
    }
}

/* Values of the widths that width_of_code gives, highest bit first. Up to seven more than `count` are written. */
static cenote_status unpack(cn_cursor *cursor, unsigned width, size_t count, uint64_t *out, cenote_error *err) {
    const uint8_t *packed;
    CN_TRY(cn_cursor_take(cursor, (count * width + 7) / 8, &packed, err));
    switch (width) {
    case 1: unpack_width(1, packed, count, out); break;
    case 2: unpack_width(2, packed, count, out); break;
    case 4: unpack_width(4, packed, count, out); break;
    case 8: unpack_width(8, packed, count, out); break;
    case 16: unpack_width(16, packed, count, out); break;
    case 24: unpack_width(24, packed, count, out); break;
    case 32: unpack_width(32, packed, count, out); break;
    case 40: unpack_width(40, packed, count, out); break;
    case 64: unpack_width(64, packed, count, out); break;
    default: unpack_width(width, packed, count, out); break;
    }
    return CENOTE_OK;
}

static cenote_status read_big_endian(cn_cursor *cursor, unsigned size, uint64_t *out, cenote_error *err) {
    const uint8_t *data;
    CN_TRY(cn_cursor_take(cursor, size, &data, err));
    *out = cn_load_be64(data) >> (64 - 8 * size);
    return CENOTE_OK;
}

static cenote_status decode_patched(cn_cursor *cursor, unsigned width, size_t count, uint64_t *out, cenote_error *err) {
    const uint8_t *header;
    CN_TRY(cn_cursor_take(cursor, 2, &header, err));
    unsigned base_bytes = (header[0] >> 5) + 1u, patch_width = width_of_code(header[0] & 31);
    unsigned entry_width = patch_width + (header[1] >> 5) + 1u, code = 0;
    size_t patch_count = header[1] & 31;
    if (entry_width > 64 || width == 64) return cn_fail(err, CENOTE_CORRUPT, "a patched run is wider than 64 bits");
    while (width_of_code(code) < entry_width) code++;
    uint64_t base, patches[MAX_PATCHES + 8], sign = UINT64_C(1) << (8 * base_bytes - 1);
    CN_TRY(read_big_endian(cursor, base_bytes, &base, err));
    if (base & sign) base = 0 - (base ^ sign);
    CN_TRY(unpack(cursor, width, count, out, err));
    CN_TRY(unpack(cursor, width_of_code(code), patch_count, patches, err));
    for (size_t i = 0, at = 0; i < patch_count; i++) {
        at += patches[i] >> patch_width;
        if (at >= count) return cn_fail(err, CENOTE_CORRUPT, "a patch lies outside its run");
        out[at] |= (patches[i] & ((UINT64_C(1) << patch_width) - 1)) << width;
    }
    for (size_t i = 0; i < count; i++) out[i] += base;
    return CENOTE_OK;
}

/* A width code of 0 stands for equal steps. Otherwise the first step gives the direction of all the others. */
static cenote_status decode_delta(cn_cursor *cursor, unsigned code, bool is_signed, size_t count, uint64_t *out,
                                  cenote_error *err) {
    uint64_t value, step;
    CN_TRY(read_varint(cursor, is_signed, &value, err));
    CN_TRY(read_varint(cursor, true, &step, err));
    fill_steps(value, step, code ? 2 : count, out);
    if (code == 0) return CENOTE_OK;
    if (count < 2) return cn_fail(err, CENOTE_CORRUPT, "a run of deltas has one value");
    CN_TRY(unpack(cursor, width_of_code(code), count - 2, out + 2, err));
    value += step;
    if ((int64_t)step < 0)
        for (size_t i = 2; i < count; i++) out[i] = value -= out[i];
    else
        for (size_t i = 2; i < count; i++) out[i] = value += out[i];
    return CENOTE_OK;
}

static cenote_status decode_v2(cn_cursor *cursor, bool is_signed, uint64_t *out, size_t *out_count, cenote_error *err) {
    unsigned header = cursor->data[cursor->pos++], code = header >> 1 & 31;
    if (header >> 6 == SHORT_REPEAT) {
        uint64_t value;
        CN_TRY(read_big_endian(cursor, (header >> 3) + 1, &value, err));
        fill_steps(is_signed ? (uint64_t)cn_unzigzag(value) : value, 0, 7 + MIN_REPEAT, out);
        *out_count = (header & 7) + MIN_REPEAT;
        return CENOTE_OK;
    }
    const uint8_t *low;
    CN_TRY(cn_cursor_take(cursor, 1, &low, err));
    size_t count = *out_count = ((header & 1) << 8 | *low) + (size_t)1;
    if (header >> 6 == PATCHED_BASE) return decode_patched(cursor, width_of_code(code), count, out, err);
    if (header >> 6 == DELTA) return decode_delta(cursor, code, is_signed, count, out, err);
    CN_TRY(unpack(cursor, width_of_code(code), count, out, err));
    for (size_t i = 0; is_signed && i < count; i++) out[i] = (uint64_t)cn_unzigzag(out[i]);
    return CENOTE_OK;
}

/* `out` has room for CN_ORC_MAX_RUN + 8 values. */
static cenote_status decode_run(cn_orc_runs *runs, int64_t *out, size_t *count, cenote_error *err) {
    cn_bytes held;
    CN_TRY(cn_orc_input_peek(&runs->input, MAX_INTEGER_RUN_BYTES, &held, err));
    cn_cursor cursor = cn_cursor_over(held);
    CN_TRY(runs->coding == CN_ORC_INTEGERS_V2 ? decode_v2(&cursor, runs->is_signed, (uint64_t *)out, count, err)
                                              : decode_v1(&cursor, runs->is_signed, (uint64_t *)out, count, err));
    runs->input.position += cursor.pos;
    return CENOTE_OK;
}

static cenote_status next_integer_run(cn_orc_runs *runs, cenote_error *err) {
    size_t count;
    CN_TRY(decode_run(runs, runs->run.integers, &count, err));
    runs->count = count;
    runs->taken = 0;
    return CENOTE_OK;
}

static void narrow(const int64_t *restrict from, size_t count, size_t width, void *restrict out) {
    if (width == 2)
        for (size_t i = 0; i < count; i++) ((int16_t *)out)[i] = (int16_t)from[i];
    else if (width == 4)
        for (size_t i = 0; i < count; i++) ((int32_t *)out)[i] = (int32_t)from[i];
    else
        memcpy(out, from, count * sizeof *from);
}

cenote_status cn_orc_read_integers(cn_orc_runs *runs, size_t count, size_t width, void *out, cenote_error *err) {
    for (size_t done = 0, step; done < count; done += step) {
        if (runs->taken == runs->count) {
            if (width == sizeof(int64_t) && count - done >= CN_ORC_MAX_RUN) {
                CN_TRY(decode_run(runs, (int64_t *)out + done, &step, err));
                continue;
            }
            CN_TRY(next_integer_run(runs, err));
        }
        step = CN_MIN(count - done, runs->count - runs->taken);
        narrow(runs->run.integers + runs->taken, step, width, (uint8_t *)out + done * width);
        runs->taken += step;
    }
    return CENOTE_OK;
}

cenote_status cn_orc_runs_seek(cn_orc_runs *runs, cn_orc_positions *positions, cenote_error *err) {
    CN_TRY(cn_orc_input_seek(&runs->input, positions, err));
    if (runs->coding == CN_ORC_PLAIN) return CENOTE_OK;
    uint64_t values, bits;
    CN_TRY(cn_orc_positions_take(positions, &values, err));
    runs->count = runs->taken = runs->bit_count = runs->bits = 0;
    for (; values; values -= runs->taken) {
        CN_TRY(runs->coding >= CN_ORC_INTEGERS_V1 ? next_integer_run(runs, err) : next_byte_run(runs, err));
        runs->taken = (size_t)CN_MIN(values, runs->count);
    }
    if (runs->coding != CN_ORC_BITS) return CENOTE_OK;
    uint8_t skipped[1 + CN_PADDING];
    CN_TRY(cn_orc_positions_take(positions, &bits, err));
    if (bits > 8) return cn_fail(err, CENOTE_CORRUPT, "a row index points to bit %" PRIu64 " of a byte", bits);
    return cn_orc_read_bits(runs, (size_t)bits, skipped, err);
}
