/* csv_layout.c: tries each delimiter on a sample of rows, then looks for the header. See csv_layout.h. */
#include "format/text/csv_layout.h"

#include "column/value_text.h"

#define SAMPLE_ROWS 128
#define TITLE_MAX_ROWS 24

typedef struct {
    size_t start, end; /* in the head; `end` is where the next row starts */
    cn_bytes *cells;
    size_t count, filled, reach; /* cells; those that are not blank; and how far those go */
    bool spaced;                 /* a space follows each delimiter */
    bool misquoted;
} sample_row;

typedef struct {
    cn_csv_dialect dialect;
    sample_row rows[SAMPLE_ROWS];
    size_t row_count;
    cn_arena arena;
} sample;

static void sample_clear(sample *self) { cn_arena_clear(&self->arena); }

static cenote_status fill_row(sample *self, cn_bytes text, const uint32_t *bounds, sample_row *row, cenote_error *err) {
    CN_AUTO(cn_buffer) scratch = {0};
    CN_NEW(row->cells, &self->arena, row->count, err);
    row->spaced = row->count > 1;
    for (size_t i = 0; i < row->count; i++) {
        cn_bytes cell = cn_csv_raw_cell(text, bounds, i);
        if (i > 0 && (cell.size == 0 ? i == 1 || i + 1 < row->count : cell.data[0] != ' ')) row->spaced = false;
        bool quoted;
        row->misquoted |= cn_csv_unquote(&self->dialect, &cell, &quoted, &scratch, NULL) != CENOTE_OK;
        CN_TRY(cn_buffer_check(&scratch, err));
        if (cell.data == scratch.data) CN_SET(cell.data, cn_arena_copy(&self->arena, cell.data, cell.size), err);
        row->cells[i] = cell;
        if (cn_trim(cell).size == 0) continue;
        row->filled++;
        row->reach = i + 1;
    }
    return CENOTE_OK;
}

static cenote_status take_sample(const cn_text_chunk *head, size_t start, cn_csv_dialect dialect, sample *out,
                                 cenote_error *err) {
    sample_clear(out);
    *out = (sample){.dialect = dialect};
    CN_AUTO_FREE uint32_t *bounds = malloc((CN_MAX_TEXT_COLUMNS + 1) * sizeof *bounds);
    if (!bounds) return cn_no_memory(err);
    cn_csv_scanner scanner = cn_csv_scanner_at(dialect, head->text, start);
    while (out->row_count < SAMPLE_ROWS) {
        size_t count = cn_csv_next_row(&scanner, bounds, CN_MAX_TEXT_COLUMNS);
        if (count == 0 || (scanner.row_start >= head->text.size && !head->is_last)) break;
        if (count > CN_MAX_TEXT_COLUMNS)
            return cn_fail(err, CENOTE_UNSUPPORTED, "line %" PRIu64 " has more than %d cells",
                           cn_chunk_line_at(head, bounds[0]), CN_MAX_TEXT_COLUMNS);
        sample_row *row = &out->rows[out->row_count++];
        *row = (sample_row){.start = bounds[0], .end = scanner.row_start, .count = count};
        CN_TRY(fill_row(out, head->text, bounds, row, err));
    }
    return CENOTE_OK;
}

/* The first row from `start` on that has a value, or row_count. */
static size_t next_filled(const sample *self, size_t start) {
    while (start < self->row_count && self->rows[start].filled == 0) start++;
    return start;
}

static size_t count_known_names(const cn_text_read_options *options, const sample_row *row) {
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++) known += cn_text_column_given(options, row->cells[i]).name != NULL;
    return known;
}

static uint32_t kind_of(cn_bytes cell) {
    cn_evidence evidence = {0};
    cn_evidence_add_cell(&evidence, cell, NULL);
    return evidence.seen & (CN_SEEN_NUMBER | CN_SEEN_DATE | CN_SEEN_BOOLEAN | CN_SEEN_TIME);
}

static size_t count_values(const sample_row *row) {
    size_t values = 0;
    for (size_t i = 0; i < row->count; i++) values += kind_of(row->cells[i]) != 0;
    return values;
}

/* How well a delimiter explains the sample, 0 if it splits nothing. What counts most is how many rows it cuts into
 * the same number of cells; then that a header has no numbers, as "a;b" over "1,5;2,5" shows; then the cells. */
static uint64_t score(const sample *self) {
    uint64_t best = 0;
    for (size_t i = 0; i < CN_MIN(self->row_count, TITLE_MAX_ROWS); i++) {
        const sample_row *row = &self->rows[i];
        if (row->count < 2 || row->filled == 0 || row->misquoted) continue;
        uint64_t alike = 0;
        for (size_t j = i; j < self->row_count; j++) {
            const sample_row *other = &self->rows[j];
            alike += other->filled && !other->misquoted && other->count >= row->reach && other->reach <= row->count &&
                     other->count > 1;
        }
        best = CN_MAX(best, alike << 33 | (uint64_t)(count_values(row) == 0) << 32 | row->count);
    }
    return best;
}

