/* service.c: the steps of every request: address, signature, route, permission, open, body, answer.
 * I1. Nothing on disk is looked at before the signature and the permission have been checked.
 * I2. An operation answers only after the whole body has matched every digest that was promised for it. */
#include "server/gateway/service.h"

#include "net/encoding.h"
#include "server/gateway/access/grant.h"
#include "server/gateway/access/signature.h"
#include "server/gateway/operations/routes.h"

#include <stdio.h>
#include <strings.h>

enum { MAX_FORM_BYTES = 16 << 10, MAX_XML_BYTES = 4 << 20 };
#define MAX_OBJECT_BYTES (UINT64_C(5) << 40)

/* The size of the bucket's name at the start of a host BUCKET.DOMAIN, or 0. */
static size_t bucket_in_host(const char *host, const char *domain) {
    size_t size = strcspn(host, ":"), domain_size = domain ? strlen(domain) : size;
    if (size <= domain_size + 1) return 0;
    size_t start = size - domain_size;
    return host[start - 1] == '.' && strncasecmp(host + start, domain, domain_size) == 0 ? start - 1 : 0;
}

static cenote_status read_address(cn_gateway_call *call, cenote_error *err) {
    const char *host = cn_asked_header(call, "Host"), *path = call->incoming->request.path + 1;
    size_t size = host ? bucket_in_host(host, call->gateway->options.domain) : 0;
    if (host && !size) size = bucket_in_host(host, "localhost");
    const char *name = size ? host : path;
    if (!size) {
        size = strcspn(path, "/");
        path += size + (path[size] == '/');
    }
    CN_SET(call->object.bucket, cn_arena_copy(call->arena, name, size), err);
    call->object.key = path;
    return CENOTE_OK;
}

static cenote_status check_names(cn_object_name object, cenote_error *err) {
    if (object.bucket[0] || object.key[0]) CN_TRY(cn_bucket_name_check(object.bucket, err));
    return object.key[0] ? cn_key_check(object.key, err) : CENOTE_OK;
}

static cenote_status keep_bytes(void *argument, cn_bytes bytes, cenote_error *err) {
    cn_gateway_call *call = argument;
    if (call->operation->body == CN_BODY_OBJECT) return cn_object_draft_write(&call->draft, bytes, err);
    cn_buffer_append(&call->incoming->body, bytes.data, bytes.size);
    return cn_buffer_check(&call->incoming->body, err);
}

static cenote_status expect_body(cn_gateway_call *call, cenote_error *err) {
    cn_body_kind kind = call->operation->body;
    call->incoming->streams_body = true;
    call->incoming->body_limit_bytes = kind == CN_BODY_OBJECT ? MAX_OBJECT_BYTES
                                       : kind == CN_BODY_NONE ? MAX_FORM_BYTES
                                                              : MAX_XML_BYTES;
    cn_payload_options options = {.headers = &call->incoming->request.headers,
                                  .promise = &call->promise,
                                  .threads = &call->gateway->hashing_threads,
                                  .is_object = kind == CN_BODY_OBJECT,
                                  .wants_crc64 = kind == CN_BODY_OBJECT && call->is_oss,
                                  .ignores_checksum_headers = kind == CN_BODY_PARTS,
                                  .keep = keep_bytes,
                                  .argument = call};
    return cn_payload_open(&call->payload, &options, err);
}

/* The token service's signature covers a digest that no header carries, so it is checked after the form has come. */
static bool is_token_request(const cn_gateway_call *call) {
    return strcmp(call->incoming->request.method, "POST") == 0 && !call->object.bucket[0] && !call->object.key[0];
}

static cenote_status begin(void *gateway, cn_incoming *incoming, cenote_error *err) {
    cn_gateway_call *call;
    CN_NEW(call, &incoming->arena, 1, err);
    call->gateway = gateway;
    call->incoming = incoming;
    call->arena = &incoming->arena;
    call->is_oss = cn_request_is_oss(&incoming->request);
    incoming->state = call;
    CN_TRY(read_address(call, err));
    if (is_token_request(call)) {
        incoming->body_limit_bytes = MAX_FORM_BYTES;
        return CENOTE_OK;
    }
    CN_TRY(cn_authenticate(call, "s3", err));
    CN_TRY(check_names(call->object, err));
    CN_TRY(cn_route(call, err));
    CN_TRY(cn_authorize(call, err));
    CN_TRY(expect_body(call, err));
    return call->operation->open ? call->operation->open(call, err) : CENOTE_OK;
}

