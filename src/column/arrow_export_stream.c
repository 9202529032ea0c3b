/* arrow_export_stream.c: presents a stream of batches as an ArrowArrayStream, and recognises such a stream again.
 * I1. The first failure of the source is kept, and is the answer to every later pull. */
#include "column/arrow_plan.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
    cn_stream unwrapped;
    cenote_context *context;
    cn_arena arena;
    const cn_type *row;
    cn_stream *source;
    bool failed;
    cenote_error error;
    char message[sizeof(cenote_error)];
} exported_stream;

static const struct {
    cenote_status status;
    int code;
} error_codes[] = {{CENOTE_INVALID, EINVAL}, {CENOTE_NOT_FOUND, ENOENT}, {CENOTE_UNSUPPORTED, ENOSYS},
                   {CENOTE_DENIED, EACCES},  {CENOTE_NO_MEMORY, ENOMEM}, {CENOTE_CANCELLED, ECANCELED}};

static int report(exported_stream *self, cenote_status status) {
    if (status == CENOTE_OK) return 0;
    self->error.code = status;
    (void)snprintf(self->message, sizeof self->message, "%s%s%s", self->error.context, *self->error.context ? ": " : "",
                   self->error.message);
    for (size_t i = 0; i < CN_COUNT(error_codes); i++)
        if (error_codes[i].status == status) return error_codes[i].code;
    return EIO;
}

static cenote_status pull(cn_stream *stream, cn_batch *out, cenote_error *err) {
    exported_stream *self = (exported_stream *)stream;
    return self->failed ? cn_error_forward(&self->error, err) : cn_stream_next(self->source, out, err);
}

static void close_exported(cn_stream *stream) {
    exported_stream *self = (exported_stream *)stream;
    cn_stream_close(self->source);
    cn_arena_clear(&self->arena);
    cenote_context_close(self->context);
    free(self);
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    exported_stream *self = stream->private_data;
    return report(self, cn_arrow_export_schema(self->row, out, &self->error));
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    exported_stream *self = stream->private_data;
    CN_AUTO(cn_batch) batch = {0};
    *out = (struct ArrowArray){0};
    cenote_status status = pull(&self->unwrapped, &batch, &self->error);
    if (status == CENOTE_OK && batch.length)
        status = cn_arrow_export_batch(self->context, self->row, &batch, out, &self->error);
    self->failed = status != CENOTE_OK;
    return report(self, status);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    exported_stream *self = stream->private_data;
    return *self->message ? self->message : NULL;
}

static void release(struct ArrowArrayStream *stream) {
    close_exported(stream->private_data);
    stream->release = NULL;
}

static bool is_ours(const struct ArrowArrayStream *stream) {
    return stream->release == release && stream->get_next == get_next;
}

cenote_status cn_arrow_export_stream(cenote_context *context, const cn_type *row, cn_stream *stream,
                                     struct ArrowArrayStream *out, cenote_error *err) {
    CN_AUTO(cn_stream_ref) owned = stream;
    CN_AUTO(cn_arena) arena = {0};
    exported_stream *self;
    CN_SET(row, cn_type_clone(&arena, row), err);
    CN_SET(self, malloc(sizeof *self), err);
    *self = (exported_stream){.unwrapped = {pull, close_exported},
                              .context = cn_context_retain(context),
                              .arena = CN_MOVE(arena),
                              .row = row,
                              .source = CN_MOVE(owned)};
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
    return CENOTE_OK;
}

cn_stream *cn_arrow_unwrap(struct ArrowArrayStream *stream, const cn_type **row) {
    if (!is_ours(stream)) return NULL;
    exported_stream *self = stream->private_data;
    stream->release = NULL;
    *row = self->row;
    return &self->unwrapped;
}

cenote_status cn_arrow_stream_error(struct ArrowArrayStream *stream, int code, cenote_error *err) {
    const exported_stream *self = is_ours(stream) ? stream->private_data : NULL;
    if (self && self->error.code != CENOTE_OK) return cn_error_forward(&self->error, err);
    cenote_status status = CENOTE_IO;
    for (size_t i = 0; i < CN_COUNT(error_codes); i++)
        if (error_codes[i].code == code) status = error_codes[i].status;
    const char *message = stream->release && stream->get_last_error ? stream->get_last_error(stream) : NULL;
    if (message) return cn_fail(err, status, "the Arrow stream failed: %s", message);
    return cn_fail(err, status, "the Arrow stream failed with error %d", code);
}
