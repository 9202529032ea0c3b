/* stream.h: the pull stream of batches that everything which yields rows implements, and its general stages.
 * A stream is used by one thread at a time, not always the same one. A function that is given a stream to wrap
 * takes it, also when it fails. Streams borrow their context. */
#ifndef CN_COLUMN_STREAM_H
#define CN_COLUMN_STREAM_H

#include "column/column.h"

typedef struct cn_stream cn_stream;
struct cn_stream {
    /* `out` is all-zero on entry and the caller's afterwards. A batch has at least one row, so a length of 0 marks
     * the end, and marks it again if asked again. After a failure, only close. */
    cenote_status (*next)(cn_stream *self, cn_batch *out, cenote_error *err);
    void (*close)(cn_stream *self);
};

/* Releases the batch that `out` held, so one variable serves a whole loop. */
CN_CHECKED static inline cenote_status cn_stream_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    cn_batch_clear(out);
    return stream->next(stream, out, err);
}
static inline void cn_stream_close(cn_stream *stream) {
    if (stream) stream->close(stream);
}
typedef cn_stream *cn_stream_ref;
static inline void cn_stream_ref_clear(cn_stream_ref *stream) { cn_stream_close(CN_MOVE(*stream)); }

/* Ends after `limit` rows, and closes its input then. */
CN_CHECKED cenote_status cn_stream_limit(cenote_context *context, cn_stream *input, uint64_t limit, cn_stream **out,
                                         cenote_error *err);

/* Changes each batch in place. One that is left without rows is dropped. */
typedef struct {
    cenote_status (*apply)(void *state, cn_batch *batch, cenote_error *err);
    void (*release)(void *state); /* may be NULL; called after the input is closed, or on failure */
    void *state;
} cn_transform;
CN_CHECKED cenote_status cn_stream_transform(cn_stream *input, cn_transform transform, cn_stream **out,
                                             cenote_error *err);

/* A sequence of streams, made on demand. */
typedef struct {
    /* Sets *out to the next part, or leaves it NULL after the last. Calls never overlap, and run on the consumer's
     * thread, so leave the heavy work to the part's first pull. */
    cenote_status (*next_part)(void *state, cn_stream **out, cenote_error *err);
    void (*release)(void *state); /* may be NULL; called after every part is closed, or on failure */
    void *state;
} cn_parts;
/* Yields the batches of all the parts, in order, and does nothing before it is asked. */
CN_CHECKED cenote_status cn_stream_chain(cn_parts parts, cn_stream **out, cenote_error *err);
/* The same, with work in advance. Up to `ahead` parts (0: as suits the thread count) are pulled at
 * once on the pool, each a bounded way ahead of the consumer: a single part, by one batch. A failure surfaces at its
 * place in the order. */
CN_CHECKED cenote_status cn_stream_concat(cenote_context *context, cn_parts parts, size_t ahead, cn_stream **out,
                                          cenote_error *err);

#endif
