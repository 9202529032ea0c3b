/* column.c: making, sharing and slicing columns, and the bitmaps under them. */
#include "column/column.h"

#include "base/cursor.h"

size_t cn_bits_count(const uint8_t *bits, size_t start, size_t count) {
    size_t at = start, end = start + count, set = 0;
    for (; at < end && at % 8; at++) set += cn_bit_get(bits, at);
    for (; end - at >= 64; at += 64) set += (size_t)__builtin_popcountll(cn_load_le64(bits + at / 8));
    for (; at < end; at++) set += cn_bit_get(bits, at);
    return set;
}

static void copy_bit(const uint8_t *from, size_t from_index, uint8_t *to, size_t to_index) {
    if (cn_bit_get(from, from_index))
        cn_bit_set(to, to_index);
    else
        cn_bit_unset(to, to_index);
}

void cn_bits_copy(const uint8_t *from, size_t from_start, uint8_t *to, size_t to_start, size_t count) {
    size_t done = 0;
    for (; done < count && (to_start + done) % 8; done++) copy_bit(from, from_start + done, to, to_start + done);
    size_t bytes = (count - done) / 8, shift = (from_start + done) % 8;
    if (bytes) {
        const uint8_t *source = from + (from_start + done) / 8;
        uint8_t *target = to + (to_start + done) / 8;
        if (shift == 0) memcpy(target, source, bytes);
        for (size_t i = 0; shift && i < bytes; i++)
            target[i] = (uint8_t)(source[i] >> shift | source[i + 1] << (8 - shift));
    }
    for (done += bytes * 8; done < count; done++) copy_bit(from, from_start + done, to, to_start + done);
}

void cn_column_clear(cn_column *column) {
    for (size_t i = 0; i < column->child_count; i++) cn_column_clear(&column->children[i]);
    free(column->children);
    cn_block_release(column->validity_block);
    cn_block_release(column->offsets_block);
    cn_block_release(column->values_block);
    *column = (cn_column){0};
}

static cenote_status add_children(cn_column *column, size_t count, cenote_error *err) {
    if (count) CN_SET(column->children, calloc(count, sizeof *column->children), err);
    column->child_count = count;
    return CENOTE_OK;
}

static cenote_status add_offsets(cenote_context *context, cn_column *column, cenote_error *err) {
    if (column->length >= INT32_MAX) return cn_fail(err, CENOTE_UNSUPPORTED, "a batch has more than 2^31 values");
    CN_TRY(cn_block_new(context, (column->length + 1) * sizeof(int32_t), &column->offsets_block, err));
    column->offsets = (int32_t *)column->offsets_block->data;
    column->offsets[0] = 0;
    return CENOTE_OK;
}

cenote_status cn_column_new_fixed(cenote_context *context, size_t width, size_t length, cn_column *out,
                                  cenote_error *err) {
    if (length > SIZE_MAX / 32) return cn_no_memory(err);
    cn_block *values;
    CN_TRY(cn_block_new(context, width * length, &values, err));
    *out = (cn_column){.layout = CN_LAYOUT_FIXED,
                       .width = (uint32_t)width,
                       .length = length,
                       .values = values->data,
                       .values_block = values};
    return CENOTE_OK;
}

cenote_status cn_column_reserve_bytes(cenote_context *context, cn_column *column, size_t used_bytes,
                                      size_t needed_bytes, cenote_error *err) {
    if (needed_bytes > INT32_MAX)
        return cn_fail(err, CENOTE_UNSUPPORTED, "one column of a batch would hold more than 2 GiB");
    CN_TRY(cn_block_reserve(context, &column->values_block, used_bytes, needed_bytes, err));
    column->values = column->values_block->data;
    return CENOTE_OK;
}

cenote_status cn_column_new_bytes(cenote_context *context, size_t length, size_t data_bytes, cn_column *out,
                                  cenote_error *err) {
    CN_AUTO(cn_column) column = {.layout = CN_LAYOUT_BYTES, .length = length};
    CN_TRY(add_offsets(context, &column, err));
    CN_TRY(cn_column_reserve_bytes(context, &column, 0, data_bytes, err));
    *out = CN_MOVE(column);
    return CENOTE_OK;
}

cenote_status cn_column_new_list(cenote_context *context, size_t length, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_column) column = {.layout = CN_LAYOUT_LIST, .length = length};
    CN_TRY(add_offsets(context, &column, err));
    CN_TRY(add_children(&column, 1, err));
    *out = CN_MOVE(column);
    return CENOTE_OK;
}

cenote_status cn_column_new_struct(size_t length, size_t child_count, cn_column *out, cenote_error *err) {
    cn_column column = {.layout = CN_LAYOUT_STRUCT, .length = length};
    CN_TRY(add_children(&column, child_count, err));
    *out = column;
    return CENOTE_OK;
}

cenote_status cn_column_add_validity(cenote_context *context, cn_column *column, cenote_error *err) {
    cn_block_ref_clear(&column->validity_block);
    CN_TRY(cn_block_new(context, cn_bits_size(column->length), &column->validity_block, err));
    column->validity = memset(column->validity_block->data, 0xff, cn_bits_size(column->length));
    return CENOTE_OK;
}

