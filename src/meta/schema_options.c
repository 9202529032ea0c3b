/* schema_options.c: the rules for changing stored options. */
#include "meta/schema_options.h"

#include <fnmatch.h>
#include <strings.h>

#define FIELDS_PREFIX "fields."

typedef enum {
    NEVER,          /* not even in an empty table */
    UNTIL_WRITTEN,  /* only while there is no snapshot */
    ONLY_TO_TRUE,   /* rows that it kept out of merges would come back */
    FIXED_BUCKETS,  /* only from one number of buckets to another */
    WHEN_PERMITTED, /* only with deletion-vectors.modifiable */
} option_limit;

static const struct {
    const char *key;
    option_limit limit;
    const char *unset_value; /* what it means when it is not set, if that can be spelled */
} limits[] = {
    {"type", NEVER, "table"},
    {"path", NEVER, NULL},
    {"branch", NEVER, NULL},
    {"primary-key", UNTIL_WRITTEN, NULL},
    {"primary-key.nullable", UNTIL_WRITTEN, "false"},
    {"partition", UNTIL_WRITTEN, NULL},
    {"partition.default-name", UNTIL_WRITTEN, NULL},
    {"partition.legacy-name", UNTIL_WRITTEN, "true"},
    {"bucket", FIXED_BUCKETS, "-1"},
    {"bucket-key", UNTIL_WRITTEN, NULL},
    {"bucket-function.type", UNTIL_WRITTEN, "default"},
    {"dynamic-bucket.initial-buckets", UNTIL_WRITTEN, NULL},
    {"data-file.path-directory", UNTIL_WRITTEN, NULL},
    {"index-file-in-data-file-dir", UNTIL_WRITTEN, "false"},
    {"merge-engine", UNTIL_WRITTEN, "deduplicate"},
    {"rowkind.field", UNTIL_WRITTEN, NULL},
    {"sequence.snapshot-ordering", UNTIL_WRITTEN, "false"},
    {"aggregation.remove-record-on-delete", UNTIL_WRITTEN, "false"},
    {"partial-update.remove-record-on-delete", UNTIL_WRITTEN, "false"},
    {"partial-update.remove-record-on-sequence-group", UNTIL_WRITTEN, NULL},
    {"ignore-delete", ONLY_TO_TRUE, "false"},
    {"ignore-update-before", ONLY_TO_TRUE, "false"},
    {"force-lookup", UNTIL_WRITTEN, "false"},
    {"deletion-vectors.enabled", WHEN_PERMITTED, "false"},
    {"pk-clustering-override", UNTIL_WRITTEN, "false"},
    {"row-tracking.enabled", UNTIL_WRITTEN, "false"},
    {"data-evolution.enabled", UNTIL_WRITTEN, "false"},
    {"blob-field", UNTIL_WRITTEN, NULL},
    {"blob-descriptor-field", UNTIL_WRITTEN, NULL},
    {"blob-view-field", UNTIL_WRITTEN, NULL},
};

/* Shell patterns of the options whose value is a list of columns. */
static const char *const column_lists[] = {
    "bucket-key",
    "sequence.field",
    "rowkind.field",
    "clustering.columns",
    "file-index.*.columns",
    "fields.*.sequence-group",
    "record-level.time-field",
    "partial-update.remove-record-on-sequence-group",
};

static bool is_dynamic(const char *buckets) {
    int64_t count;
    return cn_parse_int(buckets, &count) && count == -1;
}

/* Why the option of a table that has snapshots cannot go from one value to another; or NULL. */
static const char *objection(const cn_options *options, option_limit limit, const char *from, const char *to) {
    switch (limit) {
    case ONLY_TO_TRUE: return strcasecmp(to, "true") == 0 ? NULL : "from true to false once the table has been written";
    case FIXED_BUCKETS:
        return is_dynamic(from) || is_dynamic(to) ? "to or from -1 once the table has been written" : NULL;
    case WHEN_PERMITTED:
        if (strcasecmp(cn_options_text(options, "deletion-vectors.modifiable", ""), "true") == 0) return NULL;
        return "unless deletion-vectors.modifiable is true; compact fully first";
    default: return "once the table has been written";
    }
}

