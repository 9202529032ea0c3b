/* check.c: the conflict checks on data files. */
#include "table/commit/check.h"

#include "merge/sections.h"

typedef struct {
    const cn_change *change;
    cn_manifest_entries live;
    cn_arena arena;
    bool *survives; /* for each live file */
} file_check;

static void file_check_clear(file_check *self) { cn_arena_clear(&self->arena); }

static cenote_status check_bucket_counts(const file_check *self, cenote_error *err) {
    for (size_t i = 0; i < self->live.count; i++) {
        const cn_manifest_entry *entry = &self->live.items[i];
        ptrdiff_t number;
        CN_TRY(cn_change_find_partition(self->change, entry->partition, &number, err));
        int32_t ours = number < 0 ? -1 : self->change->partitions[number].total_buckets;
        if (self->survives[i] && ours > 0 && entry->total_buckets > 0 && ours != entry->total_buckets)
            return cn_fail(err, CENOTE_CONFLICT,
                           "the rows were written for %d buckets, but the files in %s for %d; to change the number, "
                           "overwrite the partition",
                           ours, cn_change_place(self->change, entry->partition, entry->bucket).text,
                           entry->total_buckets);
    }
    return CENOTE_OK;
}

/* A file that is live under any identity must not be added again, unless the same change deletes it. */
static cenote_status check_adds(const file_check *self, cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_map) added = {0};
    cn_manifest_entries entries = self->change->entries;
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].kind == CN_ENTRY_ADD)
            CN_TRY(cn_map_add(&added, cn_bytes_of(entries.items[i].file.name), NULL, NULL, err));
    for (size_t i = 0; i < self->live.count; i++) {
        const char *name = self->live.items[i].file.name;
        if (!self->survives[i] || cn_map_find(&added, cn_bytes_of(name)) < 0) continue;
        result->files_in_use = true;
        return cn_fail(err, CENOTE_CONFLICT, "the file %s is already part of the table", name);
    }
    return CENOTE_OK;
}

/* Clears `survives` for the live files that the change deletes. `missing` is the first that it cannot, or NULL. */
static cenote_status match_deletes(file_check *self, const cn_manifest_entry **missing, cenote_error *err) {
    CN_AUTO(cn_map) identities = {0};
    CN_AUTO(cn_buffer) identity = {0};
    cn_manifest_entries entries = self->change->entries;
    bool *matched;
    CN_NEW(matched, &self->arena, entries.count, err);
    /* The change's identities are distinct, so their numbers are their indexes. */
    for (size_t i = 0; i < entries.count; i++) {
        CN_TRY(cn_manifest_entry_identity(&entries.items[i], &identity, err));
        CN_TRY(cn_map_add(&identities, cn_buffer_bytes(&identity), NULL, NULL, err));
    }
    for (size_t i = 0; i < self->live.count; i++) {
        CN_TRY(cn_manifest_entry_identity(&self->live.items[i], &identity, err));
        ptrdiff_t number = cn_map_find(&identities, cn_buffer_bytes(&identity));
        if (number < 0 || entries.items[number].kind != CN_ENTRY_DELETE) continue;
        matched[number] = true;
        self->survives[i] = false;
    }
    for (size_t i = entries.count; i-- > 0;)
        if (entries.items[i].kind == CN_ENTRY_DELETE && !matched[i]) *missing = &entries.items[i];
    return CENOTE_OK;
}

/* A file of the table after the change, with where it is. */
typedef struct {
    const cn_manifest_entry *entry;
    const cn_type *key_type;
    ptrdiff_t partition;
    bool is_new;
} placed_file;

static int compare_buckets(const placed_file *a, const placed_file *b) {
    return a->partition != b->partition ? CN_COMPARE(a->partition, b->partition)
                                        : CN_COMPARE(a->entry->bucket, b->entry->bucket);
}

static int compare_levels(const placed_file *a, const placed_file *b) {
    int order = compare_buckets(a, b);
    return order ? order : CN_COMPARE(a->entry->file.level, b->entry->file.level);
}

