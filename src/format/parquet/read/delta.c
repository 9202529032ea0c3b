/* delta.c: decodes DELTA_BINARY_PACKED: a first value, then blocks of miniblocks of packed differences. */
#include "format/parquet/read/delta.h"

cenote_status cn_pq_delta_open(const cn_decode_kernels *kernels, cn_bytes bytes, cn_pq_delta *out, cenote_error *err) {
    cn_cursor cursor = cn_cursor_over(bytes);
    uint64_t block_length, miniblock_count, count;
    int64_t first;
    CN_TRY(cn_cursor_varint(&cursor, &block_length, err));
    CN_TRY(cn_cursor_varint(&cursor, &miniblock_count, err));
    CN_TRY(cn_cursor_varint(&cursor, &count, err));
    CN_TRY(cn_cursor_zigzag(&cursor, &first, err));
    if (block_length > INT32_MAX || count > INT32_MAX || miniblock_count == 0 || miniblock_count > block_length ||
        block_length % (miniblock_count * 8) != 0)
        return cn_fail(err, CENOTE_CORRUPT, "the header of delta-encoded values is damaged");
    *out = (cn_pq_delta){.kernels = kernels,
                         .blocks = cursor,
                         .miniblock_count = (size_t)miniblock_count,
                         .miniblock_length = (size_t)(block_length / miniblock_count),
                         .left = (size_t)count,
                         .last = (uint64_t)first};
    return CENOTE_OK;
}

static cenote_status start_miniblock(cn_pq_delta *in, cenote_error *err) {
    if (in->widths_left == 0) {
        int64_t least_delta;
        CN_TRY(cn_cursor_zigzag(&in->blocks, &least_delta, err));
        CN_TRY(cn_cursor_take(&in->blocks, in->miniblock_count, &in->widths, err));
        in->least_delta = (uint64_t)least_delta;
        in->widths_left = in->miniblock_count;
    }
    in->width = *in->widths++;
    in->widths_left--;
    if (in->width > 64) return cn_fail(err, CENOTE_CORRUPT, "differences of %u bits", in->width);
    in->taken = 0;
    in->length = CN_MIN(in->miniblock_length, in->left);
    /* At the end of a page, some writers leave out the last miniblock's padding. */
    size_t needed = (in->length * in->width + 7) / 8, padded = in->miniblock_length / 8 * in->width;
    size_t present = CN_MIN(padded, cn_cursor_left(&in->blocks));
    return cn_cursor_take(&in->blocks, CN_MAX(needed, present), &in->packed, err);
}

static inline uint64_t unpack_wide(const uint8_t *packed, unsigned width, size_t index) {
    size_t bit = index * width;
    cn_uint128 bits;
    memcpy(&bits, packed + bit / 8, sizeof bits);
    return (uint64_t)(bits >> (bit % 8) & (((cn_uint128)1 << width) - 1));
}

/* Takes at most CN_PQ_STEP values from the current miniblock. */
static CN_ALWAYS_INLINE void add_up(cn_pq_delta *in, size_t count, size_t width, uint8_t *out) {
    uint64_t last = in->last, least_delta = in->least_delta;
    if (in->width == 0) { /* counters, and the lengths of codes and digests */
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) {
            last += least_delta;
            memcpy(out + i * width, &last, width);
        }
    } else if (in->width <= 32 && in->taken % 8 == 0) {
        uint32_t deltas[CN_PQ_STEP_PADDED];
        in->kernels->unpack(in->packed + in->taken / 8 * in->width, in->width, count, deltas);
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++) {
            last += least_delta + deltas[i];
            memcpy(out + i * width, &last, width);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            last += least_delta + unpack_wide(in->packed, in->width, in->taken + i);
            memcpy(out + i * width, &last, width);
        }
    }
    in->last = last;
}

cenote_status cn_pq_delta_read(cn_pq_delta *in, size_t count, size_t width, void *out, cenote_error *err) {
    if (count > in->left) return cn_fail(err, CENOTE_CORRUPT, "a page has fewer delta-encoded values than it needs");
    size_t done = 0;
    if (count && !in->started) {
        memcpy(out, &in->last, width);
        in->started = true;
        in->left--;
        done++;
    }
    while (done < count) {
        if (in->taken == in->length) CN_TRY(start_miniblock(in, err));
        /* A part that starts inside a group of eight ends with it, so that the next can be unpacked in bulk. */
        size_t most = in->taken % 8 ? 8 - in->taken % 8 : CN_PQ_STEP;
        size_t part = CN_MIN(count - done, in->length - in->taken);
        part = CN_MIN(part, most);
        if (width == 4)
            add_up(in, part, 4, (uint8_t *)out + done * 4);
        else
            add_up(in, part, 8, (uint8_t *)out + done * 8);
        in->taken += part;
        in->left -= part;
        done += part;
    }
    return CENOTE_OK;
}

cenote_status cn_pq_delta_rest(cn_pq_delta in, cn_bytes *out, cenote_error *err) {
    for (in.left -= in.left > 0; in.left; in.left -= in.length) CN_TRY(start_miniblock(&in, err));
    *out = (cn_bytes){in.blocks.data + in.blocks.pos, cn_cursor_left(&in.blocks)};
    return CENOTE_OK;
}
