/* dictionary.c: looks codes up. Short strings are copied by one move of a fixed size, chosen for the dictionary. */
#include "format/parquet/read/dictionary.h"

#include "format/kernels.h"

cenote_status cn_pq_dictionary_init(cn_pq_dense *dense, cn_pq_dictionary *out, cenote_error *err) {
    cn_pq_dictionary dictionary = {.is_loaded = true, .shortest_bytes = SIZE_MAX};
    CN_TRY(cn_pq_dense_move(dense, dense->count, NULL, &dictionary.values, err));
    if (dictionary.values.layout == CN_LAYOUT_BYTES) {
        for (size_t i = 0; i < dictionary.values.length; i++) {
            size_t size = cn_column_bytes_at(&dictionary.values, i).size;
            dictionary.shortest_bytes = CN_MIN(dictionary.shortest_bytes, size);
            dictionary.longest_bytes = CN_MAX(dictionary.longest_bytes, size);
        }
    }
    *out = dictionary;
    return CENOTE_OK;
}

void cn_pq_dictionary_clear(cn_pq_dictionary *dictionary) {
    cn_column_clear(&dictionary->values);
    *dictionary = (cn_pq_dictionary){0};
}

/* `move_bytes` covers every string, or is 0 for strings of any length. */
static CN_ALWAYS_INLINE void copy_strings(size_t move_bytes, const cn_column *strings, const uint32_t *codes,
                                          size_t count, cn_pq_dense *out) {
    const uint32_t *offsets = (const uint32_t *)strings->offsets;
    const uint8_t *from = strings->values;
    uint8_t *to = out->values->data;
    int32_t *ends = cn_pq_dense_ends(out);
    size_t end = out->size_bytes;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        size_t code = codes[i], start = offsets[code], size = offsets[code + 1] - start;
        if (move_bytes)
            memcpy(to + end, from + start, move_bytes);
        else
            cn_pq_copy_string(to + end, from + start, size);
        end += size;
        ends[i] = (int32_t)end;
    }
    out->size_bytes = end;
}

/* Strings of one length, at most 16 bytes, need no offsets to be found. */
static void copy_equal_strings(const cn_column *strings, size_t size, const uint32_t *codes, size_t count,
                               cn_pq_dense *out) {
    const uint8_t *from = strings->values;
    uint8_t *to = out->values->data + out->size_bytes;
    if (size && (size & (size - 1)) == 0) {
        cn_decode_kernels_for(out->context->simd)->look_up(from, strings->length, size, codes, count, to);
    } else {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) memcpy(to + i * size, from + codes[i] * size, 16);
    }
    cn_pq_dense_end_equal(out, size, count);
}

static cenote_status append_strings(const cn_pq_dictionary *dictionary, const uint32_t *codes, size_t count,
                                    cn_pq_dense *out, cenote_error *err) {
    const cn_column *strings = &dictionary->values;
    size_t longest = dictionary->longest_bytes;
    if (!out->values || (uint64_t)count * longest > cn_pq_dense_room(out)) {
        uint64_t needed = 0;
        for (size_t i = 0; i < count; i++) needed += cn_column_bytes_at(strings, codes[i]).size;
        CN_TRY(cn_pq_dense_reserve_bytes(out, needed, cn_pq_dense_expect(out, needed, count), err));
    }
    if (longest <= 16 && longest == dictionary->shortest_bytes)
        copy_equal_strings(strings, longest, codes, count, out);
    else if (longest <= 16)
        copy_strings(16, strings, codes, count, out);
    else if (longest <= 32)
        copy_strings(32, strings, codes, count, out);
    else
        copy_strings(0, strings, codes, count, out);
    return CENOTE_OK;
}

cenote_status cn_pq_dictionary_append(const cn_pq_dictionary *dictionary, const uint32_t *codes, size_t count,
                                      cn_pq_dense *out, cenote_error *err) {
    const cn_column *values = &dictionary->values;
    if (count == 0) return CENOTE_OK;
    if (out->holds_codes)
        memcpy(cn_pq_dense_end(out), codes, count * sizeof *codes);
    else if (values->layout == CN_LAYOUT_BYTES)
        CN_TRY(append_strings(dictionary, codes, count, out, err));
    else
        cn_decode_kernels_for(out->context->simd)
            ->look_up(values->values, values->length, values->width, codes, count, cn_pq_dense_end(out));
    out->count += count;
    return CENOTE_OK;
}
