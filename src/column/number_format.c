/* number_format.c: writes integers, decimals and floats as text.
 * I1. A float gets the fewest digits that read back as itself, and of those the nearest. */
#include "column/value_text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    int exponent;
} short_decimal;

static size_t digit_count(uint64_t value) {
    int at_least = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */
    return (size_t)at_least + ((value | 1) >= (uint64_t)cn_power_of_ten(at_least));
}

/* Exactly `count` digits, with zeros in front. */
static void write_digits(uint64_t value, size_t count, char *out) {
    for (; count >= 2; count -= 2, value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        out[count - 1] = (char)('0' + pair % 10);
        out[count - 2] = (char)('0' + pair / 10);
    }
    if (count) out[0] = (char)('0' + value);
}

static size_t write_unsigned(uint64_t value, char *out) {
    size_t count = digit_count(value);
    write_digits(value, count, out);
    return count;
}

size_t cn_int_to_text(int64_t value, char *out) {
    out[0] = '-';
    return value < 0 ? 1 + write_unsigned(0 - (uint64_t)value, out + 1) : write_unsigned((uint64_t)value, out);
}

/* Writes `count` digits, the last `places` of them (at least one) after a point. */
static size_t write_fraction(const char *digits, size_t count, size_t places, char *out) {
    char *at = out;
    size_t next = 0;
    if (count <= places) *at++ = '0';
    while (next + places < count) *at++ = digits[next++];
    *at++ = '.';
    for (size_t i = count; i < places; i++) *at++ = '0';
    while (next < count) *at++ = digits[next++];
    return (size_t)(at - out);
}

size_t cn_decimal_to_text(cn_int128 unscaled, int scale, char *out) {
    size_t sign = unscaled < 0;
    out[0] = '-';
    cn_uint128 size = sign ? 0 - (cn_uint128)unscaled : (cn_uint128)unscaled;
    char spare[CN_SCALAR_TEXT_BYTES], *digits = scale ? spare : out + sign;
    size_t count;
    if (size <= UINT64_MAX) {
        count = write_unsigned((uint64_t)size, digits);
    } else {
        cn_uint128 unit = (cn_uint128)cn_power_of_ten(19);
        count = write_unsigned((uint64_t)(size / unit), digits);
        write_digits((uint64_t)(size % unit), 19, digits + count);
        count += 19;
    }
    return sign + (scale ? write_fraction(digits, count, (size_t)scale, out + sign) : count);
}

/* count * 2^twos * 10^tens rounded down, where the caller knows that 128 bits suffice. */
static uint64_t rescale(uint64_t count, int twos, int tens, bool *exact) {
    if (tens < 0) {
        cn_uint128 whole = (cn_uint128)count << twos, unit = (cn_uint128)cn_power_of_ten(-tens);
        *exact = whole % unit == 0;
        return (uint64_t)(whole / unit);
    }
    cn_uint128 product = count * (cn_uint128)(cn_power_of_ten(tens) >> tens);
    int shift = twos + tens;
    *exact = shift >= 0 || product << (128 + shift) == 0;
    return (uint64_t)(shift >= 0 ? product << shift : product >> -shift);
}

/* Drops `places` digits from the range (below, high] if it still holds a number afterwards. */
static CN_ALWAYS_INLINE int drop_digits(uint64_t *below, uint64_t *high, uint64_t unit, int places) {
    if (*high / unit == *below / unit) return 0;
    *high /= unit;
    *below /= unit;
    return places;
}

/* For mantissa * 2^twos, a normal float with `bits` bits of mantissa. It scales the range of numbers that round to
 * it until that is hundreds of units wide, then drops digits, many at a time so that short decimals are quick.
 * False if the scaling needs more than 128 bits. */
static bool shortest_in_words(uint64_t mantissa, int twos, int bits, short_decimal *out) {
    int tens = 2 - (int)cn_floor_div((int64_t)twos * 78913, 1 << 18); /* 78913 / 2^18 is log10(2) */
    if (tens > (bits == DBL_MANT_DIG ? 31 : 38) || twos + bits > 127) return false;
    bool even = mantissa % 2 == 0, power_of_two = mantissa == UINT64_C(1) << (bits - 1);
    bool low_exact, high_exact, exact;
    uint64_t below = rescale(4 * mantissa - (power_of_two ? 1 : 2), twos - 2, tens, &low_exact);
    uint64_t high = rescale(4 * mantissa + 2, twos - 2, tens, &high_exact);
    uint64_t middle = rescale(4 * mantissa, twos - 2, tens, &exact);
    below -= low_exact && even; /* a tie reads as the even mantissa */
    high -= high_exact && !even;

    int dropped = drop_digits(&below, &high, 10000000000000000, 16);
    dropped += drop_digits(&below, &high, 100000000, 8);
    dropped += drop_digits(&below, &high, 10000, 4);
    dropped += drop_digits(&below, &high, 100, 2);
    dropped += drop_digits(&below, &high, 10, 1);
    *out = (short_decimal){high, dropped - tens};
    if (high == below + 1) return true;
    uint64_t unit = (uint64_t)cn_power_of_ten(dropped), nearest = middle / unit, rest = middle % unit;
    nearest += rest > unit / 2 || (rest == unit / 2 && (!exact || nearest % 2));
    out->digits = CN_MIN(CN_MAX(nearest, below + 1), high);
    return true;
}

