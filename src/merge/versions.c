/* versions.c: only the sequence fields, sequence numbers and kinds are looked at. */
#include "merge/versions.h"

#include "column/value.h"

/* Up to this many versions of a key are sorted by insertion. */
#define FEW_VERSIONS 16

cenote_status cn_versions_init(const cn_merge_spec *spec, const cn_grouped_rows *rows, cn_versions *out,
                               cenote_error *err) {
    *out = (cn_versions){spec, rows->batches, rows->batch_count, NULL};
    CN_SET(out->columns, calloc(rows->batch_count, sizeof *out->columns), err);
    for (size_t i = 0; i < rows->batch_count; i++) {
        const cn_column *children = rows->batches[i].children;
        out->columns[i].kinds = children[cn_merge_kind_column(spec)].values;
        if (spec->has_sequence_numbers)
            out->columns[i].sequence_numbers = children[cn_merge_sequence_column(spec)].values;
    }
    return CENOTE_OK;
}

/* Nulls come first in either sort order. */
static int compare_sequence_fields(const cn_versions *self, cn_ref a, cn_ref b) {
    const cn_ordering *fields = &self->spec->sequence_fields;
    for (size_t i = 0; i < fields->count; i++) {
        size_t column = fields->indexes[i];
        const cn_type *type = fields->row->fields[column].type;
        cn_value left = cn_value_at(type, &self->batches[a.source].children[column], a.row);
        cn_value right = cn_value_at(type, &self->batches[b.source].children[column], b.row);
        int order = cn_value_compare(type, &left, &right);
        if (order) return self->spec->config->sequence_descending && !left.is_null && !right.is_null ? -order : order;
    }
    return 0;
}

static inline bool is_retract(const cn_versions *self, cn_ref ref) {
    return cn_is_retract(cn_versions_kind(self, ref));
}

/* Whether `a` is merged after `b`, given that it follows `b` among the rows. */
static inline bool supersedes(const cn_versions *self, cn_ref a, cn_ref b) {
    int order = self->spec->sequence_fields.count ? compare_sequence_fields(self, a, b) : 0;
    if (order || !self->spec->has_sequence_numbers) return order >= 0;
    int64_t left = self->columns[a.source].sequence_numbers[a.row];
    int64_t right = self->columns[b.source].sequence_numbers[b.row];
    return CN_LIKELY(left != right) ? left > right : is_retract(self, a) <= is_retract(self, b);
}

static int compare_versions(const void *left, const void *right, void *self) {
    cn_ref a = *(const cn_ref *)left, b = *(const cn_ref *)right;
    int arrival = a.source != b.source ? CN_COMPARE(a.source, b.source) : CN_COMPARE(a.row, b.row);
    if (arrival >= 0) return supersedes(self, a, b) ? arrival : -1;
    return supersedes(self, b, a) ? -1 : 1;
}

static inline void sort_key(const cn_versions *self, cn_ref *refs, size_t count) {
    if (count > FEW_VERSIONS) {
        qsort_r(refs, count, sizeof *refs, compare_versions, (void *)self);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        cn_ref moving = refs[i];
        size_t at = i;
        for (; at > 0 && !supersedes(self, moving, refs[at - 1]); at--) refs[at] = refs[at - 1];
        refs[at] = moving;
    }
}

/* Found without a branch on where keys end, which cannot be predicted. */
static bool numbers_rise(const cn_versions *self, const cn_ref *refs, const uint8_t *ends, size_t count) {
    bool rising = true;
    int64_t previous = self->columns[refs->source].sequence_numbers[refs->row];
    for (size_t i = 1; i < count; i++) {
        int64_t number = self->columns[refs[i].source].sequence_numbers[refs[i].row];
        rising &= (number > previous) | ends[i - 1];
        previous = number;
    }
    return rising;
}

