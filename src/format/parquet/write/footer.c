/* footer.c: the Thrift structs that describe a file. Field numbers are those of parquet.thrift. */
#include "format/parquet/write/footer.h"

#include "base/cursor.h"
#include "format/parquet/write/thrift.h"

enum { ENCODING_COUNT = CN_PARQUET_BYTE_STREAM_SPLIT + 1, CHUNK_FRAME_BYTES = 24, FILE_FRAME_BYTES = 48 };

void cn_footer_clear(cn_footer *footer) {
    cn_buffer_clear(&footer->metadata);
    cn_buffer_clear(&footer->column_indexes);
    cn_buffer_clear(&footer->offset_indexes);
    free(footer->chunks.items);
    free(footer->groups.items);
    *footer = (cn_footer){0};
}

static cenote_status put_statistics(cn_thrift_out *metadata, cn_chunk *chunk, cenote_error *err) {
    const cn_leaf *leaf = chunk->leaf;
    const cn_bounds *exact = &chunk->exact.bounds;
    cn_thrift_out out = cn_thrift_put_struct(metadata, 12);
    cn_thrift_put_i64(&out, 3, (int64_t)chunk->null_count);
    if (exact->any && cn_bounds_publishable(leaf, exact)) {
        cn_bounds bounds = *exact;
        cn_bound_space space;
        CN_TRY(cn_bounds_publish(leaf, &bounds, &chunk->arena, err));
        cn_thrift_put_binary(&out, 5, cn_bound_bytes(leaf, &bounds.max, &space));
        cn_thrift_put_binary(&out, 6, cn_bound_bytes(leaf, &bounds.min, &space));
        cn_thrift_put_bool(&out, 7, cn_value_compare(leaf->type, &bounds.max, &exact->max) == 0);
        cn_thrift_put_bool(&out, 8, cn_value_compare(leaf->type, &bounds.min, &exact->min) == 0);
    }
    cn_thrift_put_end(&out);
    return CENOTE_OK;
}

static void put_encodings(cn_thrift_out *out, const size_t *pages_in, bool has_dictionary) {
    unsigned used = 1u << CN_PARQUET_RLE | (has_dictionary ? 1u << CN_PARQUET_PLAIN : 0);
    for (int encoding = 0; encoding < ENCODING_COUNT; encoding++) used |= pages_in[encoding] ? 1u << encoding : 0;
    cn_thrift_put_list(out, 2, CN_THRIFT_I32, (size_t)__builtin_popcount(used));
    for (int encoding = 0; encoding < ENCODING_COUNT; encoding++)
        if (used >> encoding & 1) cn_buffer_append_zigzag(out->buffer, encoding);
}

static void put_page_count(cn_buffer *buffer, cn_parquet_page_type type, int encoding, size_t count) {
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_i32(&out, 1, (int32_t)type);
    cn_thrift_put_i32(&out, 2, encoding);
    cn_thrift_put_i32(&out, 3, (int32_t)count);
    cn_thrift_put_end(&out);
}

/* These tell a reader whether the dictionary covers every page, and so may prune the chunk. */
static void put_page_counts(cn_thrift_out *out, const size_t *pages_in, bool has_dictionary) {
    size_t count = has_dictionary;
    for (int encoding = 0; encoding < ENCODING_COUNT; encoding++) count += pages_in[encoding] > 0;
    cn_thrift_put_list(out, 13, CN_THRIFT_STRUCT, count);
    if (has_dictionary) put_page_count(out->buffer, CN_PARQUET_DICTIONARY_PAGE, CN_PARQUET_PLAIN, 1);
    for (int encoding = 0; encoding < ENCODING_COUNT; encoding++)
        if (pages_in[encoding]) put_page_count(out->buffer, CN_PARQUET_DATA_PAGE, encoding, pages_in[encoding]);
}

static cenote_status put_metadata(cn_buffer *buffer, cn_chunk *chunk, uint64_t offset, cn_parquet_codec codec,
                                  cenote_error *err) {
    const cn_leaf *leaf = chunk->leaf;
    size_t pages_in[ENCODING_COUNT] = {0}, dictionary_bytes = chunk->dictionary_page.size;
    for (size_t i = 0; i < chunk->pages.count; i++) pages_in[chunk->pages.items[i].encoding]++;
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_i32(&out, 1, (int32_t)leaf->physical);
    put_encodings(&out, pages_in, dictionary_bytes > 0);
    cn_thrift_put_list(&out, 3, CN_THRIFT_BINARY, leaf->name_count);
    for (size_t i = 0; i < leaf->name_count; i++) cn_thrift_put_binary_item(buffer, cn_bytes_of(leaf->names[i]));
    cn_thrift_put_i32(&out, 4, (int32_t)codec);
    cn_thrift_put_i64(&out, 5, (int64_t)chunk->level_count);
    cn_thrift_put_i64(&out, 6, (int64_t)chunk->uncompressed_bytes);
    cn_thrift_put_i64(&out, 7, (int64_t)(dictionary_bytes + chunk->data_pages.size));
    cn_thrift_put_i64(&out, 9, (int64_t)(offset + dictionary_bytes));
    if (dictionary_bytes) cn_thrift_put_i64(&out, 11, (int64_t)offset);
    CN_TRY(put_statistics(&out, chunk, err));
    put_page_counts(&out, pages_in, dictionary_bytes > 0);
    cn_thrift_put_end(&out);
    return CENOTE_OK;
}

