/* arena.h: many small allocations that die together. One thread at a time. All-zero is an empty arena.
 * Every function that returns a pointer returns NULL when memory runs out. */
#ifndef CN_BASE_ARENA_H
#define CN_BASE_ARENA_H

#include "base/buffer.h"

typedef struct {
    struct cn_arena_chunk *chunks;
    uint8_t *next;
    size_t left_bytes, total_bytes;
} cn_arena;

void cn_arena_clear(cn_arena *arena);
/* Moves all that `from` owns into `arena`. */
void cn_arena_adopt(cn_arena *arena, cn_arena *from);
/* `count * size` zeroed bytes, aligned for any type. A count of 0 gives a valid pointer. */
void *cn_arena_alloc(cn_arena *arena, size_t count, size_t size);
/* The same, for a caller that will write every byte: they are not zeroed. */
void *cn_arena_reserve(cn_arena *arena, size_t count, size_t size);
/* A copy, aligned for any type and followed by a NUL. */
void *cn_arena_copy(cn_arena *arena, const void *data, size_t size);
char *cn_arena_text(cn_arena *arena, const char *text);
char *cn_arena_printf(cn_arena *arena, const char *format, ...) CN_PRINTF(2, 3);

/* Assigns an allocation, or returns from the calling function if it failed: `CN_SET(name, cn_arena_text(a, s), err)`.
 */
#define CN_SET(pointer, allocation, err) \
    do { \
        (pointer) = (allocation); \
        if (CN_UNLIKELY(!(pointer))) return cn_no_memory(err); \
    } while (0)
/* Points `pointer` at `count` zeroed items in the arena, or returns from the calling function. */
#define CN_NEW(pointer, arena, count, err) \
    CN_SET(pointer, cn_arena_alloc((arena), (count), sizeof(__typeof__(*(pointer)))), err)

#endif
