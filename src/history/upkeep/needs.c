/* needs.c: what a root needs. A snapshot or a tag needs its lists and manifests, its live files with their extra files,
 * the files that its delta adds, its index and its statistics; a snapshot also its changelog. A long-lived changelog
 * needs what a stream would read of it. */
#include "history/upkeep/needs.h"

#include "base/pool.h"

/* One name of one manifest entry. */
typedef struct {
    cn_bytes identity_bytes; /* until it is numbered */
    size_t identity;
    size_t name;
    bool is_added;
} mention;

typedef struct cn_manifest_notes {
    cn_manifest manifest;
    CN_VEC(mention) mentions;
    bool is_missing;
    const cn_garbage *garbage;
    cn_arena scratch;
} manifest_notes;

typedef struct {
    const cn_snapshot *snapshot;
    cn_manifests lists[CN_LIST_KINDS];
    const char *missing; /* a file that it needs */
    cn_arena arena;
} loaded_root;

typedef struct {
    cn_needs *needs;
    const cn_site *site;
    const cn_root *roots;
    loaded_root *loaded;
    size_t count;
    size_t first_new_manifest;
} batch;

static void batch_clear(batch *self) {
    for (size_t i = 0; self->loaded && i < self->count; i++) cn_arena_clear(&self->loaded[i].arena);
    free(self->loaded);
}

void cn_needs_clear(cn_needs *needs) {
    for (size_t i = 0; i < needs->manifests.count; i++) {
        free(needs->manifests.items[i].mentions.items);
        cn_arena_clear(&needs->manifests.items[i].scratch);
    }
    free(needs->manifests.items);
    free(needs->deleted_in.items);
    cn_map_clear(&needs->manifest_names);
    cn_map_clear(&needs->identities);
    cn_map_clear(&needs->index_manifests);
    *needs = (cn_needs){0};
}

static void spare(cn_needs *needs, const char *name) {
    cn_garbage_spare(needs->garbage, cn_garbage_find(needs->garbage, name));
}

static cenote_status load_root(void *argument, size_t index, cenote_error *err) {
    const batch *self = argument;
    const cn_root *root = &self->roots[index];
    loaded_root *out = &self->loaded[index];
    CN_TRY(cn_root_read(self->site, root, &out->arena, &out->snapshot, err));
    for (cn_list_kind list = 0; out->snapshot && list < CN_LIST_KINDS; list++) {
        cn_need need = cn_root_need(root, out->snapshot, list);
        cn_list_file file = cn_snapshot_list(out->snapshot, list);
        if (need == CN_NEED_NONE) continue;
        cenote_status status = cn_manifest_list_read(self->site, file, &out->arena, &out->lists[list], err);
        if (status != CENOTE_NOT_FOUND)
            CN_TRY(cn_context(status, err, "%s", root->path));
        else if (need == CN_NEED_ALWAYS)
            out->missing = file.name;
    }
    return CENOTE_OK;
}

static cenote_status note_name(manifest_notes *notes, const cn_manifest_entry *entry, const char *path,
                               cenote_error *err) {
    ptrdiff_t name = cn_garbage_find(notes->garbage, path);
    if (name < 0) return CENOTE_OK;
    CN_AUTO(cn_buffer) identity = {0};
    CN_TRY(cn_manifest_entry_identity(entry, &identity, err));
    mention noted = {{NULL, identity.size}, .name = (size_t)name, .is_added = entry->kind == CN_ENTRY_ADD};
    CN_SET(noted.identity_bytes.data, cn_arena_copy(&notes->scratch, identity.data, identity.size), err);
    return CN_VEC_PUSH(&notes->mentions, noted, err);
}

static cenote_status note_entry(void *notes, cn_manifest_entry *entry, cenote_error *err) {
    const cn_data_file *file = &entry->file;
    CN_TRY(note_name(notes, entry, file->name, err));
    CN_TRY(note_name(notes, entry, file->external_path, err));
    for (size_t i = 0; i < file->extra_files.count; i++)
        CN_TRY(note_name(notes, entry, file->extra_files.items[i], err));
    return CENOTE_OK;
}

