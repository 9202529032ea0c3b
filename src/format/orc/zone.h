/* zone.h: a time zone's offsets from UTC, from the system's time zone database. Immutable, and lives in an arena. */
#ifndef CN_FORMAT_ORC_ZONE_H
#define CN_FORMAT_ORC_ZONE_H

#include "base/arena.h"

typedef struct cn_zone cn_zone;

/* The instants, in seconds since 1970, from `first` to before `end` that share one offset. */
typedef struct {
    int64_t first, end, offset_seconds;
} cn_zone_span;

/* By a name of the database, under $TZDIR or /usr/share/zoneinfo, or one of Java's, such as "GMT+08:00".
 * Sets `out` to NULL for UTC. A zone that the system lacks is CENOTE_UNSUPPORTED.
 * `as_java` gives the offsets of java.util.TimeZone, which has today's standard time for all years before 1900. */
CN_CHECKED cenote_status cn_zone_load(cn_bytes name, bool as_java, cn_arena *arena, const cn_zone **out,
                                      cenote_error *err);
cn_zone_span cn_zone_at(const cn_zone *zone, int64_t seconds);

#endif
