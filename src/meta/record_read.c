/* record_read.c: compiles a file's schema against slots, and runs the result over the file's bytes. */
#include "format/avro/container.h"
#include "meta/record.h"
#include "meta/snapshot.h"

/* Steps that have no slot kind of their own. */
enum { STEP_SKIP = CN_SLOT_RECORD + 1, STEP_NULL };

struct cn_record_step {
    int action;
    size_t offset;
    const cn_slot *slot;
    const cn_avro_node *node;
    const cn_avro_node *choice; /* the union around `node`, or NULL */
    size_t value_branch;
    struct cn_record_step *children;
    size_t child_count;
};

static bool accepts(cn_slot_kind slot, cn_avro_kind kind) {
    switch (slot) {
    case CN_SLOT_BYTES:
    case CN_SLOT_TEXT: return kind == CN_AVRO_BYTES || kind == CN_AVRO_STRING;
    case CN_SLOT_LIST: return kind == CN_AVRO_ARRAY;
    case CN_SLOT_POINTER:
    case CN_SLOT_RECORD: return kind == CN_AVRO_RECORD;
    default: return kind == CN_AVRO_INT || kind == CN_AVRO_LONG;
    }
}

static cenote_status compile(const cn_slot *slot, const cn_avro_node *node, cn_arena *arena, cn_record_step *out,
                             cenote_error *err);

static cenote_status compile_fields(const cn_slot *record, const cn_avro_node *node, cn_arena *arena,
                                    cn_record_step *out, cenote_error *err) {
    CN_NEW(out->children, arena, node->count + record->child_count, err);
    for (size_t i = 0; i < node->count; i++) out->children[i] = (cn_record_step){STEP_SKIP, .node = node->children[i]};
    out->child_count = node->count;
    for (const cn_slot *slot = record->children; slot < record->children + record->child_count; slot++) {
        ptrdiff_t field = cn_names_find((cn_names){node->labels, node->count}, slot->name);
        if (field >= 0)
            CN_TRY(compile(slot, node->children[field], arena, &out->children[field], err));
        else if (slot->nullable)
            out->children[out->child_count++] = (cn_record_step){STEP_NULL, slot->offset, .slot = slot};
        else
            return cn_fail(err, CENOTE_CORRUPT, "the field %s is missing", slot->name);
    }
    return CENOTE_OK;
}

static cenote_status compile(const cn_slot *slot, const cn_avro_node *node, cn_arena *arena, cn_record_step *out,
                             cenote_error *err) {
    const cn_avro_node *inner = cn_avro_unwrap(node);
    *out = (cn_record_step){(int)slot->kind, slot->offset, slot, inner, .choice = inner != node ? node : NULL};
    out->value_branch = out->choice && node->children[0] != inner;
    if (!accepts(slot->kind, inner->kind))
        return cn_fail(err, CENOTE_CORRUPT, "the field %s has the wrong type", slot->name);
    if (inner->kind == CN_AVRO_RECORD) return compile_fields(slot, inner, arena, out, err);
    if (inner->kind != CN_AVRO_ARRAY) return CENOTE_OK;
    CN_NEW(out->children, arena, 1, err);
    return compile(slot->children, inner->children[0], arena, out->children, err);
}

cenote_status cn_record_compile(const cn_slot *record, const cn_avro_node *schema, cn_arena *arena,
                                const cn_record_step **out, cenote_error *err) {
    cn_record_step *program;
    CN_NEW(program, arena, 1, err);
    *out = program;
    return compile(record, schema, arena, program, err);
}

cenote_status cn_slot_store_null(const cn_slot *slot, void *member, cenote_error *err) {
    if (!slot->nullable) return cn_fail(err, CENOTE_CORRUPT, "the field %s is null", slot->name);
    switch (slot->kind) {
    case CN_SLOT_BYTES: *(cn_bytes *)member = (cn_bytes){0}; break;
    case CN_SLOT_TEXT:
    case CN_SLOT_POINTER: memset(member, 0, sizeof(void *)); break;
    case CN_SLOT_LIST: memset(member, 0, sizeof(cn_records)); break;
    case CN_SLOT_RECORD: memset(member, 0, slot->size); break;
    default: *(int64_t *)member = CN_ABSENT; break;
    }
    return CENOTE_OK;
}

