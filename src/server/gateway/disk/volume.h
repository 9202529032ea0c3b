/* volume.h: the served directory and the gateway's state inside it. Thread-safe.
 * I1. One process at a time has a directory open as a volume.
 * I2. No generation is given out twice: a range is recorded on disk before any number of it is used. */
#ifndef CN_GATEWAY_VOLUME_H
#define CN_GATEWAY_VOLUME_H

#include "server/gateway/disk/files.h"

#include <pthread.h>

enum { CN_VOLUME_KEY_LOCKS = 256 };

typedef struct {
    cenote_context *context;
    const char *only_bucket; /* the name under which the root is the one bucket, or NULL */
    cn_descriptor root;
    cn_descriptor state;
    cn_descriptor drafts;  /* files being written, which a start removes */
    cn_descriptor uploads; /* a folder for each multipart upload */
    atomic_uint_fast64_t draft_count;
    atomic_size_t unsynced_folders; /* made, or about to be, and their names not yet durable */
    pthread_mutex_t key_locks[CN_VOLUME_KEY_LOCKS];
    pthread_mutex_t generation_lock;
    int64_t next_generation, reserved_generation;
} cn_volume;

/* Borrows `context` and `only_bucket`. The volume must be cleared even if this fails. */
CN_CHECKED cenote_status cn_volume_open(cn_volume *volume, cenote_context *context, const char *directory,
                                        const char *only_bucket, cenote_error *err);
void cn_volume_clear(cn_volume *volume);

CN_CHECKED cenote_status cn_volume_next_generation(cn_volume *volume, int64_t *out, cenote_error *err);

/* Held while a key is checked and changed: `CN_AUTO(cn_key_lock) lock = cn_volume_lock(...)`. Hold one at a time. */
typedef pthread_mutex_t *cn_key_lock;
cn_key_lock cn_volume_lock(cn_volume *volume, const char *key);
void cn_key_lock_clear(cn_key_lock *lock);

#endif
