/* csv_scan.c: turns each block of text into bit masks, and works out from them what lies inside quotes.
 * See csv_scan.h for the invariants. */
#include "format/text/csv_scan.h"

#include "base/cursor.h"
#include "column/value_text.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define BLOCK_BYTES 64

typedef uint64_t (*match_fn)(const uint8_t *block, char byte);

/* Bit i is set if block[i] is `byte`. */
static inline uint64_t match_scalar(const uint8_t *block, char byte) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    uint64_t mask = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i += 8) {
        uint64_t word = cn_load_le64(block + i) ^ (0x0101010101010101 * (uint64_t)(uint8_t)byte);
        uint64_t zeros = ~(((word & low_bits) + low_bits) | word | low_bits);
        mask |= ((zeros >> 7) * 0x0102040810204080 >> 56) << i;
    }
    return mask;
}

/* Bit i is the parity of bits 0 to i: set from an opening quote up to the closing one. */
static CN_ALWAYS_INLINE uint64_t running_parity(uint64_t bits) {
    for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
}

static bool follows_padding(const cn_csv_scanner *scanner, size_t at) {
    if (!scanner->dialect.padded) return false;
    const uint8_t *text = scanner->text.data;
    while (at > 0 && text[at - 1] == ' ') at--;
    return at == 0 || text[at - 1] == (uint8_t)scanner->dialect.delimiter || text[at - 1] == '\n' ||
           text[at - 1] == '\r';
}

/* Supposes that quotes alternate, and takes out of `quotes` each that would then open in the middle of a cell. */
static CN_ALWAYS_INLINE uint64_t find_quoted(const cn_csv_scanner *scanner, uint64_t *quotes, uint64_t separators) {
    for (uint64_t excused = scanner->may_open;;) {
        uint64_t quoted = running_parity(*quotes) ^ (0 - (uint64_t)scanner->in_quotes);
        uint64_t strays = *quotes & quoted & ~((separators | *quotes) << 1 | excused);
        if (CN_LIKELY(!strays)) return quoted;
        unsigned bit = (unsigned)__builtin_ctzll(strays);
        if (follows_padding(scanner, scanner->base + bit))
            excused |= (uint64_t)1 << bit;
        else
            *quotes &= ~((uint64_t)1 << bit);
    }
}

static CN_ALWAYS_INLINE void scan_block(cn_csv_scanner *scanner, match_fn match) {
    const uint8_t *block = scanner->text.data + scanner->base;
    size_t left = scanner->text.size - scanner->base;
    uint64_t valid = left >= BLOCK_BYTES ? UINT64_MAX : ((uint64_t)1 << left) - 1;
    uint64_t feeds = match(block, '\n'), returns = match(block, '\r');
    uint64_t separators = (match(block, scanner->dialect.delimiter) | feeds | returns) & valid;
    uint64_t quotes = scanner->dialect.quote ? match(block, scanner->dialect.quote) & valid : 0;
    uint64_t quoted = quotes ? find_quoted(scanner, &quotes, separators) : 0 - (uint64_t)scanner->in_quotes;
    uint64_t second_halves = feeds & (returns << 1 | scanner->after_return);
    scanner->separators = separators & ~quoted & ~second_halves;
    scanner->line_ends = scanner->separators & (feeds | returns);
    scanner->in_quotes = quoted >> 63;
    scanner->may_open = (separators | quotes) >> 63;
    scanner->after_return = returns >> 63;
}

#if defined(__x86_64__)
CN_AVX2 static inline uint64_t match_avx2(const uint8_t *block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)block), wanted);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(block + 32)), wanted);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

CN_AVX2 static void scan_block_avx2(cn_csv_scanner *scanner) { scan_block(scanner, match_avx2); }
#endif

bool cn_csv_scanner_advance(cn_csv_scanner *scanner) {
    scanner->separators = 0;
    if (scanner->next_base >= scanner->text.size) return false;
    scanner->base = scanner->next_base;
    scanner->next_base += BLOCK_BYTES;
#if defined(__x86_64__)
    if (scanner->dialect.simd) {
        scan_block_avx2(scanner);
        return true;
    }
#endif
    scan_block(scanner, match_scalar);
    return true;
}

size_t cn_csv_cut(const void *dialect, cn_bytes text) {
    /* The last byte is left out: if it is a CR, an LF may be still to come. */
    cn_csv_scanner scanner =
        cn_csv_scanner_at(*(const cn_csv_dialect *)dialect, (cn_bytes){text.data, text.size - 1}, 0);
    size_t last = SIZE_MAX;
    while (cn_csv_scanner_advance(&scanner))
        if (scanner.line_ends) last = scanner.base + 63 - (size_t)__builtin_clzll(scanner.line_ends);
    return last == SIZE_MAX ? 0 : cn_after_line_end(text, last);
}

bool cn_csv_swallows_rows(const cn_csv_dialect *dialect, cn_bytes row) {
    cn_csv_scanner scanner = cn_csv_scanner_at(*dialect, row, 0);
    CN_AUTO(cn_buffer) scratch = {0};
    size_t cell_start = 0;
    bool swallows = false;
    for (size_t at = 0; at <= row.size && !swallows; at++) {
        if (at % BLOCK_BYTES == 0) cn_csv_scanner_advance(&scanner);
        if (at < row.size && !(scanner.separators >> at % BLOCK_BYTES & 1)) continue;
        cn_bytes cell = cn_trim((cn_bytes){row.data + cell_start, at - cell_start});
        bool spans_lines = memchr(cell.data, '\n', cell.size) || memchr(cell.data, '\r', cell.size);
        bool quoted;
        swallows = spans_lines && cn_csv_unquote(dialect, &cell, &quoted, &scratch, NULL) == CENOTE_INVALID;
        cell_start = at + 1;
    }
    return swallows || scanner.in_quotes;
}

static cenote_status misquoted(cn_bytes cell, const char *cause, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID, "cannot read '%s': %s; if this file does not quote cells, pass --quote none",
                   cn_text_excerpt(cell).text, cause);
}

cenote_status cn_csv_unquote(const cn_csv_dialect *dialect, cn_bytes *cell, bool *was_quoted, cn_buffer *scratch,
                             cenote_error *err) {
    while (dialect->padded && cell->size && cell->data[0] == ' ') cell->data++, cell->size--;
    *was_quoted = dialect->quote && cell->size && cell->data[0] == (uint8_t)dialect->quote;
    if (!*was_quoted) return CENOTE_OK;
    const uint8_t *at = cell->data + 1, *end = cell->data + cell->size, *quote;
    scratch->size = 0;
    while ((quote = memchr(at, dialect->quote, (size_t)(end - at))) && quote + 1 < end && quote[1] == quote[0]) {
        cn_buffer_append(scratch, at, (size_t)(quote + 1 - at));
        at = quote + 2;
    }
    if (!quote) return misquoted(*cell, "its quote is never closed", err);
    if (cn_trim((cn_bytes){quote + 1, (size_t)(end - quote - 1)}).size)
        return misquoted(*cell, "text follows the closing quote, and a quote inside quotes must be doubled", err);
    bool copied = at != cell->data + 1;
    if (copied) cn_buffer_append(scratch, at, (size_t)(quote - at));
    *cell = copied ? cn_buffer_bytes(scratch) : (cn_bytes){at, (size_t)(quote - at)};
    return cn_buffer_check(scratch, err);
}
