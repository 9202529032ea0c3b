/* vectors.c: a block is a size, a body and the body's CRC-32. The body's magic number says whether positions have 32
 * bits or 64, and so whether the manifest's length is the body's or the whole block's. */
#include "meta/vectors.h"

#include "base/compress.h"
#include "base/map.h"
#include "column/column.h"

#define NARROW_MAGIC 1581511376u /* big-endian */
#define WIDE_MAGIC 1681511377u   /* little-endian */
#define FRAME_BYTES 8
#define MAX_ROWS ((int64_t)1 << 32)

static cenote_status file_key(cn_bytes partition, int32_t bucket, const char *name, cn_buffer *out, cenote_error *err) {
    out->size = 0;
    cn_buffer_append(out, name, strlen(name) + 1);
    cn_buffer_append(out, &bucket, sizeof bucket);
    cn_buffer_append(out, partition.data, partition.size);
    return cn_buffer_check(out, err);
}

typedef struct {
    cn_map keys;
    CN_VEC(cn_vector) vectors; /* by number in `keys` */
    cn_buffer key;
} vector_map;

static void vector_map_clear(vector_map *self) {
    cn_map_clear(&self->keys);
    free(self->vectors.items);
    cn_buffer_clear(&self->key);
}

static cenote_status add_vectors(vector_map *self, const cn_index_entry *index, cenote_error *err) {
    for (size_t i = 0; i < index->vectors.count; i++) {
        const cn_vector_range *range = &index->vectors.items[i];
        bool added;
        if (!range->data_file_name) continue;
        CN_TRY(file_key(index->partition, index->bucket, range->data_file_name, &self->key, err));
        CN_TRY(cn_map_add(&self->keys, cn_buffer_bytes(&self->key), NULL, &added, err));
        if (!added) return cn_fail(err, CENOTE_CORRUPT, "%s has two deletion vectors", range->data_file_name);
        CN_TRY(CN_VEC_PUSH(&self->vectors, ((cn_vector){index, range}), err));
    }
    return CENOTE_OK;
}

cenote_status cn_vectors_attach(cn_index_entries indexes, const cn_manifest_entries *lists, size_t count,
                                cenote_error *err) {
    CN_AUTO(vector_map) map = {0};
    for (size_t i = 0; i < indexes.count; i++)
        if (cn_index_has_vectors(&indexes.items[i])) CN_TRY(add_vectors(&map, &indexes.items[i], err));
    for (size_t l = 0; map.vectors.count && l < count; l++) {
        for (size_t i = 0; i < lists[l].count; i++) {
            cn_manifest_entry *entry = &lists[l].items[i];
            CN_TRY(file_key(entry->partition, entry->bucket, entry->file.name, &map.key, err));
            ptrdiff_t number = cn_map_find(&map.keys, cn_buffer_bytes(&map.key));
            if (number >= 0) entry->file.vector = map.vectors.items[number];
        }
    }
    return CENOTE_OK;
}

int64_t cn_data_file_live_rows(const cn_data_file *file) {
    int64_t deleted = file->vector.range ? file->vector.range->cardinality : 0;
    return deleted < 0 || deleted > file->row_count ? CN_ABSENT : file->row_count - deleted;
}

/* Checks the block that `bytes` start with, and gives its body. */
static cenote_status find_body(cn_bytes bytes, const cn_vector_range *range, cn_bytes *out, cenote_error *err) {
    cn_cursor input = cn_cursor_over(bytes);
    const uint8_t *size, *checksum;
    CN_TRY(cn_cursor_take(&input, 4, &size, err));
    cn_bytes body = {NULL, cn_load_be32(size)};
    CN_TRY(cn_cursor_take(&input, body.size, &body.data, err));
    CN_TRY(cn_cursor_take(&input, 4, &checksum, err));
    if (cn_crc32(0, body) != cn_load_be32(checksum)) return cn_fail(err, CENOTE_CORRUPT, "its checksum is wrong");
    bool is_wide = body.size >= 4 && cn_load_le32(body.data) == WIDE_MAGIC;
    if (!is_wide && (body.size < 4 || cn_load_be32(body.data) != NARROW_MAGIC))
        return cn_fail(err, CENOTE_CORRUPT, "its magic number is unknown");
    if (body.size + (is_wide ? FRAME_BYTES : 0) != (size_t)range->length)
        return cn_fail(err, CENOTE_CORRUPT, "its size is not the one in the index manifest");
    *out = body;
    return CENOTE_OK;
}

