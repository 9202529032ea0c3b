/* signature.c: reads what a request claims, computes the signature that it should have, and compares.
 * I1. Nothing in a session token is believed before the signature has matched. */
#include "server/gateway/access/signature.h"

#include "base/options.h"
#include "net/canonical.h"
#include "net/dates.h"
#include "server/gateway/access/grant.h"

#include <strings.h>

enum { MAX_SKEW_MS = 15 * 60 * 1000, MAX_PRESIGNED_S = 7 * 24 * 3600, SCOPE_PARTS = 5 };

/* How a kind of signature is spelled: its Authorization scheme, and its parameters in a presigned address. */
typedef struct {
    cn_signature_kind kind;
    const char *scheme, *names_field;
    const char *credential, *signature, *time, *expires, *names, *token;
} spelling;

static const spelling spellings[] = {
    {CN_SIGN_AWS_V4, "AWS4-HMAC-SHA256 ", "SignedHeaders=", "X-Amz-Credential", "X-Amz-Signature", "X-Amz-Date",
     "X-Amz-Expires", "X-Amz-SignedHeaders", "X-Amz-Security-Token"},
    {CN_SIGN_OSS_V4, "OSS4-HMAC-SHA256 ", "AdditionalHeaders=", "x-oss-credential", "x-oss-signature", "x-oss-date",
     "x-oss-expires", "x-oss-additional-headers", "x-oss-security-token"},
    {CN_SIGN_OSS_V1, "OSS ", "", "OSSAccessKeyId", "Signature", "Expires", "Expires", "", "security-token"},
};

typedef struct {
    const spelling *words;
    bool is_presigned;
    const char *id, *token, *signature;
    cn_signing signing;
} claim;

static const spelling *spelling_of(const cn_request *request) {
    const char *header = cn_pairs_find(&request->headers, "Authorization");
    for (const spelling *words = spellings; words < spellings + CN_COUNT(spellings); words++)
        if (header ? cn_starts_with(header, words->scheme) : cn_pairs_find(&request->query, words->credential) != NULL)
            return words;
    return NULL;
}

bool cn_request_is_oss(const cn_request *request) {
    const spelling *words = spelling_of(request);
    return words && words->kind != CN_SIGN_AWS_V4;
}

static cenote_status refuse_malformed(const char *what, cenote_error *err) {
    return cn_refuse(err, 400, "AuthorizationHeaderMalformed", "the signature lacks a well-formed %s", what);
}

static const char *field_value(cn_names fields, const char *start) {
    for (size_t i = 0; i < fields.count; i++)
        if (cn_starts_with(fields.items[i], start)) return fields.items[i] + strlen(start);
    return NULL;
}

static cenote_status read_header(cn_gateway_call *call, const char *text, claim *out, cenote_error *err) {
    out->token = cn_asked_own_header(call, "security-token");
    out->signing.time = cn_asked_own_header(call, "date");
    if (!out->signing.time) out->signing.time = cn_asked_header(call, "Date");
    cn_names fields;
    bool is_version_1 = out->words->kind == CN_SIGN_OSS_V1;
    CN_TRY(cn_names_split(text, is_version_1 ? ':' : ',', call->arena, &fields, err));
    if (!is_version_1) {
        out->id = field_value(fields, "Credential=");
        out->signature = field_value(fields, "Signature=");
        out->signing.header_names = field_value(fields, out->words->names_field);
    } else if (fields.count == 2) {
        out->id = fields.items[0];
        out->signature = fields.items[1];
    }
    return CENOTE_OK;
}

static void read_query(const cn_gateway_call *call, claim *out) {
    out->is_presigned = true;
    out->id = cn_asked_parameter(call, out->words->credential);
    out->token = cn_asked_parameter(call, out->words->token);
    out->signature = cn_asked_parameter(call, out->words->signature);
    out->signing.time = cn_asked_parameter(call, out->words->time);
    out->signing.header_names = cn_asked_parameter(call, out->words->names);
}

