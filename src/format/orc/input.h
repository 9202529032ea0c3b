/* input.h: one stream of an ORC file as plain bytes, read and decompressed a chunk at a time.
 * I1. CN_PADDING readable bytes follow `plain.size`. */
#ifndef CN_FORMAT_ORC_INPUT_H
#define CN_FORMAT_ORC_INPUT_H

#include "format/orc/file.h"

typedef struct {
    const cn_orc_file *file;
    cn_range range;
    uint64_t next;   /* within the range: the first chunk that `plain` lacks */
    cn_buffer plain; /* unread from `position` on */
    size_t position;
    uint64_t last_chunk; /* within the range: the chunk that `plain` holds from `last_chunk_position` on */
    size_t last_chunk_position;
    cn_block *stored; /* holds `stored_range`, which is within the range too */
    cn_range stored_range;
} cn_orc_input;

/* The numbers of one row index entry. Each stream of the column takes its own from the front. */
typedef struct {
    const uint64_t *items;
    size_t count;
} cn_orc_positions;
CN_CHECKED cenote_status cn_orc_positions_take(cn_orc_positions *positions, uint64_t *out, cenote_error *err);

static inline cn_orc_input cn_orc_input_over(const cn_orc_file *file, cn_range range) {
    return (cn_orc_input){file, range, .last_chunk = UINT64_MAX};
}
void cn_orc_input_clear(cn_orc_input *input);
static inline size_t cn_orc_input_held(const cn_orc_input *input) { return input->plain.size - input->position; }

CN_CHECKED cenote_status cn_orc_input_refill(cn_orc_input *input, size_t wanted_bytes, cenote_error *err);
/* Gives at least `wanted_bytes` in one piece, or all that are left; it fails if none are. The caller then adds what it
 * has used to `position`. */
CN_CHECKED static inline cenote_status cn_orc_input_peek(cn_orc_input *input, size_t wanted_bytes, cn_bytes *out,
                                                         cenote_error *err) {
    if (cn_orc_input_held(input) < wanted_bytes) CN_TRY(cn_orc_input_refill(input, wanted_bytes, err));
    *out = (cn_bytes){input->plain.data + input->position, cn_orc_input_held(input)};
    return CENOTE_OK;
}
CN_CHECKED cenote_status cn_orc_input_copy(cn_orc_input *input, uint8_t *out, size_t size, cenote_error *err);
CN_CHECKED cenote_status cn_orc_input_seek(cn_orc_input *input, cn_orc_positions *positions, cenote_error *err);

/* All the plain bytes of a stream of metadata, in a buffer that was empty. */
CN_CHECKED cenote_status cn_orc_read_whole(const cn_orc_file *file, cn_range range, cn_buffer *out, cenote_error *err);

#endif
