/* filesystem.c: the filesystem catalog. It keeps no state, and agrees with Java's on what exists: a database is a
 * directory named *.db, and a table is a directory in it that has a schema file. */
#include "catalog/filesystem.h"

#include "catalog/table_directory.h"

#include <strings.h>

#define DATABASE_SUFFIX ".db"

char *cn_filesystem_database_path(const cenote_catalog *catalog, const char *database, cn_arena *arena) {
    return cn_arena_printf(arena, "%s/%s" DATABASE_SUFFIX, catalog->warehouse, database);
}

cenote_status cn_filesystem_site(const cenote_catalog *catalog, const cn_identifier *identifier, cn_arena *arena,
                                 cn_site *out, cenote_error *err) {
    const char *root = identifier->table;
    if (identifier->database) {
        CN_SET(root, cn_filesystem_database_path(catalog, identifier->database, arena), err);
        CN_SET(root, cn_arena_printf(arena, "%s/%s", root, identifier->table), err);
    }
    return cn_site_init(catalog->context, catalog->store, root, identifier->branch, arena, out, err);
}

static cenote_status table_exists(const cenote_catalog *catalog, const cn_identifier *identifier, bool *out,
                                  cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_site site;
    CN_TRY(cn_filesystem_site(catalog, identifier, &arena, &site, err));
    return cn_table_directory_exists(&site, out, err);
}

static cenote_status fail_for_table(cenote_error *err, cenote_status status, const cn_identifier *identifier) {
    return cn_catalog_fail(err, status, "table", cn_identifier_name(identifier).text);
}

static cenote_status check_table(const cenote_catalog *catalog, const cn_identifier *identifier, cenote_error *err) {
    bool exists;
    CN_TRY(table_exists(catalog, identifier, &exists, err));
    return exists ? CENOTE_OK : fail_for_table(err, CENOTE_NOT_FOUND, identifier);
}

static cenote_status check_database(cenote_catalog *catalog, const char *database, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_SET(path, cn_filesystem_database_path(catalog, database, &arena), err);
    bool exists;
    CN_TRY(cn_store_directory_exists(catalog->store, path, &exists, err));
    return exists ? CENOTE_OK : cn_catalog_fail(err, CENOTE_NOT_FOUND, "database", database);
}

static cenote_status list_databases(cenote_catalog *catalog, cn_arena *arena, cn_names *out, cenote_error *err) {
    cn_listing listing;
    CN_TRY(cn_store_list(catalog->store, catalog->warehouse, false, arena, &listing, err));
    cn_names names = {0};
    CN_NEW(names.items, arena, listing.count, err);
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++) {
        size_t size = strlen(entry->name);
        if (!entry->is_directory || size <= strlen(DATABASE_SUFFIX) || !cn_ends_with(entry->name, DATABASE_SUFFIX))
            continue;
        CN_SET(names.items[names.count], cn_arena_copy(arena, entry->name, size - strlen(DATABASE_SUFFIX)), err);
        names.count++;
    }
    cn_names_sort(names);
    *out = names;
    return CENOTE_OK;
}

static cenote_status list_database_directory(cenote_catalog *catalog, const char *database, cn_arena *arena,
                                             cn_listing *out, cenote_error *err) {
    const char *path;
    CN_SET(path, cn_filesystem_database_path(catalog, database, arena), err);
    return cn_store_list(catalog->store, path, false, arena, out, err);
}

static cenote_status list_tables(cenote_catalog *catalog, const char *database, cn_arena *arena, cn_names *out,
                                 cenote_error *err) {
    cn_listing listing;
    CN_TRY(list_database_directory(catalog, database, arena, &listing, err));
    if (listing.count == 0) CN_TRY(check_database(catalog, database, err));
    cn_names names = {0};
    CN_NEW(names.items, arena, listing.count, err);
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++) {
        bool exists = false;
        if (entry->is_directory)
            CN_TRY(table_exists(catalog, &(cn_identifier){.database = database, .table = entry->name}, &exists, err));
        if (exists) names.items[names.count++] = entry->name;
    }
    *out = names;
    return CENOTE_OK;
}

static cenote_status make_database_directory(cenote_catalog *catalog, const char *database, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_SET(path, cn_filesystem_database_path(catalog, database, &arena), err);
    return cn_store_make_directory(catalog->store, path, err);
}

static cenote_status create_database(cenote_catalog *catalog, const char *database, const cenote_option *properties,
                                     cenote_error *err) {
    if (properties && properties->key)
        return cn_fail(err, CENOTE_UNSUPPORTED, "the filesystem catalog cannot keep the database property '%s'",
                       properties->key);
    cenote_status status = check_database(catalog, database, err);
    if (status == CENOTE_OK) return cn_catalog_fail(err, CENOTE_EXISTS, "database", database);
    return status == CENOTE_NOT_FOUND ? make_database_directory(catalog, database, err) : status;
}

