/* cast_scalar.c: lossless conversions between scalar types.
 * I1. A float stands for its own exact value, or else for the shortest decimal that reads back as it.
 * I2. A timestamp without a zone is in UTC. */
#include "column/cast_scalar.h"

#include "column/string_check.h"
#include "column/type_text.h"
#include "column/value_text.h"

#include <math.h>

#define SECONDS_PER_DAY 86400

static const char out_of_range[] = "it is out of range";
static const char loses_digits[] = "digits would be lost";

/* Types of one family count the same thing, in different units. */
typedef enum { FAMILY_NONE, FAMILY_NUMBER, FAMILY_INSTANT, FAMILY_TIME_OF_DAY } family;

typedef struct {
    family family;
    cn_int128 held, declared; /* units in a 1, or in a day: as stored, and as the precision allows */
    cn_int128 least, most;
} counting;

static counting counting_of(const cn_type *type) {
    if (cn_type_layout(type) != CN_LAYOUT_FIXED || cn_type_is_float(type)) return (counting){.family = FAMILY_NONE};
    if (type->id == CN_TYPE_BOOLEAN) return (counting){FAMILY_NUMBER, 1, 1, 0, 1};
    if (type->id == CN_TYPE_DECIMAL) {
        cn_int128 unit = cn_power_of_ten(type->scale), most = cn_power_of_ten(type->precision) - 1;
        return (counting){FAMILY_NUMBER, unit, unit, -most, most};
    }
    int64_t most = INT64_MAX >> (64 - 8 * cn_type_width(type));
    counting result = {cn_type_is_integer(type) ? FAMILY_NUMBER : FAMILY_INSTANT, 1, 1, -most - 1, most};
    if (type->id <= CN_TYPE_DATE) return result;
    int digits = type->id == CN_TYPE_TIME_NANOS ? 9
                 : type->id == CN_TYPE_TIME     ? CN_MIN(type->precision, 3)
                                                : type->precision;
    result.declared = SECONDS_PER_DAY * cn_power_of_ten(digits);
    result.held = SECONDS_PER_DAY * cn_power_of_ten(digits <= 3 ? 3 : digits <= 6 ? 6 : 9);
    if (!cn_type_is_timestamp(type)) result.family = FAMILY_TIME_OF_DAY;
    return result;
}

cenote_status cn_cast_impossible(const cn_cast_job *job) {
    return cn_fail(job->err, CENOTE_INVALID, "cannot convert %s to %s", cn_type_name(job->from).text,
                   cn_type_name(job->to).text);
}

static cenote_status refuse(const cn_cast_job *job, size_t row, const char *reason) {
    CN_AUTO(cn_buffer) text = {0};
    cn_value value = cn_value_at(job->from, job->column, row);
    if (job->column->layout == CN_LAYOUT_BYTES) value.bytes.size = CN_MIN(value.bytes.size, 2 * sizeof(cn_excerpt));
    cn_value_format(job->from, &value, &text);
    *job->bad_row = row;
    return cn_fail(job->err, CENOTE_INVALID, "cannot convert '%s' from %s to %s: %s",
                   cn_text_excerpt(cn_buffer_bytes(&text)).text, cn_type_name(job->from).text,
                   cn_type_name(job->to).text, reason);
}

static cenote_status begin_fixed(const cn_cast_job *job, cn_column *out) {
    CN_TRY(cn_column_new_fixed(job->context, cn_type_width(job->to), job->column->length, out, job->err));
    cn_column_share_validity(out, job->column);
    return CENOTE_OK;
}

static CN_ALWAYS_INLINE cn_int128 count_at(const cn_column *column, size_t row) {
    cn_int128 value;
    if (column->width < 16) return cn_column_int_at(column, row);
    memcpy(&value, (const uint8_t *)column->values + row * 16, 16);
    return value;
}