static cenote_status decode_text(cn_avro_input *in, cn_arena *arena, const char **out, cenote_error *err) {
    cn_bytes bytes;
    CN_TRY(cn_avro_read_bytes(in, &bytes, err));
    if (memchr(bytes.data, 0, bytes.size)) return cn_fail(err, CENOTE_CORRUPT, "a name holds a zero byte");
    CN_SET(*out, cn_arena_copy(arena, bytes.data, bytes.size), err);
    return CENOTE_OK;
}

cenote_status cn_slot_check_version(const cn_slot *slot, int64_t version, cenote_error *err) {
    if (version == (int64_t)slot->size) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s %" PRId64 " is not supported; expected %zu", slot->name, version,
                   slot->size);
}

static cenote_status decode_fields(const cn_record_step *step, cn_avro_input *in, cn_arena *arena, char *record,
                                   cenote_error *err);
static cenote_status decode_list(const cn_record_step *step, cn_avro_input *in, cn_arena *arena, void *member,
                                 cenote_error *err);

static CN_ALWAYS_INLINE cenote_status decode_member(const cn_record_step *step, cn_avro_input *in, cn_arena *arena,
                                                    void *member, cenote_error *err) {
    if (step->choice) {
        size_t branch;
        CN_TRY(cn_avro_read_choice(in, step->choice, &branch, err));
        if (branch != step->value_branch) return cn_slot_store_null(step->slot, member, err);
    }
    char *record;
    int32_t narrow;
    int64_t version;
    switch (step->action) {
    case STEP_SKIP: return cn_avro_skip(in, step->node, err);
    case STEP_NULL: return cn_slot_store_null(step->slot, member, err);
    case CN_SLOT_VERSION:
        CN_TRY(cn_avro_read_long(in, &version, err));
        return cn_slot_check_version(step->slot, version, err);
    case CN_SLOT_INT: return cn_avro_read_int(in, member, err);
    case CN_SLOT_WIDE_INT:
        CN_TRY(cn_avro_read_int(in, &narrow, err));
        *(int64_t *)member = narrow;
        return CENOTE_OK;
    case CN_SLOT_BYTES: return cn_avro_read_bytes(in, member, err);
    case CN_SLOT_TEXT: return decode_text(in, arena, member, err);
    case CN_SLOT_LIST: return decode_list(step, in, arena, member, err);
    case CN_SLOT_RECORD: return decode_fields(step, in, arena, member, err);
    case CN_SLOT_POINTER:
        CN_NEW(record, arena, step->slot->size, err);
        memcpy(member, &record, sizeof record);
        return decode_fields(step, in, arena, record, err);
    default: return cn_avro_read_long(in, member, err);
    }
}

static cenote_status decode_fields(const cn_record_step *step, cn_avro_input *in, cn_arena *arena, char *record,
                                   cenote_error *err) {
    for (const cn_record_step *field = step->children; field < step->children + step->child_count; field++)
        CN_TRY(decode_member(field, in, arena, record + field->offset, err));
    return CENOTE_OK;
}

/* Makes room for `extra` more items, growing geometrically because a list may come in many runs. */
static cenote_status extend(cn_records *list, size_t *capacity, size_t extra, size_t item_size, cn_arena *arena,
                            cenote_error *err) {
    if (list->count + extra <= *capacity) return CENOTE_OK;
    void *items;
    *capacity = CN_MAX(list->count + extra, 2 * *capacity);
    CN_SET(items, cn_arena_alloc(arena, *capacity, item_size), err);
    if (list->count > 0) memcpy(items, list->items, list->count * item_size);
    list->items = items;
    return CENOTE_OK;
}

/* Most of a manifest's values are null counts of one byte. Takes those at the front of a run, and says how many. */
static size_t take_small_longs(const cn_record_step *step, cn_avro_input *in, size_t run, cn_records *list) {
    if (!step->choice) return 0;
    const uint8_t *pairs = in->cursor.data + in->cursor.pos;
    int64_t *out = (int64_t *)list->items + list->count;
    size_t most = CN_MIN(run, cn_cursor_left(&in->cursor) / 2), taken = 0, branch = step->value_branch * 2;
    for (; taken < most && pairs[2 * taken] == branch && !(pairs[2 * taken + 1] & 0x81); taken++)
        out[taken] = pairs[2 * taken + 1] >> 1;
    in->cursor.pos += 2 * taken;
    list->count += taken;
    return taken;
}

