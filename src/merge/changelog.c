/* changelog.c: merges a stretch of keys, sets each result beside the key's earlier row, and gathers the two sides. */
#include "merge/changelog.h"

#define NO_SOURCE UINT32_MAX

typedef struct {
    const cn_changelog_spec *spec;
    cn_batch *sources; /* the window's batches, borrowed, and last the merged one */
    uint32_t merged_source;
    cn_ref *befores; /* for each key */
    cn_ref *refs;
    int8_t *kinds;
    size_t key_count, count;
} comparison;

static void comparison_clear(comparison *self) {
    if (self->sources) cn_batch_clear(&self->sources[self->merged_source]);
    free(self->sources);
}

static cn_row_kind kind_at(const comparison *self, cn_ref ref) {
    const int8_t *kinds = self->sources[ref.source].children[cn_merge_kind_column(self->spec->merge)].values;
    return (cn_row_kind)kinds[ref.row];
}

static bool is_row(const comparison *self, cn_ref ref) {
    return ref.source != NO_SOURCE && !cn_is_retract(kind_at(self, ref));
}

static void find_befores(comparison *self, const cn_grouped_rows *rows, const int32_t *levels) {
    cn_ref before = {0, NO_SOURCE};
    for (size_t i = 0; i < rows->count; i++) {
        int32_t level = levels[rows->refs[i].source];
        if (level >= self->spec->settled_level && (before.source == NO_SOURCE || level < levels[before.source]))
            before = rows->refs[i];
        if (!rows->ends[i]) continue;
        self->befores[self->key_count++] = before;
        before.source = NO_SOURCE;
    }
}

static bool values_equal(const cn_column *a, size_t a_row, const cn_column *b, size_t b_row) {
    if (cn_column_is_null(a, a_row) || cn_column_is_null(b, b_row))
        return cn_column_is_null(a, a_row) == cn_column_is_null(b, b_row);
    if (a->layout == CN_LAYOUT_FIXED)
        return !memcmp((uint8_t *)a->values + a_row * a->width, (uint8_t *)b->values + b_row * b->width, a->width);
    if (a->layout == CN_LAYOUT_BYTES) return cn_bytes_equal(cn_column_bytes_at(a, a_row), cn_column_bytes_at(b, b_row));
    bool equal = true;
    if (a->layout == CN_LAYOUT_STRUCT) {
        for (size_t i = 0; equal && i < a->child_count; i++)
            equal = values_equal(&a->children[i], a_row, &b->children[i], b_row);
        return equal;
    }
    size_t a_first = (size_t)a->offsets[a_row], b_first = (size_t)b->offsets[b_row];
    size_t length = (size_t)a->offsets[a_row + 1] - a_first;
    equal = length == (size_t)b->offsets[b_row + 1] - b_first;
    for (size_t i = 0; equal && i < length; i++)
        equal = values_equal(a->children, a_first + i, b->children, b_first + i);
    return equal;
}

static bool is_unchanged(const comparison *self, cn_ref before, cn_ref after) {
    const cn_type *row = self->spec->merge->config->schema->type;
    const cn_column *old = self->sources[before.source].children, *new = self->sources[after.source].children;
    if (!self->spec->compared_columns) return false;
    for (size_t i = 0; i < row->field_count; i++)
        if (self->spec->compared_columns[i] && !values_equal(&old[i], before.row, &new[i], after.row)) return false;
    return true;
}

static void emit(comparison *self, cn_ref ref, cn_row_kind kind) {
    self->refs[self->count] = ref;
    self->kinds[self->count++] = (int8_t)kind;
}

static void list_changes(comparison *self) {
    for (uint32_t key = 0; key < self->key_count; key++) {
        cn_ref before = self->befores[key], after = {key, self->merged_source};
        bool existed = is_row(self, before), exists = is_row(self, after);
        if (existed != exists) {
            /* As in Java, a first row keeps the kind that it was written with. */
            bool keeps_kind = exists && self->spec->merge->config->merge_engine == CN_ENGINE_FIRST_ROW;
            emit(self, exists ? after : before, keeps_kind ? kind_at(self, after) : exists ? CN_INSERT : CN_DELETE);
        } else if (exists && !is_unchanged(self, before, after)) {
            emit(self, before, CN_UPDATE_BEFORE);
            emit(self, after, CN_UPDATE_AFTER);
        }
    }
}

static cenote_status gather_changes(const comparison *self, cn_batch *out, cenote_error *err) {
    cenote_context *context = self->spec->context;
    const cn_merge_spec *merge = self->spec->merge;
    CN_TRY(cn_batch_gather(context, self->sources, self->merged_source + 1, NULL, merge->type->field_count, self->refs,
                           self->count, out, err));
    cn_column *kinds = &out->children[cn_merge_kind_column(merge)];
    cn_column_clear(kinds);
    CN_TRY(cn_column_new_fixed(context, 1, self->count, kinds, err));
    memcpy(kinds->values, self->kinds, self->count);
    return CENOTE_OK;
}

/* Moves the cursor past the next keys, and gives their records. */
static cn_grouped_rows next_keys(cn_merge_cursor *cursor) {
    cn_grouped_rows rows = cursor->rows;
    rows.refs += cursor->done;
    rows.ends += cursor->done;
    rows.count = CN_MIN(rows.count - cursor->done, cn_gather_step(rows.batches, rows.batch_count, CN_BATCH_ROWS));
    while (!rows.ends[rows.count - 1]) rows.count++;
    cursor->done += rows.count;
    return rows;
}

static cenote_status changelog_step(void *state, cn_merge_cursor *cursor, const int32_t *levels, cn_batch *out,
                                    cenote_error *err) {
    const cn_changelog_spec *spec = state;
    cn_merge_cursor keys = {next_keys(cursor), 0};
    size_t count = keys.rows.count, batch_count = keys.rows.batch_count;
    CN_AUTO(comparison) self = {.spec = spec, .merged_source = (uint32_t)batch_count};
    CN_AUTO(cn_block_ref) scratch = NULL;
    CN_SET(self.sources, calloc(batch_count + 1, sizeof *self.sources), err);
    memcpy(self.sources, keys.rows.batches, batch_count * sizeof *self.sources);
    /* A key yields two changes only if it has two records. */
    CN_TRY(cn_block_new(spec->context, count * (2 * sizeof(cn_ref) + 1), &scratch, err));
    self.befores = (cn_ref *)scratch->data;
    self.refs = self.befores + count;
    self.kinds = (int8_t *)(self.refs + count);
    find_befores(&self, &keys.rows, levels);

    cn_merge_output output = {.column_count = spec->merge->type->field_count,
                              .batch_rows = count,
                              .source_levels = spec->merge->config->needs_lookup ? levels : NULL};
    CN_TRY(cn_merge_next(spec->context, spec->merge, &output, &keys, &self.sources[batch_count], err));
    CN_ASSERT(self.sources[batch_count].length == self.key_count);
    list_changes(&self);
    return self.count ? gather_changes(&self, out, err) : CENOTE_OK;
}

cenote_status cn_changelog_of_runs(const cn_changelog_spec *spec, cn_runs runs, cn_stream **out, cenote_error *err) {
    return cn_windows_open(spec->context, &spec->merge->key, runs, (cn_window_work){changelog_step, NULL, (void *)spec},
                           out, err);
}
