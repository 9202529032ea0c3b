/* tags.h: creating and dropping the tags of a branch. meta/tag.h reads them. What is missing is CENOTE_NOT_FOUND and
 * what is taken CENOTE_EXISTS, with the error's resource set to TAG or SNAPSHOT. */
#ifndef CN_HISTORY_TAGS_H
#define CN_HISTORY_TAGS_H

#include "meta/ledger.h"
#include "meta/tag.h"

typedef struct {
    const char *name;
    int64_t snapshot_id; /* a retained snapshot, or one that another tag keeps; 0: the latest */
    int64_t retained_ms; /* CN_ABSENT: for good */
} cn_tag_request;

CN_CHECKED cenote_status cn_history_create_tag(const cn_site *site, cn_commit_lock *lock, const cn_tag_request *request,
                                               cenote_error *err);
/* Then deletes the files that only the tag kept. */
CN_CHECKED cenote_status cn_history_drop_tag(const cn_site *site, cn_commit_lock *lock, const char *name,
                                             cenote_error *err);

/* The snapshot of `tag`. Without a tag: the retained snapshot of this id, or else the one that any tag keeps. */
CN_CHECKED cenote_status cn_history_find_target(const cn_site *site, int64_t id, const char *tag, cn_arena *arena,
                                                const cn_snapshot **out, cenote_error *err);

#endif
