/* cast.c: walks nested columns for cn_cast, and enforces NOT NULL.
 * I1. A value that no row shows, under a null parent or outside a list's offsets, is never an error. */
#include "column/cast.h"

#include "column/builder.h"
#include "column/cast_scalar.h"
#include "column/gather.h"
#include "column/type_text.h"
#include "column/value_text.h"

static cenote_status cast_column(const cn_cast_job *job, const cn_column *parent, cn_column *out);

/* Makes a field null wherever its parent is. Leaves `out` empty if it already is. */
static cenote_status hide_under_nulls(const cn_cast_job *job, const cn_column *parent, cn_column *out) {
    const cn_column *column = job->column;
    size_t row = parent->null_count ? 0 : column->length;
    while (row < column->length && (!cn_column_is_null(parent, row) || cn_column_is_null(column, row))) row++;
    if (row == column->length) return CENOTE_OK;
    CN_AUTO(cn_column) null = {0};
    CN_AUTO(cn_block_ref) scratch = NULL;
    CN_TRY(cn_column_new_nulls(job->context, job->from, 1, &null, job->err));
    CN_TRY(cn_block_new(job->context, column->length * sizeof(cn_ref), &scratch, job->err));
    cn_ref *refs = (cn_ref *)scratch->data;
    for (row = 0; row < column->length; row++)
        refs[row] = cn_column_is_null(parent, row) ? (cn_ref){0, 1} : (cn_ref){(uint32_t)row, 0};
    const cn_column *sources[] = {column, &null};
    return cn_column_gather(job->context, sources, 2, refs, column->length, out, job->err);
}

static cenote_status cast_field(const cn_cast_job *job, size_t from_index, const cn_type *to, cn_column *out) {
    CN_AUTO(cn_column) hidden = {0};
    cn_cast_job field = *job;
    field.column = &job->column->children[from_index];
    field.from = job->from->fields[from_index].type;
    field.to = to;
    CN_TRY(hide_under_nulls(&field, job->column, &hidden));
    if (hidden.length) field.column = &hidden;
    return cn_context(cast_column(&field, job->column, out), job->err, "field '%s'",
                      job->from->fields[from_index].name);
}

/* Fields are usually in the same order, which spares wide rows a search for each. */
static ptrdiff_t find_counterpart(const cn_type *row, size_t index, const cn_type *other) {
    const char *name = row->fields[index].name;
    if (index < other->field_count && strcmp(other->fields[index].name, name) == 0) return (ptrdiff_t)index;
    return cn_type_find_name(other, name);
}

static cenote_status cast_struct(const cn_cast_job *job, cn_column *out) {
    for (size_t i = 0; i < job->from->field_count; i++)
        if (find_counterpart(job->from, i, job->to) < 0)
            return cn_fail(job->err, CENOTE_INVALID, "the input has a field '%s' that %s lacks",
                           job->from->fields[i].name, cn_type_name(job->to).text);
    CN_TRY(cn_column_new_struct(job->column->length, job->to->field_count, out, job->err));
    cn_column_share_validity(out, job->column);
    for (size_t i = 0; i < job->to->field_count; i++) {
        ptrdiff_t source = find_counterpart(job->to, i, job->from);
        if (source < 0)
            return cn_fail(job->err, CENOTE_INVALID, "the input lacks the field '%s' of %s", job->to->fields[i].name,
                           cn_type_name(job->to).text);
        CN_TRY(cast_field(job, (size_t)source, job->to->fields[i].type, &out->children[i]));
    }
    return CENOTE_OK;
}

static cenote_status names_as_keys(const cn_cast_job *job, const cn_type *key, cn_column *out) {
    CN_AUTO(cn_builder) builder = {0};
    CN_TRY(cn_builder_init(job->context, key, &builder, job->err));
    for (size_t i = 0; i < job->from->field_count; i++) {
        cn_value name;
        CN_TRY(cn_value_parse(key, cn_bytes_of(job->from->fields[i].name), &name, job->err));
        CN_TRY(cn_builder_append(&builder, name, job->err));
    }
    return cn_builder_finish(&builder, out, job->err);
}

/* Fills the offsets of `out`, and its entries from one key and one column of values for each field. */
static cenote_status interleave(const cn_cast_job *job, const cn_column *keys, const cn_column *values,
                                cn_column *out) {
    size_t width = keys->length, count = (out->length - out->null_count) * width, next = 0;
    if (count >= INT32_MAX) return cn_fail(job->err, CENOTE_UNSUPPORTED, "a batch has more than 2^31 map entries");
    CN_AUTO(cn_arena) scratch = {0};
    const cn_column **sources;
    cn_ref *refs;
    uint32_t *key_rows;
    CN_NEW(sources, &scratch, width, job->err);
    CN_NEW(refs, &scratch, count, job->err);
    CN_NEW(key_rows, &scratch, count, job->err);
    for (size_t i = 0; i < width; i++) sources[i] = &values[i];
    for (uint32_t row = 0; row < out->length; row++) {
        for (uint32_t i = 0; i < width && !cn_column_is_null(out, row); i++) {
            key_rows[next] = i;
            refs[next++] = (cn_ref){row, i};
        }
        out->offsets[row + 1] = (int32_t)next;
    }
    cn_column *entries = out->children;
    CN_TRY(cn_column_new_struct(count, 2, entries, job->err));
    CN_TRY(cn_column_take(job->context, keys, key_rows, count, &entries->children[0], job->err));
    return cn_column_gather(job->context, sources, width, refs, count, &entries->children[1], job->err);
}

