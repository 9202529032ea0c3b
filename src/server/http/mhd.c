/* mhd.c: loads libmicrohttpd, once for the process. */
#include "server/http/mhd.h"

#include "net/loader.h"

#include <pthread.h>

cn_mhd_functions cn_mhd;
static cenote_error load_result;

static void load(void) {
#define AS_SYMBOL(name) {"MHD_" #name, &cn_mhd.name},
    static const cn_symbol symbols[] = {CN_MHD_FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libmicrohttpd.so.12", "libmicrohttpd.so", NULL};
    load_result.code = cn_context(cn_library_load(files, symbols, CN_COUNT(symbols), &load_result), &load_result,
                                  "the HTTP server (Debian's libmicrohttpd12)");
}

cenote_status cn_mhd_load(cenote_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_result.code == CENOTE_OK ? CENOTE_OK : cn_error_forward(&load_result, err);
}
