/* explain.h: what a scan would read and skip, as a listing. */
#ifndef CN_TABLE_SYSTEM_EXPLAIN_H
#define CN_TABLE_SYSTEM_EXPLAIN_H

#include "table/plan.h"
#include "table/system/rows.h"

/* `plan` is the scan's. `out` is all-zero on entry. */
CN_CHECKED cenote_status cn_scan_explain(const cn_scan *scan, const cn_plan *plan, cn_rows *out, cenote_error *err);

#endif
