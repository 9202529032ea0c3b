/* record.c: stores records, and derives them for files that have none. */
#include "server/gateway/disk/record.h"

#include "net/encoding.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <sys/xattr.h>
#include <xxhash.h>

static const char attribute[] = "user.cenote";
enum { FORMAT_VERSION = 1 };

/* In the machine's byte order. Without headers it fits inside an ext4 inode, and costs no block of its own. */
typedef struct __attribute__((packed)) {
    uint8_t version, has_crc64;
    uint16_t part_count;
    uint32_t inode; /* a copy of the file keeps its ETag and headers, but is another generation */
    uint64_t content_stamp;
    int64_t generation;
    uint64_t crc64;
    uint8_t md5[CN_MD5_BYTES];
    char headers[CN_MAX_KEPT_HEADER_BYTES];
} stored_record;
#define FIXED_BYTES offsetof(stored_record, headers)

/* Changes when the file's bytes do. A folder's size and time follow its entries, so they do not count. */
static uint64_t content_stamp(const struct stat *status) {
    int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    return S_ISDIR(status->st_mode) ? 0 : XXH3_64bits(facts, sizeof facts);
}

static void derive(const struct stat *status, cn_record *out) {
    int64_t facts[] = {(int64_t)status->st_ino, status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    XXH128_hash_t hash = XXH3_128bits(facts, sizeof facts);
    memset(out, 0, offsetof(cn_record, headers));
    out->generation = CN_FIRST_DERIVED_GENERATION | (int64_t)(hash.low64 >> 2);
    out->size_bytes = S_ISDIR(status->st_mode) ? 0 : (uint64_t)status->st_size;
    out->modified_ms = status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
    memcpy(out->md5, &hash, CN_MD5_BYTES);
    out->part_count = 1; /* so that no client takes the ETag for an MD5 */
}

static bool headers_are_whole(const char *headers, size_t size) {
    size_t ends = 0;
    for (size_t i = 0; i < size; i++) ends += headers[i] == '\0';
    return ends % 2 == 0 && (size == 0 || headers[size - 1] == '\0');
}

cenote_status cn_record_read(int descriptor, bool wants_folder, cn_record *out, cenote_error *err) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return cn_disk_fail(err, errno, "examine", "the object");
    out->generation = 0;
    if (wants_folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode)) return CENOTE_OK;
    derive(&status, out);
    stored_record stored;
    ssize_t size = fgetxattr(descriptor, attribute, &stored, sizeof stored);
    if (size < 0 && errno != ENODATA && errno != ENOTSUP && errno != ERANGE)
        return cn_disk_fail(err, errno, "examine", "the object");
    if (size < (ssize_t)FIXED_BYTES || stored.version != FORMAT_VERSION ||
        stored.content_stamp != content_stamp(&status) ||
        !headers_are_whole(stored.headers, (size_t)size - FIXED_BYTES)) {
        if (wants_folder && !cn_folder_is_empty(descriptor)) out->generation = 0;
        return CENOTE_OK;
    }
    if (stored.inode == (uint32_t)status.st_ino && stored.generation > 0) out->generation = stored.generation;
    out->part_count = stored.part_count;
    out->has_crc64 = stored.has_crc64;
    out->crc64 = stored.crc64;
    out->headers_size = (size_t)size - FIXED_BYTES;
    memcpy(out->md5, stored.md5, CN_MD5_BYTES);
    memcpy(out->headers, stored.headers, out->headers_size);
    return CENOTE_OK;
}

cenote_status cn_record_attach(int descriptor, cn_record *record, cenote_error *err) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) return cn_disk_fail(err, errno, "examine", "the object");
    stored_record stored = {.version = FORMAT_VERSION,
                            .has_crc64 = record->has_crc64,
                            .part_count = record->part_count,
                            .inode = (uint32_t)status.st_ino,
                            .content_stamp = content_stamp(&status),
                            .generation = record->generation,
                            .crc64 = record->crc64};
    memcpy(stored.md5, record->md5, CN_MD5_BYTES);
    memcpy(stored.headers, record->headers, record->headers_size);
    if (fsetxattr(descriptor, attribute, &stored, FIXED_BYTES + record->headers_size, 0) != 0 && errno != ENOTSUP)
        return cn_disk_fail(err, errno, "describe", "the object");
    return cn_record_read(descriptor, S_ISDIR(status.st_mode), record, err);
}

bool cn_record_is_attached(int descriptor) { return fgetxattr(descriptor, attribute, NULL, 0) >= 0; }

cenote_status cn_record_detach(int descriptor, cenote_error *err) {
    bool gone = fremovexattr(descriptor, attribute) == 0 || errno == ENODATA || errno == ENOTSUP;
    return gone ? CENOTE_OK : cn_disk_fail(err, errno, "delete", "the marker");
}

bool cn_records_are_kept(int descriptor) { return cn_record_is_attached(descriptor) || errno != ENOTSUP; }

cn_etag cn_record_etag(const cn_record *record, bool upper_case) {
    char hex[2 * CN_MD5_BYTES + 1];
    cn_hex_write((cn_bytes){record->md5, CN_MD5_BYTES}, hex);
    for (char *digit = hex; upper_case && *digit; digit++) *digit = (char)toupper(*digit);
    cn_etag out;
    (void)snprintf(out.text, sizeof out.text, record->part_count ? "\"%s-%u\"" : "\"%s\"", hex, record->part_count);
    return out;
}

bool cn_record_matches(const cn_record *record, const char *list) {
    static const char separators[] = "\", \t\r\n";
    if (record->generation == 0) return false;
    if (strcmp(list, "*") == 0) return true;
    cn_etag etag = cn_record_etag(record, false);
    size_t size = strlen(etag.text) - strlen("\"\"");
    while (*(list += strspn(list, separators))) {
        size_t item_size = strcspn(list, separators);
        if (item_size == size && strncasecmp(list, etag.text + 1, size) == 0) return true;
        list += item_size;
    }
    return false;
}
