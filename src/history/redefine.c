/* redefine.c: replaces a table's definition, or takes its later schemas back.
 * I1. The emptying snapshot names no manifest, since old entries have the old partition and key types.
 * I2. It comes before the schema, so no crash leaves old rows under new columns; and those have fresh field ids. */
#include "history/redefine.h"

#include "history/editor.h"
#include "meta/manifest.h"
#include "meta/tag.h"

static cenote_status publish_emptiness(cn_editor *editor, const cn_schema *schema, const cn_snapshot *parent,
                                       cenote_error *err) {
    const cn_site *site = editor->site;
    cn_arena *arena = &editor->arena;
    cn_table_config config;
    cn_namer namer;
    cn_namer_init(&namer, site->context);
    CN_TRY(cn_table_config_parse(schema, NULL, arena, &config, err));
    cn_snapshot snapshot = {.id = parent->id + 1,
                            .schema_id = schema->id,
                            .changelog_list.size_bytes = CN_ABSENT,
                            .commit_user = namer.uuid.text,
                            .commit_identifier = CN_BATCH_IDENTIFIER,
                            .commit_kind = CN_COMMIT_OVERWRITE,
                            .time_ms = CN_MAX(cn_now_ms(site->context), parent->time_ms),
                            .delta_record_count = -CN_MAX(parent->total_record_count, 0),
                            .changelog_record_count = CN_ABSENT,
                            .watermark = parent->watermark,
                            .next_row_id = parent->next_row_id,
                            .uuid = namer.uuid.text,
                            .writer_version = CN_WRITER_PREFIX CENOTE_VERSION_STRING};
    CN_AUTO(cn_pending_files) lists = {0};
    cn_manifest_writer writer = {site, &config, &namer};
    CN_TRY(cn_manifest_list_encode(&writer, (cn_manifests){0}, arena, &lists, &snapshot.base_list, err));
    CN_TRY(cn_manifest_list_encode(&writer, (cn_manifests){0}, arena, &lists, &snapshot.delta_list, err));
    CN_TRY(cn_snapshot_format(&snapshot, arena, err));
    CN_TRY(cn_pending_files_store(site, &lists, err));
    CN_TRY(cn_editor_create(editor, cn_site_id_path(site, "snapshot", snapshot.id, arena), snapshot.json, err));
    return cn_editor_write_hint(editor, CN_HINT_LATEST, snapshot.id, err);
}

cenote_status cn_history_replace(const cn_site *site, cn_commit_lock *lock, const cn_schema *definition,
                                 cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    CN_TRY(cn_editor_open(site, lock, false, &editor, err));
    cn_schema latest, next = *definition;
    const cn_snapshot *parent;
    CN_TRY(cn_schema_latest(site, &editor.arena, &latest, err));
    CN_TRY(cn_snapshot_latest(site, &editor.arena, &parent, err));
    cn_field *fields;
    size_t count = next.type->field_count;
    next.id = latest.id + 1;
    next.highest_field_id = latest.highest_field_id;
    CN_SET(fields, cn_arena_copy(&editor.arena, next.type->fields, count * sizeof *fields), err);
    for (size_t i = 0; i < count; i++) CN_TRY(cn_field_number(&fields[i], &next.highest_field_id, &editor.arena, err));
    CN_SET(next.type, cn_type_row(&editor.arena, fields, count, false), err);
    if (parent) CN_TRY(publish_emptiness(&editor, &latest, parent, err));
    CN_TRY(cn_editor_confirm(&editor, err));
    return cn_schema_create(site, &next, err);
}

static cenote_status check_unused(const cn_snapshot *snapshot, int64_t kept_id, cenote_error *err) {
    if (snapshot->schema_id <= kept_id) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "snapshot %" PRId64 " was committed under the later schema %" PRId64,
                   snapshot->id, snapshot->schema_id);
}

static cenote_status check_numbered(const cn_site *site, const char *kind, int64_t kept_id, cn_arena *arena,
                                    cenote_error *err) {
    cn_ids ids;
    CN_TRY(cn_site_list_ids(site, kind, arena, &ids, err));
    for (size_t i = ids.count; i-- > 0;) {
        CN_AUTO(cn_arena) scratch = {0};
        CN_AUTO(cn_buffer) json = {0};
        const char *path;
        cn_snapshot snapshot;
        CN_SET(path, cn_site_id_path(site, kind, ids.items[i], &scratch), err);
        cenote_status status = cn_store_read_all(site->store, path, &json, err);
        if (status == CENOTE_NOT_FOUND) continue;
        CN_TRY(status);
        CN_TRY(cn_snapshot_parse(cn_buffer_bytes(&json), &scratch, &snapshot, err));
        CN_TRY(check_unused(&snapshot, kept_id, err));
    }
    return CENOTE_OK;
}

cenote_status cn_history_rollback_schema(const cn_site *site, cn_commit_lock *lock, int64_t id, cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    CN_TRY(cn_editor_open(site, lock, false, &editor, err));
    cn_ids schemas;
    cn_tags tags;
    CN_TRY(cn_site_list_ids(site, "schema", &editor.arena, &schemas, err));
    size_t kept = 0;
    while (kept < schemas.count && schemas.items[kept] != id) kept++;
    if (kept == schemas.count) return cn_fail(err, CENOTE_INVALID, "there is no schema %" PRId64, id);
    CN_TRY(check_numbered(site, "snapshot", id, &editor.arena, err));
    CN_TRY(check_numbered(site, "changelog", id, &editor.arena, err));
    CN_TRY(cn_tags_load(site, &editor.arena, &tags, err));
    for (size_t i = 0; i < tags.count; i++) CN_TRY(check_unused(&tags.items[i].snapshot, id, err));
    for (size_t i = schemas.count - 1; i > kept; i--)
        CN_TRY(cn_editor_delete(&editor, cn_site_id_path(site, "schema", schemas.items[i], &editor.arena), err));
    return CENOTE_OK;
}
