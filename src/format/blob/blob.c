/* blob.c: the file is its records, their sizes, the LE i32 length of those, and a version byte. A record is a magic
 * number, the payload, its own LE i64 size, and the CRC-32 of all that. Lists of sizes are zigzag differences. */
#include "format/blob/blob.h"

#include "base/compress.h"
#include "base/cursor.h"
#include "base/utf8.h"
#include "column/type_text.h"

#define VERSION 1
#define TRAILER_BYTES 5
#define RECORD_MAGIC 1481511375
#define RECORD_FRAME_BYTES 16
#define ARRAY_MAGIC 1094861634
#define MAP_MAGIC 0x4d424342
#define COLLECTION_HEAD_BYTES 9
#define SIZE_OF_NULL (-1)
#define SIZE_OF_PLACEHOLDER (-2)

typedef struct {
    cn_cursor input;
    int64_t last;
} size_list;

static cenote_status next_size(size_list *list, cenote_error *err) {
    int64_t step;
    CN_TRY(cn_cursor_zigzag(&list->input, &step, err));
    list->last = (int64_t)((uint64_t)list->last + (uint64_t)step);
    return CENOTE_OK;
}

static cenote_status read_index(cn_file *file, cn_arena *arena, cn_blob_file *out, cenote_error *err) {
    uint8_t trailer[TRAILER_BYTES], *index;
    if (cn_file_size(file) < TRAILER_BYTES) return cn_fail(err, CENOTE_CORRUPT, "the file is too short");
    uint64_t end = cn_file_size(file) - TRAILER_BYTES, offset = 0, *offsets;
    CN_TRY(cn_file_read(file, end, trailer, sizeof trailer, err));
    if (trailer[4] != VERSION) return cn_fail(err, CENOTE_UNSUPPORTED, "version %d is not supported", trailer[4]);
    size_t index_bytes = cn_load_le32(trailer), count = 0;
    if (index_bytes > end) return cn_fail(err, CENOTE_CORRUPT, "the index is larger than the file");
    end -= index_bytes;
    int64_t *sizes;
    CN_NEW(index, arena, index_bytes, err);
    CN_NEW(sizes, arena, index_bytes, err);
    CN_NEW(offsets, arena, index_bytes, err);
    CN_TRY(cn_file_read(file, end, index, index_bytes, err));
    for (size_list list = {{index, index_bytes, 0}, 0}; cn_cursor_left(&list.input); count++) {
        CN_TRY(next_size(&list, err));
        sizes[count] = list.last;
        offsets[count] = offset;
        if (list.last == SIZE_OF_NULL || list.last == SIZE_OF_PLACEHOLDER) continue;
        if (list.last < RECORD_FRAME_BYTES || (uint64_t)list.last > end - offset)
            return cn_fail(err, CENOTE_CORRUPT, "record %zu has an impossible size", count);
        offset += (uint64_t)list.last;
    }
    *out = (cn_blob_file){file, count, sizes, offsets};
    return offset == end ? CENOTE_OK : cn_fail(err, CENOTE_CORRUPT, "the index does not cover the file");
}

cenote_status cn_blob_file_open(cn_file *file, cn_arena *arena, cn_blob_file *out, cenote_error *err) {
    return cn_context(read_index(file, arena, out, err), err, "%s", cn_file_path(file));
}

bool cn_blob_file_sets(const cn_blob_file *blobs, size_t row) { return blobs->sizes[row] != SIZE_OF_PLACEHOLDER; }

/* Numbers are LE at their width, but a decimal is an i64, or else as many BE bytes as it needs. */
static bool decode_item(const cn_type *type, cn_bytes bytes, cn_value *out) {
    *out = (cn_value){.bytes = bytes};
    if (cn_type_layout(type) == CN_LAYOUT_BYTES)
        return !cn_type_is_string(type) || cn_utf8_valid_size(bytes) == bytes.size;
    bool is_decimal = type->id == CN_TYPE_DECIMAL, is_wide = is_decimal && type->precision > 18;
    if (!bytes.size || (is_wide ? bytes.size > 16 : bytes.size != (is_decimal ? 8 : cn_type_width(type)))) return false;
    cn_uint128 bits = bytes.data[is_wide ? 0 : bytes.size - 1] & 0x80 ? ~(cn_uint128)0 : 0;
    for (size_t i = 0; i < bytes.size; i++) bits = bits << 8 | bytes.data[is_wide ? i : bytes.size - 1 - i];
    out->decimal = (cn_int128)bits;
    return type->id != CN_TYPE_BOOLEAN || bits <= 1;
}

