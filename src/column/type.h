/* type.h: Paimon's data types, and how each is laid out in memory. Types are immutable and live in an arena. */
#ifndef CN_COLUMN_TYPE_H
#define CN_COLUMN_TYPE_H

#include "base/arena.h"

/* The length of STRING and BYTES. */
#define CN_UNBOUNDED INT32_MAX
/* Parsers refuse types that nest deeper, so code may recurse over any type or column. */
#define CN_MAX_TYPE_DEPTH 64

typedef enum {
    CN_TYPE_BOOLEAN, /* one byte, 0 or 1; bits only at the Arrow boundary */
    CN_TYPE_TINYINT,
    CN_TYPE_SMALLINT,
    CN_TYPE_INT,
    CN_TYPE_BIGINT,
    CN_TYPE_FLOAT,
    CN_TYPE_DOUBLE,
    CN_TYPE_DECIMAL,       /* unscaled cn_int128, whatever the precision */
    CN_TYPE_DATE,          /* int32 days since 1970 */
    CN_TYPE_TIME,          /* int32 milliseconds, whatever the precision */
    CN_TYPE_TIME_NANOS,    /* int64 nanoseconds; only in input and foreign files, never in a table */
    CN_TYPE_TIMESTAMP,     /* int64 ticks since 1970; see cn_type_ticks_per_second */
    CN_TYPE_TIMESTAMP_LTZ, /* the same, in UTC */
    CN_TYPE_CHAR,
    CN_TYPE_VARCHAR,
    CN_TYPE_BINARY,
    CN_TYPE_VARBINARY,
    CN_TYPE_BLOB,
    CN_TYPE_GEOMETRY,
    CN_TYPE_GEOGRAPHY,
    CN_TYPE_ARRAY,    /* one field, "element" */
    CN_TYPE_VECTOR,   /* as ARRAY, with `length` elements in each value */
    CN_TYPE_MAP,      /* one field, "entries": a NOT NULL ROW of "key" and "value" */
    CN_TYPE_MULTISET, /* as MAP, to an INT NOT NULL count */
    CN_TYPE_ROW,
    CN_TYPE_VARIANT, /* two BYTES NOT NULL fields, "value" and "metadata" */
} cn_type_id;

typedef enum { CN_LAYOUT_FIXED, CN_LAYOUT_BYTES, CN_LAYOUT_LIST, CN_LAYOUT_STRUCT } cn_layout;

typedef struct cn_type cn_type;

#define CN_NO_FIELD_ID (-1)
typedef struct {
    const char *name;
    const cn_type *type;
    int32_t id;                /* CN_NO_FIELD_ID outside tables, and for elements, entries, keys and values */
    const char *description;   /* or NULL */
    const char *default_value; /* as written in the schema, or NULL */
} cn_field;

struct cn_type {
    cn_type_id id;
    bool nullable;
    int32_t length;         /* CHAR, VARCHAR, BINARY, VARBINARY, VECTOR */
    int32_t precision;      /* DECIMAL, TIME, TIMESTAMP, TIMESTAMP_LTZ */
    int32_t scale;          /* DECIMAL */
    const char *parameters; /* GEOMETRY, GEOGRAPHY: the text between the brackets, or NULL */
    const cn_field *fields; /* one for each child column */
    size_t field_count;
};

cn_layout cn_type_layout(const cn_type *type);
/* Bytes in one value of a fixed layout: 1, 2, 4, 8 or 16. Otherwise 0. */
size_t cn_type_width(const cn_type *type);
static inline bool cn_type_is_nested(const cn_type *type) { return type->id >= CN_TYPE_ARRAY; }
static inline bool cn_type_is_integer(const cn_type *type) {
    return type->id >= CN_TYPE_TINYINT && type->id <= CN_TYPE_BIGINT;
}
static inline bool cn_type_is_float(const cn_type *type) {
    return type->id == CN_TYPE_FLOAT || type->id == CN_TYPE_DOUBLE;
}
static inline bool cn_type_is_string(const cn_type *type) {
    return type->id == CN_TYPE_CHAR || type->id == CN_TYPE_VARCHAR;
}
static inline bool cn_type_is_timestamp(const cn_type *type) {
    return type->id == CN_TYPE_TIMESTAMP || type->id == CN_TYPE_TIMESTAMP_LTZ;
}
static inline bool cn_type_is_map(const cn_type *type) {
    return type->id == CN_TYPE_MAP || type->id == CN_TYPE_MULTISET;
}
/* Timestamps are held in milliseconds up to precision 3, microseconds up to 6, and nanoseconds above. */
static inline int64_t cn_type_ticks_per_second(const cn_type *type) {
    return type->precision <= 3 ? 1000 : type->precision <= 6 ? 1000000 : 1000000000;
}

/* A constant scalar type with default parameters: STRING for VARCHAR, BYTES for VARBINARY, CHAR(1), BINARY(1),
 * DECIMAL(10, 0), TIME(0), TIMESTAMP(6). Also VARIANT. */
const cn_type *cn_type_simple(cn_type_id id, bool nullable);

/* These return NULL when memory runs out, or when given a NULL type, so calls may be nested. They refer to the
 * types and names that they are given, and copy none. */
const cn_type *cn_type_new(cn_arena *arena, cn_type type);
const cn_type *cn_type_with_nullable(cn_arena *arena, const cn_type *type, bool nullable);
const cn_type *cn_type_array(cn_arena *arena, const cn_type *element, bool nullable);
const cn_type *cn_type_map(cn_arena *arena, const cn_type *key, const cn_type *value, bool nullable);
const cn_type *cn_type_multiset(cn_arena *arena, const cn_type *element, bool nullable);
const cn_type *cn_type_row(cn_arena *arena, const cn_field *fields, size_t count, bool nullable);
/* A NOT NULL ROW of the fields of `row` at `indexes`. */
const cn_type *cn_type_project(cn_arena *arena, const cn_type *row, const size_t *indexes, size_t count);
/* A copy that shares nothing with the original. */
const cn_type *cn_type_clone(cn_arena *arena, const cn_type *type);

/* The index of a ROW's field, or -1. */
ptrdiff_t cn_type_find_name(const cn_type *row, const char *name);
ptrdiff_t cn_type_find_id(const cn_type *row, int32_t id);

/* Equal in kind, parameters and nested field names. Nullability, ids, descriptions and defaults are ignored. */
bool cn_type_equal(const cn_type *a, const cn_type *b);
/* Whether the same bytes mean the same values in both, as in CHAR(3) and STRING, or DECIMAL(5, 2) and (9, 2).
 * Nested fields must agree in order and name. */
bool cn_type_same_values(const cn_type *a, const cn_type *b);

#endif
