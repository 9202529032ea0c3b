/* predicate.c: joins bound predicates and takes them apart. */
#include "column/predicate.h"

static bool is_constant(const cn_predicate *predicate, cn_predicate_op op) {
    return predicate ? predicate->op == op && predicate->child_count == 0 : op == CN_PREDICATE_AND;
}

cenote_status cn_predicate_join(cn_predicate_op op, const cn_predicate *const *parts, size_t count, cn_arena *arena,
                                const cn_predicate **out, cenote_error *err) {
    cn_predicate_op decisive = op == CN_PREDICATE_AND ? CN_PREDICATE_OR : CN_PREDICATE_AND;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_constant(parts[i], decisive)) {
            *out = decisive == CN_PREDICATE_AND ? NULL : parts[i];
            return CENOTE_OK;
        }
        if (parts[i]) total += parts[i]->op == op ? parts[i]->child_count : 1;
    }
    const cn_predicate **children;
    CN_NEW(children, arena, total, err);
    cn_predicate join = {.op = op, .children = children};
    for (size_t i = 0; i < count; i++) {
        if (!parts[i]) continue;
        if (parts[i]->op != op)
            children[join.child_count++] = parts[i];
        else
            for (size_t j = 0; j < parts[i]->child_count; j++) children[join.child_count++] = parts[i]->children[j];
    }
    const cn_predicate *result = total == 1 ? children[0] : NULL;
    if (total > 1 || (total == 0 && op == CN_PREDICATE_OR))
        CN_SET(result, cn_arena_copy(arena, &join, sizeof join), err);
    *out = result;
    return CENOTE_OK;
}

cenote_status cn_predicate_and(const cn_predicate *const *parts, size_t count, cn_arena *arena,
                               const cn_predicate **out, cenote_error *err) {
    return cn_predicate_join(CN_PREDICATE_AND, parts, count, arena, out, err);
}

void cn_predicate_columns(const cn_predicate *predicate, bool *used) {
    if (!predicate) return;
    if (cn_predicate_is_leaf(predicate)) used[predicate->column] = true;
    for (size_t i = 0; i < predicate->child_count; i++) cn_predicate_columns(predicate->children[i], used);
}

static bool is_mapped(const cn_predicate *predicate, const ptrdiff_t *mapping) {
    for (size_t i = 0; i < predicate->child_count; i++)
        if (!is_mapped(predicate->children[i], mapping)) return false;
    return !cn_predicate_is_leaf(predicate) || mapping[predicate->column] >= 0;
}

static cenote_status renumber(const cn_predicate *predicate, const ptrdiff_t *mapping, cn_arena *arena,
                              const cn_predicate **out, cenote_error *err) {
    cn_predicate copy = *predicate;
    if (cn_predicate_is_leaf(predicate)) {
        copy.column = (size_t)mapping[predicate->column];
    } else {
        const cn_predicate **children;
        CN_NEW(children, arena, copy.child_count, err);
        for (size_t i = 0; i < copy.child_count; i++)
            CN_TRY(renumber(predicate->children[i], mapping, arena, &children[i], err));
        copy.children = children;
    }
    CN_SET(*out, cn_arena_copy(arena, &copy, sizeof copy), err);
    return CENOTE_OK;
}

cenote_status cn_predicate_split(const cn_predicate *predicate, const ptrdiff_t *mapping, cn_arena *arena,
                                 const cn_predicate **mapped, const cn_predicate **rest, cenote_error *err) {
    bool is_and = predicate && predicate->op == CN_PREDICATE_AND;
    const cn_predicate *const *conjuncts = is_and ? predicate->children : &predicate;
    size_t count = is_and ? predicate->child_count : predicate != NULL;
    const cn_predicate **inside, **outside;
    CN_NEW(inside, arena, count, err);
    CN_NEW(outside, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        if (is_mapped(conjuncts[i], mapping))
            CN_TRY(renumber(conjuncts[i], mapping, arena, &inside[i], err));
        else
            outside[i] = conjuncts[i];
    }
    if (rest) CN_TRY(cn_predicate_and(outside, count, arena, rest, err));
    return cn_predicate_and(inside, count, arena, mapped, err);
}
