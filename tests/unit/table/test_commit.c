/* Commits: what they publish, what they refuse, and commit messages as bytes. */
#include "meta/hash_index.h"
#include "meta/stats.h"
#include "support/sample_table.h"

#define PLAIN ((cn_commit_spec){0})

static cenote_status commit_file(cn_commit_spec spec, const char *partition, const char *name) {
    cn_message message = sample_message(partition, 0, name);
    return sample_commit(spec, &message);
}

static void assert_conflict(cenote_status status, const char *part) {
    sample_assert_refused(status, part);
    assert_int_equal(status, CENOTE_CONFLICT);
    assert_int_equal(sample_orphan_count(), 0);
}

/* Changes the stored form of the latest snapshot, as if another writer had made it. */
static void rewrite_latest(cn_snapshot snapshot) {
    SAMPLE_OK(cn_snapshot_format(&snapshot, &sample.arena, &sample.error));
    sample_put(cn_arena_printf(&sample.arena, "snapshot/snapshot-%" PRId64, snapshot.id),
               (const char *)snapshot.json.data);
}

static void snapshots_carry_their_parent_forward(void **state) {
    (void)state;
    sample_table_create("v INT", "manifest.merge-min-count=3;commit.user-prefix=job");
    SAMPLE_OK(commit_file((cn_commit_spec){.has_watermark = true, .watermark = 50}, "", "a"));
    assert_true(table.result.snapshot_id == 1 && table.result.rows_added == 10 && table.result.files_added == 1);
    assert_true(table.result.files_in_use && table.result.exclusive && !table.result.foreign_writer);
    cn_snapshot first = *sample_latest();
    assert_string_equal(first.writer_version, "cenote-" CENOTE_VERSION_STRING);
    assert_true(cn_starts_with(first.commit_user, "job_") && first.commit_identifier == CN_BATCH_IDENTIFIER);
    assert_int_equal(first.delta_list.size_bytes,
                     sample_get(cn_arena_printf(&sample.arena, "manifest/%s", first.delta_list.name)).size);
    first.writer_version = NULL;
    first.time_ms += 3600000;
    first.next_row_id = 7;
    first.statistics = "stat";
    first.index_manifest = "index";
    first.total_record_count = CN_ABSENT;
    rewrite_latest(first);

    table.faulty.not_exclusive = true;
    SAMPLE_OK(commit_file((cn_commit_spec){.has_watermark = true, .watermark = 40}, "", "b"));
    const cn_snapshot *second = sample_latest();
    assert_true(table.result.foreign_writer && !table.result.exclusive);
    assert_true(second->watermark == 50 && second->time_ms == first.time_ms && second->next_row_id == 7);
    assert_true(second->total_record_count == 20 && second->delta_record_count == 10);
    assert_string_equal(second->index_manifest, "index");
    assert_string_equal(second->statistics, "stat");

    cn_schema next = table.schema;
    next.id = 1;
    SAMPLE_OK(cn_schema_create(&table.direct, &next, &sample.error));
    sample_append("", 0, "c");
    sample_append("", 0, "d");
    assert_true(sample_latest()->schema_id == 1 && !sample_latest()->statistics);
    assert_int_equal(sample_manifests().count, 2);
    assert_string_equal(sample_live_files(), "a b c d ");
    next.id = 2;
    next.options = (cn_options){(cenote_option[]){{"row-tracking.enabled", "true"}, {0}}, 1, 1};
    SAMPLE_OK(cn_schema_create(&table.direct, &next, &sample.error));
    sample_assert_refused(commit_file(PLAIN, "", "e"), "row-tracking.enabled");
}

