/* column.h: columns in Arrow's layout, and batches of them. A column knows its layout but not its type.
 * I1. A column is immutable once handed on; buffers are shared by counting.
 * I2. Every buffer has CN_PADDING readable bytes past its last value.
 * I3. `null_count` is exact. Bit 0 of `validity` is row 0, and `validity` is read only if null_count > 0.
 * I4. Offsets never decrease but need not start at 0. A null list is empty. What lies under any other null means
 *     nothing, but is initialised; so a NOT NULL child may be null under a null parent.
 * I5. A struct's children have its length. Strings that came from input are valid UTF-8.
 * I6. A coded column holds uint32_t rows of its one child, a dictionary of scalars without nulls. A reader gives one
 *     only if asked. It may be shared, sliced and asked for its nulls; gathering or taking gives its values. */
#ifndef CN_COLUMN_COLUMN_H
#define CN_COLUMN_COLUMN_H

#include "base/context.h"
#include "column/type.h"

/* The rows that producers aim for in a batch. */
#define CN_BATCH_ROWS 32768
/* Producers end a batch early once a column holds this many bytes, which keeps offsets far from their 2 GiB limit. */
#define CN_BATCH_BYTES ((size_t)32 << 20)

typedef struct cn_column {
    cn_layout layout;
    uint32_t width; /* of a fixed value */
    size_t length, null_count;
    uint8_t *validity;
    int32_t *offsets; /* length + 1, into `values` (bytes) or children[0] (list) */
    void *values;
    cn_block *validity_block, *offsets_block, *values_block; /* own what the three pointers point into */
    struct cn_column *children;                              /* from calloc */
    size_t child_count;
} cn_column;

/* A struct column without nulls, whose type is a ROW. It may have rows but no columns. */
typedef cn_column cn_batch;

void cn_column_clear(cn_column *column);
static inline void cn_batch_clear(cn_batch *batch) { cn_column_clear(batch); }

/* Each starts a column of `length` rows, with no nulls, for the caller to fill. */
CN_CHECKED cenote_status cn_column_new_fixed(cenote_context *context, size_t width, size_t length, cn_column *out,
                                             cenote_error *err);
/* offsets[0] is set to 0. More than 2 GiB of data is refused. */
CN_CHECKED cenote_status cn_column_new_bytes(cenote_context *context, size_t length, size_t data_bytes, cn_column *out,
                                             cenote_error *err);
/* offsets[0] is set to 0, and the one child is empty. */
CN_CHECKED cenote_status cn_column_new_list(cenote_context *context, size_t length, cn_column *out, cenote_error *err);
/* The children are empty. */
CN_CHECKED cenote_status cn_column_new_struct(size_t length, size_t child_count, cn_column *out, cenote_error *err);
/* A finished column in which every row is null. */
CN_CHECKED cenote_status cn_column_new_nulls(cenote_context *context, const cn_type *type, size_t length,
                                             cn_column *out, cenote_error *err);
/* Gives a new column a bitmap with every bit set. The caller clears bits and sets `null_count`. */
CN_CHECKED cenote_status cn_column_add_validity(cenote_context *context, cn_column *column, cenote_error *err);
/* Lets a new bytes column hold `needed_bytes`, keeping the first `used_bytes`. `values` may move. */
CN_CHECKED cenote_status cn_column_reserve_bytes(cenote_context *context, cn_column *column, size_t used_bytes,
                                                 size_t needed_bytes, cenote_error *err);
/* Gives a new column the nulls of `from`, which has its length. */
void cn_column_share_validity(cn_column *column, const cn_column *from);

/* Both share the buffers of `column`. */
CN_CHECKED cenote_status cn_column_share(const cn_column *column, cn_column *out, cenote_error *err);
CN_CHECKED cenote_status cn_column_slice(cenote_context *context, const cn_column *column, size_t start, size_t length,
                                         cn_column *out, cenote_error *err);
/* A batch that shares the columns of `batch` at `indexes`. */
CN_CHECKED cenote_status cn_batch_project(const cn_batch *batch, const size_t *indexes, size_t count, cn_batch *out,
                                          cenote_error *err);
/* The bytes that the rows occupy, children included. */
size_t cn_column_size_bytes(const cn_column *column);

static inline bool cn_bit_get(const uint8_t *bits, size_t index) { return (bits[index >> 3] >> (index & 7)) & 1; }
static inline void cn_bit_set(uint8_t *bits, size_t index) { bits[index >> 3] |= (uint8_t)(1u << (index & 7)); }
static inline void cn_bit_unset(uint8_t *bits, size_t index) { bits[index >> 3] &= (uint8_t) ~(1u << (index & 7)); }
static inline size_t cn_bits_size(size_t count) { return (count + 7) / 8; }
/* Neither reads or writes a byte that holds none of the bits. */
size_t cn_bits_count(const uint8_t *bits, size_t start, size_t count);
void cn_bits_copy(const uint8_t *from, size_t from_start, uint8_t *to, size_t to_start, size_t count);

static inline bool cn_column_is_coded(const cn_column *column) {
    return column->layout == CN_LAYOUT_FIXED && column->child_count;
}
static inline bool cn_column_is_null(const cn_column *column, size_t row) {
    return column->null_count && !cn_bit_get(column->validity, row);
}
static inline cn_bytes cn_column_bytes_at(const cn_column *column, size_t row) {
    int32_t start = column->offsets[row];
    return (cn_bytes){(const uint8_t *)column->values + start, (size_t)(column->offsets[row + 1] - start)};
}
/* A fixed value of up to 8 bytes, as a signed integer. */
static inline int64_t cn_column_int_at(const cn_column *column, size_t row) {
    switch (column->width) {
    case 1: return ((const int8_t *)column->values)[row];
    case 2: return ((const int16_t *)column->values)[row];
    case 4: return ((const int32_t *)column->values)[row];
    default: return ((const int64_t *)column->values)[row];
    }
}

#endif
