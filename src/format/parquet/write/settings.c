/* settings.c: Paimon's option names and defaults for Parquet files. */
#include "format/parquet/write/settings.h"

enum {
    /* A writer holds two row groups in memory, so only a wide table gets Java's size. */
    LEAST_DEFAULT_GROUP_MIB = 24,
    MOST_DEFAULT_GROUP_MIB = 128,
    DEFAULT_GROUP_ROWS = 1 << 20, /* Java has no such limit; row groups are what readers share among threads */
    DEFAULT_PAGE_BYTES = 1 << 20,
    DEFAULT_PAGE_ROWS = 20000,
    MAX_PAGE_BYTES = CN_PARQUET_MAX_PAGE_BYTES / 4, /* a target, which the last values pass */
    MIN_ZSTD_LEVEL = -(1 << 17),
    MAX_ZSTD_LEVEL = 22,
};

static cenote_status read_codec(const cn_options *options, cn_write_settings *out, cenote_error *err) {
    static const char *const names[] = {"zstd",   "snappy", "gzip",         "lz4",  "lz4_raw",
                                        "brotli", "none",   "uncompressed", "zlib", NULL};
    static const struct {
        cn_codec codec;
        cn_parquet_codec wire;
    } codecs[] = {{CN_CODEC_ZSTD, CN_PARQUET_ZSTD},         {CN_CODEC_SNAPPY, CN_PARQUET_SNAPPY},
                  {CN_CODEC_GZIP, CN_PARQUET_GZIP},         {CN_CODEC_LZ4_HADOOP, CN_PARQUET_LZ4},
                  {CN_CODEC_LZ4, CN_PARQUET_LZ4_RAW},       {CN_CODEC_BROTLI, CN_PARQUET_BROTLI},
                  {CN_CODEC_NONE, CN_PARQUET_UNCOMPRESSED}, {CN_CODEC_NONE, CN_PARQUET_UNCOMPRESSED},
                  {CN_CODEC_GZIP, CN_PARQUET_GZIP}}; /* zlib is the name in an ORC table */
    const char *key =
        cn_options_text(options, "parquet.compression", NULL) ? "parquet.compression" : "file.compression";
    int choice = 0;
    CN_TRY(cn_options_choice(options, key, names, &choice, err));
    out->codec = codecs[choice].codec;
    out->wire_codec = codecs[choice].wire;
    if (out->codec != CN_CODEC_ZSTD) return CENOTE_OK;

    int64_t level = 0;
    CN_TRY(cn_options_int(options, "file.compression.zstd-level", 1, &level, err));
    CN_TRY(cn_options_int(options, "parquet.compression.codec.zstd.level", level, &level, err));
    if (level < MIN_ZSTD_LEVEL || level > MAX_ZSTD_LEVEL)
        return cn_fail(err, CENOTE_INVALID, "option file.compression.zstd-level: %" PRId64 " is not between %d and %d",
                       level, MIN_ZSTD_LEVEL, MAX_ZSTD_LEVEL);
    out->level = (int)level;
    return CENOTE_OK;
}

typedef cenote_status (*number_reader)(const cn_options *, const char *, int64_t, int64_t *, cenote_error *);

/* `limit` holds the default on entry. */
static cenote_status read_limit(const cn_options *options, const char *key, number_reader read, size_t *limit,
                                cenote_error *err) {
    int64_t value = 0;
    CN_TRY(read(options, key, (int64_t)*limit, &value, err));
    if (value <= 0) return cn_fail(err, CENOTE_INVALID, "option %s: %" PRId64 " is not above zero", key, value);
    *limit = (size_t)value;
    return CENOTE_OK;
}

cenote_status cn_write_settings_read(const cn_options *options, size_t leaf_count, cn_write_settings *out,
                                     cenote_error *err) {
    size_t group_mib = CN_MIN(leaf_count, MOST_DEFAULT_GROUP_MIB);
    *out = (cn_write_settings){.group_bytes = CN_MAX(group_mib, LEAST_DEFAULT_GROUP_MIB) << 20,
                               .group_rows = DEFAULT_GROUP_ROWS,
                               .page_bytes = DEFAULT_PAGE_BYTES,
                               .page_rows = DEFAULT_PAGE_ROWS,
                               .dictionary_bytes = DEFAULT_PAGE_BYTES};
    CN_TRY(read_codec(options, out, err));
    CN_TRY(read_limit(options, "parquet.block.size", cn_options_size, &out->group_bytes, err));
    CN_TRY(read_limit(options, "file.block-size", cn_options_size, &out->group_bytes, err));
    CN_TRY(read_limit(options, "parquet.block.row.count.limit", cn_options_int, &out->group_rows, err));
    CN_TRY(read_limit(options, "parquet.page.size", cn_options_size, &out->page_bytes, err));
    CN_TRY(read_limit(options, "parquet.page.row.count.limit", cn_options_int, &out->page_rows, err));
    CN_TRY(read_limit(options, "parquet.dictionary.page.size", cn_options_size, &out->dictionary_bytes, err));
    out->page_bytes = CN_MIN(out->page_bytes, (size_t)MAX_PAGE_BYTES);
    out->dictionary_bytes = CN_MIN(out->dictionary_bytes, (size_t)MAX_PAGE_BYTES);
    CN_TRY(cn_options_bool(options, "parquet.enable.dictionary", true, &out->dictionary, err));
    return cn_options_bool(options, "parquet.enable.delta", true, &out->delta, err);
}
