/* error.c: filling in errors, and the public functions that belong to no handle. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

const char *cenote_version(void) { return CENOTE_VERSION_STRING; }

void cenote_free(void *memory) { free(memory); }

const char *cenote_status_name(cenote_status status) {
    switch (status) {
    case CENOTE_OK: return "ok";
    case CENOTE_INVALID: return "invalid";
    case CENOTE_NOT_FOUND: return "not found";
    case CENOTE_EXISTS: return "already exists";
    case CENOTE_CONFLICT: return "conflict";
    case CENOTE_OUTCOME_UNKNOWN: return "outcome unknown";
    case CENOTE_UNSUPPORTED: return "unsupported";
    case CENOTE_CORRUPT: return "corrupt";
    case CENOTE_IO: return "input/output error";
    case CENOTE_DENIED: return "denied";
    case CENOTE_NO_MEMORY: return "out of memory";
    case CENOTE_CANCELLED: return "cancelled";
    }
    return "unknown status";
}

void cn_assertion_failed(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "cenote: internal error at %s:%d: %s\n", file, line, condition);
    abort();
}

/* Marks text that did not fit with "...", at a character boundary. */
static void mark_cut(char *text, size_t capacity, int wanted_size) {
    if (wanted_size < 0 || (size_t)wanted_size < capacity) return;
    size_t end = capacity - sizeof "...";
    while (end > 0 && ((uint8_t)text[end] & 0xc0) == 0x80) end--;
    memcpy(text + end, "...", sizeof "...");
}

void cn_error_set(cenote_error *err, cenote_status code, const char *format, ...) {
    if (!err) return;
    cenote_error fresh = {.code = code}; /* the arguments may point into `err` */
    va_list arguments;
    va_start(arguments, format);
    mark_cut(fresh.message, sizeof fresh.message, vsnprintf(fresh.message, sizeof fresh.message, format, arguments));
    va_end(arguments);
    *err = fresh;
}

void cn_error_add_context(cenote_error *err, const char *format, ...) {
    if (!err) return;
    char outer[sizeof err->context], joined[sizeof err->context];
    va_list arguments;
    va_start(arguments, format);
    mark_cut(outer, sizeof outer, vsnprintf(outer, sizeof outer, format, arguments));
    va_end(arguments);
    int size = snprintf(joined, sizeof joined, "%s%s%s", outer, err->context[0] ? ": " : "", err->context);
    mark_cut(joined, sizeof joined, size);
    memcpy(err->context, joined, strlen(joined) + 1);
}

cenote_status cn_fail_errno(cenote_error *err, int number, const char *action, const char *path) {
    cenote_status code = CENOTE_IO;
    if (number == ENOENT || number == ENOTDIR) code = CENOTE_NOT_FOUND;
    if (number == EEXIST) code = CENOTE_EXISTS;
    if (number == EACCES || number == EPERM || number == EROFS) code = CENOTE_DENIED;
    if (number == ENAMETOOLONG) code = CENOTE_INVALID;
    if (number == ENOMEM) code = CENOTE_NO_MEMORY;
    errno = number;
    return cn_fail(err, code, "cannot %s %s: %m", action, path);
}

cenote_status cn_sized_struct_read(const void *user, const char *name, void *out, size_t size, cenote_error *err) {
    uint64_t user_size = 0, own_size = size;
    if (user) {
        memcpy(&user_size, user, sizeof user_size);
        if (user_size < sizeof user_size || user_size > CN_MAX_STRUCT_BYTES)
            return cn_fail(err, CENOTE_INVALID, "%s must start from its _INIT macro", name);
    }
    for (size_t i = size; i < user_size; i++)
        if (((const uint8_t *)user)[i]) return cn_fail(err, CENOTE_UNSUPPORTED, "this %s needs a newer Cenote", name);
    memset(out, 0, size);
    if (user) memcpy(out, user, CN_MIN(user_size, size));
    memcpy(out, &own_size, sizeof own_size);
    return CENOTE_OK;
}
