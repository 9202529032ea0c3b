/* page.c: parses page headers and opens page bodies. Case labels are the field ids of Parquet's Thrift definition. */
#include "format/parquet/read/page.h"

#include "column/column.h"
#include "format/parquet/read/thrift.h"

static size_t read_size(cn_thrift *in, cn_thrift_type type) {
    int32_t size = cn_thrift_int32(in, type);
    if (size < 0) cn_thrift_fail(in);
    return (size_t)CN_MAX(size, 0);
}

/* A dictionary page's header starts with the same two fields. */
static void parse_version_1(cn_thrift *in, cn_thrift_type type, cn_pq_page_header *header) {
    if (!cn_thrift_struct(in, type)) return;
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        switch (field.id) {
        case 1: header->value_count = read_size(in, field.type); break;
        case 2: header->encoding = cn_thrift_int32(in, field.type); break;
        case 3: header->definition_encoding = cn_thrift_int32(in, field.type); break;
        case 4: header->repetition_encoding = cn_thrift_int32(in, field.type); break;
        default: cn_thrift_skip(in, field.type); break;
        }
    }
}

static void parse_version_2(cn_thrift *in, cn_thrift_type type, cn_pq_page_header *header) {
    if (!cn_thrift_struct(in, type)) return;
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        switch (field.id) {
        case 1: header->value_count = read_size(in, field.type); break;
        case 4: header->encoding = cn_thrift_int32(in, field.type); break;
        case 5: header->definition_bytes = read_size(in, field.type); break;
        case 6: header->repetition_bytes = read_size(in, field.type); break;
        case 7: header->is_compressed = cn_thrift_bool(in, field.type); break;
        default: cn_thrift_skip(in, field.type); break;
        }
    }
}

bool cn_pq_page_header_parse(cn_bytes bytes, cn_pq_page_header *out) {
    cn_thrift in = cn_thrift_over(bytes);
    cn_pq_page_header header = {.type = -1, .is_compressed = true};
    for (cn_thrift_field field = {0}; cn_thrift_next(&in, &field);) {
        switch (field.id) {
        case 1: header.type = cn_thrift_int32(&in, field.type); break;
        case 2: header.decoded_bytes = read_size(&in, field.type); break;
        case 3: header.stored_bytes = read_size(&in, field.type); break;
        case 4:
            header.checksum = (uint32_t)cn_thrift_int(&in, field.type);
            header.has_checksum = true;
            break;
        case 5:
        case 7: parse_version_1(&in, field.type, &header); break;
        case 8: parse_version_2(&in, field.type, &header); break;
        default: cn_thrift_skip(&in, field.type); break;
        }
    }
    header.header_bytes = in.cursor.pos;
    *out = header;
    return !in.failed && header.type >= 0;
}

cenote_status cn_pq_codec_find(int32_t number, cn_codec *out, cenote_error *err) {
    switch (number) {
    case CN_PARQUET_UNCOMPRESSED: *out = CN_CODEC_NONE; break;
    case CN_PARQUET_SNAPPY: *out = CN_CODEC_SNAPPY; break;
    case CN_PARQUET_GZIP: *out = CN_CODEC_GZIP; break;
    case CN_PARQUET_BROTLI: *out = CN_CODEC_BROTLI; break;
    case CN_PARQUET_LZ4: *out = CN_CODEC_LZ4_HADOOP; break;
    case CN_PARQUET_ZSTD: *out = CN_CODEC_ZSTD; break;
    case CN_PARQUET_LZ4_RAW: *out = CN_CODEC_LZ4; break;
    case CN_PARQUET_LZO: return cn_fail(err, CENOTE_UNSUPPORTED, "LZO compression is not supported");
    default: return cn_fail(err, CENOTE_UNSUPPORTED, "Parquet compression codec %d is unknown", number);
    }
    return CENOTE_OK;
}

/* More than the codec can make of one byte, so that a false size is refused before it is allocated. */
static uint64_t most_expansion(cn_codec codec) {
    return codec == CN_CODEC_BROTLI ? 1 << 22 : codec == CN_CODEC_ZSTD ? 1 << 16 : 1 << 11;
}

static cenote_status expand(cenote_context *context, cn_coder *coder, cn_codec codec, cn_bytes source, size_t size,
                            cn_pq_page *page, cenote_error *err) {
    if (size > source.size * most_expansion(codec))
        return cn_fail(err, CENOTE_CORRUPT, "a page of %zu bytes claims to hold %zu", source.size, size);
    /* Values come last, so aligning the page's end aligns them, and a column can then share the block. */
    size_t gap = (0 - size) & 15;
    CN_TRY(cn_block_new(context, gap + size, &page->values_block, err));
    page->values = (cn_bytes){page->values_block->data + gap, size};
    return cn_decompress(coder, codec, source, page->values_block->data + gap, size, err);
}

