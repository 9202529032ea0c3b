/* identity.h: whose keys sign a bucket's requests, and the services that hand out temporary ones. */
#ifndef CN_STORE_S3_IDENTITY_H
#define CN_STORE_S3_IDENTITY_H

#include "store/object/bucket.h"
#include "store/s3/profile.h"

/* Sets the bucket's `key` or `credentials`. It contacts nothing. */
CN_CHECKED cenote_status cn_s3_choose_identity(cn_bucket *bucket, const cn_settings *settings,
                                               const cn_profile *profile, cenote_error *err);
/* The host of a service at AWS; NULL if memory runs out. */
const char *cn_aws_host(const char *service, const char *region, cn_arena *arena);

/* The state of a provider of temporary keys. It lives in its bucket's arena. */
typedef struct {
    cn_bucket *bucket;
    const char *url;
    const char *token, *token_file; /* the file is read for each fetch, since its owner replaces it */
    const char *role_arn, *session_name, *external_id;
    cn_access_key key; /* assumes the role, unless there is a token file */
} cn_key_service;

/* These fit cenote_credential_provider.fetch. */
cenote_status cn_fetch_role_keys(void *service, cenote_credentials *out, cenote_error *err);
cenote_status cn_fetch_container_keys(void *service, cenote_credentials *out, cenote_error *err);
cenote_status cn_fetch_instance_keys(void *service, cenote_credentials *out, cenote_error *err);

#endif
