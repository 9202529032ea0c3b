/* inflate.c: streams gzip members and zstd frames. Data that stops inside one is an error, never a short file. */
#include "format/text/inflate.h"

#include <zlib.h>
#include <zstd.h>

#define WINDOW_BYTES ((size_t)128 << 10)
#define GZIP_FRAMING 16

static bool has_magic(cn_bytes head, const char *magic) {
    size_t size = strlen(magic);
    return head.size >= size && memcmp(head.data, magic, size) == 0;
}

static cenote_status refuse_other_packing(cn_bytes head, cenote_error *err) {
    static const struct {
        const char *magic, *advice;
    } others[] = {
        {"PK\x03\x04", "a ZIP archive or a spreadsheet: unpack it, or save it as CSV"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook: save it as CSV"},
        {"BZh91AY", "compressed with bzip2: unpack it, or use gzip or zstd"},
        {"\xfd\x37zXZ", "compressed with xz: unpack it, or use gzip or zstd"},
        {"\x04\x22\x4d\x18", "compressed with LZ4: unpack it, or use gzip or zstd"},
    };
    for (size_t i = 0; i < CN_COUNT(others); i++)
        if (has_magic(head, others[i].magic)) return cn_fail(err, CENOTE_UNSUPPORTED, "this is %s", others[i].advice);
    return CENOTE_OK;
}

cenote_status cn_inflater_open(cn_source *input, cn_inflater *out, cenote_error *err) {
    uint8_t first[8];
    cn_bytes head = {first, 0};
    cn_source_rewind(input);
    CN_TRY(cn_source_read(input, first, sizeof first, &head.size, err));
    cn_source_rewind(input);
    out->input = input;
    if (has_magic(head, "\x1f\x8b")) {
        CN_SET(out->gzip, calloc(1, sizeof *out->gzip), err);
        if (inflateInit2(out->gzip, MAX_WBITS + GZIP_FRAMING) != Z_OK) return cn_no_memory(err);
    } else if (has_magic(head, "\x28\xb5\x2f\xfd") || has_magic(head, "\x50\x2a\x4d\x18")) {
        CN_SET(out->zstd, ZSTD_createDCtx(), err);
    } else {
        return refuse_other_packing(head, err);
    }
    CN_SET(out->window, malloc(WINDOW_BYTES), err);
    out->packed.data = out->window;
    return CENOTE_OK;
}

void cn_inflater_clear(cn_inflater *inflater) {
    if (inflater->gzip) inflateEnd(inflater->gzip);
    free(inflater->gzip);
    ZSTD_freeDCtx(inflater->zstd);
    free(inflater->window);
    *inflater = (cn_inflater){0};
}

static cenote_status step_gzip(cn_inflater *inflater, ZSTD_outBuffer *out, cenote_error *err) {
    z_stream *gzip = inflater->gzip;
    gzip->next_in = inflater->window + inflater->packed.pos;
    gzip->avail_in = (uInt)cn_cursor_left(&inflater->packed);
    gzip->next_out = (uint8_t *)out->dst + out->pos;
    gzip->avail_out = (uInt)(out->size - out->pos);
    int result = inflate(gzip, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) return cn_no_memory(err);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return cn_fail(err, CENOTE_CORRUPT, "damaged gzip data: %s", gzip->msg ? gzip->msg : "unknown cause");
    inflater->packed.pos = inflater->packed.size - gzip->avail_in;
    out->pos = out->size - gzip->avail_out;
    inflater->inside_frame = result != Z_STREAM_END;
    if (result == Z_STREAM_END) inflateReset(gzip);
    return CENOTE_OK;
}

static cenote_status step_zstd(cn_inflater *inflater, ZSTD_outBuffer *out, cenote_error *err) {
    ZSTD_inBuffer packed = {inflater->window, inflater->packed.size, inflater->packed.pos};
    size_t result = ZSTD_decompressStream(inflater->zstd, out, &packed);
    if (ZSTD_isError(result)) return cn_fail(err, CENOTE_CORRUPT, "damaged zstd data: %s", ZSTD_getErrorName(result));
    inflater->packed.pos = packed.pos;
    inflater->inside_frame = result != 0;
    return CENOTE_OK;
}

cenote_status cn_inflater_read(cn_inflater *inflater, uint8_t *out, size_t capacity, size_t *size, cenote_error *err) {
    if (!inflater->window) return cn_source_read(inflater->input, out, capacity, size, err);
    ZSTD_outBuffer plain = {out, capacity, 0};
    while (plain.pos < capacity) {
        if (cn_cursor_left(&inflater->packed) == 0) {
            inflater->packed.pos = 0;
            CN_TRY(cn_source_read(inflater->input, inflater->window, WINDOW_BYTES, &inflater->packed.size, err));
        }
        bool starved = inflater->packed.size == 0;
        if (starved && !inflater->inside_frame) break;
        size_t before = plain.pos;
        CN_TRY(inflater->gzip ? step_gzip(inflater, &plain, err) : step_zstd(inflater, &plain, err));
        if (starved && inflater->inside_frame && plain.pos == before)
            return cn_fail(err, CENOTE_CORRUPT, "the compressed data is cut short");
    }
    *size = plain.pos;
    return CENOTE_OK;
}
