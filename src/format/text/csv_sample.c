/* csv_sample.c: tries each delimiter on the first rows. */
#include "format/text/csv_sample.h"

#include "format/text/columns.h"

uint32_t cn_sample_kind_of(cn_bytes cell) {
    cn_evidence evidence = {0};
    cn_evidence_add_cell(&evidence, cell, NULL);
    return evidence.seen & (CN_SEEN_NUMBER | CN_SEEN_DATE | CN_SEEN_BOOLEAN | CN_SEEN_TIME);
}

size_t cn_sample_count_values(const cn_sample_row *row) {
    size_t values = 0;
    for (size_t i = 0; i < row->count; i++) values += cn_sample_kind_of(row->cells[i]) != 0;
    return values;
}

/* Prose has a space after its commas and semicolons. */
static size_t count_strays(cn_bytes cell) {
    size_t strays = 0;
    for (size_t i = 0; i < cell.size; i++) {
        uint8_t byte = cell.data[i];
        bool in_prose = i + 1 < cell.size && cell.data[i + 1] == ' ';
        strays += byte == '\t' || byte == '|' || ((byte == ',' || byte == ';') && !in_prose);
    }
    return strays && !cn_sample_kind_of(cell) ? strays : 0;
}

static cenote_status fill_row(cn_csv_sample *self, cn_bytes text, const uint32_t *bounds, cn_sample_row *row,
                              cenote_error *err) {
    CN_AUTO(cn_buffer) scratch = {0};
    CN_NEW(row->cells, &self->arena, row->count, err);
    row->spaced = true;
    for (size_t i = 0; i < row->count; i++) {
        cn_bytes cell = cn_csv_raw_cell(text, bounds, i);
        if (i > 0 && cell.size && cell.data[0] != ' ') row->spaced = false;
        bool quoted;
        row->misquoted |= cn_csv_unquote(&self->dialect, &cell, &quoted, &scratch, NULL) != CENOTE_OK;
        CN_TRY(cn_buffer_check(&scratch, err));
        if (cell.data == scratch.data) CN_SET(cell.data, cn_arena_copy(&self->arena, cell.data, cell.size), err);
        row->cells[i] = cell;
        if (!quoted) row->strays += count_strays(cell);
        if (cn_trim(cell).size == 0) continue;
        row->filled++;
        row->reach = i + 1;
    }
    row->spaced &= row->reach > 1;
    return CENOTE_OK;
}

static cenote_status take_sample(const cn_text_chunk *head, size_t start, cn_csv_dialect dialect, cn_csv_sample *out,
                                 cenote_error *err) {
    cn_csv_sample_clear(out);
    *out = (cn_csv_sample){.dialect = dialect};
    CN_AUTO_FREE uint32_t *bounds = malloc((CN_MAX_TEXT_COLUMNS + 1) * sizeof *bounds);
    if (!bounds) return cn_no_memory(err);
    cn_csv_scanner scanner = cn_csv_scanner_at(dialect, head->text, start);
    while (out->row_count < CN_SAMPLE_ROWS) {
        size_t count = cn_csv_next_row(&scanner, bounds, CN_MAX_TEXT_COLUMNS);
        if (count == 0 || (scanner.row_start >= head->text.size && !head->is_last)) break;
        if (count > CN_MAX_TEXT_COLUMNS)
            return cn_fail(err, CENOTE_UNSUPPORTED, "line %" PRIu64 " has more than %d cells",
                           cn_chunk_line_at(head, bounds[0]), CN_MAX_TEXT_COLUMNS);
        cn_sample_row *row = &out->rows[out->row_count++];
        *row = (cn_sample_row){.start = bounds[0], .end = scanner.row_start, .count = count};
        CN_TRY(fill_row(out, head->text, bounds, row, err));
    }
    return CENOTE_OK;
}

/* Cells are padded if they are in the first row that can show it, and in most others. */
static bool is_padded(const cn_csv_sample *self) {
    size_t spaced = 0, others = 0;
    for (size_t i = 0; i < self->row_count; i++) {
        const cn_sample_row *row = &self->rows[i];
        if (row->reach < 2) continue;
        if (!row->spaced && !spaced) return false;
        spaced += row->spaced;
        others += !row->spaced;
    }
    return spaced > others && self->dialect.delimiter != ' ';
}

static cenote_status sample_with(const cn_text_chunk *head, size_t start, cn_csv_dialect dialect, cn_csv_sample *out,
                                 cenote_error *err) {
    CN_TRY(take_sample(head, start, dialect, out, err));
    dialect.padded = is_padded(out);
    return dialect.padded ? take_sample(head, start, dialect, out, err) : CENOTE_OK;
}

enum { ALIKE_SHIFT = 56, WORDS_SHIFT = 55, STRAYS_SHIFT = 24 };

/* How well a delimiter explains the sample, 0 if it splits nothing. What counts most is how many rows it cuts into
 * the same number of cells; then that a header has no numbers, as "a;b" over "1,5;2,5" shows; then that it leaves few
 * other delimiters in the cells; then the cells. */
static uint64_t score(const cn_csv_sample *self) {
    uint64_t best = 0, strays = 0;
    for (size_t i = 0; i < self->row_count; i++) strays += self->rows[i].strays;
    for (size_t i = 0; i < CN_MIN(self->row_count, CN_TITLE_MAX_ROWS); i++) {
        const cn_sample_row *row = &self->rows[i];
        if (row->count < 2 || row->filled == 0 || row->misquoted) continue;
        uint64_t alike = 0;
        for (size_t j = i; j < self->row_count; j++) {
            const cn_sample_row *other = &self->rows[j];
            alike += other->filled && !other->misquoted && other->count >= row->reach && other->reach <= row->count &&
                     other->count > 1;
        }
        uint64_t points = alike << ALIKE_SHIFT | (uint64_t)(cn_sample_count_values(row) == 0) << WORDS_SHIFT;
        best = CN_MAX(best, points | (INT32_MAX - strays) << STRAYS_SHIFT | row->count);
    }
    return best;
}

/* Another delimiter displaces the usual one only if it splits the first line, or explains most of the rows. */
static cenote_status choose_delimiter(const cn_text_chunk *head, size_t start, cn_csv_dialect *dialect,
                                      cn_csv_sample *trial, cenote_error *err) {
    const char candidates[] = {dialect->delimiter, ',', '\t', ';', '|'};
    uint64_t best = 0;
    cn_csv_dialect tried = *dialect;
    for (size_t i = 0; i < CN_COUNT(candidates); i++) {
        tried.delimiter = candidates[i];
        if (i > 0 && tried.delimiter == candidates[0]) continue;
        CN_TRY(sample_with(head, start, tried, trial, err));
        uint64_t points = score(trial);
        if (points <= best) continue;
        size_t rows = 0;
        for (size_t j = 0; j < trial->row_count; j++) rows += trial->rows[j].filled > 0;
        uint64_t alike = points >> ALIKE_SHIFT;
        if (i > 0 && trial->rows[cn_sample_next_filled(trial, 0)].count == 1 && (alike < 2 || alike * 2 < rows))
            continue;
        best = points;
        dialect->delimiter = tried.delimiter;
    }
    return CENOTE_OK;
}

cenote_status cn_csv_sample_take(const cn_text_chunk *head, size_t start, cn_csv_dialect dialect, bool is_open,
                                 cn_csv_sample *out, cenote_error *err) {
    if (is_open) CN_TRY(choose_delimiter(head, start, &dialect, out, err));
    return sample_with(head, start, dialect, out, err);
}
