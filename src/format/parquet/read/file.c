/* file.c: finds and checks a Parquet file's metadata, and reads its bytes so that none is fetched twice in a row. */
#include "format/parquet/read/file.h"

#include "base/cursor.h"
#include "format/format.h"

enum {
    SMALL_FILE_BYTES = 256 << 10, /* read whole, in one request */
    TRAILER_BYTES = 4 + CN_PARQUET_MAGIC_BYTES,
};

void cn_pq_window_clear(cn_pq_window *window) {
    cn_block_release(window->block);
    *window = (cn_pq_window){0};
}

/* How many bytes the window holds from `offset` on. */
static size_t held_from(const cn_pq_window *window, uint64_t offset) {
    if (offset < window->offset || offset - window->offset >= window->size) return 0;
    return window->size - (size_t)(offset - window->offset);
}

/* Moves the window to [offset, end), reading only what neither it nor the tail holds. */
static cenote_status fill_window(const cn_pq_file *file, cn_pq_window *window, uint64_t offset, uint64_t end,
                                 cenote_error *err) {
    CN_AUTO(cn_block_ref) block = NULL;
    size_t size = (size_t)(end - offset), kept = CN_MIN(held_from(window, offset), size);
    uint64_t read_end = file->tail.block ? CN_MAX(offset + kept, CN_MIN(end, file->tail.offset)) : end;
    CN_TRY(cn_block_new(file->context, size, &block, err));
    if (kept) memcpy(block->data, window->block->data + (offset - window->offset), kept);
    if (read_end > offset + kept)
        CN_TRY(cn_file_read(file->source, offset + kept, block->data + kept, (size_t)(read_end - offset) - kept, err));
    if (read_end < end)
        memcpy(block->data + (read_end - offset), file->tail.block->data + (read_end - file->tail.offset),
               (size_t)(end - read_end));
    cn_pq_window_clear(window);
    *window = (cn_pq_window){CN_MOVE(block), offset, size};
    return CENOTE_OK;
}

cenote_status cn_pq_window_move(const cn_pq_file *file, cn_pq_window *window, uint64_t offset, size_t size,
                                uint64_t ahead_end, cn_bytes *out, cenote_error *err) {
    if (offset > file->data_end || size > file->data_end - offset)
        return cn_fail(err, CENOTE_CORRUPT, "%zu bytes at offset %" PRIu64 " pass the end of the data", size, offset);
    if (held_from(window, offset) < CN_MAX(size, 1)) {
        if (offset >= file->tail.offset) {
            cn_pq_window_clear(window);
            *window = file->tail;
            cn_block_retain(window->block);
        } else {
            CN_TRY(fill_window(file, window, offset, CN_MAX(offset + size, CN_MIN(ahead_end, file->data_end)), err));
        }
    }
    *out = (cn_bytes){window->block->data + (offset - window->offset), held_from(window, offset)};
    return CENOTE_OK;
}

bool cn_pq_file_holds(const cn_pq_file *file, cn_pq_extent extent) {
    return extent.offset >= CN_PARQUET_MAGIC_BYTES && (uint64_t)extent.offset < file->data_end &&
           extent.size_bytes > 0 && (uint64_t)extent.size_bytes <= file->data_end - (uint64_t)extent.offset;
}

static int compare_ranges(const void *a, const void *b) {
    return CN_COMPARE(((const cn_range *)a)->offset, ((const cn_range *)b)->offset);
}

void cn_pq_file_prefetch(const cn_pq_file *file, cn_range *ranges, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        cn_range range = ranges[i];
        if (range.size_bytes == 0 || range.offset >= file->tail.offset) continue;
        ranges[kept++] = (cn_range){range.offset, CN_MIN(range.size_bytes, file->tail.offset - range.offset)};
    }
    if (kept == 0) return;
    qsort(ranges, kept, sizeof *ranges, compare_ranges);
    cn_file_prefetch(file->source, ranges, kept);
}

static cenote_status extend_tail(cn_pq_file *file, uint64_t offset, cenote_error *err) {
    cn_pq_window window = {0};
    CN_TRY(fill_window(file, &window, offset, cn_file_size(file->source), err));
    cn_pq_window_clear(&file->tail);
    file->tail = window;
    return CENOTE_OK;
}

