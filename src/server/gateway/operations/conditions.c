/* conditions.c: reads conditions and ranges. */
#include "server/gateway/operations/conditions.h"

#include "base/options.h"
#include "net/dates.h"

#include <strings.h>

static cenote_status refuse_condition(const char *fault, cenote_error *err) {
    return cn_refuse(err, 400, "InvalidRequest", "%s", fault);
}

static cenote_status add_generation(const char *value, cn_expectation *out, cenote_error *err) {
    int64_t generation;
    if (!cn_parse_int(value, &generation) || generation < -1 || out->generation)
        return refuse_condition("x-cenote-expected-generation must be one generation, or 0 or -1 for none", err);
    if (generation > 0)
        out->generation = generation;
    else
        out->absent = true;
    return CENOTE_OK;
}

static cenote_status add_condition(cn_pair header, cn_expectation *out, cenote_error *err) {
    if (strcasecmp(header.name, "x-cenote-expected-generation") == 0) return add_generation(header.value, out, err);
    if (strcasecmp(header.name, "If-None-Match") == 0) {
        if (strcmp(header.value, "*") != 0) return refuse_condition("on a write, If-None-Match must be a bare *", err);
        out->absent = true;
    } else if (strcasecmp(header.name, "If-Match") == 0) {
        if (!header.value[0] || out->etags) return refuse_condition("If-Match must be sent once, with an ETag", err);
        out->etags = header.value;
    } else if (strcasecmp(header.name, "x-oss-forbid-overwrite") == 0 && strcasecmp(header.value, "false") != 0) {
        if (strcasecmp(header.value, "true") != 0)
            return refuse_condition("x-oss-forbid-overwrite must be true or false", err);
        out->absent = true;
    }
    return CENOTE_OK;
}

cenote_status cn_expectation_read(const cn_gateway_call *call, cn_expectation *out, cenote_error *err) {
    const cn_pairs *headers = &call->incoming->request.headers;
    *out = (cn_expectation){0};
    for (size_t i = 0; i < headers->count; i++) CN_TRY(add_condition(headers->items[i], out, err));
    if (!out->absent || (!out->etags && !out->generation)) return CENOTE_OK;
    return refuse_condition("the request expects the object both to exist and not to exist", err);
}

/* The order of precedence is RFC 9110's. A date that cannot be read is no condition. */
cn_read_verdict cn_read_judge(const cn_gateway_call *call, bool is_copy_source, const cn_record *record) {
    enum { MATCH, UNMODIFIED_SINCE, NONE_MATCH, MODIFIED_SINCE, COUNT };
    static const char *const names[COUNT] = {"copy-source-if-match", "copy-source-if-unmodified-since",
                                             "copy-source-if-none-match", "copy-source-if-modified-since"};
    const char *sent[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sent[i] = is_copy_source ? cn_asked_own_header(call, names[i])
                                 : cn_asked_header(call, names[i] + strlen("copy-source-"));
    int64_t modified_ms = record->modified_ms / 1000 * 1000, since_ms;
    if (sent[MATCH] ? !cn_record_matches(record, sent[MATCH])
                    : cn_wire_date_parse(sent[UNMODIFIED_SINCE], CN_DATE_HTTP, &since_ms) && modified_ms > since_ms)
        return CN_READ_FAILS;
    if (sent[NONE_MATCH] ? cn_record_matches(record, sent[NONE_MATCH])
                         : cn_wire_date_parse(sent[MODIFIED_SINCE], CN_DATE_HTTP, &since_ms) && modified_ms <= since_ms)
        return CN_READ_NOT_MODIFIED;
    return CN_READ_PASSES;
}

/* False if no digit comes next. A number that is too large becomes the largest. */
static bool take_number(const char **text, uint64_t *out) {
    size_t digits = strspn(*text, "0123456789");
    if (digits) *out = strtoull(*text, NULL, 10);
    *text += digits;
    return digits > 0;
}

cn_span cn_span_of(const char *range, uint64_t object_size) {
    const cn_span whole = {CN_RANGE_NONE, 0, object_size}, outside = {CN_RANGE_OUTSIDE, 0, object_size};
    if (!range || !cn_starts_with(range, "bytes=")) return whole;
    range += strlen("bytes=");
    uint64_t first = 0, last = object_size - 1;
    bool has_first = take_number(&range, &first);
    if (*range++ != '-') return whole;
    bool has_last = take_number(&range, &last);
    if (*range || (!has_first && !has_last) || (has_first && has_last && last < first)) return whole;
    if (!has_first) {
        uint64_t size = CN_MIN(last, object_size);
        return size ? (cn_span){size < last ? CN_RANGE_CLIPPED : CN_RANGE_EXACT, object_size - size, size} : outside;
    }
    if (first >= object_size) return outside;
    if (last >= object_size) return (cn_span){CN_RANGE_CLIPPED, first, object_size - first};
    return (cn_span){CN_RANGE_EXACT, first, last - first + 1};
}
