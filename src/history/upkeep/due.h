/* due.h: which tags, consumers, snapshots and changelogs of a branch have outlived their retention. It only reads. */
#ifndef CN_HISTORY_UPKEEP_DUE_H
#define CN_HISTORY_UPKEEP_DUE_H

#include "history/upkeep/retention.h"
#include "history/upkeep/roots.h"
#include "meta/tag.h"

/* In an arena. */
typedef struct {
    cn_tags tags;
    cn_consumers consumers;
    cn_snapshots snapshots;       /* by rising id */
    const cn_snapshot *successor; /* the earliest that stays; set if there are `snapshots` */
    size_t first_saved;           /* the snapshots from this one on become long-lived changelogs */
    cn_snapshots changelogs;      /* by rising id */
    int64_t earliest_changelog_id, latest_changelog_id; /* of those that stay or are saved; 0 if there are none */
} cn_due;

/* `kinds` is a sum of CENOTE_EXPIRE_ values. CENOTE_CONFLICT if history changed while it was read. */
CN_CHECKED cenote_status cn_due_find(const cn_site *site, const cn_retention *retention, uint64_t kinds,
                                     cn_arena *arena, cn_due *out, cenote_error *err);
/* CENOTE_CONFLICT if deleting what is due has since become wrong. */
CN_CHECKED cenote_status cn_due_confirm(const cn_site *site, const cn_retention *retention, const cn_due *due,
                                        cenote_error *err);

static inline bool cn_due_is_empty(const cn_due *due) {
    return due->tags.count + due->consumers.count + due->snapshots.count + due->changelogs.count == 0;
}

#endif
