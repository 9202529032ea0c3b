/* retention.h: how long a table keeps its history, as its options say. */
#ifndef CN_HISTORY_UPKEEP_RETENTION_H
#define CN_HISTORY_UPKEEP_RETENTION_H

#include "cenote/upkeep.h"
#include "meta/site.h"

/* The newest `min` stay, and so do the young among the newest `max`. */
typedef struct {
    int64_t min, max, age_ms;
} cn_window;

typedef struct {
    cn_window snapshots, changelogs;
    int64_t limit;           /* of snapshots, and of changelogs, in one run */
    bool changelogs_outlive; /* an expired snapshot is kept as a long-lived changelog */
    bool consumers_hold_snapshots, expires_tags, prunes_directories;
    int64_t consumer_age_ms, partition_age_ms; /* or CN_ABSENT */
} cn_retention;

/* `request` is NULL after a commit. */
CN_CHECKED cenote_status cn_retention_parse(const cn_options *options, const cenote_expire_options *request,
                                            cn_retention *out, cenote_error *err);

/* Whether `time_ms` is at least `age_ms` before `now_ms`. Any time is, for an age of zero: clocks differ. */
static inline bool cn_has_age(int64_t time_ms, int64_t age_ms, int64_t now_ms) {
    return age_ms == 0 || (cn_int128)now_ms - time_ms >= age_ms;
}

#endif
