/* slab.c: decodes booleans, the delta encodings and BYTE_STREAM_SPLIT into stretches of plain values. */
#include "format/parquet/read/slab.h"

#include "column/column.h"

/* A stretch that has to be built ends once it holds this much. */
enum { STRETCH_BYTES = 64 << 10 };

static bool encoding_suits(int32_t encoding, cn_parquet_physical physical) {
    switch (encoding) {
    case CN_PARQUET_PLAIN: return physical != CN_PARQUET_BYTE_ARRAY;
    case CN_PARQUET_RLE: return physical == CN_PARQUET_BOOLEAN;
    case CN_PARQUET_DELTA_BINARY_PACKED: return physical == CN_PARQUET_INT32 || physical == CN_PARQUET_INT64;
    case CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY:
    case CN_PARQUET_DELTA_BYTE_ARRAY: return physical >= CN_PARQUET_BYTE_ARRAY;
    case CN_PARQUET_BYTE_STREAM_SPLIT: return physical != CN_PARQUET_BOOLEAN && physical != CN_PARQUET_BYTE_ARRAY;
    default: return false;
    }
}

static cenote_status start_booleans(cn_pq_slab *slab, const cn_decode_kernels *kernels, cenote_error *err) {
    const uint8_t *prefix, *runs;
    CN_TRY(cn_cursor_take(&slab->source, 4, &prefix, err));
    CN_TRY(cn_cursor_take(&slab->source, cn_load_le32(prefix), &runs, err));
    slab->booleans = cn_pq_hybrid_over(kernels, (cn_bytes){runs, cn_load_le32(prefix)}, 1);
    return CENOTE_OK;
}

/* Opens the integers at the front of the source, and leaves the source at what follows them. */
static cenote_status take_lengths(cn_pq_slab *slab, const cn_decode_kernels *kernels, cn_pq_delta *out,
                                  cenote_error *err) {
    cn_bytes rest;
    CN_TRY(cn_pq_delta_open(kernels, (cn_bytes){slab->source.data, slab->source.size}, out, err));
    CN_TRY(cn_pq_delta_rest(*out, &rest, err));
    slab->source = cn_cursor_over(rest);
    return CENOTE_OK;
}

cenote_status cn_pq_slab_start(cn_pq_slab *slab, cenote_context *context, const cn_pq_leaf *leaf, int32_t encoding,
                               cn_bytes bytes, cenote_error *err) {
    const cn_decode_kernels *kernels = cn_decode_kernels_for(context->simd);
    if (!encoding_suits(encoding, leaf->physical))
        return cn_fail(err, CENOTE_UNSUPPORTED, "Parquet encoding %d is not supported for physical type %d", encoding,
                       (int)leaf->physical);
    *slab = (cn_pq_slab){.context = context,
                         .leaf = leaf,
                         .encoding = encoding,
                         .source = cn_cursor_over(bytes),
                         .data_block = slab->data_block,
                         .lengths_block = slab->lengths_block};
    if (bytes.size == 0) return CENOTE_OK; /* a page of nulls */
    switch (encoding) {
    case CN_PARQUET_RLE: return start_booleans(slab, kernels, err);
    case CN_PARQUET_DELTA_BINARY_PACKED: return cn_pq_delta_open(kernels, bytes, &slab->integers, err);
    case CN_PARQUET_DELTA_BYTE_ARRAY:
        CN_TRY(take_lengths(slab, kernels, &slab->prefixes, err));
        return take_lengths(slab, kernels, &slab->integers, err);
    case CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY: return take_lengths(slab, kernels, &slab->integers, err);
    default:
        slab->total = leaf->physical == CN_PARQUET_BOOLEAN ? bytes.size * 8 : bytes.size / leaf->stored_width;
        if (encoding == CN_PARQUET_BYTE_STREAM_SPLIT && bytes.size % leaf->stored_width != 0)
            return cn_fail(err, CENOTE_CORRUPT, "a page's byte streams differ in length");
        return CENOTE_OK;
    }
}

static cenote_status reserve_data(cn_pq_slab *slab, size_t used_bytes, size_t needed_bytes, cenote_error *err) {
    CN_TRY(cn_block_reserve(slab->context, &slab->data_block, used_bytes, CN_MAX(needed_bytes, 1), err));
    slab->data = slab->data_block->data;
    return CENOTE_OK;
}

