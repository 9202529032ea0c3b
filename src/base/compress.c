/* compress.c: block compression over the system's codec libraries.
 * I1. Every decoder writes at most `capacity` bytes and says whether the data was whole, damaged or longer than that.
 * I2. A size that damaged data claims is never allocated on trust: output grows as decoding proves it is needed. */
#include "base/compress.h"

#include "base/cursor.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <libdeflate.h>
#include <limits.h>
#include <lz4.h>
#include <lz4frame.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    DEFAULT_DEFLATE_LEVEL = 6,
    MAX_DEFLATE_LEVEL = 12,
    DEFAULT_BROTLI_LEVEL = 1, /* as in parquet-java; the library's own default is a hundred times slower */
    FIRST_GUESS_BYTES = 4096,
    HADOOP_HEADER_BYTES = 8,
    ZSTD_BLOCK_HEADER_BYTES = 3,
    LZ4_FRAME_MAGIC = 0x184D2204,
};

static const char *const codec_names[] = {"uncompressed", "zstd", "Snappy", "gzip", "deflate", "LZ4", "LZ4", "Brotli"};

typedef enum { DECODED, DAMAGED, TOO_LONG, OUT_OF_MEMORY } outcome;

typedef struct {
    uint8_t *data;
    size_t capacity, size;
} target;

void cn_coder_clear(cn_coder *coder) {
    ZSTD_freeCCtx(coder->zstd_encoder);
    ZSTD_freeDCtx(coder->zstd_decoder);
    if (coder->deflate_encoder) libdeflate_free_compressor(coder->deflate_encoder);
    if (coder->deflate_decoder) libdeflate_free_decompressor(coder->deflate_decoder);
    *coder = (cn_coder){0};
}

uint32_t cn_crc32(uint32_t crc, cn_bytes bytes) {
    return bytes.size ? libdeflate_crc32(crc, bytes.data, bytes.size) : crc;
}

static outcome decode_none(cn_bytes source, target *to) {
    if (source.size > to->capacity) return TOO_LONG;
    memcpy(to->data, source.data, source.size);
    to->size = source.size;
    return DECODED;
}

static outcome decode_zstd(cn_coder *coder, cn_bytes source, target *to) {
    if (!coder->zstd_decoder) coder->zstd_decoder = ZSTD_createDCtx();
    if (!coder->zstd_decoder) return OUT_OF_MEMORY;
    size_t size = ZSTD_decompressDCtx(coder->zstd_decoder, to->data, to->capacity, source.data, source.size);
    if (ZSTD_isError(size)) return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? TOO_LONG : DAMAGED;
    to->size = size;
    return DECODED;
}

static outcome decode_snappy(cn_bytes source, target *to) {
    const char *data = (const char *)source.data;
    if (snappy_uncompressed_length(data, source.size, &to->size) != SNAPPY_OK) return DAMAGED;
    /* Snappy's densest element turns 3 bytes into 64. */
    if (to->size / 22 > source.size) return DAMAGED;
    if (to->size > to->capacity) return TOO_LONG;
    return snappy_uncompress(data, source.size, (char *)to->data, &to->size) == SNAPPY_OK ? DECODED : DAMAGED;
}

static outcome deflate_outcome(enum libdeflate_result result) {
    return result == LIBDEFLATE_SUCCESS ? DECODED : result == LIBDEFLATE_INSUFFICIENT_SPACE ? TOO_LONG : DAMAGED;
}

static outcome decode_deflate(cn_coder *coder, bool framed, cn_bytes source, target *to) {
    if (!coder->deflate_decoder) coder->deflate_decoder = libdeflate_alloc_decompressor();
    struct libdeflate_decompressor *decoder = coder->deflate_decoder;
    if (!decoder) return OUT_OF_MEMORY;
    if (!framed)
        return deflate_outcome(
            libdeflate_deflate_decompress(decoder, source.data, source.size, to->data, to->capacity, &to->size));
    if (source.data[0] != 0x1f)
        return deflate_outcome(
            libdeflate_zlib_decompress(decoder, source.data, source.size, to->data, to->capacity, &to->size));
    for (size_t at = 0; at < source.size;) {
        size_t read = 0, written = 0;
        outcome member = deflate_outcome(libdeflate_gzip_decompress_ex(decoder, source.data + at, source.size - at,
                                                                       to->data + to->size, to->capacity - to->size,
                                                                       &read, &written));
        if (member != DECODED) return member;
        at += read;
        to->size += written;
    }
    return DECODED;
}

