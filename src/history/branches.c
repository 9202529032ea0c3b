/* branches.c: creates, renames and drops branches.
 * I1. A branch can be opened while it has any schema. Its latest schema is written after its snapshot and before the
 *     older ones, and deleted after those and before its snapshots. So one that is half made or half dropped gives
 *     its own rows or an error, never other rows. */
#include "history/branches.h"

#include "history/archive.h"
#include "history/forward_trace.h"
#include "history/upkeep/upkeep.h"
#include "meta/fallback.h"
#include "meta/tag.h"

static cenote_status find_free(const cn_site *site, const char *name, cn_arena *arena, cn_site *out,
                               cenote_error *err) {
    bool taken;
    CN_TRY(cn_site_check_new_name("branch", name, err));
    CN_TRY(cn_site_sibling(site, name, arena, out, err));
    CN_TRY(cn_store_directory_exists(site->store, out->branch_root, &taken, err));
    return taken ? cn_site_fail(err, CENOTE_EXISTS, "branch", name) : CENOTE_OK;
}

static cenote_status check_not_read_by(const cn_site *site, const char *reader, const char *name, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_site other;
    cn_schema schema;
    CN_TRY(cn_site_sibling(site, reader, &scratch, &other, err));
    cenote_status status = cn_schema_latest(&other, &scratch, &schema, err);
    if (status == CENOTE_NOT_FOUND || status == CENOTE_CORRUPT) return CENOTE_OK;
    CN_TRY(status);
    static const char *const options[] = {CN_FALLBACK_BRANCH_OPTION, CN_PRIMARY_BRANCH_OPTION};
    for (size_t i = 0; i < CN_COUNT(options); i++)
        if (strcmp(cn_options_text(&schema.options, options[i], ""), name) == 0)
            return cn_fail(err, CENOTE_INVALID, "%s reads the branch '%s' through its option %s; unset that first",
                           reader, name, options[i]);
    return CENOTE_OK;
}

/* A branch that exists, and that no other falls back on. */
static cenote_status find_removable(const cn_site *site, const char *name, cn_arena *arena, cn_site *out,
                                    cenote_error *err) {
    bool exists;
    cn_branches branches;
    CN_TRY(cn_site_check_name("branch", name, err));
    if (strcmp(name, CN_MAIN_BRANCH) == 0)
        return cn_fail(err, CENOTE_INVALID, "the main branch cannot be renamed or dropped");
    CN_TRY(cn_site_sibling(site, name, arena, out, err));
    CN_TRY(cn_store_directory_exists(site->store, out->branch_root, &exists, err));
    if (!exists) return cn_site_fail(err, CENOTE_NOT_FOUND, "branch", name);
    CN_TRY(check_not_read_by(site, CN_MAIN_BRANCH, name, err));
    CN_TRY(cn_site_list_branches(site, arena, &branches, err));
    for (const cn_branch *other = branches.items; other < branches.items + branches.count; other++)
        if (strcmp(other->name, name) != 0) CN_TRY(check_not_read_by(site, other->name, name, err));
    return CENOTE_OK;
}

static cenote_status copy_fork(cn_editor *editor, const cn_site *branch, const cn_tag *tag, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    const cn_snapshot *snapshot = &tag->snapshot, *retained;
    cn_arena *arena = &editor->arena;
    /* A fast-forward compares bytes, and a tag with a retention has not kept the snapshot's. */
    cenote_status status = cn_snapshot_find(editor->site, snapshot->id, arena, &retained, err);
    if (status != CENOTE_CORRUPT) CN_TRY(status);
    CN_TRY(cn_tag_snapshot_json(cn_snapshot_same(retained, snapshot) ? retained : snapshot, &json, err));
    CN_TRY(cn_editor_create(editor, cn_site_name_path(branch, "tag", tag->name, arena), snapshot->json, err));
    return cn_editor_create(editor, cn_site_id_path(branch, "snapshot", snapshot->id, arena), cn_buffer_bytes(&json),
                            err);
}

/* Clean-up by another implementation takes no lock, and may have run before it could see the branch. */
static cenote_status confirm_fork(cn_editor *editor, const cn_tag *tag, cenote_error *err) {
    cn_tag again;
    cenote_status status = cn_tag_load(editor->site, tag->name, &editor->arena, &again, err);
    if (status != CENOTE_NOT_FOUND) CN_TRY(status);
    if (status == CENOTE_OK && cn_snapshot_same(&again.snapshot, &tag->snapshot)) return CENOTE_OK;
    return cn_fail(err, CENOTE_NOT_FOUND, "the tag '%s' was dropped while the branch was being created", tag->name);
}

static cenote_status fill_branch(cn_editor *editor, const cn_site *branch, const cn_tag *tag, cn_archive schemas,
                                 cenote_error *err) {
    if (tag) {
        CN_TRY(copy_fork(editor, branch, tag, err));
        CN_TRY(confirm_fork(editor, tag, err));
    }
    for (size_t i = schemas.count; i-- > 0;)
        CN_TRY(cn_editor_create(editor, cn_site_id_path(branch, "schema", schemas.items[i].id, &editor->arena),
                                schemas.items[i].bytes, err));
    return CENOTE_OK;
}

