/* indexes.c: the conflict checks on hash indexes, and the index entries that follow a change.
 * I1. A key lives in one dynamic bucket. So new keys are assigned only if no bucket of their partition has changed its
 *     hash index since the writer read it, and known keys are written only while the index still sends them there. */
#include "meta/hash_index.h"
#include "meta/vectors.h"
#include "table/commit/check.h"

/* The hash index entries of the change's partitions, by partition and bucket. */
typedef struct {
    cn_map places;
    CN_VEC(const cn_index_entry *) entries; /* by number in `places` */
} hash_entries;

typedef struct {
    int64_t partition, bucket;
} place;

static void hash_entries_clear(hash_entries *self) {
    cn_map_clear(&self->places);
    free(self->entries.items);
}

static cn_bytes place_bytes(const place *at) { return (cn_bytes){(const uint8_t *)at, sizeof *at}; }

static const cn_index_entry *find(const hash_entries *self, cn_bytes at) {
    ptrdiff_t number = cn_map_find(&self->places, at);
    return number < 0 ? NULL : self->entries.items[number];
}

static cenote_status collect(const cn_change *change, cn_index_entries entries, hash_entries *out, cenote_error *err) {
    for (size_t i = 0; i < entries.count; i++) {
        const cn_index_entry *entry = &entries.items[i];
        ptrdiff_t partition;
        bool added;
        CN_TRY(cn_change_find_partition(change, entry->partition, &partition, err));
        if (partition < 0 || strcmp(entry->type, CN_INDEX_HASH) != 0) continue;
        CN_TRY(cn_map_add(&out->places, place_bytes(&(place){partition, entry->bucket}), NULL, &added, err));
        if (added)
            CN_TRY(CN_VEC_PUSH(&out->entries, entry, err));
        else if (strcmp(find(out, place_bytes(&(place){partition, entry->bucket}))->name, entry->name) != 0)
            return cn_fail(err, CENOTE_CONFLICT, "there are two hash indexes for %s: two writers assigned keys to it",
                           cn_change_place(change, entry->partition, entry->bucket).text);
    }
    return CENOTE_OK;
}

static int compare_hashes(const void *a, const void *b) { return CN_COMPARE(*(const int32_t *)a, *(const int32_t *)b); }

/* Whether `later` has all the hashes of `earlier`. It may not, if the partition was overwritten in between. */
static cenote_status only_grew(const cn_site *site, const cn_table_config *config, const cn_index_entry *earlier,
                               const cn_index_entry *later, bool *out, cenote_error *err) {
    CN_AUTO(cn_hashes) before = {0};
    CN_AUTO(cn_hashes) after = {0};
    cenote_status status = cn_hash_index_read(site, config, earlier, &before, err);
    *out = false;
    if (status == CENOTE_NOT_FOUND) return CENOTE_OK;
    CN_TRY(status);
    CN_TRY(cn_hash_index_read(site, config, later, &after, err));
    if (after.count < before.count) return CENOTE_OK;
    if (after.count > 0) qsort(after.items, after.count, sizeof(int32_t), compare_hashes);
    for (size_t i = 0; i < before.count; i++)
        if (!bsearch(&before.items[i], after.items, after.count, sizeof(int32_t), compare_hashes)) return CENOTE_OK;
    *out = true;
    return CENOTE_OK;
}

static cenote_status refuse_assignment(const cn_change *change, const cn_index_entry *entry, cenote_error *err) {
    return cn_fail(err, CENOTE_CONFLICT, "another writer changed which keys belong in %s",
                   cn_change_place(change, entry->partition, entry->bucket).text);
}

static bool assigns_keys(const cn_change *change, cn_bytes place_key) {
    place at;
    memcpy(&at, place_key.data, sizeof at);
    return change->partitions[at.partition].assigns_keys;
}

static cenote_status check_assignments(const cn_site *site, const cn_change *change, const hash_entries *current,
                                       cenote_error *err) {
    CN_AUTO(hash_entries) base = {0};
    CN_TRY(collect(change, change->base_indexes, &base, err));
    for (size_t i = 0; i < base.entries.count; i++) {
        const cn_index_entry *then = base.entries.items[i], *now = find(current, base.places.keys.items[i]);
        bool holds = now && strcmp(now->name, then->name) == 0;
        if (!holds && now && !assigns_keys(change, base.places.keys.items[i]))
            CN_TRY(only_grew(site, change->config, then, now, &holds, err));
        if (!holds) return refuse_assignment(change, then, err);
    }
    for (size_t i = 0; i < current->entries.count; i++) {
        cn_bytes at = current->places.keys.items[i];
        if (assigns_keys(change, at) && !find(&base, at))
            return refuse_assignment(change, current->entries.items[i], err);
    }
    return CENOTE_OK;
}

/* Whether an entry of the parent is still there after the change. */
static cenote_status is_kept(const cn_change *change, const hash_entries *added, const cn_index_entry *entry, bool *out,
                             cenote_error *err) {
    bool in_scope, is_hash = strcmp(entry->type, CN_INDEX_HASH) == 0;
    CN_TRY(cn_change_covers(change, entry->partition, &in_scope, err));
    *out = !in_scope || !change->replaces;
    if (!in_scope || !*out) return CENOTE_OK;
    if (!is_hash && !cn_index_has_vectors(entry) && change->kind != CN_COMMIT_APPEND)
        return cn_fail(err, CENOTE_UNSUPPORTED, "rewriting files that have an index of type %s is not supported",
                       entry->type);
    ptrdiff_t partition;
    CN_TRY(cn_change_find_partition(change, entry->partition, &partition, err));
    *out = !is_hash || !find(added, place_bytes(&(place){partition, entry->bucket}));
    return CENOTE_OK;
}

cenote_status cn_commit_apply_indexes(const cn_site *site, const cn_change *change, cn_index_entries current,
                                      cn_arena *arena, cn_index_entries *out, cenote_error *err) {
    CN_AUTO(hash_entries) added = {0};
    CN_TRY(collect(change, change->new_indexes, &added, err));
    if (change->kind != CN_COMMIT_COMPACT && !change->replaces) {
        CN_AUTO(hash_entries) hashes = {0};
        CN_TRY(collect(change, current, &hashes, err));
        CN_TRY(check_assignments(site, change, &hashes, err));
    }
    cn_index_entries next = {0};
    CN_NEW(next.items, arena, current.count + added.entries.count, err);
    for (size_t i = 0; i < current.count; i++) {
        bool kept;
        CN_TRY(is_kept(change, &added, &current.items[i], &kept, err));
        if (kept) next.items[next.count++] = current.items[i];
    }
    for (size_t i = 0; i < added.entries.count; i++) next.items[next.count++] = *added.entries.items[i];
    *out = next;
    return CENOTE_OK;
}
