/* conditions.h: the headers that make a read or a write conditional, and ranges. */
#ifndef CN_GATEWAY_CONDITIONS_H
#define CN_GATEWAY_CONDITIONS_H

#include "server/gateway/call.h"

/* What the request expects of its object. A condition that is not understood is refused, never ignored. */
CN_CHECKED cenote_status cn_expectation_read(const cn_gateway_call *call, cn_expectation *out, cenote_error *err);

typedef enum { CN_READ_PASSES, CN_READ_FAILS, CN_READ_NOT_MODIFIED } cn_read_verdict;
/* Judges If-Match and its three kin, or their forms for the source of a copy. */
cn_read_verdict cn_read_judge(const cn_gateway_call *call, bool is_copy_source, const cn_record *record);

typedef struct {
    enum {
        CN_RANGE_NONE, /* missing, or not one range of bytes: the span is the whole object */
        CN_RANGE_EXACT,
        CN_RANGE_CLIPPED, /* it reaches past an end */
        CN_RANGE_OUTSIDE,
    } fit;
    uint64_t offset, size;
} cn_span;
/* `range` is a Range header's value, or NULL. */
cn_span cn_span_of(const char *range, uint64_t object_size);

#endif
