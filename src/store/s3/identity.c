/* identity.c: chooses among the sources of S3 credentials.
 * I1. A metadata service is used only if the option s3.credentials names it.
 * I2. A source that is configured but unusable is an error, never a reason to act as someone else. */
#include "store/s3/identity.h"

#include <strings.h>

typedef enum { AUTO, ENVIRONMENT, PROFILE, WEB_IDENTITY, CONTAINER, INSTANCE, ANONYMOUS } source;
static const char *const source_names[] = {"auto",      "environment", "profile",   "web-identity",
                                           "container", "instance",    "anonymous", NULL};

const char *cn_aws_host(const char *service, const char *region, cn_arena *arena) {
    return cn_arena_printf(arena, "%s.%s.amazonaws.com%s", service, region, cn_starts_with(region, "cn-") ? ".cn" : "");
}

static const char *variable(const char *names) { return cn_setting_text(&(cn_settings){0}, NULL, names); }

static cenote_status use_service(cn_bucket *bucket, cn_key_service given,
                                 cenote_status (*fetch)(void *, cenote_credentials *, cenote_error *),
                                 cenote_error *err) {
    cn_key_service *kept;
    given.bucket = bucket;
    CN_SET(kept, cn_arena_copy(&bucket->arena, &given, sizeof given), err);
    const char **texts[] = {&kept->url,         &kept->token,  &kept->token_file, &kept->role_arn, &kept->session_name,
                            &kept->external_id, &kept->key.id, &kept->key.secret, &kept->key.token};
    for (size_t i = 0; i < CN_COUNT(texts); i++)
        if (*texts[i]) CN_SET(*texts[i], cn_arena_text(&bucket->arena, *texts[i]), err);
    cenote_credential_provider provider = {sizeof provider, kept, fetch, NULL};
    return cn_credential_cache_open(bucket->store->context, provider, CN_STORE_RENEWAL, &bucket->credentials, err);
}

static cenote_status use_role(cn_bucket *bucket, const cn_settings *settings, cn_key_service role, cenote_error *err) {
    if (!role.role_arn) return cn_fail(err, CENOTE_DENIED, "a web identity needs a role: set AWS_ROLE_ARN");
    role.url = cn_setting_text(settings, "assumed.role.sts.endpoint", "AWS_ENDPOINT_URL_STS;AWS_ENDPOINT_URL");
    /* Keys for another store are never sent to AWS: such stores serve STS on their own port. */
    if (!role.url && !strstr(bucket->endpoint.host, ".amazonaws.com"))
        CN_SET(role.url,
               cn_arena_printf(&bucket->arena, "%s://%s", bucket->endpoint.scheme, bucket->endpoint.authority), err);
    if (!role.url) CN_SET(role.url, cn_aws_host("sts", bucket->region, &bucket->arena), err);
    if (!role.session_name) role.session_name = "cenote";
    return use_service(bucket, role, cn_fetch_role_keys, err);
}

static cenote_status check_key(cn_access_key key, const char *origin, cenote_error *err) {
    if (key.id && key.secret) return CENOTE_OK;
    return cn_fail(err, CENOTE_DENIED, "%s must give both an access key and its secret", origin);
}

static cenote_status use_key(cn_bucket *bucket, const cn_settings *settings, cn_access_key key, const char *origin,
                             cenote_error *err) {
    CN_TRY(check_key(key, origin, err));
    cn_key_service role = {.role_arn = cn_setting_text(settings, "assumed.role.arn", NULL),
                           .session_name = cn_setting_text(settings, "assumed.role.session.name", NULL),
                           .external_id =
                               cn_setting_text(settings, "assumed.role.externalId;assumed.role.external.id", NULL),
                           .key = key};
    return role.role_arn ? use_role(bucket, settings, role, err) : cn_bucket_keep_key(bucket, key, err);
}

static cn_access_key key_of_profile(const cn_profile *profile) {
    return (cn_access_key){cn_profile_text(profile, "aws_access_key_id"),
                           cn_profile_text(profile, "aws_secret_access_key"),
                           cn_profile_text(profile, "aws_session_token")};
}

