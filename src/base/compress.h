/* compress.h: block compression for every file format, and the CRC-32 that they share. */
#ifndef CN_BASE_COMPRESS_H
#define CN_BASE_COMPRESS_H

#include "base/buffer.h"

typedef enum {
    CN_CODEC_NONE,
    CN_CODEC_ZSTD,
    CN_CODEC_SNAPPY,     /* raw, with no framing or checksum */
    CN_CODEC_GZIP,       /* one or more gzip members; zlib framing is accepted on reading */
    CN_CODEC_DEFLATE,    /* raw, as in Avro and ORC */
    CN_CODEC_LZ4,        /* one raw block */
    CN_CODEC_LZ4_HADOOP, /* Hadoop's framing; raw blocks and LZ4 frames are accepted on reading */
    CN_CODEC_BROTLI,
} cn_codec;

/* The libraries' working state, kept between calls. One thread at a time. All-zero is ready for use. */
typedef struct {
    void *zstd_encoder, *zstd_decoder, *deflate_encoder, *deflate_decoder;
    int deflate_level;
} cn_coder;
void cn_coder_clear(cn_coder *coder);

/* Decodes to exactly `size` bytes, or fails with CENOTE_CORRUPT. */
CN_CHECKED cenote_status cn_decompress(cn_coder *coder, cn_codec codec, cn_bytes source, uint8_t *out, size_t size,
                                       cenote_error *err);
/* For data whose decoded size is not recorded. Appends at most `limit_bytes`, or fails with CENOTE_CORRUPT. */
CN_CHECKED cenote_status cn_decompress_append(cn_coder *coder, cn_codec codec, cn_bytes source, size_t limit_bytes,
                                              cn_buffer *out, cenote_error *err);
size_t cn_compress_bound(cn_codec codec, size_t size);
/* `out` holds cn_compress_bound bytes. Level 0 is the codec's default. */
CN_CHECKED cenote_status cn_compress(cn_coder *coder, cn_codec codec, int level, cn_bytes source, uint8_t *out,
                                     size_t *out_size, cenote_error *err);

/* Wraps data that is not worth compressing in a zstd frame, and returns the frame's size. `out` is as above. */
size_t cn_zstd_store(cn_bytes source, uint8_t *out);

/* zlib's CRC-32; start from 0. */
uint32_t cn_crc32(uint32_t crc, cn_bytes bytes);

#endif
