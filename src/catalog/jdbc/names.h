/* names.h: the rows by which a JDBC catalog knows its databases and tables. What is missing is CENOTE_NOT_FOUND and
 * what is taken CENOTE_EXISTS, as in catalog.h. */
#ifndef CN_CATALOG_JDBC_NAMES_H
#define CN_CATALOG_JDBC_NAMES_H

#include "catalog/catalog.h"
#include "sql/sql.h"

typedef struct {
    cn_sql *sql;
    const char *key; /* `catalog-key` */
} cn_registry;

/* Creates the SQL tables that are missing; the one for locks only if `lock_id_length` is not 0. */
CN_CHECKED cenote_status cn_registry_prepare(const cn_registry *self, int64_t lock_id_length, cenote_error *err);

CN_CHECKED cenote_status cn_registry_list_databases(const cn_registry *self, cn_arena *arena, cn_names *out,
                                                    cenote_error *err);
CN_CHECKED cenote_status cn_registry_check_database(const cn_registry *self, const char *database, cenote_error *err);
CN_CHECKED cenote_status cn_registry_add_database(const cn_registry *self, const char *database,
                                                  const cn_options *properties, cenote_error *err);
/* Refuses a database that has views. */
CN_CHECKED cenote_status cn_registry_remove_database(const cn_registry *self, const char *database, cenote_error *err);

CN_CHECKED cenote_status cn_registry_list_tables(const cn_registry *self, const char *database, cn_arena *arena,
                                                 cn_names *out, cenote_error *err);
CN_CHECKED cenote_status cn_registry_check_table(const cn_registry *self, const cn_identifier *table,
                                                 cenote_error *err);
/* Succeeds if the database exists, and has no table or view of this name. */
CN_CHECKED cenote_status cn_registry_check_free(const cn_registry *self, const cn_identifier *table, cenote_error *err);
/* Fails unless the database would let a table be removed, or else renamed. Ask before its directory is touched. */
CN_CHECKED cenote_status cn_registry_check_rights(const cn_registry *self, bool to_remove, cenote_error *err);
/* Adds the table in a new transaction. Rivals for the name wait until the caller commits or clears that. */
CN_CHECKED cenote_status cn_registry_claim_table(const cn_registry *self, const cn_identifier *table,
                                                 cn_transaction *out, cenote_error *err);
CN_CHECKED cenote_status cn_registry_rename_table(const cn_registry *self, const cn_identifier *from,
                                                  const cn_identifier *to, cenote_error *err);
CN_CHECKED cenote_status cn_registry_remove_table(const cn_registry *self, const cn_identifier *table,
                                                  cenote_error *err);
/* Replaces the copy of a table's options and keys, which is kept for people who query the database. */
CN_CHECKED cenote_status cn_registry_copy_properties(const cn_registry *self, const cn_identifier *table,
                                                     const cn_schema *schema, cenote_error *err);

#endif
