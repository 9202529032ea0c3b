/* container.c: reads and writes the header and the blocks of Avro object container files. */
#include "format/avro/container.h"

#include <strings.h>

#define TARGET_BLOCK_BYTES ((size_t)128 << 10)
#define MAX_BLOCK_BYTES ((size_t)256 << 20)
#define CHECKSUM_BYTES 4 /* only Snappy blocks have one */

/* The first name of a codec is Avro's. */
static const struct {
    const char *name;
    cn_codec codec;
} codecs[] = {
    {"null", CN_CODEC_NONE}, {"none", CN_CODEC_NONE},     {"uncompressed", CN_CODEC_NONE}, {"zstandard", CN_CODEC_ZSTD},
    {"zstd", CN_CODEC_ZSTD}, {"snappy", CN_CODEC_SNAPPY}, {"deflate", CN_CODEC_DEFLATE},
};

static cenote_status find_codec(cn_bytes name, cn_codec *out, cenote_error *err) {
    for (size_t i = 0; i < CN_COUNT(codecs); i++) {
        if (strlen(codecs[i].name) != name.size || strncasecmp(codecs[i].name, (const char *)name.data, name.size) != 0)
            continue;
        *out = codecs[i].codec;
        return CENOTE_OK;
    }
    return cn_fail(err, CENOTE_UNSUPPORTED, "the Avro codec '%.*s' is not supported: use null, deflate, snappy or zstd",
                   (int)CN_MIN(name.size, 32), (const char *)name.data);
}

static cenote_status read_metadata(cn_avro_input *in, cn_bytes *schema, cn_bytes *codec, cenote_error *err) {
    static const cn_avro_node map = {.kind = CN_AVRO_MAP};
    for (;;) {
        size_t count;
        CN_TRY(cn_avro_read_run(in, &map, &count, err));
        if (count == 0) return CENOTE_OK;
        for (size_t i = 0; i < count; i++) {
            cn_bytes key, value;
            CN_TRY(cn_avro_read_bytes(in, &key, err));
            CN_TRY(cn_avro_read_bytes(in, &value, err));
            if (cn_bytes_equal(key, cn_bytes_of("avro.schema"))) *schema = value;
            if (cn_bytes_equal(key, cn_bytes_of("avro.codec"))) *codec = value;
        }
    }
}

bool cn_avro_header_is_unfinished(cn_bytes start) {
    if (start.size < 4 || memcmp(start.data, CN_AVRO_MAGIC, 4) != 0) return false;
    cn_avro_input in = {.cursor = {start.data, start.size, 4}};
    cn_bytes schema, codec;
    return read_metadata(&in, &schema, &codec, NULL) != CENOTE_OK || cn_cursor_left(&in.cursor) < CN_AVRO_SYNC_BYTES;
}

cenote_status cn_avro_header_read(cn_cursor *file, cn_arena *arena, cn_avro_header *out, cenote_error *err) {
    cn_avro_input in = {.cursor = *file};
    const uint8_t *magic, *sync;
    if (cn_cursor_take(&in.cursor, 4, &magic, err) != CENOTE_OK || memcmp(magic, CN_AVRO_MAGIC, 4) != 0)
        return cn_fail(err, CENOTE_CORRUPT, "not an Avro file");
    cn_bytes schema = {0}, codec = cn_bytes_of("null");
    CN_TRY(cn_context(read_metadata(&in, &schema, &codec, err), err, "Avro header"));
    CN_TRY(cn_context(cn_cursor_take(&in.cursor, CN_AVRO_SYNC_BYTES, &sync, err), err, "Avro header"));
    if (!schema.data) return cn_fail(err, CENOTE_CORRUPT, "the Avro header has no schema");
    CN_TRY(find_codec(codec, &out->codec, err));
    CN_TRY(cn_avro_schema_parse(schema, arena, &out->schema, err));
    memcpy(out->sync, sync, CN_AVRO_SYNC_BYTES);
    *file = in.cursor;
    return CENOTE_OK;
}

static cenote_status read_block_start(cn_cursor *file, uint64_t *record_count, size_t *stored_bytes,
                                      cenote_error *err) {
    int64_t count, size;
    CN_TRY(cn_cursor_zigzag(file, &count, err));
    CN_TRY(cn_cursor_zigzag(file, &size, err));
    if ((uint64_t)count > MAX_BLOCK_BYTES || (uint64_t)size > MAX_BLOCK_BYTES)
        return cn_fail(err, CENOTE_CORRUPT, "an Avro block claims %" PRId64 " records in %" PRId64 " bytes", count,
                       size);
    *record_count = (uint64_t)count;
    *stored_bytes = (size_t)size;
    return CENOTE_OK;
}

cenote_status cn_avro_block_measure(cn_bytes start, uint64_t *record_count, uint64_t *size_bytes, cenote_error *err) {
    cn_cursor cursor = cn_cursor_over(start);
    size_t stored_bytes;
    CN_TRY(read_block_start(&cursor, record_count, &stored_bytes, err));
    *size_bytes = cursor.pos + stored_bytes + CN_AVRO_SYNC_BYTES;
    return CENOTE_OK;
}

cenote_status cn_avro_block_read(cn_cursor *file, const cn_avro_header *header, cn_avro_block *out, cenote_error *err) {
    CN_TRY(read_block_start(file, &out->record_count, &out->stored.size, err));
    CN_TRY(cn_context(cn_cursor_take(file, out->stored.size + CN_AVRO_SYNC_BYTES, &out->stored.data, err), err,
                      "Avro block"));
    if (memcmp(out->stored.data + out->stored.size, header->sync, CN_AVRO_SYNC_BYTES) != 0)
        return cn_fail(err, CENOTE_CORRUPT, "an Avro block does not end with the file's marker");
    return CENOTE_OK;
}

