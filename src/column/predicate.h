/* predicate.h: filters bound to the columns of a ROW. They are immutable and live in an arena; NULL means "all rows".
 * I1. There is no NOT: binding pushes it into the leaves, keeping SQL's rule that a comparison with null never holds.
 * I2. Literals are exact, non-null values of the leaf's type. Binding rewrites those that the type cannot hold.
 * I3. Values compare in key order (cn_value_compare). */
#ifndef CN_COLUMN_PREDICATE_H
#define CN_COLUMN_PREDICATE_H

#include "column/value.h"

typedef enum {
    CN_PREDICATE_AND, /* with no children: true */
    CN_PREDICATE_OR,  /* with no children: false */
    CN_PREDICATE_IS_NULL,
    CN_PREDICATE_IS_NOT_NULL,
    CN_PREDICATE_EQUAL,
    CN_PREDICATE_NOT_EQUAL,
    CN_PREDICATE_LESS,
    CN_PREDICATE_LESS_EQUAL,
    CN_PREDICATE_GREATER,
    CN_PREDICATE_GREATER_EQUAL,
    CN_PREDICATE_IN, /* values are sorted and distinct */
    CN_PREDICATE_NOT_IN,
    CN_PREDICATE_LIKE, /* the value is a pattern, as in like.h */
    CN_PREDICATE_NOT_LIKE,
} cn_predicate_op;

typedef struct cn_predicate {
    cn_predicate_op op;
    /* AND, OR. An AND has no AND as a child, so its children are the conjuncts. */
    const struct cn_predicate *const *children;
    size_t child_count;
    /* Leaves. */
    size_t column;
    const cn_type *type;
    const cn_value *values;
    size_t value_count;
} cn_predicate;

static inline bool cn_predicate_is_leaf(const cn_predicate *predicate) { return predicate->op > CN_PREDICATE_OR; }

/* Parses SQL and binds it to the columns of `row`. */
CN_CHECKED cenote_status cn_predicate_parse(const char *sql, const cn_type *row, cn_arena *arena,
                                            const cn_predicate **out, cenote_error *err);
/* The AND of some predicates, any of which may be NULL. */
CN_CHECKED cenote_status cn_predicate_and(const cn_predicate *const *parts, size_t count, cn_arena *arena,
                                          const cn_predicate **out, cenote_error *err);
/* The AND or OR of some predicates, with constants folded and nested joins of the same kind merged. */
CN_CHECKED cenote_status cn_predicate_join(cn_predicate_op op, const cn_predicate *const *parts, size_t count,
                                           cn_arena *arena, const cn_predicate **out, cenote_error *err);
/* Sets used[c] for each column that the predicate reads. */
void cn_predicate_columns(const cn_predicate *predicate, bool *used);
/* Divides the conjuncts. Those whose columns all have a mapping[c] >= 0 go to `mapped`, renumbered by it; the others
 * go to `rest` (which may be NULL) as they are. The results share literals and types with `predicate`. */
CN_CHECKED cenote_status cn_predicate_split(const cn_predicate *predicate, const ptrdiff_t *mapping, cn_arena *arena,
                                            const cn_predicate **mapped, const cn_predicate **rest, cenote_error *err);

/* Whether one row, given as a value for each column, matches. */
bool cn_predicate_test(const cn_predicate *predicate, const cn_value *row);
/* False only if none of `row_count` rows with these statistics, one for each column, can match.
 * Only the entries of the columns that the predicate reads are looked at. */
bool cn_predicate_may_match(const cn_predicate *predicate, const cn_stats *stats, int64_t row_count);
/* Sets bit i of `matches` to whether row i matches. `columns` is indexed by column number, and only those that the
 * predicate reads are looked at. `matches` holds cn_bits_size(length) + CN_PADDING bytes. */
CN_CHECKED cenote_status cn_predicate_evaluate(cenote_context *context, const cn_predicate *predicate,
                                               const cn_column *columns, size_t length, uint8_t *matches,
                                               cenote_error *err);

#endif