/* The schemas that a new branch starts with. */
static cenote_status read_schemas(const cn_site *site, const char *name, const cn_tag *tag, cn_arena *arena,
                                  cn_archive *out, cenote_error *err) {
    CN_TRY(cn_archive_schemas(site, arena, out, err));
    bool is_of_now = !tag || (cn_starts_with(tag->name, CN_FORK_TAG_PREFIX) &&
                              strcmp(tag->name + strlen(CN_FORK_TAG_PREFIX), name) == 0);
    while (!is_of_now && out->count > 0 && out->items[out->count - 1].id > tag->snapshot.schema_id) out->count--;
    /* A branch that is half dropped has lost its oldest. */
    bool is_whole = out->count > 0 && out->items[out->count - 1].id == (int64_t)out->count - 1;
    if (!is_whole || (tag && !cn_archive_find_id(*out, tag->snapshot.schema_id)))
        return cn_fail(err, CENOTE_CORRUPT, "%s lacks a schema that the branch needs", site->branch_root);
    for (size_t i = 0; i < out->count; i++)
        if (!out->items[i].intact) return cn_fail(err, CENOTE_CORRUPT, "%s does not parse", out->items[i].path);
    return CENOTE_OK;
}

static cenote_status delete_branch(cn_editor *editor, const cn_site *branch, cenote_error *err) {
    cn_ids schemas;
    CN_TRY(cn_site_list_ids(branch, "schema", &editor->arena, &schemas, err));
    for (size_t i = 0; i < schemas.count; i++)
        CN_TRY(cn_editor_delete(editor, cn_site_id_path(branch, "schema", schemas.items[i], &editor->arena), err));
    CN_TRY(cn_editor_confirm(editor, err));
    return cn_store_delete_tree(branch->store, branch->branch_root, err);
}

cenote_status cn_history_create_branch(const cn_site *site, cn_commit_lock *lock, const char *name, const char *tag,
                                       cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    cn_site branch;
    cn_tag loaded, *fork = tag ? &loaded : NULL;
    cn_archive schemas;
    CN_TRY(cn_editor_open(site, lock, false, &editor, err));
    CN_TRY(find_free(site, name, &editor.arena, &branch, err));
    if (fork) CN_TRY(cn_tag_load(site, tag, &editor.arena, fork, err));
    CN_TRY(read_schemas(site, name, fork, &editor.arena, &schemas, err));
    cenote_status status = fill_branch(&editor, &branch, fork, schemas, err);
    /* After a conflict, what is there may be a rival's branch. */
    if (status != CENOTE_OK && status != CENOTE_CONFLICT && delete_branch(&editor, &branch, NULL) != CENOTE_OK)
        return cn_context(status, err, "the branch '%s' may be half created; drop it before trying again", name);
    if (status == CENOTE_OK && fork && fork->retained_ms != CN_ABSENT)
        cn_log(site->context, CENOTE_LOG_WARNING,
               "the tag '%s' has a retention; after that, expiry by Java Paimon can delete files of either branch",
               tag);
    return status;
}

cenote_status cn_history_rename_branch(const cn_site *site, cn_commit_lock *lock, const char *name,
                                       const char *new_name, bool dry_run, cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    cn_site from, to;
    CN_TRY(cn_editor_open(site, lock, dry_run, &editor, err));
    CN_TRY(find_removable(site, name, &editor.arena, &from, err));
    CN_TRY(find_free(site, new_name, &editor.arena, &to, err));
    if (dry_run) return CENOTE_OK;
    cn_editor_warn_if_unlocked(&editor, "the renaming of a branch");
    CN_TRY(cn_editor_confirm(&editor, err));
    return cn_store_rename_directory(site->store, from.branch_root, to.branch_root, err);
}

static cenote_status list_roots(const cn_site *branch, cn_arena *arena, cn_snapshots *out, cenote_error *err) {
    cn_ids ids;
    cn_archive snapshots, tags;
    CN_TRY(cn_site_list_ids(branch, "snapshot", arena, &ids, err));
    CN_TRY(cn_archive_snapshots(branch, ids, 0, arena, &snapshots, err));
    CN_TRY(cn_archive_tags(branch, arena, &tags, err));
    CN_TRY(cn_archive_collect(snapshots, 0, arena, out, err));
    return cn_archive_collect(tags, 0, arena, out, err);
}

cenote_status cn_history_drop_branch(const cn_site *site, cn_commit_lock *lock, const char *name, bool dry_run,
                                     cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_editor) editor = {0};
    cn_site branch, main_branch;
    cn_snapshots released = {0};
    CN_TRY(cn_site_sibling(site, NULL, &arena, &main_branch, err));
    CN_TRY(cn_editor_open(site, lock, dry_run, &editor, err));
    CN_TRY(find_removable(site, name, &arena, &branch, err));
    if (dry_run) return CENOTE_OK;
    CN_TRY(list_roots(&branch, &arena, &released, err));
    CN_TRY(cn_context(delete_branch(&editor, &branch, err), err, "the drop stopped part way; run it again"));
    cenote_error problem;
    if (cn_forward_traces_prune(&editor, &problem) != CENOTE_OK)
        cn_log(site->context, CENOTE_LOG_INFO, "traces of fast-forwards are left behind: %s", problem.message);
    cn_editor_clear(&editor);
    cn_upkeep_release(&main_branch, released);
    return CENOTE_OK;
}
