/* set.c: opens each file once to settle the columns, and again to read it.
 * I1. Text files pool what their values show, so a column's type holds its values in all of them.
 * I2. One file is open at a time, besides pipes, which cannot be opened again. A lone file is opened only once. */
#include "format/files/set.h"

#include "column/cast.h"
#include "column/lookup.h"
#include "format/files/folders.h"
#include "format/files/joining.h"
#include "format/text/cell.h"

typedef struct {
    const char *location;
    cn_folders folders;
    cn_source source;
    cn_reader *reader;
    bool is_pipe;
} member;

typedef struct {
    cn_reader reader;
    cenote_context *context;
    cn_file_set_spec spec;
    cn_arena arena;
    member *members;
    size_t member_count, next_member;
    cn_evidence_pool pool;
    cn_joined_columns columns;
    bool has_json;
    cn_read_spec request;
    bool *needed;
} file_set;

static cenote_status open_member(file_set *self, member *file, cenote_error *err) {
    if (file->reader) return CENOTE_OK;
    if (!file->is_pipe)
        CN_TRY(cn_source_open(self->spec.store, file->location, self->spec.monitor, &self->arena, &file->source, err));
    file->is_pipe |= !file->source.file;
    if (self->member_count > 1) CN_TRY(cn_source_spool(&file->source, err));
    cn_source_rewind(&file->source);
    return cn_any_reader_open(self->context, &file->source, self->spec.format, &self->spec.text, &file->reader, err);
}

static void close_member(member *file) {
    cn_reader_ref_clear(&file->reader);
    if (!file->is_pipe) cn_source_clear(&file->source);
}

static cenote_status add_file_columns(file_set *self, member *file, cenote_error *err) {
    CN_TRY(open_member(self, file, err));
    CN_TRY(cn_join_file(&self->columns, file->reader->type, cn_is_text_reader(file->reader), err));
    self->has_json |= cn_is_json_reader(file->reader);
    bool counted = self->reader.row_count >= 0 && file->reader->row_count >= 0;
    self->reader.row_count = counted ? self->reader.row_count + file->reader->row_count : -1;
    if (self->member_count > 1) close_member(file);
    return CENOTE_OK;
}

/* A folder that the caller spelled out is a column only if one is wanted by that name, or if it tells files apart. */
static cenote_status add_folder_column(file_set *self, const cn_folder *folder, cenote_error *err) {
    if (cn_field_match(&self->columns.type, cn_bytes_of(folder->key))) return CENOTE_OK;
    cn_field field = cn_text_column_given(&self->spec.text, cn_bytes_of(folder->key));
    cn_evidence evidence = {0};
    bool varies = false;
    for (size_t i = 0; i < self->member_count; i++) {
        const cn_folder *other = cn_folders_find(self->members[i].folders, folder->key);
        varies |= other && !cn_bytes_equal(other->value, folder->value);
        if (other && other->value.data) cn_evidence_add_cell(&evidence, other->value, NULL);
    }
    if (folder->named && !field.name && !(varies && !self->spec.text.schema)) return CENOTE_OK;
    if (!field.name) field = (cn_field){.name = folder->key, .type = cn_evidence_type(&evidence, '.', &self->arena)};
    return field.type ? cn_join_column(&self->columns, field, err) : cn_no_memory(err);
}

/* A key may be missing from every row of JSON. Other files say which columns they have. */
static cenote_status add_typed_column(file_set *self, const cn_field *typed, cenote_error *err) {
    if (cn_field_match(&self->columns.type, cn_bytes_of(typed->name))) return CENOTE_OK;
    if (!self->has_json)
        return cn_suggest_column(
            cn_fail(err, CENOTE_INVALID, "--types names the column '%s', which the input lacks", typed->name),
            &self->columns.type, typed->name, err);
    cn_log(self->context, CENOTE_LOG_WARNING, "--types names the column '%s', which no row has; it is null throughout",
           typed->name);
    return cn_join_column(&self->columns, cn_text_column_given(&self->spec.text, cn_bytes_of(typed->name)), err);
}

