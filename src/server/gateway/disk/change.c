/* change.c: checks expectations, publishes and deletes. */
#include "server/gateway/disk/change.h"

#include <stdio.h>

enum { COMMIT_ATTEMPTS = 64 }; /* a delete may remove an empty folder between our making it and our filling it */

static cenote_status lose(cn_change_step step, const char *key, const char *how, cenote_error *err) {
    cn_error_set(err, CENOTE_CONFLICT, "%s %s", key, how);
    cn_refusal_label(err, step == CN_AT_OPEN ? 412 : 409,
                     step == CN_AT_OPEN ? "PreconditionFailed" : "ConditionalRequestConflict");
    return CENOTE_CONFLICT;
}

/* The loser may find its own earlier attempt there, and count it as stored. */
static cenote_status lose_to_existing(const cn_place *place, cn_change_step step, const char *key, cenote_error *err) {
    CN_TRY(cn_disk_sync(place->folder.number, key, err));
    return lose(step, key, "already exists", err);
}

static cenote_status check_expectation(const cn_place *place, const char *key, cn_expectation *expected,
                                       cn_change_step step, cenote_error *err) {
    if (!expected->absent && !expected->generation && !expected->etags) return CENOTE_OK;
    cn_record current;
    CN_TRY(cn_place_read(place, &current, NULL, err));
    if (expected->absent && current.generation) return lose_to_existing(place, step, key, err);
    if (!expected->generation && !expected->etags) return CENOTE_OK;
    if (!current.generation) return lose(step, key, "does not exist", err);
    if (expected->generation && expected->generation != current.generation)
        return lose(step, key, "is not at the expected generation", err);
    if (expected->etags && !cn_record_matches(&current, expected->etags))
        return lose(step, key, "does not have the expected ETag", err);
    expected->generation = current.generation;
    expected->etags = NULL;
    return CENOTE_OK;
}

cenote_status cn_change_check(cn_volume *volume, cn_object_name object, cn_expectation *expected, cn_change_step step,
                              cenote_error *err) {
    CN_AUTO(cn_place) place = {0};
    CN_TRY(cn_place_find(volume, object, &place, err));
    CN_TRY(cn_place_check_usable(&place, object.key, err));
    return check_expectation(&place, object.key, expected, step, err);
}

static cenote_status publish_marker(cn_volume *volume, const cn_place *place, cn_record *record, cenote_error *err) {
    if (mkdirat(place->folder.number, place->name, 0777) != 0 && errno != EEXIST)
        return cn_disk_fail(err, errno, "make the folder", place->name);
    CN_AUTO(cn_descriptor) folder = cn_folder_open(place->folder.number, place->name);
    if (!folder.is_open) return cn_disk_fail(err, errno, "open the folder", place->name);
    CN_TRY(cn_volume_next_generation(volume, &record->generation, err));
    CN_TRY(cn_record_attach(folder.number, record, err));
    return cn_disk_sync(folder.number, place->name, err);
}

static cenote_status publish_file(const cn_place *place, const char *key, bool replaces, cn_object_draft *draft,
                                  cenote_error *err) {
    int number = cn_object_draft_move(draft, place->folder.number, place->name, replaces);
    if (number == 0) return CENOTE_OK;
    CN_TRY(cn_place_check_usable(place, key, err));
    return number == EEXIST ? lose_to_existing(place, CN_AT_COMMIT, key, err) : cn_disk_fail(err, number, "store", key);
}

/* CENOTE_NOT_FOUND asks for another attempt. */
static cenote_status try_commit(cn_volume *volume, cn_object_name object, cn_expectation expected,
                                cn_object_draft *draft, cn_record *record, cenote_error *err) {
    CN_AUTO(cn_place) place = {0};
    CN_AUTO(cn_key_lock) lock = cn_volume_lock(volume, object.key);
    /* Only an object that is there can meet a generation, and a write that fails should leave no folders. */
    CN_TRY((expected.generation ? cn_place_find : cn_place_make)(volume, object, &place, err));
    CN_TRY(cn_place_check_usable(&place, object.key, err));
    CN_TRY(check_expectation(&place, object.key, &expected, CN_AT_COMMIT, err));
    if (!place.folder.is_open) return cn_disk_fail(err, ENOENT, "store", object.key);
    CN_TRY(place.is_marker ? publish_marker(volume, &place, record, err)
                           : publish_file(&place, object.key, !expected.absent, draft, err));
    cn_key_lock_clear(&lock);
    return cn_disk_sync(place.folder.number, object.key, err);
}