static cenote_status sample_with(const cn_text_chunk *head, size_t start, cn_csv_dialect dialect, sample *out,
                                 cenote_error *err) {
    CN_TRY(take_sample(head, start, dialect, out, err));
    size_t first = next_filled(out, 0), second = next_filled(out, first + 1);
    dialect.padded = first < out->row_count && out->rows[first].spaced && dialect.delimiter != ' ' &&
                     (second >= out->row_count || out->rows[second].spaced);
    return dialect.padded ? take_sample(head, start, dialect, out, err) : CENOTE_OK;
}

/* Another delimiter displaces the usual one only if it splits the first line, or explains most of the rows. */
static cenote_status choose_delimiter(const cn_text_chunk *head, size_t start, cn_csv_dialect *dialect, sample *trial,
                                      cenote_error *err) {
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
        if (i > 0 && trial->rows[next_filled(trial, 0)].count == 1 && (points >> 33 < 2 || (points >> 33) * 2 < rows))
            continue;
        best = points;
        dialect->delimiter = tried.delimiter;
    }
    return CENOTE_OK;
}

/* Without names to go by, a title is a row with few cells over one that is full of words, which is set off by an
 * empty row or has values under it. */
static size_t find_header_by_shape(const sample *self, size_t first) {
    size_t most = 0;
    for (size_t i = first; i < self->row_count; i++) most = CN_MAX(most, self->rows[i].filled);
    for (size_t i = first; i < CN_MIN(self->row_count, first + TITLE_MAX_ROWS); i++) {
        const sample_row *row = &self->rows[i];
        size_t below = next_filled(self, i + 1);
        bool names_all = row->filled == most || (row->filled + 1 == most && row->reach == most);
        if (row->filled == 0 || !names_all) continue;
        if (i == first || count_values(row) > 0) break;
        bool set_off = self->rows[i - 1].filled == 0, one_short = self->rows[first].filled + 1 == most && most > 2;
        if (set_off || (!one_short && below < self->row_count && count_values(&self->rows[below]) > 0)) return i;
        break;
    }
    return first;
}

static size_t find_header(const cn_text_read_options *options, const sample *self, size_t first) {
    size_t best = first, best_known = count_known_names(options, &self->rows[first]);
    if (best_known * 2 > self->rows[first].filled && best_known > 1) return first;
    for (size_t i = first + 1; i < CN_MIN(self->row_count, first + TITLE_MAX_ROWS); i++) {
        size_t known = count_known_names(options, &self->rows[i]);
        if (known <= best_known || known * 2 <= self->rows[i].filled || (known == 1 && self->rows[i].count > 1))
            continue;
        best = i;
        best_known = known;
    }
    return best_known ? best : find_header_by_shape(self, first);
}

static bool is_year(cn_bytes cell) {
    int64_t year;
    return cn_text_to_int(cn_trim(cell), &year) && year >= 1800 && year <= 2200;
}

/* Years are common as column names. Other values are not, where the row below has the same kinds in the same places. */
static bool looks_like_values(const sample_row *row, const sample_row *below) {
    bool any = false;
    for (size_t i = 0; i < row->count; i++) {
        uint32_t kind = kind_of(row->cells[i]), kind_below = below && i < below->count ? kind_of(below->cells[i]) : 0;
        if (kind_below && !kind && cn_trim(row->cells[i]).size && !cn_is_null_word(row->cells[i])) return false;
        any |= kind && !is_year(row->cells[i]) && (!below || kind == kind_below);
    }
    return any;
}

/* Trailing separators add empty cells, to the header, to the rows, or to both. */
static void measure(const sample *self, const sample_row *header, size_t first_data, cn_csv_layout *out) {
    size_t reach = header->reach, data_count = 0;
    bool regular = true;
    for (size_t i = next_filled(self, first_data); i < self->row_count; i = next_filled(self, i + 1)) {
        reach = CN_MAX(reach, self->rows[i].reach);
        regular &= !data_count || self->rows[i].count == data_count;
        data_count = self->rows[i].count;
    }
    out->column_count = CN_MIN(reach, header->count);
    bool own_width = regular && data_count >= reach && reach <= header->count && data_count <= header->count + 1;
    out->width = own_width ? data_count : header->count;
}

static cenote_status name_column(const cn_text_read_options *options, cn_bytes cell, size_t index, cn_arena *arena,
                                 cn_text_column *out, cenote_error *err) {
    if (cell.size && memchr(cell.data, 0, cell.size))
        return cn_fail(err, CENOTE_INVALID, "the header holds a zero byte: this is not text, or it needs --encoding");
    cn_bytes name = cn_trim(cell);
    CN_SET(out->name,
           name.size ? cn_arena_copy(arena, name.data, name.size) : cn_arena_printf(arena, "column%zu", index + 1),
           err);
    cn_field given = cn_text_column_given(options, name.size ? cell : cn_bytes_of(out->name));
    if (given.name) *out = (cn_text_column){.name = given.name, .type = given.type};
    return CENOTE_OK;
}

