/* render.c: the row encoding of JSON Lines, which cells of CSV and of tables share. */
#include "format/text/render.h"

#include "column/value_text.h"
#include "format/text/words.h"

#include <math.h>

static void append_escaped(uint8_t byte, cn_buffer *out) {
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *special = memchr(specials, byte, sizeof specials - 1);
    if (special)
        cn_buffer_append(out, (char[]){'\\', letters[special - specials]}, 2);
    else if (byte < ' ')
        cn_buffer_printf(out, "\\u%04x", byte);
    else
        cn_buffer_append_byte(out, byte);
}

void cn_render_json_string(cn_bytes text, cn_buffer *out) {
    cn_buffer_append_byte(out, '"');
    for (size_t at = 0; at < text.size;) {
        size_t special = cn_find_special(text, at, '\\');
        cn_buffer_append(out, text.data + at, special - at);
        if (special < text.size) append_escaped(text.data[special], out);
        at = special + 1;
    }
    cn_buffer_append_byte(out, '"');
}

void cn_render_json_name(const char *name, cn_buffer *out) {
    cn_buffer_append_byte(out, '"');
    for (; *name; name++) append_escaped((uint8_t)*name, out);
    cn_buffer_append(out, "\":", 2);
}

static void render_struct(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    cn_buffer_append_byte(out, '{');
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) cn_buffer_append_byte(out, ',');
        cn_render_json_name(type->fields[i].name, out);
        cn_render_json(type->fields[i].type, &column->children[i], row, out);
    }
    cn_buffer_append_byte(out, '}');
}

static void render_entry(const cn_type *entry, const cn_column *entries, size_t row, bool in_object, cn_buffer *out) {
    if (!in_object) cn_buffer_append_byte(out, '[');
    cn_render_json(entry->fields[0].type, &entries->children[0], row, out);
    cn_buffer_append_byte(out, in_object ? ':' : ',');
    cn_render_json(entry->fields[1].type, &entries->children[1], row, out);
    if (!in_object) cn_buffer_append_byte(out, ']');
}

static void render_list(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    const cn_type *element = type->fields[0].type;
    const cn_column *elements = column->children;
    size_t start = (size_t)column->offsets[row], end = (size_t)column->offsets[row + 1];
    bool is_map = cn_type_is_map(type), is_object = is_map && cn_type_is_string(element->fields[0].type);
    for (size_t i = start; is_object && i < end; i++) is_object = !cn_column_is_null(&elements->children[0], i);
    cn_buffer_append_byte(out, is_object ? '{' : '[');
    for (size_t i = start; i < end; i++) {
        if (i > start) cn_buffer_append_byte(out, ',');
        if (is_map)
            render_entry(element, elements, i, is_object, out);
        else
            cn_render_json(element, elements, i, out);
    }
    cn_buffer_append_byte(out, is_object ? '}' : ']');
}

void cn_render_plain(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    if (cn_type_is_integer(type)) {
        char *end = (char *)cn_buffer_reserve(out, CN_SCALAR_TEXT_BYTES);
        if (end) out->size += cn_int_to_text(cn_column_int_at(column, row), end);
    } else if (column->layout == CN_LAYOUT_LIST) {
        render_list(type, column, row, out);
    } else if (column->layout == CN_LAYOUT_STRUCT) {
        if (type->id != CN_TYPE_VARIANT || !cn_render_variant(column, row, out)) render_struct(type, column, row, out);
    } else {
        cn_value value = cn_value_at(type, column, row);
        cn_value_format(type, &value, out);
    }
}

void cn_render_json(const cn_type *type, const cn_column *column, size_t row, cn_buffer *out) {
    if (cn_column_is_null(column, row)) {
        cn_buffer_append(out, "null", 4);
    } else if (cn_type_is_string(type)) {
        cn_render_json_string(cn_column_bytes_at(column, row), out);
    } else {
        bool bare = type->id <= CN_TYPE_BIGINT || cn_type_is_nested(type) ||
                    (cn_type_is_float(type) && isfinite(cn_value_at(type, column, row).real));
        if (!bare) cn_buffer_append_byte(out, '"');
        cn_render_plain(type, column, row, out);
        if (!bare) cn_buffer_append_byte(out, '"');
    }
}
