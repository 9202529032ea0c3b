/* table_directory.h: the birth and death of a table's directory, for every catalog that keeps tables on a store. */
#ifndef CN_CATALOG_TABLE_DIRECTORY_H
#define CN_CATALOG_TABLE_DIRECTORY_H

#include "meta/schema.h"

/* Whether the site has a schema file. */
CN_CHECKED cenote_status cn_table_directory_exists(const cn_site *site, bool *out, cenote_error *err);
/* Whether it has a schema or a snapshot file. A commit that races with a drop can leave only the latter. */
CN_CHECKED cenote_status cn_table_directory_has_remains(const cn_site *site, bool *out, cenote_error *err);
/* CENOTE_EXISTS if it is a table already. */
CN_CHECKED cenote_status cn_table_directory_create(const cn_site *site, const cn_schema *schema, cenote_error *err);
/* Deletes what belongs to the table, and then the directory if nothing else is in it. */
CN_CHECKED cenote_status cn_table_directory_delete(const cn_site *site, cenote_error *err);

#endif
