/* rows.h: deleting and updating the rows that meet a condition. */
#ifndef CN_TABLE_EDIT_ROWS_H
#define CN_TABLE_EDIT_ROWS_H

#include "table/write.h"

/* Both are SQL, and NULL assignments delete. `rows_added` of the result is the number of rows that met the condition.
 * The outcomes are cn_commit's. */
CN_CHECKED cenote_status cn_table_change_rows(cn_table *table, const char *assignments, const char *where,
                                              const cenote_write_options *options, cn_commit_result *result,
                                              cenote_error *err);

#endif
