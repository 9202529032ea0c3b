/* footer.c: parses FileMetaData. The case labels are the field ids of Parquet's Thrift definition. */
#include "format/parquet/read/footer.h"

#include "format/parquet/read/thrift.h"

/* No valid item is smaller, which bounds what a false list length can make us allocate. */
enum { LEAST_ELEMENT_BYTES = 3, LEAST_CHUNK_BYTES = 8, LEAST_GROUP_BYTES = 5 };

static void parse_logical_parameters(cn_thrift *in, cn_pq_element *element) {
    bool is_decimal = element->logical == CN_PARQUET_LOGICAL_DECIMAL;
    bool is_integer = element->logical == CN_PARQUET_LOGICAL_INTEGER;
    bool is_time = element->logical == CN_PARQUET_LOGICAL_TIME || element->logical == CN_PARQUET_LOGICAL_TIMESTAMP;
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        if (is_decimal && field.id == 1)
            element->scale = cn_thrift_int32(in, field.type);
        else if (is_decimal && field.id == 2)
            element->precision = cn_thrift_int32(in, field.type);
        else if (is_integer && field.id == 1)
            element->integer_bits = cn_thrift_int32(in, field.type);
        else if (is_integer && field.id == 2)
            element->is_signed = cn_thrift_bool(in, field.type);
        else if (is_time && field.id == 1)
            element->is_utc = cn_thrift_bool(in, field.type);
        else if (is_time && field.id == 2)
            element->time_unit = cn_thrift_union(in, field.type);
        else
            cn_thrift_skip(in, field.type);
    }
}

static void parse_logical(cn_thrift *in, cn_thrift_type type, cn_pq_element *element) {
    if (!cn_thrift_struct(in, type)) return;
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        element->logical = field.id;
        if (cn_thrift_struct(in, field.type)) parse_logical_parameters(in, element);
    }
}

static void parse_element(cn_thrift *in, cn_pq_element *element) {
    *element = (cn_pq_element){.physical = -1, .field_id = -1, .converted = CN_PARQUET_CONVERTED_NONE};
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        switch (field.id) {
        case 1: element->physical = cn_thrift_int32(in, field.type); break;
        case 2: element->length = cn_thrift_int32(in, field.type); break;
        case 3: element->repetition = cn_thrift_int32(in, field.type); break;
        case 4: element->name = cn_thrift_binary(in, field.type); break;
        case 5: element->child_count = cn_thrift_int32(in, field.type); break;
        case 6: element->converted = cn_thrift_int32(in, field.type); break;
        case 7: element->scale = cn_thrift_int32(in, field.type); break;
        case 8: element->precision = cn_thrift_int32(in, field.type); break;
        case 9: element->field_id = cn_thrift_int32(in, field.type); break;
        case 10: parse_logical(in, field.type, element); break;
        default: cn_thrift_skip(in, field.type); break;
        }
    }
}

static cn_bytes keep_struct(cn_thrift *in, cn_thrift_type type) {
    size_t start = in->cursor.pos;
    cn_thrift_skip(in, type);
    return (cn_bytes){in->cursor.data + start, type == CN_THRIFT_STRUCT ? in->cursor.pos - start : 0};
}

static void parse_column_metadata(cn_thrift *in, cn_thrift_type type, cn_pq_chunk_info *chunk) {
    int64_t data_offset = 0, dictionary_offset = 0;
    if (!cn_thrift_struct(in, type)) return;
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        switch (field.id) {
        case 1: chunk->physical = cn_thrift_int32(in, field.type); break;
        case 4: chunk->codec = cn_thrift_int32(in, field.type); break;
        case 5: chunk->value_count = cn_thrift_int(in, field.type); break;
        case 6: chunk->decoded_bytes = cn_thrift_int(in, field.type); break;
        case 7: chunk->pages.size_bytes = cn_thrift_int(in, field.type); break;
        case 9: data_offset = cn_thrift_int(in, field.type); break;
        case 11: dictionary_offset = cn_thrift_int(in, field.type); break;
        case 12: chunk->statistics = keep_struct(in, field.type); break;
        default: cn_thrift_skip(in, field.type); break;
        }
    }
    /* Some writers store 0 for "no such page". */
    bool dictionary_first = dictionary_offset > 0 && (dictionary_offset < data_offset || data_offset == 0);
    chunk->pages.offset = dictionary_first ? dictionary_offset : data_offset;
}

