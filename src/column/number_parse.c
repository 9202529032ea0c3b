/* number_parse.c: reads integers, decimals and floats from text.
 * I1. A float is rounded once, from the exact value of all the digits.
 * I2. The C library never sees a decimal point, so the locale does not matter. */
#include "column/value_text.h"

#include "column/ascii.h"

#include <math.h>

#define WORD_DIGITS 19                       /* as many as always fit in 64 bits */
#define EXPONENT_LIMIT INT64_C(100000000000) /* far beyond the length of any text */
#define DECISIVE_DIGITS 800                  /* no point halfway between two doubles has more */

/* The number `digits` * 10^exponent. */
typedef struct {
    const uint8_t *digits; /* from the first that is not zero; a point may be among them */
    int64_t digit_count, exponent;
    uint64_t word; /* the digits, if there are at most WORD_DIGITS */
    bool negative;
} numeral;

cn_int128 cn_power_of_ten(int exponent) {
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000,
                                      100000000000000000,
                                      1000000000000000000,
                                      10000000000000000000u};
    return exponent <= 19 ? (cn_int128)powers[exponent] : (cn_int128)powers[19] * powers[exponent - 19];
}

static CN_ALWAYS_INLINE const uint8_t *scan_sign(const uint8_t *at, bool *negative) {
    *negative = *at == '-';
    return at + (*at == '-' || *at == '+');
}

static CN_ALWAYS_INLINE const uint8_t *scan_digits(const uint8_t *at, const uint8_t *end, uint64_t *word) {
    uint64_t value = *word;
    for (; at < end && cn_is_digit(*at); at++) value = value * 10 + (uint64_t)(*at - '0');
    *word = value;
    return at;
}

static bool scan_exponent(const uint8_t *at, const uint8_t *end, int64_t *exponent) {
    bool negative;
    if (cn_to_upper(*at++) != 'E' || at == end) return false;
    at = scan_sign(at, &negative);
    if (at == end) return false;
    int64_t value = 0;
    for (; at < end; at++) {
        if (!cn_is_digit(*at)) return false;
        if (value < EXPONENT_LIMIT) value = value * 10 + (*at - '0');
    }
    *exponent += negative ? -value : value;
    return true;
}

static CN_ALWAYS_INLINE bool scan_numeral(cn_bytes text, numeral *out) {
    if (text.size == 0) return false;
    numeral n = {0};
    const uint8_t *end = text.data + text.size;
    n.digits = scan_sign(text.data, &n.negative);
    const uint8_t *at = scan_digits(n.digits, end, &n.word);
    n.digit_count = at - n.digits;
    if (at < end && *at == '.') {
        const uint8_t *fraction = at + 1;
        at = scan_digits(fraction, end, &n.word);
        n.exponent = fraction - at;
        n.digit_count -= n.exponent;
    }
    if (n.digit_count == 0 || (at < end && !scan_exponent(at, end, &n.exponent))) return false;
    for (; n.digit_count && (*n.digits == '0' || *n.digits == '.'); n.digits++) n.digit_count -= *n.digits == '0';
    *out = n;
    return true;
}

static int next_digit(const uint8_t **at) {
    *at += **at == '.';
    return *(*at)++ - '0';
}

bool cn_text_to_int(cn_bytes text, int64_t *out) {
    if (text.size == 0) return false;
    bool negative;
    uint64_t word = 0;
    const uint8_t *end = text.data + text.size, *at = scan_sign(text.data, &negative);
    if (at == end || scan_digits(at, end, &word) != end) return false;
    for (; end - at > WORD_DIGITS; at++)
        if (*at != '0') return false;
    if (word > (uint64_t)INT64_MAX + negative) return false;
    *out = (int64_t)(negative ? 0 - word : word);
    return true;
}

static cn_scaled scale_digit_by_digit(const numeral *n, int64_t shift) {
    int64_t whole_digits = n->digit_count + shift;
    if (whole_digits > 38) return (cn_scaled){n->negative ? -cn_power_of_ten(38) : cn_power_of_ten(38), false};
    cn_scaled result = {0, true};
    const uint8_t *at = n->digits;
    for (int64_t i = 0; i < n->digit_count; i++) {
        int digit = next_digit(&at);
        if (i < whole_digits)
            result.floor = result.floor * 10 + digit;
        else if (digit)
            result.exact = false;
    }
    if (shift > 0) result.floor *= cn_power_of_ten((int)shift);
    if (n->negative) result.floor = -result.floor - !result.exact;
    return result;
}

