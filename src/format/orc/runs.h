/* runs.h: ORC's run-length encodings of bytes, bits and integers. A run is decoded whole, and what the caller did not
 * ask for is kept for the next call. */
#ifndef CN_FORMAT_ORC_RUNS_H
#define CN_FORMAT_ORC_RUNS_H

#include "format/orc/input.h"

#define CN_ORC_MAX_RUN 512

typedef enum { CN_ORC_PLAIN, CN_ORC_BYTES, CN_ORC_BITS, CN_ORC_INTEGERS_V1, CN_ORC_INTEGERS_V2 } cn_orc_coding;

typedef struct {
    cn_orc_input input;
    cn_orc_coding coding;
    bool is_signed;
    size_t count, taken; /* of `run` */
    uint8_t bits;        /* of a byte that is partly taken, with the next one lowest */
    unsigned bit_count;
    union {
        int64_t integers[CN_ORC_MAX_RUN + 8];
        uint8_t bytes[CN_ORC_MAX_RUN];
    } run;
} cn_orc_runs;

CN_CHECKED cenote_status cn_orc_read_bytes(cn_orc_runs *runs, size_t count, uint8_t *out, cenote_error *err);
/* Into a bitmap in Arrow's order, which has CN_PADDING spare bytes. */
CN_CHECKED cenote_status cn_orc_read_bits(cn_orc_runs *runs, size_t count, uint8_t *out, cenote_error *err);
/* As integers of 2, 4 or 8 bytes, keeping their low bits. `out` has CN_PADDING spare bytes. */
CN_CHECKED cenote_status cn_orc_read_integers(cn_orc_runs *runs, size_t count, size_t width, void *out,
                                              cenote_error *err);
CN_CHECKED cenote_status cn_orc_runs_seek(cn_orc_runs *runs, cn_orc_positions *positions, cenote_error *err);

#endif
