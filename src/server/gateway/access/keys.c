/* keys.c: keeps the root keys, and makes and reads session tokens. */
#include "server/gateway/access/keys.h"

#include "net/encoding.h"
#include "server/gateway/disk/names.h"

#include <ctype.h>
#include <stdio.h>

enum { ID_SIZE = 20, SECRET_SIZE = 40, MAX_OWNER_BYTES = 256 };
#define MAX_LIFETIME_MS (INT64_C(7) * 24 * 3600 * 1000)
#define ID_LINE "CENOTE_ACCESS_KEY="
#define SECRET_LINE "CENOTE_SECRET_KEY="

static const char keys_file[] = "keys", salt_file[] = "salt";

static cn_digest_text random_hex(const cenote_context *context) {
    cn_digest noise = {.size = sizeof noise.data};
    cn_random(context, noise.data, noise.size);
    return cn_digest_hex(noise);
}

static cn_digest_text random_id(const cenote_context *context, const char stem[static 2]) {
    cn_digest_text id = random_hex(context);
    id.text[ID_SIZE] = '\0';
    for (char *letter = id.text; *letter; letter++) *letter = (char)toupper(*letter);
    memcpy(id.text, stem, 2);
    return id;
}

/* Reads a file of the state into `text`, or saves `fresh` as that file. */
static cenote_status load_or_save(cn_volume *volume, const char *name, const char *fresh, cn_buffer *text, bool *is_new,
                                  cenote_error *err) {
    cenote_status status = cn_disk_load(volume->state.number, name, text, err);
    *is_new = status == CENOTE_NOT_FOUND;
    if (!*is_new) return status;
    cn_buffer_append_text(text, fresh);
    CN_TRY(cn_buffer_check(text, err));
    return cn_disk_save(volume->state.number, name, cn_buffer_bytes(text), err);
}

static const char *value_of_line(const char *text, const char *start, cn_arena *arena) {
    const char *line = strstr(text, start), *value = line ? line + strlen(start) : "";
    return cn_arena_copy(arena, value, strcspn(value, "\r\n"));
}

static cenote_status load_kept_keys(cn_volume *volume, const char *directory, cn_arena *arena, cn_root_keys *out,
                                    cenote_error *err) {
    const char *fresh;
    CN_SET(fresh,
           cn_arena_printf(arena, ID_LINE "%s\n" SECRET_LINE "%.*s\n", random_id(volume->context, "CR").text,
                           SECRET_SIZE, random_hex(volume->context).text),
           err);
    CN_AUTO(cn_buffer) text = {0};
    CN_TRY(load_or_save(volume, keys_file, fresh, &text, &out->are_new, err));
    CN_SET(out->file, cn_arena_printf(arena, "%s/" CN_GATEWAY_PRIVATE_NAME "/gateway/%s", directory, keys_file), err);
    CN_SET(out->id, value_of_line(cn_buffer_text(&text), ID_LINE, arena), err);
    CN_SET(out->secret, value_of_line(cn_buffer_text(&text), SECRET_LINE, arena), err);
    if (out->id[0] && out->secret[0]) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "%s is damaged: remove it to get new keys", out->file);
}

cenote_status cn_root_keys_load(cn_volume *volume, const cn_gateway_options *options, cn_arena *arena,
                                cn_root_keys *out, cenote_error *err) {
    *out = (cn_root_keys){.id = options->access_key, .secret = options->secret_key};
    if (!out->id && !out->secret) CN_TRY(load_kept_keys(volume, options->directory, arena, out, err));
    if (!out->id || !out->secret || !out->id[0] || !out->secret[0])
        return cn_fail(err, CENOTE_INVALID, "give both the access key and the secret key, or neither");
    if (strpbrk(out->id, " \t\r\n/,:"))
        return cn_fail(err, CENOTE_INVALID, "an access key cannot hold white space, '/', ',' or ':'");
    CN_AUTO(cn_buffer) salt = {0};
    bool is_new;
    CN_TRY(load_or_save(volume, salt_file, random_hex(volume->context).text, &salt, &is_new, err));
    out->minting_key = cn_hmac(CN_SHA256, cn_buffer_bytes(&salt), cn_bytes_of(out->secret));
    return CENOTE_OK;
}

