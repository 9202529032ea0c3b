/* csv_cells.h: some rows of a chunk, split into cells, and each of their columns as values. */
#ifndef CN_FORMAT_TEXT_CSV_CELLS_H
#define CN_FORMAT_TEXT_CSV_CELLS_H

#include "format/text/csv_layout.h"
#include "format/text/json_build.h"

typedef struct {
    cenote_context *context;
    const cn_csv_layout *layout;
    const cn_text_chunk *chunk;
    cn_bytes null_text; /* empty by default */
    cn_block *bounds;   /* of uint32_t: layout->width + 1 for each row, as cn_csv_next_row gives them */
    size_t row_count;
    cn_buffer unquoted, scratch;
} cn_csv_cells;

void cn_csv_cells_clear(cn_csv_cells *cells);

static inline const uint32_t *cn_csv_row_bounds(const cn_csv_cells *cells, size_t row) {
    return (const uint32_t *)cells->bounds->data + row * (cells->layout->width + 1);
}

/* `text` is valid until the next call. Quotes keep the text for null from being one only in strings and bytes. */
CN_CHECKED static CN_ALWAYS_INLINE cenote_status cn_csv_cell(cn_csv_cells *cells, size_t row, size_t column,
                                                             cn_bytes *text, bool *is_null, cenote_error *err) {
    const cn_csv_dialect *dialect = &cells->layout->dialect;
    cn_bytes cell = cn_csv_raw_cell(cells->chunk->text, cn_csv_row_bounds(cells, row), column);
    bool quoted = false;
    *is_null = false;
    if (cell.data[0] == (uint8_t)dialect->quote || dialect->padded)
        CN_TRY(cn_csv_unquote(dialect, &cell, &quoted, &cells->unquoted, err));
    *is_null = cn_bytes_equal(cell, cells->null_text);
    if (*is_null && quoted) {
        const cn_type *type = cells->layout->columns[column].type;
        *is_null = cell.size && (!type || cn_type_layout(type) != CN_LAYOUT_BYTES);
    }
    *text = cell;
    return CENOTE_OK;
}

/* Whether the row is the header again, as in files that were joined end to end. */
bool cn_csv_repeats_header(cn_csv_cells *cells, size_t row);

/* Converts one column; `binding` serves if it is nested. If a cell is at fault, `row_count` becomes its row. */
CN_CHECKED cenote_status cn_csv_convert(cn_csv_cells *cells, size_t column, const cn_json_binding *binding,
                                        cn_column *out, cenote_error *err);

#endif
