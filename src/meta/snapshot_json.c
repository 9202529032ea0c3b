/* snapshot_json.c: snapshots to and from JSON. One table of keys serves both directions. */
#include "meta/json.h"
#include "meta/snapshot.h"

static const char *const kind_names[] = {"APPEND", "COMPACT", "OVERWRITE", "ANALYZE"};

const char *cn_commit_kind_name(cn_commit_kind kind) { return kind_names[kind]; }

typedef struct {
    const char *name;
    enum { KEY_ID, KEY_NUMBER, KEY_TEXT, KEY_KIND, KEY_PROPERTIES } type;
    bool required;
    size_t offset;
} snapshot_key;

#define AT(member) offsetof(cn_snapshot, member)
/* In the order that Java writes them. */
static const snapshot_key keys[] = {
    {"uuid", KEY_TEXT, false, AT(uuid)},
    {"id", KEY_ID, true, AT(id)},
    {"schemaId", KEY_ID, true, AT(schema_id)},
    {"baseManifestList", KEY_TEXT, true, AT(base_list.name)},
    {"baseManifestListSize", KEY_NUMBER, false, AT(base_list.size_bytes)},
    {"deltaManifestList", KEY_TEXT, true, AT(delta_list.name)},
    {"deltaManifestListSize", KEY_NUMBER, false, AT(delta_list.size_bytes)},
    {"changelogManifestList", KEY_TEXT, false, AT(changelog_list.name)},
    {"changelogManifestListSize", KEY_NUMBER, false, AT(changelog_list.size_bytes)},
    {"indexManifest", KEY_TEXT, false, AT(index_manifest)},
    {"commitUser", KEY_TEXT, true, AT(commit_user)},
    {"writerVersion", KEY_TEXT, false, AT(writer_version)},
    {"commitIdentifier", KEY_NUMBER, true, AT(commit_identifier)},
    {"commitKind", KEY_KIND, true, AT(commit_kind)},
    {"timeMillis", KEY_NUMBER, true, AT(time_ms)},
    {"totalRecordCount", KEY_NUMBER, false, AT(total_record_count)},
    {"deltaRecordCount", KEY_NUMBER, false, AT(delta_record_count)},
    {"changelogRecordCount", KEY_NUMBER, false, AT(changelog_record_count)},
    {"watermark", KEY_NUMBER, false, AT(watermark)},
    {"statistics", KEY_TEXT, false, AT(statistics)},
    {"properties", KEY_PROPERTIES, false, AT(properties)},
    {"nextRowId", KEY_NUMBER, false, AT(next_row_id)},
    {"operation", KEY_TEXT, false, AT(operation)},
};

static cenote_status parse_kind(const json_t *root, const char *key, cn_arena *arena, cn_commit_kind *out,
                                cenote_error *err) {
    const char *name;
    CN_TRY(cn_meta_json_text(root, key, true, arena, &name, err));
    for (size_t i = 0; i < CN_COUNT(kind_names); i++) {
        *out = (cn_commit_kind)i;
        if (strcmp(name, kind_names[i]) == 0) return CENOTE_OK;
    }
    return cn_fail(err, CENOTE_UNSUPPORTED, "%s '%s' is not supported", key, name);
}

static cenote_status parse_key(const json_t *root, const snapshot_key *key, cn_arena *arena, void *member,
                               cenote_error *err) {
    switch (key->type) {
    case KEY_ID: return cn_meta_json_id(root, key->name, member, err);
    case KEY_TEXT: return cn_meta_json_text(root, key->name, key->required, arena, member, err);
    case KEY_KIND: return parse_kind(root, key->name, arena, member, err);
    case KEY_PROPERTIES: return cn_meta_json_options(root, key->name, arena, member, err);
    default: *(int64_t *)member = CN_ABSENT; return cn_meta_json_int(root, key->name, key->required, member, err);
    }
}

cenote_status cn_snapshot_parse(cn_bytes json, cn_arena *arena, cn_snapshot *out, cenote_error *err) {
    json_auto_t *root = NULL;
    cn_snapshot snapshot = {.json.size = json.size};
    int32_t version;
    CN_TRY(cn_meta_json_parse(json, &root, err));
    CN_TRY(cn_meta_json_version(root, "snapshot", CN_SNAPSHOT_VERSION, &version, err));
    for (size_t i = 0; i < CN_COUNT(keys); i++)
        CN_TRY(parse_key(root, &keys[i], arena, (char *)&snapshot + keys[i].offset, err));
    CN_SET(snapshot.json.data, cn_arena_copy(arena, json.data, json.size), err);
    *out = snapshot;
    return CENOTE_OK;
}

/* JSON's null for what is to be left out. */
static json_t *key_to_json(const snapshot_key *key, const void *member) {
    const char *const *text = member;
    const int64_t *number = member;
    const cn_options *properties = member;
    switch (key->type) {
    case KEY_TEXT: return *text ? json_string(*text) : json_null();
    case KEY_KIND: return json_string(cn_commit_kind_name(*(const cn_commit_kind *)member));
    case KEY_PROPERTIES: return properties->count ? cn_meta_json_of_options(properties) : json_null();
    default: return *number != CN_ABSENT || key->required ? json_integer(*number) : json_null();
    }
}

cenote_status cn_snapshot_format(cn_snapshot *snapshot, cn_arena *arena, cenote_error *err) {
    json_auto_t *root = json_pack("{s:i}", "version", CN_SNAPSHOT_VERSION);
    bool whole = true;
    for (size_t i = 0; i < CN_COUNT(keys); i++) {
        json_t *value = key_to_json(&keys[i], (const char *)snapshot + keys[i].offset);
        if (!json_is_null(value)) whole &= json_object_set_new(root, keys[i].name, value) == 0;
    }
    CN_AUTO(cn_buffer) json = {0};
    CN_TRY(cn_meta_json_format(whole ? root : NULL, &json, err));
    CN_SET(snapshot->json.data, cn_arena_copy(arena, json.data, json.size), err);
    snapshot->json.size = json.size;
    return CENOTE_OK;
}

bool cn_snapshot_same(const cn_snapshot *a, const cn_snapshot *b) {
    if (!a || !b) return a == b;
    /* List names are unique to a commit, and unlike `uuid` no catalog that rewrites the JSON drops them. */
    return a->id == b->id && strcmp(a->base_list.name, b->base_list.name) == 0 &&
           strcmp(a->delta_list.name, b->delta_list.name) == 0 &&
           (!a->uuid || !b->uuid || strcmp(a->uuid, b->uuid) == 0);
}
