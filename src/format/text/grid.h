/* grid.h: rows as aligned columns, for a terminal.
 * I1. Nothing in a cell can move the cursor, change colours or reorder the line: such characters are escaped.
 * I2. Only text is ever cut, and then it ends in an ellipsis. A longer number or date pushes its line out instead. */
#ifndef CN_FORMAT_TEXT_GRID_H
#define CN_FORMAT_TEXT_GRID_H

#include "column/column.h"
#include "format/text/options.h"

typedef struct {
    const cn_type *type;
    cn_text_write_options options;
    size_t *widths;
    size_t *limits; /* where the cells of each column are cut */
} cn_grid;

/* Chooses widths that suit the first `max_rows` rows of the batches. */
CN_CHECKED cenote_status cn_grid_measure(const cn_type *type, cn_text_write_options options, const cn_batch *batches,
                                         size_t batch_count, size_t max_rows, cn_arena *arena, cn_grid *out,
                                         cenote_error *err);
void cn_grid_begin(const cn_grid *grid, cn_buffer *out);
/* Rows `start` to `end` of the batch. Threads may share the grid. */
void cn_grid_append(const cn_grid *grid, const cn_batch *batch, size_t start, size_t end, cn_buffer *out);

#endif
