/* prune.c: applies a filter to the statistics of row groups and pages, and turns what is left into ranges of bytes. */
#include "format/parquet/read/prune.h"

#include "format/parquet/read/statistics.h"

typedef CN_VEC(cn_range) byte_ranges;

typedef struct {
    const cn_pq_plan *plan;
    const cn_pq_group_info *group;
    cn_pq_chunk *chunks;
    cn_arena *arena;
    cn_pq_window window;
    byte_ranges ranges;
} pruning;

static void pruning_clear(pruning *p) {
    cn_pq_window_clear(&p->window);
    free(p->ranges.items);
}

static bool has_statistics(const cn_pq_field *field) { return field->last_step >= 0 && !field->node->children; }

static cn_stats group_stats(const cn_pq_plan *plan, const cn_pq_group_info *group, const cn_pq_field *field) {
    return has_statistics(field) ? cn_pq_chunk_stats(plan->file, group, field->node->first_leaf) : CN_UNKNOWN_STATS;
}

static bool any_selected(const cn_pq_plan *plan, const cn_pq_group_info *group, int64_t first, int64_t end) {
    const uint8_t *selection = plan->spec.selection;
    return !selection || cn_bits_count(selection, (size_t)(group->first_row + first), (size_t)(end - first)) > 0;
}

cenote_status cn_pq_prune_group(const cn_pq_plan *plan, const cn_pq_group_info *group, bool *wanted,
                                cenote_error *err) {
    *wanted = group->row_count > 0 && any_selected(plan, group, 0, group->row_count);
    if (!*wanted || !plan->filter || plan->spec.no_pruning) return CENOTE_OK;
    CN_AUTO_FREE cn_stats *stats = calloc(plan->field_count + 1, sizeof *stats);
    if (!stats) return cn_no_memory(err);
    for (size_t f = 0; f < plan->field_count; f++) stats[f] = group_stats(plan, group, &plan->fields[f]);
    *wanted = cn_predicate_may_match(plan->filter, stats, group->row_count);
    return CENOTE_OK;
}

/* Adds a range, or lengthens the last one if they meet. */
static cenote_status add_range(pruning *p, uint64_t offset, uint64_t end, cenote_error *err) {
    cn_range *last = p->ranges.count ? &p->ranges.items[p->ranges.count - 1] : NULL;
    if (offset == end) return CENOTE_OK;
    if (!last || last->offset + last->size_bytes != offset)
        return CN_VEC_PUSH(&p->ranges, ((cn_range){offset, end - offset}), err);
    last->size_bytes += end - offset;
    return CENOTE_OK;
}

static cenote_status add_extent(pruning *p, cn_pq_extent extent, cenote_error *err) {
    if (!cn_pq_file_holds(p->plan->file, extent)) return CENOTE_OK;
    cn_range range = {(uint64_t)extent.offset, (uint64_t)extent.size_bytes};
    return CN_VEC_PUSH(&p->ranges, range, err);
}

static void declare_ranges(pruning *p) {
    cn_pq_file_prefetch(p->plan->file, p->ranges.items, p->ranges.count);
    p->ranges.count = 0;
}

static cenote_status read_places(pruning *p, cenote_error *err) {
    const cn_pq_plan *plan = p->plan;
    for (size_t i = 0; i < plan->chunk_count; i++) CN_TRY(add_extent(p, p->chunks[i].info->offset_index, err));
    for (const cn_pq_field *field = plan->fields; field < plan->fields + plan->field_count; field++)
        if (has_statistics(field)) CN_TRY(add_extent(p, p->chunks[field->first_chunk].info->column_index, err));
    declare_ranges(p);
    for (size_t i = 0; i < plan->chunk_count; i++) {
        cn_pq_chunk *chunk = &p->chunks[i];
        size_t leaf = (size_t)(chunk->info - p->group->chunks);
        CN_TRY(cn_pq_page_places_read(plan->file, p->group, leaf, &p->window, p->arena, &chunk->places, err));
    }
    return CENOTE_OK;
}

/* The pages of one field, as a sweep passes over them. A field without a column index is one page. */
typedef struct {
    const cn_pq_page_place *place;
    const cn_stats *stats;
} page_cursor;

static cenote_status start_cursors(pruning *p, page_cursor *cursors, cenote_error *err) {
    cn_pq_page_place *whole;
    cn_stats *whole_stats;
    CN_NEW(whole, p->arena, 1, err);
    CN_NEW(whole_stats, p->arena, p->plan->field_count, err);
    whole->end_row = p->group->row_count;
    for (size_t f = 0; f < p->plan->field_count; f++) {
        const cn_pq_field *field = &p->plan->fields[f];
        cn_pq_page_places places = p->chunks[field->first_chunk].places;
        const cn_stats *stats = NULL;
        if (has_statistics(field))
            CN_TRY(cn_pq_page_stats_read(p->plan->file, p->group, field->node->first_leaf, places, &p->window, p->arena,
                                         &stats, err));
        whole_stats[f] = group_stats(p->plan, p->group, field);
        cursors[f] = stats ? (page_cursor){places.items, stats} : (page_cursor){whole, &whole_stats[f]};
    }
    return CENOTE_OK;
}

