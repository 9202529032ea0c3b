/* loader.c: dlopen and dlsym, with errors that say what to install. */
#include "net/loader.h"

#include <dlfcn.h>

cenote_status cn_library_load(const char *const *files, const cn_symbol *symbols, size_t count, cenote_error *err) {
    void *library = NULL;
    for (size_t i = 0; !library && files[i]; i++) library = dlopen(files[i], RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) return cn_fail(err, CENOTE_UNSUPPORTED, "cannot load %s: %s", files[0], dlerror());
    cenote_status status = CENOTE_OK;
    for (size_t i = 0; status == CENOTE_OK && i < count; i++) {
        void *found = dlsym(library, symbols[i].name);
        memcpy(symbols[i].address, &found, sizeof found);
        if (!found) status = cn_fail(err, CENOTE_UNSUPPORTED, "the installed %s lacks %s", files[0], symbols[i].name);
    }
    dlclose(library);
    return status;
}
