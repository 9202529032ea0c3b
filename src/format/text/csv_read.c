/* csv_read.c: CSV and TSV as a syntax: splits chunks into rows, surveys them if a type or a spelling is open, and
 * makes batches.
 * I1. Every row has the header's number of cells. Only blank lines and rows of bare separators are passed over.
 * I2. Of the faults in a chunk, the one in the earliest row is reported. */
#include "format/text/syntax.h"

#include "column/value_text.h"
#include "format/text/csv_cells.h"
#include "format/text/pool.h"

typedef struct {
    cn_syntax syntax;
    cenote_context *context;
    const char *name;
    const cn_text_read_options *options;
    cn_csv_layout layout;
    cn_json_binding *bindings;   /* by column; set for the nested ones */
    bool empty_quotes_are_blank; /* as a whole row, since some column cannot hold empty text */
    atomic_bool warned_of_empty_row, warned_of_header;
} csv_syntax;

static bool is_blank(const csv_syntax *self, cn_bytes row) {
    const cn_csv_dialect *dialect = &self->layout.dialect;
    size_t quotes = 0, delimiters = 0;
    for (size_t at = 0; at < row.size; at++) {
        uint8_t byte = row.data[at];
        if (byte == (uint8_t)dialect->delimiter)
            delimiters++;
        else if (byte && byte == (uint8_t)dialect->quote && row.data[at + 1] == byte && quotes == delimiters &&
                 self->empty_quotes_are_blank)
            quotes++, at++;
        else if (byte != ' ' && byte != '\t' && byte != '\r' && byte != '\n')
            return false;
    }
    return quotes == 0 || quotes > delimiters;
}

static bool is_left_out(csv_syntax *self, const cn_text_chunk *chunk, const uint32_t *bounds, size_t count,
                        size_t end) {
    const cn_text_read_options *options = self->options;
    /* That is how a null is written in a file of one column. */
    if (self->layout.width == 1 && count == 1 && !(options->null_text && *options->null_text)) return false;
    if (!is_blank(self, (cn_bytes){chunk->text.data + bounds[0], end - bounds[0]})) return false;
    if (count != self->layout.width || count == 1) return true;
    if (!options->keep_empty_rows && !atomic_exchange(&self->warned_of_empty_row, true))
        cn_log(self->context, CENOTE_LOG_WARNING,
               "%s: rows without any value, such as line %" PRIu64
               ", are skipped; --keep-empty-rows reads them as nulls",
               self->name, cn_chunk_line_at(chunk, bounds[0]));
    return !options->keep_empty_rows;
}

static cenote_status check_row(const csv_syntax *self, const cn_csv_scanner *scanner, const uint32_t *bounds,
                               size_t count, cenote_error *err) {
    const cn_csv_layout *layout = &self->layout;
    if (count != layout->width) {
        cn_bytes row = {scanner->text.data + bounds[0], scanner->row_start - bounds[0]};
        while (row.size && (row.data[row.size - 1] == '\n' || row.data[row.size - 1] == '\r')) row.size--;
        if (scanner->in_quotes && scanner->row_start == scanner->text.size)
            return cn_fail(err, CENOTE_INVALID, "a quote is never closed in '%s'", cn_text_excerpt(row).text);
        return cn_fail(
            err, CENOTE_INVALID,
            "expected %zu cell%s but found %zu in '%s'; if the layout was misjudged, pass --delimiter or --skip-lines",
            layout->width, layout->width == 1 ? "" : "s", count, cn_text_excerpt(row).text);
    }
    for (size_t i = layout->column_count; i < count; i++) {
        cn_bytes cell = cn_trim(cn_csv_raw_cell(scanner->text, bounds, i));
        if (cell.size && !cn_bytes_equal(cell, cn_bytes_of("\"\"")))
            return cn_fail(err, CENOTE_INVALID, "cell %zu holds '%s', but the header has no name for it", i + 1,
                           cn_text_excerpt(cell).text);
    }
    return CENOTE_OK;
}

