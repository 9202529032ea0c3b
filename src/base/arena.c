/* arena.c: bump allocation from chunks that grow with the arena. Under AddressSanitizer each item is a chunk of its
 * own, so that overruns are seen. */
#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#define ALIGNMENT 16
#define MIN_CHUNK_BYTES 1024
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define MAX_CHUNK_BYTES ((size_t)1 << 20)

struct cn_arena_chunk {
    struct cn_arena_chunk *next;
    _Alignas(ALIGNMENT) uint8_t data[];
};

void cn_arena_clear(cn_arena *arena) {
    /* The arena may live inside one of its own chunks. */
    struct cn_arena_chunk *chunk = CN_MOVE(*arena).chunks;
    while (chunk) {
        struct cn_arena_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

void cn_arena_adopt(cn_arena *arena, cn_arena *from) {
    cn_arena moved = CN_MOVE(*from);
    if (!moved.chunks) return;
    struct cn_arena_chunk *last = moved.chunks;
    while (last->next) last = last->next;
    last->next = arena->chunks;
    arena->chunks = moved.chunks;
    arena->total_bytes += moved.total_bytes;
}

/* Faulting in a large array page by page takes longer than filling it. */
static void prefer_huge_pages(uint8_t *data, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t lead = -(uintptr_t)data % HUGE_PAGE_BYTES;
    if (size >= 2 * HUGE_PAGE_BYTES)
        madvise(data + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#else
    (void)data, (void)size;
#endif
}

static void *add_chunk(cn_arena *arena, size_t size) {
    struct cn_arena_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk) return NULL;
    prefer_huge_pages(chunk->data, size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->total_bytes += size;
    return chunk->data;
}

static void *take(cn_arena *arena, size_t size) {
    if (size > SIZE_MAX / 4) return NULL;
    if (CN_ADDRESS_SANITIZER) return add_chunk(arena, size);
    size = (CN_MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left_bytes) {
        size_t chunk_bytes = CN_MIN(CN_MAX(arena->total_bytes, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES);
        if (size > chunk_bytes / 2) return add_chunk(arena, size);
        uint8_t *data = add_chunk(arena, chunk_bytes);
        if (!data) return NULL;
        arena->next = data;
        arena->left_bytes = chunk_bytes;
    }
    void *item = arena->next;
    arena->next += size;
    arena->left_bytes -= size;
    return item;
}

void *cn_arena_reserve(cn_arena *arena, size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : take(arena, total);
}

void *cn_arena_alloc(cn_arena *arena, size_t count, size_t size) {
    void *item = cn_arena_reserve(arena, count, size);
    return item ? memset(item, 0, count * size) : NULL;
}

void *cn_arena_copy(cn_arena *arena, const void *data, size_t size) {
    uint8_t *copy = size < SIZE_MAX ? take(arena, size + 1) : NULL;
    if (!copy) return NULL;
    if (size) memcpy(copy, data, size);
    copy[size] = 0;
    return copy;
}

char *cn_arena_text(cn_arena *arena, const char *text) { return cn_arena_copy(arena, text, strlen(text)); }

char *cn_arena_printf(cn_arena *arena, const char *format, ...) {
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (size < 0) return NULL;
    if ((size_t)size < sizeof small) return cn_arena_copy(arena, small, (size_t)size);
    char *text = take(arena, (size_t)size + 1);
    if (!text) return NULL;
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)size + 1, format, arguments);
    va_end(arguments);
    return text;
}
