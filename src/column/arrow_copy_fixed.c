/* arrow_copy_fixed.c: copies foreign Arrow values of a fixed width, widening and checking them where need be. */
#include "column/arrow_plan.h"

#include "base/cursor.h"
#include "column/type_text.h"
#include "column/value_text.h"

#define MILLIS_PER_DAY 86400000

typedef struct {
    const struct ArrowArray *array;
    cn_arrow_rows rows;
    cn_column *out;
} fixed_copy;

static void unpack_bits(fixed_copy copy) {
    uint8_t *bytes = copy.out->values;
    for (size_t i = 0; i < copy.rows.count; i++)
        bytes[i] = !cn_column_is_null(copy.out, i) &&
                   cn_bit_get(copy.array->buffers[1], cn_arrow_slot(copy.array, copy.rows, i));
}

static void copy_plain(fixed_copy copy) {
    const uint8_t *from = copy.array->buffers[1];
    uint8_t *to = copy.out->values;
    size_t width = copy.out->width;
    if (!copy.rows.list) {
        memcpy(to, from + cn_arrow_slot(copy.array, copy.rows, 0) * width, copy.rows.count * width);
        return;
    }
    for (size_t i = 0; i < copy.rows.count; i++) {
        if (cn_column_is_null(copy.out, i))
            memset(to + i * width, 0, width);
        else
            memcpy(to + i * width, from + cn_arrow_slot(copy.array, copy.rows, i) * width, width);
    }
}

static uint32_t half_to_float_bits(uint32_t half) {
    uint32_t sign = half >> 15 << 31, exponent = half >> 10 & 31, fraction = half & 1023;
    if (exponent) return sign | (exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13;
    float subnormal = (float)fraction * 0x1p-24f;
    return sign | cn_load_le32(&subnormal);
}

/* False if the value needs more than 128 bits. */
static CN_ALWAYS_INLINE bool load_wide(size_t width, bool is_signed, const uint8_t *at, cn_int128 *out) {
    cn_uint128 bits = 0;
    memcpy(&bits, at, CN_MIN(width, 16));
    unsigned spare = is_signed && width < 16 ? 128 - 8 * (unsigned)width : 0;
    *out = (cn_int128)(bits << spare) >> spare;
    uint64_t sign = *out < 0 ? UINT64_MAX : 0;
    return width <= 16 || (cn_load_le64(at + 16) == sign && cn_load_le64(at + 24) == sign);
}

static void range_of(const cn_type *type, cn_int128 *least, cn_int128 *most) {
    *most = type->id == CN_TYPE_DECIMAL ? cn_power_of_ten(type->precision) - 1
                                        : INT64_MAX >> (64 - 8 * cn_type_width(type));
    *least = -*most - (type->id != CN_TYPE_DECIMAL);
    if (type->id != CN_TYPE_TIME && type->id != CN_TYPE_TIME_NANOS) return;
    *least = 0;
    *most = (cn_int128)MILLIS_PER_DAY * (type->id == CN_TYPE_TIME ? 1 : 1000000) - 1;
}

static cenote_status refuse(const cn_arrow_plan *plan, cn_int128 value, bool loaded, cenote_error *err) {
    char text[CN_SCALAR_TEXT_BYTES + 1] = "of 256 bits";
    if (loaded) text[cn_decimal_to_text(value, plan->tens ? 0 : plan->type->scale, text)] = '\0';
    return cn_fail(err, CENOTE_INVALID, "the Arrow value %s is not a valid %s", text, cn_type_name(plan->type).text);
}

static CN_ALWAYS_INLINE cenote_status convert(size_t width, const cn_arrow_plan *plan, fixed_copy copy,
                                              cenote_error *err) {
    cn_int128 least, most, factor = cn_power_of_ten(plan->tens);
    range_of(plan->type, &least, &most);
    least /= factor;
    most /= factor;
    const uint8_t *from = copy.array->buffers[1];
    cn_column out = *copy.out;
    cn_arrow_kind kind = plan->kind;
    for (size_t i = 0; i < out.length; i++) {
        cn_int128 value = 0;
        bool loaded =
            cn_column_is_null(&out, i) || load_wide(width, kind == CN_ARROW_SCALED || kind == CN_ARROW_DATE_MILLIS,
                                                    from + cn_arrow_slot(copy.array, copy.rows, i) * width, &value);
        if (width == 2 && kind == CN_ARROW_HALF_FLOAT) value = (int32_t)half_to_float_bits((uint32_t)value);
        if (width == 8 && kind == CN_ARROW_DATE_MILLIS) {
            if ((int64_t)value % MILLIS_PER_DAY) return refuse(plan, value, true, err);
            value = (int64_t)value / MILLIS_PER_DAY;
        }
        if (!loaded || value < least || value > most) return refuse(plan, value, loaded, err);
        value *= factor;
        memcpy((uint8_t *)out.values + i * out.width, &value,
               sizeof value); /* the next row or the padding takes any excess */
    }
    return CENOTE_OK;
}

cenote_status cn_arrow_copy_fixed(cenote_context *context, const cn_arrow_plan *plan, const struct ArrowArray *array,
                                  cn_arrow_rows rows, cn_column *out, cenote_error *err) {
    out->layout = CN_LAYOUT_FIXED;
    out->width = (uint32_t)cn_type_width(plan->type);
    CN_TRY(cn_block_new(context, out->width * out->length, &out->values_block, err));
    out->values = out->values_block->data;
    fixed_copy copy = {array, rows, out};
    if (plan->kind == CN_ARROW_BITS || plan->kind == CN_ARROW_PLAIN) {
        (plan->kind == CN_ARROW_BITS ? unpack_bits : copy_plain)(copy);
        return CENOTE_OK;
    }
    switch (plan->width) {
    case 1: return convert(1, plan, copy, err);
    case 2: return convert(2, plan, copy, err);
    case 4: return convert(4, plan, copy, err);
    case 8: return convert(8, plan, copy, err);
    case 16: return convert(16, plan, copy, err);
    default: return convert(32, plan, copy, err);
    }
}
