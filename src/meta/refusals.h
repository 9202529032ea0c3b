/* refusals.h: the refusal table. The format has no feature flags, and ignoring a feature gives wrong rows without an
 * error, so every table and file is held against one list of what Cenote does not do. A refusal is CENOTE_UNSUPPORTED
 * and names the option, type or field. */
#ifndef CN_META_REFUSALS_H
#define CN_META_REFUSALS_H

#include "meta/config.h"
#include "meta/entry.h"

#define CN_QUERY_AUTH_OPTION "query-auth.enabled"
#define CN_PLAIN_TABLE_TYPE "format-table"
/* Whether it is a format table: a directory of plain files. */
bool cn_schema_is_plain(const cn_schema *schema);

typedef enum { CN_ACCESS_READ = 1, CN_ACCESS_WRITE = 2, CN_ACCESS_CREATE = 4 } cn_access;

/* By options, keys and column types. */
CN_CHECKED cenote_status cn_features_check(const cn_table_config *config, cn_access access, cenote_error *err);
/* The same, but lets through the two features that only table/query.h and table/plain/ handle: query authorisation and
 * format tables. */
CN_CHECKED cenote_status cn_features_check_query(const cn_table_config *config, cn_access access, cenote_error *err);
/* For a live data file that is about to be read or rewritten. `file_schema` is the one it was written with. */
CN_CHECKED cenote_status cn_features_check_file(const cn_schema *file_schema, const cn_data_file *file,
                                                cenote_error *err);

#endif