/* Appends to the target. */
static outcome decode_lz4_block(cn_bytes source, target *to) {
    if (source.size > INT_MAX) return DAMAGED;
    size_t room = CN_MIN(to->capacity - to->size, (size_t)INT_MAX);
    int size = LZ4_decompress_safe((const char *)source.data, (char *)to->data + to->size, (int)source.size, (int)room);
    /* LZ4 does not say why it failed, but no block grows more than 255-fold. */
    if (size < 0) return room / 255 > source.size ? DAMAGED : TOO_LONG;
    to->size += (size_t)size;
    return DECODED;
}

/* Each block is its decoded size, then pieces that are each a size and raw LZ4. Sizes are big-endian. */
static outcome decode_hadoop_blocks(cn_bytes source, target *to) {
    size_t at = 0;
    while (at < source.size) {
        if (source.size - at < 4) return DAMAGED;
        size_t block_size = cn_load_be32(source.data + at);
        at += 4;
        if (block_size / 255 > source.size - at) return DAMAGED;
        if (block_size > to->capacity - to->size) return TOO_LONG;
        target block = {to->data + to->size, block_size, 0};
        while (block.size < block_size || (block_size == 0 && at < source.size)) {
            if (source.size - at < 4) return DAMAGED;
            size_t piece_size = cn_load_be32(source.data + at);
            at += 4;
            if (piece_size > source.size - at) return DAMAGED;
            if (decode_lz4_block((cn_bytes){source.data + at, piece_size}, &block) != DECODED) return DAMAGED;
            at += piece_size;
        }
        to->size += block_size;
    }
    return DECODED;
}

static outcome decode_lz4_frames(cn_bytes source, target *to) {
    LZ4F_dctx *decoder = NULL;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&decoder, LZ4F_VERSION))) return OUT_OF_MEMORY;
    size_t at = 0, wanted = 0, read = 0, written = 0;
    do {
        read = source.size - at;
        written = to->capacity - to->size;
        wanted = LZ4F_decompress(decoder, to->data + to->size, &written, source.data + at, &read, NULL);
        if (LZ4F_isError(wanted)) break;
        at += read;
        to->size += written;
    } while ((read || written) && (wanted || at < source.size));
    LZ4F_freeDecompressionContext(decoder);
    if (LZ4F_isError(wanted)) return DAMAGED;
    if (wanted == 0 && at == source.size) return DECODED;
    return to->size == to->capacity ? TOO_LONG : DAMAGED;
}

/* Writers have put three different framings under this one name. */
static outcome decode_lz4_hadoop(cn_bytes source, target *to) {
    if (source.size >= 4 && cn_load_le32(source.data) == LZ4_FRAME_MAGIC) return decode_lz4_frames(source, to);
    outcome framed = decode_hadoop_blocks(source, to);
    if (framed == DECODED) return DECODED;
    to->size = 0;
    outcome raw = decode_lz4_block(source, to);
    return raw == DAMAGED ? framed : raw;
}

static outcome decode_brotli(cn_bytes source, target *to) {
    BrotliDecoderState *decoder = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!decoder) return OUT_OF_MEMORY;
    size_t room = to->capacity;
    uint8_t *next = to->data;
    BrotliDecoderResult result = BrotliDecoderDecompressStream(decoder, &source.size, &source.data, &room, &next, NULL);
    BrotliDecoderDestroyInstance(decoder);
    to->size = to->capacity - room;
    if (result == BROTLI_DECODER_RESULT_SUCCESS) return DECODED;
    return result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT ? TOO_LONG : DAMAGED;
}

