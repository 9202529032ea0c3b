/* writer.c: a Parquet file from batches: where row groups end, and when bytes go out.
 * I1. Pages do not span batches, so small batches wait in a backlog until they make a page worth having.
 * I2. One stretch of rows is encoded in the background while the caller makes the next batch and the last row group is
 *     written. So a bad row may be reported by the call after the one that brought it.
 * I3. The output is only ever called on the caller's thread. */
#include "column/gather.h"
#include "format/parquet/parquet.h"
#include "format/parquet/write/footer.h"
#include "format/parquet/write/row_group.h"

enum {
    SMALL_BATCH_ROWS = 8192,
    BACKLOG_ROWS = 16384,
    BACKLOG_BYTES = 4 << 20,
    BACKLOG_BATCHES = 32,
    STRETCH_ROWS = 1 << 17,
};

typedef struct {
    cn_writer base;
    cenote_context *context;
    cn_output output;
    const cn_type *type;
    cn_write_settings settings;
    cn_file_layout layout;

    CN_VEC(cn_batch) backlog;
    size_t backlog_rows, backlog_bytes;

    cn_group_encoder encoder;
    size_t group_rows;       /* handed to the encoder */
    size_t group_bytes;      /* encoded, as of the last wait */
    size_t stretch_bytes;    /* in memory, of the rows handed over since then */
    bool group_ends;         /* with those rows */
    uint64_t consumed_bytes; /* in memory, of all rows before them */

    cn_spool outbox;
    uint64_t offset; /* of the end of the outbox in the file */
    cn_footer footer;

    int64_t row_count;
    cn_stats *stats;        /* for each column */
    cn_kept_bounds *bounds; /* likewise */
} parquet_writer;

static cenote_status end_group(parquet_writer *writer, cenote_error *err) {
    cn_group_encoder *encoder = &writer->encoder;
    CN_TRY(cn_footer_add_group(&writer->footer, encoder->chunks, encoder->chunk_count, writer->offset,
                               writer->group_rows, writer->settings.wire_codec, err));
    for (cn_chunk *chunk = encoder->chunks; chunk < encoder->chunks + encoder->chunk_count; chunk++) {
        const cn_leaf *leaf = chunk->leaf;
        if (leaf->step_count == 1)
            CN_TRY(cn_kept_bounds_widen(&writer->bounds[leaf->steps[0].child], leaf, &chunk->exact.bounds, err));
        writer->offset += chunk->dictionary_page.size + chunk->data_pages.size;
        CN_TRY(cn_spool_take(writer->context, &writer->outbox, &chunk->dictionary_page, err));
        CN_TRY(cn_spool_take(writer->context, &writer->outbox, &chunk->data_pages, err));
        cn_chunk_clear(chunk);
    }
    writer->group_rows = 0;
    writer->group_ends = false;
    return CENOTE_OK;
}

/* Waits for the encoder and takes in what it made. */
static cenote_status settle(parquet_writer *writer, cenote_error *err) {
    CN_TRY(cn_group_encoder_wait(&writer->encoder, err));
    writer->consumed_bytes += CN_MOVE(writer->stretch_bytes);
    if (writer->group_ends) CN_TRY(end_group(writer, err));
    writer->group_bytes = 0;
    for (size_t i = 0; i < writer->encoder.chunk_count; i++)
        writer->group_bytes += cn_chunk_size_bytes(&writer->encoder.chunks[i]);
    return CENOTE_OK;
}

/* Ends the open row group, if there is one. */
static cenote_status complete_group(parquet_writer *writer, cenote_error *err) {
    CN_TRY(settle(writer, err));
    if (writer->group_rows == 0) return CENOTE_OK;
    writer->group_ends = true;
    CN_TRY(cn_group_encoder_start(&writer->encoder, (cn_row_range){0}, true, err));
    return settle(writer, err);
}

