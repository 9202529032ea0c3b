/* row_group.c: each thread owns one workspace and takes the costliest chunk that is left, so the threads end together
 * and a writer has as many compressors as threads, however many columns it has. */
#include "format/parquet/write/row_group.h"

/* Below this, waking another thread takes longer than the work. */
enum { MIN_SHARED_BYTES = 64 << 10 };

struct cn_chunk_turn {
    cn_chunk *chunk;
};

cenote_status cn_group_encoder_init(cn_group_encoder *encoder, cenote_context *context, const cn_file_layout *layout,
                                    const cn_write_settings *settings, cenote_error *err) {
    size_t count = layout->leaves.count, threads = CN_MIN((size_t)context->options.threads, count);
    encoder->context = context;
    CN_SET(encoder->chunks, calloc(count, sizeof *encoder->chunks), err);
    CN_SET(encoder->turns, calloc(count, sizeof *encoder->turns), err);
    CN_SET(encoder->workspaces, calloc(threads, sizeof *encoder->workspaces), err);
    encoder->chunk_count = count;
    encoder->workspace_count = threads;
    for (size_t i = 0; i < count; i++) {
        encoder->chunks[i].leaf = &layout->leaves.items[i];
        encoder->turns[i].chunk = &encoder->chunks[i];
    }
    for (size_t i = 0; i < threads; i++)
        encoder->workspaces[i] = (cn_page_workspace){.context = context, .settings = settings};
    return CENOTE_OK;
}

void cn_group_encoder_rest(cn_group_encoder *encoder) {
    for (size_t i = 0; i < encoder->workspace_count; i++) cn_page_workspace_clear(&encoder->workspaces[i]);
}

void cn_group_encoder_clear(cn_group_encoder *encoder) {
    cn_task_clear(&encoder->task);
    cn_batch_clear(&encoder->batch);
    cn_group_encoder_rest(encoder);
    for (size_t i = 0; i < encoder->chunk_count; i++) cn_chunk_clear(&encoder->chunks[i]);
    free(encoder->chunks);
    free(encoder->turns);
    free(encoder->workspaces);
    memset(encoder, 0, sizeof *encoder);
}

static cenote_status name_column(const cn_leaf *leaf, cenote_status status, cenote_error *err) {
    CN_AUTO(cn_buffer) path = {0};
    for (size_t i = 0; i < leaf->name_count; i++) cn_buffer_printf(&path, "%s%s", i ? "." : "", leaf->names[i]);
    return cn_context(status, err, "column %s", cn_buffer_text(&path));
}

static cenote_status take_turns(void *argument, size_t workspace, cenote_error *err) {
    cn_group_encoder *encoder = argument;
    for (;;) {
        size_t turn = atomic_fetch_add(&encoder->next_turn, 1);
        if (turn >= encoder->chunk_count) return CENOTE_OK;
        cn_chunk *chunk = encoder->turns[turn].chunk;
        cenote_status status =
            cn_chunk_append(chunk, &encoder->workspaces[workspace], encoder->rows, encoder->last, err);
        if (status != CENOTE_OK) return name_column(chunk->leaf, status, err);
    }
}

static int costliest_first(const void *left, const void *right) {
    const cn_chunk *a = ((const struct cn_chunk_turn *)left)->chunk, *b = ((const struct cn_chunk_turn *)right)->chunk;
    return a->effort != b->effort ? CN_COMPARE(b->effort, a->effort) : CN_COMPARE(a, b);
}

static cenote_status encode_in_parallel(void *argument, size_t unused, cenote_error *err) {
    (void)unused;
    cn_group_encoder *encoder = argument;
    qsort(encoder->turns, encoder->chunk_count, sizeof *encoder->turns, costliest_first);
    return cn_parallel_for(encoder->context, encoder->workspace_count, take_turns, encoder, err);
}

cenote_status cn_group_encoder_start(cn_group_encoder *encoder, cn_row_range rows, bool last, cenote_error *err) {
    encoder->rows = rows;
    encoder->last = last;
    atomic_store(&encoder->next_turn, 0);
    size_t work_bytes = 0;
    for (cn_chunk *chunk = encoder->chunks; chunk < encoder->chunks + encoder->chunk_count; chunk++) {
        size_t size = rows.count ? cn_shred_size_bytes(chunk->leaf, rows) : 0;
        if (chunk->effort == 0) chunk->effort = size;
        work_bytes += size + (last ? chunk->dictionary.count * sizeof(uint64_t) : 0);
    }
    if (!encoder->context->pool || work_bytes < MIN_SHARED_BYTES) return take_turns(encoder, 0, err);
    if (rows.count) CN_TRY(cn_column_share(rows.batch, &encoder->batch, err));
    encoder->rows.batch = &encoder->batch;
    cn_task_start(encoder->context, &encoder->task, encode_in_parallel, encoder, 0);
    return CENOTE_OK;
}

cenote_status cn_group_encoder_wait(cn_group_encoder *encoder, cenote_error *err) {
    cenote_status status = cn_task_wait(&encoder->task, err);
    cn_batch_clear(&encoder->batch);
    return status;
}
