/* arrow_export.c: presents types and batches as Arrow schemas and arrays.
 * I1. Each node owns only its own memory and its children's structs, so a consumer may move a child out and release
 *     it before or after the parent. */
#include "column/arrow_plan.h"

#include "base/cursor.h"
#include "column/type_text.h"

#include <stdio.h>

cn_arrow_format cn_arrow_format_of(const cn_type *type) {
    static const char *const fixed[] = {
        [CN_TYPE_BOOLEAN] = "b",   [CN_TYPE_TINYINT] = "c",      [CN_TYPE_SMALLINT] = "s", [CN_TYPE_INT] = "i",
        [CN_TYPE_BIGINT] = "l",    [CN_TYPE_FLOAT] = "f",        [CN_TYPE_DOUBLE] = "g",   [CN_TYPE_DATE] = "tdD",
        [CN_TYPE_TIME] = "ttm",    [CN_TYPE_TIME_NANOS] = "ttn", [CN_TYPE_CHAR] = "u",     [CN_TYPE_VARCHAR] = "u",
        [CN_TYPE_BINARY] = "z",    [CN_TYPE_VARBINARY] = "z",    [CN_TYPE_BLOB] = "z",     [CN_TYPE_GEOMETRY] = "z",
        [CN_TYPE_GEOGRAPHY] = "z", [CN_TYPE_ARRAY] = "+l",       [CN_TYPE_VECTOR] = "+l",  [CN_TYPE_MAP] = "+m",
        [CN_TYPE_MULTISET] = "+m", [CN_TYPE_ROW] = "+s",         [CN_TYPE_VARIANT] = "+s",
    };
    cn_arrow_format format;
    if (type->id == CN_TYPE_DECIMAL)
        (void)snprintf(format.text, sizeof format.text, "d:%d,%d", type->precision, type->scale);
    else if (cn_type_is_timestamp(type))
        (void)snprintf(format.text, sizeof format.text, "ts%c:%s", "mmmmuuunnn"[type->precision],
                       type -> id == CN_TYPE_TIMESTAMP_LTZ ? "UTC" : "");
    else
        (void)snprintf(format.text, sizeof format.text, "%s", fixed[type->id]);
    return format;
}

/* Whether importing the format string alone would give another type. */
static bool needs_label(const cn_type *type) {
    switch (type->id) {
    case CN_TYPE_TIME: return type->precision != 3;
    case CN_TYPE_TIMESTAMP:
    case CN_TYPE_TIMESTAMP_LTZ: return type->precision == 0 || type->precision % 3 != 0;
    case CN_TYPE_VARCHAR:
    case CN_TYPE_VARBINARY: return type->length != CN_UNBOUNDED;
    case CN_TYPE_ARRAY:
    case CN_TYPE_MAP:
    case CN_TYPE_ROW: return false;
    default: return type->id >= CN_TYPE_CHAR;
    }
}

static void append_sized(cn_buffer *out, const char *text) {
    int32_t size = (int32_t)strlen(text);
    cn_buffer_append(out, &size, sizeof size);
    cn_buffer_append_text(out, text);
}

static cenote_status export_metadata(const cn_field *field, cn_arena *arena, const char **out, cenote_error *err) {
    CN_AUTO(cn_buffer) encoded = {0};
    CN_AUTO(cn_buffer) label = {0};
    char id[16];
    (void)snprintf(id, sizeof id, "%d", field->id);
    cn_type nullable = *field->type;
    nullable.nullable = true;
    if (needs_label(&nullable)) cn_type_format(&nullable, &label);
    const cenote_option entries[] = {{CN_ARROW_FIELD_ID, field->id == CN_NO_FIELD_ID ? NULL : id},
                                     {CN_ARROW_DESCRIPTION, field->description},
                                     {CN_ARROW_TYPE, label.size ? cn_buffer_text(&label) : NULL}};
    uint32_t count = 0;
    cn_buffer_append_zeros(&encoded, sizeof count);
    for (size_t i = 0; i < CN_COUNT(entries); i++) {
        if (!entries[i].value) continue;
        append_sized(&encoded, entries[i].key);
        append_sized(&encoded, entries[i].value);
        count++;
    }
    CN_TRY(cn_buffer_check(&label, err));
    CN_TRY(cn_buffer_check(&encoded, err));
    cn_store_le32(encoded.data, count);
    if (count) CN_SET(*out, cn_arena_copy(arena, encoded.data, encoded.size), err);
    return CENOTE_OK;
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
    cn_arena_clear(schema->private_data);
    free(schema->private_data);
    schema->release = NULL;
}

