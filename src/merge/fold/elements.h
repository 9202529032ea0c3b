/* elements.h: numbers the rows of a column of any type, so that equal values can be found by comparing integers. */
#ifndef CN_MERGE_FOLD_ELEMENTS_H
#define CN_MERGE_FOLD_ELEMENTS_H

#include "meta/row.h"

/* Appends bytes that no other value of the column's type has, nor starts with. */
void cn_element_spell(const cn_column *column, size_t row, cn_buffer *out);
/* Sets ids[row] to a number below the column's length, the same exactly for equal values. If `fields` has any, the
 * column is a struct and only those children count. */
CN_CHECKED cenote_status cn_element_ids(const cn_column *column, cn_column_set fields, uint32_t *ids,
                                        cenote_error *err);

#endif
