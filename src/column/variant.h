/* variant.h: VARIANT values, in Parquet's binary encoding: a value, and metadata that holds its objects' keys. */
#ifndef CN_COLUMN_VARIANT_H
#define CN_COLUMN_VARIANT_H

#include "column/value.h"

typedef enum { CN_VARIANT_PRIMITIVE, CN_VARIANT_SHORT_STRING, CN_VARIANT_OBJECT, CN_VARIANT_ARRAY } cn_variant_kind;

/* The primitives, by their numbers. */
typedef enum {
    CN_VARIANT_NULL,
    CN_VARIANT_TRUE,
    CN_VARIANT_FALSE,
    CN_VARIANT_INT8,
    CN_VARIANT_INT16,
    CN_VARIANT_INT32,
    CN_VARIANT_INT64,
    CN_VARIANT_DOUBLE,
    CN_VARIANT_DECIMAL4,
    CN_VARIANT_DECIMAL8,
    CN_VARIANT_DECIMAL16,
    CN_VARIANT_DATE,
    CN_VARIANT_INSTANT_MICROS,
    CN_VARIANT_TIMESTAMP_MICROS,
    CN_VARIANT_FLOAT,
    CN_VARIANT_BINARY,
    CN_VARIANT_STRING,
    CN_VARIANT_TIME_MICROS,
    CN_VARIANT_INSTANT_NANOS,
    CN_VARIANT_TIMESTAMP_NANOS,
    CN_VARIANT_UUID,
} cn_variant_primitive;

/* An object, an array, or the metadata's list of keys. */
typedef struct {
    size_t count, id_width, offset_width;
    const uint8_t *ids, *offsets;
    cn_bytes data;
} cn_variant_list;

/* All of these are false for damaged bytes. A value may be followed by other bytes. */
bool cn_variant_keys(cn_bytes metadata, cn_variant_list *out);
bool cn_variant_key(const cn_variant_list *keys, size_t id, cn_bytes *out);
/* For an object or an array. */
bool cn_variant_open(cn_bytes value, cn_variant_list *out);
/* The item, cut to its own bytes. `key_id` is set for an object. */
bool cn_variant_item(const cn_variant_list *list, size_t index, size_t *key_id, cn_bytes *out);
/* For any other value: the type of a column that holds it, and the value. A UUID is a BINARY(16). */
bool cn_variant_scalar(cn_bytes value, cn_type *type, cn_value *out);

static inline cn_variant_kind cn_variant_kind_of(cn_bytes value) {
    return value.size ? (cn_variant_kind)(*value.data & 3) : CN_VARIANT_PRIMITIVE;
}

/* Makes a VARIANT column from a ROW of `metadata`, `value` and perhaps `typed_value`, as Parquet shreds it. */
CN_CHECKED cenote_status cn_variant_assemble(cenote_context *context, const cn_column *column, const cn_type *stored,
                                             cn_column *out, cenote_error *err);

#endif
