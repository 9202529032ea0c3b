/* draft.c: reads what a change needs of its parent, checks it, and encodes the next snapshot. */
#include "table/commit/draft.h"

#include "meta/refusals.h"
#include "meta/stored_schema.h"
#include "table/commit/check.h"
#include "table/commit/upgrades.h"

/* A retry merges manifests too once there are this many times `manifest.merge-min-count`. */
#define OVERDUE_MERGE_FACTOR 3

void cn_commit_job_clear(cn_commit_job *job) {
    cn_pending_files_clear(&job->files);
    cn_arena_clear(&job->arena);
}

void cn_draft_clear(cn_draft *draft) {
    cn_pending_files_clear(&draft->files);
    cn_arena_clear(&draft->arena);
}

static cenote_status keep_manifest(void *change, const cn_manifest *manifest, bool *keep, cenote_error *err) {
    return cn_change_may_cover(change, manifest, keep, err);
}

static cenote_status keep_entry(void *change, const cn_manifest_entry *entry, bool *keep, cenote_error *err) {
    return cn_change_covers(change, entry->partition, keep, err);
}

static bool starts_at(const cn_commit_spec *spec, const cn_snapshot *parent) {
    return spec->base && cn_snapshot_same(spec->base, parent);
}

/* New files clash with nothing but a change of buckets, and the writer has looked for that in its base. */
static bool needs_live_files(const cn_commit_job *job, const cn_snapshot *parent) {
    if (job->change->kind != CN_COMMIT_APPEND || !job->spec->fresh_files) return true;
    return job->writer.config->bucket_mode != CN_BUCKETS_UNAWARE && !starts_at(job->spec, parent);
}

/* A rollback or a replace gives a snapshot's id to another. One that has expired may have been replaced too. */
static cenote_status find_replaced_base(const cn_commit_job *job, cn_draft *draft, bool *found, cenote_error *err) {
    cn_messages messages = job->spec->messages;
    const cn_snapshot *base = draft->publication.parent;
    for (const cn_message *at = messages.items; at < messages.items + messages.count && !*found; at++) {
        if (!at->base_list_name) continue;
        if (!base || base->id != at->base_snapshot_id)
            CN_TRY(cn_snapshot_find(job->writer.site, at->base_snapshot_id, &draft->arena, &base, err));
        *found = !base || strcmp(base->base_list.name, at->base_list_name) != 0;
    }
    return CENOTE_OK;
}

/* Nothing records which partition has a key, so any rows that others have added may have moved one of the writer's. */
static cenote_status check_keys_stayed(const cn_commit_job *job, cn_draft *draft, cenote_error *err) {
    cn_messages messages = job->spec->messages;
    int64_t parent_id = draft->snapshot.id - 1, base_id = parent_id;
    bool moved = false;
    for (size_t i = 0; i < messages.count; i++) {
        base_id = CN_MIN(base_id, messages.items[i].base_snapshot_id);
        moved |= messages.items[i].base_snapshot_id > parent_id;
    }
    for (int64_t id = parent_id; id > base_id && !moved; id--) {
        const cn_snapshot *snapshot = draft->publication.parent;
        if (id != parent_id) CN_TRY(cn_snapshot_find(job->writer.site, id, &draft->arena, &snapshot, err));
        moved = !snapshot || snapshot->commit_kind != CN_COMMIT_COMPACT;
    }
    if (!moved) CN_TRY(find_replaced_base(job, draft, &moved, err));
    job->result->stale = moved;
    return moved ? cn_fail(err, CENOTE_CONFLICT, "another writer may have moved keys between partitions") : CENOTE_OK;
}

/* Sets the delta: a replacement first deletes whatever is live in its scope now. */
static cenote_status check_files(const cn_commit_job *job, cn_manifests manifests, cn_draft *draft, cenote_error *err) {
    const cn_change *change = job->change;
    cn_manifest_entries live = {0};
    /* A DELETE repeats its ADD's statistics, so that a reader which prunes by them drops both or neither. */
    cn_entry_filter filter = {keep_manifest, keep_entry, (void *)change, .drop_stats = !change->replaces};
    if (job->spec->base_entries && starts_at(job->spec, draft->publication.parent))
        live = *job->spec->base_entries;
    else if (needs_live_files(job, draft->publication.parent))
        CN_TRY(cn_live_entries(job->writer.site, manifests, &filter, &draft->arena, &live, err));
    CN_TRY(cn_commit_check_files(change, live, job->result, err));
    if (change->must_outrank && change->config->bucket_mode == CN_BUCKETS_CROSS_PARTITION)
        CN_TRY(check_keys_stayed(job, draft, err));
    draft->publication.delta = change->entries;
    draft->live = live;
    if (!change->replaces) return CENOTE_OK;
    for (size_t i = 0; i < live.count; i++) live.items[i].kind = CN_ENTRY_DELETE;
    cn_manifest_entries parts[] = {live, change->entries};
    return cn_entries_join(parts, CN_COUNT(parts), &draft->arena, &draft->publication.delta, err);
}

