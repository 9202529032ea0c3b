/* object.h: the backend for object stores. S3 and OSS share all of it but a dialect. */
#ifndef CN_STORE_OBJECT_OBJECT_H
#define CN_STORE_OBJECT_OBJECT_H

#include "store/credentials.h"

typedef struct cn_dialect cn_dialect;
extern const cn_dialect cn_s3_dialect, cn_oss_dialect;

/* Copies `options` and retains `credentials`, which may be NULL. Options are checked when a bucket is first used. */
CN_CHECKED cenote_status cn_object_store_open(cenote_context *context, const cn_dialect *dialect,
                                              const cn_options *options, cn_credential_cache *credentials,
                                              cenote_store **out, cenote_error *err);

#endif
