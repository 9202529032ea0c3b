/* places.c: turns what manifests say into paths, and refuses those that lead elsewhere. */
#include "history/upkeep/places.h"

cenote_status cn_places_init(const cn_site *site, const cn_table_config *config, cn_places *out, cenote_error *err) {
    CN_AUTO(cn_places) self = {.site = site, .config = config};
    const char *data = cn_options_text(&config->options, "data-file.external-paths", NULL);
    const char *index = cn_options_text(&config->options, "global-index.external-path", "");
    cn_names given;
    CN_TRY(cn_names_split(data, ',', &self.arena, &given, err));
    CN_NEW(self.external_data.items, &self.arena, given.count, err);
    for (size_t i = 0; i < given.count; i++)
        if (*given.items[i])
            CN_TRY(cn_store_resolve(given.items[i], &self.arena, &self.external_data.items[self.external_data.count++],
                                    err));
    if (*index) CN_TRY(cn_store_resolve(index, &self.arena, &self.external_index, err));
    *out = CN_MOVE(self);
    return CENOTE_OK;
}

void cn_places_clear(cn_places *places) {
    cn_map_clear(&places->directories);
    free(places->present.items);
    cn_arena_clear(&places->arena);
    *places = (cn_places){0};
}

cn_address cn_data_address(const cn_manifest_entry *entry, const char *name) {
    return (cn_address){name, NULL, entry->file.external_path, entry->partition, entry->bucket};
}

cn_address cn_index_address(const cn_table_config *config, const cn_index_entry *entry) {
    bool in_bucket = config->index_in_data_directory && !entry->global;
    return (cn_address){entry->name, in_bucket ? NULL : "index", entry->external_path, entry->partition, entry->bucket};
}

const char *cn_path_under(const char *path, const char *directory) {
    size_t size = strlen(directory);
    return strncmp(path, directory, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

static bool is_plain_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (*at == '/' || (uint8_t)*at < 0x20) return false;
    return *name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static bool climbs(const char *path) { return strstr(path, "/../") != NULL; }

/* Writers put data under <external path>/<partition>/bucket-N/, and global indexes right in theirs. */
static bool is_configured(const cn_places *self, const char *path) {
    if (climbs(path)) return false;
    for (size_t i = 0; i < self->external_data.count; i++) {
        const char *rest = cn_path_under(path, self->external_data.items[i]);
        const char *bucket = rest ? strstr(rest - 1, "/bucket-") : NULL;
        if (bucket && strchr(bucket + 1, '/')) return true;
    }
    const char *rest = self->external_index ? cn_path_under(path, self->external_index) : NULL;
    return rest && is_plain_name(rest);
}

static cenote_status find_external(const cn_places *self, const cn_address *address, bool confined, cn_arena *arena,
                                   const char **out, cenote_error *err) {
    const char *path;
    CN_TRY(cn_store_resolve(address->external_path, arena, &path, err));
    CN_SET(path, cn_arena_printf(arena, "%.*s%s", (int)(cn_base_name(path) - path), path, address->name), err);
    *out = !confined || is_configured(self, path) ? path : NULL;
    return CENOTE_OK;
}

static cenote_status directory_exists(cn_places *self, const char *directory, bool *out, cenote_error *err) {
    ptrdiff_t known = cn_map_find(&self->directories, cn_bytes_of(directory));
    if (known >= 0) {
        *out = self->present.items[known];
        return CENOTE_OK;
    }
    CN_TRY(cn_store_directory_exists(self->site->store, directory, out, err));
    CN_TRY(CN_VEC_RESERVE(&self->present, self->present.count + 1, err));
    CN_TRY(cn_map_add(&self->directories, cn_bytes_of(directory), NULL, NULL, err));
    return CN_VEC_PUSH(&self->present, *out, err);
}

/* Java's spelling needs no request. Python's is not escaped, so a partition value could lead anywhere. */
static cenote_status find_in_bucket(cn_places *self, const cn_address *address, cn_arena *arena, const char **out,
                                    cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *usual;
    CN_TRY(cn_bucket_path(self->site, self->config, address->partition, address->bucket, CN_SPELLING_JAVA, &scratch,
                          &usual, err));
    for (int spelling = CN_SPELLING_JAVA + 1; self->config->partition.count && spelling < CN_SPELLING_COUNT;
         spelling++) {
        const char *directory;
        bool exists;
        CN_TRY(cn_bucket_path(self->site, self->config, address->partition, address->bucket, (cn_spelling)spelling,
                              &scratch, &directory, err));
        if (strcmp(directory, usual) == 0 || climbs(directory)) continue;
        CN_TRY(directory_exists(self, directory, &exists, err));
        if (!exists) continue;
        CN_SET(*out, cn_arena_printf(arena, "%s/%s", directory, address->name), err);
        CN_TRY(cn_store_exists(self->site->store, *out, &exists, err));
        if (exists) return CENOTE_OK;
    }
    CN_SET(*out, cn_arena_printf(arena, "%s/%s", usual, address->name), err);
    return CENOTE_OK;
}

cenote_status cn_places_find(cn_places *places, const cn_address *address, bool confined, cn_arena *arena,
                             const char **out, cenote_error *err) {
    *out = NULL;
    if (confined && !is_plain_name(address->name)) return CENOTE_OK;
    if (address->external_path) return find_external(places, address, confined, arena, out, err);
    if (!address->directory) return find_in_bucket(places, address, arena, out, err);
    CN_SET(*out, cn_arena_printf(arena, "%s/%s/%s", places->site->root, address->directory, address->name), err);
    return CENOTE_OK;
}
