/* snapshot.h: snapshot files, their hints, and finding one by id or time. A snapshot lives in an arena. */
#ifndef CN_META_SNAPSHOT_H
#define CN_META_SNAPSHOT_H

#include "meta/site.h"

#define CN_SNAPSHOT_VERSION 3
#define CN_WRITER_PREFIX "cenote-"
/* The identifier of every batch commit. */
#define CN_BATCH_IDENTIFIER INT64_MAX

typedef enum { CN_COMMIT_APPEND, CN_COMMIT_COMPACT, CN_COMMIT_OVERWRITE, CN_COMMIT_ANALYZE } cn_commit_kind;
/* "APPEND" and so on. */
const char *cn_commit_kind_name(cn_commit_kind kind);

/* A file in manifest/. */
typedef struct {
    const char *name;   /* NULL: there is none */
    int64_t size_bytes; /* or CN_ABSENT */
} cn_list_file;

typedef struct {
    int64_t id, schema_id;
    cn_list_file base_list, delta_list, changelog_list;
    const char *commit_user;
    int64_t commit_identifier;
    cn_commit_kind commit_kind;
    int64_t time_ms;
    /* These may be CN_ABSENT, NULL or empty. */
    int64_t total_record_count, delta_record_count, changelog_record_count, watermark, next_row_id;
    const char *uuid, *index_manifest, *writer_version, *statistics, *operation;
    cn_options properties;
    cn_bytes json; /* the file's own bytes */
} cn_snapshot;
typedef struct {
    cn_snapshot *items;
    size_t count;
} cn_snapshots;

/* Copies `json`. */
CN_CHECKED cenote_status cn_snapshot_parse(cn_bytes json, cn_arena *arena, cn_snapshot *out, cenote_error *err);
/* Sets snapshot->json from the other fields. */
CN_CHECKED cenote_status cn_snapshot_format(cn_snapshot *snapshot, cn_arena *arena, cenote_error *err);
/* Whether Cenote wrote it, rather than another implementation. */
static inline bool cn_snapshot_is_ours(const cn_snapshot *snapshot) {
    return snapshot->writer_version && cn_starts_with(snapshot->writer_version, CN_WRITER_PREFIX);
}
/* Whether both are the same commit. Ids are reused after a rollback, so they cannot tell. Either may be NULL. */
bool cn_snapshot_same(const cn_snapshot *a, const cn_snapshot *b);

/* CENOTE_NOT_FOUND if it is not there. List the ids with cn_site_list_ids(site, "snapshot", ...). */
CN_CHECKED cenote_status cn_snapshot_load(const cn_site *site, int64_t id, cn_arena *arena, const cn_snapshot **out,
                                          cenote_error *err);
/* The same, but gives NULL if it is not there. */
CN_CHECKED cenote_status cn_snapshot_find(const cn_site *site, int64_t id, cn_arena *arena, const cn_snapshot **out,
                                          cenote_error *err);
/* Both give NULL for a table without snapshots. A hint is trusted only as far as the files confirm it. */
CN_CHECKED cenote_status cn_snapshot_latest(const cn_site *site, cn_arena *arena, const cn_snapshot **out,
                                            cenote_error *err);
CN_CHECKED cenote_status cn_snapshot_earliest(const cn_site *site, cn_arena *arena, const cn_snapshot **out,
                                              cenote_error *err);
/* For a branch that was found without snapshots: CENOTE_CORRUPT if it has lost them, as in a fast-forward cut short. */
CN_CHECKED cenote_status cn_snapshot_check_never_had_one(const cn_site *site, cenote_error *err);
/* For time travel: a failure is CENOTE_NOT_FOUND and says what the table does have. */
CN_CHECKED cenote_status cn_snapshot_at_id(const cn_site *site, int64_t id, cn_arena *arena, const cn_snapshot **out,
                                           cenote_error *err);
/* The newest that was committed at or before the time. */
CN_CHECKED cenote_status cn_snapshot_at_time(const cn_site *site, int64_t time_ms, cn_arena *arena,
                                             const cn_snapshot **out, cenote_error *err);

typedef struct {
    int64_t snapshot_id; /* 0 if there is none */
    int64_t identifier;
} cn_user_commit;
/* The user's highest identifier, from `latest` (which may be NULL) back to their newest commit that is no compaction,
 * but only among the retained snapshots above `after_id`. Batch commits, whose identifier is the highest there is but
 * says nothing about numbered ones, count only `with_batches`. */
CN_CHECKED cenote_status cn_last_commit_of(const cn_site *site, const cn_snapshot *latest, int64_t after_id,
                                           const char *user, bool with_batches, cn_user_commit *out, cenote_error *err);

typedef enum { CN_HINT_EARLIEST, CN_HINT_LATEST } cn_hint;
/* NULL when memory runs out. */
const char *cn_hint_path(const cn_site *site, cn_hint hint, cn_arena *arena);
/* Gives 0 if there is no usable hint. */
CN_CHECKED cenote_status cn_hint_read(const cn_site *site, cn_hint hint, int64_t *out, cenote_error *err);
CN_CHECKED cenote_status cn_hint_write(const cn_site *site, cn_hint hint, int64_t id, cenote_error *err);

#endif
