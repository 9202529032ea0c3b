/* assign.c: a literal is read as a filter reads it, and fits its column if that filter is a plain equality. */
#include "table/edit/assign.h"

#include "column/expression.h"
#include "column/gather.h"
#include "column/lookup.h"
#include "column/type_text.h"
#include "column/value_text.h"

static cenote_status read_value(const cn_expression *leaf, const cn_type *row, cn_arena *arena, cn_assignment *out,
                                cenote_error *err) {
    out->value = CN_NULL_VALUE;
    if (leaf->literals->kind == CN_LITERAL_NULL)
        return out->type->nullable ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "it is NOT NULL");
    if (cn_type_is_nested(out->type))
        return cn_fail(err, CENOTE_UNSUPPORTED, "only NULL can be assigned to %s", cn_type_name(out->type).text);
    const cn_predicate *equality;
    CN_TRY(cn_expression_bind(leaf, row, arena, &equality, err));
    if (!equality || equality->op != CN_PREDICATE_EQUAL)
        return cn_fail(err, CENOTE_INVALID, "%s cannot hold %s", cn_type_name(out->type).text,
                       cn_text_excerpt(leaf->literals->text).text);
    out->value = *equality->values;
    /* Unlike a filter, this holds a value to the type's length and precision. */
    bool is_clock = out->type->id == CN_TYPE_TIME || cn_type_is_timestamp(out->type);
    if (!is_clock && cn_type_layout(out->type) != CN_LAYOUT_BYTES) return CENOTE_OK;
    return cn_value_parse(out->type, leaf->literals->text, &(cn_value){0}, err);
}

cenote_status cn_assignments_parse(const char *sql, const cn_table_config *config, cn_arena *arena, cn_assignments *out,
                                   cenote_error *err) {
    const cn_type *row = config->schema->type;
    const cn_expression *list;
    cn_assignments parsed = {0};
    CN_TRY(cn_expression_parse_assignments(sql, arena, &list, err));
    CN_NEW(parsed.items, arena, list->child_count, err);
    for (; parsed.count < list->child_count; parsed.count++) {
        cn_assignment *next = &parsed.items[parsed.count];
        CN_TRY(cn_column_lookup(row, list->children[parsed.count]->column, &next->column, err));
        const cn_field *field = &row->fields[next->column];
        if (cn_assignments_touch(parsed, (cn_column_set){&next->column, 1, NULL}))
            return cn_fail(err, CENOTE_INVALID, "column '%s' is assigned twice", field->name);
        if (cn_assignments_touch((cn_assignments){next, 1}, config->primary_key))
            return cn_fail(err, CENOTE_INVALID,
                           "column '%s' is in the primary key; delete the rows and write them anew", field->name);
        next->type = field->type;
        CN_TRY(cn_context(read_value(list->children[parsed.count], row, arena, next, err), err, "assigning column '%s'",
                          field->name));
    }
    *out = parsed;
    return CENOTE_OK;
}

bool cn_assignments_touch(cn_assignments assignments, cn_column_set columns) {
    for (size_t a = 0; a < assignments.count; a++)
        for (size_t c = 0; c < columns.count; c++)
            if (assignments.items[a].column == columns.indexes[c]) return true;
    return false;
}

cenote_status cn_assignments_apply(cenote_context *context, cn_assignments assignments, const uint8_t *rows,
                                   cn_batch *batch, cenote_error *err) {
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_block_new(context, batch->length * sizeof(cn_ref), &block, err));
    cn_ref *refs = (cn_ref *)block->data;
    for (uint32_t row = 0; row < batch->length; row++)
        refs[row] = !rows || cn_bit_get(rows, row) ? (cn_ref){0, 1} : (cn_ref){row, 0};
    for (const cn_assignment *next = assignments.items; next < assignments.items + assignments.count; next++) {
        CN_AUTO(cn_column) old = CN_MOVE(batch->children[next->column]);
        CN_AUTO(cn_column) value = {0};
        CN_TRY(cn_value_repeat(context, next->type, &next->value, 1, &value, err));
        CN_TRY(cn_column_gather(context, (const cn_column *[]){&old, &value}, 2, refs, batch->length,
                                &batch->children[next->column], err));
    }
    return CENOTE_OK;
}
