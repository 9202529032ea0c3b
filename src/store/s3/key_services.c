/* key_services.c: fetches temporary keys from STS, a container's agent or the instance metadata service (IMDSv2).
 * I1. No failure is CENOTE_NOT_FOUND, which would pass for a missing file, and no message quotes a reply's keys. */
#include "store/s3/identity.h"

#include "base/json_load.h"
#include "net/dates.h"
#include "net/encoding.h"
#include "net/xml.h"

#include <jansson.h>

enum { ATTEMPTS = 3, MAX_REPLY_BYTES = 1 << 20, LOCAL_TIMEOUT_MS = 2000 };

static cenote_status ask(const cn_key_service *self, const char *what, cn_http_request request, cn_http_reply *reply,
                         cenote_error *err) {
    const cn_object_store *store = self->bucket->store;
    request.max_reply_bytes = MAX_REPLY_BYTES;
    cenote_status status;
    for (int attempt = 1;; attempt++) {
        status = cn_http_send(store->http, &request, reply, err);
        bool is_transient = status == CENOTE_OK ? reply->status >= 500 || reply->status == 429 : !reply->permanent;
        if (!is_transient || attempt == ATTEMPTS) break;
        cn_sleep_ms(store->context, self->bucket->retry_delay_ms << attempt);
    }
    CN_TRY(cn_context(status, err, "getting credentials from %s", what));
    if (reply->status == 200) return CENOTE_OK;
    const cn_xml *document;
    if (cn_xml_parse(cn_buffer_bytes(&reply->body), &reply->arena, &document, NULL) != CENOTE_OK) document = NULL;
    return cn_fail(err, CENOTE_DENIED, "%s gave no credentials: HTTP %d %.60s", what, reply->status,
                   cn_xml_text(cn_xml_child(document, "Error"), "Code", ""));
}

static cenote_status keep(cn_access_key key, const char *expiry, const char *what, cenote_credentials *out,
                          cenote_error *err) {
    int64_t expires_ms = INT64_MAX;
    if (!key.id || !key.secret || (expiry && !cn_wire_date_parse(expiry, CN_DATE_ISO, &expires_ms)))
        return cn_fail(err, CENOTE_DENIED, "%s gave a reply without usable credentials", what);
    cenote_credentials_set_expiry(out, expires_ms);
    CN_TRY(cenote_credentials_set(out, "s3.access-key", key.id, err));
    CN_TRY(cenote_credentials_set(out, "s3.secret-key", key.secret, err));
    return cenote_credentials_set(out, "s3.session.token", key.token, err);
}

static cenote_status current_token(const cn_key_service *self, cn_arena *arena, const char **out, cenote_error *err) {
    *out = self->token;
    if (!self->token_file) return CENOTE_OK;
    CN_AUTO(cn_buffer) content = {0};
    cenote_error cause;
    if (cn_read_local_text(self->bucket->store->context, self->token_file, &content, &cause) != CENOTE_OK)
        return cn_fail(err, CENOTE_DENIED, "no identity token: %s", cause.message);
    CN_SET(*out, cn_arena_text(arena, cn_buffer_text(&content)), err);
    return CENOTE_OK;
}

static cenote_status role_form(const cn_key_service *self, cn_arena *arena, cn_buffer *out, cenote_error *err) {
    const char *token;
    CN_TRY(current_token(self, arena, &token, err));
    const cn_pair fields[] = {
        {"Action", token ? "AssumeRoleWithWebIdentity" : "AssumeRole"},
        {"Version", "2011-06-15"},
        {"RoleArn", self->role_arn},
        {"RoleSessionName", self->session_name},
        {"ExternalId", token ? NULL : self->external_id},
        {"WebIdentityToken", token},
    };
    for (size_t i = 0; i < CN_COUNT(fields); i++) {
        if (!fields[i].value) continue;
        cn_buffer_printf(out, "%s%s=", i ? "&" : "", fields[i].name);
        cn_url_encode(out, fields[i].value, CN_URL_FORM);
    }
    return cn_buffer_check(out, err);
}

