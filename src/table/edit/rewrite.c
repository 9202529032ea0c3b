/* rewrite.c: choosing and changing the rows of a batch, and noting what becomes of a bucket's files.
 * I1. Vectors cannot be described without being stored, so a dry run leaves out whatever would change one. */
#include "table/edit/rewrite.h"

#include "column/gather.h"
#include "table/vector_edit.h"

#define POSITIONS_AT_ONCE 1024

cenote_status cn_rewrite_run(cn_rewrite *self, cenote_error *err) {
    return cn_table_has_key(self->scan->config) ? cn_rewrite_key_table(self, err) : cn_rewrite_append_table(self, err);
}

cenote_status cn_rewrite_choose(const cn_rewrite *self, const cn_predicate *filter, bool take, const cn_batch *batch,
                                cn_block **out, cenote_error *err) {
    cenote_context *context = self->scan->table->site.context;
    CN_AUTO(cn_block_ref) chosen = NULL;
    CN_AUTO(cn_block_ref) ids = NULL;
    CN_TRY(cn_block_new(context, cn_bits_size(batch->length), &chosen, err));
    memset(chosen->data, 0xff, cn_bits_size(batch->length));
    if (filter) CN_TRY(cn_predicate_evaluate(context, filter, batch->children, batch->length, chosen->data, err));
    if (self->rows) CN_TRY(cn_row_ids(context, batch, self->scan->columns, &ids, err));
    for (size_t row = 0; ids && row < batch->length; row++) {
        cn_row_id id = ((const cn_row_id *)ids->data)[row];
        if (cn_bit_get(chosen->data, row) &&
            !(take ? cn_row_set_take(self->rows, id) : cn_row_set_find(self->rows, id)))
            cn_bit_unset(chosen->data, row);
    }
    *out = CN_MOVE(chosen);
    return CENOTE_OK;
}

cenote_status cn_rewrite_apply(const cn_rewrite *self, uint8_t *chosen, cn_batch *batch, cenote_error *err) {
    cenote_context *context = self->scan->table->site.context;
    if (!cn_bits_count(chosen, 0, batch->length)) return CENOTE_OK;
    if (self->assignments.count) return cn_assignments_apply(context, self->assignments, chosen, batch, err);
    CN_AUTO(cn_batch) all = CN_MOVE(*batch);
    for (size_t i = 0; i < cn_bits_size(all.length); i++) chosen[i] = (uint8_t)~chosen[i];
    return cn_column_filter(context, &all, chosen, batch, err);
}

void cn_bucket_rewrite_clear(cn_bucket_rewrite *self) { cn_vector_edit_ref_clear(&self->vectors); }

static cenote_status open_vectors(cn_bucket_rewrite *self, cenote_error *err) {
    const cn_table *table = self->edit->table;
    if (self->vectors) return CENOTE_OK;
    return cn_vector_edit_open(&table->site, &table->config, self->indexes, self->bucket->partition,
                               self->bucket->bucket, &self->vectors, err);
}

cenote_status cn_bucket_rewrite_remove(cn_bucket_rewrite *self, const cn_data_file *file, cenote_error *err) {
    if (file->vector.index && self->edit->options->dry_run) return CENOTE_OK;
    if (!self->removed.items) CN_NEW(self->removed.items, &self->edit->arena, self->bucket->files.count, err);
    self->removed.items[self->removed.count++] = *file;
    if (!file->vector.index) return CENOTE_OK;
    CN_TRY(open_vectors(self, err));
    return cn_vector_edit_drop(self->vectors, file, err);
}

cenote_status cn_bucket_rewrite_mask(cn_bucket_rewrite *self, const cn_data_file *file, const uint8_t *rows,
                                     cenote_error *err) {
    if (self->edit->options->dry_run) return CENOTE_OK;
    CN_TRY(open_vectors(self, err));
    for (int64_t start = 0; start < file->row_count; start += POSITIONS_AT_ONCE) {
        int64_t positions[POSITIONS_AT_ONCE];
        size_t count = 0;
        for (int64_t row = start; row < CN_MIN(start + POSITIONS_AT_ONCE, file->row_count); row++)
            if (cn_bit_get(rows, (size_t)row)) positions[count++] = row;
        if (count) CN_TRY(cn_vector_edit_mark(self->vectors, file, positions, count, err));
    }
    return CENOTE_OK;
}

cenote_status cn_bucket_rewrite_finish(cn_bucket_rewrite *self, cenote_error *err) {
    cn_edit *edit = self->edit;
    if (!self->removed.count && !self->vectors) return CENOTE_OK;
    cn_message message = {.partition = self->bucket->partition,
                          .bucket = self->bucket->bucket,
                          .total_buckets = self->bucket->total_buckets,
                          .removed_files = self->removed};
    CN_TRY(CN_VEC_PUSH(&edit->messages, message, err));
    if (!self->vectors) return CENOTE_OK;
    cn_namer namer;
    cn_namer_init(&namer, edit->table->site.context);
    return cn_vector_edit_finish(self->vectors, &namer, &edit->arena,
                                 &edit->messages.items[edit->messages.count - 1].vectors, err);
}
