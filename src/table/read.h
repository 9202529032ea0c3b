/* read.h: a scan's rows, as batches of scan->type. A stream retains the scan. */
#ifndef CN_TABLE_READ_H
#define CN_TABLE_READ_H

#include "column/stream.h"
#include "table/plan.h"

/* Plans, and then reads every split in order. */
CN_CHECKED cenote_status cn_scan_read(cn_scan *scan, cn_stream **out, cenote_error *err);
/* Reads the bytes of cn_split_serialize. */
CN_CHECKED cenote_status cn_scan_read_split(cn_scan *scan, cn_bytes split, cn_stream **out, cenote_error *err);

typedef enum {
    CN_READ_ROWS,
    CN_READ_IN_KEY_ORDER, /* within each split, also where deletion vectors make merging needless */
    CN_READ_RECORDS,      /* file by file, unmerged */
} cn_reading;
/* Reads splits that the caller chose and keeps, as batches of scan->columns and any TINYINT kind. */
CN_CHECKED cenote_status cn_scan_read_files(cn_scan *scan, cn_splits splits, cn_reading reading, cn_stream **out,
                                            cenote_error *err);
/* Takes a stream of such batches, which keeps the scan alive, and gives it the scan's type and limit. */
CN_CHECKED cenote_status cn_scan_present(const cn_scan *scan, cn_stream *rows, cn_stream **out, cenote_error *err);

/* Takes a stream, and adds the number of its rows to `count`. */
CN_CHECKED cenote_status cn_rows_count(cn_stream *rows, uint64_t *count, cenote_error *err);
/* Opens only the files whose row count in the manifest is not the answer. */
CN_CHECKED cenote_status cn_scan_count(cn_scan *scan, uint64_t *out, cenote_error *err);
/* The same for a plan of the scan, which they take. */
CN_CHECKED cenote_status cn_plan_read(cn_scan *scan, cn_plan *plan, cn_stream **out, cenote_error *err);
CN_CHECKED cenote_status cn_plan_count(cn_scan *scan, cn_plan *plan, uint64_t *out, cenote_error *err);

#endif
