/* numbers.c: sum and product, with Java's arithmetic. Integers that overflow their column are an error, floats round at
 * their own width, and a decimal that outgrows its precision becomes null. */
#include "merge/fold/fold.h"

#include "column/type_text.h"
#include "column/value_text.h"

/* Java adds decimals of up to this precision as 64-bit integers, without looking at the precision. */
#define COMPACT_PRECISION 18
/* Files hold decimals of up to this precision in 32 bits. */
#define INT32_PRECISION 9

/* Only the member that suits the type is used. */
typedef struct {
    int64_t integer;
    double real;
    cn_int128 decimal;
    bool present;
} number;

typedef enum { EXACT, OVERFLOWS, DIVIDES_BY_ZERO, NEVER_ENDS } outcome;
typedef enum { ADD, SUBTRACT, MULTIPLY, DIVIDE } operation;

static CN_ALWAYS_INLINE number load(cn_type_id id, const cn_column *values, size_t row) {
    number value = {.present = !cn_column_is_null(values, row)};
    switch (id) {
    case CN_TYPE_TINYINT: value.integer = (int64_t)((const int8_t *)values->values)[row]; break;
    case CN_TYPE_SMALLINT: value.integer = ((const int16_t *)values->values)[row]; break;
    case CN_TYPE_INT: value.integer = ((const int32_t *)values->values)[row]; break;
    case CN_TYPE_BIGINT: value.integer = ((const int64_t *)values->values)[row]; break;
    case CN_TYPE_FLOAT: value.real = ((const float *)values->values)[row]; break;
    case CN_TYPE_DOUBLE: value.real = ((const double *)values->values)[row]; break;
    default: value.decimal = ((const cn_int128 *)values->values)[row]; break;
    }
    return value;
}

static CN_ALWAYS_INLINE void store(cn_type_id id, number value, void *values, size_t row) {
    switch (id) {
    case CN_TYPE_TINYINT: ((int8_t *)values)[row] = (int8_t)value.integer; break;
    case CN_TYPE_SMALLINT: ((int16_t *)values)[row] = (int16_t)value.integer; break;
    case CN_TYPE_INT: ((int32_t *)values)[row] = (int32_t)value.integer; break;
    case CN_TYPE_BIGINT: ((int64_t *)values)[row] = value.integer; break;
    case CN_TYPE_FLOAT: ((float *)values)[row] = (float)value.real; break;
    case CN_TYPE_DOUBLE: ((double *)values)[row] = value.real; break;
    default: ((cn_int128 *)values)[row] = value.decimal; break;
    }
}

static CN_ALWAYS_INLINE outcome apply_integer(cn_type_id id, operation op, int64_t *state, int64_t input) {
    bool overflows;
    switch (op) {
    case ADD: overflows = __builtin_add_overflow(*state, input, state); break;
    case SUBTRACT: overflows = __builtin_sub_overflow(*state, input, state); break;
    case MULTIPLY: overflows = __builtin_mul_overflow(*state, input, state); break;
    default:
        if (input == 0) return DIVIDES_BY_ZERO;
        overflows = *state == INT64_MIN && input == -1;
        if (!overflows) *state /= input;
    }
    int64_t most = id == CN_TYPE_TINYINT ? INT8_MAX : id == CN_TYPE_SMALLINT ? INT16_MAX : INT32_MAX;
    return overflows || (id != CN_TYPE_BIGINT && (*state > most || *state < -most - 1)) ? OVERFLOWS : EXACT;
}

/* A double holds any one operation on floats closely enough for the second rounding to change nothing. */
static CN_ALWAYS_INLINE double apply_real(cn_type_id id, operation op, double a, double b) {
    double result = op == ADD ? a + b : op == SUBTRACT ? a - b : op == MULTIPLY ? a * b : a / b;
    return id == CN_TYPE_FLOAT ? (float)result : result;
}

static cn_uint128 magnitude(cn_int128 value) { return value < 0 ? 0 - (cn_uint128)value : (cn_uint128)value; }

/* a * b / divisor, rounded half up, or `limit` if it is not below that. The product may not fit 128 bits. */
static cn_uint128 scaled_product(cn_uint128 a, cn_uint128 b, cn_uint128 divisor, cn_uint128 limit) {
    cn_uint128 quotient, remainder, product;
    if (!__builtin_mul_overflow(a, b, &product)) {
        quotient = product / divisor;
        remainder = product % divisor;
    } else {
        cn_uint128 whole = a / divisor, part = a % divisor;
        quotient = remainder = 0;
        for (int bit = 127; bit >= 0 && quotient < limit; bit--) {
            remainder *= 2;
            quotient = quotient * 2 + (remainder >= divisor);
            remainder -= remainder >= divisor ? divisor : 0;
            if (!(b >> bit & 1) || quotient >= limit) continue;
            remainder += part;
            quotient += whole + (remainder >= divisor);
            remainder -= remainder >= divisor ? divisor : 0;
        }
    }
    return quotient >= limit ? limit : quotient + (remainder >= divisor - remainder);
}

/* Whether a / b can be written in finitely many decimal digits. */
static bool terminates(cn_uint128 a, cn_uint128 b) {
    while (b % 2 == 0) b /= 2;
    while (b % 5 == 0) b /= 5;
    return a % b == 0;
}

