/* catalog.h: serves a warehouse as a Paimon REST catalog, on threads of its own. See docs/server.md. */
#ifndef CN_SERVER_CATALOG_H
#define CN_SERVER_CATALOG_H

#include "cenote/base.h"
#include "server/listen.h"

#include <stdbool.h>

typedef struct cn_catalog_server cn_catalog_server;

typedef struct {
    const char *warehouse;              /* a directory, which is made if missing, or a URI */
    const cenote_option *store_options; /* the server's own access to storage */
    const char *name;                   /* what clients give as their `warehouse`; default "default" */
    cn_listen_options listen;
    const char *state_directory;      /* default: WAREHOUSE/.cenote/catalog, or for a URI ./cenote-state */
    const char *database;             /* "jdbc:postgresql://..." in place of SQLite, or NULL */
    const char *const *allowed_roots; /* where external tables may lie; ends at NULL, and may be NULL */
    const char *admin_token;          /* NULL: it stays as it is, or is made at the first start */

    bool no_credentials;             /* clients bring their own access to storage */
    int64_t credential_lifetime_ms;  /* default 4 hours */
    const char *gateway_address;     /* for a directory; default: the catalog's host and the next port */
    const char *storage_url;         /* the gateway or the object store as clients reach it, or NULL */
    const char *role, *sts_endpoint; /* for an object store; either may be NULL */

    int64_t upkeep_interval_ms; /* 0: tables are not looked after */
    /* Gets one line for each request and each table looked after, on any thread. */
    void (*log)(const char *line);
} cn_catalog_server_options;

/* The options must outlive the server. */
cenote_status cn_catalog_server_start(cenote_context *context, const cn_catalog_server_options *options,
                                      cn_catalog_server **out, cenote_error *err);
/* Lets the requests in progress end, then frees the server. Accepts NULL. */
void cn_catalog_server_stop(cn_catalog_server *server);

/* The text lasts as long as the server. */
typedef struct {
    const char *url, *name;
    const char *gateway_url;     /* or NULL */
    const char *new_admin_token; /* NULL unless it was made at this start */
    const char *admin_token_file;
} cn_catalog_server_info;
cn_catalog_server_info cn_catalog_server_get_info(const cn_catalog_server *server);

#endif
