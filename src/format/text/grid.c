/* grid.c: measures, cuts and pads cells by the columns that they take on a terminal. See grid.h for the invariants. */
#include "format/text/grid.h"

#include "base/controls.h"
#include "base/utf8.h"
#include "format/text/render.h"

#include <utf8proc.h>

#define GAP "  "
#define ELLIPSIS "\xe2\x80\xa6"
#define RULE "\xe2\x94\x80"
#define MIN_CUT_WIDTH 12
/* One very long cell does not make every other line as long. */
#define MAX_PADDED_WIDTH 200

typedef struct {
    cn_buffer plain, shown;
    size_t width; /* of `shown` */
} cell;

static void cell_clear(cell *self) {
    cn_buffer_clear(&self->plain);
    cn_buffer_clear(&self->shown);
}

/* Appends the first character of the text, moves past it, and returns its width. */
static size_t show_character(cn_bytes *text, cn_buffer *out) {
    uint32_t code_point = text->data[0];
    size_t size = code_point < 0x80 ? 1 : cn_utf8_decode(*text, &code_point), before = out->size;
    bool escaped = size == 0 || cn_controls_terminal(code_point);
    if (size == 0) code_point = text->data[size++];
    if (!escaped)
        cn_buffer_append(out, text->data, size);
    else if (code_point == '\n' || code_point == '\r' || code_point == '\t')
        cn_buffer_append_text(out, code_point == '\n' ? "\\n" : code_point == '\r' ? "\\r" : "\\t");
    else if (code_point <= 0xff)
        cn_buffer_printf(out, "\\x%02" PRIx32, code_point);
    else
        cn_buffer_printf(out, "\\u%04" PRIx32, code_point);
    *text = (cn_bytes){text->data + size, text->size - size};
    if (escaped || code_point < 0x80) return out->size - before;
    return (size_t)utf8proc_charwidth((utf8proc_int32_t)code_point);
}

static void show(cell *self, cn_bytes text, size_t limit) {
    size_t kept_size = 0, kept_width = 0;
    self->shown.size = self->width = 0;
    while (text.size && self->width <= limit) {
        self->width += show_character(&text, &self->shown);
        if (self->width >= limit) continue;
        kept_size = self->shown.size;
        kept_width = self->width;
    }
    if (self->width <= limit) return;
    self->shown.size = kept_size;
    self->width = kept_width + 1;
    cn_buffer_append_text(&self->shown, ELLIPSIS);
}

static void show_value(const cn_grid *grid, const cn_batch *batch, size_t row, size_t index, size_t limit, cell *out) {
    const cn_type *type = grid->type->fields[index].type;
    const cn_column *column = &batch->children[index];
    if (cn_column_is_null(column, row)) {
        show(out, cn_bytes_of(grid->options.null_text), limit);
    } else if (cn_type_is_string(type)) {
        show(out, cn_column_bytes_at(column, row), limit);
    } else {
        out->plain.size = 0;
        cn_render_plain(type, column, row, &out->plain);
        show(out, cn_buffer_bytes(&out->plain), limit);
    }
}

static bool may_cut(const cn_grid *grid, size_t index) {
    return cn_type_layout(grid->type->fields[index].type) != CN_LAYOUT_FIXED;
}

static size_t line_width(const cn_grid *grid, size_t text_limit) {
    size_t width = 0;
    for (size_t i = 0; i < grid->type->field_count; i++)
        width += (i ? strlen(GAP) : 0) + (may_cut(grid, i) ? CN_MIN(grid->widths[i], text_limit) : grid->widths[i]);
    return width;
}

/* The widest columns of text give way first. */
static void fit(cn_grid *grid) {
    size_t available = grid->options.width, limit = MAX_PADDED_WIDTH;
    while (available && limit > MIN_CUT_WIDTH && line_width(grid, limit) > available) limit--;
    for (size_t i = 0; i < grid->type->field_count; i++) {
        grid->limits[i] = available && may_cut(grid, i) ? limit : SIZE_MAX;
        if (may_cut(grid, i)) grid->widths[i] = CN_MIN(grid->widths[i], limit);
    }
}

cenote_status cn_grid_measure(const cn_type *type, cn_text_write_options options, const cn_batch *batches,
                              size_t batch_count, size_t max_rows, cn_arena *arena, cn_grid *out, cenote_error *err) {
    *out = (cn_grid){.type = type, .options = options};
    CN_NEW(out->widths, arena, type->field_count, err);
    CN_NEW(out->limits, arena, type->field_count, err);
    CN_AUTO(cell) shown = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        show(&shown, cn_bytes_of(options.header ? type->fields[i].name : ""), MAX_PADDED_WIDTH);
        out->widths[i] = shown.width;
        for (size_t batch = 0, seen = 0; batch < batch_count; batch++) {
            for (size_t row = 0; row < batches[batch].length && seen < max_rows; row++, seen++) {
                show_value(out, &batches[batch], row, i, MAX_PADDED_WIDTH, &shown);
                out->widths[i] = CN_MAX(out->widths[i], shown.width);
            }
        }
    }
    fit(out);
    return shown.plain.failed || shown.shown.failed ? cn_no_memory(err) : CENOTE_OK;
}

static void repeat(const char *text, size_t count, cn_buffer *out) {
    for (size_t i = 0; i < count; i++) cn_buffer_append_text(out, text);
}

/* Spaces are owed until something follows them, so that no line ends in padding. */
static void place(const cn_grid *grid, size_t index, const cell *shown, size_t *owed, cn_buffer *out) {
    cn_type_id id = grid->type->fields[index].type->id;
    bool is_number = id >= CN_TYPE_TINYINT && id <= CN_TYPE_DECIMAL;
    size_t padding = grid->widths[index] - CN_MIN(shown->width, grid->widths[index]);
    *owed += is_number ? padding : 0;
    if (shown->shown.size) {
        repeat(" ", *owed, out);
        cn_buffer_append(out, shown->shown.data, shown->shown.size);
        *owed = 0;
    }
    *owed += (is_number ? 0 : padding) + strlen(GAP);
    out->failed |= shown->plain.failed || shown->shown.failed;
}

void cn_grid_begin(const cn_grid *grid, cn_buffer *out) {
    if (!grid->options.header) return;
    CN_AUTO(cell) shown = {0};
    for (size_t i = 0, owed = 0; i < grid->type->field_count; i++) {
        show(&shown, cn_bytes_of(grid->type->fields[i].name), grid->limits[i]);
        place(grid, i, &shown, &owed, out);
    }
    cn_buffer_append_byte(out, '\n');
    for (size_t i = 0; i < grid->type->field_count; i++) {
        if (i) cn_buffer_append_text(out, GAP);
        repeat(RULE, grid->widths[i], out);
    }
    cn_buffer_append_byte(out, '\n');
}

void cn_grid_append(const cn_grid *grid, const cn_batch *batch, size_t start, size_t end, cn_buffer *out) {
    CN_AUTO(cell) shown = {0};
    for (size_t row = start; row < end && !out->failed; row++) {
        for (size_t i = 0, owed = 0; i < grid->type->field_count; i++) {
            show_value(grid, batch, row, i, grid->limits[i], &shown);
            place(grid, i, &shown, &owed, out);
        }
        cn_buffer_append_byte(out, '\n');
    }
}