static cenote_status use_profile(cn_bucket *bucket, const cn_settings *settings, const cn_profile *profile,
                                 cenote_error *err) {
    static const char *const unsupported[] = {"credential_process", "credential_source", "sso_session",
                                              "sso_start_url"};
    cn_key_service role = {.role_arn = cn_profile_text(profile, "role_arn"),
                           .session_name = cn_profile_text(profile, "role_session_name"),
                           .external_id = cn_profile_text(profile, "external_id"),
                           .token_file = cn_profile_text(profile, "web_identity_token_file")};
    const char *source_name = cn_profile_text(profile, "source_profile");
    if (role.token_file) return use_role(bucket, settings, role, err);
    if (role.role_arn && source_name) {
        CN_AUTO(cn_profile) base = {0};
        CN_TRY(cn_profile_load(bucket->store->context, source_name, &base, err));
        role.key = key_of_profile(&base);
        CN_TRY(check_key(role.key, "a source_profile", err));
        return use_role(bucket, settings, role, err);
    }
    cn_access_key key = key_of_profile(profile);
    if (key.id || key.secret) return use_key(bucket, settings, key, "an AWS profile", err);
    for (size_t i = 0; i < CN_COUNT(unsupported); i++)
        if (cn_profile_text(profile, unsupported[i]))
            return cn_fail(err, CENOTE_UNSUPPORTED,
                           "the AWS profile '%s' uses %s, which is not supported: export its keys as variables",
                           profile->name, unsupported[i]);
    return cn_fail(
        err, CENOTE_DENIED,
        "no S3 credentials: set the options s3.access-key and s3.secret-key, the variables AWS_ACCESS_KEY_ID "
        "and AWS_SECRET_ACCESS_KEY, a profile, or s3.credentials to container, instance or anonymous");
}

static cenote_status use_container(cn_bucket *bucket, cenote_error *err) {
    const char *relative = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    cn_key_service service = {.url = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
                              .token = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
                              .token_file = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")};
    if (relative) CN_SET(service.url, cn_arena_printf(&bucket->arena, "http://169.254.170.2%s", relative), err);
    if (!service.url)
        return cn_fail(err, CENOTE_DENIED,
                       "s3.credentials=container needs AWS_CONTAINER_CREDENTIALS_FULL_URI or "
                       "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    return use_service(bucket, service, cn_fetch_container_keys, err);
}

static cenote_status use_instance(cn_bucket *bucket, cenote_error *err) {
    const char *disabled = variable("AWS_EC2_METADATA_DISABLED"), *url = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    if (disabled && strcasecmp(disabled, "true") == 0)
        return cn_fail(err, CENOTE_DENIED, "s3.credentials=instance is ruled out by AWS_EC2_METADATA_DISABLED");
    return use_service(bucket, (cn_key_service){.url = url ? url : "http://169.254.169.254"}, cn_fetch_instance_keys,
                       err);
}

static source first_configured_source(const cn_settings *settings) {
    if (cn_setting_text(settings, "profile", NULL)) return PROFILE;
    if (variable("AWS_ACCESS_KEY_ID;AWS_SECRET_ACCESS_KEY")) return ENVIRONMENT;
    return variable("AWS_WEB_IDENTITY_TOKEN_FILE") ? WEB_IDENTITY : PROFILE;
}

cenote_status cn_s3_choose_identity(cn_bucket *bucket, const cn_settings *settings, const cn_profile *profile,
                                    cenote_error *err) {
    int choice = AUTO;
    bool is_anonymous = false;
    CN_TRY(cn_setting_choice(settings, "credentials", source_names, &choice, err));
    CN_TRY(cn_setting_bool(settings, "anonymous", &is_anonymous, err));
    if (is_anonymous || choice == ANONYMOUS) return CENOTE_OK;
    cn_access_key key = cn_access_key_find(settings);
    if (choice == AUTO && (key.id || key.secret))
        return use_key(bucket, settings, key, "the options s3.access-key and s3.secret-key", err);
    cn_key_service role = {.token_file = variable("AWS_WEB_IDENTITY_TOKEN_FILE"),
                           .role_arn = cn_setting_text(settings, "assumed.role.arn", "AWS_ROLE_ARN"),
                           .session_name =
                               cn_setting_text(settings, "assumed.role.session.name", "AWS_ROLE_SESSION_NAME")};
    switch (choice == AUTO ? first_configured_source(settings) : (source)choice) {
    case ENVIRONMENT:
        key = (cn_access_key){variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                              variable("AWS_SESSION_TOKEN")};
        return use_key(bucket, settings, key, "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", err);
    case WEB_IDENTITY:
        if (!role.token_file) return cn_fail(err, CENOTE_DENIED, "a web identity needs AWS_WEB_IDENTITY_TOKEN_FILE");
        return use_role(bucket, settings, role, err);
    case CONTAINER: return use_container(bucket, err);
    case INSTANCE: return use_instance(bucket, err);
    default: return use_profile(bucket, settings, profile, err);
    }
}
