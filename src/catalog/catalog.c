/* catalog.c: chooses the kind of a catalog, and holds the steps that all kinds share. */
#include "catalog/catalog.h"

#include "base/nearest.h"
#include "catalog/filesystem.h"
#include "catalog/jdbc/jdbc.h"
#include "catalog/rest/attach.h"

#include <strings.h>

/* Paimon keeps this database for system tables that span the catalog. */
#define RESERVED_DATABASE "sys"

/* `attach` sets the catalog's `ops` and `state`, and resolves its warehouse. */
static const struct {
    const char *metastore;
    cenote_status (*attach)(cenote_catalog *catalog, cenote_error *err);
} kinds[] = {
    {"filesystem", cn_filesystem_attach},
#if CENOTE_WITH_SQL
    {"jdbc", cn_jdbc_attach},
#endif
#if CENOTE_WITH_NETWORK
    {"rest", cn_rest_attach},
#endif
};

static cenote_status attach_kind(cenote_catalog *catalog, cenote_error *err) {
    const char *warehouse = catalog->warehouse;
    if (!warehouse) return cn_filesystem_attach(catalog, err);
    bool is_server = strncasecmp(warehouse, "http://", 7) == 0 || strncasecmp(warehouse, "https://", 8) == 0;
    const char *metastore = cn_options_text(&catalog->options, "metastore", is_server ? "rest" : "filesystem");
    cn_nearest nearest = cn_nearest_to(cn_bytes_of(metastore));
    for (size_t i = 0; i < CN_COUNT(kinds); i++) {
        if (strcasecmp(kinds[i].metastore, metastore) == 0) return kinds[i].attach(catalog, err);
        cn_nearest_offer(&nearest, kinds[i].metastore);
    }
    return cn_suggest(cn_fail(err, CENOTE_UNSUPPORTED, "the catalog kind metastore=%s is not supported", metastore),
                      nearest.best, err);
}

cenote_status cn_catalog_open(cenote_context *context, const char *warehouse, const cenote_option *options,
                              cenote_store *store, cenote_catalog **out, cenote_error *err) {
    CN_AUTO(cn_catalog_ref) catalog = NULL;
    CN_SET(catalog, calloc(1, sizeof *catalog), err);
    atomic_init(&catalog->references, 1);
    catalog->context = cn_context_retain(context);
    if (warehouse) CN_SET(catalog->warehouse, cn_arena_text(&catalog->arena, warehouse), err);
    CN_TRY(cn_options_set_all(&catalog->options, &catalog->arena, options, err));
    catalog->store_is_callers = store != NULL;
    if (store)
        catalog->store = cn_store_retain(store);
    else
        CN_TRY(cn_store_open(context, &catalog->options, &catalog->store, err));
    CN_TRY(attach_kind(catalog, err));
    *out = CN_MOVE(catalog);
    return CENOTE_OK;
}

cenote_catalog *cn_catalog_retain(cenote_catalog *catalog) {
    atomic_fetch_add(&catalog->references, 1);
    return catalog;
}

void cn_catalog_release(cenote_catalog *catalog) {
    if (!catalog || atomic_fetch_sub(&catalog->references, 1) != 1) return;
    if (catalog->ops && catalog->ops->close) catalog->ops->close(catalog);
    cn_store_release(catalog->store);
    cenote_context_close(catalog->context);
    cn_arena_clear(&catalog->arena);
    free(catalog);
}

cenote_status cn_catalog_fail(cenote_error *err, cenote_status status, const char *type, const char *name) {
    cn_error_set(err, status, "%s %s %s", type, name, status == CENOTE_EXISTS ? "already exists" : "does not exist");
    cn_error_set_resource(err, type, name);
    return status;
}

cenote_status cn_catalog_check_new_database(const char *database, cenote_error *err) {
    if (strcmp(database, RESERVED_DATABASE) != 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "Paimon reserves the database name '%s'", database);
}

cenote_status cn_catalog_create_database(cenote_catalog *catalog, const char *database, const cenote_option *properties,
                                         uint64_t flags, cenote_error *err) {
    CN_TRY(cn_catalog_check_new_database(database, err));
    cenote_status status = catalog->ops->create_database(catalog, database, properties, err);
    return status == CENOTE_EXISTS && (flags & CENOTE_IF_MISSING) ? CENOTE_OK : status;
}

cenote_status cn_catalog_drop_database(cenote_catalog *catalog, const char *database, uint64_t flags,
                                       cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_names tables;
    cenote_status status = catalog->ops->list_tables(catalog, database, &arena, &tables, err);
    if (status == CENOTE_NOT_FOUND && (flags & CENOTE_IF_EXISTS)) return CENOTE_OK;
    CN_TRY(status);
    if (tables.count > 0 && !(flags & CENOTE_CASCADE))
        return cn_fail(err, CENOTE_INVALID, "database %s is not empty: it has the table %s%s; --cascade drops them too",
                       database, tables.items[0], tables.count > 1 ? " and others" : "");
    if (flags & CENOTE_DRY_RUN) return CENOTE_OK;
    for (size_t i = 0; i < tables.count; i++) {
        cn_identifier table = {.database = database, .table = tables.items[i]};
        CN_TRY(cn_catalog_drop_table(catalog, &table, CENOTE_IF_EXISTS, err));
    }
    return catalog->ops->drop_database(catalog, database, err);
}

cenote_status cn_catalog_drop_table(cenote_catalog *catalog, const cn_identifier *identifier, uint64_t flags,
                                    cenote_error *err) {
    CN_TRY(cn_identifier_check_plain(identifier, "drop", err));
    cenote_status status = catalog->ops->drop_table(catalog, identifier, flags & CENOTE_DRY_RUN, err);
    return status == CENOTE_NOT_FOUND && (flags & CENOTE_IF_EXISTS) ? CENOTE_OK : status;
}

cenote_status cn_catalog_create_table(cenote_catalog *catalog, const cn_identifier *identifier, const cn_schema *schema,
                                      uint64_t flags, cenote_error *err) {
    if (identifier->database && (flags & CENOTE_WITH_DATABASE))
        CN_TRY(cn_catalog_create_database(catalog, identifier->database, NULL, CENOTE_IF_MISSING, err));
    return catalog->ops->create_table(catalog, identifier, schema, err);
}
