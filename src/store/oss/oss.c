/* oss.c: the dialect of Alibaba Cloud OSS: its endpoints, keys, encryption, and how it guards a create. */
#include "store/object/call.h"

#include "net/canonical.h"

#include <stdio.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define FORBID_OVERWRITE "x-oss-forbid-overwrite"

/* The trimmed value, or NULL if the option is unset. */
static cenote_status encryption_option(cn_bucket *bucket, const cn_settings *settings, const char *name, char **out,
                                       cenote_error *err) {
    cenote_option found = cn_setting_find(settings, name);
    if (!found.key) return CENOTE_OK;
    const char *value = found.value + strspn(found.value, SPACES);
    size_t size = strlen(value);
    while (size && strchr(SPACES, value[size - 1])) size--;
    if (size == 0) return cn_fail(err, CENOTE_INVALID, "option %s is blank: give it a value or remove it", found.key);
    CN_SET(*out, cn_arena_copy(&bucket->arena, value, size), err);
    return CENOTE_OK;
}

static cenote_status check_encryption(const char *method, const char *key_id, const char *data, cenote_error *err) {
    if (method && (strchr(method, ';') || !cn_name_is_listed(method, "AES256;KMS;SM4")))
        return cn_fail(err, CENOTE_INVALID, "option fs.oss.server-side-encryption is '%s': expected AES256, KMS or SM4",
                       method);
    if (key_id && strpbrk(key_id, SPACES))
        return cn_fail(err, CENOTE_INVALID, "option fs.oss.server-side-encryption-key-id holds white space");
    if (data && strcasecmp(data, "SM4") != 0)
        return cn_fail(err, CENOTE_INVALID, "option fs.oss.server-side-data-encryption is '%s': expected SM4", data);
    if ((key_id || data) && method && strcasecmp(method, "KMS") != 0)
        return cn_fail(err, CENOTE_INVALID, "option fs.oss.%s needs fs.oss.server-side-encryption=KMS, not %s",
                       key_id ? "server-side-encryption-key-id" : "server-side-data-encryption", method);
    return CENOTE_OK;
}

static cenote_status configure_encryption(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    char *method = NULL, *key_id = NULL, *data = NULL;
    CN_TRY(encryption_option(bucket, settings, "server-side-encryption", &method, err));
    CN_TRY(encryption_option(bucket, settings, "server-side-encryption-key-id", &key_id, err));
    CN_TRY(encryption_option(bucket, settings, "server-side-data-encryption", &data, err));
    CN_TRY(check_encryption(method, key_id, data, err));
    for (char *letter = method; letter && *letter; letter++)
        if (*letter >= 'a') *letter &= ~0x20;
    /* Hadoop's older option is sent as it is, and only if none of the three is set. */
    const char *sent = key_id || data ? "KMS" : method;
    if (!sent) sent = cn_setting_text(settings, "server-side-encryption-algorithm", NULL);
    CN_TRY(cn_pairs_add(&bucket->encryption, &bucket->arena, "x-oss-server-side-encryption", sent, err));
    CN_TRY(cn_pairs_add(&bucket->encryption, &bucket->arena, "x-oss-server-side-encryption-key-id", key_id, err));
    return cn_pairs_add(&bucket->encryption, &bucket->arena, "x-oss-server-side-data-encryption", data ? "SM4" : NULL,
                        err);
}

/* From the option, or from a host named oss-REGION[-internal].aliyuncs.com. */
static cenote_status configure_region(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    const char *host = bucket->endpoint.host, *given = cn_setting_text(settings, "region", NULL);
    bool is_regional =
        cn_starts_with(host, "oss-") && cn_ends_with(host, ".aliyuncs.com") && !cn_starts_with(host, "oss-accelerate");
    const char *name = given ? given : is_regional ? host : NULL;
    if (!name) return CENOTE_OK;
    if (cn_starts_with(name, "oss-")) name += strlen("oss-");
    char *region;
    CN_SET(region, cn_arena_copy(&bucket->arena, name, strcspn(name, ".")), err);
    if (cn_ends_with(region, "-internal")) *strrchr(region, '-') = '\0';
    bucket->region = region;
    return CENOTE_OK;
}

