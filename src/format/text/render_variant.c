/* render_variant.c: a VARIANT as the JSON that it stands for. Types that JSON lacks are strings, as in a column. */
#include "base/utf8.h"
#include "column/value_text.h"
#include "column/variant.h"
#include "format/text/render.h"

#include <math.h>

#define MAX_DEPTH 1000

typedef struct {
    cn_variant_list keys;
    size_t values_left; /* each has a byte of its own, so more means that items share bytes */
    cn_buffer *out;
} renderer;

static void render_uuid(cn_bytes bytes, cn_buffer *out) {
    for (size_t i = 0; i < bytes.size; i++)
        cn_buffer_printf(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes.data[i]);
}

static bool render_scalar(cn_bytes bytes, cn_buffer *out) {
    cn_type type;
    cn_value value;
    if (!cn_variant_scalar(bytes, &type, &value)) return false;
    if (value.is_null) {
        cn_buffer_append_text(out, "null");
    } else if (cn_type_is_string(&type)) {
        cn_render_json_string(value.bytes, out);
    } else {
        bool bare = cn_type_is_float(&type) ? isfinite(value.real) : type.id <= CN_TYPE_DECIMAL;
        if (!bare) cn_buffer_append_byte(out, '"');
        if (type.id == CN_TYPE_BINARY)
            render_uuid(value.bytes, out);
        else
            cn_value_format(&type, &value, out);
        if (!bare) cn_buffer_append_byte(out, '"');
    }
    return true;
}

static bool render(renderer *self, cn_bytes value, unsigned depth) {
    if (!self->values_left-- || depth > MAX_DEPTH) return false;
    if (cn_variant_kind_of(value) < CN_VARIANT_OBJECT) return render_scalar(value, self->out);
    cn_variant_list list;
    if (!cn_variant_open(value, &list)) return false;
    cn_buffer_append_byte(self->out, list.id_width ? '{' : '[');
    for (size_t i = 0, id; i < list.count; i++) {
        cn_bytes key, item;
        if (!cn_variant_item(&list, i, &id, &item)) return false;
        if (i) cn_buffer_append_byte(self->out, ',');
        if (list.id_width) {
            if (!cn_variant_key(&self->keys, id, &key) || cn_utf8_valid_size(key) < key.size) return false;
            cn_render_json_string(key, self->out);
            cn_buffer_append_byte(self->out, ':');
        }
        if (!render(self, item, depth + 1)) return false;
    }
    cn_buffer_append_byte(self->out, list.id_width ? '}' : ']');
    return true;
}

bool cn_render_variant(const cn_column *column, size_t row, cn_buffer *out) {
    cn_bytes value = cn_column_bytes_at(&column->children[0], row);
    renderer self = {.values_left = value.size, .out = out};
    size_t start = out->size;
    if (cn_variant_keys(cn_column_bytes_at(&column->children[1], row), &self.keys) && render(&self, value, 0))
        return true;
    out->size = start;
    return false;
}