static cenote_status reserve_lengths(cn_pq_slab *slab, uint32_t **out, cenote_error *err) {
    CN_TRY(cn_block_reserve(slab->context, &slab->lengths_block, 0, CN_PQ_STEP * sizeof(uint32_t), err));
    slab->lengths = *out = (uint32_t *)slab->lengths_block->data;
    return CENOTE_OK;
}

static void bits_to_bytes(const uint8_t *bits, size_t count, uint8_t *out) {
    for (size_t i = 0; i < count; i += 8) {
        uint64_t isolated = bits[i / 8] * UINT64_C(0x0101010101010101) & UINT64_C(0x8040201008040201);
        cn_store_le64(out + i, (isolated + UINT64_C(0x7f7f7f7f7f7f7f7f)) >> 7 & UINT64_C(0x0101010101010101));
    }
}

static cenote_status refill_plain(cn_pq_slab *slab, cenote_error *err) {
    size_t left = slab->total - slab->next;
    bool in_place = slab->leaf->physical != CN_PARQUET_BOOLEAN;
    slab->count = in_place && slab->leaf->width ? left : CN_MIN(left, CN_PQ_STEP);
    if (in_place) {
        slab->data = slab->source.data + slab->next * slab->leaf->stored_width;
        return CENOTE_OK;
    }
    CN_TRY(reserve_data(slab, 0, CN_PQ_STEP, err));
    bits_to_bytes(slab->source.data + slab->next / 8, slab->count, slab->data_block->data);
    return CENOTE_OK;
}

/* Nothing says how many booleans a page has, so a stretch stays within one run. */
static cenote_status refill_booleans(cn_pq_slab *slab, cenote_error *err) {
    CN_TRY(reserve_data(slab, 0, CN_PQ_STEP, err));
    CN_TRY(cn_pq_hybrid_read_bytes(&slab->booleans, 1, 1, slab->data_block->data, err));
    size_t more = CN_MIN(slab->booleans.left, CN_PQ_STEP - 1);
    slab->count = 1 + more;
    return cn_pq_hybrid_read_bytes(&slab->booleans, more, 1, slab->data_block->data + 1, err);
}

static cenote_status refill_integers(cn_pq_slab *slab, cenote_error *err) {
    size_t width = slab->leaf->stored_width;
    slab->count = CN_MIN(slab->integers.left, CN_PQ_STEP);
    CN_TRY(reserve_data(slab, 0, CN_PQ_STEP * width, err));
    return cn_pq_delta_read(&slab->integers, slab->count, width, slab->data_block->data, err);
}

static CN_ALWAYS_INLINE void interleave(size_t width, const uint8_t *restrict streams, size_t stream_length,
                                        size_t count, uint8_t *restrict out) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < width; byte++) out[i * width + byte] = streams[byte * stream_length + i];
}

static cenote_status refill_split(cn_pq_slab *slab, cenote_error *err) {
    size_t width = slab->leaf->stored_width, most = CN_MIN(STRETCH_BYTES / width + 1, CN_PQ_STEP);
    slab->count = CN_MIN(slab->total - slab->next, most);
    CN_TRY(reserve_data(slab, 0, slab->count * width, err));
    const uint8_t *streams = slab->source.data + slab->next;
    switch (width) {
    case 4: interleave(4, streams, slab->total, slab->count, slab->data_block->data); break;
    case 8: interleave(8, streams, slab->total, slab->count, slab->data_block->data); break;
    default: interleave(width, streams, slab->total, slab->count, slab->data_block->data); break;
    }
    return CENOTE_OK;
}

static cenote_status refill_with_lengths(cn_pq_slab *slab, cenote_error *err) {
    uint32_t *lengths;
    uint64_t size = 0;
    slab->count = CN_MIN(slab->integers.left, CN_PQ_STEP);
    CN_TRY(reserve_lengths(slab, &lengths, err));
    CN_TRY(cn_pq_delta_read(&slab->integers, slab->count, 4, lengths, err));
    for (size_t i = 0; i < slab->count; i++) size += lengths[i];
    return cn_cursor_take(&slab->source, size, &slab->data, err);
}

