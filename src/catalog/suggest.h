/* suggest.h: adds the nearest name to the error for one that is missing.
 * Each function yields `status`, and does nothing unless that is CENOTE_NOT_FOUND and there is an error to fill. It
 * lists names as the caller, so it tells no more than the caller may see. If the listing fails, the error stays. */
#ifndef CN_CATALOG_SUGGEST_H
#define CN_CATALOG_SUGGEST_H

#include "catalog/catalog.h"

CN_CHECKED cenote_status cn_suggest_database(cenote_status status, cenote_catalog *catalog, const char *database,
                                             cenote_error *err);
/* For a table, by name or by path, or for its branch. */
CN_CHECKED cenote_status cn_suggest_table(cenote_status status, cenote_catalog *catalog,
                                          const cn_identifier *identifier, cenote_error *err);
/* For the tag, branch or consumer that the error names as its resource. */
CN_CHECKED cenote_status cn_suggest_reference(cenote_status status, const cn_subject *subject, cenote_error *err);

#endif
