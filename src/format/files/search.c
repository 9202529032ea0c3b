/* search.c: walks directories a level at a time, so that a glob lists only those that can match. */
#include "format/files/search.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define WILDCARDS "*?["
#define MAX_DEPTH 64 /* ends a loop of symbolic links */

typedef struct {
    cenote_store *store;
    cn_arena *arena;
    cn_names pattern; /* a segment for each level; below them, everything matches */
    size_t named_size;
    cn_found_files *found;
} search;

static bool has_entry(cn_listing listing, const char *name) {
    for (size_t i = 0; i < listing.count; i++)
        if (listing.items[i].is_directory && strcmp(listing.items[i].name, name) == 0) return true;
    return false;
}

static cenote_status refuse_tables(const char *directory, cn_listing listing, cenote_error *err) {
    if (has_entry(listing, "schema") && (has_entry(listing, "snapshot") || has_entry(listing, "manifest")))
        return cn_fail(err, CENOTE_INVALID, "%s is a Paimon table, not a folder of files: use `cenote read`",
                       directory);
    if (has_entry(listing, "_delta_log") || has_entry(listing, ".hoodie") ||
        (has_entry(listing, "metadata") && has_entry(listing, "data")))
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "%s is a Delta, Hudi or Iceberg table, whose files may hold deleted rows: export it first",
                       directory);
    return CENOTE_OK;
}

/* A Hive folder may have a key such as "_day". */
static bool is_hidden(const char *name) { return name[0] == '.' || (name[0] == '_' && !strchr(name, '=')); }

/* `directory` is empty or ends in a slash. */
static cenote_status walk(const search *self, const char *directory, size_t level, size_t depth, cenote_error *err) {
    if (depth > MAX_DEPTH) return cn_fail(err, CENOTE_INVALID, "the folders of %s nest too deeply", directory);
    const char *segment = level < self->pattern.count ? self->pattern.items[level] : NULL, *path;
    bool any_depth = segment && strcmp(segment, "**") == 0, is_last = level + 1 >= self->pattern.count;
    if (any_depth) CN_TRY(walk(self, directory, level + 1, depth + 1, err));
    if (any_depth && is_last) return CENOTE_OK;
    CN_AUTO(cn_arena) scratch = {0};
    cn_listing listing;
    CN_TRY(cn_store_resolve(*directory ? directory : ".", &scratch, &path, err));
    CN_TRY(cn_store_list(self->store, path, false, &scratch, &listing, err));
    if (!segment || any_depth) CN_TRY(refuse_tables(path, listing, err));
    for (size_t i = 0; i < listing.count; i++) {
        const cn_entry *entry = &listing.items[i];
        if (is_hidden(entry->name) && !(segment && segment[0] == entry->name[0])) continue;
        if (segment && fnmatch(segment, entry->name, 0) != 0) continue;
        CN_SET(path, cn_arena_printf(self->arena, "%s%s%s", directory, entry->name, entry->is_directory ? "/" : ""),
               err);
        if (entry->is_directory)
            CN_TRY(walk(self, path, any_depth ? level : level + 1, depth + 1, err));
        else if (is_last && entry->size_bytes)
            CN_TRY(CN_VEC_PUSH(self->found, ((cn_found_file){path, self->named_size}), err));
    }
    return CENOTE_OK;
}

typedef enum { IS_MISSING, IS_FILE, IS_DIRECTORY } location_kind;

static cenote_status kind_of(cenote_store *store, const char *location, location_kind *out, cenote_error *err) {
    *out = IS_FILE;
    if (strcmp(location, "-") == 0) return CENOTE_OK;
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_TRY(cn_store_resolve(location, &arena, &path, err));
    bool is_file, is_directory = false;
    struct stat status;
    if (path[0] == '/') {
        is_file = stat(path, &status) == 0; /* a pipe counts */
        is_directory = is_file && S_ISDIR(status.st_mode);
    } else {
        CN_TRY(cn_store_exists(store, path, &is_file, err));
        if (!is_file) CN_TRY(cn_store_directory_exists(store, path, &is_directory, err));
    }
    *out = is_directory ? IS_DIRECTORY : is_file ? IS_FILE : IS_MISSING;
    return CENOTE_OK;
}

cenote_status cn_files_search(cenote_store *store, const char *location, cn_arena *arena, cn_found_files *out,
                              cenote_error *err) {
    location_kind kind;
    CN_TRY(kind_of(store, location, &kind, err));
    /* What a message may show of a URI has no credentials. */
    if (strstr(location, "://")) CN_TRY(cn_store_resolve(location, arena, &location, err));
    size_t size = strlen(location), fixed_size = kind == IS_MISSING ? strcspn(location, WILDCARDS) : size;
    if (kind != IS_DIRECTORY && fixed_size == size) {
        CN_SET(location, cn_arena_text(arena, location), err);
        return CN_VEC_PUSH(out, ((cn_found_file){location, size}), err);
    }
    search self = {.store = store, .arena = arena, .found = out};
    if (kind == IS_MISSING) {
        while (fixed_size > 0 && location[fixed_size - 1] != '/') fixed_size--;
        CN_TRY(cn_names_split(location + fixed_size, '/', arena, &self.pattern, err));
        if (location[size - 1] == '/' && !*self.pattern.items[self.pattern.count - 1]) self.pattern.count--;
    }
    const char *slash = fixed_size > 0 && location[fixed_size - 1] != '/' ? "/" : "", *directory;
    CN_SET(directory, cn_arena_printf(arena, "%.*s%s", (int)fixed_size, location, slash), err);
    self.named_size = strlen(directory);
    size_t before = out->count;
    CN_TRY(walk(&self, directory, 0, 0, err));
    if (out->count > before) return CENOTE_OK;
    return cn_fail(err, CENOTE_NOT_FOUND, kind == IS_MISSING ? "no file matches %s" : "%s holds no files", location);
}
