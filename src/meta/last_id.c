/* last_id.c: names sort as text. So a listing that starts after one id has every higher id of as many digits, but
 * perhaps none that is longer: "snapshot-10000" comes before "snapshot-9998". */
#include "meta/last_id.h"

#include "store/names.h"

#define PREFIX "snapshot-"
/* This close to an id with more digits, the whole directory is listed. */
#define MARGIN 1000

static cenote_status raise_to_id(void *argument, const char *name, const cenote_file_info *info, cenote_error *err) {
    (void)info, (void)err;
    int64_t *highest = argument, id;
    if (cn_starts_with(name, PREFIX) && cn_site_parse_id(name + strlen(PREFIX), &id)) *highest = CN_MAX(*highest, id);
    return CENOTE_OK;
}

static uint64_t power_of_ten_above(int64_t id) {
    uint64_t power = 10;
    while (power <= (uint64_t)id) power *= 10;
    return power;
}

cenote_status cn_last_snapshot_id(const cn_site *site, int64_t likely_id, int64_t *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *directory, *after;
    uint64_t longer_id = power_of_ten_above(likely_id);
    CN_SET(directory, cn_arena_printf(&scratch, "%s/snapshot", site->branch_root), err);
    CN_SET(after, cn_arena_printf(&scratch, PREFIX "%" PRId64, likely_id), err);
    *out = likely_id;
    if ((uint64_t)*out + MARGIN < longer_id)
        CN_TRY(cn_store_visit_names(site->store, directory, after, raise_to_id, out, err));
    if ((uint64_t)*out + MARGIN < longer_id) return CENOTE_OK;
    return cn_store_visit_names(site->store, directory, NULL, raise_to_id, out, err);
}
