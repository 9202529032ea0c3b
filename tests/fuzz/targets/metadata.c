/* metadata.c: a table's own files, splits and commit messages. Checksums are put right, so that damage gets past them.
 */
#include "base/compress.h"
#include "base/cursor.h"
#include "fuzz.h"
#include "meta/file_index/file_index.h"
#include "meta/manifest.h"
#include "meta/vectors.h"
#include "table/message.h"
#include "table/split.h"

enum { SPLIT_HEADER_BYTES = 16, CHECKSUM_BYTES = 4, INDEXED_ROWS = 40, VECTOR_ROWS = 1 << 18 };

static cenote_status put_in_table(fuzz_trial *trial, const char *path, cn_bytes bytes, cn_site *site) {
    CN_TRY(cn_site_init(trial->context, trial->store, "/t", NULL, &trial->arena, site, trial->err));
    return cn_store_put(trial->store, path, bytes, CN_PUT_FRESH, trial->err);
}

cenote_status fuzz_schema(fuzz_trial *trial) {
    cn_schema schema;
    cn_table_config config;
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(cn_schema_parse(trial->input, &trial->arena, &schema, trial->err));
    CN_TRY(cn_schema_format(&schema, &text, trial->err));
    CN_TRY(cn_table_config_parse(&schema, NULL, &trial->arena, &config, trial->err));
    return cn_file_index_check(&config, trial->err);
}

cenote_status fuzz_snapshot(fuzz_trial *trial) {
    cn_snapshot snapshot;
    CN_TRY(cn_snapshot_parse(trial->input, &trial->arena, &snapshot, trial->err));
    return cn_snapshot_format(&snapshot, &trial->arena, trial->err);
}

static cenote_status keep_entry(void *state, cn_manifest_entry *entry, cenote_error *err) {
    fuzz_trial *trial = state;
    CN_AUTO(cn_buffer) identity = {0};
    CN_TRY(cn_manifest_entry_identity(entry, &identity, err));
    return cn_data_file_keep(&entry->file, &trial->arena, err);
}

/* The first byte chooses a manifest, a manifest list or an index manifest. */
cenote_status fuzz_manifest(fuzz_trial *trial) {
    size_t kind = fuzz_choose(trial, 3);
    cn_site site;
    cn_manifests manifests;
    cn_index_entries indexes;
    int64_t count = 0, size = (int64_t)trial->input.size;
    CN_TRY(put_in_table(trial, "/t/manifest/m", trial->input, &site));
    if (kind == 0)
        return cn_manifest_visit_part(&site, &(cn_manifest){.name = "m", .size_bytes = size}, trial->input,
                                      (cn_range){0, trial->input.size}, keep_entry, trial, &count, trial->err);
    if (kind == 1)
        return cn_manifest_list_read(&site, (cn_list_file){.name = "m", .size_bytes = size}, &trial->arena, &manifests,
                                     trial->err);
    CN_TRY(cn_index_manifest_read(&site, "m", &trial->arena, &indexes, trial->err));
    return cn_vectors_attach(indexes, NULL, 0, trial->err);
}

/* A damaged index is ignored, so the target fails when no filter is narrowed. */
cenote_status fuzz_file_index(fuzz_trial *trial) {
    static const char *const filters[] = {
        "i = 3",
        "i = 77",
        "i IN (-5, 1, 99)",
        "i > 10",
        "i IS NULL",
        "i <> 2",
        "s = 'word 2'",
        "s >= 'word'",
        "s LIKE 'w%'",
        "l <= 4",
        "l = 5 OR i < 2",
        "d = 1.5",
        "d < 3",
        "b",
        "m > 1.25",
        "day = '2024-01-03'",
        "s IS NULL",
        "ms > '2024-01-02 00:00:00'",
    };
    cn_site site;
    CN_TRY(cn_site_init(trial->context, trial->store, "/t", NULL, &trial->arena, &site, trial->err));
    cn_data_file file = cn_data_file_blank();
    file.name = "data";
    file.row_count = INDEXED_ROWS;
    file.embedded_index = trial->input;
    cn_index_query query = {.site = &site, .file = &file, .written = fuzz_scalars(), .row = fuzz_scalars()};
    bool narrowed = false;
    for (size_t i = 0; i < CN_COUNT(filters); i++) {
        cn_candidates found;
        CN_ASSERT(cn_predicate_parse(filters[i], query.row, &trial->arena, &query.filter, NULL) == CENOTE_OK);
        CN_TRY(cn_file_index_search(&query, &trial->arena, &found, trial->err));
        narrowed |= found.none || (found.bits && cn_bits_count(found.bits, 0, INDEXED_ROWS) < INDEXED_ROWS);
    }
    return narrowed ? CENOTE_OK : cn_fail(trial->err, CENOTE_CORRUPT, "the index is of no use");
}

