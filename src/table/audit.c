/* audit.c: column 0 of the audit row is the kind, so its column i + 1 is the table's column i. */
#include "table/audit.h"

#include "cenote/changes.h"
#include "table/file_read.h"

#define KIND_BYTES 2

struct cn_audit {
    cn_column_set chosen;
    const cn_predicate *residual;
};

cenote_status cn_audit_row(const cn_type *table, cn_arena *arena, const cn_type **out, cenote_error *err) {
    cn_field *fields;
    CN_NEW(fields, arena, table->field_count + 1, err);
    fields[0] = (cn_field){
        .name = CENOTE_ROW_KIND_COLUMN, .type = cn_type_simple(CN_TYPE_VARCHAR, false), .id = CN_NO_FIELD_ID};
    for (size_t i = 0; i < table->field_count; i++) fields[i + 1] = table->fields[i];
    CN_SET(*out, cn_type_row(arena, fields, table->field_count + 1, false), err);
    return CENOTE_OK;
}

static cenote_status hide_kinds(const cn_type *row, const cn_scan_spec *spec, cn_arena *arena, struct cn_audit *audit,
                                cenote_error *err) {
    const cn_type *table = cn_type_row(arena, row->fields + 1, row->field_count - 1, false);
    if (!table) return cn_no_memory(err);
    CN_TRY(cn_choose_columns(table, spec->columns, arena, &audit->chosen, err));
    size_t *shifted;
    CN_NEW(shifted, arena, audit->chosen.count, err);
    for (size_t i = 0; i < audit->chosen.count; i++) shifted[i] = audit->chosen.indexes[i] + 1;
    audit->chosen.indexes = shifted;
    return cn_predicate_parse(CENOTE_ROW_KIND_COLUMN " IN ('+I', '+U')", row, arena, &audit->residual, err);
}

static cenote_status show_kinds(const cn_type *row, const cn_scan_spec *spec, cn_arena *arena, struct cn_audit *audit,
                                const cn_predicate **on_table, cenote_error *err) {
    CN_TRY(cn_choose_columns(row, spec->columns, arena, &audit->chosen, err));
    const cn_predicate *filter = NULL;
    if (spec->filter) CN_TRY(cn_expression_bind(spec->filter, row, arena, &filter, err));
    if (!filter) return CENOTE_OK;
    ptrdiff_t *mapping;
    CN_NEW(mapping, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++) mapping[i] = (ptrdiff_t)i - 1;
    return cn_predicate_split(filter, mapping, arena, on_table, &audit->residual, err);
}

cenote_status cn_audit_bind(cn_scan *scan, const cn_scan_spec *spec, const cn_predicate **on_table, cenote_error *err) {
    cn_arena *arena = &scan->arena;
    const cn_type *table = scan->config->schema->type, *row;
    struct cn_audit *audit;
    CN_NEW(audit, arena, 1, err);
    CN_TRY(cn_audit_row(table, arena, &row, err));
    if (spec->kinds == CN_KINDS_AUDIT_LOG) {
        CN_TRY(show_kinds(row, spec, arena, audit, on_table, err));
    } else {
        CN_TRY(hide_kinds(row, spec, arena, audit, err));
        if (spec->filter) CN_TRY(cn_expression_bind(spec->filter, table, arena, on_table, err));
    }
    bool *used;
    size_t *columns, count = 0;
    CN_NEW(used, arena, row->field_count, err);
    CN_NEW(columns, arena, row->field_count, err);
    if (audit->residual) cn_predicate_columns(audit->residual, used);
    for (size_t i = 0; i < audit->chosen.count; i++) used[audit->chosen.indexes[i]] = true;
    for (size_t i = 0; i < table->field_count; i++)
        if (used[i + 1]) columns[count++] = i;
    scan->columns = (cn_column_set){columns, count, NULL};
    scan->audit = audit;
    scan->type = audit->chosen.type;
    CN_SET(scan->columns.type, cn_type_project(arena, table, columns, count), err);
    return CENOTE_OK;
}

static cenote_status spell_kinds(cenote_context *context, const cn_column *kinds, cn_column *out, cenote_error *err) {
    static const char names[][KIND_BYTES + 1] = {"+I", "-U", "+U", "-D"};
    CN_TRY(cn_column_new_bytes(context, kinds->length, kinds->length * KIND_BYTES, out, err));
    for (size_t row = 0; row < kinds->length; row++) {
        uint8_t kind = ((const uint8_t *)kinds->values)[row];
        if (kind >= CN_COUNT(names)) return cn_fail(err, CENOTE_CORRUPT, "a record has the row kind %d", kind);
        memcpy((uint8_t *)out->values + row * KIND_BYTES, names[kind], KIND_BYTES);
        out->offsets[row + 1] = (int32_t)((row + 1) * KIND_BYTES);
    }
    return CENOTE_OK;
}

static cenote_status present(void *state, cn_batch *batch, cenote_error *err) {
    const cn_scan *scan = state;
    cenote_context *context = scan->table->site.context;
    CN_AUTO(cn_batch) read = CN_MOVE(*batch);
    CN_TRY(cn_column_new_struct(read.length, scan->config->schema->type->field_count + 1, batch, err));
    CN_TRY(spell_kinds(context, &read.children[scan->columns.count], &batch->children[0], err));
    for (size_t i = 0; i < scan->columns.count; i++)
        batch->children[scan->columns.indexes[i] + 1] = CN_MOVE(read.children[i]);
    const struct cn_audit *audit = scan->audit;
    return cn_batch_select(context, batch, audit->residual, audit->chosen.indexes, audit->chosen.count, err);
}

cn_transform cn_audit_transform(const cn_scan *scan) { return (cn_transform){present, NULL, (void *)scan}; }
