/* loader.h: loads a shared library on first use. Linking libcurl and libcrypto would add about 8 ms to the start of
 * every process, and most never touch the network. A loaded library stays loaded. */
#ifndef CN_NET_LOADER_H
#define CN_NET_LOADER_H

#include "base/error.h"

typedef struct {
    const char *name;
    void *address; /* of the function pointer to set */
} cn_symbol;

/* Sets every symbol from the first of the NULL-ended `files` that loads. CENOTE_UNSUPPORTED names what is missing. */
CN_CHECKED cenote_status cn_library_load(const char *const *files, const cn_symbol *symbols, size_t count,
                                         cenote_error *err);

#endif
