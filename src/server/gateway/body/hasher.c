/* hasher.c: hashes at once, or in batches in the background. */
#include "server/gateway/body/hasher.h"

enum { BATCH_BYTES = 2 << 20 };

void cn_hasher_init(cn_hasher *hasher, cn_hashing_threads *threads) {
    *hasher = (cn_hasher){.threads = threads};
    cn_digester_init(&hasher->digester, CN_MD5);
}

static uint8_t *batch_at(const cn_hasher *self, size_t index) { return self->batches + index * BATCH_BYTES; }

static cenote_status hash_batch(void *argument, size_t index, cenote_error *err) {
    (void)err;
    cn_hasher *self = argument;
    cn_digester_add(&self->digester, (cn_bytes){batch_at(self, index), BATCH_BYTES});
    return CENOTE_OK;
}

static void wait_for_batch(cn_hasher *self) {
    cenote_status status = cn_task_wait(&self->task, NULL);
    CN_ASSERT(status == CENOTE_OK);
}

static void seek_thread(cn_hasher *self) {
    if (++self->threads->busy < self->threads->context->options.threads)
        self->batches = malloc((size_t)2 * BATCH_BYTES);
    if (!self->batches) self->threads->busy--;
}

void cn_hasher_add(cn_hasher *hasher, cn_bytes bytes) {
    hasher->size_bytes += bytes.size;
    if (!hasher->batches && hasher->size_bytes > BATCH_BYTES) seek_thread(hasher);
    if (!hasher->batches) {
        cn_digester_add(&hasher->digester, bytes);
        return;
    }
    while (bytes.size) {
        size_t size = CN_MIN(bytes.size, BATCH_BYTES - hasher->filled_bytes);
        memcpy(batch_at(hasher, hasher->filling) + hasher->filled_bytes, bytes.data, size);
        bytes = (cn_bytes){bytes.data + size, bytes.size - size};
        if ((hasher->filled_bytes += size) < BATCH_BYTES) return;
        wait_for_batch(hasher);
        cn_task_start(hasher->threads->context, &hasher->task, hash_batch, hasher, hasher->filling);
        hasher->filling ^= 1;
        hasher->filled_bytes = 0;
    }
}

cn_digest cn_hasher_finish(cn_hasher *hasher) {
    wait_for_batch(hasher);
    if (hasher->batches)
        cn_digester_add(&hasher->digester, (cn_bytes){batch_at(hasher, hasher->filling), hasher->filled_bytes});
    cn_hasher_clear(hasher);
    return cn_digester_finish(&hasher->digester);
}

void cn_hasher_clear(cn_hasher *hasher) {
    if (!hasher->batches) return;
    cn_task_clear(&hasher->task);
    free(CN_MOVE(hasher->batches));
    hasher->threads->busy--;
}
