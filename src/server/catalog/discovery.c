/* discovery.c: gives rows to the databases and tables that others have put in the warehouse. */
#include "catalog/identifier.h"
#include "catalog/table_directory.h"
#include "server/catalog/warehouse.h"

#include "base/map.h"

/* Each transaction waits for the disk, and its lock holds up every change of a name. */
#define TABLES_PER_TRANSACTION 100

static bool is_name(const char *name) {
    return cn_identifier_check_part("", name, NULL) == CENOTE_OK && strcmp(name, CN_GATEWAY_PRIVATE_NAME) != 0;
}

static cenote_status is_unclaimed_database(cn_catalog_server *server, const char *name, cn_arena *arena, bool *out,
                                           cenote_error *err) {
    const char *path;
    bool is_retired = false;
    CN_SET(path, cn_arena_printf(arena, "%s/%s.db", server->warehouse, name), err);
    *out = false;
    if (is_name(name)) CN_TRY(cn_store_directory_exists(server->store, path, out, err));
    if (*out) CN_TRY(cn_path_is_retired(&server->state, path + strlen(server->warehouse) + 1, &is_retired, err));
    *out &= !is_retired;
    return CENOTE_OK;
}

cenote_status cn_warehouse_database(cn_catalog_server *server, const char *name, cn_arena *arena, cn_database_row *out,
                                    cenote_error *err) {
    cn_state_lock lock = cn_state_names_lock(&server->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    /* The second look is under the lock. */
    for (bool unclaimed; true;) {
        CN_TRY(cn_database_find(&server->state, name, arena, out, err));
        if (out->id) return CENOTE_OK;
        CN_TRY(is_unclaimed_database(server, name, arena, &unclaimed, err));
        if (!unclaimed) return CENOTE_OK;
        if (hold) break;
        CN_TRY(cn_state_hold_take(&lock, &hold, err));
    }
    *out = (cn_database_row){.name = name, .options = "{}", .audit = cn_audit_now(&server->state, NULL)};
    return cn_database_insert(&server->state, out, arena, err);
}

cenote_status cn_warehouse_databases(cn_catalog_server *server, cn_arena *arena, cn_database_rows *out,
                                     cenote_error *err) {
    CN_AUTO(cn_map) known = {0};
    cn_listing listing;
    CN_TRY(cn_databases_list(&server->state, arena, out, err));
    for (size_t i = 0; i < out->count; i++)
        CN_TRY(cn_map_add(&known, cn_bytes_of(out->items[i].name), NULL, NULL, err));
    CN_TRY(cn_store_list(server->store, server->warehouse, false, arena, &listing, err));
    bool grew = false;
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++) {
        if (!entry->is_directory || !cn_ends_with(entry->name, ".db")) continue;
        const char *name;
        cn_database_row row = {0};
        CN_SET(name, cn_arena_copy(arena, entry->name, strlen(entry->name) - strlen(".db")), err);
        if (cn_map_find(&known, cn_bytes_of(name)) < 0) CN_TRY(cn_warehouse_database(server, name, arena, &row, err));
        grew |= row.id != NULL;
    }
    return grew ? cn_databases_list(&server->state, arena, out, err) : CENOTE_OK;
}

static cenote_status is_unclaimed_table(cn_catalog_server *server, const cn_object_row *candidate, bool *out,
                                        cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_served_table) table = {0};
    cn_object_row claimant;
    cn_database_row database;
    *out = false;
    if (!is_name(candidate->name) || strchr(candidate->name, '$')) return CENOTE_OK;
    CN_TRY(cn_object_find(&server->state, (cn_object_row){.path = candidate->path}, &scratch, &claimant, err));
    CN_TRY(cn_database_find(&server->state, candidate->database, &scratch, &database, err));
    if (claimant.id || !database.id) return CENOTE_OK;
    /* The keys of a dropped table may still write there. */
    bool is_retired;
    CN_TRY(cn_path_is_retired(&server->state, candidate->path, &is_retired, err));
    if (is_retired) return CENOTE_OK;
    CN_TRY(cn_served_table_open(server, candidate, NULL, &scratch, &table, err));
    return cn_table_directory_exists(&table.site, out, err);
}