/* Splits "ID/DATE/REGION/SERVICE/TERMINATOR". Any region will do. */
static cenote_status read_scope(cn_gateway_call *call, const char *service, claim *out, cenote_error *err) {
    cn_names parts;
    CN_TRY(cn_names_split(out->id, '/', call->arena, &parts, err));
    if (parts.count != SCOPE_PARTS) return refuse_malformed("credential scope", err);
    out->id = parts.items[0];
    out->signing.region = parts.items[2];
    out->signing.service = call->is_oss ? "oss" : service;
    if (strcmp(parts.items[3], out->signing.service) == 0) return CENOTE_OK;
    return cn_refuse(err, 400, "AuthorizationHeaderMalformed", "sign this request for the service %s",
                     out->signing.service);
}

static cenote_status read_claim(cn_gateway_call *call, const char *service, claim *out, cenote_error *err) {
    const char *header = cn_asked_header(call, "Authorization");
    *out = (claim){.words = spelling_of(&call->incoming->request)};
    if (!out->words)
        return cn_refuse(err, 403, "AccessDenied", "there is no anonymous access: sign with SigV4, OSS V1 or OSS V4");
    if (header)
        CN_TRY(read_header(call, header + strlen(out->words->scheme), out, err));
    else
        read_query(call, out);
    if (!out->id || !out->signature) return refuse_malformed("key id and value", err);
    if (!out->signing.time) return refuse_malformed("date", err);
    if (out->token && !out->token[0]) out->token = NULL;
    return out->words->kind == CN_SIGN_OSS_V1 ? CENOTE_OK : read_scope(call, service, out, err);
}

static cenote_status check_time(const cn_gateway_call *call, const claim *claimed, cenote_error *err) {
    bool is_version_1 = claimed->words->kind == CN_SIGN_OSS_V1;
    int64_t now_ms = cn_now_ms(call->gateway->context), signed_ms = 0, expires_s = 0;
    if (!(is_version_1 && claimed->is_presigned) &&
        !cn_wire_date_parse(claimed->signing.time, is_version_1 ? CN_DATE_HTTP : CN_DATE_COMPACT, &signed_ms))
        return refuse_malformed("date", err);
    if (signed_ms > now_ms + MAX_SKEW_MS || (!claimed->is_presigned && signed_ms < now_ms - MAX_SKEW_MS))
        return cn_refuse(err, 403, "RequestTimeTooSkewed",
                         "the request's time is over 15 minutes from the server's, %s",
                         cn_wire_date(now_ms, CN_DATE_ISO).text);
    if (!claimed->is_presigned) return CENOTE_OK;
    /* V1 gives the end as a time, and V4 as a duration. */
    if (!cn_parse_int(cn_asked_text(call, claimed->words->expires), &expires_s) ||
        (!is_version_1 && expires_s > MAX_PRESIGNED_S))
        return refuse_malformed("expiry of seven days at most", err);
    if (expires_s > 0 && (now_ms - signed_ms) / 1000 < expires_s) return CENOTE_OK;
    return cn_refuse(err, 403, "AccessDenied", "the presigned address has expired");
}

static cenote_status find_secret(cn_gateway_call *call, claim *claimed, cenote_error *err) {
    const cn_root_keys *root = &call->gateway->keys;
    if (claimed->token) {
        cn_digest_text secret = cn_temporary_secret(root, claimed->id, claimed->token);
        CN_SET(claimed->signing.secret, cn_arena_text(call->arena, secret.text), err);
        return CENOTE_OK;
    }
    claimed->signing.secret = root->secret;
    if (cn_secrets_equal(cn_bytes_of(claimed->id), cn_bytes_of(root->id))) return CENOTE_OK;
    return cn_refuse(err, 403, "InvalidAccessKeyId", "the access key is unknown, or its session token is missing");
}