cenote_status cn_change_commit(cn_volume *volume, cn_object_name object, cn_expectation expected,
                               cn_object_draft *draft, cn_record *record, cenote_error *err) {
    if (!cn_key_is_marker(object.key))
        CN_TRY(cn_object_draft_seal(draft, record, err));
    else if (draft->size_bytes)
        return cn_refuse(err, 400, "InvalidObjectName", "a key that ends in '/' is a folder, and can hold no bytes");
    cenote_status status = CENOTE_NOT_FOUND;
    for (int attempt = 0; status == CENOTE_NOT_FOUND && attempt < COMMIT_ATTEMPTS; attempt++)
        status = try_commit(volume, object, expected, draft, record, err);
    return status;
}

cenote_status cn_deletion_finish(cn_deletion *deletion, cenote_error *err) {
    CN_AUTO(cn_descriptor) folder = CN_MOVE(deletion->folder);
    return folder.is_open ? cn_disk_sync(folder.number, "the deletion", err) : CENOTE_OK;
}

/* Takes a folder that has changed. */
static cenote_status note_change(cn_deletion *deletion, cn_descriptor *folder, cenote_error *err) {
    struct stat status;
    if (fstat(folder->number, &status) != 0) return cn_disk_fail(err, errno, "examine", "a folder");
    if (deletion->folder.is_open && deletion->device == status.st_dev && deletion->inode == status.st_ino)
        return CENOTE_OK;
    CN_TRY(cn_deletion_finish(deletion, err));
    *deletion = (cn_deletion){deletion->least_folder_bytes, CN_MOVE(*folder), status.st_dev, status.st_ino};
    return CENOTE_OK;
}

/* Removes the folder of a marker's key, if it is empty and unmarked. */
static cenote_status prune(cn_deletion *deletion, cn_volume *volume, cn_object_name marker, bool *removed,
                           cenote_error *err) {
    CN_AUTO(cn_place) place = {0};
    CN_AUTO(cn_key_lock) lock = cn_volume_lock(volume, marker.key);
    CN_TRY(cn_place_find(volume, marker, &place, err));
    CN_AUTO(cn_descriptor) folder = {0};
    if (place.folder.is_open) folder = cn_folder_open(place.folder.number, place.name);
    *removed = folder.is_open && !cn_record_is_attached(folder.number) &&
               unlinkat(place.folder.number, place.name, AT_REMOVEDIR) == 0;
    cn_key_lock_clear(&lock);
    return *removed ? note_change(deletion, &place.folder, err) : CENOTE_OK;
}

static cenote_status remove_object(cn_deletion *deletion, cn_volume *volume, cn_object_name object,
                                   cn_expectation expected, bool *removed, cenote_error *err) {
    CN_AUTO(cn_place) place = {0};
    CN_AUTO(cn_descriptor) entry = {0};
    CN_AUTO(cn_key_lock) lock = cn_volume_lock(volume, object.key);
    cn_record current;
    CN_TRY(cn_place_find(volume, object, &place, err));
    CN_TRY(check_expectation(&place, object.key, &expected, CN_AT_OPEN, err));
    CN_TRY(cn_place_read(&place, &current, &entry, err));
    *removed = current.generation != 0;
    if (!*removed) return CENOTE_OK;
    if (place.is_marker)
        CN_TRY(cn_record_detach(entry.number, err));
    else if (unlinkat(place.folder.number, place.name, 0) != 0 && errno != ENOENT)
        return cn_disk_fail(err, errno, "delete", object.key);
    cn_key_lock_clear(&lock);
    return note_change(deletion, place.is_marker ? &entry : &place.folder, err);
}

cenote_status cn_deletion_add(cn_deletion *deletion, cn_volume *volume, cn_object_name object, cn_expectation expected,
                              cenote_error *err) {
    bool removed;
    CN_TRY(remove_object(deletion, volume, object, expected, &removed, err));
    char folder[CN_MAX_KEY_BYTES + 1];
    (void)snprintf(folder, sizeof folder, "%s", object.key);
    for (char *slash; removed && (slash = strrchr(folder, '/')); *slash = '\0') {
        slash[1] = '\0';
        if (strlen(folder) < deletion->least_folder_bytes) break;
        CN_TRY(prune(deletion, volume, (cn_object_name){object.bucket, folder}, &removed, err));
    }
    return CENOTE_OK;
}
