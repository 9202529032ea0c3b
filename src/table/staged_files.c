/* staged_files.c: deletes the files of commit messages. A compaction's output may be a live file at a new level, so
 * every name that is also among its inputs is spared. */
#include "table/staged_files.h"

#include "base/map.h"
#include "meta/file_index/file_index.h"
#include "meta/manifest.h"

typedef struct {
    const cn_table *table;
    CN_VEC(const char *) paths;
    cn_map names, directories;
    cn_staged_fate fate;
    cn_arena arena;
} staged_files;

static void staged_files_clear(staged_files *self) {
    free(self->paths.items);
    cn_map_clear(&self->names);
    cn_map_clear(&self->directories);
    cn_arena_clear(&self->arena);
}

static cenote_status add_path(staged_files *self, const char *name, const char *path, cenote_error *err) {
    bool added;
    CN_TRY(cn_map_add(&self->names, cn_bytes_of(name), NULL, &added, err));
    if (!added) return CENOTE_OK;
    cn_bytes directory = {(const uint8_t *)path, (size_t)(strrchr(path, '/') - path)};
    CN_TRY(cn_map_add(&self->directories, directory, NULL, NULL, err));
    return CN_VEC_PUSH(&self->paths, path, err);
}

static cenote_status add_data_file(staged_files *self, const cn_data_file *file, const char *path, cenote_error *err) {
    CN_TRY(add_path(self, file->name, path, err));
    if (!cn_file_index_sidecar(file)) return CENOTE_OK;
    CN_SET(path, cn_arena_printf(&self->arena, "%s" CN_FILE_INDEX_SUFFIX, path), err);
    return add_path(self, cn_file_index_sidecar(file), path, err);
}

static cenote_status add_message(staged_files *self, const cn_message *message, cenote_error *err) {
    const cn_table *table = self->table;
    const char *directory, *path;
    CN_TRY(cn_bucket_path(&table->site, &table->config, message->partition, message->bucket, CN_SPELLING_JAVA,
                          &self->arena, &directory, err));
    CN_TRY(cn_map_add(&self->directories, cn_bytes_of(directory), NULL, NULL, err));
    CN_AUTO(cn_map) inputs = {0};
    for (size_t i = 0; i < message->compact_before.count; i++)
        CN_TRY(cn_map_add(&inputs, cn_bytes_of(message->compact_before.items[i].name), NULL, NULL, err));
    const cn_data_files lists[] = {message->new_files, message->changelog_files, message->compact_changelog,
                                   message->compact_after};
    for (size_t list = 0; list < CN_COUNT(lists); list++)
        for (size_t i = 0; i < lists[list].count; i++) {
            const cn_data_file *file = &lists[list].items[i];
            if (list + 1 == CN_COUNT(lists) && cn_map_find(&inputs, cn_bytes_of(file->name)) >= 0) continue;
            CN_TRY(cn_data_file_path(directory, file, &self->arena, &path, err));
            CN_TRY(add_data_file(self, file, path, err));
        }
    const cn_index_entries indexes[] = {message->new_indexes, message->vectors.added, message->compact_vectors.added};
    for (size_t list = 0; list < CN_COUNT(indexes); list++)
        for (size_t i = 0; i < indexes[list].count; i++) {
            const cn_index_entry *index = &indexes[list].items[i];
            CN_TRY(cn_index_file_path(&table->site, &table->config, index, &self->arena, &path, err));
            CN_TRY(add_path(self, index->name, path, err));
        }
    return CENOTE_OK;
}

static cenote_status list_staged(staged_files *self, cn_messages messages, cenote_error *err) {
    for (size_t i = 0; i < messages.count; i++) CN_TRY(add_message(self, &messages.items[i], err));
    return CENOTE_OK;
}

static cenote_status delete_staged(staged_files *self, cenote_error *err) {
    const cn_site *site = &self->table->site;
    if (self->paths.count) CN_TRY(cn_store_delete(site->store, self->paths.items, self->paths.count, err));
    for (size_t i = 0; i < self->directories.keys.count; i++) {
        char *directory;
        CN_SET(directory, cn_arena_text(&self->arena, (const char *)self->directories.keys.items[i].data), err);
        while (cn_starts_with(directory, site->root) && strlen(directory) > strlen(site->root)) {
            cn_store_prune_directory(site->store, directory);
            *strrchr(directory, '/') = 0;
        }
    }
    return CENOTE_OK;
}

