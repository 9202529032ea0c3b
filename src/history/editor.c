/* editor.c: guarded writes and deletes. */
#include "history/editor.h"

#include "meta/tag.h"

cenote_status cn_editor_open(const cn_site *site, cn_commit_lock *lock, bool dry_run, cn_editor *out,
                             cenote_error *err) {
    *out = (cn_editor){.site = site};
    return dry_run ? CENOTE_OK : cn_hold_take(site, lock, CN_LOCK_EXCLUSIVE, &out->hold, err);
}

void cn_editor_clear(cn_editor *editor) {
    cn_hold_clear(&editor->hold);
    cn_arena_clear(&editor->arena);
}

void cn_editor_warn_if_unlocked(const cn_editor *editor, const char *action) {
    if (cn_hold_excludes(&editor->hold)) return;
    cn_log(editor->site->context, CENOTE_LOG_WARNING,
           "no lock keeps writers out of %s, so they must be stopped during %s", editor->site->root, action);
}

cenote_status cn_editor_confirm(const cn_editor *editor, cenote_error *err) {
    cenote_status status = cn_hold_confirm(&editor->hold, err);
    /* A conflict would say that nothing was changed. */
    if (status == CENOTE_CONFLICT && err) err->code = CENOTE_IO;
    return status == CENOTE_CONFLICT ? CENOTE_IO : status;
}

static cenote_status may_change(const cn_editor *editor, const char *path, cenote_error *err) {
    return path ? cn_editor_confirm(editor, err) : cn_no_memory(err);
}

cenote_status cn_editor_create(const cn_editor *editor, const char *path, cn_bytes bytes, cenote_error *err) {
    CN_TRY(may_change(editor, path, err));
    cenote_status status = cn_store_create(editor->site->store, path, bytes, NULL, err);
    if (status != CENOTE_EXISTS) return status;
    return cn_fail(err, CENOTE_CONFLICT, "another writer has just created %s", path);
}

cenote_status cn_editor_replace(const cn_editor *editor, const char *path, cn_bytes bytes, cenote_error *err) {
    CN_TRY(may_change(editor, path, err));
    return cn_store_put(editor->site->store, path, bytes, CN_PUT_REPLACE, err);
}

cenote_status cn_editor_delete(const cn_editor *editor, const char *path, cenote_error *err) {
    CN_TRY(may_change(editor, path, err));
    return cn_store_delete(editor->site->store, &path, 1, err);
}

cenote_status cn_editor_write_hint(const cn_editor *editor, cn_hint hint, int64_t id, cenote_error *err) {
    CN_TRY(cn_editor_confirm(editor, err));
    return cn_hint_write(editor->site, hint, id, err);
}

cenote_status cn_editor_delete_hint(cn_editor *editor, cn_hint hint, cenote_error *err) {
    return cn_editor_delete(editor, cn_hint_path(editor->site, hint, &editor->arena), err);
}

cenote_status cn_editor_delete_changelogs(cn_editor *editor, int64_t first_id, cenote_error *err) {
    const cn_site *site = editor->site;
    cn_arena *arena = &editor->arena;
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, "changelog", arena, &ids, err));
    if (ids.count == 0 || ids.items[ids.count - 1] < first_id) return CENOTE_OK;
    /* Java trusts this hint without looking for the file that it names. */
    CN_TRY(cn_editor_delete(editor, cn_arena_printf(arena, "%s/changelog/LATEST", site->branch_root), err));
    for (size_t i = ids.count; i-- > 0 && ids.items[i] >= first_id;)
        CN_TRY(cn_editor_delete(editor, cn_site_id_path(site, "changelog", ids.items[i], arena), err));
    return CENOTE_OK;
}

cenote_status cn_editor_rewind_consumers(cn_editor *editor, int64_t next_id, cenote_error *err) {
    const cn_site *site = editor->site;
    cn_names names;
    CN_TRY(cn_site_list_names(site, "consumer", &editor->arena, &names, err));
    for (const char **name = names.items; name < names.items + names.count; name++) {
        int64_t position;
        cenote_status status = cn_consumer_load(site, *name, &position, err);
        if (status == CENOTE_NOT_FOUND || status == CENOTE_CORRUPT) continue; /* nobody can resume from it */
        CN_TRY(status);
        if (position <= next_id) continue;
        CN_TRY(cn_editor_confirm(editor, err));
        CN_TRY(cn_consumer_save(site, *name, next_id, err));
        cn_log(site->context, CENOTE_LOG_WARNING,
               "the consumer '%s' has read commits that go; it now resumes at snapshot %" PRId64, *name, next_id);
    }
    return CENOTE_OK;
}