static cenote_status settle_columns(file_set *self, cenote_error *err) {
    self->columns.is_nullable = self->member_count > 1;
    if (self->member_count > 1) self->spec.text.pool = &self->pool;
    for (size_t i = 0; i < self->member_count; i++) CN_TRY(add_file_columns(self, &self->members[i], err));
    self->pool.is_complete = true;
    CN_AUTO(cn_map) keys = {0};
    for (size_t i = 0; i < self->member_count; i++) {
        cn_folders folders = self->members[i].folders;
        for (size_t j = 0; j < folders.count; j++) {
            bool added;
            CN_TRY(cn_map_add(&keys, cn_bytes_of(folders.items[j].key), NULL, &added, err));
            if (added || !folders.items[j].named) CN_TRY(add_folder_column(self, &folders.items[j], err));
        }
    }
    const cn_type *types = self->spec.text.types;
    for (size_t i = 0; types && i < types->field_count; i++) CN_TRY(add_typed_column(self, &types->fields[i], err));
    if (self->member_count > 1) self->spec.text.schema = &self->columns.type;
    return CENOTE_OK;
}

/* One file's rows in the set's columns. */
typedef struct {
    file_set *set;
    member *file;
    cn_read_spec spec;
    ptrdiff_t *places; /* for each column of the set: its place in the file's batches, or -1 */
    cn_value *constants;
    cn_arena arena;
    uint64_t rows_before;
} member_rows;

static cenote_status conform_column(const member_rows *self, const cn_batch *batch, size_t index, cn_column *out,
                                    cenote_error *err) {
    const cn_field *field = &self->set->columns.type.fields[index];
    ptrdiff_t place = self->places[index];
    if (place < 0)
        return cn_value_repeat(self->set->context, field->type, &self->constants[index], batch->length, out, err);
    const cn_type *from = self->file->reader->type->fields[self->spec.columns[place]].type;
    size_t row = SIZE_MAX;
    cenote_status status = cn_cast(self->set->context, &batch->children[place], from, field->type, out, &row, err);
    status = cn_context(status, err, "column %s", field->name);
    return row == SIZE_MAX ? status : cn_context(status, err, "row %" PRIu64, self->rows_before + row + 1);
}

static cenote_status conform(void *state, cn_batch *batch, cenote_error *err) {
    member_rows *self = state;
    const file_set *set = self->set;
    CN_AUTO(cn_batch) given = CN_MOVE(*batch);
    CN_AUTO(cn_batch) whole = {0};
    CN_TRY(cn_column_new_struct(given.length, set->columns.type.field_count, &whole, err));
    for (size_t i = 0; i < whole.child_count; i++)
        if (set->needed[i])
            CN_TRY(cn_context(conform_column(self, &given, i, &whole.children[i], err), err, "%s",
                              self->file->source.name));
    self->rows_before += given.length;
    return cn_read_spec_apply(set->context, &set->request, &whole, batch, err);
}

static void release_rows(void *state) {
    member_rows *self = state;
    close_member(self->file);
    cn_arena_clear(&self->arena);
    free(self);
}

static cenote_status constant_of(member_rows *self, const cn_field *field, cn_value *out, cenote_error *err) {
    const cn_folder *folder = cn_folders_find(self->file->folders, field->name);
    *out = CN_NULL_VALUE;
    if (!folder && !self->set->spec.fill_missing && !cn_is_json_reader(self->file->reader))
        return cn_fail(err, CENOTE_INVALID,
                       "other files have this column, but not this one; --fill-missing gives it nulls");
    if (!folder || !folder->value.data) return cn_cell_check_null(field->type, err);
    if (cn_type_is_nested(field->type)) return cn_fail(err, CENOTE_INVALID, "a folder cannot give a nested value");
    CN_AUTO(cn_buffer) scratch = {0};
    cn_spelling spelling = {.decimal_mark = '.', .date_format = self->set->spec.text.date_format};
    CN_TRY(cn_cell_parse(field->type, &spelling, folder->value, &scratch, out, err));
    if (out->is_null) return cn_cell_check_null(field->type, err);
    if (cn_type_layout(field->type) == CN_LAYOUT_BYTES)
        CN_SET(out->bytes.data, cn_arena_copy(&self->arena, out->bytes.data, out->bytes.size), err);
    return CENOTE_OK;
}

