/* stored_schema.c: reads a schema again, and compares. */
#include "meta/stored_schema.h"

#include "meta/config.h"

cenote_status cn_schema_find_fate(const cn_site *site, const cn_schema *schema, cn_schema_fate *out,
                                  cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_schema stored;
    *out = CN_SCHEMA_GONE;
    cenote_status status = cn_schema_load(site, schema->id, &scratch, &stored, err);
    if (status == CENOTE_OK) *out = cn_schema_same_layout(&stored, schema) ? CN_SCHEMA_STANDS : CN_SCHEMA_REPLACED;
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}