static void overwrites_replace_their_scope(void **state) {
    (void)state;
    sample_table_create("p INT, q INT, v INT", "partition=p,q");
    sample_append("1|1", 0, "a");
    sample_append("1|~", 0, "b");
    sample_append("2|1", 0, "c");
    sample_append("3|1", 0, "d");
    cn_commit_spec dynamic = {.overwrite = CN_OVERWRITE_DYNAMIC}, named = {.overwrite = CN_OVERWRITE_STATIC};
    SAMPLE_OK(sample_commit(PLAIN, NULL));
    SAMPLE_OK(sample_commit(dynamic, NULL));
    assert_true(table.result.outcome == CN_COMMIT_SKIPPED_EMPTY && table.result.snapshot_id == 4 &&
                sample_latest()->id == 4);
    SAMPLE_OK(commit_file(dynamic, "1|~", "e"));
    assert_string_equal(sample_live_files(), "a c d e ");

    SAMPLE_OK(
        cn_predicate_parse("p = 1", table.config.partition.type, &sample.arena, &named.partitions, &sample.error));
    sample_assert_refused(commit_file(named, "2|1", "x"), "p=2/q=1, which is outside");
    named.dry_run = true;
    faulty_store_arm(&table.faulty, FAULT_NONE, 0);
    SAMPLE_OK(sample_commit(named, NULL));
    assert_true(table.result.outcome == CN_COMMIT_DRY_RUN && table.result.rows_removed == 20 &&
                !table.result.files_in_use);
    assert_int_equal(faulty_store_count(&table.faulty, "put", NULL) + faulty_store_count(&table.faulty, "create", NULL),
                     0);
    named.dry_run = false;
    SAMPLE_OK(sample_commit(named, NULL));
    assert_string_equal(sample_live_files(), "c d ");
    assert_true(sample_latest()->commit_kind == CN_COMMIT_OVERWRITE && sample_latest()->delta_record_count == -20);
    SAMPLE_OK(commit_file((cn_commit_spec){.overwrite = CN_OVERWRITE_ALL}, "9|9", "f"));
    assert_string_equal(sample_live_files(), "f ");
    assert_int_equal(sample_latest()->total_record_count, 10);
    assert_int_equal(sample_orphan_count(), 0);

    sample_table_create("v INT", "");
    sample_append("", 0, "a");
    SAMPLE_OK(sample_commit(dynamic, NULL));
    assert_string_equal(sample_live_files(), "");
}

static cenote_status expect_statistics(void *deletes, cn_manifest_entry *entry, cenote_error *err) {
    (void)err;
    *(int *)deletes += entry->kind == CN_ENTRY_DELETE;
    assert_true(entry->file.key_stats.null_counts.count == 1 && entry->file.value_stats.null_counts.count == 1);
    return CENOTE_OK;
}

static void a_delete_repeats_the_statistics_of_its_add(void **state) {
    (void)state;
    sample_table_create("k INT", "primary-key=k;bucket=1");
    cn_message message = sample_message("", 0, "a");
    SAMPLE_OK(
        cn_data_file_set_stats(message.new_files.items, &table.config, &(cn_stats){0}, &sample.arena, &sample.error));
    SAMPLE_OK(sample_commit(PLAIN, &message));
    SAMPLE_OK(sample_commit((cn_commit_spec){.overwrite = CN_OVERWRITE_ALL}, NULL));
    int deletes = 0;
    SAMPLE_OK(
        cn_manifest_visit(&table.direct, &sample_manifests().items[1], expect_statistics, &deletes, &sample.error));
    assert_int_equal(deletes, 1);
}

static void another_encoding_is_the_same_partition(void **state) {
    (void)state;
    sample_table_create("p TIMESTAMP(6), v INT", "partition=p");
    cn_message old = sample_message("~", 0, "a");
    old.partition = sample_row(sample_type("ROW<p INT>"), "~");
    SAMPLE_OK(sample_commit(PLAIN, &old));
    SAMPLE_OK(commit_file((cn_commit_spec){.overwrite = CN_OVERWRITE_DYNAMIC}, "~", "b"));
    assert_string_equal(sample_live_files(), "b ");
}

static void identifiers_and_if_snapshot(void **state) {
    (void)state;
    sample_table_create("v INT", "");
    SAMPLE_OK(commit_file((cn_commit_spec){.has_if_snapshot = true, .user = "u"}, "", "a"));
    assert_conflict(commit_file((cn_commit_spec){.has_if_snapshot = true}, "", "x"), "is 1, not 0");
    cn_commit_spec numbered = {
        .user = "u", .has_identifier = true, .identifier = 5, .has_if_snapshot = true, .if_snapshot_id = 1};
    SAMPLE_OK(commit_file(numbered, "", "b"));
    sample_append("", 0, "c");
    SAMPLE_OK(commit_file(numbered, "", "x"));
    assert_true(table.result.outcome == CN_COMMIT_ALREADY_DONE && table.result.snapshot_id == 2 &&
                !table.result.files_in_use);
    numbered.identifier = 6;
    numbered.if_snapshot_id = 3;
    SAMPLE_OK(commit_file(numbered, "", "d"));
    assert_string_equal(sample_live_files(), "a b c d ");
}

