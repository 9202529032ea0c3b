/* records.h: the records of data files exactly as they are stored, for writing them again: the table's columns, and
 * in a primary-key table then the sequence number and the kind. Deleted rows are left out. */
#ifndef CN_TABLE_RECORDS_H
#define CN_TABLE_RECORDS_H

#include "merge/windows.h"
#include "table/bucket_view.h"
#include "table/file_read.h"

/* Any thread may use it. It and its arena must outlive the streams. */
typedef struct {
    cn_file_scan records;
    /* These are for a primary-key table. */
    cn_merge_spec merge;
    cn_file_scan keys; /* the key's columns and the position */
    cn_ordering key;   /* of those batches */
} cn_record_reader;

CN_CHECKED cenote_status cn_record_reader_init(const cn_bucket_view *view, cenote_monitor *monitor, cn_arena *arena,
                                               cn_record_reader *out, cenote_error *err);

/* Some rows of a file. */
typedef struct {
    const cn_data_file *file;
    const uint8_t *selection; /* as in cn_file_choice */
    int64_t first_position;   /* is added to each position */
} cn_source;

/* Files of one bucket. What it points to must outlive the streams. */
typedef struct {
    const cn_split *bucket;
    const cn_predicate *range; /* NULL, or a filter on the key's columns, as numbered in the table */
    cn_source *items;
    size_t count;
} cn_sources;

/* All rows of the files, with room for `extra` more sources. */
CN_CHECKED cenote_status cn_sources_of(const cn_split *bucket, cn_data_files files, size_t extra, cn_arena *arena,
                                       cn_sources *out, cenote_error *err);

/* One file after another. */
CN_CHECKED cenote_status cn_records_concat(const cn_record_reader *reader, cn_sources sources, cn_stream **out,
                                           cenote_error *err);
/* The same, as the reader's `keys`. */
CN_CHECKED cenote_status cn_records_keys(const cn_record_reader *reader, cn_sources sources, cn_stream **out,
                                         cenote_error *err);
/* The fewest sorted runs that keep levels apart, oldest first. `scan` is one of a reader's. Clear `out` in any case. */
CN_CHECKED cenote_status cn_records_runs(const cn_file_scan *scan, cn_sources sources, cn_arena *arena, cn_runs *out,
                                         cenote_error *err);
/* One record for each key, in key order. */
CN_CHECKED cenote_status cn_records_merge(const cn_record_reader *reader, cn_sources sources, bool drop_retracts,
                                          cn_arena *arena, cn_stream **out, cenote_error *err);

#endif
