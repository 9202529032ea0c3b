/* page_index.c: parses OffsetIndex and ColumnIndex. Numbers of fields are those of Parquet's Thrift definition. */
#include "format/parquet/read/page_index.h"

#include "format/parquet/read/statistics.h"
#include "format/parquet/read/thrift.h"

enum { LEAST_PLACE_BYTES = 7 };

static cenote_status read_index(const cn_pq_file *file, cn_pq_extent extent, cn_pq_window *window, cn_bytes *out,
                                cenote_error *err) {
    *out = (cn_bytes){0};
    if (!cn_pq_file_holds(file, extent)) return CENOTE_OK;
    CN_TRY(cn_pq_window_move(file, window, (uint64_t)extent.offset, (size_t)extent.size_bytes, 0, out, err));
    out->size = (size_t)extent.size_bytes;
    return CENOTE_OK;
}

static cn_pq_page_place parse_place(cn_thrift *in) {
    cn_pq_page_place place = {0};
    for (cn_thrift_field field = {0}; cn_thrift_next(in, &field);) {
        switch (field.id) {
        case 1: place.offset = (uint64_t)cn_thrift_int(in, field.type); break;
        case 2: place.end = (uint64_t)cn_thrift_int32(in, field.type); break;
        case 3: place.first_row = cn_thrift_int(in, field.type); break;
        default: cn_thrift_skip(in, field.type); break;
        }
    }
    place.ahead_end = place.end += place.offset;
    return place;
}

/* Fills in where each page's rows end, and returns whether the pages follow each other within their chunk. */
static bool link_places(const cn_pq_file *file, const cn_pq_group_info *group, cn_pq_extent chunk,
                        cn_pq_page_places places) {
    if (places.count == 0 || places.items[0].first_row != 0 || !cn_pq_file_holds(file, chunk)) return false;
    uint64_t start = (uint64_t)chunk.offset, end = start + (uint64_t)chunk.size_bytes;
    for (size_t i = 0; i < places.count; i++) {
        cn_pq_page_place *place = &places.items[i];
        place->end_row = i + 1 < places.count ? place[1].first_row : group->row_count;
        if (place->offset < start || place->end <= place->offset || place->end > end) return false;
        if (place->end_row < place->first_row) return false;
        start = place->end;
    }
    return true;
}

cenote_status cn_pq_page_places_read(const cn_pq_file *file, const cn_pq_group_info *group, size_t leaf,
                                     cn_pq_window *window, cn_arena *arena, cn_pq_page_places *out, cenote_error *err) {
    const cn_pq_chunk_info *chunk = &group->chunks[leaf];
    cn_pq_page_places places = {0};
    cn_bytes bytes;
    CN_TRY(read_index(file, chunk->offset_index, window, &bytes, err));
    cn_thrift in = cn_thrift_over(bytes);
    for (cn_thrift_field field = {0}; cn_thrift_next(&in, &field);) {
        if (field.id != 1) {
            cn_thrift_skip(&in, field.type);
            continue;
        }
        cn_thrift_type item_type;
        places.count = cn_thrift_list(&in, field.type, LEAST_PLACE_BYTES, &item_type);
        CN_NEW(places.items, arena, places.count, err);
        for (size_t i = 0; i < places.count; i++)
            if (cn_thrift_struct(&in, item_type)) places.items[i] = parse_place(&in);
    }
    *out = !in.failed && link_places(file, group, chunk->pages, places) ? places : (cn_pq_page_places){0};
    return CENOTE_OK;
}

enum { NULL_PAGES = 1, MINIMA = 2, MAXIMA = 3, NULL_COUNTS = 5 };

typedef struct {
    cn_pq_stored_stats stats;
    bool only_nulls;
} page_entry;

/* Each of the four lists has an item for every page. */
static void parse_entries(cn_thrift *in, cn_thrift_field field, page_entry *entries, size_t count) {
    cn_thrift_type type;
    if (cn_thrift_list(in, field.type, 1, &type) != count) cn_thrift_fail(in);
    for (size_t i = 0; i < count && !in->failed; i++) {
        switch (field.id) {
        case NULL_PAGES: entries[i].only_nulls = cn_thrift_int(in, type) == CN_THRIFT_TRUE; break;
        case MINIMA: entries[i].stats.min = cn_thrift_binary(in, type); break;
        case MAXIMA: entries[i].stats.max = cn_thrift_binary(in, type); break;
        default: entries[i].stats.null_count = cn_thrift_int(in, type); break;
        }
    }
}

cenote_status cn_pq_page_stats_read(const cn_pq_file *file, const cn_pq_group_info *group, size_t leaf,
                                    cn_pq_page_places places, cn_pq_window *window, cn_arena *arena,
                                    const cn_stats **out, cenote_error *err) {
    cn_bytes bytes;
    page_entry *entries;
    cn_stats *stats;
    *out = NULL;
    CN_TRY(read_index(file, group->chunks[leaf].column_index, window, &bytes, err));
    if (bytes.size == 0 || places.count == 0) return CENOTE_OK;
    CN_SET(bytes.data, cn_arena_copy(arena, bytes.data, bytes.size), err);
    CN_NEW(entries, arena, places.count, err);
    CN_NEW(stats, arena, places.count, err);
    for (size_t i = 0; i < places.count; i++) entries[i].stats.null_count = -1;
    cn_thrift in = cn_thrift_over(bytes);
    for (cn_thrift_field field = {0}; cn_thrift_next(&in, &field);) {
        if ((field.id >= NULL_PAGES && field.id <= MAXIMA) || field.id == NULL_COUNTS)
            parse_entries(&in, field, entries, places.count);
        else
            cn_thrift_skip(&in, field.type);
    }
    if (in.failed) return CENOTE_OK;
    for (size_t i = 0; i < places.count; i++) {
        int64_t row_count = places.items[i].end_row - places.items[i].first_row;
        cn_pq_stored_stats stored = entries[i].stats;
        /* Some writers flag a page as all null when they merely have no bounds for it, so the count must agree. */
        if (entries[i].only_nulls) stored.min = stored.max = (cn_bytes){0};
        if (entries[i].only_nulls != (stored.null_count == row_count)) stored.null_count = -1;
        stats[i] = cn_pq_stats_decode(file, leaf, stored, row_count);
    }
    *out = stats;
    return CENOTE_OK;
}
