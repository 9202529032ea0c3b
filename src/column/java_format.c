/* java_format.c: the text of Java's casts to STRING. */
#include "column/java_text.h"
#include "column/value_text.h"

#define NANOS_PER_MILLISECOND 1000000
#define MILLISECONDS_PER_DAY 86400000

/* Appends ISO text that has no trailing zeros, with its fraction padded to `least` digits and cut to `most`. */
static void append_with_fraction(const char *text, size_t size, size_t least, size_t most, cn_buffer *out) {
    const char *point = memchr(text, '.', size);
    size_t whole = point ? (size_t)(point - text) : size, present = point ? size - whole - 1 : 0;
    size_t digits = CN_MIN(CN_MAX(present, least), most);
    cn_buffer_append(out, text, whole);
    if (digits) cn_buffer_append_byte(out, '.');
    for (size_t i = 0; i < digits; i++) cn_buffer_append_byte(out, i < present ? (uint8_t)point[1 + i] : '0');
}

void cn_java_format(const cn_type *type, const cn_value *value, cn_buffer *out) {
    char text[CN_SCALAR_TEXT_BYTES];
    if (cn_type_layout(type) == CN_LAYOUT_BYTES) {
        cn_buffer_append(out, value->bytes.data, value->bytes.size);
    } else if (cn_type_is_float(type)) {
        cn_format_java_real(value->real, type->id == CN_TYPE_FLOAT, out);
    } else if (type->id == CN_TYPE_TIME) {
        int64_t nanos = cn_floor_mod(value->integer, MILLISECONDS_PER_DAY) * NANOS_PER_MILLISECOND;
        append_with_fraction(text, cn_time_to_text(nanos, text), 1, (size_t)type->precision, out);
    } else if (cn_type_is_timestamp(type)) {
        size_t size = cn_timestamp_to_text(value->integer, cn_type_ticks_per_second(type), text);
        *(char *)memchr(text, 'T', size) = ' ';
        append_with_fraction(text, size, (size_t)type->precision, 9, out);
    } else {
        cn_value_format(type, value, out);
    }
}

static void append_fields(const cn_type *type, const cn_column *column, size_t row, const char *joint, cn_buffer *out) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) cn_buffer_append_text(out, joint);
        cn_java_format_row(type->fields[i].type, &column->children[i], row, out);
    }
}

static void append_items(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    for (int32_t item = column->offsets[row]; item < column->offsets[row + 1]; item++) {
        if (item > column->offsets[row]) cn_buffer_append_text(out, ", ");
        if (cn_type_is_map(type))
            append_fields(type->fields[0].type, column->children, (size_t)item, " -> ", out);
        else
            cn_java_format_row(type->fields[0].type, column->children, (size_t)item, out);
    }
}

void cn_java_format_row(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    if (cn_column_is_null(column, row)) {
        cn_buffer_append_text(out, "null");
    } else if (!cn_type_is_nested(type)) {
        cn_value value = cn_value_at(type, column, row);
        cn_java_format(type, &value, out);
    } else {
        bool is_array = column->layout == CN_LAYOUT_LIST && !cn_type_is_map(type);
        cn_buffer_append_byte(out, is_array ? '[' : '{');
        if (column->layout == CN_LAYOUT_LIST)
            append_items(type, column, row, out);
        else
            append_fields(type, column, row, ", ", out);
        cn_buffer_append_byte(out, is_array ? ']' : '}');
    }
}
