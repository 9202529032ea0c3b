/* lines.c: writes each cell in place, and quotes it afterwards if it turns out to need that. See lines.h. */
#include "format/text/lines.h"

#include "format/text/render.h"
#include "format/text/words.h"

static bool is_json(const cn_lines *lines) {
    return lines->format == CN_TEXT_JSON || lines->format == CN_TEXT_JSON_LINES;
}

cenote_status cn_lines_init(const cn_type *type, cn_text_format format, cn_text_write_options options, cn_arena *arena,
                            cn_lines *out, cenote_error *err) {
    *out = (cn_lines){.type = type, .format = format, .options = options};
    CN_NEW(out->prefixes, arena, type->field_count, err);
    for (size_t i = 0; is_json(out) && i < type->field_count; i++) {
        CN_AUTO(cn_buffer) prefix = {0};
        if (i) cn_buffer_append_byte(&prefix, ',');
        cn_render_json_name(type->fields[i].name, &prefix);
        CN_TRY(cn_buffer_check(&prefix, err));
        CN_SET(out->prefixes[i].data, cn_arena_copy(arena, prefix.data, prefix.size), err);
        out->prefixes[i].size = prefix.size;
    }
    return CENOTE_OK;
}

/* Puts quotes around the end of the buffer, from `start` on, and doubles those inside. */
static void quote_from(size_t start, cn_buffer *out) {
    size_t extra = 2;
    for (size_t i = start; i < out->size; i++) extra += out->data[i] == '"';
    if (!cn_buffer_reserve(out, extra)) return;
    uint8_t *from = out->data + out->size, *to = from + extra;
    out->size += extra;
    *--to = '"';
    while (to > from + 1) {
        *--to = *--from;
        if (*from == '"') *--to = '"';
    }
    memmove(out->data + start + 1, out->data + start, (size_t)(from - out->data) - start);
    out->data[start] = '"';
}

/* Spaces at either end are quoted too, since readers may trim them. */
static inline void finish_cell(const cn_text_write_options *options, cn_bytes null_text, size_t start, cn_buffer *out) {
    if (out->size == start) {
        cn_buffer_append(out, "\"\"", 2);
        return;
    }
    cn_bytes cell = {out->data + start, out->size - start};
    if (cn_find_special(cell, 0, (uint8_t)options->delimiter) < cell.size || cell.data[0] == ' ' ||
        cell.data[cell.size - 1] == ' ' || cn_bytes_equal(cell, null_text))
        quote_from(start, out);
}

static void append_text(const cn_text_write_options *options, cn_bytes text, cn_buffer *out) {
    if (options->escape_formulas && text.size && text.data[0] && strchr("=+-@\t\r", text.data[0]))
        cn_buffer_append_byte(out, '\'');
    cn_buffer_append(out, text.data, text.size);
}

/* A lone cell is also quoted if a reader might take a character in it for the delimiter. */
static void finish_lone_cell(const cn_text_write_options *options, cn_bytes null_text, size_t start, cn_buffer *out) {
    for (size_t i = start; i < out->size; i++) {
        if (out->data[i] != ',' && out->data[i] != ';' && out->data[i] != '|') continue;
        quote_from(start, out);
        return;
    }
    finish_cell(options, null_text, start, out);
}

void cn_lines_begin(const cn_lines *lines, cn_buffer *out) {
    if (lines->format == CN_TEXT_JSON) cn_buffer_append_byte(out, '[');
    if (is_json(lines) || !lines->options.header) return;
    for (size_t i = 0; i < lines->type->field_count; i++) {
        if (i) cn_buffer_append_byte(out, (uint8_t)lines->options.delimiter);
        size_t start = out->size;
        append_text(&lines->options, cn_bytes_of(lines->type->fields[i].name), out);
        finish_lone_cell(&lines->options, cn_bytes_of(""), start, out);
    }
    cn_buffer_append_byte(out, '\n');
}

void cn_lines_end(const cn_lines *lines, cn_buffer *out) {
    if (lines->format == CN_TEXT_JSON) cn_buffer_append_text(out, "\n]\n");
}

static void append_csv_row(const cn_lines *lines, cn_bytes null_text, const cn_batch *batch, size_t row,
                           cn_buffer *out) {
    const cn_text_write_options *options = &lines->options;
    for (size_t i = 0; i < batch->child_count; i++) {
        const cn_type *type = lines->type->fields[i].type;
        const cn_column *column = &batch->children[i];
        if (i) cn_buffer_append_byte(out, (uint8_t)options->delimiter);
        if (cn_column_is_null(column, row)) {
            cn_buffer_append(out, null_text.data, null_text.size);
            continue;
        }
        size_t start = out->size;
        if (cn_type_is_string(type))
            append_text(options, cn_column_bytes_at(column, row), out);
        else
            cn_render_plain(type, column, row, out);
        if (batch->child_count == 1)
            finish_lone_cell(options, null_text, start, out);
        else if (column->layout != CN_LAYOUT_FIXED || null_text.size ||
                 (options->delimiter != ',' && options->delimiter != '\t'))
            finish_cell(options, null_text, start, out);
    }
    cn_buffer_append_byte(out, '\n');
}

static void append_json_row(const cn_lines *lines, const cn_batch *batch, size_t row, bool is_first, cn_buffer *out) {
    if (lines->format == CN_TEXT_JSON) cn_buffer_append_text(out, is_first ? "\n" : ",\n");
    cn_buffer_append_byte(out, '{');
    for (size_t i = 0; i < batch->child_count; i++) {
        cn_buffer_append(out, lines->prefixes[i].data, lines->prefixes[i].size);
        cn_render_json(lines->type->fields[i].type, &batch->children[i], row, out);
    }
    cn_buffer_append_byte(out, '}');
    if (lines->format == CN_TEXT_JSON_LINES) cn_buffer_append_byte(out, '\n');
}

void cn_lines_append(const cn_lines *lines, const cn_batch *batch, size_t start, size_t end, bool is_first,
                     cn_buffer *out) {
    cn_bytes null_text = cn_bytes_of(lines->options.null_text);
    for (size_t row = start; row < end && !out->failed; row++) {
        if (is_json(lines))
            append_json_row(lines, batch, row, is_first && row == start, out);
        else
            append_csv_row(lines, null_text, batch, row, out);
    }
}