bool cn_text_to_scaled(cn_bytes text, int scale, cn_scaled *out) {
    numeral n;
    if (!scan_numeral(text, &n)) return false;
    int64_t shift = n.digit_count ? n.exponent + scale : 0;
    if (n.digit_count <= WORD_DIGITS && shift >= 0 && shift <= WORD_DIGITS) {
        cn_int128 size = (cn_int128)n.word * (uint64_t)cn_power_of_ten((int)shift);
        *out = (cn_scaled){n.negative ? -size : size, true};
    } else {
        *out = scale_digit_by_digit(&n, shift);
    }
    return true;
}

bool cn_text_to_decimal(cn_bytes text, int precision, int scale, cn_int128 *out) {
    cn_scaled scaled;
    cn_int128 limit = cn_power_of_ten(precision);
    if (!cn_text_to_scaled(text, scale, &scaled) || !scaled.exact || scaled.floor >= limit || scaled.floor <= -limit)
        return false;
    *out = scaled.floor;
    return true;
}

static double round_by_library(const numeral *n, bool is_float) {
    char text[DECISIVE_DIGITS + 2 + CN_SCALAR_TEXT_BYTES];
    const uint8_t *at = n->digits;
    int64_t kept = 0;
    for (int64_t i = 0; i < n->digit_count && kept <= DECISIVE_DIGITS; i++) {
        int digit = next_digit(&at);
        if (i < DECISIVE_DIGITS || digit) text[kept++] = (char)('0' + digit); /* one digit stands for the tail */
    }
    text[kept] = 'e';
    char *exponent = text + kept + 1;
    exponent[cn_int_to_text(n->exponent + n->digit_count - kept, exponent)] = '\0';
    return is_float ? strtof(text, NULL) : strtod(text, NULL);
}

/* word / 10^places, for up to 27 places: 5^27 fits in a word, and the twos are only an exponent. The quotient has
 * over 60 bits and its lowest records any remainder, so converting it rounds as the exact value would. */
static double round_quotient(uint64_t word, int places, bool is_float) {
    uint64_t divisor = (uint64_t)(cn_power_of_ten(places) >> places);
    int word_shift = __builtin_clzll(word), divisor_shift = __builtin_clzll(divisor);
    cn_uint128 dividend = (cn_uint128)(word << word_shift) << 62;
    divisor <<= divisor_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    int64_t marked = (int64_t)(quotient | ((cn_uint128)quotient * divisor != dividend));
    uint64_t scale_bits = (uint64_t)(1023 + divisor_shift - word_shift - 62 - places) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (is_float ? (double)(float)marked : (double)marked) * scale;
}

static CN_ALWAYS_INLINE double round_numeral(const numeral *n, bool is_float) {
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                          1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (n->digit_count == 0) return 0;
    if (n->digit_count > WORD_DIGITS || n->exponent < -27 || n->exponent > WORD_DIGITS)
        return round_by_library(n, is_float);
    int places = (int)-n->exponent;
    if (places < 0) {
        cn_uint128 whole = (cn_uint128)n->word * (uint64_t)cn_power_of_ten(-places);
        return is_float ? (double)(float)whole : (double)whole;
    }
    /* Both operands are exact, so the division is the only rounding. */
    if (is_float && n->word <= 1 << 24 && places <= 10) return (float)n->word / (float)exact_powers[places];
    if (!is_float && n->word <= UINT64_C(1) << 53 && places <= 22) return (double)n->word / exact_powers[places];
    return round_quotient(n->word, places, is_float);
}

static bool parse_named_real(cn_bytes text, double *out) {
    if (text.size < 3) return false;
    bool negative;
    const uint8_t *start = scan_sign(text.data, &negative);
    cn_bytes name = {start, text.size - (size_t)(start - text.data)};
    bool is_nan = cn_equal_ignoring_case(name, "nan");
    if (!is_nan && !cn_equal_ignoring_case(name, "inf") && !cn_equal_ignoring_case(name, "infinity")) return false;
    *out = is_nan ? NAN : negative ? -INFINITY : INFINITY;
    return true;
}

static CN_ALWAYS_INLINE bool parse_real(cn_bytes text, bool is_float, double *out) {
    numeral n;
    if (!scan_numeral(text, &n)) return parse_named_real(text, out);
    double size = round_numeral(&n, is_float);
    if (isinf(size)) return false;
    *out = n.negative ? -size : size;
    return true;
}

bool cn_text_to_double(cn_bytes text, double *out) { return parse_real(text, false, out); }

bool cn_text_to_float(cn_bytes text, float *out) {
    double value;
    if (!parse_real(text, true, &value)) return false;
    *out = (float)value;
    return true;
}
