/* file.c: finds and checks an ORC file's postscript and footer. */
#include "format/orc/file.h"

#include "format/orc/input.h"
#include "format/orc/orc.h"
#include "format/orc/protobuf.h"

enum {
    SMALL_FILE_BYTES = 256 << 10, /* read whole, in one request */
    TAIL_BYTES = 64 << 10,
    MAGIC_BYTES = sizeof CN_ORC_MAGIC - 1,
    USUAL_CHUNK_BYTES = 256 << 10,
    MAX_CHUNK_BYTES = 1 << 23,
};
enum {
    POSTSCRIPT_FOOTER_BYTES = 1,
    POSTSCRIPT_CODEC = 2,
    POSTSCRIPT_CHUNK_BYTES = 3,
    POSTSCRIPT_VERSION = 4,
    POSTSCRIPT_STATISTICS_BYTES = 5,
    POSTSCRIPT_WRITER_VERSION = 6,
    POSTSCRIPT_MAGIC = 8000,
};
enum { FOOTER_STRIPES = 3, FOOTER_GROUP_ROWS = 8, FOOTER_WRITER = 9, FOOTER_ENCRYPTION = 10 };
enum { STRIPE_OFFSET = 1, STRIPE_INDEX_BYTES, STRIPE_DATA_BYTES, STRIPE_FOOTER_BYTES, STRIPE_ROWS };

static uint64_t tail_offset(const cn_orc_file *file) { return file->size_bytes - file->tail.size; }

cenote_status cn_orc_file_read(const cn_orc_file *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err) {
    if (offset > file->size_bytes || size > file->size_bytes - offset)
        return cn_fail(err, CENOTE_CORRUPT, "%zu bytes at offset %" PRIu64 " pass the end of the file", size, offset);
    size_t before = offset < tail_offset(file) ? (size_t)CN_MIN(size, tail_offset(file) - offset) : 0;
    if (before) CN_TRY(cn_file_read(file->source, offset, out, before, err));
    if (size > before) memcpy(out + before, file->tail.data + (offset + before - tail_offset(file)), size - before);
    return CENOTE_OK;
}

void cn_orc_file_prefetch(const cn_orc_file *file, cn_range *ranges, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count && ranges[i].offset < tail_offset(file); i++)
        if (ranges[i].size_bytes)
            ranges[kept++] =
                (cn_range){ranges[i].offset, CN_MIN(ranges[i].size_bytes, tail_offset(file) - ranges[i].offset)};
    if (kept) cn_file_prefetch(file->source, ranges, kept);
}

static cenote_status read_tail(cn_orc_file *file, cenote_error *err) {
    file->size_bytes = file->source ? cn_file_size(file->source) : file->tail.size;
    if (file->size_bytes <= MAGIC_BYTES)
        return cn_fail(err, CENOTE_CORRUPT, "not an ORC file: it has only %" PRIu64 " bytes", file->size_bytes);
    if (!file->source) return CENOTE_OK;
    size_t size = file->size_bytes <= SMALL_FILE_BYTES ? (size_t)file->size_bytes : TAIL_BYTES;
    uint8_t *tail;
    CN_SET(tail, cn_buffer_reserve(&file->tail_storage, size), err);
    CN_TRY(cn_file_read(file->source, file->size_bytes - size, tail, size, err));
    file->tail = (cn_bytes){tail, size};
    return CENOTE_OK;
}

static cenote_status choose_codec(uint64_t number, cn_codec *out, cenote_error *err) {
    enum { LZO = 3 };
    static const cn_codec codecs[] = {CN_CODEC_NONE, CN_CODEC_DEFLATE, CN_CODEC_SNAPPY, [LZO + 1] = CN_CODEC_LZ4,
                                      CN_CODEC_ZSTD, CN_CODEC_BROTLI};
    if (number == LZO) return cn_fail(err, CENOTE_UNSUPPORTED, "ORC files compressed with LZO are not supported");
    if (number >= CN_COUNT(codecs))
        return cn_fail(err, CENOTE_UNSUPPORTED, "ORC compression %" PRIu64 " is unknown", number);
    *out = codecs[number];
    return CENOTE_OK;
}

typedef struct {
    uint64_t footer_bytes, statistics_bytes, codec, chunk_bytes, writer_version;
    cn_proto_numbers version;
    bool has_magic;
} postscript;

static void postscript_clear(postscript *self) { cn_proto_numbers_clear(&self->version); }

static cenote_status parse_postscript(cn_bytes message, postscript *out, cenote_error *err) {
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        switch (field.tag) {
        case POSTSCRIPT_FOOTER_BYTES: out->footer_bytes = field.number; break;
        case POSTSCRIPT_CODEC: out->codec = field.number; break;
        case POSTSCRIPT_CHUNK_BYTES: out->chunk_bytes = field.number; break;
        case POSTSCRIPT_VERSION: CN_TRY(cn_proto_append_numbers(&field, &out->version, err)); break;
        case POSTSCRIPT_STATISTICS_BYTES: out->statistics_bytes = field.number; break;
        case POSTSCRIPT_WRITER_VERSION: out->writer_version = field.number; break;
        case POSTSCRIPT_MAGIC: out->has_magic = cn_bytes_equal(field.bytes, cn_bytes_of(CN_ORC_MAGIC)); break;
        }
    }
    return CENOTE_OK;
}

