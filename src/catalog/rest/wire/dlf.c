/* dlf.c: the headers that each DLF algorithm signs, its canonical text, and its key. */
#include "catalog/rest/wire/dlf.h"

#include "catalog/rest/wire/routes.h"
#include "net/canonical.h"
#include "net/dates.h"
#include "net/encoding.h"

#include <stdio.h>
#include <strings.h>

#define API_VERSION "2026-01-18"
#define JSON_TYPE "application/json"
#define PRODUCT "DlfNext"
#define SCOPE_END "aliyun_v4_request"
#define DLF4_HEADERS "content-md5;content-type;x-dlf-content-sha256;x-dlf-date;x-dlf-security-token;x-dlf-version"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

static const char *header(const cn_request *request, const char *name) {
    const char *value = cn_pairs_find(&request->headers, name);
    return value ? value : "";
}

static void encode_strictly(cn_buffer *out, const char *text) { cn_url_encode(out, text, CN_URL_PART); }

static int compare_names(const void *a, const void *b) {
    const cn_pair *left = a, *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->value, right->value);
}

typedef struct {
    void (*name)(cn_buffer *out, const char *text);
    void (*value)(cn_buffer *out, const char *text);
    bool bare_flags;
} query_style;

/* Unlike the object stores, DLF sorts parameters before it encodes them. */
static void append_query(const cn_pairs *query, query_style style, cn_buffer *out) {
    if (query->count == 0) return;
    CN_AUTO_FREE cn_pair *sorted = calloc(query->count, sizeof *sorted);
    out->failed |= !sorted;
    if (!sorted) return;
    memcpy(sorted, query->items, query->count * sizeof *sorted);
    qsort(sorted, query->count, sizeof *sorted, compare_names);
    for (size_t i = 0; i < query->count; i++) {
        if (i > 0) cn_buffer_append_byte(out, '&');
        style.name(out, sorted[i].name);
        if (sorted[i].value[0] || !style.bare_flags) cn_buffer_append_byte(out, '=');
        style.value(out, sorted[i].value);
    }
}

typedef struct {
    char day[9];
    char text[160];
    cn_digest key;
} signing_scope;

static cenote_status scope_of(const char *time, cn_date_style style, const cn_dlf_signer *signer, signing_scope *out,
                              cenote_error *err) {
    int64_t time_ms;
    if (!cn_wire_date_parse(time, style, &time_ms)) return cn_fail(err, CENOTE_INVALID, "the request has no date");
    (void)snprintf(out->day, sizeof out->day, "%.8s", cn_wire_date(time_ms, CN_DATE_COMPACT).text);
    (void)snprintf(out->text, sizeof out->text, "%s/%.100s/" PRODUCT "/" SCOPE_END, out->day, signer->region);
    CN_AUTO(cn_buffer) seed = {0};
    cn_buffer_printf(&seed, "aliyun_v4%s", signer->key.secret);
    CN_TRY(cn_buffer_check(&seed, err));
    out->key = cn_hmac(CN_SHA256, cn_buffer_bytes(&seed), cn_bytes_of(out->day));
    const char *parts[] = {signer->region, PRODUCT, SCOPE_END};
    for (size_t i = 0; i < CN_COUNT(parts); i++)
        out->key = cn_hmac(CN_SHA256, cn_digest_bytes(&out->key), cn_bytes_of(parts[i]));
    return CENOTE_OK;
}

/* Signs `opening`, a line break and the hash of the canonical request. */
static cenote_status sign_canonical(const signing_scope *scope, cn_buffer *opening, const cn_buffer *canonical,
                                    cn_digest_text *out, cenote_error *err) {
    CN_TRY(cn_buffer_check(canonical, err));
    cn_buffer_printf(opening, "\n%s", cn_digest_hex(cn_digest_of(CN_SHA256, cn_buffer_bytes(canonical))).text);
    CN_TRY(cn_buffer_check(opening, err));
    *out = cn_digest_hex(cn_hmac(CN_SHA256, cn_digest_bytes(&scope->key), cn_buffer_bytes(opening)));
    return CENOTE_OK;
}

