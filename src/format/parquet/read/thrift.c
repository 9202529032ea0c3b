/* thrift.c: reads Thrift's compact protocol. Every value takes at least a byte, so work is bounded by the input. */
#include "format/parquet/read/thrift.h"

enum { MAX_SKIP_DEPTH = 32, LONG_LIST = 15 };

void cn_thrift_fail(cn_thrift *in) {
    in->failed = true;
    in->cursor.pos = in->cursor.size;
}

static const uint8_t *take(cn_thrift *in, uint64_t size) {
    const uint8_t *bytes = NULL;
    if (cn_cursor_take(&in->cursor, size, &bytes, NULL) != CENOTE_OK) cn_thrift_fail(in);
    return bytes;
}

static uint8_t read_byte(cn_thrift *in) {
    const uint8_t *byte = take(in, 1);
    return byte ? *byte : 0;
}

static uint64_t read_varint(cn_thrift *in) {
    uint64_t value = 0;
    if (cn_cursor_varint(&in->cursor, &value, NULL) != CENOTE_OK) cn_thrift_fail(in);
    return value;
}

static int64_t read_zigzag(cn_thrift *in) {
    int64_t value = 0;
    if (cn_cursor_zigzag(&in->cursor, &value, NULL) != CENOTE_OK) cn_thrift_fail(in);
    return value;
}

bool cn_thrift_next(cn_thrift *in, cn_thrift_field *field) {
    uint8_t header = read_byte(in);
    field->type = (cn_thrift_type)(header & 15);
    if (field->type == CN_THRIFT_STOP) return false;
    field->id = (uint16_t)(header >> 4 ? field->id + (header >> 4) : read_zigzag(in));
    return !in->failed;
}

static cn_thrift_type as_item_type(unsigned code) {
    return code == CN_THRIFT_TRUE || code == CN_THRIFT_FALSE ? CN_THRIFT_BYTE : (cn_thrift_type)code;
}

static size_t read_list_header(cn_thrift *in, size_t least_item_bytes, cn_thrift_type *item_type) {
    uint8_t header = read_byte(in);
    uint64_t count = header >> 4 == LONG_LIST ? read_varint(in) : (uint64_t)(header >> 4);
    *item_type = as_item_type(header & 15u);
    if (count <= cn_cursor_left(&in->cursor) / least_item_bytes) return (size_t)count;
    cn_thrift_fail(in);
    return 0;
}

static void skip_value(cn_thrift *in, cn_thrift_type type, int depth);

static void skip_container(cn_thrift *in, cn_thrift_type type, int depth) {
    if (depth > MAX_SKIP_DEPTH) {
        cn_thrift_fail(in);
    } else if (type == CN_THRIFT_STRUCT) {
        for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) skip_value(in, field.type, depth);
    } else if (type == CN_THRIFT_MAP) {
        uint64_t count = read_varint(in);
        unsigned types = count ? read_byte(in) : 0;
        for (; count && !in->failed; count--) {
            skip_value(in, as_item_type(types >> 4), depth);
            skip_value(in, as_item_type(types & 15), depth);
        }
    } else {
        cn_thrift_type item_type;
        for (size_t left = read_list_header(in, 1, &item_type); left && !in->failed; left--)
            skip_value(in, item_type, depth);
    }
}

static void skip_value(cn_thrift *in, cn_thrift_type type, int depth) {
    switch (type) {
    case CN_THRIFT_TRUE:
    case CN_THRIFT_FALSE: break;
    case CN_THRIFT_BYTE: take(in, 1); break;
    case CN_THRIFT_I16:
    case CN_THRIFT_I32:
    case CN_THRIFT_I64: read_varint(in); break;
    case CN_THRIFT_DOUBLE: take(in, 8); break;
    case CN_THRIFT_UUID: take(in, 16); break;
    case CN_THRIFT_BINARY: take(in, read_varint(in)); break;
    case CN_THRIFT_LIST:
    case CN_THRIFT_SET:
    case CN_THRIFT_MAP:
    case CN_THRIFT_STRUCT: skip_container(in, type, depth + 1); break;
    default: cn_thrift_fail(in); break;
    }
}

void cn_thrift_skip(cn_thrift *in, cn_thrift_type type) { skip_value(in, type, 0); }

static bool expect(cn_thrift *in, cn_thrift_type type, cn_thrift_type wanted) {
    if (type != wanted) cn_thrift_skip(in, type);
    return type == wanted;
}

bool cn_thrift_struct(cn_thrift *in, cn_thrift_type type) { return expect(in, type, CN_THRIFT_STRUCT); }

int32_t cn_thrift_union(cn_thrift *in, cn_thrift_type type) {
    cn_thrift_field field = {0};
    if (!cn_thrift_struct(in, type)) return 0;
    while (cn_thrift_next(in, &field)) cn_thrift_skip(in, field.type);
    return field.id;
}

int64_t cn_thrift_int(cn_thrift *in, cn_thrift_type type) {
    if (type >= CN_THRIFT_I16 && type <= CN_THRIFT_I64) return read_zigzag(in);
    return expect(in, type, CN_THRIFT_BYTE) ? (int8_t)read_byte(in) : 0;
}

int32_t cn_thrift_int32(cn_thrift *in, cn_thrift_type type) {
    int64_t value = cn_thrift_int(in, type);
    if (value >= INT32_MIN && value <= INT32_MAX) return (int32_t)value;
    cn_thrift_fail(in);
    return 0;
}

bool cn_thrift_bool(cn_thrift *in, cn_thrift_type type) { return expect(in, type, CN_THRIFT_TRUE); }

cn_bytes cn_thrift_binary(cn_thrift *in, cn_thrift_type type) {
    if (!expect(in, type, CN_THRIFT_BINARY)) return (cn_bytes){0};
    uint64_t size = read_varint(in);
    const uint8_t *data = take(in, size);
    return (cn_bytes){data, data ? (size_t)size : 0};
}

size_t cn_thrift_list(cn_thrift *in, cn_thrift_type type, size_t least_item_bytes, cn_thrift_type *item_type) {
    *item_type = CN_THRIFT_STOP;
    return expect(in, type, CN_THRIFT_LIST) ? read_list_header(in, least_item_bytes, item_type) : 0;
}