static CN_ALWAYS_INLINE bool divide_exactly(cn_int128 *value, cn_int128 divisor) {
    bool narrow = *value == (int64_t)*value && divisor <= INT64_MAX;
    cn_int128 quotient = narrow ? (int64_t)*value / (int64_t)divisor : *value / divisor;
    bool exact = quotient * divisor == *value;
    *value = quotient;
    return exact;
}

static cenote_status rescale(const cn_cast_job *job, counting from, counting to, cn_column *out) {
    const cn_column column = *job->column;
    if (column.width == cn_type_width(job->to) && from.held == to.held && from.declared <= to.declared &&
        from.least >= to.least && from.most <= to.most)
        return cn_column_share(job->column, out, job->err);
    CN_TRY(begin_fixed(job, out));
    cn_int128 common = CN_MIN(from.held, to.declared), divisor = from.held / common, factor = to.held / common;
    cn_int128 least = to.least / factor, most = to.most / factor;
    uint8_t *at = out->values;
    size_t width = out->width;
    for (size_t row = 0; row < column.length; row++, at += width) {
        cn_int128 value = cn_column_is_null(&column, row) ? 0 : count_at(&column, row);
        if (divisor != 1 && !divide_exactly(&value, divisor))
            return refuse(job, row, job->to->id == CN_TYPE_DATE ? "it has a time of day" : loses_digits);
        if (value < least || value > most) return refuse(job, row, out_of_range);
        value *= factor;
        memcpy(at, &value, sizeof value); /* the next row or the padding takes any excess */
    }
    return CENOTE_OK;
}

/* Each converts one value in place, and returns NULL or the reason why it cannot. */
typedef const char *(*conversion)(const cn_type *from, const cn_type *to, cn_value *value);

static cn_bytes shortest_text(const cn_type *type, double real, char *room) {
    return (cn_bytes){(const uint8_t *)room, cn_real_to_text(real, type->id == CN_TYPE_FLOAT, room)};
}

static const char *real_to_real(const cn_type *from, const cn_type *to, cn_value *value) {
    (void)from;
    double real = value->real, reread;
    char text[CN_SCALAR_TEXT_BYTES];
    if (to->id == CN_TYPE_DOUBLE || !isfinite(real) || (float)real == real) return NULL;
    if (isinf((float)real)) return out_of_range;
    return cn_text_to_double(shortest_text(to, real, text), &reread) && reread == real ? NULL : loses_digits;
}

static const char *real_to_integer(const cn_type *from, const cn_type *to, cn_value *value) {
    (void)from;
    double real = value->real, limit = (double)(UINT64_C(1) << (8 * cn_type_width(to) - 1));
    if (!(real >= -limit && real < limit)) return isnan(real) ? "it is not a number" : out_of_range;
    value->integer = (int64_t)real;
    return (double)value->integer == real ? NULL : "it is not a whole number";
}

static const char *real_to_decimal(const cn_type *from, const cn_type *to, cn_value *value) {
    char text[CN_SCALAR_TEXT_BYTES];
    cn_scaled number;
    if (!cn_text_to_scaled(shortest_text(from, value->real, text), to->scale, &number)) return "it is not finite";
    cn_int128 limit = cn_power_of_ten(to->precision);
    value->decimal = number.floor;
    return number.floor >= limit || number.floor <= -limit ? out_of_range : number.exact ? NULL : loses_digits;
}

static const char *integer_to_real(const cn_type *from, const cn_type *to, cn_value *value) {
    (void)from;
    int64_t integer = value->integer;
    value->real = to->id == CN_TYPE_FLOAT ? (double)(float)integer : (double)integer;
    return value->real < 0x1p63 && (int64_t)value->real == integer ? NULL : loses_digits;
}

static const char *decimal_to_real(const cn_type *from, const cn_type *to, cn_value *value) {
    char text[CN_SCALAR_TEXT_BYTES];
    cn_int128 unscaled = value->decimal;
    cn_bytes digits = {(const uint8_t *)text, cn_decimal_to_text(unscaled, from->scale, text)};
    if (cn_value_parse(to, digits, value, NULL) != CENOTE_OK) return out_of_range;
    if (from->scale == 0 && (cn_int128)value->real == unscaled) return NULL;
    cn_value back = *value;
    return real_to_decimal(to, from, &back) || back.decimal != unscaled ? loses_digits : NULL;
}

