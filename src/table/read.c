/* read.c: reads splits as one ordered, parallel stream of parts. A part is a file that can be read as it is, with the
 * whole filter pushed down, or a section that is merged, with only the filter on keys pushed down. */
#include "table/read.h"

#include "base/monitor.h"
#include "meta/vectors.h"
#include "table/audit.h"
#include "table/files_ahead.h"
#include "table/joined/join.h"
#include "table/joined/ranges.h"
#include "table/plain/plain.h"
#include "table/prune.h"
#include "table/section_read.h"

typedef struct {
    cn_scan *scan;
    cn_plan plan; /* its arena also holds what is below */
    cn_column_set columns;
    cn_reading reading;
    cn_file_scan raw;
    cn_section_scan merged;
    const cn_predicate *after_merge; /* on the merge's output, which starts with `columns` */
    const size_t *kept_columns;      /* of that output */

    size_t next_split, next_part;
    bool is_merged; /* this and the next are of the split at hand */
    cn_sections sections;
    /* If set, files whose every row is wanted are counted here instead of being read. */
    uint64_t *unread_rows;
    uint64_t rows_given;
} reader;

static void reader_release(void *state) {
    reader *self = state;
    if (!self) return;
    cn_ahead_close(self->raw.ahead);
    cn_plan_clear(&self->plan);
    cn_scan_release(self->scan);
    free(self);
}

typedef reader *reader_ref;
static void reader_ref_clear(reader_ref *self) { reader_release(*self); }

static cenote_status filter_merged(void *state, cn_batch *batch, cenote_error *err) {
    const reader *self = state;
    return cn_batch_select(self->raw.site->context, batch, self->after_merge, self->kept_columns,
                           self->raw.column_count, err);
}

/* Lists the marked columns that `list` lacks after those that it has. */
static cenote_status extend(cn_column_set list, const bool *marked, const cn_type *row, cn_arena *arena,
                            cn_column_set *out, cenote_error *err) {
    size_t *indexes;
    ptrdiff_t *positions;
    CN_NEW(indexes, arena, row->field_count, err);
    CN_SET(positions, cn_column_positions(list, row, arena), err);
    size_t count = 0;
    for (; count < list.count; count++) indexes[count] = list.indexes[count];
    for (size_t i = 0; i < row->field_count; i++)
        if (marked[i] && positions[i] < 0) indexes[count++] = i;
    *out = (cn_column_set){indexes, count, NULL};
    return CENOTE_OK;
}

/* Records hold the wanted columns, then those of the filter on values, then those that only the merge needs. */
static cenote_status prepare_merging(reader *self, cenote_error *err) {
    const cn_table_config *config = self->scan->config;
    const cn_type *row = config->schema->type;
    cn_arena *arena = &self->plan.arena;
    const cn_predicate *on_keys = NULL, *on_values = NULL;
    if (self->scan->row_filter)
        CN_TRY(cn_filter_split_by_key(config, self->scan->row_filter, arena, &on_keys, &on_values, err));
    bool *marked;
    cn_column_set output, records;
    CN_NEW(marked, arena, row->field_count, err);
    if (on_values) cn_predicate_columns(on_values, marked);
    CN_TRY(extend(self->columns, marked, row, arena, &output, err));
    if (on_keys) cn_predicate_columns(on_keys, marked);
    for (size_t i = 0; i < output.count; i++) marked[output.indexes[i]] = true;
    CN_TRY(cn_merge_mark_needed(config, marked, err));
    CN_TRY(extend(output, marked, row, arena, &records, err));

    cn_section_scan *merged = &self->merged;
    CN_TRY(cn_merge_spec_init(config, records.indexes, records.count, true, arena, &merged->merge, err));
    size_t *counting, *merged_columns, *kept;
    CN_NEW(counting, arena, merged->merge.type->field_count, err);
    CN_NEW(merged_columns, arena, merged->merge.type->field_count, err);
    CN_NEW(kept, arena, merged->merge.type->field_count, err);
    for (size_t i = 0; i < merged->merge.type->field_count; i++) counting[i] = merged_columns[i] = kept[i] = i;
    merged_columns[output.count] = cn_merge_kind_column(&merged->merge);
    kept[self->columns.count] = output.count;
    self->kept_columns = kept;
    merged->exact_records = self->scan->kinds != CN_KINDS_NONE;
    merged->files = self->raw;
    merged->files.type = merged->merge.type;
    merged->files.columns = counting;
    merged->files.column_count = merged->merge.type->field_count;
    merged->files.filter = NULL;
    merged->files.batch_rows = CN_BATCH_ROWS;
    merged->output =
        (cn_merge_output){merged_columns, output.count + merged->exact_records,
                          .drop_retracts = self->scan->kinds <= CN_KINDS_OF_ROWS, .batch_rows = self->raw.batch_rows};

    ptrdiff_t *positions;
    CN_SET(positions, cn_column_positions(records, row, arena), err);
    if (on_keys) CN_TRY(cn_predicate_split(on_keys, positions, arena, &merged->files.filter, NULL, err));
    if (on_values) CN_TRY(cn_predicate_split(on_values, positions, arena, &self->after_merge, NULL, err));
    if (on_values) merged->finish = (cn_transform){filter_merged, NULL, self};
    return CENOTE_OK;
}

