/* listing.c: walks folders in key order. A folder sorts as its name and a "/", which is how its keys start. */
#include "server/gateway/disk/listing.h"

#include <stdio.h>

enum { BATCH_NAMES = 2048 };

typedef struct {
    const cn_page_query *query;
    cn_page_end *end;
    bool last_is_group; /* keys that start with end->last are covered by it */
    cn_record record;
    char key[CN_MAX_KEY_BYTES + CN_MAX_SEGMENT_BYTES + 2];
} walk;

/* The first names of a folder that come after `floor`. */
typedef struct {
    walk *walk;
    size_t folder_size; /* of the folder's key */
    const char *floor;
    bool has_more; /* later names were dropped; the last of the first BATCH_NAMES is then the ceiling */
    CN_VEC(char *) names;
} batch;

static void keep_first(batch *self, size_t count) {
    while (self->names.count > count) free(self->names.items[--self->names.count]);
}

static void batch_clear(batch *self) {
    keep_first(self, 0);
    free(self->names.items);
}

static int compare_names(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void sort_and_trim(batch *self) {
    if (self->names.count) qsort(self->names.items, self->names.count, sizeof(char *), compare_names);
    self->has_more |= self->names.count > BATCH_NAMES;
    keep_first(self, BATCH_NAMES);
}

/* Whether the current key, or one below it, may still belong on the page. */
static bool is_wanted(const walk *self) {
    const char *key = self->key, *last = self->end->last;
    if (!cn_starts_with(key, self->query->prefix) || (self->last_is_group && cn_starts_with(key, last))) return false;
    return strcmp(key, last) > 0 || (cn_key_is_marker(key) && cn_starts_with(last, key));
}

static cenote_status offer_name(void *argument, int folder, const char *name, int type, cenote_error *err) {
    (void)folder;
    batch *self = argument;
    if (type != DT_REG && type != DT_DIR) return CENOTE_OK;
    char *tail = self->walk->key + self->folder_size;
    (void)snprintf(tail, sizeof self->walk->key - self->folder_size, "%s%s", name, type == DT_DIR ? "/" : "");
    if (strcmp(tail, self->floor) <= 0 || (self->has_more && strcmp(tail, self->names.items[BATCH_NAMES - 1]) > 0) ||
        !is_wanted(self->walk) || cn_key_check(self->walk->key, NULL) != CENOTE_OK)
        return CENOTE_OK;
    CN_TRY(CN_VEC_RESERVE(&self->names, self->names.count + 1, err));
    CN_SET(self->names.items[self->names.count], strdup(tail), err);
    if (++self->names.count == 2 * BATCH_NAMES) sort_and_trim(self);
    return CENOTE_OK;
}

size_t cn_page_group_size(const cn_page_query *query, const char *key) {
    if (!query->delimiter[0] || !cn_starts_with(key, query->prefix)) return 0;
    const char *found = strstr(key + strlen(query->prefix), query->delimiter);
    return found ? (size_t)(found - key) + strlen(query->delimiter) : 0;
}

static void emit(walk *self, size_t size, const cn_record *record) {
    cn_page_end *end = self->end;
    end->is_truncated = end->count == self->query->max_keys;
    if (end->is_truncated) return;
    end->count++;
    memcpy(end->last, self->key, size);
    end->last[size] = '\0';
    self->last_is_group = !record;
    self->query->visit(self->query->argument, end->last, record);
}

static cenote_status walk_folder(walk *self, int folder, cenote_error *err);

/* Lists the current key, whose file or folder is `name`, and what lies below it. */
static cenote_status walk_entry(walk *self, int parent, const char *name, cenote_error *err) {
    bool is_folder = cn_key_is_marker(self->key), is_ahead = strcmp(self->key, self->end->last) > 0;
    size_t group = cn_page_group_size(self->query, self->key);
    if (is_ahead && group) {
        emit(self, group, NULL);
        return CENOTE_OK;
    }
    CN_AUTO(cn_descriptor) entry = cn_entry_open(parent, name);
    if (!entry.is_open) return cn_errno_is_absence(errno) ? CENOTE_OK : cn_disk_fail(err, errno, "list", self->key);
    if (is_ahead && cn_starts_with(self->key, self->query->prefix)) {
        CN_TRY(cn_record_read(entry.number, is_folder, &self->record, err));
        if (self->record.generation) emit(self, strlen(self->key), &self->record);
    }
    if (!is_folder) return CENOTE_OK;
    struct stat status;
    return fstat(entry.number, &status) == 0 && S_ISDIR(status.st_mode) ? walk_folder(self, entry.number, err)
                                                                        : CENOTE_OK;
}

static cenote_status walk_folder(walk *self, int folder, cenote_error *err) {
    size_t folder_size = strlen(self->key);
    char floor[CN_MAX_SEGMENT_BYTES + 2] = "";
    for (bool has_more = true; has_more && !self->end->is_truncated;) {
        CN_AUTO(batch) next = {.walk = self, .folder_size = folder_size, .floor = floor};
        CN_TRY(cn_folder_each(folder, offer_name, &next, err));
        sort_and_trim(&next);
        for (size_t i = 0; i < next.names.count && !self->end->is_truncated; i++) {
            char *name = next.names.items[i];
            memcpy(floor, name, strlen(name) + 1);
            memcpy(self->key + folder_size, name, strlen(name) + 1);
            name[strcspn(name, "/")] = '\0';
            if (is_wanted(self)) CN_TRY(walk_entry(self, folder, name, err));
        }
        has_more = next.has_more;
    }
    return CENOTE_OK;
}

cenote_status cn_tree_list(cn_volume *volume, const cn_page_query *query, cn_page_end *out, cenote_error *err) {
    *out = (cn_page_end){0};
    (void)snprintf(out->last, sizeof out->last, "%s", query->after);
    /* A common prefix is listed only if it comes after the start, whatever keys it stands for. */
    size_t group = cn_page_group_size(query, out->last);
    if (group) out->last[group] = '\0';
    walk self = {.query = query, .end = out, .last_is_group = group > 0};
    CN_AUTO(cn_descriptor) bucket = {0};
    CN_TRY(cn_tree_open_bucket(volume, query->bucket, &bucket, err));
    if (query->max_keys == 0 || strlen(query->prefix) > CN_MAX_KEY_BYTES) return CENOTE_OK;
    const char *slash = strrchr(query->prefix, '/');
    if (!slash) return walk_folder(&self, bucket.number, err);
    /* The walk starts in the deepest folder that the prefix names. No key starts with one that cannot exist. */
    memcpy(self.key, query->prefix, (size_t)(slash + 1 - query->prefix));
    if (cn_key_check(self.key, NULL) != CENOTE_OK) return CENOTE_OK;
    CN_AUTO(cn_place) place = {0};
    CN_TRY(cn_place_find(volume, (cn_object_name){query->bucket, self.key}, &place, err));
    return place.folder.is_open ? walk_entry(&self, place.folder.number, place.name, err) : CENOTE_OK;
}
