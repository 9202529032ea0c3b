/* commit.h: publishes commit messages as the table's next snapshot, and any compaction in them as the one after. */
#ifndef CN_TABLE_COMMIT_H
#define CN_TABLE_COMMIT_H

#include "column/predicate.h"
#include "meta/config.h"
#include "meta/ledger.h"
#include "table/message.h"

typedef enum {
    CN_OVERWRITE_NONE,
    CN_OVERWRITE_STATIC,  /* the partitions that `partitions` matches; a new file outside them is CENOTE_INVALID */
    CN_OVERWRITE_DYNAMIC, /* the partitions that get files; all of an unpartitioned table, even without files */
    CN_OVERWRITE_ALL,
} cn_overwrite;

/* All-zero but for the messages is a plain batch commit. */
typedef struct {
    cn_messages messages;
    cn_overwrite overwrite;
    const cn_predicate *partitions; /* on config->partition.type; NULL matches all */
    const cn_snapshot *restored;    /* with CN_OVERWRITE_ALL and no messages: the state to bring back; or NULL */
    const char *restored_tag;       /* the tag that keeps its files until then; or NULL */

    const char *user; /* NULL: a fresh one */
    /* With an identifier, the commit is skipped if the user's newest snapshot has that one or a higher. */
    bool has_identifier;
    int64_t identifier;
    bool may_repeat_identifier; /* it is never skipped: for the compaction that follows a numbered commit */
    bool has_if_snapshot;       /* CENOTE_CONFLICT unless `if_snapshot_id` (0: none) is still the latest */
    int64_t if_snapshot_id;
    const cn_snapshot *if_snapshot; /* that very one, or NULL: a rollback or a replace gives its id to another */
    bool has_watermark;
    int64_t watermark;
    cn_options properties; /* of the snapshot */
    bool dry_run;          /* checks and counts, but writes nothing */
    cenote_monitor *monitor;

    /* The files are a writer's own, so cn_staged_commit may replace them. New records of a primary-key table must
     * then outrank the live ones, or the commit is CENOTE_CONFLICT and `stale`. */
    bool is_staged;
    cn_staged_fate fate; /* of staged files that were handed over, before this call */
    bool is_streamed;    /* it is one of many by the same writer */
    /* The files were just written and never offered before, so they are not looked for on the store or in the table. */
    bool fresh_files;
    /* These save requests, and may be NULL. `base` is the snapshot that the writer started from, in which it found no
     * live file of a written partition with another bucket count. `base_manifests` are that snapshot's. */
    const cn_snapshot *base;
    const cn_manifests *base_manifests;
    const cn_manifest_entries *base_entries; /* its live files, of at least the buckets that a compaction changes */
} cn_commit_spec;

typedef enum {
    CN_COMMITTED,
    CN_COMMIT_SKIPPED_EMPTY, /* there was nothing to change */
    CN_COMMIT_ALREADY_DONE,  /* by user and identifier */
    CN_COMMIT_DRY_RUN,
} cn_commit_outcome;

typedef struct {
    cn_commit_outcome outcome;
    int64_t snapshot_id; /* the last one made, found done or (dry run) due; if skipped, the latest or 0 */
    int64_t rows_added, rows_removed, files_added, files_removed; /* of data files, compaction included */
    int64_t attempts;
    int64_t compaction_snapshot_id; /* the one that cn_compact_after_write made, or 0 */
    /* Set, whatever the status, if a snapshot names or may name the messages' files. Only if it is false may the
     * caller delete them. */
    bool files_in_use;
    bool exclusive;      /* false if neither the store nor a lock kept racers out */
    bool foreign_writer; /* the parent snapshot is recent, and another implementation made it */
    bool stale;          /* the conflict is one that cn_rebase resolves */
} cn_commit_result;

/* CENOTE_OK: see result->outcome. CENOTE_OUTCOME_UNKNOWN: it may have been committed. Any other status: it was not;
 * except that a compaction may fail after the new files were published, which leaves files_in_use set.
 * `result` is filled in on every path. Data and index files are never deleted here. */
CN_CHECKED cenote_status cn_commit(const cn_site *site, cn_ledger *ledger, const cn_table_config *config,
                                   const cn_commit_spec *spec, cn_commit_result *result, cenote_error *err);
/* For a dry run that asks cn_commit nothing: counts the files as removed by the snapshot after result->snapshot_id. */
void cn_commit_count_removed(cn_data_files files, cn_commit_result *result);

/* Counts lost races against `commit.max-retries` and `commit.timeout`. */
typedef struct {
    const cenote_context *context;
    const cn_table_config *config;
    int64_t first_ms, losses;
} cn_retries;
cn_retries cn_retries_start(const cenote_context *context, const cn_table_config *config);
/* Waits for a random share of a few attempts' time; or is CENOTE_CONFLICT at a limit. */
CN_CHECKED cenote_status cn_retries_wait(cn_retries *retries, int64_t attempt_ms, cenote_error *err);

#endif
