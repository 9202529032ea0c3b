/* uploads.c: keeps the descriptions and parts of multipart uploads. An upload exists while its description does. */
#include "server/gateway/disk/uploads.h"

#include "base/options.h"
#include "server/gateway/disk/assembly.h"

#include <stdio.h>

static const char description_file[] = "upload";

/* A description is this, the bucket and the key with their NULs, and then the headers. */
typedef struct {
    int64_t started_ms, generation, absent;
} description_head;

static cenote_status refuse_upload(cenote_error *err) {
    return cn_refuse(err, 404, "NoSuchUpload", "there is no such upload: it may have ended or expired");
}

cenote_status cn_multipart_create(cn_volume *volume, cn_multipart *upload, cenote_error *err) {
    int64_t serial;
    uint64_t noise;
    CN_TRY(cn_volume_next_generation(volume, &serial, err));
    cn_random(volume->context, &noise, sizeof noise);
    (void)snprintf(upload->id, sizeof upload->id, "%016" PRIx64 "%016" PRIx64, (uint64_t)serial, noise);
    upload->started_ms = cn_now_ms(volume->context);
    description_head head = {upload->started_ms, upload->expected.generation, upload->expected.absent};
    CN_AUTO(cn_buffer) text = {0};
    cn_buffer_append(&text, &head, sizeof head);
    cn_buffer_append(&text, upload->object.bucket, strlen(upload->object.bucket) + 1);
    cn_buffer_append(&text, upload->object.key, strlen(upload->object.key) + 1);
    cn_buffer_append(&text, upload->headers.data, upload->headers.size);
    CN_TRY(cn_buffer_check(&text, err));
    if (mkdirat(volume->uploads.number, upload->id, 0700) == 0)
        upload->folder = cn_folder_open(volume->uploads.number, upload->id);
    if (!upload->folder.is_open) return cn_disk_fail(err, errno, "create", "the upload");
    CN_TRY(cn_disk_save(upload->folder.number, description_file, cn_buffer_bytes(&text), err));
    return cn_disk_sync(volume->uploads.number, "the upload", err);
}

static bool parse_description(const char *text, size_t size, cn_multipart *out) {
    description_head head;
    if (size <= sizeof head) return false;
    memcpy(&head, text, sizeof head);
    const char *end = text + size, *bucket = text + sizeof head, *key = bucket + strlen(bucket) + 1;
    const char *headers = key < end ? key + strlen(key) + 1 : NULL;
    if (!headers || headers > end || end - headers > CN_MAX_KEPT_HEADER_BYTES) return false;
    out->object = (cn_object_name){bucket, key};
    out->expected = (cn_expectation){.absent = head.absent, .generation = head.generation};
    out->headers = (cn_bytes){(const uint8_t *)headers, (size_t)(end - headers)};
    out->started_ms = head.started_ms;
    return true;
}

/* CENOTE_NOT_FOUND if there is no such upload. */
static cenote_status load(int uploads, const char *id, cn_arena *arena, cn_multipart *out, cenote_error *err) {
    if (strlen(id) != CN_UPLOAD_ID_SIZE || id[strspn(id, "0123456789abcdef")]) return CENOTE_NOT_FOUND;
    CN_AUTO(cn_multipart) upload = {.folder = cn_folder_open(uploads, id)};
    if (!upload.folder.is_open) return cn_disk_fail(err, errno, "open", "the upload");
    CN_AUTO(cn_buffer) bytes = {0};
    CN_TRY(cn_disk_load(upload.folder.number, description_file, &bytes, err));
    const char *text;
    CN_SET(text, cn_arena_copy(arena, bytes.data, bytes.size), err);
    if (!parse_description(text, bytes.size, &upload)) return CENOTE_NOT_FOUND;
    memcpy(upload.id, id, sizeof upload.id);
    *out = CN_MOVE(upload);
    return CENOTE_OK;
}

cenote_status cn_multipart_open(cn_volume *volume, const char *id, cn_object_name object, cn_arena *arena,
                                cn_multipart *out, cenote_error *err) {
    CN_AUTO(cn_multipart) upload = {0};
    cenote_status status = load(volume->uploads.number, id, arena, &upload, err);
    if (status == CENOTE_NOT_FOUND) return refuse_upload(err);
    CN_TRY(status);
    if (strcmp(upload.object.bucket, object.bucket) != 0 || strcmp(upload.object.key, object.key) != 0)
        return refuse_upload(err);
    *out = CN_MOVE(upload);
    return CENOTE_OK;
}

cenote_status cn_part_number_read(const char *text, int64_t *out, cenote_error *err) {
    if (cn_parse_int(text, out) && *out >= 1 && *out <= CN_MAX_PARTS) return CENOTE_OK;
    return cn_refuse(err, 400, "InvalidArgument", "a part's number must be from 1 to %d", CN_MAX_PARTS);
}

/* Borrows the upload's folder. */
static cn_place part_place(const cn_multipart *upload, int64_t number) {
    cn_place place = {.folder = upload->folder};
    (void)snprintf(place.name, sizeof place.name, "part-%" PRId64, number);
    return place;
}

