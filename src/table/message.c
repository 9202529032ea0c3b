/* message.c: commit messages as bytes: a magic, a version, Avro records without a schema, and a CRC-32 of all that.
 * The records hold those of meta/layouts.h, so a change to a layout there needs a new version here. */
#include "table/message.h"

#include "base/compress.h"
#include "meta/layouts.h"

#define MAGIC "CNMS"
#define VERSION 1
#define HEADER_BYTES 5
#define CHECKSUM_BYTES 4

static const cn_slot message_fields[] = {
    CN_SLOT("partition", CN_SLOT_BYTES, CN_REQUIRED, cn_message, partition),
    CN_SLOT("bucket", CN_SLOT_INT, CN_REQUIRED, cn_message, bucket),
    CN_SLOT("total_buckets", CN_SLOT_INT, CN_REQUIRED, cn_message, total_buckets),
    CN_LIST_SLOT("new_files", CN_REQUIRED, cn_message, new_files, cn_data_file_layout),
    CN_LIST_SLOT("changelog_files", CN_REQUIRED, cn_message, changelog_files, cn_data_file_layout),
    CN_LIST_SLOT("removed_files", CN_REQUIRED, cn_message, removed_files, cn_data_file_layout),
    CN_LIST_SLOT("removed_vectors", CN_REQUIRED, cn_message, vectors.removed, cn_index_entry_layout),
    CN_LIST_SLOT("added_vectors", CN_REQUIRED, cn_message, vectors.added, cn_index_entry_layout),
    CN_LIST_SLOT("compact_before", CN_REQUIRED, cn_message, compact_before, cn_data_file_layout),
    CN_LIST_SLOT("compact_after", CN_REQUIRED, cn_message, compact_after, cn_data_file_layout),
    CN_LIST_SLOT("compact_changelog", CN_REQUIRED, cn_message, compact_changelog, cn_data_file_layout),
    CN_LIST_SLOT("compact_removed_vectors", CN_REQUIRED, cn_message, compact_vectors.removed, cn_index_entry_layout),
    CN_LIST_SLOT("compact_added_vectors", CN_REQUIRED, cn_message, compact_vectors.added, cn_index_entry_layout),
    CN_LIST_SLOT("new_indexes", CN_REQUIRED, cn_message, new_indexes, cn_index_entry_layout),
    CN_LIST_SLOT("base_indexes", CN_REQUIRED, cn_message, base_indexes, cn_index_entry_layout),
    CN_SLOT("base_snapshot_id", CN_SLOT_LONG, CN_REQUIRED, cn_message, base_snapshot_id),
    CN_SLOT("base_run_count", CN_SLOT_LONG, CN_REQUIRED, cn_message, base_run_count),
    CN_SLOT("base_list_name", CN_SLOT_TEXT, CN_NULLABLE, cn_message, base_list_name),
};
static const cn_slot message_layout = CN_STRUCT_SLOT(CN_REQUIRED, cn_message, message_fields);
static const cn_slot list_fields[] = {
    {"messages", CN_SLOT_LIST, CN_REQUIRED, 0, sizeof(cn_message), &message_layout, 1},
};
static const cn_slot list_layout = CN_STRUCT_SLOT(CN_REQUIRED, cn_messages, list_fields);

cenote_status cn_messages_serialize(cn_messages messages, cn_buffer *out, cenote_error *err) {
    size_t start = out->size;
    cn_buffer_append_text(out, MAGIC);
    cn_buffer_append_byte(out, VERSION);
    cn_record_encode(&list_layout, &messages, out);
    CN_TRY(cn_buffer_check(out, err));
    uint8_t checksum[CHECKSUM_BYTES];
    cn_store_be32(checksum, cn_crc32(0, (cn_bytes){out->data + start, out->size - start}));
    cn_buffer_append(out, checksum, sizeof checksum);
    return cn_buffer_check(out, err);
}

static cenote_status decode(cn_bytes body, cn_arena *arena, cn_messages *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) json = {0};
    const cn_avro_node *schema;
    const cn_record_step *program;
    cn_record_schema(&list_layout, &json);
    CN_TRY(cn_buffer_check(&json, err));
    CN_TRY(cn_avro_schema_parse(cn_buffer_bytes(&json), &scratch, &schema, err));
    CN_TRY(cn_record_compile(&list_layout, schema, &scratch, &program, err));
    CN_SET(body.data, cn_arena_copy(arena, body.data, body.size), err);
    cn_avro_input in = cn_avro_input_over(body);
    CN_TRY(cn_record_decode(program, &in, arena, out, err));
    return cn_cursor_left(&in.cursor) ? cn_fail(err, CENOTE_CORRUPT, "bytes follow the last message") : CENOTE_OK;
}

cenote_status cn_messages_parse(cn_bytes bytes, cn_arena *arena, cn_messages *out, cenote_error *err) {
    if (bytes.size < HEADER_BYTES + CHECKSUM_BYTES || memcmp(bytes.data, MAGIC, strlen(MAGIC)) != 0)
        return cn_fail(err, CENOTE_CORRUPT, "these bytes are not Cenote's commit messages");
    bytes.size -= CHECKSUM_BYTES;
    if (cn_crc32(0, bytes) != cn_load_be32(bytes.data + bytes.size))
        return cn_fail(err, CENOTE_CORRUPT, "the commit messages are damaged: their checksum is wrong");
    if (bytes.data[strlen(MAGIC)] != VERSION)
        return cn_fail(err, CENOTE_UNSUPPORTED, "commit messages of version %d are not supported",
                       bytes.data[strlen(MAGIC)]);
    cn_messages messages;
    CN_TRY(cn_context(decode((cn_bytes){bytes.data + HEADER_BYTES, bytes.size - HEADER_BYTES}, arena, &messages, err),
                      err, "commit messages"));
    *out = messages;
    return CENOTE_OK;
}
