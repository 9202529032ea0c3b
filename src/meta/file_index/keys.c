/* keys.c: how indexes spell numbers and values, and which of their keys a leaf can match. */
#include "column/value_text.h"
#include "meta/file_index/kinds.h"

#include <math.h>

#define FLOAT_NAN_BITS 0x7fc00000
#define DOUBLE_NAN_BITS 0x7ff8000000000000

cenote_status cn_index_number(cn_cursor *input, size_t width, int64_t *out, cenote_error *err) {
    const uint8_t *bytes;
    CN_TRY(cn_cursor_take(input, width, &bytes, err));
    uint64_t bits = *bytes & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < width; i++) bits = bits << 8 | bytes[i];
    *out = (int64_t)bits;
    return CENOTE_OK;
}

cenote_status cn_index_part(cn_cursor *input, cn_cursor *out, cenote_error *err) {
    int64_t size;
    CN_TRY(cn_index_number(input, 4, &size, err));
    *out = (cn_cursor){.size = (size_t)size};
    return cn_cursor_take(input, out->size, &out->data, err);
}

cenote_status cn_index_version(cn_cursor *input, int64_t newest, int64_t *out, cenote_error *err) {
    CN_TRY(cn_index_number(input, 1, out, err));
    if (*out >= 1 && *out <= newest) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "version %" PRId64 " is not supported", *out);
}

void cn_index_put_number(int64_t number, size_t width, cn_buffer *out) {
    uint8_t bytes[8];
    cn_store_be64(bytes, (uint64_t)number);
    cn_buffer_append(out, bytes + 8 - width, width);
}

static bool is_coarse(const cn_type *type) { return cn_type_is_timestamp(type) && type->precision > 6; }
static size_t key_width(const cn_type *type) { return CN_MIN(cn_type_width(type), 8); }

int64_t cn_index_number_of(const cn_type *type, const cn_value *value) {
    if (type->id == CN_TYPE_FLOAT) {
        int32_t bits;
        cn_value_store(type, value, &bits);
        return isnan(value->real) ? FLOAT_NAN_BITS : bits;
    }
    if (type->id == CN_TYPE_DOUBLE && isnan(value->real)) return DOUBLE_NAN_BITS;
    return is_coarse(type) ? cn_floor_div(value->integer, 1000) : value->integer;
}

cenote_status cn_index_key(cn_cursor *input, const cn_type *type, cn_value *out, cenote_error *err) {
    *out = (cn_value){0};
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) {
        cn_cursor text;
        CN_TRY(cn_index_part(input, &text, err));
        out->bytes = (cn_bytes){text.data, text.size};
        return CENOTE_OK;
    }
    int64_t number;
    CN_TRY(cn_index_number(input, key_width(type), &number, err));
    out->decimal = number;
    if (type->id == CN_TYPE_FLOAT) {
        float single;
        memcpy(&single, &number, sizeof single);
        out->real = single;
    }
    return CENOTE_OK;
}

void cn_index_put_key(const cn_type *type, const cn_value *value, cn_buffer *out) {
    if (cn_type_layout(type) != CN_LAYOUT_BYTES) {
        cn_index_put_number(cn_index_number_of(type, value), key_width(type), out);
        return;
    }
    cn_index_put_number((int64_t)value->bytes.size, 4, out);
    cn_buffer_append(out, value->bytes.data, value->bytes.size);
}

cenote_status cn_probe_start(cn_probe *probe, cn_cursor *input, cn_candidates *out) {
    int64_t row_count;
    CN_TRY(cn_index_number(input, 4, &row_count, probe->err));
    if ((uint64_t)row_count != probe->row_count)
        return cn_fail(probe->err, CENOTE_CORRUPT, "it is of %" PRId64 " rows, not %zu", row_count, probe->row_count);
    CN_NEW(out->bits, probe->arena, cn_probe_words(probe) * 8 + CN_PADDING, probe->err);
    return CENOTE_OK;
}

static int64_t nanos_of(int64_t micros, int64_t more) {
    cn_int128 nanos = (cn_int128)micros * 1000 + more;
    return (int64_t)CN_MIN(CN_MAX(nanos, INT64_MIN), INT64_MAX);
}

bool cn_probe_keys(const cn_probe *probe, const cn_value *first, const cn_value *last) {
    if (cn_type_is_float(probe->type)) return true; /* a bound may be NaN */
    cn_stats stats = {*first, *last, 0};
    if (is_coarse(probe->type)) {
        stats.min.integer = nanos_of(first->integer, 0);
        stats.max.integer = nanos_of(last->integer, 999);
    }
    return cn_predicate_may_match(&probe->leaf, &stats, 1);
}

bool cn_probe_key(const cn_probe *probe, const cn_value *key) {
    return is_coarse(probe->type) && !key->is_null ? cn_probe_keys(probe, key, key)
                                                   : cn_predicate_test(&probe->leaf, key);
}

cenote_status cn_probe_paint(const cn_probe *probe, cn_cursor *input, uint8_t *bits) {
    CN_AUTO(cn_bitmap) rows = {0};
    CN_TRY(cn_bitmap_read(&rows, input, probe->err));
    return cn_bitmap_paint(&rows, true, bits, probe->row_count, probe->err);
}
