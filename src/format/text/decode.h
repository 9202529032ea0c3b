/* decode.h: an input's text as UTF-8, whatever its compression and encoding.
 * I1. Unless it is named or marked, the encoding is settled by the first bytes that are not ASCII, wherever they are.
 * I2. Text that is taken for UTF-8 is passed on unchecked, so that parsers can check it in parallel. */
#ifndef CN_FORMAT_TEXT_DECODE_H
#define CN_FORMAT_TEXT_DECODE_H

#include "format/text/inflate.h"

#include <iconv.h>

typedef struct {
    cenote_context *context;
    cn_source *input;
    const char *encoding; /* NULL while it is not known */
    /* The rest is decode.c's. */
    cn_inflater inflater;
    cn_buffer held; /* read but not yet decoded, from `held_start` on */
    size_t held_start;
    iconv_t converter; /* NULL for UTF-8 */
    bool drained;
} cn_decoder;

/* Starts, or starts again, from the beginning. The caller has set the first three fields. */
CN_CHECKED cenote_status cn_decoder_start(cn_decoder *decoder, cenote_error *err);
void cn_decoder_clear(cn_decoder *decoder);
/* Yields some text, and none only at the end. `capacity` is at least CN_DECODER_MIN_BYTES. */
#define CN_DECODER_MIN_BYTES 16
CN_CHECKED cenote_status cn_decoder_read(cn_decoder *decoder, uint8_t *out, size_t capacity, size_t *size,
                                         cenote_error *err);

#endif
