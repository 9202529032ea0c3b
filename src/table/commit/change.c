/* change.c: turns commit messages into manifest entries, and says which partitions a commit is about. */
#include "table/commit/change.h"

#include "meta/paths.h"
#include "meta/row_layout.h"
#include "meta/stats.h"

#include <stdio.h>

void cn_change_clear(cn_change *change) { cn_map_clear(&change->partition_numbers); }

cn_place_label cn_change_place(const cn_change *change, cn_bytes partition, int32_t bucket) {
    CN_AUTO(cn_buffer) path = {0};
    cn_place_label label;
    bool named =
        cn_partition_path(change->config, partition, CN_SPELLING_JAVA, &path, NULL) == CENOTE_OK && path.size > 0;
    if (named) path.size--;
    snprintf(label.text, sizeof label.text, "bucket %d%s%.150s", bucket, named ? " of partition " : "",
             named ? cn_buffer_text(&path) : "");
    return label;
}

static cenote_status decode_partition(const cn_type *type, cn_bytes partition, cn_value **out, cenote_error *err) {
    CN_SET(*out, calloc(type->field_count + 1, sizeof **out), err);
    return cn_context(cn_row_decode(type, partition, *out, err), err, "partition");
}

/* Some writers encode these types in other bytes than Java does. */
static bool has_several_encodings(const cn_type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (cn_row_is_wide_decimal(type->fields[i].type) || cn_row_is_fine_timestamp(type->fields[i].type)) return true;
    return type->field_count == 0;
}

cenote_status cn_change_find_partition(const cn_change *change, cn_bytes partition, ptrdiff_t *number,
                                       cenote_error *err) {
    const cn_type *type = change->config->partition.type;
    *number = cn_map_find(&change->partition_numbers, partition);
    if (*number >= 0 || !has_several_encodings(type)) return CENOTE_OK;
    CN_AUTO_FREE cn_value *values = NULL;
    CN_AUTO(cn_buffer) canonical = {0};
    if (type->field_count > 0) CN_TRY(decode_partition(type, partition, &values, err));
    cn_row_encode(type, values, &canonical);
    CN_TRY(cn_buffer_check(&canonical, err));
    *number = cn_map_find(&change->partition_numbers, cn_buffer_bytes(&canonical));
    return CENOTE_OK;
}

cenote_status cn_change_covers(const cn_change *change, cn_bytes partition, bool *out, cenote_error *err) {
    if (!change->by_predicate) {
        ptrdiff_t number;
        CN_TRY(cn_change_find_partition(change, partition, &number, err));
        *out = number >= 0;
        return CENOTE_OK;
    }
    CN_AUTO_FREE cn_value *values = NULL;
    if (change->predicate) CN_TRY(decode_partition(change->config->partition.type, partition, &values, err));
    *out = !change->predicate || cn_predicate_test(change->predicate, values);
    return CENOTE_OK;
}

static bool may_overlap(const cn_type *type, const cn_stats *ours, const cn_stats *theirs) {
    if (cn_type_is_float(type) || ours->null_count > 0 || ours->min.is_null || theirs->min.is_null ||
        theirs->max.is_null)
        return true;
    return cn_value_compare(type, &ours->min, &theirs->max) <= 0 &&
           cn_value_compare(type, &theirs->min, &ours->max) <= 0;
}

cenote_status cn_change_may_cover(const cn_change *change, const cn_manifest *manifest, bool *out, cenote_error *err) {
    const cn_type *type = change->config->partition.type;
    CN_AUTO_FREE cn_stats *stats = calloc(type->field_count + 1, sizeof *stats);
    if (!stats) return cn_no_memory(err);
    cn_stats_decode(type, &manifest->partition_stats, NULL, stats);
    /* Writers differ in what their null counts count, so no row count may equal one. */
    *out = !change->predicate || cn_predicate_may_match(change->predicate, stats, INT64_MAX);
    for (size_t i = 0; !change->by_predicate && i < type->field_count; i++)
        *out &= may_overlap(type->fields[i].type, &change->partition_stats[i], &stats[i]);
    return CENOTE_OK;
}

static cenote_status add_entries(cn_manifest_entries *entries, const cn_message *message, cn_data_files files,
                                 cn_entry_kind kind, cenote_error *err) {
    for (size_t i = 0; i < files.count; i++) {
        CN_TRY(cn_data_file_check(&files.items[i], err));
        entries->items[entries->count++] =
            (cn_manifest_entry){kind, message->bucket, message->total_buckets, message->partition, files.items[i]};
    }
    return CENOTE_OK;
}

