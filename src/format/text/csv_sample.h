/* csv_sample.h: the first rows of a delimited file, cut into cells by the dialect that explains them best. */
#ifndef CN_FORMAT_TEXT_CSV_SAMPLE_H
#define CN_FORMAT_TEXT_CSV_SAMPLE_H

#include "base/arena.h"
#include "format/text/chunk.h"
#include "format/text/csv_scan.h"

#define CN_SAMPLE_ROWS 128
#define CN_TITLE_MAX_ROWS 24

typedef struct {
    size_t start, end; /* in the head; `end` is where the next row starts */
    cn_bytes *cells;
    size_t count, filled, reach; /* cells; those that are not blank; and how far those go */
    size_t strays;               /* other delimiters, where text and numbers would not have them */
    bool spaced;                 /* a space follows each delimiter that anything follows */
    bool misquoted;
} cn_sample_row;

typedef struct {
    cn_csv_dialect dialect;
    cn_sample_row rows[CN_SAMPLE_ROWS];
    size_t row_count;
    cn_arena arena;
} cn_csv_sample;

static inline void cn_csv_sample_clear(cn_csv_sample *sample) { cn_arena_clear(&sample->arena); }

/* Settles the padding and, if `is_open`, the delimiter, of which the dialect then has the usual one. */
CN_CHECKED cenote_status cn_csv_sample_take(const cn_text_chunk *head, size_t start, cn_csv_dialect dialect,
                                            bool is_open, cn_csv_sample *out, cenote_error *err);

/* The first row from `start` on that has a value, or row_count. */
static inline size_t cn_sample_next_filled(const cn_csv_sample *sample, size_t start) {
    while (start < sample->row_count && sample->rows[start].filled == 0) start++;
    return start;
}

/* Which of a number, a date, a boolean and a time the cell is, as in evidence.h; 0 for words and nulls. */
uint32_t cn_sample_kind_of(cn_bytes cell);
size_t cn_sample_count_values(const cn_sample_row *row);

#endif
