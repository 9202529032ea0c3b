/* totals.c: a slot knows its snapshot by a hash of that file's place and bytes, so it never describes another. */
#include "server/catalog/totals.h"

#include "meta/manifest.h"

#include <pthread.h>
#include <xxhash.h>

enum { SLOTS = 1 << 16, MAX_STEPS = 16 };

typedef struct {
    uint64_t fingerprint;
    int64_t snapshot_id;
    cn_file_totals totals;
} slot;

struct cn_totals_cache {
    pthread_mutex_t mutex;
    slot slots[SLOTS];
};

cn_totals_cache *cn_totals_cache_new(void) {
    cn_totals_cache *cache = calloc(1, sizeof *cache);
    if (cache) cache->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return cache;
}

static uint64_t place_of(const cn_site *site) { return XXH3_64bits(site->branch_root, strlen(site->branch_root)); }

static uint64_t fingerprint_of(const cn_site *site, const cn_snapshot *snapshot) {
    return XXH3_64bits_withSeed(snapshot->json.data, snapshot->json.size, place_of(site));
}

/* Sums wrap, so that no manifest can overflow them. */
static cenote_status add_entry(void *state, cn_manifest_entry *entry, cenote_error *err) {
    (void)err;
    cn_file_totals *totals = state;
    int64_t sign = entry->kind == CN_ENTRY_ADD ? 1 : -1;
    totals->rows = (int64_t)((uint64_t)totals->rows + (uint64_t)(sign * entry->file.row_count));
    totals->size_bytes = (int64_t)((uint64_t)totals->size_bytes + (uint64_t)(sign * entry->file.size_bytes));
    totals->files += sign;
    totals->last_creation_ms = CN_MAX(totals->last_creation_ms, entry->file.creation_ms);
    return CENOTE_OK;
}

static cenote_status add_list(const cn_site *site, cn_list_file list, cn_file_totals *totals) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_manifests manifests;
    CN_TRY(cn_manifest_list_read(site, list, &scratch, &manifests, NULL));
    for (size_t i = 0; i < manifests.count; i++)
        CN_TRY(cn_manifest_visit(site, &manifests.items[i], add_entry, totals, NULL));
    return CENOTE_OK;
}

/* Brings the slot's sums up to `snapshot`. A commit's delta tells the whole of its change, except that of
 * a replaced table, which the row count shows. */
static cenote_status step_forward(const cn_site *site, const cn_snapshot *snapshot, slot *known) {
    if (known->snapshot_id <= 0 || known->snapshot_id >= snapshot->id || snapshot->id - known->snapshot_id > MAX_STEPS)
        return CENOTE_NOT_FOUND;
    for (int64_t id = known->snapshot_id; id <= snapshot->id; id++) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *step = snapshot;
        if (id < snapshot->id) CN_TRY(cn_snapshot_load(site, id, &scratch, &step, NULL));
        if (id > known->snapshot_id)
            CN_TRY(add_list(site, step->delta_list, &known->totals));
        else if (fingerprint_of(site, step) != known->fingerprint)
            return CENOTE_NOT_FOUND;
    }
    return known->totals.rows == snapshot->total_record_count ? CENOTE_OK : CENOTE_NOT_FOUND;
}

cn_file_totals cn_totals_of(cn_totals_cache *cache, const cn_site *site, const cn_snapshot *snapshot) {
    slot *place = &cache->slots[place_of(site) % SLOTS];
    uint64_t fingerprint = fingerprint_of(site, snapshot);
    pthread_mutex_lock(&cache->mutex);
    slot known = *place;
    pthread_mutex_unlock(&cache->mutex);
    if (known.snapshot_id == snapshot->id && known.fingerprint == fingerprint) return known.totals;
    if (step_forward(site, snapshot, &known) != CENOTE_OK) {
        known.totals = (cn_file_totals){0};
        if (add_list(site, snapshot->base_list, &known.totals) != CENOTE_OK ||
            add_list(site, snapshot->delta_list, &known.totals) != CENOTE_OK)
            return (cn_file_totals){-1, -1, -1, -1};
    }
    pthread_mutex_lock(&cache->mutex);
    *place = (slot){fingerprint, snapshot->id, known.totals};
    pthread_mutex_unlock(&cache->mutex);
    return known.totals;
}
