/* memory.c: the pool behind blocks. First touching fresh memory costs more than decoding into it, so large blocks
 * are cut from slabs of huge pages and reused. Small blocks, and all blocks of a caller's allocator, are not pooled.
 * I1. A slab serves one size class while any of its blocks is in use.
 * I2. Slabs with no block in use are kept up to half the memory budget. Beyond it they are lent to the system, which
 *     takes their pages when it needs them, and they are unmapped by the first release after LOAN_SECONDS.
 * I3. The pool lives until its context is closed and its last block is released. */
#include "base/memory.h"

#include "base/context.h"

#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

#define HEADER_BYTES 64
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define SLAB_BYTES ((size_t)4 << 20)
#define MIN_POOLED_BYTES ((size_t)32 << 10)
/* A context that has asked for less than this is doing small work, for which a huge page costs more than it saves. */
#define WARM_UP_BYTES ((size_t)4 << 20)
#define LOAN_SECONDS 10
#define MAX_BLOCK_BYTES ((size_t)1 << 46)
#define CLASS_EXTRA_BYTES 64
#define CLASS_COUNT (4 * 48)

_Static_assert(sizeof(cn_block) <= HEADER_BYTES, "a block's header fits before its data");

typedef struct cn_slab {
    uint8_t *start;
    size_t size_bytes, cut_bytes, blocks_in_use;
    size_t class_index;
    cn_block *idle_blocks;
    struct cn_slab *next, **link; /* `link` points at whatever points at this slab; NULL if it is in no list */
} cn_slab;

struct cn_memory {
    cenote_context_options options;
    atomic_size_t references, asked_bytes;
    pthread_mutex_t mutex;
    cn_slab *with_room[CLASS_COUNT];
    cn_slab *empty, *lent;
    time_t lent_at; /* when `lent` last grew */
    size_t empty_bytes, empty_limit_bytes;
};

static void slab_link(cn_slab **list, cn_slab *slab) {
    slab->next = *list;
    slab->link = list;
    if (*list) (*list)->link = &slab->next;
    *list = slab;
}

