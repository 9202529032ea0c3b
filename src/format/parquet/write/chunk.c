/* chunk.c: cuts rows into version 1 data pages, picks each page's encoding, and compresses it.
 * I1. Dictionary-coded pages come first. Once a page is not, none after it is.
 * I2. A page holds whole rows, which the offset index needs. */
#include "format/parquet/write/chunk.h"

#include "base/cursor.h"
#include "format/parquet/write/encode.h"
#include "format/parquet/write/thrift.h"

enum {
    FEW_VALUES = 64,        /* below this, a dictionary or a delta header costs about what it saves */
    FEW_ENTRIES = 256,      /* a dictionary this small is kept without weighing it: readers filter on its codes */
    TINY_BYTES = 64,        /* zstd cannot shrink less than this by more than a few bytes */
    USEFUL_SAVING = 32,     /* compression that saves under one part in this many is paused... */
    STORED_PAGES = 7,       /* ...for this many pages */
    COMPRESSION_EFFORT = 2, /* of a byte, where encoding a value is 1 */
};

/* A page before compression. */
typedef struct {
    cn_parquet_page_type type;
    cn_parquet_encoding encoding;
    size_t value_count;
    cn_bytes body;
} raw_page;

void cn_page_workspace_clear(cn_page_workspace *workspace) {
    cn_coder_clear(&workspace->coder);
    cn_shredder_clear(&workspace->shredder);
    cn_block_ref_clear(&workspace->codes);
    cn_block_ref_clear(&workspace->used);
    cn_block_ref_clear(&workspace->body);
    cn_block_ref_clear(&workspace->compressed);
    cn_buffer_clear(&workspace->header);
}

void cn_chunk_clear(cn_chunk *chunk) {
    cn_spool_clear(&chunk->dictionary_page);
    cn_spool_clear(&chunk->data_pages);
    free(chunk->pages.items);
    cn_kept_bounds_clear(&chunk->exact);
    cn_arena_clear(&chunk->arena);
    cn_dictionary_clear(&chunk->dictionary);
    *chunk = (cn_chunk){.leaf = chunk->leaf, .effort = chunk->effort};
}

size_t cn_chunk_size_bytes(const cn_chunk *chunk) {
    cn_dense entries = cn_dictionary_entries(&chunk->dictionary);
    size_t dictionary_bytes = entries.count * chunk->leaf->plain_width + cn_dense_data_size(&entries);
    return chunk->dictionary_page.size + chunk->data_pages.size + dictionary_bytes / 2;
}

/* Bit-packed values seldom shrink. When a page of them did not, the next few go into zstd frames as they are. */
static cenote_status compress_page(cn_chunk *chunk, cn_page_workspace *workspace, const raw_page *page, cn_bytes *out,
                                   cenote_error *err) {
    const cn_write_settings *settings = workspace->settings;
    *out = page->body;
    if (settings->codec == CN_CODEC_NONE) return CENOTE_OK;
    size_t size = page->body.size;
    CN_TRY(
        cn_scratch_reserve(workspace->context, &workspace->compressed, cn_compress_bound(settings->codec, size), err));
    uint8_t *compressed = workspace->compressed->data;
    out->data = compressed;

    bool packed = page->encoding == CN_PARQUET_RLE_DICTIONARY || page->encoding == CN_PARQUET_DELTA_BINARY_PACKED;
    bool paused = packed && chunk->pages_to_store > 0;
    chunk->pages_to_store -= paused;
    if (settings->codec == CN_CODEC_ZSTD && (paused || size < TINY_BYTES)) {
        out->size = cn_zstd_store(page->body, compressed);
        return CENOTE_OK;
    }
    CN_TRY(cn_compress(&workspace->coder, settings->codec, settings->level, page->body, compressed, &out->size, err));
    if (packed && out->size > size - size / USEFUL_SAVING) chunk->pages_to_store = STORED_PAGES;
    chunk->effort += COMPRESSION_EFFORT * size;
    return CENOTE_OK;
}

