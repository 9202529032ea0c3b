/* rebase.c: does the least that will do. A hash index is joined with the winner's. Rows are routed again only if the
 * two disagree about a key, and a bucket's files are renumbered only if a live file may outrank one of them.
 * I1. Renumbering leaps further ahead with each loss. Writers that come meanwhile number their rows below the leap,
 *     so a large write is not kept out by a stream of small ones. */
#include "table/rebase.h"

#include "base/pool.h"
#include "merge/sections.h"
#include "meta/vectors.h"
#include "table/assigner.h"
#include "table/file_write.h"
#include "table/records.h"
#include "table/staged_files.h"
#include "table/write.h"

#define FIRST_LEAP_BITS 14
#define LEAP_BITS_PER_LOSS 2
#define MAX_LEAP_BITS 32

/* What is known about one message. */
typedef struct {
    cn_message *message;
    ptrdiff_t partition, place;
    bool reroutes;
    int64_t shift; /* of its sequence numbers */
    cn_rolling_writer files;
} part;

typedef struct {
    cn_bucket_view view;
    cn_record_reader reader;
    cn_file_target target;
    cenote_monitor *monitor;
    cn_arena *arena;
    cn_messages messages, rerouted; /* a copy, which changes; and the messages of the rows that were routed again */
    part *parts;                    /* by partition and bucket, and then in the messages' order */
} rebaser;

static void rebaser_clear(rebaser *self) {
    for (size_t i = 0; self->parts && i < self->messages.count; i++) cn_rolling_writer_clear(&self->parts[i].files);
    cn_bucket_view_clear(&self->view);
}

static int compare_parts(const void *left, const void *right) {
    const part *a = left, *b = right;
    if (a->partition != b->partition) return CN_COMPARE(a->partition, b->partition);
    return a->place != b->place ? CN_COMPARE(a->place, b->place) : CN_COMPARE(a->message, b->message);
}

static cenote_status list_parts(rebaser *self, cenote_error *err) {
    CN_NEW(self->parts, &self->view.arena, self->messages.count, err);
    for (size_t i = 0; i < self->messages.count; i++) {
        part *next = &self->parts[i];
        cn_message *message = next->message = &self->messages.items[i];
        CN_TRY(cn_change_find_partition(&self->view.scope, message->partition, &next->partition, err));
        CN_TRY(cn_bucket_view_place(&self->view, message->partition, message->bucket, &next->place, err));
        next->reroutes = self->view.config->bucket_mode == CN_BUCKETS_CROSS_PARTITION;
    }
    qsort(self->parts, self->messages.count, sizeof *self->parts, compare_parts);
    return CENOTE_OK;
}

static cenote_status current_indexes(rebaser *self, ptrdiff_t partition, cn_index_entries *out, cenote_error *err) {
    CN_AUTO(cn_buffer) entries = {0};
    for (size_t i = 0; i < self->view.indexes.count; i++) {
        const cn_index_entry *entry = &self->view.indexes.items[i];
        ptrdiff_t number;
        CN_TRY(cn_change_find_partition(&self->view.scope, entry->partition, &number, err));
        if (number == partition && strcmp(entry->type, CN_INDEX_HASH) == 0)
            cn_buffer_append(&entries, entry, sizeof *entry);
    }
    CN_TRY(cn_buffer_check(&entries, err));
    out->count = entries.size / sizeof *out->items;
    CN_SET(out->items, cn_arena_copy(&self->view.arena, entries.data, entries.size), err);
    return CENOTE_OK;
}

static bool has_index(cn_index_entries entries, const cn_index_entry *wanted) {
    for (size_t i = 0; i < entries.count; i++)
        if (strcmp(entries.items[i].name, wanted->name) == 0) return true;
    return false;
}

/* Whether the partition's messages started from these indexes, and so need nothing. */
static bool starts_from(const part *first, const part *end, cn_index_entries current) {
    size_t base_count = 0;
    for (const part *at = first; at < end; at++) {
        if (at > first && at->place == at[-1].place) return false;
        for (size_t i = 0; i < at->message->base_indexes.count; i++, base_count++)
            if (!has_index(current, &at->message->base_indexes.items[i])) return false;
    }
    return base_count == current.count;
}

