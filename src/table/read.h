/* read.h: a scan's rows, as batches of scan->columns.type. A stream retains the scan. */
#ifndef CN_TABLE_READ_H
#define CN_TABLE_READ_H

#include "column/stream.h"
#include "table/plan.h"

/* Plans, and then reads every split in order. */
CN_CHECKED cenote_status cn_scan_read(cn_scan *scan, cn_stream **out, cenote_error *err);
/* Reads the bytes of cn_split_serialize. */
CN_CHECKED cenote_status cn_scan_read_split(cn_scan *scan, cn_bytes split, cn_stream **out, cenote_error *err);
/* Opens only the files whose row count in the manifest is not the answer. */
CN_CHECKED cenote_status cn_scan_count(cn_scan *scan, uint64_t *out, cenote_error *err);
/* The same for a plan of the scan, which they take. */
CN_CHECKED cenote_status cn_plan_read(cn_scan *scan, cn_plan *plan, cn_stream **out, cenote_error *err);
CN_CHECKED cenote_status cn_plan_count(cn_scan *scan, cn_plan *plan, uint64_t *out, cenote_error *err);

#endif
