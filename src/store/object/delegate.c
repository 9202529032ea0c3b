/* delegate.c: the session policies and the requests of AWS's STS, which MinIO speaks too, and of Alibaba's.
 * I1. Policies are built as JSON values, from paths that hold no wildcard and no "$". No name can widen one.
 * I2. They allow no request about the bucket itself, since on MinIO that would show every key's name. */
#include "store/object/delegate.h"

#include "base/json_load.h"
#include "net/dates.h"
#include "net/encoding.h"
#include "net/xml.h"
#include "store/backend.h"
#include "store/object/operations.h"

#include <jansson.h>

enum { MAX_REPLY_BYTES = 1 << 20, LONGEST_SESSION_NAME = 57 };

typedef struct {
    const cn_delegation *wanted;
    cn_arena *arena;
    cn_bucket *bucket;
    const char *prefix, *policy, *session, *seconds, *store_url;
    cn_access_key key;
    cn_http_reply reply;
    cn_credentials_ref credentials;
} trade;

static void trade_clear(trade *self) {
    cn_http_reply_clear(&self->reply);
    cn_credentials_ref_clear(&self->credentials);
}

static cenote_status keep_policy(trade *self, json_t *policy, cenote_error *err) {
    json_auto_t *taken = policy;
    CN_AUTO_FREE char *text = NULL;
    CN_SET(text, json_dumps(taken, JSON_COMPACT), err);
    CN_SET(self->policy, cn_arena_text(self->arena, text), err);
    return CENOTE_OK;
}

static json_t *statement(const char *service, const char *const *actions, size_t count, json_t *resource) {
    json_auto_t *names = json_array();
    json_auto_t *taken = resource;
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(names, json_sprintf("%s:%s", service, actions[i])) != 0) return NULL;
    return json_pack("{s:s,s:O,s:[O]}", "Effect", "Allow", "Action", names, "Resource", taken);
}

typedef struct {
    const char *version, *service, *resource_prefix, *list_action, *prefix_key, *list_parts_action;
} policy_words;

static cenote_status make_policy(trade *self, policy_words words, cenote_error *err) {
    const char *actions[] = {"GetObject", "PutObject", "DeleteObject", "AbortMultipartUpload", words.list_parts_action};
    const char *name = self->bucket->name;
    json_t *objects = statement(words.service, actions, self->wanted->writable ? CN_COUNT(actions) : 1,
                                json_sprintf("%s%s/%s/*", words.resource_prefix, name, self->prefix));
    json_auto_t *listing =
        statement(words.service, &words.list_action, 1, json_sprintf("%s%s", words.resource_prefix, name));
    json_t *condition = json_pack("{s:{s:[o]}}", "StringLike", words.prefix_key, json_sprintf("%s/*", self->prefix));
    if (json_object_set_new(listing, "Condition", condition) != 0) json_decref(CN_MOVE(listing));
    return keep_policy(self, json_pack("{s:s,s:[o,O]}", "Version", words.version, "Statement", objects, listing), err);
}

static void append_form(const cn_pair *fields, size_t count, cn_buffer *out) {
    for (size_t i = 0; i < count; i++) {
        if (!fields[i].value) continue;
        cn_buffer_printf(out, "%s%s=", out->size ? "&" : "", fields[i].name);
        cn_url_encode(out, fields[i].value, CN_URL_PART);
    }
}

static bool is_at(const trade *self, const char *domain) { return cn_ends_with(self->bucket->endpoint.host, domain); }

/* With a `service`, the request is signed with SigV4. */
static cenote_status post(trade *self, const char *usual_url, const cn_buffer *form, const char *service,
                          cenote_error *err) {
    const cn_object_store *store = self->bucket->store;
    const char *url = self->wanted->sts_endpoint ? self->wanted->sts_endpoint : usual_url;
    cn_endpoint endpoint;
    cn_request request = {.method = "POST"};
    if (!url || form->failed) return cn_no_memory(err);
    CN_TRY(cn_endpoint_parse(url, self->arena, &endpoint, err));
    CN_SET(request.path, cn_arena_printf(self->arena, "%s/", endpoint.path), err);
    CN_TRY(cn_pairs_add(&request.headers, self->arena, "Host", endpoint.authority, err));
    CN_TRY(cn_pairs_add(&request.headers, self->arena, "Content-Type", "application/x-www-form-urlencoded", err));
    cn_digest_text hash = cn_digest_hex(cn_digest_of(CN_SHA256, cn_buffer_bytes(form)));
    cn_signer signer = {CN_SIGN_AWS_V4, self->key, self->bucket->region, service, hash.text, cn_now_ms(store->context)};
    if (service) CN_TRY(cn_request_sign(&request, &signer, self->arena, err));
    cn_http_request message = {"POST", .headers = request.headers, .body = cn_buffer_bytes(form),
                               .settings = self->bucket->http, .max_reply_bytes = MAX_REPLY_BYTES};
    CN_SET(message.url, cn_arena_printf(self->arena, "%s://%s%s", endpoint.scheme, endpoint.authority, request.path),
           err);
    return cn_context(cn_http_send(store->http, &message, &self->reply, err), err, "STS");
}