/* An index that has expired can no longer vouch for its keys. */
static cenote_status adopt(const rebaser *self, cn_assigner *assigner, const cn_index_entry *index, bool *agrees,
                           cenote_error *err) {
    CN_AUTO(cn_hashes) hashes = {0};
    cenote_status status = cn_hash_index_read(&self->view.table->site, self->view.config, index, &hashes, err);
    *agrees &= status != CENOTE_NOT_FOUND;
    if (!*agrees) return CENOTE_OK;
    CN_TRY(status);
    return cn_assigner_adopt(assigner, index->bucket, &hashes, agrees, err);
}

/* A message's keys are all in its new index; or, if it has none, in the one that its writer started from. */
static cenote_status adopt_keys(const rebaser *self, const part *first, const part *end, cn_index_entries current,
                                cn_assigner *assigner, bool *agrees, cenote_error *err) {
    for (const part *at = first; at < end && *agrees; at++) {
        const cn_message *message = at->message;
        if (message->new_indexes.count) CN_TRY(adopt(self, assigner, message->new_indexes.items, agrees, err));
        for (const part *other = first; other < end && !message->new_indexes.count; other++)
            for (size_t i = 0; i < other->message->base_indexes.count; i++) {
                const cn_index_entry *base = &other->message->base_indexes.items[i];
                if (base->bucket == message->bucket && !has_index(current, base))
                    CN_TRY(adopt(self, assigner, base, agrees, err));
            }
    }
    return CENOTE_OK;
}

static cenote_status write_index(rebaser *self, cn_assigner *assigner, cn_message *message, cenote_error *err) {
    message->new_indexes = message->base_indexes = (cn_index_entries){0};
    if ((size_t)message->bucket >= assigner->buckets.count) return CENOTE_OK;
    cn_bucket_hashes *bucket = &assigner->buckets.items[message->bucket];
    if (!CN_MOVE(bucket->changed)) return CENOTE_OK;
    CN_NEW(message->new_indexes.items, self->arena, 1, err);
    CN_TRY(cn_hash_index_write(&self->view.table->site, self->view.config, &self->target.namer, message->partition,
                               message->bucket, bucket->hashes.items, bucket->hashes.count, self->arena,
                               message->new_indexes.items, err));
    message->new_indexes.count = 1;
    return CENOTE_OK;
}

/* For the parts of one partition. */
static cenote_status join_indexes(rebaser *self, part *first, part *end, cenote_error *err) {
    CN_AUTO(cn_assigner) assigner = {0};
    cn_index_entries current;
    bool agrees = true;
    CN_TRY(current_indexes(self, first->partition, &current, err));
    if (starts_from(first, end, current)) return CENOTE_OK;
    for (size_t i = 0; i < current.count; i++)
        CN_TRY(cn_assigner_load(&assigner, &self->view.table->site, self->view.config, &current.items[i], err));
    CN_TRY(adopt_keys(self, first, end, current, &assigner, &agrees, err));
    for (part *at = first; at < end; at++) {
        at->reroutes = !agrees;
        if (agrees) CN_TRY(write_index(self, &assigner, at->message, err));
    }
    if (agrees) first->message->base_indexes = current;
    return CENOTE_OK;
}

static cenote_status sources_of(const cn_message *message, cn_data_files files, cn_arena *arena, cn_sources *out,
                                cenote_error *err) {
    cn_split *bucket;
    CN_NEW(bucket, arena, 1, err);
    *bucket = (cn_split){message->partition, message->bucket, message->total_buckets, .files = files};
    return cn_sources_of(bucket, files, 0, arena, out, err);
}

static cenote_status keep_retracts(void *state, cn_batch *batch, cenote_error *err) {
    const rebaser *self = state;
    const cn_type *type = cn_type_simple(CN_TYPE_TINYINT, false);
    const cn_value kinds[] = {{.integer = CN_UPDATE_BEFORE}, {.integer = CN_DELETE}};
    cn_predicate is_retract = {CN_PREDICATE_IN, .column = batch->child_count - 1, .type = type, .values = kinds,
                               .value_count = 2};
    return cn_batch_select(self->view.table->site.context, batch, &is_retract, self->reader.records.columns,
                           batch->child_count, err);
}

typedef enum { AS_WRITTEN, ONLY_RETRACTS, ONLY_ROWS } replay;

