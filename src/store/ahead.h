/* ahead.h: opens files and starts fetching them before their turn, so that many small files on a distant store do not
 * cost a round trip each. It is only an aid: files may be taken in any order, or never. Thread-safe. */
#ifndef CN_STORE_AHEAD_H
#define CN_STORE_AHEAD_H

#include "store/store.h"

typedef struct {
    const void *key; /* what the file is asked for by */
    const char *path;
    uint64_t size_bytes;
    uint64_t offset; /* from here to its end, the file is fetched */
} cn_coming_file;

/* Gives the files in the order of their use, and then false. Calls never overlap. The path may be in `scratch`. */
typedef bool (*cn_coming_fn)(void *state, cn_arena *scratch, cn_coming_file *out);

typedef struct cn_ahead cn_ahead;

/* NULL, which the other functions accept, if the store at `location` gains nothing by it or memory is short. */
cn_ahead *cn_ahead_open(cenote_store *store, const char *location, cn_coming_fn next, void *state);
/* The open file, which is then the caller's; or NULL if it was not opened ahead. */
cn_file *cn_ahead_take(cn_ahead *self, const void *key);
void cn_ahead_close(cn_ahead *self);

#endif
