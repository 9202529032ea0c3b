/* row.c: encodes and decodes single binary rows. The layout is a header of null bits, an 8-byte slot for each field,
 * and then the payloads that do not fit a slot. */
#include "meta/row.h"

#include "column/value_text.h"
#include "format/avro/wire.h"
#include "meta/row_layout.h"

#define MAX_ARITY (1u << 24)

cn_bytes cn_row_empty(void) {
    static const uint8_t zeros[CN_ROW_PREFIX_BYTES + 8];
    return (cn_bytes){zeros, sizeof zeros};
}

/* Appends a payload in `room` bytes, and returns the slot that points to it. */
static uint64_t append_payload(cn_buffer *out, size_t start, cn_bytes payload, size_t room, uint32_t low_half) {
    uint64_t slot = (uint64_t)(out->size - start) << 32 | low_half;
    cn_buffer_append(out, payload.data, payload.size);
    cn_buffer_append_zeros(out, room - payload.size);
    return slot;
}

static uint64_t encode_timestamp(const cn_type *type, const cn_value *value, size_t start, cn_buffer *out) {
    cn_row_time time = value->is_null ? (cn_row_time){0} : cn_row_split_time(type, value->integer);
    return append_payload(out, start, (cn_bytes){(const uint8_t *)&time.millis, 8}, 8, time.nanos);
}

static uint64_t encode_wide_decimal(const cn_value *value, size_t start, cn_buffer *out) {
    uint8_t bytes[16];
    size_t size = value->is_null ? 0 : cn_avro_decimal_store(value->decimal, bytes);
    return append_payload(out, start, (cn_bytes){bytes, size}, sizeof bytes, (uint32_t)size);
}

static uint64_t encode_field(const cn_type *type, const cn_value *value, size_t start, cn_buffer *out) {
    if (cn_row_is_wide_decimal(type)) return encode_wide_decimal(value, start, out);
    if (cn_row_is_fine_timestamp(type)) return encode_timestamp(type, value, start, out);
    if (value->is_null) return 0;
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) {
        if (value->bytes.size < 8) return cn_row_inline_slot(value->bytes);
        return append_payload(out, start, value->bytes, cn_row_padded(value->bytes.size), (uint32_t)value->bytes.size);
    }
    uint8_t stored[16] = {0};
    cn_value_store(type, value, stored);
    return cn_load_le64(stored);
}

/* Appends the prefix, header and slots, and returns where the row proper starts. */
static size_t begin_row(size_t arity, cn_buffer *out) {
    uint8_t prefix[CN_ROW_PREFIX_BYTES];
    cn_store_be32(prefix, (uint32_t)arity);
    cn_buffer_append(out, prefix, sizeof prefix);
    size_t start = out->size;
    cn_buffer_append_zeros(out, cn_row_fixed_bytes(arity));
    return start;
}

static void put_field(const cn_type *row, size_t index, cn_value value, size_t start, cn_buffer *out) {
    const cn_type *type = row->fields[index].type;
    value.is_null |= cn_type_is_nested(type);
    uint64_t slot = out->failed ? 0 : encode_field(type, &value, start, out);
    if (out->failed) return;
    if (value.is_null) cn_bit_set(out->data + start, CN_ROW_FIRST_NULL_BIT + index);
    cn_store_le64(out->data + start + cn_row_header_bytes(row->field_count) + 8 * index, slot);
}

void cn_row_encode(const cn_type *type, const cn_value *values, cn_buffer *out) {
    size_t start = begin_row(type->field_count, out);
    for (size_t i = 0; i < type->field_count; i++) put_field(type, i, values[i], start, out);
}

void cn_row_encode_at(const cn_column_set *columns, const cn_batch *batch, size_t row, cn_buffer *out) {
    size_t start = begin_row(columns->count, out);
    for (size_t i = 0; i < columns->count; i++) {
        cn_value value = cn_value_at(columns->type->fields[i].type, &batch->children[columns->indexes[i]], row);
        put_field(columns->type, i, value, start, out);
    }
}

cenote_status cn_row_arity(cn_bytes row, size_t *out, cenote_error *err) {
    size_t arity = row.size >= CN_ROW_PREFIX_BYTES ? cn_load_be32(row.data) : 0;
    /* Some writers give the row of no fields no header. */
    size_t needed = CN_ROW_PREFIX_BYTES + (arity ? cn_row_fixed_bytes(arity) : 0);
    if (arity > MAX_ARITY || row.size < needed)
        return cn_fail(err, CENOTE_CORRUPT, "a binary row of %zu fields has only %zu bytes", arity, row.size);
    *out = arity;
    return CENOTE_OK;
}

static cenote_status find_payload(cn_bytes body, uint64_t slot, size_t size, cn_bytes *out, cenote_error *err) {
    cn_cursor cursor = cn_cursor_over(body);
    CN_TRY(cn_cursor_take(&cursor, slot >> 32, &out->data, err));
    out->size = size;
    return cn_cursor_take(&cursor, size, &out->data, err);
}

