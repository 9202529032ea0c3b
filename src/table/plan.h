/* plan.h: from a scan's snapshot to the splits that can hold its rows. */
#ifndef CN_TABLE_PLAN_H
#define CN_TABLE_PLAN_H

#include "table/scan.h"
#include "table/split.h"

typedef struct {
    uint64_t manifests, partitions, buckets, files, rows, size_bytes;
} cn_plan_counts;

typedef struct {
    cn_splits splits;
    cn_plan_counts counts; /* of the manifests read, and of what the splits hold */
    cn_arena arena;
} cn_plan;

CN_CHECKED cenote_status cn_plan_build(const cn_scan *scan, cn_plan *out, cenote_error *err);
void cn_plan_clear(cn_plan *plan);
/* Brings the counts up to date after a change to the splits. */
void cn_plan_recount(cn_plan *plan);
/* The counts of the scan's whole snapshot, whatever its filter. */
CN_CHECKED cenote_status cn_plan_totals(const cn_scan *scan, cn_plan_counts *out, cenote_error *err);

#endif
