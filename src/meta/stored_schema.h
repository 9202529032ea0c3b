/* stored_schema.h: whether a schema that was read earlier is still the one at its id. A table can be dropped and made
 * again under the same name, and a fast-forward can replace a branch's schemas. */
#ifndef CN_META_STORED_SCHEMA_H
#define CN_META_STORED_SCHEMA_H

#include "meta/schema.h"

typedef enum {
    CN_SCHEMA_STANDS, /* the stored one has the same layout */
    CN_SCHEMA_REPLACED,
    CN_SCHEMA_GONE,
} cn_schema_fate;

CN_CHECKED cenote_status cn_schema_find_fate(const cn_site *site, const cn_schema *schema, cn_schema_fate *out,
                                             cenote_error *err);

#endif
