/* garbage.c: the set of condemned files, and their deletion. */
#include "history/upkeep/garbage.h"

#include "base/monitor.h"

#include <strings.h>

/* What one request to an object store can delete. */
#define DELETE_BATCH 1000

static cenote_status refuse_unless(const cn_table_config *config, const char *key, const char *first,
                                   const char *second, cenote_error *err) {
    const char *value = cn_options_text(&config->schema->options, key, first);
    if (!*value || strcasecmp(value, first) == 0 || strcasecmp(value, second) == 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "cleaning up a table with %s=%s is not supported", key, value);
}

cenote_status cn_garbage_init(const cn_site *site, const cn_table_config *config, cn_garbage *out, cenote_error *err) {
    CN_TRY(refuse_unless(config, "type", "table", "materialized-table", err));
    CN_TRY(refuse_unless(config, "metadata.iceberg.storage", "disabled", "", err));
    *out = (cn_garbage){0};
    return cn_places_init(site, config, &out->places, err);
}

void cn_garbage_clear(cn_garbage *garbage) {
    cn_places_clear(&garbage->places);
    cn_map_clear(&garbage->names);
    free(garbage->states.items);
    free(garbage->files.items);
    cn_arena_clear(&garbage->arena);
    *garbage = (cn_garbage){0};
}

static cenote_status add_name(cn_garbage *self, cn_garbage_kind kind, const char *path, size_t *name, bool *added,
                              cenote_error *err) {
    CN_TRY(CN_VEC_RESERVE(&self->states, self->states.count + 1, err));
    CN_TRY(cn_map_add(&self->names, cn_bytes_of(cn_base_name(path)), name, added, err));
    if (!*added) return CENOTE_OK;
    self->unspared[kind]++;
    return CN_VEC_PUSH(&self->states, (cn_garbage_name){.kind = kind}, err);
}

cenote_status cn_garbage_add(cn_garbage *garbage, cn_garbage_kind kind, cn_address address, int64_t size_bytes,
                             cenote_error *err) {
    cn_garbage_file file = {address, .size_bytes = size_bytes};
    cn_arena *arena = &garbage->arena;
    bool added;
    CN_TRY(add_name(garbage, kind, address.name, &file.name, &added, err));
    if (!added) return CENOTE_OK;
    CN_SET(file.address.name, cn_arena_text(arena, address.name), err);
    if (address.external_path) CN_SET(file.address.external_path, cn_arena_text(arena, address.external_path), err);
    if (address.partition.data)
        CN_SET(file.address.partition.data, cn_arena_copy(arena, address.partition.data, address.partition.size), err);
    return CN_VEC_PUSH(&garbage->files, file, err);
}

cenote_status cn_garbage_add_path(cn_garbage *garbage, const char *path, int64_t size_bytes, bool only_if_listed,
                                  cenote_error *err) {
    cn_garbage_file file = {.path = path, .size_bytes = size_bytes, .only_if_listed = only_if_listed};
    bool added;
    CN_TRY(add_name(garbage, CN_GARBAGE_DATA, path, &file.name, &added, err));
    return CN_VEC_PUSH(&garbage->files, file, err);
}

ptrdiff_t cn_garbage_find(const cn_garbage *garbage, const char *path) {
    ptrdiff_t name = path ? cn_map_find(&garbage->names, cn_bytes_of(cn_base_name(path))) : -1;
    return name >= 0 && !garbage->states.items[name].is_spared ? name : -1;
}

void cn_garbage_spare(cn_garbage *garbage, ptrdiff_t name) {
    if (name < 0 || garbage->states.items[name].is_spared) return;
    garbage->states.items[name].is_spared = true;
    garbage->unspared[garbage->states.items[name].kind]--;
}

bool cn_garbage_is_empty(const cn_garbage *garbage) {
    for (size_t kind = 0; kind < CN_GARBAGE_KINDS; kind++)
        if (garbage->unspared[kind] > 0) return false;
    return true;
}

/* An address that makes no sense costs only that file. */
static cenote_status locate(cn_garbage *self, cn_garbage_file *file, cenote_error *err) {
    cenote_error cause;
    cenote_status status = cn_places_find(&self->places, &file->address, true, &self->arena, &file->path, &cause);
    if (status == CENOTE_CORRUPT || status == CENOTE_INVALID || status == CENOTE_UNSUPPORTED)
        file->path = NULL;
    else if (status != CENOTE_OK)
        return cn_error_forward(&cause, err);
    if (!file->path)
        cn_log(self->places.site->context, CENOTE_LOG_WARNING,
               "%s is not deleted: it is outside the table and its external paths",
               file->address.external_path ? file->address.external_path : file->address.name);
    return CENOTE_OK;
}

cenote_status cn_garbage_settle(cn_garbage *garbage, cenote_error *err) {
    size_t kept = 0;
    for (size_t i = 0; i < garbage->files.count; i++) {
        cn_garbage_file file = garbage->files.items[i];
        const cn_garbage_name *state = &garbage->states.items[file.name];
        if (state->is_spared || (file.only_if_listed && !state->is_listed)) continue;
        if (!file.path) CN_TRY(locate(garbage, &file, err));
        if (file.path) garbage->files.items[kept++] = file;
    }
    garbage->files.count = kept;
    return CENOTE_OK;
}

/* Of buckets and partitions only, and each after those inside it. */
static cenote_status prune_directories(cn_garbage *self, cenote_error *err) {
    const cn_site *site = self->places.site;
    CN_AUTO(cn_map) directories = {0};
    for (size_t i = 0; i < self->files.count; i++) {
        const char *path = self->files.items[i].path, *inside = cn_path_under(path, site->root);
        if (!inside || cn_starts_with(inside, "branch/") || !strstr(inside, "bucket-")) continue;
        for (const char *slash = strchr(inside, '/'); slash; slash = strchr(slash + 1, '/')) {
            cn_bytes directory = {(const uint8_t *)path, (size_t)(slash - path)};
            CN_TRY(cn_map_add(&directories, directory, NULL, NULL, err));
        }
    }
    for (size_t i = directories.keys.count; i > 0; i--)
        cn_store_prune_directory(site->store, (const char *)directories.keys.items[i - 1].data);
    return CENOTE_OK;
}

cenote_status cn_garbage_delete(cn_garbage *garbage, bool prune, cenote_monitor *monitor, cenote_error *err) {
    size_t count = garbage->files.count;
    const char **paths;
    CN_NEW(paths, &garbage->arena, count, err);
    for (size_t i = 0; i < count; i++) paths[i] = garbage->files.items[i].path;
    for (size_t done = 0; done < count; done += DELETE_BATCH) {
        CN_TRY(cn_monitor_report(monitor, (cenote_progress){.step = "deleting", .done = done, .total = count}, err));
        CN_TRY(cn_store_delete(garbage->places.site->store, paths + done, CN_MIN(count - done, DELETE_BATCH), err));
    }
    return prune ? prune_directories(garbage, err) : CENOTE_OK;
}

uint64_t cn_garbage_size_bytes(const cn_garbage *garbage) {
    uint64_t total = 0;
    for (size_t i = 0; i < garbage->files.count; i++) total += (uint64_t)CN_MAX(garbage->files.items[i].size_bytes, 0);
    return total;
}
