/* engine.c: merges a batch of keys. Deduplicate and first-row look only at key, sequence and kind columns to pick a
 * winner, whose values are then copied a column at a time. The other engines fold each column on its own. */
#include "merge/engine.h"

#include "merge/fold/fold.h"
#include "merge/versions.h"

cenote_status cn_records_set_kind(cenote_context *context, cn_batch *records, cn_row_kind kind, cenote_error *err) {
    cn_column *kinds = &records->children[records->child_count - 1];
    cn_column_clear(kinds);
    CN_TRY(cn_column_new_fixed(context, 1, records->length, kinds, err));
    memset(kinds->values, (int)kind, kinds->length);
    return CENOTE_OK;
}

cenote_status cn_merge_mark_needed(const cn_table_config *config, bool *columns, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_merge_rules rules;
    CN_TRY(cn_merge_rules_parse(config, &scratch, &rules, err));
    for (size_t i = 0; i < config->key.count; i++) columns[config->key.indexes[i]] = true;
    for (size_t i = 0; i < config->sequence.count; i++) columns[config->sequence.indexes[i]] = true;
    for (size_t g = 0; g < rules.group_count; g++) {
        const cn_sequence_group *group = &rules.groups[g];
        bool needed = group->removes_row;
        for (size_t i = 0; i < config->schema->type->field_count; i++)
            needed |= columns[i] && rules.columns[i].group == (ptrdiff_t)g;
        for (size_t i = 0; needed && i < group->ordering.count; i++) columns[group->ordering.indexes[i]] = true;
    }
    return CENOTE_OK;
}

/* Where the columns of `set` are among `columns`. The result has none unless all are there. */
static cenote_status locate(const cn_column_set *set, cn_column_set columns, cn_arena *arena, cn_column_set *out,
                            cenote_error *err) {
    size_t *indexes, found = 0;
    CN_NEW(indexes, arena, set->count, err);
    for (size_t i = 0; i < set->count; i++) {
        while (indexes[i] < columns.count && columns.indexes[indexes[i]] != set->indexes[i]) indexes[i]++;
        found += indexes[i] < columns.count;
    }
    *out = (cn_column_set){indexes, found == set->count ? found : 0, set->type};
    return CENOTE_OK;
}

static cenote_status locate_ordering(const cn_column_set *set, cn_column_set columns, cn_arena *arena, cn_ordering *out,
                                     cenote_error *err) {
    cn_column_set located;
    CN_TRY(locate(set, columns, arena, &located, err));
    CN_ASSERT(located.count == set->count);
    *out = (cn_ordering){located.indexes, located.count, columns.type};
    return CENOTE_OK;
}

static cenote_status locate_rules(const cn_table_config *config, cn_column_set columns, cn_arena *arena,
                                  cn_merge_rules *out, cenote_error *err) {
    CN_TRY(cn_merge_rules_parse(config, arena, out, err));
    if (!out->columns) return CENOTE_OK;
    cn_column_rule *rules;
    cn_sequence_group *groups;
    CN_NEW(rules, arena, columns.count + 1, err);
    CN_NEW(groups, arena, out->group_count, err);
    for (size_t i = 0; i < columns.count; i++) rules[i] = out->columns[columns.indexes[i]];
    /* A merged record keeps the sequence number of the last one in it. */
    rules[columns.count] = (cn_column_rule){.function = CN_FOLD_KEY, .group = -1, .can_retract = true};
    for (size_t g = 0; g < out->group_count; g++) {
        groups[g].removes_row = out->groups[g].removes_row;
        CN_TRY(locate(&out->groups[g].ordering, columns, arena, &groups[g].ordering, err));
    }
    out->columns = rules;
    out->groups = groups;
    return CENOTE_OK;
}

