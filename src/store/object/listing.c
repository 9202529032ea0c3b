/* listing.c: lists a prefix, page by page.
 * I1. A listing is whole or fails: clean-up trusts it. A reply that could hide entries is CENOTE_CORRUPT.
 * I2. The prefix always ends in "/", so "t1" never lists "t10". */
#include "store/object/operations.h"

#include "base/map.h"
#include "net/dates.h"
#include "net/encoding.h"

enum { MAX_EMPTY_PAGES = 10000 }; /* in a row; delete markers can leave a page empty */

typedef struct {
    cenote_list_depth depth;
    cenote_list_fn visit;
    void *listing;
    const char *after;     /* the name past which to start, or NULL */
    cn_buffer name, token; /* an empty token ends the listing */
    cn_map seen_tokens;
    size_t entries, empty_pages;
} pager;

static void pager_clear(pager *self) {
    cn_buffer_clear(&self->name);
    cn_buffer_clear(&self->token);
    cn_map_clear(&self->seen_tokens);
}

static cenote_status damaged(const cn_call *call, const char *fault, cenote_error *err) {
    return cn_fail(err, CENOTE_CORRUPT, "cannot list %s: the reply %s", call->path, fault);
}

static cenote_status decode(const cn_call *call, const char *text, bool encoded, cn_url_kind kind, cn_buffer *out,
                            cenote_error *err) {
    out->size = 0;
    if (!encoded || strcmp(cn_xml_text(call->xml, "EncodingType", ""), "url") != 0)
        cn_buffer_append_text(out, text);
    else if (!cn_url_decode(cn_bytes_of(text), kind, out))
        return damaged(call, "has a badly encoded name", err);
    return cn_buffer_check(out, err);
}

static cenote_status report(pager *self, const cn_call *call, const char *key, cenote_file_info info,
                            cenote_error *err) {
    const char *prefix = cn_pairs_find(&call->query, "prefix");
    CN_TRY(decode(call, key, true, CN_URL_FORM, &self->name, err));
    const char *name = cn_buffer_text(&self->name);
    if (!name[0] || !cn_starts_with(name, prefix)) return damaged(call, "has a key from elsewhere", err);
    self->entries++;
    return self->visit(self->listing, name + strlen(prefix), &info, err);
}

static cenote_status report_page(pager *self, const cn_call *call, cenote_error *err) {
    for (const cn_xml *item = cn_xml_child(call->xml, "Contents"); item; item = cn_xml_next(item)) {
        int64_t size_bytes, modified_ms;
        if (!cn_parse_int(cn_xml_text(item, "Size", ""), &size_bytes) || size_bytes < 0 ||
            !cn_wire_date_parse(cn_xml_text(item, "LastModified", NULL), CN_DATE_ISO, &modified_ms))
            return damaged(call, "has a key without a size or a time", err);
        CN_TRY(report(self, call, cn_xml_text(item, "Key", ""), (cenote_file_info){(uint64_t)size_bytes, modified_ms},
                      err));
    }
    for (const cn_xml *item = cn_xml_child(call->xml, "CommonPrefixes"); item; item = cn_xml_next(item))
        CN_TRY(report(self, call, cn_xml_text(item, "Prefix", ""), (cenote_file_info){0}, err));
    return CENOTE_OK;
}

static cenote_status take_token(pager *self, const cn_call *call, cenote_error *err) {
    const char *truncated = cn_xml_text(call->xml, "IsTruncated", "");
    self->token.size = 0;
    if (strcmp(truncated, "false") == 0 || (self->depth == CENOTE_LIST_ANY && self->entries)) return CENOTE_OK;
    if (strcmp(truncated, "true") != 0) return damaged(call, "does not say whether it is complete", err);
    const char *token = cn_xml_text(call->xml, "NextContinuationToken", "");
    CN_TRY(decode(call, token, call->bucket->store->dialect->encodes_page_token, CN_URL_PART, &self->token, err));
    bool is_new;
    CN_TRY(cn_map_add(&self->seen_tokens, cn_buffer_bytes(&self->token), NULL, &is_new, err));
    if (!token[0] || !is_new || self->empty_pages > MAX_EMPTY_PAGES)
        return damaged(call, "is incomplete, and leads to no next page", err);
    return CENOTE_OK;
}

static cenote_status list_page(pager *self, cn_object_store *store, const char *directory, cenote_error *err) {
    CN_AUTO(cn_call) call = {.reply_root = "ListBucketResult"};
    const char *prefix, *start = NULL;
    CN_TRY(cn_call_init_on_bucket(&call, store, "GET", directory, &prefix, err));
    if (prefix[0] && !cn_ends_with(prefix, "/")) CN_SET(prefix, cn_arena_printf(&call.arena, "%s/", prefix), err);
    if (self->after && !self->token.size) CN_SET(start, cn_arena_printf(&call.arena, "%s%s", prefix, self->after), err);
    const cn_pair query[] = {
        {"list-type", "2"},
        {"encoding-type", "url"},
        {"prefix", prefix},
        {"delimiter", self->depth == CENOTE_LIST_TREE ? NULL : "/"},
        {"max-keys", self->depth == CENOTE_LIST_ANY ? "1" : "1000"},
        {"start-after", start},
        {"continuation-token", self->token.size ? cn_buffer_text(&self->token) : NULL},
    };
    for (size_t i = 0; i < CN_COUNT(query); i++) CN_TRY(cn_call_parameter(&call, query[i].name, query[i].value, err));
    CN_TRY(cn_call_run(&call, err));
    size_t entries = self->entries;
    if (self->depth == CENOTE_LIST_ANY && !prefix[0]) { /* a bucket is there even when it is empty */
        self->entries++;
        CN_TRY(self->visit(self->listing, "", &(cenote_file_info){0}, err));
    }
    CN_TRY(report_page(self, &call, err));
    self->empty_pages = self->entries == entries ? self->empty_pages + 1 : 0;
    return take_token(self, &call, err);
}

static cenote_status list_pages(pager *self, cn_object_store *store, const char *directory, cenote_error *err) {
    do {
        CN_TRY(list_page(self, store, directory, err));
    } while (self->token.size);
    return CENOTE_OK;
}

cenote_status cn_object_list(void *state, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                             void *listing, cenote_error *err) {
    CN_AUTO(pager) self = {.depth = depth, .visit = visit, .listing = listing};
    return list_pages(&self, state, directory, err);
}

cenote_status cn_object_list_names(void *state, const char *directory, const char *after, cenote_list_fn visit,
                                   void *listing, cenote_error *err) {
    CN_AUTO(pager) self = {.depth = CENOTE_LIST_CHILDREN, .visit = visit, .listing = listing, .after = after};
    return list_pages(&self, state, directory, err);
}
