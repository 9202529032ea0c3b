/* rows.c: chooses the cheapest way that is exact: dropping whole partitions; else writing records, where the merge
 * engine turns them into just that change; else rewriting files.
 * I1. Every committed row counts, also one at level 0 that reads do not show yet. */
#include "table/edit/rows.h"

#include "merge/engine.h"
#include "meta/vectors.h"
#include "table/edit/rewrite.h"
#include "table/read.h"

typedef struct {
    const cn_table_config *config;
    cenote_context *context;
    const cn_expression *filter;
    cn_assignments assignments;
    cn_merge_rules rules;
    cn_scan *scan; /* of the last staging, whose snapshot it outlives only for its filter */
    cn_arena arena;
} row_change;

static void row_change_clear(row_change *self) {
    cn_scan_release(self->scan);
    cn_arena_clear(&self->arena);
}

static cenote_status drop_partitions(const row_change *self, cn_edit *edit, cenote_error *err) {
    cn_splits buckets;
    CN_TRY(cn_inventory_live((cn_inventory){.scan = self->scan}, edit->snapshot, &edit->arena, &buckets, err));
    if (!buckets.count) return CENOTE_OK;
    edit->commit.overwrite = self->scan->partition_filter ? CN_OVERWRITE_STATIC : CN_OVERWRITE_ALL;
    edit->commit.partitions = self->scan->partition_filter;
    for (const cn_split *bucket = buckets.items; bucket < buckets.items + buckets.count; bucket++)
        for (const cn_data_file *file = bucket->files.items; file < bucket->files.items + bucket->files.count; file++) {
            int64_t live_rows = cn_data_file_live_rows(file);
            edit->row_count += (uint64_t)(live_rows == CN_ABSENT ? file->row_count : live_rows);
        }
    return CENOTE_OK;
}

static bool records_suffice(const row_change *self) {
    const cn_table_config *config = self->config;
    if (!cn_table_has_key(config) || config->merge_engine == CN_ENGINE_FIRST_ROW) return false;
    bool picks = config->merge_engine == CN_ENGINE_DEDUPLICATE;
    if (!self->assignments.count) return !config->ignore_delete && (picks || self->rules.remove_on_delete);
    if (cn_assignments_touch(self->assignments, config->partition))
        return picks && config->bucket_mode == CN_BUCKETS_CROSS_PARTITION;
    for (size_t i = 0; !picks && i < self->assignments.count; i++)
        if (self->assignments.items[i].value.is_null) return false;
    for (size_t i = 0; !picks && i < config->schema->type->field_count; i++) {
        cn_fold_function function = self->rules.columns[i].function;
        if (function != CN_FOLD_KEY && function != CN_FOLD_LAST_NON_NULL && function != CN_FOLD_LAST_VALUE)
            return false;
    }
    return true;
}

/* The records of a delete. Under an engine that folds, a later row builds on their values, so these are null. */
static cenote_status blank_values(const row_change *self, cn_batch *records, cenote_error *err) {
    const cn_table_config *config = self->config;
    for (size_t i = 0; self->rules.columns && i < config->schema->type->field_count; i++) {
        cn_assignments blank = {&(cn_assignment){i, config->schema->type->fields[i].type, CN_NULL_VALUE}, 1};
        if (blank.items->type->nullable && !cn_assignments_touch(blank, config->partition) &&
            !cn_assignments_touch(blank, config->sequence) && !cn_assignments_touch(blank, config->primary_key))
            CN_TRY(cn_assignments_apply(self->context, blank, NULL, records, err));
    }
    return CENOTE_OK;
}

static cenote_status check_sequence(const row_change *self, const cn_batch *old, const cn_batch *new,
                                    cenote_error *err) {
    const cn_column_set *fields = &self->config->sequence;
    if (!cn_assignments_touch(self->assignments, *fields)) return CENOTE_OK;
    for (size_t row = 0; row < old->length; row++) {
        int order = 0;
        for (size_t i = 0; !order && i < fields->count; i++) {
            const cn_type *type = fields->type->fields[i].type;
            cn_value was = cn_value_at(type, &old->children[fields->indexes[i]], row);
            cn_value is = cn_value_at(type, &new->children[fields->indexes[i]], row);
            order = cn_value_compare(type, &is, &was);
            if (self->config->sequence_descending && !was.is_null && !is.is_null) order = -order;
        }
        if (order < 0)
            return cn_fail(err, CENOTE_INVALID,
                           "the update moves a row's 'sequence.field' backwards, so the old row would win");
    }
    return CENOTE_OK;
}

