/* volume.c: opens the served directory, and counts generations. */
#include "server/gateway/disk/volume.h"

#include "server/gateway.h"
#include "server/gateway/disk/record.h"

#include <stdio.h>
#include <sys/file.h>
#include <xxhash.h>

#define GENERATIONS_RESERVED INT64_C(1000000000)

static const char generation_file[] = "generation";

static cenote_status open_or_make(int parent, const char *name, mode_t mode, cn_descriptor *out, cenote_error *err) {
    if (mkdirat(parent, name, mode) == 0)
        CN_TRY(cn_disk_sync(parent, name, err));
    else if (errno != EEXIST)
        return cn_disk_fail(err, errno, "make the directory", name);
    *out = cn_folder_open(parent, name);
    return out->is_open ? CENOTE_OK : cn_disk_fail(err, errno, "open", name);
}

/* The operator's own path may lead through symbolic links. */
static cenote_status open_root(const char *directory, cn_descriptor *out, cenote_error *err) {
    *out = cn_descriptor_of(open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (out->is_open) return CENOTE_OK;
    if (errno != ENOENT || !directory[0]) return cn_disk_fail(err, errno, "open", directory);
    CN_AUTO_FREE char *path = NULL;
    CN_SET(path, strdup(directory), err);
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/'; size--) path[size - 1] = '\0';
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
    CN_AUTO(cn_descriptor) parent = {0};
    CN_TRY(open_root(!slash ? "." : slash == path ? "/" : path, &parent, err));
    return open_or_make(parent.number, slash ? slash + 1 : path, 0777, out, err);
}

/* Counting starts no lower than the clock's microseconds, so even the loss of the state repeats no number. */
static cenote_status load_generation(cn_volume *volume, cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    cenote_status status = cn_disk_load(volume->state.number, generation_file, &text, err);
    if (status != CENOTE_NOT_FOUND) CN_TRY(status);
    char *end;
    int64_t saved = strtoll(cn_buffer_text(&text), &end, 10);
    if (status == CENOTE_OK && (*end != '\n' || saved <= 0 || saved >= CN_FIRST_DERIVED_GENERATION / 2))
        return cn_fail(err, CENOTE_CORRUPT, "%s/gateway/%s is damaged: remove it to count on from the clock",
                       CN_GATEWAY_PRIVATE_NAME, generation_file);
    int64_t from_clock = cn_now_ms(volume->context) * 1000;
    volume->next_generation = volume->reserved_generation = CN_MAX(CN_MAX(saved, from_clock), 1);
    return CENOTE_OK;
}

cenote_status cn_volume_open(cn_volume *volume, cenote_context *context, const char *directory, const char *only_bucket,
                             cenote_error *err) {
    *volume = (cn_volume){.context = context, .only_bucket = only_bucket};
    pthread_mutex_init(&volume->generation_lock, NULL);
    for (size_t i = 0; i < CN_VOLUME_KEY_LOCKS; i++) pthread_mutex_init(&volume->key_locks[i], NULL);
    CN_TRY(open_root(directory, &volume->root, err));
    CN_AUTO(cn_descriptor) private_folder = {0};
    CN_TRY(open_or_make(volume->root.number, CN_GATEWAY_PRIVATE_NAME, 0700, &private_folder, err));
    CN_TRY(open_or_make(private_folder.number, "gateway", 0700, &volume->state, err));
    if (flock(volume->state.number, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? cn_fail(err, CENOTE_EXISTS, "another gateway already serves this directory")
                                    : cn_disk_fail(err, errno, "lock", directory);
    CN_TRY(open_or_make(volume->state.number, "drafts", 0700, &volume->drafts, err));
    CN_TRY(open_or_make(volume->state.number, "uploads", 0700, &volume->uploads, err));
    cn_folder_remove_files(volume->drafts.number);
    if (!cn_records_are_kept(volume->drafts.number))
        cn_log(context, CENOTE_LOG_WARNING,
               "%s has no extended attributes: content types and user metadata are not kept, and ETags are not MD5s",
               directory);
    return load_generation(volume, err);
}

void cn_volume_clear(cn_volume *volume) {
    if (!volume->context) return;
    cn_descriptor_clear(&volume->uploads);
    cn_descriptor_clear(&volume->drafts);
    cn_descriptor_clear(&volume->state);
    cn_descriptor_clear(&volume->root);
    pthread_mutex_destroy(&volume->generation_lock);
    for (size_t i = 0; i < CN_VOLUME_KEY_LOCKS; i++) pthread_mutex_destroy(&volume->key_locks[i]);
    volume->context = NULL;
}

cenote_status cn_volume_next_generation(cn_volume *volume, int64_t *out, cenote_error *err) {
    CN_AUTO(cn_key_lock) lock = &volume->generation_lock;
    pthread_mutex_lock(lock);
    if (volume->next_generation == volume->reserved_generation) {
        int64_t reserved = volume->next_generation + GENERATIONS_RESERVED;
        char text[32];
        (void)snprintf(text, sizeof text, "%" PRId64 "\n", reserved);
        CN_TRY(cn_disk_save(volume->state.number, generation_file, cn_bytes_of(text), err));
        volume->reserved_generation = reserved;
    }
    *out = volume->next_generation++;
    return CENOTE_OK;
}

cn_key_lock cn_volume_lock(cn_volume *volume, const char *key) {
    cn_key_lock lock = &volume->key_locks[XXH3_64bits(key, strlen(key)) % CN_VOLUME_KEY_LOCKS];
    pthread_mutex_lock(lock);
    return lock;
}

void cn_key_lock_clear(cn_key_lock *lock) {
    if (*lock) pthread_mutex_unlock(*lock);
    *lock = NULL;
}
