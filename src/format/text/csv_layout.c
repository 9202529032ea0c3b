/* csv_layout.c: finds where the rows start, and names their columns. See csv_layout.h. */
#include "format/text/csv_layout.h"

#include "format/text/csv_header.h"

/* Trailing separators add empty cells, to the header, to the rows, or to both. */
static void measure(const cn_csv_sample *self, const cn_sample_row *header, size_t first_data, cn_csv_layout *out) {
    size_t reach = header->reach, data_count = 0;
    bool regular = true;
    for (size_t i = cn_sample_next_filled(self, first_data); i < self->row_count;
         i = cn_sample_next_filled(self, i + 1)) {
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

/* Whether the rows have these columns, and perhaps a trailing separator. */
static bool fits(const cn_type *columns, const cn_csv_sample *self, size_t count) {
    if (!columns) return false;
    bool trails = columns->field_count + 1 == count;
    for (size_t i = 0; trails && i < self->row_count; i++) trails = self->rows[i].reach < count;
    return columns->field_count == count || count == 0 || trails;
}

/* Without a header, the columns are those that the caller gave, in order, if their number is right. */
static cenote_status lay_out_without_header(const cn_text_read_options *options, const cn_csv_sample *self,
                                            size_t width, cn_arena *arena, cn_csv_layout *out, cenote_error *err) {
    const cn_type *named = fits(options->types, self, width) ? options->types : NULL;
    if (fits(options->schema, self, width)) named = options->schema;
    size_t count = out->column_count = named ? named->field_count : width;
    out->width = CN_MAX(width, count);
    CN_NEW(out->columns, arena, count, err);
    for (size_t i = 0; i < count; i++)
        CN_TRY(name_column(options, cn_bytes_of(named ? named->fields[i].name : ""), i, arena, &out->columns[i], err));
    return CENOTE_OK;
}

static cenote_status lay_out_with_header(const cn_text_chunk *head, const cn_text_read_options *options,
                                         const cn_csv_sample *self, size_t index, cn_arena *arena, cn_csv_layout *out,
                                         cenote_error *err) {
    const cn_sample_row *header = &self->rows[index];
    uint64_t line = cn_chunk_line_at(head, header->start);
    CN_TRY(cn_chunk_check_encoding(
        &(cn_text_chunk){.text = {head->text.data + header->start, header->end - header->start}, .line = line}, err));
    if (header->misquoted)
        return cn_fail(err, CENOTE_INVALID, "the header at line %" PRIu64 " has a quote that is misplaced or left open",
                       line);
    if (options->header == CN_HEADER_DETECT && cn_csv_looks_like_values(options, self, index))
        return cn_fail(err, CENOTE_INVALID,
                       "line %" PRIu64 " looks like values and not like column names: pass --no-header, or --header",
                       line);
    out->start_bytes = header->end;
    measure(self, header, index + 1, out);
    CN_NEW(out->columns, arena, out->column_count, err);
    CN_NEW(out->header, arena, out->column_count, err);
    for (size_t i = 0; i < out->column_count; i++) {
        cn_bytes cell = cn_trim(header->cells[i]);
        CN_TRY(name_column(options, header->cells[i], i, arena, &out->columns[i], err));
        CN_SET(out->header[i], cn_arena_copy(arena, cell.data, cell.size), err);
    }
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
    return delimiter == '\\' && text.data[at + 5] == 't' ? '\t' : (char)delimiter;
}

/* Moves `row` from the first that has a value to the header. */
static cenote_status pass_title(const cn_decoder *source, const cn_text_chunk *head,
                                const cn_text_read_options *options, const cn_csv_sample *self, size_t *row,
                                cenote_error *err) {
    cn_header_place place = cn_csv_find_header(options, self, *row);
    uint64_t line = cn_chunk_line_at(head, self->rows[place.header].start);
    if (place.rival && options->header == CN_HEADER_DETECT) {
        uint64_t rival_line = cn_chunk_line_at(head, self->rows[place.rival].start);
        return cn_fail(err, CENOTE_INVALID,
                       "line %" PRIu64 " may be the header, or a title above line %" PRIu64
                       ": pass --header, or --skip-lines %" PRIu64,
                       line, rival_line, rival_line - 1);
    }
    if (place.header != *row)
        cn_log(source->context, CENOTE_LOG_WARNING,
               "%s: line %" PRIu64
               " is taken for the header, and the lines above it are skipped; --skip-lines overrides that",
               source->input->name, line);
    *row = place.header;
    return CENOTE_OK;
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
    CN_AUTO(cn_csv_sample) rows = {0};
    CN_TRY(cn_csv_sample_take(head, start, dialect, !announced && !options->delimiter, &rows, err));
    *out = (cn_csv_layout){.dialect = rows.dialect, .start_bytes = start};

    size_t first = cn_sample_next_filled(&rows, 0);
    bool has_rows = first < rows.row_count;
    if (!has_rows && !head->is_last)
        return cn_fail(err, CENOTE_INVALID, "no row ends in the first %zu KiB: is a quote left open?",
                       head->text.size >> 10);
    if (options->header == CN_HEADER_ABSENT && (has_rows || options->schema || options->types))
        return lay_out_without_header(options, &rows, has_rows ? rows.rows[first].count : 0, arena, out, err);
    if (!has_rows) return cn_fail(err, CENOTE_INVALID, "the file is empty: it has not even a header");
    size_t header = first;
    if (options->skip_lines < 0) CN_TRY(pass_title(source, head, options, &rows, &header, err));
    return lay_out_with_header(head, options, &rows, header, arena, out, err);
}
