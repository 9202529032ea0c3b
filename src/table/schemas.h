/* schemas.h: the schemas that a scan's or a compaction's files were written with, each loaded once. Thread-safe.
 * Schema ids are reused after a fast-forward, so the cache lasts for one operation and never for a table handle. */
#ifndef CN_TABLE_SCHEMAS_H
#define CN_TABLE_SCHEMAS_H

#include "meta/schema.h"

typedef struct cn_schemas cn_schemas;

/* Borrows the site, and `known`, which is a schema that needs no loading. */
CN_CHECKED cenote_status cn_schemas_open(const cn_site *site, const cn_schema *known, cn_schemas **out,
                                         cenote_error *err);
void cn_schemas_close(cn_schemas *schemas);
/* The result lives as long as the cache. */
CN_CHECKED cenote_status cn_schemas_get(cn_schemas *schemas, int64_t id, const cn_schema **out, cenote_error *err);

#endif