/* Takes the old rows. Only an `input` changelog has a use for the -U. */
static cenote_status write_update(const row_change *self, cn_edit *edit, cn_batch *old, cenote_error *err) {
    const cn_table_config *config = self->config;
    CN_AUTO(cn_batch) new = {0};
    CN_TRY(cn_column_share(old, &new, err));
    CN_TRY(cn_assignments_apply(self->context, self->assignments, NULL, &new, err));
    CN_TRY(check_sequence(self, old, &new, err));
    if (config->changelog_producer == CN_PRODUCER_INPUT && config->merge_engine == CN_ENGINE_DEDUPLICATE &&
        !config->ignore_delete && !config->ignore_update_before &&
        !cn_assignments_touch(self->assignments, config->partition)) {
        CN_TRY(cn_records_set_kind(self->context, old, CN_UPDATE_BEFORE, err));
        CN_TRY(cn_edit_write(edit, old, err));
    }
    CN_TRY(cn_records_set_kind(self->context, &new, CN_UPDATE_AFTER, err));
    return cn_edit_write(edit, &new, err);
}

static cenote_status write_records(const row_change *self, cn_edit *edit, cenote_error *err) {
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_scan_read(self->scan, &rows, err));
    for (;;) {
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) return CENOTE_OK;
        edit->row_count += batch.length;
        if (self->assignments.count) {
            CN_TRY(write_update(self, edit, &batch, err));
            continue;
        }
        CN_TRY(blank_values(self, &batch, err));
        CN_TRY(cn_records_set_kind(self->context, &batch, CN_DELETE, err));
        CN_TRY(cn_edit_write(edit, &batch, err));
    }
}

static cenote_status stage(void *state, cn_edit *edit, cenote_error *err) {
    row_change *self = state;
    bool by_records = records_suffice(self), wants_changelog;
    cn_scan_spec spec = {.filter = self->filter,
                         .pinned = true,
                         .snapshot = edit->snapshot,
                         .levels = CN_LEVELS_ALL,
                         .kinds = by_records ? CN_KINDS_OF_ROWS : CN_KINDS_NONE,
                         .monitor = edit->options->monitor};
    cn_scan_ref_clear(&self->scan);
    CN_TRY(cn_scan_open(edit->table, &spec, &self->scan, err));
    CN_TRY(cn_options_bool(&self->config->options, "delete.force-produce-changelog", false, &wants_changelog, err));
    if (!self->assignments.count && !self->scan->row_filter && !(wants_changelog && by_records))
        return drop_partitions(self, edit, err);
    if (by_records) return write_records(self, edit, err);
    cn_rewrite rewrite = {.edit = edit, .scan = self->scan, .assignments = self->assignments};
    CN_TRY(cn_rewrite_run(&rewrite, err));
    edit->row_count = rewrite.chosen_count;
    return CENOTE_OK;
}

static cenote_status holds(void *state, const cn_snapshot *since, const cn_snapshot *latest, bool *out,
                           cenote_error *err) {
    return cn_edit_untouched((cn_inventory){.scan = ((row_change *)state)->scan, .prune = true}, since, latest, out,
                             err);
}

cenote_status cn_table_change_rows(cn_table *table, const char *assignments, const char *where,
                                   const cenote_write_options *options, cn_commit_result *result, cenote_error *err) {
    CN_AUTO(row_change) self = {.config = &table->config, .context = table->site.context};
    CN_TRY(cn_expression_parse(where, &self.arena, &self.filter, err));
    if (assignments) CN_TRY(cn_assignments_parse(assignments, self.config, &self.arena, &self.assignments, err));
    CN_TRY(cn_merge_rules_parse(self.config, &self.arena, &self.rules, err));
    return cn_edit_run(table, options, (cn_edit_steps){stage, holds, &self}, result, err);
}
