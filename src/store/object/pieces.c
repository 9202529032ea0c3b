/* pieces.c: sorts, coalesces and splits ranges. */
#include "store/object/pieces.h"

void cn_fetch_plan_clear(cn_fetch_plan *plan) {
    free(plan->pieces.items);
    free(plan->segments.items);
    *plan = (cn_fetch_plan){0};
}

static int by_offset(const void *left, const void *right) {
    return CN_COMPARE(((const cn_range *)left)->offset, ((const cn_range *)right)->offset);
}

static int by_due(const void *left, const void *right) {
    const cn_piece_plan *a = left, *b = right;
    return a->due != b->due ? CN_COMPARE(a->due, b->due) : CN_COMPARE(a->start, b->start);
}

/* Only whole ranges share a piece. The tail of a long range is due much later than the start of the next one. */
static cenote_status add_range(cn_fetch_plan *plan, cn_segment whole, size_t piece_bytes, size_t gap_bytes,
                               cenote_error *err) {
    cn_piece_plan *last = plan->pieces.count ? &plan->pieces.items[plan->pieces.count - 1] : NULL;
    if (last && last->due == 0 && whole.start - last->end <= gap_bytes && whole.end - last->start <= piece_bytes) {
        last->end = whole.end;
        last->segment_count++;
        return CN_VEC_PUSH(&plan->segments, whole, err);
    }
    uint64_t size = whole.end - whole.start, count = (size - 1) / piece_bytes + 1, step = (size - 1) / count + 1;
    for (uint64_t at = 0; at < size; at += step) {
        cn_segment part = {whole.start + at, whole.start + CN_MIN(at + step, size), whole.range, false};
        cn_piece_plan piece = {part.start, part.end, (double)at / (double)size, plan->segments.count, 1};
        CN_TRY(CN_VEC_PUSH(&plan->segments, part, err));
        CN_TRY(CN_VEC_PUSH(&plan->pieces, piece, err));
    }
    return CENOTE_OK;
}

cenote_status cn_fetch_plan_make(const cn_range *ranges, size_t count, size_t piece_bytes, size_t gap_bytes,
                                 cn_fetch_plan *out, cenote_error *err) {
    CN_AUTO(cn_fetch_plan) plan = {0};
    CN_AUTO_FREE cn_range *sorted = NULL;
    CN_SET(sorted, calloc(count + 1, sizeof *sorted), err);
    if (count) memcpy(sorted, ranges, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_offset);
    uint64_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        cn_segment whole = {CN_MAX(sorted[i].offset, covered), sorted[i].offset + sorted[i].size_bytes, i, false};
        if (whole.end <= whole.start) continue;
        CN_TRY(add_range(&plan, whole, piece_bytes, gap_bytes, err));
        covered = whole.end;
    }
    if (plan.pieces.count) qsort(plan.pieces.items, plan.pieces.count, sizeof *plan.pieces.items, by_due);
    *out = CN_MOVE(plan);
    return CENOTE_OK;
}