/* A key that does not decode sorts anywhere; comparing it with its neighbour then reports it. */
static int compare_files(const void *left, const void *right) {
    const placed_file *a = left, *b = right;
    int order = compare_levels(a, b);
    if (order != 0 || a->entry->file.level == 0) return order;
    return cn_row_compare(a->key_type, a->entry->file.min_key, b->entry->file.min_key, &order, NULL) == CENOTE_OK
               ? order
               : 0;
}

/* Sorted by partition, bucket, level and least key. */
static cenote_status place_files(file_check *self, placed_file **out, size_t *count, cenote_error *err) {
    cn_manifest_entries entries = self->change->entries;
    CN_NEW(*out, &self->arena, self->live.count + entries.count, err);
    *count = 0;
    for (size_t i = 0; i < self->live.count + entries.count; i++) {
        bool is_new = i >= self->live.count;
        const cn_manifest_entry *entry = is_new ? &entries.items[i - self->live.count] : &self->live.items[i];
        if (is_new ? entry->kind != CN_ENTRY_ADD : !self->survives[i]) continue;
        placed_file *file = &(*out)[(*count)++];
        *file = (placed_file){entry, self->change->config->key.type, .is_new = is_new};
        CN_TRY(cn_change_find_partition(self->change, entry->partition, &file->partition, err));
    }
    qsort(*out, *count, sizeof **out, compare_files);
    return CENOTE_OK;
}

static cenote_status check_levels(const cn_change *change, const placed_file *files, size_t count, cenote_error *err) {
    for (size_t i = 1; i < count; i++) {
        const cn_manifest_entry *low = files[i - 1].entry, *high = files[i].entry;
        if (high->file.level == 0 || compare_levels(&files[i - 1], &files[i]) != 0) continue;
        if (!files[i - 1].is_new && !files[i].is_new) continue;
        int order;
        CN_TRY(cn_row_compare(files[i].key_type, low->file.max_key, high->file.min_key, &order, err));
        if (order >= 0)
            return cn_fail(err, CENOTE_CONFLICT, "the keys of %s and %s would overlap at level %d of %s",
                           low->file.name, high->file.name, high->file.level,
                           cn_change_place(change, high->partition, high->bucket).text);
    }
    return CENOTE_OK;
}

/* `files` are those of one bucket. */
static cenote_status check_ranks(const cn_change *change, const placed_file *files, size_t count,
                                 cn_commit_result *result, cenote_error *err) {
    for (const placed_file *ours = files; ours < files + count; ours++)
        for (const placed_file *live = files; ours->is_new && live < files + count; live++) {
            if (live->is_new) continue;
            CN_TRY(cn_file_may_outrank(ours->key_type, &live->entry->file, &ours->entry->file, &result->stale, err));
            if (result->stale)
                return cn_fail(err, CENOTE_CONFLICT, "another writer has added rows to %s",
                               cn_change_place(change, live->entry->partition, live->entry->bucket).text);
        }
    return CENOTE_OK;
}

cenote_status cn_commit_check_files(const cn_change *change, cn_manifest_entries live, cn_commit_result *result,
                                    cenote_error *err) {
    CN_AUTO(file_check) self = {change, live, {0}, NULL};
    const cn_manifest_entry *missing = NULL;
    CN_NEW(self.survives, &self.arena, live.count, err);
    for (size_t i = 0; i < live.count; i++) self.survives[i] = true;
    if (change->kind != CN_COMMIT_APPEND && !change->replaces) CN_TRY(match_deletes(&self, &missing, err));
    CN_TRY(check_adds(&self, result, err));
    if (missing)
        return cn_fail(err, CENOTE_CONFLICT, "another writer has compacted or removed the file %s in %s",
                       missing->file.name, cn_change_place(change, missing->partition, missing->bucket).text);
    if (change->replaces) self.live.count = 0;
    CN_TRY(check_bucket_counts(&self, err));
    if (!cn_table_has_key(change->config)) return CENOTE_OK;

    placed_file *files;
    size_t count;
    CN_TRY(place_files(&self, &files, &count, err));
    for (size_t start = 0, end = 0; change->must_outrank && start < count; start = end) {
        while (end < count && compare_buckets(&files[start], &files[end]) == 0) end++;
        CN_TRY(check_ranks(change, files + start, end - start, result, err));
    }
    return check_levels(change, files, count, err);
}
