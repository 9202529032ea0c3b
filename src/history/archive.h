/* archive.h: a branch's snapshot, schema and tag files as they are stored, damaged ones included. They are copied and
 * compared as bytes, since writing one anew would drop fields that Cenote does not know. All lives in an arena. */
#ifndef CN_HISTORY_ARCHIVE_H
#define CN_HISTORY_ARCHIVE_H

#include "meta/snapshot.h"

typedef struct {
    const char *path;
    const char *name; /* of a tag */
    int64_t id;       /* of a snapshot or a schema */
    cn_bytes bytes;
    bool intact;          /* it parses, as what its name says */
    cn_snapshot snapshot; /* of an intact snapshot or tag */
} cn_archived;

typedef struct {
    cn_archived *items; /* by id or by name */
    size_t count;
} cn_archive;

/* Those of `ids` from `first_id` on. A file that has gone since it was listed is left out, here and below. */
CN_CHECKED cenote_status cn_archive_snapshots(const cn_site *site, cn_ids ids, int64_t first_id, cn_arena *arena,
                                              cn_archive *out, cenote_error *err);
CN_CHECKED cenote_status cn_archive_schemas(const cn_site *site, cn_arena *arena, cn_archive *out, cenote_error *err);
CN_CHECKED cenote_status cn_archive_tags(const cn_site *site, cn_arena *arena, cn_archive *out, cenote_error *err);

/* These give NULL if there is none. */
const cn_archived *cn_archive_find_id(cn_archive archive, int64_t id);
const cn_archived *cn_archive_find_name(cn_archive tags, const char *name);
/* A tag of this very commit. */
const cn_archived *cn_archive_find_commit(cn_archive tags, const cn_snapshot *snapshot);
/* False if either is NULL. */
static inline bool cn_archived_equal(const cn_archived *a, const cn_archived *b) {
    return a && b && cn_bytes_equal(a->bytes, b->bytes);
}

/* Appends the snapshots of the intact files whose snapshot's id is above `after_id`. */
CN_CHECKED cenote_status cn_archive_collect(cn_archive archive, int64_t after_id, cn_arena *arena, cn_snapshots *list,
                                            cenote_error *err);
/* Fails unless the snapshot's lists can be read and each of their manifests exists. */
CN_CHECKED cenote_status cn_snapshot_check_manifests(const cn_site *site, const cn_snapshot *snapshot,
                                                     cenote_error *err);

#endif
