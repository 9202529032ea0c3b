/* time_text.c: the proleptic Gregorian calendar, and dates and times in ISO 8601. Years have a sign, as in Java,
 * when they are outside 0000 to 9999. */
#include "column/value_text.h"

#include "column/ascii.h"

#define SECONDS_PER_DAY 86400
#define NANOS_PER_SECOND 1000000000
/* Years are counted from 1 March here, so that a leap day comes last. This is the day of 0000-03-01. */
#define FIRST_MARCH (-719468)

static int64_t days_before_year(int64_t year) {
    return year * 365 + cn_floor_div(year, 4) - cn_floor_div(year, 100) + cn_floor_div(year, 400);
}

int64_t cn_date_to_days(cn_date date) {
    static const int16_t since_march[] = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
    return FIRST_MARCH + days_before_year((int64_t)date.year - (date.month < 3)) + since_march[date.month - 1] +
           date.day - 1;
}

cn_date cn_date_from_days(int64_t days) {
    /* Counting quarter days makes every century, and every year within one, equally long. */
    int64_t quarters = (days - FIRST_MARCH) * 4 + 3, century = cn_floor_div(quarters, 146097);
    int32_t in_century = (int32_t)(quarters - century * 146097) | 3;
    int32_t day_of_year = in_century % 1461 / 4;
    int32_t fifths = day_of_year * 5 + 2, month = fifths / 153 + 3; /* five months take 153 days */
    int32_t year = (int32_t)(century * 100 + in_century / 1461);
    return (cn_date){year + (month > 12), month > 12 ? month - 12 : month, fifths % 153 / 5 + 1};
}

static int32_t days_in_month(cn_date date) {
    static const int8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[date.month - 1] +
           (date.month == 2 && date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0));
}

static CN_ALWAYS_INLINE bool skip(cn_bytes *rest, uint8_t byte) {
    if (rest->size == 0 || rest->data[0] != byte) return false;
    *rest = (cn_bytes){rest->data + 1, rest->size - 1};
    return true;
}

/* Reads up to `most` digits and returns how many. */
static CN_ALWAYS_INLINE size_t read_digits(cn_bytes *rest, size_t most, int32_t *out) {
    size_t count = 0;
    int32_t value = 0;
    for (; count < most && count < rest->size && cn_is_digit(rest->data[count]); count++)
        value = value * 10 + (rest->data[count] - '0');
    if (count) *rest = (cn_bytes){rest->data + count, rest->size - count};
    *out = value;
    return count;
}

static CN_ALWAYS_INLINE bool read_pair(cn_bytes *rest, int32_t least, int32_t most, int32_t *out) {
    return read_digits(rest, 2, out) == 2 && *out >= least && *out <= most;
}

static CN_ALWAYS_INLINE bool read_date(cn_bytes *rest, int64_t *days) {
    cn_date date;
    bool negative = skip(rest, '-'), has_sign = negative || skip(rest, '+');
    if (read_digits(rest, has_sign ? 9 : 4, &date.year) < 4) return false;
    if (negative) date.year = -date.year;
    if (!skip(rest, '-') || !read_pair(rest, 1, 12, &date.month) || !skip(rest, '-') ||
        !read_pair(rest, 1, days_in_month(date), &date.day))
        return false;
    *days = cn_date_to_days(date);
    return true;
}

static CN_ALWAYS_INLINE bool read_time(cn_bytes *rest, int32_t *seconds, int32_t *nanos) {
    int32_t hour, minute, second = 0;
    *nanos = 0;
    if (!read_pair(rest, 0, 23, &hour) || !skip(rest, ':') || !read_pair(rest, 0, 59, &minute)) return false;
    if (skip(rest, ':')) {
        if (!read_pair(rest, 0, 59, &second)) return false;
        if (skip(rest, '.')) {
            size_t count = read_digits(rest, 9, nanos);
            if (count == 0) return false;
            *nanos *= (int32_t)cn_power_of_ten(9 - (int)count);
            while (skip(rest, '0')) {
            }
        }
    }
    *seconds = hour * 3600 + minute * 60 + second;
    return true;
}

