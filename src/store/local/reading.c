/* reading.c: reads local files with pread, through one descriptor each. Only regular files are read. */
#include "store/local/local.h"

#include "store/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    char path[];
} local_file;

cenote_file_info cn_local_file_info(const struct stat *status) {
    return (cenote_file_info){S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0,
                              (int64_t)status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000};
}

static cenote_status check_regular(const struct stat *status, const char *path, cenote_error *err) {
    if (S_ISREG(status->st_mode)) return CENOTE_OK;
    if (S_ISDIR(status->st_mode)) return cn_fail(err, CENOTE_NOT_FOUND, "%s is a directory, not a file", path);
    return cn_fail(err, CENOTE_INVALID, "%s is not a regular file", path);
}

static cenote_status local_stat(void *state, const char *path, cenote_file_info *out, cenote_error *err) {
    (void)state;
    struct stat status;
    if (stat(path, &status) != 0) return cn_fail_errno(err, errno == ENOTDIR ? ENOENT : errno, "find", path);
    CN_TRY(check_regular(&status, path, err));
    *out = cn_local_file_info(&status);
    return CENOTE_OK;
}

static void file_close(void *file) {
    if (!file) return;
    local_file *self = file;
    if (self->descriptor >= 0) close(self->descriptor);
    free(self);
}

typedef void *local_file_ref;
static void local_file_ref_clear(local_file_ref *file) { file_close(*file); }

static cenote_status file_open(void *state, const char *path, int64_t *size_bytes, void **out, cenote_error *err) {
    (void)state;
    size_t path_size = strlen(path) + 1;
    CN_AUTO(local_file_ref) owner = NULL;
    CN_SET(owner, malloc(sizeof(local_file) + path_size), err);
    local_file *self = owner;
    memcpy(self->path, path, path_size);
    /* O_NONBLOCK keeps a named pipe from stalling the open. */
    self->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (self->descriptor < 0 || fstat(self->descriptor, &status) != 0)
        return cn_fail_errno(err, errno == ENOTDIR ? ENOENT : errno, "open", path);
    CN_TRY(check_regular(&status, path, err));
    *size_bytes = status.st_size;
    *out = CN_MOVE(owner);
    return CENOTE_OK;
}

static cenote_status file_read(void *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err) {
    const local_file *self = file;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(self->descriptor, out + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return cn_fail_errno(err, errno, "read", self->path);
        if (got == 0) return cn_fail(err, CENOTE_CORRUPT, "%s ends at offset %" PRIu64, self->path, offset + done);
        done += (size_t)got;
    }
    return CENOTE_OK;
}

static cenote_status local_read(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size,
                                cenote_error *err) {
    CN_AUTO(local_file_ref) file = NULL;
    int64_t size_bytes;
    CN_TRY(file_open(state, path, &size_bytes, &file, err));
    return file_read(file, offset, out, size, err);
}

static cenote_status local_read_all(void *state, const char *path, uint8_t **out, size_t *out_size, cenote_error *err) {
    CN_AUTO(local_file_ref) file = NULL;
    int64_t size_bytes;
    CN_TRY(file_open(state, path, &size_bytes, &file, err));
    if ((uint64_t)size_bytes > CN_MAX_WHOLE_FILE_BYTES)
        return cn_fail(err, CENOTE_UNSUPPORTED, "%s is past the limit of %zu MiB for a file that is read whole", path,
                       CN_MAX_WHOLE_FILE_BYTES >> 20);
    CN_AUTO_FREE uint8_t *data = NULL;
    CN_SET(data, malloc((size_t)size_bytes + 1), err);
    CN_TRY(file_read(file, 0, data, (size_t)size_bytes, err));
    *out = CN_MOVE(data);
    *out_size = (size_t)size_bytes;
    return CENOTE_OK;
}

void cn_local_add_reading(cenote_store_ops *ops) {
    ops->stat = local_stat;
    ops->read = local_read;
    ops->read_all = local_read_all;
    ops->file_open = file_open;
    ops->file_read = file_read;
    ops->file_close = file_close;
}
