/* lookup.c: finds columns by name, and helps with a mistyped one. */
#include "column/lookup.h"

#include "base/nearest.h"
#include "column/value_text.h"

#define LIST_BYTES 240

const char *cn_column_nearest(const cn_type *row, cn_bytes name) {
    cn_nearest nearest = cn_nearest_to(name);
    for (size_t i = 0; i < row->field_count; i++) cn_nearest_offer(&nearest, row->fields[i].name);
    return nearest.best;
}

cenote_status cn_suggest_column(cenote_status status, const cn_type *row, const char *name, cenote_error *err) {
    return cn_suggest(status, cn_column_nearest(row, cn_bytes_of(name)), err);
}

cenote_status cn_column_lookup(const cn_type *row, const char *name, size_t *out, cenote_error *err) {
    ptrdiff_t index = cn_type_find_name(row, name);
    if (index >= 0) {
        *out = (size_t)index;
        return CENOTE_OK;
    }
    cn_excerpt shown = cn_text_excerpt(cn_bytes_of(name));
    const char *nearest = cn_column_nearest(row, cn_bytes_of(name));
    if (nearest) return cn_suggest(cn_fail(err, CENOTE_INVALID, "there is no column '%s'", shown.text), nearest, err);
    CN_AUTO(cn_buffer) list = {0};
    size_t listed = 0;
    for (; listed < row->field_count && list.size < LIST_BYTES; listed++)
        cn_buffer_printf(&list, "%s%s", listed ? ", " : "",
                         cn_text_excerpt(cn_bytes_of(row->fields[listed].name)).text);
    if (listed < row->field_count) cn_buffer_printf(&list, " and %zu more", row->field_count - listed);
    return cn_fail(err, CENOTE_INVALID, "there is no column '%s'; the columns are: %s", shown.text,
                   cn_buffer_text(&list));
}
