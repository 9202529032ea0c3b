/* values.c: reads, picks and skips values from dictionary codes, PLAIN byte arrays and slabs. */
#include "format/parquet/read/values.h"

#include "format/parquet/read/convert.h"

static cenote_status start_codes(cn_pq_values *values, const cenote_context *context, cn_bytes bytes,
                                 cenote_error *err) {
    unsigned width = bytes.size ? bytes.data[0] : 0;
    if (!values->dictionary || !values->dictionary->is_loaded)
        return cn_fail(err, CENOTE_CORRUPT, "a page needs a dictionary, and the column has none");
    if (width > 32) return cn_fail(err, CENOTE_CORRUPT, "dictionary codes of %u bits", width);
    if (bytes.size) bytes = (cn_bytes){bytes.data + 1, bytes.size - 1};
    values->codes = cn_pq_hybrid_over(cn_decode_kernels_for(context->simd), bytes, width);
    values->source = CN_PQ_FROM_CODES;
    return CENOTE_OK;
}

cenote_status cn_pq_values_start(cn_pq_values *values, cenote_context *context, const cn_pq_leaf *leaf,
                                 cn_pq_encoded encoded, cenote_error *err) {
    values->leaf = leaf;
    values->dictionary = encoded.dictionary;
    values->most_count = encoded.most_count;
    values->source = CN_PQ_FROM_NOTHING;
    if (leaf->conversion == CN_PQ_NO_VALUE) return CENOTE_OK;
    if (cn_pq_is_dictionary_encoding(encoded.encoding)) return start_codes(values, context, encoded.bytes, err);
    if (encoded.encoding == CN_PARQUET_PLAIN && leaf->physical == CN_PARQUET_BYTE_ARRAY) {
        values->strings = cn_cursor_over(encoded.bytes);
        values->stride = 4 + (size_t)cn_load_le32(encoded.bytes.data);
        if (encoded.bytes.size < values->stride || encoded.bytes.size % values->stride != 0) values->stride = 0;
        values->source = CN_PQ_FROM_PLAIN_STRINGS;
        return CENOTE_OK;
    }
    CN_TRY(cn_pq_slab_start(&values->slab, context, leaf, encoded.encoding, encoded.bytes, err));
    values->source = CN_PQ_FROM_SLAB;
    /* Plain values need no decoding, and cn_pq_values_in_place wants to see them. */
    if (encoded.encoding == CN_PARQUET_PLAIN && values->slab.total) return cn_pq_slab_refill(&values->slab, err);
    return CENOTE_OK;
}

void cn_pq_values_clear(cn_pq_values *values) {
    cn_pq_slab_clear(&values->slab);
    values->source = CN_PQ_FROM_NOTHING;
}

static cenote_status fail_unexpected_value(cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT, "a column of the null type holds a value");
}

/* Dictionary codes. With no picks, they are all read. */

/* Where a good share of the codes is picked, unpacking all is quicker than seeking each. */
static cenote_status pick_codes(cn_pq_hybrid *in, const uint32_t *picks, size_t count, uint32_t base, uint32_t *out,
                                cenote_error *err) {
    enum { WIDEST_SPAN = 6 * CN_PQ_STEP };
    size_t span = (size_t)picks[count - 1] + 1 - base;
    if (span > count * (WIDEST_SPAN / CN_PQ_STEP)) return cn_pq_hybrid_pick(in, picks, count, base, out, err);
    uint32_t all[WIDEST_SPAN + CN_PQ_STEP_PADDED - CN_PQ_STEP];
    CN_TRY(cn_pq_hybrid_read(in, span, all, err));
    for (size_t i = 0; i < count; i++) out[i] = all[picks[i] - base];
    return CENOTE_OK;
}