static cenote_status read_manifest(void *argument, size_t index, cenote_error *err) {
    const batch *self = argument;
    manifest_notes *notes = &self->needs->manifests.items[self->first_new_manifest + index];
    cenote_status status = cn_manifest_visit(self->site, &notes->manifest, note_entry, notes, err);
    notes->is_missing = status == CENOTE_NOT_FOUND;
    return notes->is_missing ? CENOTE_OK : status;
}

static cenote_status add_new_manifests(cn_needs *needs, cn_manifests manifests, cenote_error *err) {
    for (size_t i = 0; i < manifests.count; i++) {
        manifest_notes notes = {manifests.items[i], .garbage = needs->garbage};
        bool added;
        CN_TRY(cn_map_add(&needs->manifest_names, cn_bytes_of(notes.manifest.name), NULL, &added, err));
        if (added) CN_TRY(CN_VEC_PUSH(&needs->manifests, notes, err));
    }
    return CENOTE_OK;
}

static cenote_status number_identities(cn_needs *needs, manifest_notes *notes, cenote_error *err) {
    for (size_t i = 0; i < notes->mentions.count; i++) {
        mention *noted = &notes->mentions.items[i];
        bool added;
        CN_TRY(cn_map_add(&needs->identities, CN_MOVE(noted->identity_bytes), &noted->identity, &added, err));
        if (added) CN_TRY(CN_VEC_PUSH(&needs->deleted_in, 0, err));
        needs->garbage->states.items[noted->name].is_listed = true;
    }
    cn_arena_clear(&notes->scratch);
    return CENOTE_OK;
}

static cenote_status read_new_manifests(batch *self, cenote_error *err) {
    cn_needs *needs = self->needs;
    size_t first = self->first_new_manifest = needs->manifests.count;
    for (size_t i = 0; i < self->count; i++)
        for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++)
            CN_TRY(add_new_manifests(needs, self->loaded[i].lists[list], err));
    CN_TRY(cn_parallel_for(self->site->context, needs->manifests.count - first, read_manifest, self, err));
    for (size_t i = first; i < needs->manifests.count; i++)
        CN_TRY(number_identities(needs, &needs->manifests.items[i], err));
    return CENOTE_OK;
}

static manifest_notes *notes_of(const cn_needs *needs, const cn_manifest *manifest) {
    return &needs->manifests.items[cn_map_find(&needs->manifest_names, cn_bytes_of(manifest->name))];
}

/* Also forgets what has been spared, which keeps the work for each further root small. */
static void mark_deletes(cn_needs *needs, manifest_notes *notes) {
    size_t kept = 0;
    for (size_t i = 0; i < notes->mentions.count; i++) {
        mention noted = notes->mentions.items[i];
        if (needs->garbage->states.items[noted.name].is_spared) continue;
        if (!noted.is_added) needs->deleted_in.items[noted.identity] = needs->root_count;
        notes->mentions.items[kept++] = noted;
    }
    notes->mentions.count = kept;
}

static void spare_added(cn_needs *needs, const manifest_notes *notes, bool only_live) {
    for (size_t i = 0; i < notes->mentions.count; i++) {
        const mention *noted = &notes->mentions.items[i];
        if (noted->is_added && !(only_live && needs->deleted_in.items[noted->identity] == needs->root_count))
            cn_garbage_spare(needs->garbage, (ptrdiff_t)noted->name);
    }
}

