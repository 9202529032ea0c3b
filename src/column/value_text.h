/* value_text.h: scalar values to and from text, independent of the locale. */
#ifndef CN_COLUMN_VALUE_TEXT_H
#define CN_COLUMN_VALUE_TEXT_H

#include "column/value.h"

/* The parsers take the whole text or return false: for other text, a value out of range, or one that would lose
 * digits. They are quick enough to be called for each cell. */
bool cn_text_to_int(cn_bytes text, int64_t *out);
/* Correctly rounded. "NaN", "Infinity" and "inf" are numbers; one too large for the type is not. */
bool cn_text_to_double(cn_bytes text, double *out);
bool cn_text_to_float(cn_bytes text, float *out);
bool cn_text_to_decimal(cn_bytes text, int precision, int scale, cn_int128 *out);
/* A number of any size or precision, counted in units of 10^-scale. */
typedef struct {
    cn_int128 floor; /* held to within 10^38 of zero, which no column's value reaches */
    bool exact;
} cn_scaled;
bool cn_text_to_scaled(cn_bytes text, int scale, cn_scaled *out);
/* YYYY-MM-DD; a year with a sign may have more digits. */
bool cn_text_to_date(cn_bytes text, int32_t *out_days);
/* HH:MM[:SS[.fraction]]. */
bool cn_text_to_time(cn_bytes text, int64_t *out_nanos);

typedef struct {
    int64_t seconds; /* since 1970, with any offset already taken off */
    int32_t nanos;   /* 0 to 999999999 */
    bool has_offset;
} cn_instant;
/* A date; then optionally "T" or a space and a time; then optionally "Z", " UTC" or an offset. */
bool cn_text_to_instant(cn_bytes text, cn_instant *out);

/* Any scalar type. Strings and binaries borrow the text as it is, after a check of length and encoding.
 * Fails with CENOTE_INVALID and a message that quotes the text and names the type and the cause. */
CN_CHECKED cenote_status cn_value_parse(const cn_type *type, cn_bytes text, cn_value *out, cenote_error *err);

/* Appends a non-null scalar as JSON Lines output spells it, without quotes or escapes: shortest floats, decimals
 * at full scale, hex for binaries, ISO dates and times with no trailing zeros, and "Z" for instants. */
void cn_value_format(const cn_type *type, const cn_value *value, cn_buffer *out);
/* The same for single types. Each writes at most CN_SCALAR_TEXT_BYTES, with no NUL, and returns how many. */
#define CN_SCALAR_TEXT_BYTES 48
size_t cn_int_to_text(int64_t value, char *out);
size_t cn_decimal_to_text(cn_int128 unscaled, int scale, char *out);
size_t cn_real_to_text(double value, bool is_float, char *out);
size_t cn_date_to_text(int64_t days, char *out);
size_t cn_time_to_text(int64_t nanos, char *out);
size_t cn_timestamp_to_text(int64_t ticks, int64_t ticks_per_second, char *out);
/* Appends what Java's Float.toString or Double.toString gives. */
void cn_format_java_real(double value, bool is_float, cn_buffer *out);

/* For messages: the start of any bytes as printable UTF-8. Use it as `cn_text_excerpt(text).text`. */
typedef struct {
    char text[96];
} cn_excerpt;
cn_excerpt cn_text_excerpt(cn_bytes text);
/* Whether a string or binary is within its type's length, which for strings counts code points. */
bool cn_bytes_fit(const cn_type *type, cn_bytes bytes);

typedef struct {
    int32_t year, month, day;
} cn_date;
cn_date cn_date_from_days(int64_t days);
int64_t cn_date_to_days(cn_date date);

static inline int64_t cn_floor_div(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }
static inline int64_t cn_floor_mod(int64_t value, int64_t divisor) {
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}
/* For exponents from 0 to 38. */
cn_int128 cn_power_of_ten(int exponent);

#endif
