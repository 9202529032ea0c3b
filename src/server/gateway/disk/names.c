/* names.c: checks bucket names and keys. */
#include "server/gateway/disk/names.h"

#include "base/utf8.h"
#include "server/gateway.h"

#include <strings.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

cenote_status cn_bucket_name_check(const char *bucket, cenote_error *err) {
    size_t size = strspn(bucket, LETTERS DIGITS "._-");
    if (strspn(bucket, LETTERS DIGITS) && size <= CN_MAX_BUCKET_BYTES && !bucket[size]) return CENOTE_OK;
    return cn_refuse(err, 400, "InvalidBucketName",
                     "a bucket's name is up to %d letters, digits, '.', '_' and '-', and starts with a letter or digit",
                     CN_MAX_BUCKET_BYTES);
}

static bool segment_is(const char *segment, size_t size, const char *name) {
    return size == strlen(name) && strncasecmp(segment, name, size) == 0;
}

cenote_status cn_key_check(const char *key, cenote_error *err) {
    cn_bytes bytes = cn_bytes_of(key);
    if (bytes.size > CN_MAX_KEY_BYTES)
        return cn_refuse(err, 400, "KeyTooLongError", "a key may hold %d bytes at most", CN_MAX_KEY_BYTES);
    if (cn_utf8_valid_size(bytes) != bytes.size) return cn_refuse(err, 400, "InvalidObjectName", "a key must be UTF-8");
    do {
        size_t size = strcspn(key, "/");
        if (size > CN_MAX_SEGMENT_BYTES)
            return cn_refuse(err, 400, "KeyTooLongError", "keys are files, so each segment may hold %d bytes at most",
                             CN_MAX_SEGMENT_BYTES);
        if (size == 0 || segment_is(key, size, ".") || segment_is(key, size, ".."))
            return cn_refuse(err, 400, "InvalidObjectName", "keys are files, so no segment may be empty, '.' or '..'");
        if (segment_is(key, size, CN_GATEWAY_PRIVATE_NAME))
            return cn_refuse(err, 400, "InvalidObjectName", "the name %s is reserved", CN_GATEWAY_PRIVATE_NAME);
        key += size + (key[size] == '/');
    } while (*key);
    return CENOTE_OK;
}

bool cn_key_is_snapshot(const char *key) {
    static const char stem[] = "snapshot/snapshot-";
    const char *end = key + strlen(key), *number = end;
    while (number > key && strchr(DIGITS, number[-1])) number--;
    if (number == end || (size_t)(number - key) < strlen(stem)) return false;
    const char *start = number - strlen(stem);
    return cn_starts_with(start, stem) && (start == key || start[-1] == '/');
}
