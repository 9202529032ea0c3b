/* credential_source.c: a source's life, and the default merge, which knows the spellings of the stores' options. */
#include "store/credential_source.h"

#include <ctype.h>
#include <strings.h>

/* An option of an object store, whatever its spelling. */
typedef struct {
    char family;      /* 's' for S3, 'o' for OSS, '*' for both, or 0 for any other option */
    const char *name; /* after the prefix */
} store_option;

static store_option classify(const char *key) {
    static const struct {
        const char *prefix;
        char family;
    } prefixes[] = {{"s3.", 's'},     {"s3a.", 's'},    {"fs.s3.", 's'}, {"fs.s3a.", 's'},
                    {"fs.s3n.", 's'}, {"fs.oss.", 'o'}, {"store.", '*'}};
    for (size_t i = 0; i < CN_COUNT(prefixes); i++) {
        size_t size = strlen(prefixes[i].prefix);
        if (strncasecmp(key, prefixes[i].prefix, size) == 0) return (store_option){prefixes[i].family, key + size};
    }
    return (store_option){0, key};
}

/* "access-key", "access.key" and "accessKey" are one name. */
static bool same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, ".-");
        b += strspn(b, ".-");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b)) return false;
        if (!*a) return true;
    }
}

/* A key id, its secret and its session token work only together. */
static bool is_identity(const char *name) {
    static const char *const names[] = {"accessKeyId", "accessKeySecret", "accessKey",
                                        "secretKey",   "securityToken",   "sessionToken"};
    for (size_t i = 0; i < CN_COUNT(names); i++)
        if (same_name(name, names[i])) return true;
    return false;
}

static bool shadows(store_option stale, store_option issued) {
    if (!stale.family || !issued.family || (stale.family != issued.family && stale.family != '*')) return false;
    bool for_one_bucket = strncasecmp(stale.name, "bucket.", strlen("bucket.")) == 0;
    /* A bucket's name may hold dots, so each tail is tried. */
    for (const char *name = stale.name;; name++) {
        if (same_name(name, issued.name) || (is_identity(name) && is_identity(issued.name))) return true;
        name = for_one_bucket ? strchr(name, '.') : NULL;
        if (!name) return false;
    }
}

cenote_status cn_credentials_merge(const cenote_option *base, const cenote_option *credentials, cenote_credentials *out,
                                   cenote_error *err) {
    for (; base && base->key; base++) {
        const cenote_option *issued = credentials;
        while (issued && issued->key && !shadows(classify(base->key), classify(issued->key))) issued++;
        if (!issued || !issued->key) CN_TRY(cenote_credentials_set(out, base->key, base->value, err));
    }
    return cn_options_set_all(&out->options, &out->arena, credentials, err);
}

cenote_status cn_credential_source_open(cenote_context *context, cenote_credential_provider provider,
                                        cn_renewal renewal, cenote_credential_factory merger,
                                        cenote_credential_source **out, cenote_error *err) {
    cn_credential_cache *cache;
    CN_TRY(cn_credential_cache_open(context, provider, renewal, &cache, err));
    cenote_credential_source *self = malloc(sizeof *self);
    if (!self) {
        cn_credential_cache_close(cache);
        return cn_no_memory(err);
    }
    *self = (cenote_credential_source){cn_context_retain(context), cache, merger};
    *out = self;
    return CENOTE_OK;
}

void cenote_credential_source_close(cenote_credential_source *source) {
    if (!source) return;
    cn_credential_cache_close(source->cache);
    cenote_context_close(source->context);
    free(source);
}

cenote_status cn_credential_source_merge(const cenote_credential_source *source, const cenote_option *base,
                                         const cenote_credentials *credentials, cenote_credentials *out,
                                         cenote_error *err) {
    static const cenote_option none[] = {{0}};
    const cenote_option *issued = credentials->options.items ? credentials->options.items : none;
    out->expires_ms = credentials->expires_ms;
    if (!source->merger.merge) return cn_credentials_merge(base, issued, out, err);
    cenote_error failure = {.message = "the merge of credentials failed"};
    failure.code = source->merger.merge(source->merger.state, base ? base : none, issued, out, &failure);
    return failure.code == CENOTE_OK ? CENOTE_OK : cn_error_forward(&failure, err);
}
