/* stream.c: the simple stream stages. The parallel one is in concat.c. */
#include "column/stream.h"

typedef struct {
    cn_stream base;
    cenote_context *context;
    cn_stream *input;
    uint64_t rows_left;
} limited;

static cenote_status limited_next(cn_stream *self, cn_batch *out, cenote_error *err) {
    limited *stream = (limited *)self;
    CN_AUTO(cn_batch) batch = {0};
    if (stream->rows_left) CN_TRY(cn_stream_next(stream->input, &batch, err));
    if (batch.length > stream->rows_left)
        CN_TRY(cn_column_slice(stream->context, &batch, 0, stream->rows_left, out, err));
    else
        *out = CN_MOVE(batch);
    stream->rows_left -= out->length;
    if (!stream->rows_left) cn_stream_ref_clear(&stream->input);
    return CENOTE_OK;
}

static void limited_close(cn_stream *self) {
    cn_stream_close(((limited *)self)->input);
    free(self);
}

cenote_status cn_stream_limit(cenote_context *context, cn_stream *input, uint64_t limit, cn_stream **out,
                              cenote_error *err) {
    CN_AUTO(cn_stream_ref) taken = input;
    limited *stream;
    CN_SET(stream, malloc(sizeof *stream), err);
    *stream = (limited){{limited_next, limited_close}, context, CN_MOVE(taken), limit};
    *out = &stream->base;
    return CENOTE_OK;
}

typedef struct {
    cn_stream base;
    cn_stream *input;
    cn_transform transform;
} transformed;

static cenote_status transformed_next(cn_stream *self, cn_batch *out, cenote_error *err) {
    transformed *stream = (transformed *)self;
    CN_AUTO(cn_batch) batch = {0};
    while (!batch.length) {
        CN_TRY(cn_stream_next(stream->input, &batch, err));
        if (!batch.length) return CENOTE_OK;
        CN_TRY(stream->transform.apply(stream->transform.state, &batch, err));
    }
    *out = CN_MOVE(batch);
    return CENOTE_OK;
}

static void transformed_release(cn_stream *input, cn_transform transform) {
    cn_stream_close(input);
    if (transform.release) transform.release(transform.state);
}

static void transformed_close(cn_stream *self) {
    transformed *stream = (transformed *)self;
    transformed_release(stream->input, stream->transform);
    free(stream);
}

cenote_status cn_stream_transform(cn_stream *input, cn_transform transform, cn_stream **out, cenote_error *err) {
    transformed *stream = malloc(sizeof *stream);
    if (!stream) {
        transformed_release(input, transform);
        return cn_no_memory(err);
    }
    *stream = (transformed){{transformed_next, transformed_close}, input, transform};
    *out = &stream->base;
    return CENOTE_OK;
}

typedef struct {
    cn_stream base;
    cn_parts parts;
    cn_stream *part;
    bool ended;
} chain;

static cenote_status chain_next(cn_stream *self, cn_batch *out, cenote_error *err) {
    chain *stream = (chain *)self;
    while (!stream->ended) {
        if (stream->part) CN_TRY(cn_stream_next(stream->part, out, err));
        if (out->length) break;
        cn_stream_ref_clear(&stream->part);
        CN_TRY(stream->parts.next_part(stream->parts.state, &stream->part, err));
        stream->ended = !stream->part;
    }
    return CENOTE_OK;
}

static void chain_close(cn_stream *self) {
    chain *stream = (chain *)self;
    cn_stream_close(stream->part);
    if (stream->parts.release) stream->parts.release(stream->parts.state);
    free(stream);
}

cenote_status cn_stream_chain(cn_parts parts, cn_stream **out, cenote_error *err) {
    chain *stream = malloc(sizeof *stream);
    if (!stream) {
        if (parts.release) parts.release(parts.state);
        return cn_no_memory(err);
    }
    *stream = (chain){{chain_next, chain_close}, .parts = parts};
    *out = &stream->base;
    return CENOTE_OK;
}
