/* settings.h: the options that shape a Parquet file, read and checked once. */
#ifndef CN_FORMAT_PARQUET_WRITE_SETTINGS_H
#define CN_FORMAT_PARQUET_WRITE_SETTINGS_H

#include "base/compress.h"
#include "base/options.h"
#include "format/parquet/wire.h"

typedef struct {
    cn_codec codec;
    cn_parquet_codec wire_codec;
    int level;
    bool dictionary;
    bool delta; /* the delta encodings may stand in for PLAIN */
    size_t group_bytes, group_rows, page_bytes, page_rows, dictionary_bytes;
} cn_write_settings;

CN_CHECKED cenote_status cn_write_settings_read(const cn_options *options, size_t leaf_count, cn_write_settings *out,
                                                cenote_error *err);

#endif