/* The first writers put the magic only at the start of the file. */
static cenote_status check_magic(const cn_orc_file *file, const postscript *script, cenote_error *err) {
    uint8_t head[MAGIC_BYTES];
    if (script->has_magic) return CENOTE_OK;
    CN_TRY(cn_orc_file_read(file, 0, head, sizeof head, err));
    if (memcmp(head, CN_ORC_MAGIC, sizeof head) == 0 && script->footer_bytes) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "not an ORC file, or cut short");
}

static cenote_status read_footer(cn_orc_file *file, cenote_error *err) {
    size_t script_bytes = file->tail.data[file->tail.size - 1];
    CN_AUTO(postscript) script = {.chunk_bytes = USUAL_CHUNK_BYTES};
    if (script_bytes + 1 + MAGIC_BYTES > file->tail.size ||
        parse_postscript((cn_bytes){file->tail.data + file->tail.size - 1 - script_bytes, script_bytes}, &script,
                         NULL) != CENOTE_OK)
        return cn_fail(err, CENOTE_CORRUPT, "not an ORC file, or cut short");
    CN_TRY(check_magic(file, &script, err));
    if (script.version.count && script.version.items[0] != 0)
        return cn_fail(err, CENOTE_UNSUPPORTED, "ORC format version %" PRIu64 " is not supported",
                       script.version.items[0]);
    CN_TRY(choose_codec(script.codec, &file->codec, err));
    uint64_t end = file->size_bytes - 1 - script_bytes;
    if (script.footer_bytes > end || script.statistics_bytes > end - script.footer_bytes)
        return cn_fail(err, CENOTE_CORRUPT, "the postscript gives impossible sizes");
    if (file->codec != CN_CODEC_NONE && script.chunk_bytes > MAX_CHUNK_BYTES)
        return cn_fail(err, CENOTE_CORRUPT, "the compression chunks are past the limit of %d MiB",
                       MAX_CHUNK_BYTES >> 20);
    file->chunk_bytes = (size_t)script.chunk_bytes;
    file->writer = (cn_orc_writer){true, script.writer_version};
    cn_range footer = {end - script.footer_bytes, script.footer_bytes};
    file->stripe_statistics = (cn_range){footer.offset - script.statistics_bytes, script.statistics_bytes};
    return cn_context(cn_orc_read_whole(file, footer, &file->footer, err), err, "footer");
}

static cenote_status add_stripe(cn_orc_file *file, cn_bytes message, cenote_error *err) {
    uint64_t numbers[STRIPE_ROWS + 1] = {0}, left = file->stripe_statistics.offset;
    for (cn_cursor cursor = cn_cursor_over(message); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag <= STRIPE_ROWS) numbers[field.tag] = field.number;
    }
    for (int tag = STRIPE_OFFSET; tag <= STRIPE_FOOTER_BYTES; left -= numbers[tag++])
        if (numbers[tag] > left)
            return cn_fail(err, CENOTE_CORRUPT, "stripe %zu passes the end of the data", file->stripe_count);
    if (numbers[STRIPE_ROWS] > INT32_MAX)
        return cn_fail(err, CENOTE_CORRUPT, "stripe %zu claims %" PRIu64 " rows", file->stripe_count,
                       numbers[STRIPE_ROWS]);
    file->stripes[file->stripe_count++] = (cn_orc_stripe_info){
        numbers[STRIPE_OFFSET], numbers[STRIPE_INDEX_BYTES],  numbers[STRIPE_DATA_BYTES], numbers[STRIPE_FOOTER_BYTES],
        file->row_count,        (int64_t)numbers[STRIPE_ROWS]};
    file->row_count += (int64_t)numbers[STRIPE_ROWS];
    return CENOTE_OK;
}

static cenote_status parse_footer(cn_orc_file *file, cenote_error *err) {
    cn_bytes footer = cn_buffer_bytes(&file->footer);
    size_t stripe_count;
    CN_TRY(cn_proto_count(footer, FOOTER_STRIPES, &stripe_count, err));
    CN_NEW(file->stripes, &file->arena, stripe_count, err);
    for (cn_cursor cursor = cn_cursor_over(footer); cn_cursor_left(&cursor);) {
        cn_proto_field field;
        CN_TRY(cn_proto_next(&cursor, &field, err));
        if (field.tag == FOOTER_STRIPES) CN_TRY(add_stripe(file, field.bytes, err));
        if (field.tag == FOOTER_GROUP_ROWS) file->group_rows = field.number <= INT32_MAX ? field.number : 0;
        if (field.tag == FOOTER_WRITER) file->writer.is_java = field.number == 0;
        if (field.tag == FOOTER_ENCRYPTION && field.bytes.size)
            return cn_fail(err, CENOTE_UNSUPPORTED, "encrypted ORC files are not supported");
    }
    return cn_orc_schema_parse(footer, &file->arena, &file->schema, err);
}

cenote_status cn_orc_file_open(cn_orc_file *file, cenote_error *err) {
    CN_NEW(file->coders, &file->arena, 1, err);
    *file->coders = CN_CODERS_INIT;
    CN_TRY(read_tail(file, err));
    CN_TRY(read_footer(file, err));
    return parse_footer(file, err);
}

void cn_orc_file_clear(cn_orc_file *file) {
    if (file->coders) cn_coders_destroy(file->coders);
    cn_buffer_clear(&file->tail_storage);
    cn_buffer_clear(&file->footer);
    cn_arena_clear(&file->arena);
}
