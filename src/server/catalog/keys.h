/* keys.h: temporary credentials for one table's directory, from the gateway or from the store's STS. Thread-safe. */
#ifndef CN_SERVER_CATALOG_KEYS_H
#define CN_SERVER_CATALOG_KEYS_H

#include "server/catalog/core.h"
#include "server/catalog/rights.h"

#include <jansson.h>

typedef struct cn_key_cache cn_key_cache;
cn_key_cache *cn_key_cache_open(void);
void cn_key_cache_close(cn_key_cache *cache);

typedef struct {
    const cn_user *user;
    const cn_object_row *table;
    bool writable;
    const char *host; /* the Host header, by which the client reached the catalog; may be NULL */
} cn_key_request;

/* The reply of the token route. It stays the same for half the keys' life, since clients keep a connection pool for
 * each. */
CN_CHECKED cenote_status cn_keys_issue(cn_catalog_server *server, const cn_key_request *request, json_t **out,
                                       cenote_error *err);
/* For the gateway, which asks at each request: whether the user's rights still cover the keys. */
bool cn_keys_still_hold(void *server, const cn_gateway_grant *grant);

#endif