static cenote_status check_keys(const trade *self, cn_access_key key, const char *expiry, const char *problem,
                                cn_delegated *out, cenote_error *err) {
    if (self->reply.status == 200 && key.id && key.secret && key.token &&
        cn_wire_date_parse(expiry, CN_DATE_ISO, &out->expires_ms))
        return CENOTE_OK;
    return cn_fail(err, CENOTE_IO, "STS gave no credentials: HTTP %d %.80s", self->reply.status,
                   problem ? problem : "");
}

cenote_status cn_s3_options_of(cn_access_key key, const char *endpoint, const char *region, bool path_style,
                               cn_arena *arena, cn_options *out, cenote_error *err) {
    const cenote_option options[] = {{"s3.endpoint", endpoint},
                                     {"s3.access-key", key.id},
                                     {"s3.secret-key", key.secret},
                                     {"s3.session.token", key.token},
                                     {"s3.region", region},
                                     {"s3.endpoint.region", region},
                                     {"s3.path.style.access", path_style ? "true" : "false"},
                                     {0}};
    return cn_options_set_all(out, arena, options, err);
}

static cenote_status trade_with_aws(trade *self, cn_delegated *out, cenote_error *err) {
    const cn_bucket *bucket = self->bucket;
    bool in_china = is_at(self, ".amazonaws.com.cn"), in_cloud = in_china || is_at(self, ".amazonaws.com");
    const char *resources = in_china                                   ? "arn:aws-cn:s3:::"
                            : cn_starts_with(bucket->region, "us-gov") ? "arn:aws-us-gov:s3:::"
                                                                       : "arn:aws:s3:::";
    CN_TRY(make_policy(
        self, (policy_words){"2012-10-17", "s3", resources, "ListBucket", "s3:prefix", "ListMultipartUploadParts"},
        err));
    CN_AUTO(cn_buffer) form = {0};
    const cn_pair fields[] = {{"Action", "AssumeRole"},           {"Version", "2011-06-15"},
                              {"RoleArn", self->wanted->role},    {"RoleSessionName", self->session},
                              {"DurationSeconds", self->seconds}, {"Policy", self->policy}};
    append_form(fields, CN_COUNT(fields), &form);
    const char *url =
        in_cloud ? cn_arena_printf(self->arena, "sts.%s.amazonaws.com%s", bucket->region, in_china ? ".cn" : "")
                 : self->store_url;
    CN_TRY(post(self, url, &form, "sts", err));
    const cn_xml *document;
    if (cn_xml_parse(cn_buffer_bytes(&self->reply.body), self->arena, &document, NULL) != CENOTE_OK) document = NULL;
    const cn_xml *keys = cn_xml_child(cn_xml_child(document, "AssumeRoleResult"), "Credentials");
    cn_access_key key = {cn_xml_text(keys, "AccessKeyId", NULL), cn_xml_text(keys, "SecretAccessKey", NULL),
                         cn_xml_text(keys, "SessionToken", NULL)};
    CN_TRY(check_keys(self, key, cn_xml_text(keys, "Expiration", NULL),
                      cn_xml_text(cn_xml_child(document, "Error"), "Code", NULL), out, err));
    return cn_s3_options_of(key, self->wanted->public_endpoint ? self->wanted->public_endpoint : self->store_url,
                            bucket->region, bucket->addressing == CN_BUCKET_IN_PATH, self->arena, &out->options, err);
}

