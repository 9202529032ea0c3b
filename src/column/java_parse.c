/* java_parse.c: the text that Java's casts from STRING accept. */
#include "column/java_text.h"
#include "column/value_text.h"

#include <math.h>
#include <strings.h>

#define NANOS_PER_SECOND 1000000000
/* Past this, an exponent makes any number zero or too large. */
#define EXPONENT_LIMIT ((int64_t)1 << 40)

static bool is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }
static cn_bytes after(cn_bytes text, size_t count) { return (cn_bytes){text.data + count, text.size - count}; }

static bool take(cn_bytes *text, char wanted) {
    if (!text->size || *text->data != (uint8_t)wanted) return false;
    *text = after(*text, 1);
    return true;
}

static bool take_minus(cn_bytes *text) { return !take(text, '+') && take(text, '-'); }

static cn_bytes take_digits(cn_bytes *text) {
    cn_bytes digits = {text->data, 0};
    while (digits.size < text->size && is_digit(text->data[digits.size])) digits.size++;
    *text = after(*text, digits.size);
    return digits;
}

static void skip_blanks(cn_bytes *text) {
    while (text->size && *text->data <= ' ') *text = after(*text, 1);
}

static cn_int128 value_of(cn_bytes digits, cn_int128 limit) {
    cn_int128 value = 0;
    for (size_t i = 0; i < digits.size && value < limit; i++) value = value * 10 + (digits.data[i] - '0');
    return CN_MIN(value, limit);
}

static bool take_number(cn_bytes *text, int64_t *out) {
    cn_bytes digits = take_digits(text);
    *out = (int64_t)value_of(digits, (cn_int128)INT32_MAX + 1);
    return digits.size && *out <= INT32_MAX;
}

static bool take_padded_number(cn_bytes *text, int64_t *out) {
    skip_blanks(text);
    bool found = take_number(text, out);
    skip_blanks(text);
    return found;
}

static bool parse_boolean(cn_bytes text, int64_t *out) {
    static const char *const words[] = {"f", "t", "false", "true", "n", "y", "no", "yes", "0", "1"};
    for (size_t i = 0; i < CN_COUNT(words); i++)
        if (strlen(words[i]) == text.size && strncasecmp(words[i], (const char *)text.data, text.size) == 0) {
            *out = (int64_t)(i % 2);
            return true;
        }
    return false;
}

/* A fraction is dropped. */
static bool parse_integer(cn_bytes text, size_t width, int64_t *out) {
    bool negative = take_minus(&text), has_body = text.size > 0;
    cn_int128 limit = ((cn_int128)1 << (width * 8 - 1)) + negative, value = value_of(take_digits(&text), limit);
    if (take(&text, '.')) take_digits(&text);
    *out = (int64_t)(negative ? -value : value);
    return has_body && !text.size && value < limit;
}

/* A number in decimal notation: `whole` and `fraction` are its digits. */
typedef struct {
    bool negative;
    cn_bytes whole, fraction;
    int64_t exponent;
} numeral;

static bool take_numeral(cn_bytes *text, numeral *out) {
    *out = (numeral){.negative = take_minus(text)};
    out->whole = take_digits(text);
    if (take(text, '.')) out->fraction = take_digits(text);
    if (take(text, 'e') || take(text, 'E')) {
        bool negative = take_minus(text);
        cn_bytes digits = take_digits(text);
        if (!digits.size) return false;
        out->exponent = (int64_t)value_of(digits, EXPONENT_LIMIT) * (negative ? -1 : 1);
    }
    return out->whole.size + out->fraction.size > 0;
}

/* The digits are numbered from the first written one, and are 0 outside the text. */
static int digit_at(const numeral *number, int64_t index) {
    if (index < 0 || (size_t)index >= number->whole.size + number->fraction.size) return 0;
    size_t at = (size_t)index;
    return (at < number->whole.size ? number->whole.data[at] : number->fraction.data[at - number->whole.size]) - '0';
}