static cenote_status take_codes(cn_pq_values *values, const uint32_t *picks, size_t count, uint32_t base,
                                cn_pq_dense *out, cenote_error *err) {
    uint32_t codes[CN_PQ_STEP_PADDED];
    size_t size = values->dictionary->values.length;
    for (size_t done = 0, part; done < count; done += part) {
        part = CN_MIN(count - done, CN_PQ_STEP);
        if (picks)
            CN_TRY(pick_codes(&values->codes, picks + done, part, done ? picks[done - 1] + 1 : base, codes, err));
        else
            CN_TRY(cn_pq_hybrid_read(&values->codes, part, codes, err));
        if (size < UINT64_C(1) << values->codes.width && values->codes.kernels->largest(codes, part) >= size)
            return cn_fail(err, CENOTE_CORRUPT, "a code is outside its dictionary of %zu values", size);
        CN_TRY(cn_pq_dictionary_append(values->dictionary, codes, part, out, err));
    }
    return CENOTE_OK;
}

/* PLAIN byte arrays: each is a length of four bytes, then its bytes. A length is loaded before its place is checked,
 * which the page's padding allows. */

static cenote_status fail_string_length(cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT, "a value passes the end of its page");
}

/* Codes, keys and digests have one length. Assuming so, and checking it on the side, means that finding a string does
 * not wait for the length of the one before. This says how many of the next `count` have it, and drops a wrong guess.
 */
static size_t count_equal_strings(cn_pq_values *values, size_t count) {
    const uint8_t *from = values->strings.data + values->strings.pos;
    size_t stride = values->stride, differences = 0;
    if (count * stride <= cn_cursor_left(&values->strings)) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) differences |= cn_load_le32(from + i * stride) ^ (stride - 4);
        if (differences == 0) return count;
    }
    return values->stride = 0;
}

static inline cenote_status skip_strings(cn_pq_values *values, size_t count, cenote_error *err) {
    cn_cursor *strings = &values->strings;
    if (values->stride && count_equal_strings(values, count) == count) {
        strings->pos += count * values->stride;
        return CENOTE_OK;
    }
    size_t pos = strings->pos;
    for (; count; count--) {
        pos += 4 + (size_t)cn_load_le32(strings->data + pos);
        if (CN_UNLIKELY(pos > strings->size)) return fail_string_length(err);
    }
    strings->pos = pos;
    return CENOTE_OK;
}

/* Copies up to `count` strings, and returns how many lay within the page and found room. */
static CN_ALWAYS_INLINE size_t copy_strings(size_t move_bytes, cn_cursor *strings, size_t count, cn_pq_dense *out) {
    const uint8_t *from = strings->data;
    uint8_t *to = out->values->data;
    int32_t *ends = cn_pq_dense_ends(out);
    size_t pos = strings->pos, page_bytes = strings->size, end = out->size_bytes, limit = end + cn_pq_dense_room(out);
    size_t done = 0;
    for (; done < count; done++) {
        size_t size = cn_load_le32(from + pos), next = pos + 4 + size;
        if (CN_UNLIKELY(next > page_bytes || end + size > limit)) break;
        if (CN_LIKELY(size <= move_bytes))
            memcpy(to + end, from + pos + 4, move_bytes);
        else
            cn_pq_copy_string(to + end, from + pos + 4, size);
        pos = next;
        end += size;
        ends[done] = (int32_t)end;
    }
    strings->pos = pos;
    out->size_bytes = end;
    out->count += done;
    return done;
}

/* Copies up to `count` strings if they have one length and find room, and returns how many. */
static size_t copy_equal_strings(cn_pq_values *values, size_t count, cn_pq_dense *out) {
    size_t stride = values->stride, size = stride - 4, most = cn_pq_dense_room(out) / CN_MAX(size, 1);
    count = CN_MIN(count, CN_PQ_STEP);
    count = count_equal_strings(values, CN_MIN(count, most));
    const uint8_t *from = values->strings.data + values->strings.pos + 4;
    uint8_t *to = out->values->data + out->size_bytes;
    if (size <= 16) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) memcpy(to + i * size, from + i * stride, 16);
    } else {
        for (size_t i = 0; i < count; i++) cn_pq_copy_string(to + i * size, from + i * stride, size);
    }
    cn_pq_dense_end_equal(out, size, count);
    values->strings.pos += count * stride;
    out->count += count;
    return count;
}