static outcome decode(cn_coder *coder, cn_codec codec, cn_bytes source, target *to) {
    /* Some writers store nothing at all for empty data, whatever the codec. */
    if (source.size == 0) return DECODED;
    switch (codec) {
    case CN_CODEC_NONE: return decode_none(source, to);
    case CN_CODEC_ZSTD: return decode_zstd(coder, source, to);
    case CN_CODEC_SNAPPY: return decode_snappy(source, to);
    case CN_CODEC_GZIP: return decode_deflate(coder, true, source, to);
    case CN_CODEC_DEFLATE: return decode_deflate(coder, false, source, to);
    case CN_CODEC_LZ4: return decode_lz4_block(source, to);
    case CN_CODEC_LZ4_HADOOP: return decode_lz4_hadoop(source, to);
    case CN_CODEC_BROTLI: return decode_brotli(source, to);
    }
    return DAMAGED;
}

static cenote_status report(outcome result, cn_codec codec, size_t limit_bytes, cenote_error *err) {
    if (result == DECODED) return CENOTE_OK;
    if (result == OUT_OF_MEMORY) return cn_no_memory(err);
    if (result == DAMAGED) return cn_fail(err, CENOTE_CORRUPT, "%s data is damaged", codec_names[codec]);
    return cn_fail(err, CENOTE_CORRUPT, "%s data is damaged or holds more than %zu bytes", codec_names[codec],
                   limit_bytes);
}

cenote_status cn_decompress(cn_coder *coder, cn_codec codec, cn_bytes source, uint8_t *out, size_t size,
                            cenote_error *err) {
    uint8_t nothing = 0;
    target to = {&nothing, size, 0};
    if (size) to.data = out;
    CN_TRY(report(decode(coder, codec, source, &to), codec, size, err));
    if (to.size != size)
        return cn_fail(err, CENOTE_CORRUPT, "%s data holds %zu bytes, not %zu", codec_names[codec], to.size, size);
    return CENOTE_OK;
}

cenote_status cn_decompress_append(cn_coder *coder, cn_codec codec, cn_bytes source, size_t limit_bytes, cn_buffer *out,
                                   cenote_error *err) {
    size_t spare = out->capacity > out->size ? out->capacity - out->size - 1 : 0;
    size_t guess = CN_MAX(spare, source.size * 6 + FIRST_GUESS_BYTES);
    for (;;) {
        guess = CN_MIN(guess, limit_bytes);
        target to = {cn_buffer_reserve(out, guess), guess, 0};
        if (!to.data) return cn_no_memory(err);
        outcome result = decode(coder, codec, source, &to);
        if (result == DECODED) out->size += to.size;
        if (result != TOO_LONG || guess == limit_bytes) return report(result, codec, limit_bytes, err);
        guess = guess > limit_bytes / 4 ? limit_bytes : guess * 4;
    }
}

size_t cn_compress_bound(cn_codec codec, size_t size) {
    switch (codec) {
    case CN_CODEC_NONE: return size;
    case CN_CODEC_ZSTD: return ZSTD_compressBound(size);
    case CN_CODEC_SNAPPY: return snappy_max_compressed_length(size);
    case CN_CODEC_GZIP:
    case CN_CODEC_DEFLATE: return libdeflate_gzip_compress_bound(NULL, size);
    case CN_CODEC_LZ4:
    case CN_CODEC_LZ4_HADOOP: return size + size / 255 + 16 + HADOOP_HEADER_BYTES;
    case CN_CODEC_BROTLI: return BrotliEncoderMaxCompressedSize(size);
    }
    return 0;
}

/* Each encoder returns the size that it wrote, which is never 0, or 0 if memory ran out. */
static size_t encode_zstd(cn_coder *coder, int level, cn_bytes source, target to) {
    if (!coder->zstd_encoder) coder->zstd_encoder = ZSTD_createCCtx();
    if (!coder->zstd_encoder) return 0;
    size_t size = ZSTD_compressCCtx(coder->zstd_encoder, to.data, to.capacity, source.data, source.size, level);
    return ZSTD_isError(size) ? 0 : size;
}

