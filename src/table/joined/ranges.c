/* ranges.c: groups files by row ids, and finds the one that has the present values of each column. */
#include "table/joined/ranges.h"

#include "format/blob/blob.h"
#include "table/blob_refs.h"

cn_row_span cn_file_span(const cn_data_file *file) {
    int64_t first = CN_MIN(CN_MAX(file->first_row_id, 0), INT64_MAX - file->row_count);
    return (cn_row_span){first, first + file->row_count};
}

bool cn_file_is_blob(const cn_data_file *file) { return cn_ends_with(file->name, "." CN_BLOB_FORMAT); }
bool cn_file_is_dedicated(const cn_data_file *file) { return cn_file_is_blob(file) || strstr(file->name, ".vector."); }

static int compare_starts(const void *left, const void *right) {
    const cn_data_file *a = left, *b = right;
    int order = CN_COMPARE(a->first_row_id, b->first_row_id);
    return order ? order : strcmp(a->name, b->name);
}

void cn_ranges_sort(cn_data_files files) { qsort(files.items, files.count, sizeof *files.items, compare_starts); }

cn_data_files cn_range_at(cn_data_files files, size_t start) {
    cn_data_files range = {files.items + start, 1};
    if (range.items->first_row_id == CN_ABSENT) return range;
    int64_t end = cn_file_span(range.items).end;
    for (; start + range.count < files.count && range.items[range.count].first_row_id < end; range.count++)
        end = CN_MAX(end, cn_file_span(&range.items[range.count]).end);
    return range;
}

static int compare_layers(const void *left, const void *right) {
    const cn_data_file *a = *(const cn_data_file *const *)left, *b = *(const cn_data_file *const *)right;
    int order = cn_file_is_dedicated(b) - cn_file_is_dedicated(a);
    if (!order) order = CN_COMPARE(b->max_sequence, a->max_sequence);
    return order ? order : strcmp(b->name, a->name);
}

cenote_status cn_layers_of(cn_data_files range, cn_row_span span, cn_arena *arena, cn_layers *out, cenote_error *err) {
    cn_layers layers = {0};
    CN_NEW(layers.items, arena, range.count, err);
    for (const cn_data_file *file = range.items; file < range.items + range.count; file++)
        if (cn_file_span(file).first <= span.first && span.end <= cn_file_span(file).end)
            layers.items[layers.count++] = file;
    qsort((void *)layers.items, layers.count, sizeof(const cn_data_file *), compare_layers);
    if (!layers.count || cn_file_is_dedicated(layers.items[layers.count - 1]))
        return cn_fail(err, CENOTE_CORRUPT, "no data file covers row id %" PRId64 ", beside %s", span.first,
                       range.items->name);
    *out = layers;
    return CENOTE_OK;
}

cenote_status cn_file_holds(cn_schemas *schemas, const cn_data_file *file, int32_t field_id, bool *out,
                            cenote_error *err) {
    const cn_schema *written;
    CN_TRY(cn_schemas_get(schemas, file->schema_id, &written, err));
    ptrdiff_t at = cn_type_find_id(written->type, field_id);
    *out = at >= 0 && cn_data_file_has_column(file, written->type->fields[at].name);
    return CENOTE_OK;
}

cenote_status cn_layers_assign(cn_layers layers, cn_schemas *schemas, const cn_type *row, cn_arena *arena, size_t **out,
                               cenote_error *err) {
    size_t *givers;
    CN_NEW(givers, arena, row->field_count, err);
    for (size_t i = 0; i < row->field_count; i++)
        for (; givers[i] + 1 < layers.count; givers[i]++) {
            bool holds;
            CN_TRY(cn_file_holds(schemas, layers.items[givers[i]], row->fields[i].id, &holds, err));
            if (holds) break;
        }
    *out = givers;
    return CENOTE_OK;
}

cenote_status cn_layer_take_filter(const size_t *givers, size_t column_count, size_t layer, cn_arena *arena,
                                   const cn_predicate **filter, const cn_predicate **out, cenote_error *err) {
    *out = NULL;
    if (!*filter) return CENOTE_OK;
    ptrdiff_t *mapping;
    CN_NEW(mapping, arena, column_count, err);
    for (size_t i = 0; i < column_count; i++) mapping[i] = givers[i] == layer ? (ptrdiff_t)i : -1;
    return cn_predicate_split(*filter, mapping, arena, out, filter, err);
}

/* The span that all data files of the range have; false if they differ. */
static bool common_span(cn_data_files range, cn_row_span *out) {
    *out = (cn_row_span){0};
    for (const cn_data_file *file = range.items; file < range.items + range.count; file++) {
        cn_row_span span = cn_file_span(file);
        if (cn_file_is_dedicated(file)) continue;
        if (out->end && (span.first != out->first || span.end != out->end)) return false;
        *out = span;
    }
    return out->end > 0;
}

cenote_status cn_pruner_keep_range(const cn_pruner *pruner, cn_bytes partition, cn_data_files range, bool *keep,
                                   cenote_error *err) {
    const cn_predicate *filter = pruner->lone_file.predicate;
    const cn_type *row = pruner->scan->config->schema->type;
    cn_row_span span;
    *keep = true;
    if (!filter || !common_span(range, &span)) return CENOTE_OK;
    CN_AUTO(cn_arena) arena = {0};
    cn_layers layers;
    size_t *givers;
    CN_TRY(cn_layers_of(range, span, &arena, &layers, err));
    CN_TRY(cn_layers_assign(layers, pruner->scan->schemas, row, &arena, &givers, err));
    for (size_t i = 0; i < row->field_count; i++)
        if (cn_type_may_be_dedicated(row->fields[i].type)) givers[i] = SIZE_MAX;
    for (size_t i = 0; i < layers.count && *keep; i++) {
        cn_file_test test = pruner->lone_file;
        CN_TRY(cn_layer_take_filter(givers, row->field_count, i, &arena, &filter, &test.predicate, err));
        CN_TRY(cn_pruner_keep_file(pruner, &test, partition, layers.items[i], keep, err));
    }
    return CENOTE_OK;
}
