/* evidence.h: what the values of one column have shown about its type and spelling.
 * I1. The type chosen holds every value seen without loss. Where no other does, it is STRING.
 * I2. Evidence merges in any order to the same result, so chunks can be examined on their own. */
#ifndef CN_FORMAT_TEXT_EVIDENCE_H
#define CN_FORMAT_TEXT_EVIDENCE_H

#include "column/type.h"
#include "format/text/spelling.h"

enum {
    CN_SEEN_TEXT = 1 << 0,
    CN_SEEN_BOOLEAN = 1 << 1,
    CN_SEEN_NO = 1 << 2, /* a boolean only beside others: it is also a country code and a word */
    CN_SEEN_TIME = 1 << 3,

    CN_SEEN_NUMBER = 1 << 4,
    CN_SEEN_FRACTION = 1 << 5,
    CN_SEEN_SCIENTIFIC = 1 << 6,    /* an exponent, NaN or an infinity */
    CN_SEEN_PAST_DOUBLE = 1 << 7,   /* more digits than a DOUBLE keeps */
    CN_SEEN_PAST_BIGINT = 1 << 8,   /* a whole number that BIGINT cannot hold */
    CN_SEEN_POINT = 1 << 9,         /* 1.5 or 1,234,567: the decimal mark is a point */
    CN_SEEN_COMMA = 1 << 10,        /* 1,5: it is a comma */
    CN_SEEN_EITHER_POINT = 1 << 11, /* 1.234 */
    CN_SEEN_EITHER_COMMA = 1 << 12, /* 1,234 */
    CN_SEEN_POINT_GROUPS = 1 << 13, /* 1.234.567, which may be an address or a version */
    CN_SEEN_SPACE_GROUPS = 1 << 14, /* 123 456, which may be a telephone number */
    CN_SEEN_AMOUNT = 1 << 15,       /* 1 234 or 123'456, which is none */
    CN_SEEN_ADDRESS = 1 << 16,      /* 192.168.100.101, a number only beside others with groups */
    CN_SEEN_NO_LIST = 1 << 17,      /* 0,25 or 1.234,5, unlike 1,2 */

    CN_SEEN_DATE = 1 << 18,
    CN_SEEN_LOCAL_TIME = 1 << 19,
    CN_SEEN_ZONED_TIME = 1 << 20,
    CN_SEEN_NANOS = 1 << 21,
    CN_SEEN_FAR_YEAR = 1 << 22, /* out of the range of a timestamp in nanoseconds */
    CN_SEEN_DAY_FIRST = 1 << 23,
    CN_SEEN_MONTH_FIRST = 1 << 24,
    CN_SEEN_EITHER_ORDER = 1 << 25,
    CN_SEEN_SAME_ORDER = 1 << 26,  /* 01/01/2024, which reads alike both ways */
    CN_SEEN_PACKED_DATE = 1 << 27, /* 20240131 under a date format, which beside other numbers is one of them */
    CN_SEEN_SHORT_YEAR = 1 << 28,  /* text such as 1/31/24 */

    CN_SEEN_ANY_MARK = CN_SEEN_POINT | CN_SEEN_COMMA | CN_SEEN_POINT_GROUPS,
    CN_SEEN_ANY_ORDER = CN_SEEN_DAY_FIRST | CN_SEEN_MONTH_FIRST,
};

/* All-zero has seen nothing. */
typedef struct {
    uint32_t seen;
    uint32_t whole_digits, fraction_digits; /* the most in any number */
} cn_evidence;

/* A cell, which may be anything. `date_format` may be NULL. */
void cn_evidence_add_cell(cn_evidence *evidence, cn_bytes text, const char *date_format);
/* A JSON number; and a JSON string, which stays text unless it is an ISO date or follows `date_format`. */
void cn_evidence_add_number(cn_evidence *evidence, cn_bytes text);
void cn_evidence_add_string(cn_evidence *evidence, cn_bytes text, const char *date_format);
void cn_evidence_merge(cn_evidence *evidence, const cn_evidence *other);

/* '.' or ',' if the evidence shows one and not the other, else 0. */
char cn_evidence_decimal_mark(const cn_evidence *evidence);
cn_date_order cn_evidence_date_order(const cn_evidence *evidence);
/* A nullable scalar type, given the column's decimal mark or 0. NULL when memory runs out. */
const cn_type *cn_evidence_type(const cn_evidence *evidence, char decimal_mark, cn_arena *arena);

#endif
