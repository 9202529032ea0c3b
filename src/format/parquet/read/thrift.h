/* thrift.h: reads Thrift's compact protocol.
 * I1. Failure is sticky: afterwards every read yields zero and every struct ends, so a parser checks once, at its end.
 * I2. A value whose type is not the one asked for is skipped, and reads as zero. */
#ifndef CN_FORMAT_PARQUET_READ_THRIFT_H
#define CN_FORMAT_PARQUET_READ_THRIFT_H

#include "base/cursor.h"
#include "format/parquet/wire.h"

typedef struct {
    cn_cursor cursor;
    bool failed;
} cn_thrift;

/* All-zero before a struct's first field. */
typedef struct {
    int32_t id;
    cn_thrift_type type;
} cn_thrift_field;

static inline cn_thrift cn_thrift_over(cn_bytes bytes) { return (cn_thrift){cn_cursor_over(bytes), false}; }
void cn_thrift_fail(cn_thrift *in);

/* Moves to a struct's next field, whose value the caller then reads or skips. False at the struct's end. */
bool cn_thrift_next(cn_thrift *in, cn_thrift_field *field);
void cn_thrift_skip(cn_thrift *in, cn_thrift_type type);
/* Whether a struct follows. Anything else is skipped. */
bool cn_thrift_struct(cn_thrift *in, cn_thrift_type type);
/* The id of a union's member, whose content is skipped. */
int32_t cn_thrift_union(cn_thrift *in, cn_thrift_type type);
int64_t cn_thrift_int(cn_thrift *in, cn_thrift_type type);
int32_t cn_thrift_int32(cn_thrift *in, cn_thrift_type type);
/* A field's value. In a list, a boolean is a CN_THRIFT_BYTE that is 1 for true. */
bool cn_thrift_bool(cn_thrift *in, cn_thrift_type type);
cn_bytes cn_thrift_binary(cn_thrift *in, cn_thrift_type type);
/* Starts a list and returns its length, which the remaining bytes can hold at `least_item_bytes` each. */
size_t cn_thrift_list(cn_thrift *in, cn_thrift_type type, size_t least_item_bytes, cn_thrift_type *item_type);

#endif