static void parse_chunk(cn_thrift *in, cn_pq_chunk_info *chunk) {
    chunk->physical = -1;
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        switch (field.id) {
        case 1: chunk->is_external = cn_thrift_binary(in, field.type).size > 0; break;
        case 3: parse_column_metadata(in, field.type, chunk); break;
        case 4: chunk->offset_index.offset = cn_thrift_int(in, field.type); break;
        case 5: chunk->offset_index.size_bytes = cn_thrift_int(in, field.type); break;
        case 6: chunk->column_index.offset = cn_thrift_int(in, field.type); break;
        case 7: chunk->column_index.size_bytes = cn_thrift_int(in, field.type); break;
        case 8: chunk->is_encrypted = cn_thrift_union(in, field.type) != 0; break;
        default: cn_thrift_skip(in, field.type); break;
        }
    }
}

static size_t start_structs(cn_thrift *in, cn_thrift_type type, size_t least_item_bytes) {
    cn_thrift_type item_type;
    size_t count = cn_thrift_list(in, type, least_item_bytes, &item_type);
    if (count == 0 || item_type == CN_THRIFT_STRUCT) return count;
    cn_thrift_fail(in);
    return 0;
}

static cenote_status parse_group(cn_thrift *in, cn_arena *arena, cn_pq_group_info *group, cenote_error *err) {
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        if (field.id == 1 && !group->chunks) {
            group->chunk_count = start_structs(in, field.type, LEAST_CHUNK_BYTES);
            CN_NEW(group->chunks, arena, group->chunk_count, err);
            for (size_t i = 0; i < group->chunk_count; i++) parse_chunk(in, &group->chunks[i]);
        } else if (field.id == 3) {
            group->row_count = cn_thrift_int(in, field.type);
        } else {
            cn_thrift_skip(in, field.type);
        }
    }
    return CENOTE_OK;
}

static cenote_status parse_file_field(cn_thrift *in, cn_thrift_field field, cn_arena *arena, cn_pq_footer *footer,
                                      cenote_error *err) {
    switch (field.id) {
    case 2:
        footer->element_count = start_structs(in, field.type, LEAST_ELEMENT_BYTES);
        CN_NEW(footer->elements, arena, footer->element_count, err);
        for (size_t i = 0; i < footer->element_count; i++) parse_element(in, &footer->elements[i]);
        break;
    case 4:
        footer->group_count = start_structs(in, field.type, LEAST_GROUP_BYTES);
        CN_NEW(footer->groups, arena, footer->group_count, err);
        for (size_t i = 0; i < footer->group_count; i++) CN_TRY(parse_group(in, arena, &footer->groups[i], err));
        break;
    case 6: footer->created_by = cn_thrift_binary(in, field.type); break;
    case 7:
        footer->column_order_count = start_structs(in, field.type, 1);
        CN_NEW(footer->column_orders, arena, footer->column_order_count, err);
        for (size_t i = 0; i < footer->column_order_count; i++)
            footer->column_orders[i] = cn_thrift_union(in, CN_THRIFT_STRUCT);
        break;
    default: cn_thrift_skip(in, field.type); break;
    }
    return CENOTE_OK;
}

cenote_status cn_pq_footer_parse(cn_bytes bytes, cn_arena *arena, cn_pq_footer *out, cenote_error *err) {
    cn_thrift in = cn_thrift_over(bytes);
    cn_pq_footer footer = {0};
    for (cn_thrift_field field = {0}; cn_thrift_next(&in, &field);)
        CN_TRY(parse_file_field(&in, field, arena, &footer, err));
    if (in.failed || footer.element_count == 0 || !footer.groups)
        return cn_fail(err, CENOTE_CORRUPT, "the Parquet footer is damaged");
    *out = footer;
    return CENOTE_OK;
}
