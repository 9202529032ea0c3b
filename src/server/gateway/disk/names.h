/* names.h: which bucket names and keys can be files. A name that passes cannot lead out of its folder. */
#ifndef CN_GATEWAY_NAMES_H
#define CN_GATEWAY_NAMES_H

#include "server/http/server.h"

enum { CN_MAX_BUCKET_BYTES = 63, CN_MAX_KEY_BYTES = 1024, CN_MAX_SEGMENT_BYTES = 255 };

/* An object. The key of a folder's marker ends in "/". */
typedef struct {
    const char *bucket, *key;
} cn_object_name;

CN_CHECKED cenote_status cn_bucket_name_check(const char *bucket, cenote_error *err);
CN_CHECKED cenote_status cn_key_check(const char *key, cenote_error *err);
static inline bool cn_key_is_marker(const char *key) { return cn_ends_with(key, "/"); }
/* Whether the key is that of a Paimon snapshot, on any branch. */
bool cn_key_is_snapshot(const char *key);

#endif
