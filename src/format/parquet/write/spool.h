/* spool.h: bytes that wait to be written, in blocks that never move. All-zero is empty. */
#ifndef CN_FORMAT_PARQUET_WRITE_SPOOL_H
#define CN_FORMAT_PARQUET_WRITE_SPOOL_H

#include "format/format.h"

typedef struct {
    cn_block *block;
    size_t size;
} cn_spool_piece;

typedef struct {
    CN_VEC(cn_spool_piece) pieces;
    size_t size;
} cn_spool;

void cn_spool_clear(cn_spool *spool);
CN_CHECKED cenote_status cn_spool_append(cenote_context *context, cn_spool *spool, cn_bytes bytes, cenote_error *err);
/* Moves the bytes of `from` to the end of `spool`. */
CN_CHECKED cenote_status cn_spool_take(cenote_context *context, cn_spool *spool, cn_spool *from, cenote_error *err);
/* Writes the bytes and lets them go. */
CN_CHECKED cenote_status cn_spool_drain(cn_spool *spool, cn_output output, cenote_error *err);

#endif