static cenote_status consume(void *gateway, cn_incoming *incoming, cn_bytes piece, cenote_error *err) {
    (void)gateway;
    return cn_payload_add(&((cn_gateway_call *)incoming->state)->payload, piece, err);
}

typedef struct {
    char text[17];
} request_id;

static request_id new_request_id(cn_gateway *gateway) {
    request_id id;
    (void)snprintf(id.text, sizeof id.text, "%016" PRIX64, (uint64_t)gateway->next_request_id++);
    return id;
}

static cenote_status answer(void *gateway, cn_incoming *incoming, cenote_error *err) {
    cn_gateway_call *call = incoming->state;
    CN_TRY(cn_answer_own_header(call, "request-id", new_request_id(gateway).text, err));
    if (!call->operation) {
        CN_TRY(cn_authenticate(call, "sts", err));
        return cn_assume_role(call, err);
    }
    CN_TRY(cn_payload_finish(&call->payload, err));
    /* A body can take long enough for the keys to be revoked. An object's write asks at its commit. */
    if (call->incoming->content_length != 0 && call->operation->body != CN_BODY_OBJECT)
        CN_TRY(cn_grant_confirm(call, err));
    return call->operation->answer(call, err);
}

static cenote_status write_failure(cn_gateway_call *call, bool is_from_tokens, const cenote_error *failure) {
    request_id id = new_request_id(call->gateway);
    const char *root = is_from_tokens ? "ErrorResponse" : "Error";
    cn_answer_open(call, root);
    if (is_from_tokens) cn_answer_markup(call, "<Error>");
    cn_answer_failure(call, failure);
    if (is_from_tokens) cn_answer_markup(call, "</Error>");
    cn_answer_text(call, "RequestId", id.text);
    CN_TRY(cn_answer_close(call, root, NULL));
    CN_TRY(cn_answer_own_header(call, "request-id", id.text, NULL));
    if (!call->is_oss || strcmp(call->incoming->request.method, "HEAD") != 0) return CENOTE_OK;
    CN_AUTO(cn_buffer) encoded = {0};
    cn_base64_append(&encoded, cn_buffer_bytes(&call->incoming->reply.body));
    return cn_answer_own_header(call, "err", cn_buffer_text(&encoded), NULL);
}

static void describe(void *gateway, cn_incoming *incoming, const cenote_error *failure) {
    const cn_gateway_call *begun = incoming->state;
    cn_gateway_call call = {.gateway = gateway, .incoming = incoming, .is_oss = cn_request_is_oss(&incoming->request)};
    if (call.is_oss && failure->code == CENOTE_CONFLICT) incoming->reply.status = 409;
    if (incoming->reply.status == 500 || incoming->reply.status == 507)
        cn_log(call.gateway->context, CENOTE_LOG_WARNING, "%s %s: %s", incoming->request.method, incoming->raw_path,
               failure->message);
    bool is_from_tokens = begun && begun->object.key && is_token_request(begun);
    if (write_failure(&call, is_from_tokens, failure) != CENOTE_OK) incoming->reply.body.failed = true;
}

static void end(void *gateway, cn_incoming *incoming) {
    cn_log(((cn_gateway *)gateway)->context, CENOTE_LOG_DEBUG, "%s %s %d", incoming->request.method, incoming->raw_path,
           incoming->reply.status);
    cn_gateway_call *call = incoming->state;
    if (!call) return;
    cn_payload_clear(&call->payload);
    cn_object_draft_clear(&call->draft);
    cn_multipart_clear(&call->upload);
}

cn_service cn_gateway_service(cn_gateway *gateway) {
    return (cn_service){gateway, begin, consume, answer, describe, end};
}