static void replayed_and_impossible_messages_are_refused(void **state) {
    (void)state;
    sample_table_create("k INT", "bucket=2;bucket-key=k");
    cn_message messages[] = {sample_message("", 1, "a"), sample_message("", 1, "a")};
    cn_commit_spec spec = {.messages = {messages, 1}};
    sample_assert_refused(cn_commit(&table.site, table.ledger, &table.config, &spec, &table.result, &sample.error),
                          "bucket-1/a does not exist");
    sample_put("bucket-1/a", "rows");
    SAMPLE_OK(cn_commit(&table.site, table.ledger, &table.config, &spec, &table.result, &sample.error));
    for (; spec.overwrite <= CN_OVERWRITE_STATIC; spec.overwrite++) {
        assert_conflict(cn_commit(&table.site, table.ledger, &table.config, &spec, &table.result, &sample.error),
                        "already part");
        assert_true(table.result.files_in_use);
    }
    sample_assert_refused(sample_commit((cn_commit_spec){.messages = {messages, 2}}, NULL), "twice");
    messages[0].bucket = 2;
    sample_assert_refused(sample_commit(PLAIN, messages), "bucket 2 of 2");
    messages[1].partition = cn_bytes_of("x");
    sample_assert_refused(sample_commit(PLAIN, &messages[1]), "partition columns");
}

static void a_rescale_conflicts_and_so_does_an_outranked_upsert(void **state) {
    (void)state;
    sample_table_create("p INT, k INT", "primary-key=p,k;partition=p;bucket=2");
    sample_append("1", 0, "a");
    cn_commit_spec late = {.base = sample_latest()};
    cn_message message = sample_message("1", 1, "b");
    message.total_buckets = 4;
    assert_conflict(sample_commit(PLAIN, &message), "written for 4 buckets");
    SAMPLE_OK(sample_commit((cn_commit_spec){.overwrite = CN_OVERWRITE_DYNAMIC}, &message));
    assert_conflict(commit_file(late, "1", "x"), "bucket 1 of partition p=1 for 4");

    late.is_staged = true;
    for (int attempt = 0; attempt < 4; attempt++) {
        static const struct {
            const char *name, *key;
            int64_t sequence;
            bool stale;
        } files[] = {{"c", "7", 0, false}, {"d", "7", 0, true}, {"e", "8", 0, false}, {"f", "7", 1, false}};
        message = sample_message("2", 0, files[attempt].name);
        cn_data_file *file = message.new_files.items;
        file->min_key = file->max_key = sample_row(table.config.key.type, files[attempt].key);
        file->min_sequence = file->max_sequence = files[attempt].sequence;
        assert_int_equal(sample_commit(late, &message), files[attempt].stale ? CENOTE_CONFLICT : CENOTE_OK);
        assert_int_equal(table.result.stale, files[attempt].stale);
    }
}

static cn_message compaction(const char *input, const char *output, const char *least, const char *greatest) {
    cn_message message = sample_message("", 0, NULL);
    message.compact_before = sample_file(input);
    message.compact_after = sample_file(output);
    message.compact_after.items->level = 5;
    message.compact_after.items->min_key = sample_row(table.config.key.type, least);
    message.compact_after.items->max_key = sample_row(table.config.key.type, greatest);
    return message;
}

static void compactions_need_their_inputs_and_room(void **state) {
    (void)state;
    sample_table_create("k INT", "primary-key=k;bucket=1");
    cn_message message = compaction("a", "a", "1", "256");
    message.new_files = sample_file("a");
    message.changelog_files = sample_file("log");
    SAMPLE_OK(sample_commit((cn_commit_spec){.user = "u", .has_identifier = true}, &message));
    assert_true(table.result.snapshot_id == 2 && sample_latest()->commit_kind == CN_COMMIT_COMPACT);
    const cn_snapshot *first;
    SAMPLE_OK(cn_snapshot_load(&table.direct, 1, &sample.arena, &first, &sample.error));
    assert_true(first->changelog_record_count == 10 && !sample_latest()->changelog_list.name);

    message = compaction("a", "x", "300", "400");
    assert_conflict(sample_commit(PLAIN, &message), "compacted or removed the file a");
    assert_false(table.result.files_in_use);
    message = compaction("b", "x", "256", "400");
    message.new_files = sample_file("b");
    assert_conflict(sample_commit(PLAIN, &message),
                    "committed as snapshot 3, but not their compaction: the keys of a and x");
    assert_true(table.result.files_in_use);
    message = compaction("b", "c", "257", "400");
    SAMPLE_OK(sample_commit(PLAIN, &message));
    assert_string_equal(sample_live_files(), "a c ");
}

static cn_index_entries current_indexes(void) {
    cn_index_entries entries;
    SAMPLE_OK(
        cn_index_manifest_read(&table.direct, sample_latest()->index_manifest, &sample.arena, &entries, &sample.error));
    return entries;
}