/* Makes room for the next string, and for those to come if they are like the page's others. */
static cenote_status reserve_string(const cn_pq_values *values, cn_pq_dense *out, cenote_error *err) {
    const cn_cursor *strings = &values->strings;
    size_t size = cn_load_le32(strings->data + strings->pos);
    if (4 + size > cn_cursor_left(strings)) return fail_string_length(err);
    size_t content_bytes = strings->size - CN_MIN(strings->size, 4 * values->most_count);
    return cn_pq_dense_reserve_bytes(out, size, cn_pq_dense_expect(out, content_bytes, values->most_count), err);
}

static cenote_status read_strings(cn_pq_values *values, size_t count, cn_pq_dense *out, cenote_error *err) {
    bool mostly_short = values->strings.size <= values->most_count * (4 + 12);
    while (count) {
        CN_TRY(reserve_string(values, out, err));
        size_t equal_count = values->stride ? copy_equal_strings(values, count, out) : 0;
        count -= equal_count;
        if (equal_count) continue;
        count -= mostly_short ? copy_strings(16, &values->strings, count, out)
                              : copy_strings(CN_PADDING, &values->strings, count, out);
    }
    return CENOTE_OK;
}

static cenote_status pick_strings(cn_pq_values *values, const uint32_t *picks, size_t count, uint32_t base,
                                  cn_pq_dense *out, cenote_error *err) {
    for (size_t i = 0; i < count; base = picks[i++] + 1) {
        CN_TRY(skip_strings(values, picks[i] - base, err));
        if (!out->values || copy_strings(CN_PADDING, &values->strings, 1, out) == 0)
            CN_TRY(read_strings(values, 1, out, err));
    }
    return CENOTE_OK;
}

/* Slabs. */

static inline cenote_status need_stretch(cn_pq_slab *slab, cenote_error *err) {
    return slab->count ? CENOTE_OK : cn_pq_slab_refill(slab, err);
}

/* The bytes of the stretch's first `count` values. */
static inline size_t stretch_bytes(const cn_pq_slab *slab, size_t count) {
    if (slab->leaf->stored_width) return count * slab->leaf->stored_width;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += slab->lengths[i];
    return size;
}

static inline void consume(cn_pq_slab *slab, size_t count, size_t size_bytes) {
    slab->data += size_bytes;
    slab->count -= count;
    if (slab->leaf->width == 0) slab->lengths += count;
}

static cenote_status skip_slab(cn_pq_slab *slab, size_t count, cenote_error *err) {
    while (count) {
        CN_TRY(need_stretch(slab, err));
        size_t part = CN_MIN(count, slab->count);
        consume(slab, part, stretch_bytes(slab, part));
        count -= part;
    }
    return CENOTE_OK;
}

/* Four at a time: the ends go to memory that is in no cache, and wider stores keep more of its lines on their way. */
static void add_up_lengths(const uint32_t *lengths, size_t count, uint32_t end, int32_t *ends) {
    typedef uint32_t four_sizes __attribute__((vector_size(16)));
    const four_sizes zero = {0};
    four_sizes before = zero + end, sums;
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        memcpy(&sums, lengths + i, sizeof sums);
        sums += (four_sizes){0, sums[0], sums[1], sums[2]};
        sums += (four_sizes){0, 0, sums[0], sums[1]};
        four_sizes four_ends = before + sums;
        memcpy(ends + i, &four_ends, sizeof four_ends);
        before += sums[3];
    }
    for (end = before[0]; i < count; i++) ends[i] = (int32_t)(end += lengths[i]);
}

