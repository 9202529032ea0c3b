/* assembly.c: the stride is an attribute of the upload's folder, and a claim is an empty file in it. The sync that
 * makes a part durable covers both. */
#include "server/gateway/disk/assembly.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/xattr.h>

enum { MIN_STRIDE_BYTES = 1 << 20 }; /* a smaller part is quickly copied */
#define MAX_END_BYTES (UINT64_C(5) << 40)

static const char file_name[] = "assembly", stride_attribute[] = "user.cenote.stride";

uint64_t cn_assembly_stride(int upload) {
    uint64_t stride;
    return fgetxattr(upload, stride_attribute, &stride, sizeof stride) == sizeof stride ? stride : 0;
}

cn_descriptor cn_assembly_open(int upload) { return cn_entry_open(upload, file_name); }

cn_descriptor cn_assembly_share(int upload) {
    cn_descriptor file = cn_assembly_open(upload);
    if (file.is_open) (void)TEMP_FAILURE_RETRY(flock(file.number, LOCK_SH));
    return file;
}

static bool make_empty_file(int upload, const char *name) {
    CN_AUTO(cn_descriptor) file = cn_descriptor_of(openat(upload, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    return file.is_open;
}

/* Only the write that sets the stride makes the file, so it is never made again after it has become an object. The
 * lock keeps other parts from seeing the one without the other. */
static uint64_t settle_stride(cn_volume *volume, int upload, uint64_t size_bytes) {
    cn_key_lock lock = cn_volume_lock(volume, file_name);
    if (size_bytes >= MIN_STRIDE_BYTES && size_bytes <= MAX_END_BYTES &&
        fsetxattr(upload, stride_attribute, &size_bytes, sizeof size_bytes, XATTR_CREATE) == 0)
        make_empty_file(upload, file_name);
    cn_key_lock_clear(&lock);
    return cn_assembly_stride(upload);
}

static bool open_locked(cn_volume *volume, int upload, int kind, struct stat *status, cn_object_draft *out) {
    CN_AUTO(cn_descriptor) file = cn_descriptor_of(openat(upload, file_name, O_RDWR | O_NOFOLLOW | O_CLOEXEC));
    if (!file.is_open || flock(file.number, kind | LOCK_NB) != 0 ||
        fstatat(upload, file_name, status, AT_SYMLINK_NOFOLLOW) != 0 || status->st_nlink != 1)
        return false;
    *out = (cn_object_draft){.volume = volume, .file = CN_MOVE(file), .folder = upload, .is_assembly = true};
    memcpy(out->name, file_name, sizeof file_name);
    return true;
}

bool cn_assembly_claim(cn_volume *volume, int upload, int64_t number, uint64_t size_bytes, cn_object_draft *out) {
    uint64_t stride = settle_stride(volume, upload, size_bytes);
    if (size_bytes == 0 || size_bytes > stride || (uint64_t)number > MAX_END_BYTES / stride) return false;
    char claim[32];
    (void)snprintf(claim, sizeof claim, "claim-%" PRId64, number);
    CN_AUTO(cn_object_draft) draft = {0};
    if (!make_empty_file(upload, claim) || !open_locked(volume, upload, LOCK_SH, &(struct stat){0}, &draft))
        return false;
    draft.start_bytes = (uint64_t)(number - 1) * stride;
    draft.limit_bytes = size_bytes;
    if (lseek(draft.file.number, (off_t)draft.start_bytes, SEEK_SET) < 0) return false;
    *out = CN_MOVE(draft);
    return true;
}

bool cn_assembly_take(cn_volume *volume, int upload, uint64_t size_bytes, cn_object_draft *out) {
    CN_AUTO(cn_object_draft) draft = {0};
    struct stat status;
    if (!open_locked(volume, upload, LOCK_EX, &status, &draft) || (uint64_t)status.st_size > size_bytes) return false;
    *out = CN_MOVE(draft);
    return true;
}