static cenote_status decode_timestamp(const cn_type *type, cn_bytes body, uint64_t slot, int64_t *out,
                                      cenote_error *err) {
    cn_bytes payload;
    CN_TRY(find_payload(body, slot, 8, &payload, err));
    int64_t millis = (int64_t)cn_load_le64(payload.data), per_milli = cn_type_ticks_per_second(type) / 1000;
    uint32_t nanos = (uint32_t)slot;
    if (nanos > 999999) return cn_fail(err, CENOTE_CORRUPT, "%" PRIu32 " nanoseconds within a millisecond", nanos);
    cn_int128 ticks = (cn_int128)millis * per_milli + nanos / (1000000 / per_milli);
    if (ticks < INT64_MIN || ticks > INT64_MAX)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a timestamp of precision %d at %" PRId64 " ms does not fit 64 bits",
                       type->precision, millis);
    *out = (int64_t)ticks;
    return CENOTE_OK;
}

static cn_value decode_slot(const cn_type *type, const uint8_t *slot) {
    cn_value value = {0};
    float narrow;
    switch (type->id) {
    case CN_TYPE_BOOLEAN: value.integer = slot[0] != 0; break;
    case CN_TYPE_TINYINT: value.integer = (slot[0] ^ 0x80) - 0x80; break;
    case CN_TYPE_SMALLINT: value.integer = (int16_t)cn_load_le16(slot); break;
    case CN_TYPE_INT:
    case CN_TYPE_DATE:
    case CN_TYPE_TIME: value.integer = (int32_t)cn_load_le32(slot); break;
    case CN_TYPE_DECIMAL: value.decimal = (int64_t)cn_load_le64(slot); break;
    case CN_TYPE_DOUBLE: memcpy(&value.real, slot, sizeof value.real); break;
    case CN_TYPE_FLOAT:
        memcpy(&narrow, slot, sizeof narrow);
        value.real = narrow;
        break;
    default: value.integer = (int64_t)cn_load_le64(slot); break;
    }
    return value;
}

cenote_status cn_row_field(cn_bytes row, size_t index, const cn_type *type, cn_value *out, cenote_error *err) {
    size_t arity;
    CN_TRY(cn_row_arity(row, &arity, err));
    if (index >= arity) return cn_fail(err, CENOTE_CORRUPT, "a binary row of %zu fields lacks field %zu", arity, index);
    cn_bytes body = {row.data + CN_ROW_PREFIX_BYTES, row.size - CN_ROW_PREFIX_BYTES};
    *out = (cn_value){.is_null = cn_bit_get(body.data, CN_ROW_FIRST_NULL_BIT + index) || cn_type_is_nested(type)};
    if (out->is_null) return CENOTE_OK;

    const uint8_t *at = body.data + cn_row_header_bytes(arity) + 8 * index;
    uint64_t slot = cn_load_le64(at);
    if (cn_row_is_fine_timestamp(type)) return decode_timestamp(type, body, slot, &out->integer, err);
    if (cn_row_is_wide_decimal(type)) {
        cn_bytes payload;
        CN_TRY(find_payload(body, slot, (uint32_t)slot, &payload, err));
        if (cn_avro_decimal_load(payload, &out->decimal)) return CENOTE_OK;
        return cn_fail(err, CENOTE_CORRUPT, "a binary row has a decimal of %zu bytes", payload.size);
    }
    if (cn_type_layout(type) == CN_LAYOUT_FIXED) {
        *out = decode_slot(type, at);
        return CENOTE_OK;
    }
    if (at[7] < 0x80) return find_payload(body, slot, (uint32_t)slot, &out->bytes, err);
    out->bytes = (cn_bytes){at, at[7] & 0x7fu};
    if (out->bytes.size < 8) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "a binary row has %zu bytes in one slot", out->bytes.size);
}

cenote_status cn_row_decode(const cn_type *type, cn_bytes row, cn_value *out, cenote_error *err) {
    size_t arity;
    CN_TRY(cn_row_arity(row, &arity, err));
    if (arity != type->field_count)
        return cn_fail(err, CENOTE_CORRUPT, "a binary row has %zu fields instead of %zu", arity, type->field_count);
    for (size_t i = 0; i < arity; i++) CN_TRY(cn_row_field(row, i, type->fields[i].type, &out[i], err));
    return CENOTE_OK;
}

cenote_status cn_row_compare(const cn_type *type, cn_bytes a, cn_bytes b, int *order, cenote_error *err) {
    *order = 0;
    for (size_t i = 0; i < type->field_count && *order == 0; i++) {
        cn_value left, right;
        CN_TRY(cn_row_field(a, i, type->fields[i].type, &left, err));
        CN_TRY(cn_row_field(b, i, type->fields[i].type, &right, err));
        *order = cn_value_compare(type->fields[i].type, &left, &right);
    }
    return CENOTE_OK;
}
