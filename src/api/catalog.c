/* catalog.c: the public functions of catalog.h. */
#include "api/table.h"
#include "catalog/suggest.h"
#include "meta/option_names.h"

cenote_status cn_api_open_catalog(cenote_context *context, const char *warehouse, const cenote_open_options *options,
                                  cenote_catalog **out, cenote_error *err) {
    cenote_open_options given;
    CN_TRY(cn_sized_struct_read(options, "cenote_open_options", &given, sizeof given, err));
    cn_warn_of_access_options(context, given.options);
    return cn_catalog_open(context, warehouse, given.options, given.store, out, err);
}

cenote_status cenote_catalog_open(cenote_context *context, const char *warehouse, const cenote_open_options *options,
                                  cenote_catalog **out, cenote_error *err) {
    CN_REQUIRE(err, context, warehouse, out);
    return cn_api_open_catalog(context, warehouse, options, out, err);
}

void cenote_catalog_close(cenote_catalog *catalog) { cn_catalog_release(catalog); }

cenote_status cenote_catalog_list_databases(cenote_catalog *catalog, struct ArrowArrayStream *out, cenote_error *err) {
    CN_REQUIRE(err, catalog, out);
    CN_AUTO(cn_rows) rows = {0};
    CN_TRY(cn_rows_init(catalog->context, "database STRING NOT NULL", &rows, err));
    cn_names databases;
    CN_TRY(catalog->ops->list_databases(catalog, &rows.arena, &databases, err));
    for (size_t i = 0; i < databases.count; i++) CN_TRY(CN_ROWS_ADD(&rows, err, cn_value_text(databases.items[i])));
    return cn_api_export_rows(&rows, out, err);
}

cenote_status cenote_catalog_create_database(cenote_catalog *catalog, const char *database,
                                             const cenote_option *properties, uint64_t flags, cenote_error *err) {
    CN_REQUIRE(err, catalog, database);
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING, err));
    CN_TRY(cn_identifier_check_part("database", database, err));
    return cn_catalog_create_database(catalog, database, properties, flags, err);
}

cenote_status cenote_catalog_drop_database(cenote_catalog *catalog, const char *database, uint64_t flags,
                                           cenote_error *err) {
    CN_REQUIRE(err, catalog, database);
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS | CENOTE_CASCADE | CENOTE_DRY_RUN, err));
    CN_TRY(cn_identifier_check_part("database", database, err));
    return cn_suggest_database(cn_catalog_drop_database(catalog, database, flags, err), catalog, database, err);
}

static cenote_status add_tables(cenote_catalog *catalog, const char *database, bool among_all, cn_rows *rows,
                                cenote_error *err) {
    cn_names tables;
    cenote_status status = catalog->ops->list_tables(catalog, database, &rows->arena, &tables, err);
    if (status == CENOTE_NOT_FOUND && among_all) return CENOTE_OK; /* it was dropped meanwhile */
    CN_TRY(cn_suggest_database(status, catalog, database, err));
    if (tables.count == 0 && among_all) return CN_ROWS_ADD(rows, err, cn_value_text(database), CN_NULL_VALUE);
    for (size_t i = 0; i < tables.count; i++)
        CN_TRY(CN_ROWS_ADD(rows, err, cn_value_text(database), cn_value_text(tables.items[i])));
    return CENOTE_OK;
}

cenote_status cenote_catalog_list_tables(cenote_catalog *catalog, const char *database, struct ArrowArrayStream *out,
                                         cenote_error *err) {
    CN_REQUIRE(err, catalog, out);
    CN_AUTO(cn_rows) rows = {0};
    CN_TRY(cn_rows_init(catalog->context, "database STRING NOT NULL, `table` STRING", &rows, err));
    cn_names databases = {&database, 1};
    CN_TRY(database ? cn_identifier_check_part("database", database, err)
                    : catalog->ops->list_databases(catalog, &rows.arena, &databases, err));
    for (size_t i = 0; i < databases.count; i++) CN_TRY(add_tables(catalog, databases.items[i], !database, &rows, err));
    return cn_api_export_rows(&rows, out, err);
}

cenote_status cenote_catalog_open_table(cenote_catalog *catalog, const char *database, const char *name,
                                        cenote_table **out, cenote_error *err) {
    CN_REQUIRE(err, catalog, name);
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_api_table_ref) unwanted = NULL;
    cn_identifier identifier;
    CN_TRY(cn_identifier_parse(database, name, CN_DEFAULT_DATABASE, &arena, &identifier, err));
    if (!out) return cn_api_open_table(catalog, &identifier, NULL, &unwanted, err);
    return cn_suggest_table(cn_api_open_table(catalog, &identifier, NULL, out, err), catalog, &identifier, err);
}

cenote_status cenote_catalog_create_table(cenote_catalog *catalog, const char *database, const char *name,
                                          const cenote_table_definition *definition, uint64_t flags, cenote_table **out,
                                          cenote_error *err) {
    CN_REQUIRE(err, catalog, name);
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_MISSING | CENOTE_ON_COMMIT | CENOTE_WITH_DATABASE, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_identifier identifier;
    CN_TRY(cn_identifier_parse(database, name, CN_DEFAULT_DATABASE, &arena, &identifier, err));
    return cn_api_create_table(catalog, &identifier, definition, flags, out, err);
}

cenote_status cenote_catalog_rename_table(cenote_catalog *catalog, const char *database, const char *name,
                                          const char *new_database, const char *new_name, uint64_t flags,
                                          cenote_error *err) {
    CN_REQUIRE(err, catalog, name, new_name);
    CN_TRY(cn_api_check_flags(flags, CENOTE_DRY_RUN, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_identifier from, to;
    CN_TRY(cn_identifier_parse(database, name, CN_DEFAULT_DATABASE, &arena, &from, err));
    CN_TRY(cn_identifier_parse(new_database, new_name, from.database, &arena, &to, err));
    CN_TRY(cn_identifier_check_plain(&from, "rename", err));
    CN_TRY(cn_identifier_check_plain(&to, "rename to", err));
    cenote_status status = catalog->ops->rename_table(catalog, &from, &to, flags, err);
    if (status == CENOTE_NOT_FOUND && err && strcmp(err->resource_type, "DATABASE") == 0)
        return cn_suggest_database(status, catalog, err->resource_name, err);
    return cn_suggest_table(status, catalog, &from, err);
}

cenote_status cenote_catalog_drop_table(cenote_catalog *catalog, const char *database, const char *name, uint64_t flags,
                                        cenote_error *err) {
    CN_REQUIRE(err, catalog, name);
    CN_TRY(cn_api_check_flags(flags, CENOTE_IF_EXISTS | CENOTE_DRY_RUN, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_identifier identifier;
    CN_TRY(cn_identifier_parse(database, name, CN_DEFAULT_DATABASE, &arena, &identifier, err));
    return cn_suggest_table(cn_catalog_drop_table(catalog, &identifier, flags, err), catalog, &identifier, err);
}
