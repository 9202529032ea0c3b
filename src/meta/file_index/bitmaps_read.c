/* bitmaps_read.c: the `bitmap` index, which has the rows of each value. Version 1 lists its keys in no order, and
 * version 2 in sorted blocks behind a list of their first keys. The bitmaps follow. */
#include "meta/file_index/kinds.h"

typedef struct {
    cn_probe *probe;
    int64_t version;
    CN_VEC(int64_t) places; /* of the bitmaps to paint; -1 - row for a value that has only that row */
} search;

static void search_clear(search *self) { free(self->places.items); }

static cenote_status take_entry(search *self, cn_cursor *input, const cn_value *key) {
    cenote_error *err = self->probe->err;
    int64_t place, size;
    CN_TRY(cn_index_number(input, 4, &place, err));
    if (self->version > 1) CN_TRY(cn_index_number(input, 4, &size, err));
    return cn_probe_key(self->probe, key) ? CN_VEC_PUSH(&self->places, place, err) : CENOTE_OK;
}

static cenote_status take_entries(search *self, cn_cursor *input, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        cn_value key;
        CN_TRY(cn_index_key(input, self->probe->type, &key, self->probe->err));
        CN_TRY(take_entry(self, input, &key));
    }
    return CENOTE_OK;
}

typedef struct {
    cn_value first;
    int64_t offset;
} block;

static cenote_status take_blocks(search *self, cn_cursor *input) {
    const cn_probe *probe = self->probe;
    int64_t count, entry_count;
    CN_TRY(cn_index_number(input, 4, &count, probe->err));
    if ((uint64_t)count > cn_cursor_left(input) / 4) return cn_fail(probe->err, CENOTE_CORRUPT, "too many blocks");
    block *blocks;
    CN_NEW(blocks, probe->arena, (size_t)count + 1, probe->err);
    for (block *at = blocks; at < blocks + count; at++) {
        CN_TRY(cn_index_key(input, probe->type, &at->first, probe->err));
        CN_TRY(cn_index_number(input, 4, &at->offset, probe->err));
    }
    blocks[count].first = CN_NULL_VALUE;
    cn_cursor area;
    CN_TRY(cn_index_part(input, &area, probe->err));
    for (const block *at = blocks; at < blocks + count; at++) {
        if (at->offset < (int64_t)area.pos || at->offset > (int64_t)area.size)
            return cn_fail(probe->err, CENOTE_CORRUPT, "a block is out of place");
        if (!cn_probe_keys(probe, &at->first, &at[1].first)) continue;
        area.pos = (size_t)at->offset;
        CN_TRY(cn_index_number(&area, 4, &entry_count, probe->err));
        CN_TRY(take_entries(self, &area, entry_count));
    }
    return CENOTE_OK;
}

static cenote_status paint_places(const search *self, const cn_cursor *input, uint8_t *bits) {
    const cn_probe *probe = self->probe;
    size_t size = cn_cursor_left(input), painted_bytes = 0;
    for (size_t i = 0; i < self->places.count; i++) {
        int64_t place = self->places.items[i];
        if (place < -(int64_t)probe->row_count || place > (int64_t)size || painted_bytes > size)
            return cn_fail(probe->err, CENOTE_CORRUPT, "a bitmap is out of place");
        if (place < 0) {
            cn_bit_set(bits, (size_t)(-1 - place));
            continue;
        }
        cn_cursor bitmap = {input->data + input->pos + place, size - (size_t)place, 0};
        CN_TRY(cn_probe_paint(probe, &bitmap, bits));
        painted_bytes += bitmap.pos;
    }
    return CENOTE_OK;
}

cenote_status cn_value_bitmaps_search(cn_probe *probe, cn_candidates *out) {
    CN_AUTO(search) self = {.probe = probe};
    cn_cursor *input = &probe->body;
    int64_t key_count, has_null;
    CN_TRY(cn_index_version(input, 2, &self.version, probe->err));
    CN_TRY(cn_probe_start(probe, input, out));
    CN_TRY(cn_index_number(input, 4, &key_count, probe->err));
    CN_TRY(cn_index_number(input, 1, &has_null, probe->err));
    if (has_null) CN_TRY(take_entry(&self, input, &CN_NULL_VALUE));
    CN_TRY(self.version == 1 ? take_entries(&self, input, key_count) : take_blocks(&self, input));
    return paint_places(&self, input, out->bits);
}
