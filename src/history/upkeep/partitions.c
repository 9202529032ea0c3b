/* partitions.c: chooses the expired partitions, and commits their removal. */
#include "history/upkeep/partitions.h"

#include "history/upkeep/partition_time.h"
#include "meta/refusals.h"
#include "table/buckets.h"
#include "table/commit.h"
#include "table/system/live_files.h"

#define DEFAULT_MAX_COUNT 100
#define DEFAULT_INTERVAL_MS ((int64_t)60 * 60 * 1000)
#define MAX_ATTEMPTS 10

enum { BY_VALUES, BY_UPDATE };

typedef struct {
    cn_bytes row;
    cn_value *values;
    cn_bytes text; /* the values, between commas */
} partition;

typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    int strategy;
    int64_t cutoff_ms, max_count;
    partition *expired;
    size_t count, timeless;
    cn_arena *arena;
} expiry;

static cenote_status decode(const expiry *self, cn_bytes row, partition *out, cenote_error *err) {
    const cn_type *type = self->config->partition.type;
    CN_AUTO(cn_buffer) text = {0};
    cn_value kept;
    out->row = row;
    CN_NEW(out->values, self->arena, type->field_count, err);
    CN_TRY(cn_row_decode(type, row, out->values, err));
    for (size_t i = 0; i < type->field_count; i++) {
        if (i > 0) cn_buffer_append_byte(&text, ',');
        cn_system_format_value(type->fields[i].type, &out->values[i], &text);
    }
    CN_TRY(cn_system_keep_text(&text, self->arena, &kept, err));
    out->text = kept.bytes;
    return CENOTE_OK;
}

static cenote_status consider(expiry *self, cn_bytes row, int64_t updated_ms, cenote_error *err) {
    partition *next = &self->expired[self->count];
    int64_t time_ms = updated_ms;
    CN_TRY(decode(self, row, next, err));
    if (self->strategy == BY_VALUES) CN_TRY(cn_partition_time(self->config, next->values, &time_ms, err));
    self->timeless += time_ms == CN_ABSENT;
    self->count += time_ms != CN_ABSENT && time_ms < self->cutoff_ms;
    return CENOTE_OK;
}

static int compare_texts(const void *a, const void *b) {
    return cn_bytes_compare(((const partition *)a)->text, ((const partition *)b)->text);
}

static cenote_status choose(expiry *self, const cn_snapshot *latest, cenote_error *err) {
    cn_splits buckets;
    CN_TRY(cn_system_live_files(&(cn_system_source){.site = self->site, .config = self->config, .snapshot = latest},
                                false, self->arena, &buckets, err));
    CN_NEW(self->expired, self->arena, buckets.count, err);
    self->count = self->timeless = 0;
    for (size_t first = 0, end = 0; first < buckets.count; first = end) {
        cn_bytes row = buckets.items[first].partition;
        cn_file_totals totals = CN_NO_FILES;
        for (; end < buckets.count && cn_bytes_equal(buckets.items[end].partition, row); end++)
            cn_file_totals_add(&totals, buckets.items[end].files);
        CN_TRY(consider(self, row, totals.newest_ms, err));
    }
    qsort(self->expired, self->count, sizeof *self->expired, compare_texts);
    self->count = CN_MIN(self->count, (size_t)CN_MAX(self->max_count, 0));
    return CENOTE_OK;
}

static cenote_status match_one(const expiry *self, const cn_value *values, const cn_predicate **out,
                               cenote_error *err) {
    const cn_type *type = self->config->partition.type;
    const cn_predicate **parts;
    cn_predicate *leaves;
    CN_NEW(parts, self->arena, type->field_count, err);
    CN_NEW(leaves, self->arena, type->field_count, err);
    for (size_t i = 0; i < type->field_count; i++) {
        leaves[i] = (cn_predicate){values[i].is_null ? CN_PREDICATE_IS_NULL : CN_PREDICATE_EQUAL, .column = i,
                                   .type = type->fields[i].type, .values = &values[i], !values[i].is_null};
        parts[i] = &leaves[i];
    }
    return cn_predicate_join(CN_PREDICATE_AND, parts, type->field_count, self->arena, out, err);
}

static cenote_status match_all(const expiry *self, const cn_predicate **out, cenote_error *err) {
    const cn_predicate **parts;
    CN_NEW(parts, self->arena, self->count, err);
    for (size_t i = 0; i < self->count; i++) CN_TRY(match_one(self, self->expired[i].values, &parts[i], err));
    return cn_predicate_join(CN_PREDICATE_OR, parts, self->count, self->arena, out, err);
}

