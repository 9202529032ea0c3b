/* confined.h: a store that reaches only some directories of another, for work on files that someone else has named. */
#ifndef CN_STORE_CONFINED_H
#define CN_STORE_CONFINED_H

#include "store/store.h"

/* Whether a store path is `root` or lies below it. One that has a "." or ".." segment lies nowhere. */
bool cn_path_is_within(const char *path, const char *root);

/* Judges the paths outside a root. Its state must outlive the store. */
typedef struct {
    cenote_status (*check)(void *state, const char *path, cenote_error *err);
    void *state;
} cn_path_guard;

/* A store that passes on to `inner` only the paths within `root`, and those that the guard accepts. */
CN_CHECKED cenote_status cn_store_confine(cenote_store *inner, const char *root, cn_path_guard guard,
                                          cenote_store **out, cenote_error *err);

#endif
