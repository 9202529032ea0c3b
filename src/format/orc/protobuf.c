/* protobuf.c: the four wire types that ORC's messages use. */
#include "format/orc/protobuf.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

cenote_status cn_proto_next(cn_cursor *message, cn_proto_field *out, cenote_error *err) {
    uint64_t key, size;
    const uint8_t *data;
    CN_TRY(cn_cursor_varint(message, &key, err));
    *out = (cn_proto_field){.tag = key >> 3};
    switch (key & 7) {
    case WIRE_VARINT: return cn_cursor_varint(message, &out->number, err);
    case WIRE_FIXED64:
    case WIRE_FIXED32:
        size = (key & 7) == WIRE_FIXED64 ? 8 : 4;
        CN_TRY(cn_cursor_take(message, size, &data, err));
        memcpy(&out->number, data, size);
        return CENOTE_OK;
    case WIRE_BYTES:
        CN_TRY(cn_cursor_varint(message, &size, err));
        CN_TRY(cn_cursor_take(message, size, &data, err));
        out->bytes = (cn_bytes){data, (size_t)size};
        return CENOTE_OK;
    default: return cn_fail(err, CENOTE_CORRUPT, "metadata has the unknown wire type %d", (int)(key & 7));
    }
}

cenote_status cn_proto_count(cn_bytes message, uint64_t tag, size_t *out, cenote_error *err) {
    *out = 0;
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        *out += field.tag == tag;
    }
    return CENOTE_OK;
}

cenote_status cn_proto_append_numbers(const cn_proto_field *field, cn_proto_numbers *out, cenote_error *err) {
    if (!field->bytes.data) return CN_VEC_PUSH(out, field->number, err);
    for (cn_cursor cursor = cn_cursor_over(field->bytes); cn_cursor_left(&cursor);) {
        uint64_t number;
        CN_TRY(cn_cursor_varint(&cursor, &number, err));
        CN_TRY(CN_VEC_PUSH(out, number, err));
    }
    return CENOTE_OK;
}
