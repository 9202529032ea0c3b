/* exchange.h: one request and its reply as a libcurl handle, for http.c to drive. One thread at a time. */
#ifndef CN_NET_EXCHANGE_H
#define CN_NET_EXCHANGE_H

#include "net/curl.h"
#include "net/http.h"

/* It must not move once it is set up. All-zero is empty. */
typedef struct {
    CURL *handle;
    struct curl_slist *header_lines;
    cn_http_reply reply;
    uint8_t *into;
    size_t into_capacity, max_reply_bytes, header_bytes;
    int64_t read_timeout_ms, last_progress_ms; /* the latter is 0 until there is a connection */
    curl_off_t moved_bytes;
    cenote_error failure; /* why a callback gave up */
    char curl_message[CURL_ERROR_SIZE];
} cn_exchange;

CN_CHECKED cenote_status cn_exchange_init(cn_exchange *self, const cn_http_request *request, cenote_error *err);
/* Turns libcurl's verdict into a status, and moves the reply out. */
CN_CHECKED cenote_status cn_exchange_result(cn_exchange *self, CURLcode code, cn_http_reply *reply, cenote_error *err);
void cn_exchange_clear(cn_exchange *self);

#endif
