/* record.h: Avro records straight to and from C structs. A struct is described once, by slots. From those come the
 * schema to write, the encoder, and for each file's own schema a program that decodes it. */
#ifndef CN_META_RECORD_H
#define CN_META_RECORD_H

#include "base/context.h"
#include "cenote/store.h"
#include "format/avro/wire.h"

typedef enum {
    CN_SLOT_VERSION,   /* the int `size`, which is not stored; any other is refused */
    CN_SLOT_INT,       /* int32_t */
    CN_SLOT_WIDE_INT,  /* int64_t, written as an int; null is CN_ABSENT, here and in the next two */
    CN_SLOT_LONG,      /* int64_t */
    CN_SLOT_TIMESTAMP, /* int64_t */
    CN_SLOT_BYTES,     /* cn_bytes; null is a NULL pointer, here and below */
    CN_SLOT_TEXT,      /* const char * */
    CN_SLOT_LIST,      /* {items, count}, with items of `size` bytes that the one child describes */
    CN_SLOT_POINTER,   /* to a record of `size` bytes */
    CN_SLOT_RECORD,    /* of `size` bytes, in place; null is all-zero */
} cn_slot_kind;

typedef struct cn_slot {
    const char *name;
    cn_slot_kind kind;
    bool nullable;
    size_t offset, size;
    const struct cn_slot *children;
    size_t child_count;
} cn_slot;

/* For decoders. Each fails if the slot does not allow the value. */
CN_CHECKED cenote_status cn_slot_store_null(const cn_slot *slot, void *member, cenote_error *err);
CN_CHECKED cenote_status cn_slot_check_version(const cn_slot *slot, int64_t version, cenote_error *err);

/* Appends the Avro schema of a record slot. */
void cn_record_schema(const cn_slot *record, cn_buffer *out);
void cn_record_encode(const cn_slot *record, const void *value, cn_buffer *out);

typedef struct cn_record_step cn_record_step;
/* Fields are matched by name. Unknown ones are skipped, and missing ones are null if the slot allows that. */
CN_CHECKED cenote_status cn_record_compile(const cn_slot *record, const cn_avro_node *schema, cn_arena *arena,
                                           const cn_record_step **out, cenote_error *err);
/* Sets every member that has a slot. Bytes borrow from the input; texts and lists go to the arena. */
CN_CHECKED cenote_status cn_record_decode(const cn_record_step *program, cn_avro_input *in, cn_arena *arena, void *out,
                                          cenote_error *err);

/* A whole file of records, to and from an array. The items borrow nothing from `file`. */
typedef struct {
    void *items;
    size_t count;
} cn_records;
CN_CHECKED cenote_status cn_records_decode(const cn_slot *record, cn_bytes file, cn_arena *arena, cn_records *out,
                                           cenote_error *err);
/* Shows each record of the blocks that start in `part` of the file. It lives in `item` and is borrowed for the call. */
typedef cenote_status (*cn_record_visitor)(void *state, cenote_error *err);
CN_CHECKED cenote_status cn_records_visit(const cn_slot *record, cn_bytes file, cenote_range part, void *item,
                                          cn_record_visitor visit, void *state, cenote_error *err);
/* Encodes records from the front of `records`, and takes them off it, until the file reaches `target_bytes`.
 * The file goes to the arena. */
CN_CHECKED cenote_status cn_records_encode(const cenote_context *context, const cn_slot *record, const char *codec,
                                           uint64_t target_bytes, cn_records *records, cn_arena *arena, cn_bytes *out,
                                           cenote_error *err);

#endif
