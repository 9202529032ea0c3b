/* spelling.c: thousands separators, decimal commas, and the usual spellings of dates and times. */
#include "format/text/spelling.h"

#include "base/cursor.h"
#include "column/value_text.h"

/* Leaves room in a cn_respelled for the few bytes that rewriting adds. */
#define LONGEST_TEXT_BYTES 80

bool cn_is_null_word(cn_bytes text) {
    if (text.size < 2 || text.size > 4 || cn_is_digit(text.data[0])) return false;
    return cn_equal_ignoring_case(text, "na") || cn_equal_ignoring_case(text, "null") ||
           cn_equal_ignoring_case(text, "n/a") || cn_equal_ignoring_case(text, "#n/a") ||
           cn_bytes_equal(text, cn_bytes_of("\\N"));
}

static uint8_t peek(const cn_cursor *text) { return text->pos < text->size ? text->data[text->pos] : 0; }

static bool accept(cn_cursor *text, const char *word) {
    size_t size = strlen(word);
    if (size > cn_cursor_left(text) || !cn_equal_ignoring_case((cn_bytes){text->data + text->pos, size}, word))
        return false;
    text->pos += size;
    return true;
}

static void skip_spaces(cn_cursor *text) {
    while (peek(text) == ' ') text->pos++;
}

static void put(cn_respelled *out, uint8_t byte) { out->data[out->size++] = byte; }

static void put_number(cn_respelled *out, int value, size_t digits) {
    for (size_t i = digits; i-- > 0; value /= 10) out->data[out->size + i] = (uint8_t)('0' + value % 10);
    out->size += digits;
}

static size_t copy_digits(cn_cursor *text, cn_respelled *out) {
    size_t start = text->pos;
    while (cn_is_digit(peek(text))) put(out, text->data[text->pos++]);
    return text->pos - start;
}

static void copy_sign(cn_cursor *text, cn_respelled *out) {
    if (peek(text) == '-' || peek(text) == '+') put(out, text->data[text->pos++]);
}

/* Copies the groups of three digits that follow the first, which one and the same separator must precede. */
static bool copy_groups(cn_cursor *text, char decimal_mark, cn_respelled *out) {
    const char *separators[] = {decimal_mark == '.' ? "," : ".", " ", "\xc2\xa0", "\xe2\x80\xaf", "'"};
    for (size_t i = 0; i < CN_COUNT(separators); i++) {
        if (!accept(text, separators[i])) continue;
        do {
            if (copy_digits(text, out) != 3) return false;
        } while (accept(text, separators[i]));
        break;
    }
    return true;
}

bool cn_respell_number(cn_bytes bytes, char decimal_mark, cn_respelled *out) {
    if (bytes.size > LONGEST_TEXT_BYTES) return false;
    cn_cursor text = cn_cursor_over(bytes);
    out->size = 0;
    copy_sign(&text, out);
    bool starts_with_zero = peek(&text) == '0';
    size_t digits = copy_digits(&text, out);
    if (digits >= 1 && digits <= 3 && !starts_with_zero && !copy_groups(&text, decimal_mark, out)) return false;
    if (peek(&text) == (uint8_t)decimal_mark) {
        text.pos++;
        put(out, '.');
        if (copy_digits(&text, out) == 0) return false;
    } else if (digits == 0) {
        return false;
    }
    if (accept(&text, "e")) {
        put(out, 'e');
        copy_sign(&text, out);
        if (copy_digits(&text, out) == 0) return false;
    }
    return cn_cursor_left(&text) == 0;
}

static bool take_number(cn_cursor *text, size_t min_digits, size_t max_digits, int32_t *out) {
    size_t digits = 0;
    for (*out = 0; digits < max_digits && cn_is_digit(peek(text)); digits++)
        *out = *out * 10 + (text->data[text->pos++] - '0');
    return digits >= min_digits;
}

static bool take_month_name(cn_cursor *text, int32_t *out) {
    static const char *const names[][2] = {{"jan", "uary"},   {"feb", "ruary"}, {"mar", "ch"},    {"apr", "il"},
                                           {"may", ""},       {"jun", "e"},     {"jul", "y"},     {"aug", "ust"},
                                           {"sep", "tember"}, {"oct", "ober"},  {"nov", "ember"}, {"dec", "ember"}};
    for (int32_t i = 0; i < 12; i++) {
        if (!accept(text, names[i][0])) continue;
        accept(text, names[i][1]);
        *out = i + 1;
        return true;
    }
    return false;
}

static bool copy_time(cn_cursor *text, cn_respelled *out) {
    int32_t hour;
    if (!take_number(text, 1, 2, &hour) || peek(text) != ':') return false;
    size_t hour_at = out->size;
    out->size += 2;
    while (cn_is_digit(peek(text)) || peek(text) == ':' || peek(text) == '.' || peek(text) == ',') {
        uint8_t byte = text->data[text->pos++];
        put(out, byte == ',' ? '.' : byte);
    }
    skip_spaces(text);
    bool afternoon = accept(text, "pm");
    if (afternoon || accept(text, "am")) {
        if (hour < 1 || hour > 12) return false;
        hour = hour % 12 + (afternoon ? 12 : 0);
        skip_spaces(text);
    }
    out->data[hour_at] = (uint8_t)('0' + hour / 10);
    out->data[hour_at + 1] = (uint8_t)('0' + hour % 10);
    if ((accept(text, "utc") || accept(text, "gmt")) && cn_cursor_left(text) == 0) put(out, 'Z');
    if (cn_is_digit(peek(text))) return false;
    while (cn_cursor_left(text)) put(out, text->data[text->pos++]);
    return true;
}

