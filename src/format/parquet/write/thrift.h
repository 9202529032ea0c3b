/* thrift.h: appends Thrift's compact protocol to a buffer. Fields of a struct are put in rising order of id. */
#ifndef CN_FORMAT_PARQUET_WRITE_THRIFT_H
#define CN_FORMAT_PARQUET_WRITE_THRIFT_H

#include "base/buffer.h"
#include "format/parquet/wire.h"

/* One open struct. A struct that is a list item, or the outermost one, comes from cn_thrift_begin. */
typedef struct {
    cn_buffer *buffer;
    int last_id;
} cn_thrift_out;

static inline cn_thrift_out cn_thrift_begin(cn_buffer *buffer) { return (cn_thrift_out){buffer, 0}; }
static inline void cn_thrift_put_end(cn_thrift_out *out) { cn_buffer_append_byte(out->buffer, CN_THRIFT_STOP); }

static inline void cn_thrift_put_field(cn_thrift_out *out, int id, cn_thrift_type type) {
    int step = id - out->last_id;
    cn_buffer_append_byte(out->buffer, (uint8_t)((step <= 15 ? step << 4 : 0) | (int)type));
    if (step > 15) cn_buffer_append_zigzag(out->buffer, id);
    out->last_id = id;
}
static inline void cn_thrift_put_bool(cn_thrift_out *out, int id, bool value) {
    cn_thrift_put_field(out, id, value ? CN_THRIFT_TRUE : CN_THRIFT_FALSE);
}
static inline void cn_thrift_put_i32(cn_thrift_out *out, int id, int32_t value) {
    cn_thrift_put_field(out, id, CN_THRIFT_I32);
    cn_buffer_append_zigzag(out->buffer, value);
}
static inline void cn_thrift_put_i64(cn_thrift_out *out, int id, int64_t value) {
    cn_thrift_put_field(out, id, CN_THRIFT_I64);
    cn_buffer_append_zigzag(out->buffer, value);
}
static inline void cn_thrift_put_binary_item(cn_buffer *buffer, cn_bytes bytes) {
    cn_buffer_append_varint(buffer, bytes.size);
    cn_buffer_append(buffer, bytes.data, bytes.size);
}
static inline void cn_thrift_put_binary(cn_thrift_out *out, int id, cn_bytes bytes) {
    cn_thrift_put_field(out, id, CN_THRIFT_BINARY);
    cn_thrift_put_binary_item(out->buffer, bytes);
}
/* The caller fills the struct that this returns, and ends it. */
static inline cn_thrift_out cn_thrift_put_struct(cn_thrift_out *out, int id) {
    cn_thrift_put_field(out, id, CN_THRIFT_STRUCT);
    return cn_thrift_begin(out->buffer);
}
static inline void cn_thrift_put_empty_struct(cn_thrift_out *out, int id) {
    cn_thrift_put_field(out, id, CN_THRIFT_STRUCT);
    cn_thrift_put_end(out);
}
/* The caller appends the items. */
static inline void cn_thrift_put_list(cn_thrift_out *out, int id, cn_thrift_type item_type, size_t count) {
    cn_thrift_put_field(out, id, CN_THRIFT_LIST);
    cn_buffer_append_byte(out->buffer, (uint8_t)(CN_MIN(count, 15) << 4 | item_type));
    if (count >= 15) cn_buffer_append_varint(out->buffer, count);
}

#endif