void cn_avro_unpacker_clear(cn_avro_unpacker *unpacker) {
    cn_coder_clear(&unpacker->coder);
    cn_buffer_clear(&unpacker->plain);
}

cenote_status cn_avro_unpack(cn_avro_unpacker *unpacker, const cn_avro_header *header, cn_avro_block block,
                             cn_avro_input *out, cenote_error *err) {
    cn_bytes bytes = block.stored;
    bool has_checksum = header->codec == CN_CODEC_SNAPPY;
    if (has_checksum && bytes.size < CHECKSUM_BYTES) return cn_fail(err, CENOTE_CORRUPT, "an Avro block is too short");
    if (has_checksum) bytes.size -= CHECKSUM_BYTES;
    if (header->codec != CN_CODEC_NONE) {
        unpacker->plain.size = 0;
        CN_TRY(cn_decompress_append(&unpacker->coder, header->codec, bytes, MAX_BLOCK_BYTES, &unpacker->plain, err));
        bytes = cn_buffer_bytes(&unpacker->plain);
    }
    if (has_checksum && cn_crc32(0, bytes) != cn_load_be32(block.stored.data + block.stored.size - CHECKSUM_BYTES))
        return cn_fail(err, CENOTE_CORRUPT, "an Avro block fails its checksum");
    *out = cn_avro_input_over(bytes.data ? bytes : cn_bytes_of(""));
    return cn_avro_check_count(out, header->schema, block.record_count, err);
}

cenote_status cn_avro_block_finish(const cn_avro_input *in, cenote_error *err) {
    if (cn_cursor_left(&in->cursor) == 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "an Avro block has %zu bytes after its last record",
                   cn_cursor_left(&in->cursor));
}

void cn_avro_packer_clear(cn_avro_packer *packer) {
    cn_buffer_clear(&packer->file);
    cn_buffer_clear(&packer->block);
    cn_coder_clear(&packer->coder);
}

const char *cn_avro_codec_option(const cn_options *options) {
    return cn_options_text(options, "avro.codec", cn_options_text(options, "file.compression", "zstd"));
}

cenote_status cn_avro_check_codec(const char *codec, cenote_error *err) {
    return find_codec(cn_bytes_of(codec), &(cn_codec){0}, err);
}

cenote_status cn_avro_packer_start(cn_avro_packer *packer, const cenote_context *context, cn_bytes schema,
                                   const char *codec, int level, cenote_error *err) {
    CN_TRY(find_codec(cn_bytes_of(codec), &packer->codec, err));
    size_t spelling = 0;
    while (codecs[spelling].codec != packer->codec) spelling++;
    packer->level = packer->codec == CN_CODEC_ZSTD ? level : 0;
    packer->file.size = packer->block.size = 0;
    packer->block_records = 0;
    cn_random(context, packer->sync, sizeof packer->sync);

    cn_buffer *file = &packer->file;
    cn_buffer_append_text(file, CN_AVRO_MAGIC);
    cn_buffer_append_zigzag(file, 2);
    cn_avro_append_bytes(file, cn_bytes_of("avro.schema"));
    cn_avro_append_bytes(file, schema);
    cn_avro_append_bytes(file, cn_bytes_of("avro.codec"));
    cn_avro_append_bytes(file, cn_bytes_of(codecs[spelling].name));
    cn_buffer_append_zigzag(file, 0);
    cn_buffer_append(file, packer->sync, sizeof packer->sync);
    return cn_buffer_check(file, err);
}

cenote_status cn_avro_packer_add(cn_avro_packer *packer, cenote_error *err) {
    packer->block_records++;
    return packer->block.size >= TARGET_BLOCK_BYTES ? cn_avro_packer_flush(packer, err) : CENOTE_OK;
}

static cenote_status check_block_size(cn_bytes block, cenote_error *err) {
    if (block.size <= MAX_BLOCK_BYTES) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "a row is past the limit of %zu MiB for an Avro block",
                   MAX_BLOCK_BYTES >> 20);
}

cenote_status cn_avro_packer_flush(cn_avro_packer *packer, cenote_error *err) {
    CN_TRY(cn_buffer_check(&packer->block, err));
    if (packer->block_records == 0) return CENOTE_OK;
    cn_bytes stored = cn_buffer_bytes(&packer->block);
    CN_TRY(check_block_size(stored, err));
    CN_AUTO_FREE uint8_t *compressed = NULL;
    if (packer->codec != CN_CODEC_NONE) {
        size_t size;
        CN_SET(compressed, malloc(cn_compress_bound(packer->codec, stored.size) + CHECKSUM_BYTES), err);
        CN_TRY(cn_compress(&packer->coder, packer->codec, packer->level, stored, compressed, &size, err));
        if (packer->codec == CN_CODEC_SNAPPY) {
            cn_store_be32(compressed + size, cn_crc32(0, stored));
            size += CHECKSUM_BYTES;
        }
        stored = (cn_bytes){compressed, size};
    }
    CN_TRY(check_block_size(stored, err)); /* compression can add bytes */
    cn_buffer_append_zigzag(&packer->file, packer->block_records);
    cn_avro_append_bytes(&packer->file, stored);
    cn_buffer_append(&packer->file, packer->sync, sizeof packer->sync);
    packer->block.size = 0;
    packer->block_records = 0;
    return cn_buffer_check(&packer->file, err);
}