static bool reads_back(short_decimal decimal, double value, bool is_float) {
    char text[CN_SCALAR_TEXT_BYTES];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return (is_float ? strtof(text, NULL) : strtod(text, NULL)) == value;
}

/* For the very large and the very small: asks the C library for ever more digits. */
static short_decimal shortest_by_trial(double value, bool is_float, int count) {
    short_decimal decimal;
    for (;; count++) {
        char text[CN_SCALAR_TEXT_BYTES], *at = text;
        (void)snprintf(text, sizeof text, "%.*e", count - 1, value);
        decimal.digits = 0;
        for (; *at != 'e'; at++)
            if (*at >= '0' && *at <= '9') decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
        decimal.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
        if (count == DBL_DECIMAL_DIG || reads_back(decimal, value, is_float)) break;
        decimal.digits++; /* a power of two has more room above than below */
        if (reads_back(decimal, value, is_float)) break;
    }
    for (; decimal.digits % 10 == 0; decimal.digits /= 10) decimal.exponent++;
    return decimal;
}

/* `value` is finite and not negative. `least_digits` matters only for the smallest subnormals. */
static short_decimal shortest(double value, bool is_float, int least_digits) {
    if (value == 0) return (short_decimal){0, 0};
    if (value < (is_float ? FLT_MIN : DBL_MIN)) return shortest_by_trial(value, is_float, least_digits);
    uint64_t raw, leading_one = UINT64_C(1) << 52;
    memcpy(&raw, &value, sizeof raw);
    int bits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG, unused = DBL_MANT_DIG - bits;
    short_decimal decimal;
    if (shortest_in_words((raw % leading_one + leading_one) >> unused, (int)(raw >> 52) - 1075 + unused, bits,
                          &decimal))
        return decimal;
    return shortest_by_trial(value, is_float, is_float ? FLT_DIG : DBL_DIG);
}

static size_t write_plain(const char *digits, size_t count, int exponent, char *out) {
    if (exponent < 0) return write_fraction(digits, count, (size_t)-exponent, out);
    size_t size = count + (size_t)exponent;
    memcpy(out, digits, count);
    memset(out + count, '0', (size_t)exponent + 2);
    out[size] = '.';
    return size + 2;
}

static size_t write_scientific(const char *digits, size_t count, int magnitude, bool java, char *out) {
    size_t size = 1;
    out[0] = digits[0];
    if (count > 1 || java) size = write_plain(digits, count, 1 - (int)count, out);
    out[size++] = java ? 'E' : 'e';
    if (!java && magnitude > 0) out[size++] = '+';
    return size + cn_int_to_text(magnitude, out + size);
}

static size_t write_real(double value, bool is_float, bool java, char *out) {
    if (is_float) value = (float)value;
    if (!isfinite(value)) {
        cn_bytes name = cn_bytes_of(isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        memcpy(out, name.data, name.size);
        return name.size;
    }
    size_t sign = signbit(value) != 0;
    out[0] = '-';
    short_decimal decimal = shortest(sign ? -value : value, is_float, java ? 2 : 1);
    char digits[24] = {0};
    size_t count = write_unsigned(decimal.digits, digits);
    int magnitude = decimal.exponent + (int)count - 1;
    bool plain = java ? magnitude >= -3 && magnitude < 7 : magnitude >= -5 && magnitude < 16;
    return sign + (plain ? write_plain(digits, count, decimal.exponent, out + sign)
                         : write_scientific(digits, count, magnitude, java, out + sign));
}

size_t cn_real_to_text(double value, bool is_float, char *out) { return write_real(value, is_float, false, out); }

void cn_format_java_real(double value, bool is_float, cn_buffer *out) {
    char text[CN_SCALAR_TEXT_BYTES];
    cn_buffer_append(out, text, write_real(value, is_float, true, text));
}
