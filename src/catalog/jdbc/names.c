/* names.c: the statements on Java's catalog tables. A database exists while any of them names it. */
#include "catalog/jdbc/names.h"

#define NAME " VARCHAR(255) NOT NULL, "
#define IN_DATABASE " WHERE catalog_key = $1 AND database_name = $2"
#define OF_TABLE IN_DATABASE " AND table_name = $3"
#define MAX_KEY_BYTES 255
#define MAX_VALUE_BYTES 1000

/* It looks first, so that a role which may not create tables can use those that are there. */
static cenote_status ensure_table(cn_sql *sql, const char *name, const char *columns, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_statement probe = {0}, creation = {0};
    CN_SET(probe.text, cn_arena_printf(&arena, "SELECT 1 FROM %s WHERE 1 = 0", name), err);
    cenote_status status = cn_sql_run(sql, probe, NULL, NULL, err);
    if (status != CENOTE_INVALID) return status;
    CN_SET(creation.text, cn_arena_printf(&arena, "CREATE TABLE IF NOT EXISTS %s (%s)", name, columns), err);
    status = cn_sql_run(sql, creation, NULL, NULL, err);
    return status == CENOTE_EXISTS ? CENOTE_OK : cn_context(status, err, "creating %s", name);
}

cenote_status cn_registry_prepare(const cn_registry *self, int64_t lock_id_length, cenote_error *err) {
    static const cenote_option tables[] = {
        {"paimon_tables", "catalog_key" NAME "database_name" NAME "table_name" NAME
                          "PRIMARY KEY (catalog_key, database_name, table_name)"},
        {"paimon_database_properties",
         "catalog_key" NAME "database_name" NAME "property_key VARCHAR(255), "
         "property_value VARCHAR(1000), PRIMARY KEY (catalog_key, database_name, property_key)"},
        {"paimon_table_properties",
         "catalog_key" NAME "database_name" NAME "table_name" NAME "property_key" NAME
         "property_value VARCHAR(1000), PRIMARY KEY (catalog_key, database_name, table_name, property_key)"},
        {"paimon_views", "catalog_key" NAME "database_name" NAME "view_name" NAME
                         "view_schema TEXT NOT NULL, PRIMARY KEY (catalog_key, database_name, view_name)"},
    };
    CN_AUTO(cn_arena) arena = {0};
    const char *columns;
    for (size_t i = 0; i < CN_COUNT(tables); i++) CN_TRY(ensure_table(self->sql, tables[i].key, tables[i].value, err));
    if (lock_id_length == 0) return CENOTE_OK;
    CN_SET(columns,
           cn_arena_printf(&arena,
                           "lock_id VARCHAR(%" PRId64 ") NOT NULL PRIMARY KEY, "
                           "acquired_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, "
                           "expire_time_seconds BIGINT NOT NULL DEFAULT 0",
                           lock_id_length),
           err);
    return ensure_table(self->sql, "paimon_distributed_locks", columns, err);
}

/* Other programs write these rows, and a name is about to become a path: one that could leave its directory is left
 * out. */
static cenote_status list_names(cn_sql *sql, cn_statement query, cn_arena *arena, cn_names *out, cenote_error *err) {
    cn_sql_result found;
    CN_TRY(cn_sql_run(sql, query, arena, &found, err));
    *out = (cn_names){found.cells, 0};
    for (size_t i = 0; i < found.row_count * found.column_count; i++)
        if (found.cells[i] && cn_identifier_check_part("", found.cells[i], NULL) == CENOTE_OK)
            out->items[out->count++] = found.cells[i];
    cn_names_sort(*out);
    return CENOTE_OK;
}

static cenote_status has_rows(cn_sql *sql, cn_statement query, bool *out, cenote_error *err) {
    cn_sql_result found;
    CN_TRY(cn_sql_run(sql, query, NULL, &found, err));
    *out = found.row_count > 0;
    return CENOTE_OK;
}

#define DATABASES(condition) \
    "SELECT database_name FROM paimon_database_properties" condition \
    " UNION SELECT database_name FROM paimon_tables" condition \
    " UNION SELECT database_name FROM paimon_views" condition

cenote_status cn_registry_list_databases(const cn_registry *self, cn_arena *arena, cn_names *out, cenote_error *err) {
    return list_names(self->sql, CN_STATEMENT(DATABASES(" WHERE catalog_key = $1"), self->key), arena, out, err);
}