/* Builds one value at `used` in the data block, from the one before it, which starts at `previous_start`. */
static cenote_status build_prefixed(cn_pq_slab *slab, size_t previous_start, size_t used, uint32_t prefix,
                                    uint32_t suffix, cenote_error *err) {
    const uint8_t *ending;
    if (prefix > used - previous_start)
        return cn_fail(err, CENOTE_CORRUPT, "a value shares more bytes than the one before it has");
    CN_TRY(cn_cursor_take(&slab->source, suffix, &ending, err));
    size_t needed = used + prefix + suffix;
    if (needed > slab->data_block->capacity) CN_TRY(reserve_data(slab, used, needed, err));
    uint8_t *data = slab->data_block->data;
    memcpy(data + used, data + previous_start, prefix);
    memcpy(data + used + prefix, ending, suffix);
    return CENOTE_OK;
}

/* The data block starts with the last value of the stretch before. */
static cenote_status refill_with_prefixes(cn_pq_slab *slab, cenote_error *err) {
    enum { GROUP = 64 };
    uint32_t *lengths, prefixes[GROUP], suffixes[GROUP];
    size_t first = slab->previous.size, previous_start = 0, used = first;
    CN_TRY(reserve_lengths(slab, &lengths, err));
    if (first) memmove(slab->data_block->data, slab->previous.data, first);
    CN_TRY(reserve_data(slab, first, first, err));
    while (slab->integers.left && slab->count + GROUP <= CN_PQ_STEP && used - first < STRETCH_BYTES) {
        /* Each value of a group may be as long as the one before and all the page's endings together. */
        size_t longest = used - previous_start + cn_cursor_left(&slab->source);
        size_t part = CN_MIN(CN_BATCH_BYTES / (longest + 1) + 1, GROUP);
        part = CN_MIN(part, slab->integers.left);
        CN_TRY(cn_pq_delta_read(&slab->prefixes, part, 4, prefixes, err));
        CN_TRY(cn_pq_delta_read(&slab->integers, part, 4, suffixes, err));
        for (size_t i = 0; i < part; i++) {
            CN_TRY(build_prefixed(slab, previous_start, used, prefixes[i], suffixes[i], err));
            previous_start = used;
            used += lengths[slab->count++] = prefixes[i] + suffixes[i];
        }
    }
    slab->data = slab->data_block->data + first;
    slab->previous = (cn_bytes){slab->data_block->data + previous_start, used - previous_start};
    return CENOTE_OK;
}

/* Values of a fixed length either came with lengths, which must agree, or are given them if they become binaries. */
static cenote_status settle_lengths(cn_pq_slab *slab, cenote_error *err) {
    size_t width = slab->leaf->stored_width;
    uint32_t *lengths;
    if (slab->encoding == CN_PARQUET_DELTA_BYTE_ARRAY || slab->encoding == CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY) {
        for (size_t i = 0; i < slab->count; i++)
            if (slab->lengths[i] != width)
                return cn_fail(err, CENOTE_CORRUPT, "a value has %" PRIu32 " bytes, not %zu", slab->lengths[i], width);
    } else if (slab->leaf->width == 0) {
        CN_TRY(reserve_lengths(slab, &lengths, err));
        for (size_t i = 0; i < slab->count; i++) lengths[i] = (uint32_t)width;
    }
    return CENOTE_OK;
}

cenote_status cn_pq_slab_refill(cn_pq_slab *slab, cenote_error *err) {
    CN_ASSERT(slab->count == 0);
    switch (slab->encoding) {
    case CN_PARQUET_PLAIN: CN_TRY(refill_plain(slab, err)); break;
    case CN_PARQUET_RLE: CN_TRY(refill_booleans(slab, err)); break;
    case CN_PARQUET_DELTA_BINARY_PACKED: CN_TRY(refill_integers(slab, err)); break;
    case CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY: CN_TRY(refill_with_lengths(slab, err)); break;
    case CN_PARQUET_DELTA_BYTE_ARRAY: CN_TRY(refill_with_prefixes(slab, err)); break;
    default: CN_TRY(refill_split(slab, err)); break;
    }
    if (slab->count == 0) return cn_fail(err, CENOTE_CORRUPT, "a page has fewer values than it claims");
    slab->next += slab->count;
    return slab->leaf->physical == CN_PARQUET_FIXED_LEN_BYTE_ARRAY ? settle_lengths(slab, err) : CENOTE_OK;
}

void cn_pq_slab_clear(cn_pq_slab *slab) {
    cn_block_release(slab->data_block);
    cn_block_release(slab->lengths_block);
    *slab = (cn_pq_slab){0};
}