static void spare_entries(cn_needs *needs, const cn_root *root, loaded_root *loaded) {
    needs->root_count++;
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++)
        for (size_t i = 0; i < loaded->lists[list].count; i++) {
            const cn_manifest *manifest = &loaded->lists[list].items[i];
            manifest_notes *notes = notes_of(needs, manifest);
            if (notes->is_missing && cn_root_need(root, loaded->snapshot, list) == CN_NEED_ALWAYS)
                loaded->missing = manifest->name;
            if (list != CN_LIST_CHANGELOG) mark_deletes(needs, notes);
        }
    bool is_state = root->kind != CN_ROOT_CHANGELOG, is_compaction = loaded->snapshot->commit_kind == CN_COMMIT_COMPACT;
    const bool is_read[CN_LIST_KINDS] = {is_state, is_state || !is_compaction, true};
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++)
        for (size_t i = 0; is_read[list] && i < loaded->lists[list].count; i++)
            spare_added(needs, notes_of(needs, &loaded->lists[list].items[i]), list == CN_LIST_BASE);
}

static void spare_manifests(cn_needs *needs, const cn_root *root, const loaded_root *loaded) {
    for (cn_list_kind list = 0; list < CN_LIST_KINDS; list++) {
        if (cn_root_need(root, loaded->snapshot, list) == CN_NEED_NONE) continue;
        spare(needs, cn_snapshot_list(loaded->snapshot, list).name);
        for (size_t i = 0; i < loaded->lists[list].count; i++) spare(needs, loaded->lists[list].items[i].name);
    }
}

static cenote_status spare_index(const batch *self, loaded_root *loaded, cenote_error *err) {
    cn_needs *needs = self->needs;
    const char *name = loaded->snapshot->index_manifest;
    spare(needs, loaded->snapshot->statistics);
    spare(needs, name);
    if (!name || cn_map_find(&needs->index_manifests, cn_bytes_of(name)) >= 0) return CENOTE_OK;
    if (!needs->reads_all && needs->garbage->unspared[CN_GARBAGE_INDEX] == 0) return CENOTE_OK;
    CN_AUTO(cn_arena) scratch = {0};
    cn_index_entries entries;
    cenote_status status = cn_index_manifest_read(self->site, name, &scratch, &entries, err);
    if (status == CENOTE_NOT_FOUND) loaded->missing = name;
    if (status != CENOTE_OK) return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
    for (size_t i = 0; i < entries.count; i++) {
        spare(needs, entries.items[i].name);
        spare(needs, entries.items[i].external_path);
    }
    return cn_map_add(&needs->index_manifests, cn_bytes_of(name), NULL, NULL, err);
}

/* A root's files go only after the root does. So if it is still there, the missing file is damage. */
static cenote_status explain_missing(const batch *self, const cn_root *root, loaded_root *loaded, cenote_error *err) {
    bool is_there;
    CN_TRY(cn_root_unchanged(self->site, root, loaded->snapshot->json, &is_there, err));
    if (is_there)
        return cn_fail(err, CENOTE_CORRUPT, "%s needs manifest/%s, which does not exist", root->path, loaded->missing);
    loaded->snapshot = NULL;
    return CENOTE_OK;
}

cenote_status cn_needs_spare(cn_needs *needs, const cn_root *roots, size_t count, cn_arena *arena,
                             const cn_snapshot **snapshots, cenote_error *err) {
    CN_AUTO(batch) self = {needs, needs->garbage->places.site, roots, .count = count};
    CN_SET(self.loaded, calloc(count + 1, sizeof *self.loaded), err);
    CN_TRY(cn_parallel_for(self.site->context, count, load_root, &self, err));
    bool reads_entries = needs->reads_all || needs->garbage->unspared[CN_GARBAGE_DATA] > 0;
    if (reads_entries) CN_TRY(read_new_manifests(&self, err));
    for (size_t i = 0; i < count; i++) {
        loaded_root *loaded = &self.loaded[i];
        if (loaded->snapshot) {
            spare_manifests(needs, &roots[i], loaded);
            if (reads_entries) spare_entries(needs, &roots[i], loaded);
            if (roots[i].kind != CN_ROOT_CHANGELOG) CN_TRY(spare_index(&self, loaded, err));
            if (loaded->missing) CN_TRY(explain_missing(&self, &roots[i], loaded, err));
        }
        snapshots[i] = loaded->snapshot;
        cn_arena_adopt(arena, &loaded->arena);
    }
    return CENOTE_OK;
}
