/* Upkeep: expiring old history, removing files that nothing reads, and checking a table.
 *
 * A file is deleted only if no snapshot, tag or changelog of any branch needs it. If one of those cannot be read,
 * the call fails and deletes no file. A call that is interrupted leaves only unused files, and can be repeated.
 * Commits expire history too, under the table's options, unless `write-only` is set. */
#ifndef CENOTE_UPKEEP_H
#define CENOTE_UPKEEP_H

#include "cenote/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For `older_than_ms`, in which 0 is the default: an age of zero. */
#define CENOTE_ANY_AGE (-1)

/* What can expire. */
enum {
    CENOTE_EXPIRE_TAGS = 1,
    CENOTE_EXPIRE_PARTITIONS = 2,
    CENOTE_EXPIRE_CONSUMERS = 4,
    CENOTE_EXPIRE_SNAPSHOTS = 8,
    CENOTE_EXPIRE_CHANGELOGS = 16
};

/* With neither `keep` nor `older_than_ms`, the table's `snapshot.*` options choose the snapshots. The latest one never
 * expires, nor does one that a consumer has yet to read. */
typedef struct {
    uint64_t struct_size;
    uint64_t keep;         /* the newest this many stay. Without `older_than_ms`, all the others expire */
    int64_t older_than_ms; /* only those expire that stopped being the latest this long ago */
    uint64_t only;         /* a sum of CENOTE_EXPIRE_ values; default: all */
    uint64_t dry_run;      /* non-zero: report, and change nothing */
    cenote_monitor *monitor;
} cenote_expire_options;
#define CENOTE_EXPIRE_OPTIONS_INIT \
    { sizeof(cenote_expire_options), 0, 0, 0, 0, NULL }

/* What was removed, or in a dry run would be. */
typedef struct {
    uint64_t struct_size;
    uint64_t tags, partitions, consumers, snapshots, changelogs;
    uint64_t files;      /* data, changelog, index, statistics and manifest files */
    uint64_t size_bytes; /* of those whose size is known */
} cenote_upkeep_result;
#define CENOTE_UPKEEP_RESULT_INIT \
    { sizeof(cenote_upkeep_result), 0, 0, 0, 0, 0, 0, 0 }

/* Expires history of the table's branch. `removed` gets a row of `kind` and `name` for each tag, partition, consumer,
 * snapshot and changelog. `result` and `removed` may be NULL, here and below. */
CENOTE_API cenote_status cenote_table_expire(cenote_table *table, const cenote_expire_options *options,
                                             cenote_upkeep_result *result, struct ArrowArrayStream *removed,
                                             cenote_error *err);

typedef struct {
    uint64_t struct_size;
    int64_t older_than_ms; /* younger files stay; default: a day */
    /* Non-zero allows an age under a day. Only age protects the files of a write that is not yet committed. */
    uint64_t allow_recent;
    uint64_t dry_run;
    cenote_monitor *monitor;
} cenote_vacuum_options;
#define CENOTE_VACUUM_OPTIONS_INIT \
    { sizeof(cenote_vacuum_options), 0, 0, 0, NULL }

/* Deletes the files that no branch reads. `removed` gets a row of `path` and `size_bytes` for each. */
CENOTE_API cenote_status cenote_table_vacuum(cenote_table *table, const cenote_vacuum_options *options,
                                             cenote_upkeep_result *result, struct ArrowArrayStream *removed,
                                             cenote_error *err);

typedef struct {
    uint64_t struct_size;
    uint64_t deep;   /* non-zero: also read the data, and check key order, counts and statistics */
    uint64_t repair; /* non-zero: rewrite wrong LATEST and EARLIEST hints. Nothing else is ever changed */
    cenote_monitor *monitor;
} cenote_verify_options;
#define CENOTE_VERIFY_OPTIONS_INIT \
    { sizeof(cenote_verify_options), 0, 0, NULL }

typedef struct {
    uint64_t struct_size;
    uint64_t errors, warnings, repaired; /* findings */
    uint64_t snapshots, tags, files;     /* checked */
    uint64_t rows;                       /* read by a deep check */
} cenote_verify_result;
#define CENOTE_VERIFY_RESULT_INIT \
    { sizeof(cenote_verify_result), 0, 0, 0, 0, 0, 0, 0 }

/* Checks every branch, or only the table's if that is not main. Damage is a finding, not a failure of the call.
 * `findings` gets a row for each: `result` ("error", "warning" or "repaired"), `branch`, `subject`, `detail` and
 * `advice`. */
CENOTE_API cenote_status cenote_table_verify(cenote_table *table, const cenote_verify_options *options,
                                             cenote_verify_result *result, struct ArrowArrayStream *findings,
                                             cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
