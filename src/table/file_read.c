/* file_read.c: a column is found by its id in the file's schema, and then by that name in the file. Partition columns
 * come from the manifest. A conjunct goes down to the format only if its columns need no conversion. */
#include "table/file_read.h"

#include "base/monitor.h"
#include "column/gather.h"
#include "format/format.h"
#include "meta/file_index/file_index.h"
#include "meta/refusals.h"
#include "meta/vectors.h"
#include "table/blob_refs.h"
#include "table/evolve.h"

/* Where one column of the scan's type comes from. */
typedef struct {
    bool needed; /* by the output or by the residual filter */
    bool is_constant, is_identity, is_position;
    cn_value constant;
    size_t stored_index; /* in the reader's type */
    size_t read_index;   /* in the reader's batches */
    cn_evolution types;
} column_source;

typedef struct {
    cn_stream base;
    const cn_file_scan *scan;
    cn_file_choice choice;
    bool opened;
    cn_file *file;
    cn_reader *reader;
    cn_stream *rows;
    cn_read_spec spec;
    column_source *sources;
    const cn_predicate *residual;
    cn_arena arena;
} file_stream;

cenote_status cn_batch_select(cenote_context *context, cn_batch *batch, const cn_predicate *filter,
                              const size_t *columns, size_t column_count, cenote_error *err) {
    CN_AUTO(cn_batch) all = CN_MOVE(*batch);
    if (!filter) return cn_batch_project(&all, columns, column_count, batch, err);
    CN_AUTO(cn_block_ref) matches = NULL;
    CN_TRY(cn_block_new(context, cn_bits_size(all.length), &matches, err));
    CN_TRY(cn_predicate_evaluate(context, filter, all.children, all.length, matches->data, err));
    CN_AUTO(cn_batch) projected = {0};
    CN_TRY(cn_batch_project(&all, columns, column_count, &projected, err));
    return cn_column_filter(context, &projected, matches->data, batch, err);
}

static void close_file(file_stream *self) {
    cn_stream_ref_clear(&self->rows);
    cn_reader_ref_clear(&self->reader);
    cn_file_ref_clear(&self->file);
}

cenote_status cn_split_file_path(const cn_file_scan *scan, const cn_split *split, const cn_data_file *file,
                                 cn_spelling spelling, cn_arena *arena, const char **out, cenote_error *err) {
    const char *directory;
    CN_TRY(cn_bucket_path(scan->site, scan->config, split->partition, split->bucket, spelling, arena, &directory, err));
    return cn_data_file_path(directory, file, arena, out, err);
}

cenote_status cn_data_file_open(const cn_file_scan *scan, const cn_split *split, const cn_data_file *file,
                                cn_spelling spelling, cn_file **out, cenote_error *err) {
    if (spelling == CN_SPELLING_JAVA && (*out = cn_ahead_take(scan->ahead, file))) return CENOTE_OK;
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_TRY(cn_split_file_path(scan, split, file, spelling, &arena, &path, err));
    return cn_file_open(scan->site->store, path, file->size_bytes, out, err);
}

cenote_status cn_data_file_check_rows(const cn_data_file *file, const cn_file *opened, int64_t row_count,
                                      cenote_error *err) {
    if (row_count < 0 || row_count == file->row_count) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "%s has %" PRId64 " rows, but its manifest says %" PRId64, cn_file_path(opened),
                   row_count, file->row_count);
}

static cenote_status open_spelled(file_stream *self, const cn_format *format, cn_spelling spelling, cenote_error *err) {
    close_file(self);
    CN_TRY(cn_data_file_open(self->scan, self->choice.split, self->choice.file, spelling, &self->file, err));
    return format->open_reader(self->scan->site->context, self->file, &self->reader, err);
}

static cenote_status open_reader(file_stream *self, cenote_error *err) {
    const cn_data_file *file = self->choice.file;
    const cn_format *format = cn_format_find(cn_data_file_format(file->name).text);
    if (!format) return cn_fail(err, CENOTE_UNSUPPORTED, "the format of data file %s is not supported", file->name);
    cenote_status status = open_spelled(self, format, CN_SPELLING_JAVA, err);
    bool spellings_differ = self->scan->config->partition.count && !file->external_path;
    for (int spelling = CN_SPELLING_JAVA + 1;
         status == CENOTE_NOT_FOUND && spellings_differ && spelling < CN_SPELLING_COUNT; spelling++) {
        cenote_error other;
        cenote_status other_status = open_spelled(self, format, (cn_spelling)spelling, &other);
        if (other_status == CENOTE_OK)
            status = CENOTE_OK;
        else if (self->file && other_status != CENOTE_NOT_FOUND)
            status = cn_error_forward(&other, err);
    }
    CN_TRY(status);
    return cn_data_file_check_rows(file, self->file, self->reader->row_count, err);
}

