/* group.c: walks the rows that pruning leaves of a row group, in stretches that keep every column of a batch within
 * CN_BATCH_BYTES. A stretch that turns out too large is decoded again with fewer rows. */
#include "format/parquet/read/group.h"

#include "format/parquet/read/batch.h"
#include "format/parquet/read/prune.h"

typedef struct {
    cn_stream base;
    cn_pq_batcher batcher;
    cn_arena arena;
    cn_pq_part part;
    bool started;
    cn_pq_spans spans;
    size_t next_span;
    size_t stretch_rows, most_rows;
} group_stream;

/* Few enough rows that the largest column should fill half the limit. */
static size_t guess_stretch_rows(const cn_pq_plan *plan, const cn_pq_group_info *group) {
    uint64_t row_bytes = 1;
    for (size_t f = 0; f < plan->field_count; f++) {
        uint64_t field_bytes = cn_pq_node_bytes(plan->fields[f].node, group) / (uint64_t)group->row_count;
        row_bytes = CN_MAX(row_bytes, field_bytes);
    }
    return (size_t)CN_MAX(CN_BATCH_BYTES / 2 / row_bytes, 1);
}

static cenote_status start(group_stream *stream, cenote_error *err) {
    cn_pq_batcher *batcher = &stream->batcher;
    const cn_pq_plan *plan = batcher->plan;
    stream->started = true;
    stream->most_rows = CN_MIN(plan->spec.batch_rows, CN_BATCH_BYTES / sizeof(int64_t));
    stream->stretch_rows = guess_stretch_rows(plan, batcher->group);
    CN_NEW(batcher->chunks, &stream->arena, plan->chunk_count, err);
    for (const cn_pq_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
        for (size_t i = 0; i < field->node->leaf_count; i++)
            CN_TRY(cn_context(cn_pq_chunk_open(plan->file, batcher->group, field->node->first_leaf + i,
                                               &batcher->chunks[field->first_chunk + i], err),
                              err, "column %s", field->name));
    CN_TRY(cn_pq_batcher_init(batcher, &stream->arena, err));
    return cn_pq_prune_pages(plan, stream->part, batcher->chunks, &stream->arena, &stream->spans, err);
}

static cenote_status next_batch(group_stream *stream, cn_batch *out, cenote_error *err) {
    cn_pq_batcher *batcher = &stream->batcher;
    if (!stream->started) CN_TRY(start(stream, err));
    while (out->length == 0 && stream->next_span < stream->spans.count) {
        cn_pq_span *span = &stream->spans.items[stream->next_span];
        stream->stretch_rows = CN_MIN(stream->stretch_rows, stream->most_rows);
        size_t count = (size_t)CN_MIN(span->end - span->first, (int64_t)stream->stretch_rows);
        batcher->is_last = stream->next_span + 1 == stream->spans.count && span->first + (int64_t)count == span->end;
        cenote_status status = cn_pq_batcher_decode(batcher, span->first, count, out, err);
        if (batcher->too_large) {
            stream->stretch_rows = (count + 3) / 4;
            continue;
        }
        CN_TRY(status);
        if (batcher->largest_bytes < CN_BATCH_BYTES / 4) stream->stretch_rows *= 2;
        span->first += (int64_t)count;
        stream->next_span += span->first == span->end;
    }
    return CENOTE_OK;
}

static cenote_status group_next(cn_stream *self, cn_batch *out, cenote_error *err) {
    group_stream *stream = (group_stream *)self;
    const cn_pq_file *file = stream->batcher.plan->file;
    return cn_context(next_batch(stream, out, err), err, "%s: row group %td", cn_file_path(file->source),
                      stream->batcher.group - file->footer.groups);
}

static void group_close(cn_stream *self) {
    group_stream *stream = (group_stream *)self;
    cn_pq_batcher *batcher = &stream->batcher;
    for (size_t i = 0; batcher->chunks && i < batcher->plan->chunk_count; i++) cn_pq_chunk_clear(&batcher->chunks[i]);
    cn_pq_batcher_clear(batcher);
    free(stream->spans.items);
    cn_arena_clear(&stream->arena);
    free(stream);
}

cenote_status cn_pq_group_open(const cn_pq_plan *plan, cn_pq_part part, cn_coders *coders, cn_stream **out,
                               cenote_error *err) {
    group_stream *stream;
    CN_SET(stream, calloc(1, sizeof *stream), err);
    stream->base = (cn_stream){group_next, group_close};
    stream->batcher = (cn_pq_batcher){.plan = plan, .group = part.group, .coders = coders};
    stream->part = part;
    *out = &stream->base;
    return CENOTE_OK;
}
