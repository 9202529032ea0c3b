/* chunk.c: finds, reads and opens the pages of a column chunk.
 * I1. A page that is passed over is never decompressed, and with an offset index it is never read. */
#include "format/parquet/read/chunk.h"

enum {
    PIECE_BYTES = 64 << 10, /* read at once where pages are small */
    LARGE_PAGE_BYTES = 32 << 10,
    HEADER_GUESS_BYTES = 512,
    MAX_HEADER_BYTES = 16 << 20, /* statistics can make a header large */
};

static uint64_t chunk_end(const cn_pq_chunk *chunk) {
    return (uint64_t)chunk->info->pages.offset + (uint64_t)chunk->info->pages.size_bytes;
}

cenote_status cn_pq_chunk_open(const cn_pq_file *file, const cn_pq_group_info *group, size_t leaf, cn_pq_chunk *chunk,
                               cenote_error *err) {
    chunk->file = file;
    chunk->leaf = &file->schema.leaves[leaf];
    chunk->info = &group->chunks[leaf];
    if (chunk->info->is_encrypted) return cn_fail(err, CENOTE_UNSUPPORTED, "encrypted columns are not supported");
    if (chunk->info->is_external)
        return cn_fail(err, CENOTE_UNSUPPORTED, "columns that are stored in another file are not supported");
    if (!cn_pq_file_holds(file, chunk->info->pages))
        return cn_fail(err, CENOTE_CORRUPT, "its pages lie outside the file's data");
    CN_TRY(cn_pq_codec_find(chunk->info->codec, &chunk->codec, err));
    if (chunk->leaf->max_repetition) CN_SET(chunk->lookahead, calloc(1, sizeof *chunk->lookahead), err);
    cn_pq_chunk_rewind(chunk);
    return CENOTE_OK;
}

void cn_pq_chunk_drop_page(cn_pq_chunk *chunk) {
    cn_pq_values_clear(&chunk->values);
    cn_pq_page_clear(&chunk->page);
    cn_pq_window_clear(&chunk->window);
    cn_pq_chunk_rewind(chunk);
}

void cn_pq_chunk_clear(cn_pq_chunk *chunk) {
    if (chunk->info) cn_pq_chunk_drop_page(chunk);
    cn_pq_dictionary_clear(&chunk->dictionary);
    free(CN_MOVE(chunk->lookahead));
}

void cn_pq_chunk_rewind(cn_pq_chunk *chunk) {
    chunk->offset = (uint64_t)chunk->info->pages.offset;
    chunk->later_entries = chunk->info->value_count;
    chunk->next_place = chunk->entries_left = 0;
    chunk->row = chunk->end_row = 0;
}

/* Nothing is read past `ahead_end` unless the header itself goes on. */
static cenote_status read_header(cn_pq_chunk *chunk, uint64_t offset, uint64_t ahead_end, cn_pq_page_header *out,
                                 cenote_error *err) {
    size_t most = (size_t)CN_MIN(chunk->file->data_end - offset, MAX_HEADER_BYTES);
    cn_bytes bytes;
    for (size_t size = 1;; size = CN_MIN(most, CN_MAX(bytes.size * 4, HEADER_GUESS_BYTES))) {
        CN_TRY(cn_pq_window_move(chunk->file, &chunk->window, offset, size, ahead_end, &bytes, err));
        if (cn_pq_page_header_parse(bytes, out)) return CENOTE_OK;
        if (bytes.size >= most)
            return cn_fail(err, CENOTE_CORRUPT, "the page header at offset %" PRIu64 " is damaged", offset);
    }
}

/* A large page is read with just the next header, so that nothing much is carried from one read to the next. */
static uint64_t read_end(uint64_t offset, uint64_t page_end, uint64_t limit) {
    uint64_t end = page_end - offset >= LARGE_PAGE_BYTES ? page_end + HEADER_GUESS_BYTES : offset + PIECE_BYTES;
    return CN_MIN(end, limit);
}

