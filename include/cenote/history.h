/* A table's history: schema changes, tags, branches, going back, and consumers.
 *
 * Each function acts on the branch that the handle is on. A new tag or branch may not have a name that is blank,
 * "main", all digits, or that holds "/" or a control character, nor a branch one that holds "$". In a REST catalog
 * the server judges names. */
#ifndef CENOTE_HISTORY_H
#define CENOTE_HISTORY_H

#include "cenote/write.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What `name` and `value` of a schema change are. A column's name is a path such as "address.city", where backticks
 * quote a part, "element" enters an ARRAY and "value" a MAP. */
typedef enum {
    CENOTE_SET_OPTION = 1,   /* the key; its value */
    CENOTE_UNSET_OPTION = 2, /* the key */
    CENOTE_SET_COMMENT = 3,  /* a column, or NULL for the table; the comment, or NULL for none */
    /* The column; SQL such as "INT COMMENT 'age'". Or NULL; both in one, such as "owner.age INT". */
    CENOTE_ADD_COLUMN = 4,
    CENOTE_DROP_COLUMN = 5,   /* the column */
    CENOTE_RENAME_COLUMN = 6, /* the column; its new name, without a path */
    CENOTE_SET_TYPE = 7,      /* the column; the type. It stays NOT NULL if it was */
    CENOTE_SET_NULLABLE = 8,  /* the column; "true" or "false" */
    CENOTE_SET_DEFAULT = 9,   /* the column; the default, or NULL for none */
    CENOTE_MOVE_COLUMN = 10   /* a top-level column; the one that it is to follow, or NULL to come first */
} cenote_schema_action;

typedef struct {
    uint64_t struct_size;
    uint64_t action; /* a cenote_schema_action */
    const char *name, *value;
} cenote_schema_change;
#define CENOTE_SCHEMA_CHANGE_INIT \
    { sizeof(cenote_schema_change), 0, NULL, NULL }

/* Applies the changes in order to the latest schema, as one new schema. The handle keeps the schema that it had:
 * cenote_table_reopen gives one with the new. Flags: CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_table_alter(cenote_table *table, const cenote_schema_change *changes, size_t count,
                                            uint64_t flags, cenote_error *err);

typedef struct {
    uint64_t struct_size;
    int64_t snapshot_id; /* 0: the latest */
    int64_t retained_ms; /* 0: the table's tag.default-time-retained, and without that for good */
} cenote_tag_options;
#define CENOTE_TAG_OPTIONS_INIT \
    { sizeof(cenote_tag_options), 0, 0 }

/* Flags: CENOTE_IF_MISSING. */
CENOTE_API cenote_status cenote_table_create_tag(cenote_table *table, const char *name,
                                                 const cenote_tag_options *options, uint64_t flags, cenote_error *err);
/* Also deletes the files that only this tag kept. Flags: CENOTE_IF_EXISTS, CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_table_drop_tag(cenote_table *table, const char *name, uint64_t flags,
                                               cenote_error *err);
/* Rows with the columns of $tags. */
CENOTE_API cenote_status cenote_table_list_tags(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err);

/* With neither member set, a branch starts with the table's schema and no rows. */
typedef struct {
    uint64_t struct_size;
    const char *tag; /* fork at this tag */
    /* Non-zero: fork at the latest snapshot, if there is one, by the tag "cenote-fork-NAME". That tag is renamed and
     * dropped with the branch. */
    uint64_t at_latest;
} cenote_branch_options;
#define CENOTE_BRANCH_OPTIONS_INIT \
    { sizeof(cenote_branch_options), NULL, 0 }

/* cenote_table_reopen gives a handle on the new branch. Flags: CENOTE_IF_MISSING. */
CENOTE_API cenote_status cenote_table_create_branch(cenote_table *table, const char *name,
                                                    const cenote_branch_options *options, uint64_t flags,
                                                    cenote_error *err);
/* Flags: CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_table_rename_branch(cenote_table *table, const char *name, const char *new_name,
                                                    uint64_t flags, cenote_error *err);
/* Also deletes the files that only this branch kept. Flags: CENOTE_IF_EXISTS, CENOTE_DRY_RUN. */
CENOTE_API cenote_status cenote_table_drop_branch(cenote_table *table, const char *name, uint64_t flags,
                                                  cenote_error *err);
