/* rewrite_append.c: first finds the positions of the chosen rows in every file, reading as little as the filter needs.
 * Only then, and only if some of its rows stay or change, is a file read whole. */
#include "table/edit/rewrite.h"

#include "base/pool.h"
#include "column/gather.h"
#include "meta/manifest.h"
#include "meta/vectors.h"
#include "table/file_read.h"

typedef struct {
    cn_file_choice choice;
    uint8_t *chosen; /* a bit for each position; NULL if none is set */
    int64_t chosen_count;
} candidate;

typedef struct {
    cn_rewrite *rewrite;
    cn_file_scan finding, reading; /* the batches of both end with the position */
    CN_VEC(candidate) files;
} rewriter;

static void rewriter_clear(rewriter *self) {
    for (size_t i = 0; i < self->files.count; i++) free(self->files.items[i].chosen);
    free(self->files.items);
}

static cenote_status prepare_scans(rewriter *self, cn_arena *arena, cenote_error *err) {
    const cn_scan *scan = self->rewrite->scan;
    size_t count = scan->type->field_count, *columns;
    cn_field *fields;
    CN_NEW(fields, arena, count + 1, err);
    CN_NEW(columns, arena, count + 1, err);
    for (size_t i = 0; i < count; i++) fields[i] = scan->type->fields[i];
    for (size_t i = 0; i <= count; i++) columns[i] = i;
    fields[count] =
        (cn_field){.name = "_POSITION", .type = cn_type_simple(CN_TYPE_BIGINT, false), .id = CN_POSITION_ID};
    self->reading = (cn_file_scan){.site = &scan->table->site,
                                   .config = scan->config,
                                   .schemas = scan->schemas,
                                   .columns = columns,
                                   .column_count = count + 1,
                                   .batch_rows = scan->batch_rows,
                                   .monitor = scan->monitor};
    CN_SET(self->reading.type, cn_type_row(arena, fields, count + 1, false), err);
    self->finding = self->reading;
    self->finding.filter = scan->row_filter;
    if (self->rewrite->rows) return CENOTE_OK;
    self->finding.columns += count;
    self->finding.column_count = 1;
    return CENOTE_OK;
}

static cenote_status positions_of(const candidate *file, const cn_batch *batch, const int64_t **out,
                                  cenote_error *err) {
    *out = batch->children[batch->child_count - 1].values;
    if ((*out)[batch->length - 1] < file->choice.file->row_count) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "%s has more rows than its manifest says", file->choice.file->name);
}

static cenote_status find_rows(void *argument, size_t index, cenote_error *err) {
    const rewriter *self = argument;
    candidate *file = &self->files.items[index];
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    CN_TRY(cn_file_stream_open(&self->finding, file->choice, &rows, err));
    for (;;) {
        CN_AUTO(cn_block_ref) chosen = NULL;
        const int64_t *positions;
        CN_TRY(cn_stream_next(rows, &batch, err));
        if (!batch.length) return CENOTE_OK;
        CN_TRY(positions_of(file, &batch, &positions, err));
        CN_TRY(cn_rewrite_choose(self->rewrite, NULL, true, &batch, &chosen, err));
        if (!file->chosen) CN_SET(file->chosen, calloc(cn_bits_size((size_t)file->choice.file->row_count), 1), err);
        for (size_t row = 0; row < batch.length; row++) {
            if (!cn_bit_get(chosen->data, row)) continue;
            cn_bit_set(file->chosen, (size_t)positions[row]);
            file->chosen_count++;
        }
    }
}

/* Stages a file's rows as they are to be; with `only_chosen`, just the changed ones. */
static cenote_status copy_rows(const rewriter *self, const candidate *file, bool only_chosen, cenote_error *err) {
    const cn_rewrite *rewrite = self->rewrite;
    cenote_context *context = self->reading.site->context;
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) read = {0};
    CN_TRY(cn_file_stream_open(&self->reading, file->choice, &rows, err));
    for (;;) {
        CN_AUTO(cn_block_ref) chosen = NULL;
        CN_AUTO(cn_batch) batch = {0};
        const int64_t *positions;
        CN_TRY(cn_stream_next(rows, &read, err));
        if (!read.length) return CENOTE_OK;
        CN_TRY(positions_of(file, &read, &positions, err));
        CN_TRY(cn_block_new(context, cn_bits_size(read.length), &chosen, err));
        memset(chosen->data, 0, cn_bits_size(read.length));
        for (size_t row = 0; row < read.length; row++)
            if (cn_bit_get(file->chosen, (size_t)positions[row])) cn_bit_set(chosen->data, row);
        CN_TRY(cn_batch_project(&read, self->reading.columns, read.child_count - 1, &batch, err));
        CN_TRY(cn_rewrite_apply(rewrite, chosen->data, &batch, err));
        if (only_chosen) {
            CN_AUTO(cn_batch) all = CN_MOVE(batch);
            CN_TRY(cn_column_filter(context, &all, chosen->data, &batch, err));
        }
        CN_TRY(cn_edit_write(rewrite->edit, &batch, err));
    }
}

static cenote_status rewrite_file(const rewriter *self, cn_bucket_rewrite *bucket, const candidate *file,
                                  cenote_error *err) {
    if (!file->chosen_count) return CENOTE_OK;
    self->rewrite->chosen_count += (uint64_t)file->chosen_count;
    bool some_stay = file->chosen_count != cn_data_file_live_rows(file->choice.file);
    bool masks = some_stay && self->reading.config->deletion_vectors;
    if (self->rewrite->assignments.count || (some_stay && !masks)) CN_TRY(copy_rows(self, file, masks, err));
    return masks ? cn_bucket_rewrite_mask(bucket, file->choice.file, file->chosen, err)
                 : cn_bucket_rewrite_remove(bucket, file->choice.file, err);
}

cenote_status cn_rewrite_append_table(cn_rewrite *rewrite, cenote_error *err) {
    cn_edit *edit = rewrite->edit;
    const cn_site *site = &edit->table->site;
    CN_AUTO(rewriter) self = {.rewrite = rewrite};
    cn_splits buckets;
    cn_index_entries indexes;
    CN_TRY(prepare_scans(&self, &edit->arena, err));
    CN_TRY(cn_inventory_live((cn_inventory){rewrite->scan, rewrite->partitions, true}, edit->snapshot, &edit->arena,
                             &buckets, err));
    CN_TRY(cn_index_manifest_read(site, edit->snapshot ? edit->snapshot->index_manifest : NULL, &edit->arena, &indexes,
                                  err));
    for (const cn_split *bucket = buckets.items; bucket < buckets.items + buckets.count; bucket++)
        for (size_t i = 0; i < bucket->files.count; i++)
            CN_TRY(CN_VEC_PUSH(&self.files, ((candidate){.choice = {.split = bucket, .file = &bucket->files.items[i]}}),
                               err));
    if (!rewrite->rows) CN_TRY(cn_parallel_for(site->context, self.files.count, find_rows, &self, err));
    for (size_t i = 0; rewrite->rows && rewrite->rows->row_count && i < self.files.count; i++)
        CN_TRY(find_rows(&self, i, err));

    for (size_t next = 0; next < self.files.count;) {
        CN_AUTO(cn_bucket_rewrite) bucket = {
            .edit = edit, .bucket = self.files.items[next].choice.split, .indexes = indexes};
        for (size_t end = next + bucket.bucket->files.count; next < end; next++)
            CN_TRY(rewrite_file(&self, &bucket, &self.files.items[next], err));
        CN_TRY(cn_bucket_rewrite_finish(&bucket, err));
    }
    return CENOTE_OK;
}