static cenote_status open_page(cn_pq_chunk *chunk, cn_coder *coder, uint64_t offset, const cn_pq_page_header *header,
                               uint64_t limit, cn_pq_page *page, cenote_error *err) {
    uint64_t start = offset + header->header_bytes;
    size_t size = CN_MAX(header->stored_bytes, header->decoded_bytes);
    if (size > CN_PARQUET_MAX_PAGE_BYTES)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a page of %zu bytes is past the limit of %d MiB", size,
                       CN_PARQUET_MAX_PAGE_BYTES >> 20);
    cn_bytes body;
    CN_TRY(cn_pq_window_move(chunk->file, &chunk->window, start, header->stored_bytes,
                             read_end(start, start + header->stored_bytes, limit), &body, err));
    cn_pq_stored_page stored = {body.data, chunk->window.block, chunk->codec};
    return cn_context(cn_pq_page_open(chunk->file->context, coder, chunk->leaf, header, stored, page, err), err,
                      "page at offset %" PRIu64, offset);
}

static cenote_status load_dictionary(cn_pq_chunk *chunk, cn_coder *coder, uint64_t offset,
                                     const cn_pq_page_header *header, uint64_t limit, cenote_error *err) {
    if (offset != (uint64_t)chunk->info->pages.offset)
        return cn_fail(err, CENOTE_CORRUPT, "a dictionary is not the column's first page");
    if (chunk->dictionary.is_loaded || chunk->leaf->conversion == CN_PQ_NO_VALUE) return CENOTE_OK;
    if (header->encoding != CN_PARQUET_PLAIN && header->encoding != CN_PARQUET_PLAIN_DICTIONARY)
        return cn_fail(err, CENOTE_UNSUPPORTED, "dictionaries in encoding %d are not supported", header->encoding);
    cn_pq_budget budget = {.limit_bytes = INT32_MAX};
    CN_AUTO(cn_pq_page) page = {0};
    CN_AUTO(cn_pq_values) values = {0};
    CN_AUTO(cn_pq_dense) dense = {
        .context = chunk->file->context, .leaf = chunk->leaf, .budget = &budget, .expected_count = header->value_count};
    CN_TRY(open_page(chunk, coder, offset, header, limit, &page, err));
    if (header->value_count > page.values.size * (chunk->leaf->physical == CN_PARQUET_BOOLEAN ? 8 : 1))
        return cn_fail(err, CENOTE_CORRUPT, "a dictionary of %zu bytes claims %zu values", page.values.size,
                       header->value_count);
    cn_pq_encoded encoded = {CN_PARQUET_PLAIN, page.values, header->value_count, NULL};
    CN_TRY(cn_pq_values_start(&values, dense.context, chunk->leaf, encoded, err));
    CN_TRY(cn_pq_values_read(&values, header->value_count, &dense, err));
    return cn_pq_dictionary_init(&dense, &chunk->dictionary, err);
}

static bool is_data_page(const cn_pq_page_header *header) {
    return header->type == CN_PARQUET_DATA_PAGE || header->type == CN_PARQUET_DATA_PAGE_V2;
}

static cenote_status start_data_page(cn_pq_chunk *chunk, cn_coder *coder, uint64_t offset,
                                     const cn_pq_page_header *header, uint64_t limit, cenote_error *err) {
    cenote_context *context = chunk->file->context;
    const cn_decode_kernels *kernels = cn_decode_kernels_for(context->simd);
    const cn_pq_leaf *leaf = chunk->leaf;
    cn_pq_page *page = &chunk->page;
    cn_pq_page_clear(page);
    CN_TRY(open_page(chunk, coder, offset, header, limit, page, err));
    chunk->repetitions = cn_pq_hybrid_over(kernels, page->repetitions, cn_pq_level_width(leaf->max_repetition));
    chunk->definitions = cn_pq_hybrid_over(kernels, page->definitions, cn_pq_level_width(leaf->max_definition));
    chunk->entries_left = header->value_count;
    if (chunk->lookahead) chunk->lookahead->next = chunk->lookahead->end = 0;
    cn_pq_encoded encoded = {header->encoding, page->values, header->value_count, &chunk->dictionary};
    return cn_pq_values_start(&chunk->values, context, leaf, encoded, err);
}

static cenote_status fail_short(cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT, "the column ends before its row group does");
}

