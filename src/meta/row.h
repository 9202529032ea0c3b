/* row.h: Paimon's binary rows, which hold partitions, keys and statistics, and their hash.
 * I1. Bytes here always start with the big-endian field count, as in manifests. The hash leaves it out.
 * I2. Encoding matches Java byte for byte, because hashes and partition identities depend on it. */
#ifndef CN_META_ROW_H
#define CN_META_ROW_H

#include "column/value.h"

/* Some columns of a ROW or a batch. */
typedef struct {
    const size_t *indexes;
    size_t count;
    const cn_type *type; /* a ROW of just those columns, in that order */
} cn_column_set;

/* The row of no fields: the partition of an unpartitioned table, and the key of an append table. */
cn_bytes cn_row_empty(void);

/* Appends one value for each field of `type`. Nested fields are written as null. */
void cn_row_encode(const cn_type *type, const cn_value *values, cn_buffer *out);
/* Appends one row of these columns of a batch. */
void cn_row_encode_at(const cn_column_set *columns, const cn_batch *batch, size_t row, cn_buffer *out);

/* The number of fields, after checking that their slots are there. */
CN_CHECKED cenote_status cn_row_arity(cn_bytes row, size_t *out, cenote_error *err);
/* One field, whose own type is `type`. Strings borrow from `row`. Nested fields read as null. A timestamp that
 * does not fit 64 bits of its unit is CENOTE_UNSUPPORTED. */
CN_CHECKED cenote_status cn_row_field(cn_bytes row, size_t index, const cn_type *type, cn_value *out,
                                      cenote_error *err);
/* All fields of a row that has exactly those of `type`. */
CN_CHECKED cenote_status cn_row_decode(const cn_type *type, cn_bytes row, cn_value *out, cenote_error *err);
/* Compares two rows of `type` in key order. */
CN_CHECKED cenote_status cn_row_compare(const cn_type *type, cn_bytes a, cn_bytes b, int *order, cenote_error *err);

/* Of a row that was encoded here. */
int32_t cn_row_hash(cn_bytes row);
/* The hash of each row of these columns, computed a column at a time. `out` holds batch->length values. */
CN_CHECKED cenote_status cn_row_hash_batch(const cenote_context *context, const cn_column_set *columns,
                                           const cn_batch *batch, int32_t *out, cenote_error *err);

#endif
