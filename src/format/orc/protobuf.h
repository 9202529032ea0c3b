/* protobuf.h: walks the fields of a Protocol Buffers message, which is how ORC stores all its metadata. */
#ifndef CN_FORMAT_ORC_PROTOBUF_H
#define CN_FORMAT_ORC_PROTOBUF_H

#include "base/cursor.h"

/* A field has either a number or bytes; the other is zero. */
typedef struct {
    uint64_t tag;
    uint64_t number; /* a varint, or the bits of a fixed value */
    cn_bytes bytes;
} cn_proto_field;

CN_CHECKED cenote_status cn_proto_next(cn_cursor *message, cn_proto_field *out, cenote_error *err);
/* How many fields of the message have this tag. */
CN_CHECKED cenote_status cn_proto_count(cn_bytes message, uint64_t tag, size_t *out, cenote_error *err);

typedef CN_VEC(uint64_t) cn_proto_numbers;
/* Appends the values of a repeated number field, packed or not. */
CN_CHECKED cenote_status cn_proto_append_numbers(const cn_proto_field *field, cn_proto_numbers *out, cenote_error *err);
static inline void cn_proto_numbers_clear(cn_proto_numbers *numbers) { free(CN_MOVE(*numbers).items); }

static inline int64_t cn_unzigzag(uint64_t value) { return (int64_t)((value >> 1) ^ (0 - (value & 1))); }

#endif
