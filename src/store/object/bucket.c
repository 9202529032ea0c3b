/* bucket.c: sets a bucket up from the options that both dialects share. Options in a caller's credentials, such as an
 * endpoint, come before the store's own. */
#include "store/object/bucket.h"

#include "store/uri.h"

#include <unistd.h>

#define MIB (INT64_C(1) << 20)
#define HOUR_MS INT64_C(3600000)

enum { MAX_NAME_SIZE = 255, DEFAULT_RETRIES = 8, DEFAULT_RETRY_DELAY_MS = 50, DEFAULT_PART_MIB = 8 };

cn_access_key cn_access_key_find(const cn_settings *settings) {
    return (cn_access_key){
        cn_setting_text(settings, "accessKeyId;access-key;access.key", NULL),
        cn_setting_text(settings, "accessKeySecret;secret-key;secret.key", NULL),
        cn_setting_text(settings,
                        "securityToken;sessionToken;session-token;session.token;security-token;security.token", NULL),
    };
}

cenote_status cn_bucket_keep_key(cn_bucket *bucket, cn_access_key key, cenote_error *err) {
    CN_SET(bucket->key.id, cn_arena_text(&bucket->arena, key.id), err);
    CN_SET(bucket->key.secret, cn_arena_text(&bucket->arena, key.secret), err);
    if (key.token) CN_SET(bucket->key.token, cn_arena_text(&bucket->arena, key.token), err);
    return CENOTE_OK;
}

static cenote_status read_shared_options(cn_bucket *self, const cn_settings *settings, cenote_error *err) {
    self->retries = DEFAULT_RETRIES;
    self->retry_delay_ms = DEFAULT_RETRY_DELAY_MS;
    self->part_bytes = DEFAULT_PART_MIB * MIB;
    self->may_probe = true;
    const struct {
        const char *names;
        cn_number_parser parse;
        int64_t least, most, *value;
    } numbers[] = {
        {"retry.count;attempts.maximum", cn_parse_int, 0, 1000, &self->retries},
        {"retry.interval;retry.interval.millisecond", cn_parse_duration, 0, HOUR_MS, &self->retry_delay_ms},
        {"connection.establish.timeout", cn_parse_duration, 1, HOUR_MS, &self->http.connect_timeout_ms},
        {"connection.timeout", cn_parse_duration, 1, 24 * HOUR_MS, &self->http.read_timeout_ms},
        {"multipart.size;multipart.upload.size", cn_parse_size, 5 * MIB, 5120 * MIB, &self->part_bytes},
    };
    for (size_t i = 0; i < CN_COUNT(numbers); i++)
        CN_TRY(cn_setting_number(settings, numbers[i].names, numbers[i].parse, numbers[i].least, numbers[i].most,
                                 numbers[i].value, err));
    CN_TRY(cn_setting_bool(settings, "atomic-create.required", &self->require_guard, err));
    CN_TRY(cn_setting_bool(settings, "atomic-create.probe", &self->may_probe, err));
    const char *ca_file = cn_setting_text(settings, "ca-file", NULL);
    if (ca_file) CN_SET(self->http.ca_file, cn_arena_text(&self->arena, ca_file), err);
    return CENOTE_OK;
}

static cenote_status configure(cn_bucket *self, cn_bytes root, cenote_error *err) {
    static const char name_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    cn_object_store *store = self->store;
    CN_SET(self->root, cn_arena_copy(&self->arena, root.data, root.size), err);
    size_t scheme_size = cn_uri_scheme_size(self->root);
    self->name = self->root + scheme_size + strlen("://");
    size_t size = strspn(self->name, name_characters);
    if (size == 0 || size > MAX_NAME_SIZE || self->name[size] || self->name[0] == '.')
        return cn_fail(err, CENOTE_INVALID, "'%s' is not the name of a bucket", self->name);
    /* The scheme's own prefix matters where an option maps it to the other dialect. */
    CN_SET(self->prefixes,
           cn_arena_printf(&self->arena, "%s;fs.%.*s.;store.", store->dialect->prefixes, (int)scheme_size, self->root),
           err);
    CN_AUTO(cn_credentials_ref) given = NULL;
    self->credentials = cn_credential_cache_retain(store->credentials);
    if (self->credentials) CN_TRY(cn_credential_cache_get(self->credentials, &given, err));
    cn_settings settings = {{given ? &given->options : NULL, &store->options}, self->prefixes, self->name};
    CN_TRY(read_shared_options(self, &settings, err));
    return store->dialect->configure(self, &settings, err);
}

void cn_bucket_close(cn_bucket *bucket) {
    if (atomic_load(&bucket->prober_process) == getpid()) pthread_join(bucket->prober, NULL);
    free(bucket->probe_directory);
    cn_credential_cache_close(bucket->credentials);
    pthread_mutex_destroy(&bucket->guard_mutex);
    cn_arena_clear(&bucket->arena);
    free(bucket);
}

static cenote_status find_or_add(cn_object_store *store, cn_bytes root, cn_bucket **out, cenote_error *err) {
    for (size_t i = 0; i < store->buckets.count; i++) {
        *out = store->buckets.items[i];
        if (cn_bytes_equal(cn_bytes_of((*out)->root), root)) return CENOTE_OK;
    }
    cn_bucket *bucket;
    CN_SET(bucket, malloc(sizeof *bucket), err);
    *bucket = (cn_bucket){.store = store, .guard_mutex = PTHREAD_MUTEX_INITIALIZER};
    cenote_status status = configure(bucket, root, err);
    if (status == CENOTE_OK) status = CN_VEC_PUSH(&store->buckets, bucket, err);
    if (status == CENOTE_OK)
        *out = bucket;
    else
        cn_bucket_close(bucket);
    return status;
}

cenote_status cn_bucket_find(cn_object_store *store, const char *path, cn_bucket **out, const char **key,
                             cenote_error *err) {
    size_t scheme_size = cn_uri_scheme_size(path);
    if (scheme_size == 0) return cn_fail(err, CENOTE_INVALID, "%s is not a URI, which an object store needs", path);
    size_t name_at = scheme_size + strlen("://"), root_size = name_at + strcspn(path + name_at, "/");
    pthread_mutex_lock(&store->mutex);
    cenote_status status = find_or_add(store, (cn_bytes){(const uint8_t *)path, root_size}, out, err);
    pthread_mutex_unlock(&store->mutex);
    *key = path + root_size + (path[root_size] == '/');
    return cn_context(status, err, "%.*s", (int)root_size, path);
}
