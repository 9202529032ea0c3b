/* section_read.h: the merged records of one section of a primary-key table. */
#ifndef CN_TABLE_SECTION_READ_H
#define CN_TABLE_SECTION_READ_H

#include "merge/runs.h"
#include "merge/sections.h"
#include "table/file_read.h"

/* How to read each of many sections. It and all that it points to must outlive their streams. */
typedef struct {
    cn_file_scan files; /* yields batches of merge.type; its filter may only be on keys */
    cn_merge_spec merge;
    cn_merge_output output;
    cn_transform finish; /* as for cn_merge_runs, but never released */
    /* The output has sequence numbers or kinds, so they must be the stored ones and not merely order alike. */
    bool exact_records;
} cn_section_scan;

/* Borrows the split and the section. */
CN_CHECKED cenote_status cn_section_stream_open(const cn_section_scan *scan, const cn_split *split,
                                                const cn_section *section, cn_stream **out, cenote_error *err);

#endif
