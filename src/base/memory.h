/* memory.h: counted blocks for column data and other bulk bytes, pooled by a context.
 * I1. `data` is aligned to 64 bytes, is not zeroed, and has CN_PADDING spare bytes past `capacity`.
 * I2. A block may outlive its context, and any thread may release it. */
#ifndef CN_BASE_MEMORY_H
#define CN_BASE_MEMORY_H

#include "base/buffer.h"

#include <stdatomic.h>

typedef struct cn_memory cn_memory;

typedef struct cn_block {
    uint8_t *data;
    size_t capacity; /* at least what was asked for */
    /* The rest is memory.c's. */
    atomic_size_t references;
    cn_memory *memory;
    struct cn_slab *slab;
    struct cn_block *next_idle;
} cn_block;

CN_CHECKED cenote_status cn_block_new(cenote_context *context, size_t size_bytes, cn_block **out, cenote_error *err);
/* Makes an unshared (or NULL) block hold `needed_bytes`, keeping its first `used_bytes`. It grows geometrically. */
CN_CHECKED cenote_status cn_block_reserve(cenote_context *context, cn_block **block, size_t used_bytes,
                                          size_t needed_bytes, cenote_error *err);
/* Both accept NULL. */
cn_block *cn_block_retain(cn_block *block);
void cn_block_release(cn_block *block);

/* For scratch space: `CN_AUTO(cn_block_ref) scratch = NULL;`. */
typedef cn_block *cn_block_ref;
static inline void cn_block_ref_clear(cn_block_ref *block) {
    cn_block_release(*block);
    *block = NULL;
}

/* For context.c. */
cn_memory *cn_memory_open(const cenote_context_options *options);
void cn_memory_close(cn_memory *memory);

#endif
