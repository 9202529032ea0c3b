/* variant.c: takes VARIANT values apart. The low two bits of a value's first byte are its kind. The other six are a
 * primitive's number, a short string's size, or the widths of a list's numbers. */
#include "column/variant.h"

#include "base/cursor.h"
#include "base/utf8.h"

#define METADATA_VERSION 1
#define SIZE_PREFIXED 0xff

static const struct {
    cn_type_id type;
    uint8_t size, precision;
} primitives[] = {
    [CN_VARIANT_NULL] = {CN_TYPE_BOOLEAN, 0, 0},
    [CN_VARIANT_TRUE] = {CN_TYPE_BOOLEAN, 0, 0},
    [CN_VARIANT_FALSE] = {CN_TYPE_BOOLEAN, 0, 0},
    [CN_VARIANT_INT8] = {CN_TYPE_BIGINT, 1, 0},
    [CN_VARIANT_INT16] = {CN_TYPE_BIGINT, 2, 0},
    [CN_VARIANT_INT32] = {CN_TYPE_BIGINT, 4, 0},
    [CN_VARIANT_INT64] = {CN_TYPE_BIGINT, 8, 0},
    [CN_VARIANT_DOUBLE] = {CN_TYPE_DOUBLE, 8, 0},
    [CN_VARIANT_DECIMAL4] = {CN_TYPE_DECIMAL, 5, 38},
    [CN_VARIANT_DECIMAL8] = {CN_TYPE_DECIMAL, 9, 38},
    [CN_VARIANT_DECIMAL16] = {CN_TYPE_DECIMAL, 17, 38},
    [CN_VARIANT_DATE] = {CN_TYPE_DATE, 4, 0},
    [CN_VARIANT_INSTANT_MICROS] = {CN_TYPE_TIMESTAMP_LTZ, 8, 6},
    [CN_VARIANT_TIMESTAMP_MICROS] = {CN_TYPE_TIMESTAMP, 8, 6},
    [CN_VARIANT_FLOAT] = {CN_TYPE_FLOAT, 4, 0},
    [CN_VARIANT_BINARY] = {CN_TYPE_VARBINARY, SIZE_PREFIXED, 0},
    [CN_VARIANT_STRING] = {CN_TYPE_VARCHAR, SIZE_PREFIXED, 0},
    [CN_VARIANT_TIME_MICROS] = {CN_TYPE_TIME_NANOS, 8, 9},
    [CN_VARIANT_INSTANT_NANOS] = {CN_TYPE_TIMESTAMP_LTZ, 8, 9},
    [CN_VARIANT_TIMESTAMP_NANOS] = {CN_TYPE_TIMESTAMP, 8, 9},
    [CN_VARIANT_UUID] = {CN_TYPE_BINARY, 16, 0},
};

static size_t load_unsigned(const uint8_t *from, size_t width) {
    uint32_t value = 0;
    memcpy(&value, from, width);
    return value;
}

static cn_int128 load_signed(const uint8_t *from, size_t width) {
    cn_int128 value = width && from[width - 1] & 0x80 ? -1 : 0;
    memcpy(&value, from, width);
    return value;
}

static bool take(cn_cursor *input, size_t size, const uint8_t **out) {
    return cn_cursor_take(input, size, out, NULL) == CENOTE_OK;
}

/* After the first byte: the count, the ids, one more offset than items, and the data. */
static bool open_list(cn_bytes bytes, size_t count_width, cn_variant_list *list) {
    cn_cursor input = {bytes.data, bytes.size, 1};
    const uint8_t *count;
    if (!take(&input, count_width, &count)) return false;
    list->count = load_unsigned(count, count_width);
    if (!take(&input, list->count * list->id_width, &list->ids) ||
        !take(&input, (list->count + 1) * list->offset_width, &list->offsets))
        return false;
    list->data.size = load_unsigned(list->offsets + list->count * list->offset_width, list->offset_width);
    return take(&input, list->data.size, &list->data.data);
}

static size_t offset_at(const cn_variant_list *list, size_t index) {
    return load_unsigned(list->offsets + index * list->offset_width, list->offset_width);
}

