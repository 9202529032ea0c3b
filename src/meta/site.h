/* site.h: where one branch of a table lives, and the numbered and named files in its metadata directories. */
#ifndef CN_META_SITE_H
#define CN_META_SITE_H

#include "store/store.h"

#define CN_MAIN_BRANCH "main"
/* An optional number that is not there, in any metadata struct. */
#define CN_ABSENT INT64_MIN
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
/* For a new tag or branch: also refuses "main" in any letter case, and all digits, which would pass for an id. */
CN_CHECKED cenote_status cn_site_check_new_name(const char *kind, const char *name, cenote_error *err);
/* Fails with "there is no <kind> '<name>'" or "... already exists", as `status` says, and sets the error's resource. */
CN_CHECKED cenote_status cn_site_fail(cenote_error *err, cenote_status status, const char *kind, const char *name);
/* Sets the error's resource type to `kind` in capitals, and its resource name. */
void cn_error_set_resource(cenote_error *err, const char *kind, const char *name);

typedef struct {
    const char *name;
    int64_t created_ms; /* or CN_ABSENT */
} cn_branch;
typedef struct {
    cn_branch *items;
    size_t count;
} cn_branches;
/* The table's branches but main, by name. One that is half created or half dropped is among them. */
CN_CHECKED cenote_status cn_site_list_branches(const cn_site *site, cn_arena *arena, cn_branches *out,
                                               cenote_error *err);
/* The site of another branch of the same table. Does no I/O. */
CN_CHECKED static inline cenote_status cn_site_sibling(const cn_site *site, const char *branch, cn_arena *arena,
                                                       cn_site *out, cenote_error *err) {
    return cn_site_init(site->context, site->store, site->root, branch, arena, out, err);
}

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
/* Whether this is an id as file names spell it. */
bool cn_site_parse_id(const char *text, int64_t *out);
/* In rising numeric order. */
CN_CHECKED cenote_status cn_site_list_ids(const cn_site *site, const char *kind, cn_arena *arena, cn_ids *out,
                                          cenote_error *err);
/* Sorted. */
CN_CHECKED cenote_status cn_site_list_names(const cn_site *site, const char *kind, cn_arena *arena, cn_names *out,
                                            cenote_error *err);

#endif