cenote_status cn_column_new_nulls(cenote_context *context, const cn_type *type, size_t length, cn_column *out,
                                  cenote_error *err) {
    CN_AUTO(cn_column) column = {0};
    switch (cn_type_layout(type)) {
    case CN_LAYOUT_FIXED:
        CN_TRY(cn_column_new_fixed(context, cn_type_width(type), length, &column, err));
        memset(column.values, 0, column.width * length);
        break;
    case CN_LAYOUT_BYTES: CN_TRY(cn_column_new_bytes(context, length, 0, &column, err)); break;
    case CN_LAYOUT_LIST: CN_TRY(cn_column_new_list(context, length, &column, err)); break;
    case CN_LAYOUT_STRUCT: CN_TRY(cn_column_new_struct(length, type->field_count, &column, err)); break;
    }
    if (column.offsets) memset(column.offsets, 0, (length + 1) * sizeof(int32_t));
    size_t child_length = column.layout == CN_LAYOUT_STRUCT ? length : 0;
    for (size_t i = 0; i < column.child_count; i++)
        CN_TRY(cn_column_new_nulls(context, type->fields[i].type, child_length, &column.children[i], err));
    CN_TRY(cn_column_add_validity(context, &column, err));
    memset(column.validity, 0, cn_bits_size(length));
    column.null_count = length;
    *out = CN_MOVE(column);
    return CENOTE_OK;
}

void cn_column_share_validity(cn_column *column, const cn_column *from) {
    cn_block *block = from->null_count ? cn_block_retain(from->validity_block) : NULL;
    cn_block_release(column->validity_block);
    column->validity_block = block;
    column->validity = block ? from->validity : NULL;
    column->null_count = from->null_count;
}

/* A column on the same buffers, with empty children. */
static cenote_status share_top(const cn_column *column, cn_column *out, cenote_error *err) {
    cn_column copy = *column;
    copy.children = NULL;
    CN_TRY(add_children(&copy, column->child_count, err));
    cn_block_retain(copy.validity_block);
    cn_block_retain(copy.offsets_block);
    cn_block_retain(copy.values_block);
    *out = copy;
    return CENOTE_OK;
}

cenote_status cn_column_share(const cn_column *column, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_column) copy = {0};
    CN_TRY(share_top(column, &copy, err));
    for (size_t i = 0; i < copy.child_count; i++) CN_TRY(cn_column_share(&column->children[i], &copy.children[i], err));
    *out = CN_MOVE(copy);
    return CENOTE_OK;
}

cenote_status cn_column_slice(cenote_context *context, const cn_column *column, size_t start, size_t length,
                              cn_column *out, cenote_error *err) {
    CN_ASSERT(start <= column->length && length <= column->length - start);
    if (length == column->length) return cn_column_share(column, out, err);
    CN_AUTO(cn_column) slice = {0};
    CN_TRY(share_top(column, &slice, err));
    slice.length = length;
    slice.null_count = column->null_count ? length - cn_bits_count(column->validity, start, length) : 0;
    if (slice.null_count == 0) {
        cn_block_ref_clear(&slice.validity_block);
        slice.validity = NULL;
    } else if (start % 8 == 0) {
        slice.validity += start / 8;
    } else {
        CN_TRY(cn_column_add_validity(context, &slice, err));
        cn_bits_copy(column->validity, start, slice.validity, 0, length);
    }
    if (slice.layout == CN_LAYOUT_FIXED) slice.values = (uint8_t *)slice.values + start * slice.width;
    if (slice.offsets) slice.offsets += start;
    for (size_t i = 0; i < slice.child_count; i++) {
        const cn_column *child = &column->children[i];
        CN_TRY(slice.layout != CN_LAYOUT_STRUCT
                   ? cn_column_share(child, &slice.children[i], err)
                   : cn_column_slice(context, child, start, length, &slice.children[i], err));
    }
    *out = CN_MOVE(slice);
    return CENOTE_OK;
}

cenote_status cn_batch_project(const cn_batch *batch, const size_t *indexes, size_t count, cn_batch *out,
                               cenote_error *err) {
    CN_AUTO(cn_batch) projected = {0};
    CN_TRY(cn_column_new_struct(batch->length, count, &projected, err));
    for (size_t i = 0; i < count; i++)
        CN_TRY(cn_column_share(&batch->children[indexes[i]], &projected.children[i], err));
    *out = CN_MOVE(projected);
    return CENOTE_OK;
}

static size_t range_size_bytes(const cn_column *column, size_t start, size_t length) {
    size_t size = column->null_count ? cn_bits_size(length) : 0;
    if (column->layout == CN_LAYOUT_FIXED) return size + length * column->width;
    if (column->offsets) {
        size += length * sizeof(int32_t);
        length = (size_t)(column->offsets[start + length] - column->offsets[start]);
        start = (size_t)column->offsets[start];
    }
    if (column->layout == CN_LAYOUT_BYTES) return size + length;
    for (size_t i = 0; i < column->child_count; i++) size += range_size_bytes(&column->children[i], start, length);
    return size;
}

size_t cn_column_size_bytes(const cn_column *column) { return range_size_bytes(column, 0, column->length); }