static cenote_status replay_parts(rebaser *self, replay what, cn_table_writer *writer, cenote_error *err) {
    for (const part *at = self->parts; at < self->parts + self->messages.count; at++) {
        const cn_message *message = at->message;
        if (!at->reroutes) continue;
        bool has_input = what == AS_WRITTEN && message->changelog_files.count;
        cn_sources sources;
        cn_stream *records;
        CN_TRY(sources_of(message, has_input ? message->changelog_files : message->new_files, &self->view.arena,
                          &sources, err));
        CN_TRY(what == AS_WRITTEN
                   ? cn_records_concat(&self->reader, sources, &records, err)
                   : cn_records_merge(&self->reader, sources, what == ONLY_ROWS, &self->view.arena, &records, err));
        if (what == ONLY_RETRACTS)
            CN_TRY(cn_stream_transform(records, (cn_transform){keep_retracts, NULL, self}, &records, err));
        CN_TRY(cn_table_writer_copy(writer, records, err));
    }
    return CENOTE_OK;
}

/* A key that moved between partitions left a delete in the old one, which must not follow its row to the new. */
static cenote_status reroute(rebaser *self, cenote_error *err) {
    const cn_table_config *config = self->view.config;
    CN_AUTO(cn_table_ref) table = NULL;
    CN_AUTO(cn_table_writer_ref) writer = NULL;
    CN_TRY(cn_table_with_schema(self->view.table, config->schema, &table, err));
    CN_TRY(cn_table_writer_open(table, &(cenote_write_options){.monitor = self->monitor}, &writer, err));
    bool moves_keys =
        config->bucket_mode == CN_BUCKETS_CROSS_PARTITION && config->merge_engine == CN_ENGINE_DEDUPLICATE;
    if (moves_keys) CN_TRY(replay_parts(self, ONLY_RETRACTS, writer, err));
    CN_TRY(replay_parts(self, moves_keys ? ONLY_ROWS : AS_WRITTEN, writer, err));
    return cn_table_writer_export(writer, self->arena, &self->rerouted, err);
}

/* The parts of one bucket, and what its live files ask of them. */
typedef struct {
    part *first, *end;
    int64_t highest_live;
    bool is_outranked;
} ranking;

static cenote_status rank_against(const rebaser *self, const cn_data_file *live, ranking *bucket, cenote_error *err) {
    if (live->max_sequence > INT64_MAX / 2)
        return cn_fail(err, CENOTE_CORRUPT, "the sequence numbers of %s leave no room for more", live->name);
    bucket->highest_live = CN_MAX(bucket->highest_live, live->max_sequence);
    for (const part *at = bucket->first; at < bucket->end; at++)
        for (size_t i = 0; i < at->message->new_files.count && !bucket->is_outranked; i++)
            CN_TRY(cn_file_may_outrank(self->view.config->key.type, live, &at->message->new_files.items[i],
                                       &bucket->is_outranked, err));
    return CENOTE_OK;
}

static void shift_above(const ranking *bucket, int64_t leap) {
    int64_t least = INT64_MAX;
    for (const part *at = bucket->first; at < bucket->end; at++)
        for (size_t i = 0; i < at->message->new_files.count; i++)
            least = CN_MIN(least, at->message->new_files.items[i].min_sequence);
    for (part *at = bucket->first; at < bucket->end; at++) at->shift = bucket->highest_live + leap - CN_MAX(least, 0);
}

static cenote_status find_shifts(rebaser *self, int64_t losses, cenote_error *err) {
    ranking *buckets;
    CN_NEW(buckets, &self->view.arena, self->messages.count, err);
    for (part *at = self->parts; at < self->parts + self->messages.count; at++) {
        if (at->place < 0 || at->reroutes) continue;
        if (!buckets[at->place].first) buckets[at->place].first = at;
        buckets[at->place].end = at + 1;
    }
    for (size_t i = 0; i < self->view.entries.count; i++) {
        const cn_manifest_entry *live = &self->view.entries.items[i];
        ptrdiff_t place;
        CN_TRY(cn_bucket_view_place(&self->view, live->partition, live->bucket, &place, err));
        CN_TRY(rank_against(self, &live->file, &buckets[place], err));
    }
    int64_t leap = (int64_t)1 << CN_MIN(FIRST_LEAP_BITS + LEAP_BITS_PER_LOSS * (losses - 1), MAX_LEAP_BITS);
    for (size_t i = 0; i < self->messages.count; i++)
        if (buckets[i].is_outranked) shift_above(&buckets[i], leap);
    return CENOTE_OK;
}

/* The reader has just made the column, so nothing else sees it change. */
static cenote_status shift_numbers(void *state, cn_batch *batch, cenote_error *err) {
    (void)err;
    uint64_t *numbers = batch->children[batch->child_count - 2].values;
    for (size_t i = 0; i < batch->length; i++) numbers[i] += (uint64_t)((const part *)state)->shift;
    return CENOTE_OK;
}