static cenote_status delete_unkept(const cn_table *table, cn_messages messages, const cn_messages *kept,
                                   size_t kept_count, cenote_error *err) {
    CN_AUTO(staged_files) staged = {.table = table};
    for (size_t i = 0; i < kept_count; i++) CN_TRY(list_staged(&staged, kept[i], err));
    staged.paths.count = 0;
    cn_map_clear(&staged.directories);
    CN_TRY(list_staged(&staged, messages, err));
    return kept_count && !staged.paths.count ? CENOTE_OK : delete_staged(&staged, err);
}

void cn_staged_discard(const cn_table *table, cn_messages messages, const cn_messages *kept, size_t kept_count) {
    cenote_error error;
    if (delete_unkept(table, messages, kept, kept_count, &error) != CENOTE_OK)
        cn_log(table->site.context, CENOTE_LOG_WARNING, "uncommitted files are left behind: %s", error.message);
}

static cenote_status note_if_staged(void *state, cn_manifest_entry *entry, cenote_error *err) {
    (void)err;
    staged_files *self = state;
    if (cn_map_find(&self->names, cn_bytes_of(entry->file.name)) >= 0) self->fate = CN_STAGED_COMMITTED;
    return CENOTE_OK;
}

static cenote_status search_delta(staged_files *self, int64_t snapshot_id, cenote_error *err) {
    const cn_site *site = &self->table->site;
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *snapshot;
    cn_manifests manifests;
    CN_TRY(cn_snapshot_load(site, snapshot_id, &scratch, &snapshot, err));
    CN_TRY(cn_manifest_list_read(site, snapshot->delta_list, &scratch, &manifests, err));
    for (size_t i = 0; i < manifests.count; i++)
        CN_TRY(cn_manifest_visit(site, &manifests.items[i], note_if_staged, self, err));
    return CENOTE_OK;
}

/* The live files cannot tell: a compaction may have replaced the staged ones since, and old snapshots still read them.
 */
static cenote_status find_fate(staged_files *self, cn_messages messages, cenote_error *err) {
    cn_ledger *ledger = self->table->ledger;
    const cn_snapshot *latest;
    CN_TRY(list_staged(self, messages, err));
    CN_TRY(ledger->latest(ledger, NULL, &self->arena, &latest, err));
    int64_t id = latest ? latest->id : 0, base_id = id;
    for (size_t i = 0; i < messages.count; i++)
        base_id = CN_MIN(base_id, CN_MAX(messages.items[i].base_snapshot_id, 0));
    for (; id > base_id && self->fate == CN_STAGED_UNCOMMITTED; id--) {
        cenote_status status = search_delta(self, id, err);
        if (status != CENOTE_NOT_FOUND) CN_TRY(status);
        if (status == CENOTE_NOT_FOUND) self->fate = CN_STAGED_UNKNOWN;
    }
    return CENOTE_OK;
}

cenote_status cn_staged_fate_of(const cn_table *table, cn_messages messages, cn_staged_fate *out, cenote_error *err) {
    CN_AUTO(staged_files) staged = {.table = table};
    CN_TRY(find_fate(&staged, messages, err));
    *out = staged.fate;
    return CENOTE_OK;
}

cenote_status cn_table_abort(const cn_table *table, cn_messages messages, cenote_error *err) {
    CN_AUTO(staged_files) staged = {.table = table};
    CN_TRY(find_fate(&staged, messages, err));
    if (staged.fate == CN_STAGED_UNCOMMITTED) return delete_staged(&staged, err);
    return cn_fail(err, CENOTE_INVALID, "cannot abort: %s",
                   staged.fate == CN_STAGED_COMMITTED
                       ? "the files were committed"
                       : "snapshots that may have committed the files have expired; a vacuum removes them if none did");
}
