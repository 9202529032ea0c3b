/* value_text.c: picks the parser or printer for a value's type, and says why text does not fit it. */
#include "column/value_text.h"

#include "base/utf8.h"
#include "column/ascii.h"
#include "column/type_text.h"

#include <stdio.h>

static const char hex_digits[] = "0123456789abcdef";
static const char not_a_number[] = "it is not a number";
static const char out_of_range[] = "it is out of range";
static const char too_precise[] = "it has too many digits after the point";

cn_excerpt cn_text_excerpt(cn_bytes text) {
    cn_excerpt excerpt = {{0}};
    char *at = excerpt.text;
    while (text.size && at + sizeof "\\xff..." <= excerpt.text + sizeof excerpt.text) {
        uint32_t code_point = 0;
        size_t size = cn_utf8_decode(text, &code_point);
        if (size == 0 || code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0)) {
            size = 1;
            at += snprintf(at, sizeof "\\xff", "\\x%02x", text.data[0]);
        } else {
            memcpy(at, text.data, size);
            at += size;
        }
        text = (cn_bytes){text.data + size, text.size - size};
    }
    if (text.size) memcpy(at, "...", sizeof "...");
    return excerpt;
}

bool cn_bytes_fit(const cn_type *type, cn_bytes bytes) {
    if (type->id > CN_TYPE_VARBINARY || bytes.size <= (size_t)type->length) return true;
    return cn_type_is_string(type) && cn_utf8_prefix_size(bytes, (size_t)type->length) == bytes.size;
}

/* Each of these returns NULL, or the reason for refusing the text. */

static const char *parse_boolean(cn_bytes text, int64_t *out) {
    static const char *const words[] = {"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y"};
    for (size_t i = 0; i < CN_COUNT(words); i++) {
        if (!cn_equal_ignoring_case(text, words[i])) continue;
        *out = (int64_t)(i % 2);
        return NULL;
    }
    return "expected true or false";
}

static const char *parse_integer(const cn_type *type, cn_bytes text, int64_t *out) {
    int64_t most = INT64_MAX >> (64 - 8 * cn_type_width(type));
    cn_scaled number = {0, true};
    if (cn_text_to_int(text, out))
        number.floor = *out;
    else if (!cn_text_to_scaled(text, 0, &number))
        return not_a_number;
    if (number.floor > most || number.floor < -most - 1) return out_of_range;
    *out = (int64_t)number.floor;
    return number.exact ? NULL : "it is not a whole number";
}

static const char *parse_real(const cn_type *type, cn_bytes text, double *out) {
    float narrow;
    cn_scaled number;
    if (type->id == CN_TYPE_DOUBLE && cn_text_to_double(text, out)) return NULL;
    if (type->id == CN_TYPE_FLOAT && cn_text_to_float(text, &narrow)) {
        *out = narrow;
        return NULL;
    }
    return cn_text_to_scaled(text, 0, &number) ? out_of_range : not_a_number;
}

static const char *parse_decimal(const cn_type *type, cn_bytes text, cn_int128 *out) {
    cn_scaled number;
    if (!cn_text_to_scaled(text, type->scale, &number)) return not_a_number;
    cn_int128 limit = cn_power_of_ten(type->precision);
    if (number.floor >= limit || number.floor <= -limit) return out_of_range;
    *out = number.floor;
    return number.exact ? NULL : too_precise;
}

static const char *parse_date(cn_bytes text, int64_t *out) {
    cn_instant instant;
    if (!cn_text_to_instant(text, &instant)) return "expected a date that exists, as YYYY-MM-DD";
    int32_t own_day;
    bool is_moved = instant.has_offset && cn_text_to_date((cn_bytes){text.data, strlen("2024-01-31")}, &own_day) &&
                    own_day != instant.seconds / 86400;
    if (instant.nanos || instant.seconds % 86400 || is_moved) return "it has a time of day";
    *out = instant.seconds / 86400;
    return *out < INT32_MIN || *out > INT32_MAX ? out_of_range : NULL;
}

static const char *parse_time(const cn_type *type, cn_bytes text, int64_t *out) {
    if (!cn_text_to_time(text, out)) return "expected a time of day, as HH:MM:SS";
    if (type->id == CN_TYPE_TIME_NANOS) return NULL;
    if (*out % 1000000 && type->precision > 3) return "times are stored in whole milliseconds";
    if (*out % (int64_t)cn_power_of_ten(9 - type->precision)) return too_precise;
    *out /= 1000000;
    return NULL;
}

