/* ahead.c: a window of open files that slides over a list. */
#include "store/ahead.h"

#include "store/backend.h"

#include <pthread.h>

enum {
    WINDOW_FILES = 32,
    WINDOW_BYTES = 32 << 20,
    STALE_AFTER_TAKES = 4 * WINDOW_FILES, /* a file that was passed over for so long makes room */
};

typedef struct {
    const void *key;
    cn_file *file;
    uint64_t fetched_bytes, opened_at; /* the latter is a value of `takes` */
} held_file;

struct cn_ahead {
    cenote_store *store;
    cn_coming_fn next;
    void *state;
    pthread_mutex_t mutex; /* guards the rest */
    bool ended;
    uint64_t takes, held_bytes;
    size_t count;
    held_file held[WINDOW_FILES];
};

cn_ahead *cn_ahead_open(cenote_store *store, const char *location, cn_coming_fn next, void *state) {
    CN_AUTO(cn_route) route = {0};
    if (cn_store_route(store, location, &route, NULL) != CENOTE_OK || !route.backend->ops.file_prefetch) return NULL;
    cn_ahead *self = malloc(sizeof *self);
    if (self) *self = (cn_ahead){store, next, state, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return self;
}

static cn_file *remove_at(cn_ahead *self, size_t index) {
    held_file taken = self->held[index];
    self->held[index] = self->held[--self->count];
    self->held_bytes -= taken.fetched_bytes;
    return taken.file;
}

/* A file that cannot be opened is left to its reader, who will say why. */
static void fill(cn_ahead *self) {
    while (!self->ended && self->count < WINDOW_FILES && self->held_bytes < WINDOW_BYTES) {
        CN_AUTO(cn_arena) scratch = {0};
        cn_coming_file coming;
        cn_file *file;
        self->ended = !self->next(self->state, &scratch, &coming);
        if (self->ended || cn_file_open(self->store, coming.path, (int64_t)coming.size_bytes, &file, NULL) != CENOTE_OK)
            return;
        cn_range range = {coming.offset, coming.size_bytes - coming.offset};
        cn_file_prefetch(file, &range, 1);
        self->held[self->count++] = (held_file){coming.key, file, range.size_bytes, self->takes};
        self->held_bytes += range.size_bytes;
    }
}

cn_file *cn_ahead_take(cn_ahead *self, const void *key) {
    if (!self) return NULL;
    cn_file *found = NULL;
    pthread_mutex_lock(&self->mutex);
    fill(self);
    self->takes++;
    for (size_t i = self->count; i-- > 0;) {
        if (!found && self->held[i].key == key)
            found = remove_at(self, i);
        else if (self->takes - self->held[i].opened_at > STALE_AFTER_TAKES)
            cn_file_close(remove_at(self, i));
    }
    pthread_mutex_unlock(&self->mutex);
    return found;
}

void cn_ahead_close(cn_ahead *self) {
    if (!self) return;
    while (self->count) cn_file_close(remove_at(self, 0));
    pthread_mutex_destroy(&self->mutex);
    free(self);
}