static void put_page_header(cn_buffer *buffer, const raw_page *page, cn_bytes stored) {
    cn_thrift_out out = cn_thrift_begin(buffer);
    cn_thrift_put_i32(&out, 1, (int32_t)page->type);
    cn_thrift_put_i32(&out, 2, (int32_t)page->body.size);
    cn_thrift_put_i32(&out, 3, (int32_t)stored.size);
    cn_thrift_put_i32(&out, 4, (int32_t)cn_crc32(0, stored));
    cn_thrift_out details = cn_thrift_put_struct(&out, page->type == CN_PARQUET_DATA_PAGE ? 5 : 7);
    cn_thrift_put_i32(&details, 1, (int32_t)page->value_count);
    cn_thrift_put_i32(&details, 2, (int32_t)page->encoding);
    if (page->type == CN_PARQUET_DATA_PAGE) {
        cn_thrift_put_i32(&details, 3, CN_PARQUET_RLE);
        cn_thrift_put_i32(&details, 4, CN_PARQUET_RLE);
    }
    cn_thrift_put_end(&details);
    cn_thrift_put_end(&out);
}

static cenote_status store_page(cn_chunk *chunk, cn_page_workspace *workspace, const raw_page *page, cn_spool *spool,
                                cenote_error *err) {
    cn_bytes stored;
    CN_TRY(compress_page(chunk, workspace, page, &stored, err));
    workspace->header.size = 0;
    put_page_header(&workspace->header, page, stored);
    CN_TRY(cn_buffer_check(&workspace->header, err));
    if (CN_MAX(page->body.size, stored.size) > CN_PARQUET_MAX_PAGE_BYTES)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a value of %zu bytes is past the limit of %d MiB for a Parquet page",
                       page->body.size, CN_PARQUET_MAX_PAGE_BYTES >> 20);
    chunk->uncompressed_bytes += workspace->header.size + page->body.size;
    CN_TRY(cn_spool_append(workspace->context, spool, cn_buffer_bytes(&workspace->header), err));
    return cn_spool_append(workspace->context, spool, stored, err);
}

/* Without `levels`, they are those of a flat column. */
static uint8_t *put_levels(const cn_shredded *shredded, const uint32_t *levels, unsigned max_level, uint8_t *out) {
    if (max_level == 0) return out;
    uint8_t *start = out + sizeof(uint32_t), *end;
    if (levels)
        end = cn_encode_hybrid(levels, shredded->level_count, cn_bits_needed(max_level), start);
    else if (shredded->validity)
        end = cn_encode_bitmap(shredded->validity, shredded->level_count, start);
    else
        end = cn_encode_run(1, shredded->level_count, 1, start);
    cn_store_le32(out, (uint32_t)(end - start));
    return end;
}

/* A page's values on their way into its body. */
typedef struct {
    const cn_dense *dense;
    cn_bounds bounds;
    cn_parquet_encoding encoding;
    uint8_t *start, *end;
} value_section;

static bool is_integer(const cn_leaf *leaf) {
    return leaf->physical == CN_PARQUET_INT32 || leaf->physical == CN_PARQUET_INT64;
}

static void put_without_dictionary(const cn_leaf *leaf, cn_page_workspace *workspace, value_section *section) {
    const cn_dense *dense = section->dense;
    bool simd = workspace->context->simd, delta = workspace->settings->delta && dense->count >= FEW_VALUES;
    if (delta && leaf->physical == CN_PARQUET_BYTE_ARRAY) {
        section->encoding = CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY;
        section->end = cn_encode_delta_lengths(simd, dense, (int32_t *)workspace->codes->data, section->start);
        return;
    }
    if (delta && is_integer(leaf)) {
        section->encoding = CN_PARQUET_DELTA_BINARY_PACKED;
        section->end = cn_encode_delta(simd, dense->values, leaf->width, dense->count, section->start);
        if ((size_t)(section->end - section->start) < dense->count * leaf->width / 8 * 7) return;
    }
    section->encoding = CN_PARQUET_PLAIN;
    section->end = cn_encode_plain(leaf, dense, section->start);
}

