/* records.c: both scans share one ROW (the table's columns, sequence number, kind, position), so one filter fits both.
 */
#include "table/records.h"

#include "merge/runs.h"
#include "merge/sections.h"

/* What all the runs of a merge have in one batch each, so that memory grows neither with their number nor with the
 * width of rows: so many rows, and on disk this share of the budget. */
#define MERGE_ROWS (4 * CN_BATCH_ROWS)
#define MERGE_SHARE 16
#define MIN_BATCH_ROWS 256
#define MIN_BUDGET_BYTES ((uint64_t)32 << 20)
/* Streams pull as many parts at once as they have threads, so the budget bounds those too. */
#define THREAD_BYTES ((uint64_t)16 << 20)

/* The table's site, with a context that shares threads and memory but reads ahead by the size of the write buffer. */
static cenote_status narrow_site(const cn_bucket_view *view, cn_arena *arena, cn_site **out, cenote_error *err) {
    const cenote_context *wide = view->table->site.context;
    cenote_context *narrow;
    CN_NEW(narrow, arena, 1, err);
    *narrow = (cenote_context){wide->options,
                               wide->simd,
                               wide->memory,
                               wide->pool,
                               .references = 1,
                               .random = wide->random,
                               .sleep_ms = wide->sleep_ms};
    uint64_t budget_bytes = CN_MAX((uint64_t)view->config->write_buffer_size_bytes, MIN_BUDGET_BYTES);
    narrow->options.threads = CN_MIN(wide->options.threads, budget_bytes / THREAD_BYTES);
    budget_bytes = CN_MIN(budget_bytes, 4 * THREAD_BYTES * narrow->options.threads);
    narrow->options.memory_budget_bytes = CN_MIN(wide->options.memory_budget_bytes, budget_bytes);
    CN_SET(*out, cn_arena_copy(arena, &view->table->site, sizeof **out), err);
    (*out)->context = narrow;
    return CENOTE_OK;
}

static size_t batch_rows_of(const cn_file_scan *scan, cn_sources run, size_t run_count) {
    size_t rows = MERGE_ROWS, budget_bytes = scan->site->context->options.memory_budget_bytes;
    for (size_t i = 0; scan->column_count > scan->config->key.count + 1 && i < run.count; i++) {
        const cn_data_file *file = run.items[i].file;
        rows = CN_MIN(rows,
                      budget_bytes / MERGE_SHARE / ((size_t)file->size_bytes / (size_t)CN_MAX(file->row_count, 1) + 1));
    }
    return CN_MIN(CN_MAX(rows / run_count, MIN_BATCH_ROWS), CN_BATCH_ROWS);
}

static cenote_status prepare_keys(cn_record_reader *self, cn_arena *arena, cenote_error *err) {
    const cn_table_config *config = self->records.config;
    const cn_type *records = self->merge.type;
    size_t count = records->field_count, *columns, *counting;
    cn_field *fields;
    CN_NEW(fields, arena, count + 1, err);
    memcpy(fields, records->fields, count * sizeof *fields);
    fields[count] = (cn_field){"_POSITION", cn_type_simple(CN_TYPE_BIGINT, false), .id = CN_POSITION_ID};
    CN_SET(self->records.type, cn_type_row(arena, fields, count + 1, false), err);
    self->records.column_count = count;

    CN_NEW(columns, arena, config->key.count + 1, err);
    CN_NEW(counting, arena, config->key.count, err);
    for (size_t i = 0; i < config->key.count; i++) columns[counting[i] = i] = config->key.indexes[i];
    columns[config->key.count] = count;
    self->keys = self->records;
    self->keys.columns = columns;
    self->keys.column_count = config->key.count + 1;
    self->key = (cn_ordering){counting, config->key.count, config->key.type};
    return CENOTE_OK;
}

cenote_status cn_record_reader_init(const cn_bucket_view *view, cenote_monitor *monitor, cn_arena *arena,
                                    cn_record_reader *out, cenote_error *err) {
    const cn_table_config *config = view->config;
    size_t count = config->schema->type->field_count, *columns;
    CN_NEW(columns, arena, count + 2, err);
    for (size_t i = 0; i < count + 2; i++) columns[i] = i;
    cn_site *site;
    CN_TRY(narrow_site(view, arena, &site, err));
    *out = (cn_record_reader){.records = {.site = site,
                                          .config = config,
                                          .schemas = view->schemas,
                                          .type = config->schema->type,
                                          .columns = columns,
                                          .column_count = count,
                                          .batch_rows = CN_BATCH_ROWS,
                                          .monitor = monitor}};
    if (!cn_table_has_key(config)) return CENOTE_OK;
    CN_TRY(cn_merge_spec_init(config, columns, count, true, arena, &out->merge, err));
    return prepare_keys(out, arena, err);
}

cenote_status cn_sources_of(const cn_split *bucket, cn_data_files files, size_t extra, cn_arena *arena, cn_sources *out,
                            cenote_error *err) {
    *out = (cn_sources){.bucket = bucket, .count = files.count};
    CN_NEW(out->items, arena, files.count + extra, err);
    for (size_t i = 0; i < files.count; i++) out->items[i].file = &files.items[i];
    return CENOTE_OK;
}

typedef struct {
    cn_file_scan scan;
    cn_sources left;
} chain;

/* The reader has just made the column, so nothing else sees it change. */
static cenote_status shift_positions(void *state, cn_batch *batch, cenote_error *err) {
    const cn_source *source = state;
    int64_t *positions = batch->children[batch->child_count - 1].values;
    if (positions[batch->length - 1] >= source->file->row_count)
        return cn_fail(err, CENOTE_CORRUPT, "%s has more rows than its manifest says", source->file->name);
    for (size_t i = 0; i < batch->length; i++) positions[i] += source->first_position;
    return CENOTE_OK;
}

