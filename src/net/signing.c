/* signing.c: computes request signatures. The two version 4 schemes differ only in the words of `dialect` and in
 * which headers they cover. */
#include "net/signing.h"

#include "net/canonical.h"
#include "net/dates.h"
#include "net/encoding.h"

enum { DATE_SIZE = 8 };

typedef struct {
    const char *algorithm, *key_prefix, *terminator;
    const char *date_header, *token_header, *payload_header;
} dialect;
static const dialect aws = {
    "AWS4-HMAC-SHA256", "AWS4", "aws4_request", "x-amz-date", "x-amz-security-token", "x-amz-content-sha256",
};
static const dialect oss = {
    "OSS4-HMAC-SHA256", "aliyun_v4", "aliyun_v4_request", "x-oss-date", "x-oss-security-token", "x-oss-content-sha256",
};

static void append_scope(cn_buffer *out, const dialect *words, const cn_signing *signing) {
    cn_buffer_printf(out, "%.*s/%s/%s/%s", DATE_SIZE, signing->time, signing->region, signing->service,
                     words->terminator);
}

/* Signs the lines: algorithm, time, scope, and `rest` followed by the hex of `content`. */
static cenote_status sign_lines(const dialect *words, const cn_signing *signing, const char *algorithm,
                                const char *rest, cn_digest content, cn_digest_text *out, cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    cn_buffer_printf(&text, "%s%s", words->key_prefix, signing->secret);
    cn_bytes date = {(const uint8_t *)signing->time, strnlen(signing->time, DATE_SIZE)};
    cn_digest key = cn_hmac(CN_SHA256, cn_buffer_bytes(&text), date);
    const char *const scope[] = {signing->region, signing->service, words->terminator};
    for (size_t i = 0; i < CN_COUNT(scope); i++) key = cn_hmac(CN_SHA256, cn_digest_bytes(&key), cn_bytes_of(scope[i]));
    text.size = 0;
    cn_buffer_printf(&text, "%s\n%s\n", algorithm, signing->time);
    append_scope(&text, words, signing);
    cn_buffer_printf(&text, "\n%s%s", rest, cn_digest_hex(content).text);
    CN_TRY(cn_buffer_check(&text, err));
    *out = cn_digest_hex(cn_hmac(CN_SHA256, cn_digest_bytes(&key), cn_buffer_bytes(&text)));
    return CENOTE_OK;
}

static bool is_oss_header(const char *name, const void *unused) {
    (void)unused;
    return cn_starts_with(name, "x-oss-");
}

static bool oss_v4_covers(const char *name, const void *additional) {
    return is_oss_header(name, NULL) || cn_name_is_listed(name, "content-type;content-md5") ||
           cn_name_is_listed(name, additional);
}

static bool is_oss_additional(const char *name, const void *additional) {
    return oss_v4_covers(name, additional) && !oss_v4_covers(name, NULL);
}

/* Appends the header block, and gives the line of names that follows it. */
static cenote_status append_headers(const dialect *words, const cn_request *request, const char *listed, cn_buffer *out,
                                    cn_buffer *names, cenote_error *err) {
    cn_canonical_rules rules = {.argument = listed, .collapse_spaces = words == &aws};
    if (words == &aws) {
        rules.covers = listed ? cn_name_is_listed : NULL;
        return cn_canonical_headers(&request->headers, rules, out, names, err);
    }
    rules.covers = oss_v4_covers;
    CN_TRY(cn_canonical_headers(&request->headers, rules, out, NULL, err));
    CN_AUTO(cn_buffer) unused = {0};
    rules.covers = is_oss_additional;
    return cn_canonical_headers(&request->headers, rules, &unused, names, err);
}

static cenote_status sign_version_4(const dialect *words, const cn_request *request, const cn_signing *signing,
                                    cn_buffer *names, cn_digest_text *out, cenote_error *err) {
    CN_TRY(cn_digests_load(err));
    CN_AUTO(cn_buffer) text = {0};
    cn_buffer_printf(&text, "%s\n", request->method);
    cn_url_encode(&text, request->path, CN_URL_PATH);
    cn_buffer_append_byte(&text, '\n');
    cn_canonical_rules rules = {.encode = true, .bare_flags = words == &oss};
    CN_TRY(cn_canonical_query(&request->query, rules, &text, err));
    cn_buffer_append_byte(&text, '\n');
    CN_TRY(append_headers(words, request, signing->header_names, &text, names, err));
    cn_buffer_printf(&text, "\n%s\n%s", cn_buffer_text(names), signing->payload_hash);
    CN_TRY(cn_buffer_check(&text, err));
    return sign_lines(words, signing, words->algorithm, "", cn_digest_of(CN_SHA256, cn_buffer_bytes(&text)), out, err);
}

cenote_status cn_sigv4_signature(const cn_request *request, const cn_signing *signing, cn_digest_text *out,
                                 cenote_error *err) {
    CN_AUTO(cn_buffer) names = {0};
    return sign_version_4(&aws, request, signing, &names, out, err);
}

cenote_status cn_oss_v4_signature(const cn_request *request, const cn_signing *signing, cn_digest_text *out,
                                  cenote_error *err) {
    CN_AUTO(cn_buffer) names = {0};
    return sign_version_4(&oss, request, signing, &names, out, err);
}