static cenote_status drop_database(cenote_catalog *catalog, const char *database, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *path, *child;
    CN_SET(path, cn_filesystem_database_path(catalog, database, &arena), err);
    cn_listing left;
    CN_TRY(cn_store_list(catalog->store, path, false, &arena, &left, err));
    for (size_t i = 0; i < left.count; i++) {
        CN_SET(child, cn_arena_printf(&arena, "%s/%s", path, left.items[i].name), err);
        if (left.items[i].is_directory) cn_store_prune_directory(catalog->store, child);
    }
    cn_store_prune_directory(catalog->store, path);
    CN_TRY(cn_store_list(catalog->store, path, false, &arena, &left, err));
    if (left.count == 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "database %s has no tables now, but stays: %s/%s is not a table, so it was kept", database, path,
                   left.items[0].name);
}

static cenote_status place_table(cenote_catalog *catalog, const cn_identifier *identifier, cn_arena *arena,
                                 cn_table_place *place, cenote_error *err) {
    cn_site site;
    CN_TRY(cn_filesystem_site(catalog, identifier, arena, &site, err));
    *place = (cn_table_place){.location = site.root, .store = cn_store_retain(catalog->store)};
    return CENOTE_OK;
}

static cenote_status load_table(cenote_catalog *catalog, const cn_identifier *identifier, cn_arena *arena,
                                cn_table_place *place, cn_schema *schema, cenote_error *err) {
    cn_site site;
    CN_TRY(cn_filesystem_site(catalog, identifier, arena, &site, err));
    cenote_status status = cn_schema_latest(&site, arena, schema, err);
    if (status == CENOTE_OK) return place_table(catalog, identifier, arena, place, err);
    if (status != CENOTE_NOT_FOUND) return status;
    if (!identifier->branch) return fail_for_table(err, status, identifier);
    CN_TRY(check_table(catalog, &(cn_identifier){.database = identifier->database, .table = identifier->table}, err));
    return cn_context(cn_catalog_fail(err, status, "branch", identifier->branch), err, "table %s",
                      cn_identifier_name(identifier).text);
}

static cenote_status open_ledger(cenote_catalog *catalog, const cn_identifier *identifier, const cn_site *site,
                                 cn_ledger **out, cenote_error *err) {
    (void)catalog, (void)identifier;
    return cn_store_ledger_open(site, NULL, out, err);
}

static cenote_status create_table(cenote_catalog *catalog, const cn_identifier *identifier, const cn_schema *schema,
                                  cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_site site;
    CN_TRY(cn_filesystem_site(catalog, identifier, &arena, &site, err));
    if (identifier->database) {
        CN_TRY(check_database(catalog, identifier->database, err));
        /* On an object store the database may so far be only a prefix, which would vanish with its last table. */
        CN_TRY(make_database_directory(catalog, identifier->database, err));
    }
    cenote_status status = cn_table_directory_create(&site, schema, err);
    return status == CENOTE_EXISTS ? fail_for_table(err, status, identifier) : status;
}

static cenote_status rename_table(cenote_catalog *catalog, const cn_identifier *from, const cn_identifier *to,
                                  uint64_t flags, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_site source, target;
    CN_TRY(cn_filesystem_site(catalog, from, &arena, &source, err));
    CN_TRY(cn_filesystem_site(catalog, to, &arena, &target, err));
    CN_TRY(check_table(catalog, from, err));
    CN_TRY(check_database(catalog, to->database, err));
    bool taken;
    CN_TRY(cn_table_directory_exists(&target, &taken, err));
    if (taken) return fail_for_table(err, CENOTE_EXISTS, to);
    CN_TRY(cn_store_directory_exists(catalog->store, target.root, &taken, err));
    if (taken) return cn_fail(err, CENOTE_EXISTS, "%s already exists, though it is not a table", target.root);
    if (flags & CENOTE_DRY_RUN) return CENOTE_OK;
    return cn_store_rename_directory(catalog->store, source.root, target.root, err);
}

static cenote_status drop_table(cenote_catalog *catalog, const cn_identifier *identifier, uint64_t flags,
                                cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_site site;
    CN_TRY(cn_filesystem_site(catalog, identifier, &arena, &site, err));
    bool found;
    CN_TRY(cn_table_directory_has_remains(&site, &found, err));
    if (!found) return fail_for_table(err, CENOTE_NOT_FOUND, identifier);
    return flags & CENOTE_DRY_RUN ? CENOTE_OK : cn_table_directory_delete(&site, err);
}

const cn_catalog_ops cn_filesystem_ops = {
    .list_databases = list_databases,
    .list_tables = list_tables,
    .check_database = check_database,
    .create_database = create_database,
    .drop_database = drop_database,
    .load_table = load_table,
    .place_table = place_table,
    .open_ledger = open_ledger,
    .create_table = create_table,
    .rename_table = rename_table,
    .drop_table = drop_table,
    .history = &cn_store_history,
};

cenote_status cn_filesystem_attach(cenote_catalog *catalog, cenote_error *err) {
    catalog->ops = &cn_filesystem_ops;
    if (strcasecmp(cn_options_text(&catalog->options, "lock.enabled", ""), "true") == 0)
        cn_log(catalog->context, CENOTE_LOG_WARNING,
               "lock.enabled has no effect here: only a table named in a catalog with metastore=jdbc has that lock");
    if (!catalog->warehouse) return CENOTE_OK;
    return cn_store_resolve(catalog->warehouse, &catalog->arena, &catalog->warehouse, err);
}
