/* task.c: runs one task. Where Paimon looks each new key up in the higher levels, this first merges the keys alone, to
 * learn which rows have a rival. All that follows reads the old files through that selection.
 * I1. In a table that needs lookup, a record leaves level 0 only with the key's older row folded in.
 * I2. With deletion vectors, that older row is deleted in the same commit. With first-row, the new one is dropped. */
#include "merge/changelog.h"
#include "merge/rivals.h"
#include "merge/sections.h"
#include "table/compact/aging.h"
#include "table/compact/job.h"
#include "table/compact/spill.h"

#define MARK_STEP_ROWS 4096
#define FEW_KEYS 2048
#define MANY_KEYS 50000

typedef struct {
    cn_compaction_task *task;
    const cn_compaction_job *job;
    const cn_table_config *config;
    cn_data_files files; /* the task's, or what they were spilled to */
    cn_sources inputs;   /* of the rewrite */
    cn_arena arena;
} runner;

static void runner_clear(runner *self) { cn_arena_clear(&self->arena); }

static size_t selected_count(const cn_source *source) {
    return cn_bits_count(source->selection, 0, (size_t)source->file->row_count);
}

/* Adds the files from `settled_level` up whose keys may be in one of the first `new_count` sources. */
static cenote_status add_settled(const runner *self, cn_data_files files, int32_t settled_level, size_t new_count,
                                 cn_sources *sources, cenote_error *err) {
    for (const cn_data_file *file = files.items; file < files.items + files.count; file++) {
        bool overlaps = false;
        for (size_t i = 0; file->level >= settled_level && i < new_count && !overlaps; i++)
            CN_TRY(cn_files_overlap(self->config->key.type, file, sources->items[i].file, &overlaps, err));
        if (overlaps) sources->items[sources->count++] = (cn_source){.file = file};
    }
    return CENOTE_OK;
}

static int compare_values(const void *left, const void *right, void *type) {
    return cn_value_compare(type, left, right);
}

/* Lists the values of the key's first column in sources that have at most `most` rows. */
static cenote_status list_keys(runner *self, cn_sources sources, size_t most, cn_predicate *out, cenote_error *err) {
    const cn_type *type = out->type;
    cn_value *values;
    size_t count = 0;
    CN_AUTO(cn_stream_ref) keys = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_NEW(values, &self->arena, most, err);
    CN_TRY(cn_records_keys(self->job->reader, sources, &keys, err));
    do {
        CN_TRY(cn_stream_next(keys, &batch, err));
        for (size_t row = 0; row < batch.length && count < most; row++) {
            values[count] = cn_value_at(type, batch.children, row);
            CN_TRY(cn_value_keep(type, &values[count++], &self->arena, err));
        }
    } while (batch.length);
    qsort_r(values, count, sizeof *values, compare_values, (void *)type);
    for (size_t i = 0; i < count; i++)
        if (!i || compare_values(&values[i], &values[out->value_count - 1], (void *)type))
            values[out->value_count++] = values[i];
    out->values = values;
    return CENOTE_OK;
}

/* Makes a few new keys the filter, so that only the pages which can hold them are read of large settled files. */
static cenote_status narrow_to_keys(runner *self, size_t new_count, cn_sources *sources, cenote_error *err) {
    const cn_column_set *key = &self->config->key;
    double rows[2] = {0};
    for (size_t i = 0; i < sources->count; i++) rows[i >= new_count] += (double)sources->items[i].file->row_count;
    if (rows[0] > FEW_KEYS || rows[1] < MANY_KEYS) return CENOTE_OK;
    cn_sources new_rows = *sources;
    cn_predicate *listed;
    new_rows.count = new_count;
    CN_NEW(listed, &self->arena, 1, err);
    *listed = (cn_predicate){CN_PREDICATE_IN, .column = key->indexes[0], .type = key->type->fields[0].type};
    CN_TRY(list_keys(self, new_rows, FEW_KEYS, listed, err));
    if (listed->value_count && !listed->values->is_null) sources->range = listed;
    return CENOTE_OK;
}