cenote_status cn_schema_options_change(cn_options *options, const char *key, const char *value, bool has_snapshots,
                                       cn_arena *arena, cenote_error *err) {
    if (key[strspn(key, " ")] == '\0') return cn_fail(err, CENOTE_INVALID, "an option's name cannot be blank");
    for (size_t i = 0; i < CN_COUNT(limits); i++) {
        if (strcmp(limits[i].key, key) != 0) continue;
        const char *unset = limits[i].unset_value;
        const char *from = cn_options_text(options, key, unset ? unset : ""), *to = value ? value : unset ? unset : "";
        if ((unset ? strcasecmp : strcmp)(from, to) == 0) break;
        const char *reason = limits[i].limit == NEVER ? "in any table"
                             : has_snapshots          ? objection(options, limits[i].limit, from, to)
                                                      : NULL;
        if (reason) return cn_fail(err, CENOTE_INVALID, "the option '%s' cannot be changed %s", key, reason);
    }
    return cn_options_set(options, arena, key, value, err);
}

/* Appends the list of columns that is `size` bytes long, with one of them renamed. */
static void append_renamed(const char *list, size_t size, const char *name, const char *new_name, cn_buffer *out) {
    for (const char *end = list + size; list < end;) {
        size_t item = CN_MIN(strcspn(list, ","), (size_t)(end - list)), start = strspn(list, " "), stop = item;
        while (stop > start && list[stop - 1] == ' ') stop--;
        if (stop == start + strlen(name) && strncmp(list + start, name, stop - start) == 0)
            cn_buffer_append_text(out, new_name);
        else
            cn_buffer_append(out, list, item);
        list += item;
        if (list < end) cn_buffer_append_byte(out, (uint8_t)*list++);
    }
}

static void rename_in_key(const char *key, const char *name, const char *new_name, cn_buffer *out) {
    if (cn_starts_with(key, FIELDS_PREFIX) && strchr(key + strlen(FIELDS_PREFIX), '.')) {
        cn_buffer_append_text(out, FIELDS_PREFIX);
        key += strlen(FIELDS_PREFIX);
        append_renamed(key, strcspn(key, "."), name, new_name, out);
        key += strcspn(key, ".");
    }
    cn_buffer_append_text(out, key);
}

static bool lists_columns(const char *key) {
    for (size_t i = 0; i < CN_COUNT(column_lists); i++)
        if (fnmatch(column_lists[i], key, 0) == 0) return true;
    return false;
}

/* A sequence group stays, to be refused: without it, other columns would merge differently. */
static bool belongs_to(const char *key, const char *name) {
    if (!cn_starts_with(key, FIELDS_PREFIX) || lists_columns(key)) return false;
    key += strlen(FIELDS_PREFIX);
    return cn_starts_with(key, name) && key[strlen(name)] == '.';
}

static cenote_status add_renamed(const cenote_option *option, const char *name, const char *new_name, cn_arena *arena,
                                 cn_options *out, cenote_error *err) {
    CN_AUTO(cn_buffer) key = {0};
    CN_AUTO(cn_buffer) value = {0};
    rename_in_key(option->key, name, new_name, &key);
    if (lists_columns(option->key))
        append_renamed(option->value, strlen(option->value), name, new_name, &value);
    else
        cn_buffer_append_text(&value, option->value);
    CN_TRY(cn_options_set(out, arena, cn_buffer_text(&key), cn_buffer_text(&value), err));
    CN_TRY(cn_buffer_check(&key, err));
    return cn_buffer_check(&value, err);
}

cenote_status cn_schema_options_follow(cn_options *options, const char *name, const char *new_name, cn_arena *arena,
                                       cenote_error *err) {
    cn_options next = {0};
    for (size_t i = 0; i < options->count; i++) {
        const cenote_option *option = &options->items[i];
        if (new_name)
            CN_TRY(add_renamed(option, name, new_name, arena, &next, err));
        else if (!belongs_to(option->key, name))
            CN_TRY(cn_options_set(&next, arena, option->key, option->value, err));
    }
    *options = next;
    return CENOTE_OK;
}