/* The input is the body of a block. */
cenote_status fuzz_vector(fuzz_trial *trial) {
    CN_AUTO(cn_buffer) content = {0};
    uint8_t head[5] = {CN_VECTOR_FILE_VERSION}, checksum[CHECKSUM_BYTES];
    cn_store_be32(head + 1, (uint32_t)trial->input.size);
    cn_store_be32(checksum, cn_crc32(0, trial->input));
    cn_buffer_append(&content, head, sizeof head);
    cn_buffer_append(&content, trial->input.data, trial->input.size);
    cn_buffer_append(&content, checksum, sizeof checksum);
    cn_site site;
    CN_TRY(put_in_table(trial, "/t/index/v", cn_buffer_bytes(&content), &site));

    /* A wide vector's magic number starts with this byte, and its length counts the frame. */
    bool is_wide = trial->input.size && trial->input.data[0] == 0xd1;
    cn_vector_range range = {"data", 1, (int32_t)(is_wide ? content.size - 1 : trial->input.size), CN_ABSENT};
    cn_index_entry index = {.name = "v", .size_bytes = (int64_t)content.size, .external_path = "/t/index/v"};
    cn_data_file file = {.name = "data", .row_count = VECTOR_ROWS, .vector = {&index, &range}};
    cn_table_config config = {0};
    const uint8_t *kept;
    CN_AUTO(cn_bitmap) deleted = {0};
    CN_TRY(cn_vector_selection(&site, &config, &file, NULL, &trial->arena, &kept, trial->err));
    CN_TRY(cn_vector_load(&site, &config, file.vector, &deleted, trial->err));
    CN_ASSERT(cn_bits_count(kept, 0, VECTOR_ROWS) + cn_bitmap_count(&deleted) == VECTOR_ROWS);
    return cn_vector_encode(&deleted, is_wide, &content, &range, trial->err);
}

/* A split is a header and then commit messages. */
cenote_status fuzz_message(fuzz_trial *trial) {
    uint8_t *data = (uint8_t *)fuzz_copy(trial, trial->input);
    cn_bytes bytes = {data, trial->input.size};
    CN_AUTO(cn_buffer) again = {0};
    size_t start = cn_starts_with((char *)data, "CNSP") ? SPLIT_HEADER_BYTES : 0;
    if (bytes.size >= start + CHECKSUM_BYTES) {
        size_t end = bytes.size - CHECKSUM_BYTES;
        cn_store_be32(data + end, cn_crc32(0, (cn_bytes){data + start, end - start}));
    }
    if (start) {
        cn_split split;
        int64_t snapshot_id = bytes.size >= start ? (int64_t)cn_load_le64(data + 8) : 0;
        CN_TRY(cn_split_parse(bytes, snapshot_id, &trial->arena, &split, trial->err));
        return cn_split_serialize(&split, snapshot_id, &again, trial->err);
    }
    cn_messages messages;
    CN_TRY(cn_messages_parse(bytes, &trial->arena, &messages, trial->err));
    CN_TRY(cn_messages_serialize(messages, &again, trial->err));
    CN_ASSERT(cn_messages_parse(cn_buffer_bytes(&again), &trial->arena, &messages, NULL) == CENOTE_OK);
    return CENOTE_OK;
}
