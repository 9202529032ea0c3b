/* curl.c: loads and starts libcurl, once for the process. */
#include "net/curl.h"

#include "net/loader.h"

#include <pthread.h>

cn_curl_functions cn_curl;
static cenote_error load_result;

static void load(void) {
#define AS_SYMBOL(name) {"curl_" #name, &cn_curl.name},
    static const cn_symbol symbols[] = {CN_CURL_FUNCTIONS(AS_SYMBOL)};
    static const char *const files[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.so", NULL};
    cenote_status status = cn_library_load(files, symbols, CN_COUNT(symbols), &load_result);
    if (cn_context(status, &load_result, "network access (Debian's libcurl4)") != CENOTE_OK) return;
    CURLcode code = cn_curl.global_init(CURL_GLOBAL_DEFAULT);
    if (code != CURLE_OK)
        cn_error_set(&load_result, CENOTE_IO, "cannot start libcurl: %s", cn_curl.easy_strerror(code));
}

cenote_status cn_curl_load(cenote_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return load_result.code == CENOTE_OK ? CENOTE_OK : cn_error_forward(&load_result, err);
}