static const char *parse_timestamp(const cn_type *type, cn_bytes text, int64_t *out) {
    cn_instant instant;
    if (!cn_text_to_instant(text, &instant)) return "expected a date and time that exist, as YYYY-MM-DD HH:MM:SS";
    if (instant.nanos % (int32_t)cn_power_of_ten(9 - type->precision)) return too_precise;
    int64_t per_second = cn_type_ticks_per_second(type);
    cn_int128 ticks = (cn_int128)instant.seconds * per_second + instant.nanos * per_second / 1000000000;
    *out = (int64_t)ticks;
    return ticks < INT64_MIN || ticks > INT64_MAX ? out_of_range : NULL;
}

static const char *parse_scalar(const cn_type *type, cn_bytes text, cn_value *out) {
    switch (type->id) {
    case CN_TYPE_BOOLEAN: return parse_boolean(text, &out->integer);
    case CN_TYPE_TINYINT:
    case CN_TYPE_SMALLINT:
    case CN_TYPE_INT:
    case CN_TYPE_BIGINT: return parse_integer(type, text, &out->integer);
    case CN_TYPE_FLOAT:
    case CN_TYPE_DOUBLE: return parse_real(type, text, &out->real);
    case CN_TYPE_DECIMAL: return parse_decimal(type, text, &out->decimal);
    case CN_TYPE_DATE: return parse_date(text, &out->integer);
    case CN_TYPE_TIME:
    case CN_TYPE_TIME_NANOS: return parse_time(type, text, &out->integer);
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: return parse_timestamp(type, text, &out->integer);
    default: break;
    }
    if (cn_type_is_nested(type)) return "the type is not a scalar";
    if (cn_type_is_string(type) && cn_utf8_valid_size(text) != text.size) return "it is not valid UTF-8";
    out->bytes = text;
    return cn_bytes_fit(type, text) ? NULL : "it is too long";
}

cenote_status cn_value_parse(const cn_type *type, cn_bytes text, cn_value *out, cenote_error *err) {
    cn_value value = {.decimal = 0};
    const char *fault = parse_scalar(type, text, &value);
    if (fault)
        return cn_fail(err, CENOTE_INVALID, "cannot read '%s' as %s: %s", cn_text_excerpt(text).text,
                       cn_type_name(type).text, fault);
    *out = value;
    return CENOTE_OK;
}

static void format_hex(cn_bytes bytes, cn_buffer *out) {
    uint8_t *at = cn_buffer_reserve(out, bytes.size * 2);
    if (!at) return;
    for (size_t i = 0; i < bytes.size; i++) {
        *at++ = (uint8_t)hex_digits[bytes.data[i] >> 4];
        *at++ = (uint8_t)hex_digits[bytes.data[i] & 15];
    }
    out->size += bytes.size * 2;
}

static size_t format_fixed(const cn_type *type, const cn_value *value, char *out) {
    switch (type->id) {
    case CN_TYPE_BOOLEAN: return (size_t)(stpcpy(out, value->integer ? "true" : "false") - out);
    case CN_TYPE_FLOAT:
    case CN_TYPE_DOUBLE: return cn_real_to_text(value->real, type->id == CN_TYPE_FLOAT, out);
    case CN_TYPE_DECIMAL: return cn_decimal_to_text(value->decimal, type->scale, out);
    case CN_TYPE_DATE: return cn_date_to_text(value->integer, out);
    case CN_TYPE_TIME: return cn_time_to_text(value->integer * 1000000, out);
    case CN_TYPE_TIME_NANOS: return cn_time_to_text(value->integer, out);
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: {
        size_t size = cn_timestamp_to_text(value->integer, cn_type_ticks_per_second(type), out);
        out[size] = 'Z';
        return size + (type->id == CN_TYPE_TIMESTAMP_LTZ);
    }
    default: return cn_int_to_text(value->integer, out);
    }
}

void cn_value_format(const cn_type *type, const cn_value *value, cn_buffer *out) {
    if (cn_type_is_string(type)) {
        cn_buffer_append(out, value->bytes.data, value->bytes.size);
    } else if (type->id >= CN_TYPE_BINARY) {
        format_hex(value->bytes, out);
    } else {
        char *at = (char *)cn_buffer_reserve(out, CN_SCALAR_TEXT_BYTES);
        if (at) out->size += format_fixed(type, value, at);
    }
}
