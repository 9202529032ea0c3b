/* map.h: a hash table that numbers distinct byte strings 0, 1, 2... in the order that they are first added.
 * Callers keep what belongs to a key in an array of their own. Keys are copied. All-zero is empty. */
#ifndef CN_BASE_MAP_H
#define CN_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    CN_VEC(cn_bytes) keys; /* by number; each is followed by a NUL */
    uint64_t *slots;
    size_t slot_count;
    cn_arena arena;
} cn_map;

void cn_map_clear(cn_map *map);
/* The key's number, or -1. */
ptrdiff_t cn_map_find(const cn_map *map, cn_bytes key);
/* `number` and `added` may be NULL. */
CN_CHECKED cenote_status cn_map_add(cn_map *map, cn_bytes key, size_t *number, bool *added, cenote_error *err);

#endif