bool cn_respell_time(cn_bytes bytes, cn_respelled *out) {
    cn_cursor text = cn_cursor_over(bytes);
    out->size = 0;
    return bytes.size <= LONGEST_TEXT_BYTES && copy_time(&text, out);
}

/* A field that touches another has all its digits. */
static bool take_field(cn_cursor *text, char field, bool touches, cn_date *date) {
    switch (field) {
    case 'Y': return take_number(text, 4, 4, &date->year);
    case 'y':
        if (!take_number(text, 2, 2, &date->year)) return false;
        date->year += date->year < 69 ? 2000 : 1900; /* as POSIX has it */
        return true;
    case 'm': return take_number(text, 1 + touches, 2, &date->month);
    case 'd': return take_number(text, 1 + touches, 2, &date->day);
    default: return take_month_name(text, &date->month);
    }
}

/* Where the date part of a format ends: after its third field. NULL if it lacks one. */
static const char *date_part_end(const char *format) {
    static const char fields[] = "YymbBd";
    static const unsigned parts[] = {1, 1, 2, 2, 2, 4};
    for (unsigned seen = 0; seen != 7; format += 2) {
        format = strchr(format, '%');
        const char *field = format && format[1] ? strchr(fields, format[1]) : NULL;
        if (!field || (seen & parts[field - fields])) return NULL;
        seen |= parts[field - fields];
    }
    return format;
}

cenote_status cn_date_format_check(const char *format, cenote_error *err) {
    if (date_part_end(format)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "the date format '%s' must start with a day (%%d), a month (%%m or %%b) and a year (%%Y or %%y), "
                   "in any order, as in %%d/%%m/%%Y",
                   format);
}

/* Where the rest of a format gives %H, %M and %S, and the text is just that. Other times need no format. */
static bool copy_time_as(cn_cursor text, const char *format, cn_respelled *out) {
    static const char fields[] = "HMS";
    int32_t parts[3] = {-1, 0, 0};
    for (; *format; format++) {
        const char *field = format[0] == '%' && format[1] ? strchr(fields, format[1]) : NULL;
        if (field ? !take_number(&text, 2, 2, &parts[field - fields]) : !accept(&text, (char[]){*format, 0}))
            return false;
        format += field != NULL;
    }
    if (parts[0] < 0 || cn_cursor_left(&text)) return false;
    for (size_t i = 0; i < CN_COUNT(parts); i++) {
        put(out, i ? ':' : 'T');
        put_number(out, parts[i], 2);
    }
    return true;
}

bool cn_respell_date_as(cn_bytes bytes, const char *format, cn_respelled *out) {
    if (bytes.size > LONGEST_TEXT_BYTES) return false;
    cn_cursor text = cn_cursor_over(bytes);
    cn_date date = {0};
    for (int fields = 0; fields < 3; format++) {
        if (*format == '%') {
            bool follows = text.pos && cn_is_digit(text.data[text.pos - 1]);
            bool touches = follows || (format[2] == '%' && format[3] != 'b' && format[3] != 'B');
            if (!take_field(&text, *++format, touches, &date)) return false;
            fields++;
        } else if (peek(&text) == (uint8_t)*format) {
            text.pos++;
        } else {
            return false;
        }
    }
    out->size = 0;
    put_number(out, date.year, 4);
    put(out, '-');
    put_number(out, date.month, 2);
    put(out, '-');
    put_number(out, date.day, 2);
    int32_t days;
    if (!cn_text_to_date(cn_respelled_bytes(out), &days)) return false;
    if (!strchr(format, '%')) accept(&text, format);
    if (cn_cursor_left(&text) == 0 || copy_time_as(text, format, out)) return true;
    if (!accept(&text, "t") && !accept(&text, ", ") && !accept(&text, " ")) return false;
    skip_spaces(&text);
    put(out, 'T');
    return copy_time(&text, out);
}

bool cn_respell_date(cn_bytes text, cn_date_order order, cn_respelled *out) {
    static const char *const day_first[] = {"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"};
    static const char *const month_first[] = {"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"};
    static const char *const either[] = {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d", "%d %b %Y",
                                         "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"};
    if (text.size < strlen("1/2/2024")) return false;
    for (size_t i = 0; i < CN_COUNT(day_first); i++)
        if (cn_respell_date_as(text, order == CN_ORDER_DAY_FIRST ? day_first[i] : month_first[i], out)) return true;
    for (size_t i = 0; i < CN_COUNT(either); i++)
        if (cn_respell_date_as(text, either[i], out)) return true;
    return false;
}