static cenote_status renumber(void *argument, size_t index, cenote_error *err) {
    rebaser *self = argument;
    part *at = &self->parts[index];
    const cn_message *message = at->message;
    if (!at->shift) return CENOTE_OK;
    cn_arena *arena = &at->files.arena;
    at->files.target = &self->target;
    CN_TRY(cn_bucket_path(&self->view.table->site, self->view.config, message->partition, message->bucket,
                          CN_SPELLING_JAVA, arena, &at->files.directory, err));
    for (size_t i = 0; i < message->new_files.count; i++) {
        cn_sources sources;
        cn_stream *records;
        CN_TRY(sources_of(message, (cn_data_files){&message->new_files.items[i], 1}, arena, &sources, err));
        CN_TRY(cn_records_concat(&self->reader, sources, &records, err));
        CN_TRY(cn_stream_transform(records, (cn_transform){shift_numbers, NULL, at}, &records, err));
        CN_TRY(cn_rolling_writer_drain(&at->files, records, err));
    }
    return CENOTE_OK;
}

static cenote_status renumber_all(rebaser *self, cenote_error *err) {
    cenote_status status = cn_parallel_for(self->view.table->site.context, self->messages.count, renumber, self, err);
    for (part *at = self->parts; at < self->parts + self->messages.count; at++) {
        if (!at->shift) continue;
        cn_data_files *files = &at->message->new_files;
        *files = cn_rolling_writer_files(&at->files);
        CN_SET(files->items, cn_arena_copy(self->arena, files->items, files->count * sizeof *files->items), err);
        cn_rolling_writer_drop_current(&at->files);
        cn_arena_adopt(self->arena, &at->files.arena);
    }
    return status;
}

static cenote_status rebase(rebaser *self, int64_t losses, cenote_error *err) {
    const cn_bucket_view *view = &self->view;
    CN_TRY(cn_record_reader_init(view, self->monitor, &self->view.arena, &self->reader, err));
    CN_TRY(cn_file_target_init(&view->table->site, view->config, false, &self->target, err));
    CN_TRY(list_parts(self, err));
    part *last = self->parts + self->messages.count;
    bool reroutes = false;
    for (part *first = self->parts, *end = first; first < last; first = end) {
        while (end < last && end->partition == first->partition) end++;
        if (view->config->bucket_mode == CN_BUCKETS_DYNAMIC && first->partition >= 0)
            CN_TRY(join_indexes(self, first, end, err));
        reroutes |= first->reroutes;
    }
    CN_TRY(find_shifts(self, losses, err));
    CN_TRY(renumber_all(self, err));
    return reroutes ? reroute(self, err) : CENOTE_OK;
}

static cenote_status collect(rebaser *self, int64_t run_count, cn_messages *out, cenote_error *err) {
    cn_messages all = {0};
    CN_NEW(all.items, self->arena, self->messages.count + self->rerouted.count, err);
    for (const part *at = self->parts; at < self->parts + self->messages.count; at++) {
        if (at->reroutes) continue;
        all.items[all.count] = *at->message;
        all.items[all.count++].base_run_count = run_count;
    }
    for (size_t i = 0; i < self->rerouted.count; i++) all.items[all.count++] = self->rerouted.items[i];
    *out = all;
    return CENOTE_OK;
}

cenote_status cn_rebase(const cn_table *table, cn_messages messages, int64_t losses, cenote_monitor *monitor,
                        cn_arena *arena, cn_messages *out, cenote_error *err) {
    CN_AUTO(rebaser) self = {.monitor = monitor, .arena = arena, .messages.count = messages.count};
    CN_SET(self.messages.items, cn_arena_copy(arena, messages.items, messages.count * sizeof(cn_message)), err);
    cenote_status status = cn_bucket_view_load(table, (cn_bucket_choice){.written = &messages}, &self.view, err);
    if (status == CENOTE_OK) status = rebase(&self, losses, err);
    /* Others have added runs, so the writers' count no longer says whether a compaction is due. */
    if (status == CENOTE_OK) status = collect(&self, INT32_MAX, out, err);
    if (status == CENOTE_OK) {
        cn_arena_adopt(arena, &self.view.arena);
        return CENOTE_OK;
    }
    cn_staged_discard(table, self.messages, &messages, 1);
    cn_staged_discard(table, self.rerouted, NULL, 0);
    *out = messages;
    return cn_bucket_view_lost_race(&self.view, status) ? CENOTE_OK : status;
}