static bool parse_decimal(const cn_type *type, cn_bytes text, cn_value *out) {
    numeral number;
    if (!take_numeral(&text, &number) || text.size) return false;
    int64_t first = 0, written = (int64_t)(number.whole.size + number.fraction.size);
    while (first < written && !digit_at(&number, first)) first++;
    int64_t end = first == written ? first : (int64_t)number.whole.size + number.exponent + type->scale;
    cn_int128 value = 0;
    out->is_null = end - first > type->precision;
    for (int64_t i = first; i < end && !out->is_null; i++) value = value * 10 + digit_at(&number, i);
    value += digit_at(&number, end) >= 5;
    out->is_null |= value >= cn_power_of_ten(type->precision);
    out->decimal = number.negative ? -value : value;
    return true;
}

static bool parse_real(cn_bytes text, bool is_float, double *out) {
    skip_blanks(&text);
    while (text.size && text.data[text.size - 1] <= ' ') text.size--;
    cn_bytes rest = text;
    double sign = take_minus(&rest) ? -1 : 1;
    bool is_nan = cn_bytes_equal(rest, cn_bytes_of("NaN"));
    *out = is_nan ? NAN : sign * INFINITY;
    if (is_nan || cn_bytes_equal(rest, cn_bytes_of("Infinity"))) return true;
    numeral number;
    rest = text;
    if (!take_numeral(&rest, &number)) return false;
    if (rest.size > 1 || (rest.size == 1 && !strchr("fFdD", *rest.data))) return false;
    text.size -= rest.size;
    /* Well-formed text fails only by being too large, which Java takes for infinity. */
    float single;
    double real;
    if (is_float ? cn_text_to_float(text, &single) : cn_text_to_double(text, &real)) *out = is_float ? single : real;
    return true;
}

static int64_t days_in_month(int64_t year, int64_t month) {
    cn_date next = {(int32_t)(year + month / 12), (int32_t)(month % 12 + 1), 1};
    return cn_date_to_days(next) - cn_date_to_days((cn_date){(int32_t)year, (int32_t)month, 1});
}

