/* variant_assemble.c: rebuilds shredded values. At each level a group has `typed_value` if the value had the type that
 * the writer chose, and else `value`; an object may have both, with the fields that were not shredded in `value`.
 * The metadata already has every key, so it is kept as it is. */
#include "base/cursor.h"
#include "column/builder.h"
#include "column/type_text.h"
#include "column/variant.h"

typedef struct {
    cn_bytes key;
    size_t key_id, offset;
} item;

typedef struct {
    cn_variant_list keys;
    cn_buffer bytes, head;
    CN_VEC(item) items; /* a stack: those of each list that is being built */
    cenote_error *err;
} assembler;

static void assembler_clear(assembler *self) {
    cn_buffer_clear(&self->bytes);
    cn_buffer_clear(&self->head);
    free(self->items.items);
}

/* One row of a column. */
typedef struct {
    const cn_type *type;
    const cn_column *column;
    size_t row;
} cell;

/* False if the group lacks the field, or it is null. */
static bool member(cell group, const char *name, cell *out) {
    if (group.column->layout != CN_LAYOUT_STRUCT || cn_column_is_null(group.column, group.row)) return false;
    ptrdiff_t at = cn_type_find_name(group.type, name);
    if (at < 0) return false;
    *out = (cell){group.type->fields[at].type, &group.column->children[at], group.row};
    return !cn_column_is_null(out->column, out->row);
}

static bool binary_member(cell group, const char *name, cn_bytes *out) {
    cell found;
    if (!member(group, name, &found) || found.column->layout != CN_LAYOUT_BYTES) return false;
    *out = cn_column_bytes_at(found.column, found.row);
    return true;
}

static cenote_status damaged(const assembler *self) {
    return cn_fail(self->err, CENOTE_CORRUPT, "a VARIANT value is damaged");
}

static void put(assembler *self, cn_variant_primitive number, const void *payload, size_t size) {
    cn_buffer_append_byte(&self->bytes, (uint8_t)(number << 2));
    cn_buffer_append(&self->bytes, payload, size);
}

static void put_integer(assembler *self, int64_t value) {
    unsigned step = value == (int8_t)value ? 0 : value == (int16_t)value ? 1 : value == (int32_t)value ? 2 : 3;
    put(self, CN_VARIANT_INT8 + step, &value, (size_t)1 << step);
}

static void put_timestamp(assembler *self, const cn_type *type, int64_t ticks) {
    cn_variant_primitive instant = type->precision > 6 ? CN_VARIANT_INSTANT_NANOS : CN_VARIANT_INSTANT_MICROS;
    uint64_t value = (uint64_t)ticks * (type->precision <= 3 ? 1000 : 1);
    put(self, instant + (type->id == CN_TYPE_TIMESTAMP), &value, sizeof value);
}

static cenote_status put_scalar(assembler *self, cell from) {
    const cn_type *type = from.type;
    cn_value value = cn_value_at(type, from.column, from.row);
    if (type->id == CN_TYPE_BOOLEAN) {
        put(self, value.integer ? CN_VARIANT_TRUE : CN_VARIANT_FALSE, NULL, 0);
    } else if (cn_type_is_integer(type)) {
        put_integer(self, value.integer);
    } else if (cn_type_is_timestamp(type)) {
        put_timestamp(self, type, value.integer);
    } else if (cn_type_is_float(type) || type->id == CN_TYPE_DATE) {
        size_t width = from.column->width;
        put(self,
            type->id == CN_TYPE_DATE ? CN_VARIANT_DATE
            : width == 4             ? CN_VARIANT_FLOAT
                                     : CN_VARIANT_DOUBLE,
            (const uint8_t *)from.column->values + from.row * width, width);
    } else if (type->id == CN_TYPE_DECIMAL) {
        unsigned step = type->precision <= 9 ? 0 : type->precision <= 18 ? 1 : 2;
        put(self, CN_VARIANT_DECIMAL4 + step, &type->scale, 1);
        cn_buffer_append(&self->bytes, &value.decimal, (size_t)4 << step);
    } else if (cn_type_is_string(type) || type->id == CN_TYPE_VARBINARY) {
        put(self, cn_type_is_string(type) ? CN_VARIANT_STRING : CN_VARIANT_BINARY, &value.bytes.size, 4);
        cn_buffer_append(&self->bytes, value.bytes.data, value.bytes.size);
    } else {
        return cn_fail(self->err, CENOTE_UNSUPPORTED, "a VARIANT that is shredded to %s is not supported",
                       cn_type_name(type).text);
    }
    return CENOTE_OK;
}

static size_t width_for(size_t number) { return number < 0x100 ? 1 : number < 0x10000 ? 2 : 4; }

static int compare_keys(const void *a, const void *b) {
    return cn_bytes_compare(((const item *)a)->key, ((const item *)b)->key);
}