cenote_status cn_registry_check_database(const cn_registry *self, const char *database, cenote_error *err) {
    bool exists;
    CN_TRY(has_rows(self->sql, CN_STATEMENT(DATABASES(IN_DATABASE), self->key, database), &exists, err));
    return exists ? CENOTE_OK : cn_catalog_fail(err, CENOTE_NOT_FOUND, "database", database);
}

static cenote_status insert_database(const cn_registry *self, const char *database, const cn_options *properties,
                                     cenote_error *err) {
    CN_AUTO(cn_transaction) transaction = {0};
    CN_TRY(cn_transaction_begin(self->sql, &transaction, err));
    for (size_t i = 0; i < properties->count; i++)
        CN_TRY(
            cn_transaction_run(&transaction,
                               CN_STATEMENT("INSERT INTO paimon_database_properties (catalog_key, database_name, "
                                            "property_key, property_value) VALUES ($1, $2, $3, $4)",
                                            self->key, database, properties->items[i].key, properties->items[i].value),
                               NULL, NULL, err));
    return cn_transaction_commit(&transaction, err);
}

cenote_status cn_registry_add_database(const cn_registry *self, const char *database, const cn_options *properties,
                                       cenote_error *err) {
    cenote_status status = cn_registry_check_database(self, database, err);
    if (status == CENOTE_OK) status = CENOTE_EXISTS;
    if (status == CENOTE_NOT_FOUND) status = insert_database(self, database, properties, err);
    return status == CENOTE_EXISTS ? cn_catalog_fail(err, status, "database", database) : status;
}

cenote_status cn_registry_remove_database(const cn_registry *self, const char *database, cenote_error *err) {
    bool has_views;
    CN_TRY(has_rows(self->sql, CN_STATEMENT("SELECT 1 FROM paimon_views" IN_DATABASE, self->key, database), &has_views,
                    err));
    if (has_views)
        return cn_fail(err, CENOTE_INVALID, "database %s has no tables now, but stays: it has views", database);
    return cn_sql_run(self->sql,
                      CN_STATEMENT("DELETE FROM paimon_database_properties" IN_DATABASE, self->key, database), NULL,
                      NULL, err);
}

cenote_status cn_registry_list_tables(const cn_registry *self, const char *database, cn_arena *arena, cn_names *out,
                                      cenote_error *err) {
    CN_TRY(list_names(self->sql, CN_STATEMENT("SELECT table_name FROM paimon_tables" IN_DATABASE, self->key, database),
                      arena, out, err));
    return out->count ? CENOTE_OK : cn_registry_check_database(self, database, err);
}

#define ON_TABLE(text, self, name) CN_STATEMENT(text, (self)->key, (name)->database, (name)->table)

static cenote_status fail_for_table(cenote_status status, const cn_identifier *table, cenote_error *err) {
    return cn_catalog_fail(err, status, "table", cn_identifier_name(table).text);
}

cenote_status cn_registry_check_table(const cn_registry *self, const cn_identifier *table, cenote_error *err) {
    bool exists;
    CN_TRY(has_rows(self->sql, ON_TABLE("SELECT 1 FROM paimon_tables" OF_TABLE, self, table), &exists, err));
    return exists ? CENOTE_OK : fail_for_table(CENOTE_NOT_FOUND, table, err);
}

