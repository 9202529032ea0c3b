/* vector_edit.c: an index file is never changed: it is replaced by one with its other vectors copied as bytes.
 * I1. A bucket has at most one index file, except in an unaware append table. There only the files that hold a changed
 *     vector are replaced, and new ones roll at a target size. */
#include "table/vector_edit.h"

#include "base/map.h"
#include "meta/vectors.h"

#include <pthread.h>

#define DEFAULT_TARGET_BYTES ((int64_t)2 << 20)

typedef struct {
    cn_vector old;
    cn_bitmap marked;
    bool dropped;
} edited_file;

struct cn_vector_edit {
    const cn_site *site;
    const cn_table_config *config;
    cn_index_entries indexes;
    cn_bytes partition;
    int32_t bucket;
    pthread_mutex_t mutex; /* guards the next two */
    cn_map names;
    CN_VEC(edited_file) files; /* by number in `names` */
};

cenote_status cn_vector_edit_open(const cn_site *site, const cn_table_config *config, cn_index_entries indexes,
                                  cn_bytes partition, int32_t bucket, cn_vector_edit **out, cenote_error *err) {
    CN_SET(*out, malloc(sizeof **out), err);
    **out = (cn_vector_edit){site, config, indexes, partition, bucket, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return CENOTE_OK;
}

void cn_vector_edit_close(cn_vector_edit *self) {
    if (!self) return;
    for (size_t i = 0; i < self->files.count; i++) cn_bitmap_clear(&self->files.items[i].marked);
    free(self->files.items);
    cn_map_clear(&self->names);
    pthread_mutex_destroy(&self->mutex);
    free(self);
}

/* NULL positions drop the vector. */
static cenote_status record(cn_vector_edit *self, const cn_data_file *file, const uint32_t *positions, size_t count,
                            cenote_error *err) {
    size_t number;
    bool added;
    CN_TRY(CN_VEC_RESERVE(&self->files, self->files.count + 1, err));
    CN_TRY(cn_map_add(&self->names, cn_bytes_of(file->name), &number, &added, err));
    if (added) self->files.items[self->files.count++] = (edited_file){.old = file->vector};
    edited_file *edited = &self->files.items[number];
    edited->dropped |= !positions;
    return positions ? cn_bitmap_add(&edited->marked, positions, count, err) : CENOTE_OK;
}

static cenote_status record_locked(cn_vector_edit *self, const cn_data_file *file, const uint32_t *positions,
                                   size_t count, cenote_error *err) {
    pthread_mutex_lock(&self->mutex);
    cenote_status status = record(self, file, positions, count, err);
    pthread_mutex_unlock(&self->mutex);
    return status;
}

cenote_status cn_vector_edit_mark(cn_vector_edit *self, const cn_data_file *file, const int64_t *positions,
                                  size_t count, cenote_error *err) {
    if (!count) return CENOTE_OK;
    if (file->row_count > INT32_MAX)
        return cn_fail(err, CENOTE_UNSUPPORTED, "%s has too many rows for a deletion vector", file->name);
    CN_AUTO_FREE uint32_t *narrow = NULL;
    CN_SET(narrow, calloc(count, sizeof *narrow), err);
    for (size_t i = 0; i < count; i++) {
        if (positions[i] >= file->row_count)
            return cn_fail(err, CENOTE_CORRUPT, "%s has more rows than its manifest says", file->name);
        narrow[i] = (uint32_t)positions[i];
    }
    return record_locked(self, file, narrow, count, err);
}

cenote_status cn_vector_edit_drop(cn_vector_edit *self, const cn_data_file *file, cenote_error *err) {
    return record_locked(self, file, NULL, 0, err);
}

/* Makes the new index files. */
typedef struct {
    cn_vector_edit *edit;
    cn_namer *namer;
    cn_arena *arena;
    cn_vector_change *change;
    int64_t target_bytes;
    bool is_wide;
    cn_buffer content;
    cn_vector_ranges ranges; /* of `content`; room for all that follow comes after them */
} index_writer;

static void index_writer_clear(index_writer *self) { cn_buffer_clear(&self->content); }

static cenote_status roll(index_writer *self, cenote_error *err) {
    const cn_vector_edit *edit = self->edit;
    if (!self->ranges.count) return CENOTE_OK;
    cn_index_entry entry = {.bucket = edit->bucket,
                            .partition = edit->partition,
                            .type = CN_INDEX_DELETION_VECTORS,
                            .size_bytes = (int64_t)self->content.size,
                            .row_count = (int64_t)self->ranges.count,
                            .vectors = self->ranges};
    const char *path;
    CN_SET(entry.name, cn_namer_next(self->namer, "index-", NULL, self->arena), err);
    CN_TRY(cn_index_file_path(edit->site, edit->config, &entry, self->arena, &path, err));
    self->change->added.items[self->change->added.count++] = entry;
    CN_TRY(cn_store_put(edit->site->store, path, cn_buffer_bytes(&self->content), CN_PUT_FRESH, err));
    self->content.size = 1;
    self->ranges = (cn_vector_ranges){self->ranges.items + self->ranges.count, 0};
    return CENOTE_OK;
}

static cenote_status end_block(index_writer *self, cn_vector_range range, cenote_error *err) {
    CN_SET(range.data_file_name, cn_arena_text(self->arena, range.data_file_name), err);
    self->ranges.items[self->ranges.count++] = range;
    return (int64_t)self->content.size >= self->target_bytes ? roll(self, err) : CENOTE_OK;
}

static cenote_status copy_unedited(index_writer *self, const cn_index_entry *index, cenote_error *err) {
    const cn_vector_edit *edit = self->edit;
    CN_AUTO(cn_buffer) old = {0};
    const char *path;
    CN_TRY(cn_index_file_path(edit->site, edit->config, index, self->arena, &path, err));
    for (size_t i = 0; i < index->vectors.count; i++) {
        cn_vector_range range = index->vectors.items[i];
        if (!range.data_file_name || cn_map_find(&edit->names, cn_bytes_of(range.data_file_name)) >= 0) continue;
        if (!old.size) CN_TRY(cn_store_read_all(edit->site->store, path, &old, err));
        if (!old.size) return cn_fail(err, CENOTE_CORRUPT, "%s is empty", path);
        CN_TRY(cn_context(cn_vector_copy(cn_buffer_bytes(&old), &self->content, &range, err), err, "%s", path));
        CN_TRY(end_block(self, range, err));
    }
    return CENOTE_OK;
}

static cenote_status write_edited(index_writer *self, size_t number, cenote_error *err) {
    const cn_vector_edit *edit = self->edit;
    edited_file *file = &edit->files.items[number];
    if (file->dropped) return CENOTE_OK;
    if (file->old.range) CN_TRY(cn_vector_load(edit->site, edit->config, file->old, &file->marked, err));
    cn_vector_range range = {.data_file_name = (const char *)edit->names.keys.items[number].data};
    CN_TRY(cn_vector_encode(&file->marked, self->is_wide, &self->content, &range, err));
    return end_block(self, range, err);
}

static bool is_replaced(const cn_vector_edit *self, const cn_index_entry *index) {
    if (index->bucket != self->bucket || !cn_bytes_equal(index->partition, self->partition) ||
        !cn_index_has_vectors(index))
        return false;
    for (size_t i = 0; i < index->vectors.count; i++) {
        const char *name = index->vectors.items[i].data_file_name;
        if (name && cn_map_find(&self->names, cn_bytes_of(name)) >= 0) return true;
    }
    return self->config->bucket_mode != CN_BUCKETS_UNAWARE;
}

static cenote_status start_writing(index_writer *self, cenote_error *err) {
    const cn_vector_edit *edit = self->edit;
    const cn_options *options = &edit->config->options;
    cn_index_entries *removed = &self->change->removed;
    size_t vector_count = edit->files.count, index_count = 0;
    for (size_t i = 0; i < edit->indexes.count; i++) index_count += is_replaced(edit, &edit->indexes.items[i]);
    CN_NEW(removed->items, self->arena, index_count, err);
    for (const cn_index_entry *index = edit->indexes.items; removed->count < index_count; index++) {
        if (!is_replaced(edit, index)) continue;
        removed->items[removed->count++] = *index;
        vector_count += index->vectors.count;
    }
    bool rolls = edit->config->bucket_mode == CN_BUCKETS_UNAWARE;
    CN_NEW(self->change->added.items, self->arena, rolls ? vector_count : 1, err);
    CN_NEW(self->ranges.items, self->arena, vector_count, err);
    cn_buffer_append_byte(&self->content, CN_VECTOR_FILE_VERSION);
    if (rolls)
        CN_TRY(cn_options_size(options, "deletion-vector.index-file.target-size", DEFAULT_TARGET_BYTES,
                               &self->target_bytes, err));
    return cn_options_bool(options, "deletion-vectors.bitmap64", false, &self->is_wide, err);
}

cenote_status cn_vector_edit_finish(cn_vector_edit *self, cn_namer *namer, cn_arena *arena, cn_vector_change *out,
                                    cenote_error *err) {
    bool differs = false;
    *out = (cn_vector_change){0};
    for (size_t i = 0; i < self->files.count; i++)
        differs |= !self->files.items[i].dropped || self->files.items[i].old.range;
    if (!differs) return CENOTE_OK;
    CN_AUTO(index_writer) writer = {self, namer, arena, out, .target_bytes = INT64_MAX};
    CN_TRY(start_writing(&writer, err));
    for (size_t i = 0; i < out->removed.count; i++) CN_TRY(copy_unedited(&writer, &out->removed.items[i], err));
    for (size_t i = 0; i < self->files.count; i++) CN_TRY(write_edited(&writer, i, err));
    return roll(&writer, err);
}
