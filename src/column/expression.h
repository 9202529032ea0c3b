/* expression.h: a filter as it was written, before it meets a table's columns. Expressions are immutable and live in
 * an arena. cn_expression_bind turns one into a cn_predicate. */
#ifndef CN_COLUMN_EXPRESSION_H
#define CN_COLUMN_EXPRESSION_H

#include "column/predicate.h"

/* Deeper expressions are refused. A chain of ANDs, or of ORs, takes only a level for each thousand terms. */
#define CN_MAX_EXPRESSION_DEPTH 200

typedef enum {
    CN_LITERAL_NULL,
    CN_LITERAL_BOOLEAN, /* "TRUE" or "FALSE" */
    CN_LITERAL_NUMBER,  /* in decimal, so of any size and exact; or NaN or an infinity */
    CN_LITERAL_TEXT,    /* is read as whatever type it is compared with */
    CN_LITERAL_BYTES,
    CN_LITERAL_DATE, /* these three are in ISO 8601 */
    CN_LITERAL_TIME,
    CN_LITERAL_TIMESTAMP,
} cn_literal_kind;

typedef struct {
    cn_literal_kind kind;
    cn_bytes text;
} cn_literal;

/* Text and bytes are copied. When memory runs out the literal is one that cn_expression_leaf refuses. */
static inline cn_literal cn_literal_null(void) { return (cn_literal){CN_LITERAL_NULL, cn_bytes_of("NULL")}; }
static inline cn_literal cn_literal_boolean(bool value) {
    return (cn_literal){CN_LITERAL_BOOLEAN, cn_bytes_of(value ? "TRUE" : "FALSE")};
}
cn_literal cn_literal_int(cn_arena *arena, int64_t value);
/* Stands for the shortest decimal that reads back as `value`, so 0.1 equals the DECIMAL 0.1. */
cn_literal cn_literal_double(cn_arena *arena, double value);
cn_literal cn_literal_text(cn_arena *arena, cn_bytes text);
cn_literal cn_literal_bytes(cn_arena *arena, cn_bytes bytes);

typedef struct cn_expression {
    cn_predicate_op op;
    bool negated; /* under SQL's NOT */
    unsigned depth;
    /* AND, OR. */
    const struct cn_expression *const *children;
    size_t child_count;
    /* Leaves. IS [NOT] NULL has no literal, [NOT] IN any number, and the others one. In a LIKE pattern, a backslash
     * escapes. A leaf with no column is SQL's unknown. */
    const char *column;
    const cn_literal *literals;
    size_t literal_count;
} cn_expression;

/* These copy names and arrays, but refer to the literals' text and to the children. They return NULL when memory
 * runs out or a child is NULL, so calls may be nested. */
const cn_expression *cn_expression_leaf(cn_arena *arena, cn_predicate_op op, const char *column,
                                        const cn_literal *literals, size_t count);
/* `op` is AND or OR; without children that is TRUE or FALSE. */
const cn_expression *cn_expression_join(cn_arena *arena, cn_predicate_op op, const cn_expression *const *children,
                                        size_t count);
const cn_expression *cn_expression_not(cn_arena *arena, const cn_expression *child);

CN_CHECKED cenote_status cn_expression_check_depth(unsigned depth, cenote_error *err);
CN_CHECKED cenote_status cn_expression_parse(const char *sql, cn_arena *arena, const cn_expression **out,
                                             cenote_error *err);
/* Reads "a = 1, b = NULL" as an AND whose children are all leaves of CN_PREDICATE_EQUAL. */
CN_CHECKED cenote_status cn_expression_parse_assignments(const char *sql, cn_arena *arena, const cn_expression **out,
                                                         cenote_error *err);
/* The result refers to the types of `row` but not to the expression. It is NULL if every row matches. */
CN_CHECKED cenote_status cn_expression_bind(const cn_expression *expression, const cn_type *row, cn_arena *arena,
                                            const cn_predicate **out, cenote_error *err);

#endif
