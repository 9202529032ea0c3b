/* log.h: a branch's history for people. */
#ifndef CN_HISTORY_LOG_H
#define CN_HISTORY_LOG_H

#include "table/system/rows.h"

/* Fills empty `out` with one row for each retained snapshot, oldest first. Damage to a tag or to another branch only
 * leaves that out of the drawing. */
CN_CHECKED cenote_status cn_history_log(const cn_site *site, cn_rows *out, cenote_error *err);

#endif
