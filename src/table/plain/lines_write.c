/* lines_write.c: rows as the text of a format table. Stretches of rows are rendered and compressed on the pool.
 * I1. A value that would not read back as it is gets an error. Java writes it, and it changes or breaks its row. */
#include "table/plain/dialect.h"

#include "base/base64.h"
#include "base/pool.h"
#include "column/java_text.h"
#include "column/value_text.h"
#include "format/text/render.h"

#include <math.h>

#define STRETCH_ROWS 4096

typedef struct {
    cn_writer base;
    cenote_context *context;
    const cn_plain_dialect *dialect;
    cn_output output;
    cn_written written;
} lines_writer;

/* Some rows on their way out. */
typedef struct {
    const cn_plain_dialect *dialect;
    const cn_batch *batch;
    size_t start, end;
    bool with_header;
    cn_buffer text, cell;
} stretch;

/* The result may borrow `self->cell`, and is followed by padding. */
static cn_bytes spell(stretch *self, const cn_type *type, const cn_value *value) {
    if (cn_type_is_string(type)) return value->bytes;
    self->cell.size = 0;
    cn_buffer_reserve(&self->cell, 1);
    if (cn_type_layout(type) == CN_LAYOUT_BYTES)
        cn_base64_append(&self->cell, value->bytes);
    else
        cn_java_format(type, value, &self->cell);
    self->text.failed |= self->cell.failed;
    return self->cell.failed ? cn_bytes_of("0") : cn_buffer_bytes(&self->cell);
}

static cenote_status append_csv_cell(const cn_plain_dialect *dialect, cn_bytes cell, cn_buffer *out,
                                     cenote_error *err) {
    /* Quotes set a value apart from the text for null, and from a blank line, which is a row of nulls. */
    bool needs_escapes = false;
    bool needs_quotes =
        cn_bytes_equal(cell, dialect->null_text) || (dialect->quote && (!cell.size || cell.data[0] <= ' '));
    for (size_t i = 0; i < cell.size; i++) {
        char byte = (char)cell.data[i];
        needs_escapes |= byte && (byte == dialect->quote || byte == dialect->escape);
        needs_quotes |= byte == dialect->delimiter;
    }
    if (!needs_escapes && !needs_quotes) {
        cn_buffer_append(out, cell.data, cell.size);
        return CENOTE_OK;
    }
    if (!dialect->quote) return cn_fail(err, CENOTE_INVALID, "a value needs quotes, and csv.quote-character is empty");
    cn_buffer_append_byte(out, (uint8_t)dialect->quote);
    for (size_t i = 0; i < cell.size; i++) {
        char byte = (char)cell.data[i];
        if (byte && (byte == dialect->quote || byte == dialect->escape))
            cn_buffer_append_byte(out, (uint8_t)(dialect->escape ? dialect->escape : byte));
        cn_buffer_append_byte(out, cell.data[i]);
    }
    cn_buffer_append_byte(out, (uint8_t)dialect->quote);
    return CENOTE_OK;
}

/* Row SIZE_MAX is the header. */
static cenote_status append_csv(stretch *self, size_t row, cenote_error *err) {
    const cn_plain_dialect *dialect = self->dialect;
    for (size_t i = 0; i < dialect->columns.count; i++) {
        const cn_field *field = &dialect->columns.type->fields[i];
        if (i > 0) cn_buffer_append_byte(&self->text, (uint8_t)dialect->delimiter);
        if (row != SIZE_MAX && cn_column_is_null(&self->batch->children[i], row)) {
            cn_buffer_append(&self->text, dialect->null_text.data, dialect->null_text.size);
            continue;
        }
        cn_value value = row == SIZE_MAX ? CN_NULL_VALUE : cn_value_at(field->type, &self->batch->children[i], row);
        cn_bytes cell = value.is_null ? cn_bytes_of(field->name) : spell(self, field->type, &value);
        CN_TRY(cn_context(append_csv_cell(dialect, cell, &self->text, err), err, "column %s", field->name));
    }
    return CENOTE_OK;
}

static void append_json_scalar(stretch *self, const cn_type *type, cn_value value, bool as_key) {
    bool is_bare =
        type->id == CN_TYPE_BOOLEAN || cn_type_is_integer(type) || (cn_type_is_float(type) && isfinite(value.real));
    cn_bytes text = spell(self, type, &value);
    if (is_bare && !as_key)
        cn_buffer_append(&self->text, text.data, text.size);
    else if (!self->text.failed)
        cn_render_json_string(text, &self->text);
}

static cenote_status append_json(stretch *self, const cn_type *type, const cn_column *column, size_t row,
                                 cenote_error *err);

static cenote_status append_json_entry(stretch *self, const cn_type *entry, const cn_column *entries, size_t row,
                                       cenote_error *err) {
    const cn_type *key_type = entry->fields[0].type;
    if (cn_type_is_nested(key_type) || cn_column_is_null(&entries->children[0], row))
        return cn_fail(err, CENOTE_INVALID, "JSON cannot hold a map's key that is null or nested");
    append_json_scalar(self, key_type, cn_value_at(key_type, &entries->children[0], row), true);
    cn_buffer_append_byte(&self->text, ':');
    return append_json(self, entry->fields[1].type, &entries->children[1], row, err);
}

