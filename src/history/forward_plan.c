/* forward_plan.c: reads both branches, and decides between appending and replacing.
 * I1. The target's snapshots are found by listing, since its hints may be what is broken.
 * I2. Damage in the target is something to repair. Damage in the source is a reason to refuse. */
#include "history/forward_plan.h"

#include "base/map.h"
#include "meta/manifest.h"

#include <strings.h>

static cenote_status check_whole(cn_archive files, const char *kind, int64_t first_id, cenote_error *err) {
    for (size_t i = 0; i < files.count; i++) {
        const cn_archived *file = &files.items[i];
        int64_t due_id = first_id + (int64_t)i;
        if (!file->name && file->id != due_id)
            return cn_fail(err, CENOTE_CORRUPT, "%s %" PRId64 " is missing", kind, due_id);
        if (!file->intact) return cn_fail(err, CENOTE_CORRUPT, "%s does not parse", file->path);
    }
    return CENOTE_OK;
}

static cenote_status check_schemas_named(cn_archive files, cn_archive schemas, cenote_error *err) {
    for (const cn_archived *file = files.items; file < files.items + files.count; file++)
        if (!cn_archive_find_id(schemas, file->snapshot.schema_id))
            return cn_fail(err, CENOTE_CORRUPT, "schema %" PRId64 " is missing", file->snapshot.schema_id);
    return CENOTE_OK;
}

static cenote_status check_source(const cn_forward_side *source, cenote_error *err) {
    CN_TRY(check_whole(source->snapshots, "snapshot", source->snapshots.items[0].id, err));
    CN_TRY(check_whole(source->schemas, "schema", 0, err));
    CN_TRY(check_whole(source->tags, "tag", 0, err));
    CN_TRY(check_schemas_named(source->snapshots, source->schemas, err));
    return check_schemas_named(source->tags, source->schemas, err);
}

/* Snapshots come first, so that the schemas read after them include all that they name. */
static cenote_status read_side(const cn_site *site, cn_ids ids, int64_t first_id, cn_arena *arena, cn_forward_side *out,
                               cenote_error *err) {
    CN_TRY(cn_archive_snapshots(site, ids, first_id, arena, &out->snapshots, err));
    CN_TRY(cn_archive_schemas(site, arena, &out->schemas, err));
    return cn_archive_tags(site, arena, &out->tags, err);
}

static cenote_status read_source(const cn_site *target, const char *branch, cn_arena *arena, cn_forward_plan *plan,
                                 cenote_error *err) {
    CN_TRY(cn_site_check_name("branch", branch, err));
    if (strcasecmp(branch, CN_MAIN_BRANCH) == 0 || strcmp(branch, target->branch) == 0)
        return cn_fail(err, CENOTE_INVALID, "cannot fast-forward %s to %s: name another branch, other than main",
                       target->branch, branch);
    cn_site site;
    cn_ids ids;
    const cn_forward_side *source = &plan->source;
    CN_TRY(cn_site_sibling(target, branch, arena, &site, err));
    CN_TRY(cn_site_list_ids(&site, "snapshot", arena, &ids, err));
    CN_TRY(read_side(&site, ids, 0, arena, &plan->source, err));
    if (source->snapshots.count == 0)
        return source->schemas.count ? cn_fail(err, CENOTE_INVALID, "the branch '%s' has no snapshot", branch)
                                     : cn_site_fail(err, CENOTE_NOT_FOUND, "branch", branch);
    CN_TRY(cn_context(check_source(source, err), err, "the branch '%s' is damaged", branch));
    const cn_archived *last = &source->snapshots.items[source->snapshots.count - 1];
    plan->first_id = source->snapshots.items[0].id;
    plan->last_id = last->id;
    return cn_snapshot_check_manifests(&site, &last->snapshot, err);
}

static bool shares_snapshot(const cn_forward_plan *plan, int64_t id) {
    return cn_archived_equal(cn_archive_find_id(plan->target.snapshots, id),
                             cn_archive_find_id(plan->source.snapshots, id));
}

/* The first id from `id` on that the two sides do not share. */
static int64_t end_of_shared_run(const cn_forward_plan *plan, int64_t id) {
    while (shares_snapshot(plan, id)) id++;
    return id;
}

/* The first of the target's schemas up to `last_id` that the source lacks or has otherwise; or NULL. */
static const cn_archived *differing_schema(const cn_forward_plan *plan, int64_t last_id, bool intact_only) {
    cn_archive schemas = plan->target.schemas;
    for (const cn_archived *schema = schemas.items; schema < schemas.items + schemas.count; schema++)
        if (schema->id <= last_id && (schema->intact || !intact_only) &&
            !cn_archived_equal(schema, cn_archive_find_id(plan->source.schemas, schema->id)))
            return schema;
    return NULL;
}

