/* type_text.h: types as Paimon SQL spells them. */
#ifndef CN_COLUMN_TYPE_TEXT_H
#define CN_COLUMN_TYPE_TEXT_H

#include "column/type.h"

/* Any type, in any letter case: "DECIMAL(10, 2) NOT NULL", "MAP<STRING, ROW<`a b` INT>>". Fields get no ids. */
CN_CHECKED cenote_status cn_type_parse(const char *text, cn_arena *arena, const cn_type **out, cenote_error *err);
/* "id BIGINT NOT NULL, name STRING COMMENT 'text' DEFAULT 'x'", as a NOT NULL ROW. */
CN_CHECKED cenote_status cn_type_parse_columns(const char *text, cn_arena *arena, const cn_type **out,
                                               cenote_error *err);
/* Appends Java's spelling, " NOT NULL" included. For a scalar type, that is also its form in schema files. */
void cn_type_format(const cn_type *type, cn_buffer *out);
/* Appends the fields of a ROW as cn_type_parse_columns takes them. */
void cn_type_format_columns(const cn_type *row, cn_buffer *out);

/* For messages, without the outer nullability and cut short if need be: `cn_type_name(type).text`. */
typedef struct {
    char text[96];
} cn_type_label;
cn_type_label cn_type_name(const cn_type *type);

#endif
