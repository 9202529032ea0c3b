/* spool.c: blocks double in size up to a limit, so a small file stays small and a large one is written in few calls. */
#include "format/parquet/write/spool.h"

enum { MIN_PIECE_BYTES = 1 << 10, MAX_PIECE_BYTES = 1 << 18, COPIED_BYTES = 1 << 14 };

void cn_spool_clear(cn_spool *spool) {
    for (size_t i = 0; i < spool->pieces.count; i++) cn_block_release(spool->pieces.items[i].block);
    free(spool->pieces.items);
    *spool = (cn_spool){0};
}

static cenote_status add_piece(cenote_context *context, cn_spool *spool, size_t wanted, cenote_error *err) {
    size_t size = MIN_PIECE_BYTES;
    while (size < MAX_PIECE_BYTES && size < CN_MAX(spool->size, wanted)) size *= 2;
    cn_block *block = NULL;
    CN_TRY(CN_VEC_RESERVE(&spool->pieces, spool->pieces.count + 1, err));
    CN_TRY(cn_block_new(context, size, &block, err));
    spool->pieces.items[spool->pieces.count++] = (cn_spool_piece){block, 0};
    return CENOTE_OK;
}

cenote_status cn_spool_append(cenote_context *context, cn_spool *spool, cn_bytes bytes, cenote_error *err) {
    while (bytes.size) {
        cn_spool_piece *last = spool->pieces.count ? &spool->pieces.items[spool->pieces.count - 1] : NULL;
        if (!last || last->size == last->block->capacity) {
            CN_TRY(add_piece(context, spool, bytes.size, err));
            continue;
        }
        size_t size = CN_MIN(bytes.size, last->block->capacity - last->size);
        memcpy(last->block->data + last->size, bytes.data, size);
        last->size += size;
        spool->size += size;
        bytes = (cn_bytes){bytes.data + size, bytes.size - size};
    }
    return CENOTE_OK;
}

cenote_status cn_spool_take(cenote_context *context, cn_spool *spool, cn_spool *from, cenote_error *err) {
    for (size_t i = 0; i < from->pieces.count; i++) {
        cn_spool_piece *piece = &from->pieces.items[i];
        if (piece->size <= COPIED_BYTES) {
            CN_TRY(cn_spool_append(context, spool, (cn_bytes){piece->block->data, piece->size}, err));
            continue;
        }
        CN_TRY(CN_VEC_PUSH(&spool->pieces, *piece, err));
        spool->size += piece->size;
        piece->block = NULL;
    }
    cn_spool_clear(from);
    return CENOTE_OK;
}

cenote_status cn_spool_drain(cn_spool *spool, cn_output output, cenote_error *err) {
    for (size_t i = 0; i < spool->pieces.count; i++) {
        cn_spool_piece *piece = &spool->pieces.items[i];
        CN_TRY(output.write(output.state, (cn_bytes){piece->block->data, piece->size}, err));
        cn_block_ref_clear(&piece->block);
    }
    cn_spool_clear(spool);
    return CENOTE_OK;
}
