/* stream.c: open files and sinks, over a backend's own or over its required slots.
 * I1. A backend is asked only for non-empty ranges inside the file.
 * I2. After a failed write or finish a sink can only be closed, so a file with a hole is never finished. */
#include "store/backend.h"

typedef struct {
    cenote_store *backend;
    char *path;
    void *state;
    bool is_open; /* `state` is the backend's, and needs closing */
} handle;

struct cn_file {
    handle handle;
    uint64_t size_bytes;
};

struct cn_sink {
    handle handle;
    cn_buffer gathered; /* for a backend that cannot stream */
    bool ended;
};

static cenote_status handle_init(handle *self, cenote_store *store, const char *path, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_TRY(cn_store_route(store, path, &route, err));
    CN_SET(self->path, strdup(route.path), err);
    self->backend = cn_store_retain(route.backend);
    return CENOTE_OK;
}

static void handle_clear(handle *self) {
    cn_store_release(self->backend);
    free(self->path);
}

cenote_status cn_file_open(cenote_store *store, const char *path, int64_t size_bytes, cn_file **out,
                           cenote_error *err) {
    CN_AUTO(cn_file_ref) file = NULL;
    CN_SET(file, calloc(1, sizeof *file), err);
    handle *self = &file->handle;
    CN_TRY(handle_init(self, store, path, err));
    const cenote_store *backend = self->backend;
    if (size_bytes < 0) size_bytes = -1;
    if (backend->ops.file_open) {
        CN_TRY(backend->ops.file_open(backend->state, self->path, &size_bytes, &self->state, err));
        self->is_open = true;
    }
    cenote_file_info info = {.size_bytes = (uint64_t)size_bytes};
    if (size_bytes < 0) CN_TRY(backend->ops.stat(backend->state, self->path, &info, err));
    file->size_bytes = info.size_bytes;
    *out = CN_MOVE(file);
    return CENOTE_OK;
}

const char *cn_file_path(const cn_file *file) { return file->handle.path; }

uint64_t cn_file_size(const cn_file *file) { return file->size_bytes; }

cenote_status cn_file_read(cn_file *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err) {
    const handle *self = &file->handle;
    if (offset > file->size_bytes || size > file->size_bytes - offset)
        return cn_fail(err, CENOTE_CORRUPT, "need %zu bytes at offset %" PRIu64 " of %s, which has %" PRIu64, size,
                       offset, self->path, file->size_bytes);
    if (size == 0) return CENOTE_OK;
    if (self->is_open) return self->backend->ops.file_read(self->state, offset, out, size, err);
    return self->backend->ops.read(self->backend->state, self->path, offset, out, size, err);
}

void cn_file_prefetch(cn_file *file, const cn_range *ranges, size_t count) {
    const handle *self = &file->handle;
    if (!self->is_open || !self->backend->ops.file_prefetch || count == 0) return;
    CN_AUTO_FREE cn_range *inside = calloc(count, sizeof *inside);
    if (!inside) return;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        cn_range range = ranges[i];
        if (range.size_bytes > 0 && range.offset < file->size_bytes)
            inside[kept++] = (cn_range){range.offset, CN_MIN(range.size_bytes, file->size_bytes - range.offset)};
    }
    if (kept) self->backend->ops.file_prefetch(self->state, inside, kept);
}

void cn_file_close(cn_file *file) {
    if (!file) return;
    if (file->handle.is_open) file->handle.backend->ops.file_close(file->handle.state);
    handle_clear(&file->handle);
    free(file);
}

cenote_status cn_sink_open(cenote_store *store, const char *path, cn_sink **out, cenote_error *err) {
    CN_AUTO(cn_sink_ref) sink = NULL;
    CN_SET(sink, calloc(1, sizeof *sink), err);
    handle *self = &sink->handle;
    CN_TRY(handle_init(self, store, path, err));
    if (self->backend->ops.sink_open) {
        CN_TRY(self->backend->ops.sink_open(self->backend->state, self->path, &self->state, err));
        self->is_open = true;
    }
    *out = CN_MOVE(sink);
    return CENOTE_OK;
}

static cenote_status check_writable(const cn_sink *sink, cenote_error *err) {
    if (!sink->ended) return CENOTE_OK;
    return cn_fail(err, CENOTE_IO, "cannot write %s: it has failed or is finished", sink->handle.path);
}

cenote_status cn_sink_write(cn_sink *sink, cn_bytes bytes, cenote_error *err) {
    const handle *self = &sink->handle;
    CN_TRY(check_writable(sink, err));
    if (bytes.size == 0) return CENOTE_OK;
    if (!self->is_open) cn_buffer_append(&sink->gathered, bytes.data, bytes.size);
    cenote_status status =
        self->is_open ? self->backend->ops.sink_write(self->state, bytes, err) : cn_buffer_check(&sink->gathered, err);
    sink->ended = status != CENOTE_OK;
    return status;
}

cenote_status cn_sink_finish(cn_sink *sink, cenote_error *err) {
    const handle *self = &sink->handle;
    CN_TRY(check_writable(sink, err));
    sink->ended = true;
    if (self->is_open) return self->backend->ops.sink_finish(self->state, err);
    return cn_store_put(self->backend, self->path, cn_buffer_bytes(&sink->gathered), CN_PUT_FRESH, err);
}

void cn_sink_close(cn_sink *sink) {
    if (!sink) return;
    if (sink->handle.is_open) sink->handle.backend->ops.sink_close(sink->handle.state);
    cn_buffer_clear(&sink->gathered);
    handle_clear(&sink->handle);
    free(sink);
}
