/* catalog.c: opens a REST catalog, and lists, creates and drops its databases. */
#include "catalog/rest/catalog.h"

#include "catalog/rest/attach.h"
#include "meta/json.h"

static cenote_status list_sorted(cenote_catalog *catalog, const cn_rest_call *call, const char *key, cn_arena *arena,
                                 cn_names *out, cenote_error *err) {
    CN_TRY(cn_rest_list_names(cn_rest_client_of(catalog), call, key, arena, out, err));
    cn_names_sort(*out);
    return CENOTE_OK;
}

static cenote_status list_databases(cenote_catalog *catalog, cn_arena *arena, cn_names *out, cenote_error *err) {
    return list_sorted(catalog, &(cn_rest_call){.route = CN_ROUTE_LIST_DATABASES}, "databases", arena, out, err);
}

static cenote_status list_tables(cenote_catalog *catalog, const char *database, cn_arena *arena, cn_names *out,
                                 cenote_error *err) {
    return list_sorted(catalog, CN_REST_ON_DATABASE(CN_ROUTE_LIST_TABLES, database), "tables", arena, out, err);
}

static cenote_status check_database(cenote_catalog *catalog, const char *database, cenote_error *err) {
    return cn_rest_invoke(cn_rest_client_of(catalog), CN_REST_ON_DATABASE(CN_ROUTE_GET_DATABASE, database), NULL, NULL,
                          err);
}

static cenote_status create_database(cenote_catalog *catalog, const char *database, const cenote_option *properties,
                                     cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_options options = {0};
    CN_TRY(cn_options_set_all(&options, &arena, properties, err));
    cn_rest_call call = {.route = CN_ROUTE_CREATE_DATABASE, .taken = {.type = "database", .name = database}};
    return cn_rest_invoke(cn_rest_client_of(catalog), &call,
                          json_pack("{s:s,s:o}", "name", database, "options", cn_meta_json_of_options(&options)), NULL,
                          err);
}

static cenote_status drop_database(cenote_catalog *catalog, const char *database, cenote_error *err) {
    return cn_rest_invoke(cn_rest_client_of(catalog), CN_REST_ON_DATABASE(CN_ROUTE_DROP_DATABASE, database), NULL, NULL,
                          err);
}

static void close_catalog(cenote_catalog *catalog) {
    cn_rest_catalog *self = catalog->state;
    cn_token_stores_release(self->token_stores);
    cn_rest_client_release(self->client);
}

static const cn_catalog_ops ops = {
    .list_databases = list_databases,
    .list_tables = list_tables,
    .check_database = check_database,
    .create_database = create_database,
    .drop_database = drop_database,
    .load_table = cn_rest_load_table,
    .create_table = cn_rest_create_table,
    .rename_table = cn_rest_rename_table,
    .drop_table = cn_rest_drop_table,
    .history = &cn_rest_history,
    .remote = &cn_rest_remote,
    .close = close_catalog,
};

/* A caller's store is used as it is. Cenote's own must see the storage options that the server sent. */
static cenote_status set_up_storage(cenote_catalog *catalog, cn_rest_catalog *self, cenote_error *err) {
    bool uses_tokens;
    CN_TRY(cn_options_bool(&catalog->options, "data-token.enabled", false, &uses_tokens, err));
    if (catalog->store_is_callers) return CENOTE_OK;
    cn_store_ref_clear(&catalog->store);
    CN_TRY(cn_store_open(catalog->context, &catalog->options, &catalog->store, err));
    return uses_tokens ? cn_token_stores_open(self->client, &self->token_stores, err) : CENOTE_OK;
}

cenote_status cn_rest_attach(cenote_catalog *catalog, cenote_error *err) {
    cn_rest_catalog *self;
    CN_NEW(self, &catalog->arena, 1, err);
    catalog->state = self;
    catalog->ops = &ops;
    const char *uri = cn_options_text(&catalog->options, "uri", catalog->warehouse);
    if (strcmp(uri, catalog->warehouse) != 0 && !cn_options_text(&catalog->options, "warehouse", NULL))
        CN_TRY(cn_options_set(&catalog->options, &catalog->arena, "warehouse", catalog->warehouse, err));
    CN_TRY(cn_rest_client_open(catalog->context, uri, &catalog->options, &self->client, err));
    catalog->warehouse = self->client->address;
    catalog->options = (cn_options){0};
    CN_TRY(cn_options_set_all(&catalog->options, &catalog->arena, self->client->options.items, err));
    return set_up_storage(catalog, self, err);
}
