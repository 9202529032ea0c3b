/* engine.c: orders the versions of each key and picks the winner. Only key, sequence and kind columns are looked at;
 * value columns are then copied one at a time. */
#include "merge/engine.h"

#include "column/value.h"

void cn_merge_mark_needed(const cn_table_config *config, bool *columns) {
    for (size_t i = 0; i < config->key.count; i++) columns[config->key.indexes[i]] = true;
    for (size_t i = 0; i < config->sequence.count; i++) columns[config->sequence.indexes[i]] = true;
}

static cenote_status locate(const cn_column_set *set, const size_t *columns, const cn_type *type, cn_arena *arena,
                            cn_ordering *out, cenote_error *err) {
    size_t *indexes;
    CN_NEW(indexes, arena, set->count, err);
    for (size_t i = 0; i < set->count; i++)
        while (columns[indexes[i]] != set->indexes[i]) indexes[i]++;
    *out = (cn_ordering){indexes, set->count, type};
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
    CN_TRY(locate(&config->key, columns, spec.type, arena, &spec.key, err));
    CN_TRY(locate(&config->sequence, columns, spec.type, arena, &spec.sequence_fields, err));
    *out = spec;
    return CENOTE_OK;
}

/* The system columns of one batch. */
typedef struct {
    const int64_t *sequence_numbers; /* or NULL */
    const int8_t *kinds;
} record_columns;

typedef struct {
    const cn_merge_spec *spec;
    const cn_batch *batches;
    const record_columns *columns;
} versions;

/* Nulls come first in either sort order. */
static int compare_sequence_fields(const versions *self, cn_ref a, cn_ref b) {
    const cn_ordering *fields = &self->spec->sequence_fields;
    for (size_t i = 0; i < fields->count; i++) {
        size_t column = fields->indexes[i];
        const cn_type *type = fields->row->fields[column].type;
        cn_value left = cn_value_at(type, &self->batches[a.source].children[column], a.row);
        cn_value right = cn_value_at(type, &self->batches[b.source].children[column], b.row);
        int order = cn_value_compare(type, &left, &right);
        if (order) return self->spec->config->sequence_descending && !left.is_null && !right.is_null ? -order : order;
    }
    return 0;
}

static inline bool is_retract(const versions *self, cn_ref ref) {
    return cn_is_retract(self->columns[ref.source].kinds[ref.row]);
}

/* Whether `a` is merged after `b`, given that it follows `b` among the rows. */
static inline bool supersedes(const versions *self, cn_ref a, cn_ref b) {
    int order = self->spec->sequence_fields.count ? compare_sequence_fields(self, a, b) : 0;
    if (order || !self->spec->has_sequence_numbers) return order >= 0;
    int64_t left = self->columns[a.source].sequence_numbers[a.row];
    int64_t right = self->columns[b.source].sequence_numbers[b.row];
    return CN_LIKELY(left != right) ? left > right : is_retract(self, a) <= is_retract(self, b);
}

/* The deduplicate engine: moves the last version of each of the next keys to the front of what is left of `refs`,
 * and returns how many there are. */
static size_t pick_last(const versions *self, cn_merge_cursor *cursor, size_t key_limit, bool drop_retracts) {
    cn_ref *refs = cursor->rows.refs, *winners = refs + cursor->done;
    const uint8_t *ends = cursor->rows.ends;
    bool skip_retracts = self->spec->config->ignore_delete;
    size_t at = cursor->done, count = 0;
    for (; at < cursor->rows.count && count < key_limit; at++) {
        cn_ref winner = refs[at];
        while (!ends[at]) {
            cn_ref rival = refs[++at];
            if (CN_UNLIKELY(skip_retracts) && is_retract(self, winner) != is_retract(self, rival))
                winner = is_retract(self, winner) ? rival : winner;
            else if (supersedes(self, rival, winner))
                winner = rival;
        }
        winners[count] = winner;
        count += !(drop_retracts && is_retract(self, winner));
    }
    cursor->done = at;
    return count;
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
    for (size_t i = 0; i < output->column_count; i++)
        CN_TRY(cn_column_slice(context, &columns[output->columns ? output->columns[i] : i], winners->row, count,
                               &batch.children[i], err));
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

cenote_status cn_merge_next(cenote_context *context, const cn_merge_spec *spec, const cn_merge_output *output,
                            cn_merge_cursor *cursor, cn_batch *out, cenote_error *err) {
    const cn_grouped_rows *rows = &cursor->rows;
    cn_batch_clear(out);
    if (cursor->done == rows->count) return CENOTE_OK;
    CN_AUTO_FREE record_columns *columns = NULL;
    CN_SET(columns, calloc(rows->batch_count, sizeof *columns), err);
    for (size_t i = 0; i < rows->batch_count; i++) {
        const cn_column *children = rows->batches[i].children;
        columns[i].kinds = children[cn_merge_kind_column(spec)].values;
        if (spec->has_sequence_numbers) columns[i].sequence_numbers = children[cn_merge_sequence_column(spec)].values;
    }
    const cn_ref *winners = rows->refs + cursor->done;
    size_t count =
        pick_last(&(versions){spec, rows->batches, columns}, cursor, output->batch_rows, output->drop_retracts);
    return count ? copy_winners(context, rows, winners, count, output, out, err) : CENOTE_OK;
}
