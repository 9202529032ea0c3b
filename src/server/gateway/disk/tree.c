/* tree.c: walks from a bucket's name and a key to a file. */
#include "server/gateway/disk/tree.h"

static cenote_status refuse_bucket(const char *bucket, cenote_error *err) {
    return cn_refuse(err, 404, "NoSuchBucket", "there is no bucket %s", bucket);
}

cenote_status cn_tree_open_bucket(cn_volume *volume, const char *bucket, cn_descriptor *out, cenote_error *err) {
    if (volume->only_bucket && strcmp(bucket, volume->only_bucket) != 0) return refuse_bucket(bucket, err);
    *out = cn_folder_open(volume->root.number, volume->only_bucket ? "." : bucket);
    if (out->is_open) return CENOTE_OK;
    return cn_errno_is_absence(errno) ? refuse_bucket(bucket, err) : cn_disk_fail(err, errno, "open", bucket);
}

static cenote_status refuse_bucket_change(const cn_volume *volume, cenote_error *err) {
    return cn_refuse(err, 403, "AccessDenied", "this gateway serves exactly one bucket, %s", volume->only_bucket);
}

cenote_status cn_tree_make_bucket(cn_volume *volume, const char *bucket, cenote_error *err) {
    if (volume->only_bucket)
        return strcmp(bucket, volume->only_bucket) == 0 ? CENOTE_OK : refuse_bucket_change(volume, err);
    if (mkdirat(volume->root.number, bucket, 0777) != 0 && errno != EEXIST)
        return cn_disk_fail(err, errno, "make", bucket);
    CN_AUTO(cn_descriptor) folder = cn_folder_open(volume->root.number, bucket);
    if (folder.is_open) return cn_disk_sync(volume->root.number, bucket, err);
    if (!cn_errno_is_absence(errno)) return cn_disk_fail(err, errno, "open", bucket);
    return cn_refuse(err, 409, "BucketAlreadyExists", "a file or a symbolic link has the name %s", bucket);
}

cenote_status cn_tree_remove_bucket(cn_volume *volume, const char *bucket, cenote_error *err) {
    if (volume->only_bucket) return refuse_bucket_change(volume, err);
    if (unlinkat(volume->root.number, bucket, AT_REMOVEDIR) == 0) return cn_disk_sync(volume->root.number, bucket, err);
    if (errno == ENOTEMPTY || errno == EEXIST) return cn_refuse(err, 409, "BucketNotEmpty", "%s is not empty", bucket);
    return cn_errno_is_absence(errno) ? refuse_bucket(bucket, err) : cn_disk_fail(err, errno, "delete", bucket);
}

static cenote_status make_folder(cn_volume *volume, int parent, const char *name, cenote_error *err) {
    volume->unsynced_folders++;
    bool made = mkdirat(parent, name, 0777) == 0 || errno == EEXIST || errno == ENOENT;
    cenote_status status = made ? cn_disk_sync(parent, name, err) : cn_disk_fail(err, errno, "make the folder", name);
    volume->unsynced_folders--;
    return status;
}

/* Moves the place into the folder that it names. */
static cenote_status descend(cn_volume *volume, cn_place *place, bool makes, cenote_error *err) {
    CN_AUTO(cn_descriptor) parent = CN_MOVE(place->folder);
    place->folder = cn_folder_open(parent.number, place->name);
    if (makes && !place->folder.is_open && errno == ENOENT) {
        CN_TRY(make_folder(volume, parent.number, place->name, err));
        place->folder = cn_folder_open(parent.number, place->name);
    } else if (makes && place->folder.is_open && volume->unsynced_folders) {
        /* Another write may have made this folder a moment ago, and ours must not be acknowledged before it lasts. */
        CN_TRY(cn_disk_sync(parent.number, place->name, err));
    }
    if (place->folder.is_open) return CENOTE_OK;
    place->is_blocked = errno != ENOENT;
    return cn_errno_is_absence(errno) ? CENOTE_OK : cn_disk_fail(err, errno, "open the folder", place->name);
}

static cenote_status reach(cn_volume *volume, cn_object_name object, bool makes, cn_place *out, cenote_error *err) {
    CN_AUTO(cn_place) place = {.is_marker = cn_key_is_marker(object.key)};
    CN_TRY(cn_tree_open_bucket(volume, object.bucket, &place.folder, err));
    for (const char *rest = object.key; place.folder.is_open;) {
        size_t size = strcspn(rest, "/");
        CN_ASSERT(size > 0 && size <= CN_MAX_SEGMENT_BYTES);
        memcpy(place.name, rest, size);
        place.name[size] = '\0';
        rest += size + (rest[size] == '/');
        if (!*rest) break;
        CN_TRY(descend(volume, &place, makes, err));
    }
    *out = CN_MOVE(place);
    return CENOTE_OK;
}

cenote_status cn_place_find(cn_volume *volume, cn_object_name object, cn_place *out, cenote_error *err) {
    return reach(volume, object, false, out, err);
}

cenote_status cn_place_make(cn_volume *volume, cn_object_name object, cn_place *out, cenote_error *err) {
    return reach(volume, object, true, out, err);
}

cenote_status cn_place_check_usable(const cn_place *place, const char *key, cenote_error *err) {
    if (place->is_blocked)
        return cn_refuse(err, 400, "InvalidObjectName", "keys are files, and %s is not a folder, so it cannot hold %s",
                         place->name, key);
    struct stat status;
    if (!place->folder.is_open || fstatat(place->folder.number, place->name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        (place->is_marker ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode)))
        return CENOTE_OK;
    const char *kind = S_ISDIR(status.st_mode) ? "folder" : S_ISREG(status.st_mode) ? "file" : "link or special file";
    return cn_refuse(err, 400, "InvalidObjectName", "keys are files, and a %s stands in the place of %s", kind, key);
}

cenote_status cn_place_read(const cn_place *place, cn_record *record, cn_descriptor *file, cenote_error *err) {
    record->generation = 0;
    if (!place->folder.is_open) return CENOTE_OK;
    CN_AUTO(cn_descriptor) entry = cn_entry_open(place->folder.number, place->name);
    if (!entry.is_open) return cn_errno_is_absence(errno) ? CENOTE_OK : cn_disk_fail(err, errno, "open", place->name);
    CN_TRY(cn_record_read(entry.number, place->is_marker, record, err));
    if (file) *file = CN_MOVE(entry);
    return CENOTE_OK;
}

cenote_status cn_tree_open_object(cn_volume *volume, cn_object_name object, cn_record *record, cn_descriptor *file,
                                  cenote_error *err) {
    CN_AUTO(cn_place) place = {0};
    CN_TRY(cn_place_find(volume, object, &place, err));
    CN_TRY(cn_place_read(&place, record, file, err));
    return record->generation ? CENOTE_OK : cn_refuse(err, 404, "NoSuchKey", "there is no object %s", object.key);
}
