/* files.c: reads, writes, syncs and lists through descriptors. */
#include "server/gateway/disk/files.h"

#include <stdio.h>

enum { MAX_SMALL_FILE_BYTES = 64 << 10 };

void cn_descriptor_clear(cn_descriptor *descriptor) {
    int number = errno;
    if (descriptor->is_open) close(descriptor->number);
    *descriptor = (cn_descriptor){0};
    errno = number;
}

cn_descriptor cn_folder_open(int parent, const char *name) {
    return cn_descriptor_of(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

cn_descriptor cn_entry_open(int parent, const char *name) {
    /* O_NONBLOCK, or a named pipe would hold the thread for ever. */
    return cn_descriptor_of(openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

cenote_status cn_disk_fail(cenote_error *err, int number, const char *action, const char *what) {
    cenote_status status = cn_fail_errno(err, number, action, what);
    if (number == ENOSPC || number == EDQUOT || number == EFBIG) cn_refusal_label(err, 507, "InsufficientStorage");
    if (number == EACCES || number == EPERM || number == EROFS) cn_refusal_label(err, 403, "AccessDenied");
    if (number == EMFILE || number == ENFILE) cn_refusal_label(err, 503, "SlowDown");
    return status;
}

cenote_status cn_disk_sync(int descriptor, const char *what, cenote_error *err) {
    /* Some file systems keep names durable by themselves, and refuse the call on a folder. */
    return fsync(descriptor) == 0 || errno == EINVAL ? CENOTE_OK : cn_disk_fail(err, errno, "sync", what);
}

cenote_status cn_disk_write(int descriptor, cn_bytes bytes, const char *what, cenote_error *err) {
    while (bytes.size) {
        ssize_t put = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.size));
        if (put <= 0) return cn_disk_fail(err, put < 0 ? errno : EIO, "write", what);
        bytes = (cn_bytes){bytes.data + put, bytes.size - (size_t)put};
    }
    return CENOTE_OK;
}

cenote_status cn_disk_read(int descriptor, uint64_t offset, size_t size, const char *what, cn_buffer *out,
                           cenote_error *err) {
    uint8_t *room;
    CN_SET(room, cn_buffer_reserve(out, size), err);
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor, room + done, size - done, (off_t)(offset + done)));
        if (got < 0) return cn_disk_fail(err, errno, "read", what);
        if (got == 0) return cn_fail(err, CENOTE_IO, "%s was cut short while it was being read", what);
        done += (size_t)got;
    }
    out->size += size;
    return CENOTE_OK;
}

cenote_status cn_disk_load(int folder, const char *name, cn_buffer *out, cenote_error *err) {
    CN_AUTO(cn_descriptor) file = cn_entry_open(folder, name);
    struct stat status;
    if (!file.is_open || fstat(file.number, &status) != 0) return cn_disk_fail(err, errno, "read", name);
    if (status.st_size > MAX_SMALL_FILE_BYTES) return cn_fail(err, CENOTE_CORRUPT, "%s is too large", name);
    return cn_disk_read(file.number, 0, (size_t)status.st_size, name, out, err);
}

cenote_status cn_disk_save(int folder, const char *name, cn_bytes bytes, cenote_error *err) {
    static const char temporary[] = "saving";
    CN_AUTO(cn_descriptor) file =
        cn_descriptor_of(openat(folder, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!file.is_open) return cn_disk_fail(err, errno, "create", name);
    CN_TRY(cn_disk_write(file.number, bytes, name, err));
    CN_TRY(cn_disk_sync(file.number, name, err));
    if (renameat(folder, temporary, folder, name) != 0) return cn_disk_fail(err, errno, "replace", name);
    return cn_disk_sync(folder, name, err);
}

typedef DIR *stream_ref;
static void stream_ref_clear(stream_ref *stream) {
    if (*stream) closedir(*stream);
}

static int entry_type(int folder, const struct dirent *entry) {
    struct stat status;
    if (entry->d_type != DT_UNKNOWN || fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return entry->d_type;
    return IFTODT(status.st_mode);
}

cenote_status cn_folder_each(int folder, cn_entry_fn visit, void *argument, cenote_error *err) {
    /* A descriptor of its own, since threads share some folders and a read moves the position. */
    CN_AUTO(cn_descriptor) own = cn_folder_open(folder, ".");
    CN_AUTO(stream_ref) stream = own.is_open ? fdopendir(own.number) : NULL;
    if (!stream) return errno == ENOENT ? CENOTE_OK : cn_disk_fail(err, errno, "list", "a folder");
    own.is_open = false;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry) return errno ? cn_disk_fail(err, errno, "list", "a folder") : CENOTE_OK;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        CN_TRY(visit(argument, folder, entry->d_name, entry_type(folder, entry), err));
    }
}

static cenote_status stop_at_first(void *argument, int folder, const char *name, int type, cenote_error *err) {
    (void)argument, (void)folder, (void)name, (void)type, (void)err;
    return CENOTE_EXISTS;
}

bool cn_folder_is_empty(int folder) { return cn_folder_each(folder, stop_at_first, NULL, NULL) == CENOTE_OK; }

static cenote_status remove_file(void *argument, int folder, const char *name, int type, cenote_error *err) {
    (void)argument, (void)type, (void)err;
    unlinkat(folder, name, 0);
    return CENOTE_OK;
}

void cn_folder_remove_files(int folder) {
    cenote_status status = cn_folder_each(folder, remove_file, NULL, NULL);
    (void)status;
}