static cenote_status update_indexes(const cn_commit_job *job, cn_draft *draft, cenote_error *err) {
    const cn_change *change = job->change;
    const cn_snapshot *parent = draft->publication.parent;
    const char **name = &draft->snapshot.index_manifest;
    *name = parent ? parent->index_manifest : NULL;
    bool relies_on_index = change->base_indexes.count > 0 && !starts_at(job->spec, parent);
    if (change->kind == CN_COMMIT_APPEND && change->new_indexes.count == 0 && !relies_on_index) return CENOTE_OK;
    cn_index_entries current, next;
    CN_TRY(cn_index_manifest_read(job->writer.site, *name, &draft->arena, &current, err));
    cenote_status status = cn_commit_apply_indexes(job->writer.site, change, current, &draft->arena, &next, err);
    job->result->stale = status == CENOTE_CONFLICT && change->must_outrank;
    CN_TRY(status);
    if (change->kind != CN_COMMIT_APPEND && !change->replaces)
        CN_TRY(cn_commit_apply_vectors(change, draft->live, next, &draft->arena, &next, err));
    if (change->new_indexes.count + change->vectors.added.count == 0 && next.count == current.count) return CENOTE_OK;
    return cn_index_manifest_encode(&job->writer, next, &draft->arena, &draft->files, name, err);
}

/* New files name their schema by its id, which another table at the same path would give to other columns. */
static cenote_status confirm_table(const cn_site *site, const cn_schema *ours, cenote_error *err) {
    cn_schema_fate fate;
    CN_TRY(cn_schema_find_fate(site, ours, &fate, err));
    if (fate == CN_SCHEMA_STANDS) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT, "the table at %s was dropped, renamed or replaced during the write",
                   site->root);
}

static bool same_columns(cn_column_set a, cn_column_set b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) same = a.type->fields[i].id == b.type->fields[i].id;
    return same;
}

/* A table without snapshots can still be given other keys, which the files of its first write would not have. */
static bool places_rows_alike(const cn_table_config *a, const cn_table_config *b) {
    return same_columns(a->primary_key, b->primary_key) && same_columns(a->partition, b->partition) &&
           same_columns(a->bucket_key, b->bucket_key) && a->bucket_function == b->bucket_function &&
           (a->bucket_count == -1) == (b->bucket_count == -1) && a->merge_engine == b->merge_engine &&
           a->legacy_partition_names == b->legacy_partition_names &&
           a->index_in_data_directory == b->index_in_data_directory &&
           strcmp(a->default_partition_name, b->default_partition_name) == 0 &&
           strcmp(a->data_directory ? a->data_directory : "", b->data_directory ? b->data_directory : "") == 0;
}

/* The branch's latest schema, which must still allow the write if it is newer than the writer's. */
static cenote_status find_schema(const cn_commit_job *job, cn_draft *draft, cenote_error *err) {
    const cn_site *site = job->writer.site;
    const cn_schema *ours = job->writer.config->schema;
    bool changed;
    draft->snapshot.schema_id = ours->id;
    CN_TRY(confirm_table(site, ours, err));
    CN_TRY(cn_site_id_exists(site, "schema", ours->id + 1, &changed, err));
    if (!changed) return CENOTE_OK;
    cn_schema latest;
    cn_table_config config;
    CN_TRY(cn_schema_latest(site, &draft->arena, &latest, err));
    CN_TRY(cn_table_config_parse(&latest, NULL, &draft->arena, &config, err));
    if (!places_rows_alike(job->writer.config, &config))
        return cn_fail(err, CENOTE_CONFLICT, "the keys or the layout of the table at %s changed during the write",
                       site->root);
    draft->snapshot.schema_id = latest.id;
    return cn_features_check(&config, CN_ACCESS_WRITE, err);
}

static cenote_status encode_shared(cn_commit_job *job, cenote_error *err) {
    const cn_change *change = job->change;
    cn_manifests changelog;
    job->changelog_list = (cn_list_file){NULL, CN_ABSENT};
    CN_TRY(cn_manifests_encode(&job->writer, change->entries, &job->arena, &job->files, &job->added_manifests, err));
    if (!change->replaces)
        CN_TRY(cn_manifest_list_encode(&job->writer, job->added_manifests, &job->arena, &job->files, &job->delta_list,
                                       err));
    CN_TRY(cn_manifests_encode(&job->writer, change->changelog, &job->arena, &job->files, &changelog, err));
    if (changelog.count > 0)
        CN_TRY(cn_manifest_list_encode(&job->writer, changelog, &job->arena, &job->files, &job->changelog_list, err));
    job->encoded = true;
    return CENOTE_OK;
}