/* `last` ends the row group with the batch. */
static cenote_status encode_batch(parquet_writer *writer, const cn_batch *batch, bool last, cenote_error *err) {
    const cn_write_settings *settings = &writer->settings;
    size_t row_bytes = cn_column_size_bytes(batch) / batch->length + 1;
    /* Stretches are short enough that no row group runs far past its size. */
    size_t stretch_rows = CN_MIN(settings->group_bytes / row_bytes + 1, (size_t)STRETCH_ROWS);
    for (size_t start = 0; start < batch->length;) {
        CN_TRY(settle(writer, err));
        if (writer->group_bytes >= settings->group_bytes) CN_TRY(complete_group(writer, err));
        size_t count = CN_MIN(CN_MIN(batch->length - start, stretch_rows), settings->group_rows - writer->group_rows);
        cn_row_range rows = {batch, start, count};
        start += count;
        writer->group_rows += count;
        writer->stretch_bytes = count * row_bytes;
        writer->group_ends = writer->group_rows == settings->group_rows || (last && start == batch->length);
        CN_TRY(cn_group_encoder_start(&writer->encoder, rows, writer->group_ends, err));
        if (writer->footer.groups.count) CN_TRY(cn_spool_drain(&writer->outbox, writer->output, err));
    }
    return CENOTE_OK;
}

static void drop_backlog_batches(parquet_writer *writer) {
    while (writer->backlog.count) cn_batch_clear(&writer->backlog.items[--writer->backlog.count]);
}

static cenote_status join_backlog(parquet_writer *writer, cenote_error *err) {
    if (writer->backlog.count < 2) return CENOTE_OK;
    cn_batch joined = {0};
    CN_TRY(cn_column_concat(writer->context, writer->backlog.items, writer->backlog.count, &joined, err));
    drop_backlog_batches(writer);
    writer->backlog.items[writer->backlog.count++] = joined;
    return CENOTE_OK;
}

static cenote_status encode_backlog(parquet_writer *writer, bool last, cenote_error *err) {
    if (writer->backlog.count == 0) return CENOTE_OK;
    CN_TRY(join_backlog(writer, err));
    CN_TRY(encode_batch(writer, &writer->backlog.items[0], last, err));
    drop_backlog_batches(writer);
    writer->backlog_rows = writer->backlog_bytes = 0;
    return CENOTE_OK;
}

/* The rows are copied, since a small slice would keep all of a large batch alive. */
static cenote_status add_to_backlog(parquet_writer *writer, const cn_batch *batch, size_t size_bytes,
                                    cenote_error *err) {
    CN_AUTO_FREE uint32_t *rows = NULL;
    CN_SET(rows, malloc(batch->length * sizeof *rows), err);
    for (size_t i = 0; i < batch->length; i++) rows[i] = (uint32_t)i;
    CN_TRY(CN_VEC_RESERVE(&writer->backlog, writer->backlog.count + 1, err));
    cn_batch copy = {0};
    CN_TRY(cn_column_take(writer->context, batch, rows, batch->length, &copy, err));
    writer->backlog.items[writer->backlog.count++] = copy;
    writer->backlog_rows += batch->length;
    writer->backlog_bytes += size_bytes;
    if (writer->backlog_rows >= BACKLOG_ROWS || writer->backlog_bytes >= BACKLOG_BYTES)
        return encode_backlog(writer, false, err);
    return writer->backlog.count >= BACKLOG_BATCHES ? join_backlog(writer, err) : CENOTE_OK;
}

static cenote_status writer_write(cn_writer *self, const cn_batch *batch, cenote_error *err) {
    parquet_writer *writer = (parquet_writer *)self;
    if (batch->length == 0) return CENOTE_OK;
    CN_ASSERT(batch->child_count == writer->type->field_count);
    writer->row_count += (int64_t)batch->length;
    for (size_t i = 0; i < batch->child_count; i++)
        writer->stats[i].null_count += (int64_t)batch->children[i].null_count;
    size_t size_bytes = cn_column_size_bytes(batch);
    if (batch->length < SMALL_BATCH_ROWS && size_bytes < BACKLOG_BYTES)
        return add_to_backlog(writer, batch, size_bytes, err);
    CN_TRY(encode_backlog(writer, false, err));
    return encode_batch(writer, batch, false, err);
}