static bool is_prefix(const cn_forward_plan *plan, cn_ids ids) {
    if (ids.count == 0 || differing_schema(plan, INT64_MAX, false)) return false;
    int64_t latest_id = ids.items[ids.count - 1];
    bool hint_is_sound = plan->latest_hint == 0;
    for (size_t i = 0; i < ids.count; i++) hint_is_sound |= ids.items[i] == plan->latest_hint;
    return hint_is_sound && shares_snapshot(plan, latest_id) &&
           end_of_shared_run(plan, CN_MAX(plan->first_id, ids.items[0])) > latest_id;
}

static cenote_status add_live_files(const cn_site *site, cn_manifests manifests, cn_map *identities, size_t *count,
                                    cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) identity = {0};
    cn_manifest_entries live;
    CN_TRY(cn_live_entries(site, manifests, &(cn_entry_filter){.drop_stats = true}, &scratch, &live, err));
    for (size_t i = 0; i < live.count; i++) {
        CN_TRY(cn_manifest_entry_identity(&live.items[i], &identity, err));
        CN_TRY(cn_map_add(identities, cn_buffer_bytes(&identity), NULL, NULL, err));
    }
    *count = live.count;
    return CENOTE_OK;
}

/* Whether `parent` has exactly the files that `child` starts from. */
static cenote_status leads_to(const cn_site *site, const cn_snapshot *parent, const cn_snapshot *child, bool *out,
                              cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_map) identities = {0};
    cn_manifests ends, starts;
    size_t end_count, start_count;
    CN_TRY(cn_snapshot_manifests(site, parent, &scratch, &ends, err));
    CN_TRY(cn_manifest_list_read(site, child->base_list, &scratch, &starts, err));
    CN_TRY(add_live_files(site, ends, &identities, &end_count, err));
    CN_TRY(add_live_files(site, starts, &identities, &start_count, err));
    *out = end_count == start_count && identities.keys.count == end_count;
    return CENOTE_OK;
}

/* Expiring a foreign snapshot before the source's first would delete files that the source needs. */
static cenote_status older_history_fits(const cn_site *site, const cn_forward_plan *plan, bool *out,
                                        cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *parent;
    *out = shares_snapshot(plan, plan->first_id);
    if (*out) return CENOTE_OK;
    cenote_status status = cn_snapshot_load(site, plan->first_id - 1, &scratch, &parent, err);
    if (status == CENOTE_OK && !differing_schema(plan, parent->schema_id, true))
        status = leads_to(site, parent, &plan->source.snapshots.items[0].snapshot, out, err);
    return status == CENOTE_NOT_FOUND || status == CENOTE_CORRUPT ? CENOTE_OK : status;
}

static bool source_has_commit(const cn_forward_plan *plan, const cn_snapshot *snapshot) {
    const cn_archived *twin = cn_archive_find_id(plan->source.snapshots, snapshot->id);
    return (twin && cn_snapshot_same(&twin->snapshot, snapshot)) || cn_archive_find_commit(plan->source.tags, snapshot);
}

bool cn_forward_plan_drops_tag(const cn_forward_plan *plan, const cn_archived *tag) {
    if (!tag->intact) return false;
    /* One that the source's will replace must not be read meanwhile with another schema than its own. */
    if (cn_archive_find_name(plan->source.tags, tag->name) && differing_schema(plan, tag->snapshot.schema_id, true))
        return true;
    return tag->snapshot.id >= plan->first_id && !source_has_commit(plan, &tag->snapshot);
}

/* A commit that the source has too lives on in it, and so does every commit before that one. */
static cenote_status list_discarded(cn_forward_plan *plan, cn_arena *arena, cenote_error *err) {
    cn_archive files = plan->target.snapshots;
    int64_t shared_id = 0;
    for (const cn_archived *file = files.items; file < files.items + files.count; file++)
        if (file->intact && source_has_commit(plan, &file->snapshot)) shared_id = file->id;
    CN_NEW(plan->discarded.items, arena, files.count, err);
    for (const cn_archived *file = files.items; file < files.items + files.count; file++) {
        bool is_ancestor = file->id < plan->first_id && file->id < shared_id;
        if (file->intact && !is_ancestor && !source_has_commit(plan, &file->snapshot))
            plan->discarded.items[plan->discarded.count++] = file->snapshot;
    }
    return CENOTE_OK;
}

/* The target may have expired commits of its own before the first that is discarded, so only a tag proves that one
 * of the source's has been read. */