bool cn_variant_keys(cn_bytes metadata, cn_variant_list *out) {
    if (!metadata.size || (*metadata.data & 0xf) != METADATA_VERSION) return false;
    *out = (cn_variant_list){.offset_width = (*metadata.data >> 6) + 1u};
    return open_list(metadata, out->offset_width, out);
}

bool cn_variant_key(const cn_variant_list *keys, size_t id, cn_bytes *out) {
    if (id >= keys->count) return false;
    size_t start = offset_at(keys, id), end = offset_at(keys, id + 1);
    if (start > end || end > keys->data.size) return false;
    *out = (cn_bytes){keys->data.data + start, end - start};
    return true;
}

bool cn_variant_open(cn_bytes value, cn_variant_list *out) {
    if (cn_variant_kind_of(value) < CN_VARIANT_OBJECT) return false;
    bool is_object = cn_variant_kind_of(value) == CN_VARIANT_OBJECT;
    unsigned header = *value.data >> 2;
    *out = (cn_variant_list){.id_width = is_object ? (header >> 2 & 3) + 1 : 0, .offset_width = (header & 3) + 1};
    return open_list(value, header & (is_object ? 16 : 4) ? 4 : 1, out);
}

/* What follows a scalar's first byte and size. */
static bool payload_of(cn_bytes value, cn_bytes *out) {
    if (!value.size) return false;
    cn_cursor input = {value.data, value.size, 1};
    size_t header = *value.data >> 2;
    bool is_short = cn_variant_kind_of(value) == CN_VARIANT_SHORT_STRING;
    if (!is_short && header >= CN_COUNT(primitives)) return false;
    out->size = is_short ? header : primitives[header].size;
    if (out->size == SIZE_PREFIXED) {
        if (!take(&input, 4, &out->data)) return false;
        out->size = cn_load_le32(out->data);
    }
    return take(&input, out->size, &out->data);
}

bool cn_variant_item(const cn_variant_list *list, size_t index, size_t *key_id, cn_bytes *out) {
    size_t start = offset_at(list, index);
    if (start >= list->data.size) return false;
    *key_id = load_unsigned(list->ids + index * list->id_width, list->id_width);
    cn_bytes rest = {list->data.data + start, list->data.size - start};
    cn_variant_list inner;
    if (!(cn_variant_kind_of(rest) < CN_VARIANT_OBJECT ? payload_of(rest, &inner.data) : cn_variant_open(rest, &inner)))
        return false;
    *out = (cn_bytes){rest.data, (size_t)(inner.data.data - rest.data) + inner.data.size};
    return true;
}

bool cn_variant_scalar(cn_bytes value, cn_type *type, cn_value *out) {
    cn_bytes payload;
    if (cn_variant_kind_of(value) >= CN_VARIANT_OBJECT || !payload_of(value, &payload)) return false;
    unsigned number = cn_variant_kind_of(value) == CN_VARIANT_SHORT_STRING ? CN_VARIANT_STRING : *value.data >> 2;
    *type = (cn_type){.id = primitives[number].type, .precision = primitives[number].precision};
    *out = (cn_value){.bytes = payload, .is_null = number == CN_VARIANT_NULL};
    if (cn_type_layout(type) == CN_LAYOUT_BYTES)
        return type->id != CN_TYPE_VARCHAR || cn_utf8_valid_size(payload) == payload.size;
    if (type->id == CN_TYPE_DECIMAL) {
        type->scale = *payload.data;
        out->decimal = load_signed(payload.data + 1, payload.size - 1);
        return type->scale <= type->precision;
    }
    out->integer = number == CN_VARIANT_TRUE ? 1 : (int64_t)load_signed(payload.data, payload.size);
    if (type->id == CN_TYPE_FLOAT) {
        float single;
        memcpy(&single, payload.data, sizeof single);
        out->real = single;
    } else if (type->id == CN_TYPE_TIME_NANOS) {
        if (out->integer < 0 || out->integer >= 86400000000) return false;
        out->integer *= 1000;
    }
    return true;
}
