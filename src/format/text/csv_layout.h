/* csv_layout.h: works out from the head of a delimited file its delimiter, its header and where its rows start.
 * I1. A line is passed over only on good evidence, and with a warning. Doubt is an error: at once, or at the first
 *     row of another shape. */
#ifndef CN_FORMAT_TEXT_CSV_LAYOUT_H
#define CN_FORMAT_TEXT_CSV_LAYOUT_H

#include "format/text/chunk.h"
#include "format/text/columns.h"
#include "format/text/csv_scan.h"

typedef struct {
    cn_csv_dialect dialect;
    size_t start_bytes;
    cn_text_column *columns; /* with their names, and the types that the options give */
    const char **header;     /* for each column, its cell without the spaces around it; NULL if there is no header */
    size_t column_count;
    size_t width; /* cells in a row: the columns, then any empty ones that trailing separators make */
} cn_csv_layout;

CN_CHECKED cenote_status cn_csv_layout_detect(const cn_decoder *source, const cn_text_chunk *head,
                                              const cn_text_read_options *options, char usual_delimiter,
                                              cn_arena *arena, cn_csv_layout *out, cenote_error *err);

#endif
