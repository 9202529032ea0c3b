/* Writing a table: in one call, or in steps that can run on other machines.
 *
 * A commit ends in one of three ways. CENOTE_OK: it is durable. CENOTE_OUTCOME_UNKNOWN: it may have landed, so its
 * files are kept; repeat it with the same commit user and id to settle that. Any other status: it did not land.
 * A function that is given a stream of rows takes it, also when it fails. */
#ifndef CENOTE_WRITE_H
#define CENOTE_WRITE_H

#include "cenote/table.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CENOTE_APPEND = 0,           /* on a primary key, an upsert: the last row of a key wins */
    CENOTE_OVERWRITE = 1,        /* replaces `partition`, or without one the whole table */
    CENOTE_OVERWRITE_DYNAMIC = 2 /* replaces the partitions that get rows */
} cenote_write_mode;

/* For `if_snapshot`: the table must have no snapshot yet. */
#define CENOTE_NO_SNAPSHOT (-1)

/* Input columns are matched by name, and converted to the table's types if that loses nothing. */
typedef struct {
    uint64_t struct_size;
    uint64_t mode; /* a cenote_write_mode */
    /* Values, as text, of some or all partition columns; NULL or the default partition name is null.
     * Rows outside it are refused. */
    const cenote_option *partition;
    uint64_t fill_missing;       /* non-zero: a column that the input lacks gets its default, or null */
    uint64_t ignore_extra;       /* non-zero: a column that the table lacks is left out */
    const char *row_kind_column; /* an input column of "+I", "-U", "+U" and "-D" */
    /* With a user, nothing is committed if a retained snapshot of that user has this id or a higher one. */
    const char *commit_user;
    int64_t commit_id;
    int64_t if_snapshot; /* CENOTE_CONFLICT unless this is still the latest snapshot */
    uint64_t dry_run;    /* non-zero: check and count everything, and change nothing */
    cenote_monitor *monitor;
    /* For one of several writers of one commit: it is number `shard` of `shard_count`. See cenote_table_shard. */
    uint64_t shard, shard_count;
} cenote_write_options;
#define CENOTE_WRITE_OPTIONS_INIT \
    { sizeof(cenote_write_options), 0, NULL, 0, 0, NULL, NULL, 0, 0, 0, NULL, 0, 0 }

typedef enum {
    CENOTE_COMMITTED = 0,
    CENOTE_NOTHING_TO_COMMIT = 1, /* no snapshot was made, since nothing would change */
    CENOTE_ALREADY_COMMITTED = 2, /* by this commit user and id */
    CENOTE_WOULD_COMMIT = 3       /* a dry run */
} cenote_commit_outcome;

typedef struct {
    uint64_t struct_size;
    uint64_t outcome;     /* a cenote_commit_outcome */
    int64_t snapshot_id;  /* the one that holds the commit; if none does, the latest, or 0 */
    uint64_t rows, files; /* added */
    uint64_t removed_rows, removed_files;
    uint64_t exclusive; /* 0 if the snapshot was published with neither an exclusive create nor a lock */
    /* The COMPACT snapshot that followed the commit, or 0. Where reads skip level 0, the rows are visible from there.
     */
    int64_t compaction_snapshot_id;
} cenote_commit_result;
#define CENOTE_COMMIT_RESULT_INIT \
    { sizeof(cenote_commit_result), 0, 0, 0, 0, 0, 0, 0, 0 }

/* Writes all the rows as one commit. `result` may be NULL, here and below. */
CENOTE_API cenote_status cenote_table_write(cenote_table *table, struct ArrowArrayStream *rows,
                                            const cenote_write_options *options, cenote_commit_result *result,
                                            cenote_error *err);

/* Turns rows into data files that no reader sees until they are committed. One thread at a time.
 * After a failure, a commit or a prepare, it can only be closed. */
typedef struct cenote_writer cenote_writer;

CENOTE_API cenote_status cenote_writer_open(cenote_table *table, const cenote_write_options *options,
                                            cenote_writer **out, cenote_error *err);
/* Streams apply in the order of the calls, and their columns may differ. */
CENOTE_API cenote_status cenote_writer_write(cenote_writer *writer, struct ArrowArrayStream *rows, cenote_error *err);
CENOTE_API cenote_status cenote_writer_commit(cenote_writer *writer, cenote_commit_result *result, cenote_error *err);
/* For a stream of commits: commits the rows since the last checkpoint under `commit_id`, and lets the writer go on.
 * The writer must append, with a commit user and without `if_snapshot`, and ids must rise. After a restart, replay from
 * any checkpoint: those that had landed are CENOTE_ALREADY_COMMITTED, so each row is written exactly once. */
CENOTE_API cenote_status cenote_writer_checkpoint(cenote_writer *writer, int64_t commit_id,
                                                  cenote_commit_result *result, cenote_error *err);
/* Where to resume: the user's highest commit id in a retained snapshot, or -1. */
CENOTE_API cenote_status cenote_table_last_commit_id(cenote_table *table, const char *commit_user, int64_t *out,
                                                     cenote_error *err);
/* Finishes the files and hands them over as a commit message: versioned bytes, fit to send to another process.
 * The caller releases `message->data` with cenote_free. */
CENOTE_API cenote_status cenote_writer_prepare(cenote_writer *writer, cenote_bytes *message, cenote_error *err);
/* Aborts: deletes every file that was neither committed nor handed over. */
CENOTE_API void cenote_writer_close(cenote_writer *writer);

/* Tells which of `options->shard_count` writers must get each row, so that every bucket, fixed or dynamic, has one
 * writer. `out` has the INT column `shard`, with a row for each of `rows`. Every call for one commit must pass the same
 * `snapshot_id`: the latest when the write began, or 0 if there was none. In a table that has no buckets to divide,
 * every shard is 0; if it has no primary key either, any writer may take any row. */
CENOTE_API cenote_status cenote_table_shard(cenote_table *table, struct ArrowArrayStream *rows, int64_t snapshot_id,
                                            const cenote_write_options *options, struct ArrowArrayStream *out,
                                            cenote_error *err);

/* Commits the messages of any number of writers as one snapshot. Pass the options that the writers had.
 * The files are kept on failure, so that the commit can be repeated or aborted. */
CENOTE_API cenote_status cenote_table_commit(cenote_table *table, const cenote_bytes *messages, size_t message_count,
                                             const cenote_write_options *options, cenote_commit_result *result,
                                             cenote_error *err);
/* Deletes the files of messages that were not committed and never will be. */
CENOTE_API cenote_status cenote_table_abort(cenote_table *table, const cenote_bytes *messages, size_t message_count,
                                            cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
