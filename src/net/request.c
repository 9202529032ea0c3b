/* request.c: lists of headers and query parameters. */
#include "net/request.h"

#include "net/encoding.h"

#include <strings.h>

cenote_status cn_pairs_add(cn_pairs *pairs, cn_arena *arena, const char *name, const char *value, cenote_error *err) {
    if (!value) return CENOTE_OK;
    if (pairs->count >= pairs->capacity) {
        size_t capacity = pairs->count * 2 + 8;
        cn_pair *items;
        CN_NEW(items, arena, capacity, err);
        if (pairs->count) memcpy(items, pairs->items, pairs->count * sizeof *items);
        *pairs = (cn_pairs){items, pairs->count, capacity};
    }
    cn_pair pair;
    CN_SET(pair.name, cn_arena_text(arena, name), err);
    CN_SET(pair.value, cn_arena_text(arena, value), err);
    pairs->items[pairs->count++] = pair;
    return CENOTE_OK;
}

cenote_status cn_pairs_add_all(cn_pairs *pairs, cn_arena *arena, const cn_pairs *more, cenote_error *err) {
    for (size_t i = 0; i < more->count; i++)
        CN_TRY(cn_pairs_add(pairs, arena, more->items[i].name, more->items[i].value, err));
    return CENOTE_OK;
}

const char *cn_pairs_find(const cn_pairs *pairs, const char *name) {
    for (size_t i = 0; i < pairs->count; i++)
        if (strcasecmp(pairs->items[i].name, name) == 0) return pairs->items[i].value;
    return NULL;
}

void cn_query_append(cn_buffer *out, const cn_pairs *query) {
    for (size_t i = 0; i < query->count; i++) {
        cn_buffer_append_byte(out, i ? '&' : '?');
        cn_url_encode(out, query->items[i].name, CN_URL_PART);
        if (query->items[i].value[0]) cn_buffer_append_byte(out, '=');
        cn_url_encode(out, query->items[i].value, CN_URL_PART);
    }
}