cenote_status cn_sigv4_chunk_signature(const cn_signing *signing, bool is_trailer, const char *previous,
                                       cn_digest content, cn_digest_text *out, cenote_error *err) {
    CN_TRY(cn_digests_load(err));
    CN_AUTO(cn_buffer) rest = {0};
    cn_buffer_printf(&rest, "%s\n", previous);
    if (!is_trailer) cn_buffer_printf(&rest, "%s\n", cn_digest_hex(cn_digest_of(CN_SHA256, (cn_bytes){0})).text);
    CN_TRY(cn_buffer_check(&rest, err));
    const char *algorithm = is_trailer ? "AWS4-HMAC-SHA256-TRAILER" : "AWS4-HMAC-SHA256-PAYLOAD";
    return sign_lines(&aws, signing, algorithm, cn_buffer_text(&rest), content, out, err);
}

static bool is_oss_subresource(const char *name, const void *unused) {
    (void)unused;
    static const char subresources[] =
        "acl;append;bucketInfo;continuation-token;cors;delete;encryption;lifecycle;location;logging;objectMeta;"
        "partNumber;policy;position;referer;resourceGroup;restore;security-token;sequential;stat;symlink;tagging;"
        "uploadId;uploads;versionId;versioning;versions;website;x-oss-process";
    return cn_starts_with(name, "response-") || cn_name_is_listed(name, subresources);
}

cenote_status cn_oss_v1_signature(const cn_request *request, const char *secret, const char *time, cn_digest_text *out,
                                  cenote_error *err) {
    CN_TRY(cn_digests_load(err));
    const char *md5 = cn_pairs_find(&request->headers, "content-md5");
    const char *type = cn_pairs_find(&request->headers, "content-type");
    CN_AUTO(cn_buffer) text = {0};
    CN_AUTO(cn_buffer) query = {0};
    cn_buffer_printf(&text, "%s\n%s\n%s\n%s\n", request->method, md5 ? md5 : "", type ? type : "", time);
    CN_TRY(cn_canonical_headers(&request->headers, (cn_canonical_rules){.covers = is_oss_header}, &text, NULL, err));
    cn_canonical_rules rules = {.covers = is_oss_subresource, .bare_flags = true};
    CN_TRY(cn_canonical_query(&request->query, rules, &query, err));
    cn_buffer_printf(&text, "%s%s%s", request->path, query.size ? "?" : "", cn_buffer_text(&query));
    CN_TRY(cn_buffer_check(&text, err));
    *out = cn_digest_base64(cn_hmac(CN_SHA1, cn_bytes_of(secret), cn_buffer_bytes(&text)));
    return CENOTE_OK;
}

static cenote_status authorize_version_1(cn_request *request, const cn_signer *signer, cn_arena *arena, cn_buffer *out,
                                         cenote_error *err) {
    cn_date_text now = cn_wire_date(signer->now_ms, CN_DATE_HTTP);
    CN_TRY(cn_pairs_add(&request->headers, arena, "Date", now.text, err));
    cn_digest_text signature;
    CN_TRY(cn_oss_v1_signature(request, signer->key.secret, now.text, &signature, err));
    cn_buffer_printf(out, "OSS %s:%s", signer->key.id, signature.text);
    return CENOTE_OK;
}

static cenote_status authorize_version_4(const dialect *words, cn_request *request, const cn_signer *signer,
                                         cn_arena *arena, cn_buffer *out, cenote_error *err) {
    cn_date_text now = cn_wire_date(signer->now_ms, CN_DATE_COMPACT);
    cn_signing signing = {.secret = signer->key.secret,
                          .time = now.text,
                          .region = signer->region,
                          .service = signer->service,
                          .payload_hash = words == &aws ? signer->payload_hash : CN_UNSIGNED_PAYLOAD};
    CN_TRY(cn_pairs_add(&request->headers, arena, words->date_header, now.text, err));
    CN_TRY(cn_pairs_add(&request->headers, arena, words->payload_header, signing.payload_hash, err));
    CN_AUTO(cn_buffer) names = {0};
    cn_digest_text signature;
    CN_TRY(sign_version_4(words, request, &signing, &names, &signature, err));
    cn_buffer_printf(out, "%s Credential=%s/", words->algorithm, signer->key.id);
    append_scope(out, words, &signing);
    if (words == &aws) cn_buffer_printf(out, ", SignedHeaders=%s", cn_buffer_text(&names));
    cn_buffer_printf(out, ",%sSignature=%s", words == &aws ? " " : "", signature.text);
    return CENOTE_OK;
}

cenote_status cn_request_sign(cn_request *request, const cn_signer *signer, cn_arena *arena, cenote_error *err) {
    const dialect *words = signer->kind == CN_SIGN_AWS_V4 ? &aws : &oss;
    CN_TRY(cn_pairs_add(&request->headers, arena, words->token_header, signer->key.token, err));
    CN_AUTO(cn_buffer) value = {0};
    CN_TRY(signer->kind == CN_SIGN_OSS_V1 ? authorize_version_1(request, signer, arena, &value, err)
                                          : authorize_version_4(words, request, signer, arena, &value, err));
    CN_TRY(cn_buffer_check(&value, err));
    return cn_pairs_add(&request->headers, arena, "Authorization", cn_buffer_text(&value), err);
}
