/* schemas.c: a list that only grows. Loading holds the lock, so that racing threads send one request. */
#include "table/schemas.h"

#include <pthread.h>

typedef struct loaded {
    cn_schema schema;
    int64_t id;
    struct loaded *next;
} loaded;

struct cn_schemas {
    const cn_site *site;
    const cn_schema *known;
    pthread_mutex_t mutex;
    loaded *first;
    cn_arena arena;
};

cenote_status cn_schemas_open(const cn_site *site, const cn_schema *known, cn_schemas **out, cenote_error *err) {
    cn_schemas *schemas;
    CN_SET(schemas, calloc(1, sizeof *schemas), err);
    schemas->site = site;
    schemas->known = known;
    pthread_mutex_init(&schemas->mutex, NULL);
    *out = schemas;
    return CENOTE_OK;
}

void cn_schemas_close(cn_schemas *schemas) {
    if (!schemas) return;
    pthread_mutex_destroy(&schemas->mutex);
    cn_arena_clear(&schemas->arena);
    free(schemas);
}

static cenote_status find_or_load(cn_schemas *schemas, int64_t id, const cn_schema **out, cenote_error *err) {
    loaded *item = schemas->first;
    while (item && item->id != id) item = item->next;
    if (!item) {
        CN_NEW(item, &schemas->arena, 1, err);
        CN_TRY(cn_schema_load(schemas->site, id, &schemas->arena, &item->schema, err));
        item->id = id;
        item->next = schemas->first;
        schemas->first = item;
    }
    *out = &item->schema;
    return CENOTE_OK;
}

cenote_status cn_schemas_get(cn_schemas *schemas, int64_t id, const cn_schema **out, cenote_error *err) {
    if (id == schemas->known->id) {
        *out = schemas->known;
        return CENOTE_OK;
    }
    pthread_mutex_lock(&schemas->mutex);
    cenote_status status = find_or_load(schemas, id, out, err);
    pthread_mutex_unlock(&schemas->mutex);
    return status;
}