static cenote_status check_message(const cn_change *change, const cn_message *message, cenote_error *err) {
    CN_AUTO_FREE cn_value *values = NULL;
    if (decode_partition(change->config->partition.type, message->partition, &values, err) != CENOTE_OK)
        return values ? cn_fail(err, CENOTE_INVALID, "a commit message does not fit the table's partition columns")
                      : CENOTE_NO_MEMORY;
    bool fixed = change->config->bucket_mode == CN_BUCKETS_FIXED;
    if (message->bucket < 0 || (fixed && message->bucket >= message->total_buckets))
        return cn_fail(err, CENOTE_INVALID, "a commit message is for bucket %d of %d", message->bucket,
                       message->total_buckets);
    if (change->predicate && !cn_predicate_test(change->predicate, values))
        return cn_fail(err, CENOTE_INVALID, "there are rows for %s, which is outside the partitions to overwrite",
                       cn_change_place(change, message->partition, message->bucket).text);
    return CENOTE_OK;
}

static cenote_status note_partition(cn_change *change, const cn_message *message, bool assigns_keys,
                                    cenote_error *err) {
    size_t number;
    CN_TRY(check_message(change, message, err));
    CN_TRY(cn_map_add(&change->partition_numbers, message->partition, &number, NULL, err));
    cn_changed_partition *partition = &change->partitions[number];
    partition->assigns_keys |= assigns_keys;
    /* A change of the bucket count removes the old buckets' files in messages of their own. */
    if (message->removed_files.count && !message->new_files.count) return CENOTE_OK;
    if (partition->total_buckets && partition->total_buckets != message->total_buckets)
        return cn_fail(err, CENOTE_CONFLICT, "%s was written for %d buckets, but other buckets of this commit for %d",
                       cn_change_place(change, message->partition, message->bucket).text, message->total_buckets,
                       partition->total_buckets);
    partition->total_buckets = message->total_buckets;
    return CENOTE_OK;
}

static size_t vector_file_count(const cn_vector_change *vectors) {
    return vectors->removed.count + vectors->added.count;
}

static void add_indexes(cn_index_entries *to, cn_index_entries from) {
    for (size_t i = 0; i < from.count; i++) to->items[to->count++] = from.items[i];
}

static void add_vectors(cn_change *change, const cn_vector_change *vectors) {
    add_indexes(&change->vectors.removed, vectors->removed);
    add_indexes(&change->vectors.added, vectors->added);
}

static bool changes_rows(const cn_message *message) {
    return message->removed_files.count + vector_file_count(&message->vectors) > 0;
}

static cenote_status add_compaction(cn_change *change, const cn_message *message, cenote_error *err) {
    if (message->compact_before.count + message->compact_after.count + vector_file_count(&message->compact_vectors) > 0)
        CN_TRY(note_partition(change, message, false, err));
    add_vectors(change, &message->compact_vectors);
    CN_TRY(add_entries(&change->entries, message, message->compact_before, CN_ENTRY_DELETE, err));
    CN_TRY(add_entries(&change->entries, message, message->compact_after, CN_ENTRY_ADD, err));
    return add_entries(&change->changelog, message, message->compact_changelog, CN_ENTRY_ADD, err);
}

static cenote_status add_new_files(cn_change *change, const cn_message *message, cenote_error *err) {
    if (changes_rows(message) && change->replaces)
        return cn_fail(err, CENOTE_INVALID, "an overwrite cannot also remove single files or rows");
    if (changes_rows(message)) change->kind = CN_COMMIT_OVERWRITE;
    if (message->new_files.count + message->new_indexes.count > 0 || changes_rows(message))
        CN_TRY(note_partition(change, message, message->new_indexes.count > 0, err));
    for (size_t i = 0; i < message->new_indexes.count; i++) {
        cn_index_entry entry = message->new_indexes.items[i];
        if (strcmp(entry.type, CN_INDEX_HASH) != 0)
            return cn_fail(err, CENOTE_UNSUPPORTED, "committing an index of type %s is not supported", entry.type);
        entry.kind = CN_ENTRY_ADD;
        entry.partition = message->partition;
        entry.bucket = message->bucket;
        change->new_indexes.items[change->new_indexes.count++] = entry;
    }
    add_indexes(&change->base_indexes, message->base_indexes);
    add_vectors(change, &message->vectors);
    CN_TRY(add_entries(&change->entries, message, message->removed_files, CN_ENTRY_DELETE, err));
    CN_TRY(add_entries(&change->entries, message, message->new_files, CN_ENTRY_ADD, err));
    if (change->replaces) return CENOTE_OK;
    return add_entries(&change->changelog, message, message->changelog_files, CN_ENTRY_ADD, err);
}

