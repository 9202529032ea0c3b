/* evidence.c: classifies values and chooses a column's type. See evidence.h for the invariants. */
#include "format/text/evidence.h"

#include "column/value_text.h"

#include <stdio.h>

#define DOUBLE_EXACT_DIGITS 15
#define DOUBLE_PRINTED_DIGITS 17
#define DECIMAL_MAX_DIGITS 38
#define FIXED_MAX_SCALE 9
/* More than any program prints for a double. */
#define MANTISSA_MAX_DIGITS 21
#define NANOS_MAX_SECONDS (INT64_MAX / 1000000000)

static size_t count_digits(cn_bytes text, size_t start) {
    size_t end = start;
    while (end < text.size && cn_is_digit(text.data[end])) end++;
    return end - start;
}

static uint32_t classify_whole(cn_bytes text, size_t digits) {
    if (digits <= DOUBLE_EXACT_DIGITS) return 0;
    int64_t value;
    if (!cn_text_to_int(text, &value)) return CN_SEEN_PAST_BIGINT | CN_SEEN_PAST_DOUBLE;
    return value > (int64_t)1 << 53 || value < -((int64_t)1 << 53) ? CN_SEEN_PAST_DOUBLE : 0;
}

/* Sixteen or seventeen digits are what a program prints for a double, unless they look like a fixed-point sum. */
static bool double_keeps(cn_bytes text, size_t whole, size_t fraction) {
    if (whole + fraction <= DOUBLE_EXACT_DIGITS) return true;
    size_t first = 0, end = text.size, digits = 0;
    while (first < end && (!cn_is_digit(text.data[first]) || text.data[first] == '0')) first++;
    while (first < end && (!cn_is_digit(text.data[end - 1]) || text.data[end - 1] == '0')) end--;
    for (size_t i = first; i < end; i++) digits += cn_is_digit(text.data[i]);
    double value;
    if (digits > DOUBLE_PRINTED_DIGITS) return false;
    if (digits > DOUBLE_EXACT_DIGITS && fraction > FIXED_MAX_SCALE && whole + fraction < DECIMAL_MAX_DIGITS)
        return true;
    if (!cn_text_to_double(text, &value)) return false;
    if (digits <= DOUBLE_EXACT_DIGITS || fraction > FIXED_MAX_SCALE) return true;
    char printed[48];
    int size = snprintf(printed, sizeof printed, "%.*f", (int)fraction, value);
    size_t point = text.size - fraction - 1; /* not compared: it follows the locale */
    return (size_t)size == text.size && memcmp(printed, text.data, point) == 0 &&
           memcmp(printed + point + 1, text.data + point + 1, fraction) == 0;
}

/* What a plainly spelled number shows, or 0 for other text. Zeros in front, or a plus before digits alone, make a
 * code and not a number. */
static uint32_t classify_plain_number(cn_evidence *evidence, cn_bytes text) {
    size_t start = text.data[0] == '-' || text.data[0] == '+';
    size_t whole = count_digits(text, start), end = start + whole, fraction = 0;
    if (whole > 1 && text.data[start] == '0') return 0;
    uint32_t seen = CN_SEEN_NUMBER;
    if (end == text.size) {
        if (whole == 0 || text.data[0] == '+') return 0;
        seen |= classify_whole(text, whole);
    } else {
        if (text.data[end] == '.') {
            fraction = count_digits(text, end + 1);
            if (fraction == 0) return 0;
            end += 1 + fraction;
        }
        double value;
        if (end < text.size) {
            if (!cn_text_to_double(text, &value)) return 0;
            bool underflows = value == 0 && strspn((const char *)text.data + start, "0.") < end - start;
            if (underflows || whole + fraction > MANTISSA_MAX_DIGITS) seen |= CN_SEEN_PAST_DOUBLE;
            return seen | CN_SEEN_SCIENTIFIC | (fraction ? CN_SEEN_POINT : 0);
        }
        bool may_group = fraction == 3 && whole >= 1 && whole <= 3 && text.data[start] != '0';
        seen |= may_group ? CN_SEEN_EITHER_POINT : CN_SEEN_POINT | CN_SEEN_FRACTION;
        if (!double_keeps(text, whole, fraction)) seen |= CN_SEEN_PAST_DOUBLE;
    }
    evidence->whole_digits = CN_MAX(evidence->whole_digits, (uint32_t)whole);
    evidence->fraction_digits = CN_MAX(evidence->fraction_digits, (uint32_t)fraction);
    return seen;
}