static cenote_status authorize_dlf4(const cn_request *request, const cn_dlf_signer *signer, cn_buffer *out,
                                    cenote_error *err) {
    CN_AUTO(cn_buffer) canonical = {0};
    CN_AUTO(cn_buffer) opening = {0};
    const char *time = header(request, "x-dlf-date");
    signing_scope scope;
    CN_TRY(scope_of(time, CN_DATE_COMPACT, signer, &scope, err));
    cn_buffer_printf(&canonical, "%s\n%s\n", request->method, request->path);
    append_query(&request->query,
                 (query_style){cn_buffer_append_text, signer->as_pypaimon ? encode_strictly : cn_rest_encode, true},
                 &canonical);
    cn_buffer_append_byte(&canonical, '\n');
    cn_canonical_rules rules = {.covers = cn_name_is_listed, .argument = DLF4_HEADERS};
    CN_TRY(cn_canonical_headers(&request->headers, rules, &canonical, NULL, err));
    cn_buffer_append_text(&canonical, CN_UNSIGNED_PAYLOAD);
    cn_buffer_printf(&opening, "DLF4-HMAC-SHA256\n%s\n%s", time, scope.text);
    cn_digest_text signature;
    CN_TRY(sign_canonical(&scope, &opening, &canonical, &signature, err));
    cn_buffer_printf(out, "DLF4-HMAC-SHA256 Credential=%s/%s,Signature=%s", signer->key.id, scope.text, signature.text);
    return CENOTE_OK;
}

static bool is_acs_header(const char *name, const void *unused) {
    (void)unused;
    return cn_starts_with(name, "x-acs-");
}

static cenote_status authorize_roa(const cn_request *request, const cn_dlf_signer *signer, cn_buffer *out,
                                   cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    if (!*header(request, "Date")) return cn_fail(err, CENOTE_INVALID, "the request has no date");
    cn_buffer_printf(&text, "%s\n%s\n%s\n%s\n%s\n", request->method, header(request, "Accept"),
                     header(request, "Content-MD5"), header(request, "Content-Type"), header(request, "Date"));
    CN_TRY(cn_canonical_headers(&request->headers, (cn_canonical_rules){.covers = is_acs_header}, &text, NULL, err));
    if (!cn_url_decode(cn_bytes_of(request->path), signer->as_pypaimon ? CN_URL_PATH : CN_URL_FORM, &text))
        return cn_fail(err, CENOTE_INVALID, "the path has a bad escape");
    if (request->query.count) cn_buffer_append_byte(&text, '?');
    append_query(&request->query, (query_style){cn_buffer_append_text, cn_buffer_append_text, true}, &text);
    CN_TRY(cn_buffer_check(&text, err));
    cn_digest signature = cn_hmac(CN_SHA1, cn_bytes_of(signer->key.secret), cn_buffer_bytes(&text));
    cn_buffer_printf(out, "acs %s:%s", signer->key.id, cn_digest_base64(signature).text);
    return CENOTE_OK;
}

static cenote_status authorize_acs4(const cn_request *request, const cn_dlf_signer *signer, cn_buffer *out,
                                    cenote_error *err) {
    CN_AUTO(cn_buffer) canonical = {0};
    CN_AUTO(cn_buffer) opening = {0};
    CN_AUTO(cn_buffer) names = {0};
    signing_scope scope;
    CN_TRY(scope_of(header(request, "x-acs-date"), CN_DATE_ISO, signer, &scope, err));
    cn_buffer_printf(&canonical, "%s\n%s\n", request->method, request->path[0] ? request->path : "/");
    append_query(&request->query, (query_style){encode_strictly, encode_strictly, false}, &canonical);
    cn_buffer_append_byte(&canonical, '\n');
    cn_canonical_rules rules = {.covers = signer->header_names ? cn_name_is_listed : NULL,
                                .argument = signer->header_names};
    CN_TRY(cn_canonical_headers(&request->headers, rules, &canonical, &names, err));
    cn_buffer_printf(&canonical, "\n%s\n%s", cn_buffer_text(&names), header(request, "x-acs-content-sha256"));
    cn_buffer_append_text(&opening, "ACS4-HMAC-SHA256");
    cn_digest_text signature;
    CN_TRY(sign_canonical(&scope, &opening, &canonical, &signature, err));
    cn_buffer_printf(out, "ACS4-HMAC-SHA256 Credential=%s/%s,SignedHeaders=%s,Signature=%s", signer->key.id, scope.text,
                     cn_buffer_text(&names), signature.text);
    return CENOTE_OK;
}

cenote_status cn_dlf_authorization(const cn_request *request, const cn_dlf_signer *signer, cn_buffer *out,
                                   cenote_error *err) {
    CN_TRY(cn_digests_load(err));
    switch (signer->algorithm) {
    case CN_DLF_DEFAULT: CN_TRY(authorize_dlf4(request, signer, out, err)); break;
    case CN_DLF_OPENAPI: CN_TRY(authorize_roa(request, signer, out, err)); break;
    case CN_DLF_OPENAPI_V4: CN_TRY(authorize_acs4(request, signer, out, err)); break;
    }
    return cn_buffer_check(out, err);
}