/* Alibaba's RPC signature covers the fields in the order of their names. */
static void append_signed_form(const trade *self, cn_buffer *form) {
    const cenote_context *context = self->bucket->store->context;
    cn_date_text time = cn_wire_date(cn_now_ms(context), CN_DATE_ISO);
    memcpy(strchr(time.text, '.'), "Z", sizeof "Z");
    cn_uuid nonce = cn_uuid_new(context);
    const cn_pair fields[] = {
        {"AccessKeyId", self->key.id},      {"Action", "AssumeRole"},
        {"DurationSeconds", self->seconds}, {"Format", "JSON"},
        {"Policy", self->policy},           {"RoleArn", self->wanted->role},
        {"RoleSessionName", self->session}, {"SecurityToken", self->key.token},
        {"SignatureMethod", "HMAC-SHA1"},   {"SignatureNonce", nonce.text},
        {"SignatureVersion", "1.0"},        {"Timestamp", time.text},
        {"Version", "2015-04-01"},
    };
    append_form(fields, CN_COUNT(fields), form);
    CN_AUTO(cn_buffer) text = {0};
    CN_AUTO(cn_buffer) secret = {0};
    cn_buffer_append_text(&text, "POST&%2F&");
    cn_url_encode(&text, cn_buffer_text(form), CN_URL_PART);
    cn_buffer_printf(&secret, "%s&", self->key.secret);
    cn_digest_text signature = cn_digest_base64(cn_hmac(CN_SHA1, cn_buffer_bytes(&secret), cn_buffer_bytes(&text)));
    append_form(&(cn_pair){"Signature", signature.text}, 1, form);
    form->failed |= text.failed || secret.failed;
}

static const char *member(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static cenote_status trade_with_alibaba(trade *self, cn_delegated *out, cenote_error *err) {
    const cn_bucket *bucket = self->bucket;
    CN_TRY(
        make_policy(self, (policy_words){"1", "oss", "acs:oss:*:*:", "ListObjects", "oss:Prefix", "ListParts"}, err));
    CN_AUTO(cn_buffer) form = {0};
    append_signed_form(self, &form);
    CN_TRY(post(self, is_at(self, ".aliyuncs.com") ? "sts.aliyuncs.com" : self->store_url, &form, NULL, err));
    json_auto_t *document = cn_json_from_text(cn_buffer_text(&self->reply.body), 0);
    const json_t *keys = json_object_get(document, "Credentials");
    cn_access_key key = {member(keys, "AccessKeyId"), member(keys, "AccessKeySecret"), member(keys, "SecurityToken")};
    CN_TRY(check_keys(self, key, member(keys, "Expiration"), member(document, "Code"), out, err));
    const cenote_option options[] = {
        {"fs.oss.endpoint", self->wanted->public_endpoint ? self->wanted->public_endpoint : self->store_url},
        {"fs.oss.accessKeyId", key.id},
        {"fs.oss.accessKeySecret", key.secret},
        {"fs.oss.securityToken", key.token},
        {"fs.oss.region", bucket->region},
        {"fs.oss.sld.enabled", bucket->addressing == CN_BUCKET_IN_PATH ? "true" : NULL},
        {0}};
    return cn_options_set_all(&out->options, self->arena, options, err);
}

static cenote_status find_own_key(trade *self, cenote_error *err) {
    cn_bucket *bucket = self->bucket;
    self->key = bucket->key;
    if (bucket->credentials) {
        CN_TRY(cn_credential_cache_get(bucket->credentials, &self->credentials, err));
        self->key = cn_access_key_find(&(cn_settings){{&self->credentials->options}, bucket->prefixes, bucket->name});
    }
    return self->key.id && self->key.secret ? CENOTE_OK : cn_fail(err, CENOTE_IO, "the store has no keys to trade");
}

cenote_status cn_store_delegate(cenote_store *store, const cn_delegation *delegation, cn_arena *arena,
                                cn_delegated *out, cenote_error *err) {
    CN_AUTO(cn_route) route = {0};
    CN_AUTO(trade) self = {delegation, .arena = arena};
    CN_TRY(cn_store_route(store, delegation->directory, &route, err));
    if (route.backend->ops.stat != cn_object_stat) return cn_fail(err, CENOTE_UNSUPPORTED, "this store has no STS");
    CN_TRY(cn_bucket_find(route.backend->state, route.path, &self.bucket, &self.prefix, err));
    if (!*self.prefix || strpbrk(self.prefix, "*?$"))
        return cn_fail(err, CENOTE_UNSUPPORTED, "no policy can name %s alone: its path has '*', '?' or '$'",
                       route.path);
    const cn_endpoint *endpoint = &self.bucket->endpoint;
    CN_SET(self.store_url, cn_arena_printf(arena, "%s://%s%s", endpoint->scheme, endpoint->authority, endpoint->path),
           err);
    CN_SET(self.session, cn_arena_printf(arena, "cenote-%.*s", LONGEST_SESSION_NAME, delegation->user), err);
    CN_SET(self.seconds, cn_arena_printf(arena, "%" PRId64, delegation->lifetime_ms / 1000), err);
    CN_TRY(find_own_key(&self, err));
    return (self.bucket->store->dialect == &cn_oss_dialect ? trade_with_alibaba : trade_with_aws)(&self, out, err);
}
