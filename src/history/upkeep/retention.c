/* retention.c: Paimon's options for expiry, and what a caller's request changes about them. */
#include "history/upkeep/retention.h"

#include <stdio.h>

#define UNBOUNDED INT32_MAX
#define DEFAULT_MIN 10
#define DEFAULT_AGE_MS ((int64_t)60 * 60 * 1000)
#define DEFAULT_LIMIT 50

static cenote_status parse_count(const cn_options *options, const char *key, int64_t fallback, int64_t *out,
                                 cenote_error *err) {
    CN_TRY(cn_options_int(options, key, fallback, out, err));
    if (*out < 1) return cn_fail(err, CENOTE_INVALID, "%s must be at least 1, not %" PRId64, key, *out);
    *out = CN_MIN(*out, UNBOUNDED);
    return CENOTE_OK;
}

static cenote_status parse_window(const cn_options *options, const char *subject, cn_window fallback, cn_window *out,
                                  cenote_error *err) {
    char min_key[40], max_key[40], age_key[40];
    snprintf(min_key, sizeof min_key, "%s.num-retained.min", subject);
    snprintf(max_key, sizeof max_key, "%s.num-retained.max", subject);
    snprintf(age_key, sizeof age_key, "%s.time-retained", subject);
    CN_TRY(parse_count(options, min_key, fallback.min, &out->min, err));
    CN_TRY(parse_count(options, max_key, fallback.max, &out->max, err));
    if (out->min > out->max)
        return cn_fail(err, CENOTE_INVALID, "%s (%" PRId64 ") is more than %s (%" PRId64 ")", min_key, out->min,
                       max_key, out->max);
    return cn_options_duration(options, age_key, fallback.age_ms, &out->age_ms, err);
}

/* What the table's options only have by default does not stand in the way of a request. */
static void apply_request(const cn_options *options, const cenote_expire_options *request, cn_retention *self) {
    bool chooses = request->keep || request->older_than_ms;
    if (chooses || !cn_options_text(options, "snapshot.expire.limit", NULL)) self->limit = UNBOUNDED;
    if (!chooses) return;
    int64_t min = cn_options_text(options, "snapshot.num-retained.min", NULL) ? self->snapshots.min : 1;
    if (request->keep) min = (int64_t)CN_MIN(request->keep, UNBOUNDED);
    self->snapshots = (cn_window){min, UNBOUNDED, CN_MAX(request->older_than_ms, 0)};
    if (!self->changelogs_outlive) self->changelogs = self->snapshots;
}

cenote_status cn_retention_parse(const cn_options *options, const cenote_expire_options *request, cn_retention *out,
                                 cenote_error *err) {
    cn_retention self;
    bool changelog_only;
    cn_window usual = {DEFAULT_MIN, UNBOUNDED, DEFAULT_AGE_MS};
    CN_TRY(parse_window(options, "snapshot", usual, &self.snapshots, err));
    CN_TRY(parse_window(options, "changelog", self.snapshots, &self.changelogs, err));
    CN_TRY(parse_count(options, "snapshot.expire.limit", DEFAULT_LIMIT, &self.limit, err));
    CN_TRY(cn_options_bool(options, "consumer.changelog-only", false, &changelog_only, err));
    CN_TRY(cn_options_bool(options, "tag.time-expire-enabled", true, &self.expires_tags, err));
    CN_TRY(cn_options_bool(options, "snapshot.clean-empty-directories", false, &self.prunes_directories, err));
    CN_TRY(cn_options_duration(options, "consumer.expiration-time", CN_ABSENT, &self.consumer_age_ms, err));
    CN_TRY(cn_options_duration(options, "partition.expiration-time", CN_ABSENT, &self.partition_age_ms, err));
    self.changelogs_outlive = self.changelogs.min > self.snapshots.min || self.changelogs.max > self.snapshots.max ||
                              self.changelogs.age_ms > self.snapshots.age_ms;
    self.consumers_hold_snapshots = !(changelog_only && self.changelogs_outlive);
    if (request) apply_request(options, request, &self);
    *out = self;
    return CENOTE_OK;
}
