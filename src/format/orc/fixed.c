/* fixed.c: decodes the values of a fixed width: booleans, numbers, dates and timestamps. */
#include "column/value_text.h"
#include "format/orc/decoder.h"

enum { STEP = 1024, MAX_DECIMAL_BYTES = 19, MAX_DECIMAL_DIGITS = 38, NANOS_PER_SECOND = 1000000000 };
/* Timestamps count seconds from the start of 2015 in the writer's zone. */
#define YEAR_2015 INT64_C(1420070400)

static cenote_status decode_booleans(cn_orc_decoder *self, size_t count, uint8_t *out, cenote_error *err) {
    CN_TRY(cn_block_reserve(self->context, &self->scratch, 0, cn_bits_size(count), err));
    const uint8_t *bits = self->scratch->data;
    CN_TRY(cn_orc_read_bits(self->data, count, self->scratch->data, err));
    for (size_t i = 0; i < count; i += 8) {
        uint64_t own_bits = bits[i / 8] * UINT64_C(0x0101010101010101) & UINT64_C(0x8040201008040201);
        cn_store_le64(out + i, (own_bits + UINT64_C(0x7f7f7f7f7f7f7f7f)) >> 7 & UINT64_C(0x0101010101010101));
    }
    return CENOTE_OK;
}

/* Reads a zigzag varint of up to 128 bits, and returns its size: 0 if it has no end. */
static CN_ALWAYS_INLINE size_t read_unscaled(const uint8_t *data, cn_int128 *out) {
    uint64_t word = cn_load_le64(data), ends = ~word & UINT64_C(0x8080808080808080);
    if (CN_LIKELY(ends)) {
        word &= (ends ^ (ends - 1)) & UINT64_C(0x7f7f7f7f7f7f7f7f);
        word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
        word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
        *out = cn_unzigzag((word & UINT64_C(0x0fffffff)) | (word >> 32) << 28);
        return (size_t)__builtin_ctzll(ends) / 8 + 1;
    }
    cn_uint128 value = 0;
    for (size_t i = 0; i < MAX_DECIMAL_BYTES; i++) {
        value |= (cn_uint128)(data[i] & 0x7f) << (7 * i);
        if (data[i] >= 0x80) continue;
        *out = (cn_int128)((value >> 1) ^ (0 - (value & 1)));
        return i + 1;
    }
    return 0;
}

/* Each value has its own scale, since writers drop trailing zeros. */
static bool rescale(cn_int128 *value, int64_t from, int64_t to) {
    if (from < to - MAX_DECIMAL_DIGITS || from > to + MAX_DECIMAL_DIGITS) return false;
    if (from > to) {
        *value /= cn_power_of_ten((int)(from - to));
        return true;
    }
    cn_int128 limit = cn_power_of_ten(MAX_DECIMAL_DIGITS - (int)(to - from));
    if (*value >= limit || *value <= -limit) return false;
    *value *= cn_power_of_ten((int)(to - from));
    return true;
}

static cenote_status decode_decimals(cn_orc_decoder *self, size_t count, cn_int128 *out, cenote_error *err) {
    int64_t scales[STEP + CN_PADDING / sizeof(int64_t)], scale = self->node->type->scale;
    cn_int128 limit = cn_power_of_ten(self->node->type->precision);
    cn_bytes held;
    CN_TRY(cn_orc_read_integers(self->second, count, sizeof *scales, scales, err));
    CN_TRY(cn_orc_input_peek(&self->data->input, count * MAX_DECIMAL_BYTES, &held, err));
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = read_unscaled(held.data + at, &out[i]);
        at += size;
        if (CN_UNLIKELY(size == 0 || at > held.size)) return cn_fail(err, CENOTE_CORRUPT, "a decimal has no end");
        if (CN_UNLIKELY((scales[i] != scale && !rescale(&out[i], scales[i], scale)) || out[i] >= limit ||
                        out[i] <= -limit))
            return cn_fail(err, CENOTE_CORRUPT, "a decimal has more than %d digits", self->node->type->precision);
    }
    self->data->input.position += at;
    return CENOTE_OK;
}

