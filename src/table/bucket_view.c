/* bucket_view.c: reads the manifests that may hold the chosen buckets.
 * I1. Files are never rewritten under an older schema than their own, which would lose columns. */
#include "table/bucket_view.h"

#include "meta/manifest.h"
#include "meta/refusals.h"
#include "meta/vectors.h"
#include "table/buckets.h"
#include "table/share.h"

typedef struct {
    int64_t partition, bucket;
} place;

void cn_bucket_view_clear(cn_bucket_view *self) {
    cn_schemas_close(self->schemas);
    cn_change_clear(&self->scope);
    cn_map_clear(&self->places);
    cn_arena_clear(&self->arena);
    *self = (cn_bucket_view){0};
}

static cenote_status place_of(const cn_bucket_view *self, cn_bytes partition, int32_t bucket, place *out,
                              cenote_error *err) {
    ptrdiff_t number;
    CN_TRY(cn_change_find_partition(&self->scope, partition, &number, err));
    *out = (place){number, bucket};
    return CENOTE_OK;
}

cenote_status cn_bucket_view_place(const cn_bucket_view *self, cn_bytes partition, int32_t bucket, ptrdiff_t *out,
                                   cenote_error *err) {
    place at;
    CN_TRY(place_of(self, partition, bucket, &at, err));
    *out = cn_map_find(&self->places, (cn_bytes){(const uint8_t *)&at, sizeof at});
    return CENOTE_OK;
}

static cenote_status set_scope(cn_bucket_view *self, cenote_error *err) {
    const cn_messages *written = self->choice.written;
    self->scope = (cn_change){.config = self->config, .by_predicate = true, .predicate = self->choice.partitions};
    if (!written) return CENOTE_OK;
    CN_TRY(
        cn_change_build(self->config, &(cn_commit_spec){.messages = *written}, false, &self->arena, &self->scope, err));
    for (const cn_message *message = written->items; message < written->items + written->count; message++) {
        place at;
        if (!message->new_files.count) continue;
        CN_TRY(place_of(self, message->partition, message->bucket, &at, err));
        CN_TRY(cn_map_add(&self->places, (cn_bytes){(const uint8_t *)&at, sizeof at}, NULL, NULL, err));
    }
    return CENOTE_OK;
}

static cenote_status keep_manifest(void *state, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    return cn_change_may_cover(&((const cn_bucket_view *)state)->scope, manifest, keep, err);
}

static cenote_status keep_entry(void *state, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    const cn_bucket_view *self = state;
    const cn_bucket_choice *choice = &self->choice;
    if (choice->written) {
        ptrdiff_t number;
        CN_TRY(cn_bucket_view_place(self, entry->partition, entry->bucket, &number, err));
        *keep = number >= 0;
        return CENOTE_OK;
    }
    *keep = entry->bucket >= 0 && (!choice->shard_count || cn_shard_of(entry->partition, (size_t)entry->bucket,
                                                                       choice->shard_count) == choice->shard);
    return *keep ? cn_change_covers(&self->scope, entry->partition, keep, err) : CENOTE_OK;
}

static int64_t newest_schema_id(const cn_bucket_view *self) {
    int64_t id = self->snapshot ? self->snapshot->schema_id : 0;
    for (size_t i = 0; i < self->entries.count; i++) id = CN_MAX(id, self->entries.items[i].file.schema_id);
    for (size_t i = 0; i < self->scope.entries.count; i++) id = CN_MAX(id, self->scope.entries.items[i].file.schema_id);
    return id;
}

static cenote_status adopt_latest_schema(cn_bucket_view *self, cenote_error *err) {
    cn_schema *schema;
    cn_table_config *config;
    CN_NEW(schema, &self->arena, 1, err);
    CN_NEW(config, &self->arena, 1, err);
    CN_TRY(cn_schema_latest(&self->table->site, &self->arena, schema, err));
    CN_TRY(cn_table_config_parse(schema, self->table->overrides.items, &self->arena, config, err));
    self->config = config;
    return CENOTE_OK;
}

static cenote_status finish(cn_bucket_view *self, cenote_error *err) {
    if (newest_schema_id(self) > self->config->schema->id) CN_TRY(adopt_latest_schema(self, err));
    CN_TRY(cn_features_check(self->config, CN_ACCESS_WRITE, err));
    CN_TRY(cn_compaction_rules_parse(self->config, &self->arena, &self->rules, err));
    CN_TRY(cn_schemas_open(&self->table->site, self->config->schema, &self->schemas, err));
    return cn_buckets_of(self->config, self->entries, &self->arena, &self->buckets, err);
}

cenote_status cn_bucket_view_load(const cn_table *table, cn_bucket_choice choice, cn_bucket_view *self,
                                  cenote_error *err) {
    const cn_site *site = &table->site;
    *self = (cn_bucket_view){.table = table, .config = &table->config, .choice = choice};
    CN_TRY(set_scope(self, err));
    CN_TRY(table->ledger->latest(table->ledger, NULL, &self->arena, &self->snapshot, err));
    CN_TRY(cn_snapshot_manifests(site, self->snapshot, &self->arena, &self->manifests, err));
    cn_entry_filter filter = {keep_manifest, keep_entry, self, .drop_stats = false};
    CN_TRY(cn_live_entries(site, self->manifests, &filter, &self->arena, &self->entries, err));
    if (self->snapshot)
        CN_TRY(cn_index_manifest_read(site, self->snapshot->index_manifest, &self->arena, &self->indexes, err));
    CN_TRY(cn_vectors_attach(self->indexes, &self->entries, 1, err));
    return finish(self, err);
}

cenote_status cn_bucket_view_of_staged(const cn_table *table, cn_messages messages, cn_bucket_view *self,
                                       cenote_error *err) {
    *self = (cn_bucket_view){.table = table, .config = &table->config};
    CN_TRY(
        cn_change_build(self->config, &(cn_commit_spec){.messages = messages}, false, &self->arena, &self->scope, err));
    self->entries = self->scope.entries;
    return finish(self, err);
}

bool cn_bucket_view_lost_race(const cn_bucket_view *self, cenote_status status) {
    if (status != CENOTE_NOT_FOUND && status != CENOTE_CONFLICT) return false;
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *latest;
    cn_ledger *ledger = self->table->ledger;
    return ledger->latest(ledger, NULL, &scratch, &latest, NULL) == CENOTE_OK &&
           !cn_snapshot_same(latest, self->snapshot);
}