static cenote_status add_headers(cn_request *request, const cn_dlf_signer *signer, const cn_dlf_sending *sending,
                                 cn_arena *arena, cenote_error *err) {
    enum { DLF4 = 1 << CN_DLF_DEFAULT, ROA = 1 << CN_DLF_OPENAPI, ACS4 = 1 << CN_DLF_OPENAPI_V4 };
    bool has_body = sending->body.size > 0;
    cn_digest_text md5 = cn_digest_base64(cn_digest_of(CN_MD5, sending->body));
    cn_digest_text sha256 = cn_digest_hex(cn_digest_of(CN_SHA256, sending->body));
    cn_date_text compact = cn_wire_date(sending->now_ms, CN_DATE_COMPACT);
    cn_date_text http = cn_wire_date(sending->now_ms, CN_DATE_HTTP), iso = cn_wire_date(sending->now_ms, CN_DATE_ISO);
    memcpy(strchr(iso.text, '.'), "Z", sizeof "Z");
    cn_rest_route route = cn_rest_route_find(request->method, request->path);
    const struct {
        unsigned algorithms;
        const char *name, *value;
    } headers[] = {
        {DLF4 | ROA | ACS4, "Content-Type", has_body ? JSON_TYPE : NULL},
        {DLF4 | ROA, "Content-MD5", has_body ? md5.text : NULL},
        {DLF4, "x-dlf-date", compact.text},
        {DLF4, "x-dlf-content-sha256", CN_UNSIGNED_PAYLOAD},
        {DLF4, "x-dlf-version", "v1"},
        {DLF4, "x-dlf-security-token", signer->key.token},
        {ROA, "Date", http.text},
        {ROA, "Accept", JSON_TYPE},
        {ROA, "x-acs-signature-method", "HMAC-SHA1"},
        {ROA, "x-acs-signature-version", "1.0"},
        {ROA | ACS4, "Host", sending->host},
        {ROA | ACS4, "x-acs-signature-nonce", sending->nonce},
        {ROA | ACS4, "x-acs-version", API_VERSION},
        {ROA | ACS4, "x-acs-security-token", signer->key.token},
        {ACS4, "x-acs-date", iso.text},
        {ACS4, "x-acs-content-sha256", sha256.text},
        {ACS4, "x-acs-action", route < CN_ROUTE_COUNT ? cn_rest_routes[route].action : NULL},
    };
    for (size_t i = 0; i < CN_COUNT(headers); i++)
        if (headers[i].algorithms >> signer->algorithm & 1)
            CN_TRY(cn_pairs_add(&request->headers, arena, headers[i].name, headers[i].value, err));
    return CENOTE_OK;
}

cenote_status cn_dlf_sign(cn_request *request, const cn_dlf_signer *signer, const cn_dlf_sending *sending,
                          cn_arena *arena, cenote_error *err) {
    CN_AUTO(cn_buffer) authorization = {0};
    CN_TRY(cn_digests_load(err));
    CN_TRY(add_headers(request, signer, sending, arena, err));
    CN_TRY(cn_dlf_authorization(request, signer, &authorization, err));
    return cn_pairs_add(&request->headers, arena, "Authorization", cn_buffer_text(&authorization), err);
}

cn_dlf_algorithm cn_dlf_algorithm_of(const char *uri) {
    for (; *uri; uri++)
        if (strncasecmp(uri, PRODUCT, strlen(PRODUCT)) == 0) return CN_DLF_OPENAPI;
    return CN_DLF_DEFAULT;
}

/* The size of the "word-word" or "word-word-digits" that `text` starts with, or 0. */
static size_t region_size(const char *text) {
    size_t size = strspn(text, LOWER_CASE);
    size_t second = size > 0 && text[size] == '-' ? strspn(text + size + 1, LOWER_CASE) : 0;
    if (second == 0) return 0;
    size += 1 + second;
    size_t digits = text[size] == '-' ? strspn(text + size + 1, "0123456789") : 0;
    return digits ? size + 1 + digits : size;
}

cn_bytes cn_dlf_region_of(const char *uri) {
    while (*uri && !region_size(uri)) uri++;
    if (cn_starts_with(uri, "pre-") && region_size(uri + strlen("pre-"))) uri += strlen("pre-");
    return (cn_bytes){(const uint8_t *)uri, region_size(uri)};
}
