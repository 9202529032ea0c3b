/* map.c: open addressing, at most half full. A slot holds 32 bits of hash above the key's number plus one. */
#include "base/map.h"

#include <xxhash.h>

void cn_map_clear(cn_map *map) {
    free(map->keys.items);
    free(map->slots);
    cn_arena_clear(&map->arena);
    *map = (cn_map){0};
}

static uint32_t hash_of(cn_bytes key) { return (uint32_t)XXH3_64bits(key.data, key.size); }

/* The slot that holds the key, or the empty one where it belongs. */
static uint64_t *probe(const cn_map *map, cn_bytes key, uint32_t hash) {
    for (size_t at = hash;; at++) {
        uint64_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot || (*slot >> 32 == hash && cn_bytes_equal(map->keys.items[(uint32_t)*slot - 1], key))) return slot;
    }
}

ptrdiff_t cn_map_find(const cn_map *map, cn_bytes key) {
    return map->slots ? (ptrdiff_t)(uint32_t)*probe(map, key, hash_of(key)) - 1 : -1;
}

static cenote_status grow(cn_map *map, cenote_error *err) {
    size_t count = CN_MAX(map->slot_count * 4, 16);
    uint64_t *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;
    if (!slots) return cn_no_memory(err);
    for (size_t i = 0; i < map->slot_count; i++) {
        if (!map->slots[i]) continue;
        size_t at = map->slots[i] >> 32;
        while (slots[at & (count - 1)]) at++;
        slots[at & (count - 1)] = map->slots[i];
    }
    free(map->slots);
    map->slots = slots;
    map->slot_count = count;
    return CENOTE_OK;
}

cenote_status cn_map_add(cn_map *map, cn_bytes key, size_t *number, bool *added, cenote_error *err) {
    if (map->keys.count * 2 >= map->slot_count) CN_TRY(grow(map, err));
    uint32_t hash = hash_of(key);
    uint64_t *slot = probe(map, key, hash);
    if (added) *added = !*slot;
    if (!*slot) {
        CN_SET(key.data, cn_arena_copy(&map->arena, key.data, key.size), err);
        CN_TRY(CN_VEC_PUSH(&map->keys, key, err));
        *slot = (uint64_t)hash << 32 | map->keys.count;
    }
    if (number) *number = (uint32_t)*slot - 1;
    return CENOTE_OK;
}
