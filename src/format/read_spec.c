/* read_spec.c: a read's filter and projection, for readers that cannot push them into their decoding. */
#include "format/format.h"

#include "column/gather.h"

bool *cn_read_spec_needed(const cn_read_spec *spec, const cn_type *type, cn_arena *arena) {
    bool *needed = cn_arena_alloc(arena, type->field_count, sizeof *needed);
    for (size_t i = 0; needed && i < spec->column_count; i++) needed[spec->columns[i]] = true;
    if (needed && spec->filter) cn_predicate_columns(spec->filter, needed);
    return needed;
}

cenote_status cn_read_spec_apply(cenote_context *context, const cn_read_spec *spec, const cn_batch *whole,
                                 cn_batch *out, cenote_error *err) {
    if (!spec->filter) return cn_batch_project(whole, spec->columns, spec->column_count, out, err);
    CN_AUTO(cn_block_ref) matches = NULL;
    CN_AUTO(cn_batch) chosen = {0};
    CN_TRY(cn_block_new(context, cn_bits_size(whole->length), &matches, err));
    CN_TRY(cn_predicate_evaluate(context, spec->filter, whole->children, whole->length, matches->data, err));
    CN_TRY(cn_batch_project(whole, spec->columns, spec->column_count, &chosen, err));
    return cn_column_filter(context, &chosen, matches->data, out, err);
}
