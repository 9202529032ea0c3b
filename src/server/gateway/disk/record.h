/* record.h: what is known about an object besides its bytes.
 * A record is an extended attribute of the object's file, so the two are published in one step. A file that another
 * program wrote or changed has none that fits, and gets a generation and an ETag derived from its inode, size and time.
 * On a folder, a record says that the folder's marker ("a/b/") was put. */
#ifndef CN_GATEWAY_RECORD_H
#define CN_GATEWAY_RECORD_H

#include "server/gateway/disk/files.h"

/* Derived generations lie at or above this, and counted ones below. */
#define CN_FIRST_DERIVED_GENERATION (INT64_C(1) << 62)
enum { CN_MD5_BYTES = 16, CN_MAX_KEPT_HEADER_BYTES = 3 << 10 };

typedef struct {
    int64_t generation; /* 0: there is no such object */
    uint64_t size_bytes;
    int64_t modified_ms;
    uint8_t md5[CN_MD5_BYTES];
    uint16_t part_count; /* 0 if `md5` is that of the bytes */
    bool has_crc64;
    uint64_t crc64; /* OSS's */
    /* Headers that a read gives back: a name, a NUL, a value and a NUL for each. */
    size_t headers_size;
    char headers[CN_MAX_KEPT_HEADER_BYTES];
} cn_record;

/* Describes an open file or folder. The generation is 0 for what is no object: a device, or a folder that has
 * entries and no marker. */
CN_CHECKED cenote_status cn_record_read(int descriptor, bool wants_folder, cn_record *out, cenote_error *err);
/* Attaches the record to a finished file or a folder, and then makes `record` what a read would give. */
CN_CHECKED cenote_status cn_record_attach(int descriptor, cn_record *record, cenote_error *err);
bool cn_record_is_attached(int descriptor);
CN_CHECKED cenote_status cn_record_detach(int descriptor, cenote_error *err);
/* Whether the file system has extended attributes. */
bool cn_records_are_kept(int descriptor);

typedef struct {
    char text[48];
} cn_etag;
/* In quotes. OSS spells it in upper case. */
cn_etag cn_record_etag(const cn_record *record, bool upper_case);
/* Whether the object exists and `list` is "*" or holds its ETag, quoted or not, in any letter case. */
bool cn_record_matches(const cn_record *record, const char *list);

#endif
