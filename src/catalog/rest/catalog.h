/* catalog.h: the inside of a REST catalog, for the files that fill its tables of operations. */
#ifndef CN_CATALOG_REST_CATALOG_H
#define CN_CATALOG_REST_CATALOG_H

#include "catalog/catalog.h"
#include "catalog/rest/tokens.h"

typedef struct {
    cn_rest_client *client;
    cn_token_stores *token_stores; /* NULL unless internal tables are reached with data tokens */
} cn_rest_catalog;

static inline cn_rest_client *cn_rest_client_of(const cenote_catalog *catalog) {
    return ((const cn_rest_catalog *)catalog->state)->client;
}

/* The slots of cn_catalog_ops of the same names. */
CN_CHECKED cenote_status cn_rest_load_table(cenote_catalog *catalog, const cn_identifier *identifier, cn_arena *arena,
                                            cn_table_place *place, cn_schema *schema, cenote_error *err);
CN_CHECKED cenote_status cn_rest_create_table(cenote_catalog *catalog, const cn_identifier *identifier,
                                              const cn_schema *schema, cenote_error *err);
CN_CHECKED cenote_status cn_rest_rename_table(cenote_catalog *catalog, const cn_identifier *from,
                                              const cn_identifier *to, uint64_t flags, cenote_error *err);
CN_CHECKED cenote_status cn_rest_drop_table(cenote_catalog *catalog, const cn_identifier *identifier, uint64_t flags,
                                            cenote_error *err);

/* Calls the route that renames a "table" or a "view". */
CN_CHECKED cenote_status cn_rest_rename(cn_rest_client *client, cn_rest_route route, const char *type,
                                        const cn_identifier *from, const cn_identifier *to, cenote_error *err);

extern const cn_history_ops cn_rest_history;
extern const cn_remote_ops cn_rest_remote;

#endif