/* Rows with the columns of $branches. Main is not among them. */
CENOTE_API cenote_status cenote_table_list_branches(cenote_table *table, struct ArrowArrayStream *out,
                                                    cenote_error *err);

typedef struct {
    uint64_t struct_size;
    uint64_t keep_commits; /* non-zero: CENOTE_CONFLICT rather than discard an intact commit of the target */
    uint64_t dry_run;      /* non-zero: check and count everything, and change nothing */
} cenote_fast_forward_options;
#define CENOTE_FAST_FORWARD_OPTIONS_INIT \
    { sizeof(cenote_fast_forward_options), 0, 0 }

typedef enum {
    CENOTE_FORWARD_APPEND = 0,   /* the branch only extended the target, so nothing was deleted */
    CENOTE_FORWARD_REPLACE = 1,  /* the target's history was replaced or repaired */
    CENOTE_FORWARD_BY_SERVER = 2 /* a catalog server did it, and does not say how */
} cenote_forward_method;

typedef struct {
    uint64_t struct_size;
    uint64_t method;     /* a cenote_forward_method */
    int64_t snapshot_id; /* the target's latest afterwards; 0 if a server did not say */
    uint64_t copied_snapshots, discarded_snapshots;
} cenote_fast_forward_result;
#define CENOTE_FAST_FORWARD_RESULT_INIT \
    { sizeof(cenote_fast_forward_result), 0, 0, 0, 0 }

/* Gives the handle's branch, the target, the history of `branch`. After a failure or a crash, call it again.
 * `discarded` gets the target's commits that go, with the columns of $snapshots. It and `result` may be NULL, here
 * and below. */
CENOTE_API cenote_status cenote_table_fast_forward(cenote_table *table, const char *branch,
                                                   const cenote_fast_forward_options *options,
                                                   cenote_fast_forward_result *result,
                                                   struct ArrowArrayStream *discarded, cenote_error *err);

/* Give `snapshot_id` or `tag`. */
typedef struct {
    uint64_t struct_size;
    int64_t snapshot_id;
    const char *tag;
    int64_t if_snapshot; /* CENOTE_CONFLICT unless this is still the latest snapshot */
    uint64_t dry_run;
} cenote_rollback_options;
#define CENOTE_ROLLBACK_OPTIONS_INIT \
    { sizeof(cenote_rollback_options), 0, NULL, 0, 0 }

typedef struct {
    uint64_t struct_size;
    int64_t snapshot_id; /* the latest afterwards; 0 if a server did not say */
    uint64_t discarded_snapshots, dropped_tags;
} cenote_rollback_result;
#define CENOTE_ROLLBACK_RESULT_INIT \
    { sizeof(cenote_rollback_result), 0, 0, 0 }

/* Deletes every later snapshot, the tags on them, and the files that only they kept. Schemas stay. */
CENOTE_API cenote_status cenote_table_rollback(cenote_table *table, const cenote_rollback_options *options,
                                               cenote_rollback_result *result, struct ArrowArrayStream *discarded,
                                               cenote_error *err);
/* Brings back the rows of a snapshot, or with an id of 0 of a tag, as a new commit that copies no data. Of the options,
 * it uses `commit_user`, `commit_id`, `if_snapshot`, `dry_run` and `monitor`. */
CENOTE_API cenote_status cenote_table_restore(cenote_table *table, int64_t snapshot_id, const char *tag,
                                              const cenote_write_options *options, cenote_commit_result *result,
                                              cenote_error *err);

/* A consumer is a reader's saved position. Snapshots from `next_snapshot_id` on do not expire. */
CENOTE_API cenote_status cenote_table_set_consumer(cenote_table *table, const char *name, int64_t next_snapshot_id,
                                                   cenote_error *err);
/* Flags: CENOTE_IF_EXISTS. */
CENOTE_API cenote_status cenote_table_drop_consumer(cenote_table *table, const char *name, uint64_t flags,
                                                    cenote_error *err);
/* Rows with the columns of $consumers. */
CENOTE_API cenote_status cenote_table_list_consumers(cenote_table *table, struct ArrowArrayStream *out,
                                                     cenote_error *err);

/* The branch's snapshots for people, with their tags and a drawing of where other branches fork. */
CENOTE_API cenote_status cenote_table_log(cenote_table *table, struct ArrowArrayStream *out, cenote_error *err);

#ifdef __cplusplus
}
#endif
#endif
