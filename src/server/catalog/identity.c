/* identity.c: a signature is checked by making it again and comparing the whole Authorization value. */
#include "server/catalog/identity.h"

#include "base/utf8.h"
#include "catalog/rest/wire/dlf.h"
#include "net/dates.h"

#include <strings.h>

#define MAX_SKEW_MS ((int64_t)15 * 60 * 1000)
#define refuse(err, ...) cn_refuse((err), 401, "", __VA_ARGS__)

typedef struct {
    const char *prefix; /* of the Authorization value, up to the key's id */
    cn_dlf_algorithm algorithm;
    const char *date_header;
    cn_date_style date_style;
} scheme;

static const scheme schemes[] = {
    {"DLF4-HMAC-SHA256 Credential=", CN_DLF_DEFAULT, "x-dlf-date", CN_DATE_COMPACT},
    {"acs ", CN_DLF_OPENAPI, "Date", CN_DATE_HTTP},
    {"ACS4-HMAC-SHA256 Credential=", CN_DLF_OPENAPI_V4, "x-acs-date", CN_DATE_ISO},
};

static const char *header(const cn_serve_call *call, const char *name) {
    const char *value = cn_pairs_find(&call->incoming->request.headers, name);
    return value ? value : "";
}

static const scheme *scheme_of(const cn_serve_call *call) {
    for (size_t i = 0; i < CN_COUNT(schemes); i++)
        if (cn_starts_with(header(call, "Authorization"), schemes[i].prefix)) return &schemes[i];
    return NULL;
}

/* Copies the text up to one of `ends`, and moves past that. */
static const char *take_until(const char **text, const char *ends, cn_arena *arena) {
    size_t size = strcspn(*text, ends);
    const char *taken = cn_arena_copy(arena, *text, size);
    *text += size + ((*text)[size] != 0);
    return taken;
}

static cenote_status read_signer(cn_serve_call *call, const scheme *used, cn_dlf_signer *out, cenote_error *err) {
    const char *rest = header(call, "Authorization") + strlen(used->prefix), *day;
    *out = (cn_dlf_signer){used->algorithm, .region = ""};
    CN_SET(out->key.id, take_until(&rest, "/:", call->arena), err);
    if (used->algorithm == CN_DLF_OPENAPI) return CENOTE_OK;
    CN_SET(day, take_until(&rest, "/", call->arena), err);
    CN_SET(out->region, take_until(&rest, "/", call->arena), err);
    if (used->algorithm == CN_DLF_DEFAULT) return CENOTE_OK;
    rest = strstr(rest, "SignedHeaders=");
    rest = rest ? rest + strlen("SignedHeaders=") : "";
    CN_SET(out->header_names, take_until(&rest, ",", call->arena), err);
    return strstr(out->header_names, "x-acs-date") ? CENOTE_OK : refuse(err, "the signature must cover x-acs-date");
}

static cenote_status find_signer(cn_serve_call *call, const scheme *used, cenote_error *err) {
    cn_dlf_signer signer;
    cn_user user;
    int64_t sent_ms;
    CN_TRY(read_signer(call, used, &signer, err));
    if (!cn_wire_date_parse(header(call, used->date_header), used->date_style, &sent_ms) ||
        llabs(sent_ms - cn_now_ms(call->server->context)) > MAX_SKEW_MS)
        return refuse(err, "%s must be within 15 minutes of the server's clock", used->date_header);
    CN_TRY(cn_user_find(call->state, CN_USER_BY_KEY, signer.key.id, call->arena, &user, err));
    signer.key.secret = user.key_secret;
    cn_request request = call->incoming->request;
    request.path = call->incoming->raw_path;
    for (int variant = 0; signer.key.secret && variant < 2; variant++) {
        CN_AUTO(cn_buffer) expected = {0};
        signer.as_pypaimon = variant;
        if (cn_dlf_authorization(&request, &signer, &expected, NULL) != CENOTE_OK ||
            !cn_secrets_equal(cn_buffer_bytes(&expected), cn_bytes_of(header(call, "Authorization"))))
            continue;
        call->user = user;
        return CENOTE_OK;
    }
    return refuse(err, "the access key is unknown, or the signature is wrong");
}

cenote_status cn_identity_find(cn_serve_call *call, cenote_error *err) {
    static const char bearer[] = "Bearer ";
    const char *authorization = header(call, "Authorization");
    const scheme *used = scheme_of(call);
    if (used && cn_is_ascii(cn_bytes_of(authorization))) return find_signer(call, used, err);
    if (strncasecmp(authorization, bearer, strlen(bearer)) != 0)
        return refuse(err, "the request has neither a bearer token nor a DLF signature");
    CN_TRY(cn_user_find(call->state, CN_USER_BY_TOKEN, authorization + strlen(bearer), call->arena, &call->user, err));
    return call->user.name ? CENOTE_OK : refuse(err, "the token is unknown, or has been revoked");
}

cenote_status cn_identity_check_body(const cn_serve_call *call, cenote_error *err) {
    const scheme *used = scheme_of(call);
    if (!used) return CENOTE_OK;
    cn_bytes body = cn_buffer_bytes(&call->incoming->body);
    bool is_md5 = used->algorithm != CN_DLF_OPENAPI_V4;
    const char *name = is_md5 ? "Content-MD5" : "x-acs-content-sha256";
    cn_digest_text digest =
        is_md5 ? cn_digest_base64(cn_digest_of(CN_MD5, body)) : cn_digest_hex(cn_digest_of(CN_SHA256, body));
    if (strcmp(header(call, name), digest.text) == 0 || (is_md5 && body.size == 0 && !*header(call, name)))
        return CENOTE_OK;
    return refuse(err, "the body does not match %s", name);
}
