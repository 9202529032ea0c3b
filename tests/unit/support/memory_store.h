/* memory_store.h: a store that keeps flat keys in memory, as an object store does. Thread-safe.
 * It takes any path, such as "/wh/db.db/t", and stamps files with the context's clock. */
#ifndef TESTS_SUPPORT_MEMORY_STORE_H
#define TESTS_SUPPORT_MEMORY_STORE_H

#include "store/store.h"

/* Release it with cn_store_release. */
cenote_store *memory_store_open(cenote_context *context);

#endif
