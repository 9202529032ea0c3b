/* decode.c: detects the encoding of text and converts it with iconv. See decode.h for the invariants. */
#include "format/text/decode.h"

#include "base/utf8.h"
#include "column/ascii.h"

#include <errno.h>
#include <strings.h>

#define HELD_STEP_BYTES ((size_t)64 << 10)
#define LONGEST_CHARACTER_BYTES 4

static cn_bytes held_bytes(const cn_decoder *decoder) {
    return (cn_bytes){decoder->held.data + decoder->held_start, decoder->held.size - decoder->held_start};
}

static cenote_status hold_more(cn_decoder *decoder, cenote_error *err) {
    cn_buffer *held = &decoder->held;
    held->size -= decoder->held_start;
    if (held->size) memmove(held->data, held->data + decoder->held_start, held->size);
    decoder->held_start = 0;
    uint8_t *end = cn_buffer_reserve(held, HELD_STEP_BYTES);
    if (!end) return cn_no_memory(err);
    size_t size;
    CN_TRY(cn_inflater_read(&decoder->inflater, end, HELD_STEP_BYTES, &size, err));
    held->size += size;
    decoder->drained = size < HELD_STEP_BYTES;
    return CENOTE_OK;
}

static cenote_status use_encoding(cn_decoder *decoder, const char *encoding, cenote_error *err) {
    decoder->encoding = encoding;
    if (strcasecmp(encoding, "utf-8") == 0 || strcasecmp(encoding, "utf8") == 0) return CENOTE_OK;
    /* A slash would ask iconv to drop or replace what it cannot convert. */
    bool plain = *encoding && !strchr(encoding, '/');
    iconv_t converter = iconv_open("UTF-8", strcasecmp(encoding, "latin-1") == 0 ? "ISO-8859-1" : encoding);
    if ((intptr_t)converter != -1) decoder->converter = converter;
    if (decoder->converter && plain) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "unknown encoding '%s': expected one such as utf-8, utf-16le or windows-1252",
                   encoding);
}

/* Passes over a byte-order mark and returns the encoding that it stands for, or NULL. */
static const char *take_mark(cn_decoder *decoder) {
    static const struct {
        const char *bytes;
        size_t size;
        const char *encoding;
    } marks[] = {{"\xef\xbb\xbf", 3, "utf-8"},
                 {"\xff\xfe\0\0", 4, "utf-32le"},
                 {"\0\0\xfe\xff", 4, "utf-32be"},
                 {"\xff\xfe", 2, "utf-16le"},
                 {"\xfe\xff", 2, "utf-16be"}};
    for (size_t i = 0; i < CN_COUNT(marks); i++) {
        if (decoder->held.size < marks[i].size || memcmp(decoder->held.data, marks[i].bytes, marks[i].size) != 0)
            continue;
        decoder->held_start = marks[i].size;
        return marks[i].encoding;
    }
    return NULL;
}

/* In UTF-16, digits, separators and Latin letters all have a zero on the same side. */
static const char *unmarked_utf16(cn_bytes head) {
    size_t size = CN_MIN(head.size, 512), zeros[2] = {0, 0};
    for (size_t i = 0; i < size; i++) zeros[i % 2] += head.data[i] == 0;
    if (size < 4) return NULL;
    if (zeros[1] > size / 4 && zeros[0] <= size / 64) return "utf-16le";
    if (zeros[0] > size / 4 && zeros[1] <= size / 64) return "utf-16be";
    return NULL;
}

/* Western text has accents scattered among ASCII letters, at times in pairs. Other scripts come as runs of high bytes,
 * and damaged UTF-8 still has well-formed sequences. */
static bool looks_western(cn_bytes text) {
    size_t high = 0, runs = 0, run = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        run = byte < 0x80 ? 0 : run + 1;
        if (run == 0) continue;
        uint32_t code_point;
        if (run > 3 || strchr("\x81\x83\x8d\x8f\x90\x9d", byte)) return false;
        bool usual_lead = byte == 0xc2 || byte == 0xc3 || byte >= 0xe0;
        if (usual_lead && cn_utf8_decode((cn_bytes){text.data + i, text.size - i}, &code_point)) return false;
        bool is_in_word =
            (i + 1 < text.size && cn_is_letter(text.data[i + 1])) || (i > 1 && cn_is_letter(text.data[i - 2]));
        high += !(run == 2 && byte >= 0xc0 && text.data[i - 1] >= 0xc0 && is_in_word);
        runs += run == 1;
    }
    return high <= runs * 3 / 2 + 1;
}