/* Telephone and account numbers have plain spaces, and hardly ever 4, 5 or 7 digits. */
static uint32_t classify_spaces(cn_bytes text, cn_bytes plain) {
    size_t digits = count_digits(plain, plain.data[0] == '-');
    bool is_amount = !memchr(text.data, ' ', text.size) || digits < 6 || digits == 7;
    return CN_SEEN_SPACE_GROUPS | (is_amount ? CN_SEEN_AMOUNT : 0);
}

/* `text` has groups of three between points. */
static uint32_t classify_point_groups(cn_bytes text) {
    size_t groups = 0;
    for (size_t at = 0; at < text.size; groups++) {
        size_t digits = count_digits(text, at);
        if (digits == 0 || (digits == 3 && memcmp(text.data + at, "255", 3) > 0)) return CN_SEEN_POINT_GROUPS;
        at += digits + 1;
    }
    return groups == 4 ? CN_SEEN_ADDRESS : CN_SEEN_POINT_GROUPS;
}

static uint32_t classify_comma(cn_bytes text, cn_bytes plain) {
    size_t comma = (size_t)((const uint8_t *)memchr(text.data, ',', text.size) - text.data);
    bool has_zero = text.data[comma + 1] == '0' || (comma == 1 && text.data[0] == '0');
    bool is_no_list = plain.size < text.size || (has_zero && text.size - comma > 2);
    return CN_SEEN_COMMA | (is_no_list ? CN_SEEN_NO_LIST : 0);
}

static uint32_t classify_spelled_number(cn_evidence *evidence, cn_bytes text) {
    cn_respelled with_point, with_comma;
    bool fits_point = cn_respell_number(text, '.', &with_point), fits_comma = cn_respell_number(text, ',', &with_comma);
    if (!fits_point && !fits_comma) return 0;
    cn_bytes plain = cn_respelled_bytes(fits_comma ? &with_comma : &with_point);
    uint32_t seen = classify_plain_number(evidence, plain);
    if (!seen) return 0;
    bool has_comma = memchr(text.data, ',', text.size);
    if (fits_point && fits_comma)
        return has_comma ? CN_SEEN_NUMBER | CN_SEEN_EITHER_COMMA : seen | classify_spaces(text, plain);
    if (seen & CN_SEEN_EITHER_POINT) seen |= CN_SEEN_FRACTION;
    seen &= ~(uint32_t)(CN_SEEN_POINT | CN_SEEN_EITHER_POINT);
    return seen | (fits_point ? CN_SEEN_POINT : has_comma ? classify_comma(text, plain) : classify_point_groups(text));
}

static uint32_t classify_iso_date(cn_bytes text) {
    int32_t days;
    cn_instant instant;
    if (text.size < strlen("2024-01-31") || text.data[4] != '-') return 0;
    if (cn_text_to_date(text, &days)) return CN_SEEN_DATE;
    if (!cn_text_to_instant(text, &instant)) return 0;
    bool is_far = instant.seconds >= NANOS_MAX_SECONDS || instant.seconds <= -NANOS_MAX_SECONDS;
    return CN_SEEN_DATE | (instant.has_offset ? CN_SEEN_ZONED_TIME : CN_SEEN_LOCAL_TIME) |
           (instant.nanos % 1000 ? CN_SEEN_NANOS : 0) | (is_far ? CN_SEEN_FAR_YEAR : 0);
}

static uint32_t classify_formatted_date(cn_bytes text, const char *format) {
    cn_respelled plain;
    return format && cn_respell_date_as(text, format, &plain) ? classify_iso_date(cn_respelled_bytes(&plain)) : 0;
}