static cenote_status encode_everything(parquet_writer *writer, cenote_error *err) {
    CN_TRY(encode_backlog(writer, true, err));
    CN_TRY(complete_group(writer, err));
    cn_group_encoder_rest(&writer->encoder);
    return CENOTE_OK;
}

static cenote_status writer_flush(cn_writer *self, cenote_error *err) {
    parquet_writer *writer = (parquet_writer *)self;
    CN_TRY(encode_everything(writer, err));
    return cn_spool_drain(&writer->outbox, writer->output, err);
}

/* Rows that are not yet encoded are expected to shrink as those before them did. */
static uint64_t writer_size_bytes(const cn_writer *self) {
    const parquet_writer *writer = (const parquet_writer *)self;
    uint64_t encoded = writer->offset + writer->group_bytes;
    double ratio = writer->settings.codec == CN_CODEC_NONE ? 1 : 0.5;
    if (writer->consumed_bytes) ratio = (double)encoded / (double)writer->consumed_bytes;
    double waiting = (double)(writer->stretch_bytes + writer->backlog_bytes) * CN_MIN(ratio, 1);
    return encoded + (uint64_t)waiting + cn_footer_size_bytes(&writer->footer, &writer->layout);
}

static cenote_status writer_finish(cn_writer *self, cn_written *out, cenote_error *err) {
    parquet_writer *writer = (parquet_writer *)self;
    CN_TRY(encode_everything(writer, err));
    CN_AUTO(cn_buffer) tail = {0};
    CN_TRY(cn_footer_write(&writer->footer, &writer->layout, writer->offset, &tail, err));
    CN_TRY(cn_spool_append(writer->context, &writer->outbox, cn_buffer_bytes(&tail), err));
    CN_TRY(cn_spool_drain(&writer->outbox, writer->output, err));
    for (size_t i = 0; i < writer->type->field_count; i++) {
        const cn_bounds *bounds = &writer->bounds[i].bounds;
        writer->stats[i].min = bounds->any ? bounds->min : CN_NULL_VALUE;
        writer->stats[i].max = bounds->any ? bounds->max : CN_NULL_VALUE;
    }
    *out = (cn_written){writer->offset + tail.size, writer->row_count, writer->stats};
    return CENOTE_OK;
}

static void writer_close(cn_writer *self) {
    parquet_writer *writer = (parquet_writer *)self;
    cn_group_encoder_clear(&writer->encoder);
    drop_backlog_batches(writer);
    free(writer->backlog.items);
    cn_spool_clear(&writer->outbox);
    cn_footer_clear(&writer->footer);
    for (size_t i = 0; writer->bounds && i < writer->type->field_count; i++) cn_kept_bounds_clear(&writer->bounds[i]);
    cn_file_layout_clear(&writer->layout);
    free(writer);
}

cenote_status cn_parquet_open_writer(cenote_context *context, const cn_write_spec *spec, cn_output output,
                                     cn_writer **out, cenote_error *err) {
    parquet_writer *writer = NULL;
    CN_SET(writer, calloc(1, sizeof *writer), err);
    writer->base = (cn_writer){writer_write, writer_flush, writer_size_bytes, writer_finish, writer_close};
    CN_AUTO(cn_writer_ref) owner = &writer->base;
    writer->context = context;
    writer->output = output;
    writer->type = spec->type;
    CN_TRY(cn_file_layout_build(spec->type, &writer->layout, err));
    CN_TRY(cn_write_settings_read(spec->options, writer->layout.leaves.count, &writer->settings, err));
    CN_NEW(writer->stats, &writer->layout.arena, spec->type->field_count, err);
    CN_NEW(writer->bounds, &writer->layout.arena, spec->type->field_count, err);
    CN_TRY(cn_group_encoder_init(&writer->encoder, context, &writer->layout, &writer->settings, err));
    CN_TRY(cn_spool_append(context, &writer->outbox, cn_bytes_of(CN_PARQUET_MAGIC), err));
    writer->offset = writer->outbox.size;
    *out = CN_MOVE(owner);
    return CENOTE_OK;
}
