/* expression.c: builds unbound expressions. */
#include "column/expression.h"

#include "column/value_text.h"

/* Merging a chain a term at a time copies it each time, so long ones are left nested. */
#define LONGEST_MERGED 1000

static cn_literal keep_literal(cn_arena *arena, cn_literal_kind kind, const void *data, size_t size) {
    return (cn_literal){kind, {cn_arena_copy(arena, size ? data : "", size), size}};
}

cn_literal cn_literal_int(cn_arena *arena, int64_t value) {
    char text[CN_SCALAR_TEXT_BYTES];
    return keep_literal(arena, CN_LITERAL_NUMBER, text, cn_int_to_text(value, text));
}

cn_literal cn_literal_double(cn_arena *arena, double value) {
    char text[CN_SCALAR_TEXT_BYTES];
    return keep_literal(arena, CN_LITERAL_NUMBER, text, cn_real_to_text(value, false, text));
}

cn_literal cn_literal_text(cn_arena *arena, cn_bytes text) {
    return keep_literal(arena, CN_LITERAL_TEXT, text.data, text.size);
}

cn_literal cn_literal_bytes(cn_arena *arena, cn_bytes bytes) {
    return keep_literal(arena, CN_LITERAL_BYTES, bytes.data, bytes.size);
}

const cn_expression *cn_expression_leaf(cn_arena *arena, cn_predicate_op op, const char *column,
                                        const cn_literal *literals, size_t count) {
    cn_literal *kept = cn_arena_alloc(arena, count, sizeof *kept);
    const char *name = column ? cn_arena_text(arena, column) : NULL;
    if (!kept || (column && !name)) return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!literals[i].text.data) return NULL;
        kept[i] = literals[i];
    }
    cn_expression leaf = {.op = op, .depth = 1, .column = name, .literals = kept, .literal_count = count};
    return cn_arena_copy(arena, &leaf, sizeof leaf);
}

static bool merges_into(const cn_expression *child, cn_predicate_op op) {
    return child->op == op && !child->negated && child->child_count < LONGEST_MERGED;
}

const cn_expression *cn_expression_join(cn_arena *arena, cn_predicate_op op, const cn_expression *const *children,
                                        size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!children[i]) return NULL;
        total += merges_into(children[i], op) ? children[i]->child_count : 1;
    }
    if (count == 1) return children[0];
    const cn_expression **kept = cn_arena_alloc(arena, total, sizeof(const cn_expression *));
    if (!kept) return NULL;
    cn_expression join = {.op = op, .depth = 1, .children = kept};
    for (size_t i = 0; i < count; i++) {
        bool merges = merges_into(children[i], op);
        join.depth = CN_MAX(join.depth, children[i]->depth + !merges);
        if (!merges) kept[join.child_count++] = children[i];
        for (size_t j = 0; merges && j < children[i]->child_count; j++)
            kept[join.child_count++] = children[i]->children[j];
    }
    return cn_arena_copy(arena, &join, sizeof join);
}

const cn_expression *cn_expression_not(cn_arena *arena, const cn_expression *child) {
    cn_expression *copy = child ? cn_arena_copy(arena, child, sizeof *child) : NULL;
    if (copy) copy->negated = !copy->negated;
    return copy;
}

cenote_status cn_expression_check_depth(unsigned depth, cenote_error *err) {
    if (depth <= CN_MAX_EXPRESSION_DEPTH) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "the filter nests deeper than %d levels", CN_MAX_EXPRESSION_DEPTH);
}
