/* convert.c: turns stored fixed-width values into the values of a leaf's type, without loss or with an error. */
#include "format/parquet/read/convert.h"

#include "base/cursor.h"

static CN_ALWAYS_INLINE bool narrow_to(size_t width, const cn_pq_leaf *leaf, const uint8_t *restrict stored,
                                       size_t count, void *restrict out) {
    /* A range spans a power of two, so one OR over the distances from its start finds any value outside. */
    uint32_t least = (uint32_t)leaf->least, distances = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t value = cn_load_le32(stored + 4 * i);
        distances |= value - least;
        if (width == 1) ((uint8_t *)out)[i] = (uint8_t)value;
        if (width == 2) ((uint16_t *)out)[i] = (uint16_t)value;
        if (width == 4) ((uint32_t *)out)[i] = value;
    }
    return distances <= (uint32_t)(leaf->most - leaf->least);
}

static cenote_status narrow(const cn_pq_leaf *leaf, const uint8_t *stored, size_t count, void *out, cenote_error *err) {
    bool fits = leaf->width == 1   ? narrow_to(1, leaf, stored, count, out)
                : leaf->width == 2 ? narrow_to(2, leaf, stored, count, out)
                                   : narrow_to(4, leaf, stored, count, out);
    if (fits) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "a value is outside the declared range, %d to %d", leaf->least, leaf->most);
}

static void widen_signed(size_t stored_width, const uint8_t *restrict stored, size_t count, cn_int128 *restrict out) {
    if (stored_width == 4)
        for (size_t i = 0; i < count; i++) out[i] = (int32_t)cn_load_le32(stored + 4 * i);
    else
        for (size_t i = 0; i < count; i++) out[i] = (int64_t)cn_load_le64(stored + 8 * i);
}

static void widen_unsigned(size_t stored_width, const uint8_t *restrict stored, size_t count, void *restrict out) {
    if (stored_width == 4)
        for (size_t i = 0; i < count; i++) ((int64_t *)out)[i] = cn_load_le32(stored + 4 * i);
    else
        for (size_t i = 0; i < count; i++) ((cn_int128 *)out)[i] = cn_load_le64(stored + 8 * i);
}

cenote_status cn_pq_decimal_from_bytes(cn_bytes stored, cn_int128 *out, cenote_error *err) {
    if (stored.size == 0) return cn_fail(err, CENOTE_CORRUPT, "a decimal has no bytes");
    cn_int128 value = stored.data[0] & 0x80 ? -1 : 0;
    for (size_t i = 0; i < stored.size; i++) {
        cn_int128 next = (cn_int128)((cn_uint128)value << 8 | stored.data[i]);
        if (next >> 8 != value) return cn_fail(err, CENOTE_CORRUPT, "a decimal needs more than 128 bits");
        value = next;
    }
    *out = value;
    return CENOTE_OK;
}

static cenote_status from_big_endian(size_t width, const uint8_t *stored, size_t count, cn_int128 *out,
                                     cenote_error *err) {
    /* Values that have sixteen bytes from their start to the end of the input are loaded whole, then shifted. */
    size_t loaded = width <= 16 && count * width >= 16 ? (count * width - 16) / width + 1 : 0;
    if (width <= 8) {
        for (size_t i = 0; i < loaded; i++) out[i] = (int64_t)cn_load_be64(stored + i * width) >> (64 - 8 * width);
    } else {
        for (size_t i = 0; i < loaded; i++) {
            int64_t high = (int64_t)cn_load_be64(stored + i * width) >> (128 - 8 * width);
            out[i] = (cn_int128)((cn_uint128)high << 64 | cn_load_be64(stored + i * width + width - 8));
        }
    }
    for (size_t i = loaded; i < count; i++)
        CN_TRY(cn_pq_decimal_from_bytes((cn_bytes){stored + i * width, width}, &out[i], err));
    return CENOTE_OK;
}

static float from_half_float(uint32_t half) {
    uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    uint32_t bits = (exponent == 31 ? 255 : exponent + (127 - 15)) << 23 | fraction << 13;
    float value = (float)fraction * 0x1p-24f;
    if (exponent != 0) memcpy(&value, &bits, sizeof value);
    return half >> 15 ? -value : value;
}

/* Java divides toward zero, so before 1970 its nanoseconds within the day are negative. The sum is right either way. */
static cenote_status from_int96(const uint8_t *stored, size_t count, int64_t *out, cenote_error *err) {
    for (size_t i = 0; i < count; i++, stored += 12) {
        int64_t days = (int64_t)(int32_t)cn_load_le32(stored + 8) - CN_PARQUET_JULIAN_EPOCH_DAY;
        cn_int128 nanos = (cn_int128)days * CN_PARQUET_NANOS_PER_DAY + (int64_t)cn_load_le64(stored);
        if (nanos < INT64_MIN || nanos > INT64_MAX)
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "an INT96 timestamp %" PRId64 " days from 1970 is outside the range of nanosecond "
                           "timestamps, 1677 to 2262",
                           days);
        out[i] = (int64_t)nanos;
    }
    return CENOTE_OK;
}

static cenote_status from_micros(const uint8_t *stored, size_t count, int64_t *out, cenote_error *err) {
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow((int64_t)cn_load_le64(stored + 8 * i), 1000, &out[i]))
            return cn_fail(err, CENOTE_CORRUPT, "a time of day is out of range");
    return CENOTE_OK;
}

cenote_status cn_pq_convert(const cn_pq_leaf *leaf, const uint8_t *stored, size_t count, void *out, cenote_error *err) {
    CN_ASSERT(leaf->width > 0);
    switch (leaf->conversion) {
    case CN_PQ_NARROW: return narrow(leaf, stored, count, out, err);
    case CN_PQ_BIG_ENDIAN: return from_big_endian(leaf->stored_width, stored, count, out, err);
    case CN_PQ_INT96: return from_int96(stored, count, out, err);
    case CN_PQ_MICROS_TO_NANOS: return from_micros(stored, count, out, err);
    case CN_PQ_WIDEN_SIGNED: widen_signed(leaf->stored_width, stored, count, out); break;
    case CN_PQ_WIDEN_UNSIGNED: widen_unsigned(leaf->stored_width, stored, count, out); break;
    case CN_PQ_HALF_FLOAT:
        for (size_t i = 0; i < count; i++) ((float *)out)[i] = from_half_float(cn_load_le16(stored + 2 * i));
        break;
    default: memcpy(out, stored, count * leaf->width); break;
    }
    return CENOTE_OK;
}