/* On failure, `out` is left for its `release`, if it has one. */
static cenote_status export_field(const cn_field *field, struct ArrowSchema *out, cenote_error *err) {
    const cn_type *type = field->type;
    cn_arena *arena;
    struct ArrowSchema *children;
    CN_SET(arena, calloc(1, sizeof *arena), err);
    *out = (struct ArrowSchema){
        .flags = type->nullable ? ARROW_FLAG_NULLABLE : 0, .release = release_schema, .private_data = arena};
    CN_SET(out->format, cn_arena_text(arena, cn_arrow_format_of(type).text), err);
    CN_SET(out->name, cn_arena_text(arena, field->name), err);
    CN_TRY(export_metadata(field, arena, &out->metadata, err));
    CN_NEW(out->children, arena, type->field_count, err);
    CN_NEW(children, arena, type->field_count, err);
    for (size_t i = 0; i < type->field_count; i++) {
        out->children[out->n_children++] = &children[i];
        CN_TRY(export_field(&type->fields[i], &children[i], err));
    }
    if (cn_type_is_map(type) && out->n_children && children[0].n_children)
        children[0].children[0]->flags = 0; /* Arrow's keys are never null */
    return CENOTE_OK;
}

cenote_status cn_arrow_export_schema(const cn_type *row, struct ArrowSchema *out, cenote_error *err) {
    struct ArrowSchema schema = {0};
    cenote_status status = export_field(&(cn_field){.name = "", .type = row, .id = CN_NO_FIELD_ID}, &schema, err);
    if (status == CENOTE_OK)
        *out = schema;
    else if (schema.release)
        schema.release(&schema);
    return status;
}

typedef struct {
    cn_column column; /* its children have moved to the child arrays */
    const void *buffers[3];
    struct ArrowArray children[]; /* followed by a pointer to each */
} array_node;

static void release_array(struct ArrowArray *array) {
    array_node *node = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++)
        if (node->children[i].release) node->children[i].release(&node->children[i]);
    cn_column_clear(&node->column);
    free(node);
    array->release = NULL;
}

static cenote_status pack_booleans(cenote_context *context, cn_column *column, cenote_error *err) {
    cn_block *bits;
    CN_TRY(cn_block_new(context, cn_bits_size(column->length), &bits, err));
    const uint8_t *bytes = column->values;
    for (size_t i = 0; i < column->length; i += 8) {
        uint64_t ones = UINT64_C(0x0101010101010101) >> 8 * (8 - CN_MIN(column->length - i, 8));
        bits->data[i / 8] = (uint8_t)((cn_load_le64(bytes + i) & ones) * UINT64_C(0x0102040810204080) >> 56);
    }
    cn_block_release(column->values_block);
    column->values_block = bits;
    column->values = bits->data;
    return CENOTE_OK;
}

/* Moves `column` into `out`. On failure, `out` is left for its `release`, if it has one. */
static cenote_status export_column(cenote_context *context, const cn_type *type, cn_column *source,
                                   struct ArrowArray *out, cenote_error *err) {
    CN_ASSERT(source->child_count == type->field_count && source->layout == cn_type_layout(type));
    if (cn_type_is_map(type) && source->children[0].children[0].null_count)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a map has a null key, which Arrow cannot hold");
    size_t count = source->child_count;
    array_node *node;
    CN_SET(node, calloc(1, sizeof *node + count * (sizeof(struct ArrowArray) + sizeof(struct ArrowArray *))), err);
    cn_column *column = &node->column;
    *column = CN_MOVE(*source);
    *out = (struct ArrowArray){.length = (int64_t)column->length,
                               .null_count = (int64_t)column->null_count,
                               .n_buffers = 1,
                               .n_children = (int64_t)count,
                               .buffers = node->buffers,
                               .children = (void *)(node->children + count),
                               .release = release_array,
                               .private_data = node};
    if (type->id == CN_TYPE_BOOLEAN) CN_TRY(pack_booleans(context, column, err));
    node->buffers[0] = column->null_count ? column->validity : NULL;
    if (column->layout == CN_LAYOUT_BYTES || column->layout == CN_LAYOUT_LIST)
        node->buffers[out->n_buffers++] = column->offsets;
    if (column->layout == CN_LAYOUT_BYTES || column->layout == CN_LAYOUT_FIXED)
        node->buffers[out->n_buffers++] = column->values;
    for (size_t i = 0; i < count; i++) {
        const cn_field *field = &type->fields[i];
        out->children[i] = &node->children[i];
        CN_TRY(cn_context(export_column(context, field->type, &column->children[i], &node->children[i], err), err,
                          "column '%s'", field->name));
    }
    return CENOTE_OK;
}

cenote_status cn_arrow_export_batch(cenote_context *context, const cn_type *row, cn_batch *batch,
                                    struct ArrowArray *out, cenote_error *err) {
    struct ArrowArray array = {0};
    cenote_status status = export_column(context, row, batch, &array, err);
    cn_batch_clear(batch);
    if (status == CENOTE_OK)
        *out = array;
    else if (array.release)
        array.release(&array);
    return status;
}
