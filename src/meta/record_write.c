/* record_write.c: the schema and the encoding of structs that slots describe. */
#include "format/avro/container.h"
#include "meta/record.h"
#include "meta/snapshot.h"

/* A nested record's name is the path to it. */
typedef struct name_path {
    const struct name_path *parent;
    const char *name;
} name_path;

static void append_name(const name_path *path, cn_buffer *out) {
    if (path->parent) append_name(path->parent, out);
    cn_buffer_printf(out, "%s%s", path->parent ? "_" : "", path->name);
}

static void append_type(const cn_slot *slot, const name_path *path, cn_buffer *out);

static void append_record_type(const cn_slot *slot, const name_path *path, cn_buffer *out) {
    cn_buffer_append_text(out, "{\"type\":\"record\",\"name\":\"");
    append_name(path, out);
    if (!path->parent) cn_buffer_append_text(out, "\",\"namespace\":\"" CN_AVRO_PAIMON_NAMESPACE);
    cn_buffer_append_text(out, "\",\"fields\":[");
    for (size_t i = 0; i < slot->child_count; i++) {
        const cn_slot *field = &slot->children[i];
        cn_buffer_printf(out, "%s{\"name\":\"%s\",\"type\":", i ? "," : "", field->name);
        append_type(field, &(name_path){path, field->name}, out);
        cn_buffer_append_text(out, field->nullable ? ",\"default\":null}" : "}");
    }
    cn_buffer_append_text(out, "]}");
}

static void append_type(const cn_slot *slot, const name_path *path, cn_buffer *out) {
    static const char *const scalars[] = {
        [CN_SLOT_VERSION] = "\"int\"",
        [CN_SLOT_INT] = "\"int\"",
        [CN_SLOT_WIDE_INT] = "\"int\"",
        [CN_SLOT_LONG] = "\"long\"",
        [CN_SLOT_TIMESTAMP] = "{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}",
        [CN_SLOT_BYTES] = "\"bytes\"",
        [CN_SLOT_TEXT] = "\"string\"",
    };
    if (slot->nullable) cn_buffer_append_text(out, "[\"null\",");
    if (slot->kind == CN_SLOT_LIST) {
        cn_buffer_append_text(out, "{\"type\":\"array\",\"items\":");
        append_type(slot->children, path, out);
        cn_buffer_append_byte(out, '}');
    } else if (slot->kind == CN_SLOT_RECORD || slot->kind == CN_SLOT_POINTER) {
        append_record_type(slot, path, out);
    } else {
        cn_buffer_append_text(out, scalars[slot->kind]);
    }
    if (slot->nullable) cn_buffer_append_byte(out, ']');
}

void cn_record_schema(const cn_slot *record, cn_buffer *out) {
    append_record_type(record, &(name_path){NULL, CN_AVRO_PAIMON_RECORD}, out);
}

/* Bytes, texts, lists and pointers all start with their pointer. */
static const void *pointer_in(const void *member) {
    const void *pointer;
    memcpy(&pointer, member, sizeof pointer);
    return pointer;
}

static bool is_present(const cn_slot *slot, const void *member) {
    if (slot->kind >= CN_SLOT_WIDE_INT && slot->kind <= CN_SLOT_TIMESTAMP) return *(const int64_t *)member != CN_ABSENT;
    return slot->kind < CN_SLOT_BYTES || slot->kind == CN_SLOT_RECORD || pointer_in(member);
}

static void encode_member(const cn_slot *slot, const void *member, cn_buffer *out) {
    if (slot->nullable) cn_avro_append_presence(out, is_present(slot, member));
    if (slot->nullable && !is_present(slot, member)) return;
    cn_records list;
    switch (slot->kind) {
    case CN_SLOT_VERSION: cn_buffer_append_zigzag(out, (int64_t)slot->size); break;
    case CN_SLOT_INT: cn_buffer_append_zigzag(out, *(const int32_t *)member); break;
    case CN_SLOT_BYTES: cn_avro_append_bytes(out, *(const cn_bytes *)member); break;
    case CN_SLOT_TEXT: cn_avro_append_bytes(out, cn_bytes_of(pointer_in(member) ? pointer_in(member) : "")); break;
    case CN_SLOT_POINTER: cn_record_encode(slot, pointer_in(member), out); break;
    case CN_SLOT_RECORD: cn_record_encode(slot, member, out); break;
    case CN_SLOT_LIST:
        memcpy(&list, member, sizeof list);
        if (list.count > 0) cn_buffer_append_zigzag(out, (int64_t)list.count);
        for (size_t i = 0; i < list.count; i++) encode_member(slot->children, (char *)list.items + i * slot->size, out);
        cn_buffer_append_byte(out, 0);
        break;
    default: cn_buffer_append_zigzag(out, *(const int64_t *)member); break;
    }
}

void cn_record_encode(const cn_slot *record, const void *value, cn_buffer *out) {
    for (size_t i = 0; i < record->child_count; i++)
        encode_member(&record->children[i], (const char *)value + record->children[i].offset, out);
}

cenote_status cn_records_encode(const cenote_context *context, const cn_slot *record, const char *codec,
                                uint64_t target_bytes, cn_records *records, cn_arena *arena, cn_bytes *out,
                                cenote_error *err) {
    CN_AUTO(cn_buffer) schema = {0};
    CN_AUTO(cn_avro_packer) packer = {0};
    cn_record_schema(record, &schema);
    CN_TRY(cn_buffer_check(&schema, err));
    CN_TRY(cn_avro_packer_start(&packer, context, cn_buffer_bytes(&schema), codec, 1, err));
    for (bool full = false; records->count > 0 && !full; full = packer.file.size >= target_bytes) {
        cn_record_encode(record, records->items, &packer.block);
        CN_TRY(cn_avro_packer_add(&packer, err));
        *records = (cn_records){(char *)records->items + record->size, records->count - 1};
    }
    CN_TRY(cn_avro_packer_flush(&packer, err));
    out->size = packer.file.size;
    CN_SET(out->data, cn_arena_copy(arena, packer.file.data, packer.file.size), err);
    return CENOTE_OK;
}
