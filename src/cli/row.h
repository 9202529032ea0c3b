/* row.h: rows of the command's own making, as an Arrow stream, so that they are printed like any others. */
#ifndef CN_CLI_ROW_H
#define CN_CLI_ROW_H

#include "cli/support.h"

/* Text if `text` is set, else a number, which may be null. */
typedef struct {
    const char *name;
    const char *text;
    int64_t number;
    bool is_null;
} cn_cell;

/* The cells go row by row. The first row gives the columns, so it is needed even if `row_count` is 0. The stream
 * borrows the heap and the cells' text. */
void cn_cells_stream(cn_cli_heap *heap, const cn_cell *cells, size_t column_count, size_t row_count,
                     struct ArrowArrayStream *out);

#endif
