/* values.c: decodes Avro values into builders, and encodes rows of columns. */
#include "format/avro/values.h"

#include "base/utf8.h"
#include "column/value_text.h"

#define MILLIS_PER_DAY INT64_C(86400000)

static cenote_status decode_string(cn_avro_input *in, cn_builder *builder, cenote_error *err) {
    cn_value value = {0};
    CN_TRY(cn_avro_read_bytes(in, &value.bytes, err));
    if (cn_utf8_valid_size(value.bytes) != value.bytes.size)
        return cn_fail(err, CENOTE_CORRUPT, "an Avro string is not valid UTF-8");
    return cn_builder_append(builder, value, err);
}

static cenote_status decode_binary(cn_avro_input *in, const cn_avro_node *node, cn_builder *builder,
                                   cenote_error *err) {
    cn_bytes bytes = {NULL, (size_t)node->size};
    CN_TRY(node->kind == CN_AVRO_FIXED ? cn_cursor_take(&in->cursor, bytes.size, &bytes.data, err)
                                       : cn_avro_read_bytes(in, &bytes, err));
    cn_value value = {.bytes = bytes};
    if (builder->type->id == CN_TYPE_DECIMAL) {
        cn_int128 limit = cn_power_of_ten(builder->type->precision);
        if (!cn_avro_decimal_load(bytes, &value.decimal) || value.decimal >= limit || value.decimal <= -limit)
            return cn_fail(err, CENOTE_CORRUPT, "an Avro decimal does not fit %d digits", builder->type->precision);
    }
    return cn_builder_append(builder, value, err);
}

static cenote_status decode_integer(cn_avro_input *in, const cn_avro_node *node, cn_builder *builder,
                                    cenote_error *err) {
    int64_t value = 0;
    int32_t narrow = 0;
    CN_TRY(node->kind == CN_AVRO_INT ? cn_avro_read_int(in, &narrow, err) : cn_avro_read_long(in, &value, err));
    value += narrow;
    bool micros = builder->type->id == CN_TYPE_TIME_NANOS;
    if ((micros || builder->type->id == CN_TYPE_TIME) && (value < 0 || value > MILLIS_PER_DAY * (micros ? 1000 : 1)))
        return cn_fail(err, CENOTE_CORRUPT, "the Avro time %" PRId64 " is not within a day", value);
    return cn_builder_append(builder, cn_value_int(micros ? value * 1000 : value), err);
}

static cenote_status decode_real(cn_avro_input *in, bool is_float, cn_builder *builder, cenote_error *err) {
    const uint8_t *bytes;
    CN_TRY(cn_cursor_take(&in->cursor, is_float ? sizeof(float) : sizeof(double), &bytes, err));
    cn_value value = {0};
    if (is_float) {
        float narrow;
        memcpy(&narrow, bytes, sizeof narrow);
        value.real = narrow;
    } else {
        memcpy(&value.real, bytes, sizeof value.real);
    }
    return cn_builder_append(builder, value, err);
}

static cenote_status decode_list(cn_avro_input *in, const cn_avro_node *node, cn_builder *builder, cenote_error *err) {
    cn_builder *item = &builder->children[0];
    for (;;) {
        size_t count;
        CN_TRY(cn_avro_read_run(in, node, &count, err));
        if (count == 0) return cn_builder_end(builder, err);
        for (size_t i = 0; i < count; i++) {
            if (node->kind == CN_AVRO_ARRAY) {
                CN_TRY(cn_avro_decode(in, node->children[0], item, err));
                continue;
            }
            CN_TRY(decode_string(in, &item->children[0], err));
            CN_TRY(cn_avro_decode(in, node->children[0], &item->children[1], err));
            CN_TRY(cn_builder_end(item, err));
        }
    }
}

static cenote_status decode_union(cn_avro_input *in, const cn_avro_node *node, cn_builder *builder, cenote_error *err) {
    size_t branch;
    CN_TRY(cn_avro_read_choice(in, node, &branch, err));
    if (node->children[branch]->kind == CN_AVRO_NULL || cn_avro_unwrap(node) != node)
        return cn_avro_decode(in, node->children[branch], builder, err);
    cn_builder *member = builder->children;
    for (size_t i = 0; i < node->count; i++) {
        if (node->children[i]->kind == CN_AVRO_NULL) continue;
        CN_TRY(i == branch ? cn_avro_decode(in, node->children[i], member, err) : cn_builder_append_null(member, err));
        member++;
    }
    return cn_builder_end(builder, err);
}