static uint32_t classify_spelled_date(cn_bytes text) {
    cn_respelled day_first, month_first;
    bool fits_day = cn_respell_date(text, CN_ORDER_DAY_FIRST, &day_first);
    bool fits_month = cn_respell_date(text, CN_ORDER_MONTH_FIRST, &month_first);
    uint32_t seen =
        fits_day || fits_month ? classify_iso_date(cn_respelled_bytes(fits_day ? &day_first : &month_first)) : 0;
    if (!seen) return 0;
    if (fits_day != fits_month) return seen | (fits_day ? CN_SEEN_DAY_FIRST : CN_SEEN_MONTH_FIRST);
    bool same = cn_bytes_equal(cn_respelled_bytes(&day_first), cn_respelled_bytes(&month_first));
    return seen | (same ? CN_SEEN_SAME_ORDER : CN_SEEN_EITHER_ORDER);
}

static uint32_t classify_word(cn_bytes text) {
    if (cn_equal_ignoring_case(text, "true") || cn_equal_ignoring_case(text, "false") ||
        cn_equal_ignoring_case(text, "yes"))
        return CN_SEEN_BOOLEAN;
    if (cn_equal_ignoring_case(text, "no")) return CN_SEEN_NO;
    int64_t nanos;
    bool has_seconds = text.size >= strlen("10:30:00");
    return has_seconds && cn_text_to_time(text, &nanos) && nanos % 1000000 == 0 ? CN_SEEN_TIME : 0;
}

static uint32_t classify_text(cn_bytes text) {
    static const char *const formats[] = {"%d/%m/%y", "%m/%d/%y", "%d-%b-%y"};
    cn_respelled plain;
    for (size_t i = 0; i < CN_COUNT(formats); i++)
        if (cn_respell_date_as(text, formats[i], &plain)) return CN_SEEN_TEXT | CN_SEEN_SHORT_YEAR;
    return CN_SEEN_TEXT;
}

void cn_evidence_add_cell(cn_evidence *evidence, cn_bytes text, const char *date_format) {
    text = cn_trim(text);
    if (text.size == 0) return;
    uint32_t seen = classify_formatted_date(text, date_format);
    if (seen && text.data[0] != '0' && count_digits(text, 0) == text.size)
        seen = (seen & ~(uint32_t)CN_SEEN_DATE) | CN_SEEN_PACKED_DATE;
    if (!seen) seen = classify_iso_date(text);
    if (!seen) seen = classify_plain_number(evidence, text);
    if (!seen && cn_is_null_word(text)) return;
    if (!seen) seen = classify_word(text);
    if (!seen) seen = classify_spelled_number(evidence, text);
    if (!seen) seen = classify_spelled_date(text);
    evidence->seen |= seen ? seen : classify_text(text);
}

void cn_evidence_add_number(cn_evidence *evidence, cn_bytes text) {
    uint32_t seen = classify_plain_number(evidence, text);
    if (seen & CN_SEEN_EITHER_POINT) seen |= CN_SEEN_FRACTION;
    /* A JSON number says nothing about how the strings beside it are spelled. */
    evidence->seen |= seen ? seen & ~(uint32_t)(CN_SEEN_POINT | CN_SEEN_EITHER_POINT) : CN_SEEN_TEXT;
}

void cn_evidence_add_string(cn_evidence *evidence, cn_bytes text, const char *date_format) {
    if (evidence->seen & CN_SEEN_TEXT) return;
    uint32_t seen = classify_formatted_date(text, date_format);
    if (!seen) seen = classify_iso_date(text);
    if (cn_bytes_equal(text, cn_bytes_of("NaN")) || cn_bytes_equal(text, cn_bytes_of("Infinity")) ||
        cn_bytes_equal(text, cn_bytes_of("-Infinity")))
        seen = CN_SEEN_SCIENTIFIC;
    evidence->seen |= seen ? seen : CN_SEEN_TEXT;
}

void cn_evidence_merge(cn_evidence *evidence, const cn_evidence *other) {
    evidence->seen |= other->seen;
    evidence->whole_digits = CN_MAX(evidence->whole_digits, other->whole_digits);
    evidence->fraction_digits = CN_MAX(evidence->fraction_digits, other->fraction_digits);
}

char cn_evidence_decimal_mark(const cn_evidence *evidence) {
    bool point = evidence->seen & CN_SEEN_POINT,
         comma = evidence->seen & (CN_SEEN_COMMA | CN_SEEN_POINT_GROUPS | CN_SEEN_ADDRESS);
    if (point == comma) return 0;
    return point ? '.' : ',';
}

