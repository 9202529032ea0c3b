/* leaf.c: maps a primitive schema element to the narrowest type that holds its values without loss. An annotation that
 * is unknown, or does not suit the physical type, is ignored, and then no statistics are trusted. */
#include "format/parquet/read/leaf.h"

enum { MAX_DECIMAL_PRECISION = 38, UINT64_DIGITS = 20 };

/* Restates an older annotation as the newer one. */
static cn_pq_element modernise(cn_pq_element element) {
    int32_t converted = element.converted;
    if (element.logical != CN_PARQUET_LOGICAL_NONE) return element;
    switch (converted) {
    case CN_PARQUET_CONVERTED_NONE: break;
    case CN_PARQUET_CONVERTED_UTF8:
    case CN_PARQUET_CONVERTED_ENUM:
    case CN_PARQUET_CONVERTED_JSON: element.logical = CN_PARQUET_LOGICAL_STRING; break;
    case CN_PARQUET_CONVERTED_DECIMAL: element.logical = CN_PARQUET_LOGICAL_DECIMAL; break;
    case CN_PARQUET_CONVERTED_DATE: element.logical = CN_PARQUET_LOGICAL_DATE; break;
    case CN_PARQUET_CONVERTED_TIME_MILLIS:
    case CN_PARQUET_CONVERTED_TIME_MICROS:
        element.logical = CN_PARQUET_LOGICAL_TIME;
        element.time_unit = CN_PARQUET_MILLIS + (converted - CN_PARQUET_CONVERTED_TIME_MILLIS);
        break;
    case CN_PARQUET_CONVERTED_TIMESTAMP_MILLIS:
    case CN_PARQUET_CONVERTED_TIMESTAMP_MICROS:
        element.logical = CN_PARQUET_LOGICAL_TIMESTAMP;
        element.time_unit = CN_PARQUET_MILLIS + (converted - CN_PARQUET_CONVERTED_TIMESTAMP_MILLIS);
        element.is_utc = true;
        break;
    default:
        element.logical = -1;
        if (converted < CN_PARQUET_CONVERTED_UINT_8 || converted > CN_PARQUET_CONVERTED_INT_64) break;
        element.logical = CN_PARQUET_LOGICAL_INTEGER;
        element.is_signed = converted >= CN_PARQUET_CONVERTED_INT_8;
        element.integer_bits = 8 << ((converted - CN_PARQUET_CONVERTED_UINT_8) % 4);
        break;
    }
    return element;
}

static cenote_status describe_physical(const cn_pq_element *element, cn_pq_leaf *leaf, cn_type *type,
                                       cenote_error *err) {
    static const struct {
        cn_type_id id;
        cn_pq_conversion conversion;
        size_t stored_width;
    } plain[] = {
        [CN_PARQUET_BOOLEAN] = {CN_TYPE_BOOLEAN, CN_PQ_COPY, 1},
        [CN_PARQUET_INT32] = {CN_TYPE_INT, CN_PQ_COPY, 4},
        [CN_PARQUET_INT64] = {CN_TYPE_BIGINT, CN_PQ_COPY, 8},
        [CN_PARQUET_INT96] = {CN_TYPE_TIMESTAMP, CN_PQ_INT96, 12},
        [CN_PARQUET_FLOAT] = {CN_TYPE_FLOAT, CN_PQ_COPY, 4},
        [CN_PARQUET_DOUBLE] = {CN_TYPE_DOUBLE, CN_PQ_COPY, 8},
        [CN_PARQUET_BYTE_ARRAY] = {CN_TYPE_VARBINARY, CN_PQ_BYTES, 0},
        [CN_PARQUET_FIXED_LEN_BYTE_ARRAY] = {CN_TYPE_BINARY, CN_PQ_BYTES, 0},
    };
    if (element->physical < 0 || (size_t)element->physical >= CN_COUNT(plain))
        return cn_fail(err, CENOTE_UNSUPPORTED, "Parquet physical type %d is unknown", element->physical);
    leaf->physical = (cn_parquet_physical)element->physical;
    leaf->conversion = plain[leaf->physical].conversion;
    leaf->stored_width = plain[leaf->physical].stored_width;
    *type = *cn_type_simple(plain[leaf->physical].id, true);
    if (leaf->physical == CN_PARQUET_INT96) type->precision = 9;
    if (leaf->physical != CN_PARQUET_FIXED_LEN_BYTE_ARRAY) return CENOTE_OK;
    if (element->length <= 0) return cn_fail(err, CENOTE_CORRUPT, "a fixed length of %d bytes", element->length);
    leaf->stored_width = (size_t)element->length;
    type->length = element->length;
    return CENOTE_OK;
}

static bool annotate_integer(const cn_pq_element *element, cn_pq_leaf *leaf, cn_type *type) {
    int32_t bits = element->integer_bits;
    bool is_short = bits == 8 || bits == 16;
    if (leaf->physical == CN_PARQUET_INT32 ? !is_short && bits != 32 : leaf->physical != CN_PARQUET_INT64) return false;
    leaf->is_unsigned = !element->is_signed;
    if (leaf->physical == CN_PARQUET_INT32 && is_short) {
        leaf->conversion = CN_PQ_NARROW;
        leaf->least = element->is_signed ? -(1 << (bits - 1)) : 0;
        leaf->most = leaf->least + (1 << bits) - 1;
        type->id = leaf->most <= INT8_MAX ? CN_TYPE_TINYINT : leaf->most <= INT16_MAX ? CN_TYPE_SMALLINT : CN_TYPE_INT;
    } else if (leaf->is_unsigned) {
        leaf->conversion = CN_PQ_WIDEN_UNSIGNED;
        *type = leaf->physical == CN_PARQUET_INT32 ? (cn_type){.id = CN_TYPE_BIGINT}
                                                   : (cn_type){.id = CN_TYPE_DECIMAL, .precision = UINT64_DIGITS};
    }
    return true;
}

