/* pool.c: see pool.h for the invariants. */
#include "format/text/pool.h"

/* Adds `shape` to the column's entry. */
static cenote_status add(cn_evidence_pool *pool, const char *name, const cn_json_shape *shape,
                         const cn_json_shape **entry, cenote_error *err) {
    CN_AUTO(cn_buffer) key = {0};
    for (const char *at = name; *at; at++)
        cn_buffer_append(&key, &(char){*at >= 'A' && *at <= 'Z' ? (char)(*at | 0x20) : *at}, 1);
    CN_TRY(cn_buffer_check(&key, err));
    return cn_json_shape_merge_member(&pool->row, cn_buffer_bytes(&key), shape, entry, err);
}

static bool is_nested(const cn_json_shape *shape) { return shape->element || shape->has_objects; }

/* A file with commas between its cells is unlikely to share decimal commas with the others. */
static void borrow_spellings(cn_evidence *own, uint32_t others, char delimiter) {
    uint32_t marks = CN_SEEN_ANY_MARK | CN_SEEN_NO_LIST;
    if (delimiter == ',' && !(own->seen & CN_SEEN_EITHER_COMMA)) marks = CN_SEEN_POINT;
    if (!(own->seen & CN_SEEN_ANY_MARK)) own->seen |= others & marks;
    if (!(own->seen & CN_SEEN_ANY_ORDER)) own->seen |= others & CN_SEEN_ANY_ORDER;
}

cenote_status cn_evidence_pool_share(cn_evidence_pool *pool, const cn_json_shape *own, char delimiter, cn_arena *arena,
                                     cn_text_column *column, cenote_error *err) {
    const cn_json_shape *shape = own, *others;
    if (cn_evidence_pool_is_open(pool)) CN_TRY(add(pool, column->name, own, &shape, err));
    column->evidence = shape->scalars;
    if (pool && pool->is_complete) {
        CN_TRY(add(pool, column->name, &(cn_json_shape){0}, &others, err));
        borrow_spellings(&column->evidence, others->scalars.seen, delimiter);
    }
    if (column->type || (delimiter && !is_nested(shape))) return CENOTE_OK;
    return cn_json_shape_type(shape, arena, &column->type, err);
}

cenote_status cn_evidence_pool_has_values(cn_evidence_pool *pool, const char *name, bool *out, cenote_error *err) {
    const cn_json_shape *entry;
    CN_TRY(add(pool, name, &(cn_json_shape){0}, &entry, err));
    *out = entry->scalars.seen || is_nested(entry);
    return CENOTE_OK;
}