static bool is_date(int64_t year, int64_t month, int64_t day) {
    return year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

/* Bare digits are the stored number itself. */
static bool is_count(cn_bytes text) {
    take(&text, '-');
    return take_digits(&text).size && !text.size;
}

/* Y, Y-M or Y-M-D, and anything after a space. */
static bool parse_date(cn_bytes text, int64_t *out) {
    const uint8_t *space = text.size ? memchr(text.data, ' ', text.size) : NULL;
    if (space && space > text.data) text.size = (size_t)(space - text.data);
    int64_t year, month = 1, day = 1;
    if (!take_padded_number(&text, &year) || (take(&text, '-') && !take_padded_number(&text, &month)) ||
        (take(&text, '-') && !take_padded_number(&text, &day)))
        return false;
    if (text.size || !is_date(year, month, day) || day > days_in_month(year, month)) return false;
    *out = cn_date_to_days((cn_date){(int32_t)year, (int32_t)month, (int32_t)day});
    return true;
}

/* H[:M[:S[.fraction]]], rounded to milliseconds, and then an offset, which Java adds. */
static bool parse_time(cn_bytes text, int64_t *out) {
    int64_t hour, minute = 0, second = 0, offset_hours = 0, offset_minutes = 0;
    numeral fraction = {0};
    if (!take_padded_number(&text, &hour) || (take(&text, ':') && !take_padded_number(&text, &minute))) return false;
    if (take(&text, ':')) {
        if (!take_padded_number(&text, &second)) return false;
        if (take(&text, '.')) fraction.whole = take_digits(&text);
    }
    skip_blanks(&text);
    int64_t sign = take(&text, '+') ? 1 : take(&text, '-') ? -1 : 0;
    if (sign && (!take_padded_number(&text, &offset_hours) ||
                 (take(&text, ':') && !take_padded_number(&text, &offset_minutes))))
        return false;
    int milliseconds = digit_at(&fraction, 0) * 100 + digit_at(&fraction, 1) * 10 + digit_at(&fraction, 2) +
                       (digit_at(&fraction, 3) >= 5);
    *out = (((hour + sign * offset_hours) * 60 + minute + sign * offset_minutes) * 60 + second) * 1000 + milliseconds;
    return !text.size && *out == (int32_t)*out;
}

static bool take_clock(cn_bytes *text, bool needs_seconds, int64_t *seconds, int64_t *nanos) {
    int64_t hour, minute, second = 0;
    if (!take_number(text, &hour) || !take(text, ':') || !take_number(text, &minute)) return false;
    bool has_seconds = take(text, ':');
    if (has_seconds ? !take_number(text, &second) : needs_seconds) return false;
    cn_bytes fraction = has_seconds && take(text, '.') ? take_digits(text) : (cn_bytes){0};
    if (fraction.size > 9) return false;
    *nanos = (int64_t)(value_of(fraction, NANOS_PER_SECOND) * cn_power_of_ten(9 - (int)fraction.size));
    *seconds = (hour * 60 + minute) * 60 + second;
    return minute < 60 && second < 60 && (hour < 24 || (*seconds == 86400 && !*nanos));
}

/* A day past the end of its month is the last of it. */
static bool parse_timestamp(const cn_type *type, cn_bytes text, int64_t *out) {
    int64_t year, month, day, seconds = 0, nanos = 0;
    cn_bytes start = text;
    if (take_digits(&start).size != 4 || !take_number(&text, &year) || !take(&text, '-') ||
        !take_number(&text, &month) || !take(&text, '-') || !take_number(&text, &day) || !is_date(year, month, day))
        return false;
    bool spaced = take(&text, ' ');
    if ((spaced || take(&text, 'T')) && !take_clock(&text, spaced, &seconds, &nanos)) return false;
    day = CN_MIN(day, days_in_month(year, month));
    seconds += cn_date_to_days((cn_date){(int32_t)year, (int32_t)month, (int32_t)day}) * 86400;
    nanos -= nanos % (int64_t)cn_power_of_ten(9 - type->precision);
    int64_t per_second = cn_type_ticks_per_second(type);
    cn_int128 ticks = (cn_int128)seconds * per_second + nanos / (NANOS_PER_SECOND / per_second);
    *out = (int64_t)ticks;
    return !text.size && ticks == *out;
}

/* In seconds, milliseconds, microseconds or nanoseconds, as the precision says. */
static bool parse_epoch(const cn_type *type, cn_bytes text, int64_t *out) {
    return type->precision % 3 == 0 && parse_integer(text, sizeof *out, out) &&
           !__builtin_mul_overflow(*out, type->precision ? 1 : 1000, out);
}

bool cn_java_parse(const cn_type *type, cn_bytes text, cn_value *out) {
    *out = (cn_value){0};
    int64_t *integer = &out->integer;
    switch (type->id) {
    case CN_TYPE_BOOLEAN: return parse_boolean(text, integer);
    case CN_TYPE_FLOAT:
    case CN_TYPE_DOUBLE: return parse_real(text, type->id == CN_TYPE_FLOAT, &out->real);
    case CN_TYPE_DECIMAL: return parse_decimal(type, text, out);
    case CN_TYPE_DATE: return is_count(text) ? parse_integer(text, 4, integer) : parse_date(text, integer);
    case CN_TYPE_TIME: return is_count(text) ? parse_integer(text, 4, integer) : parse_time(text, integer);
    case CN_TYPE_TIMESTAMP:
        return is_count(text) ? parse_epoch(type, text, integer) : parse_timestamp(type, text, integer);
    case CN_TYPE_TIMESTAMP_LTZ: return parse_timestamp(type, text, integer);
    default: return cn_type_is_integer(type) && parse_integer(text, cn_type_width(type), integer);
    }
}