static cenote_status append_stretch_strings(const cn_pq_slab *slab, size_t count, size_t size, cn_pq_dense *out,
                                            cenote_error *err) {
    CN_TRY(cn_pq_dense_reserve_bytes(out, size, cn_pq_dense_expect(out, size, count), err));
    memcpy(out->values->data + out->size_bytes, slab->data, size);
    add_up_lengths(slab->lengths, count, (uint32_t)out->size_bytes, cn_pq_dense_ends(out));
    out->size_bytes += size;
    return CENOTE_OK;
}

static cenote_status read_slab(cn_pq_slab *slab, size_t count, cn_pq_dense *out, cenote_error *err) {
    while (count) {
        CN_TRY(need_stretch(slab, err));
        size_t part = CN_MIN(count, slab->count), size = stretch_bytes(slab, part);
        if (slab->leaf->width)
            CN_TRY(cn_pq_convert(slab->leaf, slab->data, part, cn_pq_dense_end(out), err));
        else
            CN_TRY(append_stretch_strings(slab, part, size, out, err));
        consume(slab, part, size);
        out->count += part;
        count -= part;
    }
    return CENOTE_OK;
}

/* Copies the picked values that lie in the stretch, which starts at the first of them, and returns their number. */
static CN_ALWAYS_INLINE size_t gather(size_t width, size_t move_bytes, const cn_pq_slab *slab, const uint32_t *picks,
                                      size_t count, uint8_t *out) {
    const uint8_t *data = slab->data;
    size_t first = picks[0], end = first + slab->count, done = 0;
    for (; done < count && picks[done] < end; done++)
        memcpy(out + done * width, data + (picks[done] - first) * width, move_bytes);
    return done;
}

static cenote_status pick_slab_fixed(cn_pq_slab *slab, const uint32_t *picks, size_t count, uint32_t base,
                                     cn_pq_dense *out, cenote_error *err) {
    enum { GROUP = 256 };
    uint8_t stored[GROUP * CN_PQ_MAX_STORED_WIDTH];
    size_t width = slab->leaf->stored_width;
    while (count) {
        CN_TRY(skip_slab(slab, picks[0] - base, err));
        CN_TRY(need_stretch(slab, err));
        size_t most = CN_MIN(count, GROUP);
        size_t part = width <= 8 ? gather(width, 8, slab, picks, most, stored)
                                 : gather(width, CN_PQ_MAX_STORED_WIDTH, slab, picks, most, stored);
        CN_TRY(cn_pq_convert(slab->leaf, stored, part, cn_pq_dense_end(out), err));
        base = picks[part - 1] + 1;
        consume(slab, base - picks[0], (base - picks[0]) * width);
        out->count += part;
        picks += part;
        count -= part;
    }
    return CENOTE_OK;
}

/* Copies those of the picks that lie among the stretch's first `span` values. The stretch starts at the first pick. */
static cenote_status pick_stretch_strings(cn_pq_slab *slab, const uint32_t *picks, size_t count, size_t span,
                                          cn_pq_dense *out, cenote_error *err) {
    size_t starts[CN_PQ_STEP + 1], size = 0;
    const uint32_t *lengths = slab->lengths, first = picks[0];
    starts[0] = 0;
    for (size_t i = 0, at = 0; i < span; i++) starts[i + 1] = at += lengths[i];
    for (size_t i = 0; i < count; i++) size += lengths[picks[i] - first];
    CN_TRY(cn_pq_dense_reserve_bytes(out, size, cn_pq_dense_expect(out, size, count), err));
    const uint8_t *from = slab->data;
    uint8_t *to = out->values->data;
    int32_t *ends = cn_pq_dense_ends(out);
    for (size_t i = 0, end = out->size_bytes; i < count; i++) {
        size_t at = picks[i] - first, length = lengths[at];
        if (CN_LIKELY(length <= 16))
            memcpy(to + end, from + starts[at], 16);
        else
            cn_pq_copy_string(to + end, from + starts[at], length);
        ends[i] = (int32_t)(end += length);
    }
    out->size_bytes += size;
    out->count += count;
    consume(slab, span, starts[span]);
    return CENOTE_OK;
}