/* Readers search ordered bounds by halving, so the order is that of the bounds as stored. */
static cn_parquet_boundary_order boundary_order(const cn_chunk *chunk) {
    bool rises = false, falls = false;
    const cn_bounds *previous = NULL;
    for (size_t i = 0; i < chunk->pages.count; i++) {
        const cn_bounds *bounds = &chunk->pages.items[i].bounds;
        if (!bounds->any) continue;
        if (previous) {
            int min_step = cn_value_compare(chunk->leaf->type, &bounds->min, &previous->min);
            int max_step = cn_value_compare(chunk->leaf->type, &bounds->max, &previous->max);
            rises |= min_step > 0 || max_step > 0;
            falls |= min_step < 0 || max_step < 0;
        }
        previous = bounds;
    }
    return !falls ? CN_PARQUET_ASCENDING : !rises ? CN_PARQUET_DESCENDING : CN_PARQUET_UNORDERED;
}

static void put_page_bounds(cn_thrift_out *out, int id, const cn_chunk *chunk, bool upper) {
    cn_thrift_put_list(out, id, CN_THRIFT_BINARY, chunk->pages.count);
    for (size_t i = 0; i < chunk->pages.count; i++) {
        const cn_bounds *bounds = &chunk->pages.items[i].bounds;
        cn_bound_space space;
        cn_bytes bytes = {0};
        if (bounds->any) bytes = cn_bound_bytes(chunk->leaf, upper ? &bounds->max : &bounds->min, &space);
        cn_thrift_put_binary_item(out->buffer, bytes);
    }
}

/* The index has no way to say that one page's bounds are unknown, so it is left out whole. */
static void put_column_index(cn_buffer *buffer, const cn_chunk *chunk) {
    if (!cn_bounds_publishable(chunk->leaf, &chunk->exact.bounds)) return;
    const cn_page_summary *pages = chunk->pages.items;
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_list(&out, 1, CN_THRIFT_TRUE, chunk->pages.count);
    for (size_t i = 0; i < chunk->pages.count; i++)
        cn_buffer_append_byte(buffer, pages[i].bounds.any ? CN_THRIFT_FALSE : CN_THRIFT_TRUE);
    put_page_bounds(&out, 2, chunk, false);
    put_page_bounds(&out, 3, chunk, true);
    cn_thrift_put_i32(&out, 4, (int32_t)boundary_order(chunk));
    cn_thrift_put_list(&out, 5, CN_THRIFT_I64, chunk->pages.count);
    for (size_t i = 0; i < chunk->pages.count; i++) cn_buffer_append_zigzag(buffer, (int64_t)pages[i].null_count);
    cn_thrift_put_end(&out);
}

static void put_offset_index(cn_buffer *buffer, const cn_chunk *chunk, uint64_t offset) {
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_list(&out, 1, CN_THRIFT_STRUCT, chunk->pages.count);
    offset += chunk->dictionary_page.size;
    for (size_t i = 0, first_row = 0; i < chunk->pages.count; i++) {
        const cn_page_summary *page = &chunk->pages.items[i];
        cn_thrift_out location = cn_thrift_begin(buffer);
        cn_thrift_put_i64(&location, 1, (int64_t)offset);
        cn_thrift_put_i32(&location, 2, (int32_t)page->size_bytes);
        cn_thrift_put_i64(&location, 3, (int64_t)first_row);
        cn_thrift_put_end(&location);
        offset += page->size_bytes;
        first_row += page->row_count;
    }
    cn_thrift_put_end(&out);
}

static cn_footer_chunk sizes_of(const cn_footer *footer) {
    return (cn_footer_chunk){footer->metadata.size, footer->column_indexes.size, footer->offset_indexes.size};
}

cenote_status cn_footer_add_group(cn_footer *footer, cn_chunk *chunks, size_t chunk_count, uint64_t offset,
                                  size_t row_count, cn_parquet_codec codec, cenote_error *err) {
    cn_footer_group group = {.offset = offset, .row_count = row_count};
    for (cn_chunk *chunk = chunks; chunk < chunks + chunk_count; chunk++) {
        cn_footer_chunk before = sizes_of(footer);
        CN_TRY(put_metadata(&footer->metadata, chunk, offset + group.compressed_bytes, codec, err));
        put_column_index(&footer->column_indexes, chunk);
        put_offset_index(&footer->offset_indexes, chunk, offset + group.compressed_bytes);
        cn_footer_chunk added = sizes_of(footer);
        added.metadata_bytes -= before.metadata_bytes;
        added.column_index_bytes -= before.column_index_bytes;
        added.offset_index_bytes -= before.offset_index_bytes;
        CN_TRY(CN_VEC_PUSH(&footer->chunks, added, err));
        group.compressed_bytes += chunk->dictionary_page.size + chunk->data_pages.size;
        group.uncompressed_bytes += chunk->uncompressed_bytes;
    }
    CN_TRY(cn_buffer_check(&footer->metadata, err));
    CN_TRY(cn_buffer_check(&footer->column_indexes, err));
    CN_TRY(cn_buffer_check(&footer->offset_indexes, err));
    return CN_VEC_PUSH(&footer->groups, group, err);
}

