/* bitmaps_write.c: makes a `bitmap` index, in the layout that bitmaps_read.c describes. */
#include "meta/file_index/kinds.h"

cenote_status cn_value_bitmaps_add(cn_index_draft *draft, const cn_column *column, cenote_error *err) {
    CN_AUTO(cn_buffer) key = {0};
    CN_TRY(CN_VEC_RESERVE(&draft->key_of_row, draft->key_of_row.count + column->length, err));
    for (size_t row = 0; row < column->length; row++) {
        cn_value value = cn_value_at(draft->type, column, row);
        size_t number;
        key.size = 0;
        if (!value.is_null) cn_index_put_key(draft->type, &value, &key);
        CN_TRY(cn_buffer_check(&key, err));
        CN_TRY(cn_map_add(&draft->keys, cn_buffer_bytes(&key), &number, NULL, err));
        draft->key_of_row.items[draft->key_of_row.count++] = (uint32_t)number;
    }
    return CENOTE_OK;
}

typedef struct {
    const cn_type *type;
    cn_bytes key;
    cn_value value;
    uint32_t *rows;
    size_t row_count;
} entry;

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return cn_value_compare(a->type, &a->value, &b->value);
}

/* Sorted, so null is first. */
static cenote_status list_entries(const cn_index_draft *draft, cn_arena *arena, entry **out, cenote_error *err) {
    size_t count = draft->keys.keys.count;
    entry *entries;
    uint32_t *rows;
    CN_NEW(entries, arena, count, err);
    CN_NEW(rows, arena, draft->key_of_row.count, err);
    for (size_t row = 0; row < draft->key_of_row.count; row++) entries[draft->key_of_row.items[row]].row_count++;
    for (size_t i = 0; i < count; i++) {
        size_t row_count = entries[i].row_count;
        entries[i] = (entry){draft->type, draft->keys.keys.items[i], CN_NULL_VALUE, rows, 0};
        rows += row_count;
        cn_cursor key = cn_cursor_over(entries[i].key);
        if (key.size) CN_TRY(cn_index_key(&key, draft->type, &entries[i].value, err));
    }
    for (size_t row = 0; row < draft->key_of_row.count; row++) {
        entry *owner = &entries[draft->key_of_row.items[row]];
        owner->rows[owner->row_count++] = (uint32_t)row;
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    *out = entries;
    return CENOTE_OK;
}

typedef struct {
    int64_t version;
    cn_buffer firsts, blocks, bitmaps;
} layout;

static void layout_clear(layout *self) {
    cn_buffer_clear(&self->firsts);
    cn_buffer_clear(&self->blocks);
    cn_buffer_clear(&self->bitmaps);
}

static cenote_status put_entry(layout *self, const entry *item, cn_buffer *out, cenote_error *err) {
    int64_t place = -1 - (int64_t)*item->rows, size = -1;
    if (item->row_count > 1) {
        CN_AUTO(cn_bitmap) rows = {0};
        CN_TRY(cn_bitmap_add(&rows, item->rows, item->row_count, err));
        place = (int64_t)self->bitmaps.size;
        cn_bitmap_write(&rows, &self->bitmaps);
        size = (int64_t)self->bitmaps.size - place;
    }
    cn_buffer_append(out, item->key.data, item->key.size);
    cn_index_put_number(place, 4, out);
    if (self->version > 1) cn_index_put_number(size, 4, out);
    return CENOTE_OK;
}

static cenote_status put_blocks(layout *self, const entry *next, const entry *end, size_t block_bytes, cn_buffer *out,
                                cenote_error *err) {
    int64_t block_count = 0;
    for (; next < end; block_count++) {
        size_t count = 1, size = 4 + next->key.size + 8;
        for (; next + count < end && size + next[count].key.size + 8 <= block_bytes; count++)
            size += next[count].key.size + 8;
        cn_buffer_append(&self->firsts, next->key.data, next->key.size);
        cn_index_put_number((int64_t)self->blocks.size, 4, &self->firsts);
        cn_index_put_number((int64_t)count, 4, &self->blocks);
        while (count--) CN_TRY(put_entry(self, next++, &self->blocks, err));
    }
    cn_index_put_number(block_count, 4, out);
    cn_buffer_append(out, self->firsts.data, self->firsts.size);
    cn_index_put_number((int64_t)self->blocks.size, 4, out);
    cn_buffer_append(out, self->blocks.data, self->blocks.size);
    return CENOTE_OK;
}

cenote_status cn_value_bitmaps_finish(cn_index_draft *draft, int64_t version, size_t block_bytes, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(layout) self = {.version = version};
    cn_buffer *out = &draft->body;
    entry *next;
    CN_TRY(list_entries(draft, &arena, &next, err));
    const entry *end = next + draft->keys.keys.count;
    bool has_null = next < end && next->value.is_null;
    cn_index_put_number(version, 1, out);
    cn_index_put_number((int64_t)draft->key_of_row.count, 4, out);
    cn_index_put_number(end - next - has_null, 4, out);
    cn_index_put_number(has_null, 1, out);
    if (has_null) CN_TRY(put_entry(&self, next++, out, err));
    while (version == 1 && next < end) CN_TRY(put_entry(&self, next++, out, err));
    if (version > 1) CN_TRY(put_blocks(&self, next, end, block_bytes, out, err));
    cn_buffer_append(out, self.bitmaps.data, self.bitmaps.size);
    out->failed |= self.firsts.failed || self.blocks.failed || self.bitmaps.failed;
    return cn_buffer_check(out, err);
}