static cenote_status pick_slab_strings(cn_pq_slab *slab, const uint32_t *picks, size_t count, uint32_t base,
                                       cn_pq_dense *out, cenote_error *err) {
    enum { WIDEST_GAP = 32 }; /* a longer one is skipped without noting where each value starts */
    while (count) {
        CN_TRY(skip_slab(slab, picks[0] - base, err));
        CN_TRY(need_stretch(slab, err));
        size_t part = 1, most = CN_MIN(slab->count, CN_PQ_STEP);
        while (part < count && picks[part] - picks[0] < most && picks[part] - picks[part - 1] <= WIDEST_GAP) part++;
        base = picks[part - 1] + 1;
        CN_TRY(pick_stretch_strings(slab, picks, part, base - picks[0], out, err));
        picks += part;
        count -= part;
    }
    return CENOTE_OK;
}

cenote_status cn_pq_values_read(cn_pq_values *values, size_t count, cn_pq_dense *out, cenote_error *err) {
    size_t first = out->count;
    if (count == 0) return CENOTE_OK;
    CN_TRY(cn_pq_dense_reserve(out, count, err));
    switch (values->source) {
    case CN_PQ_FROM_CODES: return take_codes(values, NULL, count, 0, out, err);
    case CN_PQ_FROM_PLAIN_STRINGS: CN_TRY(read_strings(values, count, out, err)); break;
    case CN_PQ_FROM_SLAB: CN_TRY(read_slab(&values->slab, count, out, err)); break;
    default: return fail_unexpected_value(err);
    }
    return cn_pq_dense_check_text(out, first, err);
}

cenote_status cn_pq_values_pick(cn_pq_values *values, const uint32_t *picks, size_t count, uint32_t base,
                                cn_pq_dense *out, cenote_error *err) {
    size_t first = out->count;
    if (count == 0) return CENOTE_OK;
    CN_TRY(cn_pq_dense_reserve(out, count, err));
    switch (values->source) {
    case CN_PQ_FROM_CODES: return take_codes(values, picks, count, base, out, err);
    case CN_PQ_FROM_PLAIN_STRINGS: CN_TRY(pick_strings(values, picks, count, base, out, err)); break;
    case CN_PQ_FROM_SLAB:
        if (values->leaf->width) return pick_slab_fixed(&values->slab, picks, count, base, out, err);
        CN_TRY(pick_slab_strings(&values->slab, picks, count, base, out, err));
        break;
    default: return fail_unexpected_value(err);
    }
    return cn_pq_dense_check_text(out, first, err);
}

cenote_status cn_pq_values_skip(cn_pq_values *values, size_t count, cenote_error *err) {
    switch (values->source) {
    case CN_PQ_FROM_CODES: return cn_pq_hybrid_skip(&values->codes, count, err);
    case CN_PQ_FROM_PLAIN_STRINGS: return skip_strings(values, count, err);
    case CN_PQ_FROM_SLAB: return skip_slab(&values->slab, count, err);
    default: return count ? fail_unexpected_value(err) : CENOTE_OK;
    }
}

const uint8_t *cn_pq_values_in_place(const cn_pq_values *values, size_t count) {
    const cn_pq_slab *slab = &values->slab;
    bool is_plain = values->source == CN_PQ_FROM_SLAB && slab->encoding == CN_PARQUET_PLAIN &&
                    values->leaf->conversion == CN_PQ_COPY && values->leaf->physical != CN_PARQUET_BOOLEAN;
    return is_plain && slab->count >= count && (uintptr_t)slab->data % 8 == 0 ? slab->data : NULL;
}