/* Without a header, the columns are those that the caller gave, in order, if their number is right. */
static cenote_status lay_out_without_header(const cn_text_read_options *options, size_t count, cn_arena *arena,
                                            cn_csv_layout *out, cenote_error *err) {
    const cn_type *named = options->types && options->types->field_count == count ? options->types : options->schema;
    if (count == 0 && named) count = named->field_count;
    out->column_count = out->width = count;
    if (named && named->field_count != count) named = NULL;
    CN_NEW(out->columns, arena, count, err);
    for (size_t i = 0; i < count; i++)
        CN_TRY(name_column(options, cn_bytes_of(named ? named->fields[i].name : ""), i, arena, &out->columns[i], err));
    return CENOTE_OK;
}

static cenote_status lay_out_with_header(const cn_text_chunk *head, const cn_text_read_options *options,
                                         const sample *self, size_t index, cn_arena *arena, cn_csv_layout *out,
                                         cenote_error *err) {
    const sample_row *header = &self->rows[index];
    size_t below = next_filled(self, index + 1);
    uint64_t line = cn_chunk_line_at(head, header->start);
    CN_TRY(cn_chunk_check_encoding(
        &(cn_text_chunk){.text = {head->text.data + header->start, header->end - header->start}, .line = line}, err));
    if (header->misquoted)
        return cn_fail(err, CENOTE_INVALID, "the header at line %" PRIu64 " has a quote that is misplaced or left open",
                       line);
    if (options->header == CN_HEADER_DETECT && count_known_names(options, header) == 0 &&
        looks_like_values(header, below < self->row_count ? &self->rows[below] : NULL))
        return cn_fail(err, CENOTE_INVALID,
                       "line %" PRIu64 " looks like values and not like column names: pass --no-header, or --header",
                       line);
    out->start_bytes = header->end;
    measure(self, header, index + 1, out);
    CN_NEW(out->columns, arena, out->column_count, err);
    for (size_t i = 0; i < out->column_count; i++)
        CN_TRY(name_column(options, header->cells[i], i, arena, &out->columns[i], err));
    return CENOTE_OK;
}

static size_t after_line(cn_bytes text, size_t at) {
    while (at < text.size && text.data[at] != '\n' && text.data[at] != '\r') at++;
    return at < text.size ? cn_after_line_end(text, at) : at;
}

/* Excel's first line "sep=;" names the delimiter. Returns it, or 0. */
static char take_separator_line(cn_bytes text, size_t *start) {
    size_t end = after_line(text, *start), at = *start + (*start < end && text.data[*start] == '"');
    if (end - at < strlen("sep=;") || end - at > strlen("sep=;\"\r\n")) return 0;
    uint8_t delimiter = text.data[at + 4];
    if (!cn_equal_ignoring_case((cn_bytes){text.data + at, 4}, "sep=") || delimiter > 0x7f ||
        strchr("\r\n\"", delimiter))
        return 0;
    *start = end;
    return (char)delimiter;
}

cenote_status cn_csv_layout_detect(const cn_decoder *source, const cn_text_chunk *head,
                                   const cn_text_read_options *options, char usual_delimiter, cn_arena *arena,
                                   cn_csv_layout *out, cenote_error *err) {
    size_t start = 0;
    for (int64_t i = 0; i < options->skip_lines && start < head->text.size; i++) start = after_line(head->text, start);
    char announced = take_separator_line(head->text, &start);
    cn_csv_dialect dialect = {.delimiter = usual_delimiter, .quote = options->quote, .simd = source->context->simd};
    if (announced) dialect.delimiter = announced;
    if (options->delimiter) dialect.delimiter = options->delimiter;
    CN_AUTO(sample) rows = {0};
    if (!announced && !options->delimiter) CN_TRY(choose_delimiter(head, start, &dialect, &rows, err));
    CN_TRY(sample_with(head, start, dialect, &rows, err));
    *out = (cn_csv_layout){.dialect = rows.dialect, .start_bytes = start};

    size_t first = next_filled(&rows, 0);
    bool has_rows = first < rows.row_count;
    if (!has_rows && !head->is_last)
        return cn_fail(err, CENOTE_INVALID, "no row ends in the first %zu KiB: is a quote left open?",
                       head->text.size >> 10);
    if (options->header == CN_HEADER_ABSENT && (has_rows || options->schema || options->types))
        return lay_out_without_header(options, has_rows ? rows.rows[first].count : 0, arena, out, err);
    if (!has_rows) return cn_fail(err, CENOTE_INVALID, "the file is empty: it has not even a header");
    size_t header = options->skip_lines < 0 ? find_header(options, &rows, first) : first;
    if (header != first)
        cn_log(source->context, CENOTE_LOG_WARNING,
               "%s: line %" PRIu64
               " is taken for the header, and the lines above it are skipped; --skip-lines overrides that",
               source->input->name, cn_chunk_line_at(head, rows.rows[header].start));
    return lay_out_with_header(head, options, &rows, header, arena, out, err);
}