cenote_status cn_registry_check_free(const cn_registry *self, const cn_identifier *table, cenote_error *err) {
    bool is_view;
    CN_TRY(cn_registry_check_database(self, table->database, err));
    CN_TRY(has_rows(self->sql, ON_TABLE("SELECT 1 FROM paimon_views" IN_DATABASE " AND view_name = $3", self, table),
                    &is_view, err));
    if (is_view) return cn_fail(err, CENOTE_INVALID, "%s is the name of a view", cn_identifier_name(table).text);
    cenote_status status = cn_registry_check_table(self, table, err);
    if (status == CENOTE_OK) return fail_for_table(CENOTE_EXISTS, table, err);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cn_registry_check_rights(const cn_registry *self, bool to_remove, cenote_error *err) {
    return cn_sql_run(self->sql,
                      (cn_statement){.text = to_remove ? "DELETE FROM paimon_tables WHERE 1 = 0"
                                                       : "UPDATE paimon_tables SET table_name = '' WHERE 1 = 0"},
                      NULL, NULL, err);
}

cenote_status cn_registry_claim_table(const cn_registry *self, const cn_identifier *table, cn_transaction *out,
                                      cenote_error *err) {
    CN_TRY(cn_transaction_begin(self->sql, out, err));
    cenote_status status = cn_transaction_run(
        out,
        ON_TABLE("INSERT INTO paimon_tables (catalog_key, database_name, table_name) VALUES ($1, $2, $3)", self, table),
        NULL, NULL, err);
    return status == CENOTE_EXISTS ? fail_for_table(status, table, err) : status;
}

static cenote_status run_together(cn_sql *sql, const cn_statement *statements, size_t count, cenote_error *err) {
    CN_AUTO(cn_transaction) transaction = {0};
    CN_TRY(cn_transaction_begin(sql, &transaction, err));
    for (size_t i = 0; i < count; i++) CN_TRY(cn_transaction_run(&transaction, statements[i], NULL, NULL, err));
    return cn_transaction_commit(&transaction, err);
}

cenote_status cn_registry_rename_table(const cn_registry *self, const cn_identifier *from, const cn_identifier *to,
                                       cenote_error *err) {
#define RENAME_IN(name) \
    CN_STATEMENT("UPDATE " name " SET database_name = $4, table_name = $5" OF_TABLE, self->key, from->database, \
                 from->table, to->database, to->table)
    const cn_statement statements[] = {RENAME_IN("paimon_tables"),
                                       ON_TABLE("DELETE FROM paimon_table_properties" OF_TABLE, self, to),
                                       RENAME_IN("paimon_table_properties")};
    return run_together(self->sql, statements, CN_COUNT(statements), err);
}

cenote_status cn_registry_remove_table(const cn_registry *self, const cn_identifier *table, cenote_error *err) {
    const cn_statement statements[] = {ON_TABLE("DELETE FROM paimon_tables" OF_TABLE, self, table),
                                       ON_TABLE("DELETE FROM paimon_table_properties" OF_TABLE, self, table)};
    return run_together(self->sql, statements, CN_COUNT(statements), err);
}

static cenote_status set_list(cn_options *properties, const char *key, cn_names names, cn_arena *arena,
                              cenote_error *err) {
    CN_AUTO(cn_buffer) text = {0};
    for (size_t i = 0; i < names.count; i++) cn_buffer_printf(&text, "%s%s", i ? "," : "", names.items[i]);
    if (names.count) CN_TRY(cn_options_set(properties, arena, key, cn_buffer_text(&text), err));
    return cn_buffer_check(&text, err);
}

static cenote_status collect_properties(const cn_schema *schema, cn_arena *arena, cn_options *out, cenote_error *err) {
    cn_names trimmed_key = {0};
    CN_NEW(trimmed_key.items, arena, schema->primary_keys.count, err);
    for (size_t i = 0; i < schema->primary_keys.count; i++)
        if (cn_names_find(schema->partition_keys, schema->primary_keys.items[i]) < 0)
            trimmed_key.items[trimmed_key.count++] = schema->primary_keys.items[i];
    CN_TRY(set_list(out, "primary-key", schema->primary_keys, arena, err));
    CN_TRY(set_list(out, "partition", schema->partition_keys, arena, err));
    CN_TRY(set_list(out, "bucket-key", trimmed_key, arena, err));
    return cn_options_set_all(out, arena, schema->options.items, err);
}

cenote_status cn_registry_copy_properties(const cn_registry *self, const cn_identifier *table, const cn_schema *schema,
                                          cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_transaction) transaction = {0};
    cn_options properties = {0};
    CN_TRY(collect_properties(schema, &arena, &properties, err));
    CN_TRY(cn_transaction_begin(self->sql, &transaction, err));
    CN_TRY(cn_transaction_run(&transaction, ON_TABLE("DELETE FROM paimon_table_properties" OF_TABLE, self, table), NULL,
                              NULL, err));
    for (size_t i = 0; i < properties.count; i++) {
        cenote_option property = properties.items[i];
        if (strlen(property.key) > MAX_KEY_BYTES || strlen(property.value) > MAX_VALUE_BYTES) continue;
        CN_TRY(cn_transaction_run(&transaction,
                                  CN_STATEMENT("INSERT INTO paimon_table_properties (catalog_key, database_name, "
                                               "table_name, property_key, property_value) VALUES ($1, $2, $3, $4, $5) "
                                               "ON CONFLICT DO NOTHING",
                                               self->key, table->database, table->table, property.key, property.value),
                                  NULL, NULL, err));
    }
    return cn_transaction_commit(&transaction, err);
}
