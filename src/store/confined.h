/* confined.h: a store that reaches only some directories of another, for work on files that someone else has named. */
#ifndef CN_STORE_CONFINED_H
#define CN_STORE_CONFINED_H

#include "store/store.h"

/* Whether a store path is `root` or lies below it. One that has a "." or ".." segment lies nowhere. */
bool cn_path_is_within(const char *path, const char *root);

/* Any other path is CENOTE_DENIED. It copies the roots, and retains `inner`, which is a router or a backend. */
CN_CHECKED cenote_status cn_store_confine(cenote_store *inner, const char *root, cn_names other_roots,
                                          cenote_store **out, cenote_error *err);

#endif