/* The column's place in the file's schema, or -1 if the file does not hold it. */
static ptrdiff_t find_written(const file_stream *self, const cn_schema *written, int32_t id) {
    ptrdiff_t at = cn_type_find_id(written->type, id);
    if (at < 0 || !self->scan->config->data_evolution) return at;
    const cn_field *field = &written->type->fields[at];
    /* A list of columns may be left out if the file has all but those of dedicated files. */
    bool is_elsewhere = cn_type_may_be_dedicated(field->type) && cn_type_find_name(self->reader->type, field->name) < 0;
    return is_elsewhere || !cn_data_file_has_column(self->choice.file, field->name) ? -1 : at;
}

static cenote_status find_source(const file_stream *self, const cn_schema *written, const cn_field *field,
                                 column_source *out, cenote_error *err) {
    ptrdiff_t in_partition = cn_type_find_id(self->scan->config->partition.type, field->id);
    ptrdiff_t in_schema = find_written(self, written, field->id);
    bool is_sequence = field->id == CN_SEQUENCE_NUMBER_ID, is_kind = field->id == CN_VALUE_KIND_ID;
    out->is_position = field->id == CN_POSITION_ID;
    if (out->is_position) return CENOTE_OK;
    out->is_constant = true;
    if (in_partition >= 0)
        return cn_row_field(self->choice.split->partition, (size_t)in_partition, field->type, &out->constant, err);
    bool is_stamped = self->scan->config->orders_by_snapshot && self->choice.file->source == CN_SOURCE_APPEND;
    if (is_sequence && (self->choice.assume_max_sequence || is_stamped)) {
        out->constant.integer = self->choice.file->max_sequence;
    } else if (is_kind && self->choice.assume_inserts) {
        out->constant.integer = 0;
    } else if (in_schema < 0 && !is_sequence && !is_kind) {
        out->constant = CN_NULL_VALUE;
    } else {
        const cn_field *then = in_schema < 0 ? field : &written->type->fields[in_schema];
        ptrdiff_t stored = cn_type_find_name(self->reader->type, then->name);
        if (stored < 0)
            return cn_fail(err, CENOTE_CORRUPT, "%s has no column '%s'", cn_file_path(self->file), then->name);
        out->is_constant = false;
        out->stored_index = (size_t)stored;
        out->types = (cn_evolution){self->reader->type->fields[stored].type, then->type, field->type};
        out->is_identity = cn_evolution_is_identity(out->types);
    }
    return CENOTE_OK;
}

void cn_file_scan_mark(const cn_file_scan *scan, const cn_predicate *filter, bool *used) {
    memset(used, 0, scan->type->field_count * sizeof *used);
    for (size_t i = 0; i < scan->column_count; i++) used[scan->columns[i]] = true;
    if (filter) cn_predicate_columns(filter, used);
}

static cenote_status search_indexes(file_stream *self, const cn_schema *written, cn_candidates *out,
                                    cenote_error *err) {
    const cn_file_scan *scan = self->scan;
    const cn_data_file *file = self->choice.file;
    cn_index_query query = {scan->site, file, NULL, written->type, scan->type, scan->filter};
    const char *name = cn_file_index_sidecar(file), *path;
    if (name) {
        CN_TRY(cn_split_file_path(scan, self->choice.split, file, CN_SPELLING_JAVA, &self->arena, &path, err));
        const char *slash = strrchr(path, '/');
        CN_SET(query.sidecar_path,
               cn_arena_printf(&self->arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name), err);
    }
    return cn_file_index_search(&query, &self->arena, out, err);
}

/* The rows that the caller wants and the deletion vector leaves, among any `candidates`. */
static cenote_status select_rows(file_stream *self, uint8_t *candidates, cenote_error *err) {
    const cn_data_file *file = self->choice.file;
    const uint8_t *live = self->choice.selection;
    if (file->vector.range)
        CN_TRY(cn_vector_selection(self->scan->site, self->scan->config, file, live, &self->arena, &live, err));
    for (size_t i = 0; live && candidates && i < cn_bits_size((size_t)file->row_count); i++) candidates[i] &= live[i];
    self->spec.selection = candidates ? candidates : live;
    return CENOTE_OK;
}