/* An empty list is not null, so it needs something to point at. */
static max_align_t no_items;

static cenote_status decode_list(const cn_record_step *step, cn_avro_input *in, cn_arena *arena, void *member,
                                 cenote_error *err) {
    cn_records list = {&no_items, 0};
    for (size_t capacity = 0, run, size = step->slot->size;;) {
        CN_TRY(cn_avro_read_run(in, step->node, &run, err));
        if (run == 0) break;
        CN_TRY(extend(&list, &capacity, run, size, arena, err));
        if (step->children->action == CN_SLOT_LONG) run -= take_small_longs(step->children, in, run, &list);
        for (; run > 0; run--)
            CN_TRY(decode_member(step->children, in, arena, (char *)list.items + list.count++ * size, err));
    }
    memcpy(member, &list, sizeof list);
    return CENOTE_OK;
}

cenote_status cn_record_decode(const cn_record_step *program, cn_avro_input *in, cn_arena *arena, void *out,
                               cenote_error *err) {
    return decode_member(program, in, arena, out, err);
}

typedef struct {
    cn_arena arena;
    cn_cursor file;
    cn_avro_header header;
    const cn_record_step *program;
    cn_avro_unpacker unpacker;
} record_file;

static void record_file_clear(record_file *self) {
    cn_avro_unpacker_clear(&self->unpacker);
    cn_arena_clear(&self->arena);
}

static cenote_status record_file_open(record_file *self, const cn_slot *record, cn_bytes file, cenote_error *err) {
    self->file = cn_cursor_over(file);
    CN_TRY(cn_avro_header_read(&self->file, &self->arena, &self->header, err));
    return cn_record_compile(record, self->header.schema, &self->arena, &self->program, err);
}

static cenote_status next_block(record_file *self, cn_avro_input *in, uint64_t *record_count, cenote_error *err) {
    cn_avro_block block;
    CN_TRY(cn_avro_block_read(&self->file, &self->header, &block, err));
    *record_count = block.record_count;
    return cn_avro_unpack(&self->unpacker, &self->header, block, in, err);
}

cenote_status cn_records_visit(const cn_slot *record, cn_bytes file, cenote_range part, void *item,
                               cn_record_visitor visit, void *state, cenote_error *err) {
    CN_AUTO(record_file) self = {0};
    CN_TRY(record_file_open(&self, record, file, err));
    cn_avro_block skipped;
    while (self.file.pos < part.offset) CN_TRY(cn_avro_block_read(&self.file, &self.header, &skipped, err));
    while (self.file.pos < part.offset + part.size_bytes) {
        CN_AUTO(cn_arena) scratch = {0};
        cn_avro_input in;
        uint64_t count;
        CN_TRY(next_block(&self, &in, &count, err));
        for (; count > 0; count--) {
            CN_TRY(cn_record_decode(self.program, &in, &scratch, item, err));
            CN_TRY(visit(state, err));
        }
        CN_TRY(cn_avro_block_finish(&in, err));
    }
    return CENOTE_OK;
}

cenote_status cn_records_decode(const cn_slot *record, cn_bytes file, cn_arena *arena, cn_records *out,
                                cenote_error *err) {
    CN_AUTO(record_file) self = {0};
    cn_records list = {&no_items, 0};
    size_t capacity = 0;
    CN_TRY(record_file_open(&self, record, file, err));
    while (cn_cursor_left(&self.file) > 0) {
        cn_avro_input in;
        uint64_t count;
        CN_TRY(next_block(&self, &in, &count, err));
        CN_SET(in.cursor.data, cn_arena_copy(arena, in.cursor.data, in.cursor.size), err);
        for (; count > 0; count--) {
            CN_TRY(extend(&list, &capacity, 1, record->size, arena, err));
            CN_TRY(cn_record_decode(self.program, &in, arena, (char *)list.items + list.count++ * record->size, err));
        }
        CN_TRY(cn_avro_block_finish(&in, err));
    }
    *out = list;
    return CENOTE_OK;
}