/* On failure, `cells` holds the rows above the faulty one. */
static cenote_status split_rows(csv_syntax *self, cn_parse_request *request, cn_csv_cells *cells, cenote_error *err) {
    const cn_text_chunk *chunk = request->chunk;
    const char *null_text = self->options->null_text;
    cells->context = self->context;
    cells->layout = &self->layout;
    cells->chunk = chunk;
    cells->null_text = cn_bytes_of(null_text ? null_text : "");
    cells->row_count = 0;
    size_t width = self->layout.width, row_bytes = (width + 1) * sizeof(uint32_t);
    /* A row takes a byte for each cell, except that the last may lack its line end. */
    size_t max_rows = CN_MIN(request->max_rows, (chunk->text.size - request->position) / width + 2);
    CN_TRY(cn_block_reserve(self->context, &cells->bounds, 0, max_rows * row_bytes, err));
    cn_csv_scanner scanner = cn_csv_scanner_at(self->layout.dialect, chunk->text, request->position);
    while (cells->row_count < max_rows) {
        uint32_t *bounds = (uint32_t *)(cells->bounds->data + cells->row_count * row_bytes);
        size_t count = cn_csv_next_row(&scanner, bounds, width);
        if (count == 0) break;
        if (is_left_out(self, chunk, bounds, count, scanner.row_start)) continue;
        if (count != width || width != self->layout.column_count) {
            request->position = scanner.row_start;
            CN_TRY(cn_context(check_row(self, &scanner, bounds, count, err), err, "line %" PRIu64,
                              cn_chunk_line_at(chunk, bounds[0])));
        }
        cells->row_count++;
    }
    request->position = scanner.row_start;
    return CENOTE_OK;
}

static void warn_of_header(csv_syntax *self, cn_csv_cells *cells) {
    size_t row = 0;
    if (atomic_load(&self->warned_of_header)) return;
    while (row < cells->row_count && !cn_csv_repeats_header(cells, row)) row++;
    if (row < cells->row_count && !atomic_exchange(&self->warned_of_header, true))
        cn_log(self->context, CENOTE_LOG_WARNING,
               "%s: line %" PRIu64 " repeats the header; if files were joined, load them as a directory or a glob",
               self->name, cn_chunk_line_at(cells->chunk, *cn_csv_row_bounds(cells, row)));
}

