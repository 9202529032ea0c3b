/* Row changes: deleting and updating rows, reading what changed, and merging a branch.
 *
 * The functions that commit use the latest schema, and have the three endings of write.h. Of the write options they use
 * `commit_user`, `commit_id`, `if_snapshot`, `dry_run` and `monitor`; `options` and `result` may be NULL. One that
 * meets a commit which bears on its rows is redone on the new snapshot, until `commit.timeout`. */
#ifndef CENOTE_CHANGES_H
#define CENOTE_CHANGES_H

#include "cenote/write.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Deletes the rows that meet `where`, which is SQL; "TRUE" is all of them. `result->rows` is their number. A condition
 * on partition columns alone reads no data file, so in a primary-key table it counts every stored version of a row. */
CENOTE_API cenote_status cenote_table_delete(cenote_table *table, const char *where,
                                             const cenote_write_options *options, cenote_commit_result *result,
                                             cenote_error *err);
/* Gives those rows new values. `assignments` is SQL with literals: "status = 'done', note = NULL". Primary-key columns
 * cannot be assigned. `result->rows` is the number of rows that met the condition. */
CENOTE_API cenote_status cenote_table_update(cenote_table *table, const char *assignments, const char *where,
                                             const cenote_write_options *options, cenote_commit_result *result,
                                             cenote_error *err);

/* Applies to the handle's branch, as one commit, the net change that `branch` has made since it forked or was last
 * merged there. CENOTE_CONFLICT, with nothing changed, if the schemas differ or if `branch` removed rows that the
 * target has changed too. It is safe to repeat, and takes no commit user. */
CENOTE_API cenote_status cenote_table_merge_branch(cenote_table *table, const char *branch,
                                                   const cenote_write_options *options, cenote_commit_result *result,
                                                   cenote_error *err);

/* The first column of a stream of changes and of $audit_log: "+I", "-U", "+U" or "-D". */
#define CENOTE_ROW_KIND_COLUMN "rowkind"

typedef enum {
    /* A difference if a tag is named; else the changelog if the table has a changelog-producer; else the delta. */
    CENOTE_CHANGES_AUTO = 0,
    CENOTE_CHANGES_DELTA = 1,     /* the records that each commit wrote */
    CENOTE_CHANGES_CHANGELOG = 2, /* each commit's changelog files */
    CENOTE_CHANGES_DIFF = 3       /* rows that differ between the two ends; it sees overwrites too */
} cenote_changes_mode;

/* For `after_snapshot`: the one that is the latest when the stream is opened. */
#define CENOTE_LATEST_SNAPSHOT (-1)

typedef struct {
    uint64_t struct_size;
    const char *const *columns; /* ends at NULL; default: the row kind, then all */
    const char *where;          /* SQL, which may test the row kind */
    /* Where to start; at most one. With neither, it starts from an empty table, and if the first snapshots have expired
     * the rows of the earliest come as inserts. */
    int64_t after_snapshot;
    const char *after_tag;
    /* The last one to read; at most one. Default: the latest. */
    int64_t to_snapshot;
    const char *to_tag;
    uint64_t mode; /* a cenote_changes_mode */
    /* Non-zero: wait for new snapshots, up to `to_snapshot` or until the monitor is cancelled. The table's
     * `continuous.discovery-interval` says how often to look. */
    uint64_t follow;
    /* Starts where this consumer stands, whatever `after_snapshot` says. A new one is made, at the start. */
    const char *consumer;
    /* Non-zero: asking for more after a snapshot's last batch moves the consumer past that snapshot, so finish with
     * each batch first. Zero: move it with cenote_table_set_consumer when the rows are safe. */
    uint64_t advance_consumer;
    uint64_t batch_rows;
    cenote_monitor *monitor;
} cenote_changes_options;
#define CENOTE_CHANGES_OPTIONS_INIT \
    { sizeof(cenote_changes_options), NULL, NULL, 0, NULL, 0, NULL, 0, 0, NULL, 0, 0, NULL }

/* The changes, commit by commit. Those of an overwrite are skipped with a warning in the log, unless the table sets
 * `streaming-read-overwrite`. A snapshot that is needed and has expired is CENOTE_NOT_FOUND.
 * `last_snapshot_id` may be NULL; it gets the snapshot that the stream ends with, or 0 if it has no end. */
CENOTE_API cenote_status cenote_table_changes(cenote_table *table, const cenote_changes_options *options,
                                              struct ArrowArrayStream *out, int64_t *last_snapshot_id,
                                              cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
