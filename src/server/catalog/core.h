/* core.h: the inside of a running catalog server. After the start, only its caches and counters change. */
#ifndef CN_SERVER_CATALOG_CORE_H
#define CN_SERVER_CATALOG_CORE_H

#include "server/catalog.h"
#include "server/catalog/state/state.h"
#include "server/gateway.h"
#include "server/http/server.h"

/* The gateway's one bucket. */
#define CN_SERVED_BUCKET "warehouse"

struct cn_catalog_server {
    cenote_context *context;
    cn_catalog_server_options options; /* with the defaults filled in */
    cn_arena arena;
    cenote_store *store;
    const char *warehouse; /* a store path, as are the roots */
    cn_names allowed_roots;
    cn_lock *state_lock; /* with SQLite, it keeps a second server out */
    cn_state state;
    const char *new_admin_token, *admin_token_file;

    cn_gateway *gateway; /* NULL unless it hands out credentials for a directory */
    struct cn_key_cache *keys;
    struct cn_totals_cache *totals;
    struct cn_metrics *metrics;
    struct cn_caretaker *caretaker;
    cn_server *http;
};

/* Gives the operator's log one line, after the time. */
void cn_catalog_server_log(const cn_catalog_server *server, const char *format, ...) CN_PRINTF(2, 3);

#endif
