/* assigner.c: an open-addressed table, at most half full. A slot holds a hash above its bucket plus one. */
#include "table/assigner.h"

#define MAX_BUCKET 32767
#define PREFETCH_HASHES 16

void cn_assigner_clear(cn_assigner *self) {
    for (size_t i = 0; i < self->buckets.count; i++) cn_hashes_clear(&self->buckets.items[i].hashes);
    free(self->buckets.items);
    free(self->slots);
    *self = (cn_assigner){0};
}

/* The high bits choose, so that growing the table moves through it in order. */
static uint64_t *home_of(const cn_assigner *self, int32_t hash) {
    return &self->slots[(uint64_t)(uint32_t)hash * self->slot_count >> 32];
}

static uint64_t *probe(const cn_assigner *self, int32_t hash) {
    uint64_t *slot = home_of(self, hash);
    while (*slot && *slot >> 32 != (uint32_t)hash)
        if (++slot == self->slots + self->slot_count) slot = self->slots;
    return slot;
}

static uint64_t slot_of(int32_t hash, size_t bucket) { return (uint64_t)(uint32_t)hash << 32 | (bucket + 1); }

static cenote_status reserve(cn_assigner *self, size_t extra, cenote_error *err) {
    size_t needed = (self->hash_count + extra) * 2 + 1;
    if (needed <= self->slot_count) return CENOTE_OK;
    if (needed > UINT32_MAX)
        return cn_fail(err, CENOTE_UNSUPPORTED, "a partition has over 2^31 keys in dynamic buckets");
    cn_assigner grown = {.slot_count = CN_MIN(CN_MAX(needed, self->slot_count * 2), UINT32_MAX)};
    CN_SET(grown.slots, calloc(grown.slot_count, sizeof *grown.slots), err);
    for (size_t i = 0; i < self->slot_count; i++)
        if (self->slots[i]) *probe(&grown, (int32_t)(self->slots[i] >> 32)) = self->slots[i];
    free(self->slots);
    self->slots = grown.slots;
    self->slot_count = grown.slot_count;
    return CENOTE_OK;
}

static cenote_status add_buckets_through(cn_assigner *self, size_t bucket, cenote_error *err) {
    while (self->buckets.count <= bucket) CN_TRY(CN_VEC_PUSH(&self->buckets, (cn_bucket_hashes){0}, err));
    return CENOTE_OK;
}

cenote_status cn_assigner_load(cn_assigner *self, const cn_site *site, const cn_table_config *config,
                               const cn_index_entry *entry, cenote_error *err) {
    if (entry->bucket < 0 || entry->bucket > MAX_BUCKET)
        return cn_fail(err, CENOTE_CORRUPT, "hash index %s is of bucket %d", entry->name, entry->bucket);
    CN_TRY(add_buckets_through(self, (size_t)entry->bucket, err));
    cn_hashes *hashes = &self->buckets.items[entry->bucket].hashes;
    CN_TRY(cn_hash_index_read(site, config, entry, hashes, err));
    CN_TRY(reserve(self, hashes->count, err));
    for (size_t i = 0; i < hashes->count; i++) {
        if (i + PREFETCH_HASHES < hashes->count) __builtin_prefetch(home_of(self, hashes->items[i + PREFETCH_HASHES]));
        uint64_t *slot = probe(self, hashes->items[i]);
        self->hash_count += !*slot;
        *slot = slot_of(hashes->items[i], (size_t)entry->bucket);
    }
    return CENOTE_OK;
}

cenote_status cn_assigner_adopt(cn_assigner *self, int32_t bucket, const cn_hashes *hashes, bool *agrees,
                                cenote_error *err) {
    *agrees &= bucket <= MAX_BUCKET;
    if (!*agrees) return CENOTE_OK;
    CN_TRY(add_buckets_through(self, (size_t)bucket, err));
    CN_TRY(reserve(self, hashes->count, err));
    cn_bucket_hashes *own = &self->buckets.items[bucket];
    for (size_t i = 0; i < hashes->count && *agrees; i++) {
        if (i + PREFETCH_HASHES < hashes->count) __builtin_prefetch(home_of(self, hashes->items[i + PREFETCH_HASHES]));
        uint64_t *slot = probe(self, hashes->items[i]), wanted = slot_of(hashes->items[i], (size_t)bucket);
        *agrees = !*slot || *slot == wanted;
        if (*slot) continue;
        CN_TRY(CN_VEC_PUSH(&own->hashes, hashes->items[i], err));
        own->changed = true;
        self->hash_count++;
        *slot = wanted;
    }
    return CENOTE_OK;
}

int32_t cn_assigner_find(const cn_assigner *self, int32_t hash) {
    return self->slot_count ? (int32_t)(uint32_t)*probe(self, hash) - 1 : -1;
}

static cenote_status place(cn_assigner *self, const cn_table_config *config, int32_t hash, uint64_t *slot,
                           cenote_error *err) {
    size_t limit = (size_t)config->dynamic_max_buckets, first = self->share.first, step = CN_MAX(self->share.step, 1);
    if (step > 1 && cn_share_of_new_key(hash, step, limit) != first)
        return cn_fail(err, CENOTE_CONFLICT,
                       "a new key belongs to another shard: its row was given to the wrong writer, or the table was "
                       "overwritten since the rows were divided");
    size_t bucket = first + self->full_count * step;
    for (; bucket < CN_MIN(self->buckets.count, limit) &&
           self->buckets.items[bucket].hashes.count >= (uint64_t)config->dynamic_target_rows;
         bucket += step)
        self->full_count++;
    if (bucket >= limit) bucket = first + (uint32_t)hash / step % self->full_count * step;
    CN_TRY(add_buckets_through(self, bucket, err));
    CN_TRY(CN_VEC_PUSH(&self->buckets.items[bucket].hashes, hash, err));
    self->buckets.items[bucket].changed = true;
    self->hash_count++;
    *slot = slot_of(hash, bucket);
    return CENOTE_OK;
}

cenote_status cn_assigner_assign(cn_assigner *self, const cn_table_config *config, int32_t *hashes, size_t count,
                                 cenote_error *err) {
    CN_TRY(reserve(self, count, err));
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_HASHES < count) __builtin_prefetch(home_of(self, hashes[i + PREFETCH_HASHES]));
        uint64_t *slot = probe(self, hashes[i]);
        if (!*slot) CN_TRY(place(self, config, hashes[i], slot, err));
        hashes[i] = (int32_t)(uint32_t)*slot - 1;
    }
    return CENOTE_OK;
}