static cenote_status make_room(cn_change *change, cn_messages messages, cn_arena *arena, cenote_error *err) {
    bool compaction = change->kind == CN_COMMIT_COMPACT;
    size_t files = 0, changelog = 0, new_indexes = 0, base_indexes = 0, vectors = 0;
    for (size_t i = 0; i < messages.count; i++) {
        const cn_message *message = &messages.items[i];
        files += compaction ? message->compact_before.count + message->compact_after.count
                            : message->removed_files.count + message->new_files.count;
        vectors += vector_file_count(compaction ? &message->compact_vectors : &message->vectors);
        changelog += compaction ? message->compact_changelog.count : message->changelog_files.count;
        new_indexes += message->new_indexes.count;
        base_indexes += message->base_indexes.count;
    }
    CN_NEW(change->entries.items, arena, files, err);
    CN_NEW(change->changelog.items, arena, changelog, err);
    CN_NEW(change->new_indexes.items, arena, new_indexes, err);
    CN_NEW(change->base_indexes.items, arena, base_indexes, err);
    CN_NEW(change->vectors.removed.items, arena, vectors, err);
    CN_NEW(change->vectors.added.items, arena, vectors, err);
    CN_NEW(change->partitions, arena, messages.count, err);
    return CENOTE_OK;
}

/* Java cannot read a table that adds one file twice. And deleting and adding one identity hides the file for good. */
static cenote_status check_distinct(const cn_change *change, cenote_error *err) {
    CN_AUTO(cn_map) seen = {0};
    CN_AUTO(cn_buffer) identity = {0};
    for (size_t i = 0; i < change->entries.count; i++) {
        bool added;
        CN_TRY(cn_manifest_entry_identity(&change->entries.items[i], &identity, err));
        CN_TRY(cn_map_add(&seen, cn_buffer_bytes(&identity), NULL, &added, err));
        if (!added)
            return cn_fail(err, CENOTE_INVALID, "the commit names the file %s twice",
                           change->entries.items[i].file.name);
    }
    return CENOTE_OK;
}

static cenote_status bound_partitions(cn_change *change, cn_arena *arena, cenote_error *err) {
    cn_manifest_entries one_each = {NULL, change->partition_numbers.keys.count};
    cn_stats *stats;
    CN_NEW(one_each.items, arena, one_each.count, err);
    for (size_t i = 0; i < one_each.count; i++) one_each.items[i].partition = change->partition_numbers.keys.items[i];
    CN_TRY(cn_partition_stats(change->config->partition.type, one_each, arena, &stats, err));
    change->partition_stats = stats;
    return CENOTE_OK;
}

cenote_status cn_change_build(const cn_table_config *config, const cn_commit_spec *spec, bool compaction,
                              cn_arena *arena, cn_change *out, cenote_error *err) {
    bool overwrite = !compaction && spec->overwrite != CN_OVERWRITE_NONE;
    CN_AUTO(cn_change) change = {
        .config = config,
        .kind = compaction  ? CN_COMMIT_COMPACT
                : overwrite ? CN_COMMIT_OVERWRITE
                            : CN_COMMIT_APPEND,
        .replaces = overwrite,
        .must_outrank = spec->is_staged && !compaction && !overwrite && !spec->dry_run,
        .by_predicate = overwrite && (spec->overwrite != CN_OVERWRITE_DYNAMIC || config->partition.count == 0),
        .predicate = overwrite && spec->overwrite == CN_OVERWRITE_STATIC ? spec->partitions : NULL,
    };
    CN_TRY(make_room(&change, spec->messages, arena, err));
    for (size_t i = 0; i < spec->messages.count; i++)
        CN_TRY((compaction ? add_compaction : add_new_files)(&change, &spec->messages.items[i], err));
    CN_TRY(check_distinct(&change, err));
    CN_TRY(bound_partitions(&change, arena, err));
    *out = CN_MOVE(change);
    return CENOTE_OK;
}
