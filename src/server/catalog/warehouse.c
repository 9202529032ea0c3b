/* warehouse.c: where tables lie, and the birth and death of their directories. */
#include "server/catalog/warehouse.h"

#include "catalog/catalog.h"
#include "catalog/table_directory.h"
#include "store/confined.h"

/* In a policy these match other paths, and in a URI some clients take them for syntax. */
#define UNSAFE_IN_PATHS "*?$\"'\\{}[]%#:<>|^`"
#define LONGEST_DIRECTORY_NAME 200

static const char *store_path(const cn_catalog_server *server, const char *path, cn_arena *arena) {
    return cn_arena_printf(arena, "%s/%s", server->warehouse, path);
}

const char *cn_warehouse_public_path(const cn_catalog_server *server, const char *path, cn_arena *arena) {
    return server->gateway ? cn_arena_printf(arena, "s3://" CN_SERVED_BUCKET "/%s", path)
                           : store_path(server, path, arena);
}

static cenote_status check_allowed(const cn_catalog_server *server, const char *path, cenote_error *err) {
    for (size_t i = 0; i < server->allowed_roots.count; i++)
        if (cn_path_is_within(path, server->allowed_roots.items[i])) return CENOTE_OK;
    return cn_fail(err, CENOTE_DENIED, "%s is not under a root that the server allows", path);
}

/* An external table's directory is that table's alone, though it lies under an allowed root. */
static cenote_status check_unclaimed(cn_catalog_server *server, const char *path, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_object_rows others;
    CN_TRY(check_allowed(server, path, err));
    CN_TRY(cn_external_tables_list(&server->state, &scratch, &others, err));
    for (size_t i = 0; i < others.count; i++)
        if (cn_path_is_within(path, others.items[i].path) || cn_path_is_within(others.items[i].path, path))
            return cn_fail(err, CENOTE_DENIED, "%s overlaps the directory of another table", path);
    return CENOTE_OK;
}

cenote_status cn_served_table_open(cn_catalog_server *server, const cn_object_row *row, const char *branch,
                                   cn_arena *arena, cn_served_table *out, cenote_error *err) {
    const char *root;
    CN_SET(root, row->is_external ? row->path : store_path(server, row->path, arena), err);
    if (row->is_external) CN_TRY(check_allowed(server, root, err));
    CN_AUTO(cn_store_ref) store = NULL;
    CN_TRY(cn_store_confine(server->store, root, &store, err));
    CN_TRY(cn_site_init(server->context, store, root, branch, arena, &out->site, err));
    out->site.store = CN_MOVE(store);
    out->lock = cn_state_object_lock(&server->state, row->id);
    return CENOTE_OK;
}

cenote_status cn_served_schema(const cn_served_table *table, const cn_object_row *row, cn_arena *arena, cn_schema *out,
                               cenote_error *err) {
    if (row->body) return cn_schema_parse(cn_bytes_of(row->body), arena, out, err);
    cenote_status status = cn_schema_latest(&table->site, arena, out, err);
    if (status != CENOTE_NOT_FOUND) return status;
    const char *name = cn_arena_printf(arena, "%s.%s", row->database, row->name);
    return cn_catalog_fail(err, status, "table", name ? name : row->name);
}

cenote_status cn_warehouse_create_database(cn_catalog_server *server, cn_database_row *row, cn_arena *arena,
                                           cenote_error *err) {
    const char *path, *directory;
    CN_TRY(cn_catalog_check_new_database(row->name, err));
    if (strpbrk(row->name, UNSAFE_IN_PATHS) || strlen(row->name) > LONGEST_DIRECTORY_NAME)
        return cn_fail(err, CENOTE_INVALID, "a database's name may have %d bytes, and none of %s",
                       LONGEST_DIRECTORY_NAME, UNSAFE_IN_PATHS);
    CN_SET(path, cn_arena_printf(arena, "%s.db", row->name), err);
    CN_SET(directory, store_path(server, path, arena), err);
    CN_TRY(cn_store_make_directory(server->store, directory, err));
    cenote_status status = cn_database_insert(&server->state, row, arena, err);
    if (status == CENOTE_EXISTS) return cn_catalog_fail(err, status, "database", row->name);
    return status == CENOTE_OK ? cn_path_retire(&server->state, path, 0, err) : status;
}

