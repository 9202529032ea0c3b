/* option_names.c: the names of options. Each list has those that Cenote reads, and those of Paimon's others that are
 * so like one that they would pass for a slip. */
#include "meta/option_names.h"

#include "base/nearest.h"

#include <strings.h>

#define MOST_SLIPS 2
#define NAMES(array) ((cn_names){(array), CN_COUNT(array)})

// clang-format off
static const char *table_options[] = {
    "add-column-before-partition", "aggregation.remove-record-on-delete", "alter-column-null-to-not-null.disabled",
    "avro.codec", "blob-descriptor-field", "blob-field", "blob-view-field", "branch", "bucket", "bucket-function.type",
    "bucket-key", "chain-table.enabled", "changelog-file.prefix", "changelog-producer",
    "changelog-producer.row-deduplicate", "changelog-producer.row-deduplicate-ignore-fields",
    "changelog.num-retained.max", "changelog.num-retained.min", "changelog.time-retained", "clustering.columns",
    "commit.max-retries", "commit.max-retry-wait", "commit.min-retry-wait", "commit.timeout", "commit.user-prefix",
    "compaction.delete-ratio-threshold", "compaction.force-rewrite-all-files", "compaction.force-up-level-0",
    "compaction.incremental-size-threshold", "compaction.max-size-amplification-percent", "compaction.min.file-num",
    "compaction.optimization-interval", "compaction.size-ratio", "compaction.small-file-ratio",
    "compaction.total-size-threshold", "consumer.changelog-only", "consumer.expiration-time",
    "continuous.discovery-interval", "cross-partition-upsert.index-ttl", "csv.escape-character", "csv.field-delimiter",
    "csv.include-header", "csv.mode", "csv.null-literal", "csv.quote-character", "data-evolution.enabled",
    "data-file.external-paths", "data-file.external-paths.strategy", "data-file.path-directory", "data-file.prefix",
    "data-file.thin-mode", "delete.force-produce-changelog", "deletion-vector.index-file.target-size",
    "deletion-vectors.bitmap64", "deletion-vectors.enabled", "deletion-vectors.merge-on-read",
    "deletion-vectors.modifiable", "disable-explicit-type-casting", "dynamic-bucket.initial-buckets",
    "dynamic-bucket.max-buckets", "dynamic-bucket.target-row-num", "dynamic-partition-overwrite",
    "end-input.check-partition-expire", "fields.default-aggregate-function", "file-index.bitmap.columns",
    "file-index.bloom-filter.columns", "file-index.bsi.columns", "file-index.in-manifest-threshold",
    "file-index.range-bitmap.columns", "file-index.read.enabled", "file.block-size", "file.compression",
    "file.compression.per.level", "file.compression.zstd-level", "file.format", "file.format.per.level", "force-lookup",
    "format-table.file.compression", "format-table.implementation", "format-table.partition-path-only-value",
    "full-compaction.delta-commits", "global-index.external-path", "ignore-delete", "ignore-update-before",
    "incremental-between", "incremental-between-scan-mode", "incremental-between-tag-to-snapshot",
    "incremental-between-timestamp", "index-file-in-data-file-dir", "json.ignore-parse-errors", "lookup-compact",
    "lookup-wait", "manifest.compression", "manifest.full-compaction-threshold-size", "manifest.merge-min-count",
    "manifest.target-file-size", "merge-engine", "metadata.iceberg.storage", "metadata.stats-dense-store",
    "metadata.stats-keep-first-n-columns", "metadata.stats-mode", "metadata.stats-mode.per.level",
    "metastore.partitioned-table", "num-levels", "num-sorted-run.compaction-trigger", "num-sorted-run.stop-trigger",
    "orc.timestamp-ltz.legacy.type", "overwrite-upgrade", "parquet.block.row.count.limit", "parquet.block.size",
    "parquet.compression", "parquet.compression.codec.zstd.level", "parquet.dictionary.page.size",
    "parquet.enable.delta", "parquet.enable.dictionary", "parquet.page.row.count.limit", "parquet.page.size",
    "partial-update.remove-record-on-delete", "partial-update.remove-record-on-sequence-group", "partition",
    "partition.default-name", "partition.expiration-check-interval", "partition.expiration-max-num",
    "partition.expiration-strategy", "partition.expiration-time", "partition.legacy-name",
    "partition.timestamp-formatter", "partition.timestamp-pattern", "path", "pk-clustering-override",
    "postpone.merge-on-read", "primary-key", "primary-key.nullable", "query-auth.enabled", "record-level.expire-time",
    "record-level.time-field", "row-tracking.enabled", "rowkind.field", "scan.fallback-branch",
    "scan.fallback-delta-branch", "scan.fallback-snapshot-branch", "scan.mode", "scan.primary-branch",
    "scan.snapshot-id", "scan.tag-name", "scan.timestamp", "scan.timestamp-millis", "sequence.field",
    "sequence.field.sort-order", "sequence.snapshot-ordering", "snapshot.clean-empty-directories",
    "snapshot.expire.limit", "snapshot.ignore-empty-commit", "snapshot.num-retained.max", "snapshot.num-retained.min",
    "snapshot.time-retained", "source.split.open-file-cost", "source.split.target-size",
    "streaming-read-append-overwrite", "streaming-read-overwrite", "tag.automatic-creation", "tag.creation-period",
    "tag.default-time-retained", "tag.num-retained-max", "tag.time-expire-enabled", "target-file-row-num",
    "target-file-size", "type", "vector-field", "vector.file.format", "write-buffer-size", "write-only",
    "write.compaction-skip", "write.sequence-number-init-mode",
};