static void put_codes(const cn_chunk *chunk, const cn_page_workspace *workspace, value_section *section) {
    /* A width of 0 is valid for a single entry, but not every reader takes it. */
    unsigned width = cn_bits_needed(CN_MAX(chunk->dictionary.count, 2) - 1);
    section->encoding = CN_PARQUET_RLE_DICTIONARY;
    *section->start = (uint8_t)width;
    section->end =
        cn_encode_hybrid((const uint32_t *)workspace->codes->data, section->dense->count, width, section->start + 1);
}

/* Whether a chunk's first page of integers is much smaller as deltas, as sorted keys are. It overwrites the section. */
static bool delta_beats_codes(const cn_chunk *chunk, cn_page_workspace *workspace, value_section *section) {
    size_t entries = chunk->dictionary.count;
    if (!workspace->settings->delta || !is_integer(chunk->leaf) || chunk->dictionary_used || entries <= FEW_ENTRIES)
        return false;
    put_codes(chunk, workspace, section);
    size_t coded_bytes = (size_t)(section->end - section->start) + entries;
    put_without_dictionary(chunk->leaf, workspace, section);
    return (size_t)(section->end - section->start) < coded_bytes / 3 * 2;
}

/* The entries that a page uses are fewer to compare than its values. */
static cenote_status bound_by_codes(const cn_chunk *chunk, cn_page_workspace *workspace, value_section *section,
                                    cenote_error *err) {
    cn_dense entries = cn_dictionary_entries(&chunk->dictionary);
    CN_TRY(cn_scratch_reserve(workspace->context, &workspace->used, entries.count, err));
    const uint32_t *codes = (const uint32_t *)workspace->codes->data;
    uint8_t *used = memset(workspace->used->data, 0, entries.count);
    for (size_t i = 0, count = section->dense->count; i < count; i++) used[codes[i]] = 1;
    section->bounds = cn_bounds_of_used(&entries, used);
    return CENOTE_OK;
}

static cenote_status put_values(cn_chunk *chunk, cn_page_workspace *workspace, value_section *section,
                                cenote_error *err) {
    const cn_leaf *leaf = chunk->leaf;
    const cn_dense *dense = section->dense;
    bool simd = workspace->context->simd, coded = false;
    CN_TRY(cn_scratch_reserve(workspace->context, &workspace->codes, dense->count * sizeof(uint32_t), err));
    if (leaf->width) section->bounds = cn_bounds_of(simd, leaf, dense);
    if (!chunk->dictionary_ended) {
        cn_dictionary_page page = {leaf, dense, &section->bounds, workspace->settings->dictionary_bytes,
                                   (uint32_t *)workspace->codes->data};
        CN_TRY(cn_dictionary_code(workspace->context, &chunk->dictionary, page, &coded, err));
        coded = coded && !delta_beats_codes(chunk, workspace, section);
        chunk->dictionary_used |= coded;
        chunk->dictionary_ended = !coded;
        if (!chunk->dictionary_used) cn_dictionary_clear(&chunk->dictionary);
        if (!coded) chunk->pages_to_store = 0;
    }
    if (coded)
        put_codes(chunk, workspace, section);
    else
        put_without_dictionary(leaf, workspace, section);
    if (leaf->width) return CENOTE_OK;
    if (coded && chunk->dictionary.count < dense->count) return bound_by_codes(chunk, workspace, section, err);
    section->bounds = cn_bounds_of(simd, leaf, dense);
    return CENOTE_OK;
}