cenote_status cn_avro_decode(cn_avro_input *in, const cn_avro_node *node, cn_builder *builder, cenote_error *err) {
    const uint8_t *byte;
    size_t symbol;
    switch (node->kind) {
    case CN_AVRO_NULL: return cn_builder_append_null(builder, err);
    case CN_AVRO_BOOLEAN:
        CN_TRY(cn_cursor_take(&in->cursor, 1, &byte, err));
        return cn_builder_append(builder, cn_value_int(*byte != 0), err);
    case CN_AVRO_INT:
    case CN_AVRO_LONG: return decode_integer(in, node, builder, err);
    case CN_AVRO_FLOAT:
    case CN_AVRO_DOUBLE: return decode_real(in, node->kind == CN_AVRO_FLOAT, builder, err);
    case CN_AVRO_STRING: return decode_string(in, builder, err);
    case CN_AVRO_BYTES:
    case CN_AVRO_FIXED: return decode_binary(in, node, builder, err);
    case CN_AVRO_ENUM:
        CN_TRY(cn_avro_read_choice(in, node, &symbol, err));
        return cn_builder_append(builder, cn_value_text(node->labels[symbol]), err);
    case CN_AVRO_ARRAY:
    case CN_AVRO_MAP: return decode_list(in, node, builder, err);
    case CN_AVRO_UNION: return decode_union(in, node, builder, err);
    default:
        for (size_t i = 0; i < node->count; i++)
            CN_TRY(cn_avro_decode(in, node->children[i], &builder->children[i], err));
        return cn_builder_end(builder, err);
    }
}

static cenote_status encode_list(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out,
                                 cenote_error *err) {
    const cn_type *item_type = type->fields[0].type;
    const cn_column *items = &column->children[0];
    bool by_string = cn_type_is_map(type) && cn_type_is_string(item_type->fields[0].type);
    size_t start = (size_t)column->offsets[row], end = (size_t)column->offsets[row + 1];
    if (end > start) cn_buffer_append_zigzag(out, (int64_t)(end - start));
    for (size_t i = start; i < end; i++) {
        if (!by_string) {
            CN_TRY(cn_avro_encode(item_type, items, i, out, err));
            continue;
        }
        if (cn_column_is_null(&items->children[0], i))
            return cn_fail(err, CENOTE_INVALID, "an Avro map cannot have a null key");
        cn_avro_append_bytes(out, cn_column_bytes_at(&items->children[0], i));
        CN_TRY(cn_avro_encode(item_type->fields[1].type, &items->children[1], i, out, err));
    }
    cn_buffer_append_byte(out, 0);
    return CENOTE_OK;
}

static void encode_fixed(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    if (type->id == CN_TYPE_DECIMAL) {
        uint8_t bytes[16];
        size_t size = cn_avro_decimal_store(cn_value_at(type, column, row).decimal, bytes);
        cn_avro_append_bytes(out, (cn_bytes){bytes, size});
    } else if (type->id == CN_TYPE_BOOLEAN || cn_type_is_float(type)) {
        cn_buffer_append(out, (const uint8_t *)column->values + row * column->width, column->width);
    } else {
        cn_buffer_append_zigzag(out, cn_column_int_at(column, row));
    }
}

cenote_status cn_avro_encode_record(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out,
                                    cenote_error *err) {
    for (size_t i = 0; i < type->field_count; i++)
        CN_TRY(cn_context(cn_avro_encode(type->fields[i].type, &column->children[i], row, out, err), err, "column %s",
                          type->fields[i].name));
    return CENOTE_OK;
}

cenote_status cn_avro_encode(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out,
                             cenote_error *err) {
    bool is_null = cn_column_is_null(column, row);
    if (type->nullable) cn_avro_append_presence(out, !is_null);
    if (is_null) return type->nullable ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "null in a NOT NULL column");
    switch (column->layout) {
    case CN_LAYOUT_FIXED: encode_fixed(type, column, row, out); return CENOTE_OK;
    case CN_LAYOUT_BYTES: cn_avro_append_bytes(out, cn_column_bytes_at(column, row)); return CENOTE_OK;
    case CN_LAYOUT_LIST: return encode_list(type, column, row, out, err);
    default: return cn_avro_encode_record(type, column, row, out, err);
    }
}