/* After "fields.COLUMN." */
static const char *field_options[] = {
    "aggregate-function", "count-limit", "default-value", "distinct", "ignore-retract", "list-agg-delimiter",
    "nested-key", "sequence-group", "stats-mode",
};

static const char *catalog_options[] = {
    "case-sensitive", "catalog-key", "config_required", "data-token.enabled", "dlf.access-key-id",
    "dlf.access-key-secret", "dlf.oss-endpoint", "dlf.region", "dlf.security-token", "dlf.signing-algorithm",
    "dlf.token-ecs-metadata-url", "dlf.token-ecs-role-name", "dlf.token-loader", "dlf.token-path", "jdbc.password",
    "jdbc.timezone", "jdbc.user", "lock-acquire-timeout", "lock-check-max-sleep", "lock-key-max-length", "lock.enabled",
    "lock.type", "metastore", "prefix", "rest.ca-file", "rest.connect-timeout", "rest.read-timeout",
    "sync-all-properties", "token", "token.provider", "uri", "warehouse",
};

/* After one of `store_prefixes`, and in any letter case. */
static const char *store_options[] = {
    "access-key", "access.key", "accessKeyId", "accessKeySecret", "anonymous", "assumed.role.arn",
    "assumed.role.external.id", "assumed.role.externalId", "assumed.role.session.name", "assumed.role.sts.endpoint",
    "atomic-create.probe", "atomic-create.required", "attempts.maximum", "ca-file", "cname.enabled",
    "connection.establish.timeout", "connection.timeout", "credentials", "encryption.algorithm", "encryption.key",
    "endpoint", "endpoint.region", "multipart.size", "multipart.upload.size", "path-style-access", "path.style.access",
    "profile", "region", "retry.count", "retry.interval", "retry.interval.millisecond", "secret-key", "secret.key",
    "security-token", "security.token", "securityToken", "server-side-data-encryption", "server-side-encryption",
    "server-side-encryption-algorithm", "server-side-encryption-key-id", "server-side-encryption.key", "session-token",
    "session.token", "sessionToken", "signature.version", "signatureversion", "sld.enabled", "sse-c.algorithm",
    "sse-c.key", "sse.key", "sse.type",
};
// clang-format on

static const char *const store_prefixes[] = {"s3.", "s3a.", "fs.s3.", "fs.s3a.", "fs.oss.", "store."};

/* `name` is the end of `key`. */
static void warn_if_near(const cenote_context *context, const char *key, const char *name, cn_names known,
                         int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < known.count; i++)
        if (compare(known.items[i], name) == 0) return;
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(name));
    nearest.too_far = CN_MIN(nearest.too_far, MOST_SLIPS + 1);
    for (size_t i = 0; i < known.count; i++) cn_nearest_offer(&nearest, known.items[i]);
    if (nearest.best)
        cn_log(context, CENOTE_LOG_WARNING, "the option '%s' is unknown, and has no effect; did you mean '%.*s%s'?",
               key, (int)(name - key), key, nearest.best);
}

void cn_warn_of_table_option(const cenote_context *context, const char *key) {
    const char *last_dot = strrchr(key, '.');
    if (cn_starts_with(key, "fields.") && last_dot != strchr(key, '.'))
        warn_if_near(context, key, last_dot + 1, NAMES(field_options), strcmp);
    else
        warn_if_near(context, key, key, NAMES(table_options), strcmp);
}

void cn_warn_of_table_options(const cenote_context *context, const cenote_option *options) {
    for (; options && options->key; options++) cn_warn_of_table_option(context, options->key);
}

static void warn_of_access_option(const cenote_context *context, const char *key) {
    for (size_t i = 0; i < CN_COUNT(store_prefixes); i++) {
        if (!cn_starts_with(key, store_prefixes[i])) continue;
        warn_if_near(context, key, key + strlen(store_prefixes[i]), NAMES(store_options), strcasecmp);
        return;
    }
    warn_if_near(context, key, key, NAMES(catalog_options), strcmp);
}

void cn_warn_of_access_options(const cenote_context *context, const cenote_option *options) {
    for (; options && options->key; options++) warn_of_access_option(context, options->key);
}