static cenote_status append_items(cn_cursor *data, size_list sizes, uint32_t count, cn_builder *builder,
                                  cenote_error *err) {
    for (uint32_t i = 0; i < count; i++) {
        cn_value value = CN_NULL_VALUE;
        CN_TRY(next_size(&sizes, err));
        if (sizes.last != SIZE_OF_NULL) {
            cn_bytes bytes = {NULL, (size_t)sizes.last};
            CN_TRY(cn_cursor_take(data, bytes.size, &bytes.data, err));
            if (cn_type_is_nested(builder->type) || !decode_item(builder->type, bytes, &value))
                return cn_fail(err, CENOTE_CORRUPT, "an item is not %s", cn_type_name(builder->type).text);
        }
        CN_TRY(cn_builder_append(builder, value, err));
    }
    return CENOTE_OK;
}

/* A magic number, a version and a count; the items of each part; the sizes of each part; the lengths of those. */
static cenote_status append_collection(cn_bytes payload, cn_builder *builder, cenote_error *err) {
    bool is_map = cn_type_is_map(builder->type);
    size_t part_count = is_map ? 2 : 1;
    if (payload.size < COLLECTION_HEAD_BYTES + 4 * part_count || payload.data[4] != VERSION ||
        cn_load_le32(payload.data) != (is_map ? MAP_MAGIC : ARRAY_MAGIC))
        return cn_fail(err, CENOTE_CORRUPT, "the record is not %s", cn_type_name(builder->type).text);
    uint32_t count = cn_load_le32(payload.data + 5);
    cn_cursor data = {payload.data, payload.size - 4 * part_count, COLLECTION_HEAD_BYTES};
    const uint8_t *lengths = payload.data + data.size;
    size_list sizes[2];
    for (size_t part = part_count; part-- > 0;) {
        size_t length = cn_load_le32(lengths + 4 * part);
        if (length > cn_cursor_left(&data)) return cn_fail(err, CENOTE_CORRUPT, "the record's index is too large");
        data.size -= length;
        sizes[part] = (size_list){{data.data + data.size, length, 0}, 0};
    }
    cn_builder *parts = is_map ? builder->children->children : builder->children;
    for (size_t part = 0; part < part_count; part++) CN_TRY(append_items(&data, sizes[part], count, &parts[part], err));
    for (uint32_t i = 0; is_map && i < count; i++) CN_TRY(cn_builder_end(builder->children, err));
    return cn_builder_end(builder, err);
}

static cenote_status append_record(const cn_blob_file *blobs, size_t row, cn_buffer *scratch, cn_builder *builder,
                                   cenote_error *err) {
    size_t size = (size_t)blobs->sizes[row];
    if (size > INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "a BLOB of over 2 GiB is not supported");
    uint8_t *record;
    CN_SET(record, cn_buffer_reserve(scratch, size), err);
    CN_TRY(cn_file_read(blobs->file, blobs->offsets[row], record, size, err));
    if (cn_load_le32(record) != RECORD_MAGIC ||
        cn_crc32(0, (cn_bytes){record, size - 4}) != cn_load_le32(record + size - 4))
        return cn_fail(err, CENOTE_CORRUPT, "the record fails its checksum");
    cn_bytes payload = {record + 4, size - RECORD_FRAME_BYTES};
    if (cn_type_layout(builder->type) == CN_LAYOUT_LIST) return append_collection(payload, builder, err);
    if (builder->type->id != CN_TYPE_BLOB) return cn_fail(err, CENOTE_CORRUPT, "the file's column is not a BLOB");
    return cn_builder_append(builder, (cn_value){.bytes = payload}, err);
}

cenote_status cn_blob_file_append(const cn_blob_file *blobs, size_t row, cn_buffer *scratch, cn_builder *builder,
                                  cenote_error *err) {
    if (blobs->sizes[row] < 0) return cn_builder_append_null(builder, err);
    return cn_context(append_record(blobs, row, scratch, builder, err), err, "%s: row %zu", cn_file_path(blobs->file),
                      row);
}
