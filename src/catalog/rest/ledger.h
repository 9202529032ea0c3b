/* ledger.h: the ledger of a table in a REST catalog. The server keeps an internal table's; an external table has the
 * store's, and a format table has no snapshots. */
#ifndef CN_CATALOG_REST_LEDGER_H
#define CN_CATALOG_REST_LEDGER_H

#include "catalog/rest/client.h"
#include "meta/ledger.h"

typedef struct {
    cn_rest_client *client;
    cn_identifier identifier;
    const char *id; /* or NULL */
    bool is_external, is_plain, keeps_partitions;
} cn_rest_table;

/* `table` is a cn_rest_table, and is copied. */
CN_CHECKED cenote_status cn_rest_ledger_open(void *table, const cn_site *site, cn_ledger **out, cenote_error *err);

CN_CHECKED cenote_status cn_rest_list_partitions(cn_rest_client *client, const cn_identifier *table, cn_arena *arena,
                                                 cn_partitions *out, cenote_error *err);

#endif
