/* bucket.c: Paimon's three bucket functions. */
#include "meta/bucket.h"

#include "base/cursor.h"
#include "column/type_text.h"
#include "column/value_text.h"

cenote_status cn_bucket_function_check(cn_bucket_function function, const cn_type *key, cenote_error *err) {
    if (function == CN_BUCKET_FUNCTION_MOD && (key->field_count != 1 || (key->fields[0].type->id != CN_TYPE_INT &&
                                                                         key->fields[0].type->id != CN_TYPE_BIGINT)))
        return cn_fail(err, CENOTE_INVALID, "bucket-function.type=mod needs a bucket key of one INT or BIGINT column");
    for (size_t i = 0; i < key->field_count; i++) {
        const cn_type *type = key->fields[i].type;
        if (cn_type_is_nested(type) || (function == CN_BUCKET_FUNCTION_HIVE && cn_type_is_timestamp(type)))
            return cn_fail(err, CENOTE_INVALID, "the bucket function is not defined for column '%s' of type %s",
                           key->fields[i].name, cn_type_name(type).text);
    }
    return CENOTE_OK;
}

static uint32_t fold_halves(uint64_t value) { return (uint32_t)(value ^ value >> 32); }

/* Java's BigDecimal.hashCode, once trailing zeros of the fraction are gone. */
static uint32_t hive_decimal(cn_int128 unscaled, int32_t scale) {
    for (; scale > 0 && unscaled % 10 == 0; scale--) unscaled /= 10;
    cn_uint128 magnitude = unscaled < 0 ? 0 - (cn_uint128)unscaled : (cn_uint128)unscaled;
    uint32_t hash = 0;
    for (int shift = 96; shift >= 0; shift -= 32) hash = 31 * hash + (uint32_t)(magnitude >> shift);
    return 31 * (unscaled < 0 ? 0 - hash : hash) + (uint32_t)scale;
}

static uint32_t hive_real(const cn_type *type, const cn_value *value) {
    if (value->real == 0) return 0;
    if (value->real != value->real) return type->id == CN_TYPE_FLOAT ? 0x7fc00000 : 0x7ff80000;
    uint8_t bits[8] = {0};
    cn_value_store(type, value, bits);
    return fold_halves(cn_load_le64(bits));
}

static uint32_t hive_field(const cn_type *type, const cn_value *value) {
    if (value->is_null) return 0;
    if (type->id == CN_TYPE_BIGINT) return fold_halves((uint64_t)value->integer);
    if (type->id == CN_TYPE_DECIMAL) return hive_decimal(value->decimal, type->scale);
    if (cn_type_is_float(type)) return hive_real(type, value);
    if (cn_type_layout(type) == CN_LAYOUT_FIXED) return (uint32_t)value->integer;
    uint32_t hash = 0;
    for (size_t i = 0; i < value->bytes.size; i++) hash = 31 * hash + (value->bytes.data[i] ^ 0x80u) - 0x80u;
    return hash;
}

static int32_t hive_bucket(uint32_t hash, int32_t bucket_count) { return (int32_t)(hash & INT32_MAX) % bucket_count; }
static int32_t default_bucket(int32_t hash, int32_t bucket_count) { return abs(hash % bucket_count); }

/* Java reads the zeroed slot of a null. */
static int32_t mod_bucket(const cn_value *value, int32_t bucket_count) {
    return value->is_null ? 0 : (int32_t)cn_floor_mod(value->integer, bucket_count);
}

cenote_status cn_bucket_of(cn_bucket_function function, const cn_type *key, const cn_value *values,
                           int32_t bucket_count, int32_t *out, cenote_error *err) {
    CN_ASSERT(bucket_count > 0);
    if (function == CN_BUCKET_FUNCTION_MOD) {
        *out = mod_bucket(&values[0], bucket_count);
    } else if (function == CN_BUCKET_FUNCTION_HIVE) {
        uint32_t hash = 0;
        for (size_t i = 0; i < key->field_count; i++) hash = 31 * hash + hive_field(key->fields[i].type, &values[i]);
        *out = hive_bucket(hash, bucket_count);
    } else {
        CN_AUTO(cn_buffer) row = {0};
        cn_row_encode(key, values, &row);
        CN_TRY(cn_buffer_check(&row, err));
        *out = default_bucket(cn_row_hash(cn_buffer_bytes(&row)), bucket_count);
    }
    return CENOTE_OK;
}

static void hive_batch(const cn_column_set *key, const cn_batch *batch, int32_t bucket_count, int32_t *out) {
    for (size_t row = 0; row < batch->length; row++) out[row] = 0;
    for (size_t c = 0; c < key->count; c++) {
        const cn_type *type = key->type->fields[c].type;
        for (size_t row = 0; row < batch->length; row++) {
            cn_value value = cn_value_at(type, &batch->children[key->indexes[c]], row);
            out[row] = (int32_t)(31 * (uint32_t)out[row] + hive_field(type, &value));
        }
    }
    for (size_t row = 0; row < batch->length; row++) out[row] = hive_bucket((uint32_t)out[row], bucket_count);
}

/* default_bucket without a division for each row: the remainder comes from a 64-bit reciprocal. */
static void reduce_hashes(int32_t *hashes, size_t count, int32_t bucket_count) {
    uint64_t reciprocal = UINT64_MAX / (uint32_t)bucket_count + 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t magnitude = hashes[i] < 0 ? 0 - (uint32_t)hashes[i] : (uint32_t)hashes[i];
        hashes[i] = (int32_t)((cn_uint128)(reciprocal * magnitude) * (uint32_t)bucket_count >> 64);
    }
}

cenote_status cn_bucket_of_batch(const cenote_context *context, cn_bucket_function function, const cn_column_set *key,
                                 const cn_batch *batch, int32_t bucket_count, int32_t *out, cenote_error *err) {
    CN_ASSERT(bucket_count > 0);
    if (bucket_count == 1) {
        for (size_t row = 0; row < batch->length; row++) out[row] = 0;
    } else if (function == CN_BUCKET_FUNCTION_MOD) {
        const cn_column *column = &batch->children[key->indexes[0]];
        for (size_t row = 0; row < batch->length; row++) {
            cn_value value = {.integer = cn_column_int_at(column, row), .is_null = cn_column_is_null(column, row)};
            out[row] = mod_bucket(&value, bucket_count);
        }
    } else if (function == CN_BUCKET_FUNCTION_HIVE) {
        hive_batch(key, batch, bucket_count, out);
    } else {
        CN_TRY(cn_row_hash_batch(context, key, batch, out, err));
        reduce_hashes(out, batch->length, bucket_count);
    }
    return CENOTE_OK;
}
