/* wire.h: Avro's binary encoding of single values. */
#ifndef CN_FORMAT_AVRO_WIRE_H
#define CN_FORMAT_AVRO_WIRE_H

#include "base/cursor.h"
#include "format/avro/schema.h"

/* The decoded bytes of one block. */
typedef struct {
    cn_cursor cursor;
    /* A null takes few bytes or none, but becomes a value in each column below it. So the bytes left cannot bound
     * what an array decodes to, and its items draw on this too. */
    uint64_t value_budget;
} cn_avro_input;

static inline cn_avro_input cn_avro_input_over(cn_bytes bytes) {
    return (cn_avro_input){cn_cursor_over(bytes), ((uint64_t)1 << 24) + 16 * (uint64_t)bytes.size};
}

CN_CHECKED static inline cenote_status cn_avro_read_long(cn_avro_input *in, int64_t *out, cenote_error *err) {
    cn_cursor *cursor = &in->cursor;
    if (CN_LIKELY(cursor->pos < cursor->size && cursor->data[cursor->pos] < 0x80)) {
        int64_t byte = cursor->data[cursor->pos++];
        *out = (byte >> 1) ^ -(byte & 1);
        return CENOTE_OK;
    }
    return cn_cursor_zigzag(cursor, out, err);
}

CN_CHECKED static inline cenote_status cn_avro_read_int(cn_avro_input *in, int32_t *out, cenote_error *err) {
    int64_t value;
    CN_TRY(cn_avro_read_long(in, &value, err));
    if (value < INT32_MIN || value > INT32_MAX)
        return cn_fail(err, CENOTE_CORRUPT, "%" PRId64 " does not fit an Avro int", value);
    *out = (int32_t)value;
    return CENOTE_OK;
}

CN_CHECKED static inline cenote_status cn_avro_read_bytes(cn_avro_input *in, cn_bytes *out, cenote_error *err) {
    int64_t size;
    CN_TRY(cn_avro_read_long(in, &size, err));
    out->size = (size_t)size;
    return cn_cursor_take(&in->cursor, (uint64_t)size, &out->data, err);
}

/* The branch of a union or the symbol of an enum. */
CN_CHECKED static inline cenote_status cn_avro_read_choice(cn_avro_input *in, const cn_avro_node *node, size_t *out,
                                                           cenote_error *err) {
    int64_t index;
    CN_TRY(cn_avro_read_long(in, &index, err));
    if (CN_UNLIKELY((uint64_t)index >= node->count))
        return cn_fail(err, CENOTE_CORRUPT, "Avro choice %" PRId64 " among %zu", index, node->count);
    *out = (size_t)index;
    return CENOTE_OK;
}

/* Fails unless the input could hold that many records. */
CN_CHECKED cenote_status cn_avro_check_count(const cn_avro_input *in, const cn_avro_node *record, uint64_t count,
                                             cenote_error *err);
/* The checked number of items in the next run of an array or a map; 0 at its end. */
CN_CHECKED cenote_status cn_avro_read_run(cn_avro_input *in, const cn_avro_node *list, size_t *out, cenote_error *err);
CN_CHECKED cenote_status cn_avro_skip(cn_avro_input *in, const cn_avro_node *node, cenote_error *err);

static inline void cn_avro_append_bytes(cn_buffer *out, cn_bytes bytes) {
    cn_buffer_append_zigzag(out, (int64_t)bytes.size);
    cn_buffer_append(out, bytes.data, bytes.size);
}
/* The branch of a ["null", T] union. */
static inline void cn_avro_append_presence(cn_buffer *out, bool present) {
    cn_buffer_append_byte(out, present ? 2 : 0);
}

/* Decimals are big-endian two's complement, here and in binary rows. Writes the shortest form and returns its size. */
size_t cn_avro_decimal_store(cn_int128 value, uint8_t out[16]);
/* False if there are no bytes, or the value needs more than 128 bits. */
bool cn_avro_decimal_load(cn_bytes bytes, cn_int128 *out);

#endif
