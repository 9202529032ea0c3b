/* columns.h: gives the columns of a text file their names, types and spellings, from what the caller said and what
 * the values showed. */
#ifndef CN_FORMAT_TEXT_COLUMNS_H
#define CN_FORMAT_TEXT_COLUMNS_H

#include "base/map.h"
#include "format/text/evidence.h"
#include "format/text/options.h"

#define CN_MAX_TEXT_COLUMNS 65536

typedef struct {
    const char *name;
    const cn_type *type; /* NULL while it is still to be inferred */
    cn_evidence evidence;
    cn_spelling spelling;
} cn_text_column;

/* The field of `row` (which may be NULL) with this name; else the only one that differs just in letter case and the
 * spaces around it; else NULL. */
const cn_field *cn_field_match(const cn_type *row, cn_bytes name);
/* What the options say about the column that the file calls `name`. The result's fields are NULL if nothing. */
cn_field cn_text_column_given(const cn_text_read_options *options, cn_bytes name);
/* Whether values of the type have spellings that evidence chooses among. */
bool cn_type_has_spellings(const cn_type *type);

/* Whether rows beyond those seen could change a type or a spelling. `delimiter` is 0 for JSON, here and below. */
bool cn_text_columns_need_more(const cn_text_read_options *options, char delimiter, const cn_text_column *columns,
                               size_t count);
/* Infers the missing types, chooses each spelling, and makes the ROW. Names must be distinct. */
CN_CHECKED cenote_status cn_text_columns_settle(const cn_text_read_options *options, char delimiter,
                                                cn_text_column *columns, size_t count, cn_arena *arena,
                                                const cn_type **row, cenote_error *err);

#endif
