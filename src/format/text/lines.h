/* lines.h: rows as the lines of CSV, TSV, JSON Lines or a JSON array. Threads may share a cn_lines.
 * I1. In CSV, only null is written as the unquoted text for null, so every value reads back as it was. */
#ifndef CN_FORMAT_TEXT_LINES_H
#define CN_FORMAT_TEXT_LINES_H

#include "column/column.h"
#include "format/text/options.h"

typedef struct {
    const cn_type *type;
    cn_text_format format;
    cn_text_write_options options;
    cn_bytes *prefixes; /* JSON: what comes before the value of each column */
} cn_lines;

CN_CHECKED cenote_status cn_lines_init(const cn_type *type, cn_text_format format, cn_text_write_options options,
                                       cn_arena *arena, cn_lines *out, cenote_error *err);
/* What comes before the rows, and after them. */
void cn_lines_begin(const cn_lines *lines, cn_buffer *out);
void cn_lines_end(const cn_lines *lines, cn_buffer *out);
/* Rows `start` to `end` of the batch. `is_first` says that no row comes before them in the file. */
void cn_lines_append(const cn_lines *lines, const cn_batch *batch, size_t start, size_t end, bool is_first,
                     cn_buffer *out);

#endif
