/* split.c: a split's bytes are a header (magic, version, branch, snapshot id), then its bucket and files in the
 * encoding of commit messages, which has its own checksum. */
#include "table/split.h"

#include "base/cursor.h"
#include "base/pool.h"
#include "table/message.h"

#define MAGIC "CNSP"
#define VERSION 1
#define HEADER_BYTES 16

/* An index entry for each file that has a vector, in their order and with only that vector. */
static cenote_status list_vectors(cn_data_files files, cn_arena *arena, cn_index_entries *out, cenote_error *err) {
    CN_NEW(out->items, arena, files.count, err);
    for (const cn_data_file *file = files.items; file < files.items + files.count; file++) {
        if (!file->vector.range) continue;
        out->items[out->count] = *file->vector.index;
        out->items[out->count++].vectors = (cn_vector_ranges){(cn_vector_range *)file->vector.range, 1};
    }
    return CENOTE_OK;
}

static cenote_status attach_vectors(cn_index_entries indexes, cn_data_files files, cenote_error *err) {
    size_t next = 0;
    for (size_t i = 0; i < files.count && next < indexes.count; i++) {
        const cn_index_entry *index = &indexes.items[next];
        const char *name = index->vectors.count == 1 ? index->vectors.items->data_file_name : NULL;
        if (!name || strcmp(name, files.items[i].name) != 0) continue;
        files.items[i].vector = (cn_vector){index, index->vectors.items};
        next++;
    }
    return next == indexes.count ? CENOTE_OK : cn_fail(err, CENOTE_CORRUPT, "a split has a stray deletion vector");
}

cenote_status cn_split_serialize(const cn_split *split, int64_t snapshot_id, cn_buffer *out, cenote_error *err) {
    uint8_t header[HEADER_BYTES] = MAGIC;
    cn_store_le16(header + 4, VERSION);
    cn_store_le16(header + 6, split->of_other_branch);
    cn_store_le64(header + 8, (uint64_t)snapshot_id);
    cn_buffer_append(out, header, sizeof header);
    /* A split's files come from many manifests. What each points to lies together, near its name. */
    for (const cn_data_file *file = split->files.items; file < split->files.items + split->files.count; file++) {
        __builtin_prefetch(file->name);
        __builtin_prefetch(file->max_key.data);
    }
    CN_AUTO(cn_arena) scratch = {0};
    cn_message message = {.partition = split->partition,
                          .bucket = split->bucket,
                          .total_buckets = split->total_buckets,
                          .new_files = split->files};
    CN_TRY(list_vectors(split->files, &scratch, &message.vectors.added, err));
    CN_TRY(cn_messages_serialize((cn_messages){&message, 1}, out, err));
    return cn_buffer_check(out, err);
}

typedef struct {
    cn_splits splits;
    int64_t snapshot_id;
    cn_buffer *buffers;
} serialization;

static void serialization_clear(serialization *self) {
    for (size_t i = 0; self->buffers && i < self->splits.count; i++) cn_buffer_clear(&self->buffers[i]);
    free(self->buffers);
}

static cenote_status serialize_one(void *argument, size_t index, cenote_error *err) {
    const serialization *self = argument;
    CN_AUTO(cn_buffer) buffer = {0}; /* not in the shared array, whose cache lines threads would fight over */
    CN_TRY(cn_split_serialize(&self->splits.items[index], self->snapshot_id, &buffer, err));
    self->buffers[index] = CN_MOVE(buffer);
    return CENOTE_OK;
}

cenote_status cn_splits_serialize(cenote_context *context, cn_splits splits, int64_t snapshot_id, cn_arena *arena,
                                  cn_bytes *out, cenote_error *err) {
    CN_AUTO(serialization) job = {splits, snapshot_id, NULL};
    CN_SET(job.buffers, calloc(splits.count, sizeof *job.buffers), err);
    CN_TRY(cn_parallel_for(context, splits.count, serialize_one, &job, err));
    for (size_t i = 0; i < splits.count; i++) {
        if (out[i].data) continue;
        CN_SET(out[i].data, cn_arena_copy(arena, job.buffers[i].data, job.buffers[i].size), err);
        out[i].size = job.buffers[i].size;
    }
    return CENOTE_OK;
}

cenote_status cn_split_parse(cn_bytes bytes, int64_t snapshot_id, cn_arena *arena, cn_split *out, cenote_error *err) {
    if (bytes.size < HEADER_BYTES || memcmp(bytes.data, MAGIC, 4) != 0)
        return cn_fail(err, CENOTE_CORRUPT, "these bytes are not a split");
    unsigned version = cn_load_le16(bytes.data + 4), branch = cn_load_le16(bytes.data + 6);
    if (branch > 1) return cn_fail(err, CENOTE_CORRUPT, "these bytes are not a split");
    if (version != VERSION)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a split of version %u needs a newer Cenote", version);
    cn_messages messages;
    cn_bytes body = {bytes.data + HEADER_BYTES, bytes.size - HEADER_BYTES};
    CN_TRY(cn_context(cn_messages_parse(body, arena, &messages, err), err, "split"));
    if (messages.count != 1) return cn_fail(err, CENOTE_CORRUPT, "a split holds %zu buckets", messages.count);
    int64_t planned_id = (int64_t)cn_load_le64(bytes.data + 8);
    if (planned_id != snapshot_id)
        return cn_fail(err, CENOTE_INVALID,
                       "the split is of snapshot %" PRId64 ", but the scan is of snapshot %" PRId64, planned_id,
                       snapshot_id);
    const cn_message *message = messages.items;
    CN_TRY(attach_vectors(message->vectors.added, message->new_files, err));
    *out = (cn_split){message->partition, message->bucket, message->total_buckets, message->new_files, branch};
    return CENOTE_OK;
}

bool cn_split_is_merged(const cn_table_config *config, const cn_split *split) {
    bool has_rivals = false;
    for (size_t i = 0; config->unique_above_zero && i < split->files.count; i++)
        has_rivals |= split->files.items[i].level == 0 || split->files.items[i].delete_row_count != 0;
    return cn_table_has_key(config) && (!config->unique_above_zero || has_rivals);
}