/* The low three bits count trailing zeros that were dropped. */
static CN_ALWAYS_INLINE int64_t decode_nanos(int64_t stored) {
    static const uint64_t factors[] = {1, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    return (int64_t)((uint64_t)(stored >> 3) * factors[stored & 7]);
}

static CN_ALWAYS_INLINE cenote_status join_timestamps(int64_t ticks_per_second, const cn_orc_decoder *self,
                                                      const int64_t *stored_nanos, size_t count, int64_t *values,
                                                      cenote_error *err) {
    const int64_t nanos_per_tick = NANOS_PER_SECOND / ticks_per_second;
    cn_zone_span span = {INT64_MIN, INT64_MAX, 0};
    if (self->zone) span = cn_zone_at(self->zone, YEAR_2015 - cn_zone_at(self->zone, YEAR_2015).offset_seconds);
    int64_t epoch = YEAR_2015 - span.offset_seconds;
    bool is_exact = true;
    for (size_t i = 0; i < count; i++) {
        int64_t nanos = decode_nanos(stored_nanos[i]), seconds;
        bool too_large = __builtin_add_overflow(values[i], epoch, &seconds) || seconds == INT64_MIN;
        /* Writers divide milliseconds toward zero. */
        if (!too_large) seconds -= seconds < 0 && nanos >= 1000000;
        if (CN_UNLIKELY(seconds < span.first || seconds >= span.end) && self->zone)
            span = cn_zone_at(self->zone, seconds);
        int64_t fraction = cn_floor_div(nanos, nanos_per_tick);
        is_exact &= fraction * nanos_per_tick == nanos;
        cn_int128 ticks = ((cn_int128)seconds + span.offset_seconds) * ticks_per_second + fraction;
        values[i] = (int64_t)ticks;
        if (CN_UNLIKELY(too_large || values[i] != ticks))
            return cn_fail(err, CENOTE_UNSUPPORTED, "a timestamp is too far from 1970 for a precision of %d",
                           self->node->type->precision);
    }
    if (is_exact || self->node->is_expected) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "timestamps have nanoseconds and also years outside 1678 to 2261");
}

static cenote_status decode_timestamps(cn_orc_decoder *self, size_t count, int64_t *out, cenote_error *err) {
    int64_t nanos[STEP + CN_PADDING / sizeof(int64_t)];
    CN_TRY(cn_orc_read_integers(self->data, count, sizeof *out, out, err));
    CN_TRY(cn_orc_read_integers(self->second, count, sizeof *nanos, nanos, err));
    switch (cn_type_ticks_per_second(self->node->type)) {
    case 1000: return join_timestamps(1000, self, nanos, count, out, err);
    case 1000000: return join_timestamps(1000000, self, nanos, count, out, err);
    default: return join_timestamps(NANOS_PER_SECOND, self, nanos, count, out, err);
    }
}

cenote_status cn_orc_decode_fixed(cn_orc_decoder *decoder, size_t count, size_t length, cn_column *out,
                                  cenote_error *err) {
    CN_TRY(cn_column_new_fixed(decoder->context, cn_type_width(decoder->node->type), length, out, err));
    switch (decoder->node->kind) {
    case CN_ORC_BOOLEAN: return decode_booleans(decoder, count, out->values, err);
    case CN_ORC_BYTE: return cn_orc_read_bytes(decoder->data, count, out->values, err);
    case CN_ORC_FLOAT:
    case CN_ORC_DOUBLE: return cn_orc_input_copy(&decoder->data->input, out->values, count * out->width, err);
    case CN_ORC_DECIMAL:
        for (size_t done = 0; done < count; done += STEP)
            CN_TRY(decode_decimals(decoder, CN_MIN(count - done, STEP), (cn_int128 *)out->values + done, err));
        return CENOTE_OK;
    case CN_ORC_TIMESTAMP:
    case CN_ORC_INSTANT:
        for (size_t done = 0; done < count; done += STEP)
            CN_TRY(decode_timestamps(decoder, CN_MIN(count - done, STEP), (int64_t *)out->values + done, err));
        return CENOTE_OK;
    default: return cn_orc_read_integers(decoder->data, count, out->width, out->values, err);
    }
}