static cenote_status csv_parse(cn_syntax *syntax, cn_parse_request *request, cn_batch *out, cenote_error *err) {
    csv_syntax *self = (csv_syntax *)syntax;
    CN_AUTO(cn_csv_cells) cells = {0};
    CN_AUTO(cn_batch) batch = {0};
    cenote_error fault = {0};
    /* After a fault, the rows above it are still converted, since one of them may hold an earlier fault (I2). */
    cenote_status status = split_rows(self, request, &cells, &fault);
    warn_of_header(self, &cells);
    CN_TRY(cn_column_new_struct(cells.row_count, self->layout.column_count, &batch, err));
    for (size_t i = 0; i < batch.child_count && cells.row_count; i++) {
        if (!request->needed[i]) continue;
        cenote_status converted = cn_csv_convert(&cells, i, &self->bindings[i], &batch.children[i], &fault);
        if (converted != CENOTE_OK) status = converted;
    }
    if (status != CENOTE_OK) return cn_error_forward(&fault, err);
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

static bool csv_skip(cn_syntax *syntax, cn_parse_request *request, cn_bytes *row) {
    csv_syntax *self = (csv_syntax *)syntax;
    cn_bytes text = request->chunk->text;
    cn_csv_scanner scanner = cn_csv_scanner_at(self->layout.dialect, text, request->position);
    uint32_t start = 0;
    for (size_t count; (count = cn_csv_next_row(&scanner, &start, 0));)
        if (!is_left_out(self, request->chunk, &start, count, scanner.row_start)) break;
    *row = (cn_bytes){text.data + start, scanner.row_start - start};
    request->position = scanner.row_start;
    return !cn_csv_swallows_rows(&self->layout.dialect, *row);
}

static void examine_column(const csv_syntax *self, cn_csv_cells *cells, size_t index, cn_evidence *evidence) {
    const cn_type *type = self->layout.columns[index].type;
    if (type && !cn_type_has_spellings(type)) return;
    for (size_t row = 0; row < cells->row_count && (type || !(evidence->seen & CN_SEEN_TEXT)); row++) {
        cn_bytes text;
        bool is_null;
        /* A misquoted cell is reported when it is read. */
        if (cn_csv_cell(cells, row, index, &text, &is_null, NULL) == CENOTE_OK && !is_null)
            cn_evidence_add_cell(evidence, text, self->options->date_format);
    }
}

/* A repeated header must not turn every column into text. So it is no evidence, and is then a bad row. */
static void drop_headers(cn_csv_cells *cells) {
    size_t kept = 0, row_bytes = (cells->layout->width + 1) * sizeof(uint32_t);
    for (size_t row = 0; row < cells->row_count; row++) {
        if (cn_csv_repeats_header(cells, row)) continue;
        if (kept != row) memcpy(cells->bounds->data + kept * row_bytes, cn_csv_row_bounds(cells, row), row_bytes);
        kept++;
    }
    cells->row_count = kept;
}

static cenote_status examine_chunk(void *state, const cn_text_chunk *chunk, void *finding, cenote_error *err) {
    csv_syntax *self = state;
    CN_AUTO(cn_csv_cells) cells = {0};
    cn_parse_request request = {.chunk = chunk, .max_rows = CN_BATCH_ROWS};
    while (request.position < chunk->text.size) {
        /* A row of the wrong shape, too, is reported when it is read, after any fault above it. */
        cenote_error fault;
        cenote_status status = split_rows(self, &request, &cells, &fault);
        if (status != CENOTE_OK && status != CENOTE_INVALID) return cn_error_forward(&fault, err);
        drop_headers(&cells);
        for (size_t i = 0; i < self->layout.column_count; i++)
            examine_column(self, &cells, i, (cn_evidence *)finding + i);
        if (status != CENOTE_OK && !self->options->reject) break;
    }
    return cn_buffer_check(&cells.unquoted, err);
}

static cenote_status merge_evidence(void *state, void *finding, cenote_error *err) {
    (void)err;
    csv_syntax *self = state;
    for (size_t i = 0; i < self->layout.column_count; i++)
        cn_evidence_merge(&self->layout.columns[i].evidence, (cn_evidence *)finding + i);
    return CENOTE_OK;
}

/* The head is usually enough when the types are given, and then the file is read only once. */
static cenote_status gather_evidence(csv_syntax *self, cn_chunker *chunker, const cn_text_chunk *head,
                                     cenote_error *err) {
    size_t start = self->layout.start_bytes, count = self->layout.column_count;
    cn_text_chunk rows = {.text = {head->text.data + start, head->text.size - start},
                          .line = cn_chunk_line_at(head, start)};
    if (!head->is_last && rows.text.size) rows.text.size = cn_csv_cut(&self->layout.dialect, rows.text);
    CN_AUTO_FREE cn_evidence *finding = calloc(count, sizeof *finding);
    if (!finding) return cn_no_memory(err);
    CN_TRY(examine_chunk(self, &rows, finding, err));
    CN_TRY(merge_evidence(self, finding, err));
    const cn_csv_layout *layout = &self->layout;
    if (head->is_last || !cn_text_columns_need_more(self->options, layout->dialect.delimiter, layout->columns, count))
        return CENOTE_OK;
    return cn_chunker_survey(chunker, &(cn_survey){count * sizeof *finding, examine_chunk, merge_evidence, NULL, self},
                             err);
}

static void csv_clear(cn_syntax *syntax) {
    csv_syntax *self = (csv_syntax *)syntax;
    for (size_t i = 0; i < self->layout.column_count; i++) cn_json_binding_clear(&self->bindings[i]);
}

static cenote_status settle_columns(csv_syntax *self, cn_arena *arena, cenote_error *err) {
    const cn_text_read_options *options = self->options;
    cn_csv_layout *layout = &self->layout;
    char delimiter = layout->dialect.delimiter;
    for (size_t i = 0; i < layout->column_count; i++) {
        cn_text_column *column = &layout->columns[i];
        if (!column->type && (column->evidence.seen & CN_SEEN_SHORT_YEAR))
            cn_log(self->context, CENOTE_LOG_WARNING,
                   "%s: column %s is kept as text; if it holds dates, pass --date-format, such as %%d/%%m/%%y",
                   self->name, column->name);
        cn_json_shape own = {.scalars = column->evidence};
        CN_TRY(cn_evidence_pool_share(options->pool, &own, delimiter, arena, column, err));
    }
    CN_TRY(cn_text_columns_settle(options, delimiter, layout->columns, layout->column_count, arena, &self->syntax.type,
                                  err));
    for (size_t i = 0; i < layout->column_count; i++) {
        CN_TRY(cn_json_binding_init(layout->columns[i].type, options, &self->bindings[i], err));
        self->empty_quotes_are_blank |= cn_type_layout(layout->columns[i].type) != CN_LAYOUT_BYTES;
    }
    return CENOTE_OK;
}

cenote_status cn_csv_open(cn_chunker *chunker, const cn_text_chunk *head, const cn_text_read_options *options,
                          char usual_delimiter, cn_arena *arena, cn_syntax **out, cenote_error *err) {
    csv_syntax *self;
    CN_NEW(self, arena, 1, err);
    self->syntax = (cn_syntax){.parse = csv_parse, .skip = csv_skip, .clear = csv_clear};
    self->context = chunker->decoder.context;
    self->name = chunker->decoder.input->name;
    self->options = options;
    cn_csv_layout *layout = &self->layout;
    CN_TRY(cn_csv_layout_detect(&chunker->decoder, head, options, usual_delimiter, arena, layout, err));
    if (layout->column_count == 0) return cn_fail(err, CENOTE_INVALID, "the file has no columns");
    CN_NEW(self->bindings, arena, layout->column_count, err);
    *out = &self->syntax;
    chunker->start_bytes = layout->start_bytes;
    chunker->cut = cn_csv_cut;
    chunker->cut_state = &layout->dialect;
    CN_TRY(gather_evidence(self, chunker, head, err));
    return settle_columns(self, arena, err);
}