static cenote_status start_rows(member_rows *self, cn_stream **out, cenote_error *err) {
    file_set *set = self->set;
    CN_TRY(open_member(set, self->file, err));
    cn_reader *reader = self->file->reader;
    size_t *columns, count = set->columns.type.field_count;
    CN_NEW(columns, &self->arena, count, err);
    CN_NEW(self->places, &self->arena, count, err);
    CN_NEW(self->constants, &self->arena, count, err);
    self->spec = (cn_read_spec){.columns = columns, .batch_rows = set->request.batch_rows};
    for (size_t i = 0; i < count; i++) {
        if (!set->needed[i]) continue;
        const cn_field *field = &set->columns.type.fields[i],
                       *own = cn_field_counterpart(reader->type, &set->columns.type, field);
        self->places[i] = own ? (ptrdiff_t)self->spec.column_count : -1;
        if (own)
            columns[self->spec.column_count++] = (size_t)(own - reader->type->fields);
        else
            CN_TRY(cn_context(constant_of(self, field, &self->constants[i], err), err, "%s: column %s",
                              self->file->source.name, field->name));
    }
    return reader->read(reader, &self->spec, out, err);
}

static cenote_status next_member(void *state, cn_stream **out, cenote_error *err) {
    file_set *self = state;
    if (self->next_member == self->member_count) return CENOTE_OK;
    member_rows *rows;
    CN_SET(rows, malloc(sizeof *rows), err);
    *rows = (member_rows){.set = self, .file = &self->members[self->next_member++]};
    cn_stream *stream;
    cenote_status status = start_rows(rows, &stream, err);
    if (status == CENOTE_OK) return cn_stream_transform(stream, (cn_transform){conform, release_rows, rows}, out, err);
    release_rows(rows);
    return status;
}

static cenote_status set_read(cn_reader *reader, const cn_read_spec *spec, cn_stream **out, cenote_error *err) {
    file_set *self = (file_set *)reader;
    if (reader->type != &self->columns.type) return self->members->reader->read(self->members->reader, spec, out, err);
    self->request = *spec;
    CN_SET(self->needed, cn_read_spec_needed(spec, reader->type, &self->arena), err);
    return cn_stream_concat(self->context, (cn_parts){.next_part = next_member, .state = self}, 1, out, err);
}

static void set_close(cn_reader *reader) {
    file_set *self = (file_set *)reader;
    for (size_t i = 0; i < self->member_count; i++) {
        cn_reader_ref_clear(&self->members[i].reader);
        cn_source_clear(&self->members[i].source);
    }
    cn_joined_columns_clear(&self->columns);
    cn_evidence_pool_clear(&self->pool);
    cn_arena_clear(&self->arena);
    free(self);
}

static void cn_found_files_clear(cn_found_files *files) { free(files->items); }

static cenote_status find_members(file_set *self, cenote_error *err) {
    CN_AUTO(cn_found_files) found = {0};
    for (const char *const *location = self->spec.locations; *location; location++)
        CN_TRY(cn_files_search(self->spec.store, *location, &self->arena, &found, err));
    if (found.count == 0) return cn_fail(err, CENOTE_INVALID, "there is no file to read");
    CN_NEW(self->members, &self->arena, found.count, err);
    self->member_count = found.count;
    for (size_t i = 0; i < found.count; i++) {
        self->members[i].location = found.items[i].location;
        CN_TRY(cn_folders_of(found.items[i], &self->arena, &self->members[i].folders, err));
    }
    return CENOTE_OK;
}

cenote_status cn_file_set_open(cenote_context *context, const cn_file_set_spec *spec, cn_reader **out,
                               cenote_error *err) {
    file_set *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (file_set){.reader = {.type = &self->columns.type, .read = set_read, .close = set_close},
                       .context = context,
                       .spec = *spec,
                       .columns = {.arena = &self->arena, .options = &self->spec.text, .type = {.id = CN_TYPE_ROW}}};
    CN_AUTO(cn_reader_ref) reader = &self->reader;
    if (spec->format) CN_SET(self->spec.format, cn_arena_text(&self->arena, spec->format), err);
    CN_TRY(find_members(self, err));
    CN_TRY(settle_columns(self, err));
    /* A lone file is read as it is, unless it gains a column or its own types are overridden. */
    const cn_reader *lone = self->members->reader;
    bool is_cast = lone && spec->text.types && !cn_is_text_reader(lone);
    if (lone && !is_cast && self->columns.type.field_count <= lone->type->field_count) reader->type = lone->type;
    *out = CN_MOVE(reader);
    return CENOTE_OK;
}
