/* coerce.c: which changes of type Java allows, and what each does to a value. */
#include "column/coerce.h"

#include "base/utf8.h"
#include "column/builder.h"
#include "column/java_text.h"
#include "column/type_text.h"
#include "column/value_text.h"

#include <math.h>

#define MILLISECONDS_PER_DAY 86400000
#define NANOS_PER_MILLISECOND 1000000
#define NANOS_PER_SECOND 1000000000

static bool is_number(const cn_type *type) { return type->id >= CN_TYPE_TINYINT && type->id <= CN_TYPE_DECIMAL; }
static bool is_binary(const cn_type *type) { return type->id == CN_TYPE_BINARY || type->id == CN_TYPE_VARBINARY; }
static bool is_temporal(const cn_type *type) { return type->id >= CN_TYPE_DATE && type->id <= CN_TYPE_TIMESTAMP_LTZ; }
static bool holds_epoch(const cn_type *type) { return type->id == CN_TYPE_INT || type->id == CN_TYPE_BIGINT; }

static bool has_text(const cn_type *type) {
    if (type->id != CN_TYPE_ARRAY && type->id != CN_TYPE_MAP && type->id != CN_TYPE_ROW)
        return type->id <= CN_TYPE_VARBINARY;
    for (size_t i = 0; i < type->field_count; i++)
        if (!has_text(type->fields[i].type)) return false;
    return true;
}

static bool converts(const cn_type *from, const cn_type *to) {
    if (cn_type_is_string(from)) return to->id <= CN_TYPE_VARBINARY;
    if (cn_type_is_string(to)) return has_text(from);
    if (is_binary(to)) return is_binary(from);
    if (to->id == CN_TYPE_BOOLEAN) return cn_type_is_integer(from);
    if (is_number(to))
        return is_number(from) || from->id == CN_TYPE_BOOLEAN || (cn_type_is_timestamp(from) && holds_epoch(to));
    if (cn_type_is_timestamp(to)) return is_temporal(from) || holds_epoch(from);
    return is_temporal(to) && cn_type_is_timestamp(from);
}

static bool is_implicit(const cn_type *from, const cn_type *to) {
    if (from->id == to->id) return true;
    switch (to->id) {
    case CN_TYPE_VARCHAR: return from->id == CN_TYPE_CHAR;
    case CN_TYPE_VARBINARY: return from->id == CN_TYPE_BINARY;
    case CN_TYPE_DECIMAL:
    case CN_TYPE_DOUBLE: return is_number(from);
    case CN_TYPE_FLOAT: return is_number(from) && from->id != CN_TYPE_DOUBLE;
    case CN_TYPE_DATE:
    case CN_TYPE_TIME: return from->id == CN_TYPE_TIMESTAMP;
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: return cn_type_is_timestamp(from);
    default: return cn_type_is_integer(from) && cn_type_is_integer(to) && from->id < to->id;
    }
}

cn_coercion cn_coercion_between(const cn_type *from, const cn_type *to) {
    if (cn_type_equal(from, to)) return CN_COERCION_IMPLICIT;
    if (!converts(from, to)) return CN_COERCION_NONE;
    return is_implicit(from, to) ? CN_COERCION_IMPLICIT : CN_COERCION_EXPLICIT;
}

/* Rounds half away from zero. */
static cn_value rescale(cn_int128 value, int scale, const cn_type *to) {
    cn_int128 size = value < 0 ? -value : value;
    if (scale > to->scale) {
        cn_int128 unit = cn_power_of_ten(scale - to->scale);
        size = size / unit + (size % unit >= unit / 2);
    } else if (__builtin_mul_overflow(size, cn_power_of_ten(to->scale - scale), &size)) {
        return CN_NULL_VALUE;
    }
    return (cn_value){.decimal = value < 0 ? -size : size, .is_null = size >= cn_power_of_ten(to->precision)};
}

static double decimal_to_double(const cn_type *from, cn_int128 value) {
    if (from->precision <= 18) return (double)(int64_t)value / (double)(int64_t)cn_power_of_ten(from->scale);
    char text[CN_SCALAR_TEXT_BYTES];
    double real = 0;
    cn_text_to_double((cn_bytes){(const uint8_t *)text, cn_decimal_to_text(value, from->scale, text)}, &real);
    return real;
}

static int64_t saturate(double real, bool is_long) {
    int64_t most = is_long ? INT64_MAX : INT32_MAX;
    return isnan(real) ? 0 : real >= (double)most ? most : real <= (double)(-most - 1) ? -most - 1 : (int64_t)real;
}

/* Storing an integer keeps its low bits, and storing a FLOAT rounds it. */
static bool convert_number(const cn_type *from, cn_value in, const cn_type *to, cn_value *out) {
    char text[CN_SCALAR_TEXT_BYTES];
    bool is_real = cn_type_is_float(from), is_decimal = from->id == CN_TYPE_DECIMAL;
    if (to->id == CN_TYPE_DECIMAL && is_real)
        return cn_java_parse(to, (cn_bytes){(const uint8_t *)text, cn_real_to_text(in.real, false, text)}, out);
    if (to->id == CN_TYPE_DECIMAL)
        *out = is_decimal ? rescale(in.decimal, from->scale, to) : rescale(in.integer, 0, to);
    else if (to->id == CN_TYPE_BOOLEAN)
        out->integer = in.integer != 0;
    else if (cn_type_is_float(to) && (is_real || is_decimal))
        out->real = is_real ? in.real : decimal_to_double(from, in.decimal);
    else if (cn_type_is_float(to))
        out->real = to->id == CN_TYPE_FLOAT ? (double)(float)in.integer : (double)in.integer;
    else if (is_real)
        out->integer = saturate(in.real, to->id == CN_TYPE_BIGINT);
    else
        out->integer = is_decimal ? (int64_t)(in.decimal / cn_power_of_ten(from->scale)) : in.integer;
    return true;
}

