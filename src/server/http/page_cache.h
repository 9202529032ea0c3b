/* page_cache.h: keeps a huge file that passes through a server from filling the system's cache. That would push out the
 * files of tables, and claiming fresh pages can cost several times what the disk does. */
#ifndef CN_SERVER_HTTP_PAGE_CACHE_H
#define CN_SERVER_HTTP_PAGE_CACHE_H

#include "base/error.h"

#include <fcntl.h>

/* This much of a file's start stays cached. It holds a data file of Paimon's default sizes. */
#define CN_CACHED_HEAD_BYTES (UINT64_C(256) << 20)

/* Gives up the pages of a stretch that lie past the head. Those not yet on the disk stay. */
static inline void cn_page_cache_forget(int file, uint64_t start, uint64_t end) {
    start = CN_MAX(start, CN_CACHED_HEAD_BYTES);
    if (end > start) (void)posix_fadvise(file, (off_t)start, (off_t)(end - start), POSIX_FADV_DONTNEED);
}

#endif
