/* versions.h: the order in which the records of one key are merged: by sequence fields, then by sequence number, then
 * retracts first. */
#ifndef CN_MERGE_VERSIONS_H
#define CN_MERGE_VERSIONS_H

#include "merge/engine.h"

/* Some batches of records, with their system columns at hand. It borrows the spec and the batches. */
typedef struct {
    const cn_merge_spec *spec;
    const cn_batch *batches;
    size_t batch_count;
    struct {
        const int64_t *sequence_numbers; /* or NULL */
        const int8_t *kinds;
    } * columns;
} cn_versions;

CN_CHECKED cenote_status cn_versions_init(const cn_merge_spec *spec, const cn_grouped_rows *rows, cn_versions *out,
                                          cenote_error *err);
static inline void cn_versions_clear(cn_versions *versions) { free(CN_MOVE(*versions).columns); }
static inline int cn_versions_kind(const cn_versions *versions, cn_ref ref) {
    return versions->columns[ref.source].kinds[ref.row];
}

/* Puts the records of each key in merging order. `ends` is as in cn_grouped_rows. */
void cn_versions_sort(const cn_versions *self, cn_ref *refs, const uint8_t *ends, size_t count);
/* Deduplicate and first-row: moves the winner of each key that starts before `end` to the front of what is left of the
 * cursor's refs, until there are `key_limit`. */
CN_CHECKED cenote_status cn_versions_pick(const cn_versions *self, cn_merge_cursor *cursor, size_t end,
                                          size_t key_limit, bool drop_retracts, size_t *out_count, cenote_error *err);

#endif