static cenote_status next_file(void *state, cn_stream **out, cenote_error *err) {
    chain *self = state;
    const cn_file_scan *scan = &self->scan;
    if (!self->left.count) return CENOTE_OK;
    cn_source *source = self->left.items++;
    self->left.count--;
    cn_file_choice choice = {self->left.bucket, source->file, .selection = source->selection};
    cn_stream *stream;
    CN_TRY(cn_file_stream_open(scan, choice, &stream, err));
    if (scan->type->fields[scan->columns[scan->column_count - 1]].id == CN_POSITION_ID)
        return cn_stream_transform(stream, (cn_transform){shift_positions, NULL, source}, out, err);
    *out = stream;
    return CENOTE_OK;
}

static cenote_status open_chain(const cn_file_scan *scan, cn_sources sources, size_t batch_rows, size_t ahead,
                                cn_stream **out, cenote_error *err) {
    chain *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (chain){*scan, sources};
    self->scan.filter = sources.range;
    self->scan.batch_rows = batch_rows;
    self->scan.in_step = ahead == 1;
    return cn_stream_concat(scan->site->context, (cn_parts){next_file, free, self}, ahead, out, err);
}

cenote_status cn_records_concat(const cn_record_reader *reader, cn_sources sources, cn_stream **out,
                                cenote_error *err) {
    return open_chain(&reader->records, sources, CN_BATCH_ROWS, 0, out, err);
}

cenote_status cn_records_keys(const cn_record_reader *reader, cn_sources sources, cn_stream **out, cenote_error *err) {
    return open_chain(&reader->keys, sources, CN_BATCH_ROWS, 0, out, err);
}

static int compare_ages(const void *left, const void *right) {
    const cn_data_file *a = ((const cn_source *)left)->file, *b = ((const cn_source *)right)->file;
    return a->level != b->level ? CN_COMPARE(b->level, a->level) : CN_COMPARE(a->max_sequence, b->max_sequence);
}

static int compare_run_ages(const void *left, const void *right) {
    return compare_ages(((const cn_sources *)left)->items, ((const cn_sources *)right)->items);
}

/* Adds the runs of sources that are all on one level. The nth of them strings together the nth run of each section. */
static cenote_status divide_level(const cn_type *key, cn_sources level, cn_arena *arena, cn_sources *runs,
                                  size_t *run_count, cenote_error *err) {
    cn_data_files files = {NULL, level.count};
    cn_sections sections;
    cn_source *next;
    CN_NEW(files.items, arena, files.count, err);
    CN_NEW(next, arena, files.count, err);
    for (size_t i = 0; i < files.count; i++) files.items[i] = *level.items[i].file;
    CN_TRY(cn_sections_of(key, files, arena, &sections, err));
    for (size_t n = 0, left = files.count; left; n++) {
        cn_sources *run = &runs[(*run_count)++];
        *run = (cn_sources){level.bucket, level.range, next, 0};
        for (const cn_section *section = sections.items; section < sections.items + sections.count; section++)
            for (size_t i = 0; n < section->run_count && i < section->runs[n].count; i++)
                next[run->count++] = level.items[section->runs[n].files[i] - files.items];
        next += run->count;
        left -= run->count;
    }
    return CENOTE_OK;
}

cenote_status cn_records_runs(const cn_file_scan *scan, cn_sources sources, cn_arena *arena, cn_runs *out,
                              cenote_error *err) {
    cn_sources *runs;
    cn_source *sorted;
    int32_t *levels;
    size_t count = 0;
    CN_NEW(runs, arena, sources.count, err);
    CN_SET(sorted, cn_arena_copy(arena, sources.items, sources.count * sizeof *sorted), err);
    qsort(sorted, sources.count, sizeof *sorted, compare_ages);
    for (size_t first = 0, end = 0; first < sources.count; first = end) {
        while (end < sources.count && sorted[end].file->level == sorted[first].file->level) end++;
        cn_sources level = {sources.bucket, sources.range, sorted + first, end - first};
        CN_TRY(divide_level(scan->config->key.type, level, arena, runs, &count, err));
    }
    qsort(runs, count, sizeof *runs, compare_run_ages);
    CN_NEW(levels, arena, count, err);
    CN_NEW(out->streams, arena, count, err);
    out->levels = levels;
    out->count = count;
    for (size_t i = 0; i < count; i++) {
        levels[i] = runs[i].items->file->level;
        CN_TRY(open_chain(scan, runs[i], batch_rows_of(scan, runs[i], count), 1, &out->streams[i], err));
    }
    return CENOTE_OK;
}

cenote_status cn_records_merge(const cn_record_reader *reader, cn_sources sources, bool drop_retracts, cn_arena *arena,
                               cn_stream **out, cenote_error *err) {
    CN_AUTO(cn_runs) runs = {0};
    cn_file_scan scan = reader->records;
    bool *may_be_coded;
    CN_NEW(may_be_coded, arena, reader->merge.type->field_count, err);
    cn_merge_mark_copied(&reader->merge, may_be_coded);
    scan.may_be_coded = may_be_coded;
    CN_TRY(cn_records_runs(&scan, sources, arena, &runs, err));
    cn_merge_output output = {.column_count = reader->merge.type->field_count,
                              .drop_retracts = drop_retracts,
                              .batch_rows = CN_BATCH_ROWS,
                              .source_levels = reader->records.config->needs_lookup ? runs.levels : NULL};
    return cn_merge_runs(reader->records.site->context, &reader->merge, output, (cn_transform){0}, runs.streams,
                         runs.count, out, err);
}