/* Restates levels in the deprecated BIT_PACKED encoding, highest bit first, as one run of the hybrid encoding. */
static cenote_status restate_levels(cenote_context *context, cn_cursor *body, size_t count, unsigned width,
                                    cn_block **block, cn_bytes *out, cenote_error *err) {
    enum { HEADER_BYTES = 5 };
    const uint8_t *packed;
    size_t groups = cn_bits_size(count), size = HEADER_BYTES + groups * width;
    CN_TRY(cn_cursor_take(body, cn_bits_size(count * width), &packed, err));
    CN_TRY(cn_block_new(context, size, block, err));
    uint8_t *run = memset((*block)->data, 0, size);
    for (size_t i = 0; i < HEADER_BYTES; i++)
        run[i] = (uint8_t)(((groups << 1 | 1) >> (7 * i) & 0x7f) | (i + 1 < HEADER_BYTES ? 0x80 : 0));
    for (size_t bit = 0; bit < count * width; bit++)
        if (cn_bit_get(packed, bit ^ 7)) cn_bit_set(run + HEADER_BYTES, bit - bit % width + (width - 1 - bit % width));
    *out = (cn_bytes){run, size};
    return CENOTE_OK;
}

/* Takes one kind of levels from the front of a version 1 page. */
static cenote_status take_levels(cenote_context *context, cn_cursor *body, size_t count, unsigned max_level,
                                 int32_t encoding, cn_block **block, cn_bytes *out, cenote_error *err) {
    if (max_level == 0) return CENOTE_OK;
    if (encoding == CN_PARQUET_BIT_PACKED)
        return restate_levels(context, body, count, cn_pq_level_width(max_level), block, out, err);
    if (encoding != CN_PARQUET_RLE) return cn_fail(err, CENOTE_CORRUPT, "levels cannot have encoding %d", encoding);
    const uint8_t *prefix;
    CN_TRY(cn_cursor_take(body, 4, &prefix, err));
    out->size = cn_load_le32(prefix);
    return cn_cursor_take(body, out->size, &out->data, err);
}

static cenote_status split_version_1(cenote_context *context, const cn_pq_leaf *leaf, const cn_pq_page_header *header,
                                     cn_pq_page *page, cenote_error *err) {
    cn_cursor body = cn_cursor_over(page->values);
    CN_TRY(take_levels(context, &body, header->value_count, leaf->max_repetition, header->repetition_encoding,
                       &page->level_blocks[0], &page->repetitions, err));
    CN_TRY(take_levels(context, &body, header->value_count, leaf->max_definition, header->definition_encoding,
                       &page->level_blocks[1], &page->definitions, err));
    page->values = (cn_bytes){body.data + body.pos, cn_cursor_left(&body)};
    return CENOTE_OK;
}

cenote_status cn_pq_page_open(cenote_context *context, cn_coder *coder, const cn_pq_leaf *leaf,
                              const cn_pq_page_header *header, cn_pq_stored_page stored, cn_pq_page *page,
                              cenote_error *err) {
    cn_bytes body = {stored.data, header->stored_bytes};
    size_t decoded_bytes = header->decoded_bytes;
    if (header->has_checksum && cn_crc32(0, body) != header->checksum)
        return cn_fail(err, CENOTE_CORRUPT, "a page does not match its checksum");
    if (header->type == CN_PARQUET_DATA_PAGE_V2) {
        size_t level_bytes = header->repetition_bytes + header->definition_bytes;
        if (level_bytes > CN_MIN(body.size, decoded_bytes))
            return cn_fail(err, CENOTE_CORRUPT, "a page's levels are larger than the page");
        page->repetitions = (cn_bytes){body.data, header->repetition_bytes};
        page->definitions = (cn_bytes){body.data + header->repetition_bytes, header->definition_bytes};
        page->level_blocks[0] = cn_block_retain(stored.block);
        body = (cn_bytes){body.data + level_bytes, body.size - level_bytes};
        decoded_bytes -= level_bytes;
    }
    if (stored.codec != CN_CODEC_NONE && header->is_compressed && decoded_bytes > 0) {
        CN_TRY(expand(context, coder, stored.codec, body, decoded_bytes, page, err));
    } else {
        page->values = (cn_bytes){body.data, CN_MIN(body.size, decoded_bytes)};
        page->values_block = cn_block_retain(stored.block);
    }
    return header->type == CN_PARQUET_DATA_PAGE ? split_version_1(context, leaf, header, page, err) : CENOTE_OK;
}

void cn_pq_page_clear(cn_pq_page *page) {
    cn_block_release(page->values_block);
    for (size_t i = 0; i < CN_COUNT(page->level_blocks); i++) cn_block_release(page->level_blocks[i]);
    *page = (cn_pq_page){0};
}
