/* nested.c: assembles lists and structs from levels. A node's shape comes from the first leaf below it; the others
 * must agree with it in length, so a damaged file cannot yield an offset that points outside its child. */
#include "format/parquet/read/nested.h"

#include "format/parquet/read/levels.h"

typedef struct {
    cenote_context *context;
    cn_pq_levels *leaves;
    size_t first_leaf, leaf_count;
} assembly;

static void assembly_clear(assembly *a) {
    for (size_t i = 0; a->leaves && i < a->leaf_count; i++) cn_pq_levels_clear(&a->leaves[i]);
    free(a->leaves);
}

/* The rows of one node. `validity` is NULL if none is null. */
typedef struct {
    size_t length, null_count;
    cn_block *validity;
} shape;

static void shape_clear(shape *s) { cn_block_release(s->validity); }

static cenote_status find_shape(cenote_context *context, const cn_pq_node *node, const cn_pq_levels *levels, shape *out,
                                cenote_error *err) {
    const uint8_t *repetitions = levels->repetitions.data, *definitions = levels->definitions.data;
    uint8_t repetition = node->repetition, present = node->present, defined = node->defined;
    size_t count = levels->definitions.size;
    uint32_t length = 0, valid_count = 0;
    for (size_t i = 0; i < count; i++) {
        length += (repetitions[i] <= repetition) & (definitions[i] >= present);
        valid_count += (repetitions[i] <= repetition) & (definitions[i] >= defined);
    }
    *out = (shape){length, length - valid_count, NULL};
    if (out->null_count == 0) return CENOTE_OK;
    CN_TRY(cn_block_new(context, cn_bits_size(length), &out->validity, err));
    uint8_t *bits = out->validity->data;
    uint64_t word = 0;
    for (size_t i = 0, row = 0; i < count; i++) {
        bool starts = (repetitions[i] <= repetition) & (definitions[i] >= present);
        word |= (uint64_t)(starts & (definitions[i] >= defined)) << (row % 64);
        cn_store_le64(bits + row / 64 * 8, word);
        row += starts;
        word = row % 64 ? word : 0;
    }
    return CENOTE_OK;
}

static void give_nulls(cn_column *column, const shape *rows) {
    column->null_count = rows->null_count;
    column->validity_block = cn_block_retain(rows->validity);
    column->validity = rows->validity ? rows->validity->data : NULL;
}

/* Returns false if an element belongs to no list, or to a null one. */
static bool fill_offsets(const cn_pq_node *list, const cn_pq_levels *levels, int32_t *offsets) {
    const uint8_t *repetitions = levels->repetitions.data, *definitions = levels->definitions.data;
    uint8_t repetition = list->repetition, present = list->present, has_element = list->children->present;
    bool is_open = false, is_sound = true;
    size_t row = 0, count = levels->definitions.size;
    int32_t element_count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_outer = repetitions[i] <= repetition;
        bool is_element = (repetitions[i] <= repetition + 1) & (definitions[i] >= has_element);
        offsets[row] = element_count;
        row += is_outer & (definitions[i] >= present);
        is_open = is_outer ? is_element : is_open;
        is_sound &= is_open | !is_element;
        element_count += is_element;
    }
    offsets[row] = element_count;
    return is_sound;
}

static cenote_status fail_disagreement(cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT, "the levels of a nested column contradict each other");
}

static cenote_status assemble(assembly *a, const cn_pq_node *node, cn_column *out, cenote_error *err) {
    cn_pq_levels *levels = &a->leaves[node->first_leaf - a->first_leaf];
    CN_AUTO(shape) rows = {0};
    CN_AUTO(cn_column) column = {0};
    CN_TRY(find_shape(a->context, node, levels, &rows, err));
    if (!node->children) return cn_pq_dense_finish(&levels->values, rows.length, rows.validity, out, err);
    size_t child_length = rows.length;
    if (cn_type_layout(node->type) == CN_LAYOUT_LIST) {
        CN_TRY(cn_column_new_list(a->context, rows.length, &column, err));
        if (!fill_offsets(node, levels, column.offsets)) return fail_disagreement(err);
        child_length = (size_t)column.offsets[rows.length];
    } else {
        CN_TRY(cn_column_new_struct(rows.length, node->type->field_count, &column, err));
    }
    give_nulls(&column, &rows);
    for (size_t i = 0; i < column.child_count; i++) {
        const cn_pq_node *child = &node->children[i];
        CN_TRY(assemble(a, child, &column.children[i], err));
        if (column.children[i].length != child_length) return fail_disagreement(err);
        /* A required field is null exactly where its struct is. */
        bool is_required_field = column.layout == CN_LAYOUT_STRUCT && child->defined == node->defined;
        if (is_required_field && column.children[i].null_count != column.null_count) return fail_disagreement(err);
    }
    *out = CN_MOVE(column);
    return CENOTE_OK;
}

cenote_status cn_pq_nested_read(const cn_pq_node *node, cn_pq_chunk *chunks, cn_pq_rows rows, cn_pq_tools tools,
                                cn_column *out, cenote_error *err) {
    CN_AUTO(assembly) a = {chunks->file->context, NULL, node->first_leaf, node->leaf_count};
    CN_SET(a.leaves, calloc(a.leaf_count, sizeof *a.leaves), err);
    for (size_t i = 0; i < a.leaf_count; i++) CN_TRY(cn_pq_levels_read(&chunks[i], rows, tools, &a.leaves[i], err));
    return assemble(&a, node, out, err);
}
