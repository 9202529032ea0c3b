/* wire.c: the parts of Avro's binary encoding that are too long to inline. */
#include "format/avro/wire.h"

cenote_status cn_avro_check_count(const cn_avro_input *in, const cn_avro_node *record, uint64_t count,
                                  cenote_error *err) {
    if (count <= (record->may_be_empty ? in->value_budget / record->weight : cn_cursor_left(&in->cursor)))
        return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "%" PRIu64 " Avro values in %zu bytes", count, cn_cursor_left(&in->cursor));
}

cenote_status cn_avro_read_run(cn_avro_input *in, const cn_avro_node *list, size_t *out, cenote_error *err) {
    int64_t count, size_bytes;
    CN_TRY(cn_avro_read_long(in, &count, err));
    *out = (size_t)(count < 0 ? 0 - (uint64_t)count : (uint64_t)count);
    if (count == 0) return CENOTE_OK;
    if (count < 0) CN_TRY(cn_avro_read_long(in, &size_bytes, err));
    /* A map's entry has a key, so like the map itself it is never empty. */
    CN_TRY(cn_avro_check_count(in, list->kind == CN_AVRO_MAP ? list : list->children[0], *out, err));
    if (*out * list->weight > in->value_budget)
        return cn_fail(err, CENOTE_UNSUPPORTED, "an Avro block decodes to too many values for its size");
    in->value_budget -= *out * list->weight;
    return CENOTE_OK;
}

static cenote_status skip_list(cn_avro_input *in, const cn_avro_node *node, cenote_error *err) {
    for (;;) {
        size_t count;
        CN_TRY(cn_avro_read_run(in, node, &count, err));
        if (count == 0) return CENOTE_OK;
        for (size_t i = 0; i < count; i++) {
            cn_bytes key;
            if (node->kind == CN_AVRO_MAP) CN_TRY(cn_avro_read_bytes(in, &key, err));
            CN_TRY(cn_avro_skip(in, node->children[0], err));
        }
    }
}

cenote_status cn_avro_skip(cn_avro_input *in, const cn_avro_node *node, cenote_error *err) {
    cn_bytes bytes;
    int64_t number;
    size_t branch;
    switch (node->kind) {
    case CN_AVRO_NULL: return CENOTE_OK;
    case CN_AVRO_BOOLEAN: return cn_cursor_take(&in->cursor, 1, &bytes.data, err);
    case CN_AVRO_FLOAT: return cn_cursor_take(&in->cursor, 4, &bytes.data, err);
    case CN_AVRO_DOUBLE: return cn_cursor_take(&in->cursor, 8, &bytes.data, err);
    case CN_AVRO_FIXED: return cn_cursor_take(&in->cursor, (uint64_t)node->size, &bytes.data, err);
    case CN_AVRO_BYTES:
    case CN_AVRO_STRING: return cn_avro_read_bytes(in, &bytes, err);
    case CN_AVRO_ARRAY:
    case CN_AVRO_MAP: return skip_list(in, node, err);
    case CN_AVRO_UNION:
        CN_TRY(cn_avro_read_choice(in, node, &branch, err));
        return cn_avro_skip(in, node->children[branch], err);
    case CN_AVRO_RECORD:
        for (size_t i = 0; i < node->count; i++) CN_TRY(cn_avro_skip(in, node->children[i], err));
        return CENOTE_OK;
    default: return cn_avro_read_long(in, &number, err);
    }
}

size_t cn_avro_decimal_store(cn_int128 value, uint8_t out[16]) {
    size_t size = 1;
    for (cn_int128 rest = value >> 7; rest != 0 && rest != -1; rest >>= 8) size++;
    for (size_t i = 0; i < size; i++) out[i] = (uint8_t)(value >> (8 * (size - 1 - i)));
    return size;
}

bool cn_avro_decimal_load(cn_bytes bytes, cn_int128 *out) {
    if (bytes.size == 0) return false;
    cn_int128 value = bytes.data[0] & 0x80 ? -1 : 0;
    for (size_t i = 0; i < bytes.size; i++) {
        if (value >> 119 != value >> 127) return false;
        value = (cn_int128)((cn_uint128)value << 8 | bytes.data[i]);
    }
    *out = value;
    return true;
}
