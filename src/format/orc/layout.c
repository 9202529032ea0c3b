/* layout.c: parses a stripe's footer, in which streams follow each other with no gaps, and its row indexes. */
#include "format/orc/layout.h"

#include "format/orc/input.h"

enum { FOOTER_STREAMS = 1, FOOTER_ENCODINGS, FOOTER_ZONE };
enum { STREAM_KIND = 1, STREAM_COLUMN, STREAM_BYTES };
enum { ENCODING_KIND = 1, ENCODING_DICTIONARY_SIZE };
enum { DIRECT, DICTIONARY, DIRECT_V2, DICTIONARY_V2 };
enum { INDEX_ENTRIES = 1, ENTRY_POSITIONS = 1, ENTRY_STATISTICS = 2 };

/* The first fields of a message of numbers, by tag. */
typedef struct {
    uint64_t at[4];
} numbers;

static cenote_status parse_numbers(cn_bytes message, numbers *out, cenote_error *err) {
    *out = (numbers){0};
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag < CN_COUNT(out->at)) out->at[field.tag] = field.number;
    }
    return CENOTE_OK;
}

/* Takes the stream off the front of `rest`. */
static cenote_status add_stream(cn_orc_layout *layout, cn_bytes message, cn_range *rest, cenote_error *err) {
    numbers stream;
    CN_TRY(parse_numbers(message, &stream, err));
    uint64_t kind = stream.at[STREAM_KIND], column = stream.at[STREAM_COLUMN], size = stream.at[STREAM_BYTES];
    if (size > rest->size_bytes) return cn_fail(err, CENOTE_CORRUPT, "a stream passes the end of its stripe");
    if (kind < CN_ORC_STREAM_KINDS && column < layout->file->schema.node_count)
        layout->columns[column].streams[kind] = (cn_range){rest->offset, size};
    *rest = (cn_range){rest->offset + size, rest->size_bytes - size};
    return CENOTE_OK;
}

static cenote_status set_encoding(cn_bytes message, cn_orc_column_layout *column, cenote_error *err) {
    numbers encoding;
    CN_TRY(parse_numbers(message, &encoding, err));
    uint64_t kind = encoding.at[ENCODING_KIND];
    if (kind > DICTIONARY_V2) return cn_fail(err, CENOTE_UNSUPPORTED, "ORC encoding %" PRIu64 " is unknown", kind);
    column->has_dictionary = kind == DICTIONARY || kind == DICTIONARY_V2;
    column->is_version_2 = kind >= DIRECT_V2;
    column->dictionary_size = encoding.at[ENCODING_DICTIONARY_SIZE];
    return CENOTE_OK;
}

static cenote_status read_message(const cn_orc_file *file, cn_range range, cn_arena *arena, cn_bytes *out,
                                  cenote_error *err) {
    CN_AUTO(cn_buffer) plain = {0};
    CN_TRY(cn_orc_read_whole(file, range, &plain, err));
    *out = (cn_bytes){NULL, plain.size};
    if (plain.size) CN_SET(out->data, cn_arena_copy(arena, plain.data, plain.size), err);
    return CENOTE_OK;
}

cenote_status cn_orc_layout_read(const cn_orc_file *file, const cn_orc_stripe_info *info, cn_arena *arena,
                                 cn_orc_layout *out, cenote_error *err) {
    cn_orc_layout layout = {.file = file, .info = info};
    if (file->group_rows) layout.group_count = ((uint64_t)info->row_count + file->group_rows - 1) / file->group_rows;
    cn_range rest = {info->offset, info->index_bytes + info->data_bytes};
    cn_bytes footer;
    CN_TRY(read_message(file, (cn_range){rest.offset + rest.size_bytes, info->footer_bytes}, arena, &footer, err));
    CN_NEW(layout.columns, arena, file->schema.node_count, err);
    size_t encodings = 0;
    for (cn_cursor cursor = cn_cursor_over(footer); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == FOOTER_STREAMS) CN_TRY(add_stream(&layout, field.bytes, &rest, err));
        if (field.tag == FOOTER_ENCODINGS && encodings < file->schema.node_count)
            CN_TRY(set_encoding(field.bytes, &layout.columns[encodings++], err));
        if (field.tag == FOOTER_ZONE) layout.zone_name = field.bytes;
    }
    if (encodings < file->schema.node_count)
        return cn_fail(err, CENOTE_CORRUPT, "column %zu has no encoding", encodings);
    *out = layout;
    return CENOTE_OK;
}

static cenote_status parse_entry(cn_bytes message, cn_orc_index_entry *out, cenote_error *err) {
    out->message = message;
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == ENTRY_STATISTICS) out->statistics = field.bytes;
    }
    return CENOTE_OK;
}

/* An index with another number of entries than the stripe has row groups counts as none. */
static cenote_status load_index(cn_orc_layout *layout, cn_orc_column_layout *column, cn_arena *arena,
                                cenote_error *err) {
    cn_bytes index;
    size_t count;
    CN_TRY(read_message(layout->file, column->streams[CN_ORC_ROW_INDEX], arena, &index, err));
    CN_TRY(cn_proto_count(index, INDEX_ENTRIES, &count, err));
    if (count == 0 || count != layout->group_count) return CENOTE_OK;
    cn_orc_index_entry *entry;
    CN_NEW(entry, arena, count, err);
    column->index = entry;
    for (cn_cursor cursor = cn_cursor_over(index); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == INDEX_ENTRIES) CN_TRY(parse_entry(field.bytes, entry++, err));
    }
    return CENOTE_OK;
}

cenote_status cn_orc_layout_load_indexes(cn_orc_layout *layout, const cn_orc_node *node, cn_arena *arena,
                                         bool *complete, cenote_error *err) {
    *complete = true;
    for (size_t number = node->number; number < node->end; number++) {
        CN_TRY(cn_context(load_index(layout, &layout->columns[number], arena, err), err, "row index"));
        *complete &= layout->columns[number].index != NULL;
    }
    return CENOTE_OK;
}

cenote_status cn_orc_index_positions(const cn_orc_index_entry *entry, cn_proto_numbers *out, cenote_error *err) {
    out->count = 0;
    for (cn_cursor cursor = cn_cursor_over(entry->message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == ENTRY_POSITIONS) CN_TRY(cn_proto_append_numbers(&field, out, err));
    }
    return CENOTE_OK;
}

static int compare_ranges(const void *a, const void *b) {
    return CN_COMPARE(((const cn_range *)a)->offset, ((const cn_range *)b)->offset);
}

cenote_status cn_orc_layout_prefetch(const cn_orc_layout *layout, const cn_orc_node *const *nodes, size_t count,
                                     bool indexes, cenote_error *err) {
    CN_AUTO_FREE cn_range *ranges = NULL;
    CN_SET(ranges, calloc(layout->file->schema.node_count * CN_ORC_STREAM_KINDS, sizeof *ranges), err);
    size_t range_count = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t number = nodes[i]->number; number < nodes[i]->end; number++)
            for (int kind = 0; kind < CN_ORC_STREAM_KINDS; kind++)
                if ((kind == CN_ORC_ROW_INDEX) == indexes)
                    ranges[range_count++] = layout->columns[number].streams[kind];
    qsort(ranges, range_count, sizeof *ranges, compare_ranges);
    cn_orc_file_prefetch(layout->file, ranges, range_count);
    return CENOTE_OK;
}
