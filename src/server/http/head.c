/* head.c: reads the target and the headers of a request. */
#include "server/http/head.h"

#include "net/encoding.h"

#include <stdio.h>
#include <strings.h>

enum { MAX_LENGTH_DIGITS = 18 };

void cn_refusal_label(cenote_error *err, int http_status, const char *word) {
    if (!err) return;
    err->http_status = http_status;
    (void)snprintf(err->resource_type, sizeof err->resource_type, "%s", word);
}

static cenote_status decode(cn_bytes text, cn_url_kind kind, cn_arena *arena, const char **out, cenote_error *err) {
    CN_AUTO(cn_buffer) decoded = {0};
    if (!cn_url_decode(text, kind, &decoded))
        return cn_refuse(err, 400, "InvalidURI", "the address or form holds a malformed %%-escape, or a NUL");
    CN_TRY(cn_buffer_check(&decoded, err));
    CN_SET(*out, cn_arena_text(arena, cn_buffer_text(&decoded)), err);
    return CENOTE_OK;
}

/* Takes what comes before the separator, or all, off the front of `text`. */
static cn_bytes take_until(cn_bytes *text, char separator) {
    const uint8_t *found = text->size ? memchr(text->data, separator, text->size) : NULL;
    cn_bytes taken = {text->data, found ? (size_t)(found - text->data) : text->size};
    *text = found ? (cn_bytes){found + 1, text->size - taken.size - 1} : (cn_bytes){0};
    return taken;
}

cenote_status cn_form_parse(cn_bytes text, cn_arena *arena, cn_pairs *out, cenote_error *err) {
    while (text.size) {
        cn_bytes item = take_until(&text, '&');
        if (item.size == 0) continue;
        cn_pair pair;
        CN_TRY(decode(take_until(&item, '='), CN_URL_FORM, arena, &pair.name, err));
        CN_TRY(decode(item, CN_URL_FORM, arena, &pair.value, err));
        CN_TRY(cn_pairs_add(out, arena, pair.name, pair.value, err));
    }
    return CENOTE_OK;
}

static cenote_status read_target(const char *target, cn_incoming *incoming, cenote_error *err) {
    cn_bytes rest = cn_bytes_of(target);
    if (rest.size > CN_SERVER_MAX_TARGET_BYTES)
        return cn_refuse(err, 414, "InvalidURI", "the address is longer than %d bytes", CN_SERVER_MAX_TARGET_BYTES);
    if (target[0] != '/') return cn_refuse(err, 400, "InvalidURI", "the address must start with '/'");
    cn_bytes path = take_until(&rest, '?');
    const char *raw_path;
    CN_SET(raw_path, cn_arena_copy(&incoming->arena, path.data, path.size), err);
    incoming->raw_path = raw_path;
    CN_TRY(decode(path, CN_URL_PATH, &incoming->arena, &incoming->request.path, err));
    return cn_form_parse(rest, &incoming->arena, &incoming->request.query, err);
}

typedef struct {
    cn_pairs *headers;
    size_t size_bytes;
} header_reader;

/* Names and values are borrowed from the connection, which keeps them until the request ends. */
static enum MHD_Result take_header(void *argument, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    header_reader *reader = argument;
    cn_pair header = {name, value ? value : ""};
    reader->size_bytes += strlen(header.name) + strlen(header.value);
    reader->headers->items[reader->headers->count++] = header;
    return MHD_YES;
}

static cenote_status read_headers(struct MHD_Connection *connection, cn_incoming *incoming, cenote_error *err) {
    cn_pairs *headers = &incoming->request.headers;
    size_t count = (size_t)cn_mhd.get_connection_values(connection, MHD_HEADER_KIND, NULL, NULL);
    CN_NEW(headers->items, &incoming->arena, count, err);
    headers->capacity = count;
    header_reader reader = {headers, 0};
    cn_mhd.get_connection_values(connection, MHD_HEADER_KIND, take_header, &reader);
    if (reader.size_bytes <= CN_SERVER_MAX_HEADER_BYTES) return CENOTE_OK;
    return cn_refuse(err, 431, "RequestHeaderSectionTooLarge", "the headers are longer than %d bytes",
                     CN_SERVER_MAX_HEADER_BYTES);
}

/* A body whose end could be read in two ways is refused, since a proxy in front might take the other. */
static cenote_status read_framing(cn_incoming *incoming, cenote_error *err) {
    const cn_pairs *headers = &incoming->request.headers;
    int64_t length = 0;
    size_t framings = 0;
    for (size_t i = 0; i < headers->count; i++) {
        const char *value = headers->items[i].value;
        if (strcasecmp(headers->items[i].name, "Content-Length") == 0) {
            size_t digits = strspn(value, "0123456789");
            if (digits == 0 || digits > MAX_LENGTH_DIGITS || value[digits])
                return cn_refuse(err, 400, "InvalidRequest", "Content-Length is not a size");
            length = strtoll(value, NULL, 10);
            framings++;
        } else if (strcasecmp(headers->items[i].name, "Transfer-Encoding") == 0) {
            if (strcasecmp(value, "chunked") != 0)
                return cn_refuse(err, 400, "InvalidRequest", "the only Transfer-Encoding served is chunked");
            length = -1;
            framings++;
        }
    }
    if (framings > 1) return cn_refuse(err, 400, "InvalidRequest", "send one Content-Length or one Transfer-Encoding");
    incoming->content_length = length;
    return CENOTE_OK;
}

cenote_status cn_head_read(struct MHD_Connection *connection, const char *target, cn_incoming *incoming,
                           cenote_error *err) {
    CN_TRY(read_headers(connection, incoming, err));
    CN_TRY(read_framing(incoming, err));
    return read_target(target, incoming, err);
}