/* Each letter of `keys` is a hash of the bucket's new index; NULL writes none. */
static cenote_status upsert(cn_overwrite overwrite, cn_index_entries base, const char *partition, int32_t bucket,
                            const char *keys) {
    cn_namer namer;
    cn_index_entry index;
    int32_t hashes[4];
    cn_namer_init(&namer, sample.context);
    cn_message message = sample_message(partition, bucket, cn_namer_next(&namer, "data-", NULL, &sample.arena));
    message.base_indexes = base;
    for (size_t i = 0; keys && keys[i]; i++) hashes[i] = (uint8_t)keys[i];
    if (keys)
        SAMPLE_OK(cn_hash_index_write(&table.direct, &table.config, &namer, message.partition, bucket, hashes,
                                      strlen(keys), &sample.arena, &index, &sample.error));
    message.new_indexes = (cn_index_entries){&index, keys != NULL};
    return sample_commit((cn_commit_spec){.overwrite = overwrite}, &message);
}

static void a_key_stays_in_one_dynamic_bucket(void **state) {
    (void)state;
    static const char *const clash = "changed which keys belong";
    cn_index_entries none = {0};
    sample_table_create("p INT, k INT", "primary-key=p,k;partition=p");
    SAMPLE_OK(upsert(CN_OVERWRITE_NONE, none, "1", 0, "a"));
    cn_index_entries first = current_indexes();
    assert_conflict(upsert(CN_OVERWRITE_NONE, none, "1", 0, "b"), clash);
    assert_conflict(upsert(CN_OVERWRITE_NONE, none, "1", 1, "a"), clash);
    SAMPLE_OK(upsert(CN_OVERWRITE_NONE, none, "2", 0, "a"));
    SAMPLE_OK(upsert(CN_OVERWRITE_NONE, first, "1", 0, "ba"));
    assert_int_equal(current_indexes().count, 2);
    assert_conflict(upsert(CN_OVERWRITE_NONE, first, "1", 1, "b"), clash);

    /* Updating known keys survives others' new keys, but not an overwrite that moves them. */
    SAMPLE_OK(upsert(CN_OVERWRITE_NONE, first, "1", 0, NULL));
    SAMPLE_OK(upsert(CN_OVERWRITE_DYNAMIC, none, "1", 0, "cd"));
    assert_conflict(upsert(CN_OVERWRITE_NONE, first, "1", 0, NULL), clash);
    assert_int_equal(current_indexes().count, 2);
    SAMPLE_OK(sample_commit((cn_commit_spec){.overwrite = CN_OVERWRITE_ALL}, NULL));
    assert_int_equal(current_indexes().count, 0);
}

static void messages_round_trip_and_detect_damage(void **state) {
    (void)state;
    CN_AUTO(cn_buffer) bytes = {0};
    sample_table_create("k INT", "primary-key=k");
    cn_message message = compaction("a", "b", "1", "2");
    cn_index_entry index = {.type = CN_INDEX_HASH, .name = "i", .global = &(cn_global_index){.field_id = 4}};
    message.base_indexes = (cn_index_entries){&index, 1};
    cn_messages parsed;
    SAMPLE_OK(cn_messages_serialize((cn_messages){&message, 1}, &bytes, &sample.error));
    SAMPLE_OK(cn_messages_parse(cn_buffer_bytes(&bytes), &sample.arena, &parsed, &sample.error));
    for (size_t at = 0; at < bytes.size; at++) {
        cn_messages ignored;
        assert_int_equal(cn_messages_parse((cn_bytes){bytes.data, at}, &sample.arena, &ignored, NULL), CENOTE_CORRUPT);
        bytes.data[at] ^= 0x10;
        assert_int_equal(cn_messages_parse(cn_buffer_bytes(&bytes), &sample.arena, &ignored, NULL), CENOTE_CORRUPT);
        bytes.data[at] ^= 0x10;
    }
    memset(bytes.data, 0, bytes.size);
    assert_true(parsed.count == 1 && parsed.items->total_buckets == -1 && parsed.items->new_files.count == 0);
    assert_string_equal(parsed.items->compact_before.items->name, "a");
    assert_true(cn_bytes_equal(parsed.items->compact_after.items->max_key, message.compact_after.items->max_key));
    assert_int_equal(parsed.items->base_indexes.items->global->field_id, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TABLE_TEST(snapshots_carry_their_parent_forward),
        TABLE_TEST(overwrites_replace_their_scope),
        TABLE_TEST(a_delete_repeats_the_statistics_of_its_add),
        TABLE_TEST(another_encoding_is_the_same_partition),
        TABLE_TEST(identifiers_and_if_snapshot),
        TABLE_TEST(replayed_and_impossible_messages_are_refused),
        TABLE_TEST(a_rescale_conflicts_and_so_does_an_outranked_upsert),
        TABLE_TEST(compactions_need_their_inputs_and_room),
        TABLE_TEST(a_key_stays_in_one_dynamic_bucket),
        TABLE_TEST(messages_round_trip_and_detect_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
