/* archive.c: reads metadata files in parallel, and tells the intact from the damaged. */
#include "history/archive.h"

#include "base/pool.h"
#include "meta/manifest.h"

typedef struct {
    cenote_store *store;
    cn_archived *files;
    cn_buffer *contents;
    size_t count;
} reading;

static void reading_clear(reading *self) {
    for (size_t i = 0; self->contents && i < self->count; i++) cn_buffer_clear(&self->contents[i]);
}

static cenote_status read_file(void *argument, size_t index, cenote_error *err) {
    const reading *self = argument;
    cenote_status status = cn_store_read_all(self->store, self->files[index].path, &self->contents[index], err);
    if (status != CENOTE_NOT_FOUND) return status;
    self->files[index].path = NULL;
    return CENOTE_OK;
}

/* A file of a newer version is not damage, and must not be taken for it. */
static cenote_status parse_file(cn_archived *file, bool is_schema, cn_arena *arena, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_schema schema;
    cenote_status status = is_schema ? cn_schema_parse(file->bytes, &scratch, &schema, err)
                                     : cn_snapshot_parse(file->bytes, arena, &file->snapshot, err);
    if (status == CENOTE_UNSUPPORTED || status == CENOTE_NO_MEMORY) return cn_context(status, err, "%s", file->path);
    file->intact = status == CENOTE_OK && (file->name || file->id == (is_schema ? schema.id : file->snapshot.id));
    return CENOTE_OK;
}

static cenote_status read_files(const cn_site *site, bool are_schemas, cn_arena *arena, cn_archive *archive,
                                cenote_error *err) {
    CN_AUTO(reading) self = {site->store, archive->items, NULL, archive->count};
    CN_NEW(self.contents, arena, self.count, err);
    CN_TRY(cn_parallel_for(site->context, self.count, read_file, &self, err));
    archive->count = 0;
    for (size_t i = 0; i < self.count; i++) {
        if (!self.files[i].path) continue;
        cn_archived *file = &archive->items[archive->count++];
        *file = self.files[i];
        file->bytes.size = self.contents[i].size;
        CN_SET(file->bytes.data, cn_arena_copy(arena, self.contents[i].data, file->bytes.size), err);
        CN_TRY(parse_file(file, are_schemas, arena, err));
    }
    return CENOTE_OK;
}

static cenote_status name_files(const cn_site *site, const char *kind, cn_ids ids, int64_t first_id, cn_arena *arena,
                                cn_archive *out, cenote_error *err) {
    *out = (cn_archive){0};
    CN_NEW(out->items, arena, ids.count, err);
    for (size_t i = 0; i < ids.count; i++) {
        if (ids.items[i] < first_id) continue;
        cn_archived *file = &out->items[out->count++];
        file->id = ids.items[i];
        CN_SET(file->path, cn_site_id_path(site, kind, file->id, arena), err);
    }
    return CENOTE_OK;
}

cenote_status cn_archive_snapshots(const cn_site *site, cn_ids ids, int64_t first_id, cn_arena *arena, cn_archive *out,
                                   cenote_error *err) {
    CN_TRY(name_files(site, "snapshot", ids, first_id, arena, out, err));
    return read_files(site, false, arena, out, err);
}

cenote_status cn_archive_schemas(const cn_site *site, cn_arena *arena, cn_archive *out, cenote_error *err) {
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, "schema", arena, &ids, err));
    CN_TRY(name_files(site, "schema", ids, 0, arena, out, err));
    return read_files(site, true, arena, out, err);
}

cenote_status cn_archive_tags(const cn_site *site, cn_arena *arena, cn_archive *out, cenote_error *err) {
    cn_names names;
    CN_TRY(cn_site_list_names(site, "tag", arena, &names, err));
    CN_NEW(out->items, arena, names.count, err);
    out->count = names.count;
    for (size_t i = 0; i < names.count; i++) {
        out->items[i].name = names.items[i];
        CN_SET(out->items[i].path, cn_site_name_path(site, "tag", names.items[i], arena), err);
    }
    return read_files(site, false, arena, out, err);
}

static int compare_id(const void *id, const void *file) {
    return CN_COMPARE(*(const int64_t *)id, ((const cn_archived *)file)->id);
}

const cn_archived *cn_archive_find_id(cn_archive archive, int64_t id) {
    return archive.count ? bsearch(&id, archive.items, archive.count, sizeof *archive.items, compare_id) : NULL;
}

const cn_archived *cn_archive_find_name(cn_archive tags, const char *name) {
    for (size_t i = 0; i < tags.count; i++)
        if (strcmp(tags.items[i].name, name) == 0) return &tags.items[i];
    return NULL;
}

const cn_archived *cn_archive_find_commit(cn_archive tags, const cn_snapshot *snapshot) {
    for (size_t i = 0; i < tags.count; i++)
        if (tags.items[i].intact && cn_snapshot_same(&tags.items[i].snapshot, snapshot)) return &tags.items[i];
    return NULL;
}

cenote_status cn_archive_collect(cn_archive archive, int64_t after_id, cn_arena *arena, cn_snapshots *list,
                                 cenote_error *err) {
    cn_snapshots all = {.count = list->count};
    CN_NEW(all.items, arena, list->count + archive.count, err);
    for (size_t i = 0; i < list->count; i++) all.items[i] = list->items[i];
    for (const cn_archived *file = archive.items; file < archive.items + archive.count; file++)
        if (file->intact && file->snapshot.id > after_id) all.items[all.count++] = file->snapshot;
    *list = all;
    return CENOTE_OK;
}

typedef struct {
    const cn_site *site;
    cn_manifests manifests;
} manifest_search;

static cenote_status check_manifest(void *argument, size_t index, cenote_error *err) {
    const manifest_search *search = argument;
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    cn_entry entry;
    CN_SET(path, cn_manifest_path(search->site, search->manifests.items[index].name, &scratch), err);
    return cn_store_stat(search->site->store, path, &entry, err);
}

cenote_status cn_snapshot_check_manifests(const cn_site *site, const cn_snapshot *snapshot, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    manifest_search search = {.site = site};
    cenote_status status = cn_snapshot_manifests(site, snapshot, &scratch, &search.manifests, err);
    if (status == CENOTE_OK)
        status = cn_parallel_for(site->context, search.manifests.count, check_manifest, &search, err);
    if (status == CENOTE_NOT_FOUND) status = CENOTE_CORRUPT;
    if (err && status != CENOTE_OK) err->code = status;
    return cn_context(status, err, "snapshot %" PRId64 " of branch %s", snapshot->id, site->branch);
}