static cenote_status append_json(stretch *self, const cn_type *type, const cn_column *column, size_t row,
                                 cenote_error *err) {
    cn_buffer *out = &self->text;
    if (cn_column_is_null(column, row)) {
        cn_buffer_append_text(out, "null");
    } else if (!cn_type_is_nested(type)) {
        append_json_scalar(self, type, cn_value_at(type, column, row), false);
    } else if (type->id == CN_TYPE_ROW) {
        cn_buffer_append_byte(out, '{');
        for (size_t i = 0; i < type->field_count; i++) {
            if (i > 0) cn_buffer_append_byte(out, ',');
            cn_render_json_name(type->fields[i].name, out);
            CN_TRY(append_json(self, type->fields[i].type, &column->children[i], row, err));
        }
        cn_buffer_append_byte(out, '}');
    } else {
        bool is_map = cn_type_is_map(type);
        cn_buffer_append_byte(out, is_map ? '{' : '[');
        for (int32_t at = column->offsets[row]; at < column->offsets[row + 1]; at++) {
            if (at > column->offsets[row]) cn_buffer_append_byte(out, ',');
            CN_TRY((is_map ? append_json_entry : append_json)(self, type->fields->type, column->children, (size_t)at,
                                                              err));
        }
        cn_buffer_append_byte(out, is_map ? '}' : ']');
    }
    return CENOTE_OK;
}

static cenote_status append_text(stretch *self, size_t row, cenote_error *err) {
    if (cn_column_is_null(self->batch->children, row))
        return cn_fail(err, CENOTE_INVALID, "a text file cannot hold a null");
    cn_bytes line = cn_column_bytes_at(self->batch->children, row);
    cn_buffer_append(&self->text, line.data, line.size);
    return CENOTE_OK;
}

static cenote_status append_line(stretch *self, size_t row, cenote_error *err) {
    const cn_plain_dialect *dialect = self->dialect;
    size_t start = self->text.size;
    CN_TRY(dialect->kind == CN_LINES_CSV    ? append_csv(self, row, err)
           : dialect->kind == CN_LINES_JSON ? append_json(self, dialect->columns.type, self->batch, row, err)
                                            : append_text(self, row, err));
    size_t size = self->text.size - start;
    cn_buffer_append(&self->text, dialect->line_end.data, dialect->line_end.size);
    CN_TRY(cn_buffer_check(&self->text, err));
    const uint8_t *line = self->text.data + start;
    bool ends_early =
        memmem(line, self->text.size - start, dialect->line_end.data, dialect->line_end.size) != line + size;
    if (!ends_early && !(cn_bytes_equal(dialect->line_end, cn_bytes_of("\n")) && memchr(line, '\r', size)))
        return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "a value holds a line's end, which this table's files cannot: '%s'",
                   cn_text_excerpt((cn_bytes){line, size}).text);
}

/* Gzip members and zstd frames may follow one another in a file. */
static cenote_status compress(stretch *self, cenote_error *err) {
    CN_AUTO(cn_coder) coder = {0};
    cn_buffer packed = CN_MOVE(self->cell);
    self->cell = self->text;
    self->text = packed;
    self->text.size = 0;
    uint8_t *room;
    CN_SET(room, cn_buffer_reserve(&self->text, cn_compress_bound(self->dialect->codec, self->cell.size)), err);
    return cn_compress(&coder, self->dialect->codec, 0, cn_buffer_bytes(&self->cell), room, &self->text.size, err);
}

static cenote_status render(void *stretches, size_t index, cenote_error *err) {
    stretch *self = (stretch *)stretches + index;
    if (self->with_header) CN_TRY(append_line(self, SIZE_MAX, err));
    for (size_t row = self->start; row < self->end; row++) CN_TRY(append_line(self, row, err));
    return self->dialect->codec == CN_CODEC_NONE ? CENOTE_OK : compress(self, err);
}

static cenote_status lines_write(cn_writer *base, const cn_batch *batch, cenote_error *err) {
    lines_writer *self = (lines_writer *)base;
    size_t count = (batch->length + STRETCH_ROWS - 1) / STRETCH_ROWS;
    CN_AUTO_FREE stretch *stretches = NULL;
    CN_SET(stretches, calloc(count + 1, sizeof *stretches), err);
    for (size_t i = 0; i < count; i++)
        stretches[i] = (stretch){.dialect = self->dialect,
                                 .batch = batch,
                                 .start = i * STRETCH_ROWS,
                                 .end = CN_MIN((i + 1) * STRETCH_ROWS, batch->length)};
    stretches[0].with_header = self->dialect->has_header && self->written.row_count == 0;
    cenote_status status = cn_parallel_for(self->context, count, render, stretches, err);
    for (size_t i = 0; i < count; i++) {
        if (status == CENOTE_OK)
            status = self->output.write(self->output.state, cn_buffer_bytes(&stretches[i].text), err);
        self->written.size_bytes += stretches[i].text.size;
        cn_buffer_clear(&stretches[i].text);
        cn_buffer_clear(&stretches[i].cell);
    }
    self->written.row_count += (int64_t)batch->length;
    return status;
}

static cenote_status lines_flush(cn_writer *base, cenote_error *err) {
    (void)base, (void)err;
    return CENOTE_OK;
}

static uint64_t lines_size(const cn_writer *base) { return ((const lines_writer *)base)->written.size_bytes; }

static cenote_status lines_finish(cn_writer *base, cn_written *out, cenote_error *err) {
    (void)err;
    *out = ((lines_writer *)base)->written;
    return CENOTE_OK;
}

static void lines_close(cn_writer *base) { free(base); }

cenote_status cn_lines_writer_open(cenote_context *context, const cn_plain_dialect *dialect, cn_output output,
                                   cn_writer **out, cenote_error *err) {
    lines_writer *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (lines_writer){.base = {lines_write, lines_flush, lines_size, lines_finish, lines_close},
                           .context = context,
                           .dialect = dialect,
                           .output = output};
    *out = &self->base;
    return CENOTE_OK;
}