static cenote_status read_footer(cn_pq_file *file, cenote_error *err) {
    uint64_t size = cn_file_size(file->source);
    if (size < CN_PARQUET_MAGIC_BYTES + TRAILER_BYTES)
        return cn_fail(err, CENOTE_CORRUPT, "not a Parquet file: it has only %" PRIu64 " bytes", size);
    CN_TRY(extend_tail(file, size <= SMALL_FILE_BYTES ? 0 : size - CN_FOOTER_GUESS_BYTES, err));
    const uint8_t *trailer = file->tail.block->data + file->tail.size - TRAILER_BYTES;
    if (memcmp(trailer + 4, CN_PARQUET_MAGIC_ENCRYPTED, CN_PARQUET_MAGIC_BYTES) == 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "encrypted Parquet files are not supported");
    if (memcmp(trailer + 4, CN_PARQUET_MAGIC, CN_PARQUET_MAGIC_BYTES) != 0)
        return cn_fail(err, CENOTE_CORRUPT, "not a Parquet file, or cut short: it does not end in " CN_PARQUET_MAGIC);
    size_t footer_bytes = cn_load_le32(trailer);
    if (footer_bytes > size - TRAILER_BYTES - CN_PARQUET_MAGIC_BYTES)
        return cn_fail(err, CENOTE_CORRUPT, "a footer of %zu bytes does not fit in the file", footer_bytes);
    if (footer_bytes > CN_PARQUET_MAX_FOOTER_BYTES)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a footer of %zu bytes is past the limit of %d MiB", footer_bytes,
                       CN_PARQUET_MAX_FOOTER_BYTES >> 20);
    file->data_end = size - TRAILER_BYTES - footer_bytes;
    if (file->data_end < file->tail.offset) CN_TRY(extend_tail(file, file->data_end, err));
    cn_bytes footer = {file->tail.block->data + (file->data_end - file->tail.offset), footer_bytes};
    return cn_pq_footer_parse(footer, &file->arena, &file->footer, err);
}

static cenote_status check_group(const cn_pq_file *file, const cn_pq_group_info *group, cenote_error *err) {
    size_t leaf_count = file->schema.root.leaf_count;
    /* Without a column, nothing but this limit bounds the rows that a reader would have to count out. */
    int64_t most_rows = (leaf_count ? INT64_MAX : INT32_MAX) - group->first_row;
    if (group->row_count < 0 || group->row_count > most_rows)
        return cn_fail(err, CENOTE_CORRUPT, "it claims %" PRId64 " rows", group->row_count);
    if (group->chunk_count != leaf_count)
        return cn_fail(err, CENOTE_CORRUPT, "it has %zu columns, and the schema %zu", group->chunk_count, leaf_count);
    for (size_t i = 0; i < leaf_count; i++) {
        const cn_pq_chunk_info *chunk = &group->chunks[i];
        const cn_pq_leaf *leaf = &file->schema.leaves[i];
        if (chunk->is_encrypted) continue; /* refused if it is read */
        if (chunk->physical != (int32_t)leaf->physical)
            return cn_fail(err, CENOTE_CORRUPT, "leaf column %zu has another type than in the schema", i);
        if (leaf->max_repetition ? chunk->value_count < group->row_count : chunk->value_count != group->row_count)
            return cn_fail(err, CENOTE_CORRUPT, "leaf column %zu has %" PRId64 " values for %" PRId64 " rows", i,
                           chunk->value_count, group->row_count);
    }
    return CENOTE_OK;
}

cenote_status cn_pq_file_open(cenote_context *context, cn_file *source, cn_pq_file *file, cenote_error *err) {
    file->context = context;
    file->source = source;
    CN_TRY(read_footer(file, err));
    CN_TRY(cn_pq_schema_build(&file->footer, &file->arena, &file->schema, err));
    /* The footer's own row count is wrong in files of some writers, so the row groups decide. */
    for (size_t i = 0; i < file->footer.group_count; i++) {
        cn_pq_group_info *group = &file->footer.groups[i];
        group->first_row = file->row_count;
        CN_TRY(cn_context(check_group(file, group, err), err, "row group %zu", i));
        file->row_count += group->row_count;
    }
    return CENOTE_OK;
}

void cn_pq_file_clear(cn_pq_file *file) {
    cn_pq_window_clear(&file->tail);
    cn_arena_clear(&file->arena);
}