cenote_status cn_fetch_role_keys(void *service, cenote_credentials *out, cenote_error *err) {
    const cn_key_service *self = service;
    const cn_bucket *bucket = self->bucket;
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_buffer) form = {0};
    CN_TRY(role_form(self, &arena, &form, err));
    cn_endpoint endpoint;
    CN_TRY(cn_context(cn_endpoint_parse(self->url, &arena, &endpoint, err), err, "the STS endpoint"));
    cn_request request = {.method = "POST"};
    CN_SET(request.path, cn_arena_printf(&arena, "%s/", endpoint.path), err);
    CN_TRY(cn_pairs_add(&request.headers, &arena, "Host", endpoint.authority, err));
    CN_TRY(cn_pairs_add(&request.headers, &arena, "Content-Type", "application/x-www-form-urlencoded", err));
    cn_digest_text hash = cn_digest_hex(cn_digest_of(CN_SHA256, cn_buffer_bytes(&form)));
    cn_signer signer = {CN_SIGN_AWS_V4, self->key, bucket->region, "sts", hash.text, cn_now_ms(bucket->store->context)};
    if (!self->token_file) CN_TRY(cn_request_sign(&request, &signer, &arena, err));
    cn_http_request message = {
        .method = "POST", .headers = request.headers, .body = cn_buffer_bytes(&form), .settings = bucket->http};
    CN_SET(message.url, cn_arena_printf(&arena, "%s://%s%s", endpoint.scheme, endpoint.authority, request.path), err);

    CN_AUTO(cn_http_reply) reply = {0};
    CN_TRY(ask(self, "STS", message, &reply, err));
    const cn_xml *document;
    CN_TRY(cn_context(cn_xml_parse(cn_buffer_bytes(&reply.body), &arena, &document, err), err, "the reply of STS"));
    const cn_xml *result =
        cn_xml_child(document, self->token_file ? "AssumeRoleWithWebIdentityResult" : "AssumeRoleResult");
    const cn_xml *keys = cn_xml_child(result, "Credentials");
    cn_access_key key = {cn_xml_text(keys, "AccessKeyId", NULL), cn_xml_text(keys, "SecretAccessKey", NULL),
                         cn_xml_text(keys, "SessionToken", NULL)};
    return keep(key, cn_xml_text(keys, "Expiration", NULL), "STS", out, err);
}

/* A request to a service on this host or link, with at most one header. */
static cenote_status ask_nearby(const cn_key_service *self, const char *what, const char *method, const char *url,
                                cn_pair header, cn_http_reply *reply, cenote_error *err) {
    if (!url) return cn_no_memory(err);
    cn_http_request request = {.method = method,
                               .url = url,
                               .headers = {.items = &header, .count = header.value != NULL},
                               .settings = {LOCAL_TIMEOUT_MS, LOCAL_TIMEOUT_MS, NULL, true}};
    return ask(self, what, request, reply, err);
}

static const char *member(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static cenote_status keep_json(cn_http_reply *reply, const char *what, cenote_credentials *out, cenote_error *err) {
    json_t *document = cn_json_from_text(cn_buffer_text(&reply->body), 0);
    cn_access_key key = {member(document, "AccessKeyId"), member(document, "SecretAccessKey"),
                         member(document, "Token")};
    cenote_status status = keep(key, member(document, "Expiration"), what, out, err);
    json_decref(document);
    return status;
}

cenote_status cn_fetch_container_keys(void *service, cenote_credentials *out, cenote_error *err) {
    static const char what[] = "the container's agent";
    const cn_key_service *self = service;
    CN_AUTO(cn_arena) arena = {0};
    cn_endpoint endpoint;
    CN_TRY(cn_context(cn_endpoint_parse(self->url, &arena, &endpoint, err), err, what));
    bool is_nearby = endpoint.is_loopback || (endpoint.is_address && (cn_starts_with(endpoint.host, "169.254.170.") ||
                                                                      cn_starts_with(endpoint.host, "[fd00:ec2:")));
    if (!is_nearby && strcmp(endpoint.scheme, "https") != 0)
        return cn_fail(err, CENOTE_DENIED, "%s at %s is not on this host, so it must use HTTPS", what, endpoint.host);
    const char *token;
    CN_TRY(current_token(self, &arena, &token, err));
    CN_AUTO(cn_http_reply) reply = {0};
    CN_TRY(ask_nearby(self, what, "GET", self->url, (cn_pair){"Authorization", token}, &reply, err));
    return keep_json(&reply, what, out, err);
}

cenote_status cn_fetch_instance_keys(void *service, cenote_credentials *out, cenote_error *err) {
    static const char what[] = "the instance metadata service";
    const cn_key_service *self = service;
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_http_reply) session = {0};
    CN_AUTO(cn_http_reply) reply = {0};
    int base_size = (int)strlen(self->url) - cn_ends_with(self->url, "/");
    const char *url = cn_arena_printf(&arena, "%.*s/latest/api/token", base_size, self->url);
    CN_TRY(ask_nearby(self, what, "PUT", url, (cn_pair){"X-aws-ec2-metadata-token-ttl-seconds", "60"}, &session, err));
    cn_pair token = {"X-aws-ec2-metadata-token", cn_buffer_text(&session.body)};
    url = cn_arena_printf(&arena, "%.*s/latest/meta-data/iam/security-credentials/", base_size, self->url);
    CN_TRY(ask_nearby(self, what, "GET", url, token, &reply, err));
    const char *roles = cn_buffer_text(&reply.body);
    url = cn_arena_printf(&arena, "%s%.*s", url, (int)strcspn(roles, "\r\n"), roles);
    CN_TRY(ask_nearby(self, what, "GET", url, token, &reply, err));
    return keep_json(&reply, what, out, err);
}
