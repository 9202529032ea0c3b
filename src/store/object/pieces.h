/* pieces.h: plans the requests that fetch a set of ranges. Near ranges share a request, and long ones are split. */
#ifndef CN_STORE_OBJECT_PIECES_H
#define CN_STORE_OBJECT_PIECES_H

#include "store/store.h"

/* The part of one wanted range that lies in one piece. */
typedef struct {
    uint64_t start, end;
    size_t range; /* tells the parts of one range from those of its neighbours */
    bool is_read;
} cn_segment;

typedef struct {
    uint64_t start, end;
    /* How far through its range a reader is when it first needs this piece, from 0 to 1. Columns are read side by
     * side, so this is the order in which to fetch. */
    double due;
    size_t first_segment, segment_count;
} cn_piece_plan;

typedef struct {
    CN_VEC(cn_piece_plan) pieces; /* by `due`, then by position */
    CN_VEC(cn_segment) segments;  /* by position */
} cn_fetch_plan;
void cn_fetch_plan_clear(cn_fetch_plan *plan);

/* Ranges may come in any order and overlap. No piece is longer than `piece_bytes` or bridges over `gap_bytes`. */
CN_CHECKED cenote_status cn_fetch_plan_make(const cn_range *ranges, size_t count, size_t piece_bytes, size_t gap_bytes,
                                            cn_fetch_plan *out, cenote_error *err);

#endif