static conversion float_conversion(const cn_type *from, const cn_type *to) {
    if (cn_type_is_float(from))
        return cn_type_is_float(to)        ? real_to_real
               : cn_type_is_integer(to)    ? real_to_integer
               : to->id == CN_TYPE_DECIMAL ? real_to_decimal
                                           : NULL;
    if (!cn_type_is_float(to)) return NULL;
    return cn_type_is_integer(from) ? integer_to_real : from->id == CN_TYPE_DECIMAL ? decimal_to_real : NULL;
}

/* Without a conversion, the values are text to be parsed. */
static cenote_status convert_each(const cn_cast_job *job, conversion convert, cn_column *out) {
    CN_TRY(begin_fixed(job, out));
    for (size_t row = 0; row < out->length; row++) {
        cn_value value = cn_value_at(job->from, job->column, row);
        if (!value.is_null && convert) {
            const char *reason = convert(job->from, job->to, &value);
            if (reason) return refuse(job, row, reason);
        } else if (!value.is_null && cn_value_parse(job->to, value.bytes, &value, job->err) != CENOTE_OK) {
            *job->bad_row = row;
            return CENOTE_INVALID;
        }
        cn_value_store(job->to, &value, (uint8_t *)out->values + row * out->width);
    }
    return CENOTE_OK;
}

static cenote_status format_each(const cn_cast_job *job, cn_column *out) {
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(cn_column_new_bytes(job->context, job->column->length, 0, out, job->err));
    cn_column_share_validity(out, job->column);
    for (size_t row = 0; row < out->length; row++) {
        cn_value value = cn_value_at(job->from, job->column, row);
        if (!value.is_null) cn_value_format(job->from, &value, &text);
        out->offsets[row + 1] = (int32_t)text.size;
    }
    CN_TRY(cn_buffer_check(&text, job->err));
    CN_TRY(cn_column_reserve_bytes(job->context, out, 0, text.size, job->err));
    if (text.size) memcpy(out->values, text.data, text.size);
    return CENOTE_OK;
}

/* The length that `from` declares is not trusted: it may be only a label that the data has outgrown. */
static cenote_status cast_to_bytes(const cn_cast_job *job, cn_column *out) {
    bool from_bytes = job->column->layout == CN_LAYOUT_BYTES, to_string = cn_type_is_string(job->to);
    if (!from_bytes && !to_string) return cn_cast_impossible(job);
    CN_TRY(from_bytes ? cn_column_share(job->column, out, job->err) : format_each(job, out));
    size_t invalid =
        from_bytes && to_string && !cn_type_is_string(job->from) ? cn_column_first_invalid_utf8(out) : SIZE_MAX;
    size_t too_long = cn_column_first_too_long(out, job->to);
    if (invalid == SIZE_MAX && too_long == SIZE_MAX) return CENOTE_OK;
    return too_long < invalid ? refuse(job, too_long, "it is too long") : refuse(job, invalid, "it is not valid UTF-8");
}

cenote_status cn_cast_scalars(const cn_cast_job *job, cn_column *out) {
    if (cn_type_layout(job->to) == CN_LAYOUT_BYTES) return cast_to_bytes(job, out);
    if (cn_type_is_string(job->from)) return convert_each(job, NULL, out);
    if (cn_type_is_float(job->from) && job->from->id == job->to->id) return cn_column_share(job->column, out, job->err);
    counting from = counting_of(job->from), to = counting_of(job->to);
    if (from.family != FAMILY_NONE && from.family == to.family) return rescale(job, from, to, out);
    conversion convert = float_conversion(job->from, job->to);
    return convert ? convert_each(job, convert, out) : cn_cast_impossible(job);
}