/* Every field becomes an entry, also a null one. */
static cenote_status cast_struct_to_map(const cn_cast_job *job, cn_column *out) {
    const cn_field *entry = job->to->fields[0].type->fields;
    if (!cn_type_is_string(entry[0].type) || job->from->field_count == 0) return cn_cast_impossible(job);
    CN_AUTO(cn_column) keys = {0};
    CN_AUTO(cn_column) values = {0};
    CN_TRY(names_as_keys(job, entry[0].type, &keys));
    CN_TRY(cn_column_new_struct(job->column->length, keys.length, &values, job->err));
    for (size_t i = 0; i < keys.length; i++) CN_TRY(cast_field(job, i, entry[1].type, &values.children[i]));
    CN_TRY(cn_column_new_list(job->context, job->column->length, out, job->err));
    cn_column_share_validity(out, job->column);
    return interleave(job, &keys, values.children, out);
}

static cenote_status check_vector_lengths(const cn_cast_job *job) {
    const cn_column *column = job->column;
    for (size_t row = 0; row < column->length; row++) {
        int32_t count = column->offsets[row + 1] - column->offsets[row];
        if (count == job->to->length || cn_column_is_null(column, row)) continue;
        *job->bad_row = row;
        return cn_fail(job->err, CENOTE_INVALID, "cannot convert a list of %d elements to %s", count,
                       cn_type_name(job->to).text);
    }
    return CENOTE_OK;
}

/* A map is a list of key and value pairs, which is also how some libraries hand it over. */
static cenote_status cast_list(const cn_cast_job *job, cn_column *out) {
    const cn_column *column = job->column;
    if (job->to->id == CN_TYPE_VECTOR) CN_TRY(check_vector_lengths(job));
    CN_TRY(cn_column_new_list(job->context, column->length, out, job->err));
    cn_column_share_validity(out, column);
    for (size_t i = 1; i <= column->length; i++) out->offsets[i] = column->offsets[i] - column->offsets[0];

    CN_AUTO(cn_column) shown = {0};
    CN_TRY(cn_column_slice(job->context, column->children, (size_t)column->offsets[0],
                           (size_t)out->offsets[column->length], &shown, job->err));
    size_t bad_element = SIZE_MAX, row = 0;
    cn_cast_job elements = {job->context, &shown,  job->from->fields[0].type, job->to->fields[0].type,
                            &bad_element, job->err};
    cenote_status status = cast_column(&elements, NULL, out->children);
    if (bad_element == SIZE_MAX) return status;
    while ((size_t)out->offsets[row + 1] <= bad_element) row++;
    *job->bad_row = row;
    return status;
}

/* The column is null wherever `parent`, which may be NULL, is. */
static cenote_status check_not_null(const cn_cast_job *job, const cn_column *parent) {
    if (job->to->nullable || job->column->null_count == (parent ? parent->null_count : 0)) return CENOTE_OK;
    size_t row = 0;
    while (!cn_column_is_null(job->column, row) || (parent && cn_column_is_null(parent, row))) row++;
    *job->bad_row = row;
    return cn_fail(job->err, CENOTE_INVALID, "a value is null, but the type is %s NOT NULL",
                   cn_type_name(job->to).text);
}

/* On failure, `out` is the caller's to clear. */
static cenote_status cast_column(const cn_cast_job *job, const cn_column *parent, cn_column *out) {
    const cn_column *column = job->column;
    CN_TRY(check_not_null(job, parent));
    if (column->null_count == column->length)
        return cn_column_new_nulls(job->context, job->to, column->length, out, job->err);
    if (!cn_type_is_nested(job->from) && !cn_type_is_nested(job->to)) return cn_cast_scalars(job, out);
    if (job->from->id == CN_TYPE_ROW && job->to->id == CN_TYPE_MAP) return cast_struct_to_map(job, out);
    if (column->layout != cn_type_layout(job->to)) return cn_cast_impossible(job);
    return column->layout == CN_LAYOUT_LIST ? cast_list(job, out) : cast_struct(job, out);
}

cenote_status cn_cast(cenote_context *context, const cn_column *column, const cn_type *from, const cn_type *to,
                      cn_column *out, size_t *bad_row, cenote_error *err) {
    CN_AUTO(cn_column) result = {0};
    size_t row = SIZE_MAX;
    cenote_status status = cast_column(&(cn_cast_job){context, column, from, to, &row, err}, NULL, &result);
    if (status == CENOTE_OK)
        *out = CN_MOVE(result);
    else if (bad_row)
        *bad_row = row;
    return status;
}
