/* confined.h: a store that reaches only one directory of another, for work on files that someone else has named. */
#ifndef CN_STORE_CONFINED_H
#define CN_STORE_CONFINED_H

#include "store/store.h"

/* Whether a store path is `root` or lies below it. One that has a "." or ".." segment lies nowhere. */
bool cn_path_is_within(const char *path, const char *root);

/* A store that passes on to `inner` only the paths within `root`. Any other is CENOTE_DENIED. */
CN_CHECKED cenote_status cn_store_confine(cenote_store *inner, const char *root, cenote_store **out, cenote_error *err);

#endif