void cn_versions_sort(const cn_versions *self, cn_ref *refs, const uint8_t *ends, size_t count) {
    if (!self->spec->sequence_fields.count &&
        (!self->spec->has_sequence_numbers || numbers_rise(self, refs, ends, count)))
        return;
    for (size_t i = 0, first = 0; i < count; i++) {
        if (!ends[i]) continue;
        sort_key(self, refs + first, i + 1 - first);
        first = i + 1;
    }
}

static CN_ALWAYS_INLINE cenote_status pick(const cn_versions *self, bool first_wins, cn_merge_cursor *cursor,
                                           size_t end, size_t key_limit, bool drop_retracts, size_t *out_count,
                                           cenote_error *err) {
    cn_ref *refs = cursor->rows.refs, *winners = refs + cursor->done;
    const uint8_t *ends = cursor->rows.ends;
    bool skip_retracts = self->spec->config->ignore_delete;
    size_t at = cursor->done, count = 0;
    for (; at < end && count < key_limit; at++) {
        cn_ref winner = refs[at];
        while (!ends[at]) {
            cn_ref rival = refs[++at];
            if (first_wins && !skip_retracts && (is_retract(self, winner) || is_retract(self, rival)))
                return cn_fail(err, CENOTE_INVALID, "first-row cannot merge a -U or -D record without 'ignore-delete'");
            if (CN_UNLIKELY(skip_retracts) && is_retract(self, winner) != is_retract(self, rival))
                winner = is_retract(self, winner) ? rival : winner;
            else if (supersedes(self, rival, winner) != first_wins)
                winner = rival;
        }
        winners[count] = winner;
        count += !(drop_retracts && is_retract(self, winner));
    }
    cursor->done = at;
    *out_count = count;
    return CENOTE_OK;
}

/* Whether every record adds a row, and every batch is newer than the one before. So it is with most reads. */
static bool last_arrival_wins(const cn_versions *self) {
    if (self->spec->sequence_fields.count || !self->spec->has_sequence_numbers) return false;
    int64_t newest = INT64_MIN;
    for (size_t b = 0; b < self->batch_count; b++) {
        const int64_t *numbers = self->columns[b].sequence_numbers;
        const int8_t *kinds = self->columns[b].kinds;
        size_t length = self->batches[b].length;
        if (!length) continue;
        int64_t least = numbers[0], most = least, differences = 0;
        int8_t all_kinds = 0;
        for (size_t row = 0; row < length; row++) all_kinds |= kinds[row];
        for (size_t row = 0; row < length; row++) differences |= numbers[row] ^ least;
        for (size_t row = 0; differences && row < length; row++) {
            least = CN_MIN(least, numbers[row]);
            most = CN_MAX(most, numbers[row]);
        }
        if (cn_is_retract(all_kinds) || least <= newest) return false;
        newest = most;
    }
    return true;
}

static size_t pick_last_arrivals(cn_merge_cursor *cursor, size_t key_limit) {
    cn_ref *refs = cursor->rows.refs, *winners = refs + cursor->done;
    const uint8_t *ends = cursor->rows.ends;
    size_t at = cursor->done, count = 0;
    for (size_t end = cursor->rows.count; at < end && count < key_limit; at++) {
        winners[count] = refs[at];
        count += ends[at];
    }
    cursor->done = at;
    return count;
}

cenote_status cn_versions_pick(const cn_versions *self, cn_merge_cursor *cursor, size_t end, size_t key_limit,
                               bool drop_retracts, size_t *out_count, cenote_error *err) {
    /* The test looks at every record, which pays only if most of them are then taken. */
    bool takes_most = end == cursor->rows.count && key_limit >= cursor->rows.count / 4;
    if (self->spec->config->merge_engine != CN_ENGINE_FIRST_ROW && takes_most && last_arrival_wins(self)) {
        *out_count = pick_last_arrivals(cursor, key_limit);
        return CENOTE_OK;
    }
    return self->spec->config->merge_engine == CN_ENGINE_FIRST_ROW
               ? pick(self, true, cursor, end, key_limit, drop_retracts, out_count, err)
               : pick(self, false, cursor, end, key_limit, drop_retracts, out_count, err);
}