static bool convert_time(const cn_type *from, int64_t in, const cn_type *to, int64_t *out) {
    int64_t ms = in, nanos = 0;
    if (cn_type_is_timestamp(from)) {
        int64_t per_ms = cn_type_ticks_per_second(from) / 1000;
        ms = cn_floor_div(in, per_ms);
        nanos = cn_floor_mod(in, per_ms) * (NANOS_PER_MILLISECOND / per_ms);
    } else if (from->id != CN_TYPE_TIME &&
               __builtin_mul_overflow(in, from->id == CN_TYPE_DATE ? MILLISECONDS_PER_DAY : 1000, &ms)) {
        return false;
    }
    if (!cn_type_is_timestamp(to)) {
        *out = to->id == CN_TYPE_DATE   ? cn_floor_div(ms, MILLISECONDS_PER_DAY)
               : to->id == CN_TYPE_TIME ? cn_floor_mod(ms, MILLISECONDS_PER_DAY)
                                        : cn_floor_div(ms, 1000);
        return true;
    }
    if (cn_type_is_timestamp(from) && to->precision < from->precision) {
        if (to->precision < 3) ms -= cn_floor_mod(ms, (int64_t)cn_power_of_ten(3 - to->precision));
        nanos -= nanos % (int64_t)cn_power_of_ten(9 - to->precision);
    }
    int64_t per_second = cn_type_ticks_per_second(to);
    cn_int128 ticks = (cn_int128)ms * (per_second / 1000) + nanos / (NANOS_PER_SECOND / per_second);
    *out = (int64_t)ticks;
    return ticks == *out;
}

static bool convert_fixed(const cn_type *from, cn_value in, const cn_type *to, cn_value *out) {
    if (cn_type_is_string(from)) return cn_java_parse(to, in.bytes, out);
    if (is_temporal(from) || is_temporal(to)) return convert_time(from, in.integer, to, &out->integer);
    return convert_number(from, in, to, out);
}

void cn_coerce_length(const cn_type *to, cn_buffer *text) {
    size_t length = (size_t)to->length, present = text->size;
    if (cn_type_is_string(to)) {
        if (text->size > length) text->size = cn_utf8_prefix_size(cn_buffer_bytes(text), length);
        present = 0;
        for (size_t i = 0; to->id == CN_TYPE_CHAR && i < text->size; i++) present += (text->data[i] & 0xc0) != 0x80;
    } else {
        text->size = CN_MIN(text->size, length);
    }
    if (to->id != CN_TYPE_CHAR && to->id != CN_TYPE_BINARY) return;
    for (; present < length && !text->failed; present++) cn_buffer_append_byte(text, to->id == CN_TYPE_CHAR ? ' ' : 0);
}

static cenote_status append_converted(cn_builder *builder, const cn_type *from, const cn_column *column, size_t row,
                                      cn_buffer *text, cenote_error *err) {
    const cn_type *to = builder->type;
    cn_value value = {0};
    if (cn_type_layout(to) == CN_LAYOUT_FIXED && convert_fixed(from, cn_value_at(from, column, row), to, &value))
        return cn_builder_append(builder, value, err);
    text->size = 0;
    cn_java_format_row(from, column, row, text);
    if (cn_type_layout(to) == CN_LAYOUT_FIXED)
        return cn_fail(err, CENOTE_INVALID, "'%s' was written as %s and cannot be read as %s",
                       cn_text_excerpt(cn_buffer_bytes(text)).text, cn_type_name(from).text, cn_type_name(to).text);
    /* Java holds the text of a binary or a nested value to no length. */
    if (cn_type_is_string(to) && (is_binary(from) || cn_type_is_nested(from)))
        cn_utf8_mend(text);
    else
        cn_coerce_length(to, text);
    CN_TRY(cn_buffer_check(text, err));
    return cn_builder_append(builder, (cn_value){.bytes = cn_buffer_bytes(text)}, err);
}

cenote_status cn_coerce(cenote_context *context, const cn_column *column, const cn_type *from, const cn_type *to,
                        cn_column *out, cenote_error *err) {
    if (!converts(from, to))
        return cn_fail(err, CENOTE_UNSUPPORTED, "a column that was written as %s cannot be read as %s",
                       cn_type_name(from).text, cn_type_name(to).text);
    CN_AUTO(cn_builder) builder = {0};
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(cn_builder_init(context, to, &builder, err));
    for (size_t row = 0; row < column->length; row++)
        CN_TRY(cn_column_is_null(column, row) ? cn_builder_append_null(&builder, err)
                                              : append_converted(&builder, from, column, row, &text, err));
    return cn_builder_finish(&builder, out, err);
}
