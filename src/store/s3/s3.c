/* s3.c: the dialect of Amazon S3 and the stores that follow it, such as MinIO and Ozone. */
#include "store/s3/identity.h"

#include "net/canonical.h"

/* The region in a host such as s3.eu-west-1.amazonaws.com or s3-fips.dualstack.us-east-2.amazonaws.com, or "". */
static const char *region_of_host(const char *host, cn_arena *arena) {
    const char *end = strstr(host, ".amazonaws.com"), *start = end;
    while (start && start > host && start[-1] != '.') start--;
    if (start && cn_starts_with(start, "s3-")) start += strlen("s3-");
    bool is_region =
        start && end > start && end[-1] >= '0' && end[-1] <= '9' && memchr(start, '-', (size_t)(end - start));
    return is_region && !cn_starts_with(start, "external") ? cn_arena_copy(arena, start, (size_t)(end - start)) : "";
}

static cenote_status configure_endpoint(cn_bucket *bucket, const cn_settings *settings, const cn_profile *profile,
                                        cenote_error *err) {
    cn_arena *arena = &bucket->arena;
    const char *endpoint = cn_setting_text(settings, "endpoint", "AWS_ENDPOINT_URL_S3;AWS_ENDPOINT_URL");
    const char *region = cn_setting_text(settings, "region;endpoint.region", NULL);
    if (!endpoint) endpoint = cn_profile_text(profile, "endpoint_url");
    if (endpoint) {
        CN_TRY(cn_context(cn_endpoint_parse(endpoint, arena, &bucket->endpoint, err), err, "s3.endpoint"));
        if (!region) CN_SET(region, region_of_host(bucket->endpoint.host, arena), err);
    }
    if (!region || !region[0]) region = cn_setting_text(settings, NULL, "AWS_REGION;AWS_DEFAULT_REGION");
    if (!region) region = cn_profile_text(profile, "region");
    CN_SET(bucket->region, cn_arena_text(arena, region ? region : "us-east-1"), err);
    if (!endpoint) {
        CN_SET(endpoint, cn_aws_host("s3", bucket->region, arena), err);
        CN_TRY(cn_context(cn_endpoint_parse(endpoint, arena, &bucket->endpoint, err), err, "s3.region"));
    }
    /* A wildcard certificate does not cover a bucket with a dot in its name. */
    bool in_path = bucket->endpoint.is_address || strpbrk(bucket->name, "._ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    bool is_ip_address = bucket->endpoint.is_address && strcmp(bucket->endpoint.host, "localhost") != 0;
    CN_TRY(cn_setting_bool(settings, "path-style-access;path.style.access", &in_path, err));
    bucket->addressing = in_path || is_ip_address ? CN_BUCKET_IN_PATH : CN_BUCKET_IN_HOST;

    const char *bundle = cn_setting_text(settings, NULL, "AWS_CA_BUNDLE");
    if (!bundle) bundle = cn_profile_text(profile, "ca_bundle");
    if (bundle && !bucket->http.ca_file) CN_SET(bucket->http.ca_file, cn_arena_text(arena, bundle), err);
    return CENOTE_OK;
}

static cenote_status configure_encryption(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    static const char method_names[] =
        "sse.type;encryption.algorithm;server-side-encryption-algorithm;server-side-encryption;sse-c.algorithm";
    static const cn_pair spellings[] = {
        {"none", NULL},
        {"AES256;SSE-S3;s3", "AES256"},
        {"SSE-KMS;kms;aws:kms", "aws:kms"},
        {"DSSE-KMS;dsse-kms;aws:kms:dsse", "aws:kms:dsse"},
    };
    cenote_option method = cn_setting_find(settings, method_names);
    const char *key_id = cn_setting_text(
        settings, "sse.key;encryption.key;server-side-encryption.key;server-side-encryption-key-id", NULL);
    const char *wanted = method.value && method.value[0] ? method.value : key_id ? "kms" : "none";
    size_t i = 0;
    while (i < CN_COUNT(spellings) && !cn_name_is_listed(wanted, spellings[i].name)) i++;
    if (i == CN_COUNT(spellings) || cn_setting_text(settings, "sse-c.algorithm;sse-c.key", NULL))
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "option %s asks for an encryption other than SSE-S3, SSE-KMS or DSSE-KMS",
                       method.key ? method.key : "s3.sse-c.key");
    const char *sent = spellings[i].value;
    if (key_id && (!sent || !cn_starts_with(sent, "aws:kms")))
        return cn_fail(err, CENOTE_INVALID, "an encryption key needs SSE-KMS, but option %s is '%s'", method.key,
                       wanted);
    CN_TRY(cn_pairs_add(&bucket->encryption, &bucket->arena, "x-amz-server-side-encryption", sent, err));
    return cn_pairs_add(&bucket->encryption, &bucket->arena, "x-amz-server-side-encryption-aws-kms-key-id", key_id,
                        err);
}

static cenote_status s3_configure(cn_bucket *bucket, const cn_settings *settings, cenote_error *err) {
    CN_AUTO(cn_profile) profile = {0};
    CN_TRY(cn_profile_load(bucket->store->context, cn_setting_text(settings, "profile", "AWS_PROFILE"), &profile, err));
    bucket->signature = CN_SIGN_AWS_V4;
    CN_TRY(configure_endpoint(bucket, settings, &profile, err));
    CN_TRY(configure_encryption(bucket, settings, err));
    return bucket->credentials ? CENOTE_OK : cn_s3_choose_identity(bucket, settings, &profile, err);
}

static bool s3_means_taken(int http_status, const char *code) {
    (void)code;
    return http_status == 412;
}

const cn_dialect cn_s3_dialect = {
    .prefixes = "s3.;s3a.;fs.s3.;fs.s3a.",
    .request_id_header = "x-amz-request-id",
    .copy_source_header = "x-amz-copy-source",
    .absent_condition = {"If-None-Match", "*"},
    .configure = s3_configure,
    .means_taken = s3_means_taken,
};
