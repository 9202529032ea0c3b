/* controls.c: see controls.h. */
#include "base/controls.h"

#include "base/utf8.h"

void cn_controls_escape(cn_bytes lines, cn_buffer *out) {
    while (lines.size) {
        uint32_t code_point;
        size_t size = cn_utf8_decode(lines, &code_point);
        if (size == 0)
            cn_buffer_printf(out, "\\x%02x", lines.data[size++]);
        else if (cn_controls_terminal(code_point) && code_point != '\n' && code_point != '\t')
            cn_buffer_printf(out, "\\u%04" PRIx32, code_point);
        else
            cn_buffer_append(out, lines.data, size);
        lines = (cn_bytes){lines.data + size, lines.size - size};
    }
}
