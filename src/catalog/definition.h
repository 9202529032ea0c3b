/* definition.h: whether a table that exists is the one that somebody asked for. */
#ifndef CN_CATALOG_DEFINITION_H
#define CN_CATALOG_DEFINITION_H

#include "meta/schema.h"

/* CENOTE_INVALID names the first thing that the definition says and the schema contradicts. What it leaves out, its
 * type included, may be anything. */
CN_CHECKED cenote_status cn_definition_check(const cn_table_definition *definition, const cn_schema *schema,
                                             cenote_error *err);

#endif
