/* fallback.h: batch reads of a table that takes some partitions from another branch. Of the two branches one leads:
 * the table's own under `scan.fallback-branch`, the other under `scan.primary-branch`. The second gives only the
 * partitions in which the first has no file. Without another branch, these are the functions of plan.h and read.h. */
#ifndef CN_TABLE_FALLBACK_H
#define CN_TABLE_FALLBACK_H

#include "table/read.h"

/* Sets `other` in a scan that was just opened with `spec`, if the table names a branch that exists. */
CN_CHECKED cenote_status cn_fallback_attach(cn_scan *scan, const cn_scan_spec *spec, cenote_error *err);

CN_CHECKED cenote_status cn_fallback_plan(const cn_scan *scan, cn_plan *out, cenote_error *err);
CN_CHECKED cenote_status cn_fallback_read(cn_scan *scan, cn_stream **out, cenote_error *err);
CN_CHECKED cenote_status cn_fallback_count(cn_scan *scan, uint64_t *out, cenote_error *err);

#endif