/* All of `rest`: Z, UTC, or a signed HH, HHMM, HH:MM or HH:MM:SS. */
static bool read_offset(cn_bytes rest, int32_t *seconds) {
    int32_t hour, minute = 0, second = 0;
    (void)skip(&rest, ' ');
    *seconds = 0;
    if (cn_equal_ignoring_case(rest, "Z") || cn_equal_ignoring_case(rest, "UTC")) return true;
    bool negative = skip(&rest, '-');
    if ((!negative && !skip(&rest, '+')) || !read_pair(&rest, 0, 18, &hour)) return false;
    if ((skip(&rest, ':') || rest.size) && !read_pair(&rest, 0, 59, &minute)) return false;
    if (skip(&rest, ':') && !read_pair(&rest, 0, 59, &second)) return false;
    *seconds = (hour * 3600 + minute * 60 + second) * (negative ? -1 : 1);
    return rest.size == 0;
}

bool cn_text_to_date(cn_bytes text, int32_t *out_days) {
    int64_t days = 0;
    if (!read_date(&text, &days) || text.size || days < INT32_MIN || days > INT32_MAX) return false;
    *out_days = (int32_t)days;
    return true;
}

bool cn_text_to_time(cn_bytes text, int64_t *out_nanos) {
    int32_t seconds, nanos;
    if (!read_time(&text, &seconds, &nanos) || text.size) return false;
    *out_nanos = (int64_t)seconds * NANOS_PER_SECOND + nanos;
    return true;
}

bool cn_text_to_instant(cn_bytes text, cn_instant *out) {
    int64_t days = 0;
    int32_t seconds = 0, nanos = 0, offset = 0;
    if (!read_date(&text, &days)) return false;
    bool has_time =
        text.size > 1 && cn_is_digit(text.data[1]) && (skip(&text, 'T') || skip(&text, ' ') || skip(&text, 't'));
    if (has_time && !read_time(&text, &seconds, &nanos)) return false;
    if (!has_time && skip(&text, '-')) return false; /* 2024-01-01-05 more likely names an hour than an offset */
    if (text.size && !read_offset(text, &offset)) return false;
    *out = (cn_instant){days * SECONDS_PER_DAY + seconds - offset, nanos, text.size > 0};
    return true;
}

static char *write_pair(int64_t value, char *at) {
    at[0] = (char)('0' + value / 10);
    at[1] = (char)('0' + value % 10);
    return at + 2;
}

size_t cn_date_to_text(int64_t days, char *out) {
    cn_date date = cn_date_from_days(days);
    char *at = out;
    if (date.year < 0 || date.year > 9999) *at++ = date.year < 0 ? '-' : '+';
    int64_t year = llabs(date.year);
    at = year > 9999 ? at + cn_int_to_text(year, at) : write_pair(year % 100, write_pair(year / 100, at));
    *at++ = '-';
    at = write_pair(date.month, at);
    *at++ = '-';
    return (size_t)(write_pair(date.day, at) - out);
}

size_t cn_time_to_text(int64_t nanos, char *out) {
    /* A foreign file may hold a time outside the day. It is shown as it is. */
    char *at = out;
    if (nanos < 0) *at++ = '-';
    int64_t seconds = llabs(nanos / NANOS_PER_SECOND), fraction = llabs(nanos % NANOS_PER_SECOND);
    int64_t hours = seconds / 3600;
    at = hours > 99 ? at + cn_int_to_text(hours, at) : write_pair(hours, at);
    *at++ = ':';
    at = write_pair(seconds / 60 % 60, at);
    *at++ = ':';
    at = write_pair(seconds % 60, at);
    if (fraction) {
        char *point = at;
        at += cn_int_to_text(NANOS_PER_SECOND + fraction,
                             at); /* the leading 1 keeps the zeros, and yields to the point */
        *point = '.';
        while (at[-1] == '0') at--;
    }
    return (size_t)(at - out);
}

size_t cn_timestamp_to_text(int64_t ticks, int64_t ticks_per_second, char *out) {
    int64_t ticks_per_day = ticks_per_second * SECONDS_PER_DAY;
    size_t size = cn_date_to_text(cn_floor_div(ticks, ticks_per_day), out);
    out[size++] = 'T';
    return size +
           cn_time_to_text(cn_floor_mod(ticks, ticks_per_day) * (NANOS_PER_SECOND / ticks_per_second), out + size);
}
