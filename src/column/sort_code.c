/* sort_code.c: reads digits a column at a time and packs their varying bits into codes. */
#include "column/sort_code.h"

#include "base/cursor.h"
#include "column/value.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define SIGN_BIT (UINT64_C(1) << 63)
/* A digit of a string is seven bytes, then how many of them are real, or TEXT_GOES_ON if more follow. */
#define TEXT_DIGIT_BYTES 7
#define TEXT_GOES_ON 8

typedef enum { NULL_FLAG, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, NARROW_DECIMAL, WIDE_HIGH, WIDE_LOW, TEXT } form;

typedef struct {
    const cn_batch *batches;
    const cn_coded_row *rows;
    size_t count, column, text_offset;
} digit_source;

static CN_ALWAYS_INLINE uint64_t text_digit(const cn_column *column, size_t row, size_t offset) {
    cn_bytes text = cn_column_bytes_at(column, row);
    if (text.size <= offset) return 0;
    size_t left = text.size - offset, real = CN_MIN(left, TEXT_DIGIT_BYTES);
    return (cn_load_be64(text.data + offset) & ~(UINT64_MAX >> (8 * real))) | CN_MIN(left, TEXT_GOES_ON);
}

static CN_ALWAYS_INLINE uint64_t digit_at(form kind, const cn_column *column, size_t row, size_t text_offset) {
    const void *values = column->values;
    switch (kind) {
    case NULL_FLAG: return 1;
    case INT8: return (uint64_t)((const int8_t *)values)[row] ^ SIGN_BIT;
    case INT16: return (uint64_t)((const int16_t *)values)[row] ^ SIGN_BIT;
    case INT32: return (uint64_t)((const int32_t *)values)[row] ^ SIGN_BIT;
    case INT64: return ((const uint64_t *)values)[row] ^ SIGN_BIT;
    case FLOAT32: return (uint64_t)cn_double_order(((const float *)values)[row]) ^ SIGN_BIT;
    case FLOAT64: return (uint64_t)cn_double_order(((const double *)values)[row]) ^ SIGN_BIT;
    case NARROW_DECIMAL: return ((const uint64_t *)values)[row * 2] ^ SIGN_BIT;
    case WIDE_HIGH: return ((const uint64_t *)values)[row * 2 + 1] ^ SIGN_BIT;
    case WIDE_LOW: return ((const uint64_t *)values)[row * 2];
    case TEXT: return text_digit(column, row, text_offset);
    }
    return 0;
}

/* A null's digits are those of zero, which keeps the range of most columns narrow. */
static CN_ALWAYS_INLINE void read_as(form kind, digit_source from, uint64_t *restrict digits) {
    uint64_t null_digit = kind == NULL_FLAG || kind >= WIDE_LOW ? 0 : SIGN_BIT;
    for (size_t i = 0; i < from.count;) {
        uint32_t source = from.rows[i].ref.source;
        const cn_column column = from.batches[source].children[from.column];
        for (; i < from.count && from.rows[i].ref.source == source; i++) {
            size_t row = from.rows[i].ref.row;
            digits[i] = cn_column_is_null(&column, row) ? null_digit : digit_at(kind, &column, row, from.text_offset);
        }
    }
}

static void read_digits(form kind, digit_source from, uint64_t *digits) {
    switch (kind) {
    case NULL_FLAG: read_as(NULL_FLAG, from, digits); break;
    case INT8: read_as(INT8, from, digits); break;
    case INT16: read_as(INT16, from, digits); break;
    case INT32: read_as(INT32, from, digits); break;
    case INT64: read_as(INT64, from, digits); break;
    case FLOAT32: read_as(FLOAT32, from, digits); break;
    case FLOAT64: read_as(FLOAT64, from, digits); break;
    case NARROW_DECIMAL: read_as(NARROW_DECIMAL, from, digits); break;
    case WIDE_HIGH: read_as(WIDE_HIGH, from, digits); break;
    case WIDE_LOW: read_as(WIDE_LOW, from, digits); break;
    case TEXT: read_as(TEXT, from, digits); break;
    }
}