static cenote_status is_free(cn_catalog_server *server, const char *path, cn_arena *arena, bool *out,
                             cenote_error *err) {
    cn_object_row claimant;
    const char *directory;
    bool is_retired, exists;
    CN_SET(directory, store_path(server, path, arena), err);
    CN_TRY(cn_object_find(&server->state, (cn_object_row){.path = path}, arena, &claimant, err));
    CN_TRY(cn_path_is_retired(&server->state, path, &is_retired, err));
    CN_TRY(cn_store_directory_exists(server->store, directory, &exists, err));
    *out = !claimant.id && !is_retired && !exists;
    return CENOTE_OK;
}

cenote_status cn_warehouse_place(cn_catalog_server *server, cn_object_row *row, cn_arena *arena, cenote_error *err) {
    if (strlen(row->name) > LONGEST_DIRECTORY_NAME)
        return cn_fail(err, CENOTE_INVALID, "a table's name may have %d bytes", LONGEST_DIRECTORY_NAME);
    char *name;
    CN_SET(name, cn_arena_text(arena, row->name), err);
    for (char *unsafe = name; (unsafe = strpbrk(unsafe, UNSAFE_IN_PATHS));) *unsafe = '_';
    bool is_usable = strcmp(name, row->name) == 0 && strcmp(name, CN_GATEWAY_PRIVATE_NAME) != 0;
    CN_SET(row->path, cn_arena_printf(arena, "%s.db/%s", row->database, name), err);
    if (is_usable) CN_TRY(is_free(server, row->path, arena, &is_usable, err));
    while (!is_usable) {
        cn_uuid uuid = cn_uuid_new(server->context);
        CN_SET(row->path, cn_arena_printf(arena, "%s.db/%s-%.8s", row->database, name, uuid.text), err);
        CN_TRY(is_free(server, row->path, arena, &is_usable, err));
    }
    return CENOTE_OK;
}

cenote_status cn_warehouse_place_outside(cn_catalog_server *server, const char *location, cn_object_row *row,
                                         cn_arena *arena, cenote_error *err) {
    if (location[0] != '/' && !strstr(location, ":/"))
        return cn_fail(err, CENOTE_INVALID, "the path of an external table must be absolute");
    CN_TRY(cn_store_resolve(location, arena, &row->path, err));
    row->is_external = true;
    return check_unclaimed(server, row->path, err);
}

cenote_status cn_warehouse_drop_object(cn_catalog_server *server, const cn_object_row *row, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_served_table) table = {0};
    cn_state_lock lock = cn_state_object_lock(&server->state, row->id);
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(cn_state_hold_take(&lock, &hold, err));
    if (row->path && !row->is_external) {
        /* Keys from an outside STS cannot be called back, and must not open the next table of this name. */
        if (!server->gateway && !server->options.no_credentials)
            CN_TRY(cn_path_retire(&server->state, row->path,
                                  cn_now_ms(server->context) + server->options.credential_lifetime_ms, err));
        CN_TRY(cn_served_table_open(server, row, NULL, &scratch, &table, err));
        CN_TRY(row->body ? cn_store_delete_tree(table.site.store, table.site.root, err)
                         : cn_table_directory_delete(&table.site, err));
    }
    return cn_object_delete(&server->state, row, err);
}

cenote_status cn_warehouse_drop_database(cn_catalog_server *server, const cn_database_row *row, cenote_error *err) {
    static const char *const kinds[] = {CN_KIND_TABLE, CN_KIND_VIEW, CN_KIND_FUNCTION};
    CN_AUTO(cn_arena) scratch = {0};
    for (size_t k = 0; k < CN_COUNT(kinds); k++) {
        cn_object_rows objects;
        CN_TRY(cn_objects_list(&server->state, row->name, kinds[k], &scratch, &objects, err));
        for (size_t i = 0; i < objects.count; i++) {
            cenote_status status = cn_warehouse_drop_object(server, &objects.items[i], err);
            if (status != CENOTE_NOT_FOUND) CN_TRY(status);
        }
    }
    const char *path, *directory;
    bool stays;
    CN_SET(path, cn_arena_printf(&scratch, "%s.db", row->name), err);
    CN_SET(directory, store_path(server, path, &scratch), err);
    cn_store_prune_directory(server->store, directory);
    /* It may hold a table that was renamed into another database. */
    CN_TRY(cn_store_directory_exists(server->store, directory, &stays, err));
    if (stays) CN_TRY(cn_path_retire(&server->state, path, INT64_MAX, err));
    return cn_database_delete(&server->state, row, err);
}