static cenote_status decode_wide(cn_cursor *input, cn_bitmap *out, cenote_error *err) {
    const uint8_t *count, *high_word;
    CN_TRY(cn_cursor_take(input, 8, &count, err));
    for (uint64_t left = cn_load_le64(count); left > 0; left--) {
        CN_AUTO(cn_bitmap) beyond = {0};
        CN_TRY(cn_cursor_take(input, 4, &high_word, err));
        CN_TRY(cn_bitmap_read(cn_load_le32(high_word) ? &beyond : out, input, err));
        if (cn_bitmap_count(&beyond))
            return cn_fail(err, CENOTE_UNSUPPORTED, "deleted positions from 2^32 are not supported");
    }
    return CENOTE_OK;
}

static cenote_status load(const cn_site *site, const char *path, cn_vector vector, cn_bitmap *out, cenote_error *err) {
    CN_AUTO(cn_file_ref) file = NULL;
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_file_open(site->store, path, vector.index->size_bytes, &file, err));
    const cn_vector_range *range = vector.range;
    if (range->offset < 1 || range->length < 0 || (uint64_t)range->offset >= cn_file_size(file))
        return cn_fail(err, CENOTE_CORRUPT, "it lies outside its file");
    size_t size = CN_MIN((uint64_t)range->length + FRAME_BYTES, cn_file_size(file) - (uint64_t)range->offset);
    CN_TRY(cn_block_new(site->context, size, &block, err));
    CN_TRY(cn_file_read(file, (uint64_t)range->offset, block->data, size, err));
    cn_bytes body;
    CN_TRY(find_body((cn_bytes){block->data, size}, range, &body, err));
    cn_cursor input = {body.data, body.size, 4};
    return cn_load_le32(body.data) == WIDE_MAGIC ? decode_wide(&input, out, err) : cn_bitmap_read(out, &input, err);
}

cenote_status cn_vector_load(const cn_site *site, const cn_table_config *config, cn_vector vector, cn_bitmap *out,
                             cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    CN_TRY(cn_index_file_path(site, config, vector.index, &scratch, &path, err));
    return cn_context(load(site, path, vector, out, err), err, "deletion vector of %s in %s",
                      vector.range->data_file_name, path);
}

cenote_status cn_vector_selection(const cn_site *site, const cn_table_config *config, const cn_data_file *file,
                                  const uint8_t *within, cn_arena *arena, const uint8_t **out, cenote_error *err) {
    if (file->row_count > MAX_ROWS)
        return cn_fail(err, CENOTE_UNSUPPORTED, "deletion vectors of files with over 2^32 rows are not supported");
    CN_AUTO(cn_bitmap) deleted = {0};
    CN_TRY(cn_vector_load(site, config, file->vector, &deleted, err));
    size_t size = cn_bits_size((size_t)file->row_count);
    uint8_t *bits;
    CN_NEW(bits, arena, size + CN_PADDING, err);
    if (within)
        memcpy(bits, within, size);
    else
        memset(bits, 0xff, size);
    *out = bits;
    return cn_context(cn_bitmap_paint(&deleted, false, bits, (uint64_t)file->row_count, err), err,
                      "deletion vector of %s", file->name);
}

static cenote_status place_block(const cn_buffer *file, size_t start, cn_vector_range *range, cenote_error *err) {
    if (file->size > INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "a bucket's deletion vectors exceed 2 GiB");
    range->offset = (int32_t)start;
    return cn_buffer_check(file, err);
}

cenote_status cn_vector_encode(cn_bitmap *deleted, bool is_wide, cn_buffer *file, cn_vector_range *range,
                               cenote_error *err) {
    /* The size and the magic number; then, if wide, a count of one bitmap and its high word. */
    uint8_t head[20] = {[8] = 1};
    if (is_wide)
        cn_store_le32(head + 4, WIDE_MAGIC);
    else
        cn_store_be32(head + 4, NARROW_MAGIC);
    size_t start = file->size;
    cn_buffer_append(file, head, is_wide ? sizeof head : 8);
    cn_bitmap_write(deleted, file);
    cn_buffer_append_zeros(file, 4);
    CN_TRY(place_block(file, start, range, err));
    cn_bytes body = {file->data + start + 4, file->size - start - FRAME_BYTES};
    cn_store_be32(file->data + start, (uint32_t)body.size);
    cn_store_be32(file->data + file->size - 4, cn_crc32(0, body));
    range->length = (int32_t)(body.size + (is_wide ? FRAME_BYTES : 0));
    range->cardinality = (int64_t)cn_bitmap_count(deleted);
    return CENOTE_OK;
}

cenote_status cn_vector_copy(cn_bytes from, cn_buffer *file, cn_vector_range *range, cenote_error *err) {
    size_t offset = CN_MIN((size_t)range->offset, from.size), start = file->size;
    cn_bytes body;
    CN_TRY(cn_context(find_body((cn_bytes){from.data + offset, from.size - offset}, range, &body, err), err,
                      "deletion vector of %s", range->data_file_name));
    cn_buffer_append(file, from.data + offset, body.size + FRAME_BYTES);
    return place_block(file, start, range, err);
}