static cenote_status select_rivals(runner *self, int32_t settled_level, cn_sources sources, cenote_error *err) {
    const cn_record_reader *reader = self->job->reader;
    size_t size_bytes = 0;
    uint8_t *found;
    for (size_t i = 0; i < sources.count; i++) {
        sources.items[i].first_position = (int64_t)size_bytes * 8;
        size_bytes += cn_bits_size((size_t)sources.items[i].file->row_count);
        if (size_bytes > CN_COUNT_LIMIT) return cn_no_memory(err);
    }
    CN_NEW(found, &self->arena, size_bytes + CN_PADDING, err);
    if (sources.items[sources.count - 1].file->level >= settled_level) {
        CN_AUTO(cn_runs) runs = {0};
        CN_TRY(cn_records_runs(&reader->keys, sources, &self->arena, &runs, err));
        CN_TRY(cn_find_rivals(reader->keys.site->context, &reader->key, runs, settled_level, found, err));
    }
    for (size_t i = 0; i < sources.count; i++) sources.items[i].selection = found + sources.items[i].first_position / 8;
    return CENOTE_OK;
}

/* The task's files below `settled_level`, and after them the settled files that have a rival of their rows. Each
 * selects the rows that have one. The task's own settled files count only `with_picked`. */
static cenote_status find_rivals(runner *self, int32_t settled_level, bool with_picked, cn_sources *out,
                                 size_t *new_count, cenote_error *err) {
    cn_data_files files = self->files;
    CN_TRY(cn_sources_of(self->job->bucket, (cn_data_files){0}, files.count + self->job->settled.count, &self->arena,
                         out, err));
    out->range = self->task->range;
    for (size_t i = 0; i < files.count; i++)
        if (files.items[i].level < settled_level) out->items[out->count++].file = &files.items[i];
    *new_count = out->count;
    if (!out->count) return CENOTE_OK;
    if (with_picked) CN_TRY(add_settled(self, files, settled_level, *new_count, out, err));
    CN_TRY(add_settled(self, self->job->settled, settled_level, *new_count, out, err));
    cn_sources searched = *out;
    CN_TRY(narrow_to_keys(self, *new_count, &searched, err));
    CN_TRY(select_rivals(self, settled_level, searched, err));
    size_t kept = *new_count;
    for (size_t i = kept; i < out->count; i++)
        if (selected_count(&out->items[i])) out->items[kept++] = out->items[i];
    out->count = kept;
    return CENOTE_OK;
}

static void select_all(cn_sources sources, size_t count) {
    for (size_t i = 0; i < count; i++) sources.items[i].selection = NULL;
}

static cenote_status write_changelog(runner *self, cn_sources sources, int32_t settled_level, cenote_error *err) {
    const cn_record_reader *reader = self->job->reader;
    cn_changelog_spec spec = {reader->records.site->context, &reader->merge, settled_level,
                              self->job->view->rules.compared_columns};
    CN_AUTO(cn_runs) runs = {0};
    cn_stream *changes;
    CN_TRY(cn_records_runs(&reader->records, sources, &self->arena, &runs, err));
    CN_TRY(cn_changelog_of_runs(&spec, runs, &changes, err));
    return cn_rolling_writer_drain(&self->task->changelog, changes, err);
}

static cenote_status delete_selected(const runner *self, const cn_source *source, cenote_error *err) {
    uint32_t rows[MARK_STEP_ROWS];
    int64_t positions[MARK_STEP_ROWS];
    for (size_t first = 0; first < (size_t)source->file->row_count; first += MARK_STEP_ROWS) {
        size_t count = cn_bits_to_rows(source->selection + first / 8,
                                       CN_MIN(MARK_STEP_ROWS, (size_t)source->file->row_count - first), rows);
        for (size_t i = 0; i < count; i++) positions[i] = (int64_t)(first + rows[i]);
        CN_TRY(cn_vector_edit_mark(self->job->vectors, source->file, positions, count, err));
    }
    return CENOTE_OK;
}