static outcome scale_decimal(const cn_type *type, cn_int128 limit, operation op, number *state, cn_int128 input) {
    cn_uint128 a = magnitude(state->decimal), b = magnitude(input), unit = (cn_uint128)cn_power_of_ten(type->scale);
    if (op == DIVIDE && b == 0) return DIVIDES_BY_ZERO;
    if (op == DIVIDE && !terminates(a, b)) return NEVER_ENDS;
    cn_uint128 result = scaled_product(a, op == DIVIDE ? unit : b, op == DIVIDE ? b : unit, (cn_uint128)limit);
    state->present = result < (cn_uint128)limit;
    state->decimal = (state->decimal < 0) != (input < 0) ? -(cn_int128)result : (cn_int128)result;
    return EXACT;
}

static CN_ALWAYS_INLINE outcome apply_decimal(const cn_type *type, cn_int128 limit, operation op, number *state,
                                              cn_int128 input) {
    if (op == MULTIPLY || op == DIVIDE) return scale_decimal(type, limit, op, state, input);
    cn_int128 *sum = &state->decimal;
    bool wraps = op == ADD ? __builtin_add_overflow(*sum, input, sum) : __builtin_sub_overflow(*sum, input, sum);
    if (type->precision <= INT32_PRECISION) return wraps || *sum != (int32_t)*sum ? OVERFLOWS : EXACT;
    state->present =
        !wraps && (type->precision <= COMPACT_PRECISION ? *sum == (int64_t)*sum : *sum > -limit && *sum < limit);
    return EXACT;
}

static CN_ALWAYS_INLINE outcome apply(const cn_type *type, cn_type_id id, cn_int128 limit, operation op, number *state,
                                      number input) {
    if (id == CN_TYPE_DECIMAL) return apply_decimal(type, limit, op, state, input.decimal);
    if (id != CN_TYPE_FLOAT && id != CN_TYPE_DOUBLE) return apply_integer(id, op, &state->integer, input.integer);
    state->real = apply_real(id, op, state->real, input.real);
    return EXACT;
}

/* Subtracting from it negates, a float's zero included. */
#define NEGATIVE_ZERO ((number){.real = -0.0, .present = true})

static CN_ALWAYS_INLINE outcome fold_as(cn_fold fold, cn_type_id id, bool product, cn_column values, void *out,
                                        uint8_t *present) {
    cn_int128 limit = id == CN_TYPE_DECIMAL ? cn_power_of_ten(fold.type->precision) : 0;
    number state = {0};
    for (size_t record = 0, key = 0, count = fold.plan->count; record < count; record++) {
        uint8_t step = cn_fold_step(&fold, record);
        number input = load(id, &values, record);
        outcome result = EXACT;
        if ((step & CN_STEP_LOAD) || ((step & CN_STEP_ADD) && !state.present))
            state = input;
        else if ((step & CN_STEP_ADD) && input.present)
            result = apply(fold.type, id, limit, product ? MULTIPLY : ADD, &state, input);
        if (CN_UNLIKELY(step & CN_STEP_RETRACT) && input.present && (state.present || !product)) {
            if (!state.present) state = NEGATIVE_ZERO;
            result = apply(fold.type, id, limit, product ? DIVIDE : SUBTRACT, &state, input);
        }
        if (CN_UNLIKELY(result != EXACT)) return result;
        store(id, state, out, key);
        present[key] = state.present;
        key += step / CN_STEP_LAST;
        state.present &= !(step & CN_STEP_LAST);
    }
    return EXACT;
}

static CN_ALWAYS_INLINE outcome fold_by_type(const cn_fold *fold, bool product, const cn_column *values, void *out,
                                             uint8_t *present) {
    switch (fold->type->id) {
    case CN_TYPE_TINYINT: return fold_as(*fold, CN_TYPE_TINYINT, product, *values, out, present);
    case CN_TYPE_SMALLINT: return fold_as(*fold, CN_TYPE_SMALLINT, product, *values, out, present);
    case CN_TYPE_INT: return fold_as(*fold, CN_TYPE_INT, product, *values, out, present);
    case CN_TYPE_BIGINT: return fold_as(*fold, CN_TYPE_BIGINT, product, *values, out, present);
    case CN_TYPE_FLOAT: return fold_as(*fold, CN_TYPE_FLOAT, product, *values, out, present);
    case CN_TYPE_DOUBLE: return fold_as(*fold, CN_TYPE_DOUBLE, product, *values, out, present);
    default: return fold_as(*fold, CN_TYPE_DECIMAL, product, *values, out, present);
    }
}

cenote_status cn_fold_numbers(const cn_fold *fold, const cn_column *values, cn_column *out, cenote_error *err) {
    static const char *const faults[] = {[OVERFLOWS] = "overflows",
                                         [DIVIDES_BY_ZERO] = "would divide by zero in",
                                         [NEVER_ENDS] = "has a quotient without an end in"};
    CN_AUTO(cn_column) results = {0};
    CN_AUTO(cn_block_ref) present = NULL;
    CN_TRY(cn_column_new_fixed(fold->context, values->width, fold->plan->key_count, &results, err));
    CN_TRY(cn_block_new(fold->context, results.length, &present, err));
    outcome result = fold->rule->function == CN_FOLD_PRODUCT
                         ? fold_by_type(fold, true, values, results.values, present->data)
                         : fold_by_type(fold, false, values, results.values, present->data);
    if (result != EXACT)
        return cn_fail(err, CENOTE_INVALID, "the %s %s %s", fold->rule->name, faults[result],
                       cn_type_name(fold->type).text);
    CN_TRY(cn_fold_set_nulls(fold->context, present->data, &results, err));
    *out = CN_MOVE(results);
    return CENOTE_OK;
}
