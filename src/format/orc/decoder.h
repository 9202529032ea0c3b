/* decoder.h: decodes one column of one stripe, with its descendants, from front to back. One thread at a time. */
#ifndef CN_FORMAT_ORC_DECODER_H
#define CN_FORMAT_ORC_DECODER_H

#include "column/column.h"
#include "format/orc/layout.h"
#include "format/orc/runs.h"
#include "format/orc/zone.h"

typedef struct cn_orc_decoder {
    cenote_context *context;
    const cn_orc_node *node;
    const cn_orc_column_layout *layout;
    /* NULL where the column has no such stream. `second` holds lengths, nanoseconds or scales. */
    cn_orc_runs *present, *data, *second;
    cn_column dictionary; /* all-zero until it is needed */
    size_t longest_bytes; /* in the dictionary */
    const cn_zone *zone;  /* of wall-clock timestamps; NULL for UTC */
    cn_block *scratch;
    struct cn_orc_decoder *children;
} cn_orc_decoder;

/* `decoder` is all-zero on entry, and must be cleared even after a failure. It does no I/O. */
CN_CHECKED cenote_status cn_orc_decoder_open(cn_orc_decoder *decoder, const cn_orc_layout *layout,
                                             const cn_orc_node *node, const cn_zone *zone, cn_arena *arena,
                                             cenote_error *err);
void cn_orc_decoder_clear(cn_orc_decoder *decoder);
/* Moves to the start of a row group. The column and its descendants have their indexes loaded. */
CN_CHECKED cenote_status cn_orc_decoder_seek(cn_orc_decoder *decoder, size_t group, cenote_error *err);
CN_CHECKED cenote_status cn_orc_decoder_read(cn_orc_decoder *decoder, size_t length, cn_column *out, cenote_error *err);

/* For decoder.c: `count` values that are not null, at the front of a new column that has room for `length`. */
CN_CHECKED cenote_status cn_orc_decode_fixed(cn_orc_decoder *decoder, size_t count, size_t length, cn_column *out,
                                             cenote_error *err);
CN_CHECKED cenote_status cn_orc_decode_strings(cn_orc_decoder *decoder, size_t count, size_t length, cn_column *out,
                                               cenote_error *err);
/* Reads `count` lengths as offsets[1..count], which start from 0. */
CN_CHECKED cenote_status cn_orc_decode_offsets(cn_orc_runs *lengths, size_t count, int32_t *offsets, cenote_error *err);

#endif
