/* vectors.c: the conflict checks on deletion vectors, and the index entries that follow a change of them.
 * I1. An index file is replaced only by a writer that started from it, so no deletion is lost.
 * I2. Rows are deleted only from a live file, and a file goes only with the vector that its writer applied. So a
 *     rewrite never brings deleted rows back. */
#include "meta/vectors.h"
#include "table/commit/check.h"

typedef struct {
    const cn_change *change;
    cn_map live;                 /* the names of the data files after the change */
    cn_map gone;                 /* of those that it takes away */
    cn_map removed;              /* the names of its removed index files */
    cn_map covered;              /* the data files that have a vector in a file that stays */
    cn_map old_vectors, buckets; /* by vector_key; and of the index files that stay, by bucket_key */
    cn_buffer key;
} vector_check;

static void vector_check_clear(vector_check *self) {
    cn_map *maps[] = {&self->live, &self->gone, &self->removed, &self->covered, &self->old_vectors, &self->buckets};
    for (size_t i = 0; i < CN_COUNT(maps); i++) cn_map_clear(maps[i]);
    cn_buffer_clear(&self->key);
}

static bool has(const cn_map *map, const char *name) { return cn_map_find(map, cn_bytes_of(name)) >= 0; }

static cenote_status put(cn_map *map, const char *name, cenote_error *err) {
    return cn_map_add(map, cn_bytes_of(name), NULL, NULL, err);
}

static cenote_status pair_key(vector_check *self, int64_t number, cn_bytes bytes, cenote_error *err) {
    self->key.size = 0;
    cn_buffer_append(&self->key, &number, sizeof number);
    cn_buffer_append(&self->key, bytes.data, bytes.size);
    return cn_buffer_check(&self->key, err);
}

/* Vectors only grow, so one is unchanged if its count is. */
static cenote_status vector_key(vector_check *self, const cn_vector_range *range, cenote_error *err) {
    return pair_key(self, range->cardinality, cn_bytes_of(range->data_file_name), err);
}

static cenote_status bucket_key(vector_check *self, const cn_index_entry *index, cenote_error *err) {
    return pair_key(self, index->bucket, index->partition, err);
}

static cenote_status refuse(const vector_check *self, const cn_index_entry *index, cenote_error *err) {
    return cn_fail(err, CENOTE_CONFLICT, "another writer has deleted rows or replaced files in %s",
                   cn_change_place(self->change, index->partition, index->bucket).text);
}

static cenote_status list_files(vector_check *self, cn_manifest_entries live, cenote_error *err) {
    cn_manifest_entries entries = self->change->entries;
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].kind == CN_ENTRY_ADD) CN_TRY(put(&self->live, entries.items[i].file.name, err));
    for (size_t i = 0; i < entries.count; i++)
        if (!has(&self->live, entries.items[i].file.name)) CN_TRY(put(&self->gone, entries.items[i].file.name, err));
    for (size_t i = 0; i < live.count; i++)
        if (!has(&self->gone, live.items[i].file.name)) CN_TRY(put(&self->live, live.items[i].file.name, err));
    return CENOTE_OK;
}

static cenote_status note_removed(vector_check *self, const cn_index_entry *index, cn_index_entries current,
                                  cenote_error *err) {
    size_t at = 0;
    while (at < current.count && strcmp(current.items[at].name, index->name) != 0) at++;
    if (at == current.count) return refuse(self, index, err);
    for (size_t i = 0; i < index->vectors.count; i++) {
        if (!index->vectors.items[i].data_file_name) continue;
        CN_TRY(vector_key(self, &index->vectors.items[i], err));
        CN_TRY(cn_map_add(&self->old_vectors, cn_buffer_bytes(&self->key), NULL, NULL, err));
    }
    return put(&self->removed, index->name, err);
}

static cenote_status note_kept(vector_check *self, const cn_index_entry *index, cenote_error *err) {
    for (size_t i = 0; i < index->vectors.count; i++) {
        const char *name = index->vectors.items[i].data_file_name;
        if (!name) continue;
        if (has(&self->gone, name)) return refuse(self, index, err);
        CN_TRY(put(&self->covered, name, err));
    }
    CN_TRY(bucket_key(self, index, err));
    return cn_map_add(&self->buckets, cn_buffer_bytes(&self->key), NULL, NULL, err);
}

static cenote_status check_added(vector_check *self, const cn_index_entry *index, cenote_error *err) {
    CN_TRY(bucket_key(self, index, err));
    if (self->change->config->bucket_mode != CN_BUCKETS_UNAWARE &&
        cn_map_find(&self->buckets, cn_buffer_bytes(&self->key)) >= 0)
        return refuse(self, index, err);
    for (size_t i = 0; i < index->vectors.count; i++) {
        const cn_vector_range *range = &index->vectors.items[i];
        if (!range->data_file_name) continue;
        CN_TRY(vector_key(self, range, err));
        bool is_copy = cn_map_find(&self->old_vectors, cn_buffer_bytes(&self->key)) >= 0;
        if (has(&self->covered, range->data_file_name) || (!is_copy && !has(&self->live, range->data_file_name)))
            return refuse(self, index, err);
    }
    return note_kept(self, index, err);
}

cenote_status cn_commit_apply_vectors(const cn_change *change, cn_manifest_entries live, cn_index_entries current,
                                      cn_arena *arena, cn_index_entries *out, cenote_error *err) {
    CN_AUTO(vector_check) self = {.change = change};
    const cn_vector_change *vectors = &change->vectors;
    if (current.count + vectors->added.count > 0) CN_TRY(list_files(&self, live, err));
    for (size_t i = 0; i < vectors->removed.count; i++)
        CN_TRY(note_removed(&self, &vectors->removed.items[i], current, err));
    cn_index_entries next = {0};
    CN_NEW(next.items, arena, current.count + vectors->added.count, err);
    for (const cn_index_entry *index = current.items; index < current.items + current.count; index++) {
        bool in_scope = false;
        if (cn_index_has_vectors(index)) CN_TRY(cn_change_covers(change, index->partition, &in_scope, err));
        if (in_scope && has(&self.removed, index->name)) continue;
        if (in_scope) CN_TRY(note_kept(&self, index, err));
        next.items[next.count++] = *index;
    }
    for (size_t i = 0; i < vectors->added.count; i++) {
        CN_TRY(check_added(&self, &vectors->added.items[i], err));
        next.items[next.count++] = vectors->added.items[i];
    }
    *out = next;
    return CENOTE_OK;
}
