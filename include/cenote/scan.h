/* Reading a table: in one call, or in steps that can run on other machines.
 *
 * A stream that the library returns is used by one thread at a time, and released by the caller. It and its batches
 * stay valid after every handle is closed. */
#ifndef CENOTE_SCAN_H
#define CENOTE_SCAN_H

#include "cenote/predicate.h"
#include "cenote/table.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t struct_size;
    const char *const *columns;  /* ends at NULL; default: all. An empty list gives rows without columns */
    const char *where;           /* SQL */
    cenote_predicate *predicate; /* with `where`, both must hold */
    uint64_t has_limit;          /* non-zero: at most `limit` rows */
    uint64_t limit;
    /* At most one of these three; default: the latest snapshot. */
    int64_t snapshot_id;
    const char *tag;
    const char *as_of;        /* "2024-05-01 12:00:00" (UTC unless it has an offset), or milliseconds since 1970 */
    uint64_t batch_rows;      /* at most this many rows in a batch */
    uint64_t disable_pruning; /* non-zero: test every row, ignoring statistics and indexes */
    cenote_monitor *monitor;
    uint64_t use_table_schema; /* non-zero: an earlier snapshot is read with the handle's schema, not its own */
} cenote_scan_options;
#define CENOTE_SCAN_OPTIONS_INIT \
    { sizeof(cenote_scan_options), NULL, NULL, NULL, 0, 0, 0, NULL, NULL, 0, 0, NULL, 0 }

CENOTE_API cenote_status cenote_table_read(cenote_table *table, const cenote_scan_options *options,
                                           struct ArrowArrayStream *out, cenote_error *err);

/* A read of one snapshot, which is chosen when the scan is opened. It may be read any number of times.
 * Safe to share between threads. */
typedef struct cenote_scan cenote_scan;

CENOTE_API cenote_status cenote_scan_open(cenote_table *table, const cenote_scan_options *options, cenote_scan **out,
                                          cenote_error *err);
/* Another scan of the same snapshot and schema. All else comes from `options`, which may not choose a snapshot. */
CENOTE_API cenote_status cenote_scan_reopen(cenote_scan *scan, const cenote_scan_options *options, cenote_scan **out,
                                            cenote_error *err);
CENOTE_API void cenote_scan_close(cenote_scan *scan);

/* 0 if the table has no snapshot, and for a system table. */
CENOTE_API int64_t cenote_scan_snapshot_id(const cenote_scan *scan);
CENOTE_API cenote_status cenote_scan_schema(cenote_scan *scan, struct ArrowSchema *out, cenote_error *err);
CENOTE_API cenote_status cenote_scan_read(cenote_scan *scan, struct ArrowArrayStream *out, cenote_error *err);
/* The rows that a read would give. It opens no data file where the manifests can tell. */
CENOTE_API cenote_status cenote_scan_count(cenote_scan *scan, uint64_t *out, cenote_error *err);
/* What a read would touch and skip, as rows of `item`, `total`, `read` and `skipped`. */
CENOTE_API cenote_status cenote_scan_explain(cenote_scan *scan, struct ArrowArrayStream *out, cenote_error *err);

/* A part of a scan that can be read on its own. */
typedef struct {
    uint64_t struct_size;
    cenote_bytes bytes;  /* versioned, and fit to send to another process; they live as long as the scan */
    uint64_t rows;       /* in its files, before merging and filtering */
    uint64_t size_bytes; /* of its files */
} cenote_split;
#define CENOTE_SPLIT_INIT \
    { sizeof(cenote_split), {NULL, 0}, 0, 0 }

/* Divides the scan into splits, numbered from 0. System tables have none, and are refused. */
CENOTE_API cenote_status cenote_scan_plan(cenote_scan *scan, size_t *split_count, cenote_error *err);
CENOTE_API cenote_status cenote_scan_get_split(cenote_scan *scan, size_t index, cenote_split *out, cenote_error *err);
/* Reads a split with this scan's columns, filter and limit. The split may come from another scan of the same snapshot
 * with the same filter, and this one is not planned. */
CENOTE_API cenote_status cenote_scan_read_split(cenote_scan *scan, cenote_bytes split, struct ArrowArrayStream *out,
                                                cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