static int64_t find_resume_id(const cn_forward_plan *plan) {
    if (plan->discarded.count == 0) return plan->last_id + 1;
    cn_archive tags = plan->target.tags;
    int64_t id = plan->copy_from_id;
    for (const cn_archived *tag = tags.items; tag < tags.items + tags.count; tag++)
        if (tag->intact && source_has_commit(plan, &tag->snapshot)) id = CN_MAX(id, tag->snapshot.id + 1);
    return CN_MIN(id, plan->discarded.items[0].id);
}

static cenote_status check_kept_tags(const cn_forward_plan *plan, cenote_error *err) {
    cn_archive tags = plan->target.tags;
    for (const cn_archived *tag = tags.items; tag < tags.items + tags.count; tag++) {
        if (!tag->intact || cn_forward_plan_drops_tag(plan, tag)) continue;
        const cn_archived *schema = differing_schema(plan, tag->snapshot.schema_id, true);
        if (schema)
            return cn_fail(err, CENOTE_INVALID,
                           "the tag '%s' needs schema %" PRId64 ", which the branch would replace; drop the tag first",
                           tag->name, schema->id);
    }
    return CENOTE_OK;
}

/* With no snapshot in common, a crash could leave the target with none, and so unreadable. So one stays for a
 * while, if the source's schemas describe it. One before `first_id` cannot: after a crash, a waiting commit could
 * follow it, and land unseen below the source's first. */
static const cn_archived *choose_stand_in(const cn_forward_plan *plan, cn_ids ids) {
    cn_archive files = plan->target.snapshots;
    if (plan->copy_from_id > plan->first_id || (ids.count > 0 && ids.items[0] < plan->first_id && !plan->drops_older))
        return NULL;
    for (const cn_archived *file = files.items; file < files.items + files.count; file++)
        if (file->id >= plan->first_id && file->intact)
            return differing_schema(plan, file->snapshot.schema_id, false) ? NULL : file;
    return NULL;
}

static cenote_status plan_replace(const cn_site *target, cn_ids ids, cn_arena *arena, cn_forward_plan *plan,
                                  cenote_error *err) {
    bool older_fits = true;
    int64_t earliest_hint;
    if (ids.count > 0 && ids.items[0] < plan->first_id) CN_TRY(older_history_fits(target, plan, &older_fits, err));
    if (!older_fits) CN_TRY(cn_archive_snapshots(target, ids, 0, arena, &plan->target.snapshots, err));
    CN_TRY(cn_hint_read(target, CN_HINT_EARLIEST, &earliest_hint, err));
    plan->drops_older = !older_fits;
    plan->moves_earliest =
        !older_fits || earliest_hint > plan->first_id || (ids.count > 0 && ids.items[0] > plan->first_id);
    plan->copy_from_id = end_of_shared_run(plan, plan->first_id);
    plan->stand_in = choose_stand_in(plan, ids);
    CN_TRY(list_discarded(plan, arena, err));
    plan->resume_id = find_resume_id(plan);
    plan->drops_schemas = differing_schema(plan, INT64_MAX, true) != NULL;
    return check_kept_tags(plan, err);
}

/* Without a lock, a commit and an expiry during the reading look like damage that only a replace repairs. */
static cenote_status confirm_target(const cn_site *target, const cn_forward_plan *plan, cn_ids ids, cn_arena *arena,
                                    cenote_error *err) {
    int64_t hint;
    cn_ids again;
    CN_TRY(cn_hint_read(target, CN_HINT_LATEST, &hint, err));
    CN_TRY(cn_site_list_ids(target, "snapshot", arena, &again, err));
    if (hint == plan->latest_hint && again.count == ids.count &&
        memcmp(again.items, ids.items, ids.count * sizeof *ids.items) == 0)
        return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT, "%s changed while the fast-forward was being planned", target->branch);
}

cenote_status cn_forward_plan_make(const cn_site *target, const char *branch, cn_arena *arena, cn_forward_plan *out,
                                   cenote_error *err) {
    cn_forward_plan plan = {0};
    cn_ids ids;
    CN_TRY(read_source(target, branch, arena, &plan, err));
    /* The hint is read first, so that a commit in between cannot make it seem to name a missing snapshot. */
    CN_TRY(cn_hint_read(target, CN_HINT_LATEST, &plan.latest_hint, err));
    CN_TRY(cn_site_list_ids(target, "snapshot", arena, &ids, err));
    CN_TRY(read_side(target, ids, plan.first_id, arena, &plan.target, err));
    plan.replaces = !is_prefix(&plan, ids);
    if (plan.replaces) CN_TRY(confirm_target(target, &plan, ids, arena, err));
    if (plan.replaces)
        CN_TRY(plan_replace(target, ids, arena, &plan, err));
    else
        plan.copy_from_id = ids.items[ids.count - 1] + 1;
    *out = plan;
    return CENOTE_OK;
}