/* `out` gets the row that the key names, or else, if `is_new`, the row to insert for a table that storage holds. */
static cenote_status look_up(cn_catalog_server *server, cn_object_row key, cn_arena *arena, cn_object_row *out,
                             bool *is_new, cenote_error *err) {
    *is_new = false;
    CN_TRY(cn_object_find(&server->state, key, arena, out, err));
    if (out->id || strcmp(key.kind, CN_KIND_TABLE) != 0) return CENOTE_OK;
    CN_SET(key.path, cn_arena_printf(arena, "%s.db/%s", key.database, key.name), err);
    CN_TRY(is_unclaimed_table(server, &key, is_new, err));
    key.audit = cn_audit_now(&server->state, NULL);
    if (*is_new) *out = key;
    return CENOTE_OK;
}

cenote_status cn_warehouse_object(cn_catalog_server *server, cn_object_row key, cn_arena *arena, cn_object_row *out,
                                  cenote_error *err) {
    cn_state_lock lock = cn_state_names_lock(&server->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    bool is_new;
    CN_TRY(look_up(server, key, arena, out, &is_new, err));
    if (!is_new) return CENOTE_OK;
    CN_TRY(cn_state_hold_take(&lock, &hold, err));
    CN_TRY(look_up(server, key, arena, out, &is_new, err));
    return is_new ? cn_object_insert(&server->state, out, arena, err) : CENOTE_OK;
}

/* Gives rows to the new tables among `count` keys. Only a new table makes it take the lock, and look again. */
static cenote_status adopt(cn_catalog_server *server, const cn_object_row *keys, size_t count, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_state_lock lock = cn_state_names_lock(&server->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    cn_object_rows found = {0};
    CN_NEW(found.items, &scratch, count, err);
    for (size_t i = 0; i < count; i++) {
        bool is_new;
        CN_TRY(look_up(server, keys[i], &scratch, &found.items[found.count], &is_new, err));
        if (is_new && !hold) {
            CN_TRY(cn_state_hold_take(&lock, &hold, err));
            CN_TRY(look_up(server, keys[i], &scratch, &found.items[found.count], &is_new, err));
        }
        found.count += is_new;
    }
    return cn_objects_insert(&server->state, found, &scratch, err);
}

cenote_status cn_warehouse_objects(cn_catalog_server *server, const char *database, const char *kind, cn_arena *arena,
                                   cn_object_rows *out, cenote_error *err) {
    CN_TRY(cn_objects_list(&server->state, database, kind, arena, out, err));
    if (strcmp(kind, CN_KIND_TABLE) != 0) return CENOTE_OK;
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_map) known = {0};
    const char *directory;
    cn_listing listing;
    for (size_t i = 0; i < out->count; i++)
        CN_TRY(cn_map_add(&known, cn_bytes_of(out->items[i].name), NULL, NULL, err));
    CN_SET(directory, cn_arena_printf(&scratch, "%s/%s.db", server->warehouse, database), err);
    CN_TRY(cn_store_list(server->store, directory, false, &scratch, &listing, err));
    cn_object_rows unknown = {0};
    CN_NEW(unknown.items, &scratch, listing.count + 1, err);
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++)
        if (entry->is_directory && cn_map_find(&known, cn_bytes_of(entry->name)) < 0)
            unknown.items[unknown.count++] = (cn_object_row){.database = database, .kind = kind, .name = entry->name};
    for (size_t i = 0; i < unknown.count; i += TABLES_PER_TRANSACTION)
        CN_TRY(adopt(server, unknown.items + i, CN_MIN(unknown.count - i, (size_t)TABLES_PER_TRANSACTION), err));
    return unknown.count ? cn_objects_list(&server->state, database, kind, arena, out, err) : CENOTE_OK;
}
