/* schema_change.h: the changes that lead from one schema to the next. They match the REST catalog's one for one. */
#ifndef CN_META_SCHEMA_CHANGE_H
#define CN_META_SCHEMA_CHANGE_H

#include "meta/schema.h"

/* Each names the members that it uses. `text` may be NULL where it is a comment or a default. */
typedef enum {
    CN_SET_OPTION,                /* key, text */
    CN_REMOVE_OPTION,             /* key */
    CN_UPDATE_COMMENT,            /* text */
    CN_ADD_COLUMN,                /* path, type, text (its comment), move */
    CN_RENAME_COLUMN,             /* path, text */
    CN_DROP_COLUMN,               /* path */
    CN_UPDATE_COLUMN_TYPE,        /* path, type, keep_nullability */
    CN_UPDATE_COLUMN_NULLABILITY, /* path, nullable */
    CN_UPDATE_COLUMN_COMMENT,     /* path, text */
    CN_UPDATE_COLUMN_DEFAULT,     /* path, text */
    CN_UPDATE_COLUMN_POSITION,    /* path (of one name), move */
    CN_DROP_PRIMARY_KEY,
} cn_schema_action;

typedef enum { CN_MOVE_NONE, CN_MOVE_FIRST, CN_MOVE_AFTER, CN_MOVE_BEFORE, CN_MOVE_LAST } cn_column_move;

typedef struct {
    cn_schema_action action;
    cn_names path; /* from a top-level column down; "element" enters an ARRAY and "value" a MAP */
    const char *key, *text;
    const cn_type *type; /* any field ids are ignored */
    bool nullable, keep_nullability;
    cn_column_move move;
    const char *reference; /* the sibling of CN_MOVE_AFTER and CN_MOVE_BEFORE */
} cn_schema_change;

typedef struct {
    const cn_schema_change *items;
    size_t count;
} cn_schema_changes;

/* The schema after `schema`, which it may share memory with, as it may with `changes`. Some changes are refused once
 * a table `has_snapshots`. A column that is missing is CENOTE_NOT_FOUND and one that is taken CENOTE_EXISTS, with the
 * error's resource set to COLUMN. */
CN_CHECKED cenote_status cn_schema_apply(const cn_schema *schema, cn_schema_changes changes, bool has_snapshots,
                                         int64_t now_ms, cn_arena *arena, cn_schema *out, cenote_error *err);

#endif