static cenote_status walk_to(cn_pq_chunk *chunk, int64_t row, cn_coder *coder, cenote_error *err) {
    bool is_repeated = chunk->leaf->max_repetition > 0;
    uint64_t limit = chunk_end(chunk);
    if (!is_repeated) chunk->row = chunk->end_row;
    /* A page need only start within the chunk: early writers left the dictionary's header out of its size. */
    while (chunk->later_entries > 0 && chunk->offset < limit) {
        uint64_t offset = chunk->offset;
        cn_pq_page_header header;
        CN_TRY(read_header(chunk, offset, CN_MIN(offset + LARGE_PAGE_BYTES, limit), &header, err));
        chunk->offset += header.header_bytes + header.stored_bytes;
        if (header.type == CN_PARQUET_DICTIONARY_PAGE)
            CN_TRY(load_dictionary(chunk, coder, offset, &header, limit, err));
        if (!is_data_page(&header) || header.value_count == 0) continue;
        int64_t count = (int64_t)header.value_count;
        if (count > chunk->later_entries) return cn_fail(err, CENOTE_CORRUPT, "a page has more values than its column");
        chunk->later_entries -= count;
        chunk->end_row = is_repeated ? INT64_MAX : chunk->row + count;
        if (row < chunk->end_row) return start_data_page(chunk, coder, offset, &header, limit, err);
        chunk->row = chunk->end_row;
    }
    return fail_short(err);
}

/* Loads the dictionary, if one lies before the first page of the index. */
static cenote_status find_dictionary(cn_pq_chunk *chunk, cn_coder *coder, uint64_t limit, cenote_error *err) {
    uint64_t offset = (uint64_t)chunk->info->pages.offset;
    cn_pq_page_header header;
    if (chunk->dictionary.is_loaded || offset == chunk->places.items[0].offset) return CENOTE_OK;
    CN_TRY(read_header(chunk, offset, read_end(offset, chunk->places.items[0].offset, limit), &header, err));
    return header.type == CN_PARQUET_DICTIONARY_PAGE ? load_dictionary(chunk, coder, offset, &header, limit, err)
                                                     : CENOTE_OK;
}

static cenote_status jump_to(cn_pq_chunk *chunk, int64_t row, cn_coder *coder, cenote_error *err) {
    const cn_pq_page_place *first = chunk->places.items, *end = first + chunk->places.count;
    const cn_pq_page_place *place = first + chunk->next_place;
    while (place < end && place->end_row <= row) place++;
    if (place == end || row < place->first_row || chunk->row > place->first_row)
        return cn_fail(err, CENOTE_CORRUPT, "the rows of a page disagree with the offset index");
    /* Further on, a writer may have given up its dictionary, so there it is read only if the page needs it. */
    if (place == first) CN_TRY(find_dictionary(chunk, coder, place->ahead_end, err));
    cn_pq_page_header header;
    CN_TRY(read_header(chunk, place->offset, read_end(place->offset, place->end, place->ahead_end), &header, err));
    bool rows_agree = chunk->leaf->max_repetition || (int64_t)header.value_count == place->end_row - place->first_row;
    if (!is_data_page(&header) || !rows_agree || (int64_t)header.value_count > chunk->info->value_count)
        return cn_fail(err, CENOTE_CORRUPT, "the page at offset %" PRIu64 " disagrees with the offset index",
                       place->offset);
    if (cn_pq_is_dictionary_encoding(header.encoding) && !chunk->dictionary.is_loaded) {
        cn_pq_window page_window = CN_MOVE(chunk->window);
        cenote_status status = find_dictionary(chunk, coder, first->offset, err);
        cn_pq_window_clear(&chunk->window);
        chunk->window = page_window;
        CN_TRY(status);
    }
    chunk->next_place = (size_t)(place - first) + 1;
    chunk->row = place->first_row;
    chunk->end_row = place->end_row;
    return start_data_page(chunk, coder, place->offset, &header, place->ahead_end, err);
}

cenote_status cn_pq_chunk_turn(cn_pq_chunk *chunk, int64_t row, cn_coder *coder, cenote_error *err) {
    return chunk->places.count ? jump_to(chunk, row, coder, err) : walk_to(chunk, row, coder, err);
}
