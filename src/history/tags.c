/* tags.c: creates and drops tags.
 * I1. Expiry by another implementation takes no lock. So a new tag stays only if its source still exists after it is
 *     written: then whoever deletes that source later will see the tag. */
#include "history/tags.h"

#include "history/archive.h"
#include "history/editor.h"
#include "history/upkeep/upkeep.h"

/* Finds a snapshot by its id, without the tag named `ignored`, which may be NULL. */
static cenote_status find_source(const cn_site *site, int64_t id, const char *ignored, cn_arena *arena,
                                 const cn_snapshot **out, cenote_error *err) {
    cenote_error missing;
    cenote_status status = cn_snapshot_at_id(site, id, arena, out, &missing);
    if (status != CENOTE_NOT_FOUND) return status == CENOTE_OK ? status : cn_error_forward(&missing, err);
    cn_archive tags;
    CN_TRY(cn_archive_tags(site, arena, &tags, err));
    for (const cn_archived *tag = tags.items; tag < tags.items + tags.count; tag++) {
        *out = &tag->snapshot;
        if (tag->intact && tag->snapshot.id == id && !(ignored && strcmp(tag->name, ignored) == 0)) return CENOTE_OK;
    }
    const char *name = cn_arena_printf(arena, "%" PRId64, id);
    cn_error_set_resource(&missing, "snapshot", name ? name : "");
    (void)cn_error_forward(&missing, err);
    return CENOTE_NOT_FOUND;
}

cenote_status cn_history_find_target(const cn_site *site, int64_t id, const char *tag, cn_arena *arena,
                                     const cn_snapshot **out, cenote_error *err) {
    if (!tag) return find_source(site, id, NULL, arena, out, err);
    cn_tag *loaded;
    CN_NEW(loaded, arena, 1, err);
    *out = &loaded->snapshot;
    return cn_tag_load(site, tag, arena, loaded, err);
}

static cenote_status find_latest(const cn_site *site, cn_arena *arena, const cn_snapshot **out, cenote_error *err) {
    CN_TRY(cn_snapshot_latest(site, arena, out, err));
    if (*out) return CENOTE_OK;
    cn_error_set(err, CENOTE_NOT_FOUND, "there is no snapshot to tag: the table has none");
    cn_error_set_resource(err, "snapshot", "LATEST");
    return CENOTE_NOT_FOUND;
}

static cenote_status confirm_source(cn_editor *editor, const char *name, const char *path, const cn_snapshot *tagged,
                                    bool is_shared, cenote_error *err) {
    const cn_snapshot *source;
    cenote_status status = find_source(editor->site, tagged->id, name, &editor->arena, &source, err);
    if (status == CENOTE_OK && cn_snapshot_same(source, tagged)) return CENOTE_OK;
    if (is_shared) return cn_site_fail(err, CENOTE_EXISTS, "tag", name);
    CN_TRY(cn_editor_delete(editor, path, err));
    if (status != CENOTE_OK && status != CENOTE_NOT_FOUND) return status;
    return cn_fail(err, CENOTE_CONFLICT, "snapshot %" PRId64 " was removed while it was being tagged", tagged->id);
}

cenote_status cn_history_create_tag(const cn_site *site, cn_commit_lock *lock, const cn_tag_request *request,
                                    cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    const char *name = request->name, *path;
    const cn_snapshot *snapshot;
    bool taken, is_shared;
    CN_TRY(cn_site_check_new_name("tag", name, err));
    CN_TRY(cn_editor_open(site, lock, false, &editor, err));
    CN_SET(path, cn_site_name_path(site, "tag", name, &editor.arena), err);
    CN_TRY(cn_store_exists(site->store, path, &taken, err));
    if (taken) return cn_site_fail(err, CENOTE_EXISTS, "tag", name);
    CN_TRY(request->snapshot_id ? find_source(site, request->snapshot_id, NULL, &editor.arena, &snapshot, err)
                                : find_latest(site, &editor.arena, &snapshot, err));
    CN_TRY(cn_editor_confirm(&editor, err));
    cenote_status status = cn_tag_create(site, name, snapshot, request->retained_ms, &is_shared, err);
    if (status == CENOTE_EXISTS) return cn_site_fail(err, status, "tag", name);
    CN_TRY(status);
    return confirm_source(&editor, name, path, snapshot, is_shared, err);
}

cenote_status cn_history_drop_tag(const cn_site *site, cn_commit_lock *lock, const char *name, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_editor) editor = {0};
    cn_tag tag;
    CN_TRY(cn_editor_open(site, lock, false, &editor, err));
    cenote_status status = cn_tag_load(site, name, &arena, &tag, err);
    if (status != CENOTE_CORRUPT) CN_TRY(status); /* a damaged tag must be droppable: it stops all clean-up */
    CN_TRY(cn_editor_delete(&editor, cn_site_name_path(site, "tag", name, &arena), err));
    cn_editor_clear(&editor);
    if (status == CENOTE_OK) cn_upkeep_release(site, (cn_snapshots){&tag.snapshot, 1});
    return CENOTE_OK;
}
