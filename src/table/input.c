/* input.c: as in Java, a null in a NOT NULL column is refused first, and defaults then replace the other nulls. */
#include "table/input.h"

#include "base/pool.h"
#include "column/cast.h"
#include "column/default_value.h"
#include "column/gather.h"
#include "column/lookup.h"
#include "column/type_text.h"
#include "column/value_text.h"
#include "merge/admit.h"

#include <strings.h>

/* Below this many values, waking another thread costs more than the casts. */
#define MIN_PARALLEL_VALUES 32768

typedef struct {
    cenote_context *context;
    const cn_table_config *config;
    const cn_type *type;
    ptrdiff_t kind_column; /* in the input, or -1 */
    uint64_t rows_before;
    const cn_batch *given;
    cn_batch *records;
    cn_merge_rules rules;
    cn_arena arena;
    ptrdiff_t columns[]; /* for each table column, the input's, or -1 */
} input;

static void input_release(void *state) {
    input *self = state;
    if (self) cn_arena_clear(&self->arena);
    free(self);
}

typedef input *input_ref;
static void input_ref_clear(input_ref *self) { input_release(*self); }

/* A name in another letter case will do, where that leaves no doubt. */
static ptrdiff_t find_column(const cn_type *table, const cn_type *given, const char *name) {
    ptrdiff_t found = cn_type_find_name(table, name);
    if (found >= 0) return found;
    for (size_t i = 0; i < table->field_count; i++) {
        const char *candidate = table->fields[i].name;
        if (strcasecmp(candidate, name) != 0 || cn_type_find_name(given, candidate) >= 0) continue;
        if (found >= 0) return -1;
        found = (ptrdiff_t)i;
    }
    return found;
}

static cenote_status refuse_extra(const cn_type *table, const cn_type *given, const char *name, cenote_error *err) {
    const char *nearest = cn_column_nearest(table, cn_bytes_of(name));
    if (nearest && cn_type_find_name(given, nearest) < 0)
        return cn_fail(err, CENOTE_INVALID, "the table has no column '%s'; did you mean '%s'?", name, nearest);
    return cn_fail(err, CENOTE_INVALID, "the table has no column '%s'; --ignore-extra leaves it out", name);
}

static cenote_status match_columns(input *self, const cenote_write_options *options, cenote_error *err) {
    const cn_type *table = self->config->schema->type;
    self->kind_column = options->row_kind_column ? cn_type_find_name(self->type, options->row_kind_column) : -1;
    if (options->row_kind_column && self->kind_column < 0)
        return cn_fail(err, CENOTE_INVALID, "the input has no row kind column '%s'", options->row_kind_column);
    for (size_t i = 0; i < table->field_count; i++) self->columns[i] = -1;
    for (size_t i = 0; i < self->type->field_count; i++) {
        const char *name = self->type->fields[i].name;
        ptrdiff_t column = find_column(table, self->type, name);
        if (column >= 0 && self->columns[column] >= 0)
            return cn_fail(err, CENOTE_INVALID, "the input has column '%s' twice", name);
        if (column >= 0) self->columns[column] = (ptrdiff_t)i;
        if (column < 0 && (ptrdiff_t)i != self->kind_column && !options->ignore_extra)
            return refuse_extra(table, self->type, name, err);
    }
    for (size_t i = 0; i < table->field_count; i++) {
        const cn_field *field = &table->fields[i];
        if (self->columns[i] >= 0) continue;
        if (!field->type->nullable && !field->default_value)
            return cn_fail(err, CENOTE_INVALID, "the input has no column '%s', which is NOT NULL", field->name);
        if (!options->fill_missing && self->config->merge_engine != CN_ENGINE_PARTIAL_UPDATE)
            return cn_fail(err, CENOTE_INVALID, "the input has no column '%s'; --fill-missing gives it %s", field->name,
                           field->default_value ? "its default" : "nulls");
    }
    return CENOTE_OK;
}

static cenote_status replace_nulls(cenote_context *context, const cn_field *field, cn_column *column,
                                   cenote_error *err) {
    CN_AUTO(cn_column) given = CN_MOVE(*column);
    CN_AUTO(cn_column) fallback = {0};
    CN_AUTO(cn_block_ref) block = NULL;
    CN_TRY(cn_default_column(context, field, &fallback, err));
    CN_TRY(cn_block_new(context, given.length * sizeof(cn_ref), &block, err));
    cn_ref *refs = (cn_ref *)block->data;
    for (uint32_t row = 0; row < given.length; row++)
        refs[row] = cn_column_is_null(&given, row) ? (cn_ref){0, 1} : (cn_ref){row, 0};
    return cn_column_gather(context, (const cn_column *[]){&given, &fallback}, 2, refs, given.length, column, err);
}

static cenote_status at_row(const input *self, cenote_status status, size_t row, const char *column,
                            cenote_error *err) {
    if (row == SIZE_MAX) return cn_context(status, err, "column '%s'", column);
    return cn_context(status, err, "row %" PRIu64 ", column '%s'", self->rows_before + row + 1, column);
}

static cenote_status convert_column(void *argument, size_t index, cenote_error *err) {
    const input *self = argument;
    const cn_field *field = &self->config->schema->type->fields[index];
    cn_column *column = &self->records->children[index];
    ptrdiff_t from = self->columns[index];
    size_t bad_row = SIZE_MAX;
    cenote_status status = from < 0 ? cn_column_new_nulls(self->context, field->type, self->given->length, column, err)
                                    : cn_cast(self->context, &self->given->children[from],
                                              self->type->fields[from].type, field->type, column, &bad_row, err);
    if (status == CENOTE_OK && field->default_value && column->null_count)
        status = replace_nulls(self->context, field, column, err);
    return at_row(self, status, bad_row, field->name, err);
}