cenote_status cn_merge_spec_init(const cn_table_config *config, const size_t *columns, size_t column_count,
                                 bool has_sequence_numbers, cn_arena *arena, cn_merge_spec *out, cenote_error *err) {
    cn_field *fields;
    CN_NEW(fields, arena, column_count + 2, err);
    size_t count = 0;
    for (; count < column_count; count++) fields[count] = config->schema->type->fields[columns[count]];
    if (has_sequence_numbers)
        fields[count++] = (cn_field){.name = CN_SEQUENCE_NUMBER_NAME,
                                     .type = cn_type_simple(CN_TYPE_BIGINT, false),
                                     .id = CN_SEQUENCE_NUMBER_ID};
    fields[count++] =
        (cn_field){.name = CN_VALUE_KIND_NAME, .type = cn_type_simple(CN_TYPE_TINYINT, false), .id = CN_VALUE_KIND_ID};
    cn_merge_spec spec = {.config = config, .has_sequence_numbers = has_sequence_numbers};
    CN_SET(spec.type, cn_type_row(arena, fields, count, false), err);
    cn_column_set present = {columns, column_count, spec.type};
    CN_TRY(locate_ordering(&config->key, present, arena, &spec.key, err));
    CN_TRY(locate_ordering(&config->sequence, present, arena, &spec.sequence_fields, err));
    CN_TRY(locate_rules(config, present, arena, &spec.rules, err));
    *out = spec;
    return CENOTE_OK;
}

void cn_merge_mark_copied(const cn_merge_spec *spec, bool *columns) {
    for (size_t i = 0; i < spec->type->field_count; i++)
        columns[i] = i + 1 + spec->has_sequence_numbers < spec->type->field_count;
    for (size_t i = 0; i < spec->key.count; i++) columns[spec->key.indexes[i]] = false;
    for (size_t i = 0; i < spec->sequence_fields.count; i++) columns[spec->sequence_fields.indexes[i]] = false;
    for (size_t g = 0; g < spec->rules.group_count; g++)
        for (size_t i = 0; i < spec->rules.groups[g].ordering.count; i++)
            columns[spec->rules.groups[g].ordering.indexes[i]] = false;
}

static bool is_one_stretch(const cn_ref *refs, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (refs[i].source != refs[0].source || refs[i].row != refs[0].row + i) return false;
    return true;
}

static cenote_status copy_winners(cenote_context *context, const cn_grouped_rows *rows, const cn_ref *winners,
                                  size_t count, const cn_merge_output *output, cn_batch *out, cenote_error *err) {
    if (!is_one_stretch(winners, count))
        return cn_batch_gather(context, rows->batches, rows->batch_count, output->columns, output->column_count,
                               winners, count, out, err);
    const cn_column *columns = rows->batches[winners->source].children;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_column_new_struct(count, output->column_count, &batch, err));
    for (size_t i = 0; i < output->column_count; i++) {
        size_t index = output->columns ? output->columns[i] : i;
        if (cn_column_is_coded(&columns[index]))
            CN_TRY(cn_column_decode(context, &columns[index], winners->row, count, &batch.children[i], err));
        else
            CN_TRY(cn_column_slice(context, &columns[index], winners->row, count, &batch.children[i], err));
    }
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

cenote_status cn_merge_next(cenote_context *context, const cn_merge_spec *spec, const cn_merge_output *output,
                            cn_merge_cursor *cursor, cn_batch *out, cenote_error *err) {
    const cn_grouped_rows *rows = &cursor->rows;
    cn_batch_clear(out);
    if (cursor->done == rows->count) return CENOTE_OK;
    CN_AUTO(cn_versions) versions = {0};
    CN_TRY(cn_versions_init(spec, rows, &versions, err));
    size_t limit = CN_MIN(output->batch_rows, rows->count - cursor->done), count;
    if (spec->rules.columns && memchr(rows->ends + cursor->done, 0, limit))
        return cn_fold_next(context, &versions, output, cursor, out, err);
    const cn_ref *winners = rows->refs + cursor->done;
    CN_TRY(cn_versions_pick(&versions, cursor, spec->rules.columns ? cursor->done + limit : rows->count, limit,
                            output->drop_retracts, &count, err));
    return count ? copy_winners(context, rows, winners, count, output, out, err) : CENOTE_OK;
}
