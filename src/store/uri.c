/* uri.c: parses and normalises the locations of files. */
#include "store/uri.h"

#include "store/store.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <unistd.h>

size_t cn_uri_scheme_size(const char *path) {
    if (!isalpha((unsigned char)path[0])) return 0;
    size_t size = 1;
    while (isalnum((unsigned char)path[size]) || (path[size] && strchr("+-.", path[size]))) size++;
    return cn_starts_with(path + size, "://") ? size : 0;
}

static void append_collapsed(cn_buffer *out, const char *text) {
    for (; *text; text++)
        if (*text != '/' || text[1] != '/') cn_buffer_append_byte(out, (uint8_t)*text);
}

static cenote_status normalize_file(const char *rest, cn_buffer *out, cenote_error *err) {
    if (cn_starts_with(rest, "//localhost/")) rest += strlen("//localhost");
    if (cn_starts_with(rest, "//") && rest[2] != '/')
        return cn_fail(err, CENOTE_INVALID, "a file: URI names no host; write file:///path");
    append_collapsed(out, rest);
    return cn_buffer_check(out, err);
}

static cenote_status normalize_remote(const char *path, size_t scheme_size, cn_buffer *out, cenote_error *err) {
    bool is_oss = scheme_size == 3 && strncasecmp(path, "oss", 3) == 0;
    const char *host = path + scheme_size + strlen("://");
    const char *rest = host + strcspn(host, "/");
    const char *at = memrchr(host, '@', (size_t)(rest - host));
    const char *colon = memchr(host, ':', (size_t)(rest - host));
    /* A secret that holds a "/" ends the authority early, at something that can pass for a port. */
    if (!at && colon && strchr(rest, '@'))
        return cn_fail(err, CENOTE_INVALID, "a %.*s URI is malformed; give credentials as options", (int)scheme_size,
                       path);
    if (at && is_oss) {
        host = rest + strspn(rest, "/");
        rest = host + strcspn(host, "/");
    } else if (at && memchr(host, ':', (size_t)(at - host))) {
        host = at + 1;
    }
    for (size_t i = 0; i < scheme_size; i++) cn_buffer_append_byte(out, (uint8_t)tolower((unsigned char)path[i]));
    cn_buffer_append_text(out, "://");
    cn_buffer_append(out, host, is_oss ? strcspn(host, "./") : (size_t)(rest - host));
    append_collapsed(out, rest);
    return cn_buffer_check(out, err);
}

cenote_status cn_uri_normalize(const char *path, cn_buffer *out, cenote_error *err) {
    if (strncasecmp(path, "file:/", strlen("file:/")) == 0) return normalize_file(path + strlen("file:"), out, err);
    size_t scheme_size = cn_uri_scheme_size(path);
    if (scheme_size) return normalize_remote(path, scheme_size, out, err);
    cn_buffer_append_text(out, path);
    return cn_buffer_check(out, err);
}

/* The parent of a symbolic link's target is not the link's, so the file system is asked where it can answer. */
static void step_to_parent(cn_buffer *path) {
    CN_AUTO_FREE char *real = path->size ? realpath(cn_buffer_text(path), NULL) : NULL;
    if (real) {
        path->size = 0;
        cn_buffer_append_text(path, real);
    }
    while (path->size > 0 && path->data[--path->size] != '/') {
    }
}

static cenote_status make_absolute(const char *path, cn_buffer *out, cenote_error *err) {
    if (path[0] != '/') {
        CN_AUTO_FREE char *current = getcwd(NULL, 0);
        if (!current) return cn_fail_errno(err, errno, "find the directory that holds", path);
        if (strcmp(current, "/") != 0) cn_buffer_append_text(out, current);
    }
    for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
        cn_bytes segment = {(const uint8_t *)path, strcspn(path, "/")};
        path += segment.size;
        if (cn_bytes_equal(segment, cn_bytes_of(".."))) {
            step_to_parent(out);
        } else if (!cn_bytes_equal(segment, cn_bytes_of("."))) {
            cn_buffer_append_byte(out, '/');
            cn_buffer_append(out, segment.data, segment.size);
        }
    }
    if (out->size == 0) cn_buffer_append_byte(out, '/');
    return cn_buffer_check(out, err);
}

cenote_status cn_store_resolve(const char *location, cn_arena *arena, const char **out, cenote_error *err) {
    if (!location[0]) return cn_fail(err, CENOTE_INVALID, "the location is empty");
    CN_AUTO(cn_buffer) normal = {0};
    CN_AUTO(cn_buffer) absolute = {0};
    CN_TRY(cn_uri_normalize(location, &normal, err));
    size_t scheme_size = cn_uri_scheme_size(cn_buffer_text(&normal));
    if (scheme_size == 0)
        CN_TRY(make_absolute(cn_buffer_text(&normal), &absolute, err));
    else if (normal.size > scheme_size + strlen("://") && normal.data[normal.size - 1] == '/')
        normal.size--;
    const char *path;
    CN_SET(path, cn_arena_text(arena, cn_buffer_text(scheme_size ? &normal : &absolute)), err);
    *out = path;
    return CENOTE_OK;
}
