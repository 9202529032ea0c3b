/* roots.h: the files that keep other files alive: each branch's snapshots, long-lived changelogs and tags. */
#ifndef CN_HISTORY_UPKEEP_ROOTS_H
#define CN_HISTORY_UPKEEP_ROOTS_H

#include "meta/manifest.h"

typedef enum { CN_ROOT_SNAPSHOT, CN_ROOT_CHANGELOG, CN_ROOT_TAG, CN_ROOT_KINDS } cn_root_kind;
/* "snapshot", "changelog" or "tag". */
const char *cn_root_kind_name(cn_root_kind kind);

typedef struct {
    cn_root_kind kind;
    const char *branch, *path;
    const char *name; /* a tag's name, or the id as text */
    int64_t id;       /* 0 for a tag */
    int64_t modified_ms;
    bool follows; /* the id before this one is listed too */
    bool is_last; /* of its kind on its branch */
} cn_root;
typedef CN_VEC(cn_root) cn_roots;
static inline void cn_roots_clear(cn_roots *roots) { free(CN_MOVE(*roots).items); }

/* Appends the roots of one kind on the site's branch, by id or name. */
CN_CHECKED cenote_status cn_roots_list(const cn_site *site, cn_root_kind kind, cn_arena *arena, cn_roots *out,
                                       cenote_error *err);
typedef struct {
    cn_site *items;
    size_t count;
} cn_sites;
/* Main, and then every other branch of the site's table. */
CN_CHECKED cenote_status cn_sites_list(const cn_site *site, cn_arena *arena, cn_sites *out, cenote_error *err);

/* Gives NULL if the file is gone. */
CN_CHECKED cenote_status cn_root_read(const cn_site *site, const cn_root *root, cn_arena *arena,
                                      const cn_snapshot **out, cenote_error *err);
/* The same for several, in parallel. */
CN_CHECKED cenote_status cn_roots_read(const cn_site *site, const cn_root *roots, size_t count, cn_arena *arena,
                                       const cn_snapshot **out, cenote_error *err);
/* Whether the root's file still has these bytes. */
CN_CHECKED cenote_status cn_root_unchanged(const cn_site *site, const cn_root *root, cn_bytes json, bool *out,
                                           cenote_error *err);

typedef enum { CN_LIST_BASE, CN_LIST_DELTA, CN_LIST_CHANGELOG, CN_LIST_KINDS } cn_list_kind;
cn_list_file cn_snapshot_list(const cn_snapshot *snapshot, cn_list_kind list);

typedef enum {
    CN_NEED_NONE,
    CN_NEED_IF_PRESENT, /* kept, but its absence is no damage */
    CN_NEED_ALWAYS,
} cn_need;
/* How a root needs one of its manifest lists, and the manifests in it. */
cn_need cn_root_need(const cn_root *root, const cn_snapshot *snapshot, cn_list_kind list);

#endif