static void slab_unlink(cn_slab *slab) {
    if (!slab->link) return;
    *slab->link = slab->next;
    if (slab->next) slab->next->link = slab->link;
    slab->link = NULL;
}

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static cn_slab *slab_map(size_t size_bytes) {
    cn_slab *slab = calloc(1, sizeof *slab);
    if (!slab) return NULL;
    uint8_t *raw = mmap(NULL, size_bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (raw == MAP_FAILED) {
        free(slab);
        return NULL;
    }
    size_t lead = round_up((uintptr_t)raw, HUGE_PAGE_BYTES) - (uintptr_t)raw;
    if (lead) munmap(raw, lead);
    munmap(raw + lead + size_bytes, HUGE_PAGE_BYTES - lead);
    slab->start = raw + lead;
    slab->size_bytes = size_bytes;
#ifdef MADV_HUGEPAGE
    madvise(slab->start, size_bytes, MADV_HUGEPAGE);
#endif
    return slab;
}

static void slabs_unmap(cn_slab *slab) {
    while (slab) {
        cn_slab *next = slab->next;
        munmap(slab->start, slab->size_bytes);
        free(slab);
        slab = next;
    }
}

/* A slab of this size from the list, or NULL. The lock is held. */
static cn_slab *slab_take(cn_slab *list, size_t size_bytes) {
    while (list && list->size_bytes != size_bytes) list = list->next;
    if (list) slab_unlink(list);
    return list;
}

static cn_slab *slab_obtain(cn_memory *memory, size_t size_bytes) {
    cn_slab *slab = slab_take(memory->empty, size_bytes);
    if (slab) memory->empty_bytes -= size_bytes;
    if (!slab) slab = slab_take(memory->lent, size_bytes);
    if (slab) return slab;
    /* What is lent has other sizes, and would only add to the peak. */
    slabs_unmap(CN_MOVE(memory->lent));
    return slab_map(size_bytes);
}

static bool slab_lend(const cn_slab *slab) {
#ifdef MADV_FREE
    return madvise(slab->start, slab->size_bytes, MADV_FREE) == 0;
#else
    (void)slab;
    return false;
#endif
}

/* Finds a place for a slab with no block in use, and returns the slabs to unmap. The lock is held. */
static cn_slab *slab_retire(cn_memory *memory, cn_slab *slab) {
    time_t now = time(NULL);
    cn_slab *surplus = memory->lent && now - memory->lent_at > LOAN_SECONDS ? CN_MOVE(memory->lent) : NULL;
    if (memory->empty_bytes + slab->size_bytes <= memory->empty_limit_bytes) {
        slab_link(&memory->empty, slab);
        memory->empty_bytes += slab->size_bytes;
    } else if (memory->empty_limit_bytes && slab_lend(slab)) {
        slab_link(&memory->lent, slab);
        memory->lent_at = now;
    } else {
        slab->next = surplus;
        surplus = slab;
    }
    return surplus;
}

/* There are four classes for each doubling of size. Each has a little over, for the one more offset than there are
 * rows. */
static cn_block *pooled_new(cn_memory *memory, size_t size_bytes) {
    size_t last = size_bytes - 1 - CLASS_EXTRA_BYTES, shift = (size_t)(61 - __builtin_clzll(last)),
           steps = (last >> shift) + 1;
    size_t capacity = (steps << shift) + CLASS_EXTRA_BYTES, class_index = shift * 4 + steps - 5;
    size_t stride = HEADER_BYTES + capacity + CN_PADDING;
    size_t slab_bytes = stride <= SLAB_BYTES / 2 ? SLAB_BYTES : round_up(stride, HUGE_PAGE_BYTES);
    pthread_mutex_lock(&memory->mutex);
    cn_slab *slab = memory->with_room[class_index];
    if (!slab) {
        slab = slab_obtain(memory, slab_bytes);
        if (!slab) {
            pthread_mutex_unlock(&memory->mutex);
            return NULL;
        }
        *slab = (cn_slab){.start = slab->start, .size_bytes = slab_bytes, .class_index = class_index};
        slab_link(&memory->with_room[class_index], slab);
    }
    cn_block *block = slab->idle_blocks;
    if (block) {
        slab->idle_blocks = block->next_idle;
    } else {
        block = (cn_block *)(slab->start + slab->cut_bytes);
        slab->cut_bytes += stride;
    }
    slab->blocks_in_use++;
    if (!slab->idle_blocks && slab->size_bytes - slab->cut_bytes < stride) slab_unlink(slab);
    pthread_mutex_unlock(&memory->mutex);
    block->capacity = capacity;
    block->slab = slab;
    return block;
}

static void pooled_release(cn_memory *memory, cn_block *block) {
    cn_slab *slab = block->slab, *surplus = NULL;
    pthread_mutex_lock(&memory->mutex);
    block->next_idle = slab->idle_blocks;
    slab->idle_blocks = block;
    slab_unlink(slab);
    if (--slab->blocks_in_use)
        slab_link(&memory->with_room[slab->class_index], slab);
    else
        surplus = slab_retire(memory, slab);
    pthread_mutex_unlock(&memory->mutex);
    slabs_unmap(surplus);
}

static cn_block *single_new(const cn_memory *memory, size_t size_bytes) {
    size_t total = HEADER_BYTES + size_bytes + CN_PADDING;
    void *start = NULL;
    if (memory->options.allocate)
        start = memory->options.allocate(memory->options.user_data, total);
    else if (posix_memalign(&start, HEADER_BYTES, total) != 0)
        return NULL;
    cn_block *block = start;
    if (block) *block = (cn_block){.capacity = size_bytes};
    return block;
}

static bool should_pool(cn_memory *memory, size_t size_bytes) {
    if (CN_ADDRESS_SANITIZER || memory->options.allocate || size_bytes < MIN_POOLED_BYTES) return false;
    return atomic_fetch_add_explicit(&memory->asked_bytes, size_bytes, memory_order_relaxed) >= WARM_UP_BYTES;
}

static void memory_release(cn_memory *memory) {
    if (atomic_fetch_sub(&memory->references, 1) != 1) return;
    pthread_mutex_destroy(&memory->mutex);
    free(memory);
}

cenote_status cn_block_new(cenote_context *context, size_t size_bytes, cn_block **out, cenote_error *err) {
    cn_memory *memory = context->memory;
    cn_block *block = NULL;
    if (size_bytes <= MAX_BLOCK_BYTES)
        block = should_pool(memory, size_bytes) ? pooled_new(memory, size_bytes) : single_new(memory, size_bytes);
    if (!block) return cn_fail(err, CENOTE_NO_MEMORY, "out of memory: cannot allocate %zu bytes", size_bytes);
    block->data = (uint8_t *)block + HEADER_BYTES;
    block->memory = memory;
    atomic_init(&block->references, 1);
    atomic_fetch_add_explicit(&memory->references, 1, memory_order_relaxed);
    *out = block;
    return CENOTE_OK;
}

cenote_status cn_block_reserve(cenote_context *context, cn_block **block, size_t used_bytes, size_t needed_bytes,
                               cenote_error *err) {
    cn_block *old = *block, *grown;
    if (old && old->capacity >= needed_bytes) return CENOTE_OK;
    CN_TRY(cn_block_new(context, CN_MAX(needed_bytes, old ? old->capacity * 2 : 0), &grown, err));
    if (old) memcpy(grown->data, old->data, used_bytes);
    cn_block_release(old);
    *block = grown;
    return CENOTE_OK;
}

cn_block *cn_block_retain(cn_block *block) {
    if (block) atomic_fetch_add_explicit(&block->references, 1, memory_order_relaxed);
    return block;
}

void cn_block_release(cn_block *block) {
    if (!block || atomic_fetch_sub(&block->references, 1) != 1) return;
    cn_memory *memory = block->memory;
    if (block->slab)
        pooled_release(memory, block);
    else if (memory->options.deallocate)
        memory->options.deallocate(memory->options.user_data, block, HEADER_BYTES + block->capacity + CN_PADDING);
    else
        free(block);
    memory_release(memory);
}

cn_memory *cn_memory_open(const cenote_context_options *options) {
    cn_memory *memory = calloc(1, sizeof *memory);
    if (!memory) return NULL;
    memory->options = *options;
    memory->empty_limit_bytes = options->memory_budget_bytes / 2;
    atomic_init(&memory->references, 1);
    pthread_mutex_init(&memory->mutex, NULL);
    return memory;
}

void cn_memory_close(cn_memory *memory) {
    if (!memory) return;
    pthread_mutex_lock(&memory->mutex);
    cn_slab *empty = CN_MOVE(memory->empty), *lent = CN_MOVE(memory->lent);
    memory->empty_bytes = memory->empty_limit_bytes = 0;
    pthread_mutex_unlock(&memory->mutex);
    slabs_unmap(empty);
    slabs_unmap(lent);
    memory_release(memory);
}