cenote_status cn_multipart_open_part(cn_volume *volume, const cn_multipart *upload, int64_t number, uint64_t size_bytes,
                                     cn_object_draft *out, cenote_error *err) {
    if (cn_assembly_claim(volume, upload->folder.number, number, size_bytes, out)) return CENOTE_OK;
    return cn_object_draft_open(volume, out, err);
}

/* A slot is noted as a part's only header: its offset for the name, and its size for the value. */
static cenote_status open_slot_note(const cn_object_draft *slot, cn_record *record, cn_object_draft *out,
                                    cenote_error *err) {
    CN_TRY(cn_disk_sync(slot->file.number, "the part", err));
    int size = snprintf(record->headers, sizeof record->headers, "%" PRIu64 "%c%" PRIu64, slot->start_bytes, 0,
                        slot->size_bytes);
    record->headers_size = (size_t)size + 1;
    return cn_object_draft_open(slot->volume, out, err);
}

cenote_status cn_multipart_put_part(cn_multipart *upload, int64_t number, cn_object_draft *draft, cn_record *record,
                                    cenote_error *err) {
    CN_AUTO(cn_object_draft) note = {0};
    record->headers_size = 0;
    if (draft->is_assembly) CN_TRY(open_slot_note(draft, record, &note, err));
    cn_object_draft *stored = draft->is_assembly ? &note : draft;
    CN_TRY(cn_object_draft_seal(stored, record, err));
    cn_place place = part_place(upload, number);
    int failure = cn_object_draft_move(stored, place.folder.number, place.name, true);
    if (failure) return failure == ENOENT ? refuse_upload(err) : cn_disk_fail(err, failure, "store", place.name);
    CN_TRY(cn_disk_sync(place.folder.number, place.name, err));
    /* The assembly's lock must be free by the time the client hears of this part. */
    cn_object_draft_clear(draft);
    return CENOTE_OK;
}

cenote_status cn_multipart_read_part(const cn_multipart *upload, int64_t number, cn_stored_part *out,
                                     cenote_error *err) {
    cn_place place = part_place(upload, number);
    CN_TRY(cn_place_read(&place, &out->record, &out->file, err));
    out->is_in_assembly = out->record.generation && out->record.headers_size;
    if (!out->is_in_assembly) return CENOTE_OK;
    const char *offset = out->record.headers;
    out->offset = strtoull(offset, NULL, 10);
    out->record.size_bytes = strtoull(offset + strlen(offset) + 1, NULL, 10);
    cn_descriptor_clear(&out->file);
    out->file = cn_assembly_open(upload->folder.number);
    if (out->file.is_open) return CENOTE_OK;
    return errno == ENOENT ? refuse_upload(err) : cn_disk_fail(err, errno, "open", place.name);
}

/* A part that arrives meanwhile keeps the folder, until it is collected. */
void cn_multipart_remove(cn_volume *volume, const char *id) {
    CN_AUTO(cn_descriptor) folder = cn_folder_open(volume->uploads.number, id);
    if (!folder.is_open) return;
    unlinkat(folder.number, description_file, 0);
    cn_folder_remove_files(folder.number);
    unlinkat(volume->uploads.number, id, AT_REMOVEDIR);
}

typedef struct {
    const char *bucket, *prefix;
    cn_arena *arena;
    cn_multiparts *found;
} search;

static cenote_status add_if_sought(void *argument, int folder, const char *name, int type, cenote_error *err) {
    (void)type;
    search *self = argument;
    cn_multipart upload;
    cenote_status status = load(folder, name, self->arena, &upload, err);
    if (status != CENOTE_OK) return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
    cn_multipart_clear(&upload);
    bool is_sought = strcmp(upload.object.bucket, self->bucket) == 0 && cn_starts_with(upload.object.key, self->prefix);
    return is_sought ? CN_VEC_PUSH(self->found, upload, err) : CENOTE_OK;
}

static int compare_uploads(const void *left, const void *right) {
    const cn_multipart *a = left, *b = right;
    int order = strcmp(a->object.key, b->object.key);
    return order ? order : strcmp(a->id, b->id);
}

cenote_status cn_multipart_list(cn_volume *volume, const char *bucket, const char *prefix, cn_arena *arena,
                                cn_multiparts *out, cenote_error *err) {
    CN_TRY(cn_folder_each(volume->uploads.number, add_if_sought, &(search){bucket, prefix, arena, out}, err));
    if (out->count) qsort(out->items, out->count, sizeof *out->items, compare_uploads);
    return CENOTE_OK;
}

typedef struct {
    cn_volume *volume;
    int64_t idle_since_ms;
} collection;

static cenote_status remove_if_idle(void *argument, int folder, const char *name, int type, cenote_error *err) {
    (void)type, (void)err;
    const collection *self = argument;
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000 < self->idle_since_ms)
        cn_multipart_remove(self->volume, name);
    return CENOTE_OK;
}

cenote_status cn_multipart_collect(cn_volume *volume, int64_t idle_since_ms, cenote_error *err) {
    return cn_folder_each(volume->uploads.number, remove_if_idle, &(collection){volume, idle_since_ms}, err);
}