cn_digest_text cn_temporary_secret(const cn_root_keys *root, const char *id, const char *token) {
    cn_digest of_id = cn_hmac(CN_SHA256, cn_digest_bytes(&root->minting_key), cn_bytes_of(id));
    cn_digest_text secret = cn_digest_hex(cn_hmac(CN_SHA256, cn_digest_bytes(&of_id), cn_bytes_of(token)));
    secret.text[SECRET_SIZE] = '\0';
    return secret;
}

static cenote_status check_grant(const cn_gateway_grant *grant, int64_t lifetime_ms, cenote_error *err) {
    if (lifetime_ms <= 0 || lifetime_ms > MAX_LIFETIME_MS)
        return cn_refuse(err, 400, "InvalidParameterValue", "temporary credentials last up to seven days");
    if (strlen(grant->owner) > MAX_OWNER_BYTES)
        return cn_refuse(err, 400, "InvalidParameterValue", "an owner's name may hold %d bytes", MAX_OWNER_BYTES);
    if (grant->prefix[0]) CN_TRY(cn_key_check(grant->prefix, err));
    return grant->bucket[0] || grant->prefix[0] ? cn_bucket_name_check(grant->bucket, err) : CENOTE_OK;
}

/* A token is Base64 of: "r" or "w" and the expiry, the bucket, the prefix and the owner, with a NUL between them. */
cenote_status cn_temporary_keys_make(const cenote_context *context, const cn_root_keys *root,
                                     const cn_gateway_grant *grant, int64_t lifetime_ms, cn_gateway_credentials *out,
                                     cenote_error *err) {
    CN_TRY(check_grant(grant, lifetime_ms, err));
    int64_t expires_ms = cn_now_ms(context) + lifetime_ms;
    const char *slash = !grant->prefix[0] || cn_key_is_marker(grant->prefix) ? "" : "/";
    CN_AUTO(cn_buffer) fields = {0};
    cn_buffer_printf(&fields, "%c%" PRId64 "%c%s%c%s%s%c%s", grant->writable ? 'w' : 'r', expires_ms, 0, grant->bucket,
                     0, grant->prefix, slash, 0, grant->owner);
    CN_TRY(cn_buffer_check(&fields, err));
    CN_ASSERT(fields.size / 3 * 4 + 5 <= sizeof out->session_token);
    *out = (cn_gateway_credentials){.expires_ms = expires_ms};
    cn_base64_write(cn_buffer_bytes(&fields), out->session_token);
    memcpy(out->access_key, random_id(context, "CT").text, ID_SIZE);
    memcpy(out->secret_key, cn_temporary_secret(root, out->access_key, out->session_token).text, SECRET_SIZE);
    return CENOTE_OK;
}

cenote_status cn_token_read(const char *token, cn_arena *arena, cn_gateway_grant *grant, int64_t *expires_ms,
                            cenote_error *err) {
    CN_AUTO(cn_buffer) fields = {0};
    bool is_whole = cn_base64_decode(cn_bytes_of(token), &fields);
    CN_TRY(cn_buffer_check(&fields, err));
    const char *text;
    CN_SET(text, cn_arena_copy(arena, fields.data, fields.size), err);
    const char *field = text, **targets[] = {&grant->bucket, &grant->prefix, &grant->owner};
    for (size_t i = 0; is_whole && i < CN_COUNT(targets); i++) {
        *targets[i] = field += strlen(field) + 1;
        is_whole = field <= text + fields.size;
    }
    if (!is_whole) return cn_refuse(err, 400, "InvalidToken", "the session token is malformed");
    grant->writable = text[0] == 'w';
    *expires_ms = strtoll(text + 1, NULL, 10);
    return CENOTE_OK;
}
