/* csv_scan.h: finds the cells and rows of delimited text, 64 bytes at a time.
 * I1. A quote opens a quoted cell only at the start of a cell; elsewhere it is text, as in 5" disk.
 * I2. LF, CRLF and CR each end a row, unless they are inside quotes.
 * I3. The text starts at the start of a row, is shorter than 4 GiB, and is followed by CN_PADDING readable bytes. */
#ifndef CN_FORMAT_TEXT_CSV_SCAN_H
#define CN_FORMAT_TEXT_CSV_SCAN_H

#include "format/text/spelling.h"

typedef struct {
    char delimiter;
    char quote;  /* 0: none */
    bool padded; /* spaces at the start of a cell are not part of it */
    bool simd;
} cn_csv_dialect;

/* Bit i of each mask stands for byte `base + i`. */
typedef struct {
    cn_csv_dialect dialect;
    cn_bytes text;
    size_t row_start, base, next_base;
    uint64_t separators, line_ends; /* outside quotes; the former includes the latter and loses bits as they are used */
    bool in_quotes, may_open, after_return; /* after the block's last byte */
} cn_csv_scanner;

static inline cn_csv_scanner cn_csv_scanner_at(cn_csv_dialect dialect, cn_bytes text, size_t start) {
    return (cn_csv_scanner){.dialect = dialect, .text = text, .row_start = start, .next_base = start, .may_open = true};
}
/* Moves to the next block; false at the end. */
bool cn_csv_scanner_advance(cn_csv_scanner *scanner);
/* The size of the whole rows that the text starts with, given that more follows. `dialect` is a cn_csv_dialect. */
size_t cn_csv_cut(const void *dialect, cn_bytes text);

static inline size_t cn_after_line_end(cn_bytes text, size_t at) {
    return at + 1 + (text.data[at] == '\r' && at + 1 < text.size && text.data[at + 1] == '\n');
}

/* Returns the number of cells in the next row, or 0 at the end. Of the first `capacity`, cell c runs from bounds[c]
 * to just before bounds[c + 1] - 1. */
static inline size_t cn_csv_next_row(cn_csv_scanner *scanner, uint32_t *bounds, size_t capacity) {
    if (scanner->row_start >= scanner->text.size) return 0;
    bounds[0] = (uint32_t)scanner->row_start;
    size_t count = 0;
    do {
        uint64_t line_ends = scanner->line_ends;
        size_t base = scanner->base;
        for (uint64_t separators = scanner->separators; separators;) {
            size_t bit = (size_t)__builtin_ctzll(separators);
            separators &= separators - 1;
            if (++count <= capacity) bounds[count] = (uint32_t)(base + bit + 1);
            if (!(line_ends >> bit & 1)) continue;
            scanner->separators = separators;
            scanner->row_start = cn_after_line_end(scanner->text, base + bit);
            return count;
        }
    } while (cn_csv_scanner_advance(scanner));
    if (++count <= capacity) bounds[count] = (uint32_t)(scanner->text.size + 1);
    scanner->row_start = scanner->text.size;
    return count;
}

/* The cell as it stands in the file. */
static inline cn_bytes cn_csv_raw_cell(cn_bytes text, const uint32_t *bounds, size_t column) {
    return (cn_bytes){text.data + bounds[column], bounds[column + 1] - bounds[column] - 1};
}

/* Whether the row has a quote left open over a line end: it is never closed, or only by the start of another cell. */
bool cn_csv_swallows_rows(const cn_csv_dialect *dialect, cn_bytes row);

/* Takes the padding and the quotes off a cell, which may then borrow from `scratch`. */
CN_CHECKED cenote_status cn_csv_unquote(const cn_csv_dialect *dialect, cn_bytes *cell, bool *was_quoted,
                                        cn_buffer *scratch, cenote_error *err);

#endif
