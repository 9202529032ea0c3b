/* tokens.h: data tokens, the temporary credentials that a server issues for one table, and stores that sign with them.
 * All is thread-safe.
 * I1. Each operation checks the token first, and there is no falling back to the catalog's own keys.
 * I2. Equal tokens share one backend. An open file keeps its backend, however the token changes. */
#ifndef CN_CATALOG_REST_TOKENS_H
#define CN_CATALOG_REST_TOKENS_H

#include "catalog/rest/client.h"
#include "store/credential_source.h"

/* Neither this nor a store sends anything before its first use. */
CN_CHECKED cenote_status cn_token_source_open(cn_rest_client *client, const cn_identifier *table,
                                              cenote_credential_source **out, cenote_error *err);

/* The backends of one catalog, by token. Counted. */
typedef struct cn_token_stores cn_token_stores;
CN_CHECKED cenote_status cn_token_stores_open(cn_rest_client *client, cn_token_stores **out, cenote_error *err);
void cn_token_stores_release(cn_token_stores *stores);

CN_CHECKED cenote_status cn_token_store_open(cn_token_stores *stores, const cn_identifier *table, cenote_store **out,
                                             cenote_error *err);

#endif