/* Has files give the kind after the wanted columns. */
static cenote_status add_kind_column(reader *self, cenote_error *err) {
    cn_arena *arena = &self->plan.arena;
    size_t count = self->raw.type->field_count, *columns;
    cn_field *fields;
    CN_NEW(fields, arena, count + 1, err);
    CN_NEW(columns, arena, self->columns.count + 1, err);
    for (size_t i = 0; i < count; i++) fields[i] = self->raw.type->fields[i];
    for (size_t i = 0; i < self->columns.count; i++) columns[i] = self->columns.indexes[i];
    fields[count] =
        (cn_field){.name = CN_VALUE_KIND_NAME, .type = cn_type_simple(CN_TYPE_TINYINT, false), .id = CN_VALUE_KIND_ID};
    columns[self->raw.column_count++] = count;
    self->raw.columns = columns;
    CN_SET(self->raw.type, cn_type_row(arena, fields, count + 1, false), err);
    return CENOTE_OK;
}

static cenote_status open_raw(reader *self, const cn_split *split, const cn_data_file *file, cn_stream **out,
                              cenote_error *err) {
    if (cn_schema_is_plain(self->scan->config->schema))
        return cn_plain_file_stream_open(&self->raw, (cn_file_choice){.split = split, .file = file}, out, err);
    int64_t live_rows = cn_data_file_live_rows(file);
    cn_file_choice choice = {.split = split, .file = file, .assume_inserts = !cn_table_has_key(self->scan->config)};
    if (!self->unread_rows || self->raw.filter || live_rows == CN_ABSENT)
        return cn_file_stream_open(&self->raw, choice, out, err);
    *self->unread_rows += (uint64_t)live_rows;
    return CENOTE_OK;
}

/* `next_part` is at the file after the first of the range, and moves past its last. */
static cenote_status open_range(reader *self, const cn_split *split, cn_stream **out, cenote_error *err) {
    cn_data_files range = cn_range_at(split->files, self->next_part - 1);
    self->next_part += range.count - 1;
    if (range.count == 1 && !cn_file_is_dedicated(range.items)) return open_raw(self, split, range.items, out, err);
    return cn_join_stream_open(&self->raw, split, range, out, err);
}

/* Moves on by one file, section or split, which may yield no part. */
static cenote_status step(reader *self, cn_stream **out, cenote_error *err) {
    const cn_table_config *config = self->scan->config;
    const cn_split *split = &self->plan.splits.items[self->next_split];
    if (self->next_part == 0)
        self->is_merged =
            self->reading == CN_READ_ROWS ? cn_split_is_merged(config, split) : self->reading == CN_READ_IN_KEY_ORDER;
    if (self->is_merged && self->next_part == 0)
        CN_TRY(cn_sections_of(config->key.type, split->files, &self->plan.arena, &self->sections, err));
    size_t part = self->next_part++;
    if (part == (self->is_merged ? self->sections.count : split->files.count)) {
        self->next_split++;
        self->next_part = 0;
        return CENOTE_OK;
    }
    if (!self->is_merged && config->data_evolution) return open_range(self, split, out, err);
    if (!self->is_merged) return open_raw(self, split, &split->files.items[part], out, err);
    const cn_section *section = &self->sections.items[part];
    if (section->file_count == 1 && section->files[0]->delete_row_count == 0)
        return open_raw(self, split, section->files[0], out, err);
    return cn_section_stream_open(&self->merged, split, section, out, err);
}

static cenote_status next_part(void *state, cn_stream **out, cenote_error *err) {
    reader *self = state;
    while (!*out && self->next_split < self->plan.splits.count) CN_TRY(step(self, out, err));
    return CENOTE_OK;
}

static cenote_status report_progress(void *state, cn_batch *batch, cenote_error *err) {
    reader *self = state;
    self->rows_given += batch->length;
    /* A filter or a merge gives fewer rows than the files hold, so finished splits count too. */
    uint64_t total = self->plan.counts.rows, splits_begun = CN_MAX(self->next_split, 1) - 1;
    uint64_t done = CN_MAX(self->rows_given, total / self->plan.splits.count * splits_begun);
    return cn_monitor_report(self->scan->monitor,
                             (cenote_progress){"reading", self->rows_given, CN_MIN(done, total), total}, err);
}

