/* elements.c: each value is spelled as bytes that no other value has, and those are looked up. */
#include "merge/fold/elements.h"

#include "base/map.h"

void cn_element_spell(const cn_column *column, size_t row, cn_buffer *out) {
    bool is_null = cn_column_is_null(column, row);
    cn_buffer_append_byte(out, is_null);
    if (is_null) return;
    if (column->offsets) cn_buffer_append_varint(out, (uint64_t)(column->offsets[row + 1] - column->offsets[row]));
    switch (column->layout) {
    case CN_LAYOUT_FIXED:
        cn_buffer_append(out, (const uint8_t *)column->values + row * column->width, column->width);
        break;
    case CN_LAYOUT_BYTES:
        cn_buffer_append(out, cn_column_bytes_at(column, row).data, cn_column_bytes_at(column, row).size);
        break;
    case CN_LAYOUT_LIST:
        for (int32_t at = column->offsets[row]; at < column->offsets[row + 1]; at++)
            cn_element_spell(column->children, (size_t)at, out);
        break;
    case CN_LAYOUT_STRUCT:
        for (size_t i = 0; i < column->child_count; i++) cn_element_spell(&column->children[i], row, out);
        break;
    }
}

cenote_status cn_element_ids(const cn_column *column, cn_column_set fields, uint32_t *ids, cenote_error *err) {
    CN_AUTO(cn_map) numbers = {0};
    CN_AUTO(cn_buffer) spelling = {0};
    for (size_t row = 0; row < column->length; row++) {
        spelling.size = 0;
        if (!fields.count) cn_element_spell(column, row, &spelling);
        for (size_t i = 0; i < fields.count; i++)
            cn_element_spell(&column->children[fields.indexes[i]], row, &spelling);
        size_t number;
        CN_TRY(cn_buffer_check(&spelling, err));
        CN_TRY(cn_map_add(&numbers, cn_buffer_bytes(&spelling), &number, NULL, err));
        ids[row] = (uint32_t)number;
    }
    return CENOTE_OK;
}