static cenote_status add_data_page(cn_chunk *chunk, cn_page_workspace *workspace, cn_row_range rows,
                                   cenote_error *err) {
    const cn_leaf *leaf = chunk->leaf;
    cn_shredded shredded;
    CN_TRY(cn_shred(workspace->context, &workspace->shredder, leaf, rows, &shredded, err));
    size_t levels_bound =
        sizeof(uint32_t) + cn_encode_hybrid_bound(shredded.level_count, cn_bits_needed(leaf->max_definition));
    CN_TRY(cn_scratch_reserve(workspace->context, &workspace->body,
                              2 * levels_bound + cn_encode_values_bound(leaf, &shredded.dense), err));
    uint8_t *body = workspace->body->data;
    value_section section = {.dense = &shredded.dense};
    section.start = put_levels(&shredded, shredded.repetitions, leaf->max_repetition, body);
    section.start = put_levels(&shredded, shredded.definitions, leaf->max_definition, section.start);
    CN_TRY(put_values(chunk, workspace, &section, err));

    raw_page page = {
        CN_PARQUET_DATA_PAGE, section.encoding, shredded.level_count, {body, (size_t)(section.end - body)}};
    size_t size_before = chunk->data_pages.size;
    CN_TRY(store_page(chunk, workspace, &page, &chunk->data_pages, err));
    cn_page_summary summary = {section.bounds, chunk->data_pages.size - size_before, rows.count,
                               shredded.level_count - shredded.dense.count, section.encoding};
    chunk->level_count += shredded.level_count;
    chunk->null_count += summary.null_count;
    chunk->effort += shredded.level_count + cn_dense_data_size(&shredded.dense) / 4;
    CN_TRY(cn_kept_bounds_widen(&chunk->exact, leaf, &section.bounds, err));
    CN_TRY(cn_bounds_publish(leaf, &summary.bounds, &chunk->arena, err));
    return CN_VEC_PUSH(&chunk->pages, summary, err);
}

static cenote_status add_dictionary_page(cn_chunk *chunk, cn_page_workspace *workspace, cenote_error *err) {
    cn_dense entries = cn_dictionary_entries(&chunk->dictionary);
    CN_TRY(
        cn_scratch_reserve(workspace->context, &workspace->body, cn_encode_values_bound(chunk->leaf, &entries), err));
    uint8_t *body = workspace->body->data, *end = cn_encode_plain(chunk->leaf, &entries, body);
    raw_page page = {CN_PARQUET_DICTIONARY_PAGE, CN_PARQUET_PLAIN, entries.count, {body, (size_t)(end - body)}};
    cn_dictionary_clear(&chunk->dictionary);
    return store_page(chunk, workspace, &page, &chunk->dictionary_page, err);
}

static size_t even_share(size_t total, size_t parts) { return (total + parts - 1) / parts; }

/* The rows that are left are cut evenly, so that they do not end in a tiny page. */
static size_t next_page_rows(const cn_leaf *leaf, const cn_write_settings *settings, cn_row_range rows) {
    rows.count = even_share(rows.count, even_share(rows.count, settings->page_rows));
    while (rows.count > 1) {
        size_t size = cn_shred_size_bytes(leaf, rows);
        if (size <= settings->page_bytes) break;
        rows.count = even_share(rows.count, even_share(size, settings->page_bytes));
    }
    return rows.count;
}

cenote_status cn_chunk_append(cn_chunk *chunk, cn_page_workspace *workspace, cn_row_range rows, bool last,
                              cenote_error *err) {
    if (chunk->pages.count == 0) {
        bool tiny = last && rows.count < FEW_VALUES && chunk->leaf->max_repetition == 0;
        chunk->dictionary_ended = tiny || !workspace->settings->dictionary || !cn_dictionary_suits(chunk->leaf);
    }
    if (rows.count) chunk->effort = 0;
    while (rows.count) {
        size_t count = next_page_rows(chunk->leaf, workspace->settings, rows);
        CN_TRY(add_data_page(chunk, workspace, (cn_row_range){rows.batch, rows.start, count}, err));
        rows.start += count;
        rows.count -= count;
    }
    return last && chunk->dictionary_used ? add_dictionary_page(chunk, workspace, err) : CENOTE_OK;
}
