/* Every codec round-trips, and damaged or oversized data is an error that stays within the caller's buffer. */
#include "base/compress.h"
#include "support/sample_columns.h"

#include <lz4frame.h>

static const size_t sizes[] = {0, 1, 300, 131072, 400001};

static cn_bytes some_data(size_t size, unsigned symbols) {
    uint8_t *data = cn_arena_alloc(&sample.arena, size, 1);
    for (size_t i = 0; i < size; i++) data[i] = (uint8_t)(sample_random() % symbols);
    return (cn_bytes){data, size};
}

static cn_bytes compressed(cn_codec codec, cn_bytes data) {
    CN_AUTO(cn_coder) coder = {0};
    CN_AUTO_FREE uint8_t *out = malloc(cn_compress_bound(codec, data.size) + 1);
    size_t size = 0;
    SAMPLE_OK(cn_compress(&coder, codec, 1, data, out, &size, &sample.error));
    return (cn_bytes){cn_arena_copy(&sample.arena, out, size), size};
}

/* Both buffers are exact, so that the sanitiser sees any step outside them. */
static cenote_status decode(cn_codec codec, cn_bytes source, size_t size, const uint8_t *expected) {
    CN_AUTO(cn_coder) coder = {0};
    CN_AUTO_FREE uint8_t *in = malloc(CN_MAX(source.size, 1));
    CN_AUTO_FREE uint8_t *out = malloc(CN_MAX(size, 1));
    memcpy(in, source.data, source.size);
    cenote_status status = cn_decompress(&coder, codec, (cn_bytes){in, source.size}, out, size, &sample.error);
    if (status == CENOTE_OK && expected) assert_memory_equal(out, expected, size);
    return status;
}

static void only_the_true_size_decodes(void **state) {
    (void)state;
    for (cn_codec codec = CN_CODEC_NONE; codec <= CN_CODEC_BROTLI; codec++) {
        for (size_t i = 0; i < 2 * CN_COUNT(sizes); i++) {
            cn_bytes data = some_data(sizes[i / 2], i % 2 ? 256 : 3), packed = compressed(codec, data);
            SAMPLE_OK(decode(codec, packed, data.size, data.data));
            assert_int_equal(decode(codec, packed, data.size + 1, NULL), CENOTE_CORRUPT);
            if (data.size) assert_int_equal(decode(codec, packed, data.size - 1, NULL), CENOTE_CORRUPT);
        }
    }
}

static void unknown_sizes_grow_up_to_the_limit(void **state) {
    (void)state;
    cn_bytes data = some_data(1 << 20, 1);
    for (cn_codec codec = CN_CODEC_NONE; codec <= CN_CODEC_BROTLI; codec++) {
        CN_AUTO(cn_coder) coder = {0};
        CN_AUTO(cn_buffer) out = {0};
        cn_buffer_append_text(&out, "kept");
        cn_bytes packed = compressed(codec, data);
        assert_int_equal(cn_decompress_append(&coder, codec, packed, data.size - 1, &out, NULL), CENOTE_CORRUPT);
        SAMPLE_OK(cn_decompress_append(&coder, codec, packed, data.size, &out, &sample.error));
        assert_int_equal(out.size, 4 + data.size);
        assert_memory_equal(out.data, "kept", 4);
        assert_memory_equal(out.data + 4, data.data, data.size);
    }
}

static void damage_is_an_error_or_harmless(void **state) {
    (void)state;
    cn_bytes data = some_data(600, 4);
    for (cn_codec codec = CN_CODEC_ZSTD; codec <= CN_CODEC_BROTLI; codec++) {
        cn_bytes packed = compressed(codec, data);
        uint8_t *changed = cn_arena_copy(&sample.arena, packed.data, packed.size);
        for (size_t at = 0; at < packed.size; at++) {
            if (at + 1 < packed.size) /* the last byte of deflate may hold nothing but zero bits */
                assert_int_equal(decode(codec, (cn_bytes){packed.data, at}, data.size, NULL), CENOTE_CORRUPT);
            changed[at] ^= 0xff;
            cenote_status status = decode(codec, (cn_bytes){changed, packed.size}, data.size, NULL);
            assert_true(status == CENOTE_OK || status == CENOTE_CORRUPT);
            changed[at] ^= 0xff;
        }
    }
}

static void other_framings_are_read(void **state) {
    (void)state;
    cn_bytes data = some_data(5000, 3);
    SAMPLE_OK(decode(CN_CODEC_LZ4_HADOOP, compressed(CN_CODEC_LZ4, data), data.size, data.data));
    uint8_t frame[8192];
    size_t size = LZ4F_compressFrame(frame, sizeof frame, data.data, data.size, NULL);
    SAMPLE_OK(decode(CN_CODEC_LZ4_HADOOP, (cn_bytes){frame, size}, data.size, data.data));

    const cn_codec joinable[] = {CN_CODEC_GZIP, CN_CODEC_LZ4_HADOOP, CN_CODEC_ZSTD};
    for (size_t i = 0; i < CN_COUNT(joinable); i++) {
        CN_AUTO(cn_buffer) joined = {0};
        for (size_t half = 0; half < 2; half++) {
            cn_bytes part = compressed(joinable[i], (cn_bytes){data.data + half * 2500, 2500});
            cn_buffer_append(&joined, part.data, part.size);
        }
        SAMPLE_OK(decode(joinable[i], cn_buffer_bytes(&joined), data.size, data.data));
    }
}

static void stored_frames_are_zstd(void **state) {
    (void)state;
    for (size_t i = 0; i < CN_COUNT(sizes); i++) {
        cn_bytes data = some_data(sizes[i], 256);
        CN_AUTO_FREE uint8_t *out = malloc(cn_compress_bound(CN_CODEC_ZSTD, data.size));
        SAMPLE_OK(decode(CN_CODEC_ZSTD, (cn_bytes){out, cn_zstd_store(data, out)}, data.size, data.data));
    }
}

static void crc32_has_the_standard_check_value(void **state) {
    (void)state;
    uint32_t crc = cn_crc32(cn_crc32(0, cn_bytes_of("1234")), (cn_bytes){0});
    assert_int_equal(cn_crc32(crc, cn_bytes_of("56789")), 0xCBF43926);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(only_the_true_size_decodes),     SAMPLE_TEST(unknown_sizes_grow_up_to_the_limit),
        SAMPLE_TEST(damage_is_an_error_or_harmless), SAMPLE_TEST(other_framings_are_read),
        SAMPLE_TEST(stored_frames_are_zstd),         SAMPLE_TEST(crc32_has_the_standard_check_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