static int kind_of(cn_bytes text) {
    static const char names[][3] = {"+I", "-U", "+U", "-D"};
    for (int kind = 0; text.size == 2 && kind < 4; kind++)
        if (strncasecmp((const char *)text.data, names[kind], 2) == 0) return kind;
    return -1;
}

/* Fills `kinds` for the rows that the table takes, and clears the bits of `keep` for those that it ignores. */
static cenote_status read_kinds(const input *self, const cn_field *field, const cn_column *column, int8_t *kinds,
                                uint8_t *keep, cenote_error *err) {
    const cn_table_config *config = self->config;
    bool is_text = cn_type_is_string(field->type);
    for (size_t row = 0; row < column->length; row++) {
        int kind = is_text && !cn_column_is_null(column, row) ? kind_of(cn_column_bytes_at(column, row)) : -1;
        cenote_status status = CENOTE_OK;
        if (kind < 0)
            status = cn_fail(err, CENOTE_INVALID, "a row kind must be +I, -U, +U or -D");
        else if (cn_is_retract(kind) &&
                 (config->ignore_delete || (config->ignore_update_before && kind == CN_UPDATE_BEFORE)))
            cn_bit_unset(keep, row);
        else if (cn_is_retract(kind) && !cn_table_has_key(config))
            status = cn_fail(err, CENOTE_INVALID, "a table without a primary key cannot take -U or -D rows");
        else
            kinds[row] = (int8_t)kind;
        CN_TRY(at_row(self, status, row, field->name, err));
    }
    return CENOTE_OK;
}

static cenote_status add_kinds(const input *self, cn_batch *records, cenote_error *err) {
    const cn_table_config *config = self->config;
    bool in_table = config->row_kind_column >= 0, has_kinds = in_table || self->kind_column >= 0;
    if (!has_kinds && !cn_table_has_key(config)) return CENOTE_OK;
    CN_AUTO(cn_column) kinds = {0};
    CN_AUTO(cn_block_ref) keep = NULL;
    CN_TRY(cn_column_new_fixed(self->context, 1, records->length, &kinds, err));
    memset(kinds.values, CN_INSERT, kinds.length);
    if (has_kinds) {
        CN_TRY(cn_block_new(self->context, cn_bits_size(kinds.length), &keep, err));
        memset(keep->data, 0xff, cn_bits_size(kinds.length));
        ptrdiff_t index = in_table ? config->row_kind_column : self->kind_column;
        CN_TRY(read_kinds(self, &(in_table ? config->schema->type : self->type)->fields[index],
                          &(in_table ? records : self->given)->children[index], kinds.values, keep->data, err));
    }
    if (cn_table_has_key(config)) {
        size_t row = 0;
        records->children[records->child_count - 1] = CN_MOVE(kinds);
        cenote_status status = cn_merge_admit(config, &self->rules, records, &row, err);
        CN_TRY(cn_context(status, err, "row %" PRIu64, self->rows_before + row + 1));
    }
    if (!has_kinds) return CENOTE_OK;
    CN_AUTO(cn_batch) all = CN_MOVE(*records);
    return cn_column_filter(self->context, &all, keep->data, records, err);
}

static cenote_status convert(void *state, cn_batch *batch, cenote_error *err) {
    input *self = state;
    size_t count = self->config->schema->type->field_count;
    CN_AUTO(cn_batch) given = CN_MOVE(*batch);
    CN_TRY(cn_column_new_struct(given.length, count + cn_table_has_key(self->config), batch, err));
    self->given = &given;
    self->records = batch;
    cenote_status status = CENOTE_OK;
    if (given.length * count >= MIN_PARALLEL_VALUES)
        status = cn_parallel_for(self->context, count, convert_column, self, err);
    else
        for (size_t i = 0; i < count && status == CENOTE_OK; i++) status = convert_column(self, i, err);
    if (status == CENOTE_OK) status = add_kinds(self, batch, err);
    self->given = NULL;
    self->rows_before += given.length;
    return status;
}

cenote_status cn_table_input_open(cenote_context *context, const cn_table_config *config,
                                  const cenote_write_options *options, const cn_type *type, cn_stream *rows,
                                  cn_stream **out, cenote_error *err) {
    CN_AUTO(cn_stream_ref) taken = rows;
    CN_AUTO(input_ref) self = NULL;
    CN_SET(self, calloc(1, sizeof *self + config->schema->type->field_count * sizeof(ptrdiff_t)), err);
    *self = (input){.context = context, .config = config, .type = type};
    CN_TRY(cn_merge_rules_parse(config, &self->arena, &self->rules, err));
    /* An empty JSON file has neither rows nor columns of its own, and lacks nothing. */
    cenote_error mismatch;
    if (match_columns(self, options, &mismatch) != CENOTE_OK) {
        CN_AUTO(cn_batch) first = {0};
        bool may_be_empty = type->field_count == 0 || (options->row_kind_column && self->kind_column < 0);
        if (may_be_empty) CN_TRY(cn_stream_next(taken, &first, err));
        if (!may_be_empty || first.length) return cn_error_forward(&mismatch, err);
    }
    return cn_stream_transform(CN_MOVE(taken), (cn_transform){convert, input_release, CN_MOVE(self)}, out, err);
}
