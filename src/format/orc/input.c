/* input.c: a compressed stream is a series of chunks, each behind three bytes that give its size and whether it is
 * stored as it is. An uncompressed stream is cut into pieces here, which then stand for chunks. */
#include "format/orc/input.h"

enum {
    HEADER_BYTES = 3,
    PIECE_BYTES = 64 << 10,
    READ_BYTES = 256 << 10,
    MAX_METADATA_BYTES = 256 << 20,
};

cenote_status cn_orc_positions_take(cn_orc_positions *positions, uint64_t *out, cenote_error *err) {
    if (positions->count == 0) return cn_fail(err, CENOTE_CORRUPT, "a row index entry has too few positions");
    *out = *positions->items++;
    positions->count--;
    return CENOTE_OK;
}

void cn_orc_input_clear(cn_orc_input *input) {
    cn_buffer_clear(&input->plain);
    cn_block_ref_clear(&input->stored);
}

static cenote_status ends_early(cenote_error *err) { return cn_fail(err, CENOTE_CORRUPT, "a stream ends early"); }
static bool has_more(const cn_orc_input *input) { return input->next < input->range.size_bytes; }

/* Takes the next `size` stored bytes. They are read ahead, and none is read twice. */
static cenote_status take_stored(cn_orc_input *input, size_t size, const uint8_t **out, cenote_error *err) {
    uint64_t left = input->range.size_bytes - input->next, into = input->next - input->stored_range.offset;
    if (size > left) return ends_early(err);
    size_t held = into < input->stored_range.size_bytes ? (size_t)(input->stored_range.size_bytes - into) : 0;
    if (held < size) {
        size_t total = (size_t)CN_MIN(left, CN_MAX(size + HEADER_BYTES, READ_BYTES));
        if (held) memmove(input->stored->data, input->stored->data + into, held);
        input->stored_range = (cn_range){input->next, held};
        CN_TRY(cn_block_reserve(input->file->context, &input->stored, held, total, err));
        CN_TRY(cn_orc_file_read(input->file, input->range.offset + input->next + held, input->stored->data + held,
                                total - held, err));
        input->stored_range.size_bytes = total;
        into = 0;
    }
    *out = input->stored->data + into;
    input->next += size;
    return CENOTE_OK;
}

static cenote_status append_piece(cn_orc_input *input, cenote_error *err) {
    size_t size = (size_t)CN_MIN(input->range.size_bytes - input->next, PIECE_BYTES);
    uint8_t *end;
    CN_SET(end, cn_buffer_reserve(&input->plain, size), err);
    CN_TRY(cn_orc_file_read(input->file, input->range.offset + input->next, end, size, err));
    input->plain.size += size;
    input->next += size;
    return CENOTE_OK;
}

static cenote_status append_chunk(cn_orc_input *input, cenote_error *err) {
    const cn_orc_file *file = input->file;
    input->last_chunk = input->next;
    input->last_chunk_position = input->plain.size;
    if (file->codec == CN_CODEC_NONE) return append_piece(input, err);
    const uint8_t *header;
    CN_TRY(take_stored(input, HEADER_BYTES, &header, err));
    bool is_plain = header[0] & 1;
    cn_bytes chunk = {.size = (size_t)(header[0] | header[1] << 8 | header[2] << 16) >> 1};
    if (chunk.size == 0) return CENOTE_OK;
    CN_TRY(take_stored(input, chunk.size, &chunk.data, err));
    if (is_plain) {
        cn_buffer_append(&input->plain, chunk.data, chunk.size);
        return cn_buffer_check(&input->plain, err);
    }
    /* Every chunk but the last is about full, and room for it saves decoding it twice. */
    if (has_more(input) && !cn_buffer_reserve(&input->plain, file->chunk_bytes)) return cn_no_memory(err);
    cn_coder *coder;
    CN_SET(coder, cn_coders_borrow(file->coders), err);
    cenote_status status = cn_decompress_append(coder, file->codec, chunk, file->chunk_bytes, &input->plain, err);
    cn_coders_return(file->coders, coder);
    return status;
}

cenote_status cn_orc_input_refill(cn_orc_input *input, size_t wanted_bytes, cenote_error *err) {
    if (has_more(input)) {
        size_t held = cn_orc_input_held(input);
        if (held) memmove(input->plain.data, input->plain.data + input->position, held);
        input->plain.size = held;
        input->position = 0;
        do CN_TRY(append_chunk(input, err));
        while (input->plain.size < wanted_bytes && has_more(input));
    }
    return cn_orc_input_held(input) ? CENOTE_OK : ends_early(err);
}

cenote_status cn_orc_input_copy(cn_orc_input *input, uint8_t *out, size_t size, cenote_error *err) {
    while (size) {
        if (input->file->codec == CN_CODEC_NONE && !cn_orc_input_held(input) && size >= PIECE_BYTES / 4) {
            if (size > input->range.size_bytes - input->next) return ends_early(err);
            input->next += size;
            input->last_chunk = UINT64_MAX;
            return cn_orc_file_read(input->file, input->range.offset + input->next - size, out, size, err);
        }
        cn_bytes held;
        CN_TRY(cn_orc_input_peek(input, 1, &held, err));
        size_t step = CN_MIN(held.size, size);
        memcpy(out, held.data, step);
        input->position += step;
        out += step;
        size -= step;
    }
    return CENOTE_OK;
}

cenote_status cn_orc_input_seek(cn_orc_input *input, cn_orc_positions *positions, cenote_error *err) {
    uint64_t chunk, into = 0;
    CN_TRY(cn_orc_positions_take(positions, &chunk, err));
    if (input->file->codec != CN_CODEC_NONE) {
        CN_TRY(cn_orc_positions_take(positions, &into, err));
    } else if (chunk >= input->last_chunk && chunk <= input->next) {
        into = chunk - input->last_chunk;
        chunk = input->last_chunk;
    }
    if (chunk > input->range.size_bytes) return cn_fail(err, CENOTE_CORRUPT, "a row index points past its stream");
    if (chunk != input->last_chunk) {
        input->next = chunk;
        input->last_chunk = UINT64_MAX;
        input->plain.size = input->last_chunk_position = 0;
        if (into && has_more(input)) CN_TRY(append_chunk(input, err));
    }
    input->position = input->last_chunk_position;
    if (into > cn_orc_input_held(input)) return cn_fail(err, CENOTE_CORRUPT, "a row index points past its chunk");
    input->position += (size_t)into;
    return CENOTE_OK;
}

cenote_status cn_orc_read_whole(const cn_orc_file *file, cn_range range, cn_buffer *out, cenote_error *err) {
    CN_AUTO(cn_orc_input) input = cn_orc_input_over(file, range);
    while (has_more(&input)) {
        if (input.plain.size > MAX_METADATA_BYTES)
            return cn_fail(err, CENOTE_UNSUPPORTED, "the metadata is past the limit of %d MiB",
                           MAX_METADATA_BYTES >> 20);
        CN_TRY(append_chunk(&input, err));
    }
    *out = CN_MOVE(input.plain);
    return CENOTE_OK;
}