static cenote_status start_reading(file_stream *self, cenote_error *err) {
    const cn_file_scan *scan = self->scan;
    const cn_schema *written;
    CN_TRY(cn_schemas_get(scan->schemas, self->choice.file->schema_id, &written, err));
    CN_TRY(cn_features_check_file(written, self->choice.file, err));
    cn_candidates candidates = {0};
    if (scan->filter && !scan->no_pruning && scan->config->reads_file_indexes)
        CN_TRY(search_indexes(self, written, &candidates, err));
    if (candidates.none) return CENOTE_OK;
    CN_TRY(open_reader(self, err));
    if (self->reader->expect) CN_TRY(self->reader->expect(self->reader, written->type, err));

    size_t count = scan->type->field_count, *read_columns;
    bool *used, *may_be_coded;
    ptrdiff_t *pushable;
    CN_NEW(self->sources, &self->arena, count, err);
    CN_NEW(read_columns, &self->arena, count, err);
    CN_NEW(used, &self->arena, count, err);
    CN_NEW(may_be_coded, &self->arena, count, err);
    CN_NEW(pushable, &self->arena, count, err);
    cn_file_scan_mark(scan, scan->filter, used);
    for (size_t i = 0; i < count; i++) {
        if (used[i]) CN_TRY(find_source(self, written, &scan->type->fields[i], &self->sources[i], err));
        pushable[i] = self->sources[i].is_identity ? (ptrdiff_t)self->sources[i].stored_index : -1;
    }
    self->spec = (cn_read_spec){.columns = read_columns,
                                .may_be_coded = may_be_coded,
                                .no_pruning = scan->no_pruning,
                                .in_step = scan->in_step,
                                .batch_rows = scan->batch_rows};
    if (scan->filter)
        CN_TRY(cn_predicate_split(scan->filter, pushable, &self->arena, &self->spec.filter, &self->residual, err));
    cn_file_scan_mark(scan, self->residual, used);
    for (size_t i = 0; i < count; i++) {
        column_source *source = &self->sources[i];
        source->needed = used[i];
        self->spec.positions |= source->is_position;
        if (!used[i] || source->is_constant || source->is_position) continue;
        if (cn_type_has_blob(source->types.wanted))
            self->spec.batch_rows = CN_MIN(scan->batch_rows, CN_BLOB_BATCH_ROWS);
        source->read_index = self->spec.column_count;
        may_be_coded[source->read_index] =
            scan->may_be_coded && scan->may_be_coded[i] && source->is_identity && !self->residual;
        read_columns[self->spec.column_count++] = source->stored_index;
    }
    CN_TRY(select_rows(self, candidates.bits, err));
    return self->reader->read(self->reader, &self->spec, &self->rows, err);
}

static cenote_status make_column(const file_stream *self, size_t index, cn_batch *read, cn_column *out,
                                 cenote_error *err) {
    cenote_context *context = self->scan->site->context;
    const column_source *source = &self->sources[index];
    const cn_field *field = &self->scan->type->fields[index];
    if (source->is_constant) return cn_value_repeat(context, field->type, &source->constant, read->length, out, err);
    cn_column *stored = &read->children[source->is_position ? self->spec.column_count : source->read_index];
    if (source->is_identity || source->is_position) {
        *out = CN_MOVE(*stored);
        return CENOTE_OK;
    }
    cenote_status status = cn_evolve(context, stored, source->types, out, err);
    if (status == CENOTE_OK) status = cn_blobs_resolve(self->scan->site, field->type, out, err);
    return cn_context(status, err, "%s: column '%s'", cn_file_path(self->file), field->name);
}

static cenote_status file_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    file_stream *self = (file_stream *)stream;
    const cn_file_scan *scan = self->scan;
    if (!self->opened) CN_TRY(start_reading(self, err));
    self->opened = true;
    while (self->rows) {
        CN_AUTO(cn_batch) read = {0};
        CN_AUTO(cn_batch) batch = {0};
        CN_TRY(cn_monitor_check(scan->monitor, err));
        CN_TRY(cn_stream_next(self->rows, &read, err));
        if (!read.length) break;
        CN_TRY(cn_column_new_struct(read.length, scan->type->field_count, &batch, err));
        for (size_t i = 0; i < batch.child_count; i++)
            if (self->sources[i].needed) CN_TRY(make_column(self, i, &read, &batch.children[i], err));
        CN_TRY(cn_batch_select(scan->site->context, &batch, self->residual, scan->columns, scan->column_count, err));
        if (!batch.length) continue;
        *out = CN_MOVE(batch);
        return CENOTE_OK;
    }
    close_file(self);
    return CENOTE_OK;
}

static void file_close(cn_stream *stream) {
    file_stream *self = (file_stream *)stream;
    close_file(self);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_file_stream_open(const cn_file_scan *scan, cn_file_choice choice, cn_stream **out, cenote_error *err) {
    file_stream *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->base = (cn_stream){file_next, file_close};
    self->scan = scan;
    self->choice = choice;
    *out = &self->base;
    return CENOTE_OK;
}