static cenote_status configure_endpoint(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    const char *endpoint = cn_setting_text(settings, "endpoint", "OSS_ENDPOINT");
    if (!endpoint)
        return cn_fail(err, CENOTE_INVALID, "set the option fs.oss.endpoint, such as oss-cn-hangzhou.aliyuncs.com");
    CN_TRY(cn_context(cn_endpoint_parse(endpoint, &bucket->arena, &bucket->endpoint, err), err, "fs.oss.endpoint"));
    bool in_path = bucket->endpoint.is_address, is_alias = false;
    CN_TRY(cn_setting_bool(settings, "sld.enabled", &in_path, err));
    CN_TRY(cn_setting_bool(settings, "cname.enabled", &is_alias, err));
    is_alias &= !bucket->endpoint.is_address && !cn_ends_with(bucket->endpoint.host, ".aliyuncs.com");
    bucket->addressing = in_path ? CN_BUCKET_IN_PATH : is_alias ? CN_BUCKET_IS_HOST : CN_BUCKET_IN_HOST;
    return CENOTE_OK;
}

static cenote_status configure_signature(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    static const char *const versions[] = {"v1", "v4", NULL};
    int is_version_4 = bucket->region != NULL;
    CN_TRY(cn_setting_choice(settings, "signature.version;signatureversion", versions, &is_version_4, err));
    if (is_version_4 && !bucket->region)
        return cn_fail(err, CENOTE_INVALID, "V4 signatures need the option fs.oss.region with this endpoint");
    bucket->signature = is_version_4 ? CN_SIGN_OSS_V4 : CN_SIGN_OSS_V1;
    if (bucket->credentials) return CENOTE_OK;
    cn_access_key key = cn_access_key_find(settings);
    if (!key.id && !key.secret)
        key = (cn_access_key){cn_setting_text(settings, NULL, "OSS_ACCESS_KEY_ID"),
                              cn_setting_text(settings, NULL, "OSS_ACCESS_KEY_SECRET"),
                              cn_setting_text(settings, NULL, "OSS_SESSION_TOKEN")};
    if (!key.id || !key.secret)
        return cn_fail(err, CENOTE_DENIED,
                       "set the options fs.oss.accessKeyId and fs.oss.accessKeySecret, or the variables "
                       "OSS_ACCESS_KEY_ID and OSS_ACCESS_KEY_SECRET");
    return cn_bucket_keep_key(bucket, key, err);
}

static cenote_status oss_configure(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    CN_TRY(configure_endpoint(bucket, settings, err));
    CN_TRY(configure_region(bucket, settings, err));
    CN_TRY(configure_signature(bucket, settings, err));
    return configure_encryption(bucket, settings, err);
}

/* Other 409s come from retention policies, disabled keys and the like. */
static bool oss_means_taken(int http_status, const char *code) {
    return http_status == 409 && strcmp(code, "FileAlreadyExists") == 0;
}

/* OSS ignores the condition once versioning has ever been on, and only a bucket that never had it has no status. */
static cenote_status oss_ask_guard(cn_bucket *bucket, cn_guard *out, cenote_error *err) {
    CN_AUTO(cn_call) call = {.reply_root = "VersioningConfiguration"};
    const char *key;
    CN_TRY(cn_call_init_on_bucket(&call, bucket->store, "GET", bucket->root, &key, err));
    CN_TRY(cn_call_parameter(&call, "versioning", "", err));
    cenote_status status = cn_call_run(&call, err);
    if (call.reply.status == 403 && strcmp(call.code, "AccessDenied") == 0) {
        *out = (cn_guard){CN_GUARD_UNKNOWN, "the credentials may not ask whether it keeps versions"};
        return CENOTE_OK;
    }
    CN_TRY(cn_context(status, err, "asking whether the bucket keeps versions"));
    const char *versioning = cn_xml_text(call.xml, "Status", "");
    out->verdict = versioning[0] ? CN_GUARD_IGNORED : CN_GUARD_HOLDS;
    (void)snprintf(out->reason, sizeof out->reason, "its versioning is %.40s, so it ignores " FORBID_OVERWRITE,
                   versioning);
    return CENOTE_OK;
}

const cn_dialect cn_oss_dialect = {
    .prefixes = "fs.oss.",
    .request_id_header = "x-oss-request-id",
    .copy_source_header = "x-oss-copy-source",
    .version_header = "x-oss-version-id",
    .range_header = {"x-oss-range-behavior", "standard"},
    .absent_condition = {FORBID_OVERWRITE, "true"},
    .encodes_page_token = true,
    .configure = oss_configure,
    .means_taken = oss_means_taken,
    .ask_guard = oss_ask_guard,
};
