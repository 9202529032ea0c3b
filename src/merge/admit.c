/* admit.c: checks retracts against the engine, and values against their aggregate function. */
#include "merge/admit.h"

#include "base/bitmap.h"
#include "column/value.h"
#include "merge/fold/roaring.h"

/* Whether the record has a say in the column. */
static bool reaches(const cn_table_config *config, const cn_merge_rules *rules, const cn_column_rule *rule,
                    const cn_batch *records, size_t row) {
    if (rule->group < 0) return config->merge_engine == CN_ENGINE_AGGREGATION;
    const cn_column_set *ordering = &rules->groups[rule->group].ordering;
    for (size_t i = 0; i < ordering->count; i++)
        if (!cn_column_is_null(&records->children[ordering->indexes[i]], row)) return true;
    return false;
}

static cenote_status admit_retracted_value(const cn_column_rule *rule, const cn_field *field, const cn_column *column,
                                           size_t row, cenote_error *err) {
    if (!rule->can_retract)
        return cn_fail(err, CENOTE_INVALID, "%s cannot take -U or -D rows; set fields.%s.ignore-retract=true",
                       rule->name, field->name);
    bool clears = rule->function == CN_FOLD_PROTECTED || rule->function == CN_FOLD_LAST_VALUE ||
                  rule->function == CN_FOLD_LAST_NON_NULL;
    if (clears && !field->type->nullable)
        return cn_fail(err, CENOTE_INVALID, "with %s a -U or -D row leaves a null in '%s', which is NOT NULL",
                       rule->name, field->name);
    if (rule->function != CN_FOLD_PRODUCT || cn_type_is_float(field->type)) return CENOTE_OK;
    cn_value value = cn_value_at(field->type, column, row);
    if (value.is_null || (field->type->id == CN_TYPE_DECIMAL ? value.decimal != 0 : value.integer != 0))
        return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "a zero cannot be retracted from the product in '%s'", field->name);
}

static cenote_status admit_retract(const cn_table_config *config, const cn_merge_rules *rules, const cn_batch *records,
                                   size_t row, int kind, cenote_error *err) {
    if (config->merge_engine == CN_ENGINE_FIRST_ROW)
        return cn_fail(err, CENOTE_INVALID, "a first-row table cannot take -U or -D rows; 'ignore-delete' drops them");
    if (config->merge_engine == CN_ENGINE_PARTIAL_UPDATE && !rules->group_count && !rules->remove_on_delete)
        return cn_fail(err, CENOTE_INVALID,
                       "a partial-update table cannot take -U or -D rows without 'ignore-delete', a sequence-group or "
                       "'partial-update.remove-record-on-delete'");
    if (kind == CN_DELETE && rules->remove_on_delete) return CENOTE_OK;
    const cn_type *table = config->schema->type;
    for (size_t i = 0; i < table->field_count; i++) {
        const cn_column_rule *rule = &rules->columns[i];
        if (rule->ignore_retract || !reaches(config, rules, rule, records, row)) continue;
        /* Such a delete either removes the row or is too old to clear the column. */
        if (kind == CN_DELETE && rule->function == CN_FOLD_PROTECTED && rules->groups[rule->group].removes_row)
            continue;
        CN_TRY(admit_retracted_value(rule, &table->fields[i], &records->children[i], row, err));
    }
    return CENOTE_OK;
}

static cenote_status admit_bitmaps(const cn_column_rule *rule, const cn_field *field, const cn_column *column,
                                   size_t *row, cenote_error *err) {
    CN_AUTO(cn_roaring_containers) containers = {0};
    for (*row = 0; *row < column->length; ++*row) {
        if (cn_column_is_null(column, *row)) continue;
        containers.count = 0;
        CN_AUTO(cn_bitmap) narrow = {0};
        cn_cursor input = cn_cursor_over(cn_column_bytes_at(column, *row));
        cenote_status status = rule->function == CN_FOLD_RBM64
                                   ? cn_roaring64_parse(cn_column_bytes_at(column, *row), &containers, err)
                                   : cn_bitmap_read(&narrow, &input, err);
        if (status == CENOTE_CORRUPT)
            return cn_fail(err, CENOTE_INVALID, "%s needs a serialised Roaring bitmap in '%s'", rule->name,
                           field->name);
        CN_TRY(status);
    }
    return CENOTE_OK;
}

static cenote_status admit_nested_keys(const cn_column_rule *rule, const cn_field *field, const cn_column *column,
                                       size_t *row, cenote_error *err) {
    const cn_column *elements = column->children;
    for (*row = 0; *row < column->length; ++*row)
        for (size_t at = (size_t)column->offsets[*row]; at < (size_t)column->offsets[*row + 1]; at++)
            for (size_t i = 0; i < rule->nested_key.count && !cn_column_is_null(elements, at); i++)
                if (cn_column_is_null(&elements->children[rule->nested_key.indexes[i]], at))
                    return cn_fail(err, CENOTE_INVALID,
                                   "a nested key in '%s' is null, and nested-key-null-strategy=error", field->name);
    return CENOTE_OK;
}

cenote_status cn_merge_admit(const cn_table_config *config, const cn_merge_rules *rules, const cn_batch *records,
                             size_t *bad_row, cenote_error *err) {
    if (config->merge_engine == CN_ENGINE_DEDUPLICATE) return CENOTE_OK;
    const cn_type *table = config->schema->type;
    const int8_t *kinds = records->children[table->field_count].values;
    for (size_t row = 0; row < records->length; row++) {
        if (CN_LIKELY(!cn_is_retract(kinds[row]))) continue;
        *bad_row = row;
        CN_TRY(admit_retract(config, rules, records, row, kinds[row], err));
    }
    for (size_t i = 0; rules->columns && i < table->field_count; i++) {
        const cn_column_rule *rule = &rules->columns[i];
        if (rule->function == CN_FOLD_RBM32 || rule->function == CN_FOLD_RBM64)
            CN_TRY(admit_bitmaps(rule, &table->fields[i], &records->children[i], bad_row, err));
        if (rule->null_keys == CN_NULL_KEYS_ERROR)
            CN_TRY(admit_nested_keys(rule, &table->fields[i], &records->children[i], bad_row, err));
    }
    return CENOTE_OK;
}
