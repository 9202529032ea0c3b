/* lookup.c: finds columns by name, and helps with a mistyped one. */
#include "column/lookup.h"

#include "column/ascii.h"
#include "column/value_text.h"

#define LONGEST_COMPARED 64
#define LIST_BYTES 240

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(cn_bytes a, cn_bytes b) {
    if (a.size > LONGEST_COMPARED || b.size > LONGEST_COMPARED) return SIZE_MAX;
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b.size; j++) cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a.size; i++) {
        cost[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= b.size; j++) {
            int replaced = cost[i - 1][j - 1] + (cn_to_upper(a.data[i - 1]) != cn_to_upper(b.data[j - 1]));
            int skipped = CN_MIN(cost[i - 1][j], cost[i][j - 1]) + 1, best = CN_MIN(replaced, skipped);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = CN_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.size][b.size];
}

const char *cn_column_nearest(const cn_type *row, cn_bytes name) {
    const char *nearest = NULL;
    size_t too_far = (name.size + 1) / 3 + 1;
    for (size_t i = 0; i < row->field_count; i++) {
        size_t distance = edit_distance(name, cn_bytes_of(row->fields[i].name));
        if (distance >= too_far) continue;
        too_far = distance;
        nearest = row->fields[i].name;
    }
    return nearest;
}

cenote_status cn_column_lookup(const cn_type *row, const char *name, size_t *out, cenote_error *err) {
    ptrdiff_t index = cn_type_find_name(row, name);
    if (index >= 0) {
        *out = (size_t)index;
        return CENOTE_OK;
    }
    cn_excerpt shown = cn_text_excerpt(cn_bytes_of(name));
    const char *nearest = cn_column_nearest(row, cn_bytes_of(name));
    if (nearest)
        return cn_fail(err, CENOTE_INVALID, "there is no column '%s'; did you mean '%s'?", shown.text, nearest);
    CN_AUTO(cn_buffer) list = {0};
    size_t listed = 0;
    for (; listed < row->field_count && list.size < LIST_BYTES; listed++)
        cn_buffer_printf(&list, "%s%s", listed ? ", " : "",
                         cn_text_excerpt(cn_bytes_of(row->fields[listed].name)).text);
    if (listed < row->field_count) cn_buffer_printf(&list, " and %zu more", row->field_count - listed);
    return cn_fail(err, CENOTE_INVALID, "there is no column '%s'; the columns are: %s", shown.text,
                   cn_buffer_text(&list));
}
