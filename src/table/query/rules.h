/* rules.h: a catalog's row filters and column masks, from Paimon's JSON to expressions and computed columns.
 * Columns are found by name. Whatever is not understood is CENOTE_UNSUPPORTED. All lives in an arena. */
#ifndef CN_TABLE_QUERY_RULES_H
#define CN_TABLE_QUERY_RULES_H

#include "column/expression.h"

typedef enum {
    CN_TERM_FIELD,
    CN_TERM_CAST,
    CN_TERM_NULL,
    CN_TERM_UPPER,
    CN_TERM_LOWER,
    CN_TERM_CONCAT,
    CN_TERM_CONCAT_WS
} cn_term_kind;

typedef struct {
    ptrdiff_t column; /* or -1, for the literal */
    cn_value literal; /* a string, or null */
    const cn_type *type;
} cn_term_input;

/* A column that is computed from others: one of Paimon's transforms. */
typedef struct {
    cn_term_kind kind;
    const char *name; /* what an expression calls it; no column has this name */
    const cn_type *type;
    cn_term_input *inputs;
    size_t input_count;
} cn_term;

/* Set `row` and `arena`, and zero the rest. */
typedef struct cn_rule_terms {
    const cn_type *row; /* the table's */
    cn_arena *arena;
    cn_term *items;
    size_t count;
} cn_rule_terms;

/* Adds a term for each leaf that is not a plain column. */
CN_CHECKED cenote_status cn_rule_parse_filter(cn_rule_terms *terms, const char *json, const cn_expression **out,
                                              cenote_error *err);
/* Adds one term, which has the type of the masked column. */
CN_CHECKED cenote_status cn_rule_parse_mask(cn_rule_terms *terms, const cn_type *masked, const char *json,
                                            cenote_error *err);

/* `columns` is indexed as the term's inputs are. */
CN_CHECKED cenote_status cn_term_compute(cenote_context *context, const cn_term *term, const cn_column *columns,
                                         size_t length, cn_column *out, cenote_error *err);

#endif