/* A write to a partition makes it young again, so by update time the choice holds only for the snapshot it saw. */
static cenote_status attempt(expiry *self, cn_ledger *ledger, cn_commit_spec spec, cenote_error *err) {
    const cn_snapshot *latest;
    cn_commit_result result;
    CN_TRY(ledger->latest(ledger, NULL, self->arena, &latest, err));
    CN_TRY(choose(self, latest, err));
    if (self->count == 0) return CENOTE_OK;
    CN_TRY(cn_features_check(self->config, CN_ACCESS_WRITE, err));
    CN_TRY(match_all(self, &spec.partitions, err));
    spec.has_if_snapshot = self->strategy == BY_UPDATE;
    spec.if_snapshot_id = latest->id;
    spec.if_snapshot = latest;
    return cn_commit(self->site, ledger, self->config, &spec, &result, err);
}

static cenote_status list_names(const expiry *self, cn_names *out, cenote_error *err) {
    CN_NEW(out->items, self->arena, self->count, err);
    for (out->count = 0; out->count < self->count; out->count++) {
        CN_AUTO(cn_buffer) path = {0};
        CN_TRY(cn_partition_path(self->config, self->expired[out->count].row, CN_SPELLING_JAVA, &path, err));
        CN_TRY(cn_buffer_check(&path, err));
        CN_SET(out->items[out->count], cn_arena_copy(self->arena, path.data, path.size - 1), err);
    }
    return CENOTE_OK;
}

cenote_status cn_partitions_expire(const cn_table *table, const cn_table_config *config, int64_t age_ms, bool dry_run,
                                   cenote_monitor *monitor, cn_arena *arena, cn_names *out, cenote_error *err) {
    static const char *const strategies[] = {"values-time", "update-time", NULL};
    const cenote_context *context = table->site.context;
    expiry self = {&table->site, config, .cutoff_ms = cn_now_ms(context) - age_ms, .arena = arena};
    *out = (cn_names){0};
    if (config->partition.count == 0) return CENOTE_OK;
    CN_TRY(cn_options_choice(&config->options, "partition.expiration-strategy", strategies, &self.strategy, err));
    CN_TRY(cn_options_int(&config->options, "partition.expiration-max-num", DEFAULT_MAX_COUNT, &self.max_count, err));
    cn_commit_spec spec = {.overwrite = CN_OVERWRITE_STATIC, .dry_run = dry_run, .monitor = monitor};
    cenote_status status = CENOTE_CONFLICT;
    for (int attempts = 0; status == CENOTE_CONFLICT && attempts < MAX_ATTEMPTS; attempts++)
        status = attempt(&self, table->ledger, spec, err);
    CN_TRY(cn_context(status, err, "expiring partitions"));
    if (self.timeless > 0)
        cn_log(context, CENOTE_LOG_WARNING,
               "%zu partitions never expire, since their values spell no time; see partition.timestamp-formatter and "
               "partition.expiration-strategy",
               self.timeless);
    return list_names(&self, out, err);
}

/* Intervals are counted from 1970, so writers that know nothing of each other share one check in each. */
cenote_status cn_partitions_check_is_due(const cn_site *site, const cn_options *options, int64_t snapshot_id, bool *out,
                                         cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *own, *before;
    int64_t interval_ms;
    CN_TRY(cn_options_duration(options, "partition.expiration-check-interval", DEFAULT_INTERVAL_MS, &interval_ms, err));
    CN_TRY(cn_options_bool(options, "end-input.check-partition-expire", false, out, err));
    *out |= interval_ms == 0;
    if (*out) return CENOTE_OK;
    CN_TRY(cn_snapshot_find(site, snapshot_id, &scratch, &own, err));
    CN_TRY(cn_snapshot_find(site, snapshot_id - 1, &scratch, &before, err));
    if (own && before && own->commit_kind == CN_COMMIT_COMPACT && before->commit_kind != CN_COMMIT_COMPACT)
        CN_TRY(cn_snapshot_find(site, snapshot_id - 2, &scratch, &before, err));
    *out = own && (before ? own->time_ms / interval_ms != before->time_ms / interval_ms : snapshot_id > 2);
    return CENOTE_OK;
}