size_t cn_zstd_store(cn_bytes source, uint8_t *out) {
    /* The header has a four-byte content size and a window of one block. Each block says its size and if it is last. */
    static const uint8_t header[] = {0x28, 0xB5, 0x2F, 0xFD, 0x80, (ZSTD_BLOCKSIZELOG_MAX - 10) << 3};
    CN_ASSERT(source.size <= UINT32_MAX);
    memcpy(out, header, sizeof header);
    cn_store_le32(out + sizeof header, (uint32_t)source.size);
    size_t end = sizeof header + sizeof(uint32_t), done = 0;
    do {
        size_t size = CN_MIN(source.size - done, (size_t)ZSTD_BLOCKSIZE_MAX);
        cn_store_le32(out + end, (uint32_t)size << 3 | (done + size == source.size));
        end += ZSTD_BLOCK_HEADER_BYTES;
        if (size) memcpy(out + end, source.data + done, size);
        end += size;
        done += size;
    } while (done < source.size);
    return end;
}

static size_t encode_snappy(cn_bytes source, target to) {
    size_t size = to.capacity;
    return snappy_compress((const char *)source.data, source.size, (char *)to.data, &size) == SNAPPY_OK ? size : 0;
}

static size_t encode_deflate(cn_coder *coder, bool framed, int level, cn_bytes source, target to) {
    level = level <= 0 ? DEFAULT_DEFLATE_LEVEL : CN_MIN(level, MAX_DEFLATE_LEVEL);
    if (!coder->deflate_encoder || coder->deflate_level != level) {
        if (coder->deflate_encoder) libdeflate_free_compressor(coder->deflate_encoder);
        coder->deflate_encoder = libdeflate_alloc_compressor(level);
        coder->deflate_level = level;
    }
    if (!coder->deflate_encoder) return 0;
    if (framed) return libdeflate_gzip_compress(coder->deflate_encoder, source.data, source.size, to.data, to.capacity);
    return libdeflate_deflate_compress(coder->deflate_encoder, source.data, source.size, to.data, to.capacity);
}

static size_t encode_lz4(bool framed, cn_bytes source, target to) {
    size_t header = framed ? HADOOP_HEADER_BYTES : 0;
    int size = LZ4_compress_default((const char *)source.data, (char *)to.data + header, (int)source.size,
                                    (int)(to.capacity - header));
    if (size <= 0) return 0;
    if (framed) {
        cn_store_be32(to.data, (uint32_t)source.size);
        cn_store_be32(to.data + 4, (uint32_t)size);
    }
    return header + (size_t)size;
}

static size_t encode_brotli(int level, cn_bytes source, target to) {
    level = level <= 0 ? DEFAULT_BROTLI_LEVEL : CN_MIN(level, BROTLI_MAX_QUALITY);
    size_t size = to.capacity;
    bool done = BrotliEncoderCompress(level, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, source.size, source.data,
                                      &size, to.data);
    return done ? size : 0;
}

cenote_status cn_compress(cn_coder *coder, cn_codec codec, int level, cn_bytes source, uint8_t *out, size_t *out_size,
                          cenote_error *err) {
    if (source.size > LZ4_MAX_INPUT_SIZE && (codec == CN_CODEC_LZ4 || codec == CN_CODEC_LZ4_HADOOP))
        return cn_fail(err, CENOTE_UNSUPPORTED, "%zu bytes are too many for one LZ4 block", source.size);
    if (source.size == 0) source = cn_bytes_of("");
    target to = {out, cn_compress_bound(codec, source.size), 0};
    size_t size = 0;
    switch (codec) {
    case CN_CODEC_NONE:
        if (source.size) memcpy(out, source.data, source.size);
        *out_size = source.size;
        return CENOTE_OK;
    case CN_CODEC_ZSTD: size = encode_zstd(coder, level, source, to); break;
    case CN_CODEC_SNAPPY: size = encode_snappy(source, to); break;
    case CN_CODEC_GZIP:
    case CN_CODEC_DEFLATE: size = encode_deflate(coder, codec == CN_CODEC_GZIP, level, source, to); break;
    case CN_CODEC_LZ4:
    case CN_CODEC_LZ4_HADOOP: size = encode_lz4(codec == CN_CODEC_LZ4_HADOOP, source, to); break;
    case CN_CODEC_BROTLI: size = encode_brotli(level, source, to); break;
    }
    if (size == 0) return cn_no_memory(err);
    *out_size = size;
    return CENOTE_OK;
}
