/* row_set.c: an open-addressed table whose size is a power of two. Slots are never freed, so probes stay short. */
#include "table/changes/row_set.h"

#include "merge/fold/elements.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MIN_SLOTS 64
#define PREFETCH_ROWS 8

cenote_status cn_row_ids(cenote_context *context, const cn_batch *batch, cn_column_set columns, cn_block **out,
                         cenote_error *err) {
    CN_AUTO(cn_block_ref) block = NULL;
    CN_AUTO(cn_buffer) spelling = {0};
    CN_TRY(cn_block_new(context, batch->length * sizeof(cn_row_id), &block, err));
    for (size_t row = 0; row < batch->length; row++) {
        spelling.size = 0;
        for (size_t i = 0; i < columns.count; i++)
            cn_element_spell(&batch->children[columns.indexes[i]], row, &spelling);
        CN_TRY(cn_buffer_check(&spelling, err));
        XXH128_hash_t hash = XXH3_128bits(spelling.data, spelling.size);
        ((cn_row_id *)block->data)[row] = (cn_row_id){hash.low64, hash.high64};
    }
    *out = CN_MOVE(block);
    return CENOTE_OK;
}

static cn_row_slot *probe(const cn_row_set *set, cn_row_id id) {
    for (size_t at = id.low;; at++) {
        cn_row_slot *slot = &set->slots[at & (set->slot_count - 1)];
        if (!slot->count_1 || (slot->id.low == id.low && slot->id.high == id.high)) return slot;
    }
}

static cenote_status reserve(cn_row_set *set, size_t extra, cenote_error *err) {
    cn_row_set grown = *set;
    while (grown.slot_count / 4 * 3 <= set->used_slots + extra)
        grown.slot_count = CN_MAX(grown.slot_count * 2, MIN_SLOTS);
    if (grown.slot_count == set->slot_count) return CENOTE_OK;
    CN_SET(grown.slots, calloc(grown.slot_count, sizeof *grown.slots), err);
    for (size_t i = 0; i < set->slot_count; i++)
        if (set->slots[i].count_1) *probe(&grown, set->slots[i].id) = set->slots[i];
    free(set->slots);
    *set = grown;
    return CENOTE_OK;
}

cenote_status cn_row_set_add(cn_row_set *set, const cn_row_id *ids, const cn_row_id *notes, size_t count,
                             cenote_error *err) {
    CN_TRY(reserve(set, count, err));
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_ROWS < count)
            __builtin_prefetch(&set->slots[ids[i + PREFETCH_ROWS].low & (set->slot_count - 1)]);
        cn_row_slot *slot = probe(set, ids[i]);
        set->used_slots += !slot->count_1;
        *slot = (cn_row_slot){ids[i], notes ? notes[i].low : 0, CN_MAX(slot->count_1, 1) + 1};
    }
    set->row_count += count;
    return CENOTE_OK;
}

cn_row_slot *cn_row_set_find(const cn_row_set *set, cn_row_id id) {
    cn_row_slot *slot = set->row_count ? probe(set, id) : NULL;
    return slot && slot->count_1 > 1 ? slot : NULL;
}

const cn_row_slot *cn_row_set_take(cn_row_set *set, cn_row_id id) {
    cn_row_slot *slot = cn_row_set_find(set, id);
    if (!slot) return NULL;
    slot->count_1--;
    set->row_count--;
    return slot;
}
