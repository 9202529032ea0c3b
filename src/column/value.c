/* value.c: moving single values out of and into columns, and ordering them. */
#include "column/value.h"

cn_value cn_value_at(const cn_type *type, const cn_column *column, size_t row) {
    if (cn_column_is_null(column, row)) return CN_NULL_VALUE;
    if (column->layout == CN_LAYOUT_BYTES) return (cn_value){.bytes = cn_column_bytes_at(column, row)};
    if (column->layout != CN_LAYOUT_FIXED) return (cn_value){0}; /* of a nested value, only that it is not null */
    switch (type->id) {
    case CN_TYPE_FLOAT: return (cn_value){.real = ((const float *)column->values)[row]};
    case CN_TYPE_DOUBLE: return (cn_value){.real = ((const double *)column->values)[row]};
    case CN_TYPE_DECIMAL: return (cn_value){.decimal = ((const cn_int128 *)column->values)[row]};
    default: return (cn_value){.integer = cn_column_int_at(column, row)};
    }
}

int cn_value_compare(const cn_type *type, const cn_value *a, const cn_value *b) {
    if (a->is_null || b->is_null) return b->is_null - a->is_null;
    if (cn_type_is_float(type)) return CN_COMPARE(cn_double_order(a->real), cn_double_order(b->real));
    if (type->id == CN_TYPE_DECIMAL) return CN_COMPARE(a->decimal, b->decimal);
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) return cn_bytes_compare(a->bytes, b->bytes);
    return CN_COMPARE(a->integer, b->integer);
}

int cn_values_compare(const cn_type *row, const cn_value *a, const cn_value *b) {
    for (size_t i = 0; i < row->field_count; i++) {
        int order = cn_value_compare(row->fields[i].type, &a[i], &b[i]);
        if (order) return order;
    }
    return 0;
}

cenote_status cn_value_keep(const cn_type *type, cn_value *value, cn_arena *arena, cenote_error *err) {
    if (!value->is_null && cn_type_layout(type) == CN_LAYOUT_BYTES)
        CN_SET(value->bytes.data, cn_arena_copy(arena, value->bytes.data, value->bytes.size), err);
    return CENOTE_OK;
}

void cn_value_store(const cn_type *type, const cn_value *value, void *out) {
    if (value->is_null) {
        memset(out, 0, cn_type_width(type));
    } else if (type->id == CN_TYPE_FLOAT) {
        float narrow = (float)value->real;
        memcpy(out, &narrow, sizeof narrow);
    } else {
        /* Every member starts the union, and a little-endian integer starts with its narrower forms. */
        memcpy(out, &value->decimal, cn_type_width(type));
    }
}

/* Fills `total` bytes with copies of the first `unit`. */
static void replicate(uint8_t *data, size_t unit, size_t total) {
    for (size_t done = unit; done && done < total; done *= 2) memcpy(data + done, data, CN_MIN(done, total - done));
}

cenote_status cn_value_repeat(cenote_context *context, const cn_type *type, const cn_value *value, size_t length,
                              cn_column *out, cenote_error *err) {
    if (value->is_null || length == 0) return cn_column_new_nulls(context, type, length, out, err);
    CN_ASSERT(!cn_type_is_nested(type));
    size_t unit = cn_type_width(type);
    if (unit) {
        CN_TRY(cn_column_new_fixed(context, unit, length, out, err));
        cn_value_store(type, value, out->values);
    } else {
        unit = value->bytes.size;
        CN_TRY(cn_column_new_bytes(context, length, unit * length, out, err));
        if (unit) memcpy(out->values, value->bytes.data, unit);
        for (size_t i = 0; i <= length; i++) out->offsets[i] = (int32_t)(i * unit);
    }
    replicate(out->values, unit, unit * length);
    return CENOTE_OK;
}