/* The held bytes start with the first one that is not ASCII. */
static cenote_status settle_encoding(cn_decoder *decoder, cenote_error *err) {
    CN_TRY(hold_more(decoder, err));
    cn_bytes text = held_bytes(decoder);
    size_t valid_size = cn_utf8_valid_size(text);
    bool is_utf8 = valid_size == text.size || (!decoder->drained && text.size - valid_size < LONGEST_CHARACTER_BYTES);
    if (is_utf8 || !looks_western(text)) return use_encoding(decoder, "utf-8", err);
    cn_log(decoder->context, CENOTE_LOG_WARNING,
           "%s is not UTF-8 and is read as Windows-1252; --encoding names another", decoder->input->name);
    return use_encoding(decoder, "windows-1252", err);
}

void cn_decoder_clear(cn_decoder *decoder) {
    cn_inflater_clear(&decoder->inflater);
    cn_buffer_clear(&decoder->held);
    if (decoder->converter) iconv_close(decoder->converter);
    *decoder = (cn_decoder){.context = decoder->context, .input = decoder->input, .encoding = decoder->encoding};
}

cenote_status cn_decoder_start(cn_decoder *decoder, cenote_error *err) {
    cn_decoder_clear(decoder);
    CN_TRY(cn_inflater_open(decoder->input, &decoder->inflater, err));
    CN_TRY(hold_more(decoder, err));
    const char *encoding = take_mark(decoder);
    if (!encoding) encoding = decoder->encoding;
    if (!encoding) encoding = unmarked_utf16(held_bytes(decoder));
    return encoding ? use_encoding(decoder, encoding, err) : CENOTE_OK;
}

static cenote_status read_converted(cn_decoder *decoder, uint8_t *out, size_t capacity, size_t *size,
                                    cenote_error *err) {
    if (held_bytes(decoder).size < CN_DECODER_MIN_BYTES) CN_TRY(hold_more(decoder, err));
    char *from = (char *)decoder->held.data + decoder->held_start, *to = (char *)out;
    size_t from_left = held_bytes(decoder).size, to_left = capacity;
    bool stopped = iconv(decoder->converter, &from, &from_left, &to, &to_left) == (size_t)-1;
    decoder->held_start = decoder->held.size - from_left;
    *size = capacity - to_left;
    if (!stopped || *size) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the text is not valid %s: name its encoding with --encoding",
                   decoder->encoding);
}

/* Leaves what follows the ASCII start of the `*size` bytes just read to be read again. */
static cenote_status put_back_other_than_ascii(cn_decoder *decoder, const uint8_t *text, size_t *size, bool was_held,
                                               cenote_error *err) {
    size_t ascii_size = 0;
    while (ascii_size < *size && text[ascii_size] < 0x80) ascii_size++;
    if (was_held)
        decoder->held_start -= *size - ascii_size;
    else
        cn_buffer_append(&decoder->held, text + ascii_size, *size - ascii_size);
    *size = ascii_size;
    return cn_buffer_check(&decoder->held, err);
}

cenote_status cn_decoder_read(cn_decoder *decoder, uint8_t *out, size_t capacity, size_t *size, cenote_error *err) {
    if (decoder->converter) return read_converted(decoder, out, capacity, size, err);
    cn_bytes held = held_bytes(decoder);
    if (held.size) {
        *size = CN_MIN(held.size, capacity);
        memcpy(out, held.data, *size);
        decoder->held_start += *size;
    } else {
        CN_TRY(cn_inflater_read(&decoder->inflater, out, capacity, size, err));
    }
    if (decoder->encoding || cn_is_ascii((cn_bytes){out, *size})) return CENOTE_OK;
    CN_TRY(put_back_other_than_ascii(decoder, out, size, held.size > 0, err));
    CN_TRY(settle_encoding(decoder, err));
    return *size ? CENOTE_OK : cn_decoder_read(decoder, out, capacity, size, err);
}
