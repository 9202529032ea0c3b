/* suggest.c: lists the names that could have been meant. Nothing here can fail: NULL is no suggestion. */
#include "catalog/suggest.h"

#include "base/nearest.h"
#include "catalog/filesystem.h"
#include "catalog/table_directory.h"
#include "catalog/tables.h"

/* With more than these, a table is not looked for in other databases: each costs a listing. */
#define MAX_SEARCHED_DATABASES 8

static bool is_wanted(cenote_status status, const cenote_error *err) { return status == CENOTE_NOT_FOUND && err; }

static cn_names databases_of(cenote_catalog *catalog, cn_arena *arena) {
    cn_names names;
    return catalog->ops->list_databases(catalog, arena, &names, NULL) == CENOTE_OK ? names : (cn_names){0};
}

cenote_status cn_suggest_database(cenote_status status, cenote_catalog *catalog, const char *database,
                                  cenote_error *err) {
    if (!is_wanted(status, err)) return status;
    CN_AUTO(cn_arena) arena = {0};
    const char *nearest = cn_nearest_name(databases_of(catalog, &arena), database);
    return cn_suggest(status, nearest && strcmp(nearest, database) != 0 ? nearest : NULL, err);
}

/* Listing a directory's tables would cost a request for each, so only the nearest name is checked. */
static const char *nearest_directory(cenote_catalog *catalog, const char *parent, const char *name, cn_arena *arena) {
    cn_listing listing;
    if (!parent || cn_store_list(catalog->store, parent, false, arena, &listing, NULL) != CENOTE_OK) return NULL;
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(name));
    for (size_t i = 0; i < listing.count; i++)
        if (listing.items[i].is_directory) cn_nearest_offer(&nearest, listing.items[i].name);
    const char *root = nearest.best ? cn_arena_printf(arena, "%s/%s", parent, nearest.best) : NULL;
    cn_site site;
    bool is_table = false;
    if (!root || cn_site_init(catalog->context, catalog->store, root, NULL, arena, &site, NULL) != CENOTE_OK ||
        cn_table_directory_exists(&site, &is_table, NULL) != CENOTE_OK)
        return NULL;
    return is_table ? nearest.best : NULL;
}

static const char *nearest_path(cenote_catalog *catalog, const char *path, cn_arena *arena) {
    const char *slash = strrchr(path, '/');
    if (!slash || slash == path || slash[-1] == '/') return NULL;
    const char *parent = cn_arena_copy(arena, path, (size_t)(slash - path));
    const char *name = nearest_directory(catalog, parent, slash + 1, arena);
    return name && strcmp(name, slash + 1) != 0 ? cn_arena_printf(arena, "%s/%s", parent, name) : NULL;
}

static const char *nearest_in(cenote_catalog *catalog, const char *database, const char *table, cn_arena *arena) {
    if (catalog->ops == &cn_filesystem_ops)
        return nearest_directory(catalog, cn_filesystem_database_path(catalog, database, arena), table, arena);
    cn_names tables;
    if (catalog->ops->list_tables(catalog, database, arena, &tables, NULL) != CENOTE_OK) return NULL;
    return cn_nearest_name(tables, table);
}

/* In the table's own database, else in the one with the nearest name; else under the same name in another. */
static const char *nearest_table(cenote_catalog *catalog, const cn_identifier *given, cn_arena *arena) {
    const char *database = given->database, *table = nearest_in(catalog, database, given->table, arena);
    if (table && strcmp(table, given->table) == 0) return NULL;
    cn_names databases = table ? (cn_names){0} : databases_of(catalog, arena);
    if (!table && cn_names_find(databases, database) < 0 && (database = cn_nearest_name(databases, database)))
        table = nearest_in(catalog, database, given->table, arena);
    for (size_t i = 0; !table && i < databases.count && databases.count <= MAX_SEARCHED_DATABASES; i++) {
        database = databases.items[i];
        if (strcmp(database, given->database) != 0) table = nearest_in(catalog, database, given->table, arena);
        if (table && strcmp(table, given->table) != 0) table = NULL;
    }
    return table ? cn_arena_printf(arena, "%s.%s", database, table) : NULL;
}

static const char *nearest_branch(const cn_subject *subject, const char *name, cn_arena *arena) {
    cn_branches branches;
    if (subject->catalog->ops->history->list_branches(subject, arena, &branches, NULL) != CENOTE_OK) return NULL;
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(name));
    cn_nearest_offer(&nearest, CN_MAIN_BRANCH);
    for (size_t i = 0; i < branches.count; i++) cn_nearest_offer(&nearest, branches.items[i].name);
    return nearest.best && strcmp(nearest.best, name) != 0 ? nearest.best : NULL;
}

cenote_status cn_suggest_table(cenote_status status, cenote_catalog *catalog, const cn_identifier *identifier,
                               cenote_error *err) {
    if (!is_wanted(status, err)) return status;
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_table_ref) table = NULL;
    cn_identifier on_main = {.database = identifier->database, .table = identifier->table};
    if (identifier->branch && cn_catalog_open_table(catalog, &on_main, NULL, &table, NULL) == CENOTE_OK)
        return cn_suggest(status, nearest_branch(&(cn_subject){catalog, &on_main, table}, identifier->branch, &arena),
                          err);
    if (!identifier->database) return cn_suggest(status, nearest_path(catalog, identifier->table, &arena), err);
    return cn_suggest(status, nearest_table(catalog, identifier, &arena), err);
}

static const char *nearest_tag(const cn_subject *subject, const char *name, cn_arena *arena) {
    cn_names tags;
    if (subject->catalog->ops->history->list_tags(subject, arena, &tags, NULL) != CENOTE_OK) return NULL;
    return cn_nearest_name(tags, name);
}

static const char *nearest_consumer(const cn_subject *subject, const char *name, cn_arena *arena) {
    cn_consumers consumers;
    if (subject->catalog->ops->history->list_consumers(subject, arena, &consumers, NULL) != CENOTE_OK) return NULL;
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(name));
    for (size_t i = 0; i < consumers.count; i++) cn_nearest_offer(&nearest, consumers.items[i].name);
    return nearest.best;
}

cenote_status cn_suggest_reference(cenote_status status, const cn_subject *subject, cenote_error *err) {
    if (!is_wanted(status, err)) return status;
    CN_AUTO(cn_arena) arena = {0};
    const char *kind = err->resource_type, *name = err->resource_name;
    const char *nearest = strcmp(kind, "TAG") == 0        ? nearest_tag(subject, name, &arena)
                          : strcmp(kind, "BRANCH") == 0   ? nearest_branch(subject, name, &arena)
                          : strcmp(kind, "CONSUMER") == 0 ? nearest_consumer(subject, name, &arena)
                                                          : NULL;
    return cn_suggest(status, nearest && strcmp(nearest, name) != 0 ? nearest : NULL, err);
}
