/* curl.h: the functions of libcurl that Cenote calls, loaded on first use. */
#ifndef CN_NET_CURL_H
#define CN_NET_CURL_H

#include "base/error.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

/* clang-format off */
#define CN_CURL_FUNCTIONS(X) \
    X(global_init) X(slist_append) X(slist_free_all) \
    X(easy_init) X(easy_setopt) X(easy_strerror) X(easy_cleanup) \
    X(multi_init) X(multi_setopt) X(multi_add_handle) X(multi_remove_handle) X(multi_perform) X(multi_poll) \
    X(multi_wakeup) X(multi_info_read) X(multi_cleanup)
/* clang-format on */

#define CN_CURL_POINTER(name) __typeof__(curl_##name) *(name);
typedef struct {
    CN_CURL_FUNCTIONS(CN_CURL_POINTER)
} cn_curl_functions;

/* Valid once cn_curl_load has succeeded. */
extern cn_curl_functions cn_curl;
CN_CHECKED cenote_status cn_curl_load(cenote_error *err);

#endif
