/* Checks, in plain words, that commits to a warehouse or a table can be made and will be kept.
 *
 * The result has a row for each check: `check`, `result` ("ok", "warning", "failed" or "skipped") and `detail`.
 * A check that fails is a row, not a failure of the call. `failures` (may be NULL) gets the number of such rows.
 * The checks write, race for and delete a few hidden files of their own, on 16 threads that they start. */
#ifndef CENOTE_DOCTOR_H
#define CENOTE_DOCTOR_H

#include "cenote/catalog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The checks "reachable", "credentials" and "atomic create". */
CENOTE_API cenote_status cenote_catalog_doctor(cenote_catalog *catalog, struct ArrowArrayStream *out,
                                               uint64_t *failures, cenote_error *err);
/* The same in the table's directory, and "other writers". */
CENOTE_API cenote_status cenote_table_doctor(cenote_table *table, struct ArrowArrayStream *out, uint64_t *failures,
                                             cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