static cenote_status encode_lists(cn_commit_job *job, cn_manifests inherited, bool is_retry, cn_draft *draft,
                                  cenote_error *err) {
    const cn_manifest_writer *writer = &job->writer;
    cn_snapshot *snapshot = &draft->snapshot;
    size_t file_count = draft->files.count;
    CN_TRY(cn_draft_uncover_upgrades(job, &inherited, draft, err));
    bool is_overdue = (int64_t)inherited.count / OVERDUE_MERGE_FACTOR >= writer->config->manifest_merge_min_count;
    if (draft->files.count == file_count && (!is_retry || is_overdue))
        CN_TRY(cn_manifests_merge(writer, inherited, &draft->arena, &draft->files, &inherited, err));
    CN_TRY(cn_manifest_list_encode(writer, inherited, &draft->arena, &draft->files, &snapshot->base_list, err));
    if (!job->encoded) CN_TRY(encode_shared(job, err));
    snapshot->delta_list = job->delta_list;
    snapshot->changelog_list = job->changelog_list;
    if (!job->change->replaces) return CENOTE_OK;

    cn_manifest_entries deletes = draft->publication.delta;
    cn_manifests delta;
    deletes.count -= job->change->entries.count;
    CN_TRY(cn_manifests_encode(writer, deletes, &draft->arena, &draft->files, &delta, err));
    CN_TRY(cn_manifests_join(delta, job->added_manifests, &draft->arena, &delta, err));
    return cn_manifest_list_encode(writer, delta, &draft->arena, &draft->files, &snapshot->delta_list, err);
}

/* Sums wrap, as Java's do. */
static int64_t add_rows(int64_t total, cn_manifest_entries entries) {
    uint64_t sum = (uint64_t)total;
    for (size_t i = 0; i < entries.count; i++)
        sum += (uint64_t)(entries.items[i].kind == CN_ENTRY_ADD ? entries.items[i].file.row_count
                                                                : -entries.items[i].file.row_count);
    return (int64_t)sum;
}

static cenote_status count_rows(const cn_commit_job *job, cn_manifests inherited, cn_draft *draft, cenote_error *err) {
    const cn_snapshot *parent = draft->publication.parent;
    int64_t total = parent ? parent->total_record_count : 0;
    if (total == CN_ABSENT) {
        cn_manifest_entries live;
        CN_TRY(cn_live_entries(job->writer.site, inherited, &(cn_entry_filter){.drop_stats = true}, &draft->arena,
                               &live, err));
        total = add_rows(0, live);
    }
    draft->snapshot.delta_record_count = add_rows(0, draft->publication.delta);
    draft->snapshot.total_record_count = add_rows(total, draft->publication.delta);
    draft->snapshot.changelog_record_count =
        job->change->changelog.count ? add_rows(0, job->change->changelog) : CN_ABSENT;
    return CENOTE_OK;
}

static cenote_status describe(const cn_commit_job *job, cn_draft *draft, cenote_error *err) {
    const cenote_context *context = job->writer.site->context;
    const cn_snapshot *parent = draft->publication.parent;
    cn_snapshot *snapshot = &draft->snapshot;
    cn_uuid uuid = cn_uuid_new(context);
    CN_SET(snapshot->uuid, cn_arena_text(&draft->arena, uuid.text), err);
    snapshot->commit_user = job->user;
    snapshot->commit_identifier = job->spec->has_identifier ? job->spec->identifier : CN_BATCH_IDENTIFIER;
    snapshot->properties = job->spec->properties;
    snapshot->commit_kind = job->change->kind;
    snapshot->writer_version = CN_WRITER_PREFIX CENOTE_VERSION_STRING;
    snapshot->time_ms = cn_now_ms(context);
    snapshot->watermark = job->spec->has_watermark ? job->spec->watermark : CN_ABSENT;
    if (parent) {
        snapshot->time_ms = CN_MAX(snapshot->time_ms, parent->time_ms); /* time travel searches by it */
        snapshot->watermark = CN_MAX(snapshot->watermark, parent->watermark);
        snapshot->next_row_id = CN_MAX(parent->next_row_id, 0);
        snapshot->statistics = parent->schema_id == snapshot->schema_id ? parent->statistics : NULL;
    }
    return cn_snapshot_format(snapshot, &draft->arena, err);
}

cenote_status cn_draft_prepare(cn_commit_job *job, bool is_retry, cn_draft *draft, cenote_error *err) {
    const cn_snapshot *parent = draft->publication.parent;
    cn_manifests inherited;
    draft->publication.snapshot = &draft->snapshot;
    draft->publication.config = job->writer.config;
    draft->snapshot.id = parent ? parent->id + 1 : 1;
    if (job->spec->base_manifests && starts_at(job->spec, parent))
        inherited = *job->spec->base_manifests;
    else
        CN_TRY(cn_snapshot_manifests(job->writer.site, parent, &draft->arena, &inherited, err));
    CN_TRY((job->spec->restored ? cn_draft_restore : check_files)(job, inherited, draft, err));
    if (!job->spec->restored) CN_TRY(update_indexes(job, draft, err));
    if (job->spec->dry_run) return CENOTE_OK;
    CN_TRY(find_schema(job, draft, err));
    if (!job->spec->restored) CN_TRY(encode_lists(job, inherited, is_retry, draft, err));
    CN_TRY(count_rows(job, inherited, draft, err));
    return describe(job, draft, err);
}
