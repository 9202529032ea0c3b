/* history.h: how the public functions of cenote/history.h reach a table's catalog. */
#ifndef CN_API_HISTORY_H
#define CN_API_HISTORY_H

#include "api/table.h"

/* Refuses a system table, and a table that has not been created yet. The subject borrows from the handle. */
CN_CHECKED cenote_status cn_api_subject(const cenote_table *table, cn_subject *out, cenote_error *err);
static inline const cn_history_ops *cn_api_history(const cenote_table *table) { return table->catalog->ops->history; }

#endif
