/* hasher.h: the MD5 of a body. It is the slowest step of a large write, so there it runs beside the others, on one of
 * the context's threads, for as many bodies at a time as there are threads to spare. */
#ifndef CN_GATEWAY_HASHER_H
#define CN_GATEWAY_HASHER_H

#include "base/pool.h"
#include "net/digest.h"

/* Shared by all hashers. */
typedef struct {
    cenote_context *context;
    atomic_size_t busy;
} cn_hashing_threads;

/* All-zero may be cleared. It must not be moved. */
typedef struct {
    cn_hashing_threads *threads;
    cn_digester digester;
    uint64_t size_bytes;
    uint8_t *batches; /* two: one is filled while the other is hashed. NULL while it has no thread */
    size_t filling, filled_bytes;
    cn_task task;
} cn_hasher;

void cn_hasher_init(cn_hasher *hasher, cn_hashing_threads *threads);
void cn_hasher_add(cn_hasher *hasher, cn_bytes bytes);
cn_digest cn_hasher_finish(cn_hasher *hasher);
void cn_hasher_clear(cn_hasher *hasher);

#endif