static form form_of(const cn_type *type, size_t digit) {
    if (digit == 0) return NULL_FLAG;
    if (cn_type_is_float(type)) return type->id == CN_TYPE_FLOAT ? FLOAT32 : FLOAT64;
    switch (cn_type_width(type)) {
    case 0: return TEXT;
    case 1: return INT8;
    case 2: return INT16;
    case 4: return INT32;
    case 8: return INT64;
    default: return type->precision <= 18 ? NARROW_DECIMAL : digit == 1 ? WIDE_HIGH : WIDE_LOW;
    }
}

/* What sets the digits apart: after `base` is taken off, only the bits of `mask`. */
typedef struct {
    uint64_t base, mask;
    bool text_goes_on;
} spread;

static spread spread_of(form kind, const uint64_t *digits, size_t count) {
    uint64_t least = UINT64_MAX, most = 0, any = 0, all = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        least = CN_MIN(least, digits[i]);
        most = CN_MAX(most, digits[i]);
        any |= digits[i];
        all &= digits[i];
    }
    spread varying = {0, any ^ all, kind == TEXT && (any & TEXT_GOES_ON)};
    uint64_t range_mask = most == least ? 0 : UINT64_MAX >> __builtin_clzll(most - least);
    if (__builtin_popcountll(range_mask) >= __builtin_popcountll(varying.mask)) return varying;
    return (spread){least, range_mask, varying.text_goes_on};
}

/* The mask's bits must be adjacent. */
static void append_scalar(cn_coded_row *rows, const uint64_t *digits, size_t count, spread by) {
    int bits = __builtin_popcountll(by.mask), lowest = __builtin_ctzll(by.mask);
    for (size_t i = 0; i < count; i++)
        rows[i].code = rows[i].code << (bits - 1) << 1 | ((digits[i] - by.base) & by.mask) >> lowest;
}

#if defined(__x86_64__)
CN_AVX2 static void append_bmi2(cn_coded_row *rows, const uint64_t *digits, size_t count, spread by) {
    int bits = __builtin_popcountll(by.mask);
    for (size_t i = 0; i < count; i++)
        rows[i].code = rows[i].code << (bits - 1) << 1 | _pext_u64(digits[i] - by.base, by.mask);
}
#else
#define append_bmi2 append_scalar
#endif

static bool has_nulls(const cn_batch *batches, size_t batch_count, size_t column) {
    for (size_t i = 0; i < batch_count; i++)
        if (batches[i].children[column].null_count) return true;
    return false;
}

unsigned cn_code_rows(const cenote_context *context, const cn_ordering *ordering, const cn_batch *batches,
                      size_t batch_count, cn_coded_row *rows, size_t count, uint64_t *digits,
                      cn_key_position *position) {
    int used_bits = 0;
    for (size_t i = 0; i < count; i++) rows[i].code = 0;
    while (position->column < ordering->count) {
        size_t column = ordering->indexes[position->column];
        if (position->digit == 0 && batch_count < count && !has_nulls(batches, batch_count, column)) position->digit++;
        form kind = form_of(ordering->row->fields[column].type, position->digit);
        size_t text_offset = kind == TEXT ? (position->digit - 1) * TEXT_DIGIT_BYTES : 0;
        read_digits(kind, (digit_source){batches, rows, count, column, text_offset}, digits);

        spread by = spread_of(kind, digits, count);
        if (by.mask && !context->simd)
            by.mask = UINT64_MAX >> __builtin_clzll(by.mask) & UINT64_MAX << __builtin_ctzll(by.mask);
        bool fits = used_bits + __builtin_popcountll(by.mask) <= 64;
        while (used_bits + __builtin_popcountll(by.mask) > 64) by.mask &= by.mask - 1;
        if (by.mask) (context->simd ? append_bmi2 : append_scalar)(rows, digits, count, by);
        used_bits += __builtin_popcountll(by.mask);
        if (!fits) break;
        if (kind == NULL_FLAG || kind == WIDE_HIGH || by.text_goes_on)
            position->digit++;
        else
            *position = (cn_key_position){position->column + 1, 0};
    }
    return (unsigned)used_bits;
}
