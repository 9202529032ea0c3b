/* record_orc.c: binds slots to the columns of an ORC file by name, and fills structs from its batches. */
#include "meta/record_orc.h"

#include "format/orc/orc.h"

typedef struct binding {
    const cn_slot *slot;
    const cn_type *type; /* NULL if the file lacks the field */
    size_t column;       /* within the parent */
    struct binding *children;
} binding;

bool cn_records_are_orc(cn_bytes file) { return cn_format_detect(file) == &cn_orc_format; }

static bool accepts(cn_slot_kind slot, const cn_type *type) {
    switch (slot) {
    case CN_SLOT_BYTES:
    case CN_SLOT_TEXT: return cn_type_layout(type) == CN_LAYOUT_BYTES;
    case CN_SLOT_LIST: return type->id == CN_TYPE_ARRAY;
    case CN_SLOT_POINTER:
    case CN_SLOT_RECORD: return type->id == CN_TYPE_ROW;
    case CN_SLOT_TIMESTAMP: return cn_type_is_timestamp(type);
    case CN_SLOT_LONG: return cn_type_is_integer(type);
    default: return cn_type_is_integer(type) && type->id != CN_TYPE_BIGINT;
    }
}

static cenote_status bind(const cn_slot *slot, const cn_type *type, cn_arena *arena, binding *out, cenote_error *err) {
    out->slot = slot;
    out->type = type;
    if (!type) return slot->nullable ? CENOTE_OK : cn_fail(err, CENOTE_CORRUPT, "the field %s is missing", slot->name);
    if (!accepts(slot->kind, type)) return cn_fail(err, CENOTE_CORRUPT, "the field %s has the wrong type", slot->name);
    if (slot->kind == CN_SLOT_LIST) {
        CN_NEW(out->children, arena, 1, err);
        return bind(slot->children, type->fields[0].type, arena, out->children, err);
    }
    CN_NEW(out->children, arena, slot->child_count, err);
    for (size_t i = 0; i < slot->child_count; i++) {
        ptrdiff_t at = cn_type_find_name(type, slot->children[i].name);
        out->children[i].column = at < 0 ? 0 : (size_t)at;
        CN_TRY(bind(&slot->children[i], at < 0 ? NULL : type->fields[at].type, arena, &out->children[i], err));
    }
    return CENOTE_OK;
}

static cenote_status fill(const binding *bound, const cn_column *column, size_t row, cn_arena *arena, void *member,
                          cenote_error *err);

static cenote_status fill_fields(const binding *bound, const cn_column *column, size_t row, cn_arena *arena,
                                 char *record, cenote_error *err) {
    for (const binding *field = bound->children; field < bound->children + bound->slot->child_count; field++)
        CN_TRY(fill(field, field->type ? &column->children[field->column] : NULL, row, arena,
                    record + field->slot->offset, err));
    return CENOTE_OK;
}

static cenote_status fill_list(const binding *bound, const cn_column *column, size_t row, cn_arena *arena, void *member,
                               cenote_error *err) {
    size_t first = (size_t)column->offsets[row], size = bound->slot->size;
    cn_records list = {NULL, (size_t)column->offsets[row + 1] - first};
    CN_SET(list.items, cn_arena_alloc(arena, list.count, size), err);
    for (size_t i = 0; i < list.count; i++)
        CN_TRY(fill(bound->children, column->children, first + i, arena, (char *)list.items + i * size, err));
    memcpy(member, &list, sizeof list);
    return CENOTE_OK;
}

static cenote_status fill_bytes(const cn_slot *slot, cn_bytes bytes, cn_arena *arena, void *member, cenote_error *err) {
    if (slot->kind == CN_SLOT_TEXT && memchr(bytes.data, 0, bytes.size))
        return cn_fail(err, CENOTE_CORRUPT, "a name holds a zero byte");
    CN_SET(bytes.data, cn_arena_copy(arena, bytes.data, bytes.size), err);
    if (slot->kind == CN_SLOT_TEXT)
        *(const char **)member = (const char *)bytes.data;
    else
        *(cn_bytes *)member = bytes;
    return CENOTE_OK;
}

