/* writing.c: writes local files so that they survive a power cut.
 * I1. A file's bytes are synced before any name that others read points at them.
 * I2. A name is synced, with the names of the directories made for it, before the write is acknowledged.
 * I3. A contested name is claimed by link() or RENAME_NOREPLACE, never by testing and then renaming. */
#include "store/local/local.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITE_BACK_BYTES = 4 << 20,
    OPEN_ATTEMPTS = 8, /* a clean-up may remove an empty directory between our mkdir and our open */
};

typedef struct {
    int descriptor;
    bool discard; /* the file is ours, and goes when the sink closes */
    size_t new_levels;
    uint64_t size_bytes, written_back_bytes;
    char path[];
} local_sink;

static void sink_close(void *sink) {
    if (!sink) return;
    local_sink *self = sink;
    if (self->descriptor >= 0) close(self->descriptor);
    if (self->discard) unlink(self->path);
    /* Other files may have been put in the directories made for this one, and count on their names. */
    if (self->new_levels && cn_local_sync_name(self->path, self->new_levels, NULL) == CENOTE_OK) self->new_levels = 0;
    free(self);
}

typedef void *local_sink_ref;
static void local_sink_ref_clear(local_sink_ref *sink) { sink_close(*sink); }

static cenote_status sink_open(void *state, const char *path, void **out, cenote_error *err) {
    (void)state;
    size_t path_size = strlen(path) + 1;
    CN_AUTO(local_sink_ref) owner = NULL;
    CN_SET(owner, calloc(1, sizeof(local_sink) + path_size), err);
    local_sink *self = owner;
    memcpy(self->path, path, path_size);
    for (int attempt = 1; (self->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0;
         attempt++) {
        if (errno != ENOENT || attempt == OPEN_ATTEMPTS) return cn_fail_errno(err, errno, "create", path);
        cenote_status status = cn_local_make_parents(path, &self->new_levels, err);
        if (status != CENOTE_NOT_FOUND) CN_TRY(status);
    }
    self->discard = true;
    *out = CN_MOVE(owner);
    return CENOTE_OK;
}

static cenote_status sink_write(void *sink, cenote_bytes bytes, cenote_error *err) {
    local_sink *self = sink;
    for (size_t done = 0; done < bytes.size;) {
        ssize_t put = write(self->descriptor, bytes.data + done, bytes.size - done);
        if (put < 0 && errno == EINTR) continue;
        if (put <= 0) return cn_fail_errno(err, put < 0 ? errno : EIO, "write", self->path);
        done += (size_t)put;
    }
    self->size_bytes += bytes.size;
    /* The disk works while the caller encodes, so the final fsync finds little to do. Only whole steps are started:
     * a page that is under write-back would stall the next append. The fsync reports any failure. */
    uint64_t ready_bytes = (self->size_bytes - self->written_back_bytes) / WRITE_BACK_BYTES * WRITE_BACK_BYTES;
    if (ready_bytes) {
        sync_file_range(self->descriptor, (off_t)self->written_back_bytes, (off_t)ready_bytes, SYNC_FILE_RANGE_WRITE);
        self->written_back_bytes += ready_bytes;
    }
    return CENOTE_OK;
}

static cenote_status end_content(local_sink *self, bool durable, cenote_error *err) {
    if (durable && fsync(self->descriptor) != 0) return cn_fail_errno(err, errno, "sync", self->path);
    int closed = close(self->descriptor);
    self->descriptor = -1;
    return closed == 0 ? CENOTE_OK : cn_fail_errno(err, errno, "close", self->path);
}

static cenote_status sync_name(local_sink *self, cenote_error *err) {
    return cn_local_sync_name(self->path, CN_MOVE(self->new_levels), err);
}

static cenote_status sink_finish(void *sink, cenote_error *err) {
    local_sink *self = sink;
    CN_TRY(end_content(self, true, err));
    CN_TRY(sync_name(self, err));
    self->discard = false;
    return CENOTE_OK;
}

/* Writes a hidden file beside `path`. Its name has a bounded size, whatever the size of the final one. */
static cenote_status write_temporary(cenote_context *context, const char *path, cenote_bytes bytes, bool durable,
                                     local_sink_ref *out, cenote_error *err) {
    const char *slash = strrchr(path, '/');
    CN_AUTO(cn_buffer) temporary = {0};
    cn_buffer_printf(&temporary, "%.*s.%s.tmp", slash ? (int)(slash + 1 - path) : 0, path, cn_uuid_new(context).text);
    CN_TRY(cn_buffer_check(&temporary, err));
    CN_TRY(sink_open(context, cn_buffer_text(&temporary), out, err));
    CN_TRY(sink_write(*out, bytes, err));
    return end_content(*out, durable, err);
}

static cenote_status local_put(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode,
                               cenote_error *err) {
    CN_AUTO(local_sink_ref) sink = NULL;
    if (mode == CENOTE_PUT_FRESH) {
        CN_TRY(sink_open(state, path, &sink, err));
        CN_TRY(sink_write(sink, bytes, err));
        return sink_finish(sink, err);
    }
    bool durable = mode == CENOTE_PUT_REPLACE;
    CN_TRY(cn_context(write_temporary(state, path, bytes, durable, &sink, err), err, "%s", path));
    local_sink *temporary = sink;
    if (rename(temporary->path, path) != 0) return cn_fail_errno(err, errno, "replace", path);
    temporary->discard = false;
    return durable ? sync_name(temporary, err) : CENOTE_OK;
}

static cenote_status fail_claim(int number, const char *path, cenote_error *err) {
    if (number == EEXIST) return cn_fail(err, CENOTE_EXISTS, "%s already exists", path);
    if (number == EIO || number == ETIMEDOUT || number == ESTALE || number == EINTR)
        return cn_fail(err, CENOTE_OUTCOME_UNKNOWN, "%s may or may not have been created: %s", path, strerror(number));
    return cn_fail_errno(err, number, "create", path);
}

static cenote_status claim_name(local_sink *temporary, const char *path, cenote_error *err) {
    if (link(temporary->path, path) == 0) return CENOTE_OK;
    int number = errno;
    /* NFS can report a failure after making the link. */
    struct stat status;
    if (stat(temporary->path, &status) == 0 && status.st_nlink == 2) return CENOTE_OK;
    if (number != EPERM && number != ENOTSUP && number != ENOSYS) return fail_claim(number, path, err);
    if (renameat2(AT_FDCWD, temporary->path, AT_FDCWD, path, RENAME_NOREPLACE) == 0) return CENOTE_OK;
    if (errno != EINVAL && errno != ENOSYS) return fail_claim(errno, path, err);
    return cn_fail(err, CENOTE_UNSUPPORTED,
                   "cannot create %s atomically: its file system has neither hard links nor RENAME_NOREPLACE", path);
}

static cenote_status local_create(void *state, const char *path, cenote_bytes bytes, int *exclusive,
                                  cenote_error *err) {
    *exclusive = 1;
    CN_AUTO(local_sink_ref) sink = NULL;
    CN_TRY(cn_context(write_temporary(state, path, bytes, true, &sink, err), err, "%s", path));
    cenote_status status = claim_name(sink, path, err);
    if (status != CENOTE_OK && status != CENOTE_EXISTS) return status;
    /* A taken name is synced too: if it holds our bytes the caller is told that they are stored. */
    cenote_error cause = {0};
    if (sync_name(sink, &cause) != CENOTE_OK)
        return cn_fail(err, CENOTE_OUTCOME_UNKNOWN, "%s is visible but may not be durable: %s", path, cause.message);
    return status;
}

static cenote_status local_remove(void *state, const char *const *paths, size_t count, cenote_error *err) {
    (void)state;
    for (size_t i = 0; i < count; i++)
        if (unlink(paths[i]) != 0 && errno != ENOENT && errno != ENOTDIR)
            return cn_fail_errno(err, errno, "delete", paths[i]);
    return CENOTE_OK;
}

void cn_local_add_writing(cenote_store_ops *ops) {
    ops->put = local_put;
    ops->create = local_create;
    ops->remove = local_remove;
    ops->sink_open = sink_open;
    ops->sink_write = sink_write;
    ops->sink_finish = sink_finish;
    ops->sink_close = sink_close;
}
