/* leaf.h: a primitive Parquet column: the type that it is read as, and how stored values become values of that type. */
#ifndef CN_FORMAT_PARQUET_READ_LEAF_H
#define CN_FORMAT_PARQUET_READ_LEAF_H

#include "column/type.h"
#include "format/parquet/read/footer.h"

typedef enum {
    CN_PQ_COPY,     /* fixed values that are stored as they are held */
    CN_PQ_BYTES,    /* strings and binaries */
    CN_PQ_NO_VALUE, /* a column that may hold only nulls */
    CN_PQ_NARROW,   /* INT32 that is annotated with 8 or 16 bits */
    CN_PQ_WIDEN_SIGNED,
    CN_PQ_WIDEN_UNSIGNED,
    CN_PQ_BIG_ENDIAN, /* decimals as bytes, of fixed or varying length */
    CN_PQ_HALF_FLOAT,
    CN_PQ_INT96,
    CN_PQ_MICROS_TO_NANOS,
} cn_pq_conversion;

/* No fixed value that needs conversion is stored wider. */
#define CN_PQ_MAX_STORED_WIDTH 32

typedef struct {
    const cn_type *type;
    cn_parquet_physical physical;
    cn_pq_conversion conversion;
    size_t stored_width; /* 0 for BYTE_ARRAY; 1 for a boolean, once it is unpacked */
    size_t width;        /* of a decoded value; 0 if values are decoded as byte strings */
    int32_t least, most; /* the range of CN_PQ_NARROW */
    bool is_unsigned;
    bool is_ordered; /* Parquet defines an order for it, which is also its type's */
    uint8_t max_definition, max_repetition;
} cn_pq_leaf;

/* Fills all but the levels. */
CN_CHECKED cenote_status cn_pq_leaf_describe(const cn_pq_element *element, bool nullable, cn_arena *arena,
                                             cn_pq_leaf *out, cenote_error *err);

#endif
