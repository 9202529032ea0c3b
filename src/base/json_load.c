/* json_load.c: Jansson copies each token into one growing buffer, and ignores a failure to grow it. So the text is
 * parsed as the second item of a list whose first is a string long enough to do all the growing. A failure shows in
 * errno, and the parse is ended before that string is. */
#include "base/json_load.h"

#include <errno.h>

enum { LEAST_BUFFER_BYTES = 32, TOKEN_SLACK_BYTES = 8 };

typedef struct {
    cn_bytes parts[5]; /* one without data is spaces */
    size_t next;
} feed;

static size_t next_piece(void *out, size_t capacity, void *argument) {
    feed *self = argument;
    while (self->next < CN_COUNT(self->parts) && self->parts[self->next].size == 0) self->next++;
    if (errno == ENOMEM || self->next == CN_COUNT(self->parts)) return 0;
    cn_bytes *part = &self->parts[self->next];
    size_t size = CN_MIN(part->size, capacity);
    part->size -= size;
    if (part->data) {
        memcpy(out, part->data, size);
        part->data += size;
    } else {
        memset(out, ' ', size);
    }
    return size;
}

/* No token is longer than a stretch between two quotes that follow no backslash. The buffer grows by doubling. */
static size_t filler_bytes(cn_bytes text) {
    size_t longest = 0, start = 0, buffer_bytes = LEAST_BUFFER_BYTES;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '"' || (i && text.data[i - 1] == '\\')) continue;
        longest = CN_MAX(longest, i - start);
        start = i;
    }
    while (buffer_bytes < CN_MAX(longest, text.size - start) + TOKEN_SLACK_BYTES) buffer_bytes *= 2;
    return buffer_bytes / 2 + TOKEN_SLACK_BYTES;
}

cenote_status cn_json_load(cn_bytes text, size_t flags, json_t **out, json_error_t *problem, cenote_error *err) {
    feed source = {
        .parts = {cn_bytes_of("[\""), {NULL, filler_bytes(text)}, cn_bytes_of("\","), text, cn_bytes_of("]")}};
    errno = 0;
    json_auto_t *list = json_load_callback(next_piece, &source, flags, NULL);
    if (!list && errno == ENOMEM) return cn_no_memory(err);
    json_t *json = json_array_size(list) == 2 ? json_array_get(list, 1) : NULL;
    bool is_allowed = flags & JSON_DECODE_ANY || json_is_object(json) || json_is_array(json);
    *out = is_allowed ? json_incref(json) : NULL;
    /* Only the text by itself gives the right place and words for its fault. */
    if (!*out && problem) json_decref(json_loadb(text.size ? (const char *)text.data : "", text.size, flags, problem));
    return CENOTE_OK;
}

json_t *cn_json_from_text(const char *text, size_t flags) {
    json_t *json;
    return text && cn_json_load(cn_bytes_of(text), flags, &json, NULL, NULL) == CENOTE_OK ? json : NULL;
}
