/* gateway.h: serves a directory over the S3 and OSS protocols, on threads of its own. See docs/gateway.md.
 * Every function but cn_gateway_stop is safe from any thread. */
#ifndef CN_SERVER_GATEWAY_H
#define CN_SERVER_GATEWAY_H

#include "cenote/base.h"
#include "server/listen.h"

#include <stdbool.h>

/* No file or folder of this name is served, at any depth. The gateway keeps its state in DIR/.cenote/gateway. */
#define CN_GATEWAY_PRIVATE_NAME ".cenote"

typedef struct cn_gateway cn_gateway;

/* What temporary credentials may reach. */
typedef struct {
    const char *owner;  /* whom they were given to */
    const char *bucket; /* "" for every bucket */
    const char *prefix; /* a folder, so "db/t1" and "db/t1/" are the same and leave out "db/t10"; "" for all keys */
    bool writable;
} cn_gateway_grant;

typedef struct {
    const char *directory; /* made if missing */
    /* If set, the directory itself is the one bucket, under this name. Otherwise its subdirectories are buckets. */
    const char *bucket;
    cn_listen_options listen;
    const char *domain; /* BUCKET.DOMAIN addresses a bucket, as BUCKET.localhost always does; may be NULL */
    /* The root keys. If both are NULL, keys are made at the first start and kept in the gateway's state. */
    const char *access_key, *secret_key;
    bool protect_snapshots;   /* no write may replace a file named snapshot/snapshot-N */
    uint64_t upload_expiry_s; /* a multipart upload that gets no part for so long is removed; default one day */
    /* Asked, on any thread, at each request made with temporary credentials, and again before a write is published.
     * False refuses it. May be NULL. */
    bool (*grant_holds)(void *user_data, const cn_gateway_grant *grant);
    void *user_data;
} cn_gateway_options;

/* Copies the options. CENOTE_EXISTS: another gateway serves the directory. */
cenote_status cn_gateway_start(cenote_context *context, const cn_gateway_options *options, cn_gateway **out,
                               cenote_error *err);
/* Lets the requests in progress end, then frees the gateway. Accepts NULL. */
void cn_gateway_stop(cn_gateway *gateway);

/* The text lasts as long as the gateway. */
typedef struct {
    const char *url; /* "http://127.0.0.1:9000", with the port that was taken */
    const char *access_key, *secret_key;
    const char *keys_file; /* where the root keys are kept; NULL if they came from the options */
    bool keys_are_new;     /* they were made at this start */
} cn_gateway_info;
cn_gateway_info cn_gateway_get_info(const cn_gateway *gateway);

typedef struct {
    char access_key[32], secret_key[48], session_token[2048];
    int64_t expires_ms; /* since 1970 UTC */
} cn_gateway_credentials;
/* Makes temporary credentials. Nothing is stored: they outlast a restart, and end early only if `grant_holds` says
 * so or the root secret changes. */
cenote_status cn_gateway_mint(const cn_gateway *gateway, const cn_gateway_grant *grant, int64_t lifetime_ms,
                              cn_gateway_credentials *out, cenote_error *err);

#endif
