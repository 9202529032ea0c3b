/* row.h: one row of the command's own making, as an Arrow stream, so that it is printed like any other. */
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

/* The stream borrows the heap and the cells' text. */
void cn_row_stream(cn_cli_heap *heap, const cn_cell *cells, size_t count, struct ArrowArrayStream *out);

#endif