size_t cn_footer_size_bytes(const cn_footer *footer, const cn_file_layout *layout) {
    return footer->metadata.size + footer->column_indexes.size + footer->offset_indexes.size + layout->schema.size +
           footer->chunks.count * CHUNK_FRAME_BYTES + FILE_FRAME_BYTES;
}

/* The next chunk to describe, and where its parts are. */
typedef struct {
    const cn_footer_chunk *chunk;
    const uint8_t *metadata;
    uint64_t column_index_offset, offset_index_offset;
} chunk_position;

static void put_chunk(cn_buffer *buffer, chunk_position *at) {
    const cn_footer_chunk *chunk = at->chunk++;
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_i64(&out, 2, 0);
    cn_thrift_put_field(&out, 3, CN_THRIFT_STRUCT);
    cn_buffer_append(buffer, at->metadata, chunk->metadata_bytes);
    cn_thrift_put_i64(&out, 4, (int64_t)at->offset_index_offset);
    cn_thrift_put_i32(&out, 5, (int32_t)chunk->offset_index_bytes);
    if (chunk->column_index_bytes) {
        cn_thrift_put_i64(&out, 6, (int64_t)at->column_index_offset);
        cn_thrift_put_i32(&out, 7, (int32_t)chunk->column_index_bytes);
    }
    cn_thrift_put_end(&out);
    at->metadata += chunk->metadata_bytes;
    at->column_index_offset += chunk->column_index_bytes;
    at->offset_index_offset += chunk->offset_index_bytes;
}

static void put_group(cn_buffer *buffer, const cn_footer_group *group, size_t chunk_count, chunk_position *at) {
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_list(&out, 1, CN_THRIFT_STRUCT, chunk_count);
    for (size_t i = 0; i < chunk_count; i++) put_chunk(buffer, at);
    cn_thrift_put_i64(&out, 2, (int64_t)group->uncompressed_bytes);
    cn_thrift_put_i64(&out, 3, (int64_t)group->row_count);
    cn_thrift_put_i64(&out, 5, (int64_t)group->offset);
    cn_thrift_put_i64(&out, 6, (int64_t)group->compressed_bytes);
    cn_thrift_put_end(&out);
}

static void put_file_metadata(cn_buffer *buffer, const cn_footer *footer, const cn_file_layout *layout,
                              uint64_t indexes_offset) {
    uint64_t row_count = 0;
    for (size_t i = 0; i < footer->groups.count; i++) row_count += footer->groups.items[i].row_count;
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_i32(&out, 1, 1);
    cn_thrift_put_list(&out, 2, CN_THRIFT_STRUCT, layout->element_count);
    cn_buffer_append(buffer, layout->schema.data, layout->schema.size);
    cn_thrift_put_i64(&out, 3, (int64_t)row_count);
    cn_thrift_put_list(&out, 4, CN_THRIFT_STRUCT, footer->groups.count);
    chunk_position at = {footer->chunks.items, footer->metadata.data, indexes_offset,
                         indexes_offset + footer->column_indexes.size};
    for (size_t i = 0; i < footer->groups.count; i++)
        put_group(buffer, &footer->groups.items[i], layout->leaves.count, &at);
    cn_thrift_put_binary(&out, 6, cn_bytes_of("cenote version " CENOTE_VERSION_STRING));
    cn_thrift_put_list(&out, 7, CN_THRIFT_STRUCT, layout->leaves.count);
    for (size_t i = 0; i < layout->leaves.count; i++) {
        cn_thrift_out order = cn_thrift_begin(buffer);
        cn_thrift_put_empty_struct(&order, CN_PARQUET_TYPE_ORDER);
        cn_thrift_put_end(&order);
    }
    cn_thrift_put_end(&out);
}

cenote_status cn_footer_write(const cn_footer *footer, const cn_file_layout *layout, uint64_t offset, cn_buffer *out,
                              cenote_error *err) {
    cn_buffer_append(out, footer->column_indexes.data, footer->column_indexes.size);
    cn_buffer_append(out, footer->offset_indexes.data, footer->offset_indexes.size);
    size_t start = out->size;
    put_file_metadata(out, footer, layout, offset);
    size_t size = out->size - start;
    if (size > CN_PARQUET_MAX_FOOTER_BYTES)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a footer of %zu bytes is past the limit of %d MiB", size,
                       CN_PARQUET_MAX_FOOTER_BYTES >> 20);
    uint8_t length[sizeof(uint32_t)];
    cn_store_le32(length, (uint32_t)size);
    cn_buffer_append(out, length, sizeof length);
    cn_buffer_append_text(out, CN_PARQUET_MAGIC);
    return cn_buffer_check(out, err);
}
