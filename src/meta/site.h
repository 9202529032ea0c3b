/* site.h: where one branch of a table lives, and the numbered and named files in its metadata directories. */
#ifndef CN_META_SITE_H
#define CN_META_SITE_H

#include "store/store.h"

#define CN_MAIN_BRANCH "main"
/* Schema and snapshot ids stay below this, so adding to one cannot overflow. */
#define CN_ID_LIMIT (INT64_MAX / 2)

/* It borrows the context and the store. Immutable, so any thread may use it. */
typedef struct {
    cenote_context *context;
    cenote_store *store;
    const char *root;        /* the table's directory: manifests, indexes and data of all branches */
    const char *branch;      /* never NULL */
    const char *branch_root; /* schemas, snapshots, tags and consumers; `root` for the main branch */
} cn_site;

/* `root` is a store path. A NULL or empty branch is main. Copies both, and does no I/O. */
CN_CHECKED cenote_status cn_site_init(cenote_context *context, cenote_store *store, const char *root,
                                      const char *branch, cn_arena *arena, cn_site *out, cenote_error *err);

/* Refuses a name that is blank or could leave its directory. `kind` is for the message: "tag", "branch"... */
CN_CHECKED cenote_status cn_site_check_name(const char *kind, const char *name, cenote_error *err);

/* A branch keeps files as <kind>/<kind>-<id or name>, for "schema", "snapshot", "changelog", "tag" and "consumer".
 * Paths are NULL when memory runs out. */
char *cn_site_id_path(const cn_site *site, const char *kind, int64_t id, cn_arena *arena);
char *cn_site_name_path(const cn_site *site, const char *kind, const char *name, cn_arena *arena);
CN_CHECKED cenote_status cn_site_id_exists(const cn_site *site, const char *kind, int64_t id, bool *out,
                                           cenote_error *err);

typedef struct {
    int64_t *items;
    size_t count;
} cn_ids;
/* In rising numeric order. */
CN_CHECKED cenote_status cn_site_list_ids(const cn_site *site, const char *kind, cn_arena *arena, cn_ids *out,
                                          cenote_error *err);
/* Sorted. */
CN_CHECKED cenote_status cn_site_list_names(const cn_site *site, const char *kind, cn_arena *arena, cn_names *out,
                                            cenote_error *err);

#endif