static cenote_status fill(const binding *bound, const cn_column *column, size_t row, cn_arena *arena, void *member,
                          cenote_error *err) {
    const cn_slot *slot = bound->slot;
    char *record;
    if (!column || cn_column_is_null(column, row)) return cn_slot_store_null(slot, member, err);
    switch (slot->kind) {
    case CN_SLOT_VERSION: return cn_slot_check_version(slot, cn_column_int_at(column, row), err);
    case CN_SLOT_INT: *(int32_t *)member = (int32_t)cn_column_int_at(column, row); return CENOTE_OK;
    case CN_SLOT_TIMESTAMP:
        *(int64_t *)member = cn_column_int_at(column, row) / (cn_type_ticks_per_second(bound->type) / 1000);
        return CENOTE_OK;
    case CN_SLOT_BYTES:
    case CN_SLOT_TEXT: return fill_bytes(slot, cn_column_bytes_at(column, row), arena, member, err);
    case CN_SLOT_LIST: return fill_list(bound, column, row, arena, member, err);
    case CN_SLOT_RECORD: return fill_fields(bound, column, row, arena, member, err);
    case CN_SLOT_POINTER:
        CN_NEW(record, arena, slot->size, err);
        memcpy(member, &record, sizeof record);
        return fill_fields(bound, column, row, arena, record, err);
    default: *(int64_t *)member = cn_column_int_at(column, row); return CENOTE_OK;
    }
}

typedef struct {
    void *item;
    cn_arena *keep; /* NULL if records need not outlive their visit */
    cn_record_visitor visit;
    void *state;
} walk;

static cenote_status walk_records(cenote_context *context, const cn_slot *record, cn_bytes file, walk how,
                                  cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_reader_ref) reader = NULL;
    CN_AUTO(cn_stream_ref) rows = NULL;
    CN_AUTO(cn_batch) batch = {0};
    binding root;
    size_t *columns;
    CN_TRY(cn_orc_open_bytes(context, file, &reader, err));
    CN_TRY(bind(record, reader->type, &arena, &root, err));
    CN_NEW(columns, &arena, reader->type->field_count, err);
    for (size_t i = 0; i < reader->type->field_count; i++) columns[i] = i;
    CN_TRY(reader->read(reader, &(cn_read_spec){columns, .column_count = reader->type->field_count}, &rows, err));
    do {
        CN_AUTO(cn_arena) scratch = {0};
        CN_TRY(cn_stream_next(rows, &batch, err));
        for (size_t row = 0; row < batch.length; row++) {
            CN_TRY(fill_fields(&root, &batch, row, how.keep ? how.keep : &scratch, how.item, err));
            CN_TRY(how.visit(how.state, err));
        }
    } while (batch.length);
    return CENOTE_OK;
}

cenote_status cn_orc_records_visit(cenote_context *context, const cn_slot *record, cn_bytes file, void *item,
                                   cn_record_visitor visit, void *state, cenote_error *err) {
    return walk_records(context, record, file, (walk){item, NULL, visit, state}, err);
}

typedef struct {
    cn_bytes item;
    cn_buffer items;
} collector;

static void collector_clear(collector *self) { cn_buffer_clear(&self->items); }

static cenote_status collect(void *state, cenote_error *err) {
    collector *self = state;
    cn_buffer_append(&self->items, self->item.data, self->item.size);
    return cn_buffer_check(&self->items, err);
}

cenote_status cn_orc_records_decode(cenote_context *context, const cn_slot *record, cn_bytes file, cn_arena *arena,
                                    cn_records *out, cenote_error *err) {
    uint8_t *item;
    CN_NEW(item, arena, record->size, err);
    CN_AUTO(collector) all = {.item = {item, record->size}};
    CN_TRY(walk_records(context, record, file, (walk){item, arena, collect, &all}, err));
    CN_SET(out->items, cn_arena_copy(arena, all.items.size ? all.items.data : item, all.items.size), err);
    out->count = all.items.size / record->size;
    return CENOTE_OK;
}
