/* inflate.h: an input's bytes with any gzip or zstd compression undone, as a stream. */
#ifndef CN_FORMAT_TEXT_INFLATE_H
#define CN_FORMAT_TEXT_INFLATE_H

#include "base/cursor.h"
#include "format/text/source.h"

/* The fields are inflate.c's. */
typedef struct {
    cn_source *input;
    struct z_stream_s *gzip;
    struct ZSTD_DCtx_s *zstd;
    uint8_t *window;
    cn_cursor packed; /* over `window` */
    bool inside_frame;
} cn_inflater;

/* Starts from the beginning of the input, and refuses archives and other compressions by name. `out` is all-zero. */
CN_CHECKED cenote_status cn_inflater_open(cn_source *input, cn_inflater *out, cenote_error *err);
void cn_inflater_clear(cn_inflater *inflater);
/* Fills `out` unless the data ends first. `capacity` is below 4 GiB. */
CN_CHECKED cenote_status cn_inflater_read(cn_inflater *inflater, uint8_t *out, size_t capacity, size_t *size,
                                          cenote_error *err);

#endif
