/* builder.c: columns that grow by a value. The bitmap is made at the first null, with every spare bit set. */
#include "column/builder.h"

#define FIRST_CAPACITY_ROWS 64

static cn_column empty_column(const cn_type *type) {
    return (cn_column){.layout = cn_type_layout(type), .width = (uint32_t)cn_type_width(type)};
}

cenote_status cn_builder_init(cenote_context *context, const cn_type *type, cn_builder *out, cenote_error *err) {
    CN_AUTO(cn_builder) builder = {.context = context, .type = type, .column = empty_column(type)};
    if (type->field_count) CN_SET(builder.children, calloc(type->field_count, sizeof *builder.children), err);
    for (size_t i = 0; i < type->field_count; i++)
        CN_TRY(cn_builder_init(context, type->fields[i].type, &builder.children[i], err));
    *out = CN_MOVE(builder);
    return CENOTE_OK;
}

void cn_builder_clear(cn_builder *builder) {
    for (size_t i = 0; builder->children && i < builder->type->field_count; i++)
        cn_builder_clear(&builder->children[i]);
    free(builder->children);
    cn_column_clear(&builder->column);
    *builder = (cn_builder){0};
}

static cenote_status grow_validity(cn_builder *builder, size_t kept_rows, size_t rows, cenote_error *err) {
    cn_column *column = &builder->column;
    CN_TRY(cn_block_reserve(builder->context, &column->validity_block, kept_rows / 8, rows / 8, err));
    column->validity = column->validity_block->data;
    memset(column->validity + kept_rows / 8, 0xff, (rows - kept_rows) / 8);
    return CENOTE_OK;
}

static cenote_status grow(cn_builder *builder, cenote_error *err) {
    cenote_context *context = builder->context;
    cn_column *column = &builder->column;
    size_t old_rows = builder->capacity_rows, rows = CN_MAX(old_rows * 2, FIRST_CAPACITY_ROWS);
    if (rows > INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "a batch has more than 2^30 values");
    if (column->layout == CN_LAYOUT_FIXED) {
        CN_TRY(cn_block_reserve(context, &column->values_block, old_rows * column->width, rows * column->width, err));
        column->values = column->values_block->data;
    } else if (column->layout != CN_LAYOUT_STRUCT) {
        CN_TRY(cn_block_reserve(context, &column->offsets_block, (old_rows + 1) * sizeof(int32_t),
                                (rows + 1) * sizeof(int32_t), err));
        column->offsets = (int32_t *)column->offsets_block->data;
        column->offsets[0] = 0;
    }
    if (column->layout == CN_LAYOUT_BYTES && !column->values)
        CN_TRY(cn_column_reserve_bytes(context, column, 0, 256, err));
    if (column->validity) CN_TRY(grow_validity(builder, old_rows, rows, err));
    builder->capacity_rows = rows;
    return CENOTE_OK;
}

static inline cenote_status make_room(cn_builder *builder, cenote_error *err) {
    return CN_LIKELY(builder->column.length < builder->capacity_rows) ? CENOTE_OK : grow(builder, err);
}

cenote_status cn_builder_append_null(cn_builder *builder, cenote_error *err) {
    CN_TRY(make_room(builder, err));
    cn_column *column = &builder->column;
    if (!column->validity) CN_TRY(grow_validity(builder, 0, builder->capacity_rows, err));
    size_t row = column->length++;
    cn_bit_unset(column->validity, row);
    column->null_count++;
    if (column->offsets) column->offsets[row + 1] = column->offsets[row];
    if (column->layout == CN_LAYOUT_FIXED) memset((uint8_t *)column->values + row * column->width, 0, column->width);
    for (size_t i = 0; column->layout == CN_LAYOUT_STRUCT && i < builder->type->field_count; i++)
        CN_TRY(cn_builder_append_null(&builder->children[i], err));
    return CENOTE_OK;
}

cenote_status cn_builder_append(cn_builder *builder, cn_value value, cenote_error *err) {
    if (value.is_null) return cn_builder_append_null(builder, err);
    CN_TRY(make_room(builder, err));
    cn_column *column = &builder->column;
    size_t row = column->length;
    if (column->layout == CN_LAYOUT_FIXED) {
        cn_value_store(builder->type, &value, (uint8_t *)column->values + row * column->width);
    } else {
        CN_ASSERT(column->layout == CN_LAYOUT_BYTES);
        size_t start = (size_t)column->offsets[row], end = start + value.bytes.size;
        if (end > CN_MIN(column->values_block->capacity, INT32_MAX))
            CN_TRY(cn_column_reserve_bytes(builder->context, column, start, end, err));
        if (value.bytes.size) memcpy((uint8_t *)column->values + start, value.bytes.data, value.bytes.size);
        column->offsets[row + 1] = (int32_t)end;
    }
    column->length++;
    return CENOTE_OK;
}

cenote_status cn_builder_end(cn_builder *builder, cenote_error *err) {
    CN_TRY(make_room(builder, err));
    cn_column *column = &builder->column;
    column->length++;
    if (column->layout == CN_LAYOUT_LIST) column->offsets[column->length] = (int32_t)builder->children[0].column.length;
    return CENOTE_OK;
}

cenote_status cn_builder_append_row(cn_builder *builder, const cn_value *values, cenote_error *err) {
    for (size_t i = 0; i < builder->type->field_count; i++)
        CN_TRY(cn_builder_append(&builder->children[i], values[i], err));
    return cn_builder_end(builder, err);
}

size_t cn_builder_size_bytes(const cn_builder *builder) {
    size_t size = cn_column_size_bytes(&builder->column);
    for (size_t i = 0; i < builder->type->field_count; i++) size += cn_builder_size_bytes(&builder->children[i]);
    return size;
}

cenote_status cn_builder_finish(cn_builder *builder, cn_column *out, cenote_error *err) {
    if (builder->capacity_rows == 0) CN_TRY(grow(builder, err));
    CN_AUTO(cn_column) column = builder->column;
    builder->column = empty_column(builder->type);
    builder->capacity_rows = 0;
    size_t child_count = builder->type->field_count;
    if (child_count) CN_SET(column.children, calloc(child_count, sizeof *column.children), err);
    column.child_count = child_count;
    for (size_t i = 0; i < child_count; i++) {
        CN_TRY(cn_builder_finish(&builder->children[i], &column.children[i], err));
        CN_ASSERT(column.layout == CN_LAYOUT_LIST || column.children[i].length == column.length);
    }
    *out = CN_MOVE(column);
    return CENOTE_OK;
}