/* Otherwise whoever holds a presigned address could add a header that makes its PUT a copy. */
static cenote_status check_coverage(const cn_gateway_call *call, const claim *claimed, cenote_error *err) {
    const cn_pairs *headers = &call->incoming->request.headers;
    const char *names = claimed->signing.header_names;
    if (!cn_name_is_listed("host", names)) return refuse_malformed("list of headers that holds host", err);
    for (size_t i = 0; i < headers->count; i++) {
        const char *name = headers->items[i].name;
        if (strncasecmp(name, "x-amz-", strlen("x-amz-")) == 0 && strcasecmp(name, "x-amz-content-sha256") != 0 &&
            !cn_name_is_listed(name, names))
            return cn_refuse(err, 403, "AccessDenied", "the header %s is not signed", name);
    }
    return CENOTE_OK;
}

static cenote_status find_payload_hash(cn_gateway_call *call, claim *claimed, cenote_error *err) {
    const char **out = &claimed->signing.payload_hash, *sent = cn_asked_header(call, "x-amz-content-sha256");
    bool has_body = strcmp(claimed->signing.service, "sts") == 0;
    *out = claimed->is_presigned ? CN_UNSIGNED_PAYLOAD : sent;
    if (*out && !has_body) return CENOTE_OK;
    if (!has_body && call->incoming->content_length != 0)
        return cn_refuse(err, 400, "InvalidRequest", "a request with a body needs the header x-amz-content-sha256");
    cn_digest digest = cn_digest_of(CN_SHA256, cn_buffer_bytes(&call->incoming->body));
    CN_SET(*out, cn_arena_text(call->arena, cn_digest_hex(digest).text), err);
    return CENOTE_OK;
}

static cenote_status expected_signature(cn_gateway_call *call, claim *claimed, cn_digest_text *out, cenote_error *err) {
    cn_request request = call->incoming->request;
    if (claimed->is_presigned) {
        const cn_pairs sent = CN_MOVE(request.query);
        for (const cn_pair *pair = sent.items; pair < sent.items + sent.count; pair++)
            if (strcmp(pair->name, claimed->words->signature) != 0)
                CN_TRY(cn_pairs_add(&request.query, call->arena, pair->name, pair->value, err));
    }
    if (!call->is_oss) {
        CN_TRY(check_coverage(call, claimed, err));
        CN_TRY(find_payload_hash(call, claimed, err));
        return cn_sigv4_signature(&request, &claimed->signing, out, err);
    }
    cn_object_name object = call->object;
    CN_SET(request.path, cn_arena_printf(call->arena, "/%s%s%s", object.bucket, *object.bucket ? "/" : "", object.key),
           err);
    claimed->signing.payload_hash = CN_UNSIGNED_PAYLOAD;
    if (claimed->words->kind == CN_SIGN_OSS_V4) return cn_oss_v4_signature(&request, &claimed->signing, out, err);
    return cn_oss_v1_signature(&request, claimed->signing.secret, claimed->signing.time, out, err);
}

static cenote_status adopt_token(cn_gateway_call *call, const char *token, cenote_error *err) {
    int64_t expires_ms;
    CN_TRY(cn_token_read(token, call->arena, &call->grant, &expires_ms, err));
    if (cn_now_ms(call->gateway->context) < expires_ms) return cn_grant_confirm(call, err);
    return cn_refuse(err, call->is_oss ? 403 : 400, call->is_oss ? "SecurityTokenExpired" : "ExpiredToken",
                     "the temporary credentials expired at %s", cn_wire_date(expires_ms, CN_DATE_ISO).text);
}

cenote_status cn_authenticate(cn_gateway_call *call, const char *service, cenote_error *err) {
    claim claimed;
    cn_digest_text expected;
    CN_TRY(read_claim(call, service, &claimed, err));
    CN_TRY(check_time(call, &claimed, err));
    CN_TRY(find_secret(call, &claimed, err));
    CN_TRY(expected_signature(call, &claimed, &expected, err));
    if (!cn_secrets_equal(cn_bytes_of(claimed.signature), cn_bytes_of(expected.text)))
        return cn_refuse(err, 403, "SignatureDoesNotMatch",
                         "the signature is wrong: check the secret key and the token");
    call->promise = (cn_body_promise){claimed.signing, expected};
    call->is_root = !claimed.token;
    return call->is_root ? CENOTE_OK : adopt_token(call, claimed.token, err);
}
