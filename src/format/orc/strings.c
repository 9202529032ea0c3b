/* strings.c: decodes strings and binaries, stored one after another or as codes of a dictionary. */
#include "column/string_check.h"
#include "format/kernels.h"
#include "format/orc/decoder.h"

enum { STEP = 2048, MAX_DICTIONARY_STRINGS = 1 << 26 };
/* The lengths of strings are only claims. Room for more bytes than this is made as they turn up. */
#define BYTES_ON_TRUST (2 * CN_BATCH_BYTES)

cenote_status cn_orc_decode_offsets(cn_orc_runs *lengths, size_t count, int32_t *offsets, cenote_error *err) {
    uint64_t sizes[STEP + CN_PADDING / sizeof(uint64_t)], end = 0, all_bits = 0;
    for (size_t done = 0; done < count; done += STEP) {
        size_t step = CN_MIN(count - done, STEP);
        CN_TRY(cn_orc_read_integers(lengths, step, sizeof *sizes, sizes, err));
        for (size_t i = 0; i < step; i++) {
            all_bits |= sizes[i];
            end += sizes[i];
            offsets[done + i + 1] = (int32_t)end;
        }
        if ((all_bits | end) >= INT32_MAX)
            return cn_fail(err, CENOTE_UNSUPPORTED, "one column of a batch would hold more than 2 GiB");
    }
    return CENOTE_OK;
}

/* ORC pads a CHAR with spaces, and Java takes them off again. */
static void trim_padding(cn_column *strings, size_t count) {
    uint8_t *data = strings->values;
    for (size_t i = 0, start = 0; i < count; i++) {
        size_t next = (size_t)strings->offsets[i + 1], size = next - start;
        while (size && data[start + size - 1] == ' ') size--;
        memmove(data + strings->offsets[i], data + start, size);
        strings->offsets[i + 1] = strings->offsets[i] + (int32_t)size;
        start = next;
    }
}

static cenote_status decode_direct(cn_orc_decoder *self, cn_orc_input *data, size_t count, size_t length,
                                   cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_bytes(self->context, length, 0, out, err));
    CN_TRY(cn_orc_decode_offsets(self->second, count, out->offsets, err));
    for (size_t total = (size_t)out->offsets[count], done = 0, part; done < total; done += part) {
        part = CN_MIN(total - done, BYTES_ON_TRUST);
        CN_TRY(cn_column_reserve_bytes(self->context, out, done, done + part, err));
        CN_TRY(cn_orc_input_copy(data, (uint8_t *)out->values + done, part, err));
    }
    if (self->node->kind == CN_ORC_CHAR && self->node->is_expected) trim_padding(out, count);
    cn_column decoded = *out;
    decoded.length = count;
    if (cn_type_is_string(self->node->type) && cn_column_first_invalid_utf8(&decoded) != SIZE_MAX)
        return cn_fail(err, CENOTE_CORRUPT, "a string is not valid UTF-8");
    return CENOTE_OK;
}

static cenote_status load_dictionary(cn_orc_decoder *self, cenote_error *err) {
    uint64_t size = self->layout->dictionary_size;
    if (size > MAX_DICTIONARY_STRINGS)
        return cn_fail(err, CENOTE_UNSUPPORTED, "%" PRIu64 " strings are past the limit of %d", size,
                       MAX_DICTIONARY_STRINGS);
    CN_AUTO(cn_orc_input) data =
        cn_orc_input_over(self->data->input.file, self->layout->streams[CN_ORC_DICTIONARY_DATA]);
    CN_TRY(decode_direct(self, &data, (size_t)size, (size_t)size, &self->dictionary, err));
    for (size_t i = 0; i < size; i++)
        self->longest_bytes = CN_MAX(self->longest_bytes, cn_column_bytes_at(&self->dictionary, i).size);
    return CENOTE_OK;
}

/* `move_bytes` covers every string, or is 0 for strings of any length. */
static CN_ALWAYS_INLINE void look_up(size_t move_bytes, const cn_column *dictionary, const uint32_t *codes,
                                     size_t count, cn_column *out) {
    const int32_t *starts = dictionary->offsets;
    const uint8_t *from = dictionary->values;
    uint8_t *to = out->values;
    int32_t *ends = out->offsets + 1, end = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t start = starts[codes[i]], size = starts[codes[i] + 1] - start;
        memcpy(to + end, from + start, move_bytes ? move_bytes : (size_t)size);
        ends[i] = end += size;
    }
}

static cenote_status decode_codes(cn_orc_decoder *self, size_t count, size_t length, cn_column *out,
                                  cenote_error *err) {
    enum { SHORT_BYTES = 16 };
    if (!self->dictionary.offsets) CN_TRY(cn_context(load_dictionary(self, err), err, "dictionary"));
    const cn_column *dictionary = &self->dictionary;
    CN_TRY(cn_block_reserve(self->context, &self->scratch, 0, count * sizeof(uint32_t), err));
    uint32_t *codes = (uint32_t *)self->scratch->data;
    CN_TRY(cn_orc_read_integers(self->data, count, sizeof *codes, codes, err));
    if (count && cn_decode_kernels_for(self->context->simd)->largest(codes, count) >= dictionary->length)
        return cn_fail(err, CENOTE_CORRUPT, "a code is outside its dictionary of %zu strings", dictionary->length);
    size_t size = count * self->longest_bytes;
    if (self->longest_bytes > SHORT_BYTES) {
        size = 0;
        for (size_t i = 0; i < count; i++) size += cn_column_bytes_at(dictionary, codes[i]).size;
    }
    CN_TRY(cn_column_new_bytes(self->context, length, size, out, err));
    if (self->longest_bytes <= SHORT_BYTES)
        look_up(SHORT_BYTES, dictionary, codes, count, out);
    else if (self->longest_bytes <= CN_PADDING)
        look_up(CN_PADDING, dictionary, codes, count, out);
    else
        look_up(0, dictionary, codes, count, out);
    return CENOTE_OK;
}

cenote_status cn_orc_decode_strings(cn_orc_decoder *decoder, size_t count, size_t length, cn_column *out,
                                    cenote_error *err) {
    if (decoder->layout->has_dictionary) return decode_codes(decoder, count, length, out, err);
    return decode_direct(decoder, &decoder->data->input, count, length, out, err);
}