/* For first-row: leaves in `rivals`, and in the inputs, only the new rows whose key is not there yet. */
static void keep_first_rows(runner *self, cn_sources *rivals, size_t new_count) {
    self->task->upgrades &= rivals->count == new_count;
    rivals->count = new_count;
    for (const cn_source *source = rivals->items; source < rivals->items + new_count; source++) {
        uint8_t *bits = (uint8_t *)source->selection;
        for (size_t i = 0; i < cn_bits_size((size_t)source->file->row_count); i++) bits[i] = (uint8_t)~bits[i];
        self->inputs.items[source->file - self->files.items].selection = bits;
    }
}

static cenote_status look_up(runner *self, cenote_error *err) {
    const cn_table_config *config = self->config;
    bool keeps_first = config->merge_engine == CN_ENGINE_FIRST_ROW, logs = self->job->producer == CN_PRODUCER_LOOKUP;
    bool needs_old_rows = config->merge_engine != CN_ENGINE_DEDUPLICATE || config->sequence.count;
    if (!needs_old_rows && !logs && !config->deletion_vectors) return CENOTE_OK;
    cn_sources rivals;
    size_t new_count;
    CN_TRY(find_rivals(self, 1, logs, &rivals, &new_count, err));
    if (keeps_first)
        keep_first_rows(self, &rivals, new_count);
    else
        select_all(rivals, new_count);
    for (const cn_source *old = rivals.items + new_count; old < rivals.items + rivals.count; old++) {
        if (old->file->level <= self->job->pick.level) continue;
        if (config->deletion_vectors) CN_TRY(delete_selected(self, old, err));
        if (needs_old_rows) self->inputs.items[self->inputs.count++] = *old;
        self->task->upgrades &= !needs_old_rows;
    }
    return logs && new_count ? write_changelog(self, rivals, 1, err) : CENOTE_OK;
}

static cenote_status log_full_compaction(runner *self, cenote_error *err) {
    cn_sources rivals;
    size_t new_count;
    CN_TRY(find_rivals(self, self->job->pick.top_level, true, &rivals, &new_count, err));
    select_all(rivals, new_count);
    return new_count ? write_changelog(self, rivals, self->job->pick.top_level, err) : CENOTE_OK;
}

static cenote_status rewrite(runner *self, cenote_error *err) {
    cn_compaction_task *task = self->task;
    const cn_compaction_job *job = self->job;
    cn_stream *records;
    task->output.next_sequence = task->files.items->min_sequence;
    CN_TRY(cn_table_has_key(self->config)
               ? cn_records_merge(job->reader, self->inputs, job->pick.drops_retracts, &self->arena, &records, err)
               : cn_records_concat(job->reader, self->inputs, &records, err));
    if (job->pick.drops_retracts) CN_TRY(cn_drop_aged_records(job->view, &records, err));
    CN_TRY(cn_rolling_writer_drain(&task->output, records, err));
    for (size_t i = 0; i < task->files.count; i++)
        CN_TRY(cn_vector_edit_drop(job->vectors, &task->files.items[i], err));
    return CENOTE_OK;
}

cenote_status cn_compaction_task_run(cn_compaction_task *task, cenote_error *err) {
    const cn_compaction_job *job = task->job;
    CN_AUTO(cn_spill) spill = {job->view, job->reader, job->bucket, task->range,
                               .files = {job->target, .directory = task->output.directory}};
    CN_AUTO(runner) self = {.task = task, .job = job, .config = job->view->config, .files = task->files};
    if (cn_table_has_key(self.config)) CN_TRY(cn_spill_reduce(&spill, &self.files, err));
    CN_TRY(cn_sources_of(job->bucket, self.files, job->settled.count, &self.arena, &self.inputs, err));
    self.inputs.range = task->range;
    if (self.config->needs_lookup) CN_TRY(look_up(&self, err));
    if (job->producer == CN_PRODUCER_FULL_COMPACTION && job->pick.level == job->pick.top_level)
        CN_TRY(log_full_compaction(&self, err));
    return task->upgrades ? CENOTE_OK : rewrite(&self, err);
}