/* Takes the plan. */
static cenote_status open_reader(cn_scan *scan, cn_plan *plan, cn_reading reading, uint64_t *unread_rows,
                                 cn_stream **out, cenote_error *err) {
    CN_AUTO(reader_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->scan = cn_scan_retain(scan);
    self->plan = CN_MOVE(*plan);
    self->reading = reading;
    self->unread_rows = unread_rows;
    self->columns = unread_rows ? (cn_column_set){0} : scan->columns;
    size_t batch_rows = scan->batch_rows;
    if (scan->has_limit && !scan->row_filter && !scan->audit) batch_rows = CN_MIN(batch_rows, CN_MAX(scan->limit, 1));
    self->raw = (cn_file_scan){.site = &scan->table->site,
                               .config = scan->config,
                               .schemas = scan->schemas,
                               .type = scan->config->schema->type,
                               .columns = self->columns.indexes,
                               .column_count = self->columns.count,
                               .filter = scan->row_filter,
                               .batch_rows = batch_rows,
                               .no_pruning = scan->no_pruning,
                               .monitor = scan->monitor};
    if (scan->kinds != CN_KINDS_NONE) CN_TRY(add_kind_column(self, err));
    /* Counting and a limit may leave most files unopened. */
    if (!unread_rows && !scan->has_limit)
        CN_TRY(cn_files_fetch_ahead(&self->raw, self->plan.splits, &self->plan.arena, err));
    if (cn_table_has_key(scan->config)) CN_TRY(prepare_merging(self, err));

    cenote_context *context = scan->table->site.context;
    reader *state = CN_MOVE(self);
    cn_stream *stream;
    CN_TRY(cn_stream_concat(context, (cn_parts){next_part, reader_release, state}, 0, &stream, err));
    if (scan->monitor && state->plan.counts.rows)
        CN_TRY(cn_stream_transform(stream, (cn_transform){report_progress, NULL, state}, &stream, err));
    *out = stream;
    return CENOTE_OK;
}

cenote_status cn_scan_read_files(cn_scan *scan, cn_splits splits, cn_reading reading, cn_stream **out,
                                 cenote_error *err) {
    return open_reader(scan, &(cn_plan){.splits = splits}, reading, NULL, out, err);
}

cenote_status cn_scan_present(const cn_scan *scan, cn_stream *rows, cn_stream **out, cenote_error *err) {
    if (scan->audit) CN_TRY(cn_stream_transform(rows, cn_audit_transform(scan), &rows, err));
    if (scan->has_limit) CN_TRY(cn_stream_limit(scan->table->site.context, rows, scan->limit, &rows, err));
    *out = rows;
    return CENOTE_OK;
}

/* Takes the plan. */
static cenote_status read_plan(cn_scan *scan, cn_plan *plan, uint64_t *unread_rows, cn_stream **out,
                               cenote_error *err) {
    cn_stream *rows;
    CN_TRY(open_reader(scan, plan, CN_READ_ROWS, unread_rows, &rows, err));
    return cn_scan_present(scan, rows, out, err);
}

cenote_status cn_plan_read(cn_scan *scan, cn_plan *plan, cn_stream **out, cenote_error *err) {
    return read_plan(scan, plan, NULL, out, err);
}

cenote_status cn_scan_read(cn_scan *scan, cn_stream **out, cenote_error *err) {
    CN_AUTO(cn_plan) plan = {0};
    CN_TRY(cn_plan_build(scan, &plan, err));
    return read_plan(scan, &plan, NULL, out, err);
}

cenote_status cn_scan_read_split(cn_scan *scan, cn_bytes split, cn_stream **out, cenote_error *err) {
    CN_AUTO(cn_plan) plan = {.splits.count = 1};
    CN_NEW(plan.splits.items, &plan.arena, 1, err);
    CN_TRY(cn_split_parse(split, scan->snapshot ? scan->snapshot->id : 0, &plan.arena, plan.splits.items, err));
    if (plan.splits.items->of_other_branch) scan = scan->other;
    if (!scan) return cn_fail(err, CENOTE_INVALID, "the split is of a branch that the scan does not read");
    /* Batches are not tested against the partition filter, and the split may come from a scan that had none. */
    cn_manifest_entry entry = {.partition = plan.splits.items->partition};
    bool keep;
    CN_TRY(cn_pruner_keep_entry(&(cn_pruner){.scan = scan}, &entry, &keep, err));
    plan.splits.count = keep;
    for (size_t i = 0; keep && i < plan.splits.items->files.count; i++)
        plan.counts.rows += (uint64_t)plan.splits.items->files.items[i].row_count;
    return read_plan(scan, &plan, NULL, out, err);
}

cenote_status cn_rows_count(cn_stream *rows, uint64_t *count, cenote_error *err) {
    CN_AUTO(cn_stream_ref) stream = rows;
    CN_AUTO(cn_batch) batch = {0};
    do {
        CN_TRY(cn_stream_next(stream, &batch, err));
        *count += batch.length;
    } while (batch.length);
    return CENOTE_OK;
}

cenote_status cn_scan_count(cn_scan *scan, uint64_t *out, cenote_error *err) {
    CN_AUTO(cn_plan) plan = {0};
    CN_TRY(cn_plan_build(scan, &plan, err));
    return cn_plan_count(scan, &plan, out, err);
}

cenote_status cn_plan_count(cn_scan *scan, cn_plan *plan, uint64_t *out, cenote_error *err) {
    uint64_t count = 0;
    cn_stream *stream;
    CN_TRY(read_plan(scan, plan, scan->audit ? NULL : &count, &stream, err));
    CN_TRY(cn_rows_count(stream, &count, err));
    *out = scan->has_limit ? CN_MIN(count, scan->limit) : count;
    return CENOTE_OK;
}
