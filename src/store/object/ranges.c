/* ranges.c: reads byte ranges of an object straight into their destination.
 * I1. A reply counts only if it says that it is exactly the range asked for: OSS answers a bad range with the whole. */
#include "store/object/operations.h"

#include <stdio.h>

enum { MAX_IN_FLIGHT = 8, MAX_ERROR_BYTES = 64 << 10 };

cenote_status cn_range_start(cn_call *call, cn_object_store *store, const char *path, uint64_t offset, uint8_t *out,
                             size_t size, cenote_error *err) {
    CN_TRY(cn_call_init(call, store, "GET", path, err));
    call->into = out;
    call->into_size = size;
    call->max_reply_bytes = CN_MAX(size, MAX_ERROR_BYTES);
    char range[64];
    (void)snprintf(range, sizeof range, "bytes=%" PRIu64 "-%" PRIu64, offset, offset + size - 1);
    CN_TRY(cn_call_header(call, "Range", range, err));
    CN_TRY(cn_call_header(call, store->dialect->range_header.name, store->dialect->range_header.value, err));
    cn_call_start(call);
    return CENOTE_OK;
}

cenote_status cn_range_finish(cn_call *call, cenote_error *err) {
    CN_TRY(cn_call_run(call, err));
    const cn_http_reply *reply = &call->reply;
    const char *asked = cn_pairs_find(&call->headers, "Range") + strlen("bytes=");
    const char *given = cn_pairs_find(&reply->headers, "Content-Range");
    if (reply->status == 200 && cn_starts_with(asked, "0-") && reply->body.size == call->into_size) {
        memcpy(call->into, reply->body.data, call->into_size);
        return CENOTE_OK;
    }
    char expected[64];
    (void)snprintf(expected, sizeof expected, "bytes %s/", asked);
    if (reply->status == 206 && reply->into_size == call->into_size && given && cn_starts_with(given, expected))
        return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "asked for bytes %s of %s, but got HTTP %d with %zu bytes of another range",
                   asked, call->path, reply->status, reply->into_size + reply->body.size);
}

typedef struct {
    cn_call calls[MAX_IN_FLIGHT];
} window;

static void window_clear(window *self) {
    for (size_t i = 0; i < MAX_IN_FLIGHT; i++) cn_call_clear(&self->calls[i]);
}

cenote_status cn_object_read(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size,
                             cenote_error *err) {
    CN_AUTO(window) flying = {0};
    size_t count = (size + CN_OBJECT_PIECE_BYTES - 1) / CN_OBJECT_PIECE_BYTES;
    for (size_t started = 0, finished = 0; finished < count; finished++) {
        for (; started < CN_MIN(count, finished + MAX_IN_FLIGHT); started++) {
            size_t at = started * CN_OBJECT_PIECE_BYTES;
            CN_TRY(cn_range_start(&flying.calls[started % MAX_IN_FLIGHT], state, path, offset + at, out + at,
                                  CN_MIN(size - at, CN_OBJECT_PIECE_BYTES), err));
        }
        CN_TRY(cn_range_finish(&flying.calls[finished % MAX_IN_FLIGHT], err));
        cn_call_clear(&flying.calls[finished % MAX_IN_FLIGHT]);
    }
    return CENOTE_OK;
}