/* Puts the head of a list before its items' bytes, which begin at `start`. */
static cenote_status end_list(assembler *self, cn_variant_kind kind, size_t start, size_t first_item) {
    size_t count = self->items.count - first_item, size = self->bytes.size - start;
    size_t id_width = kind == CN_VARIANT_OBJECT ? width_for(self->keys.count) : 0, offset_width = width_for(size);
    bool is_large = count > UINT8_MAX;
    size_t header = offset_width - 1 + (id_width ? (id_width - 1 + 4 * (size_t)is_large) << 2 : (size_t)is_large << 2);
    if (id_width && count) qsort(self->items.items + first_item, count, sizeof(item), compare_keys);
    cn_buffer *head = &self->head;
    head->size = 0;
    cn_buffer_append_byte(head, (uint8_t)(header << 2 | kind));
    cn_buffer_append(head, &count, is_large ? 4 : 1);
    for (size_t i = 0; i < count; i++) cn_buffer_append(head, &self->items.items[first_item + i].key_id, id_width);
    for (size_t i = 0; i < count; i++)
        cn_buffer_append(head, &(size_t){self->items.items[first_item + i].offset - start}, offset_width);
    cn_buffer_append(head, &size, offset_width);
    self->items.count = first_item;
    cn_buffer_append_zeros(&self->bytes, head->size);
    CN_TRY(cn_buffer_check(head, self->err));
    CN_TRY(cn_buffer_check(&self->bytes, self->err));
    memmove(self->bytes.data + start + head->size, self->bytes.data + start, size);
    memcpy(self->bytes.data + start, head->data, head->size);
    return CENOTE_OK;
}

static cenote_status put_group(assembler *self, cell group);

static cenote_status put_array(assembler *self, cell array) {
    size_t start = self->bytes.size, first_item = self->items.count;
    for (int32_t at = array.column->offsets[array.row]; at < array.column->offsets[array.row + 1]; at++) {
        CN_TRY(CN_VEC_PUSH(&self->items, (item){.offset = self->bytes.size}, self->err));
        CN_TRY(put_group(self, (cell){array.type->fields[0].type, array.column->children, (size_t)at}));
    }
    return end_list(self, CN_VARIANT_ARRAY, start, first_item);
}

static cenote_status put_other_fields(assembler *self, cn_bytes others) {
    cn_variant_list object;
    if (cn_variant_kind_of(others) != CN_VARIANT_OBJECT || !cn_variant_open(others, &object)) return damaged(self);
    size_t total = 0;
    for (size_t i = 0; i < object.count; i++) {
        item field = {.offset = self->bytes.size};
        cn_bytes value;
        if (!cn_variant_item(&object, i, &field.key_id, &value)) return damaged(self);
        total += value.size;
        if (total > others.size || !cn_variant_key(&self->keys, field.key_id, &field.key)) return damaged(self);
        CN_TRY(CN_VEC_PUSH(&self->items, field, self->err));
        cn_buffer_append(&self->bytes, value.data, value.size);
    }
    return CENOTE_OK;
}

static cenote_status put_object(assembler *self, cell object, const cn_bytes *others) {
    size_t start = self->bytes.size, first_item = self->items.count;
    for (size_t i = 0; i < object.type->field_count; i++) {
        cell group = {object.type->fields[i].type, &object.column->children[i], object.row}, part;
        if (!member(group, "typed_value", &part) && !member(group, "value", &part)) continue;
        item field = {.offset = self->bytes.size};
        for (cn_bytes name = cn_bytes_of(object.type->fields[i].name);; field.key_id++) {
            if (!cn_variant_key(&self->keys, field.key_id, &field.key)) return damaged(self);
            if (cn_bytes_equal(field.key, name)) break;
        }
        CN_TRY(CN_VEC_PUSH(&self->items, field, self->err));
        CN_TRY(put_group(self, group));
    }
    if (others) CN_TRY(put_other_fields(self, *others));
    return end_list(self, CN_VARIANT_OBJECT, start, first_item);
}

static cenote_status put_group(assembler *self, cell group) {
    cell typed;
    cn_bytes value = {(const uint8_t[]){CN_VARIANT_NULL}, 1};
    bool has_value = binary_member(group, "value", &value);
    if (!member(group, "typed_value", &typed)) {
        cn_buffer_append(&self->bytes, value.data, value.size);
        return CENOTE_OK;
    }
    if (typed.type->id == CN_TYPE_ROW) return put_object(self, typed, has_value ? &value : NULL);
    return typed.type->id == CN_TYPE_ARRAY ? put_array(self, typed)
           : cn_type_is_nested(typed.type) ? damaged(self)
                                           : put_scalar(self, typed);
}

cenote_status cn_variant_assemble(cenote_context *context, const cn_column *column, const cn_type *stored,
                                  cn_column *out, cenote_error *err) {
    if (stored->id == CN_TYPE_VARIANT) return cn_column_share(column, out, err);
    CN_AUTO(assembler) self = {.err = err};
    CN_AUTO(cn_builder) builder = {0};
    CN_TRY(cn_builder_init(context, cn_type_simple(CN_TYPE_VARIANT, true), &builder, err));
    for (cell group = {stored, column, 0}; group.row < column->length; group.row++) {
        cn_bytes metadata;
        /* Under a null parent the group may seem present, with nothing in it. */
        if (!binary_member(group, "metadata", &metadata) || !metadata.size) {
            if (column->layout != CN_LAYOUT_STRUCT || cn_type_find_name(stored, "metadata") < 0) return damaged(&self);
            CN_TRY(cn_builder_append_null(&builder, err));
            continue;
        }
        if (!cn_variant_keys(metadata, &self.keys)) return damaged(&self);
        self.bytes.size = 0;
        CN_TRY(put_group(&self, group));
        CN_TRY(cn_buffer_check(&self.bytes, err));
        CN_TRY(cn_builder_append_row(&builder,
                                     (cn_value[]){{.bytes = cn_buffer_bytes(&self.bytes)}, {.bytes = metadata}}, err));
    }
    return cn_builder_finish(&builder, out, err);
}