cn_date_order cn_evidence_date_order(const cn_evidence *evidence) {
    bool day = evidence->seen & CN_SEEN_DAY_FIRST, month = evidence->seen & CN_SEEN_MONTH_FIRST;
    if (day == month) return CN_ORDER_UNKNOWN;
    return day ? CN_ORDER_DAY_FIRST : CN_ORDER_MONTH_FIRST;
}

static cn_type number_type(const cn_evidence *evidence, char decimal_mark) {
    uint32_t seen = evidence->seen;
    cn_type text = *cn_type_simple(CN_TYPE_VARCHAR, true);
    bool fraction = seen & (CN_SEEN_FRACTION | (decimal_mark == ',' ? CN_SEEN_EITHER_COMMA : CN_SEEN_EITHER_POINT));
    if (seen & (decimal_mark == ',' ? CN_SEEN_POINT : CN_SEEN_COMMA | CN_SEEN_POINT_GROUPS)) return text;
    if ((seen & CN_SEEN_SPACE_GROUPS) && !(seen & CN_SEEN_AMOUNT) && !fraction) return text;
    bool has_groups = seen & (CN_SEEN_COMMA | CN_SEEN_POINT_GROUPS | CN_SEEN_EITHER_POINT);
    if ((seen & CN_SEEN_ADDRESS) && (decimal_mark != ',' || !has_groups)) return text;
    if (seen & CN_SEEN_SCIENTIFIC) return seen & CN_SEEN_PAST_DOUBLE ? text : *cn_type_simple(CN_TYPE_DOUBLE, true);
    if (!(seen & (fraction ? CN_SEEN_PAST_DOUBLE : CN_SEEN_PAST_BIGINT)))
        return *cn_type_simple(fraction ? CN_TYPE_DOUBLE : CN_TYPE_BIGINT, true);
    uint32_t scale = fraction ? evidence->fraction_digits : 0;
    if (evidence->whole_digits + scale > DECIMAL_MAX_DIGITS) return text;
    return (cn_type){.id = CN_TYPE_DECIMAL, .nullable = true, .precision = DECIMAL_MAX_DIGITS, .scale = (int32_t)scale};
}

static cn_type date_type(uint32_t seen) {
    bool local = seen & CN_SEEN_LOCAL_TIME, zoned = seen & CN_SEEN_ZONED_TIME;
    if ((seen & CN_SEEN_NANOS) && (seen & CN_SEEN_FAR_YEAR)) return *cn_type_simple(CN_TYPE_VARCHAR, true);
    if (local == zoned) return *cn_type_simple(local ? CN_TYPE_VARCHAR : CN_TYPE_DATE, true);
    return (cn_type){.id = zoned ? CN_TYPE_TIMESTAMP_LTZ : CN_TYPE_TIMESTAMP,
                     .nullable = true,
                     .precision = seen & CN_SEEN_NANOS ? 9 : 6};
}

const cn_type *cn_evidence_type(const cn_evidence *evidence, char decimal_mark, cn_arena *arena) {
    uint32_t seen = evidence->seen;
    uint32_t kinds =
        seen & (CN_SEEN_TEXT | CN_SEEN_BOOLEAN | CN_SEEN_NO | CN_SEEN_TIME | CN_SEEN_NUMBER | CN_SEEN_DATE);
    if (kinds == CN_SEEN_NUMBER) return cn_type_new(arena, number_type(evidence, decimal_mark));
    if (seen & CN_SEEN_SCIENTIFIC) return cn_type_simple(CN_TYPE_VARCHAR, true);
    if (seen & CN_SEEN_PACKED_DATE) kinds |= CN_SEEN_DATE;
    switch (kinds) {
    case CN_SEEN_DATE: return cn_type_new(arena, date_type(seen));
    case CN_SEEN_TIME: return cn_type_new(arena, (cn_type){.id = CN_TYPE_TIME, .nullable = true, .precision = 3});
    case CN_SEEN_BOOLEAN:
    case CN_SEEN_BOOLEAN | CN_SEEN_NO: return cn_type_simple(CN_TYPE_BOOLEAN, true);
    default: return cn_type_simple(CN_TYPE_VARCHAR, true);
    }
}