/* What a page's statistics say about `row_count` of its rows. */
static cn_stats part_of_page(page_cursor page, int64_t row_count) {
    cn_stats stats = *page.stats;
    if (stats.null_count > 0)
        stats.null_count = stats.null_count == page.place->end_row - page.place->first_row ? row_count : -1;
    return stats;
}

static cenote_status add_span(cn_pq_spans *spans, cn_pq_span span, cenote_error *err) {
    if (!spans->count || spans->items[spans->count - 1].end != span.first) return CN_VEC_PUSH(spans, span, err);
    spans->items[spans->count - 1].end = span.end;
    return CENOTE_OK;
}

/* Tests the filter on each stretch of rows within which no filtered column turns a page. */
static cenote_status sweep(pruning *p, cn_pq_span rows, cn_pq_spans *spans, cenote_error *err) {
    size_t field_count = p->plan->field_count;
    page_cursor *cursors;
    cn_stats *stats;
    CN_NEW(cursors, p->arena, field_count, err);
    CN_NEW(stats, p->arena, field_count, err);
    CN_TRY(start_cursors(p, cursors, err));
    for (int64_t first = rows.first, end; first < rows.end; first = end) {
        end = rows.end;
        for (page_cursor *cursor = cursors; cursor < cursors + field_count; cursor++) {
            for (; cursor->place->end_row <= first; cursor->place++) cursor->stats++;
            end = CN_MIN(end, cursor->place->end_row);
        }
        for (size_t f = 0; f < field_count; f++) stats[f] = part_of_page(cursors[f], end - first);
        if (cn_predicate_may_match(p->plan->filter, stats, end - first))
            CN_TRY(add_span(spans, (cn_pq_span){first, end}, err));
    }
    return CENOTE_OK;
}

/* Adds the ranges of a chunk's wanted pages, and lets a read run on only through neighbours that are wanted too. */
static cenote_status want_pages(pruning *p, cn_pq_chunk *chunk, const cn_pq_spans *spans, cenote_error *err) {
    cn_pq_page_place *places = chunk->places.items;
    const cn_pq_span *span = spans->items, *spans_end = span + spans->count;
    CN_TRY(add_range(p, (uint64_t)chunk->info->pages.offset, places->offset, err));
    for (cn_pq_page_place *place = places; place < places + chunk->places.count; place++) {
        while (span < spans_end && span->end <= place->first_row) span++;
        bool wanted = span < spans_end && span->first < place->end_row &&
                      any_selected(p->plan, p->group, place->first_row, place->end_row);
        place->ahead_end = wanted ? place->end : 0;
        if (wanted) CN_TRY(add_range(p, place->offset, place->end, err));
    }
    for (size_t i = chunk->places.count - 1; i-- > 0;)
        if (places[i].ahead_end && places[i + 1].ahead_end) places[i].ahead_end = places[i + 1].ahead_end;
    return CENOTE_OK;
}

cenote_status cn_pq_prune_pages(const cn_pq_plan *plan, cn_pq_part part, cn_pq_chunk *chunks, cn_arena *arena,
                                cn_pq_spans *spans, cenote_error *err) {
    CN_AUTO(pruning) p = {.plan = plan, .group = part.group, .chunks = chunks, .arena = arena};
    bool may_skip = (plan->filter || plan->spec.selection) && !plan->spec.no_pruning;
    if (may_skip) CN_TRY(read_places(&p, err));
    if (may_skip && plan->filter)
        CN_TRY(sweep(&p, part.rows, spans, err));
    else
        CN_TRY(add_span(spans, part.rows, err));
    for (size_t i = 0; spans->count && i < plan->chunk_count; i++) {
        cn_pq_chunk *chunk = &chunks[i];
        if (chunk->places.count) {
            /* Each chunk is a stream of its own to the store, so its ranges never join the last chunk's. */
            CN_TRY(CN_VEC_PUSH(&p.ranges, ((cn_range){(uint64_t)chunk->info->pages.offset, 0}), err));
            CN_TRY(want_pages(&p, chunk, spans, err));
        } else {
            CN_TRY(add_extent(&p, chunk->info->pages, err));
        }
    }
    declare_ranges(&p);
    return CENOTE_OK;
}
