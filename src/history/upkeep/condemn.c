/* condemn.c: walks the metadata of a root that is going, and adds what it names to the garbage. */
#include "history/upkeep/condemn.h"

#include "history/upkeep/roots.h"

static cenote_status pass_over_damage(const cn_garbage *garbage, cenote_status status, const cenote_error *cause,
                                      cenote_error *err) {
    if (status == CENOTE_CORRUPT)
        cn_log(garbage->places.site->context, CENOTE_LOG_WARNING, "files may be left behind: %s: %s", cause->context,
               cause->message);
    if (status == CENOTE_OK || status == CENOTE_NOT_FOUND || status == CENOTE_CORRUPT) return CENOTE_OK;
    return cn_error_forward(cause, err);
}

static cenote_status add_metadata(cn_garbage *garbage, cn_garbage_kind kind, const char *directory, const char *name,
                                  int64_t size_bytes, cenote_error *err) {
    return cn_garbage_add(garbage, kind, (cn_address){.name = name, .directory = directory}, size_bytes, err);
}

static cenote_status add_entry(void *garbage, cn_manifest_entry *entry, cenote_error *err) {
    const cn_data_file *file = &entry->file;
    CN_TRY(cn_garbage_add(garbage, CN_GARBAGE_DATA, cn_data_address(entry, file->name), file->size_bytes, err));
    for (size_t i = 0; i < file->extra_files.count; i++) {
        cn_address extra = cn_data_address(entry, file->extra_files.items[i]);
        CN_TRY(cn_garbage_add(garbage, CN_GARBAGE_DATA, extra, CN_ABSENT, err));
    }
    return CENOTE_OK;
}

static cenote_status add_deleted_entry(void *garbage, cn_manifest_entry *entry, cenote_error *err) {
    return entry->kind == CN_ENTRY_DELETE ? add_entry(garbage, entry, err) : CENOTE_OK;
}

static cenote_status add_entries(cn_garbage *garbage, const cn_manifest *manifest, cn_entry_visitor add,
                                 cenote_error *err) {
    cenote_error cause;
    cenote_status status = cn_manifest_visit(garbage->places.site, manifest, add, garbage, &cause);
    return pass_over_damage(garbage, status, &cause, err);
}

static cenote_status read_list(const cn_garbage *garbage, cn_list_file list, cn_arena *arena, cn_manifests *out,
                               cenote_error *err) {
    cenote_error cause;
    *out = (cn_manifests){0};
    cenote_status status = cn_manifest_list_read(garbage->places.site, list, arena, out, &cause);
    return pass_over_damage(garbage, status, &cause, err);
}

static cenote_status add_list(cn_garbage *garbage, cn_list_file list, bool with_entries, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_manifests manifests;
    if (!list.name) return CENOTE_OK;
    CN_TRY(add_metadata(garbage, CN_GARBAGE_MANIFEST, "manifest", list.name, list.size_bytes, err));
    CN_TRY(read_list(garbage, list, &scratch, &manifests, err));
    for (const cn_manifest *manifest = manifests.items; manifest != manifests.items + manifests.count; manifest++) {
        CN_TRY(add_metadata(garbage, CN_GARBAGE_MANIFEST, "manifest", manifest->name, manifest->size_bytes, err));
        cn_garbage_name *state = &garbage->states.items[cn_garbage_find(garbage, manifest->name)];
        if (!with_entries || state->is_opened) continue;
        state->is_opened = true;
        CN_TRY(add_entries(garbage, manifest, add_entry, err));
    }
    return CENOTE_OK;
}

static cenote_status add_index(cn_garbage *garbage, const char *name, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_index_entries entries = {0};
    cenote_error cause;
    if (!name || cn_garbage_find(garbage, name) >= 0) return CENOTE_OK;
    CN_TRY(add_metadata(garbage, CN_GARBAGE_INDEX, "manifest", name, CN_ABSENT, err));
    cenote_status status = cn_index_manifest_read(garbage->places.site, name, &scratch, &entries, &cause);
    CN_TRY(pass_over_damage(garbage, status, &cause, err));
    for (size_t i = 0; i < entries.count; i++) {
        cn_address address = cn_index_address(garbage->places.config, &entries.items[i]);
        CN_TRY(cn_garbage_add(garbage, CN_GARBAGE_INDEX, address, entries.items[i].size_bytes, err));
    }
    return CENOTE_OK;
}

static cenote_status add_statistics(cn_garbage *garbage, const char *name, cenote_error *err) {
    return name ? add_metadata(garbage, CN_GARBAGE_INDEX, "statistics", name, CN_ABSENT, err) : CENOTE_OK;
}

static cenote_status add_removed_files(cn_garbage *garbage, const cn_snapshot *snapshot, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_manifests delta;
    CN_TRY(read_list(garbage, snapshot->delta_list, &scratch, &delta, err));
    for (size_t i = 0; i < delta.count; i++)
        if (delta.items[i].deleted_count > 0) CN_TRY(add_entries(garbage, &delta.items[i], add_deleted_entry, err));
    return CENOTE_OK;
}

static bool is_inherited(const char *name, const char *successors) {
    return name && successors && strcmp(name, successors) == 0;
}

cenote_status cn_condemn_expired(cn_garbage *garbage, const cn_snapshot *snapshot, const cn_snapshot *successor,
                                 cenote_error *err) {
    if (successor) CN_TRY(add_removed_files(garbage, successor, err));
    if (!snapshot) return CENOTE_OK;
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++)
        CN_TRY(add_list(garbage, cn_snapshot_list(snapshot, list), list == CN_LIST_CHANGELOG, err));
    if (!successor || !is_inherited(snapshot->index_manifest, successor->index_manifest))
        CN_TRY(add_index(garbage, snapshot->index_manifest, err));
    if (successor && is_inherited(snapshot->statistics, successor->statistics)) return CENOTE_OK;
    return add_statistics(garbage, snapshot->statistics, err);
}

cenote_status cn_condemn_changelog(cn_garbage *garbage, const cn_snapshot *changelog, cenote_error *err) {
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++)
        CN_TRY(add_list(garbage, cn_snapshot_list(changelog, list), list != CN_LIST_BASE, err));
    return CENOTE_OK;
}

cenote_status cn_condemn_all(cn_garbage *garbage, const cn_snapshot *snapshot, cenote_error *err) {
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++)
        CN_TRY(add_list(garbage, cn_snapshot_list(snapshot, list), true, err));
    CN_TRY(add_index(garbage, snapshot->index_manifest, err));
    return add_statistics(garbage, snapshot->statistics, err);
}