static bool annotate_time(const cn_pq_element *element, cn_pq_leaf *leaf, cn_type *type) {
    int32_t unit = element->time_unit;
    bool is_timestamp = element->logical == CN_PARQUET_LOGICAL_TIMESTAMP;
    bool is_narrow = !is_timestamp && unit == CN_PARQUET_MILLIS;
    if (unit < CN_PARQUET_MILLIS || unit > CN_PARQUET_NANOS) return false;
    if (leaf->physical != (is_narrow ? CN_PARQUET_INT32 : CN_PARQUET_INT64)) return false;
    if (is_timestamp)
        type->id = element->is_utc ? CN_TYPE_TIMESTAMP_LTZ : CN_TYPE_TIMESTAMP;
    else
        type->id = is_narrow ? CN_TYPE_TIME : CN_TYPE_TIME_NANOS;
    type->precision = 3 * unit;
    if (!is_timestamp && unit == CN_PARQUET_MICROS) leaf->conversion = CN_PQ_MICROS_TO_NANOS;
    return true;
}

static bool annotate_decimal(const cn_pq_element *element, cn_pq_leaf *leaf, cn_type *type) {
    if (leaf->conversion != CN_PQ_BYTES && !cn_type_is_integer(type)) return false;
    leaf->conversion = leaf->conversion == CN_PQ_BYTES ? CN_PQ_BIG_ENDIAN : CN_PQ_WIDEN_SIGNED;
    *type = (cn_type){.id = CN_TYPE_DECIMAL, .precision = element->precision, .scale = element->scale};
    return true;
}

static bool retype(bool suits, cn_type_id id, cn_pq_conversion conversion, cn_pq_leaf *leaf, cn_type *type) {
    if (!suits) return false;
    *type = *cn_type_simple(id, true);
    leaf->conversion = conversion;
    return true;
}

/* Returns whether the annotation was understood. */
static bool annotate(const cn_pq_element *element, cn_pq_leaf *leaf, cn_type *type) {
    bool is_bytes = leaf->conversion == CN_PQ_BYTES;
    switch (element->logical) {
    case CN_PARQUET_LOGICAL_NONE:
    case CN_PARQUET_LOGICAL_BSON:
    case CN_PARQUET_LOGICAL_UUID: return true;
    case CN_PARQUET_LOGICAL_STRING:
    case CN_PARQUET_LOGICAL_ENUM:
    case CN_PARQUET_LOGICAL_JSON: return retype(is_bytes, CN_TYPE_VARCHAR, CN_PQ_BYTES, leaf, type);
    case CN_PARQUET_LOGICAL_UNKNOWN: return retype(true, CN_TYPE_VARCHAR, CN_PQ_NO_VALUE, leaf, type);
    case CN_PARQUET_LOGICAL_DATE:
        return retype(leaf->physical == CN_PARQUET_INT32, CN_TYPE_DATE, CN_PQ_COPY, leaf, type);
    case CN_PARQUET_LOGICAL_FLOAT16:
        return retype(is_bytes && leaf->stored_width == 2, CN_TYPE_FLOAT, CN_PQ_HALF_FLOAT, leaf, type);
    case CN_PARQUET_LOGICAL_DECIMAL: return annotate_decimal(element, leaf, type);
    case CN_PARQUET_LOGICAL_INTEGER: return annotate_integer(element, leaf, type);
    case CN_PARQUET_LOGICAL_TIME:
    case CN_PARQUET_LOGICAL_TIMESTAMP: return annotate_time(element, leaf, type);
    default: return false;
    }
}

static cenote_status check_decimal(const cn_pq_leaf *leaf, const cn_type *type, cenote_error *err) {
    if (type->precision < 1 || type->precision > MAX_DECIMAL_PRECISION || type->scale < 0 ||
        type->scale > type->precision)
        return cn_fail(err, CENOTE_UNSUPPORTED, "DECIMAL(%d, %d) is not supported: the most is %d digits",
                       type->precision, type->scale, MAX_DECIMAL_PRECISION);
    if (leaf->stored_width > CN_PQ_MAX_STORED_WIDTH)
        return cn_fail(err, CENOTE_UNSUPPORTED, "decimals of %zu bytes are not supported", leaf->stored_width);
    return CENOTE_OK;
}

cenote_status cn_pq_leaf_describe(const cn_pq_element *element, bool nullable, cn_arena *arena, cn_pq_leaf *out,
                                  cenote_error *err) {
    cn_pq_element modern = modernise(*element);
    cn_pq_leaf leaf = {0};
    cn_type type;
    CN_TRY(describe_physical(&modern, &leaf, &type, err));
    bool understood = annotate(&modern, &leaf, &type);
    if (type.id == CN_TYPE_DECIMAL) CN_TRY(check_decimal(&leaf, &type, err));
    type.nullable = nullable;
    leaf.is_ordered = understood && leaf.conversion != CN_PQ_INT96 && leaf.conversion != CN_PQ_NO_VALUE;
    leaf.width = leaf.physical == CN_PARQUET_BYTE_ARRAY ? 0 : cn_type_width(&type);
    CN_SET(leaf.type, cn_type_new(arena, type), err);
    *out = leaf;
    return CENOTE_OK;
}
