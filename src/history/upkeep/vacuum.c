/* vacuum.c: deletes the old files that no root needs.
 * I1. Files are listed before roots are read, so one that is committed meanwhile is seen to be needed.
 * I2. Only files in the places where Paimon puts them are considered. Outside the table's directory, other tables may
 *     keep theirs in the same places, so a file there goes only if a manifest of this table names it. */
#include "history/upkeep/sweep.h"

#include "history/upkeep/reach.h"
#include "history/upkeep/retention.h"

#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    cn_garbage garbage;
    int64_t age_ms, now_ms;
} vacuum;

static void vacuum_clear(vacuum *self) { cn_garbage_clear(&self->garbage); }

/* What follows the next "/" if the part before it starts with `prefix`; else NULL. */
static const char *enter(const char *path, const char *prefix) {
    const char *slash = path ? strchr(path, '/') : NULL;
    return slash && cn_starts_with(path, prefix) ? slash + 1 : NULL;
}

static bool is_file_in(const char *path, const char *directory) {
    const char *name = cn_path_under(path, directory);
    return name && !strchr(name, '/');
}

/* <key>=<value>/.../bucket-<n>/<name>. Blob packs are named from inside other files, so nothing shows their use. */
static bool is_data(const vacuum *self, const char *path) {
    const cn_type *keys = self->config->partition.type;
    for (size_t i = 0; path && i < keys->field_count; i++)
        path = path[strcspn(path, "=/")] == '=' ? enter(path, "") : NULL;
    const char *name = enter(path, "bucket-");
    if (!name || strchr(name, '/') || cn_ends_with(name, ".managed.blob")) return false;
    const char *number = path + strlen("bucket-");
    return cn_starts_with(number, "postpone/") || number + strspn(number, "0123456789") + 1 == name;
}

/* What an interrupted atomic write leaves among a branch's own files. */
static bool is_temporary(const char *path) {
    static const char *const directories[] = {"snapshot", "changelog", "schema", "tag", "consumer"};
    const char *branch = enter(cn_path_under(path, "branch"), "branch-"), *name = cn_base_name(path);
    for (size_t i = 0; i < CN_COUNT(directories); i++)
        if (is_file_in(branch ? branch : path, directories[i])) return name[0] == '.' && cn_ends_with(name, ".tmp");
    return false;
}

static bool is_metadata(const char *path) {
    return is_file_in(path, "manifest") || is_file_in(path, "index") || is_file_in(path, "statistics") ||
           is_temporary(path);
}

/* `data` is where in `directory` the partitions are: "" for right there, or NULL for nowhere. */
static cenote_status add_tree(vacuum *self, const char *directory, const char *data, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_listing listing;
    bool is_table = directory == self->site->root;
    CN_TRY(cn_store_list(self->site->store, directory, true, &scratch, &listing, err));
    for (const cn_entry *file = listing.items; file != listing.items + listing.count; file++) {
        const char *path, *inside = !data ? NULL : *data ? cn_path_under(file->name, data) : file->name;
        bool is_old =
            self->age_ms == 0 || (file->modified_ms > 0 && cn_has_age(file->modified_ms, self->age_ms, self->now_ms));
        if (!is_old || !((is_table && is_metadata(file->name)) || is_data(self, inside))) continue;
        CN_SET(path, cn_arena_printf(&self->garbage.arena, "%s/%s", directory, file->name), err);
        CN_TRY(cn_garbage_add_path(&self->garbage, path, (int64_t)file->size_bytes, !is_table, err));
    }
    return CENOTE_OK;
}

static cenote_status add_candidates(vacuum *self, cenote_error *err) {
    const char *root = self->site->root, *data_root;
    CN_TRY(cn_data_root(self->site, self->config, &self->garbage.arena, &data_root, err));
    const char *inside = strcmp(data_root, root) == 0 ? "" : cn_path_under(data_root, root);
    if (inside && strstr(inside, "..")) inside = NULL;
    CN_TRY(add_tree(self, root, inside, err));
    if (!inside) CN_TRY(add_tree(self, data_root, "", err));
    cn_names external = self->garbage.places.external_data;
    for (size_t i = 0; i < external.count; i++)
        if (strcmp(external.items[i], data_root) != 0) CN_TRY(add_tree(self, external.items[i], "", err));
    return CENOTE_OK;
}

/* Snapshot files that were lost can perhaps be brought back, but not once their data is gone too. */
static cenote_status check_complete(const cn_site *branch, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    int64_t hinted, hinted_again;
    cn_ids ids;
    CN_TRY(cn_hint_read(branch, CN_HINT_LATEST, &hinted, err));
    CN_TRY(cn_site_list_ids(branch, "snapshot", &scratch, &ids, err));
    if (hinted <= (ids.count > 0 ? ids.items[ids.count - 1] : 0)) return CENOTE_OK;
    CN_TRY(cn_hint_read(branch, CN_HINT_LATEST, &hinted_again, err));
    if (hinted_again != hinted) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT,
                   "nothing was deleted: %s/snapshot/LATEST names snapshot %" PRId64 ", which is missing; see verify",
                   branch->branch_root, hinted);
}

static cenote_status note_files(const cn_garbage *garbage, cn_sweep *sweep, cenote_error *err) {
    sweep->result.files = garbage->files.count;
    sweep->result.size_bytes = cn_garbage_size_bytes(garbage);
    for (size_t i = 0; i < garbage->files.count; i++) {
        const cn_garbage_file *file = &garbage->files.items[i];
        CN_TRY(CN_ROWS_ADD(&sweep->removed, err, {.bytes = cn_bytes_of(file->path)}, cn_value_int(file->size_bytes)));
    }
    return CENOTE_OK;
}

cenote_status cn_vacuum(const cn_table *table, const cenote_vacuum_options *request, cn_sweep *out, cenote_error *err) {
    const cn_site *site = &table->site;
    int64_t age_ms = request->older_than_ms ? CN_MAX(request->older_than_ms, 0) : DAY_MS;
    if (age_ms < DAY_MS && !request->allow_recent)
        return cn_fail(err, CENOTE_INVALID,
                       "files younger than a day may belong to a write in progress; deleting them needs allow_recent");
    CN_TRY(cn_sweep_start(table, "path STRING NOT NULL, size_bytes BIGINT NOT NULL", out, err));
    CN_AUTO(vacuum) self = {site, out->config, .age_ms = age_ms, .now_ms = cn_now_ms(site->context)};
    CN_TRY(cn_garbage_init(site, out->config, &self.garbage, err));
    cn_sites branches;
    CN_TRY(cn_sites_list(site, &out->arena, &branches, err));
    for (size_t i = 0; i < branches.count; i++) CN_TRY(check_complete(&branches.items[i], err));
    CN_TRY(add_candidates(&self, err));

    CN_AUTO(cn_reach) reach = cn_reach_of(&self.garbage, false, request->monitor);
    CN_TRY(cn_reach_conclude(&reach, err));
    CN_TRY(cn_garbage_settle(&self.garbage, err));
    if (!request->dry_run) CN_TRY(cn_garbage_delete(&self.garbage, true, request->monitor, err));
    return note_files(&self.garbage, out, err);
}
