/* Filters built from typed values, for callers that would rather not write SQL. */
#ifndef CENOTE_PREDICATE_H
#define CENOTE_PREDICATE_H

#include "cenote/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Immutable, so safe to share between threads. Columns and types are checked when a scan is opened. */
typedef struct cenote_predicate cenote_predicate;

typedef enum {
    CENOTE_VALUE_NULL = 0,
    CENOTE_VALUE_BOOLEAN = 1,  /* `integer` is 0 or 1 */
    CENOTE_VALUE_INTEGER = 2,  /* `integer` */
    CENOTE_VALUE_REAL = 3,     /* `real` */
    CENOTE_VALUE_DECIMAL = 4,  /* `bytes`: the digits as text, such as "-12.50" */
    CENOTE_VALUE_TEXT = 5,     /* `bytes`; against a column of another type, it is parsed as that type */
    CENOTE_VALUE_BINARY = 6,   /* `bytes` */
    CENOTE_VALUE_DATE = 7,     /* `integer` days since 1970 */
    CENOTE_VALUE_TIME = 8,     /* `integer` seconds since midnight, and `nanos` */
    CENOTE_VALUE_TIMESTAMP = 9 /* `integer` seconds since 1970 (UTC, for a column with a time zone), and `nanos` */
} cenote_value_kind;

typedef struct {
    cenote_value_kind kind;
    int32_t nanos; /* 0 to 999999999 */
    int64_t integer;
    double real;
    cenote_bytes bytes;
} cenote_value;

typedef enum {
    CENOTE_EQUAL = 0, /* these six take one value */
    CENOTE_NOT_EQUAL = 1,
    CENOTE_LESS = 2,
    CENOTE_LESS_EQUAL = 3,
    CENOTE_GREATER = 4,
    CENOTE_GREATER_EQUAL = 5,
    CENOTE_IN = 6,     /* any number of values */
    CENOTE_LIKE = 7,   /* one text value */
    CENOTE_IS_NULL = 8 /* no value */
} cenote_comparison;

typedef enum {
    CENOTE_AND = 0, /* of no parts: true */
    CENOTE_OR = 1,  /* of no parts: false */
    CENOTE_NOT = 2  /* of one part */
} cenote_connective;

/* As in SQL, a comparison with null holds for no row, and neither does its negation. */
CENOTE_API cenote_status cenote_predicate_compare(const char *column, cenote_comparison comparison,
                                                  const cenote_value *values, size_t value_count,
                                                  cenote_predicate **out, cenote_error *err);
/* The parts stay the caller's to close. */
CENOTE_API cenote_status cenote_predicate_combine(cenote_connective connective, cenote_predicate *const *parts,
                                                  size_t part_count, cenote_predicate **out, cenote_error *err);
CENOTE_API void cenote_predicate_close(cenote_predicate *predicate);

#ifdef __cplusplus
}
#endif
#endif
